//! The validated rules of one live layer, and the generation of its cells.

use std::sync::Arc;

use rayon::prelude::*;

use super::{LiveContext, LiveSettings, is_live, reconcile::compute_checksum};
use crate::{
    edit::{
        Region,
        rules::{
            Border, RuleMap,
            compile::collect_distinct,
            rule::{Rule, TargetId},
            search::{MapBoundary, SearchWindow, collect_target_cells, find_layer_by_name, partition_into_blocks},
        },
    },
    formats::{Cause, FileError},
    model::{Cell, CellGrid, CellRect, CellSize, Layer, LayerKey, Map, positions},
};

/// Bounds the buffers of `UpdatePlan::generate` to 64 MiB.
const BLOCKS_PER_BATCH: usize = 1024;

/// A rule map, and which of its outputs is the live layer.
struct RuleBinding {
    rules: Arc<RuleMap>,
    target: TargetId,
}

impl RuleBinding {
    fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.enabled_rules().filter(|rule| rule.writes().any(|write| write.target == self.target))
    }

    fn sources(&self) -> Vec<String> {
        let checks = self.rules().flat_map(|rule| rule.inputs.iter().flatten());
        let targets = collect_distinct(checks.map(|check| self.rules.tests[check.test].target));
        targets.into_iter().map(|target| self.rules.targets[target].name.clone()).collect()
    }

    /// Returns the reason, if any, that the result would depend on more than the source, the rules and the seed.
    fn find_violation(&self, map: &Map, layer: &Layer) -> Option<String> {
        if self.rules.options.in_order {
            return Some("the option MatchInOrder is order-dependent and not supported in live rules".into());
        }
        let check_rule = |rule: &Rule| {
            let reason = if rule.options.no_overlap {
                "has the option NoOverlappingOutput, which is order-dependent and not supported in live rules"
            } else if rule.outputs().any(|output| !output.objects.is_empty()) {
                "places objects, which is not supported in live rules"
            } else if map.grid.infinite && self.rules.matches_empty_area(rule) {
                "matches where nothing is painted, so it would fill an infinite map"
            } else {
                return None;
            };
            Some(format!("{} {reason}", rule.label()))
        };
        let check_source = |name: String| {
            let Some(source) = find_layer_by_name(map, &name, false) else {
                return Some(format!("it reads the tile layer {name:?}, which the map lacks"));
            };
            let is_earlier = map
                .all_layers()
                .take_while(|candidate| candidate.key != layer.key)
                .any(|candidate| candidate.key == source.key);
            (is_live(source) && !is_earlier).then(|| {
                format!("it reads the live layer {name:?}, and live rules may read only live layers below their own")
            })
        };
        self.rules().find_map(check_rule).or_else(|| self.sources().into_iter().find_map(check_source))
    }

    /// Writes the rule outputs to `cells`, which has one row-major buffer for each of `blocks`.
    fn paint(&self, map: &mut Map, seed: u64, blocks: &[CellRect], cells: &mut [Vec<Cell>]) {
        let (rules, palette) = (&*self.rules, self.rules.import_palette(map));
        let (layers, tests, boundary) =
            (collect_target_cells(rules, map), rules.translate_tests(map), MapBoundary::new(rules, map));
        let paint_block = |(block, cells): (&CellRect, &mut Vec<Cell>)| {
            let search_area = block.inflate(rules.max_rule_size.width - 1, rules.max_rule_size.height - 1);
            let window = SearchWindow::new(rules, &layers, &tests, boundary, search_area);
            for rule in self.rules() {
                // A wrapping map is searched as an infinite repetition of itself.
                let corners = if boundary.border == Border::Wrap {
                    search_area
                } else {
                    search_area.intersection_unchecked(&boundary.valid_corners(rule))
                };
                window.find_matches(rule, corners, |position| {
                    let wrapped_position = boundary.write_position(position);
                    let is_on_step = rule.options.is_on_step(rule.options.offset.to_point(), wrapped_position);
                    for output in
                        is_on_step.then(|| rule.choose_outputs(seed, wrapped_position)).flatten().into_iter().flatten()
                    {
                        for write in output.tiles.iter().filter(|write| write.target == self.target) {
                            if block.contains(position + write.offset) {
                                let local_offset = position + write.offset - block.min;
                                cells[(local_offset.y * block.width() + local_offset.x) as usize] = palette[write.tile];
                            }
                        }
                    }
                });
            }
        };
        // Waking other threads costs more than a brush stroke does.
        blocks.par_iter().zip(cells).with_min_len(4).for_each(paint_block);
    }
}

pub(super) struct UpdatePlan {
    pub layer: LayerKey,
    pub settings: LiveSettings,
    /// The names of the layers that the rules read.
    pub sources: Vec<String>,
    bindings: Vec<RuleBinding>,
    /// The cells that are in both the map and the layer.
    extent: CellRect,
}

