//! Details of Tiled's automapping, through the command line.

use std::fs;

use tilewright::model::{Degrees, Map, Object, ObjectId, Properties, Shape, TypedValue, Value};

use crate::{common, driver::UiTestDriver, fixtures::*};

fn run_case(map_file: &str, rules_file: &str) -> Map {
    let root = common::copy_to_temp_dir("tests/cases/compatibility");
    let directory = root.path().join("automap");
    let output =
        common::run_tilewright(&directory, &["automap", map_file, "--rules", rules_file, "--output", "out.tmx"]);
    assert_eq!((output.status.code(), common::stderr_text(&output).as_str()), (Some(0), ""));
    load_map(&directory.join("out.tmx"))
}

fn apply_rules(rules: &Map, source: &Map) -> Map {
    let (result, stderr) = run_automap(rules, source);
    result.unwrap_or_else(|| panic!("{stderr}"))
}

fn get_property(map: &Map, layer: &str, name: &str) -> Option<String> {
    Some(map.layer(find_layer_key(map, layer))?.properties.value(name)?.text("".as_ref()))
}

fn set_property(map: &mut Map, layer: &str, name: &str, text: &str) {
    map.layer_mut(find_layer_key(map, layer))
        .expect("the layer exists")
        .properties
        .set(name, Value::String(text.into()));
}

fn with_property(mut object: Object, name: &str, value: Value) -> Object {
    object.properties.set(name, value);
    object
}

#[test]
fn layer_properties_come_from_the_last_output_applied() {
    assert_eq!(get_property(&run_case("map.tmx", "output-properties.tmx"), "Top", "kind").unwrap(), "sand");
    let mut rules = build_map(&[("input_in", "a.b"), ("output1_out", "..y"), ("output2_out", "?..")]);
    set_property(&mut rules, "output1_out", "kind", "second rule");
    set_property(&mut rules, "output2_out", "kind", "first rule");
    for (source, expected) in [("a.", Some("first rule")), ("ba", Some("second rule")), ("cc", None)] {
        let result = apply_rules(&rules, &build_map(&[("in", source), ("out", "")]));
        assert_eq!(get_property(&result, "out", "kind").as_deref(), expected);
    }
}

#[test]
fn match_type_comes_from_the_tile_class() {
    assert_eq!(format_layer(&run_case("match-type/map.tmx", "match-type/rules.tmx"), "Top"), "dd");
    let root = common::copy_to_temp_dir("tests/cases/compatibility");
    let directory = root.path().join("automap/match-type");
    fs::write(directory.join("rules.txt"), "rules.tmx").unwrap();
    let mut driver = UiTestDriver::start_with_file(&directory, "map.tmx");
    driver.press_keys("Ctrl+M");
    assert_eq!(format_layer(driver.map(), "Top"), "dd");
}

#[test]
fn filters_support_character_classes() {
    assert_eq!(format_layer(&run_case("room1.tmx", "character-class.txt"), "Ground"), "db");
}

#[test]
fn filters_select_maps_as_in_tiled() {
    for (list, expected) in [
        ("[ROOM[0-9].*]\nrules.tmx", "x"),
        ("[room[!0-9].*]\nrules.tmx", "a"),
        ("[room[!a-z].tmx]\nrules.tmx", "x"),
        ("[room[]1].tm?]\nrules.tmx", "x"),
        ("[room1]\nrules.tmx", "a"),
        ("[cave*]\nunfiltered.txt\nmissing.txt", "a"),
        ("[cave*]\nfiltered.txt", "x"),
    ] {
        let directory = tempfile::tempdir().unwrap();
        save_map(&build_map(&[("in", "a")]), &directory.path().join("room1.tmx"));
        save_map(&build_map(&[("input_in", "a"), ("output_in", "x")]), &directory.path().join("rules.tmx"));
        for (name, text) in [("rules.txt", list), ("unfiltered.txt", "rules.tmx"), ("filtered.txt", "[*]\nrules.tmx")] {
            fs::write(directory.path().join(name), text).unwrap();
        }
        common::assert_succeeds(directory.path(), &["automap", "room1.tmx"]);
        assert_eq!(format_layer(&load_map(&directory.path().join("room1.tmx")), "in"), expected, "{list}");
    }
}

