//! Flood fill, and search for cells by value.

use super::Region;
use crate::model::{Cell, CellGrid, CellPos, CellRect, Grid, Orientation, StaggerAxis};

/// Returns the cells connected to `start` that satisfy `is_fillable`, or `None` if there are more than `max_cells`.
pub fn find_connected(
    grid: &Grid,
    start: CellPos,
    mut is_fillable: impl FnMut(CellPos) -> bool,
    max_cells: u64,
) -> Option<Region> {
    // On a staggered grid the cells of a row touch only at their corners.
    let are_rows_connected = grid.orientation != Orientation::Staggered || grid.stagger_axis == StaggerAxis::X;
    let (mut region, mut cell_count, mut seeds) = (Region::default(), 0, vec![start]);
    while let Some(seed) = seeds.pop() {
        if region.contains(seed) || !is_fillable(seed) {
            continue;
        }
        let mut run = seed.x..seed.x + 1;
        while are_rows_connected && is_fillable(CellPos::new(run.start - 1, seed.y)) {
            run.start -= 1;
        }
        while are_rows_connected && is_fillable(CellPos::new(run.end, seed.y)) {
            run.end += 1;
        }
        cell_count += run.len() as u64;
        if cell_count > max_cells {
            return None;
        }
        region.add_run(seed.y, run.clone());
        if grid.is_staggered() {
            seeds.extend(
                run.flat_map(|x| grid.neighbors(CellPos::new(x, seed.y)))
                    .filter(|next| !region.contains(*next) && is_fillable(*next)),
            );
            continue;
        }
        for y in [seed.y - 1, seed.y + 1] {
            if region.clip_run(y, run.clone()).next() != Some(run.clone()) {
                let mut was_fillable = false;
                let starts_run =
                    |position: &CellPos| !std::mem::replace(&mut was_fillable, is_fillable(*position)) && was_fillable;
                seeds.extend(run.clone().map(|x| CellPos::new(x, y)).filter(starts_run));
            }
        }
    }
    Some(region)
}

/// Returns every cell in `bounds` that matches `predicate`.
pub fn find_matching(cells: &CellGrid, bounds: CellRect, predicate: impl Fn(Cell) -> bool) -> Region {
    let matches_empty = predicate(Cell::EMPTY);
    // Only allocated chunks contain non-empty cells, so only they are searched for exceptions.
    let mut exceptions = Region::default();
    for rect in cells.chunk_rects().filter_map(|chunk| chunk.intersection(&bounds)) {
        for (row, y) in cells.read_rect(rect).chunks(rect.width() as usize).zip(rect.y_range()) {
            let mut x = rect.min.x;
            for run in row.chunk_by(|a, b| predicate(*a) == predicate(*b)) {
                if predicate(run[0]) != matches_empty {
                    exceptions.add_run(y, x..x + run.len() as i32);
                }
                x += run.len() as i32;
            }
        }
    }
    if matches_empty { Region::rect(bounds).difference(&exceptions) } else { exceptions }
}
