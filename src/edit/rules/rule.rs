//! A compiled rule map. Its gids refer to its own tilesets.

use std::{path::PathBuf, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    options::{Border, MapOptions, RuleOptions},
    stable_hash::StableHash,
};
use crate::{
    edit::{Region, tilesets},
    model::{
        Cell, CellDelta, CellPos, CellRect, CellSize, Gid, Map, MapTileset, Object, ObjectKey, Properties, TileRef,
    },
};

/// An index into `RuleMap::targets`.
pub(super) type TargetId = usize;

/// A layer of the working map that rules read or write.
#[derive(Debug)]
pub(super) struct Target {
    pub name: String,
    pub is_object_layer: bool,
    pub is_read: bool,
    pub is_written: bool,
}

/// An output layer of the rule map.
#[derive(Debug)]
pub(super) struct OutputLayer {
    pub target: TargetId,
    /// Copied to the target when a rule that has content on this layer is applied.
    pub properties: Properties,
}

/// One member of an allowed or forbidden set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub cell: Cell,
    /// Flip flags that are not compared.
    pub ignored_bits: u32,
}

impl Pattern {
    pub const EMPTY: Self = Self { cell: Cell::EMPTY, ignored_bits: 0 };
    /// A tile that the map lacks. `Test::passes` clears the flips of an empty cell, so no cell equals it.
    const ABSENT: Self = Self { cell: Cell(!Gid::MAX.0), ignored_bits: 0 };
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Test {
    pub target: TargetId,
    pub allowed: Vec<Pattern>,
    pub forbidden: Vec<Pattern>,
}

impl Test {
    pub fn passes(&self, cell: Cell) -> bool {
        let cell = if cell.is_empty() { Cell::EMPTY } else { cell };
        let is_match = |pattern: &Pattern| (cell.0 ^ pattern.cell.0) & !pattern.ignored_bits == 0;
        (self.allowed.is_empty() || self.allowed.iter().any(is_match)) && !self.forbidden.iter().any(is_match)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Check {
    pub offset: CellDelta,
    /// An index into `RuleMap::tests`.
    pub test: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub target: TargetId,
    pub offset: CellDelta,
    /// An index into `RuleMap::palette`.
    pub tile: usize,
}

#[derive(Debug)]
pub(super) struct PlacedObjects {
    pub target: TargetId,
    /// Positioned relative to the rule's corner.
    pub objects: Vec<Arc<Object>>,
}

#[derive(Debug, Default)]
pub(super) struct Output {
    pub weight: f64,
    pub tiles: Vec<Write>,
    pub objects: Vec<PlacedObjects>,
    /// Indices into `RuleMap::output_layers` of the layers that have content here, special tiles included.
    pub layers: Vec<usize>,
    /// The cells of that content, for `NoOverlappingOutput`.
    pub footprint: Vec<(TargetId, CellDelta)>,
}

/// Offsets are relative to the top left of `input_bounds`.
#[derive(Debug)]
pub(super) struct Rule {
    /// The bounding box of its inputs, in the rule map.
    pub input_bounds: CellRect,
    /// The cells of all its outputs, special tiles included.
    pub output_area: Region,
    /// The enclosing `rule_options` rectangle, whose name is the rule's name and whose class is its group.
    pub options_box: Option<ObjectKey>,
    pub name: String,
    pub group: String,
    /// It matches where every check of any one list passes.
    pub inputs: Vec<Vec<Check>>,
    pub fixed_output: Output,
    pub choices: Vec<Output>,
    pub options: RuleOptions,
    /// A hash of its inputs and outputs that seeds its random choices, so that moving the rule does not change them.
    pub identity: StableHash,
}

impl Rule {
    pub fn label(&self) -> String {
        match self.name.as_str() {
            "" => format!("the rule at {},{}", self.input_bounds.min.x, self.input_bounds.min.y),
            name => format!("the rule {name:?}"),
        }
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        std::iter::once(&self.fixed_output).chain(&self.choices)
    }

    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.outputs().flat_map(|output| &output.tiles)
    }

    /// The outputs of a match at `position`; `None` if the probability test fails.
    pub fn choose_outputs(&self, seed: u64, position: CellPos) -> Option<impl Iterator<Item = &Output> + Clone> {
        let hash = self.identity.with(seed).with_position(position);
        (hash.to_fraction() < self.options.probability).then(|| {
            let mut remaining_weight =
                hash.with(1).to_fraction() * self.choices.iter().map(|choice| choice.weight).sum::<f64>();
            let chosen = self.choices.iter().find(|choice| {
                remaining_weight -= choice.weight;
                remaining_weight < 0.0
            });
            std::iter::once(&self.fixed_output).chain(chosen)
        })
    }

    /// The corner positions at which its inputs overlap `area`.
    pub fn corners_touching(&self, area: CellRect) -> CellRect {
        CellRect::new(area.min - self.input_bounds.size().to_vector() + CellDelta::one(), area.max)
    }
}

#[derive(Debug)]
pub struct RuleMap {
    pub path: PathBuf,
    /// Parts of the file that were ignored, and why.
    pub warnings: Vec<String>,
    pub(super) tilesets: Vec<MapTileset>,
    pub(super) options: MapOptions,
    pub(super) targets: Vec<Target>,
    pub(super) output_layers: Vec<OutputLayer>,
    pub(super) tests: Vec<Test>,
    /// The top left corner of each area that has only inputs or only outputs.
    pub(super) incomplete_rules: Vec<CellPos>,
    /// Every tile that a rule writes. The empty cell erases.
    pub(super) palette: Vec<Cell>,
    pub(super) rules: Vec<Rule>,
    /// A size that contains the inputs and tile outputs of any one rule.
    pub(super) max_rule_size: CellSize,
}

impl RuleMap {
    pub fn tilesets(&self) -> &[MapTileset] {
        &self.tilesets
    }

