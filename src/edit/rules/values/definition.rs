//! How a tile stores a value.

use crate::model::{Map, Tile, TileId, TileRef, Tileset, TilesetKey, Value};

/// Identifies a value across renames. Without it, the name is the identity.
const IDENTITY_PROPERTY: &str = "live-value";
/// The name that this editor last gave the tile. A different class means that it was renamed externally.
const STORED_NAME_PROPERTY: &str = "live-value-name";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueDefinition {
    pub name: String,
    identity: String,
}

fn string_property<'a>(tile: &'a Tile, name: &str) -> Option<&'a String> {
    if let Value::String(text) = tile.properties.value(name)? { Some(text) } else { None }
}

impl ValueDefinition {
    /// Creates a value with a new random identity.
    pub fn generate(name: String) -> Self {
        Self { name, identity: format!("{:08x}", fastrand::u32(..)) }
    }

    /// `None` for a tile without a class.
    pub fn read(tileset: &Tileset, id: TileId) -> Option<Self> {
        let tile = tileset.tile(id).filter(|tile| !tile.class.is_empty())?;
        let identity = string_property(tile, IDENTITY_PROPERTY).unwrap_or(&tile.class);
        Some(Self { name: tile.class.clone(), identity: identity.clone() })
    }

    pub fn read_all(tileset: &Tileset) -> impl Iterator<Item = (TileId, Self)> {
        tileset.tiles.keys().filter_map(|id| Some((*id, Self::read(tileset, *id)?)))
    }

    pub fn write(&self, tileset: &mut Tileset, id: TileId) {
        Self::clear(tileset, id);
        tileset.edit_tile(id, |tile| {
            tile.class.clone_from(&self.name);
            if self.has_identity_property() {
                tile.properties.set(IDENTITY_PROPERTY, Value::String(self.identity.clone()));
                tile.properties.set(STORED_NAME_PROPERTY, Value::String(self.name.clone()));
            }
        });
    }

    pub(super) fn clear(tileset: &mut Tileset, id: TileId) {
        tileset.edit_tile(id, |tile| {
            tile.class.clear();
            tile.properties.remove(IDENTITY_PROPERTY);
            tile.properties.remove(STORED_NAME_PROPERTY);
        });
    }

    #[must_use]
    pub fn with_name(&self, name: &str) -> Self {
        Self { name: name.to_owned(), identity: self.identity.clone() }
    }

    pub fn is_same_value(&self, other: &Self) -> bool {
        self.identity == other.identity || self.name == other.name
    }

    pub(super) fn has_identity_property(&self) -> bool {
        self.identity != self.name
    }
}

/// Whether the tile's class was edited directly, in the inspector or in another program.
pub(super) fn is_renamed_locally(tileset: &Tileset, id: TileId) -> bool {
    tileset
        .tile(id)
        .is_some_and(|tile| string_property(tile, STORED_NAME_PROPERTY).is_some_and(|name| *name != tile.class))
}

/// The tiles of the tileset `key` that the cells and objects of `map` use.
pub(super) fn used_tile_ids(map: &Map, key: TilesetKey) -> Vec<TileId> {
    let layers = map.all_layers().filter_map(|layer| layer.tiles());
    let cells = layers.flat_map(|tiles| tiles.cells.count_gid_usage()).map(|usage| crate::model::Cell(usage.gid.0));
    let tiles = cells.chain(map.objects().filter_map(|(_, object)| object.cell)).filter_map(|cell| map.tile(cell));
    tiles.filter(|tile| tile.map_tileset.key == key).map(|tile| tile.id).collect()
}

/// Returns the tile of the tileset `key` of `map` that has the same value as `source`, a tile of another copy of that
/// tileset. A value that an embedded copy lacks is added to it.
pub fn import_value(map: &mut Map, key: TilesetKey, source: TileRef) -> TileId {
    let (Some(value), Some(target)) = (ValueDefinition::read(&source.map_tileset.tileset, source.id), map.tileset(key))
    else {
        return source.id;
    };
    let matches = ValueDefinition::read_all(&target.tileset).filter(|(_, existing)| existing.is_same_value(&value));
    if let Some((id, _)) = matches.min_by_key(|(id, _)| *id != source.id) {
        return id;
    }
    // A stamp from the map itself only predates an edit of the tileset.
    if target.file.is_some() || target.key == source.map_tileset.key {
        return source.id;
    }
    let used_ids = used_tile_ids(map, key);
    let is_free = |id: &TileId| ValueDefinition::read(&target.tileset, *id).is_none() && !used_ids.contains(id);
    let free_id = std::iter::once(source.id).chain((0..target.tileset.tile_count()).map(TileId)).find(is_free);
    if let (Some(id), Some(target)) = (free_id, map.tileset_mut(key)) {
        value.write(std::sync::Arc::make_mut(&mut target.tileset), id);
    }
    free_id.unwrap_or(source.id)
}
