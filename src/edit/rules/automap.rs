//! Tiled's automapping: rule maps applied once, over the map's existing contents.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    areas::{add_rect, compute_object_cells, overlaps},
    limits::Limit,
    options::Border,
    placed_objects::{ObjectMatch, place_objects},
    rule::{Check, Rule, RuleMap, TargetId},
    search::{MapBoundary, SearchWindow, collect_target_cells, find_layer_by_name, partition_into_blocks},
};
use crate::{
    edit::{Region, layers, objects, region, tilesets},
    formats::FileError,
    model::{Cell, CellDelta, CellGrid, CellPos, CellRect, LayerKey, LayerKind, Map, ObjectLayer, limits, positions},
};

/// Above this many cells, the gaps between the chunks of an infinite map are excluded from the scope.
const MAX_INFINITE_BOUNDS_AREA: i64 = 1 << 24;

/// The cells and layers that one run covers.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub region: Region,
    /// While drawing: rule maps that read none of these layers are skipped.
    changed_layers: Option<Vec<String>>,
}

impl Scope {
    pub fn from_region(region: Region) -> Self {
        Self { region, changed_layers: None }
    }

    pub fn from_map(map: &Map) -> Self {
        let bounds = map.cell_bounds();
        let is_compact = bounds.to_i64().area() <= MAX_INFINITE_BOUNDS_AREA && bounds.height() <= limits::MAX_MAP_SIDE;
        if !map.grid.infinite || is_compact {
            return Self::from_region(Region::rect(bounds));
        }
        let chunks = map.all_layers().filter_map(|layer| layer.tiles()).flat_map(|tiles| tiles.cells.chunk_rects());
        Self::from_region(chunks.flat_map(|chunk| chunk.y_range().map(move |y| (y, chunk.x_range()))).collect())
    }

    /// The cells that an edit changed.
    pub fn from_changes(before: &Map, after: &Map) -> Self {
        let (mut region, mut changed) = (Region::default(), Vec::new());
        for layer in after.all_layers() {
            let (Some(old), Some(new)) = (before.layer(layer.key).and_then(|old| old.tiles()), layer.tiles()) else {
                continue;
            };
            let cells = find_changed_cells(&old.cells, &new.cells);
            changed.extend((!cells.is_empty()).then(|| layer.name.clone()));
            region = region.union(&cells);
        }
        Self { region, changed_layers: Some(changed) }
    }
}

pub(super) fn find_changed_cells(old: &CellGrid, new: &CellGrid) -> Region {
    let (mut read_old, mut read_new) = (old.reader(), new.reader());
    old.changed_rects(new).flat_map(positions).filter(|position| read_old(*position) != read_new(*position)).collect()
}

fn dilate_region(region: &Region, before: CellDelta, after: CellDelta) -> Region {
    let mut dilated = Region::default();
    for block in region::merge_runs_into_blocks(region.runs()) {
        add_rect(&mut dilated, CellRect::new(block.min - before, block.max + after));
    }
    dilated
}

/// Returns the bounds of `region` if it fills them, else an empty rectangle. This avoids a lookup per match on a whole
/// map.
fn find_filled_bounds(region: &Region) -> CellRect {
    Some(region.bounds()).filter(|bounds| bounds.to_i64().area() as u64 == region.area()).unwrap_or_default()
}

/// Runs the rule maps in order. `seed` determines all random choices. After an error, `map` is partly changed and must
/// be discarded.
pub fn automap(map: &mut Map, rule_maps: &[Arc<RuleMap>], mut scope: Scope, seed: u64) -> Result<(), FileError> {
    let mut new_objects = objects::Selection::default();
    for rules in rule_maps {
        let is_read = |name: &String| rules.layers_read().any(|layer_name| layer_name == name);
        if scope.changed_layers.as_ref().is_none_or(|changed| changed.iter().any(is_read)) {
            apply_rule_map(map, rules, &mut scope, &mut new_objects, seed)?;
        }
    }
    Ok(())
}

