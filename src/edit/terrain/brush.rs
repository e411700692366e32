//! Paints a terrain and repairs the surrounding tiles.
//!
//! Painted lattice points are fixed. A cell with no tile for its points takes the nearest pattern that preserves the
//! fixed ones; the points that this changes are fixed in turn, and their cells are queued again. A repair therefore
//! propagates only as far as the set's transitions require.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Lattice, LatticePoint, Palette, Terrain, WangIndex,
    canvas::{self, Canvas},
    pattern::{PatternConstraint, build_pattern},
    pattern_index::{Variant, create_cell_rng},
};
use crate::{
    edit::{Region, paint::Target},
    model::{CellPos, Map, WangId},
};

/// The maximum distance, in cells, that a repair propagates. An incomplete set could otherwise rewrite the whole map.
const MAX_REPAIR_DEPTH: u32 = 8;

/// One application of the brush.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dab {
    /// One corner or edge.
    Point(LatticePoint),
    /// Every corner and edge of a cell.
    Tile(CellPos),
    /// A cell, connected only to the neighbors that also have the terrain.
    Joined(CellPos),
}

fn iter_dab_cells(dabs: &[Dab], lattice: Lattice) -> impl Iterator<Item = CellPos> {
    dabs.iter().flat_map(move |dab| match *dab {
        Dab::Point(point) => lattice.cells_at(point).map(|(cell, _)| cell).collect(),
        Dab::Tile(cell) | Dab::Joined(cell) => vec![cell],
    })
}

/// Returns the cells for which the set has no matching tile. They are left unchanged.
pub fn paint(map: &mut Map, target: Target, palette: Palette, terrain: Terrain, dabs: &[Dab]) -> Region {
    let Some(mut canvas) = Canvas::new(map, target, palette) else { return Region::default() };
    if terrain != Terrain::NONE && palette.pattern_index.ground.is_some_and(|ground| ground != terrain) {
        canvas.treat_as_ground(iter_dab_cells(dabs, canvas.lattice));
    }
    let mut repair = Repair {
        canvas,
        terrain,
        fixed: FxHashMap::default(),
        painted: FxHashSet::default(),
        depths: FxHashMap::default(),
        queue: VecDeque::new(),
        queued: FxHashSet::default(),
        distances: FxHashMap::default(),
    };
    let (changes, unmatched_cells) = if terrain == Terrain::NONE && !palette.pattern_index.has_empty_transitions {
        (repair.erase_without_transitions(dabs), Region::default())
    } else {
        repair.apply_dabs(dabs);
        repair.propagate();
        repair.collect_changes(palette.seed)
    };
    canvas::write_changes(map, target, palette, changes);
    unmatched_cells
}

struct Repair<'a> {
    canvas: Canvas<'a>,
    terrain: Terrain,
    fixed: FxHashMap<LatticePoint, Terrain>,
    /// Cells painted by `Dab::Tile` or `Dab::Joined`.
    painted: FxHashSet<CellPos>,
    /// Every cell that has a fixed point, with its propagation depth.
    depths: FxHashMap<CellPos, u32>,
    /// The cells to process. `queued` holds the same cells as a set.
    queue: VecDeque<CellPos>,
    queued: FxHashSet<CellPos>,
    distances: FxHashMap<Terrain, Vec<Option<u32>>>,
}

