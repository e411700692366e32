//! Converts a `RuleSheet` to a rule map: a band of rows for each rule, with its mirrored variants beside and below it.

use std::sync::Arc;

use strum::VariantArray;

use super::{Condition, PatternRule, RuleOptions, RuleSheet};
use crate::{
    edit::{
        layers, objects,
        rules::{
            Border,
            library::load_special_tiles,
            options::RULE_OPTION_NAMES,
            roles::{LayerRole, OPTIONS_LAYER, SpecialTile},
            search::find_layer_by_name,
        },
        tilesets,
    },
    formats::FileError,
    model::{
        Cell, CellDelta, CellGrid, CellPos, CellRect, CellSize, Flips, LayerKind, Map, Object, ObjectLayer, TileId,
        Value, positions,
    },
};

/// The built-in Ignore and Empty tiles, as cells of `map`.
fn import_special_cells(map: &mut Map) -> Result<[Cell; 2], FileError> {
    let (file, tileset) = load_special_tiles()?;
    let key = tilesets::add(map, Some(file), tileset);
    let cell = |special| {
        map.tileset(key).map_or(Cell::EMPTY, |map_tileset| map_tileset.cell(TileId(special as u32), Flips::NONE))
    };
    Ok([SpecialTile::Ignore, SpecialTile::Empty].map(cell))
}

struct RuleLayerBuilder {
    ignore: Cell,
    empty: Cell,
    layers: Vec<(String, CellGrid)>,
}

impl RuleLayerBuilder {
    fn set_cell(&mut self, layer: String, position: CellPos, cell: Cell) {
        let index = self.layers.iter().position(|(name, _)| *name == layer).unwrap_or(self.layers.len());
        if index == self.layers.len() {
            self.layers.push((layer, CellGrid::default()));
        }
        self.layers[index].1.set(position, if cell.is_empty() { self.empty } else { cell });
    }

    fn add_rule(&mut self, rule: &PatternRule, corner: CellPos) {
        let PatternRule { input_layer: reads, output_layer: writes, .. } = rule;
        for position in positions(CellRect::from_size(rule.size)) {
            let (layer, cell) = match rule.conditions.get(position) {
                Some(Condition::Is(cell)) => ("input", cell),
                Some(Condition::IsNot(cell)) => ("inputnot", cell),
                None => ("input", self.ignore),
            };
            self.set_cell(format!("{layer}_{reads}"), corner + position.to_vector(), cell);
        }
        // A rule without any output would not be compiled.
        let empty_output = vec![(rule.center(), self.ignore)];
        if rule.outputs.is_empty() {
            self.set_cell(format!("output_{writes}"), corner + rule.center().to_vector(), self.ignore);
        }
        for (output, number) in rule.outputs.iter().zip(1..) {
            let tiles = Some(output.iter().collect::<Vec<_>>()).filter(|tiles| !tiles.is_empty());
            for (position, cell) in tiles.unwrap_or_else(|| empty_output.clone()) {
                self.set_cell(format!("output{number}_{writes}"), corner + position.to_vector(), cell);
            }
        }
    }
}

impl RuleSheet {
    /// Layers and objects keep their ids, so saving over the old file changes only what was edited.
    pub fn to_map(&self) -> Result<Map, FileError> {
        let mut map = self.base.clone();
        let [ignore, empty] = import_special_cells(&mut map)?;
        let mut builder = RuleLayerBuilder { ignore, empty, layers: Vec::new() };
        let (mut size, mut bands) = (CellSize::splat(1), Vec::new());
        for rule in &self.rules {
            let (corner, pitch) = (CellPos::new(1, size.height), rule.size.to_vector() + CellDelta::one());
            let copies = CellSize::new(1 + i32::from(rule.flip_x), 1 + i32::from(rule.flip_y));
            for (variant, copy) in rule.variants().iter().zip(positions(CellRect::from_size(copies))) {
                builder.add_rule(variant, corner + copy.to_vector().component_mul(pitch));
            }
            let end = corner + copies.to_vector().component_mul(pitch);
            bands.push((rule, CellRect::new(corner, end - CellDelta::one())));
            size = size.max(end.to_vector().to_size());
        }
        (map.grid.size, map.grid.infinite) = (size, false);
        store_tiles(&mut map, builder.layers);
        store_options(&mut map, &bands);
        // The sheet sets these options on each rule instead.
        let rule_defaults = || RULE_OPTION_NAMES.into_iter().chain(["NoOverlappingRules"]);
        let replaced = || Border::VARIANTS.iter().filter_map(|border| border.option_name()).chain(rule_defaults());
        let is_retained = |name: &str| !replaced().any(|option| option.eq_ignore_ascii_case(name));
        let retained_properties = map.properties.iter().filter(|(name, _)| is_retained(name));
        map.properties = retained_properties.map(|(name, value)| (name.to_owned(), value.clone())).collect();
        if let Some(option) = self.border.option_name() {
            map.properties.set(option, Value::Bool(true));
        }
        Ok(map)
    }
}

