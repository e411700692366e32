//! The fields of one class or enum.

use std::sync::Arc;

use egui::{Checkbox, Label, RichText, TextEdit, Ui, vec2};
use lucide_icons::Icon;
use strum::VariantArray;

use crate::{
    editor::Editor,
    model::{Grid, Map, Value},
    project::{Class, Enum, Member, RenameTarget, Storage, TypeId, Types, Usage},
    ui::{
        inspector::value::{self, FileSlot, ValueEditContext, show_right_to_left, show_small_button},
        widgets,
    },
};

const NAME_WIDTH: f32 = 150.0;
const BOUND_WIDTH: f32 = 48.0;
const REQUIRED_WIDTH: f32 = 62.0;
const BUTTONS_WIDTH: f32 = 44.0;

#[derive(Default)]
pub struct State {
    /// No popup was open in the last frame, so Esc applies to the dialog.
    pub had_no_popup: bool,
    new_value: String,
    file_slot: FileSlot,
}

fn show_cell<R>(ui: &mut Ui, width: f32, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(width, ui.spacing().interact_size.y);
    let sized = |ui: &mut Ui| {
        ui.set_min_size(size);
        add_contents(ui)
    };
    ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), sized).inner
}

fn compute_default_column_width(ui: &Ui) -> f32 {
    (ui.available_width() - REQUIRED_WIDTH - 2.0 * BOUND_WIDTH - BUTTONS_WIDTH - 4.0 * ui.spacing().item_spacing.x)
        .max(60.0)
}

fn show_bound_field(ui: &mut Ui, name: &str, is_number: bool, bound: &mut Option<f64>) {
    show_cell(ui, BOUND_WIDTH, |ui| {
        if is_number {
            let (field, input) =
                widgets::show_parsed_text_field(ui, bound.map(|number| number.to_string()).unwrap_or_default(), "any");
            field.accessible_name(name);
            input
                .into_iter()
                .for_each(|input| *bound = input.trim().parse().ok().filter(|number: &f64| number.is_finite()));
        }
    });
}

/// Returns whether the rename and the delete button were clicked.
fn show_rename_delete_buttons(ui: &mut Ui, name: &str, can_delete: bool) -> (bool, bool) {
    ui.spacing_mut().item_spacing.x = 2.0;
    let rename_clicked = show_small_button(ui, Icon::Pencil, &format!("Rename {name}")).clicked();
    let delete_button =
        ui.add_enabled_ui(can_delete, |ui| show_small_button(ui, Icon::Trash, &format!("Delete {name}"))).inner;
    (
        rename_clicked,
        delete_button.on_disabled_hover_text("Maps hold this enum as numbers, so only its last value can go").clicked(),
    )
}

fn show_member_row(ui: &mut Ui, member: &mut Member, context: &mut ValueEditContext) -> (bool, bool) {
    let (name, is_number) = (
        member.name.clone(),
        matches!(member.default.value, Value::Int(_) | Value::Float(_)) && member.default.custom_type.is_empty(),
    );
    let row = ui.horizontal_top(|ui| {
        show_cell(ui, NAME_WIDTH, |ui| {
            ui.add(Label::new(&name).truncate());
            ui.add(Label::new(RichText::new(value::format_type_name(&member.default)).weak()).truncate());
        });
        show_cell(ui, compute_default_column_width(ui), |ui| {
            value::show_value_editor(ui, &name, &mut member.default, None, context)
                .accessible_name(format!("Default of {name}"))
        });
        show_cell(ui, REQUIRED_WIDTH, |ui| {
            ui.add(Checkbox::without_text(&mut member.rule.required)).accessible_name(format!("{name} is required"))
        });
        show_bound_field(ui, &format!("Least {name}"), is_number, &mut member.rule.min);
        show_bound_field(ui, &format!("Most {name}"), is_number, &mut member.rule.max);
        show_rename_delete_buttons(ui, &name, true)
    });
    value::show_child_rows(ui, &name, &mut member.default, false, context);
    row.inner
}

