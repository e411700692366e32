//! The editor widget for each type of property value.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use egui::{Align, ComboBox, Layout, Response, RichText, TextEdit, Ui, vec2};
use lucide_icons::Icon;
use strum::VariantArray;

use crate::{
    editor::{
        Editor,
        files::{FileDialogMode, FileDialogRequest},
    },
    model::{FileRef, Map, ObjectId, Properties, TypedValue, Value, ValueKind},
    project::{Class, Enum, MemberRule, PropertySources, Types, Usage},
    ui::{menus, projects::completion, theme, widgets},
};

/// A panel stops expanding class values once it has shown this many rows of default members.
const MAX_DEFAULT_ROWS: usize = 500;
/// The depth to which a panel expands the class values that no file sets.
const MAX_DEFAULT_DEPTH: usize = 12;

/// The inputs of the value editors, and the requests that they make.
pub struct ValueEditContext<'a> {
    pub map: &'a Map,
    /// File values are displayed relative to this directory.
    pub directory: Arc<Path>,
    /// Set to a file value's field when its browse button is clicked.
    pub browse_request: Option<egui::Id>,
    /// Set to an object value's field when it is to be picked on the map.
    pub object_pick_request: Option<egui::Id>,
    /// The id of the requesting field, and the file or object that was chosen for it.
    pub chosen_value: Option<(egui::Id, Value)>,
    pub types: Arc<Types>,
    /// The names of the classes that are being expanded, the outermost first.
    class_stack: Vec<String>,
    default_row_count: usize,
}

/// Receives the result of a file dialog.
pub type FileSlot = Arc<Mutex<Option<(egui::Id, Value)>>>;

impl<'a> ValueEditContext<'a> {
    pub fn new(map: &'a Map, types: Arc<Types>, directory: Arc<Path>, slot: &FileSlot) -> Self {
        let chosen = slot.lock().ok().and_then(|mut chosen| chosen.take());
        Self {
            map,
            directory,
            browse_request: None,
            object_pick_request: None,
            chosen_value: chosen,
            types,
            class_stack: Vec::new(),
            default_row_count: 0,
        }
    }

    /// Opens the file dialog if `browse_request` is set.
    pub fn open_requested_file_dialog(&self, editor: &mut Editor, slot: &FileSlot) {
        let Some((field, slot)) = self.browse_request.map(|field| (field, Arc::clone(slot))) else { return };
        editor.pick_path(FileDialogRequest::new("Choose a file", FileDialogMode::File), move |_, path| {
            slot.lock()
                .into_iter()
                .for_each(|mut slot| *slot = Some((field, Value::File(Box::new(FileRef::from_path(&path))))))
        });
    }
}

/// The name of the value's class or enum, or else of its built-in type.
pub fn format_type_name(typed: &TypedValue) -> String {
    if typed.custom_type.is_empty() { typed.value.kind().to_string() } else { typed.custom_type.clone() }
}

/// Converts `old` to the closest value of type `kind`.
pub fn convert_value(old: &TypedValue, kind: ValueKind, directory: &Arc<Path>) -> TypedValue {
    let value = match (&old.value, kind) {
        (value, _) if value.kind() == kind && !matches!(value, Value::Unknown { .. }) => return old.clone(),
        (Value::Float(number), ValueKind::Int) => Value::Int(number.round() as i64),
        (Value::Bool(flag), ValueKind::Int | ValueKind::Float) => {
            return convert_value(&Value::String(u8::from(*flag).to_string()).into(), kind, directory);
        }
        (Value::Int(number), ValueKind::Bool) => Value::Bool(*number != 0),
        (value, ValueKind::List) if *value != Value::empty(value.kind()) => Value::List(vec![old.clone()]),
        (value, _) => Value::parse(kind, &value.text(directory), directory).unwrap_or_else(|| Value::empty(kind)),
    };
    value.into()
}

/// Shows a menu entry for each value kind. Returns the clicked kind.
pub fn show_kind_menu(ui: &mut Ui, current: Option<ValueKind>) -> Option<ValueKind> {
    let clicked = ValueKind::VARIANTS.iter().filter(|kind| {
        menus::show_entry(ui, (current == Some(**kind)).then_some(Icon::Check), &kind.to_string()).clicked()
    });
    clicked.last().copied()
}