fn store_tiles(map: &mut Map, mut rule_layers: Vec<(String, CellGrid)>) {
    let (size, has_rules, mut unused) = (map.grid.size, !rule_layers.is_empty(), Vec::new());
    map.edit_layers(|layer| {
        if !matches!(LayerRole::parse(&layer.name), Some(LayerRole::Input { .. } | LayerRole::Output { .. })) {
            return;
        }
        let cells =
            rule_layers.iter().position(|(name, _)| *name == layer.name).map(|index| rule_layers.remove(index).1);
        // With no rules, the empty layers still record the input and output layer names.
        unused.extend((cells.is_none() && has_rules).then_some(layer.key));
        let expanded_options = ["Probability", "AutoEmpty", "StrictEmpty"];
        let retained_properties = layer
            .properties
            .iter()
            .filter(|(name, _)| !expanded_options.iter().any(|option| option.eq_ignore_ascii_case(name)));
        layer.properties = retained_properties.map(|(name, value)| (name.to_owned(), value.clone())).collect();
        if let Some(tiles) = layer.tiles_mut() {
            (tiles.size, tiles.cells) = (size, cells.unwrap_or_default());
        }
    });
    for key in unused {
        layers::remove(map, key);
    }
    for (name, cells) in rule_layers {
        let key = layers::add(map, &name, map.create_empty_tiles(), None);
        if let Some(tiles) = map.tiles_mut(key) {
            tiles.cells = cells;
        }
    }
    // Choices are numbered in the order of their layers, and a seed's result follows that order.
    map.layers.sort_by_key(|layer| match LayerRole::parse(&layer.name) {
        Some(LayerRole::Input { .. }) => (0, 0),
        Some(LayerRole::Output { index, .. }) => (1, index.parse().unwrap_or(0)),
        _ => (2, 0),
    });
}

fn store_options(map: &mut Map, bands: &[(&PatternRule, CellRect)]) {
    let existing_key = find_layer_by_name(map, OPTIONS_LAYER, true).map(|layer| layer.key);
    let key = existing_key
        .unwrap_or_else(|| layers::add(map, OPTIONS_LAYER, LayerKind::Objects(ObjectLayer::default()), None));
    let old_objects = map.layer(key).map(|layer| layer.objects().to_vec()).unwrap_or_default();
    let options_layers = map.all_layers().filter(|layer| LayerRole::parse(&layer.name) == Some(LayerRole::Options));
    let replaced: objects::Selection =
        options_layers.flat_map(|layer| layer.objects()).map(|object| object.key).collect();
    objects::remove(map, |object| replaced.contains(&object.key));
    let step = map.grid.object_cell_size();
    let text = |non_empty: &String| Some(non_empty.clone()).filter(|text| !text.is_empty());
    let mut option_objects = Vec::new();
    for (index, (rule, band)) in bands.iter().enumerate() {
        let area = band.to_f64().cast_unit().scale(step.width, step.height);
        let (key, id) = old_objects
            .get(index)
            .map_or_else(|| (Default::default(), map.allocate_object_id()), |old| (old.key, old.id));
        option_objects.push(Arc::new(Object {
            key,
            id,
            name: text(&rule.name),
            class: text(&rule.group),
            position: area.min,
            size: Some(area.size()),
            properties: RuleOptions::to_properties(rule.options),
            ..Object::default()
        }));
    }
    if let Some(layer) = map.layer_mut(key).and_then(|layer| layer.object_layer_mut()) {
        *layer.objects_mut() = option_objects;
    }
}
