//! Small but pathological rule files either complete or are rejected.

use std::{collections::HashSet, fs, path::Path};

use tilewright::{
    edit::rules::live::LiveSettings,
    model::{CellPos, FileRef, Map, Object},
};

use crate::{common, fixtures::*};

#[track_caller]
fn assert_rejected(rules: &Map, source: &Map, expected: &str) {
    let (result, stderr) = run_automap(rules, source);
    assert!(result.is_none() && stderr.contains("rules.tmx: ") && stderr.contains(expected), "{stderr}");
}

fn run_list(directory: &Path) -> String {
    save_map(&build_map(&[("in", "a")]), &directory.join("map.tmx"));
    let output = common::run_tilewright(directory, &["automap", "map.tmx"]);
    assert_eq!(output.status.code(), Some(1));
    common::stderr_text(&output)
}

#[test]
fn exponential_includes_are_rejected() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("rules.txt"), "0.txt").unwrap();
    for depth in 0..60 {
        fs::write(directory.path().join(format!("{depth}.txt")), format!("{0}.txt\n{0}.txt", depth + 1)).unwrap();
    }
    fs::write(directory.path().join("60.txt"), "[*]\n".repeat(5000) + &"# comment\n".repeat(100_000)).unwrap();
    assert!(run_list(directory.path()).contains("included files and filters is past the limit of 10000"));
}

#[test]
fn invalid_filter_is_reported_with_its_line() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("rules.txt"), "\n[room[0-9]").unwrap();
    assert!(run_list(directory.path()).contains("rules.txt, line 2: the filter [room[0-9] has an unclosed"));
}

#[test]
fn oversized_rules_are_rejected() {
    let source = build_map(&[("in", "a")]);
    let mut rules = build_map(&[("input_in", "a")]);
    add_objects(&mut rules, "output_things", [create_rectangle(0.0, 0.0, 1e12, 1e12)]);
    assert_rejected(&rules, &source, "tiles and objects cover is past the limit");

    let mut diagonal = build_map(&[("input_in", "a"), ("output_out", "x")]);
    diagonal.grid.infinite = true;
    (0..1025).for_each(|index| set_cell(&mut diagonal, "input_in", (index, index), 'a'));
    assert_rejected(&diagonal, &source, "width or height of a rule is past the limit of 1024");
}

#[test]
fn huge_declared_map_size_is_rejected() {
    assert_rejected(
        &build_map(&[("input_in", "-"), ("output_out", "x")]),
        &create_empty_map(65_536, 65_536),
        "cells to search",
    );
}

#[test]
fn too_many_placed_objects_are_rejected() {
    let mut rules = build_map(&[("input_in", "-")]);
    add_objects(&mut rules, "output_things", (0..1000).map(|_| create_rectangle(4.0, 4.0, 8.0, 8.0)));
    assert_rejected(&rules, &create_empty_map(100, 100), "objects that these rules place is past the limit of 1000000");
}

#[test]
fn many_placed_spawns_get_distinct_names() {
    let mut rules = build_map(&[("input_in", "-")]);
    let spawn =
        Object { name: Some("start".into()), class: Some("spawn".into()), ..create_rectangle(4.0, 4.0, 8.0, 8.0) };
    add_objects(&mut rules, "output_things", [spawn]);
    let result = run_automap(&rules, &create_empty_map(150, 150)).0.unwrap();
    assert_eq!(result.objects().map(|(_, object)| object.name()).collect::<HashSet<_>>().len(), 22_500);
}

#[test]
fn distant_tiles_on_an_infinite_map_are_matched() {
    let mut source = build_map(&[("in", "a")]);
    source.grid.infinite = true;
    set_cell(&mut source, "in", (0, 16_000_000), 'a');
    let result = run_automap(&build_map(&[("input_in", "a"), ("output_in", "x")]), &source).0.unwrap();
    assert_eq!(layer_cells(&result, "in").get(CellPos::new(0, 16_000_000)), parse_cell('x'));
}

#[test]
fn live_layer_is_bounded_by_its_size_in_a_huge_map() {
    let directory = tempfile::tempdir().unwrap();
    let [map_path, rules_path] = ["map.tmx", "rules.tmx"].map(|name| directory.path().join(name));
    let mut source = build_map(&[("in", "a"), ("out", "")]);
    LiveSettings::new(FileRef::from_path(&rules_path), 0)
        .write_to(source.layer_mut(find_layer_key(&source, "out")).unwrap());
    source.grid.size = (65_536, 65_536).into();
    save_map(&source, &map_path);
    save_map(&build_map(&[("input_in", "a"), ("output_out", "x")]), &rules_path);
    common::assert_succeeds(directory.path(), &["automap", "map.tmx"]);
    assert_eq!(layer_cells(&load_map(&map_path), "out").get(CellPos::zero()), parse_cell('x'));
}
