//! Chunk layout for writing infinite layers.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::model::{CellGrid, CellPos, CellRect, CellSize, positions};

fn find_containing_chunk(position: CellPos, size: CellSize) -> CellRect {
    let origin =
        CellPos::new(position.x - position.x.rem_euclid(size.width), position.y - position.y.rem_euclid(size.height));
    CellRect::from_origin_and_size(origin, size)
}

/// Returns the chunks, top to bottom, that cover the tiles of `grid` outside all of `existing`. Only cells that differ
/// from `before` are examined.
pub fn find_new_chunks(grid: &CellGrid, before: &CellGrid, existing: &[CellRect], size: CellSize) -> Vec<CellRect> {
    let (aligned, unaligned): (Vec<CellRect>, Vec<CellRect>) =
        existing.iter().partition(|chunk| **chunk == find_containing_chunk(chunk.min, size));
    let aligned: FxHashSet<CellPos> = aligned.into_iter().map(|chunk| chunk.min).collect();
    let mut origins = BTreeSet::new();
    for changed in grid.changed_rects(before) {
        let overlapping: Vec<_> = unaligned.iter().filter(|chunk| chunk.intersects(&changed)).collect();
        for y in (find_containing_chunk(changed.min, size).min.y..changed.max.y).step_by(size.height as usize) {
            for x in (find_containing_chunk(changed.min, size).min.x..changed.max.x).step_by(size.width as usize) {
                let chunk = CellRect::from_origin_and_size(CellPos::new(x, y), size);
                let is_uncovered = |position: CellPos| {
                    grid.get(position).0 != 0 && !overlapping.iter().any(|chunk| chunk.contains(position))
                };
                if !aligned.contains(&chunk.min) && positions(chunk.intersection_unchecked(&changed)).any(is_uncovered)
                {
                    origins.insert((y, x));
                }
            }
        }
    }
    origins.into_iter().map(|(y, x)| CellRect::from_origin_and_size(CellPos::new(x, y), size)).collect()
}

pub fn list_chunks(grid: &CellGrid, size: CellSize) -> Vec<CellRect> {
    find_new_chunks(grid, &CellGrid::default(), &[], size)
}

/// Returns the bounding box of all chunks.
pub fn compute_chunk_bounds(grid: &CellGrid, size: CellSize) -> CellRect {
    let expand_to_chunks = |bounds: CellRect| {
        find_containing_chunk(bounds.min, size).union(&find_containing_chunk(bounds.max - euclid::vec2(1, 1), size))
    };
    grid.bounds().map(expand_to_chunks).unwrap_or_default()
}

/// A chunk of the source by its index, or a new one.
pub enum ChunkSlot {
    Source(usize),
    New(CellRect),
}

/// Inserts each chunk of `added` before the first chunk of `existing` that follows it in row-major order.
pub fn merge_chunks(existing: &[CellRect], added: Vec<CellRect>) -> Vec<ChunkSlot> {
    let mut added = added.into_iter().peekable();
    let mut slots = Vec::new();
    for (index, chunk) in existing.iter().enumerate() {
        while let Some(new) = added.next_if(|new| (new.min.y, new.min.x) < (chunk.min.y, chunk.min.x)) {
            slots.push(ChunkSlot::New(new));
        }
        slots.push(ChunkSlot::Source(index));
    }
    slots.extend(added.map(ChunkSlot::New));
    slots
}
