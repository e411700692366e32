//! Finds where rules match, 64 cells at a time.
//!
//! Each distinct test becomes one bit per cell, so matching a rule takes a few shifts and ANDs however many tiles it
//! allows.

use std::{cell::OnceCell, collections::BTreeMap, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    options::Border,
    rule::{Check, Rule, RuleMap, Test},
};
use crate::model::{Cell, CellGrid, CellPos, CellRect, CellSize, Layer, Map, limits, positions};

/// Work is split into squares of this side, a multiple of the chunk's.
const BLOCK_SIDE: i32 = 128;

/// Returns disjoint rectangles that cover `areas`.
pub(super) fn partition_into_blocks(areas: impl IntoIterator<Item = CellRect>) -> Vec<CellRect> {
    let mut blocks: BTreeMap<(i32, i32), CellRect> = BTreeMap::new();
    let block_of = |position: CellPos| position.map(|coordinate| coordinate.div_euclid(BLOCK_SIDE));
    for area in areas.into_iter().filter(|area| !area.is_empty()) {
        for block in positions(CellRect::new(block_of(area.min), block_of(area.max + CellSize::splat(BLOCK_SIDE - 1))))
        {
            let square = CellRect::from_origin_and_size(block * BLOCK_SIDE, CellSize::splat(BLOCK_SIDE));
            let part = square.intersection_unchecked(&area);
            blocks.entry(block.yx().to_tuple()).and_modify(|bounds| *bounds = bounds.union(&part)).or_insert(part);
        }
    }
    blocks.into_values().collect()
}

/// Returns the layer that `name` refers to in a rule: the lowest of that name and kind.
pub(super) fn find_layer_by_name<'a>(map: &'a Map, name: &str, is_object_layer: bool) -> Option<&'a Arc<Layer>> {
    let is_of_kind =
        |layer: &Layer| if is_object_layer { layer.object_layer().is_some() } else { layer.tiles().is_some() };
    map.all_layers().find(|layer| layer.name == name && is_of_kind(layer))
}

/// The cells of each of the rule map's targets; none for a layer that the map lacks.
pub(super) fn collect_target_cells(rules: &RuleMap, map: &Map) -> Vec<CellGrid> {
    let tiles =
        rules.targets.iter().map(|target| find_layer_by_name(map, &target.name, target.is_object_layer)?.tiles());
    tiles.map(|tiles| tiles.map(|tiles| tiles.cells.clone()).unwrap_or_default()).collect()
}

/// The map's extent, with the border mode of one rule map.
#[derive(Clone, Copy)]
pub(super) struct MapBoundary {
    pub border: Border,
    pub extent: CellRect,
}

impl MapBoundary {
    pub fn new(rules: &RuleMap, map: &Map) -> Self {
        Self { border: rules.effective_border(map), extent: Self::extent_of(map) }
    }

    pub fn extent_of(map: &Map) -> CellRect {
        let unbounded = CellRect::zero().inflate(limits::MAX_CELL_COORDINATE, limits::MAX_CELL_COORDINATE);
        if map.grid.infinite { unbounded } else { CellRect::from_size(map.grid.size) }
    }

    /// The cell that a write to `position` modifies, which may be outside the map.
    pub fn write_position(&self, position: CellPos) -> CellPos {
        if self.border == Border::Wrap { position.zip(self.extent.max, i32::rem_euclid).to_point() } else { position }
    }

    /// The cell that a rule reads for `position`.
    pub fn read_position(&self, position: CellPos) -> CellPos {
        match self.border {
            Border::RepeatEdge => position.clamp(self.extent.min, self.extent.max - CellSize::splat(1)),
            _ => self.write_position(position),
        }
    }

    /// The valid positions of the rule's corner.
    pub fn valid_corners(&self, rule: &Rule) -> CellRect {
        match self.border {
            Border::Inside => {
                CellRect::new(self.extent.min, self.extent.max - rule.input_bounds.size() + CellSize::splat(1))
            }
            _ => rule.corners_touching(self.extent),
        }
    }
}

/// An upper bound on the memory of one `SearchWindow` for `rules`.
pub(super) fn estimate_window_bytes(rules: &RuleMap) -> u64 {
    let cell_count = (rules.max_rule_size * 3 + CellSize::splat(BLOCK_SIDE)).to_u64().area();
    cell_count * (rules.tests.len() as u64 + 32 * rules.layers_read().count() as u64) / 8
}

