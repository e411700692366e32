//! Embedded tilesets match by their images and geometry, whatever their names.

use std::{fs, sync::Arc};

use tilewright::{
    edit::{rules::live::LiveSettings, tilesets},
    model::{FileRef, Map, Tileset},
};

use crate::{common, driver::UiTestDriver, fixtures::*};

const MAP: &str = "automap-tileset-name.tmx";
const RULES: &str = "automap-tileset-name-rules.tmx";

fn summarize(map: &Map) -> (String, usize) {
    (format_layer(map, "Ground"), map.tilesets.len())
}

#[test]
fn rules_match_a_tileset_with_another_name() {
    let directory = common::copy_to_temp_dir("tests/cases/reports");
    common::assert_succeeds(directory.path(), &["automap", MAP, "--rules", RULES]);
    assert_eq!(summarize(&load_map(&directory.path().join(MAP))), ("cbc".into(), 1));
}

#[test]
fn rules_do_not_match_a_tileset_with_another_margin() {
    let directory = common::copy_to_temp_dir("tests/cases/reports");
    let rules_path = directory.path().join(RULES);
    fs::write(&rules_path, common::read_text(&rules_path).replace(r#"name="tiles""#, r#"name="terrain" margin="1""#))
        .unwrap();
    common::assert_succeeds(directory.path(), &["automap", MAP, "--rules", RULES]);
    assert_eq!(summarize(&load_map(&directory.path().join(MAP))), ("aba".into(), 1));
}

#[test]
fn live_rules_match_through_either_of_two_similar_tilesets() {
    let directory = common::copy_to_temp_dir("tests/cases/reports");
    let [map_path, rules_path] = [MAP, RULES].map(|name| directory.path().join(name));
    let mut rules = build_map(&[("input_Ground", "a.j"), ("output_art", "c.l")]);
    rules.tilesets = load_map(&rules_path).tilesets;
    let copy = Tileset { name: "copy".into(), ..Tileset::clone(&rules.tilesets[0].tileset) };
    tilesets::add(&mut rules, None, Arc::new(copy));
    rules.tilesets[1].first_gid.0 = 9;
    save_map(&rules, &rules_path);
    let mut source = build_map(&[("Ground", "aba"), ("art", "")]);
    source.tilesets = load_map(&map_path).tilesets;
    LiveSettings::new(FileRef::from_path(&rules_path), 0)
        .write_to(source.layer_mut(find_layer_key(&source, "art")).unwrap());
    save_map(&source, &map_path);
    common::assert_succeeds(directory.path(), &["automap", MAP]);
    let result = load_map(&map_path);
    assert_eq!((format_layer(&result, "art").as_str(), result.tilesets.len()), ("cdc", 1));
}

#[test]
fn paste_and_stored_stamp_reuse_a_tileset_with_another_name() {
    let directory = common::copy_to_temp_dir("tests/cases/reports");
    let mut driver = UiTestDriver::start_with_file(directory.path(), RULES);
    for keys in ["R", "Ctrl+A", "Ctrl+C", "Ctrl+1"] {
        driver.press_keys(keys);
    }
    driver.open(&directory.path().join(MAP));
    driver.press_keys("Ctrl+Shift+V");
    driver.press_keys("Ctrl+S");
    assert_eq!(summarize(&load_map(&directory.path().join(MAP))), ("hba".into(), 1));
    driver.press_keys("Ctrl+Shift+A");
    driver.press_keys("1");
    driver.drag_cells(&[(2, 0)]);
    assert_eq!(summarize(driver.map()), ("hbh".into(), 1));
}
