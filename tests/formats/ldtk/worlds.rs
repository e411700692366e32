//! World layouts, multiple worlds and external levels.

use serde_json::{Value as Json, json};
use tilewright::model::*;

use super::fixture::*;
use crate::{common::*, support::*};

fn get_level_position(map: &Map, name: &str) -> [String; 2] {
    ["ldtk.x", "ldtk.y"].map(|axis| get_property_text(&find_layer(map, name).properties, axis).expect("a position"))
}

#[test]
fn linear_layouts_space_levels_as_ldtk_does() {
    let layouts = [
        (json!("LinearHorizontal"), json!(-1), ["112", "0"]),
        (json!("LinearVertical"), json!(-1), ["0", "80"]),
        (Json::Null, Json::Null, ["112", "0"]),
        (json!("GridVania"), json!(-256), ["-256", "-256"]),
    ];
    for (layout, position, expected) in layouts {
        let levels = ["A", "B"].map(|name| create_level(name, &[], json!({"worldX": position, "worldY": position})));
        let import = import_project(&merge_json(create_project(json!({}), &levels), json!({"worldLayout": layout})));
        assert_eq!(get_level_position(&import.map, "B"), expected);
    }
}

#[test]
fn levels_are_ordered_by_depth_and_references_follow() {
    let levels = [("Roof", 1, "Cellar"), ("Cellar", -1, "Roof")].map(|(name, depth, target)| {
        let field = json!({"__identifier": "target", "__type": "EntityRef", "__value": {"entityIid": target}});
        let entity = json!({"__identifier": name, "iid": name, "px": [0, 0], "fieldInstances": [field]});
        create_level(
            name,
            &[create_layer("Entities", json!({"entityInstances": [entity]}))],
            json!({"worldDepth": depth}),
        )
    });
    let map = import_project(&create_project(json!({}), &levels)).map;
    assert_eq!(layer_names(&map), ["Cellar", "Layer", "Roof", "Layer"]);
    let objects = Vec::from_iter(map.objects().map(|(_, object)| object));
    assert_eq!(objects[0].properties.value("target"), Some(&Value::Object(objects[1].id)));
}

#[test]
fn most_common_background_color_is_the_maps() {
    let levels = ["#ff0000", "#0000ff", "#0000ff"].map(|color| create_level(color, &[], json!({"__bgColor": color})));
    let import = import_project(&create_project(json!({}), &levels));
    assert_eq!(import.map.background, Some(Color::rgb(0, 0, 255)));
    assert_eq!(get_property_text(&import.map.layers[0].properties, "ldtk.background").as_deref(), Some("#ffff0000"));
    assert_contains_all(&import.stderr, &["2 background colors"]);
}

#[test]
fn worlds_are_stacked_and_a_level_is_selected_by_its_world() {
    let worlds = ["Day", "Night"].map(|name| {
        json!({"identifier": name, "worldLayout": "Free", "levels": [create_level("Town", &[], json!({"worldY": -8}))]})
    });
    let project = merge_json(create_project(json!({}), &[]), json!({"worlds": worlds, "worldLayout": null}));
    let import = import_project(&project);
    assert_eq!(layer_names(&import.map), ["Day", "Town", "Night", "Town"]);
    let properties = &import.map.layers[1].children()[0].properties;
    assert_eq!(["ldtk.y", "ldtk.worldY"].map(|name| get_property_text(properties, name).unwrap()), ["72", "-8"]);
    let night = convert_file(write_project(&project), &["project.ldtk", "--level", "Night/Town"]);
    assert_eq!(get_property_text(&night.map.properties, "ldtk.world").as_deref(), Some("Night"));
    let ambiguous = convert_file(write_project(&project), &["project.ldtk", "--level", "Town"]);
    assert_contains_all(&ambiguous.stderr, &["2 levels are named \"Town\"", "Day/Town"]);
}

#[test]
fn external_level_opens_alone_or_through_its_project() {
    let tiles = create_layer("Tiles", json!({"gridTiles": [{"px": [0, 0], "t": 1}]}));
    let west =
        create_level("West", &[tiles], json!({"uid": 1, "worldX": -64, "__neighbours": [{"dir": "e", "levelUid": 2}]}));
    let stub = merge_json(west.clone(), json!({"layerInstances": null, "externalRelPath": "game/West.ldtkl"}));
    let project = create_project(json!({}), &[stub, create_level("East", &[], json!({"uid": 2}))]);
    for arguments in [&["game/West.ldtkl"][..], &["game.json", "--level", "West"]] {
        let cases = write_project(&project);
        std::fs::create_dir(cases.path("game")).unwrap();
        cases.write("game.json", project.to_string());
        cases.write("game/West.ldtkl", west.to_string());
        let import = convert_file(cases, arguments);
        import.assert_sources(&[((0, 0), Some((8, 0)))]);
        let properties =
            ["ldtk.neighbours", "ldtk.x"].map(|name| get_property_text(&import.map.properties, name).unwrap());
        assert_eq!(properties, ["e:East", "-64"]);
    }
}

#[test]
fn error_in_a_selected_level_has_its_line() {
    let project = create_project(json!({}), &[create_level("Level", &[], json!({"pxHei": -5}))]);
    let cases = write_project(&project);
    let line = cases.read_text("project.ldtk").lines().position(|line| line.contains("-5")).unwrap() + 1;
    let output = run_tilewright(cases.directory(), &["convert", "project.ldtk", "map.tmx", "--level", "Level"]);
    assert_contains_all(&stderr_text(&output), &[&format!("project.ldtk, line {line}"), "found -5"]);
}

#[test]
fn definitions_and_project_data_are_listed_as_not_kept() {
    let definitions = json!({"enums": [{"identifier": "Item"}], "externalEnums": [{"identifier": "Song"}],
        "levelFields": [{"identifier": "music"}]});
    let project = create_project(definitions, &[create_level("Level", &[], json!({}))]);
    let import = import_project(&merge_json(project, json!({"toc": [{}], "customCommands": [{}]})));
    assert_contains_all(&import.stderr, &["\"Item\", \"Song\"", "\"music\"", "table of contents", "custom commands"]);
}