/// Lays out right to left: buttons first, then an editor in the remaining width.
pub fn show_right_to_left<R>(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), ui.spacing().interact_size.y),
        Layout::right_to_left(Align::Min),
        |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            add_contents(ui)
        },
    )
    .inner
}

pub fn show_small_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let (id, rect) = ui.allocate_space(vec2(20.0, ui.spacing().interact_size.y));
    widgets::show_icon_button_at(ui, rect, id, icon, name, ui.visuals().weak_text_color(), false).on_hover_text(name)
}

/// Returns true if clicked. Space is reserved while the button is hidden, so that the adjacent field keeps its size and
/// focus.
pub fn show_reset_button(ui: &mut Ui, name: &str, is_visible: bool) -> bool {
    if !is_visible {
        ui.allocate_space(vec2(20.0, 1.0));
    }
    is_visible && show_small_button(ui, Icon::Undo2, &format!("Reset {name}")).clicked()
}

/// Shows the editor in the value's own row, without its child rows.
pub fn show_value_editor(
    ui: &mut Ui,
    name: &str,
    typed: &mut TypedValue,
    rule: Option<MemberRule>,
    context: &mut ValueEditContext,
) -> Response {
    let types = Arc::clone(&context.types);
    let (min, max) =
        rule.map_or((f64::MIN, f64::MAX), |rule| (rule.min.unwrap_or(f64::MIN), rule.max.unwrap_or(f64::MAX)));
    let add_editor = |ui: &mut Ui| match &mut typed.value {
        value @ (Value::String(_) | Value::Int(_)) if let Some(enum_type) = types.enumeration(&typed.custom_type) => {
            show_enum_editor(ui, value, enum_type)
        }
        Value::String(text) | Value::Unknown { text, .. } => {
            let field = widgets::show_text_field(ui, text, true);
            completion::show_suggestions(ui, &field, text, |vocabulary| vocabulary.values(name));
            field.on_hover_text("Shift+Enter starts a new line")
        }
        Value::Int(number) => widgets::add_full_width(
            ui,
            widgets::build_number_field(number, min.ceil() as i64..=max.floor() as i64).speed(0.2),
        ),
        Value::Float(number) => widgets::add_full_width(ui, widgets::build_number_field(number, min..=max).speed(0.05)),
        Value::Class(_) if types.find_class_for_usage(&typed.custom_type, Usage::Property).is_some() => {
            widgets::add_full_width_left(ui, egui::Label::new(RichText::new(&typed.custom_type).weak()).truncate())
        }
        Value::Bool(flag) => ui.add(egui::Checkbox::without_text(flag)),
        Value::Color(color) => widgets::show_color_field(ui, color),
        Value::File(file) => show_file_editor(ui, file, context),
        Value::Object(id) => show_object_editor(ui, id, context),
        Value::Class(_) => ui.add(
            TextEdit::singleline(&mut typed.custom_type).hint_text("Class name").desired_width(ui.available_width()),
        ),
        Value::List(items) => {
            widgets::add_full_width_left(ui, egui::Label::new(RichText::new(format!("{} items", items.len())).weak()))
        }
    };
    ui.with_layout(Layout::left_to_right(Align::Min), add_editor).inner
}

fn show_file_editor(ui: &mut Ui, file: &mut FileRef, context: &mut ValueEditContext) -> Response {
    let id = ui.next_auto_id();
    if let Some((_, Value::File(chosen))) = context.chosen_value.take_if(|(field, _)| *field == id) {
        *file = *chosen;
    }
    show_right_to_left(ui, |ui| {
        if show_small_button(ui, Icon::FolderOpen, "Choose a File").clicked() {
            context.browse_request = Some(id);
        }
        let (response, input) =
            widgets::show_parsed_text_field(ui, file.to_raw_path(&context.directory).into_owned(), "No file");
        input.into_iter().for_each(|input| *file = FileRef::from_uri_or_path(&input, &context.directory));
        response
    })
}

