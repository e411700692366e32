//! Tile data in the forms of old Tiled versions: how it is migrated, and what an edit writes.

use serde_json::json;
use tilewright::model::{Millis, Tile, TileId, Tileset, Value};

use crate::{common::*, support::*};

type TileEdit = fn(&mut Tile);

fn edit_tile(id: u32, edit: TileEdit) -> impl FnOnce(&mut Tileset) {
    move |tileset| tileset.edit_tile(TileId(id), edit)
}

#[test]
fn collision_properties_and_animation_properties_are_migrated() {
    let tileset = Workspace::new().export_json("--export-tileset legacy-tile-data.tsx");
    assert_eq!(
        json_at(&tileset, "tiles.0.properties"),
        &json!([{"name": "surface", "type": "string", "value": "ice"}])
    );
    assert!(json_at(&tileset, "tiles.0.objectgroup.properties").is_null());
    assert_eq!(
        json_at(&tileset, "tiles.1.animation"),
        &json!([{"duration": 200, "tileid": 1}, {"duration": 200, "tileid": 2}])
    );
    assert_eq!(json_at(&tileset, "tiles.1.properties").as_array().map(Vec::len), Some(4));
}

#[test]
fn edits_to_migrated_collision_properties_are_saved() {
    let workspace = Workspace::new();
    let xml = xml_tileset(
        r#"<tile id="0"><properties><property name="b" value="tile"/></properties><objectgroup><properties>
        <property name="a" value="layer"/><property name="b" value="layer"/></properties><object id="1"/></objectgroup></tile>"#,
    );
    let json = json_tileset(
        r#""tiles":[{"id":0,"properties":[{"name":"b","value":"tile"}],"objectgroup":{"objects":[{"id":1}],
        "properties":[{"name":"a","value":"layer"},{"name":"b","value":"layer"}]}}]"#,
    );
    let edits: [TileEdit; 5] = [
        |tile| _ = tile.properties.remove("a"),
        |tile| _ = tile.properties.remove("b"),
        |tile| tile.properties = Default::default(),
        |tile| tile.properties.set("c", Value::Int(1)),
        |tile| tile.collision = None,
    ];
    for (name, source) in [("a.tsx", xml), ("a.tsj", json)] {
        workspace.write(name, &source);
        let unedited = edit_tile(0, |tile| assert_eq!(tile.properties.value("b"), Some(&Value::String("tile".into()))));
        assert_eq!(workspace.edit_tileset(name, unedited), source);
        for edit in edits {
            workspace.write(name, &source);
            workspace.edit_tileset(name, edit_tile(0, edit));
        }
    }
}

#[test]
fn legacy_animation_is_written_only_when_edited() {
    let workspace = Workspace::new();
    let source = workspace.read("legacy-tile-data.tsx");
    let edits: [(TileEdit, bool); 4] = [
        (|tile| tile.properties.set("solid", Value::Bool(true)), false),
        (|tile| tile.animation.clear(), false),
        (|tile| tile.animation[1].duration = Millis(50), true),
        (|tile| _ = tile.properties.remove("animation-frame0"), true),
    ];
    for (edit, has_element) in edits {
        workspace.write("a.tsx", &source);
        assert_eq!(workspace.edit_tileset("a.tsx", edit_tile(1, edit)).contains("<animation>"), has_element);
    }
}

#[test]
fn legacy_wang_colors_are_numbered_as_in_tiled() {
    let workspace = Workspace::new();
    let set = r#""wangsets":[{"cornercolors":[{"name":"corner"}],"edgecolors":[{"name":"edge"}],
        "wangtiles":[{"tileid":0,"wangid":[1,1,0,0,0,0,0,0]}]}]"#;
    workspace.write("a.tsj", json_tileset(set));
    workspace.run("convert a.tsj a.tsx");
    let set = r#"<terraintypes/><wangsets><wangset><wangedgecolor name="edge"/><wangcornercolor name="corner"/>
        <wangtile tileid="0" wangid="11"/></wangset></wangsets>"#;
    workspace.write("b.tsx", xml_tileset(set));
    for name in ["a.tsx", "b.tsx"] {
        let tileset = workspace.export_json(&format!("--export-tileset {name}"));
        assert_eq!(pluck(json_at(&tileset, "wangsets.0.colors"), "name"), json!(["edge", "corner"]));
        assert_eq!(json_at(&tileset, "wangsets.0.wangtiles.0.wangid"), &json!([1, 2, 0, 0, 0, 0, 0, 0]));
    }
}

#[test]
fn values_that_tiled_ignores_are_ignored() {
    let workspace = Workspace::new();
    let children = r#"<grid orientation="isometric"/><terraintypes><terrain/></terraintypes><tile id="0" terrain="0,0"/>
        <tile id="1"><objectgroup><object><text pixelsize="0"/></object></objectgroup></tile>
        <wangsets><wangset><wangtile tileid="0" wangid="0,0,0,0,0,0,0,0"/></wangset></wangsets>"#;
    workspace.write("a.tsx", xml_tileset(children));
    let tileset = workspace.export_json("--export-tileset a.tsx");
    assert_eq!(tileset["grid"], json!({"orientation": "isometric", "width": 8, "height": 8}));
    assert_eq!(pluck(&tileset["wangsets"], "wangtiles"), json!([[], []]));
    assert_eq!(json_at(&tileset, "tiles.0.objectgroup.objects.0.text"), &json!({"text": ""}));
}