#[test]
fn delete_tiles_clears_a_locked_layer_only_with_ignore_lock() {
    assert_eq!(format_layer(&run_case("delete-locked-map.tmx", "delete-locked.tmx"), "Top"), "d.");
    let mut source = build_map(&[("in", "ab"), ("out", "zz")]);
    source.layer_mut(find_layer_key(&source, "out")).unwrap().locked = true;
    let mut rules = with_option(build_map(&[("input_in", "a"), ("output_out", "x")]), "DeleteTiles", "true");
    assert_eq!(format_layer(&apply_rules(&rules, &source), "out"), "zz");
    let options = with_property(create_rectangle(0.0, 0.0, 16.0, 16.0), "IgnoreLock", Value::Bool(true));
    add_objects(&mut rules, "rule_options", [options]);
    assert_eq!(format_layer(&apply_rules(&rules, &source), "out"), "x.");
}

#[test]
fn region_layers_may_have_any_infix() {
    assert_eq!(format_layer(&run_case("wide.tmx", "region-names.tmx"), "Top"), "..d");
}

#[test]
fn options_rectangle_counts_the_cells_that_it_touches() {
    let mut rules = build_map(&[("input_in", "a.b"), ("output_out", "x.y")]);
    let options = with_property(create_rectangle(3.0, 3.0, 10.0, 10.0), "Disabled", Value::Bool(true));
    add_objects(&mut rules, "rule_options", [options]);
    assert_eq!(format_layer(&apply_rules(&rules, &build_map(&[("in", "ab")])), "out"), ".y");
}

#[test]
fn ignore_tiles_reserve_cells_against_overlap() {
    let rules = with_option(build_map(&[("input_in", "a."), ("output_out", "x?")]), "NoOverlappingOutput", "true");
    assert_eq!(format_layer(&apply_rules(&rules, &build_map(&[("in", "aaaa")])), "out"), "x.x.");
}

#[test]
fn index_with_only_negate_never_matches() {
    let rules = build_map(&[("input1_in", "a"), ("input2_in", "!"), ("output_out", "x")]);
    assert_eq!(format_layer(&apply_rules(&rules, &build_map(&[("in", "ab")])), "out"), "x.");
}

#[test]
fn other_matches_empty_despite_auto_empty() {
    let mut rules = build_map(&[("input_in", "a.*"), ("input_unused", "???"), ("output_out", "x")]);
    set_property(&mut rules, "input_in", "AutoEmpty", "true");
    assert_eq!(format_layer(&apply_rules(&rules, &build_map(&[("in", "a..a.a")])), "out"), "x.....");
}

#[test]
fn legacy_cell_without_allowed_tiles_excludes_used_tiles() {
    let rules = build_map(&[("regions", "zz"), ("input_in", "a+"), ("output_out", "x")]);
    assert_eq!(format_layer(&apply_rules(&rules, &build_map(&[("in", "aab")])), "out"), ".x.");
}

#[test]
fn mod_steps_from_an_unsigned_remainder_outside_the_map() {
    let rules = with_option(build_map(&[("input_in", "??"), ("output_out", "x")]), "MatchOutsideMap", "true");
    assert_eq!(
        format_layer(&apply_rules(&with_option(rules, "ModX", "3"), &build_map(&[("in", "aaaaaa")])), "out"),
        "..x..x"
    );
}

