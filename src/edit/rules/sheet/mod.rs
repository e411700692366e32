//! The model of the visual rule editor. A `RuleSheet` is read from an ordinary rule map and written back to one; only
//! the rule map is executed.

mod read;
mod write;

use std::collections::BTreeMap;

use super::Border;
pub use super::options::RuleOptions;
use crate::{
    edit::{Stamp, tilesets},
    model::{Cell, CellPos, CellRect, CellSize, Flips, Grid, Map, TileRef},
};

/// A pattern's condition on one cell. `Cell::EMPTY` means no tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Is(Cell),
    IsNot(Cell),
}

/// Values by position in a pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SparseGrid<T>(BTreeMap<(i32, i32), T>);

impl<T> Default for SparseGrid<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Copy> SparseGrid<T> {
    pub fn get(&self, position: CellPos) -> Option<T> {
        self.0.get(&(position.y, position.x)).copied()
    }

    pub fn set(&mut self, position: CellPos, value: Option<T>) {
        match value {
            Some(value) => self.0.insert((position.y, position.x), value),
            None => self.0.remove(&(position.y, position.x)),
        };
    }

    /// Iterates in row-major order.
    pub fn iter(&self) -> impl Iterator<Item = (CellPos, T)> {
        self.0.iter().map(|(&(y, x), value)| (CellPos::new(x, y), *value))
    }

    fn remap_positions(&self, map_position: impl Fn(CellPos) -> Option<CellPos>) -> Self {
        self.iter().filter_map(|(position, value)| Some((map_position(position)?, value))).collect()
    }
}

impl<T> FromIterator<(CellPos, T)> for SparseGrid<T> {
    fn from_iter<I: IntoIterator<Item = (CellPos, T)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(position, value)| ((position.y, position.x), value)).collect())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PatternRule {
    pub name: String,
    /// Consecutive rules with the same group are shown together.
    pub group: String,
    /// The layer that the pattern is tested on.
    pub input_layer: String,
    pub output_layer: String,
    pub size: CellSize,
    /// A cell with no condition matches anything.
    pub conditions: SparseGrid<Condition>,
    /// One of these is written, chosen uniformly at random. `Cell::EMPTY` erases.
    pub outputs: Vec<SparseGrid<Cell>>,
    /// Also matches mirrored left to right, and then writes mirrored tiles.
    pub flip_x: bool,
    pub flip_y: bool,
    pub options: RuleOptions,
}

impl PatternRule {
    pub fn new(input_layer: &str, output_layer: &str) -> Self {
        Self {
            name: String::new(),
            group: String::new(),
            input_layer: input_layer.to_owned(),
            output_layer: output_layer.to_owned(),
            size: CellSize::splat(3),
            conditions: SparseGrid::default(),
            outputs: Vec::new(),
            flip_x: false,
            flip_y: false,
            options: RuleOptions::default(),
        }
    }

    pub fn center(&self) -> CellPos {
        (self.size.to_vector() / 2).to_point()
    }

    /// Resizes about the center. Entries outside the new `size` are dropped.
    pub fn resize(&mut self, size: CellSize) {
        let shift = size.to_vector() / 2 - self.center().to_vector();
        let map_position =
            |position: CellPos| Some(position + shift).filter(|position| CellRect::from_size(size).contains(*position));
        self.conditions = self.conditions.remap_positions(map_position);
        self.outputs = self.outputs.iter().map(|output| output.remap_positions(map_position)).collect();
        self.size = size;
    }

    fn mirrored(&self, axis: Flips) -> Self {
        let last = self.size - CellSize::splat(1);
        let map_position = |position: CellPos| match axis {
            Flips::HORIZONTAL => CellPos::new(last.width - position.x, position.y),
            _ => CellPos::new(position.x, last.height - position.y),
        };
        let flip_entry =
            |(position, cell): (CellPos, Cell)| (map_position(position), cell.with_flips(cell.flips().toggle(axis)));
        Self {
            conditions: self.conditions.remap_positions(|position| Some(map_position(position))),
            outputs: self.outputs.iter().map(|output| output.iter().map(flip_entry).collect()).collect(),
            ..self.clone()
        }
    }