/// One layer's cells in the window, as indices into the few distinct values among them.
struct Plane {
    values: Vec<Cell>,
    indices: Vec<u32>,
}

/// A block of the map, read for one rule map. Layers and tests are evaluated lazily.
pub(super) struct SearchWindow<'a> {
    /// In the gids of `layers`.
    tests: &'a [Test],
    layers: &'a [CellGrid],
    boundary: MapBoundary,
    rect: CellRect,
    planes: Vec<OnceCell<Plane>>,
    /// One bit per cell for each test; `None` if no cell passes.
    test_bits: Vec<OnceCell<Option<Vec<u64>>>>,
}

impl<'a> SearchWindow<'a> {
    /// Covers enough cells to test any rule whose corner is in `corners`.
    pub fn new(
        rules: &RuleMap,
        layers: &'a [CellGrid],
        tests: &'a [Test],
        boundary: MapBoundary,
        corners: CellRect,
    ) -> Self {
        let planes = rules.targets.iter().map(|_| OnceCell::new()).collect();
        let test_bits = vec![OnceCell::new(); rules.tests.len()];
        Self {
            tests,
            layers,
            boundary,
            rect: CellRect::new(corners.min, corners.max + rules.max_rule_size),
            planes,
            test_bits,
        }
    }

    /// One spare word lets a shifted read run past the end of a row.
    fn words_per_row(&self) -> usize {
        (self.rect.width() as usize).div_ceil(64) + 1
    }

    fn plane(&self, target: usize) -> &Plane {
        self.planes[target].get_or_init(|| {
            let (mut read, mut values, mut value_indices) =
                (self.layers[target].reader(), Vec::new(), FxHashMap::default());
            let indices = positions(self.rect).map(|position| {
                *value_indices.entry(read(self.boundary.read_position(position))).or_insert_with_key(|cell| {
                    values.push(*cell);
                    values.len() as u32 - 1
                })
            });
            Plane { indices: indices.collect(), values }
        })
    }

    fn bits(&self, test: usize) -> Option<&[u64]> {
        let compute_bits = || {
            let test = &self.tests[test];
            let plane = self.plane(test.target);
            let results: Vec<bool> = plane.values.iter().map(|value| test.passes(*value)).collect();
            let word =
                |cells: &[u32]| cells.iter().rfold(0, |word, index| word << 1 | u64::from(results[*index as usize]));
            let rows = plane.indices.chunks(self.rect.width() as usize);
            results.contains(&true).then(|| rows.flat_map(|row| row.chunks(64).map(word).chain([0])).collect())
        };
        self.test_bits[test].get_or_init(compute_bits).as_deref()
    }

    /// Calls `on_match`, in row-major order, with each corner in `corners` at which the rule's inputs match.
    pub fn find_matches(&self, rule: &Rule, corners: CellRect, mut on_match: impl FnMut(CellPos)) {
        if corners.is_empty() {
            return;
        }
        let with_bits = |check: &Check| Some((check.offset, self.bits(check.test)?));
        let satisfiable_inputs: Vec<Vec<_>> =
            rule.inputs.iter().filter_map(|checks| checks.iter().map(with_bits).collect()).collect();
        let words_per_row = self.words_per_row();
        for y in corners.y_range().filter(|_| !satisfiable_inputs.is_empty()) {
            for x in corners.x_range().step_by(64) {
                let start = CellPos::new(x, y) - self.rect.min;
                let in_range = u64::MAX >> (64 - (corners.max.x - x).min(64));
                let mut matches = satisfiable_inputs.iter().fold(0, |any_bits, checks| {
                    any_bits
                        | checks.iter().fold(in_range, |all_bits, (offset, bits)| {
                            let position = (start + *offset).to_usize();
                            let word = position.y * words_per_row + position.x / 64;
                            all_bits
                                & ((u128::from(bits[word + 1]) << 64 | u128::from(bits[word])) >> (position.x % 64))
                                    as u64
                        })
                });
                while matches != 0 {
                    on_match(CellPos::new(x + matches.trailing_zeros() as i32, y));
                    matches &= matches - 1;
                }
            }
        }
    }
}
