//! Edits a tile's collision shapes by presenting them as a tiny map, so every object tool works.

use std::sync::Arc;

use super::{Document, DocumentId, Editor, SelectionState, View, tools};
use crate::{
    formats::ContentKind,
    model::{
        CellGrid, CellPos, CellSize, DrawOrder, Flips, Gid, Grid, Layer, LayerKind, Map, MapTileset, ObjectId,
        ObjectLayer, PixelSize, TileId, TileLayer, Tileset, TilesetKey,
    },
};

pub struct CollisionEditSession {
    pub tileset: TilesetKey,
    pub tile: TileId,
    pub map: Arc<Map>,
    /// The view and selection to restore when the session ends.
    pub saved_state: (View, SelectionState),
    /// The tab that the session was opened from, if it is a different one.
    pub previous_document: Option<DocumentId>,
}

/// Builds a map with `tile` on a locked layer, below its collision shapes.
pub fn build_collision_map(file_map: &Map, tileset: TilesetKey, tile: TileId) -> Option<Map> {
    let source_tileset = &file_map.tileset(tileset)?.tileset;
    let normalized_tileset =
        Tileset { offset: Default::default(), render_size: Default::default(), ..Tileset::clone(source_tileset) };
    let map_tileset = MapTileset::new(Gid(1), None, Arc::new(normalized_tileset));
    let mut map =
        Map::new(Grid::orthogonal(CellSize::splat(1), source_tileset.tile_image_size(tile).max(PixelSize::splat(1))));
    let cells: CellGrid = [(CellPos::zero(), map_tileset.cell(tile, Flips::NONE))].into_iter().collect();
    let tile_layer = Layer {
        locked: true,
        ..Layer::new("Tile", LayerKind::Tiles(TileLayer { size: map.grid.size, cells, ..TileLayer::default() }))
    };
    let empty_shape_layer = || {
        Arc::new(Layer::new(
            "",
            LayerKind::Objects(ObjectLayer { draw_order: DrawOrder::Index, ..ObjectLayer::default() }),
        ))
    };
    let shapes = source_tileset.tile(tile).and_then(|tile| tile.collision.clone()).unwrap_or_else(empty_shape_layer);
    map.next_object_id =
        ObjectId(shapes.objects().iter().map(|object| object.id.0).max().unwrap_or(0).saturating_add(1));
    (map.tilesets, map.layers) = (vec![map_tileset], vec![Arc::new(tile_layer), shapes]);
    Some(map)
}

impl CollisionEditSession {
    /// Returns a copy of `file_map` with the shapes of the edited `collision_map`.
    pub fn apply_shapes(&self, file_map: &Map, collision_map: &Map) -> Map {
        let mut file_map = file_map.clone();
        let shapes = collision_map.layers.iter().find(|layer| !layer.objects().is_empty()).cloned();
        if let Some(map_tileset) = file_map.tileset_mut(self.tileset) {
            Arc::make_mut(&mut map_tileset.tileset).edit_tile(self.tile, |tile| tile.collision = shapes);
        }
        file_map
    }
}

impl Document {
    /// A tileset's tab shows its tiles in place of a canvas, unless one's collision shapes are open.
    pub fn shows_sheet(&self) -> bool {
        self.kind == ContentKind::Tileset && self.collision_tile().is_none()
    }
}

/// Tiled stops reading a tileset at a collision shape that is a tile, and drops the rest when it saves.
pub fn contains_only_shapes(map: &Map) -> bool {
    map.objects().all(|(_, object)| !object.is_tile() && object.template.is_none())
}

pub fn is_collision_tool(id: &str) -> bool {
    use tools::{CAPSULE, EDIT_POINTS, ELLIPSE, POINT, POLYGON, RECTANGLE, SELECT_OBJECTS};
    [&SELECT_OBJECTS, &EDIT_POINTS, &RECTANGLE, &ELLIPSE, &CAPSULE, &POINT, &POLYGON].iter().any(|spec| spec.id == id)
}

impl Editor {
    pub fn has_collision_session(&self) -> bool {
        self.document().is_some_and(|document| document.collision_session.is_some())
    }

    /// Ends the collision edit session and returns to the tab that it was opened from.
    pub fn leave_collision_session(&mut self) {
        let previous_document =
            self.document().and_then(|document| document.collision_session.as_ref()?.previous_document);
        self.documents.active_mut().into_iter().for_each(Document::close_collision_session);
        previous_document
            .filter(|id| self.documents.find(*id).is_some())
            .into_iter()
            .for_each(|id| self.activate_document(id));
    }
}
