//! The view of a tileset document, which replaces the canvas.

use egui::{Button, Frame, Ui};
use lucide_icons::Icon;

use super::palette;
use crate::{
    editor::InspectorTarget,
    model::MapTileset,
    ui::{App, inspector, theme, widgets},
};

pub fn show(ui: &mut Ui, app: &mut App) {
    let Some(map_tileset) = app.editor.current_tileset().cloned() else { return };
    Frame::new().fill(theme::colors(ui.visuals()).panel).inner_margin(10).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| show_buttons(ui, app, &map_tileset));
        palette::show_tiles(
            ui,
            &mut app.editor,
            &mut app.panels.tileset_page,
            &map_tileset,
            &mut app.inspector.frame_insert,
        );
    });
}

fn show_buttons(ui: &mut Ui, app: &mut App, map_tileset: &MapTileset) {
    const EDIT_ANIMATION_LABEL: &str = "Edit Animation";
    widgets::show_command_button(ui, &mut app.editor, "tile.collision");
    let selected_tile =
        app.editor.selection().and_then(|selection| selection.tiles.first()).map(|tile| (map_tileset.key, *tile));
    let recording = &mut app.inspector.frame_insert.recording;
    let button =
        Button::new((widgets::build_icon_text(Icon::Film), EDIT_ANIMATION_LABEL)).selected(recording.is_some());
    if ui.add_enabled(selected_tile.is_some(), button).accessible_name(EDIT_ANIMATION_LABEL).clicked() {
        *recording = recording.xor(selected_tile);
        app.editor.update_selection(|_, selection| selection.inspector_target = InspectorTarget::Tile);
        app.dock.reveal_panel(inspector::PANEL_ID);
    }
    if map_tileset.tileset.is_collection() {
        widgets::show_command_button(ui, &mut app.editor, "tileset.add-tiles");
    }
    if selected_tile.is_none() {
        ui.weak("Pick a tile first");
    }
}
