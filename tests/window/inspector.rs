//! Built-in fields and custom properties.

use tilewright::model::{Color, Encoding, ObjectId, Value};

use crate::{common::*, driver::UiTestDriver, open_room, open_room_with};

fn add_property(driver: &mut UiTestDriver, kind: &str, name: &str) {
    driver.select_option("Type of new property", kind);
    driver.submit_text("New property", name);
}

#[test]
fn every_property_type_has_editor() {
    let (mut driver, directory) =
        open_room_with(&["1"], r#"<objectgroup id="2"><object id="7" name="gate"/></objectgroup>"#);
    add_property(&mut driver, "string", "story");
    driver.type_text("Once");
    driver.press_keys("Shift+Enter");
    driver.type_text("upon");
    for (kind, typed) in [("int", "-12"), ("float", "0,25"), ("color", "80ff0000")] {
        add_property(&mut driver, kind, &format!("my {kind}"));
        driver.submit_text(&format!("my {kind}"), typed);
    }
    driver.submit_text("my int", "many");
    add_property(&mut driver, "bool", "dark");
    driver.click("dark");
    add_property(&mut driver, "object", "door");
    driver.select_option("door", "7: gate");
    add_property(&mut driver, "file", "art");
    driver.queue_dialog_path(&directory.path().join("tiles.png"));
    driver.click("Choose a File");
    add_property(&mut driver, "list", "waves");
    driver.select_option("Add to waves", "int");
    driver.submit_text("waves 1", "3");
    add_property(&mut driver, "class", "loot");
    driver.submit_text("New member of loot", "item");
    driver.submit_text("item", "key");
    driver.press_keys("Ctrl+S");

    let saved = clone_map(&open_document(&directory.path().join("room.tmx"))).properties;
    let expected = [
        ("story", Value::String("Once\nupon".into())),
        ("my int", Value::Int(-12)),
        ("my float", Value::Float(0.25)),
        ("my color", Value::Color(Some(Color::rgb(255, 0, 0).with_alpha(128)))),
        ("dark", Value::Bool(true)),
        ("door", Value::Object(ObjectId(7))),
        ("waves", Value::List(vec![Value::Int(3).into()])),
        ("loot", Value::Class([("item".to_owned(), Value::String("key".into()).into())].into_iter().collect())),
    ];
    expected.iter().for_each(|(name, value)| assert_eq!(saved.value(name), Some(value), "{name}"));
    assert!(read_text(&directory.path().join("room.tmx")).contains(r#"name="art" type="file" value="tiles.png""#));
}

#[test]
fn property_is_renamed_retyped_copied_and_deleted() {
    let (mut driver, _directory) = open_room(&["1"]);
    add_property(&mut driver, "string", "hp");
    driver.submit_text("hp", "40");
    driver.select_option("Commands for hp", "Rename");
    driver.submit_text("Property name", "life");
    driver.select_option("Commands for life", "Change Type");
    driver.click("int");
    driver.select_option("Commands for life", "Copy");
    driver.select_option("Commands for life", "Delete");
    driver.click("Inspect Layer");
    driver.click("Paste Properties");
    assert_eq!(
        (driver.map().properties.is_empty(), driver.map().layers[0].properties.value("life")),
        (true, Some(&Value::Int(40)))
    );
}

#[test]
fn multi_selection_shows_mixed_values_and_edits_all() {
    let objects = r#"<objectgroup id="2" name="Things"><object id="1" name="a" x="1" y="2"><properties><property name="hp" type="int" value="1"/><property name="same" value="x"/></properties></object><object id="2" name="b" x="3" y="4"><properties><property name="same" value="x"/></properties></object></objectgroup>"#;
    let (mut driver, _directory) = open_room_with(&["1"], objects);
    driver.click("Layer Things");
    driver.press_keys("Ctrl+A");
    assert!(driver.has_label("Name ≠") && driver.has_label("hp ≠") && !driver.has_label("same ≠"));
    driver.submit_text("hp ≠", "9");
    driver.submit_text("Y", "50");
    driver.submit_text("Class", "enemy");
    let summary: Vec<_> = driver
        .objects()
        .into_iter()
        .map(|object| (object.position.to_tuple(), object.class().to_owned(), object.properties.value("hp").cloned()))
        .collect();
    assert_eq!(summary, [1.0, 3.0].map(|x| ((x, 50.0), "enemy".to_owned(), Some(Value::Int(9)))));
}

#[test]
fn typing_is_one_undo_step_and_triggers_no_shortcut() {
    let (mut driver, _directory) = open_room(&["1"]);
    driver.click("Class");
    for character in ["E", "R", "X"] {
        driver.press_keys(character);
        driver.type_text(character);
    }
    driver.press_keys("Enter");
    assert_eq!(
        (driver.map().class.as_str(), driver.editor().toolbox.active_tool().label.as_str()),
        ("ERX", "Stamp Brush")
    );
    driver.press_keys("Ctrl+Z");
    assert!(driver.map().class.is_empty() && !driver.editor().can_step_history(false));
}

#[test]
fn encoding_is_set_per_map_or_layer() {
    let (mut driver, directory) = open_room(&["12"]);
    driver.click("Duplicate Layers");
    driver.click("Inspect Map");
    driver.select_option("Encoding", "Base64, zstd");
    driver.click("Inspect Layer");
    driver.select_option("Encoding", "XML tiles");
    driver.press_keys("Ctrl+S");
    let saved = clone_map(&open_document(&directory.path().join("room.tmx")));
    assert_eq!(
        saved.layers.iter().filter_map(|layer| layer.tiles()).map(|tiles| tiles.encoding).collect::<Vec<_>>(),
        [Encoding::Zstd, Encoding::Xml]
    );
}

#[test]
fn instance_overrides_template_and_inherits_edits() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "template-override.tmx");
    driver.click("Objects");
    driver.click("Crate");
    driver.submit_text("weight", "5");
    assert_eq!(driver.objects()[0].properties.value("weight"), Some(&Value::Int(5)));
    driver.select_option("Commands for weight", "Reset to Inherited");
    driver.run_command("object.open-template");
    driver.submit_text("Name", "Box");
    driver.press_keys("Ctrl+S");
    driver.press_keys("Ctrl+W");
    assert_eq!(
        driver.objects().iter().map(|object| object.name().to_owned()).collect::<Vec<_>>(),
        ["Box", "Big crate"]
    );
    assert!(
        driver.objects()[0].properties.is_empty()
            && read_text(&directory.path().join("crate.tx")).contains("<object name=\"Box\" type=\"Prop\" gid=\"2\"")
    );
}

#[test]
fn mixed_value_is_detected_in_any_selected_object() {
    let object = |id: u32| {
        let property = |name, value| format!(r#"<property name="{name}" value="{value}"/>"#);
        let properties = [property("each", id), property("late", id / 30), property("same", 1)];
        let extra = if id == 20 { property("one", 1) } else { String::new() };
        format!(r#"<object id="{id}"><properties>{}{extra}</properties></object>"#, properties.concat())
    };
    let objects: String = (1..=30).map(object).collect();
    let (mut driver, _directory) =
        open_room_with(&["1"], &format!(r#"<objectgroup id="2" name="Things">{objects}</objectgroup>"#));
    driver.click("Layer Things");
    driver.press_keys("Ctrl+A");
    assert_eq!(["each ≠", "late ≠", "one ≠", "same ≠"].map(|label| driver.has_label(label)), [true, true, true, false]);
}

#[test]
fn tab_key_focuses_last_property_of_long_list() {
    let properties: String =
        (100..180).map(|number| format!(r#"<property name="p{number}" type="int" value="0"/>"#)).collect();
    let (mut driver, _directory) = open_room_with(&["1"], &format!("<properties>{properties}</properties>"));
    assert!(!driver.has_label("Commands for p179"));
    driver.click("p100");
    // Each row has a field and a button.
    (0..2 * 79).for_each(|_| driver.press_keys("Tab"));
    driver.press_keys("Ctrl+A");
    driver.type_text("7");
    driver.press_keys("Enter");
    let changed = driver.map().properties.iter().filter(|(_, typed)| typed.value != Value::Int(0));
    assert_eq!(changed.map(|(name, _)| name).collect::<Vec<_>>(), ["p179"]);
}
