//! Maps key presses to commands.

use egui::{Context, Event, InputState, Key};

use super::{App, canvas};
use crate::editor::{
    commands::Chord,
    tools::{Modifiers, ToolInput},
};

pub const ARROW_KEYS: [(Key, (i32, i32)); 4] =
    [(Key::ArrowLeft, (-1, 0)), (Key::ArrowRight, (1, 0)), (Key::ArrowUp, (0, -1)), (Key::ArrowDown, (0, 1))];

const FOCUS_KEYS: [Key; 8] =
    [Key::Tab, Key::Enter, Key::Space, Key::Escape, Key::Home, Key::End, Key::PageUp, Key::PageDown];

#[derive(Default)]
pub struct State {
    /// Applies to the pending clipboard paste request.
    pub should_paste_in_place: bool,
    /// State at the end of the last frame: egui clears focus on Esc and Enter before the key is handled here.
    was_typing: bool,
    had_popup_or_modal: bool,
    was_on_canvas: bool,
}

fn has_popup_or_modal(ctx: &Context) -> bool {
    egui::Popup::is_any_open(ctx) || ctx.memory(|memory| memory.top_modal_layer().is_some())
}

impl State {
    pub fn end_frame(&mut self, ctx: &Context) {
        (self.was_typing, self.had_popup_or_modal) = (ctx.text_edit_focused(), has_popup_or_modal(ctx));
        self.was_on_canvas = ctx.memory(|memory| memory.focused()).is_none_or(|id| id == canvas::id());
    }

    /// True if no text field, menu or dialog is capturing the keyboard.
    pub fn accepts_shortcuts(&self) -> bool {
        !self.was_typing && !self.had_popup_or_modal
    }
}

/// True if no text field, menu, dialog or focused control is capturing the keyboard.
pub fn is_keyboard_available(ctx: &Context, app: &App) -> bool {
    app.keys.accepts_shortcuts() && !app.dialogs.is_open(&app.editor) && ctx.memory(|memory| memory.focused().is_none())
}

pub fn convert_modifiers(held_modifiers: egui::Modifiers) -> Modifiers {
    Modifiers {
        ctrl: held_modifiers.command || held_modifiers.ctrl,
        shift: held_modifiers.shift,
        alt: held_modifiers.alt,
        meta: false,
    }
}

/// One key press.
#[derive(Clone, Copy)]
pub struct KeyPress {
    pub key: Key,
    physical_key: Option<Key>,
    modifiers: Modifiers,
    is_repeat: bool,
}

impl KeyPress {
    /// `None` unless `event`, one of `input.events`, is a key press.
    pub fn from_event(event: &Event, input: &InputState) -> Option<Self> {
        let Event::Key { key, physical_key, pressed: true, modifiers: held_modifiers, repeat } = *event else {
            return None;
        };
        // egui reports Super as a key and not as a modifier. On macOS that key is Cmd.
        let is_super = |key: &Key| matches!(key, Key::SuperLeft | Key::SuperRight);
        let mut later_events = input.events.iter().skip_while(|other| !std::ptr::eq(*other, event));
        let next_super_state = later_events.find_map(|other| match other {
            Event::Key { key, pressed, repeat: false, .. } if is_super(key) => Some(*pressed),
            _ => None,
        });
        let is_super_down = next_super_state.map_or(input.keys_down.iter().any(is_super), |is_pressed| !is_pressed);
        let modifiers =
            Modifiers { meta: is_super_down && !cfg!(target_os = "macos"), ..convert_modifiers(held_modifiers) };
        Some(Self { key, physical_key, modifiers, is_repeat: repeat })
    }

    fn physical_digit(self) -> Option<u8> {
        self.physical_key?.name().parse().ok()
    }

    fn is_symbol(self) -> bool {
        matches!(self.key, Key::Plus | Key::Slash | Key::Equals | Key::Minus | Key::Period)
    }

    /// The digit of a key from 1 to 9 that types a symbol without Shift, as 6 types `-` in the French layout.
    fn unshifted_digit(self) -> Option<u8> {
        self.physical_digit().filter(|digit| *digit > 0 && self.is_symbol() && !self.modifiers.shift)
    }

    /// The candidate chords, most likely first. Never empty.
    pub fn list_chords(self) -> Vec<Chord> {
        let chord = |key: &str, modifiers| Chord { modifiers, key: key.into() };
        if let Some(digit) = self.unshifted_digit().filter(|_| self.modifiers.ctrl) {
            return vec![chord(&digit.to_string(), self.modifiers)];
        }
        // Some layouts need Shift for a symbol or a digit, and Shift turns a digit into a symbol.
        let unshifted = self.is_symbol().then(|| chord(self.key.name(), Modifiers { shift: false, ..self.modifiers }));
        let digit = self.physical_digit().map(|digit| chord(&digit.to_string(), self.modifiers));
        [Some(chord(self.key.name(), self.modifiers)), unshifted, digit].into_iter().flatten().collect()
    }
}

