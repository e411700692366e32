//! Edits a map's tileset list and its gid ranges.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::rules::values;
use crate::model::{Cell, CellGrid, FileRef, Flips, Gid, Map, MapTileset, TileId, TileRef, Tileset, TilesetKey};

/// Applies `map_cell` to every tile of every layer and object.
pub fn replace_cells(map: &mut Map, map_cell: impl Fn(Cell) -> Cell) {
    map.replace_cells(map_cell);
}

/// Adds a tileset at the user's request. A similar one is reused only if it has the same name or file.
pub fn add(map: &mut Map, file: Option<FileRef>, tileset: Arc<Tileset>) -> TilesetKey {
    let added = MapTileset::new(Gid(1), file, tileset);
    let is_duplicate = |existing: &&MapTileset| {
        existing.tileset.name == added.tileset.name || (existing.file.is_some() && added.file.is_some())
    };
    find_similar(map, &added).filter(is_duplicate).map(|existing| existing.key).unwrap_or_else(|| append(map, &added))
}

/// The map's entry for a tileset of some other map, stamp or template, whatever its name.
pub fn find_similar<'a>(map: &'a Map, other: &MapTileset) -> Option<&'a MapTileset> {
    other.find_similar(&map.tilesets)
}

/// Adds the tileset unless the map has it already.
pub fn find_or_add(map: &mut Map, other: &MapTileset) -> TilesetKey {
    map.find_or_add_tileset(other)
}

fn append(map: &mut Map, other: &MapTileset) -> TilesetKey {
    map.tilesets.push(MapTileset { first_gid: map.first_free_gid(), ..other.clone() });
    other.key
}

/// Ensures that tiles up to `max_id` have gids. If that would overlap the next tileset's range, this tileset's range
/// moves to the end and its cells are renumbered.
pub fn reserve_gids(map: &mut Map, key: TilesetKey, max_id: TileId) {
    map.reserve_gids(key, TileId(0)..=max_id);
}

/// Returns a function that translates cells whose gids refer to `tilesets` into the map's gids, and adds the tilesets
/// that `cells` use. A value of a live layer keeps its meaning, with another tile id if necessary.
pub fn create_cell_importer(
    map: &mut Map,
    tilesets: &[MapTileset],
    cells: impl Iterator<Item = Cell>,
) -> Box<dyn Fn(Cell) -> Cell> {
    import_tiles(map, tilesets, cells, values::import_value)
}

/// `create_cell_importer` for rules, which refer to a value by its tile id.
pub fn create_cell_importer_by_id(
    map: &mut Map,
    tilesets: &[MapTileset],
    cells: impl Iterator<Item = Cell>,
) -> Box<dyn Fn(Cell) -> Cell> {
    import_tiles(map, tilesets, cells, keep_id)
}

/// Returns the id that a value has in the given tileset of the map.
type ValueImporter = fn(&mut Map, TilesetKey, TileRef) -> TileId;

fn keep_id(_: &mut Map, _: TilesetKey, tile: TileRef) -> TileId {
    tile.id
}

