//! Locations in a file that stay valid when the file is read again.

use std::{path::PathBuf, sync::Arc};

use crate::model::{CellPos, Layer, Map, Object, ObjectId, ObjectLayer, TileId};

/// Keys differ between reads and ids may repeat, so this stores the index too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectLocation {
    /// The index in `Map::objects`, which is in file order.
    pub index: usize,
    pub id: ObjectId,
}

impl ObjectLocation {
    pub fn iter_objects(map: &Map) -> impl Iterator<Item = (Self, &Arc<Object>)> {
        map.objects().enumerate().map(|(index, (_, object))| (Self { index, id: object.id }, object))
    }

    pub fn from_key(map: &Map, key: crate::model::ObjectKey) -> Option<Self> {
        let mut preceding_count = 0;
        map.all_layers().filter_map(|layer| layer.object_layer()).find_map(|ObjectLayer { objects, .. }| {
            let location =
                objects.index_of(key).map(|index| Self { index: preceding_count + index, id: objects[index].id });
            preceding_count += objects.len();
            location
        })
    }

    /// Falls back to `id` if objects were added or removed since this location was created.
    pub fn find(self, map: &Map) -> Option<(&Arc<Layer>, &Arc<Object>)> {
        let has_id = |(_, object): &(_, &Arc<Object>)| object.id == self.id;
        let by_id = || map.objects().find(has_id).filter(|_| self.id != ObjectId::NONE);
        map.objects().nth(self.index).filter(has_id).or_else(by_id)
    }

    pub fn edit(self, map: &mut Map, edit: impl FnMut(&mut Object)) {
        if let Some(key) = self.find(map).map(|(_, object)| object.key) {
            map.edit_objects(|object| object.key == key, edit);
        }
    }
}

/// Layer indexes follow `Map::all_layers`. Tileset indexes follow the map's tilesets; a tileset file has only index 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FilePart {
    File,
    Line(u32),
    Tileset(usize),
    Tile(usize, TileId),
    Layer(usize),
    Cell(usize, CellPos),
    Object(ObjectLocation),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: PathBuf,
    pub part: FilePart,
}