/// The most likely chord of each unconsumed key press in this frame, excluding key repeats.
pub fn list_pressed_chords(ctx: &Context) -> Vec<Chord> {
    ctx.input(|input| {
        let presses = input.events.iter().filter_map(|event| KeyPress::from_event(event, input));
        presses.filter(|press| !press.is_repeat).filter_map(|press| press.list_chords().into_iter().next()).collect()
    })
}

/// Returns true if the key was consumed.
fn handle_key_press(app: &mut App, key_press: KeyPress) -> bool {
    let KeyPress { key, modifiers, is_repeat, .. } = key_press;
    let (editor, chords) = (&mut app.editor, key_press.list_chords());
    if key == Key::F10 && modifiers.shift {
        // The focused control opens its context menu.
        return false;
    }
    if app.keys.was_typing {
        // While typing, run only commands whose shortcuts a text field does not use.
        let is_global = matches!(key, Key::F6 | Key::F10)
            || (modifiers.ctrl
                && !modifiers.alt
                && matches!(key, Key::S | Key::O | Key::N | Key::Q | Key::P | Key::Tab));
        return is_global && editor.handle_chord(&chords[0]);
    }
    let direction = ARROW_KEYS.into_iter().find(|(arrow, _)| *arrow == key).map(|(_, (x, y))| (x.into(), y.into()));
    let is_unmodified = !modifiers.ctrl && !modifiers.alt && !modifiers.meta;
    let stored_digit = key_press.unshifted_digit().filter(|digit| editor.stamp_library.stamps.contains_key(digit));
    match key {
        // Outside the canvas, these keys navigate and activate the focused control.
        _ if is_unmodified && !app.keys.was_on_canvas && (direction.is_some() || FOCUS_KEYS.contains(&key)) => {
            return false;
        }
        Key::Tab if is_unmodified && app.canvas.viewport.is_none() && !app.dock.is_hidden => return false,
        _ if is_repeat && is_unmodified && key.name().len() == 1 => return true,
        _ if is_unmodified && let Some(digit) = stored_digit => editor.recall_stamp(digit),
        _ if chords.iter().any(|chord| editor.handle_chord(chord)) => {}
        _ if modifiers.meta => return false,
        _ if is_unmodified && let Some(direction) = direction => editor.nudge(direction, modifiers.shift),
        Key::Escape if app.inspector.frame_insert.recording.take().is_some() => {}
        Key::Escape => editor.handle_escape(),
        Key::Enter => return editor.handle_tool_input(ToolInput::Enter),
        Key::Backspace if !editor.handle_tool_input(ToolInput::Backspace) => {
            return editor.handle_chord(&Chord::parse("Delete"));
        }
        Key::Backspace => {}
        _ => match chords.iter().find_map(|chord| chord.key.parse().ok().filter(|digit| *digit > 0)) {
            Some(digit) if modifiers.ctrl => editor.store_stamp(digit, modifiers.shift),
            Some(digit) => editor.recall_stamp(digit),
            None => return false,
        },
    }
    true
}

pub fn handle_events(ctx: &Context, app: &mut App) {
    app.editor.toolbox.object_filter = app.panels.objects.take_filter();
    if app.keys.had_popup_or_modal || has_popup_or_modal(ctx) || app.dialogs.is_open(&app.editor) {
        return;
    }
    let (events, mut held_modifiers) = ctx.input(|input| {
        let events = input.events.iter().map(|event| (event.clone(), KeyPress::from_event(event, input)));
        (events.collect::<Vec<_>>(), input.modifiers)
    });
    let mut consumed_events = Vec::new();
    for (event, key_press) in events {
        let is_consumed = match &event {
            _ if let Some(key_press) = key_press => handle_key_press(app, key_press),
            Event::ModifiersChanged(new_modifiers) => {
                held_modifiers = *new_modifiers;
                false
            }
            _ if app.keys.was_typing => false,
            // The window system reports these three shortcuts as dedicated events.
            Event::Copy => app.editor.handle_chord(&Chord::parse("Ctrl+C")),
            Event::Cut => app.editor.handle_chord(&Chord::parse("Ctrl+X")),
            Event::Paste(_) if app.editor.is_map_hidden() => false,
            Event::Paste(text) => {
                app.editor.paste(
                    text,
                    std::mem::take(&mut app.keys.should_paste_in_place)
                        || (held_modifiers.shift && held_modifiers.command),
                );
                true
            }
            _ => false,
        };
        consumed_events.extend(is_consumed.then_some(event));
    }
    if !consumed_events.is_empty() {
        app.canvas.is_stale = true;
        ctx.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        ctx.input_mut(|input| input.events.retain(|event| !consumed_events.contains(event)));
    }
}

pub fn is_modifier(key: Key) -> bool {
    ["Shift", "Control", "Alt", "Super"].iter().any(|name| key.name().starts_with(name))
}
