//! References between objects are remapped when the objects are copied.

use egui::Modifiers;
use tempfile::TempDir;
use tilewright::model::{Properties, Value};

use crate::{common::*, driver::UiTestDriver, open_room_with};

const LINKED_LAYERS: &str = r#"<objectgroup id="2" name="Doors"><object id="1" name="door" x="1" y="1" width="6" height="6"/></objectgroup>
<objectgroup id="3" name="Switches">
 <properties><property name="main" type="object" value="1"/></properties>
 <object id="2" name="switch" x="17" y="1" width="6" height="6"><properties>
  <property name="a" type="class" propertytype="Link"><properties><property name="to" type="object" value="1"/></properties></property>
  <property name="b" type="list"><item type="object" value="1"/><item type="object" value="3"/></property>
 </properties></object>
</objectgroup>
<objectgroup id="4" name="Other"><object id="3" name="far" x="50" y="1" width="6" height="6"/></objectgroup>
"#;

/// Every object reference and integer, in order.
fn list_ids(properties: &Properties) -> Vec<i64> {
    let mut ids = Vec::new();
    properties.clone().visit_mut(&mut |value| match value {
        Value::Object(id) => ids.push(id.0.into()),
        Value::Int(number) => ids.push(*number),
        _ => {}
    });
    ids
}

fn list_switch_references(driver: &UiTestDriver) -> Vec<Vec<i64>> {
    driver
        .objects()
        .iter()
        .filter(|object| object.name() == "switch")
        .map(|object| list_ids(&object.properties))
        .collect()
}

fn select_both_layers(driver: &mut UiTestDriver) {
    driver.click("Layer Doors");
    driver.set_modifiers(Modifiers::SHIFT);
    driver.click("Layer Switches");
    driver.set_modifiers(Modifiers::NONE);
}

/// `LINKED_LAYERS` as JSON, where a class member has no type of its own.
fn open_json_map() -> (UiTestDriver, TempDir) {
    let directory = crate::create_room_files(r#"orientation="orthogonal""#, &["1...", "...."], LINKED_LAYERS);
    let project = r#"{"folders": ["."], "propertyTypes": [{"id": 1, "name": "Link", "type": "class", "useAs": ["property"],
        "members": [{"name": "to", "type": "object", "value": 0}]}]}"#;
    std::fs::write(directory.path().join("game.tiled-project"), project).expect("the project is written");
    assert_succeeds(directory.path(), &["convert", "room.tmx", "room.tmj"]);
    let mut driver = UiTestDriver::start_with_file(directory.path(), "room.tmj");
    driver.wait_until(|driver| !driver.editor().projects.types().is_empty());
    (driver, directory)
}

#[test]
fn duplicated_group_refers_to_its_copies() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "duplicate-group.tmx");
    driver.click("Layer Room");
    driver.press_keys("Ctrl+Shift+D");
    driver.press_keys("Ctrl+S");
    let map = clone_map(&open_document(&directory.path().join("duplicate-group.tmx")));
    let objects: Vec<_> = map.objects().map(|(_, object)| (object.id.0, list_ids(&object.properties))).collect();
    assert_eq!(objects, [(1, vec![]), (2, vec![1]), (3, vec![]), (4, vec![3])]);
}

#[test]
fn duplicated_layers_remap_members_lists_and_layer_properties() {
    for (mut driver, _directory) in [open_room_with(&["1..."], LINKED_LAYERS), open_json_map()] {
        let original = driver.map().layers[2].clone();
        select_both_layers(&mut driver);
        driver.press_keys("Ctrl+Shift+D");
        assert_eq!(list_switch_references(&driver), [[1, 1, 3], [4, 4, 3]]);
        assert_eq!((&driver.map().layers[3], list_ids(&driver.map().layers[4].properties)), (&original, vec![4]));
    }
}

#[test]
fn duplicated_and_pasted_objects_remap_json_members() {
    let (mut driver, _directory) = open_json_map();
    select_both_layers(&mut driver);
    for keys in ["Ctrl+A", "Ctrl+C", "Ctrl+D", "Ctrl+Shift+V"] {
        driver.press_keys(keys);
    }
    assert_eq!(list_switch_references(&driver), [[1, 1, 3], [4, 4, 3], [6, 6, 3]]);
}

#[test]
fn copied_selection_and_prefab_remap_json_members() {
    let (mut driver, _directory) = open_json_map();
    driver.press_keys("R");
    driver.drag_cells(&[(0, 0), (1, 0)]);
    driver.run_command("edit.save-prefab");
    driver.submit_text("Prefab name", "gate");
    driver.set_modifiers(Modifiers::ALT);
    driver.drag_cells(&[(0, 0), (0, 1)]);
    driver.set_modifiers(Modifiers::NONE);
    driver.click("Stamps");
    driver.click("gate");
    driver.drag_cells(&[(3, 1)]);
    assert_eq!(list_switch_references(&driver), [[1, 1, 3], [4, 4, 3], [6, 6, 3]]);
}
