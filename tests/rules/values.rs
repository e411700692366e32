//! The values of live layers belong to their rules.

use std::{fs, path::Path};

use tempfile::TempDir;
use tilewright::{edit::rules::values, model::Map};

use crate::{common, driver::UiTestDriver, fixtures::*};

const WATER_TILE: &str = r#"  <tile id="2" type="Water"/>"#;
const POOL_CELL: (i32, i32) = (1, 2);

fn replace_text(path: &Path, old: &str, new: &str) {
    let text = common::read_text(path);
    assert!(text.contains(old), "{old}");
    fs::write(path, text.replacen(old, new, 1)).expect("the file can be written");
}

/// Two copies of the sample's cellar, `a.tmx` and `b.tmx`, with one rule map.
fn create_game() -> TempDir {
    let directory = tempfile::tempdir().expect("a temporary directory can be created");
    common::copy_directory(&common::project_path("assets/sample"), directory.path());
    for name in ["a.tmx", "b.tmx"] {
        fs::copy(directory.path().join("cellar.tmx"), directory.path().join(name)).expect("the map can be copied");
    }
    directory
}

/// Files from before values were shared: tile 3 is Lava in `a.tmx` and Ice in `b.tmx`. The rule map has no
/// name for it, and has the rule for water on it.
fn create_conflicting_game() -> TempDir {
    let directory = create_game();
    replace_text(&directory.path().join("cellar-rules.tmx"), "0,243,0", "0,244,0");
    for (file, name) in [("a.tmx", "Lava"), ("b.tmx", "Ice")] {
        let path = directory.path().join(file);
        for _row in 1..=POOL_CELL.1 {
            replace_text(&path, "\n241,242,", "\n241,244,");
        }
        common::assert_succeeds(directory.path(), &["automap", file]);
        replace_text(&path, WATER_TILE, &format!("{WATER_TILE}\n  <tile id=\"3\" type=\"{name}\"/>"));
    }
    directory
}

fn list_values(map: &Map) -> String {
    let tileset = &values::find_value_tileset(map).expect("the map has values").tileset;
    values::iter_named_values(tileset).map(|(id, name)| format!("{}={name}", id.0)).collect::<Vec<_>>().join(" ")
}

/// The name of the value at `position`, and the gid of the art there.
fn describe_cell(map: &Map, position: (i32, i32)) -> (String, u32) {
    let value = map.tile(layer_cells(map, "Plan").get(position.into())).and_then(|tile| tile.data());
    (value.map(|tile| tile.class.clone()).unwrap_or_default(), layer_cells(map, "Ground").get(position.into()).0)
}

/// The lines of `check` about values.
fn check_values(directory: &TempDir) -> Vec<String> {
    let output = common::run_tilewright(directory.path(), &["check", "."]);
    String::from_utf8_lossy(&output.stdout).lines().filter(|line| line.ends_with("-value]")).map(Into::into).collect()
}

fn open_rules_panel(directory: &TempDir, file: &str) -> UiTestDriver {
    let mut driver = UiTestDriver::start_with_file(directory.path(), file);
    driver.click("Rules");
    driver
}

fn add_value(driver: &mut UiTestDriver, name: &str) {
    driver.click("Add Value");
    driver.submit_text("Value name", name);
}

fn is_unsaved(driver: &UiTestDriver) -> bool {
    driver.editor().document().is_some_and(|document| document.is_unsaved())
}

#[test]
fn values_added_in_two_maps_get_distinct_tiles_in_both() {
    let directory = create_game();
    let mut driver = open_rules_panel(&directory, "a.tmx");
    add_value(&mut driver, "Lava");
    driver.drag_cells(&[POOL_CELL]);
    driver.press_keys("Ctrl+S");
    driver.open(&directory.path().join("b.tmx"));
    assert!(driver.has_label("Paint Lava") && !is_unsaved(&driver));
    add_value(&mut driver, "Ice");
    driver.drag_cells(&[POOL_CELL]);
    driver.press_keys("Ctrl+S");
    driver.open(&directory.path().join("a.tmx"));
    let expected = "0=Wall 1=Floor 2=Water 3=Lava 4=Ice";
    assert_eq!(list_values(driver.map()), expected);
    assert_eq!(list_values(&load_map(&directory.path().join("cellar-rules.tmx"))), expected);
    for (file, name) in [("a.tmx", "Lava"), ("b.tmx", "Ice")] {
        assert_eq!(describe_cell(&load_map(&directory.path().join(file)), POOL_CELL).0, name);
    }
    assert_eq!(check_values(&directory), [""; 0]);
}

#[test]
fn undo_reverts_an_added_or_renamed_value() {
    let directory = create_game();
    let mut driver = open_rules_panel(&directory, "a.tmx");
    let original = driver.map().clone();
    driver.click("Add Value");
    driver.press_keys("Ctrl+Z");
    driver.click("Paint Wall");
    driver.submit_text("Value name", "Stone");
    assert_eq!(list_values(driver.map()), "0=Stone 1=Floor 2=Water");
    driver.press_keys("Ctrl+Z");
    assert!(*driver.map() == original && !is_unsaved(&driver));
}

