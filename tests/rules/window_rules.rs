//! Live layers, the rule editor and AutoMap, through the UI.

use std::fs;

use egui::PointerButton;
use tilewright::model::Map;

use crate::{common, driver::UiTestDriver, fixtures::*};

const PILLAR: u32 = 73;
const WALL_FACE: u32 = 94;

fn get_gid(map: &Map, layer: &str, cell: (i32, i32)) -> u32 {
    layer_cells(map, layer).get(cell.into()).gid().0
}

fn open_cellar() -> (tempfile::TempDir, UiTestDriver) {
    let directory = common::copy_to_temp_dir("assets/sample");
    let driver = UiTestDriver::start_with_file(directory.path(), "cellar.tmx");
    (directory, driver)
}

fn is_unsaved(driver: &UiTestDriver) -> bool {
    driver.editor().document().is_some_and(|document| document.is_unsaved())
}

#[test]
fn live_layer_updates_in_preview_and_same_undo_step() {
    let (_directory, mut driver) = open_cellar();
    let initial_map = driver.map().clone();
    assert!(!is_unsaved(&driver));
    driver.click("Paint Wall");
    driver.hover(driver.cell_to_screen((11, 6)));
    driver.send_button(PointerButton::Primary, driver.cell_to_screen((11, 6)), true);
    assert_eq!(get_gid(driver.editor().document().unwrap().displayed_map(), "Ground", (11, 6)), PILLAR);
    driver.send_button(PointerButton::Primary, driver.cell_to_screen((11, 6)), false);
    assert_eq!(get_gid(driver.map(), "Ground", (11, 7)), WALL_FACE);
    driver.press_keys("Ctrl+Z");
    assert_eq!(*driver.map(), initial_map);
}

#[test]
fn override_persists_until_released() {
    let (_directory, mut driver) = open_cellar();
    driver.select_tiles(&[0]);
    driver.hover(driver.cell_to_screen((11, 6)));
    assert!(driver.has_label("This layer holds values for the rules"));
    driver.click("Layer Ground");
    driver.drag_cells(&[(11, 6)]);
    driver.click("Rules");
    driver.click("Paint Wall");
    driver.drag_cells(&[(11, 6)]);
    assert_eq!(get_gid(driver.map(), "Ground", (11, 6)), 1);
    driver.click("Release 2 overrides");
    assert_eq!(get_gid(driver.map(), "Ground", (11, 6)), PILLAR);
}

#[test]
fn live_layer_updates_on_rule_edit_and_undo() {
    let (_directory, mut driver) = open_cellar();
    let initial_map = driver.map().clone();
    driver.click("Rules");
    driver.click("Turn off Face");
    assert!(get_gid(driver.map(), "Ground", (2, 1)) != WALL_FACE && is_unsaved(&driver));
    driver.press_keys("Ctrl+Z");
    assert!(*driver.map() == initial_map && !is_unsaved(&driver));
}

#[test]
fn drag_reorders_rule() {
    let (_directory, mut driver) = open_cellar();
    driver.click("Rules");
    let [from, to] = ["Face", "Flagstones"].map(|rule| driver.find_rect(rule).center());
    driver.drag(PointerButton::Primary, &[from, from.lerp(to, 0.5), to]);
    assert!(driver.has_label("Floor (5)"));
    assert_ne!(get_gid(driver.map(), "Ground", (2, 1)), WALL_FACE);
}

#[test]
fn renamed_source_layer_is_reported_and_output_is_preserved() {
    let (_directory, mut driver) = open_cellar();
    let output_rows = driver.layer_rows("Ground");
    driver.press_keys("F2");
    driver.type_text("Sketch");
    driver.press_keys("Enter");
    assert!(driver.has_label("which the map lacks"));
    assert_eq!(driver.layer_rows("Ground"), output_rows);
}

#[test]
fn rules_changed_on_disk_are_reloaded() {
    let (directory, mut driver) = open_cellar();
    let rules = directory.path().join("cellar-rules.tmx");
    fs::write(&rules, common::read_text(&rules).replace(",94,", ",1,")).unwrap();
    driver.wait_until_idle();
    assert_eq!(get_gid(driver.map(), "Ground", (2, 1)), 1);
}