/// `new_objects` holds the objects that this run has placed.
fn apply_rule_map(
    map: &mut Map,
    rules: &RuleMap,
    scope: &mut Scope,
    new_objects: &mut objects::Selection,
    seed: u64,
) -> Result<(), FileError> {
    let (boundary, radius) = (MapBoundary::new(rules, map), CellDelta::splat(rules.options.radius));
    let region = dilate_region(&scope.region, radius, radius).clipped_to(boundary.extent);
    Limit::SEARCH_CELLS.check_for_file(&rules.path, region.area())?;
    let existing_tilesets: Vec<_> = map.tilesets.iter().map(|map_tileset| map_tileset.key).collect();
    let palette = rules.import_palette(map);
    let layers: Vec<_> =
        rules.targets.iter().map(|target| find_layer_by_name(map, &target.name, target.is_object_layer)).collect();
    let keys: Vec<_> = layers.iter().map(|layer| layer.map(|layer| layer.key)).collect();
    let extents = layers.iter().map(|layer| match layer.and_then(|layer| layer.tiles()) {
        Some(tiles) => map.layer_extent(tiles).intersection_unchecked(&boundary.extent),
        None => boundary.extent,
    });
    let mut run = RuleMapRun {
        rules,
        boundary,
        seed,
        palette,
        cells: collect_target_cells(rules, map),
        extents: extents.collect(),
        locked: keys
            .iter()
            .map(|key| {
                key.and_then(|key| map.effective_layer_state(key)).is_some_and(|effective_state| effective_state.locked)
            })
            .collect(),
        written: vec![false; keys.len()],
        output_count: 0,
        last_applied: vec![None; rules.output_layers.len()],
        object_matches: Vec::new(),
        object_count: new_objects.len() as u64,
        covered_box: find_filled_bounds(&scope.region),
        covered: &mut scope.region,
    };
    if rules.options.delete_tiles {
        run.delete_under_inputs(map, &keys, &region, new_objects);
    }
    let has_input_tiles =
        rules.targets.iter().zip(&run.cells).any(|(target, cells)| target.is_read && !cells.is_empty());
    if has_input_tiles || rules.enabled_rules().any(|rule| rules.matches_empty_area(rule)) {
        // The order matters only when rules read a layer that they write.
        if rules.options.in_order && rules.targets.iter().any(|target| target.is_read && target.is_written) {
            run.match_and_write_in_order(map, &region)?;
        } else {
            run.match_all_then_write(map, &region)?;
        }
    }
    if let Some(changed) = &mut scope.changed_layers {
        let written = rules.targets.iter().zip(&run.written).filter(|(_, written)| **written);
        changed.extend(written.map(|(target, _)| target.name.clone()));
        changed.sort();
        changed.dedup();
    }
    new_objects.extend(run.store(map, keys));
    let added = map.tilesets.iter().map(|map_tileset| map_tileset.key).filter(|key| !existing_tilesets.contains(key));
    let unused: Vec<_> = added.filter(|key| tilesets::count_uses(map, *key) == 0).collect();
    map.tilesets.retain(|map_tileset| !unused.contains(&map_tileset.key));
    Ok(())
}

/// The state of applying one rule map. The vectors are parallel to its targets.
struct RuleMapRun<'a> {
    rules: &'a RuleMap,
    boundary: MapBoundary,
    seed: u64,
    palette: Vec<Cell>,
    cells: Vec<CellGrid>,
    /// The cells that can be written.
    extents: Vec<CellRect>,
    locked: Vec<bool>,
    written: Vec<bool>,
    /// How many outputs have been applied.
    output_count: u64,
    /// For each of `RuleMap::output_layers`, the value of `output_count` when it was last applied.
    last_applied: Vec<Option<u64>>,
    object_matches: Vec<ObjectMatch<'a>>,
    object_count: u64,
    /// Grows by the output area of each match, for the rule maps that follow.
    covered: &'a mut Region,
    covered_box: CellRect,
}

/// The positions at which one rule is tested.
struct MatchCandidates<'a> {
    rule: &'a Rule,
    corners: CellRect,
    first_step: CellPos,
}

impl<'a> MatchCandidates<'a> {
    fn new(rule: &'a Rule, boundary: MapBoundary, search_bounds: CellRect) -> Self {
        let corners = rule.corners_touching(search_bounds).intersection_unchecked(&boundary.valid_corners(rule));
        // Tiled takes the remainder of the unsigned value, which matters left of and above the origin.
        let remainder = |start: i32, step: i32| (start.cast_unsigned() % step.cast_unsigned()).cast_signed();
        let phase = (corners.min + rule.options.offset).zip(rule.options.step.to_point(), remainder);
        Self { rule, corners, first_step: corners.min + phase }
    }

    fn contains(&self, position: CellPos, region: &Region, filled_bounds: CellRect) -> bool {
        let inputs = CellRect::from_origin_and_size(position, self.rule.input_bounds.size());
        self.rule.options.is_on_step(self.first_step, position)
            && (filled_bounds.contains(position)
                || inputs.y_range().any(|y| region.clip_run(y, inputs.x_range()).next().is_some()))
    }
}