#[test]
fn rename_propagates_to_closed_maps() {
    let directory = create_game();
    let mut driver = open_rules_panel(&directory, "a.tmx");
    driver.click("Paint Wall");
    driver.submit_text("Value name", "Stone");
    driver.press_keys("Ctrl+S");
    let problems = check_values(&directory);
    assert!(
        problems.len() == 2 && problems[0].contains(r#"warning: value "Wall" has been renamed to "Stone""#),
        "{problems:?}"
    );
    common::assert_succeeds(directory.path(), &["automap", "cellar.tmx"]);
    driver.open(&directory.path().join("b.tmx"));
    assert_eq!(list_values(driver.map()), "0=Stone 1=Floor 2=Water");
    driver.press_keys("Ctrl+S");
    assert_eq!(check_values(&directory), [""; 0]);
}

#[test]
fn external_rename_is_preserved_and_can_be_shared() {
    let directory = create_game();
    let mut driver = open_rules_panel(&directory, "a.tmx");
    add_value(&mut driver, "Lava");
    driver.press_keys("Ctrl+S");
    replace_text(&directory.path().join("a.tmx"), r#"type="Lava""#, r#"type="Magma""#);
    driver.wait_until(|driver| driver.has_label("Paint Magma"));
    driver.click("Share Values");
    driver.open(&directory.path().join("b.tmx"));
    assert_eq!(list_values(driver.map()), "0=Wall 1=Floor 2=Water 3=Magma");
}

#[test]
fn conflicting_maps_open_unchanged_and_fail_the_check() {
    let directory = create_conflicting_game();
    let problems = check_values(&directory);
    assert_eq!(problems.len(), 2, "{problems:?}");
    assert!(
        problems[1].starts_with(r#"b.tmx:9: error: value "Ice" (tile 3)"#)
            && problems[1].contains(r#"a.tmx has "Lava""#)
    );
    let original = common::read_bytes(&directory.path().join("b.tmx"));
    let mut driver = open_rules_panel(&directory, "b.tmx");
    assert!(driver.has_label("This map differs from its rules") && !is_unsaved(&driver));
    driver.press_keys("Ctrl+S");
    assert_eq!(common::read_bytes(&directory.path().join("b.tmx")), original);
}

#[test]
fn sharing_separates_conflicting_values_in_either_order() {
    for files in [["a.tmx", "b.tmx"], ["b.tmx", "a.tmx"]] {
        let directory = create_conflicting_game();
        let lava = describe_cell(&load_map(&directory.path().join("a.tmx")), POOL_CELL);
        assert_ne!(lava.1, 0);
        let mut driver = open_rules_panel(&directory, files[0]);
        for file in files {
            driver.open(&directory.path().join(file));
            driver.click("Share Values");
            // Once Ice has moved, no value conflicts with the tile of Lava.
            match (file, files[0]) {
                ("b.tmx", _) => driver.click("Move to a New Tile"),
                (_, "a.tmx") => driver.click("Keep the Tile"),
                _ => {}
            }
            driver.press_keys("Ctrl+S");
        }
        let [a, b, rules] = ["a.tmx", "b.tmx", "cellar-rules.tmx"].map(|file| load_map(&directory.path().join(file)));
        assert_eq!(list_values(&rules), "0=Wall 1=Floor 2=Water 3=Lava 4=Ice");
        assert_eq!([describe_cell(&a, POOL_CELL), describe_cell(&b, POOL_CELL)], [lava, ("Ice".into(), 0)]);
        assert_eq!(check_values(&directory), [""; 0]);
    }
}

#[test]
fn conflict_with_the_rules_is_an_error_and_may_be_a_rename() {
    let directory = create_game();
    replace_text(&directory.path().join("a.tmx"), r#"type="Wall""#, r#"type="Stone""#);
    assert!(check_values(&directory)[0].contains(r#"error: value "Stone" is tile 0, which is "Wall" in the rules"#));
    let mut driver = open_rules_panel(&directory, "a.tmx");
    let layers = driver.map().layers.clone();
    driver.click("Share Values");
    driver.click("Keep the Tile");
    assert_eq!(driver.map().layers, layers);
    driver.open(&directory.path().join("b.tmx"));
    assert_eq!(list_values(driver.map()), "0=Stone 1=Floor 2=Water");
}

#[test]
fn added_value_avoids_an_unnamed_tile_that_rules_use() {
    let directory = create_conflicting_game();
    let mut driver = open_rules_panel(&directory, "cellar.tmx");
    add_value(&mut driver, "Acid");
    assert_eq!(list_values(driver.map()), "0=Wall 1=Floor 2=Water 4=Acid");
}

#[test]
fn pasted_cells_keep_their_value() {
    let directory = create_conflicting_game();
    let mut driver = open_rules_panel(&directory, "b.tmx");
    driver.click("Paint Ice");
    for keys in ["R", "Ctrl+A", "Ctrl+C"] {
        driver.press_keys(keys);
    }
    driver.open(&directory.path().join("a.tmx"));
    driver.click("Paint Lava");
    driver.press_keys("Ctrl+Shift+V");
    assert_eq!(describe_cell(driver.map(), POOL_CELL), ("Ice".into(), 0));
    assert_eq!(list_values(driver.map()), "0=Wall 1=Floor 2=Water 3=Lava 4=Ice");
}

#[test]
fn values_in_an_external_tileset_of_the_rules_are_shared() {
    let directory = create_game();
    let rules_path = directory.path().join("cellar-rules.tmx");
    let text = common::read_text(&rules_path);
    let range = text.find(r#"<tileset firstgid="241""#).unwrap()..text.find("</tileset>").unwrap() + "</tileset>".len();
    fs::write(directory.path().join("values.tsx"), text[range.clone()].replace(r#" firstgid="241""#, "")).unwrap();
    replace_text(&rules_path, &text[range], r#"<tileset firstgid="241" source="values.tsx"/>"#);
    let mut driver = open_rules_panel(&directory, "a.tmx");
    add_value(&mut driver, "Lava");
    driver.press_keys("Ctrl+S");
    assert_eq!(list_values(driver.map()), "0=Wall 1=Floor 2=Water 3=Lava");
    assert!(common::read_text(&directory.path().join("values.tsx")).contains(r#"type="Lava""#));
}
