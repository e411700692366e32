//! A sparse, copy-on-write grid of cells, for finite and infinite layers alike.
//!
//! Chunks are grouped into regions so that an edit copies one chunk and one small table, however
//! large the layer is.

use std::{
    collections::BTreeMap,
    iter::once,
    sync::{Arc, OnceLock},
};

use rustc_hash::FxHashMap;

use super::{
    Cell, CellPos, CellRect, CellSize, Gid,
    cell_chunk::{Chunk, SIDE},
    gid_usage::{GidUsage, merge_gid_usage},
};

const CHUNK_BITS: i32 = SIDE.ilog2() as i32;
const REGION_BITS: i32 = 4;
/// Cells along one side of a chunk. Work split at multiples of this shares no chunk.
pub const CHUNK_SIDE: i32 = 1 << CHUNK_BITS;
const REGION_SIDE: i32 = 1 << REGION_BITS;

#[derive(Clone)]
struct Region {
    chunks: [Chunk; (REGION_SIDE * REGION_SIDE) as usize],
    gid_usage: OnceLock<Arc<[GidUsage]>>,
}

/// Row, then column.
type RegionPos = (i32, i32);

static EMPTY_CHUNK: Chunk = Chunk::Empty;

#[derive(Clone, Default)]
pub struct CellGrid {
    regions: Arc<BTreeMap<RegionPos, Arc<Region>>>,
}

fn locate_chunk(position: CellPos) -> (RegionPos, usize) {
    let (x, y) = (position.x >> CHUNK_BITS, position.y >> CHUNK_BITS);
    let slot = (y & (REGION_SIDE - 1)) * REGION_SIDE + (x & (REGION_SIDE - 1));
    ((y >> REGION_BITS, x >> REGION_BITS), slot as usize)
}

fn index_in_chunk(position: CellPos) -> usize {
    (((position.y & (CHUNK_SIDE - 1)) << CHUNK_BITS) + (position.x & (CHUNK_SIDE - 1))) as usize
}

fn compute_chunk_rect((row, column): RegionPos, slot: usize) -> CellRect {
    let slot = slot as i32;
    let chunk = CellPos::new(column * REGION_SIDE + slot % REGION_SIDE, row * REGION_SIDE + slot / REGION_SIDE);
    CellRect::from_origin_and_size(chunk * CHUNK_SIDE, CellSize::splat(CHUNK_SIDE))
}

/// Splits `length` cells from `start` at chunk borders. Yields (position, offset in the row, count).
fn split_row(start: CellPos, length: usize) -> impl Iterator<Item = (CellPos, usize, usize)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let position = CellPos::new(start.x + offset as i32, start.y);
        let count = (SIDE - (position.x & (CHUNK_SIDE - 1)) as usize).min(length - offset);
        let run = (position, offset, count);
        offset += count;
        (count > 0).then_some(run)
    })
}

/// The bounding box of the cells of one chunk whose index satisfies `predicate`.
fn find_bounds(rect: CellRect, predicate: impl Fn(usize) -> bool) -> Option<CellRect> {
    let (mut columns, mut rows) = (0u32, 0u32);
    for y in 0..SIDE {
        let row = (0..SIDE).fold(0u32, |bits, x| bits | u32::from(predicate(y * SIDE + x)) << x);
        columns |= row;
        rows |= u32::from(row != 0) << y;
    }
    (rows != 0).then(|| {
        let min = euclid::vec2(columns.trailing_zeros(), rows.trailing_zeros());
        let max = euclid::vec2(columns.leading_zeros(), rows.leading_zeros());
        CellRect::new(rect.min + min.to_i32(), rect.max - max.to_i32())
    })
}

fn iter_chunk_tiles((rect, chunk): (CellRect, &Chunk)) -> impl Iterator<Item = (CellPos, Cell)> {
    let to_position = move |index: usize| rect.min + euclid::vec2(index % SIDE, index / SIDE).to_i32();
    (0..SIDE * SIDE).map(move |index| (to_position(index), chunk.get(index))).filter(|(_, cell)| !cell.is_empty())
}