impl<'a> RuleMapRun<'a> {
    /// A locked layer is cleared only if a rule with `IgnoreLock` can write it again.
    fn is_erasable(&self, target: TargetId) -> bool {
        let unlocking_rules = self.rules.enabled_rules().filter(|rule| rule.options.ignore_lock);
        let mut layers = unlocking_rules.flat_map(Rule::outputs).flat_map(|output| &output.layers);
        !self.locked[target]
            || self.rules.options.ignore_lock
            || layers.any(|layer| self.rules.output_layers[*layer].target == target)
    }

    fn delete_under_inputs(
        &mut self,
        map: &mut Map,
        keys: &[Option<LayerKey>],
        region: &Region,
        new_objects: &objects::Selection,
    ) {
        let targets = || self.rules.targets.iter().enumerate();
        let (bounds, cells) = (region.bounds(), &self.cells);
        let input_cells = targets().filter(|(_, target)| target.is_read).flat_map(|(id, _)| {
            let chunks = cells[id].chunk_rects().filter(|chunk| chunk.intersects(&bounds));
            chunks.flat_map(positions).filter(move |position| !cells[id].get(*position).is_empty())
        });
        let erased: Region = input_cells.filter(|position| region.contains(*position)).collect();
        for (id, _) in targets().filter(|(_, target)| target.is_written) {
            if !self.is_erasable(id) {
                continue;
            }
            erased.cells().for_each(|position| self.cells[id].set(position, Cell::EMPTY));
            let layer_objects = keys[id].and_then(|key| map.layer(key)).into_iter().flat_map(|layer| layer.objects());
            let touched = layer_objects.filter(|object| overlaps(&erased, compute_object_cells(map, object)));
            let removed_keys: objects::Selection =
                touched.map(|object| object.key).filter(|key| !new_objects.contains(key)).collect();
            if !removed_keys.is_empty() {
                objects::remove(map, |object| removed_keys.contains(&object.key));
            }
        }
    }

    fn match_all_then_write(&mut self, map: &Map, region: &Region) -> Result<(), FileError> {
        let (rules, boundary, search_bounds, tests) =
            (self.rules, self.boundary, region.bounds(), self.rules.translate_tests(map));
        let candidates: Vec<_> =
            rules.enabled_rules().map(|rule| MatchCandidates::new(rule, boundary, search_bounds)).collect();
        let rows =
            region.runs().map(|(y, run)| CellRect::new(CellPos::new(run.start, y), CellPos::new(run.end, y + 1)));
        let search_areas = partition_into_blocks(rows)
            .into_iter()
            .map(|block| CellRect::new(block.min - rules.max_rule_size, block.max));
        let filled_bounds = find_filled_bounds(region);
        // For each rule that matches in the block, its index and the runs of matching corners.
        let search_block = |block: CellRect| -> Vec<(usize, i32, Range<i32>)> {
            let (window, mut runs) = (SearchWindow::new(rules, &self.cells, &tests, boundary, block), Vec::new());
            for (index, candidates) in candidates.iter().enumerate() {
                window.find_matches(candidates.rule, candidates.corners.intersection_unchecked(&block), |position| {
                    if !candidates.contains(position, region, filled_bounds) {
                        return;
                    }
                    match runs.last_mut() {
                        Some((rule, y, Range { end, .. })) if (*rule, *y, *end) == (index, position.y, position.x) => {
                            *end += 1
                        }
                        _ => runs.push((index, position.y, position.x..position.x + 1)),
                    }
                });
            }
            runs
        };
        let mut runs: Vec<_> =
            partition_into_blocks(search_areas).into_par_iter().flat_map_iter(search_block).collect();
        runs.par_sort_unstable_by_key(|(index, y, run)| (*index, *y, run.start));
        for rule_runs in runs.chunk_by(|a, b| a.0 == b.0) {
            let mut claimed = FxHashSet::default();
            for (index, y, run) in rule_runs {
                run.clone()
                    .try_for_each(|x| self.apply_match(candidates[*index].rule, CellPos::new(x, *y), &mut claimed))?;
            }
        }
        Ok(())
    }

