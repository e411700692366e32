//! Edit > Keyboard Shortcuts: lists every command's keys, and rebinds them.

use std::sync::Arc;

use egui::{Align, Button, Event, Key, Layout, ScrollArea, Ui};
use lucide_icons::Icon;

use super::{Dialog, show_close_button};
use crate::{
    editor::{
        Editor,
        commands::{Chord, Command},
        tools::LayerScope,
    },
    ui::{App, keyboard_focus::FollowFocus, keys, widgets},
};

#[derive(Default)]
pub struct ShortcutsDialog {
    query: String,
    /// The command that gets the next key press.
    recording: Option<Arc<Command>>,
}

/// Binds `chord` to `command`, and unbinds it with a warning from every conflicting command.
fn bind_shortcut(editor: &mut Editor, command: &Command, chord: &Chord) {
    let can_conflict = |other: &&Arc<Command>| {
        other.id != command.id
            && (other.scope == command.scope || [other.scope, command.scope].contains(&LayerScope::Any))
    };
    for other in editor
        .commands
        .iter()
        .filter(can_conflict)
        .filter(|other| other.chords(editor).contains(chord))
        .cloned()
        .collect::<Vec<_>>()
    {
        let remaining_chords =
            other.chords(editor).iter().filter(|other_chord| *other_chord != chord).map(Chord::to_string).collect();
        editor.settings.preferences.shortcuts.insert(other.id.clone(), remaining_chords);
        editor.warn(format!("{} is no longer the key for {}.", chord.label(), other.label));
    }
    editor.settings.preferences.shortcuts.insert(command.id.clone(), vec![chord.to_string()]);
}

impl Dialog for ShortcutsDialog {
    fn title(&self) -> String {
        "Keyboard Shortcuts".into()
    }

    fn width(&self) -> f32 {
        520.0
    }

    fn consumes_escape(&self) -> bool {
        self.recording.is_some()
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let editor = &mut app.editor;
        let find_key_press = |input: &egui::InputState| {
            let mut presses = input.events.iter().filter_map(|event| keys::KeyPress::from_event(event, input));
            presses.find(|press| !keys::is_modifier(press.key))
        };
        if let Some((command, key_press)) = self.recording.clone().zip(ui.input(find_key_press)) {
            self.recording = None;
            ui.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_))));
            match key_press.key {
                Key::Escape => {}
                Key::Backspace => drop(editor.settings.preferences.shortcuts.insert(command.id.clone(), Vec::new())),
                _ => bind_shortcut(editor, &command, &key_press.list_chords()[0]),
            }
        }
        app.dialogs.focus_next_field(ui);
        widgets::show_search_field(ui, &mut self.query, "Search commands and keys");
        let query = self.query.to_lowercase();
        ScrollArea::vertical().max_height(360.0).min_scrolled_height(360.0).auto_shrink(false).show_following_focus(
            ui,
            |ui| {
                for command in editor.commands.iter() {
                    let keys = command.chords(editor).iter().take(2).map(Chord::label).collect::<Vec<_>>().join(",  ");
                    if !format!("{} {} {keys}", command.menu, command.label).to_lowercase().contains(&query) {
                        continue;
                    }
                    ui.horizontal(|ui| {
                        ui.weak(command.menu.to_string());
                        ui.label(command.label.as_str());
                        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                            ui.add_space(12.0);
                            let is_recording =
                                self.recording.as_ref().is_some_and(|recording| recording.id == command.id);
                            let button = Button::new(if is_recording { "Press the keys…" } else { &keys })
                                .selected(is_recording)
                                .min_size([130.0, 20.0].into());
                            if ui.add(button).accessible_name(format!("Keys for {}", command.label)).clicked() {
                                self.recording = Some(Arc::clone(command));
                            }
                            let shortcuts = &mut editor.settings.preferences.shortcuts;
                            if shortcuts.contains_key(&command.id)
                                && widgets::show_icon_button(
                                    ui,
                                    Icon::Undo2,
                                    &format!("Reset the keys for {}", command.label),
                                )
                                .clicked()
                            {
                                shortcuts.remove(&command.id);
                            }
                        });
                    });
                }
            },
        );
        ui.weak("Click a command's keys, then press new ones. Backspace removes them.");
        show_close_button(ui)
    }
}
