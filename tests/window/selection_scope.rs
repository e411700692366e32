//! Which tiles and objects a selection, a search or an offset applies to.

use egui::{Modifiers, Shape};
use tempfile::TempDir;
use tilewright::edit::objects;

use crate::{common::*, driver::UiTestDriver, open_room_with};

fn open_conventions_map() -> (UiTestDriver, TempDir) {
    let directory = copy_to_temp_dir("tests/cases/conventions");
    (UiTestDriver::start_with_file(directory.path(), "maps/a.tmx"), directory)
}

fn list_positions(driver: &UiTestDriver) -> Vec<(f64, f64)> {
    driver.objects().iter().map(|object| object.position.to_tuple()).collect()
}

fn offset_right(driver: &mut UiTestDriver, checkboxes: &[&str]) {
    driver.run_command("map.offset");
    driver.replace_text("Move right", "1");
    for label in checkboxes.iter().chain(&["Offset"]) {
        driver.click(label);
    }
}

/// The names of the stacked objects that are painted inside the canvas.
fn list_stacked_labels(driver: &UiTestDriver) -> Vec<String> {
    let canvas = driver.find_rect("Map canvas");
    let labels = driver.harness.output().shapes.iter().filter_map(|clipped| match &clipped.shape {
        Shape::Text(text) if canvas.contains(text.pos) => Some(text.galley.text().to_owned()),
        _ => None,
    });
    labels.filter(|label| ["under", "over"].contains(&&**label)).collect()
}

#[test]
fn dragged_selection_moves_objects_of_selected_hidden_layers() {
    let (mut driver, _directory) = open_conventions_map();
    driver.press_keys("R");
    driver.drag_cells(&[(2, 0), (8, 3)]);
    driver.drag_cells(&[(5, 0), (5, 1)]);
    assert_eq!(list_positions(&driver)[..2], [(64.0, 64.0), (160.0, 32.0)]);
    driver.press_keys("Ctrl+Z");
    driver.set_modifiers(Modifiers::COMMAND);
    for label in ["Layer things", "Layer doors", "Layer Collision"] {
        driver.click(label);
    }
    driver.set_modifiers(Modifiers::NONE);
    driver.drag_cells(&[(5, 0), (5, 1)]);
    assert_eq!(list_positions(&driver)[..2], [(64.0, 96.0), (160.0, 32.0)]);
    assert_eq!(driver.layer_rows("Collision")[2], "......2...");
    driver.press_keys("X");
    assert_eq!(list_positions(&driver)[0], (256.0, 96.0));
}

#[test]
fn tile_tool_keeps_layer_selection_that_ends_with_object_layer() {
    // The tools that are chosen before and after the layers are selected. Select Objects makes an object layer current.
    let cases: [(&str, &[&str]); 3] = [
        ("Eraser", &["Rectangular Select"]),
        ("Eraser", &["Select Objects", "Rectangular Select"]),
        ("Rectangular Select", &[]),
    ];
    for (tool_before, tools_after) in cases {
        let (mut driver, _directory) = open_conventions_map();
        driver.click(tool_before);
        driver.click("Layer Ground");
        driver.set_modifiers(Modifiers::COMMAND);
        for label in ["Layer Collision", "Layer doors", "Layer things"] {
            driver.click(label);
        }
        driver.set_modifiers(Modifiers::NONE);
        for label in tools_after {
            driver.click(label);
        }
        assert_eq!(driver.editor().selection().unwrap().layers.len(), 4);
        driver.drag_cells(&[(2, 0), (8, 3)]);
        driver.drag_cells(&[(5, 0), (5, 1)]);
        assert_eq!(list_positions(&driver)[..2], [(64.0, 96.0), (160.0, 32.0)]);
        assert_eq!(driver.layer_rows("Collision")[2], "......2...");
        assert_eq!(driver.layer_rows("Ground")[4], ".....1111.");
    }
}

#[test]
fn dragged_selection_moves_contents_of_selected_group() {
    let group = r#"<group id="2" name="Room"><layer id="3" name="Walls" width="3" height="1" visible="0"><data encoding="csv">2,0,0</data></layer>
        <objectgroup id="4" name="Doors" visible="0"><object id="1" x="4" y="4"><point/></object></objectgroup></group>"#;
    let (mut driver, _directory) = open_room_with(&["1.."], group);
    driver.press_keys("R");
    driver.drag_cells(&[(0, 0), (1, 0)]);
    driver.click("Layer Room");
    driver.drag_cells(&[(0, 0), (1, 0)]);
    assert_eq!((driver.layer_rows("Walls"), list_positions(&driver)), (vec![".2.".into()], vec![(20.0, 4.0)]));
    driver.press_keys("Escape");
    offset_right(&mut driver, &["Only the selected layers"]);
    assert_eq!([driver.layer_rows("Walls"), driver.layer_rows("Ground")], [["..2"], ["1.."]]);
}

