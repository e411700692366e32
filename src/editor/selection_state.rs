//! The selection state of a document.

use std::sync::Arc;

use crate::{
    edit::{Region, objects::Selection},
    model::{LayerKey, Map, ObjectKey, TileId, TilesetKey},
};

/// The kind of item that the inspector shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::VariantArray)]
pub enum InspectorTarget {
    #[default]
    Map,
    Layer,
    Object,
    Tileset,
    Tile,
}

#[derive(Clone, Debug, Default)]
pub struct SelectionState {
    /// The selected layers. The last is the current layer.
    pub layers: Vec<LayerKey>,
    /// The layer that the tile tools switch back to from an object layer.
    pub last_tile_layer: Option<LayerKey>,
    pub objects: Arc<Selection>,
    /// The tile selection.
    pub cells: Arc<Region>,
    /// The tileset shown in the palette. `tiles` are the tiles selected in it.
    pub tileset: Option<TilesetKey>,
    pub tiles: Vec<TileId>,
    pub inspector_target: InspectorTarget,
}

impl SelectionState {
    pub fn layer(&self) -> Option<LayerKey> {
        self.layers.last().copied()
    }

    /// The region that clips painting, if any.
    pub fn mask(&self) -> Option<&Region> {
        Some(&*self.cells).filter(|cells| !cells.is_empty())
    }

    pub fn select_layers(&mut self, layers: impl IntoIterator<Item = LayerKey>) {
        self.layers = layers.into_iter().collect();
        self.objects = Arc::default();
        self.inspector_target = InspectorTarget::Layer;
    }

    /// Makes `layer` current. It replaces a single selected layer, and joins a selection of several.
    pub(super) fn set_current_layer(&mut self, layer: LayerKey) {
        let mut layers = std::mem::take(&mut self.layers);
        let keeps_selection = layers.len() > 1;
        layers.retain(|key| keeps_selection && *key != layer);
        self.select_layers(layers.into_iter().chain([layer]));
    }

    /// Also makes their layer current, unless one of them is on the current layer.
    pub fn select_objects(&mut self, map: &Map, objects: impl IntoIterator<Item = ObjectKey>) {
        self.objects = Arc::new(objects.into_iter().collect());
        let layers: Vec<_> =
            crate::edit::objects::iter_selected(map, &self.objects).map(|(layer, _)| layer.key).collect();
        if let Some(layer) = layers.last().filter(|_| self.layer().is_none_or(|current| !layers.contains(&current))) {
            self.layers = vec![*layer];
        }
        self.inspector_target = match self.inspector_target {
            _ if !layers.is_empty() => InspectorTarget::Object,
            InspectorTarget::Object => InspectorTarget::Layer,
            other => other,
        };
    }

    pub fn select_tiles(&mut self, tileset: TilesetKey, tiles: Vec<TileId>) {
        self.inspector_target = if tiles.is_empty() { InspectorTarget::Tileset } else { InspectorTarget::Tile };
        (self.tileset, self.tiles) = (Some(tileset), tiles);
    }

    /// Removes keys that no longer exist. If no layer remains selected, the lowest tile layer becomes current.
    pub(super) fn remove_stale_keys(&mut self, canvas_map: &Map, file_map: &Map) {
        self.layers.retain(|key| canvas_map.layer(*key).is_some());
        if self.layers.is_empty() {
            let unlocked_layers = || {
                canvas_map
                    .layers_with_state()
                    .filter(|(_, effective_state)| !effective_state.locked)
                    .map(|(layer, _)| layer)
            };
            let lowest_tile_layer = canvas_map
                .all_layers()
                .find(|layer| layer.tiles().is_some())
                .filter(|_| std::ptr::eq(canvas_map, file_map));
            self.layers.extend(
                lowest_tile_layer.or(unlocked_layers().next()).or(canvas_map.layers.first()).map(|layer| layer.key),
            );
        }
        let existing = || crate::edit::objects::iter_selected(canvas_map, &self.objects);
        if existing().count() < self.objects.len() {
            self.objects = Arc::new(existing().map(|(_, object)| object.key).collect());
        }
        if self.inspector_target == InspectorTarget::Object && self.objects.is_empty() {
            self.inspector_target = InspectorTarget::Layer;
        }
        if self.tileset.is_none_or(|key| file_map.tileset(key).is_none()) {
            (self.tileset, self.tiles) = (file_map.tilesets.first().map(|map_tileset| map_tileset.key), Vec::new());
        }
    }
}