#[test]
fn new_live_layer_and_rules_are_created_and_saved() {
    let directory = common::copy_to_temp_dir("assets/sample");
    let mut initial_map = common::clone_map(&common::open_document(&directory.path().join("village.tmx")));
    initial_map.layers.clear();
    initial_map.grid.size = (5, 2).into();
    save_map(&initial_map, &directory.path().join("new.tmx"));
    let mut driver = UiTestDriver::start_with_file(directory.path(), "new.tmx");
    driver.select_tiles(&[1]);
    driver.select_option("Rules", "New Live Layer");
    driver.drag_cells(&[(2, 0)]);
    assert_eq!(driver.layer_rows("Live 1"), ["..2..", "....."]);

    driver.click("Add Rule");
    driver.select_tiles(&[2]);
    driver.click("Add Picked Tiles");
    assert_eq!(driver.layer_rows("Live 1"), ["..3..", "....."]);
    driver.click("Pattern cell 1,1: Must be Wall");
    driver.click("Pattern cell 0,1: Anything");
    assert_eq!(driver.layer_rows("Live 1"), ["..23.", "....."]);
    driver.click("Also Match Mirrored Left and Right");
    assert_eq!(driver.layer_rows("Live 1"), [".323.", "....."]);
    driver.submit_text("Group", "Shadows");
    assert!(driver.has_label("Shadows (1)"));
    driver.click("Move Rule Earlier");

    driver.press_keys("Ctrl+S");
    let saved = common::read_bytes(&directory.path().join("new.tmx"));
    common::assert_succeeds(directory.path(), &["automap", "new.tmx"]);
    assert_eq!(common::read_bytes(&directory.path().join("new.tmx")), saved);
    assert_eq!(
        format_layer(&common::clone_map(&common::open_document(&directory.path().join("new.tmx"))), "Live 1"),
        ".cbc./....."
    );
}

#[test]
fn existing_rules_apply_to_another_map() {
    let directory = common::copy_to_temp_dir("assets/sample");
    save_map(&create_empty_map(3, 3), &directory.path().join("new.tmx"));
    let mut driver = UiTestDriver::start_with_file(directory.path(), "new.tmx");
    driver.queue_dialog_path(&directory.path().join("cellar-rules.tmx"));
    driver.select_option("Rules", "Live Layers from Rules…");
    driver.click("Paint Wall");
    driver.drag_cells(&[(1, 0)]);
    let tile = driver.map().tile(layer_cells(driver.map(), "Ground").get((1, 0).into())).unwrap();
    assert_eq!(tile.id.0 + 1, PILLAR);
}

#[test]
fn automap_runs_by_command_and_while_drawing() {
    let directory = tempfile::tempdir().unwrap();
    save_map(&build_map(&[("in", "a...")]), &directory.path().join("map.tmx"));
    save_map(&build_map(&[("input_in", "a"), ("output_out", "b")]), &directory.path().join("rules.tmx"));
    let mut driver = UiTestDriver::start_with_file(directory.path(), "map.tmx");
    driver.press_keys("Ctrl+M");
    assert!(driver.has_label("There is no rules.txt beside this map"));
    driver.press_keys("Escape");

    fs::write(directory.path().join("rules.txt"), "rules.tmx").unwrap();
    driver.press_keys("Ctrl+M");
    assert_eq!(format_layer(driver.map(), "out"), "b...");
    driver.run_command("rules.while-drawing");
    driver.drag_cells_with(PointerButton::Secondary, &[(0, 0)]);
    driver.drag_cells(&[(2, 0), (3, 0)]);
    assert_eq!(format_layer(driver.map(), "out"), "b.bb");
    driver.press_keys("Ctrl+Z");
    assert_eq!([format_layer(driver.map(), "in"), format_layer(driver.map(), "out")], ["a...", "b..."]);
}

#[test]
fn rule_editor_rejects_content_that_a_new_layout_would_drop() {
    let output_layer = r#"name="output1_Ground" width="7" height="81">"#;
    let with_properties = format!(r#"{output_layer}<properties><property name="kind" value="stone"/></properties>"#);
    for (old, new, expected) in [
        (output_layer, with_properties.as_str(), "sets layer properties"),
        ("\n0,242,0,0,0,0,0,", "\n0,242,0,0,0,242,0,", "the area at 5,1 has only inputs or only outputs"),
    ] {
        let directory = common::copy_to_temp_dir("assets/sample");
        let path = directory.path().join("cellar-rules.tmx");
        fs::write(&path, common::read_text(&path).replacen(old, new, 1)).unwrap();
        let mut driver = UiTestDriver::start_with_file(directory.path(), "cellar.tmx");
        driver.click("Rules");
        assert!(driver.has_label(expected), "{expected}");
    }
}

#[test]
fn automap_covers_the_whole_output_area_for_later_rule_maps() {
    let directory = tempfile::tempdir().unwrap();
    save_map(&build_map(&[("in", "abb")]), &directory.path().join("map.tmx"));
    save_map(&build_map(&[("input_in", "a."), ("output_in", ".?")]), &directory.path().join("first.tmx"));
    save_map(&build_map(&[("input_in", "b"), ("output_in", "x")]), &directory.path().join("second.tmx"));
    fs::write(directory.path().join("rules.txt"), "first.tmx\nsecond.tmx").unwrap();
    let mut driver = UiTestDriver::start_with_file(directory.path(), "map.tmx");
    driver.press_keys("R");
    driver.drag_points(&[(2.0, 2.0), (14.0, 14.0)]);
    driver.press_keys("Ctrl+M");
    assert_eq!(format_layer(driver.map(), "in"), "axb");
}
