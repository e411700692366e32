//! A view of a tile layer as the patterns of one terrain set.

use rustc_hash::FxHashSet;

use super::{Lattice, LatticePoint, PatternIndex, Terrain, pattern::build_pattern, pattern_index::Variant};
use crate::{
    edit::{
        Region,
        paint::{Target, edit_runs},
        tilesets,
    },
    model::{Cell, CellPos, CellRect, Gid, Map, MapTileset, TileLayer, TilesetKey, WangId},
};

/// A terrain set to paint with.
#[derive(Clone, Copy)]
pub struct Palette<'a> {
    /// Added to the map if missing.
    pub tileset: &'a MapTileset,
    pub pattern_index: &'a PatternIndex,
    /// Seeds the choice among equally matching tiles.
    pub seed: u64,
}

pub(super) struct Canvas<'a> {
    map: &'a Map,
    tiles: &'a TileLayer,
    /// The set's tileset in this map.
    tileset_key: Option<TilesetKey>,
    extent: CellRect,
    mask: Option<&'a Region>,
    /// Tiles outside the set that are treated as its ground terrain.
    ground_gids: FxHashSet<Gid>,
    pub pattern_index: &'a PatternIndex,
    pub lattice: Lattice,
}

impl<'a> Canvas<'a> {
    /// `None` unless the target is a tile layer.
    pub fn new(map: &'a Map, target: Target<'a>, palette: Palette<'a>) -> Option<Self> {
        let tiles = map.layer(target.layer)?.tiles()?;
        Some(Self {
            map,
            tiles,
            tileset_key: tilesets::find_similar(map, palette.tileset).map(|map_tileset| map_tileset.key),
            extent: map.layer_extent(tiles).translate(tiles.shift),
            mask: target.mask,
            ground_gids: FxHashSet::default(),
            pattern_index: palette.pattern_index,
            lattice: Lattice(map.grid),
        })
    }

    pub fn can_paint(&self, cell: CellPos) -> bool {
        self.extent.contains(cell) && self.mask.is_none_or(|mask| mask.contains(cell))
    }

    fn cell(&self, position: CellPos) -> Cell {
        self.tiles.cells.get(position - self.tiles.shift)
    }

    /// Treats the tiles in `cells` as the ground terrain. A map is often filled with an unlabeled tile, which must get
    /// transitions when painted over.
    pub fn treat_as_ground(&mut self, cells: impl Iterator<Item = CellPos>) {
        self.ground_gids = cells.map(|position| self.cell(position).gid()).collect();
    }

    /// `None` where the cell is empty or its tile is not in the set.
    pub fn pattern(&self, position: CellPos) -> Option<WangId> {
        let cell = self.cell(position);
        let tile = self.map.tile(cell)?;
        let labeled_pattern = self
            .pattern_index
            .pattern_of(tile.id, tile.flips)
            .filter(|_| Some(tile.map_tileset.key) == self.tileset_key);
        let ground = || self.pattern_index.ground.filter(|_| self.ground_gids.contains(&cell.gid()));
        labeled_pattern.or_else(|| ground().map(|ground| build_pattern(self.pattern_index.kind, |_| ground)))
    }

    /// The terrain at `point`, read only from the cells that match `predicate`.
    pub fn terrain_at(&self, point: LatticePoint, predicate: impl Fn(CellPos) -> bool) -> Option<Terrain> {
        let mut cells = self.lattice.cells_at(point).filter(|(cell, _)| predicate(*cell));
        cells.find_map(|(cell, wang_index)| Some(wang_index.terrain_in(self.pattern(cell)?)))
    }
}

/// A `None` variant erases the cell.
pub(super) fn write_changes(
    map: &mut Map,
    target: Target,
    palette: Palette,
    mut changes: Vec<(CellPos, Option<Variant>)>,
) {
    let is_locked = map.effective_layer_state(target.layer).is_none_or(|layer| layer.locked);
    let Some(max_tile_id) = palette.pattern_index.max_tile_id().filter(|_| !changes.is_empty() && !is_locked) else {
        return;
    };
    let key = tilesets::find_or_add(map, palette.tileset);
    tilesets::reserve_gids(map, key, max_tile_id);
    let Some(map_tileset) = map.tileset(key).cloned() else { return };
    changes.sort_by_key(|(position, _)| (position.y, position.x));
    let region: Region = changes.iter().map(|(position, _)| *position).collect();
    edit_runs(map, target, region.runs(), |start, row| {
        let first = changes.partition_point(|(position, _)| (position.y, position.x) < (start.y, start.x));
        for (cell, (_, variant)) in row.iter_mut().zip(&changes[first..]) {
            *cell = variant.map_or(Cell::EMPTY, |variant| map_tileset.cell(variant.tile, variant.flips));
        }
    });
}