    pub fn layers_read(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().filter(|target| target.is_read).map(|target| target.name.as_str())
    }

    /// Only the tile layers.
    pub fn layers_written(&self) -> impl Iterator<Item = &str> {
        self.targets
            .iter()
            .filter(|target| target.is_written && !target.is_object_layer)
            .map(|target| target.name.as_str())
    }

    pub(super) fn enabled_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| !rule.options.disabled)
    }

    pub(super) fn effective_border(&self, map: &Map) -> Border {
        if map.grid.infinite || map.grid.size.is_empty() { Border::Empty } else { self.options.border }
    }

    /// The palette in the map's gids. Adds the tilesets that the map lacks.
    pub(super) fn import_palette(&self, map: &mut Map) -> Vec<Cell> {
        let import = tilesets::create_cell_importer_by_id(map, &self.tilesets, self.palette.iter().copied());
        self.palette.iter().copied().map(import).collect()
    }

    /// Whether `rule` matches where every input layer is empty.
    pub(super) fn matches_empty_area(&self, rule: &Rule) -> bool {
        rule.inputs.iter().any(|checks| checks.iter().all(|check| self.tests[check.test].passes(Cell::EMPTY)))
    }

    /// Every tile that a rule tests for or writes.
    pub(super) fn used_tiles(&self) -> impl Iterator<Item = TileRef<'_>> {
        let patterns = self.tests.iter().flat_map(|test| test.allowed.iter().chain(&test.forbidden));
        let cells = patterns.map(|pattern| pattern.cell).chain(self.palette.iter().copied());
        cells.filter_map(|cell| TileRef::find(&self.tilesets, cell))
    }

    /// `tests` in the gids of `map`.
    pub(super) fn translate_tests(&self, map: &Map) -> Vec<Test> {
        let counterparts: FxHashMap<_, _> = self
            .tilesets
            .iter()
            .filter_map(|tileset| Some((tileset.key, tilesets::find_similar(map, tileset)?)))
            .collect();
        let translate_cell = |cell: Cell| {
            let tile = TileRef::find(&self.tilesets, cell)?;
            let counterpart = counterparts.get(&tile.map_tileset.key)?;
            // Where gid ranges overlap, another tileset may shadow the tile.
            Some(counterpart.cell(tile.id, tile.flips))
                .filter(|cell| map.tile(*cell).is_some_and(|resolved| resolved.map_tileset.key == counterpart.key))
        };
        let translate_pattern = |pattern: &Pattern| match translate_cell(pattern.cell) {
            Some(cell) => Pattern { cell, ..*pattern },
            None if pattern.cell.is_empty() => Pattern::EMPTY,
            None => Pattern::ABSENT,
        };
        let translate_test = |test: &Test| Test {
            target: test.target,
            allowed: test.allowed.iter().map(translate_pattern).collect(),
            forbidden: test.forbidden.iter().map(translate_pattern).collect(),
        };
        self.tests.iter().map(translate_test).collect()
    }
}