fn show_enum_editor(ui: &mut Ui, value: &mut Value, enum_type: &Enum) -> Response {
    let chosen = enum_type.decode_value(value);
    let selected_text = match chosen.as_deref() {
        None => RichText::new(value.text(Path::new(""))).color(theme::colors(ui.visuals()).danger),
        Some([]) => RichText::new("None").weak(),
        Some(chosen) => {
            RichText::new(chosen.iter().map(|index| enum_type.values[*index].as_str()).collect::<Vec<_>>().join(", "))
        }
    };
    let close_behavior = if enum_type.flags {
        egui::PopupCloseBehavior::CloseOnClickOutside
    } else {
        egui::PopupCloseBehavior::CloseOnClick
    };
    let combo =
        ComboBox::from_id_salt(ui.next_auto_id()).width(ui.available_width()).truncate().selected_text(selected_text);
    let list = combo.close_behavior(close_behavior).show_ui(ui, |ui| {
        let chosen = chosen.unwrap_or_default();
        for (index, name) in enum_type.values.iter().enumerate() {
            if !enum_type.flags && ui.selectable_label(chosen.contains(&index), name).clicked() {
                *value = enum_type.encode_value(&[index]).value;
            } else if enum_type.flags && ui.checkbox(&mut chosen.contains(&index), name).changed() {
                let toggled: Vec<usize> = (0..enum_type.values.len())
                    .filter(|other_index| chosen.contains(other_index) != (*other_index == index))
                    .collect();
                *value = enum_type.encode_value(&toggled).value;
            }
        }
    });
    list.response
}

fn show_object_editor(ui: &mut Ui, id: &mut ObjectId, context: &mut ValueEditContext) -> Response {
    let field = ui.next_auto_id();
    if let Some((_, Value::Object(chosen))) = context.chosen_value.take_if(|(requester, _)| *requester == field) {
        *id = chosen;
    }
    show_right_to_left(ui, |ui| {
        if !context.map.layers.is_empty()
            && show_small_button(ui, Icon::Crosshair, "Pick the Object on the Map").clicked()
        {
            context.object_pick_request = Some(field);
        }
        show_object_combo(ui, id, context.map)
    })
}

fn show_object_combo(ui: &mut Ui, id: &mut ObjectId, map: &Map) -> Response {
    let describe = |object: &crate::model::Object| {
        format!(
            "{}: {}",
            object.id.0,
            [object.name(), map.object_class(object), "unnamed"]
                .into_iter()
                .find(|label| !label.is_empty())
                .unwrap_or_default()
        )
    };
    let selected_text = match map.objects().find(|(_, object)| object.id == *id) {
        _ if *id == ObjectId::NONE => "None".to_owned(),
        Some((_, object)) => describe(object),
        None => format!("{}: not in this map", id.0),
    };
    let combo =
        ComboBox::from_id_salt(ui.next_auto_id()).width(ui.available_width()).truncate().selected_text(selected_text);
    let list = combo.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
        const MAX_LISTED_OBJECTS: usize = 200;
        let query_id = ui.scope_id().with("query");
        let mut query: String = ui.data(|data| data.get_temp(query_id)).unwrap_or_default();
        ui.set_min_width(200.0);
        widgets::show_search_field(ui, &mut query, "Search for an object");
        let objects = map
            .objects()
            .filter(|(_, object)| object.id != ObjectId::NONE)
            .map(|(_, object)| (object.id, describe(object)));
        let matching =
            objects.filter(|(_, label)| label.to_lowercase().contains(&query.to_lowercase())).take(MAX_LISTED_OBJECTS);
        for (object_id, label) in std::iter::once((ObjectId::NONE, "None".to_owned())).chain(matching) {
            if ui.selectable_value(id, object_id, label).clicked() {
                ui.close();
            }
        }
        ui.data_mut(|data| data.insert_temp(query_id, query));
    });
    list.response
}

