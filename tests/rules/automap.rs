//! Tiled's automapping, through the library and the command line.

use std::{fs, sync::Arc};

use proptest::prelude::*;
use tilewright::{
    edit::{
        Region, layers, objects,
        rules::{RuleMap, Scope, automap},
    },
    model::{CellPos, LayerKind, Map, Object, ObjectLayer, Value},
};

use crate::{common, fixtures::*};

fn compile_rules(rules: &Map) -> Arc<RuleMap> {
    Arc::new(RuleMap::compile(rules, "rules.tmx".as_ref()).expect("the rules compile"))
}

fn apply_rules(rules: &Map, mut map: Map) -> Map {
    let scope = Scope::from_map(&map);
    automap(&mut map, &[compile_rules(rules)], scope, 1).expect("the rules are within the limits");
    map
}

fn automap_rows(rules: &[(&str, &str)], source: &str) -> String {
    format_layer(&apply_rules(&build_map(rules), build_map(&[("in", source), ("out", "")])), "out")
}

#[test]
fn special_tiles_match_and_write_as_in_tiled() {
    assert_eq!(automap_rows(&[("input_in", "+"), ("output_out", "x")], "a.b"), "x.x");
    assert_eq!(automap_rows(&[("input_in", "-"), ("output_out", "x")], "a.b"), ".x.");
    assert_eq!(automap_rows(&[("input_in", "a?b"), ("output_out", ".x")], "azbaab"), ".x..x.");
    assert_eq!(automap_rows(&[("input_in", "a*"), ("output_out", ".x")], "aaba."), "..x.x");
    assert_eq!(automap_rows(&[("input_in", "a"), ("input_in", "!"), ("output_out", "x")], "ab."), ".xx");
    assert_eq!(
        format_layer(
            &apply_rules(&build_map(&[("input_in", "a"), ("output_in", "-")]), build_map(&[("in", "ab")])),
            "in"
        ),
        ".b"
    );
}

#[test]
fn any_input_index_matches_except_an_empty_one() {
    let rules = [("input1_in", "a.c"), ("InputTwo_in", "b"), ("OUTPUT_out", "x.y")];
    assert_eq!(automap_rows(&rules, "abcd"), "xxy.");
}

#[test]
fn rules_read_their_output_only_with_match_in_order() {
    let rules = build_map(&[("input_in", "ab"), ("output_in", ".a")]);
    assert_eq!(format_layer(&apply_rules(&rules, build_map(&[("in", "abbb")])), "in"), "aabb");
    assert_eq!(
        format_layer(&apply_rules(&with_option(rules, "matchinorder", "true"), build_map(&[("in", "abbb")])), "in"),
        "aaaa"
    );
}

#[test]
fn delete_tiles_clears_old_output_under_the_inputs() {
    let rules = with_option(build_map(&[("input_in", "a"), ("output_out", "x")]), "DeleteTiles", "yes");
    assert_eq!(format_layer(&apply_rules(&rules, build_map(&[("in", "ab."), ("out", "zzz")])), "out"), "x.z");
}

#[test]
fn auto_empty_requires_empty_cells() {
    let mut rules = build_map(&[("input_in", "a."), ("input_other", "??"), ("output_out", "x")]);
    rules.layer_mut(find_layer_key(&rules, "input_in")).unwrap().properties.set("AutoEmpty", Value::Bool(true));
    assert_eq!(format_layer(&apply_rules(&rules, build_map(&[("in", "aa.")])), "out"), ".x.");
}

#[test]
fn output_frequencies_match_probability_and_weights() {
    let mut rules =
        with_option(build_map(&[("input_in", "-"), ("output1_out", "x"), ("output2_out", "y")]), "Probability", "0.5");
    rules.layer_mut(find_layer_key(&rules, "output1_out")).unwrap().properties.set("Probability", Value::Float(3.0));
    let result = format_layer(&apply_rules(&rules, create_empty_map(100, 80)), "out");
    assert!((2800..3200).contains(&result.matches('x').count()));
    assert!((880..1120).contains(&result.matches('y').count()));
}

#[test]
fn objects_and_layer_properties_are_copied_to_a_new_layer() {
    let mut rules = build_map(&[("input_in", ".a")]);
    let output = layers::add(&mut rules, "output_Things", LayerKind::Objects(ObjectLayer::default()), None);
    rules.layer_mut(output).unwrap().properties.set("solid", Value::Bool(true));
    objects::add(
        &mut rules,
        output,
        Object { position: (20.0, 4.0).into(), size: Some((8.0, 8.0).into()), ..Object::default() },
    );
    let result = apply_rules(&rules, build_map(&[("in", "a../..a")]));
    let object_layer = result.layer(find_layer_key(&result, "Things")).unwrap();
    let object_positions: Vec<_> =
        object_layer.objects().iter().map(|object| (object.id.0, object.position.to_tuple())).collect();
    assert_eq!(object_positions, [(1, (4.0, 4.0)), (2, (36.0, 20.0))]);
    assert_eq!(object_layer.properties.value("solid"), Some(&Value::Bool(true)));
}

