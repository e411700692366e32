//! The custom properties of all selected items, as one list.

use std::{
    path::Path,
    sync::{Arc, Weak},
};

use egui::{TextEdit, Ui};
use lucide_icons::Icon;

use super::{
    fields::MIXED_VALUES_TOOLTIP,
    property_rows::{self, PropertyRow},
    value::{self, FileSlot, ValueEditContext},
};
use crate::{
    editor::{
        Document, Editor, InspectorTarget, MessageQueue, UiRequest, UndoMode, projects::ProjectDialog,
        serialize_properties,
    },
    formats::parent_directory,
    model::{FileRef, Map, Value},
    project::Types,
    ui::{App, lazy_rows, menus, widgets},
};

/// Screen readers see only the rows that are built, so short lists are not virtualized.
const MAX_UNVIRTUALIZED_ROWS: usize = 40;

#[derive(Default)]
pub struct State {
    /// Cached by map snapshot and selection hash.
    rows: (Weak<Map>, u64, Arc<Vec<PropertyRow>>),
    /// The project types for which `rows` was built.
    types: Arc<Types>,
    /// The class of the first selected item.
    class: String,
    usage: crate::project::Usage,
    /// The old name, the edited name, and whether the field still needs to take focus.
    renaming: Option<(String, String, bool)>,
    /// The property that was just added, whose value field takes focus.
    added_property: Option<String>,
    chosen_file: FileSlot,
}

/// The directory of the file that contains the properties.
fn find_owner_directory(editor: &Editor, document: &Document) -> Arc<Path> {
    let tileset_file = editor
        .current_tileset()
        .filter(|_| matches!(document.selection.inspector_target, InspectorTarget::Tileset | InspectorTarget::Tile))
        .and_then(|map_tileset| map_tileset.file.as_ref());
    tileset_file.map(FileRef::path).or(document.path.as_deref()).map_or(Path::new(""), parent_directory).into()
}

fn copy_properties(messages: &mut MessageQueue, rows: &[PropertyRow]) {
    if let Some(text) = serialize_properties(rows.iter().map(|row| (row.name.clone(), row.value.clone())).collect()) {
        messages.push_request(UiRequest::Copy(text));
    }
}

pub fn show(ui: &mut Ui, app: &mut App, selection_hash: u64) {
    let (editor, state) = (&mut app.editor, &mut app.inspector.properties);
    let Some(document) = editor.document() else { return };
    let (types, directory, object_pick) =
        (editor.projects.types(), find_owner_directory(editor, document), &mut app.projects.object_pick);
    if !state.rows.0.ptr_eq(&Arc::downgrade(document.file_map()))
        || state.rows.1 != selection_hash
        || *state.types != *types
    {
        state.renaming = state.renaming.take().filter(|_| state.rows.1 == selection_hash);
        object_pick.take_if(|_| state.rows.1 != selection_hash);
        let (class, rows) = property_rows::build_selection_rows(document, &types, &directory);
        ((state.class, state.usage), state.rows) =
            (class, (Arc::downgrade(document.file_map()), selection_hash, Arc::new(rows)));
        state.types = Arc::clone(&types);
    }
    let (map, rows) = (Arc::clone(document.map()), Arc::clone(&state.rows.2));
    let mut context = ValueEditContext::new(&map, Arc::clone(&types), directory, &state.chosen_file);
    if let Some((field, Some(picked))) = object_pick.take_if(|(_, picked)| picked.is_some()) {
        context.chosen_value = Some((field, Value::Object(picked)));
    }

    ui.add_space(6.0);
    ui.separator();
    ui.horizontal(|ui| {
        ui.strong("Custom properties");
        value::show_right_to_left(ui, |ui| {
            if value::show_small_button(ui, Icon::ClipboardPaste, "Paste Properties").clicked() {
                editor.messages.push_request(UiRequest::Paste { in_place: false });
            }
            if ui
                .add_enabled_ui(!rows.is_empty(), |ui| value::show_small_button(ui, Icon::Copy, "Copy All Properties"))
                .inner
                .clicked()
            {
                copy_properties(&mut editor.messages, &rows);
            }
            if let Some(class) = types.find_class_for_usage(&state.class, state.usage)
                && value::show_small_button(ui, Icon::Braces, &format!("Edit the class {}", state.class)).clicked()
            {
                editor.show_project_dialog(ProjectDialog::Types(Some(class.id)));
            }
        });
    });
    for row in rows.iter() {
        let needs_focus = state.added_property.as_ref() == Some(&row.name);
        lazy_rows::show_row(ui, &row.name, needs_focus || rows.len() <= MAX_UNVIRTUALIZED_ROWS, |ui| {
            if !show_rename_field(ui, editor, state, row, &rows) {
                show_row(ui, editor, state, row, &mut context)
            }
        });
    }
    match value::show_add_property_row(ui, "New property", &state.class, &types) {
        Some((name, _)) if rows.iter().any(|row| row.name == name && !row.is_mixed) => {
            editor.warn(format!("There is already a property called {name}."))
        }
        Some((name, initial_value)) => {
            editor.edit_properties("Add Property", |properties| {
                if properties.get(&name).is_none() {
                    properties.set(&name, initial_value.clone())
                }
            });
            state.added_property = Some(name);
            ui.ctx().request_repaint();
        }
        None => {}
    }
    context.open_requested_file_dialog(editor, &state.chosen_file);
    *object_pick = context.object_pick_request.map(|field| (field, None)).or(*object_pick);
}

