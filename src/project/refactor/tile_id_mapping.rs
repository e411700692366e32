//! Computes the new ids of a sheet's tiles after its image has changed.

use rustc_hash::FxHashMap;

use crate::{
    images::{Bitmap, Pixel},
    model::{CellDelta, CellPos, CellRect, CellSize, TileId, Tileset, positions},
};

/// The mapping is injective, so no tile data is lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileIdMapping {
    /// By old id.
    new_ids: Vec<TileId>,
    /// The number of tiles with no match in the new image. They get ids past its end.
    pub unmatched_count: usize,
}

/// An image, sliced into the tiles of a tileset.
struct SlicedSheet {
    grid: CellRect,
    tiles: Vec<Vec<Pixel>>,
}

impl SlicedSheet {
    fn new(tileset: &Tileset, bitmap: &Bitmap) -> Self {
        let mut sheet = Tileset { tiles: Default::default(), ..tileset.clone() };
        sheet.image.iter_mut().for_each(|image| image.size = bitmap.size());
        let pixels = |id| Some(bitmap.crop(sheet.tile_image(TileId(id))?.1).into_pixels());
        Self {
            grid: create_grid(sheet.columns(), sheet.tile_count()),
            tiles: (0..sheet.tile_count()).filter_map(pixels).collect(),
        }
    }
}

fn create_grid(columns: u32, count: u32) -> CellRect {
    CellRect::from_size(CellSize::new(columns as i32, count.div_ceil(columns.max(1)) as i32))
}

fn get_cell_index(grid: CellRect, position: CellPos) -> Option<usize> {
    grid.contains(position).then(|| (position.y * grid.width() + position.x) as usize)
}

fn is_transparent(pixels: &[Pixel]) -> bool {
    pixels.iter().all(|pixel| pixel.alpha() == 0)
}

/// The new positions matched so far.
struct TileMatcher {
    old: CellRect,
    new: CellRect,
    new_positions: Vec<Option<CellPos>>,
    is_occupied: Vec<bool>,
}

impl TileMatcher {
    fn new(old: CellRect, new: CellRect) -> Self {
        Self { old, new, new_positions: vec![None; old.area() as usize], is_occupied: vec![false; new.area() as usize] }
    }

    fn is_free(&self, new_position: CellPos) -> bool {
        get_cell_index(self.new, new_position).is_some_and(|index| !self.is_occupied[index])
    }

    /// Calls `choose` for each tile that has no new position yet.
    fn run_pass(&mut self, choose: impl Fn(&Self, usize, CellPos) -> Option<CellPos>) {
        for (index, position) in positions(self.old).enumerate() {
            let new_position = self.new_positions[index].is_none().then(|| choose(self, index, position)).flatten();
            if let Some((new_position, new_index)) = new_position
                .filter(|new_position| self.is_free(*new_position))
                .and_then(|new_position| Some((new_position, get_cell_index(self.new, new_position)?)))
            {
                (self.new_positions[index], self.is_occupied[new_index]) = (Some(new_position), true);
            }
        }
    }

    /// The free positions that the tile would have if it moved with each of its neighbours, or did not move.
    fn list_likely_positions(&self, position: CellPos) -> impl Iterator<Item = CellPos> {
        let steps = [(-1, 0), (0, -1), (1, 0), (0, 1)].map(CellDelta::from).into_iter();
        let neighbour_positions =
            steps.filter_map(move |step| Some(self.new_positions[get_cell_index(self.old, position + step)?]? - step));
        neighbour_positions.chain([position]).filter(|new_position| self.is_free(*new_position))
    }

    fn finish(self, is_significant: impl Fn(usize) -> bool) -> TileIdMapping {
        let unmatched_count = (0..self.new_positions.len())
            .filter(|index| self.new_positions[*index].is_none() && is_significant(*index))
            .count();
        // A tile that was already past the new end can keep its id.
        let (end, mut spare_ids) = (self.is_occupied.len(), self.is_occupied.len().max(self.new_positions.len())..);
        let id = |(index, new_position): (usize, &Option<CellPos>)| {
            new_position
                .and_then(|new_position| get_cell_index(self.new, new_position))
                .or((index >= end).then_some(index))
                .or_else(|| spare_ids.next())
        };
        TileIdMapping {
            new_ids: self.new_positions.iter().enumerate().filter_map(id).map(|id| TileId(id as u32)).collect(),
            unmatched_count,
        }
    }
}