impl Region {
    fn allocated_chunks(&self, position: RegionPos) -> impl Iterator<Item = (CellRect, &Chunk)> {
        let allocated = self.chunks.iter().enumerate().filter(|(_, chunk)| !matches!(chunk, Chunk::Empty));
        allocated.map(move |(slot, chunk)| (compute_chunk_rect(position, slot), chunk))
    }

    fn gid_usage(&self, position: RegionPos) -> &[GidUsage] {
        let tiles = self.allocated_chunks(position).flat_map(iter_chunk_tiles);
        self.gid_usage.get_or_init(|| {
            merge_gid_usage(tiles.map(|(first_position, cell)| GidUsage { gid: cell.gid(), count: 1, first_position }))
                .into()
        })
    }
}

impl CellGrid {
    /// `cells` covers `rect` in row-major order.
    pub fn from_rows(rect: CellRect, cells: &[Cell]) -> Self {
        let mut grid = Self::default();
        grid.write_rect(rect, cells);
        grid
    }

    fn chunk(&self, position: CellPos) -> &Chunk {
        let (region, slot) = locate_chunk(position);
        self.regions.get(&region).map_or(&EMPTY_CHUNK, |region| &region.chunks[slot])
    }

    fn chunk_mut(&mut self, position: CellPos) -> &mut Chunk {
        let (region, slot) = locate_chunk(position);
        let regions = Arc::make_mut(&mut self.regions);
        let create_region = || Region { chunks: std::array::from_fn(|_| Chunk::Empty), gid_usage: OnceLock::new() };
        let region = Arc::make_mut(regions.entry(region).or_insert_with(|| Arc::new(create_region())));
        region.gid_usage.take();
        &mut region.chunks[slot]
    }

    fn chunks(&self) -> impl Iterator<Item = (CellRect, &Chunk)> {
        self.regions.iter().flat_map(|(position, region)| region.allocated_chunks(*position))
    }

    pub fn get(&self, position: CellPos) -> Cell {
        self.chunk(position).get(index_in_chunk(position))
    }

    /// A faster `get` for nearby cells: it caches the last chunk.
    pub fn reader(&self) -> impl FnMut(CellPos) -> Cell {
        let (mut origin, mut chunk) = (CellPos::splat(i32::MIN), &EMPTY_CHUNK);
        move |position| {
            if ((position.x ^ origin.x) | (position.y ^ origin.y)) >> CHUNK_BITS != 0 {
                (origin, chunk) = (position, self.chunk(position));
            }
            chunk.get(index_in_chunk(position))
        }
    }

    /// Copies nothing when the cell already has this value.
    pub fn set(&mut self, position: CellPos, cell: Cell) {
        if self.get(position) != cell {
            self.chunk_mut(position).write(once((index_in_chunk(position), &[cell][..])));
        }
    }

    /// Fills `row` with the cells from `start` rightwards.
    pub fn read_row(&self, start: CellPos, row: &mut [Cell]) {
        for (position, offset, count) in split_row(start, row.len()) {
            self.chunk(position).read(index_in_chunk(position), &mut row[offset..offset + count]);
        }
    }

    /// The cells at the cross product of `columns` and `rows`, in row-major order.
    pub fn sample_cells(&self, columns: &[i32], rows: &[i32]) -> Vec<Cell> {
        let in_one_chunk = |a: &i32, b: &i32| a >> CHUNK_BITS == b >> CHUNK_BITS;
        let (mut cells, mut column_indices) = (Vec::with_capacity(columns.len() * rows.len()), Vec::new());
        for ys in rows.chunk_by(in_one_chunk) {
            column_indices.clear();
            for xs in columns.chunk_by(in_one_chunk) {
                let chunk = self.chunk(CellPos::new(xs[0], ys[0]));
                column_indices.extend(xs.iter().map(|x| (chunk, index_in_chunk(CellPos::new(*x, 0)))));
            }
            // One long loop lets the CPU overlap the cache misses of many chunks.
            for row_offset in ys.iter().map(|y| index_in_chunk(CellPos::new(0, *y))) {
                cells.extend(column_indices.iter().map(|(chunk, column_index)| chunk.get(column_index + row_offset)));
            }
        }
        cells
    }

