//! The menu bar and context menus, built from the command table.

use egui::{Atom, AtomExt, Button, Context, Event, Key, Popup, Response, RichText, Ui, vec2};
use lucide_icons::Icon;
use strum::VariantArray;

use super::{App, dock, widgets::build_icon_text};
use crate::{
    editor::{
        Editor,
        commands::{Command, Menu},
        tools::LayerScope,
    },
    ui::keyboard_focus::{self, FollowFocus},
};

fn build_icon_atom(icon: Option<Icon>) -> Atom<'static> {
    icon.map_or(RichText::new(""), build_icon_text).atom_size(vec2(18.0, 16.0))
}

/// Shows a menu entry with space reserved for an icon.
pub fn show_entry(ui: &mut Ui, icon: Option<Icon>, label: &str) -> Response {
    ui.add(Button::new((build_icon_atom(icon), label))).accessible_name(label)
}

/// True on a right click on `control`, or on Shift+F10 while it has focus.
pub fn is_context_menu_requested(control: &Response) -> bool {
    control.secondary_clicked() || (control.has_focus() && is_context_menu_key_pressed(&control.ctx))
}

pub fn is_context_menu_key_pressed(ctx: &Context) -> bool {
    let is_shift_f10 =
        |event: &Event| matches!(event, Event::Key { key: Key::F10, pressed: true, modifiers, .. } if modifiers.shift);
    ctx.input(|input| input.events.iter().any(is_shift_f10))
}

pub fn show_context_menu(control: &Response, add_contents: impl FnOnce(&mut Ui)) {
    let (ctx, mut popup) = (&control.ctx, Popup::context_menu(control));
    let is_keyboard_request = is_context_menu_requested(control) && !control.secondary_clicked();
    if is_context_menu_requested(control) {
        ctx.data_mut(|data| data.insert_temp(popup.get_id(), is_keyboard_request));
    }
    if ctx.data(|data| data.get_temp(popup.get_id())) == Some(true) {
        let open = is_keyboard_request.then_some(egui::SetOpenCommand::Bool(true));
        popup = popup.at_position(control.interact_rect.center()).open_memory(open);
    }
    popup.show(|ui| {
        keyboard_focus::focus_first_menu_item(ui);
        add_contents(ui);
    });
}

pub fn show_submenu(ui: &mut Ui, label: &str, add_contents: impl FnOnce(&mut Ui)) {
    ui.menu_button((build_icon_atom(None), label), add_contents).response.accessible_name(label);
}

fn show_command(ui: &mut Ui, editor: &mut Editor, command: &Command) {
    let icon = match command.is_checked(editor) {
        Some(is_checked) if command.tool_id().is_none() => is_checked.then_some(Icon::Check),
        _ => command.icon,
    };
    let history_label = ["edit.undo", "edit.redo"]
        .iter()
        .position(|id| *id == command.id)
        .and_then(|index| editor.next_history_label(index == 1));
    let label =
        history_label.map_or(command.label.to_owned(), |history_label| format!("{} {history_label}", command.label));
    let shortcut_text =
        command.chords(editor).first().map(|chord| format!("    {}", chord.label())).unwrap_or_default();
    let button = Button::new((build_icon_atom(icon), label)).shortcut_text(shortcut_text);
    if ui.add_enabled(command.is_enabled(editor), button).accessible_name(&command.label).clicked() {
        command.run(editor);
    }
}

/// Shows an entry for each command in `ids`. An empty id is a separator.
pub fn show_commands(ui: &mut Ui, editor: &mut Editor, ids: &[&str]) {
    for id in ids {
        match editor.commands.find(id) {
            Some(command) => show_command(ui, editor, &command),
            None => drop(ui.separator()),
        }
    }
}

/// Shows only the enabled commands in `ids`, for a context menu. An empty id is a separator.
pub fn show_enabled_commands(ui: &mut Ui, editor: &mut Editor, ids: &[&str]) {
    let is_enabled = |id: &&str| editor.commands.find(id).is_some_and(|command| command.is_enabled(editor));
    let groups =
        ids.split(|id| id.is_empty()).map(|group| group.iter().copied().filter(is_enabled).collect::<Vec<_>>());
    let ids = groups.filter(|group| !group.is_empty()).collect::<Vec<_>>().join(&"");
    show_commands(ui, editor, &ids);
}

pub fn show_menu_contents(ui: &mut Ui, editor: &mut Editor, menu: Menu) {
    let mut menu_commands: Vec<_> = editor.commands.iter().filter(|command| command.menu == menu).cloned().collect();
    if menu == Menu::Tools {
        // Use the toolbar's order, regardless of which table defines a tool.
        menu_commands.sort_by_key(|command| {
            (command.tool_id().is_none(), command.scope != LayerScope::Tiles, command.scope == LayerScope::Any)
        });
    }
    for (index, group) in menu_commands.chunk_by(|a, b| !a.submenu.is_empty() && a.submenu == b.submenu).enumerate() {
        if index > 0 && group[0].starts_section {
            ui.separator();
        }
        match group[0].submenu.as_str() {
            "" => show_command(ui, editor, &group[0]),
            label => show_submenu(ui, label, |ui| group.iter().for_each(|command| show_command(ui, editor, command))),
        }
        if group[0].id == "file.open" {
            show_submenu(ui, "Open Recent", |ui| show_recent_files(ui, editor));
        }
    }
}

fn show_recent_files(ui: &mut Ui, editor: &mut Editor) {
    if editor.settings.recent_files.is_empty() {
        ui.weak("No files yet");
    }
    for path in editor.settings.recent_files.clone() {
        if ui
            .button(path.file_name().unwrap_or_default().to_string_lossy())
            .on_hover_text(path.to_string_lossy())
            .clicked()
        {
            editor.open_path(&path);
        }
    }
}

pub fn show_menu_bar(ui: &mut Ui, app: &mut App) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for menu in Menu::VARIANTS {
            if !app.editor.commands.iter().any(|command| command.menu == *menu) {
                continue;
            }
            let button = ui.menu_button(menu.to_string(), |ui| {
                keyboard_focus::focus_first_menu_item(ui);
                let max_height = ui.ctx().content_rect().height() - 50.0;
                egui::ScrollArea::vertical()
                    .max_height(max_height)
                    .min_scrolled_height(max_height)
                    .show_following_focus(ui, |ui| {
                        show_menu_contents(ui, &mut app.editor, *menu);
                        if *menu == Menu::Help {
                            ui.separator();
                            show_commands(ui, &mut app.editor, &["view.commands", "edit.shortcuts"]);
                        }
                        if *menu == Menu::View {
                            show_submenu(ui, "Panels", |ui| dock::show_panels_menu(ui, app));
                        }
                    });
            });
            if std::mem::take(&mut app.should_focus_menu_bar) {
                button.response.request_focus();
            }
            if button.response.has_focus() && ui.input(|input| input.key_pressed(Key::ArrowDown)) {
                Popup::open_id(ui.ctx(), Popup::default_response_id(&button.response));
                ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
                ui.ctx().request_repaint();
            }
            button.response.accessible_name(format!("{menu} menu"));
        }
    });
}
