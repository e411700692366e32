//! The inspector's fields for a spriteset's options, a level's columns and the collision layer.

use egui::{Checkbox, Ui};

use super::{BACKGROUND_COLOR_OPTION, BOXES_COLOR_OPTION, MARKER_COLOR_OPTION, SELECTION_COLOR_OPTION};
use crate::{
    edit::objects,
    editor::{Editor, InspectorTarget, UndoMode, sprites::is_painting_collision},
    formats::level::{ENEMY_FIELDS, LEVEL_FIELDS},
    model::{FPS_OPTION, Properties, Value, ValueKind},
    ui::{App, widgets},
};

pub fn show(ui: &mut Ui, app: &mut App) {
    let editor = &mut app.editor;
    let Some((map, selection)) = editor.map().cloned().zip(editor.selection().cloned()) else { return };
    match selection.inspector_target {
        InspectorTarget::Map if editor.is_level() => {
            show_column_fields(ui, editor, "Level", &LEVEL_FIELDS, std::slice::from_ref(&map.properties))
        }
        InspectorTarget::Object if editor.is_level() => {
            let effective_properties = objects::iter_selected(&map, &selection.objects).map(|(_, object)| {
                let mut properties = map.inherited_properties(object);
                properties.overlay(&object.properties);
                properties
            });
            show_column_fields(ui, editor, "Enemy", &ENEMY_FIELDS, &effective_properties.collect::<Vec<_>>());
        }
        InspectorTarget::Layer if is_painting_collision(editor) => {
            widgets::show_heading(ui, "Collision IDs");
            ui.weak("Pick a number in the palette and paint. 1 is a wall, an erased cell is open, and the rest are up to the game.");
        }
        InspectorTarget::Tileset | InspectorTarget::Tile => {
            show_spriteset_options(ui, editor);
            show_linked_spriteset(ui, editor);
        }
        _ => {}
    }
}

/// Shows a field for each database column in `fields`. An empty field is NULL.
fn show_column_fields(
    ui: &mut Ui,
    editor: &mut Editor,
    title: &str,
    fields: &[(&str, ValueKind)],
    owners: &[Properties],
) {
    widgets::show_heading(ui, title);
    let directory = std::path::Path::new("").into();
    for (name, kind) in fields {
        let mut texts = owners
            .iter()
            .map(|properties| properties.value(name).map(|value| value.text("".as_ref())).unwrap_or_default());
        let first = texts.next().unwrap_or_default();
        let (mut text, hint) =
            if texts.all(|other| other == first) { (first, "Not set") } else { (String::new(), "Several") };
        let (label, mut input) =
            (widgets::to_sentence_case(&name.trim_start_matches("level_").replace('_', " ")), None);
        ui.push_id(name, |ui| {
            widgets::show_form_row(ui, &label, |ui| {
                let response;
                (response, input) = match *name {
                    "level_story" => {
                        let field = widgets::show_text_field(ui, &mut text, true);
                        (field.clone(), field.changed().then(|| text.clone()))
                    }
                    _ => widgets::show_parsed_text_field(ui, text.clone(), hint),
                };
                response
            })
        });
        let Some(input) = input else { continue };
        let undo_label = format!("Change {label}");
        match Value::parse(*kind, &input, &directory) {
            _ if input.is_empty() => editor
                .edit_properties(UndoMode::gesture(("property", name), &undo_label), |properties| {
                    drop(properties.remove(name))
                }),
            Some(value) => editor.edit_properties(UndoMode::gesture(("property", name), &undo_label), |properties| {
                properties.set(name, value.clone())
            }),
            // The input may be an incomplete number.
            None if input.ends_with(['-', '.', 'e']) => {}
            None => {
                editor.warn(format!("{label} must be a {}number.", if *kind == ValueKind::Int { "whole " } else { "" }))
            }
        }
    }
}

fn show_spriteset_options(ui: &mut Ui, editor: &mut Editor) {
    let Some(set) = editor.current_spriteset() else { return };
    widgets::show_heading(ui, "Player");
    let mut changed: Option<(&str, String)> = None;
    let numbers = [
        ("Frame rate", FPS_OPTION, set.fps().0.get().min(1000) as i32, 1..=1000),
        ("Player x", "player.x", 0, -9999..=9999),
        ("Player y", "player.y", 0, -9999..=9999),
        ("Zoom", "view.zoom", super::player::DEFAULT_ZOOM as i32, 1..=64),
    ];
    for (label, option, default, range) in numbers {
        let mut value = set.option(option).unwrap_or(default);
        if widgets::show_form_row(ui, label, |ui| {
            widgets::add_full_width(ui, widgets::build_number_field(&mut value, range).speed(0.2))
        })
        .changed()
        {
            changed = Some((option, value.to_string()));
        }
    }
    let mut show_boxes = set.option("view.boxes") == Some(true);
    if widgets::show_form_row(ui, "Show boxes", |ui| ui.add(Checkbox::without_text(&mut show_boxes))).changed() {
        changed = Some(("view.boxes", show_boxes.to_string()));
    }
    for (label, (option, default)) in [
        ("Backdrop", BACKGROUND_COLOR_OPTION),
        ("Marker", MARKER_COLOR_OPTION),
        ("Selection", SELECTION_COLOR_OPTION),
        ("Boxes", BOXES_COLOR_OPTION),
    ] {
        let mut color = Some(set.option(option).unwrap_or(default));
        if ui
            .push_id(option, |ui| widgets::show_form_row(ui, label, |ui| widgets::show_color_field(ui, &mut color)))
            .inner
            .changed()
        {
            changed = Some((option, color.unwrap_or(default).with_alpha(255).to_string()));
        }
    }
    if let Some((option, value)) = changed {
        editor.edit_sprites(UndoMode::gesture(("spriteset-option", option), &format!("Change {option}")), |set| {
            set.set_option(option, value)
        });
    }
}

fn show_linked_spriteset(ui: &mut Ui, editor: &mut Editor) {
    let Some(file) = editor.current_tileset().and_then(|map_tileset| map_tileset.tileset.spriteset_file().cloned())
    else {
        return;
    };
    widgets::show_heading(ui, "Spriteset");
    ui.weak(format!("These sprites and animations follow {}.", file.file_name()));
    if ui.button("Edit the Spriteset").clicked() {
        editor.open_path(file.path());
    }
}
