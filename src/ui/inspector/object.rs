//! The selected objects' fields.

use std::sync::{Arc, Weak};

use egui::Ui;
use rustc_hash::FxHashMap;

use super::fields::{CLASS_FIELD, FieldEditor, UNBOUNDED_RANGE};
use crate::{
    edit::objects,
    editor::Editor,
    model::{Degrees, Flips, Map, Object, Shape, Text},
    render::measure_text_height,
    ui::{projects::completion, widgets},
};

/// Reads a text object's field, and writes it as an override.
macro_rules! show_text_field {
    ($fields:ident.$kind:ident($name:literal $(, $extra:expr)*), $field:ident) => {
        $fields.$kind($name, $($extra,)* |object| get_text(object).$field, |object, value| edit_text(object, |text| text.$field = value))
    };
}

fn get_text(object: &Object) -> &Text {
    static DEFAULT_TEXT: std::sync::LazyLock<Text> = std::sync::LazyLock::new(Text::default);
    if let Shape::Text(text) = object.shape() { text } else { &DEFAULT_TEXT }
}

fn edit_text(object: &mut Object, edit: impl FnOnce(&mut Text)) {
    if let Shape::Text(text) = object.shape_mut() {
        edit(text);
    }
}

/// Grows the object's height if `content` needs more lines than fit.
fn set_text_content(object: &mut Object, content: String) {
    let size = object.size();
    let old_height = measure_text_height(get_text(object), size.width);
    edit_text(object, |text| text.text = content);
    let new_height = measure_text_height(get_text(object), size.width);
    if new_height > old_height.max(size.height) {
        object.size = Some(euclid::size2(size.width, new_height.ceil()));
    }
}

#[derive(Default)]
pub struct State {
    /// The name field takes the focus when it is next drawn.
    pub should_focus_name: bool,
    cache_key: (Weak<Map>, Weak<objects::Selection>),
    summary: SelectionSummary,
}

/// Cached results that require a pass over all selected objects.
#[derive(Default)]
struct SelectionSummary {
    objects: Vec<Arc<Object>>,
    are_text: bool,
    are_points: bool,
    have_size: bool,
    have_explicit_tile: bool,
    mixed_fields: FxHashMap<String, bool>,
}

impl SelectionSummary {
    fn new(map: &Map, selection: &objects::Selection) -> Self {
        let objects: Vec<_> = objects::iter_selected(map, selection).map(|(_, object)| Arc::clone(object)).collect();
        let all_match = |predicate: fn(&Object) -> bool| objects.iter().all(|object| predicate(object));
        Self {
            are_text: all_match(|object| matches!(object.shape(), Shape::Text(_))),
            are_points: all_match(|object| *object.shape() == Shape::Point),
            have_size: all_match(|object| {
                object.is_tile() || (object.shape().points().is_none() && *object.shape() != Shape::Point)
            }),
            have_explicit_tile: all_match(|object| object.cell.is_some()),
            mixed_fields: FxHashMap::default(),
            objects,
        }
    }
}