impl Repair<'_> {
    fn wang_indices(&self) -> impl Iterator<Item = WangIndex> + use<> {
        WangIndex::for_kind(self.canvas.pattern_index.kind)
    }

    /// For a set with no transitions to the empty terrain.
    fn erase_without_transitions(&self, dabs: &[Dab]) -> Vec<(CellPos, Option<Variant>)> {
        let cells = iter_dab_cells(dabs, self.canvas.lattice);
        let region: Region = cells.filter(|cell| self.canvas.pattern(*cell).is_some()).collect();
        region.cells().map(|cell| (cell, None)).collect()
    }

    fn apply_dabs(&mut self, dabs: &[Dab]) {
        let lattice = self.canvas.lattice;
        let whole_cells = dabs.iter().filter_map(|dab| match *dab {
            Dab::Tile(cell) | Dab::Joined(cell) => Some(cell),
            Dab::Point(_) => None,
        });
        self.painted = whole_cells.filter(|cell| self.canvas.can_paint(*cell)).collect();
        for dab in dabs {
            match *dab {
                Dab::Point(point) => self.fix_point(point, self.terrain, 0),
                Dab::Tile(cell) | Dab::Joined(cell) if !self.painted.contains(&cell) => {}
                Dab::Tile(cell) => self
                    .wang_indices()
                    .for_each(|wang_index| self.fix_point(lattice.point(cell, wang_index), self.terrain, 0)),
                Dab::Joined(cell) => {
                    for point in self.wang_indices().map(|wang_index| lattice.point(cell, wang_index)) {
                        let is_joined = lattice.cells_at(point).all(|(cell, _)| self.has_terrain(cell));
                        self.fix_point(point, if is_joined { self.terrain } else { Terrain::NONE }, 0);
                    }
                }
            }
        }
    }

    fn has_terrain(&self, cell: CellPos) -> bool {
        let matches_terrain = |pattern: WangId| pattern == WangId::default() || pattern.0.contains(&self.terrain.0);
        self.painted.contains(&cell) || self.canvas.pattern(cell).is_some_and(matches_terrain)
    }

    /// Whether a change at one of the points of `cell` can affect it.
    fn is_affected(&self, cell: CellPos) -> bool {
        self.canvas.pattern_index.has_empty_transitions
            || self.depths.contains_key(&cell)
            || self.canvas.pattern(cell).is_some()
    }

    fn fix_point(&mut self, point: LatticePoint, terrain: Terrain, depth: u32) {
        if self.fixed.insert(point, terrain) == Some(terrain) {
            return;
        }
        // Whole tiles painted on empty cells need no surrounding transition tiles.
        let is_point_stroke = depth == 0 && self.painted.is_empty();
        for (cell, _) in self.canvas.lattice.cells_at(point) {
            if is_point_stroke || self.painted.contains(&cell) || self.is_affected(cell) {
                self.depths.entry(cell).or_insert(depth);
                if self.queued.insert(cell) {
                    self.queue.push_back(cell);
                }
            }
        }
    }

    fn fixed_constraint(
        &self,
        cell: CellPos,
        extra_fixed: impl Fn(LatticePoint) -> Option<Terrain>,
    ) -> PatternConstraint {
        PatternConstraint::from_fn(self.canvas.pattern_index.kind, |wang_index| {
            let point = self.canvas.lattice.point(cell, wang_index);
            self.fixed.get(&point).copied().or_else(|| extra_fixed(point))
        })
    }

    /// The fixed points of `cell`, and the map's current terrain at its other points.
    fn desired_constraint(&self, cell: CellPos) -> PatternConstraint {
        let (canvas, current) = (&self.canvas, self.canvas.pattern(cell));
        PatternConstraint::from_fn(canvas.pattern_index.kind, |wang_index| {
            let point = canvas.lattice.point(cell, wang_index);
            let current_terrain =
                || current.map(|current| wang_index.terrain_in(current)).or_else(|| canvas.terrain_at(point, |_| true));
            self.fixed
                .get(&point)
                .copied()
                .or_else(current_terrain)
                .or(canvas.pattern_index.has_empty_transitions.then_some(Terrain::NONE))
        })
    }

    fn complete_pattern(&self, desired: PatternConstraint) -> Option<WangId> {
        let is_complete = self.wang_indices().all(|wang_index| desired.get(wang_index).is_some());
        is_complete.then(|| {
            build_pattern(self.canvas.pattern_index.kind, |wang_index| desired.get(wang_index).unwrap_or_default())
        })
    }

    fn is_pattern_available(&self, cell: CellPos, pattern: WangId) -> bool {
        self.canvas.pattern_index.entry(pattern).is_some() || self.canvas.pattern(cell) == Some(pattern)
    }

    fn propagate(&mut self) {
        while let Some(cell) = self.queue.pop_front() {
            self.queued.remove(&cell);
            if !self.canvas.can_paint(cell) {
                continue;
            }
            let (desired, depth) = (self.desired_constraint(cell), self.depths.get(&cell).copied().unwrap_or(0));
            if depth >= MAX_REPAIR_DEPTH
                || self.complete_pattern(desired).is_some_and(|pattern| self.is_pattern_available(cell, pattern))
            {
                continue;
            }
            let Some(pattern) = self.find_nearest_pattern(cell, desired) else { continue };
            for wang_index in self
                .wang_indices()
                .filter(|wang_index| desired.get(*wang_index) != Some(wang_index.terrain_in(pattern)))
            {
                self.fix_point(self.canvas.lattice.point(cell, wang_index), wang_index.terrain_in(pattern), depth + 1);
            }
        }
    }

    fn find_nearest_pattern(&mut self, cell: CellPos, desired: PatternConstraint) -> Option<WangId> {
        let (pattern_index, lattice, fixed) =
            (self.canvas.pattern_index, self.canvas.lattice, self.fixed_constraint(cell, |_| None));
        let mut candidates: Vec<_> = pattern_index
            .matching_entries(fixed)
            .filter_map(|entry| Some((self.compute_cost(desired, entry.pattern)?, entry.pattern)))
            .collect();
        candidates.sort_by_key(|(cost, _)| *cost);
        let is_neighborhood_satisfiable = |pattern: &WangId| {
            let changed = self
                .wang_indices()
                .filter(|wang_index| desired.get(*wang_index) != Some(wang_index.terrain_in(*pattern)));
            let changed: Vec<_> =
                changed.map(|wang_index| (lattice.point(cell, wang_index), wang_index.terrain_in(*pattern))).collect();
            let extra_fixed =
                |point| changed.iter().find(|(changed_point, _)| *changed_point == point).map(|(_, terrain)| *terrain);
            let neighbors = changed.iter().flat_map(|(point, _)| lattice.cells_at(*point)).map(|(cell, _)| cell);
            neighbors
                .filter(|cell| self.is_affected(*cell))
                .all(|cell| pattern_index.matching_entries(self.fixed_constraint(cell, extra_fixed)).next().is_some())
        };
        let patterns = candidates.iter().map(|(_, pattern)| *pattern);
        patterns.clone().find(is_neighborhood_satisfiable).or_else(|| patterns.clone().next())
    }

    /// `None` if no sequence of transitions connects `pattern` to the terrains in `desired`.
    fn compute_cost(&mut self, desired: PatternConstraint, pattern: WangId) -> Option<u32> {
        let pattern_index = self.canvas.pattern_index;
        let cost_at = |wang_index: WangIndex| {
            let terrain = wang_index.terrain_in(pattern);
            let Some(current_terrain) = desired.get(wang_index) else {
                return Some(u32::from(terrain != self.terrain));
            };
            let distances =
                self.distances.entry(current_terrain).or_insert_with(|| pattern_index.distances_from(current_terrain));
            // Changing an existing terrain costs more than all unconstrained indices together.
            Some(16 * (*distances.get(usize::from(terrain.0))?)?)
        };
        WangIndex::for_kind(pattern_index.kind).map(cost_at).sum()
    }

    fn collect_changes(&self, seed: u64) -> (Vec<(CellPos, Option<Variant>)>, Region) {
        let (mut changes, mut unmatched_cells) = (Vec::new(), Region::default());
        for &cell in self.depths.keys() {
            let (current, desired, is_painted) = (
                self.canvas.pattern(cell),
                self.complete_pattern(self.desired_constraint(cell)),
                self.painted.contains(&cell),
            );
            let is_empty_pattern = desired == Some(WangId::default());
            if is_empty_pattern && is_painted && self.terrain == Terrain::NONE {
                changes.extend(current.map(|_| (cell, None)));
            } else if (current.is_some() && current == desired)
                || (current.is_none() && is_empty_pattern && !is_painted)
            {
                continue;
            } else if !self.canvas.can_paint(cell) {
                // The selection mask prevented this tile from being updated.
                unmatched_cells.add_run(cell.y, cell.x..cell.x + i32::from(current.is_some()));
            } else {
                let variant = desired
                    .and_then(|pattern| self.canvas.pattern_index.entry(pattern))
                    .map(|entry| entry.choose_variant(&mut create_cell_rng(seed, cell)));
                match variant {
                    Some(variant) if variant.is_some() || !is_painted => changes.push((cell, variant)),
                    _ => unmatched_cells.add_run(cell.y, cell.x..cell.x + 1),
                }
            }
        }
        (changes, unmatched_cells)
    }
}
