//! Every tool for object layers.

use egui::Modifiers;
use tilewright::model::{Object, Shape};

use crate::{driver::UiTestDriver, open_room_with};

/// Opens an 8 x 8 map whose current layer is an object layer with `objects`.
fn open_room_with_objects(objects: &str) -> (UiTestDriver, tempfile::TempDir) {
    let (mut driver, directory) =
        open_room_with(&["........"; 8], &format!("<objectgroup id=\"2\" name=\"Things\">{objects}</objectgroup>"));
    driver.click("Layer Things");
    (driver, directory)
}

const TWO_BOXES: &str = r#"<object id="1" name="a" x="16" y="16" width="32" height="16"/><object id="2" name="b" x="80" y="64" width="16" height="16"/>"#;

fn get_rect(object: &Object) -> [f64; 4] {
    [object.position.x, object.position.y, object.size().width, object.size().height]
}

fn get_points(object: &Object) -> Vec<(f64, f64)> {
    object
        .shape()
        .points()
        .expect("the shape has points")
        .iter()
        .map(|point| (object.position + *point).to_tuple())
        .collect()
}

#[test]
fn each_shortcut_draws_its_shape() {
    let (mut driver, _directory) = open_room_with_objects("");
    for (keys, shape) in [("R", Shape::Rectangle), ("C", Shape::Ellipse), ("Shift+C", Shape::Capsule)] {
        driver.press_keys(keys);
        driver.drag_points(&[(50.0, 40.0), (10.0, 20.0)]);
        let object = driver.objects().pop().expect("an object was created");
        assert_eq!((get_rect(&object), object.shape()), ([10.0, 20.0, 40.0, 20.0], &shape));
    }
    driver.press_keys("I");
    driver.set_modifiers(Modifiers::COMMAND);
    driver.drag_points(&[(67.0, 61.0)]);
    driver.set_modifiers(Modifiers::NONE);
    driver.press_keys("T");
    driver.select_tiles(&[2]);
    driver.drag_points(&[(100.0, 100.0)]);
    driver.press_keys("E");
    driver.drag_points(&[(10.0, 90.0)]);
    driver.submit_text("Text", "Keep out");
    let objects = driver.objects();
    assert_eq!((objects[3].shape(), objects[3].position.to_tuple()), (&Shape::Point, (64.0, 64.0)));
    assert_eq!((objects[4].cell.map(|cell| cell.0), get_rect(&objects[4])), (Some(3), [96.0, 104.0, 8.0, 8.0]));
    assert!(matches!(objects[5].shape(), Shape::Text(text) if text.text == "Keep out"));
}

#[test]
fn polygons_close_and_polylines_end_and_extend() {
    let (mut driver, _directory) = open_room_with_objects("");
    driver.press_keys("P");
    [(10.0, 10.0), (50.0, 10.0), (90.0, 90.0)].into_iter().for_each(|point| driver.drag_points(&[point]));
    driver.press_keys("Backspace");
    [(50.0, 50.0), (10.0, 10.0), (70.0, 70.0), (90.0, 70.0)].into_iter().for_each(|point| driver.drag_points(&[point]));
    driver.press_keys("Enter");
    [(90.0, 70.0), (90.0, 100.0)].into_iter().for_each(|point| driver.drag_points(&[point]));
    driver.press_keys("Enter");
    let objects = driver.objects();
    assert!(matches!((objects[0].shape(), objects[1].shape()), (Shape::Polygon(_), Shape::Polyline(_))));
    assert_eq!(
        [get_points(&objects[0]), get_points(&objects[1])],
        [[(10.0, 10.0), (50.0, 10.0), (50.0, 50.0)], [(70.0, 70.0), (90.0, 70.0), (90.0, 100.0)]]
    );
}

