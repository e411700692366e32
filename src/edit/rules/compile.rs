//! Compiles a rule map.

use std::{hash::Hash, path::Path, sync::Arc};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::{
    areas::{add_rect, compute_object_cells, find_connected_components, overlaps},
    limits::Limit,
    options::{self, MAP_OPTION_NAMES, MapOptions, RULE_OPTION_NAMES, RuleOptions},
    roles::{LayerRole, MatchTypes, SpecialTile},
    rule::{Check, Output, OutputLayer, Pattern, PlacedObjects, Rule, RuleMap, Target, TargetId, Test, Write},
    search::estimate_window_bytes,
    stable_hash::StableHash,
};
use crate::{
    edit::{Region, objects},
    formats::{Cause, FileError},
    model::{
        Cell, CellDelta, CellGrid, CellPos, CellRect, CellSize, Flips, Gid, LOCKED_PROPERTY, Layer, LayerKind, Map,
        Object, Properties, Shape,
    },
};

const AUTO_EMPTY_NAMES: [&str; 2] = ["AutoEmpty", "StrictEmpty"];
const IGNORABLE_FLIPS: [(&str, Flips); 4] = [
    ("IgnoreHorizontalFlip", Flips::HORIZONTAL),
    ("IgnoreVerticalFlip", Flips::VERTICAL),
    ("IgnoreDiagonalFlip", Flips::DIAGONAL),
    ("IgnoreHexRotate120", Flips::HEX_ROTATION),
];

struct InputLayer<'a> {
    negated: bool,
    auto_empty: bool,
    ignored_bits: u32,
    cells: &'a CellGrid,
}

/// An input layer's condition on one cell.
enum CellCondition {
    Compare(Pattern),
    Special(SpecialTile),
}

struct OutputSource<'a> {
    /// An index into `RuleMap::output_layers`.
    id: usize,
    weight: Option<f64>,
    layer: &'a Layer,
    /// The cells that each of its objects covers.
    object_rects: Vec<CellRect>,
}

/// The input layers of one index, by target.
type InputSet<'a> = IndexMap<TargetId, Vec<InputLayer<'a>>>;

/// A rule map's layers, sorted by role. Inputs and outputs are grouped by the index in their names.
#[derive(Default)]
struct RuleLayers<'a> {
    inputs: IndexMap<&'a str, InputSet<'a>>,
    outputs: IndexMap<&'a str, Vec<OutputSource<'a>>>,
    input_outline: Option<Region>,
    output_outline: Option<Region>,
    option_boxes: Vec<(CellRect, &'a Object)>,
}

impl RuleLayers<'_> {
    fn input_layers(&self) -> impl Iterator<Item = &InputLayer<'_>> {
        self.inputs.values().flat_map(IndexMap::values).flatten()
    }

    fn output_sources(&self) -> impl Iterator<Item = &OutputSource<'_>> {
        self.outputs.values().flatten()
    }

    fn input_area(&self) -> Region {
        let cells = self.input_layers().flat_map(|layer| layer.cells.tiles().map(|(position, _)| position));
        self.input_outline.clone().unwrap_or_else(|| cells.collect())
    }

    fn output_area(&self) -> Region {
        self.output_outline.clone().unwrap_or_else(|| {
            let layers = self.output_sources().filter_map(|source| source.layer.tiles());
            let mut area: Region = layers.flat_map(|tiles| tiles.cells.tiles().map(|(position, _)| position)).collect();
            for rect in self.output_sources().flat_map(|source| &source.object_rects) {
                add_rect(&mut area, *rect);
            }
            area
        })
    }
}

/// The cells that the tiles and objects of the rules cover. Counting stops just past the limit.
fn count_rule_cells(map: &Map) -> u64 {
    let is_rule_layer = |layer: &&Arc<Layer>| {
        matches!(
            LayerRole::parse(&layer.name),
            Some(LayerRole::Input { .. } | LayerRole::Output { .. } | LayerRole::Outline { .. })
        )
    };
    let layers = || map.all_layers().filter(is_rule_layer);
    let tiles = layers().filter_map(|layer| layer.tiles()).flat_map(|tiles| tiles.cells.tiles());
    let tile_count = tiles.take(Limit::RULE_CELLS.max as usize + 1).count() as u64;
    let object_rects = layers().flat_map(|layer| layer.objects()).map(|object| compute_object_cells(map, object));
    object_rects.map(|rect| rect.size().to_u64().area()).fold(tile_count, u64::saturating_add)
}

