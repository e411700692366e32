//! The sprite editor, and the UI of the other engine formats.

mod bars;
mod inspector;
mod player;
mod texture;
mod timeline;

use std::sync::Arc;

use egui::{Color32, Frame, Key, Margin, Modifiers, Panel, Ui};

use super::{App, feature::Feature, theme};
use crate::{
    editor::Editor,
    model::{Color, PixelDelta, Spriteset, Tileset},
};

pub static FEATURE: Feature =
    Feature { on_frame: handle_keys, show_central, show_inspector: inspector::show, ..Feature::EMPTY };

#[derive(Default)]
pub struct State {
    texture: texture::State,
}

/// The open spriteset and its tileset representation.
struct OpenSpriteset {
    set: Arc<Spriteset>,
    tileset: Arc<Tileset>,
}

/// The file's `color.*` options, each with its default.
const BACKGROUND_COLOR_OPTION: (&str, Color) = ("color.background", Color::rgb(0x3A, 0x3D, 0x46));
const BOXES_COLOR_OPTION: (&str, Color) = ("color.boxes", Color::rgb(0xD8, 0xDC, 0xE4));
const SELECTION_COLOR_OPTION: (&str, Color) = ("color.selection", Color::rgb(0xFF, 0xC8, 0x3C));
const MARKER_COLOR_OPTION: (&str, Color) = ("color.marker", Color::rgb(0xFF, 0x5A, 0x78));

impl OpenSpriteset {
    fn color(&self, (option, default): (&str, Color)) -> Color32 {
        theme::to_egui(self.set.option(option).unwrap_or(default))
    }

    /// Screen pixels per texture pixel, if the file sets `view.zoom`.
    fn zoom(&self) -> Option<f64> {
        self.set.option::<u8>("view.zoom").filter(|zoom| *zoom > 0).map(f64::from)
    }

    fn sprite_name(&self, id: crate::model::TileId) -> String {
        match self.set.sprites.get(&id).map(|sprite| sprite.label.as_str()) {
            Some("") | None => format!("Sprite {}", self.set.sprites.range(..id).count()),
            Some(label) => label.to_owned(),
        }
    }
}

/// Selects the sprite after or before the last selected one.
fn select_adjacent_sprite(editor: &mut Editor, forwards: bool, extends_selection: bool) {
    let Some(set) = editor.current_spriteset() else { return };
    let mut selected = editor.selected_sprites();
    let next = match selected.last() {
        None => set.sprites.keys().next(),
        Some(last) if forwards => set.sprites.keys().find(|id| *id > last),
        Some(last) => set.sprites.keys().rfind(|id| *id < last),
    };
    if let Some(next) = next {
        selected.retain(|id| extends_selection && id != next);
        selected.push(*next);
        editor.select_sprites(selected);
    }
}

fn handle_keys(ui: &mut Ui, app: &mut App) {
    if !super::keys::is_keyboard_available(ui.ctx(), app) || app.editor.spriteset_tileset().is_none() {
        return;
    }
    let editor = &mut app.editor;
    let consume_key = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
    if consume_key(Modifiers::NONE, Key::Delete) || consume_key(Modifiers::NONE, Key::Backspace) {
        editor.delete_sprite_selection();
    }
    let sprite_editor = &mut editor.sprites.sprite_editor;
    if consume_key(Modifiers::NONE, Key::Escape)
        && sprite_editor.drag.take().is_none()
        && sprite_editor.slicing.take().is_none()
    {
        editor.select_sprites(Vec::new());
    }
    if editor.sprites.sprite_editor.slicing.is_some() && consume_key(Modifiers::NONE, Key::Enter) {
        editor.add_slices();
    }
    if consume_key(Modifiers::COMMAND, Key::A) {
        let all_sprites = editor.current_spriteset().iter().flat_map(|set| set.sprites.keys().copied()).collect();
        editor.select_sprites(all_sprites);
    }
    for (key, forwards) in [(Key::PageDown, true), (Key::PageUp, false)] {
        // Check Shift first, because `Modifiers::NONE` also matches a key pressed with Shift.
        let extends_selection = consume_key(Modifiers::SHIFT, key);
        if extends_selection || consume_key(Modifiers::NONE, key) {
            select_adjacent_sprite(editor, forwards, extends_selection);
        }
    }
    for (key, delta) in super::keys::ARROW_KEYS {
        if ui.input(|input| !input.modifiers.alt) && consume_key(Modifiers::NONE, key) {
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            editor.nudge_sprite_selection(PixelDelta::from(delta));
        }
    }
}

fn show_central(ui: &mut Ui, app: &mut App) -> bool {
    let tileset = app.editor.spriteset_tileset().map(|map_tileset| Arc::clone(&map_tileset.tileset));
    let Some(spriteset) =
        app.editor.current_spriteset().zip(tileset).map(|(set, tileset)| OpenSpriteset { set, tileset })
    else {
        return false;
    };
    let frame = Frame::new().fill(theme::colors(ui.visuals()).panel).inner_margin(Margin::symmetric(8, 5));
    let max_height = (ui.available_height() - 160.0).max(150.0);
    Panel::top("sprite tools").frame(frame).show(ui, |ui| bars::show_toolbar(ui, &mut app.editor, &spriteset));
    let timeline = match spriteset.set.animations.is_empty() {
        true => Panel::bottom("no timeline").resizable(false),
        false => Panel::bottom("timeline").resizable(true).default_size(232.0).size_range(150.0..=max_height),
    };
    timeline.frame(frame).show(ui, |ui| timeline::show(ui, app, &spriteset));
    Panel::bottom("sprite fields")
        .frame(frame)
        .resizable(false)
        .show(ui, |ui| bars::show_sprite_fields(ui, &mut app.editor, &spriteset));
    texture::show(ui, app, &spriteset);
    true
}