/// Shows `row` as a name field and returns true, if it is being renamed.
fn show_rename_field(
    ui: &mut Ui,
    editor: &mut Editor,
    state: &mut State,
    row: &PropertyRow,
    rows: &[PropertyRow],
) -> bool {
    let Some((_, name, should_take_focus)) = state.renaming.as_mut().filter(|(old, ..)| *old == row.name) else {
        return false;
    };
    let field = ui
        .add(TextEdit::singleline(name).desired_width(ui.available_width()).margin(egui::vec2(5.0, 3.0)))
        .accessible_name("Property name");
    if std::mem::take(should_take_focus) {
        widgets::focus_and_select(ui, &field);
    } else if !field.has_focus()
        && let Some((old, new, _)) = state.renaming.take()
    {
        match new.trim().replace(char::is_control, "") {
            new if new.is_empty() || new == old || ui.input(|input| input.key_pressed(egui::Key::Escape)) => {}
            new if rows.iter().any(|row| row.name == new) => {
                editor.warn(format!("There is already a property called {new}."))
            }
            new => editor.edit_properties("Rename Property", |properties| properties.rename(&old, &new)),
        }
        ui.ctx().request_repaint();
    }
    true
}

fn show_row_menu(ui: &mut Ui, editor: &mut Editor, state: &mut State, row: &PropertyRow, directory: &Arc<Path>) {
    let name = row.name.as_str();
    ui.add_enabled_ui(row.is_explicit, |ui| {
        if menus::show_entry(ui, Some(Icon::Pencil), "Rename").clicked() {
            state.renaming = Some((name.into(), name.into(), true));
        }
        menus::show_submenu(ui, "Change Type", |ui| {
            if let Some(kind) = value::show_kind_menu(ui, Some(row.value.value.kind())) {
                editor.edit_properties("Change Type", |properties| {
                    properties
                        .get(name)
                        .map(|old| value::convert_value(old, kind, directory))
                        .into_iter()
                        .for_each(|new| properties.set(name, new))
                });
            }
        });
    });
    if menus::show_entry(ui, Some(Icon::Copy), "Copy").clicked() {
        copy_properties(&mut editor.messages, std::slice::from_ref(row));
    }
    let (icon, label) =
        if row.inherited.is_some() { (Icon::Undo2, "Reset to Inherited") } else { (Icon::Trash, "Delete") };
    if ui.add_enabled_ui(row.is_explicit, |ui| menus::show_entry(ui, Some(icon), label)).inner.clicked() {
        editor.edit_properties("Remove Property", |properties| drop(properties.remove(name)));
    }
}

fn format_tooltip(row: &PropertyRow) -> String {
    let source_text = match &row.inherited {
        _ if row.is_mixed => Some(MIXED_VALUES_TOOLTIP.to_owned()),
        Some((_, source)) if row.is_explicit => Some(format!("Overrides the value from {source}.")),
        Some((_, source)) => Some(format!("From {source}. A change overrides it here.")),
        None => None,
    };
    let rule = row.rule.unwrap_or_default();
    let constraints = [
        rule.required.then(|| "Required.".into()),
        rule.min.map(|min| format!("At least {min}.")),
        rule.max.map(|max| format!("At most {max}.")),
    ];
    let lines = [Some(format!("{}: {}", row.name, value::format_type_name(&row.value))), source_text]
        .into_iter()
        .chain(constraints);
    lines.flatten().collect::<Vec<_>>().join("\n")
}

fn show_row(ui: &mut Ui, editor: &mut Editor, state: &mut State, row: &PropertyRow, context: &mut ValueEditContext) {
    let mut edited_value = row.value.clone();
    let text = match row.is_missing {
        true => egui::RichText::new(&row.name).color(ui.visuals().error_fg_color),
        false => value::build_name_label(ui, &row.name, row.is_explicit, row.is_mixed),
    };
    let (label, control) = widgets::show_labelled_control(ui, text, |ui| {
        value::show_right_to_left(ui, |ui| {
            let menu_button =
                value::show_small_button(ui, Icon::EllipsisVertical, &format!("Commands for {}", row.name));
            egui::Popup::menu(&menu_button).show(|ui| show_row_menu(ui, editor, state, row, &context.directory));
            if row.inherited.is_some() && value::show_reset_button(ui, &row.name, row.is_explicit) {
                editor.edit_properties("Reset Property", |properties| drop(properties.remove(&row.name)));
            }
            value::show_value_editor(ui, &row.name, &mut edited_value, row.rule, context)
        })
    });
    if state.added_property.take_if(|added| *added == row.name).is_some() {
        control.request_focus();
    }
    let label = label.on_hover_ui(|ui| _ = ui.label(format_tooltip(row)));
    menus::show_context_menu(&label, |ui| show_row_menu(ui, editor, state, row, &context.directory));
    if label.double_clicked() && row.is_explicit {
        state.renaming = Some((row.name.clone(), row.name.clone(), true));
    }
    value::show_child_rows(ui, &row.name, &mut edited_value, !row.is_explicit, context);
    let is_confirmed = (row.is_mixed || row.is_missing)
        && control.lost_focus()
        && ui.input(|input| input.key_pressed(egui::Key::Enter));
    if edited_value != row.value || is_confirmed {
        editor.edit_properties(
            UndoMode::gesture(("property", &row.name), &format!("Change {}", row.name)),
            |properties| properties.set(&row.name, edited_value.clone()),
        );
        ui.ctx().request_repaint();
    }
}
