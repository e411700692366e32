//! The Layers panel, and commands on layers and whole maps.

use egui::{Modifiers, PointerButton, vec2};

use crate::{driver::UiTestDriver, open_room};

fn list_layer_names(driver: &UiTestDriver) -> Vec<String> {
    driver
        .map()
        .layers_with_state()
        .map(|(layer, effective_state)| format!("{}{}", "/".repeat(effective_state.depth), layer.name))
        .collect()
}

#[test]
fn layers_are_added_renamed_copied_dragged_grouped_and_removed() {
    let (mut driver, _directory) = open_room(&["12"]);
    driver.select_option("Add Layer", "New Object Layer");
    driver.press_keys("F2");
    driver.type_text("Things");
    driver.press_keys("Enter");
    driver.click("Layer Ground");
    driver.click("Duplicate Layers");
    assert_eq!(list_layer_names(&driver), ["Ground", "Ground copy", "Things"]);
    let (from, to) = (driver.find_rect("Layer Ground").center(), driver.find_rect("Layer Things").center());
    driver.drag(PointerButton::Primary, &[from, from - vec2(0.0, 20.0), to - vec2(0.0, 6.0)]);
    assert_eq!(list_layer_names(&driver), ["Ground copy", "Things", "Ground"]);
    driver.set_modifiers(Modifiers::SHIFT);
    driver.click("Layer Things");
    driver.set_modifiers(Modifiers::NONE);
    driver.run_command("layer.group");
    driver.click("Layer Ground copy");
    driver.press_keys("Ctrl+Shift+Up");
    assert_eq!(list_layer_names(&driver), ["Group 1", "/Ground copy", "/Things", "/Ground"]);
    driver.click("Remove Layers");
    driver.run_command("layer.ungroup");
    assert_eq!(list_layer_names(&driver), ["Things", "Ground"]);
}

#[test]
fn opacity_drag_is_one_undo_step() {
    let (mut driver, _directory) = open_room(&["12"]);
    let slider = driver.find_rect("Layer opacity");
    driver
        .drag(PointerButton::Primary, &[slider.right_center() - vec2(4.0, 0.0), slider.left_center(), slider.center()]);
    assert_eq!(
        (driver.map().layers[0].opacity, driver.editor().document().expect("a document is open").history.position()),
        (0.5, 1)
    );
    driver.click("History");
    driver.click("Step 0: Open");
    assert_eq!(driver.map().layers[0].opacity, 1.0);
}

#[test]
fn selection_is_cut_to_layer_and_merged_down() {
    let (mut driver, _directory) = open_room(&["123"]);
    driver.press_keys("R");
    driver.drag_cells(&[(1, 0), (2, 0)]);
    driver.press_keys("Ctrl+Shift+J");
    assert_eq!([driver.layer_rows("Ground"), driver.layer_rows("Tile Layer 1")], [["1.."], [".23"]]);
    driver.press_keys("Ctrl+Shift+H");
    assert!(!driver.map().layers[0].visible);
    driver.run_command("layer.merge-down");
    assert_eq!((driver.layer_rows("Ground"), driver.map().layers.len()), (vec!["123".to_owned()], 1));
}

#[test]
fn resize_offset_and_crop_move_objects() {
    let (mut driver, _directory) = open_room(&["12", "34"]);
    driver.press_keys("Shift+S");
    driver.drag_cells(&[(0, 0)]);
    driver.run_command("map.resize");
    driver.replace_text("New width", "4");
    driver.click("Keep at the right");
    driver.click("Resize");
    assert_eq!(
        (driver.layer_rows("Ground"), driver.objects()[0].position.x),
        (vec!["..12".to_owned(), "..34".to_owned()], 40.0)
    );
    driver.run_command("map.offset");
    driver.replace_text("Move down", "1");
    driver.click("Wrap round top and bottom");
    driver.click("Offset");
    driver.run_command("map.autocrop");
    assert_eq!(
        (driver.layer_rows("Ground"), driver.objects()[0].position.to_tuple()),
        (vec!["34".to_owned(), "12".to_owned()], (8.0, 24.0))
    );
    driver.press_keys("M");
    driver.drag_points(&[(4.0, 4.0), (9.0, 7.0)]);
    assert_eq!(driver.map().layers[1].offset.to_tuple(), (5.0, 3.0));
    driver.run_command("file.new-like");
    assert_eq!(
        (driver.layer_rows("Ground"), driver.objects().len(), driver.map().tilesets.len()),
        (vec!["..".to_owned(); 2], 0, 1)
    );
}
