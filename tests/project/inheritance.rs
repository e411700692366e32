//! Which class applies to an owner, and `--resolve-types-and-properties`.

use serde_json::{Value, json};
use tilewright::project::{RenameTarget, TypeId};

use crate::{
    common,
    fixture::{FLOOR_ROWS, GameFixture, format_object},
};

/// A project in which each of `depth` classes has two members of the next class.
pub fn build_doubling_classes(depth: usize) -> String {
    let build_class = |index: usize| {
        let member =
            |name| json!({ "name": name, "type": "class", "propertyType": format!("c{}", index + 1), "value": {} });
        let members = if index < depth { json!(["a", "b"].map(member)) } else { json!([{ "name": "x", "value": 1 }]) };
        json!({ "id": index + 1, "name": format!("c{index}"), "type": "class", "members": members })
    };
    json!({ "folders": ["."], "propertyTypes": (0..=depth).map(build_class).collect::<Value>() }).to_string()
}

fn run_resolve(game: &GameFixture, project: &str, map: &str) -> std::process::Output {
    let arguments = ["--project", project, "--resolve-types-and-properties", "--export-map", map, "out.json"];
    common::run_tilewright(&game.path(""), &arguments)
}

/// The resolved properties of the first object, by name.
fn resolve_object(game: &GameFixture, project: &str, map: &str) -> Value {
    let output = run_resolve(game, project, map);
    assert!(output.status.success(), "{}", common::stderr_text(&output));
    let exported = common::read_json(&game.path("out.json"));
    let object = exported["layers"].as_array().unwrap().iter().find_map(|layer| layer["objects"].get(0)).unwrap();
    let properties = object["properties"].as_array().into_iter().flatten();
    properties.map(|property| (property["name"].as_str().unwrap(), property["value"].clone())).collect()
}

#[test]
fn object_uses_class_with_object_usage() {
    let game = GameFixture::from_case("compatibility");
    assert_eq!(
        resolve_object(&game, "use-as/game.tiled-project", "use-as/map.tmx"),
        json!({ "damage": 1, "depth": 5 })
    );
    assert_eq!(game.run_check("use-as"), [""; 0]);
    game.replace_text("use-as/game.tiled-project", "\"object\"", "\"tileset\"");
    assert_eq!(resolve_object(&game, "use-as/game.tiled-project", "use-as/map.tmx"), json!({ "depth": 5 }));
}

#[test]
fn class_rename_skips_same_name_with_other_usage() {
    let game = GameFixture::from_case("compatibility/use-as");
    game.replace_text("map.tmx", "name=\"Things\"", "name=\"Things\" class=\"Water\"");
    let before = game.read_text("map.tmx");
    game.apply(
        game.open_project().rename_in_type(&RenameTarget::Type("Water".into()), Some(TypeId(2)), "Pool").unwrap(),
    );
    assert_eq!(game.read_text("map.tmx"), before.replace("type=\"Water\"", "type=\"Pool\""));
    assert_eq!(game.open_project().config.types.names().collect::<Vec<_>>(), ["Water", "Pool"]);
}

#[test]
fn class_value_replaces_whole_member_default() {
    let game = GameFixture::from_case("compatibility");
    let resolved = resolve_object(&game, "nested-default/game.tiled-project", "nested-default/map.tmx");
    assert_eq!(resolved, json!({ "stats": { "health": 1, "speed": 7 } }));
}

#[test]
fn template_properties_are_neither_copied_nor_overridden_by_defaults() {
    let game = GameFixture::from_case("reports");
    game.write("game.tiled-project", "{}");
    assert_eq!(resolve_object(&game, "game.tiled-project", "resolve-template.tmx"), json!({}));
    let members = json!([{ "name": "damage", "value": 1 }, { "name": "mass", "value": 2 }]);
    let types = json!([{ "id": 1, "name": "Solid", "type": "class", "members": members }]);
    game.write("game.tiled-project", json!({ "propertyTypes": types }).to_string());
    assert_eq!(resolve_object(&game, "game.tiled-project", "resolve-template.tmx"), json!({ "mass": 2 }));
}

#[test]
fn nested_file_default_is_relative_to_project_file() {
    let game = GameFixture::new();
    let types = crate::fixture::TYPES.replace(r#"{ "mood": "Angry" }"#, r#"{ "icon": "tiles.png" }"#);
    game.write("game.tiled-project", types).write_map(
        "maps/a.tmx",
        FLOOR_ROWS,
        &[format_object("slime", "", 0, 0, &[])],
    );
    assert_eq!(resolve_object(&game, "game.tiled-project", "maps/a.tmx")["loot"]["icon"], "tiles.png");
}

#[test]
fn exponential_classes_are_rejected_and_cyclic_ones_are_expanded_once() {
    let game = GameFixture::new();
    game.write("game.tiled-project", build_doubling_classes(30)).write_map(
        "a.tmx",
        FLOOR_ROWS,
        &[format_object("c0", "", 0, 0, &[])],
    );
    let output = run_resolve(&game, "game.tiled-project", "a.tmx");
    assert!(!output.status.success() && !game.path("out.json").exists());
    assert!(common::stderr_text(&output).contains(r#"class "c0" expands to is past the limit of 10000"#));

    game.write(
        "game.tiled-project",
        build_doubling_classes(1).replace(r#""propertyType":"c1""#, r#""propertyType":"c0""#),
    );
    assert_eq!(resolve_object(&game, "game.tiled-project", "a.tmx"), json!({ "a": {}, "b": {} }));
}

#[test]
fn unnamed_type_applies_to_nothing() {
    let game = GameFixture::from_case("safety/unnamed-type");
    assert_eq!(game.run_check("."), [""; 0]);
    let before = game.read_text("m.tmx");
    game.apply(
        game.open_project().rename_in_type(&RenameTarget::Type(String::new()), Some(TypeId(1)), "Side").unwrap(),
    );
    assert_eq!(game.read_text("m.tmx"), before);

    let class = json!({ "name": "", "type": "class", "members": [{ "name": "title", "type": "int", "value": 1 }] });
    game.write("p.tiled-project", json!({ "propertyTypes": [class] }).to_string());
    assert_eq!(game.run_check("."), [""; 0]);
}
