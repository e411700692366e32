//! Conversion between the visual editor's rules and ordinary rule maps.

use std::sync::Arc;

use proptest::prelude::*;
use tilewright::{
    edit::rules::{
        RuleMap, Scope, automap,
        sheet::{Condition, PatternRule, RuleOptions, RuleSheet},
    },
    model::{CellPos, CellRect, CellSize, Flips, positions},
};

use crate::{common, fixtures::*};

fn create_empty_sheet() -> RuleSheet {
    let source_map = create_empty_map(1, 1);
    let mut sheet = RuleSheet::new(&source_map.grid);
    sheet.import_tile(source_map.tile(parse_cell('a')).expect("there is a first tile"));
    sheet
}

fn any_rule() -> impl Strategy<Value = PatternRule> {
    let pattern = (1..4, 1..4, prop::collection::vec((0..3, "[ab.]"), 9), prop::collection::vec("[xy.]", 0..3));
    (pattern, "[A-Z]{0,2}", any::<[bool; 3]>(), 1..5, 1..3).prop_map(
        |((width, height, cell_conditions, outputs), group, flags, probability_quarters, step)| {
            let symbol = |text: &String| parse_cell(text.chars().next().unwrap_or('.'));
            let size = CellSize::new(width, height);
            let conditions =
                positions(CellRect::from_size(size)).zip(&cell_conditions).filter_map(|(position, (kind, tile))| {
                    [
                        None,
                        Some((position, Condition::Is(symbol(tile)))),
                        Some((position, Condition::IsNot(symbol(tile)))),
                    ][*kind as usize]
                });
            let options = RuleOptions {
                probability: f64::from(probability_quarters) / 4.0,
                step: (step, 1).into(),
                disabled: flags[2],
                ..Default::default()
            };
            PatternRule {
                name: group.to_lowercase(),
                group,
                size,
                conditions: conditions.collect(),
                outputs: outputs.iter().map(|tile| [(CellPos::zero(), symbol(tile))].into_iter().collect()).collect(),
                flip_x: flags[0],
                flip_y: flags[1],
                options,
                ..PatternRule::new("in", "out")
            }
        },
    )
}

proptest! {
    #![proptest_config(seeded_config(32))]

    #[test]
    fn sheet_round_trips_through_file(rules in prop::collection::vec(any_rule(), 1..5)) {
        let directory = tempfile::tempdir().unwrap();
        let (path, mut sheet) = (directory.path().join("rules.tmx"), create_empty_sheet());
        sheet.rules = rules;
        save_map(&sheet.to_map().unwrap(), &path);
        let source_document = common::open_document(&path);
        let read = RuleSheet::read(&common::clone_map(&source_document), &path).unwrap();
        prop_assert_eq!((&read.rules, read.border), (&sheet.rules, sheet.border));
        prop_assert_eq!(common::serialize_map(&source_document, &read.to_map().unwrap()), common::read_bytes(&path));
    }
}

#[test]
fn flipped_rule_matches_and_writes_mirrored_tiles() {
    let mut rule = PatternRule { flip_x: true, ..PatternRule::new("in", "out") };
    rule.conditions.set((0, 1).into(), Some(Condition::Is(parse_cell('a'))));
    rule.conditions.set((1, 1).into(), Some(Condition::IsNot(parse_cell('a'))));
    rule.outputs.push([(rule.center(), parse_cell('x'))].into_iter().collect());
    let mut sheet = create_empty_sheet();
    sheet.rules.push(rule);
    let rules = RuleMap::compile(&sheet.to_map().unwrap(), "rules.tmx".as_ref()).unwrap();
    let mut result = build_map(&[("in", "..a..")]);
    let scope = Scope::from_map(&result);
    automap(&mut result, &[Arc::new(rules)], scope, 0).unwrap();
    assert_eq!(format_layer(&result, "out"), ".x.x.");
    assert_eq!(
        [1, 3].map(|x| layer_cells(&result, "out").get((x, 0).into()).flips()),
        [Flips::HORIZONTAL, Flips::NONE]
    );
}

#[test]
fn tiled_rules_are_read_or_rejected_by_name() {
    let simple =
        RuleSheet::read(&build_map(&[("input_in", "a+"), ("output_out", ".x")]), "rules.tmx".as_ref()).unwrap();
    let conditions: Vec<_> = simple.rules[0].conditions.iter().map(|(_, condition)| condition).collect();
    assert_eq!(conditions, [Condition::Is(parse_cell('a')), Condition::IsNot(parse_cell('.'))]);

    let alternatives = build_map(&[("input_in", ".a"), ("input_in", ".b"), ("output_out", ".x")]);
    let error = RuleSheet::read(&alternatives, "rules.tmx".as_ref()).unwrap_err().to_string();
    assert!(error.contains("the rule at 1,0 tests one cell for several tiles"), "{error}");
}