/// Removes duplicates, preserving the order of first appearance.
pub(super) fn collect_distinct<T: Eq + Hash>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.collect::<IndexSet<T>>().into_iter().collect()
}

fn intern<T: Clone + Eq + Hash>(list: &mut Vec<T>, indices: &mut FxHashMap<T, usize>, value: T) -> usize {
    *indices.entry(value).or_insert_with_key(|value| {
        list.push(value.clone());
        list.len() - 1
    })
}

struct Compiler<'a> {
    map: &'a Map,
    match_types: &'a MatchTypes,
    result: RuleMap,
    pattern_count: u64,
    target_ids: FxHashMap<(&'a str, bool), TargetId>,
    test_indices: FxHashMap<Test, usize>,
    palette_indices: FxHashMap<Cell, usize>,
}

impl RuleMap {
    /// `path` is used in error messages.
    pub fn compile(map: &Map, path: &Path) -> Result<Self, FileError> {
        Self::compile_with(map, path, &MatchTypes::default())
    }

    pub(super) fn compile_with(map: &Map, path: &Path, match_types: &MatchTypes) -> Result<Self, FileError> {
        Limit::RULE_CELLS.check_for_file(path, count_rule_cells(map))?;
        let result = Self {
            path: path.to_owned(),
            warnings: Vec::new(),
            tilesets: map.tilesets.clone(),
            options: MapOptions::read(&Default::default(), false, &mut Vec::new()),
            targets: Vec::new(),
            output_layers: Vec::new(),
            tests: Vec::new(),
            incomplete_rules: Vec::new(),
            palette: Vec::new(),
            rules: Vec::new(),
            max_rule_size: CellSize::splat(1),
        };
        let mut compiler = Compiler {
            map,
            match_types,
            result,
            pattern_count: 0,
            target_ids: Default::default(),
            test_indices: Default::default(),
            palette_indices: Default::default(),
        };
        let rule_layers = compiler.classify_layers();
        let reject = |reason: String| Err(FileError::new(path, Cause::Invalid(reason)));
        if rule_layers.inputs.is_empty() || rule_layers.outputs.is_empty() {
            let missing_role = if rule_layers.inputs.is_empty() { "input" } else { "output" };
            return reject(format!("it is not a rule map: it has no layer named {missing_role}_<layer name>"));
        }
        if let Some(file) = map
            .tilesets
            .iter()
            .filter(|map_tileset| map_tileset.is_missing)
            .find_map(|map_tileset| map_tileset.file.as_ref())
        {
            return reject(format!("its tileset {} cannot be read", file.path().display()));
        }
        compiler.compile_rules(&rule_layers).map_err(|cause| FileError::new(path, cause))?;
        Limit::SEARCH_BYTES.check_for_file(path, estimate_window_bytes(&compiler.result))?;
        Ok(compiler.result)
    }
}

impl<'a> Compiler<'a> {
    fn intern_target(&mut self, name: &'a str, is_object_layer: bool) -> TargetId {
        let targets = &mut self.result.targets;
        *self.target_ids.entry((name, is_object_layer)).or_insert_with(|| {
            targets.push(Target { name: name.to_owned(), is_object_layer, is_read: false, is_written: false });
            targets.len() - 1
        })
    }

    fn warn_of_unknown_options(&mut self, properties: &Properties, known_names: &[&[&str]], owner: &str) {
        let names = options::unknown_names(properties, known_names);
        self.result.warnings.extend(names.map(|name| format!("the unknown option {name:?} of {owner} is ignored")));
    }

