//! Tiled's terrain fill mode: random tiles of a set that match their neighbors.

use rustc_hash::FxHashMap;

use super::{
    LatticePoint, Palette, Terrain, WangIndex,
    canvas::{self, Canvas},
    pattern::PatternConstraint,
    pattern_index::{PatternEntry, choose_weighted, create_cell_rng},
};
use crate::{
    edit::{Region, paint::Target},
    model::{CellPos, Map},
};

/// Returns the cells for which the set has no matching tile. They are left unchanged.
pub fn fill_random(map: &mut Map, target: Target, palette: Palette, region: &Region) -> Region {
    let Some(canvas) = Canvas::new(map, target, palette) else { return Region::default() };
    let (pattern_index, lattice) = (palette.pattern_index, canvas.lattice);
    let region: Region = region.cells().filter(|cell| canvas.can_paint(*cell)).collect();
    let cell_points = |cell| {
        WangIndex::for_kind(pattern_index.kind).map(move |wang_index| (lattice.point(cell, wang_index), wang_index))
    };
    let outside_terrain = |(point, _)| Some((point, canvas.terrain_at(point, |cell| !region.contains(cell))?));
    let mut fixed: FxHashMap<LatticePoint, Terrain> =
        region.cells().flat_map(cell_points).filter_map(outside_terrain).collect();
    let constraint_for = |fixed: &FxHashMap<LatticePoint, Terrain>, cell| {
        PatternConstraint::from_fn(pattern_index.kind, |wang_index| {
            fixed.get(&lattice.point(cell, wang_index)).copied()
        })
    };
    let mut match_cache: FxHashMap<PatternConstraint, Vec<&PatternEntry>> = FxHashMap::default();
    let mut find_matches = |constraint| {
        match_cache
            .entry(constraint)
            .or_insert_with(|| {
                pattern_index.matching_entries(constraint).filter(|entry| entry.weight() > 0.0).collect()
            })
            .clone()
    };
    let (mut changes, mut unmatched_cells) = (Vec::new(), Region::default());
    for cell in region.cells() {
        let (constraint, mut rng) = (constraint_for(&fixed, cell), create_cell_rng(palette.seed, cell));
        let is_later = |other: &CellPos| (other.y, other.x) > (cell.y, cell.x) && region.contains(*other);
        let later_neighbors: Vec<_> =
            WangIndex::all().map(|wang_index| lattice.neighbor(cell, wang_index)).filter(is_later).collect();
        let (mut candidates, mut chosen) = (find_matches(constraint), None);
        // The last candidate is used even if it leaves a neighbor with no match; that neighbor is then reported.
        while let Some(index) = choose_weighted(&candidates, |entry| entry.weight(), &mut rng) {
            let entry = candidates.swap_remove(index);
            fixed.extend(cell_points(cell).map(|(point, wang_index)| (point, wang_index.terrain_in(entry.pattern))));
            chosen = entry.choose_variant(&mut rng);
            if later_neighbors.iter().all(|other| !find_matches(constraint_for(&fixed, *other)).is_empty()) {
                break;
            }
        }
        match chosen {
            Some(_) => changes.push((cell, chosen)),
            None => unmatched_cells.add_run(cell.y, cell.x..cell.x + 1),
        }
    }
    canvas::write_changes(map, target, palette, changes);
    unmatched_cells
}