/// Shows the rows under a class or list value. Other values have none. `is_inherited` is true if the owner does not set
/// `typed`.
pub fn show_child_rows(
    ui: &mut Ui,
    name: &str,
    typed: &mut TypedValue,
    is_inherited: bool,
    context: &mut ValueEditContext,
) {
    ui.spacing_mut().indent = 10.0;
    let types = Arc::clone(&context.types);
    match &mut typed.value {
        Value::Class(members) if let Some(class) = types.find_class_for_usage(&typed.custom_type, Usage::Property) => {
            let is_default = is_inherited || members.is_empty();
            if is_default && context.class_stack.contains(&class.name) {
                // A project file may declare a class that contains itself.
            } else if is_default && context.class_stack.len() >= MAX_DEFAULT_DEPTH {
                ui.weak(format!("Not expanded: past the limit of {MAX_DEFAULT_DEPTH} nested classes"));
            } else if is_default && context.default_row_count >= MAX_DEFAULT_ROWS {
                ui.weak(format!("Not expanded: past the limit of {MAX_DEFAULT_ROWS} default values"));
            } else {
                context.class_stack.push(class.name.clone());
                ui.indent(name, |ui| show_declared_members(ui, class, members, is_inherited, context));
                context.class_stack.pop();
            }
        }
        value => show_undeclared_entries(ui, name, value, context),
    }
}

/// Shows every member of `class`, and stores only the changed ones in `members`.
fn show_declared_members(
    ui: &mut Ui,
    class: &Class,
    members: &mut Properties,
    is_inherited: bool,
    context: &mut ValueEditContext,
) {
    let merged =
        PropertySources::new(Usage::Property, &class.name, members).merge_values(&context.types, &context.directory);
    for (name, old_value) in merged.iter() {
        let (mut typed, rule) = (old_value.clone(), class.member(name).map(|member| member.rule));
        let is_explicit = !is_inherited && members.get(name).is_some();
        context.default_row_count += usize::from(!is_explicit);
        ui.push_id(name, |ui| {
            let label = build_name_label(ui, name, is_explicit, false);
            widgets::show_labelled_control(ui, label, |ui| {
                show_right_to_left(ui, |ui| {
                    if show_reset_button(ui, name, is_explicit) {
                        members.remove(name);
                    }
                    show_value_editor(ui, name, &mut typed, rule, context)
                })
            });
            show_child_rows(ui, name, &mut typed, !is_explicit, context);
        });
        if typed != *old_value {
            members.set(name, typed);
        }
    }
}

/// The items of a list, or the members of a class that the project does not declare.
fn show_undeclared_entries(ui: &mut Ui, name: &str, value: &mut Value, context: &mut ValueEditContext) {
    let list_name = name;
    let mut entries: Vec<(String, TypedValue)> = match value {
        Value::Class(members) => members.iter().map(|(name, member)| (name.to_owned(), member.clone())).collect(),
        Value::List(items) => {
            items.iter().enumerate().map(|(index, item)| (format!("{name} {}", index + 1), item.clone())).collect()
        }
        _ => return,
    };
    let is_list = matches!(value, Value::List(_));
    ui.indent(name, |ui| {
        let (mut removed, mut moved_up) = (None, None);
        for (index, (name, typed)) in entries.iter_mut().enumerate() {
            ui.push_id(index, |ui| {
                widgets::show_form_row(ui, name, |ui| {
                    show_right_to_left(ui, |ui| {
                        egui::Popup::menu(&show_small_button(
                            ui,
                            Icon::EllipsisVertical,
                            &format!("Commands for {name}"),
                        ))
                        .show(|ui| {
                            menus::show_submenu(ui, "Change Type", |ui| {
                                show_kind_menu(ui, Some(typed.value.kind()))
                                    .into_iter()
                                    .for_each(|kind| *typed = convert_value(typed, kind, &context.directory))
                            });
                            moved_up = (is_list
                                && index > 0
                                && menus::show_entry(ui, Some(Icon::ArrowUp), "Move Up").clicked())
                            .then_some(index)
                            .or(moved_up);
                            removed = menus::show_entry(ui, Some(Icon::Trash), "Remove")
                                .clicked()
                                .then_some(index)
                                .or(removed);
                        });
                        show_value_editor(ui, if is_list { list_name } else { name }, typed, None, context)
                    })
                });
                show_child_rows(ui, name, typed, false, context);
            });
        }
        moved_up.into_iter().for_each(|index| entries.swap(index - 1, index));
        removed.map(|index| entries.remove(index));
        if is_list {
            let menu = ui.menu_button(format!("Add to {name}"), |ui| show_type_menu(ui, &context.types));
            entries.extend(menu.inner.flatten().map(|item| (String::new(), item)));
        } else if let Some((name, typed)) =
            show_add_property_row(ui, &format!("New member of {name}"), "", &context.types)
                .filter(|(name, _)| entries.iter().all(|(existing_name, _)| existing_name != name))
        {
            entries.push((name, typed));
        }
    });
    *value = if is_list {
        Value::List(entries.into_iter().map(|(_, item)| item).collect())
    } else {
        Value::Class(entries.into_iter().collect())
    };
}

