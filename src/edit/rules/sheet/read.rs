//! Converts a rule map to a `RuleSheet`.

use std::path::Path;

use super::{Condition, PatternRule, RuleSheet, SparseGrid};
use crate::{
    edit::rules::{
        RuleMap,
        compile::collect_distinct,
        options::{RULE_OPTION_NAMES, unknown_names},
        roles::{LayerRole, OPTIONS_LAYER},
        rule::{Output, Pattern, Rule},
    },
    formats::{Cause, FileError},
    model::{CellRect, LOCKED_PROPERTY, Map, Shape},
};

impl RuleSheet {
    /// Fails, naming the rule, if a pattern grid cannot represent one: writing the sheet would change it.
    pub fn read(map: &Map, path: &Path) -> Result<Self, FileError> {
        let unsupported_error = |reason: String| {
            FileError::new(path, Cause::Invalid(format!("{reason}, which a pattern grid cannot represent")))
        };
        if let Some(layer) =
            map.all_layers().find(|layer| matches!(LayerRole::parse(&layer.name), Some(LayerRole::Outline { .. })))
        {
            return Err(unsupported_error(format!("layer {:?} is a legacy regions layer", layer.name)));
        }
        let compiled = RuleMap::compile(map, path)?;
        if let Some(content) = find_unused_content(map, &compiled) {
            return Err(unsupported_error(content));
        }
        let read_rule = |rule| {
            to_pattern_rule(&compiled, rule).map_err(|reason| unsupported_error(format!("{} {reason}", rule.label())))
        };
        let pattern_rules: Vec<_> =
            compiled.rules.iter().map(|rule| Ok((rule, read_rule(rule)?))).collect::<Result<_, FileError>>()?;
        let option_groups =
            pattern_rules.chunk_by(|(a, _), (b, _)| a.options_box.is_some() && a.options_box == b.options_box);
        Ok(Self {
            rules: option_groups.flat_map(merge_mirrored_rules).collect(),
            border: compiled.options.border,
            base: map.clone(),
        })
    }
}

/// Describes a part of `map` that belongs to no rule, and that `RuleSheet::to_map` would drop.
fn find_unused_content(map: &Map, compiled: &RuleMap) -> Option<String> {
    if let Some(corner) = compiled.incomplete_rules.first() {
        return Some(format!("the area at {},{} has only inputs or only outputs", corner.x, corner.y));
    }
    let options_layers = map.all_layers().filter(|layer| LayerRole::parse(&layer.name) == Some(LayerRole::Options));
    options_layers.flat_map(|layer| layer.objects()).find_map(|object| {
        let is_rectangle = *object.shape() == Shape::Rectangle && !object.is_tile();
        let unknown_name = unknown_names(&object.properties, &[&RULE_OPTION_NAMES, &[LOCKED_PROPERTY]]).next();
        let detail = unknown_name.map(|name| format!("has the property {name:?}"));
        let detail = detail.or_else(|| (!is_rectangle).then(|| "is not a rectangle".into()))?;
        Some(format!("object {} of {OPTIONS_LAYER} {detail}", object.id.0))
    })
}

fn to_pattern_rule(rules: &RuleMap, rule: &Rule) -> Result<PatternRule, &'static str> {
    let [checks] = &rule.inputs[..] else { return Err("has several alternative inputs") };
    let tests = checks.iter().map(|check| (check.offset.to_point(), &rules.tests[check.test]));
    let conditions = tests.clone().map(|(position, test)| match (&test.allowed[..], &test.forbidden[..]) {
        ([Pattern { cell, ignored_bits: 0 }], []) => Ok((position, Condition::Is(*cell))),
        ([], [Pattern { cell, ignored_bits: 0 }]) => Ok((position, Condition::IsNot(*cell))),
        _ => Err("tests one cell for several tiles or flips"),
    });
    // A rule that tests or writes nothing yet takes the rule map's first layer of that kind.
    let single_layer_name = |target_ids: Vec<usize>, is_output: bool, multiple_layers_error| match target_ids[..] {
        [target_id] => Ok(rules.targets[target_id].name.clone()),
        [] => {
            let first = rules.targets.iter().find(|target| if is_output { target.is_written } else { target.is_read });
            Ok(first.map(|target| target.name.clone()).unwrap_or_default())
        }
        _ => Err(multiple_layers_error),
    };
    let outputs: Vec<&Output> = match (rule.fixed_output.tiles.is_empty(), &rule.choices[..]) {
        _ if rule.outputs().any(|output| !output.objects.is_empty()) => return Err("places objects"),
        (false, []) => vec![&rule.fixed_output],
        (true, choices) if choices.iter().all(|choice| choice.weight == choices[0].weight && choice.weight > 0.0) => {
            choices.iter().collect()
        }
        (true, _) => return Err("has outputs with unequal probabilities"),
        (false, _) => return Err("has both a fixed and a random output"),
    };
    let mut output_layers = rule.outputs().flat_map(|output| &output.layers);
    if output_layers.any(|layer| !rules.output_layers[*layer].properties.is_empty()) {
        return Err("sets layer properties");
    }
    let reserves_cells = |output: &Output| !output.tiles.is_empty() && output.footprint.len() > output.tiles.len();
    if rule.options.no_overlap && rule.outputs().any(reserves_cells) {
        return Err("reserves cells with special tiles");
    }
    if rule.writes().any(|write| !CellRect::from_size(rule.input_bounds.size()).contains(write.offset.to_point())) {
        return Err("writes outside the bounding box of its inputs");
    }
    let to_sparse_grid = |output: &Output| -> SparseGrid<_> {
        output.tiles.iter().map(|write| (write.offset.to_point(), rules.palette[write.tile])).collect()
    };
    Ok(PatternRule {
        name: rule.name.clone(),
        group: rule.group.clone(),
        input_layer: single_layer_name(
            collect_distinct(tests.map(|(_, test)| test.target)),
            false,
            "reads several layers",
        )?,
        output_layer: single_layer_name(
            collect_distinct(rule.writes().map(|write| write.target)),
            true,
            "writes several layers",
        )?,
        size: rule.input_bounds.size(),
        conditions: conditions.collect::<Result<_, _>>()?,
        outputs: outputs.into_iter().map(to_sparse_grid).collect(),
        flip_x: false,
        flip_y: false,
        options: rule.options,
    })
}

/// Merges mirrored rules in one options rectangle into one rule with flips.
fn merge_mirrored_rules(option_group: &[(&Rule, PatternRule)]) -> Vec<PatternRule> {
    let pattern_rules: Vec<_> = option_group.iter().map(|(_, rule)| rule.clone()).collect();
    let (Some((first, _)), Some((last, unmirrored))) = (option_group.first(), option_group.last()) else {
        return pattern_rules;
    };
    let (flip_x, flip_y) =
        (first.input_bounds.min.x != last.input_bounds.min.x, first.input_bounds.min.y != last.input_bounds.min.y);
    let merged = PatternRule { flip_x, flip_y, ..unmirrored.clone() };
    if merged.variants() == pattern_rules { vec![merged] } else { pattern_rules }
}
