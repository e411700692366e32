//! Rows of built-in fields that edit one or more selected items.

use std::ops::RangeInclusive;

use egui::{Response, RichText, Ui};
use lucide_icons::Icon;
use rustc_hash::FxHashMap;

use crate::{
    editor::{GestureId, UndoMode},
    model::Color,
    ui::{projects::completion, theme, widgets},
};

/// For positions and sizes, which have no natural limit.
pub const UNBOUNDED_RANGE: RangeInclusive<f64> = -1e9..=1e9;

/// An edit of a field, to be applied to every selected item.
pub struct FieldChange<T> {
    label: String,
    gesture: GestureId,
    pub apply: Box<dyn Fn(&mut T)>,
}

impl<T> FieldChange<T> {
    pub fn undo_mode(&self) -> UndoMode<'_> {
        UndoMode::Gesture(self.gesture, &self.label)
    }
}

/// Builds a label, highlighted if the selected items have mixed values.
pub fn build_label(ui: &Ui, text: &str, is_mixed: bool) -> RichText {
    if is_mixed {
        RichText::new(format!("{text} ≠")).color(theme::colors(ui.visuals()).warning)
    } else {
        RichText::new(text).weak()
    }
}

/// A text field with this name autocompletes the project's class names.
pub const CLASS_FIELD: &str = "Class";

pub const MIXED_VALUES_TOOLTIP: &str = "The selected things differ here. A change sets them all.";

pub struct FieldEditor<'a, T> {
    pub ui: &'a mut Ui,
    items: Vec<&'a T>,
    /// Whether the items' values are mixed, by field name. A caller with thousands of items can cache it.
    pub mixed_fields: FxHashMap<String, bool>,
    pub change: Option<FieldChange<T>>,
}

impl<'a, T: 'static> FieldEditor<'a, T> {
    pub fn new(ui: &'a mut Ui, items: impl IntoIterator<Item = &'a T>) -> Self {
        Self { ui, items: items.into_iter().collect(), mixed_fields: FxHashMap::default(), change: None }
    }

    pub fn items(&self) -> &[&'a T] {
        &self.items
    }

    pub fn all_items(&self, predicate: impl Fn(&T) -> bool) -> bool {
        self.items.iter().all(|item| predicate(item))
    }

    pub fn set_change(&mut self, label: &str, apply: impl Fn(&mut T) + 'static) {
        // The key includes the item type, since different kinds of item have fields with the same name.
        let gesture = GestureId::from_key((std::any::TypeId::of::<T>(), label));
        self.change = Some(FieldChange { label: label.into(), gesture, apply: Box::new(apply) });
    }

    /// Shows the first item's value. `set` also receives the old value, for two-component fields.
    fn show_field_with_old_value<V: PartialEq + Clone + 'static>(
        &mut self,
        name: &str,
        get: impl Fn(&T) -> V,
        set: impl Fn(&mut T, &V, V) + 'static,
        widget: impl FnOnce(&mut Ui, &mut V) -> Response,
    ) -> Option<Response> {
        let old = get(self.items.first()?);
        let has_mixed_values = || self.items.iter().any(|item| get(item) != old);
        let (is_mixed, mut value) =
            (*self.mixed_fields.entry(name.into()).or_insert_with(has_mixed_values), old.clone());
        let text = build_label(self.ui, name, is_mixed);
        let (label, control) =
            self.ui.push_id(name, |ui| widgets::show_labelled_control(ui, text, |ui| widget(ui, &mut value))).inner;
        if is_mixed {
            label.on_hover_text(MIXED_VALUES_TOOLTIP);
        }
        // With mixed values, Enter applies the displayed value to all items even if it is unchanged.
        let is_confirmed =
            is_mixed && control.lost_focus() && self.ui.input(|input| input.key_pressed(egui::Key::Enter));
        if value != old || is_confirmed {
            self.set_change(&format!("Change {name}"), move |item| set(item, &old, value.clone()));
        }
        Some(control)
    }

    pub fn show_field<V: PartialEq + Clone + 'static>(
        &mut self,
        name: &str,
        get: impl Fn(&T) -> V,
        set: impl Fn(&mut T, V) + 'static,
        widget: impl FnOnce(&mut Ui, &mut V) -> Response,
    ) -> Option<Response> {
        self.show_field_with_old_value(name, get, move |item, _, value| set(item, value), widget)
    }

    pub fn show_text(
        &mut self,
        name: &str,
        get: impl Fn(&T) -> &str,
        set: impl Fn(&mut T, String) + 'static,
    ) -> Option<Response> {
        self.show_field(
            name,
            |item| get(item).to_owned(),
            set,
            |ui, value| {
                let field = widgets::show_text_field(ui, value, false);
                if name == CLASS_FIELD {
                    completion::show_suggestions(ui, &field, value, |vocabulary| vocabulary.classes());
                }
                field
            },
        )
    }

    pub fn show_checkbox(&mut self, name: &str, get: impl Fn(&T) -> bool, set: impl Fn(&mut T, bool) + 'static) {
        self.show_field(name, get, set, |ui, value| ui.add(egui::Checkbox::without_text(value)));
    }

    pub fn show_number<N: egui::emath::Numeric>(
        &mut self,
        name: &str,
        range: RangeInclusive<N>,
        get: impl Fn(&T) -> N,
        set: impl Fn(&mut T, N) + 'static,
    ) {
        let speed = if range.end().to_f64() <= 1.0 { 0.01 } else { 0.5 };
        self.show_field(name, get, set, |ui, value| {
            widgets::add_full_width(ui, widgets::build_number_field(value, range).speed(speed))
        });
    }

    /// Sets only the changed component, so the other can remain mixed.
    pub fn show_number_pair<N: egui::emath::Numeric>(
        &mut self,
        name: &str,
        component_names: [&str; 2],
        range: RangeInclusive<N>,
        get: impl Fn(&T) -> [N; 2] + Copy + 'static,
        set: impl Fn(&mut T, [N; 2]) + 'static,
    ) {
        let set_changed = move |item: &mut T, old: &[N; 2], new: [N; 2]| {
            set(
                item,
                [0, 1].map(
                    |component| if new[component] == old[component] { get(item)[component] } else { new[component] },
                ),
            )
        };
        self.show_field_with_old_value(name, get, set_changed, |ui, [a, b]| {
            widgets::show_number_pair(ui, [a, b], component_names, range)
        });
    }

    pub fn show_enum<V: strum::VariantArray + PartialEq + Copy + ToString>(
        &mut self,
        name: &str,
        get: impl Fn(&T) -> V,
        set: impl Fn(&mut T, V) + 'static,
    ) {
        self.show_field(name, get, set, widgets::show_enum_combo);
    }

    pub fn show_color(
        &mut self,
        name: &str,
        get: impl Fn(&T) -> Option<Color>,
        set: impl Fn(&mut T, Option<Color>) + 'static,
    ) {
        self.show_field(name, get, set, widgets::show_color_field);
    }

    pub fn show_read_only(&mut self, name: &str, text: &str) {
        widgets::show_form_row(self.ui, name, |ui| widgets::add_full_width_left(ui, egui::Label::new(text).truncate()));
    }

    /// Shows a button with the name `file_name`. Returns true if it is clicked.
    pub fn show_file_button(&mut self, name: &str, file_name: &str) -> bool {
        widgets::show_form_row(self.ui, name, |ui| {
            widgets::add_full_width(
                ui,
                egui::Button::new((
                    widgets::build_icon_text(Icon::FolderOpen),
                    egui::AtomExt::atom_shrink(file_name, true),
                ))
                .truncate(),
            )
        })
        .clicked()
    }
}