    /// The cells of `rect`, row by row.
    pub fn read_rect(&self, rect: CellRect) -> Vec<Cell> {
        if rect.is_empty() {
            return Vec::new();
        }
        let width = rect.width() as usize;
        let mut cells = vec![Cell::EMPTY; width * rect.height() as usize];
        for (row, y) in cells.chunks_exact_mut(width).zip(rect.y_range()) {
            self.read_row(CellPos::new(rect.min.x, y), row);
        }
        cells
    }

    /// Writes `cells`, which cover `rect` in row-major order. Copies only the chunks that change.
    pub fn write_rect(&mut self, rect: CellRect, cells: &[Cell]) {
        let width = rect.width().max(0) as usize;
        let mut top = rect.min.y;
        while top < rect.max.y {
            let bottom = ((top | (CHUNK_SIDE - 1)) + 1).min(rect.max.y);
            for (position, offset, count) in split_row(CellPos::new(rect.min.x, top), width) {
                let first_index = index_in_chunk(position);
                let source = |row: usize| &cells[((top - rect.min.y) as usize + row) * width + offset..][..count];
                let rows = (0..(bottom - top) as usize).map(|row| (first_index + row * SIDE, source(row)));
                let old = self.chunk(position);
                if !rows.clone().all(|(start, run)| old.matches_run(start, run)) {
                    self.chunk_mut(position).write(rows);
                }
            }
            top = bottom;
        }
    }

    /// The rectangles of the allocated chunks, which may contain tiles.
    pub fn chunk_rects(&self) -> impl Iterator<Item = CellRect> {
        self.chunks().map(|(rect, _)| rect)
    }

    /// Every non-empty cell, in unspecified order.
    pub fn tiles(&self) -> impl Iterator<Item = (CellPos, Cell)> {
        self.chunks().flat_map(iter_chunk_tiles)
    }

    /// Each gid in use, with its first position in `tiles`. Counts are cached per region, so only edited regions are
    /// recounted.
    pub fn count_gid_usage(&self) -> Vec<GidUsage> {
        merge_gid_usage(self.regions.iter().flat_map(|(position, region)| region.gid_usage(*position)).copied())
    }

    pub fn is_empty(&self) -> bool {
        self.tiles().next().is_none()
    }

    pub fn max_gid(&self) -> Gid {
        self.chunks()
            .filter_map(|(_, chunk)| chunk.to_cells().iter().map(|cell| cell.gid()).max())
            .max()
            .unwrap_or_default()
    }

    /// The bounding box of all tiles.
    pub fn bounds(&self) -> Option<CellRect> {
        self.chunks().fold(None, |bounds: Option<CellRect>, (rect, chunk)| match bounds {
            Some(accumulated) if accumulated.contains_box(&rect) => bounds,
            _ => match find_bounds(rect, |index| !chunk.get(index).is_empty()) {
                Some(chunk_bounds) => Some(bounds.map_or(chunk_bounds, |accumulated| accumulated.union(&chunk_bounds))),
                None => bounds,
            },
        })
    }

    /// Applies `transform` to every non-empty cell, copying only the chunks that change.
    pub fn replace_tiles(&mut self, mut transform: impl FnMut(Cell) -> Cell) {
        for (rect, chunk) in self.clone().chunks() {
            let old = chunk.to_cells();
            let changed = old.map(|cell| if cell.is_empty() { cell } else { transform(cell) });
            if changed != old {
                *self.chunk_mut(rect.min) = Chunk::Empty;
                self.write_rect(rect, &changed);
            }
        }
    }