    /// Expands the flips into rules without flips. The unmirrored rule is last, so it takes precedence.
    fn variants(&self) -> Vec<Self> {
        let mut variants = vec![Self { flip_x: false, flip_y: false, ..self.clone() }];
        for (_, axis) in [(self.flip_x, Flips::HORIZONTAL), (self.flip_y, Flips::VERTICAL)]
            .into_iter()
            .filter(|(is_enabled, _)| *is_enabled)
        {
            variants = variants.iter().map(|rule| rule.mirrored(axis)).chain(variants.clone()).collect();
        }
        variants
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct RuleSheet {
    /// Later rules overwrite the output of earlier ones.
    pub rules: Vec<PatternRule>,
    pub border: Border,
    /// The source rule map. The gids in the rules refer to its tilesets.
    base: Map,
}

impl RuleSheet {
    /// Creates an empty sheet for maps on `grid`.
    pub fn new(grid: &Grid) -> Self {
        let base = Map::new(Grid::orthogonal(CellSize::splat(1), grid.tile_size));
        Self { rules: Vec::new(), border: Border::RepeatEdge, base }
    }

    pub fn tile(&self, cell: Cell) -> Option<TileRef<'_>> {
        self.base.tile(cell)
    }

    /// Returns the cell by which the rules refer to `tile`, which is from another map. Adds its tileset if missing.
    pub fn import_tile(&mut self, tile: TileRef) -> Cell {
        let original_tilesets = self.base.tilesets.clone();
        let cell = tilesets::import_cell_by_id(&mut self.base, tile);
        // Reserving gids for a tile can move its tileset's gid range.
        let renumber = |cell: Cell| {
            let old = TileRef::find(&original_tilesets, cell);
            old.and_then(|old| Some(self.base.tileset(old.map_tileset.key)?.cell(old.id, old.flips))).unwrap_or(cell)
        };
        for rule in &mut self.rules {
            for Condition::Is(cell) | Condition::IsNot(cell) in rule.conditions.0.values_mut() {
                *cell = renumber(*cell);
            }
            rule.outputs.iter_mut().flat_map(|output| output.0.values_mut()).for_each(|cell| *cell = renumber(*cell));
        }
        cell
    }

    /// Moves the rule at index `from` to index `to`, and into the group of the rule that was there.
    pub fn move_rule(&mut self, from: usize, to: usize) {
        if from.max(to) < self.rules.len() {
            let group = self.rules[to].group.clone();
            let rule = PatternRule { group, ..self.rules.remove(from) };
            self.rules.insert(to, rule);
        }
    }

    /// Adds each of the stamp's tiles as a separate output or, with `as_block`, all as one centered output. The pattern
    /// grows to contain a block.
    pub fn add_outputs(&mut self, rule_index: usize, stamp: &Stamp, as_block: bool) {
        let cells = stamp.layers.iter().take(1).flat_map(|layer| layer.cells.tiles());
        let tiles: Vec<_> =
            cells.filter_map(|(position, cell)| Some((position, TileRef::find(&stamp.tilesets, cell)?))).collect();
        // Importing can renumber cells, so the stored cells come from a second pass.
        tiles.iter().for_each(|(_, tile)| _ = self.import_tile(*tile));
        let cells: Vec<_> = tiles.iter().map(|(position, tile)| (*position, self.import_tile(*tile))).collect();
        let Some(rule) = self.rules.get_mut(rule_index) else { return };
        if as_block {
            rule.resize(rule.size.max(CellSize::splat(stamp.size.width.max(stamp.size.height) | 1)));
            let shift = rule.center().to_vector() - stamp.size.to_vector() / 2;
            rule.outputs.push(cells.into_iter().map(|(position, cell)| (position + shift, cell)).collect());
        } else {
            let center = rule.center();
            rule.outputs.extend(cells.into_iter().map(|(_, cell)| [(center, cell)].into_iter().collect()));
        }
    }
}