pub fn show(ui: &mut Ui, editor: &mut Editor, state: &mut State) {
    let should_focus_name = std::mem::take(&mut state.should_focus_name);
    let Some((map, selection)) =
        editor.document().map(|document| (Arc::clone(document.map()), Arc::clone(&document.selection.objects)))
    else {
        return;
    };
    let cache_key = (Arc::downgrade(&map), Arc::downgrade(&selection));
    if !state.cache_key.0.ptr_eq(&cache_key.0) || !state.cache_key.1.ptr_eq(&cache_key.1) {
        (state.summary, state.cache_key) = (SelectionSummary::new(&map, &selection), cache_key);
    }
    let summary = &mut state.summary;
    let mut fields = FieldEditor::<Object>::new(ui, summary.objects.iter().map(|object| &**object));
    fields.mixed_fields = std::mem::take(&mut summary.mixed_fields);
    let Some(first) = fields.items().first().copied() else { return };
    match fields.items().len() {
        1 => fields.show_read_only("ID", &first.id.0.to_string()),
        count => fields.show_read_only("Selected", &format!("{count} objects")),
    }
    if let Some(template) = first.template.as_ref().filter(|_| selection.len() == 1)
        && fields.show_file_button("Template", &template.file.file_name())
    {
        editor.run_command("object.open-template");
    }
    let name_field = fields.show_text("Name", Object::name, |object, name| object.name = Some(name));
    let inherited_class = map.object_class(first).to_owned();
    fields.show_field(
        CLASS_FIELD,
        |object| object.class().to_owned(),
        |object, class| object.class = Some(class),
        |ui, class| {
            let (response, input) = widgets::show_parsed_text_field(ui, class.clone(), &inherited_class);
            input.into_iter().for_each(|input| *class = input);
            completion::show_suggestions(ui, &response, class, |vocabulary| vocabulary.classes());
            response
        },
    );
    let content_field = summary.are_text.then(|| show_text_fields(&mut fields)).flatten();
    if let Some(field) = content_field.or(name_field).filter(|_| should_focus_name) {
        widgets::focus_and_select(fields.ui, &field);
    }
    fields.show_number_pair(
        "Position",
        ["X", "Y"],
        UNBOUNDED_RANGE,
        |object| object.position.to_array(),
        |object, position| object.position = position.into(),
    );
    if summary.have_size {
        fields.show_number_pair(
            "Size",
            ["Width", "Height"],
            0.0..=*UNBOUNDED_RANGE.end(),
            |object| object.size().to_array(),
            |object, size| object.size = Some(size.into()),
        );
    }
    if !summary.are_points {
        fields.show_number(
            "Rotation",
            -3600.0..=3600.0,
            |object| object.rotation().0,
            |object, degrees| object.rotation = Some(Degrees(degrees)),
        );
    }
    fields.show_number("Opacity", 0.0..=1.0, Object::opacity, |object, opacity| object.opacity = Some(opacity));
    fields.show_checkbox("Visible", Object::visible, |object, is_set| object.visible = Some(is_set));
    fields.show_checkbox("Locked", Object::is_locked, Object::set_locked);
    if let Some(tile) = map.object_tile(first).filter(|_| selection.len() == 1) {
        fields.show_read_only("Tile", &format!("{} {}", tile.map_tileset.tileset.name, tile.id.0));
    }
    if summary.have_explicit_tile {
        for (name, flag) in [("Horizontal flip", Flips::HORIZONTAL), ("Vertical flip", Flips::VERTICAL)] {
            let set = move |object: &mut Object, is_set| {
                object.cell = object.cell.map(|cell| cell.with_flips(cell.flips().with(flag, is_set)))
            };
            fields.show_checkbox(name, |object| object.cell.is_some_and(|cell| cell.flips().contains(flag)), set);
        }
    }
    summary.mixed_fields = fields.mixed_fields;
    if let Some(change) = fields.change {
        editor.edit_or_warn(change.undo_mode(), |map, _| {
            map.edit_objects(|object| selection.contains(&object.key), &change.apply)
        });
    }
}

/// Returns the response of the text content field.
fn show_text_fields(fields: &mut FieldEditor<Object>) -> Option<egui::Response> {
    let content_field = fields.show_field(
        "Text",
        |object| get_text(object).text.clone(),
        set_text_content,
        |ui, content| widgets::show_text_field(ui, content, true),
    );
    fields.show_text(
        "Font",
        |object| &get_text(object).font_family,
        |object, family| edit_text(object, |text| text.font_family = family),
    );
    show_text_field!(fields.show_number("Font size", 1..=1000), pixel_size);
    fields.show_color(
        "Colour",
        |object| Some(get_text(object).color),
        |object, color| edit_text(object, |text| text.color = color.unwrap_or(text.color)),
    );
    show_text_field!(fields.show_enum("Align across"), horizontal);
    show_text_field!(fields.show_enum("Align down"), vertical);
    show_text_field!(fields.show_checkbox("Wrap"), wrap);
    show_text_field!(fields.show_checkbox("Bold"), bold);
    show_text_field!(fields.show_checkbox("Italic"), italic);
    show_text_field!(fields.show_checkbox("Underline"), underline);
    show_text_field!(fields.show_checkbox("Strikeout"), strikeout);
    show_text_field!(fields.show_checkbox("Kerning"), kerning);
    content_field
}