    fn read_input_layer(&mut self, layer: &Layer, negated: bool, cells: &'a CellGrid) -> InputLayer<'a> {
        let known_names: [&[&str]; 2] = [&AUTO_EMPTY_NAMES, &IGNORABLE_FLIPS.map(|(name, _)| name)];
        self.warn_of_unknown_options(&layer.properties, &known_names, &format!("layer {:?}", layer.name));
        let is_enabled = |name| options::read_flag(&layer.properties, name) == Some(true);
        let ignored =
            IGNORABLE_FLIPS.iter().fold(Flips::NONE, |flips, (name, flip)| flips.with(*flip, is_enabled(name)));
        let auto_empty = AUTO_EMPTY_NAMES.into_iter().any(is_enabled);
        InputLayer { negated, auto_empty, ignored_bits: Cell::new(Gid(0), ignored).0, cells }
    }

    fn read_output_layer(&mut self, layer: &'a Layer, target: TargetId) -> OutputSource<'a> {
        let copied = layer.properties.iter().filter(|(name, _)| !name.eq_ignore_ascii_case("Probability"));
        let properties = copied.map(|(name, value)| (name.to_owned(), value.clone())).collect();
        self.result.output_layers.push(OutputLayer { target, properties });
        OutputSource {
            id: self.result.output_layers.len() - 1,
            weight: options::read_number(&layer.properties, "Probability", &mut self.result.warnings),
            layer,
            object_rects: layer.objects().iter().map(|object| compute_object_cells(self.map, object)).collect(),
        }
    }

    fn classify_layers(&mut self) -> RuleLayers<'a> {
        let mut rule_layers = RuleLayers::default();
        for layer in self.map.all_layers() {
            match (LayerRole::parse(&layer.name), &layer.kind) {
                (Some(LayerRole::Input { negated, index, target }), LayerKind::Tiles(tiles)) => {
                    let target = self.intern_target(target, false);
                    self.result.targets[target].is_read = true;
                    let input = self.read_input_layer(layer, negated, &tiles.cells);
                    rule_layers.inputs.entry(index).or_default().entry(target).or_default().push(input);
                }
                (Some(LayerRole::Output { index, target }), LayerKind::Tiles(_) | LayerKind::Objects(_)) => {
                    let target = self.intern_target(target, layer.tiles().is_none());
                    self.result.targets[target].is_written = true;
                    rule_layers.outputs.entry(index).or_default().push(self.read_output_layer(layer, target));
                }
                (Some(LayerRole::Outline { input, output }), LayerKind::Tiles(tiles)) => {
                    let outlines = [(input, &mut rule_layers.input_outline), (output, &mut rule_layers.output_outline)];
                    for (_, outline) in outlines.into_iter().filter(|(applies, _)| *applies) {
                        let outline = outline.get_or_insert_default();
                        for (position, _) in tiles.cells.tiles() {
                            outline.add_run(position.y, position.x..position.x + 1);
                        }
                    }
                }
                (Some(LayerRole::Options), LayerKind::Objects(options_layer)) => {
                    for object in options_layer.objects.iter() {
                        let label = format!("object {} of {}", object.id.0, layer.name);
                        if *object.shape() == Shape::Rectangle && !object.is_tile() && object.rotation().0 == 0.0 {
                            let known_names: [&[&str]; 2] = [&RULE_OPTION_NAMES, &[LOCKED_PROPERTY]];
                            self.warn_of_unknown_options(&object.properties, &known_names, &label);
                            rule_layers.option_boxes.push((compute_object_cells(self.map, object), object));
                        } else {
                            let warning = format!("{label} is ignored: only unrotated rectangles define options");
                            self.result.warnings.push(warning);
                        }
                    }
                }
                (Some(LayerRole::Comment), _) | (_, LayerKind::Group(_) | LayerKind::Image(_)) => {}
                _ => self.result.warnings.push(format!(
                    "layer {:?} is ignored: its name and kind make it neither an input nor an output",
                    layer.name
                )),
            }
        }
        rule_layers
    }

    fn compile_rules(&mut self, rule_layers: &RuleLayers) -> Result<(), Cause> {
        let known_names: [&[&str]; 3] =
            [&MAP_OPTION_NAMES, &RULE_OPTION_NAMES, &[super::seed_aliases::SEED_ALIASES_PROPERTY]];
        self.warn_of_unknown_options(&self.map.properties, &known_names, "the map");
        let (map, warnings) = (self.map, &mut self.result.warnings);
        self.result.options = MapOptions::read(&map.properties, rule_layers.input_outline.is_some(), warnings);
        let no_overlap = options::read_flag(&map.properties, "NoOverlappingRules").unwrap_or(false);
        let defaults = RuleOptions { no_overlap, ..RuleOptions::default() }.overridden_by(&map.properties, warnings);
        let (input_area, output_area) = (rule_layers.input_area(), rule_layers.output_area());
        let area = input_area.union(&output_area);
        let layer_count = rule_layers.input_layers().count() + rule_layers.output_sources().count();
        Limit::LAYER_VISITS.check(area.area() * layer_count as u64)?;
        let components = find_connected_components(&area);
        let output_object_count: usize = rule_layers.output_sources().map(|source| source.object_rects.len()).sum();
        Limit::OBJECT_VISITS
            .check(components.len() as u64 * (output_object_count + rule_layers.option_boxes.len()) as u64)?;
        for component in components {
            let (inputs, outputs) = (component.intersection(&input_area), component.intersection(&output_area));
            let bounds = component.bounds();
            if inputs.is_empty() || outputs.is_empty() {
                self.result.incomplete_rules.push(bounds.min);
                continue;
            }
            Limit::RULE_SIDE.check(bounds.width().max(bounds.height()) as u64)?;
            let mut rule = self.compile_rule(rule_layers, &inputs, &outputs)?;
            rule.options = defaults;
            for (_, object) in rule_layers.option_boxes.iter().filter(|(rect, _)| rect.contains_box(&bounds)) {
                // An object may cover many rules; its warnings are reported once, below.
                rule.options = rule.options.overridden_by(&object.properties, &mut Vec::new());
                rule.options_box = Some(object.key);
                object.name().clone_into(&mut rule.name);
                object.class().clone_into(&mut rule.group);
            }
            self.result.max_rule_size = self.result.max_rule_size.max(bounds.size());
            self.result.rules.push(rule);
        }
        for (_, object) in &rule_layers.option_boxes {
            defaults.overridden_by(&object.properties, &mut self.result.warnings);
        }
        Ok(())
    }

    fn compile_rule(
        &mut self,
        rule_layers: &RuleLayers,
        input_area: &Region,
        output_area: &Region,
    ) -> Result<Rule, Cause> {
        let (input_bounds, is_legacy) = (input_area.bounds(), rule_layers.input_outline.is_some());
        let inputs =
            rule_layers.inputs.values().filter_map(|set| self.compile_checks(set, input_area, is_legacy).transpose());
        let inputs = inputs.collect::<Result<_, _>>()?;
        let (mut fixed_output, mut choices) = (Output::default(), Vec::new());
        for (index, sources) in &rule_layers.outputs {
            let output = self.compile_output(sources, output_area, input_bounds.min);
            if index.is_empty() && !is_legacy {
                fixed_output = output;
            } else if is_legacy || !output.layers.is_empty() {
                choices.push(output);
            }
        }
        let (name, group, options, identity) = Default::default();
        let output_area = output_area.translated(-input_bounds.min.to_vector());
        let mut rule = Rule {
            input_bounds,
            output_area,
            options_box: None,
            name,
            group,
            inputs,
            fixed_output,
            choices,
            options,
            identity,
        };
        let current_hash = self.hash_rule(&rule);
        rule.identity =
            super::seed_aliases::find_original_seed(&self.map.properties, current_hash).unwrap_or(current_hash);
        Ok(rule)
    }

    /// Sums the cell hashes, so that the order of layers does not matter.
    fn hash_rule(&self, rule: &Rule) -> StableHash {
        let hash_cell = |kind: u64, offset: CellDelta, cell| {
            StableHash(kind).with_position(offset.to_point()).with_tile(self.map.tile(cell)).0
        };
        let tested = rule.inputs.iter().flatten().flat_map(|check| {
            let test = &self.result.tests[check.test];
            let sets = [(1, &test.allowed), (2, &test.forbidden)].into_iter();
            sets.flat_map(move |(kind, set)| set.iter().map(move |pattern| hash_cell(kind, check.offset, pattern.cell)))
        });
        let written = rule.writes().map(|write| hash_cell(3, write.offset, self.result.palette[write.tile]));
        StableHash(tested.chain(written).fold(0, u64::wrapping_add))
    }

    /// `None` when the index has neither a test nor an Ignore tile for this rule.
    fn compile_checks(&mut self, set: &InputSet, area: &Region, is_legacy: bool) -> Result<Option<Vec<Check>>, Cause> {
        let (map, match_types, corner) = (self.map, self.match_types, area.bounds().min);
        let (mut checks, mut has_ignore) = (Vec::new(), false);
        for (&target, layers) in set {
            // The patterns that Other excludes. The empty cells of an AutoEmpty layer do not count.
            let used_patterns = std::cell::LazyCell::new(|| {
                let cells = area.cells().flat_map(|position| layers.iter().map(move |layer| (layer, position)));
                let tiles = cells.filter(|(layer, position)| !layer.negated && !layer.cells.get(*position).is_empty());
                collect_distinct(tiles.filter_map(|(layer, position)| {
                    match layer.condition_at(map, match_types, position)? {
                        CellCondition::Compare(pattern) => Some(pattern),
                        CellCondition::Special(_) => None,
                    }
                }))
            });
            let empty_means_other = is_legacy && layers.iter().all(|layer| !layer.negated);
            for position in area.cells() {
                // Allowed, then forbidden.
                let mut sets = [Vec::new(), Vec::new()];
                let mut swapped = false;
                for layer in layers {
                    let (same, opposite) = (usize::from(layer.negated), usize::from(!layer.negated));
                    match layer.condition_at(map, match_types, position) {
                        Some(CellCondition::Compare(pattern)) => sets[same].push(pattern),
                        Some(CellCondition::Special(SpecialTile::NonEmpty)) => sets[opposite].push(Pattern::EMPTY),
                        Some(CellCondition::Special(SpecialTile::Other)) => {
                            Limit::PATTERNS.check((sets[opposite].len() + used_patterns.len()) as u64)?;
                            sets[opposite].extend(used_patterns.iter());
                        }
                        Some(CellCondition::Special(SpecialTile::Negate)) => swapped = true,
                        Some(CellCondition::Special(SpecialTile::Ignore)) => has_ignore = true,
                        Some(CellCondition::Special(SpecialTile::Empty)) | None => {}
                    }
                }
                if empty_means_other && sets[0].is_empty() {
                    sets[1].extend(used_patterns.iter().chain([&Pattern::EMPTY]));
                }
                sets.rotate_left(usize::from(swapped));
                let [allowed, forbidden] = sets;
                self.pattern_count += (allowed.len() + forbidden.len()) as u64;
                Limit::PATTERNS.check(self.pattern_count)?;
                if !(allowed.is_empty() && forbidden.is_empty()) {
                    let test =
                        intern(&mut self.result.tests, &mut self.test_indices, Test { target, allowed, forbidden });
                    checks.push(Check { offset: position - corner, test });
                }
            }
        }
        Ok((has_ignore || !checks.is_empty()).then_some(checks))
    }

    fn compile_output(&mut self, sources: &[OutputSource], area: &Region, corner: CellPos) -> Output {
        let (map, step) = (self.map, self.map.grid.object_cell_size());
        let mut output = Output { weight: 1.0, ..Output::default() };
        for OutputSource { id, weight, layer, object_rects } in sources {
            let (target, previous_cell_count) = (self.result.output_layers[*id].target, output.footprint.len());
            output.weight = weight.unwrap_or(output.weight).max(0.0);
            let cells = layer
                .tiles()
                .into_iter()
                .flat_map(|tiles| area.cells().map(|position| (position, tiles.cells.get(position))));
            for (position, cell) in cells.filter(|(_, cell)| !cell.is_empty()) {
                output.footprint.push((target, position - corner));
                let cell = match SpecialTile::from_cell(map, self.match_types, cell) {
                    None => cell,
                    Some(SpecialTile::Empty) => Cell::EMPTY,
                    Some(_) => continue,
                };
                let tile = intern(&mut self.result.palette, &mut self.palette_indices, cell);
                output.tiles.push(Write { target, offset: position - corner, tile });
            }
            let mut placed = PlacedObjects { target, objects: Vec::new() };
            for (object, rect) in layer.objects().iter().zip(object_rects).filter(|(_, rect)| overlaps(area, **rect)) {
                let mut object = Object::clone(object);
                let to_rule_origin =
                    euclid::vec2(-f64::from(corner.x) * step.width, -f64::from(corner.y) * step.height);
                objects::translate_by(&mut object, to_rule_origin);
                // Adding it to the palette imports its tileset into the map before any gid is computed.
                if let Some(cell) = object.cell {
                    intern(&mut self.result.palette, &mut self.palette_indices, cell);
                }
                placed.objects.push(Arc::new(object));
                output.footprint.extend(area.clipped_to(*rect).cells().map(|position| (target, position - corner)));
            }
            output.objects.extend((!placed.objects.is_empty()).then_some(placed));
            output.layers.extend((output.footprint.len() > previous_cell_count).then_some(*id));
        }
        output
    }
}

impl InputLayer<'_> {
    fn condition_at(&self, map: &Map, match_types: &MatchTypes, position: CellPos) -> Option<CellCondition> {
        let cell = self.cells.get(position);
        if cell.is_empty() {
            return self.auto_empty.then_some(CellCondition::Compare(Pattern::EMPTY));
        }
        Some(match SpecialTile::from_cell(map, match_types, cell) {
            Some(SpecialTile::Empty) => CellCondition::Compare(Pattern::EMPTY),
            Some(special) => CellCondition::Special(special),
            None => CellCondition::Compare(Pattern { cell, ignored_bits: self.ignored_bits }),
        })
    }
}
