//! Converts template instances to standalone objects. An instance whose template is missing is unchanged.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Layer, Map, Object, Template, TileRef, Tileset};

impl Object {
    /// Copies everything inherited except the tile, whose gid depends on the map.
    fn detach_template(&mut self) {
        let Some(template) = self.loaded_template() else { return };
        let mut properties = template.object.properties.clone();
        properties.overlay(&self.properties);
        *self = Self {
            name: Some(self.name().to_owned()),
            class: Some(self.class().to_owned()),
            size: Some(self.size()),
            rotation: Some(self.rotation()),
            opacity: Some(self.opacity()),
            visible: Some(self.visible()),
            shape: Some(self.shape().clone()),
            template: None,
            properties,
            ..*self
        };
    }
}

fn has_instances(layer: &Layer) -> bool {
    layer.objects().iter().any(|object| object.loaded_template().is_some())
}

impl Tileset {
    /// Detaches the collision shapes. A tileset without instances stays shared.
    pub fn detach_templates(self: &mut Arc<Self>) {
        if !self.tiles.values().filter_map(|tile| tile.collision.as_deref()).any(has_instances) {
            return;
        }
        let layers = Arc::make_mut(self).tiles.values_mut().filter_map(|tile| tile.collision.as_mut());
        for layer in layers.filter(|layer| has_instances(layer)) {
            if let Some(shapes) = Arc::make_mut(layer).object_layer_mut() {
                for object in shapes.objects_mut() {
                    Arc::make_mut(object).detach_template();
                }
            }
        }
    }
}

impl Map {
    /// Gives each instance that matches `predicate` and inherits its tile a gid of this map, adding tilesets as needed.
    pub fn import_template_tiles(&mut self, predicate: impl Fn(&Object) -> bool) {
        let inherits_tile = |object: &Object| predicate(object) && object.cell.is_none() && object.is_tile();
        let mut seen = FxHashSet::default();
        let templates: Vec<Arc<Template>> = self
            .objects()
            .filter(|(_, object)| inherits_tile(object))
            .filter_map(|(_, object)| object.template.as_ref()?.template.as_ref())
            .filter(|template| seen.insert(Arc::as_ptr(template)))
            .cloned()
            .collect();
        // Reserving gids can move a tileset, so the cells are computed afterwards.
        let mut tiles = FxHashMap::default();
        for template in &templates {
            if let Some(tile) = template.object.cell.and_then(|cell| TileRef::find(template.tileset.as_slice(), cell)) {
                let key = self.find_or_add_tileset(tile.map_tileset);
                self.reserve_gids(key, tile.id..=tile.id);
                tiles.insert(Arc::as_ptr(template), (key, tile.id, tile.flips));
            }
        }
        let cells: FxHashMap<_, _> = tiles
            .into_iter()
            .filter_map(|(template, (key, id, flips))| Some((template, self.tileset(key)?.cell(id, flips))))
            .collect();
        self.edit_objects(inherits_tile, |object| {
            object.cell =
                object.loaded_template().and_then(|template| cells.get(&std::ptr::from_ref(template))).copied();
        });
    }

    /// Detaches the objects of the map's layers that match `predicate`.
    pub fn detach_templates(&mut self, predicate: impl Fn(&Object) -> bool) {
        self.import_template_tiles(&predicate);
        self.edit_objects(|object| predicate(object) && object.loaded_template().is_some(), Object::detach_template);
    }

    /// Detaches every object, and the collision shapes of every tileset.
    pub fn detach_all_templates(&mut self) {
        self.detach_templates(|_| true);
        for map_tileset in &mut self.tilesets {
            map_tileset.tileset.detach_templates();
        }
    }
}