fn import_tiles(
    map: &mut Map,
    tilesets: &[MapTileset],
    cells: impl Iterator<Item = Cell>,
    import_value: ValueImporter,
) -> Box<dyn Fn(Cell) -> Cell> {
    // For each source tileset, the id in the map of each tile in use.
    let mut new_ids: FxHashMap<TilesetKey, FxHashMap<TileId, TileId>> = FxHashMap::default();
    let mut previous_cell = Cell::EMPTY;
    for tile in cells
        .filter(|cell| std::mem::replace(&mut previous_cell, *cell) != *cell)
        .filter_map(|cell| TileRef::find(tilesets, cell))
    {
        new_ids.entry(tile.map_tileset.key).or_default().insert(tile.id, tile.id);
    }
    let mut keys = Vec::new();
    let existing_keys: Vec<_> = map.tilesets.iter().map(|existing| existing.key).collect();
    for map_tileset in tilesets {
        let Some(ids) = new_ids.get_mut(&map_tileset.key) else { continue };
        // Similar tilesets that are distinct in the source stay distinct in a map that had neither.
        let similar = find_similar(map, map_tileset).map(|similar| similar.key);
        let is_reusable = |key: &TilesetKey| {
            existing_keys.contains(key) || map.tileset(*key).is_some_and(|added| added.tileset == map_tileset.tileset)
        };
        let key = similar.filter(is_reusable).unwrap_or_else(|| append(map, map_tileset));
        if values::is_value_tileset(&map_tileset.tileset) {
            for id in ids.values_mut() {
                *id = import_value(map, key, TileRef { map_tileset, id: *id, flips: Flips::NONE });
            }
        }
        if let Some((min_id, max_id)) = ids.values().min().zip(ids.values().max()) {
            map.reserve_gids(key, *min_id..=*max_id);
        }
        keys.push((map_tileset.key, key));
    }
    let targets: FxHashMap<TilesetKey, MapTileset> = keys
        .into_iter()
        .filter_map(|(source_key, target_key)| Some((source_key, map.tileset(target_key)?.clone())))
        .collect();
    let tilesets = tilesets.to_vec();
    Box::new(move |cell| {
        let translate = |tile: TileRef| {
            let id = new_ids.get(&tile.map_tileset.key)?.get(&tile.id).copied().unwrap_or(tile.id);
            Some(targets.get(&tile.map_tileset.key)?.cell(id, tile.flips))
        };
        TileRef::find(&tilesets, cell).and_then(translate).unwrap_or_default()
    })
}

pub fn import_cell(map: &mut Map, tile: TileRef) -> Cell {
    import_single_tile(map, tile, values::import_value)
}

/// `import_cell` for rules.
pub fn import_cell_by_id(map: &mut Map, tile: TileRef) -> Cell {
    import_single_tile(map, tile, keep_id)
}

fn import_single_tile(map: &mut Map, tile: TileRef, import_value: ValueImporter) -> Cell {
    // With a `first_gid` of 0, tile 0 would be the empty cell.
    let source = MapTileset { first_gid: Gid(1), ..tile.map_tileset.clone() };
    let cell = source.cell(tile.id, tile.flips);
    import_tiles(map, &[source], [cell].into_iter(), import_value)(cell)
}

pub fn import_grid(map: &mut Map, tilesets: &[MapTileset], cells: &CellGrid) -> CellGrid {
    let (mut imported, gid_assignment) =
        (cells.clone(), |map_tileset: &MapTileset| (map_tileset.key, map_tileset.first_gid));
    if !tilesets.iter().map(gid_assignment).eq(map.tilesets.iter().map(gid_assignment)) {
        imported.replace_tiles(create_cell_importer(map, tilesets, cells.tiles().map(|(_, cell)| cell)));
    }
    imported
}

/// Counts the cells and objects that use a tile of the tileset `key`.
pub fn count_uses(map: &Map, key: TilesetKey) -> usize {
    let cells =
        map.all_layers().filter_map(|layer| layer.tiles()).flat_map(|tiles| tiles.cells.tiles().map(|(_, cell)| cell));
    let cells = cells.chain(map.objects().filter_map(|(_, object)| object.cell));
    cells.filter(|cell| map.tile(*cell).is_some_and(|tile| tile.map_tileset.key == key)).count()
}

/// Also removes the cells and objects that use it. The other tilesets keep their gids.
pub fn remove(map: &mut Map, key: TilesetKey) {
    let original_tilesets = map.tilesets.clone();
    let is_removed = |cell| TileRef::find(&original_tilesets, cell).is_some_and(|tile| tile.map_tileset.key == key);
    super::objects::remove(map, |object| object.cell.is_some_and(is_removed));
    replace_cells(map, |cell| if is_removed(cell) { Cell::EMPTY } else { cell });
    map.tilesets.retain(|map_tileset| map_tileset.key != key);
}

/// A tileset whose file is missing stays a reference, since there is nothing to embed.
pub fn embed_all(map: &mut Map) {
    map.tilesets
        .iter_mut()
        .filter(|map_tileset| !map_tileset.is_missing)
        .for_each(|map_tileset| map_tileset.file = None);
}