    /// Compares pointers: true for unmodified clones, and possibly false for equal grids.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.regions, &other.regions)
    }

    /// Whether both grids hold the same cells in `rect`.
    pub fn is_equal_in(&self, other: &Self, rect: CellRect) -> bool {
        let mut top = rect.min.y;
        while top < rect.max.y {
            let bottom = ((top | (CHUNK_SIDE - 1)) + 1).min(rect.max.y);
            for (position, _, count) in split_row(CellPos::new(rect.min.x, top), rect.width().max(0) as usize) {
                let (left, right) = (self.chunk(position), other.chunk(position));
                let mut starts = (top..bottom).map(|y| index_in_chunk(CellPos::new(position.x, y)));
                if !left.is_shared_with(right) && starts.any(|start| !left.is_equal_in(right, start..start + count)) {
                    return false;
                }
            }
            top = bottom;
        }
        true
    }

    /// Chunks that the two grids do not share, with the contents of each side.
    fn unshared_chunks<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (CellRect, &'a Chunk, &'a Chunk)> {
        let only_in_other = other.regions.keys().filter(|position| !self.regions.contains_key(position));
        let regions = self.regions.keys().chain(only_in_other);
        let pairs = regions.map(|position| (*position, self.regions.get(position), other.regions.get(position)));
        pairs.filter(|(_, left, right)| left.map(Arc::as_ptr) != right.map(Arc::as_ptr)).flat_map(
            |(position, left, right)| {
                (0..(REGION_SIDE * REGION_SIDE) as usize).filter_map(move |slot| {
                    let get_chunk =
                        |region: Option<&'a Arc<Region>>| region.map_or(&EMPTY_CHUNK, |region| &region.chunks[slot]);
                    let (left, right) = (get_chunk(left), get_chunk(right));
                    (!left.is_shared_with(right)).then(|| (compute_chunk_rect(position, slot), left, right))
                })
            },
        )
    }

    /// The bounding boxes of the cells that differ, at most one per chunk.
    pub fn changed_rects<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = CellRect> {
        self.unshared_chunks(other).filter_map(|(rect, left, right)| {
            let (left, right) = (left.to_cells(), right.to_cells());
            find_bounds(rect, |index| left[index] != right[index])
        })
    }

    /// Estimates the bytes that this grid does not share with `other`.
    pub fn estimate_unshared_bytes(&self, other: &Self) -> usize {
        self.unshared_chunks(other)
            .map(|(_, left, right)| left.byte_count().max(right.byte_count()) + size_of::<Region>() / 4)
            .sum()
    }
}

impl PartialEq for CellGrid {
    fn eq(&self, other: &Self) -> bool {
        self.is_shared_with(other)
            || self.unshared_chunks(other).all(|(_, left, right)| left.to_cells() == right.to_cells())
    }
}

impl std::fmt::Debug for CellGrid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.tiles().map(|(position, cell)| (position.to_tuple(), cell.0))).finish()
    }
}

impl FromIterator<(CellPos, Cell)> for CellGrid {
    fn from_iter<I: IntoIterator<Item = (CellPos, Cell)>>(cells: I) -> Self {
        // Buffers whole chunks first, which is several times faster than calling `set` for each cell.
        let (mut block_indices, mut blocks, mut current) =
            (FxHashMap::default(), Vec::<(CellPos, Vec<Cell>)>::new(), 0);
        cells.into_iter().for_each(|(position, cell)| {
            let origin = position.map(|coordinate| coordinate & !(CHUNK_SIDE - 1));
            if blocks.get(current).is_none_or(|(block_origin, _)| *block_origin != origin) {
                current = *block_indices.entry(origin).or_insert(blocks.len());
                blocks.extend((current == blocks.len()).then(|| (origin, vec![Cell::EMPTY; SIDE * SIDE])));
            }
            blocks[current].1[index_in_chunk(position)] = cell;
        });
        let mut grid = Self::default();
        for (origin, block) in blocks {
            grid.write_rect(CellRect::from_origin_and_size(origin, CellSize::splat(CHUNK_SIDE)), &block);
        }
        grid
    }
}
