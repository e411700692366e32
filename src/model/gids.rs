//! Allocates a map's gid ranges, and renumbers its cells when a range moves.

use std::ops::RangeInclusive;

use super::{Cell, Flips, Gid, Map, MapTileset, Template, TileId, TileRef, TilesetKey};

/// `cell` with the next higher gid.
fn increment_gid(cell: Cell) -> Cell {
    if cell.is_empty() { cell } else { Cell::new(Gid(cell.gid().0 + 1).min(Gid::MAX), cell.flips()) }
}

impl Map {
    /// Applies `transform` to the cell of every tile in every layer and object.
    pub fn replace_cells(&mut self, transform: impl Fn(Cell) -> Cell) {
        self.edit_layers(|layer| {
            if let Some(tiles) = layer.tiles_mut() {
                tiles.cells.replace_tiles(&transform);
            }
        });
        self.edit_objects(
            |object| object.cell.is_some_and(|cell| transform(cell) != cell),
            |object| object.cell = object.cell.map(&transform),
        );
    }

    /// The lowest gid above every tileset and every cell. Cells of a missing tileset must keep their meaning.
    pub fn first_free_gid(&self) -> Gid {
        // Some tools write -1 for "no tile", which would leave no free gid.
        let is_valid = |gid: &Gid| gid.0 < Gid::MAX.0 / 2;
        let ranges = self
            .tilesets
            .iter()
            .map(|map_tileset| map_tileset.first_gid.0.saturating_add(map_tileset.tileset.id_span().max(1)));
        let layer_gids = self.all_layers().filter_map(|layer| layer.tiles()).filter_map(|tiles| {
            let find_max_valid = || tiles.cells.tiles().map(|(_, cell)| cell.gid()).filter(is_valid).max();
            Some(tiles.cells.max_gid()).filter(is_valid).or_else(find_max_valid)
        });
        let used_gids =
            layer_gids.chain(self.objects().filter_map(|(_, object)| Some(object.cell?.gid())).filter(is_valid));
        Gid(ranges.chain(used_gids.map(|gid| gid.0 + 1)).max().unwrap_or(1).min(Gid::MAX.0))
    }

    /// Adds the tileset unless the map has a similar one, and returns the key of the map's entry.
    pub fn find_or_add_tileset(&mut self, other: &MapTileset) -> TilesetKey {
        if let Some(entry) = other.find_similar(&self.tilesets) {
            return entry.key;
        }
        self.tilesets.push(MapTileset { first_gid: self.first_free_gid(), ..other.clone() });
        other.key
    }

    /// Ensures that the tiles `ids` of the tileset `key` have gids. A tile has none if the next tileset's range
    /// shadows it, or if it is tile 0 and `first_gid` is 0. The tileset then moves to the end, with its cells.
    pub fn reserve_gids(&mut self, key: TilesetKey, ids: RangeInclusive<TileId>) {
        let Some(index) = self.tilesets.iter().position(|map_tileset| map_tileset.key == key) else { return };
        let has_gid = |id: TileId| {
            self.tile(self.tilesets[index].cell(id, Flips::NONE)).is_some_and(|tile| tile.map_tileset.key == key)
        };
        if has_gid(*ids.start()) && has_gid(*ids.end()) {
            return;
        }
        let (old_tilesets, moved) =
            (self.tilesets.clone(), MapTileset { first_gid: self.first_free_gid(), ..self.tilesets[index].clone() });
        self.replace_cells(|cell| {
            TileRef::find(&old_tilesets, cell)
                .filter(|tile| tile.map_tileset.key == key)
                .map_or(cell, |tile| moved.cell(tile.id, tile.flips))
        });
        self.tilesets.remove(index);
        self.tilesets.push(moved);
    }

    /// Increments every gid if a tileset's `first_gid` is 0. Tiled reads that value only for an external tileset,
    /// and most engines never do.
    pub fn make_first_gids_positive(&mut self) {
        if self.tilesets.iter().any(|map_tileset| map_tileset.first_gid == Gid(0)) {
            self.replace_cells(increment_gid);
            for map_tileset in &mut self.tilesets {
                map_tileset.first_gid = Gid(map_tileset.first_gid.0 + 1).min(Gid::MAX);
            }
        }
    }
}

impl Template {
    /// See `Map::make_first_gids_positive`.
    pub fn make_first_gid_positive(&mut self) {
        if let Some(map_tileset) = self.tileset.as_mut().filter(|map_tileset| map_tileset.first_gid == Gid(0)) {
            map_tileset.first_gid = Gid(1);
            self.object.cell = self.object.cell.map(increment_gid);
        }
    }
}