impl UpdatePlan {
    pub fn new(map: &Map, layer: &Layer, context: &mut LiveContext) -> Result<Self, FileError> {
        let invalid = |path, reason| FileError::new(path, Cause::Invalid(reason));
        let settings = LiveSettings::from_layer(layer).map_err(|error| invalid(context.map_path, error.to_string()))?;
        let settings = settings.ok_or_else(|| invalid(context.map_path, "the layer is not a live layer".into()))?;
        let rule_maps = context.library.load_rules(settings.rules.path(), context.map_path)?;
        let outputs = || {
            let targets = rule_maps
                .iter()
                .flat_map(|rules| rules.targets.iter().enumerate().map(move |indexed_target| (rules, indexed_target)));
            targets.filter(|(_, (_, target))| target.is_written && !target.is_object_layer)
        };
        // Rules with one output layer apply whatever the live layer's name, so it can be renamed.
        let name = match collect_distinct(outputs().map(|(_, (_, target))| &target.name))[..] {
            [only_name] => only_name,
            _ => &layer.name,
        };
        let bindings = outputs().filter(|(_, (_, target))| target.name == *name);
        let bindings: Vec<_> =
            bindings.map(|(rules, (target, _))| RuleBinding { rules: Arc::clone(rules), target }).collect();
        if bindings.is_empty() {
            return Err(invalid(settings.rules.path(), format!("it has no tile layer named output_{name}")));
        }
        if let Some((binding, reason)) =
            bindings.iter().find_map(|binding| Some((binding, binding.find_violation(map, layer)?)))
        {
            return Err(invalid(&binding.rules.path, reason));
        }
        let layer_extent = layer.tiles().map(|tiles| map.layer_extent(tiles)).unwrap_or_default();
        let extent = layer_extent.intersection_unchecked(&MapBoundary::extent_of(map));
        Ok(Self {
            extent,
            layer: layer.key,
            sources: collect_distinct(bindings.iter().flat_map(RuleBinding::sources)),
            settings,
            bindings,
        })
    }

    /// The cells whose result can depend on those in `changed`.
    pub fn find_affected_areas(&self, changed: CellRect, map: &Map) -> Vec<CellRect> {
        let max_rule_size = self
            .bindings
            .iter()
            .fold(CellSize::splat(1), |max_rule_size, binding| max_rule_size.max(binding.rules.max_rule_size));
        let wrap_count =
            i32::from(self.bindings.iter().any(|binding| binding.rules.effective_border(map) == Border::Wrap));
        let search_area = changed.inflate(max_rule_size.width - 1, max_rule_size.height - 1);
        let copies =
            positions(CellRect::new((-wrap_count, -wrap_count).into(), (wrap_count + 1, wrap_count + 1).into()));
        let copies = copies
            .map(|wrap_offset| search_area.translate(wrap_offset.to_vector().component_mul(map.grid.size.to_vector())));
        copies.filter_map(|copy| copy.intersection(&self.extent)).collect()
    }

    pub fn cells(&self, map: &Map) -> CellGrid {
        map.layer(self.layer).and_then(|layer| layer.tiles()).map(|tiles| tiles.cells.clone()).unwrap_or_default()
    }

    /// Blocks that cover every existing cell of the layer and every cell that the rules could write.
    pub fn covering_blocks(&self, map: &Map) -> Vec<CellRect> {
        if !map.grid.infinite {
            return partition_into_blocks([self.extent]);
        }
        let sources = self.sources.iter().filter_map(|name| find_layer_by_name(map, name, false)?.tiles());
        let affected_areas =
            sources.flat_map(|tiles| tiles.cells.chunk_rects()).flat_map(|chunk| self.find_affected_areas(chunk, map));
        partition_into_blocks(affected_areas.chain(self.cells(map).chunk_rects()))
    }

    /// Returns the layer's cells with `blocks` regenerated, except for the cells in `overrides`.
    pub fn generate(&self, map: &mut Map, blocks: &[CellRect], overrides: &Region) -> CellGrid {
        // Adding a tileset can renumber others, so all are added before any cell is generated.
        self.bindings.iter().for_each(|binding| drop(binding.rules.import_palette(map)));
        let mut cells = self.cells(map);
        for batch in blocks.chunks(BLOCKS_PER_BATCH) {
            let mut generated: Vec<_> = batch.iter().map(|block| vec![Cell::EMPTY; block.area() as usize]).collect();
            self.bindings
                .iter()
                .for_each(|binding| binding.paint(map, self.settings.seed as u64, batch, &mut generated));
            for (block, generated) in batch.iter().zip(&mut generated) {
                for position in overrides.clipped_to(*block).cells() {
                    let local_offset = position - block.min;
                    generated[(local_offset.y * block.width() + local_offset.x) as usize] = cells.get(position);
                }
                cells.write_rect(*block, generated);
            }
        }
        cells
    }

    pub fn store(&self, map: &mut Map, cells: CellGrid, settings: &LiveSettings) {
        if (cells != self.cells(map) || *settings != self.settings)
            && let Some(layer) = map.layer_mut(self.layer)
        {
            settings.write_to(layer);
            if let Some(tiles) = layer.tiles_mut() {
                tiles.cells = cells;
            }
        }
    }

    pub fn recompute(&self, map: &mut Map) {
        self.recompute_with_overrides(map, self.settings.overrides.clone());
    }

    pub fn recompute_with_overrides(&self, map: &mut Map, overrides: Region) {
        let all_blocks = self.covering_blocks(map);
        let cells = self.generate(map, &all_blocks, &overrides);
        let checksum = compute_checksum(map, &cells, &all_blocks, &overrides);
        self.store(map, cells, &LiveSettings { overrides, checksum, ..self.settings.clone() });
    }
}