impl TileIdMapping {
    /// A repainted tile is assumed to have moved with its neighbours.
    pub fn from_pixels(tileset: &Tileset, old: &Bitmap, new: &Bitmap) -> Self {
        let [old, new] = [old, new].map(|bitmap| SlicedSheet::new(tileset, bitmap));
        let mut positions_by_pixels: FxHashMap<&[Pixel], Vec<CellPos>> = FxHashMap::default();
        new.tiles
            .iter()
            .zip(positions(new.grid))
            .for_each(|(pixels, position)| positions_by_pixels.entry(pixels).or_default().push(position));
        let mut duplicate_counts: FxHashMap<&[Pixel], usize> = FxHashMap::default();
        old.tiles.iter().for_each(|pixels| *duplicate_counts.entry(pixels).or_default() += 1);
        let find_positions = |index: usize| positions_by_pixels.get(&*old.tiles[index]).map_or(&[][..], Vec::as_slice);
        let is_same = |index: usize, new_position: CellPos| {
            get_cell_index(new.grid, new_position).is_some_and(|new_index| new.tiles[new_index] == old.tiles[index])
        };
        let has_pixels = |index: usize| !is_transparent(&old.tiles[index]);
        let find_first_free = |matcher: &TileMatcher, index: usize| {
            find_positions(index).iter().copied().find(|new_position| matcher.is_free(*new_position))
        };

        let mut matcher = TileMatcher::new(old.grid, new.grid);
        matcher.run_pass(|_, index, position| match find_positions(index) {
            _ if !has_pixels(index) || duplicate_counts[&*old.tiles[index]] > 1 => None,
            [only] => Some(*only),
            _ => Some(position).filter(|position| is_same(index, *position)),
        });
        matcher.run_pass(|matcher, index, position| {
            matcher
                .list_likely_positions(position)
                .find(|new_position| has_pixels(index) && is_same(index, *new_position))
        });
        // Of two equal tiles, one that was repainted must not take the other's position.
        matcher.run_pass(|matcher, index, position| {
            find_first_free(matcher, index).filter(|_| {
                has_pixels(index)
                    && matcher.list_likely_positions(position).next().is_none_or(|new_position| {
                        get_cell_index(new.grid, new_position)
                            .is_some_and(|new_index| is_transparent(&new.tiles[new_index]))
                    })
            })
        });
        matcher.run_pass(|matcher, index, position| {
            matcher.list_likely_positions(position).next().filter(|_| has_pixels(index))
        });
        matcher.run_pass(|matcher, index, position| {
            matcher.list_likely_positions(position).next().or_else(|| find_first_free(matcher, index))
        });
        matcher.finish(has_pixels)
    }

    /// For when the old image is unavailable: every tile keeps its column and row. `None` if the sheet has the number
    /// of columns that its file states.
    pub fn from_columns(tileset: &Tileset) -> Option<Self> {
        let (old, new) = (tileset.declared_columns, tileset.columns());
        let rows =
            tileset.tile_count().checked_div(new).filter(|_| old > 0 && old != new && !tileset.is_spriteset())?;
        let old_count = old.checked_mul(rows).filter(|count| *count <= 1 << 24)?;
        let mut matcher = TileMatcher::new(create_grid(old, old_count), create_grid(new, tileset.tile_count()));
        matcher.run_pass(|_, _, position| Some(position));
        Some(matcher.finish(|_| true))
    }

    pub fn new_id(&self, old: TileId) -> TileId {
        self.new_ids.get(old.0 as usize).copied().unwrap_or(old)
    }

    /// The old and new id of each tile whose id changes.
    pub fn changes(&self) -> impl Iterator<Item = (TileId, TileId)> {
        (0..).map(TileId).zip(self.new_ids.iter().copied()).filter(|(old, new)| old != new)
    }
}