#[test]
fn unmatched_rules_leave_map_unchanged() {
    let mut source = build_map(&[("in", "...")]);
    source.tilesets.clear();
    assert_eq!(apply_rules(&build_map(&[("input_in", "a"), ("output_out", "x")]), source.clone()), source);
}

#[test]
fn drawing_scope_includes_edit_and_earlier_output() {
    let rule_maps = [
        build_map(&[("input_in", "a."), ("output_middle", ".b")]),
        build_map(&[("input_middle", "b"), ("output_out", "c")]),
        build_map(&[("input_untouched", "-"), ("output_out", "z")]),
    ];
    let before = build_map(&[("in", "a...."), ("out", "")]);
    let mut after = before.clone();
    set_cell(&mut after, "in", (3, 0), 'a');
    let scope = Scope::from_changes(&before, &after);
    automap(&mut after, &rule_maps.each_ref().map(compile_rules), scope, 0).expect("the rules are within the limits");
    assert_eq!(format_layer(&after, "out"), "....c");
}

#[test]
fn radius_expands_scope() {
    let rules = with_option(build_map(&[("input_in", "a"), ("output_out", "x")]), "AutomappingRadius", "1");
    let mut source = build_map(&[("in", "aaaaa")]);
    automap(&mut source, &[compile_rules(&rules)], Scope::from_region(Region::from_iter([CellPos::new(2, 0)])), 0)
        .expect("the rules are within the limits");
    assert_eq!(format_layer(&source, "out"), ".xxx.");
}

proptest! {
    #![proptest_config(seeded_config(24))]

    /// A rule that reads its own output forces the per-cell search. This one never matches.
    #[test]
    fn bitmask_search_equals_per_cell_search(
        source in "[ab.]{150}(/[ab.]{150}){3}",
        pattern in "[ab?+*-]{3}/[ab?+*-]{2}",
        border in prop::sample::select(vec!["None", "MatchOutsideMap", "OverflowBorder", "WrapBorder"]),
    ) {
        let input = format!("{pattern}/./z");
        let rules = build_map(&[("input_in", &input), ("output_out", "x/.y"), ("output_in", "///z")]);
        let rules = with_option(rules, border, "true");
        let source = build_map(&[("in", &source), ("out", "")]);
        let in_order = apply_rules(&with_option(rules.clone(), "MatchInOrder", "true"), source.clone());
        prop_assert_eq!(format_layer(&apply_rules(&rules, source), "out"), format_layer(&in_order, "out"));
    }
}

fn create_rules_directory(list: &str) -> tempfile::TempDir {
    let directory = tempfile::tempdir().expect("a temporary directory can be created");
    save_map(&build_map(&[("in", "ab")]), &directory.path().join("town1.tmx"));
    save_map(&build_map(&[("input_in", "a"), ("output_in", "x")]), &directory.path().join("a.tmx"));
    save_map(&build_map(&[("input_in", "b"), ("output_in", "y")]), &directory.path().join("b.tmx"));
    fs::write(directory.path().join("rules.txt"), list).expect("the list can be written");
    directory
}

fn load_input_rows(directory: &tempfile::TempDir, file: &str) -> String {
    format_layer(&common::clone_map(&common::open_document(&directory.path().join(file))), "in")
}

#[test]
fn cli_applies_lists_and_filters() {
    let directory = create_rules_directory("# comment\r\n\r\n// another\r\nmore.txt\r\n[town*]\r\na.tmx\r\n");
    fs::write(directory.path().join("more.txt"), "[cave*]\nb.tmx").unwrap();
    common::assert_succeeds(directory.path(), &["automap", "town1.tmx", "--rules", "b.tmx", "--output", "copy.tmj"]);
    assert_eq!(
        (load_input_rows(&directory, "copy.tmj"), load_input_rows(&directory, "town1.tmx")),
        ("ay".into(), "ab".into())
    );
    common::assert_succeeds(directory.path(), &["automap", "town1.tmx"]);
    assert_eq!(load_input_rows(&directory, "town1.tmx"), "xb");
}

#[test]
fn cli_uses_project_rules() {
    let directory = create_rules_directory("");
    fs::remove_file(directory.path().join("rules.txt")).unwrap();
    fs::write(directory.path().join("game.tiled-project"), r#"{"automappingRulesFile": "b.tmx", "folders": ["."]}"#)
        .unwrap();
    common::assert_succeeds(directory.path(), &["automap", "town1.tmx"]);
    assert_eq!(load_input_rows(&directory, "town1.tmx"), "ay");
}

#[test]
fn invalid_rules_are_rejected_with_location_and_map_is_unchanged() {
    for (list, expected) in [
        ("a.tmx\nrules.txt", "rules.txt, line 2: rules.txt includes itself"),
        ("a.tmx\n\ngone.tmx", "rules.txt, line 3: gone.tmx cannot be read"),
        ("town1.tmx", "town1.tmx: it is not a rule map"),
    ] {
        let directory = create_rules_directory(list);
        let output = common::run_tilewright(directory.path(), &["automap", "town1.tmx"]);
        assert_eq!(output.status.code(), Some(1));
        assert!(common::stderr_text(&output).contains(expected), "{}", common::stderr_text(&output));
        assert_eq!(load_input_rows(&directory, "town1.tmx"), "ab");
    }
}