#[test]
fn select_all_is_limited_to_object_search() {
    let (mut driver, _directory) = open_conventions_map();
    driver.click("Objects");
    driver.replace_text("Search objects", "enemy");
    driver.click("Object 0");
    driver.press_keys("Ctrl+I");
    assert_eq!(driver.editor().selection().expect("a map is open").objects.len(), 1);
    driver.press_keys("Ctrl+A");
    driver.press_keys("Delete");
    let names: Vec<_> = driver.objects().iter().map(|object| object.name().to_owned()).collect();
    assert_eq!(names, ["east", "rock", "under", "over"]);
    // The search no longer applies once the panel is hidden.
    driver.click("Layers");
    driver.press_keys("Ctrl+A");
    assert_eq!(driver.editor().selection().expect("a map is open").objects.len(), 3);
}

#[test]
fn label_of_stacked_objects_names_the_selected_one() {
    let (mut driver, _directory) = open_conventions_map();
    driver.click("Layer things");
    assert_eq!(list_stacked_labels(&driver), ["over"]);
    for (modifiers, expected) in [(Modifiers::NONE, "over"), (Modifiers::ALT, "under")] {
        driver.set_modifiers(modifiers);
        driver.drag_cells(&[(6, 6)]);
        let selection = &driver.editor().selection().expect("a map is open").objects;
        let names: Vec<_> = objects::iter_selected(driver.map(), selection).map(|(_, object)| object.name()).collect();
        assert_eq!((names, list_stacked_labels(&driver)), (vec![expected], vec![expected.to_owned()]));
    }
}

#[test]
fn offset_moves_objects_outside_the_map() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "offset-outside-objects.tmx");
    offset_right(&mut driver, &[]);
    assert_eq!(list_positions(&driver), [(8.0, 0.0), (-16.0, 0.0), (72.0, 0.0)]);
}

#[test]
fn offset_uses_object_centers_and_moves_image_layers() {
    let layers = r#"<objectgroup id="2" name="Things"><object id="1" x="-16" y="0" width="48" height="8"/>
        <object id="2" x="36" y="0" width="8" height="8"/></objectgroup><imagelayer id="3" name="Sky"><image source="tiles.png"/></imagelayer>"#;
    let (mut driver, _directory) = open_room_with(&["12."], layers);
    offset_right(&mut driver, &["Wrap round left and right"]);
    assert_eq!((list_positions(&driver), driver.map().layers[2].offset.x), (vec![(0.0, 0.0), (4.0, 0.0)], 16.0));
    driver.press_keys("Ctrl+Z");
    driver.press_keys("R");
    driver.drag_cells(&[(0, 0), (1, 0)]);
    offset_right(&mut driver, &[]);
    assert_eq!((list_positions(&driver), driver.map().layers[2].offset.x), (vec![(0.0, 0.0), (36.0, 0.0)], 0.0));
}

#[test]
fn closing_the_last_map_of_a_tileset_clears_the_stamp() {
    let (mut driver, directory) = open_room_with(&["..."], "");
    let other_directory = copy_to_temp_dir("tests/cases/conventions");
    let other_path = other_directory.path().join("maps/a.tmx");
    let assert_click_paints_nothing = |driver: &mut UiTestDriver| {
        let expected = driver.map().clone();
        driver.drag_cells(&[(0, 0)]);
        assert_eq!(driver.map(), &expected);
    };
    driver.select_tiles(&[2]);
    driver.press_keys("Ctrl+Shift+W");
    driver.open(&other_path);
    assert_click_paints_nothing(&mut driver);

    driver.open(&directory.path().join("room.tmx"));
    driver.select_tiles(&[2]);
    driver.press_keys("Ctrl+W");
    assert_click_paints_nothing(&mut driver);

    driver.select_tiles(&[1]);
    driver.open(&directory.path().join("room.tmx"));
    driver.press_keys("Ctrl+W");
    driver.drag_cells(&[(0, 0)]);
    assert_eq!(driver.layer_rows("Ground")[0], "2....1111.");
}
