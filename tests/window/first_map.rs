//! Creating, editing and saving a new map.

use tilewright::model::{Encoding, Orientation, Value};

use crate::{common::*, driver::UiTestDriver};

#[test]
fn new_map_with_spawn_and_exit_round_trips() {
    for orientation in [Orientation::Orthogonal, Orientation::Isometric] {
        let directory = copy_to_temp_dir("assets/sample");
        let mut driver = UiTestDriver::start(directory.path());
        driver.click("New map");
        driver.select_option(
            "Orientation",
            if orientation == Orientation::Isometric { "Isometric" } else { "Orthogonal" },
        );
        driver.replace_text("Map width", "6");
        driver.replace_text("Map height", "4");
        driver.click("Create");
        driver.queue_dialog_path(&directory.path().join("overworld.tsx"));
        driver.click("Add External Tileset…");

        driver.select_tiles(&[2]);
        driver.drag_cells(&[(0, 1), (5, 1)]);
        driver.drag_cells(&[(2, 3)]);
        assert_eq!(driver.layer_rows("Tile Layer 1"), ["......", "333333", "......", "..3..."]);
        driver.press_keys("Ctrl+Z");
        assert_eq!(driver.layer_rows("Tile Layer 1"), ["......", "333333", "......", "......"]);

        driver.click("Place Spawn");
        driver.drag_cells(&[(1, 1)]);
        driver.drag_cells(&[(1, 3)]);
        driver.click("Place Exit");
        driver.drag_cells(&[(4, 2)]);
        driver.replace_text("New property", "toll");
        driver.select_option("Type of new property", "int");
        driver.press_keys("Enter");
        driver.submit_text("toll", "25");

        let path = directory.path().join("first.tmx");
        driver.queue_dialog_path(&path);
        driver.press_keys("Ctrl+S");
        assert!(!driver.has_label("(unsaved)"));
        let before = to_canonical_xml(driver.map(), directory.path());
        driver.press_keys("Ctrl+W");
        driver.click("first.tmx");

        assert_eq!(to_canonical_xml(driver.map(), directory.path()), before);
        let (map, objects) = (driver.map(), driver.objects());
        assert_eq!((map.grid.orientation, map.encoding()), (orientation, Encoding::Csv));
        let summary: Vec<_> = objects
            .iter()
            .map(|object| {
                (
                    object.name(),
                    object.class(),
                    map.grid.cell_at(tilewright::model::Placement::new(map, object).bounds().center()).to_tuple(),
                )
            })
            .collect();
        assert_eq!(summary, [("spawn", "spawn", (1, 1)), ("spawn-2", "spawn", (1, 3)), ("exit", "exit", (4, 2))]);
        assert_eq!(objects[2].properties.value("toll"), Some(&Value::Int(25)));
        assert!(read_text(&path).contains(r#"<property name="map" type="file" value=""/>"#));
    }
}

#[test]
fn tap_opens_drop_down_in_reopened_dialog() {
    let directory = copy_to_temp_dir("assets/sample");
    let mut driver = UiTestDriver::start(directory.path());
    for (name, orientation) in [("Isometric", Orientation::Isometric), ("Hexagonal", Orientation::Hexagonal)] {
        driver.press_keys("Ctrl+N");
        ["Orientation", name, "Create"].into_iter().for_each(|label| driver.tap(label));
        assert_eq!(driver.map().grid.orientation, orientation);
    }
}
