//! Values that conversions must read and write as Tiled does.

use std::sync::Arc;

use serde_json::json;
use tilewright::{
    formats::{Compatibility, Content, Format, WriteJob, tiled},
    model::{Cell, CompatibilityVersion, TileId, Value},
};

use crate::{common::*, support::*};

#[test]
fn uris_are_not_rewritten() {
    let workspace = Workspace::new();
    let map = workspace.export_json("--export-map url-property.tmx");
    assert_eq!(pluck(&map["properties"], "value"), json!(["event:/ambient/wind", "game:blocks/stone"]));
    let report = run_tilewright(workspace.directory(), &["check", "url-property.tmx"]);
    assert_contains(&(stderr_text(&report) + &String::from_utf8_lossy(&report.stdout)), "0 errors and 0 warnings");

    let children = r#"<properties><property name="list" type="list"><item type="file" value="a+b.c:x\y/../z"/>
        <item type="file" value="./a:b.png"/><item type="file" value="dir/a:b"/></property></properties>
        <imagelayer><image source="atlas:sky"/></imagelayer>"#;
    workspace.write("uris.tmx", xml_map("", children));
    let map = workspace.export_json("--export-map uris.tmx");
    assert_eq!(
        pluck(json_at(&map, "properties.0.value"), "value"),
        json!([r"a+b.c:x\y/../z", "../a:b.png", "../dir/a:b"])
    );
    assert_eq!(json_at(&map, "layers.0.image"), "atlas:sky");
    assert_contains(&workspace.export("--export-map url-property.tmx", "lua"), r#""event:/ambient/wind""#);
    assert_contains(&workspace.export("convert url-property.tmx", "tmx"), r#"value="game:blocks/stone""#);
    // A path that moves next to the map must not turn into a URI.
    workspace.run("convert uris.tmx out/moved.tmx");
    workspace.run("convert out/moved.tmx back.tmx");
    assert_contains(&workspace.read("back.tmx"), r#"value="./a:b.png""#);
}

#[test]
fn tile_order_survives_every_conversion() {
    let workspace = Workspace::new();
    workspace.write("partial.tsx", xml_tileset(r#"<tile id="2" type="a"/><tile id="0"/>"#));
    let cases = [
        ("tile-order-collection", json!([2, 0, 1])),
        ("tile-order", json!([3, 1, 0, 2])),
        ("partial", json!([2, 1, 0, 3])),
    ];
    for (name, expected) in cases {
        assert_eq!(pluck(&workspace.export_json(&format!("--export-tileset {name}.tsx"))["tiles"], "id"), expected);
        workspace.run(&format!("convert out/exported.json {name}-2.tsx"));
        let lua = workspace.export(&format!("--export-tileset {name}-2.tsx"), "lua");
        let ids =
            lua.lines().filter_map(|line| line.trim().strip_prefix("id = ")?.trim_end_matches(',').parse::<u32>().ok());
        assert_eq!(json!(Vec::from_iter(ids)), expected);
    }
}

#[test]
fn editing_a_tile_keeps_the_tile_order() {
    let workspace = Workspace::new();
    let set_class = |id, class: &'static str| {
        move |tileset: &mut tilewright::model::Tileset| tileset.edit_tile(TileId(id), |tile| tile.class = class.into())
    };
    workspace.write("a.tsx", xml_tileset(r#"<tile id="2" type="a"/><tile id="0"/>"#));
    assert_eq!(workspace.edit_tileset("a.tsx", set_class(2, "")), xml_tileset(r#"<tile id="2"/><tile id="0"/>"#));
    let expected = xml_tileset(r#"<tile id="2"/><tile id="1" type="b"/><tile id="0"/>"#);
    assert_eq!(workspace.edit_tileset("a.tsx", set_class(1, "b")), expected);
    // Entries without data are not in the model, but a new entry must still keep the order.
    workspace.write("b.tsx", xml_tileset(r#"<tile id="0" type="a"/><tile id="1"/><tile id="3"/>"#));
    assert_contains(
        &workspace.edit_tileset("b.tsx", set_class(2, "b")),
        r#"<tile id="1"/><tile id="2" type="b"/><tile id="3"/>"#,
    );
    workspace.write("c.tsj", json_tileset(r#""tiles":[{"id":1},{"id":3}]"#));
    assert_contains(&workspace.edit_tileset("c.tsj", set_class(2, "b")), r#"{"id":1},{"id":2,"type":"b"},{"id":3}"#);
    // Tiles keyed by id have no order.
    workspace.write("d.tsj", json_tileset(r#""tiles":{"3":{"type":"a"},"1":{"type":"b"}}"#));
    workspace.run("convert d.tsj d.tsx");
    assert_eq!(pluck(&workspace.export_json("--export-tileset d.tsx")["tiles"], "id"), json!([1, 3]));
}

#[test]
fn every_exported_object_has_an_opacity() {
    let workspace = Workspace::new();
    assert_eq!(json_at(&workspace.export_json("--export-map object-opacity.tmx"), "layers.0.objects.0.opacity"), 1);
    assert_contains(&workspace.export("--export-map --minimize object-opacity.tmx", "lua"), "rotation=0,opacity=1,");
    let instance = workspace.export_json("--export-map template-empty-name.tmx");
    assert_eq!(json_at(&instance, "layers.0.objects.0"), &json!({"id": 1, "template": "../chest.tx", "x": 0, "y": 0}));
}

#[test]
fn empty_name_does_not_override_the_template() {
    let workspace = Workspace::new();
    assert_eq!(
        json_at(
            &workspace.export_json("--export-map --detach-templates template-empty-name.tmx"),
            "layers.0.objects.0.name"
        ),
        "chest"
    );
    assert_contains(&workspace.export("--export-map template-empty-name.tmx", "lua"), r#"name = "chest""#);
}

#[test]
fn colors_are_read_in_every_form_that_qt_reads() {
    let workspace = Workspace::new();
    let map = workspace.export_json("--export-map named-color.tmx");
    assert_eq!([&map["backgroundcolor"], json_at(&map, "layers.0.tintcolor")], ["#000080", "#ff0000"]);

    // The expected values are Tiled 1.8.2's output. The last three are not colours, and stay as written.
    let values = [
        ("#123", "#ff112233"),
        ("#0ff08ff80", "#ff1009f7"),
        ("#123456789abc", "#ff12569a"),
        ("#00ff0080ff7f", "#ff0100ff"),
        ("Light Blue", "#ffadd8e6"),
        ("transparent", "#00000000"),
        ("#+12345", "#+12345"),
        ("rgb(1,2,3)", "rgb(1,2,3)"),
        ("nocolor", "nocolor"),
    ];
    let items: String = values.iter().map(|(text, _)| format!(r#"<item type="color" value="{text}"/>"#)).collect();
    let children = format!(
        r#"<properties><property name="list" type="list">{items}</property></properties>
        <objectgroup color="teal"><object><text color="Gold">a</text></object></objectgroup>"#
    );
    workspace.write("colors.tmx", xml_map("", &children));
    let map = workspace.export_json("--export-map colors.tmx");
    assert_eq!(pluck(json_at(&map, "properties.0.value"), "value"), json!(values.map(|(_, expected)| expected)));
    assert_eq!(
        [json_at(&map, "layers.0.color"), json_at(&map, "layers.0.objects.0.text.color")],
        ["#008080", "#ffd700"]
    );

    let members = r#""transparentcolor":"magenta","backgroundcolor":"gray","wangsets":[{"colors":[{"color":"lime"}]}]"#;
    workspace.write("colors.tsj", json_tileset(members));
    let tileset = workspace.export("--export-tileset colors.tsj", "tsx");
    for expected in [r#"trans="ff00ff""#, r##"backgroundcolor="#808080""##, r##"color="#00ff00""##] {
        assert_contains(&tileset, expected);
    }
}

#[test]
fn first_gid_zero_keeps_the_tile_ids() {
    let workspace = Workspace::from_cases("reports");
    workspace.run("render firstgid-zero.tmx out/map.png");
    let image = image::open(workspace.path("out/map.png")).expect("a PNG").into_rgb8();
    let expected = [[40, 180, 40], [40, 80, 220], [240, 220, 40], [250, 250, 250]];
    assert_eq!([4, 12, 20, 28].map(|x| image.get_pixel(x, 4).0), expected);

    workspace.write("absent.tmx", workspace.read("firstgid-zero.tmx").replace(r#"firstgid="0" "#, ""));
    for name in ["firstgid-zero.tmx", "absent.tmx"] {
        let map = workspace.export_json(&format!("--export-map {name}"));
        assert_eq!(
            [json_at(&map, "tilesets.0.firstgid"), json_at(&map, "layers.0.data")],
            [&json!(1), &json!([2, 3, 4, 8])]
        );
        workspace.run(&format!("convert {name} copy-{name}"));
        assert_eq!(workspace.read(&format!("copy-{name}")), workspace.read(name));
    }
    assert_contains(&workspace.export("--export-map firstgid-zero.tmx", "lua"), "2, 3, 4, 8");
    // Tiled rejects an embedded tileset whose first gid is 0.
    let embedded = workspace.export("--export-map --embed-tilesets firstgid-zero.tmx", "tmx");
    assert_contains(&embedded, r#"firstgid="1""#);
    assert_contains(&embedded, "2,3,4,8");

    workspace.write("a.tx", r#"<template><tileset firstgid="0" source="tiles.tsx"/><object gid="2"/></template>"#);
    let template = workspace.export_json("convert a.tx");
    assert_eq!([json_at(&template, "tileset.firstgid"), json_at(&template, "object.gid")], [1, 3]);
}

#[test]
fn detaching_reserves_a_gid_for_the_tile_of_a_template() {
    let workspace = Workspace::from_cases("reports");
    workspace.write("a.tx", r#"<template><tileset firstgid="1" source="tiles.tsx"/><object gid="1"/></template>"#);
    let instance = r#"<objectgroup><object template="a.tx"/></objectgroup></map>"#;
    workspace.write("map.tmx", workspace.read("firstgid-zero.tmx").replace("</map>", instance));
    workspace.run("--export-map --detach-templates map.tmx detached.tmx");
    let map = clone_map(&open_document(&workspace.path("detached.tmx")));
    let cells = map.layers[0].tiles().expect("tiles").cells.read_rect(map.cell_bounds());
    let cells = cells.into_iter().chain(map.layers[1].objects()[0].cell);
    assert_eq!(Vec::from_iter(cells.map(|cell| map.tile(cell).expect("a tile").id.0)), [1, 2, 3, 7, 0]);
}

#[test]
fn collision_shapes_are_detached_from_their_templates() {
    let workspace = Workspace::from_cases("reports");
    workspace.write("map.tmx", xml_map("", r#"<tileset firstgid="1" source="collision-template.tsx"/>"#));
    let tileset = workspace.export_json("--export-tileset --detach-templates collision-template.tsx");
    let map = workspace.export_json("--export-map --detach-templates --embed-tilesets map.tmx");
    for tileset in [&tileset, json_at(&map, "tilesets.0")] {
        let shape = json_at(tileset, "tiles.0.objectgroup.objects.0");
        let actual = ["template", "width", "height", "type", "properties.0.value"].map(|key| json_at(shape, key));
        assert_eq!(json!(actual), json!([null, 6, 4, "Solid", 3]));
    }
    assert_contains(&workspace.export("--export-tileset collision-template.tsx", "lua"), r#"["damage"] = 3"#);
}

#[test]
fn inlining_reports_unsupported_content_of_inlined_files() {
    let workspace = Workspace::new();
    workspace.write("a.tsx", xml_tileset(r#"<editorsettings><export target="a.lua"/></editorsettings><physics/>"#));
    workspace.write("a.tx", r#"<template><object mass="3"/></template>"#);
    workspace.write(
        "a.tmx",
        xml_map("", r#"<tileset firstgid="1" source="a.tsx"/><objectgroup><object template="a.tx"/></objectgroup>"#),
    );
    let messages = workspace.run("--export-map --embed-tilesets --detach-templates a.tmx b.tmx");
    assert_contains(&messages, "a.tsx: not kept in the new file: element <physics> in <tileset> (line 1)");
    assert_contains(&messages, r#"a.tx: not kept in the new file: attribute "mass" of <object> (line 1)"#);
    assert!(!workspace.read("b.tmx").contains("editorsettings"));
}

#[test]
fn export_version_selects_the_class_key() {
    let workspace = Workspace::new();
    let map = workspace.export_json("--project compatibility-1.9/game.tiled-project --resolve-types-and-properties --export-map compatibility-1.9/map.tmx");
    assert_eq!(
        json!(["version", "layers.0.objects.0.class", "layers.0.objects.0.type"].map(|key| json_at(&map, key))),
        json!(["1.9", "door", null])
    );

    let children = r#"<!-- note --><tileset firstgid="1" name="a"><tile id="0" type="wall"/></tileset>
        <group><objectgroup><object id="1" class="door" type="old"/><object id="2"/></objectgroup></group>"#;
    workspace.write("a.tmx", xml_map("", children));
    let members = r#""note":1,"tilesets":[{"firstgid":1,"name":"a","tiles":[{"id":0,"type":"wall"}]}],"layers":[{"type":"group",
        "layers":[{"type":"objectgroup","objects":[{"type":"old","id":1,"class":"door"},{"class":"","id":2,"type":""}]}]}]"#;
    workspace.write("a.tmj", json_map(members));
    for (version, expected_version, key, other_key) in
        [("1.8", "1.8", "type", "class"), ("1.9", "1.9", "class", "type"), ("latest", "1.11", "type", "class")]
    {
        for source in ["a.tmx", "a.tmj"] {
            let arguments = format!("--export-map --export-version {version} {source}");
            let map = workspace.export_json(&arguments);
            assert_eq!(map["version"], expected_version);
            let objects = json_at(&map, "layers.0.layers.0.objects");
            assert_eq!([pluck(objects, key), pluck(objects, other_key)], [json!(["door", ""]), json!([null, null])]);
            assert_eq!(json_at(&map, "tilesets.0.tiles.0")[key], "wall");
            assert_eq!(map.get("note").is_some(), source == "a.tmj");

            let xml = workspace.export(&arguments, "tmx");
            for expected in [
                format!(r#"<map version="{expected_version}""#),
                format!(r#"id="1" {key}="door""#),
                format!(r#"{key}="wall""#),
            ] {
                assert_contains(&xml, &expected);
            }
            assert!(!xml.contains("old") && xml.contains("<!-- note -->") == (source == "a.tmx"), "{xml}");

            let lua = workspace.export(&arguments, "lua");
            for expected in [
                format!(r#" version = "{expected_version}""#),
                format!(r#"{key} = "door""#),
                format!(r#"{key} = "wall""#),
            ] {
                assert_contains(&lua, &expected);
            }
        }
    }
}

#[test]
fn saving_for_a_version_changes_only_the_edit() {
    let workspace = Workspace::new();
    let compatibility = Compatibility { version: CompatibilityVersion::V1_9, rewrites_source: false };
    for (old, new) in [("", r#" class="door""#), (r#" type="gate""#, r#" type="door""#)] {
        let source = |class| xml_map("", &format!(r#"<objectgroup><object id="1"{class} x="0" y="0"/></objectgroup>"#));
        workspace.write("a.tmx", source(old));
        let source_document = open_document(&workspace.path("a.tmx"));
        let mut map = clone_map(&source_document);
        map.edit_objects(|_| true, |object| object.class = Some("door".into()));
        let content = &Content::Map(Arc::new(map));
        let job = WriteJob {
            path: &source_document.path,
            content,
            source_document: Some(&source_document),
            cache: &Default::default(),
        };
        assert_eq!(
            tiled::Xml.write_compatible(&job, compatibility).expect("the write succeeds").bytes,
            source(new).as_bytes()
        );
    }
}

#[test]
fn integral_floats_in_classes_and_lists_round_trip_through_json() {
    let workspace = Workspace::new();
    let members = r#"<property name="count" type="int" value="2"/><property name="far" type="float" value="1e18"/>
        <property name="list" type="list"><item type="float" value="3"/></property><property name="speed" type="float" value="2"/>"#;
    let class = format!(
        r#"<properties><property name="c" type="class"><properties>{members}</properties></property></properties>"#
    );
    workspace.write("a.tmx", xml_map("", &class));
    assert_contains(&workspace.export("convert a.tmx", "tmj"), r#""speed": 2.0"#);
    let [before, after] =
        ["a.tmx", "out/exported.tmj"].map(|name| clone_map(&open_document(&workspace.path(name))).properties);
    assert_eq!(after, before);
}

#[test]
fn loosely_typed_json_values_are_read_as_tiled_reads_them() {
    let workspace = Workspace::new();
    let members = r#""properties":[{"name":"c","type":"class","value":{"set":1,"unset":null}}],
        "tilesets":[{"firstgid":1,"name":"a","tiles":[{"id":0,"animation":[{"tileid":1,"duration":83.3}]}]}],
        "layers":[{"type":"objectgroup","name":"Old","name":"New","visible":"false","objects":[{"id":9}],"objects":[
        {"id":1,"gid":-2147483647},{"id":2,"ellipse":true,"polygon":[]},{"id":3,"polygon":false}]}]"#;
    workspace.write("a.tmj", json_map(members));
    workspace.run("convert a.tmj a.tmx --lossy");
    let map = workspace.export_json("--export-map a.tmx");
    assert_eq!(json_at(&map, "properties.0.value"), &json!({"set": 1}));
    assert_eq!(json_at(&map, "tilesets.0.tiles.0.animation.0.duration"), 83);
    let layer = json_at(&map, "layers.0");
    assert_eq!(json!([layer["name"], layer["visible"]]), json!(["New", false]));
    let actual = ["gid", "ellipse", "polygon"].map(|key| pluck(&layer["objects"], key));
    assert_eq!(json!(actual), json!([[0x8000_0001u32, null, null], [null, true, null], [null, null, null]]));
}

#[test]
fn whitespace_in_a_property_is_a_value_only_where_it_is_not_indentation() {
    let workspace = Workspace::new();
    workspace.write("a.tmx", xml_map("", "<properties><property name=\"a\" value=\"\">\n </property></properties>"));
    let source_document = open_document(&workspace.path("a.tmx"));
    let mut map = clone_map(&source_document);
    assert_eq!(map.properties.value("a"), Some(&Value::String(String::new())));
    // Tiled ignores element text that is only whitespace.
    map.properties.set("b", Value::String("\n".into()));
    assert_contains(
        &String::from_utf8_lossy(&serialize_map(&source_document, &map)),
        r#"<property name="b" value="&#10;"/>"#,
    );
}

#[test]
fn json_data_starts_at_startx_and_starty() {
    let workspace = Workspace::new();
    assert_contains(
        &workspace.export("--export-map start-offset.tmj", "tmx"),
        "<chunk x=\"-32\" y=\"16\" width=\"16\" height=\"16\">\n1,2,0",
    );

    let layer = r#""layers":[{"type":"tilelayer","width":2,"height":1,"startx":1,"data":[3,0]}]"#;
    workspace.write("finite.tmj", json_map(layer));
    for (name, position) in [("start-offset.tmj", (-31, 16)), ("finite.tmj", (0, 0))] {
        let source_document = open_document(&workspace.path(name));
        let mut map = clone_map(&source_document);
        map.tiles_mut(map.layers[0].key).expect("tiles").cells.set(position.into(), Cell(4));
        workspace.write(name, serialize_map(&source_document, &map));
        let reopened = clone_map(&open_document(&source_document.path));
        assert_eq!(
            reopened.layers[0].tiles().map(|tiles| &tiles.cells),
            map.layers[0].tiles().map(|tiles| &tiles.cells)
        );
    }
}

#[test]
fn unknown_keywords_are_reported_and_kept_by_a_save() {
    let workspace = Workspace::new();
    let source = xml_map(r#"renderorder="spiral""#, r#"<group name="Fog" mode="hue"/>"#);
    workspace.write("a.tmx", &source);
    let messages = workspace.run("convert a.tmx b.tmx");
    assert_contains(&messages, r#"line 1: the map has the unknown renderorder "spiral" (expected one of right-down,"#);
    assert_contains(&messages, r#"line 2: group "Fog" has the unknown mode "hue""#);
    assert_eq!(workspace.read("b.tmx"), source);
}

#[test]
fn lua_export_reports_tiles_without_tileset_as_loss() {
    let workspace = Workspace::new();
    let children = r#"<tileset firstgid="5" source="tiles.tsx"/><layer width="2" height="1"><data encoding="csv">2,5</data></layer>"#;
    workspace.write("a.tmx", xml_map("", children));
    assert_contains(
        &workspace.run_with_status("convert a.tmx a.lua", 1),
        "tiles that belong to no tileset, such as gid 2",
    );
}