    fn match_and_write_in_order(&mut self, map: &Map, region: &Region) -> Result<(), FileError> {
        let (rules, search_bounds, tests) = (self.rules, region.bounds(), self.rules.translate_tests(map));
        for rule in rules.enabled_rules() {
            let (candidates, mut claimed) =
                (MatchCandidates::new(rule, self.boundary, search_bounds), FxHashSet::default());
            let candidate_corners =
                dilate_region(region, rule.input_bounds.size().to_vector() - CellDelta::one(), CellDelta::zero());
            for position in candidate_corners
                .clipped_to(candidates.corners)
                .cells()
                .filter(|position| rule.options.is_on_step(candidates.first_step, *position))
            {
                let passes = |check: &Check| {
                    let test = &tests[check.test];
                    test.passes(self.cells[test.target].get(self.boundary.read_position(position + check.offset)))
                };
                if rule.inputs.iter().any(|checks| checks.iter().all(passes)) {
                    self.apply_match(rule, position, &mut claimed)?;
                }
            }
        }
        Ok(())
    }

    /// `claimed` holds what this rule has written so far, if it must not overlap itself.
    fn apply_match(
        &mut self,
        rule: &'a Rule,
        position: CellPos,
        claimed: &mut FxHashSet<(TargetId, CellPos)>,
    ) -> Result<(), FileError> {
        let Some(outputs) = rule.choose_outputs(self.seed, self.boundary.write_position(position)) else {
            return Ok(());
        };
        let boundary = self.boundary;
        if rule.options.no_overlap {
            let cells = outputs.clone().flat_map(|output| &output.footprint);
            let footprint = cells.map(|(target, offset)| (*target, boundary.write_position(position + *offset)));
            if footprint.clone().any(|cell| claimed.contains(&cell)) {
                return Ok(());
            }
            claimed.extend(footprint);
        }
        let is_writable = |target: TargetId| rule.options.ignore_lock || !self.locked[target];
        let mut object_groups = Vec::new();
        for output in outputs {
            for write in output.tiles.iter().filter(|write| is_writable(write.target)) {
                let target_position = boundary.write_position(position + write.offset);
                if self.extents[write.target].contains(target_position) {
                    self.cells[write.target].set(target_position, self.palette[write.tile]);
                }
            }
            object_groups.extend(output.objects.iter().filter(|placed| is_writable(placed.target)));
            self.output_count += 1;
            for &layer in &output.layers {
                let target = self.rules.output_layers[layer].target;
                if is_writable(target) {
                    (self.written[target], self.last_applied[layer]) = (true, Some(self.output_count));
                }
            }
        }
        if !object_groups.is_empty() {
            self.object_count += object_groups.iter().map(|group| group.objects.len() as u64).sum::<u64>();
            Limit::PLACED_OBJECTS.check_for_file(&self.rules.path, self.object_count)?;
            self.object_matches.push(ObjectMatch { rule, corner: position, groups: object_groups });
        }
        self.cover_output_area(rule, position);
        Ok(())
    }

    fn cover_output_area(&mut self, rule: &Rule, position: CellPos) {
        let max_rule_size = self.rules.max_rule_size;
        let affected_bounds = CellRect::new(position - max_rule_size, position + max_rule_size)
            .intersection_unchecked(&self.boundary.extent);
        let is_wrapping = self.boundary.border == Border::Wrap && self.covered_box != self.boundary.extent;
        if is_wrapping || !self.covered_box.contains_box(&affected_bounds) {
            let cells =
                rule.output_area.cells().map(|offset| self.boundary.write_position(position + offset.to_vector()));
            for cell in cells.filter(|cell| self.boundary.extent.contains(*cell)) {
                self.covered.add_run(cell.y, cell.x..cell.x + 1);
            }
        }
    }

    /// Returns the objects that were placed.
    fn store(self, map: &mut Map, mut keys: Vec<Option<LayerKey>>) -> objects::Selection {
        for (id, (target, cells)) in self.rules.targets.iter().zip(self.cells).enumerate() {
            if keys[id].is_none() && self.written[id] && (target.is_object_layer || !cells.is_empty()) {
                let kind = if target.is_object_layer {
                    LayerKind::Objects(ObjectLayer::default())
                } else {
                    map.create_empty_tiles()
                };
                keys[id] = Some(layers::add(map, &target.name, kind, None));
            }
            if let Some(tiles) = keys[id].filter(|_| target.is_written).and_then(|key| map.tiles_mut(key)) {
                tiles.cells = cells;
            }
        }
        let applied_layers = self.rules.output_layers.iter().zip(self.last_applied);
        let mut applied_layers: Vec<_> = applied_layers.filter_map(|(layer, last)| Some((layer, last?))).collect();
        applied_layers.sort_by_key(|(_, last)| *last);
        for (output_layer, _) in applied_layers {
            if let Some(layer) = keys[output_layer.target].and_then(|key| map.layer_mut(key)) {
                layer.properties.overlay(&output_layer.properties);
            }
        }
        place_objects(map, self.rules, &keys, &self.object_matches)
    }
}