impl State {
    /// Returns the item that the user asked to rename, if any.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, types: &mut Types, id: TypeId) -> Option<RenameTarget> {
        let shared_types = Arc::new(types.clone());
        if let Some(class) = types.classes.iter_mut().find(|class| class.id == id) {
            return self.show_class_form(ui, editor, class, &shared_types);
        }
        self.show_enum_form(ui, types.enums.iter_mut().find(|enumeration| enumeration.id == id)?)
    }

    fn show_class_form(
        &mut self,
        ui: &mut Ui,
        editor: &mut Editor,
        class: &mut Class,
        types: &Arc<Types>,
    ) -> Option<RenameTarget> {
        let mut color = Some(class.color);
        widgets::show_form_row(ui, "Colour", |ui| widgets::show_color_field(ui, &mut color));
        class.color = color.unwrap_or(class.color);
        widgets::show_form_row(ui, "Draw Fill", |ui| ui.add(Checkbox::without_text(&mut class.draw_fill)));
        widgets::show_form_row(ui, "Used for", |ui| {
            let add_checkboxes = |ui: &mut Ui| {
                for usage in Usage::VARIANTS {
                    let mut is_used = class.usage.contains(usage);
                    if ui
                        .checkbox(
                            &mut is_used,
                            usage.to_string().replace("wangcolor", "terrain").replace("wangset", "terrain set"),
                        )
                        .changed()
                    {
                        class.usage.retain(|other_usage| other_usage != usage);
                        class.usage.extend(is_used.then_some(*usage));
                    }
                }
            };
            ui.horizontal_wrapped(add_checkboxes).response
        });
        ui.separator();
        ui.horizontal(|ui| {
            show_cell(ui, NAME_WIDTH, |ui| ui.strong("Member"));
            let columns = [
                ("Default", compute_default_column_width(ui)),
                ("Required", REQUIRED_WIDTH),
                ("Least", BOUND_WIDTH),
                ("Most", BOUND_WIDTH),
            ];
            columns.into_iter().for_each(|(title, width)| _ = show_cell(ui, width, |ui| ui.strong(title)));
        });
        let (map, directory) = (Map::new(Grid::default()), editor.projects.config()?.root.as_path().into());
        let (mut context, mut rename_target) =
            (ValueEditContext::new(&map, Arc::clone(types), directory, &self.file_slot), None);
        class.members.retain_mut(|member| {
            let (rename_clicked, delete_clicked) =
                ui.push_id(member.name.clone(), |ui| show_member_row(ui, member, &mut context)).inner;
            rename_target = rename_clicked.then(|| member.name.clone()).or(rename_target.take());
            !delete_clicked
        });
        context.open_requested_file_dialog(editor, &self.file_slot);
        match value::show_add_property_row(ui, "New member", &class.name, types) {
            Some((name, _)) if class.member(&name).is_some() => {
                editor.warn(format!("There is already a member called {name}."))
            }
            Some((_, default))
                if class.usage.contains(&Usage::Property)
                    && types.contains_nested(&default.custom_type, &class.name) =>
            {
                editor.warn("A class cannot hold itself.")
            }
            Some((name, default)) => class.members.push(Member::new(name, default)),
            None => {}
        }
        rename_target.map(|name| RenameTarget::Member { class: class.name.clone(), name })
    }

    fn show_enum_form(&mut self, ui: &mut Ui, enumeration: &mut Enum) -> Option<RenameTarget> {
        widgets::show_form_row(ui, "Maps hold it as", |ui| {
            ui.radio_value(&mut enumeration.storage, Storage::String, "Names");
            ui.radio_value(&mut enumeration.storage, Storage::Int, "Numbers")
        });
        let can_be_flags =
            enumeration.values.len() <= Enum::MAX_FLAGS && enumeration.values.iter().all(|value| !value.contains(','));
        widgets::show_form_row(ui, "Flags", |ui| {
            ui.add_enabled(
                can_be_flags || enumeration.flags,
                Checkbox::new(&mut enumeration.flags, "Several can be chosen at once"),
            )
        });
        widgets::show_heading(ui, "Values");
        let (mut rename_target, last_value) = (None, enumeration.values.last().cloned());
        enumeration.values.retain(|value| {
            let row = ui.horizontal(|ui| {
                show_cell(ui, ui.available_width() - BUTTONS_WIDTH - 8.0, |ui| ui.add(Label::new(value).truncate()));
                show_rename_delete_buttons(
                    ui,
                    value,
                    enumeration.storage == Storage::String || Some(value) == last_value.as_ref(),
                )
            });
            rename_target = row.inner.0.then(|| value.clone()).or(rename_target.take());
            !row.inner.1
        });
        let name = self.new_value.trim().replace(char::is_control, "");
        let is_allowed = !name.is_empty()
            && !enumeration.values.contains(&name)
            && !(enumeration.flags && (name.contains(',') || enumeration.values.len() >= Enum::MAX_FLAGS));
        show_right_to_left(ui, |ui| {
            let button = ui.add_enabled_ui(is_allowed, |ui| show_small_button(ui, Icon::Plus, "Add Value")).inner;
            let field =
                TextEdit::singleline(&mut self.new_value).id(egui::Id::unique("new enum value")).hint_text("New value");
            let field =
                ui.add(field.desired_width(ui.available_width()).margin(vec2(5.0, 3.0))).accessible_name("New value");
            if is_allowed
                && (button.clicked() || (field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))))
            {
                enumeration.values.push(name);
                self.new_value.clear();
                field.request_focus();
            }
        });
        rename_target.map(|name| RenameTarget::EnumValue { enum_name: enumeration.name.clone(), name })
    }
}