/// Shows a menu entry for each built-in and project type. Returns the default value of the clicked type.
fn show_type_menu(ui: &mut Ui, types: &Types) -> Option<TypedValue> {
    let builtin_values = ValueKind::VARIANTS.iter().map(|kind| TypedValue::from(Value::empty(*kind)));
    let mut listed_names = rustc_hash::FxHashSet::default();
    let default_values = builtin_values.chain(
        types.names().filter(|name| listed_names.insert(*name)).filter_map(|name| types.create_default_value(name)),
    );
    default_values.filter(|default_value| ui.selectable_label(false, format_type_name(default_value)).clicked()).last()
}

/// Shows a name field, a type selector and an add button, and returns the property to add. Property names used by other
/// items of `class` are suggested first, each with its type.
pub fn show_add_property_row(ui: &mut Ui, hint: &str, class: &str, types: &Types) -> Option<(String, TypedValue)> {
    let id = egui::Id::unique(hint);
    let initial_state = || (String::new(), Value::empty(ValueKind::String).into());
    let (mut name, mut default_value): (String, TypedValue) =
        ui.data(|data| data.get_temp(id)).unwrap_or_else(initial_state);
    if ui.data_mut(|data| data.remove_temp(id.with("refocus"))) == Some(true) {
        ui.memory_mut(|memory| memory.request_focus(id.with("name")));
    }
    let is_added = show_right_to_left(ui, |ui| {
        let button = ui
            .add_enabled_ui(!name.trim().is_empty(), |ui| {
                show_small_button(ui, Icon::Plus, &format!("Add {}", hint.to_lowercase()))
            })
            .inner;
        let list = ComboBox::from_id_salt(id.with("type"))
            .width(64.0)
            .height(400.0)
            .selected_text(format_type_name(&default_value))
            .show_ui(ui, |ui| show_type_menu(ui, types));
        list.response.accessible_name(format!("Type of {}", hint.to_lowercase()));
        if let Some(chosen) = list.inner.flatten() {
            default_value = chosen;
            // Refocus the name field so that Enter adds the property. Wait one frame, or the click would clear the
            // focus.
            ui.data_mut(|data| data.insert_temp(id.with("refocus"), true));
            ui.ctx().request_repaint();
        }
        let field =
            TextEdit::singleline(&mut name).id(id.with("name")).hint_text(hint).desired_width(ui.available_width());
        let field = ui.add(field.margin(vec2(5.0, 3.0))).accessible_name(hint);
        let is_completed =
            completion::show_suggestions(ui, &field, &mut name, |vocabulary| vocabulary.property_names(class));
        if let Some(example) = completion::load_snapshot(ui)
            .filter(|_| is_completed)
            .and_then(|snapshot| snapshot.completions.example_value(&name).cloned())
        {
            default_value = types
                .create_default_value(&example.custom_type)
                .unwrap_or(TypedValue { value: Value::empty(example.value.kind()), ..example });
        }
        is_completed
            || button.clicked()
            || (field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)))
    });
    let added = (is_added && !name.trim().is_empty())
        .then(|| (std::mem::take(&mut name).trim().replace(char::is_control, ""), default_value.clone()));
    ui.data_mut(|data| data.insert_temp(id, (name, default_value)));
    added
}

/// Builds a property name label, dimmed if the value is inherited.
pub fn build_name_label(ui: &Ui, name: &str, is_explicit: bool, is_mixed: bool) -> RichText {
    match (is_mixed, is_explicit) {
        (true, _) => super::fields::build_label(ui, name, true),
        (false, true) => RichText::new(name).color(theme::colors(ui.visuals()).text),
        (false, false) => RichText::new(name).weak().italics(),
    }
}
