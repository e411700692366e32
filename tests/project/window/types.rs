//! Classes, enums and templates, and the inspector's use of them.

use serde_json::json;
use tilewright::model::{ObjectId, Value};

use crate::{
    common,
    driver::UiTestDriver,
    fixture::{FLOOR_ROWS, GameFixture, TYPES, format_object},
    inheritance::build_doubling_classes,
};

fn open_slime_project() -> (GameFixture, UiTestDriver) {
    let game = GameFixture::new();
    let objects = [
        format_object("slime", "green", 1, 1, &["friend:object=0", "says="]),
        format_object("bat", "old", 4, 2, &["says=squeak", "wings:int=2"]),
    ];
    game.write("game.tiled-project", TYPES).write_map("a.tmx", FLOOR_ROWS, &objects);
    let mut driver = game.open_window("a.tmx");
    driver.select_object_at((1, 1));
    (game, driver)
}

fn get_explicit_value(driver: &UiTestDriver, name: &str) -> Option<Value> {
    driver.objects()[0].properties.value(name).cloned()
}

#[test]
fn inherited_values_are_overridden_and_reset() {
    let (_game, mut driver) = open_slime_project();
    assert!(driver.has_label("health") && !driver.has_label("Reset health"));
    driver.submit_text("health", "7");
    driver.select_option("mood", "Calm");
    assert_eq!(
        (get_explicit_value(&driver, "health"), get_explicit_value(&driver, "mood")),
        (Some(Value::Int(7)), Some(Value::String("Calm".into())))
    );
    driver.click("Reset health");
    assert_eq!(get_explicit_value(&driver, "health"), None);

    driver.submit_text("icon", "tiles.png");
    let Some(Value::Class(loot)) = get_explicit_value(&driver, "loot") else { panic!("the nested class is set") };
    assert_eq!(loot.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["icon", "mood"]);
    assert_eq!(loot.value("mood"), Some(&Value::String("Angry".into())), "the inherited member keeps its value");
}

#[test]
fn inspector_completes_text_and_picks_object_references() {
    let (_game, mut driver) = open_slime_project();
    driver.replace_text("says", "sq");
    driver.wait_until_idle();
    driver.click("squeak");
    driver.replace_text("New property", "wi");
    driver.press_keys("Down");
    driver.press_keys("Enter");
    driver.press_keys("Escape");
    driver.click("Pick the Object on the Map");
    driver.drag_cells(&[(4, 2)]);
    let expected = [Value::String("squeak".into()), Value::Int(0), Value::Object(ObjectId(2))];
    assert_eq!(["says", "wings", "friend"].map(|name| get_explicit_value(&driver, name)), expected.map(Some));
    assert_eq!(driver.selected_names(), ["green"]);
}

#[test]
fn type_editor_adds_class_and_rule_and_renames_member() {
    let (game, mut driver) = open_slime_project();
    driver.run_command("project.types");
    driver.replace_text("Name of a new type", "bat");
    driver.click("Add Class");
    driver.select_option("Type of new member", "int");
    driver.submit_text("New member", "wings");
    driver.submit_text("Most wings", "1");
    driver.click("Rename wings");
    driver.submit_text("New name", "fins");
    driver.wait_until_idle();
    driver.click("Close");
    assert_eq!(game.list_problems(), [r#"bad-value: "fins" of bat "old" is 2, but must be at most 1"#]);
}

#[test]
fn template_is_saved_from_object_and_instantiated_from_palette() {
    let (game, mut driver) = open_slime_project();
    driver.queue_dialog_path(&game.path("ooze.tx"));
    driver.run_command("object.save-template");
    driver.wait_for_index();
    driver.click("ooze");
    driver.drag_cells(&[(2, 3)]);
    driver.press_keys("Ctrl+S");
    assert_eq!(game.read_text("a.tmx").matches("template=\"ooze.tx\"").count(), 2);
    assert_eq!(game.load_map("a.tmx").objects().filter(|(_, object)| object.name() == "green").count(), 2);
}

#[test]
fn enter_adds_the_typed_name_as_a_class() {
    let (game, mut driver) = open_slime_project();
    driver.run_command("project.types");
    driver.type_text("ghost");
    driver.press_keys("Enter");
    assert!(game.open_project().config.types.class("ghost").is_some());
}

#[test]
fn list_items_and_draw_fill_are_written_with_tileds_keys() {
    let game = GameFixture::from_case("compatibility");
    let mut driver = UiTestDriver::start_with_file(&game.path(""), "list-default/map.tmx");
    driver.run_command("project.types");
    driver.select_option("Add to items", "Loot");
    driver.click("Draw Fill");
    driver.click("Close");
    let chest = common::read_json(&game.path("list-default/game.tiled-project"))["propertyTypes"][1].clone();
    let item = json!({ "type": "string", "propertyType": "Loot", "value": "coin" });
    assert_eq!((&chest["members"][0]["value"], &chest["drawFill"]), (&json!([item, item]), &json!(true)));
}

#[test]
fn inspector_and_type_editor_use_the_class_with_the_objects_usage() {
    let game = GameFixture::from_case("compatibility");
    let mut driver = UiTestDriver::start_with_file(&game.path(""), "use-as/map.tmx");
    driver.click("Properties");
    driver.run_command("tool.select-objects");
    driver.press_keys("Ctrl+A");
    driver.wait_for_index();
    assert!(driver.has_label("damage"));
    driver.click("Edit the class Water");
    driver.click("Rename depth");
    driver.submit_text("New name", "level");
    driver.wait_until_idle();
    driver.click("Delete Water");
    driver.click("Close");
    let types = common::read_json(&game.path("use-as/game.tiled-project"))["propertyTypes"].clone();
    assert_eq!((&types[0]["useAs"], &types[0]["members"][0]["name"]), (&json!(["layer"]), &json!("depth")));
    assert!(types[1].is_null() && game.read_text("use-as/map.tmx").contains(r#"name="level""#));
}

#[test]
fn exponential_classes_stop_expanding_in_the_inspector_and_type_editor() {
    let game = GameFixture::new();
    game.write("game.tiled-project", build_doubling_classes(30)).write_map(
        "a.tmx",
        FLOOR_ROWS,
        &[format_object("c0", "big", 1, 1, &[])],
    );
    let mut driver = game.open_window("a.tmx");
    driver.select_object_at((1, 1));
    assert!(driver.has_label("past the limit of 500 default values"));
    driver.click("Edit the class c0");
    assert!(driver.has_label("Draw Fill"));
}
