//! A conversion preserves its input's data, or reports what it omits.

use crate::{Case, assert_contains, common::*};

#[test]
fn dropped_unknown_content_is_reported() {
    let case = Case::new("safety/conversion");
    for output in ["o.tmj", "o.lua", "o.map3"] {
        assert_contains(
            &case.run(&format!("convert unknown.tmx {output} --lossy")),
            &["not kept", "comment", "lighting", "depth"],
        );
    }
    assert_eq!(case.run("convert unknown.tmx o.tmx"), "");
    assert_eq!(case.read("o.tmx"), case.read("unknown.tmx"));
}

#[test]
fn undeclared_member_types_are_reported() {
    let case = Case::new("safety/conversion");
    let messages = case.run("convert members.tmx o.tmj");
    assert_contains(
        &messages,
        &["not kept", "file of member \"file\"", "object of member \"target\"", "color of member \"tint\""],
    );
    std::fs::create_dir(case.path("sub")).unwrap();
    assert_contains(&case.run("convert o.tmj sub/o.tmx"), &["not kept", "the target of member \"file\""]);
    assert_contains(&case.read("sub/o.tmx"), &[r#"name="speed" type="float""#]);
}

#[test]
fn declared_member_types_survive_json() {
    let case = Case::new("safety/conversion");
    let members = [("file", "file"), ("speed", "float"), ("target", "object"), ("tint", "color")];
    let members = members.map(|(name, kind)| serde_json::json!({"name": name, "type": kind, "value": ""}));
    let class = serde_json::json!({"id": 1, "name": "K", "type": "class", "useAs": ["property"], "members": members});
    case.write("game.tiled-project", serde_json::json!({"folders": ["."], "propertyTypes": [class]}).to_string());
    case.write("sub/rules.txt", "");
    assert_eq!(case.run("convert members.tmx o.tmj") + &case.run("convert o.tmj sub/o.tmx"), "");
    assert_contains(
        &case.read("sub/o.tmx"),
        &[r#"type="file" value="../tiles.png""#, r#"type="float""#, r#"type="object""#, r#"type="color""#],
    );

    case.run("automap o.tmj --rules sub/rules.txt --output sub/o.tmj");
    assert_contains(&case.read("sub/o.tmj"), &["\"../tiles.png\""]);
}

#[test]
fn project_flag_resolves_member_types() {
    let case = Case::new("compatibility");
    case.run("--project project-flag/project/game.tiled-project --export-map project-flag/maps/map.tmj out.tmx");
    assert_contains(
        &case.read("out.tmx"),
        &[r#"name="opens" type="object""#, r#"name="icon" type="file" value="tiles.png""#],
    );
}

#[test]
fn orx_file_property_is_relative() {
    let case = Case::new("safety/conversion");
    let messages = case.run("convert file-property.tmx o.ini --lossy");
    assert_contains(&messages, &["the type of property \"map\"", "object 1 \"a\\rb\": name"]);
    assert_contains(&case.read("o.ini"), &["\nmap = unknown.tmx\n"]);
    std::fs::create_dir(case.path("sub")).unwrap();
    case.run("convert file-property.tmx sub/o.ini --lossy");
    assert_contains(&case.read("sub/o.ini"), &["\nmap = ../unknown.tmx\n"]);
}

#[test]
fn merge_conflict_markers_are_rejected() {
    let case = Case::new("safety/conversion");
    case.assert_rejected("convert conflict.ini o.tmx", &["conflict.ini, line 14", "conflict markers"]);
    case.write("main.ini", "@conflict.ini@\n");
    case.assert_rejected("convert main.ini o.tmx", &["conflict.ini, line 14", "conflict markers"]);
    for name in ["m.tmx", "m.tmj", "m.map3", "m.spriteset"] {
        case.write(name, "\r\n<<<<<<< HEAD\r\n1\r\n=======\r\n2\r\n>>>>>>> other\r\n");
        case.assert_rejected(&format!("convert {name} o.xml"), &[&format!("{name}, line 2"), "conflict markers"]);
    }
}

#[test]
fn orx_collision_rectangles_reopen_and_can_be_edited() {
    let case = Case::new("safety/overwrite");
    let shapes =
        r#"<tile id="0"><objectgroup><object x="1" y="2" width="3" height="4"/></objectgroup></tile></tileset>"#;
    case.replace("m.tmx", "</tileset>", shapes);
    case.replace("m.tmx", "1,2", "1,2147483649");
    case.run("convert m.tmx o.ini");
    let source_document = open_document(&case.path("o.ini"));
    let mut map = clone_map(&source_document);
    assert!(map.properties.is_empty());
    let tileset = std::sync::Arc::make_mut(&mut map.tilesets[0].tileset);
    let shapes = tileset.tiles.values().filter_map(|tile| Some(&tile.collision.as_ref()?.objects()[0]));
    let rectangles = shapes.map(|shape| (shape.position.to_tuple(), shape.size().to_tuple()));
    assert_eq!(Vec::from_iter(rectangles), [((1.0, 2.0), (3.0, 4.0)); 2], "the tile and its flipped variant");

    tileset.tiles.values_mut().for_each(|tile| tile.collision = None);
    assert!(!String::from_utf8(serialize_map(&source_document, &map)).unwrap().contains("Bo"));
}
