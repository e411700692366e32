//! Painting Map3's collision ids: the palette shows the ids whenever their layer is current.

use std::sync::Arc;

use crate::{
    edit::{Stamp, layers, tilesets},
    editor::Editor,
    formats::map3::collision,
    model::{LayerKey, MapTileset, TileId, TilesetKey},
};

const WALL: TileId = TileId(1);

#[derive(Default)]
pub struct PaletteState {
    layer: Option<LayerKey>,
    /// The palette's tileset and tile before it switched to the collision ids.
    previous_selection: Option<(TilesetKey, Option<TileId>)>,
}

pub fn is_painting_collision(editor: &Editor) -> bool {
    let layer =
        editor.map().filter(|map| collision::find_tileset(map).is_some()).and_then(|map| collision::find_layer(map));
    layer.is_some_and(|layer| editor.selection().and_then(|selection| selection.layer()) == Some(layer.key))
}

/// Adds the layer and the tileset if the map lacks them.
pub fn start_collision_painting(editor: &mut Editor) {
    let Some(id_tileset) = editor.map().map(|map| collision::generate_tileset(map.grid.tile_size)) else { return };
    let id_tileset = match id_tileset {
        Ok(id_tileset) => Arc::new(id_tileset),
        Err(error) => return editor.report_error("The collision ids cannot be drawn", error),
    };
    editor.edit_or_warn("Add Collision Layer", |map, selection| {
        if collision::find_tileset(map).is_none() {
            tilesets::add(map, None, id_tileset);
        }
        let key = collision::find_layer(map).map(|layer| layer.key).unwrap_or_else(|| {
            let key = layers::add(map, collision::NAME, map.create_empty_tiles(), map.layers.last().map(|top| top.key));
            map.layer_mut(key).into_iter().for_each(|layer| layer.properties = collision::collision_properties());
            key
        });
        map.layer_mut(key).into_iter().for_each(|layer| layer.visible = true);
        selection.select_layers([key]);
    });
    editor.sprites.palette.layer = None;
    sync_palette_with_layer(editor);
    editor.select_painting_tool();
}

fn select_palette_tile(editor: &mut Editor, map_tileset: &MapTileset, tile: Option<TileId>) {
    editor.update_selection(|_, selection| {
        (selection.tileset, selection.tiles) = (Some(map_tileset.key), tile.into_iter().collect())
    });
    editor.brush.set_stamp(Stamp::from_tiles(map_tileset, tile.map(|tile| (Default::default(), tile))));
}

pub fn sync_palette_with_layer(editor: &mut Editor) {
    let Some((map, selection)) = editor.map().cloned().zip(editor.selection().cloned()) else { return };
    if std::mem::replace(&mut editor.sprites.palette.layer, selection.layer()) == selection.layer() {
        return;
    }
    let Some(id_tileset) = collision::find_tileset(&map) else { return };
    match (is_painting_collision(editor), selection.tileset == Some(id_tileset.key)) {
        (true, false) => {
            editor.sprites.palette.previous_selection =
                selection.tileset.map(|key| (key, selection.tiles.first().copied()));
            select_palette_tile(editor, id_tileset, Some(WALL));
        }
        (false, true) => {
            let previous =
                editor.sprites.palette.previous_selection.and_then(|(key, tile)| Some((map.tileset(key)?, tile)));
            let first = || {
                map.tilesets
                    .iter()
                    .find(|map_tileset| map_tileset.key != id_tileset.key)
                    .map(|map_tileset| (map_tileset, None))
            };
            previous
                .or_else(first)
                .into_iter()
                .for_each(|(map_tileset, tile)| select_palette_tile(editor, map_tileset, tile));
        }
        _ => {}
    }
}
