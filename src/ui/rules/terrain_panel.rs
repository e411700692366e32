//! The Terrain panel, which selects the terrain for the brush.

use egui::{ComboBox, ScrollArea, Ui};
use lucide_icons::Icon;

use super::shared_widgets;
use crate::{
    edit::terrain::Terrain,
    editor::{Editor, rules::TerrainSelection},
    model::MapTileset,
    ui::{App, keyboard_focus::FollowFocus, widgets},
};

pub fn show(ui: &mut Ui, app: &mut App) {
    let Some(tilesets) = app.editor.document().map(|document| document.file_map().tilesets.clone()) else {
        return widgets::show_empty_hint(ui, "Open a map to see its terrains.");
    };
    let Some(choice) = app.editor.brush.terrain.selection.clone() else {
        widgets::show_empty_hint(
            ui,
            "No terrain yet. Drag over a block of transition tiles in the Tilesets panel, then:",
        );
        ui.vertical_centered_justified(|ui| {
            ["terrain.set-up", "terrain.edit"].map(|id| widgets::show_command_button(ui, &mut app.editor, id))
        });
        return;
    };
    shared_widgets::show_right_to_left_row(ui, |ui| {
        if shared_widgets::show_icon_text_button(ui, Icon::Pencil, "Edit")
            .on_hover_text("Mark tiles, and add terrains and sets")
            .clicked()
        {
            app.editor.update_selection(|_, selection| {
                selection.tiles.retain(|_| selection.tileset == Some(choice.tileset.key))
            });
            app.editor.update_selection(|_, selection| selection.tileset = Some(choice.tileset.key));
            app.editor.open_terrain_editor();
        }
        widgets::show_command_icon(ui, &mut app.editor, "terrain.set-up", crate::ui::theme::ROW_HEIGHT);
        show_set_combo(ui, &mut app.editor, &tilesets, &choice, "Terrain set");
    });
    ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        if let Some(terrain) = shared_widgets::show_terrain_rows(ui, app, &choice, Some(choice.terrain)) {
            app.editor.paint_with_terrain(&choice.tileset, choice.set_index, terrain);
        }
    });
}

/// A drop-down of the sets in `tilesets`.
pub fn show_set_combo(
    ui: &mut Ui,
    editor: &mut Editor,
    tilesets: &[MapTileset],
    choice: &TerrainSelection,
    name: &str,
) {
    let combo =
        ComboBox::from_id_salt(name).width(ui.available_width()).truncate().selected_text(&choice.wang_set().name);
    let list = combo.show_ui(ui, |ui| {
        for (map_tileset, (index, set)) in tilesets
            .iter()
            .flat_map(|map_tileset| map_tileset.tileset.wang_sets.iter().enumerate().map(move |set| (map_tileset, set)))
        {
            let is_active = (map_tileset.key, index) == (choice.tileset.key, choice.set_index);
            if ui.selectable_label(is_active, format!("{} ({})", set.name, map_tileset.tileset.name)).clicked() {
                editor.brush.terrain.select_terrain(map_tileset, index, Terrain(1));
            }
        }
    });
    list.response.accessible_name(name);
}