#[test]
fn points_are_moved_added_joined_and_removed() {
    let (mut driver, _directory) =
        open_room_with_objects(r#"<object id="1" x="20" y="20"><polygon points="0,0 60,0 60,60 0,60"/></object>"#);
    driver.double_click(driver.world_to_screen((50.0, 50.0).into()));
    driver.drag_points(&[(80.0, 80.0), (100.0, 90.0)]);
    driver.double_click(driver.world_to_screen((50.0, 20.0).into()));
    assert_eq!(
        get_points(&driver.objects()[0]),
        [(20.0, 20.0), (50.0, 20.0), (80.0, 20.0), (100.0, 90.0), (20.0, 80.0)]
    );
    driver.press_keys("Delete");
    driver.drag_points(&[(10.0, 10.0), (90.0, 30.0)]);
    driver.run_command("object.join-points");
    assert_eq!(get_points(&driver.objects()[0]), [(50.0, 20.0), (100.0, 90.0), (20.0, 80.0)]);
    driver.drag_points(&[(10.0, 70.0), (110.0, 100.0)]);
    driver.run_command("object.delete-segment");
    assert!(matches!(driver.objects()[0].shape(), Shape::Polyline(_)));
    assert_eq!(get_points(&driver.objects()[0]), [(20.0, 80.0), (50.0, 20.0), (100.0, 90.0)]);
}

#[test]
fn object_is_moved_snapped_resized_and_rotated() {
    let (mut driver, _directory) = open_room_with_objects(TWO_BOXES);
    driver.drag_points(&[(30.0, 24.0), (35.0, 27.0)]);
    assert_eq!(get_rect(&driver.objects()[0]), [21.0, 19.0, 32.0, 16.0]);
    driver.set_modifiers(Modifiers::COMMAND);
    driver.drag_points(&[(30.0, 24.0), (44.0, 38.0)]);
    driver.set_modifiers(Modifiers::NONE);
    driver.drag_points(&[(32.0, 32.0), (24.0, 28.0)]);
    assert_eq!(get_rect(&driver.objects()[0]), [24.0, 28.0, 40.0, 20.0]);
    driver.press_keys("Right");
    driver.press_keys("Shift+Down");
    assert_eq!(get_rect(&driver.objects()[0]), [25.0, 44.0, 40.0, 20.0]);
    // A second click switches the corner handles to rotation.
    driver.drag_points(&[(35.0, 50.0)]);
    driver.drag_points(&[(65.0, 64.0), (35.0, 74.0)]);
    assert_eq!((driver.objects()[0].rotation().0, driver.objects()[0].position.to_tuple()), (90.0, (55.0, 34.0)));
}

#[test]
fn box_selection_is_aligned_duplicated_pasted_and_deleted() {
    let (mut driver, _directory) = open_room_with_objects(TWO_BOXES);
    driver.drag_points(&[(5.0, 5.0), (120.0, 120.0)]);
    driver.run_command("object.align-left");
    assert_eq!(get_rect(&driver.objects()[1]), [16.0, 64.0, 16.0, 16.0]);
    driver.press_keys("Ctrl+D");
    driver.press_keys("Ctrl+C");
    driver.hover(driver.world_to_screen((72.0, 48.0).into()));
    driver.press_keys("Ctrl+V");
    let objects = driver.objects();
    assert_eq!(
        (objects.iter().map(|object| object.id.0).collect::<Vec<_>>(), get_rect(&objects[4])),
        (vec![1, 2, 3, 4, 5, 6], [56.0, 16.0, 32.0, 16.0])
    );
    driver.press_keys("Delete");
    assert_eq!(driver.objects().len(), 4);
}

#[test]
fn locked_object_is_selectable_only_in_list() {
    let (mut driver, _directory) = open_room_with_objects(TWO_BOXES);
    driver.drag_points(&[(30.0, 24.0)]);
    driver.run_command("object.lock");
    driver.press_keys("Escape");
    driver.drag_points(&[(30.0, 24.0), (50.0, 50.0)]);
    driver.click("Objects");
    driver.replace_text("Search objects", "A");
    driver.wait_until_idle();
    driver.click("a");
    driver.press_keys("Delete");
    assert_eq!((driver.objects().len(), get_rect(&driver.objects()[0])), (2, [16.0, 16.0, 32.0, 16.0]));
    driver.click("Locked");
    driver.press_keys("Delete");
    assert_eq!(driver.objects().len(), 1);
}

#[test]
fn context_menu_reorders_and_converts() {
    let (mut driver, _directory) = open_room_with_objects(TWO_BOXES);
    driver.select_option("Draw order", "Index");
    driver.drag(egui::PointerButton::Secondary, &[driver.world_to_screen((30.0, 24.0).into())]);
    driver.click("Convert to Polygon");
    driver.press_keys("Home");
    assert_eq!(get_points(&driver.objects()[1]), [(16.0, 16.0), (48.0, 16.0), (48.0, 32.0), (16.0, 32.0)]);
}

#[test]
fn polygon_tool_context_menu_has_point_commands() {
    let (mut driver, _directory) =
        open_room_with_objects(r#"<object id="1" x="20" y="20"><polygon points="0,0 60,0 60,60 0,60"/></object>"#);
    driver.double_click(driver.world_to_screen((50.0, 50.0).into()));
    driver.drag_points(&[(10.0, 10.0), (90.0, 30.0)]);
    driver.drag(egui::PointerButton::Secondary, &[driver.world_to_screen((80.0, 20.0).into())]);
    driver.click("Split Segments");
    assert_eq!(get_points(&driver.objects()[0])[..3], [(20.0, 20.0), (50.0, 20.0), (80.0, 20.0)]);
}

#[test]
fn reset_size_is_enabled_only_for_tile_objects() {
    let (mut driver, _directory) = open_room_with_objects(&format!(
        r#"{TWO_BOXES}<object id="3" gid="1" x="16" y="112" width="32" height="32"/>"#
    ));
    driver.drag_points(&[(30.0, 24.0)]);
    let reset = driver.editor().commands.find("object.reset-size").expect("the command is registered");
    assert!(!reset.is_enabled(driver.editor()));
    driver.drag_points(&[(30.0, 96.0)]);
    driver.run_command("object.reset-size");
    assert_eq!(get_rect(&driver.objects()[2]), [16.0, 112.0, 8.0, 8.0]);
}

#[test]
fn new_text_object_receives_keyboard_focus() {
    let (mut driver, _directory) = open_room_with_objects("");
    driver.press_keys("E");
    driver.drag_points(&[(10.0, 90.0)]);
    driver.type_text("Shop");
    driver.press_keys("Enter");
    assert!(matches!(driver.objects()[0].shape(), Shape::Text(text) if text.text == "Shop"));
}

#[test]
fn selection_bounds_include_parallax() {
    let layers = r#"<objectgroup id="2" name="Far" parallaxx="0.5"><object id="1" x="0" y="16" width="16" height="16"/></objectgroup>
        <objectgroup id="3" name="Near"><object id="2" x="80" y="64" width="16" height="16"/></objectgroup>"#;
    let (mut driver, _directory) = open_room_with(&["........"; 8], layers);
    driver.click("Layer Near");
    driver.drag_points(&[(5.0, 5.0), (120.0, 120.0)]);
    let parallax_offset = driver.editor().document().expect("a document is open").view.center.x / 2.0;
    let overlays = driver.harness.state_mut().editor.tool_overlays();
    let Some(tilewright::editor::tools::ToolOverlay::Line(outline)) = overlays.first() else {
        panic!("expected a line overlay")
    };
    assert_eq!([0, 2].map(|corner| outline.points[corner].to_tuple()), [(parallax_offset, 16.0), (96.0, 80.0)]);
}

#[test]
fn alt_click_cycles_through_the_objects_under_the_pointer() {
    let stack: String = (1..=3).map(|id| format!(r#"<object id="{id}" width="96" height="96"/>"#)).collect();
    let (mut driver, _directory) = open_room_with_objects(&stack);
    driver.press_keys("S");
    driver.set_modifiers(Modifiers::ALT);
    for id in [3, 2, 1, 3] {
        driver.drag_points(&[(40.0, 40.0)]);
        let selected = &driver.editor().selection().expect("a map is open").objects;
        let selected_objects = driver.objects().into_iter().filter(|object| selected.contains(&object.key));
        assert_eq!(selected_objects.map(|object| object.id.0).collect::<Vec<_>>(), [id]);
    }
}