#[test]
fn unknown_options_produce_warnings() {
    let mut rules = with_option(build_map(&[("input_in", "a"), ("output_out", "x")]), "DeleteTile", "true");
    set_property(&mut rules, "input_in", "AutoEmty", "true");
    let (_, stderr) = run_automap(&rules, &build_map(&[("in", "a")]));
    assert!(stderr.contains(r#""DeleteTile" of the map"#) && stderr.contains(r#""AutoEmty" of layer"#), "{stderr}");
}

#[test]
fn output_stays_inside_a_layer_smaller_than_the_map() {
    let mut source = build_map(&[("in", "aaa"), ("out", "")]);
    source.tiles_mut(find_layer_key(&source, "out")).unwrap().size = (2, 1).into();
    assert_eq!(
        format_layer(&apply_rules(&build_map(&[("input_in", "a"), ("output_out", "x")]), &source), "out"),
        "xx."
    );
}

#[test]
fn polygons_and_rotation_do_not_join_rules() {
    let mut rules = build_map(&[("input_in", "a..b"), ("output_out", "x..y")]);
    let points = [(0.0, 0.0), (50.0, 0.0)].map(Into::into).to_vec();
    let polyline = Object { position: (4.0, 4.0).into(), shape: Some(Shape::Polyline(points)), ..Object::default() };
    let rotated = Object { rotation: Some(Degrees(-90.0)), ..create_rectangle(4.0, 12.0, 4.0, 50.0) };
    add_objects(&mut rules, "output_things", [polyline, rotated]);
    let result = apply_rules(&rules, &build_map(&[("in", "ba")]));
    assert_eq!((format_layer(&result, "out").as_str(), result.objects().count()), ("yx", 2));
}

#[test]
fn delete_tiles_keeps_objects_placed_earlier_in_the_run() {
    let directory = tempfile::tempdir().unwrap();
    let mut rules = with_option(build_map(&[("input_in", "a")]), "DeleteTiles", "true");
    add_objects(&mut rules, "output_things", [create_rectangle(4.0, 4.0, 8.0, 8.0)]);
    save_map(&rules, &directory.path().join("rules.tmx"));
    save_map(&build_map(&[("in", "a")]), &directory.path().join("map.tmx"));
    fs::write(directory.path().join("rules.txt"), "rules.tmx\nrules.tmx").unwrap();
    for _ in 0..2 {
        common::assert_succeeds(directory.path(), &["automap", "map.tmx"]);
        assert_eq!(load_map(&directory.path().join("map.tmx")).objects().count(), 2);
    }
}

/// Each object's id, with the ids that it refers to.
fn collect_references(map: &Map) -> Vec<(u32, Vec<u32>)> {
    let collect = |object: &Object| {
        let mut ids = Vec::new();
        object.properties.clone().visit_mut(&mut |value| {
            if let Value::Object(id) = value {
                ids.push(id.0);
            }
        });
        (object.id.0, ids)
    };
    map.objects().map(|(_, object)| collect(object)).collect()
}

fn create_linked_rules() -> Map {
    let (reference, shape) = (|id| Value::Object(ObjectId(id)), || create_rectangle(4.0, 4.0, 8.0, 8.0));
    let mut members = Properties::default();
    members.set("target", reference(2));
    let mut switch = with_property(shape(), "list", Value::List(vec![reference(2).into(), reference(1).into()]));
    switch.properties.set("link", TypedValue { value: Value::Class(members), custom_type: "Link".into() });
    let mut rules = build_map(&[("input_in", "a")]);
    add_objects(&mut rules, "output_switches", [switch]);
    add_objects(&mut rules, "output1_doors", [with_property(shape(), "switch", reference(1))]);
    rules
}

#[test]
fn objects_of_one_match_refer_to_each_other_across_layers() {
    let mut source = build_map(&[("in", "a.a")]);
    source.next_object_id = ObjectId(10);
    let expected = [(10, vec![11, 11, 10]), (12, vec![13, 13, 12]), (11, vec![10]), (13, vec![12])];
    assert_eq!(collect_references(&apply_rules(&create_linked_rules(), &source)), expected);

    // JSON stores a class member without its type, which the project declares.
    let directory = tempfile::tempdir().unwrap();
    let project = r#"{"folders": ["."], "propertyTypes": [{"id": 1, "name": "Link", "type": "class",
        "useAs": ["property"], "members": [{"name": "target", "type": "object", "value": 0}]}]}"#;
    fs::write(directory.path().join("game.tiled-project"), project).unwrap();
    save_map(&create_linked_rules(), &directory.path().join("rules.tmj"));
    save_map(&source, &directory.path().join("map.tmx"));
    common::assert_succeeds(directory.path(), &["automap", "map.tmx", "--rules", "rules.tmj"]);
    assert_eq!(collect_references(&load_map(&directory.path().join("map.tmx"))), expected);
}

#[test]
fn reference_to_an_object_that_was_not_placed_is_cleared() {
    let mut source = build_map(&[("in", "a")]);
    add_objects(&mut source, "doors", [Object::default(), Object::default()]);
    source.layer_mut(find_layer_key(&source, "doors")).unwrap().locked = true;
    assert_eq!(collect_references(&apply_rules(&create_linked_rules(), &source))[2], (3, vec![0, 0, 3]));
}
