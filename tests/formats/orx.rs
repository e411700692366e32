//! Orx config maps.

use std::sync::Arc;

use tilewright::model::*;

use crate::{common::*, support::*};

const FLOOR: &str = ". . . . . . / . . . . . . / 0 1 . . . . / 0 . 2h 0 0 . / . . . . . . / 1 . . 3 . .";

fn edit_tile(map: &mut Map, id: u32, edit: impl FnOnce(&mut Tile)) {
    Arc::make_mut(&mut map.tilesets[0].tileset).edit_tile(TileId(id), edit);
}

fn get_tile_property(map: &Map, id: u32, name: &str) -> Option<String> {
    get_property_text(&map.tilesets[0].tileset.tiles[&TileId(id)].properties, name)
}

#[test]
fn cave_fixture_round_trips() {
    let cases = Cases::new();
    for name in cases.convert_round_trips("cave.ini", "tmx") {
        let map = cases.load_map(&name);
        assert_eq!(
            (map.grid.size.to_tuple(), map.grid.tile_size.width, layer_names(&map)),
            ((6, 6), 8, vec!["Floor", "Decor"])
        );
        assert_eq!(format_layer_rows(&map, "Floor", &[]), FLOOR, "{name}");
        assert_eq!(
            format_layer_rows(&map, "Decor", &[]),
            format!("3 . 4 . . . / . . . . . 2h{}", " / . . . . . .".repeat(4))
        );
        assert_eq!(format_properties(&find_layer(&map, "Decor").properties), ["orx.Depth=2"]);
        let [map_tileset] = &map.tilesets[..] else { panic!("{name} has several tilesets") };
        assert_eq!((map_tileset.tileset.name.as_str(), map_tileset.tileset.tile_count()), ("CaveIds", 5));
        let tiles = [
            ("r", "Rock", Some([0, 0, 8, 8])),
            ("m", "Moss", Some([8, 0, 8, 8])),
            ("mx", "MossMirror", Some([8, 0, 8, 8])),
            ("07", "Lamp", Some([24, 8, 8, 8])),
            ("b", "Barrier", None),
        ];
        for ((identifier, section, rect), id) in tiles.into_iter().zip(0..) {
            let read_property = |name| get_tile_property(&map, id, name);
            assert_eq!(
                (read_property("orx.id"), read_property("orx.section")),
                (Some(identifier.into()), Some(section.into()))
            );
            assert_eq!(
                (get_tile_rect(&map_tileset.tileset, id), read_property("orx.Body")),
                (rect, (id != 3).then(|| "SolidBody".into()))
            );
        }
        assert_eq!(get_tile_property(&map, 3, "orx.Note").unwrap(), "lit; says \"hi\" # twice");
        assert_eq!(get_tile_property(&map, 3, "orx.graphic.Pivot").unwrap(), "top left");
        let extra = get_property_text(&map.properties, "orx.extra").unwrap();
        assert_contains_all(
            &extra,
            &["PartList = SolidBox # SolidTop", "[SolidTop]\nBottomRight = (8, 2, 0)\nType = box"],
        );
    }
    assert_lines_contain(
        &cases.load_warnings("cave.ini"),
        &[&["unknown", "zz"], &["unknown", " R "], &["line 10", " g ", "Ghost"]],
    );
    let export = run_tilewright(cases.directory(), &["convert", "cave.ini", "out.ini"]);
    assert!(export.status.success());
    assert_contains_all(&stderr_text(&export), &["comments", "includes", "inheritance"]);
}

#[test]
fn reads_bom_crlf_and_tabs() {
    let cases = Cases::new();
    for name in cases.convert_round_trips("crlf.ini", "tmx") {
        let map = cases.load_map(&name);
        assert_eq!(
            (format_layer_rows(&map, "Only", &[]).as_str(), map.grid.tile_size.width),
            (". . . / 0 0 . / . . . / . 0 0", 16)
        );
        assert_eq!(get_tile_rect(&map.tilesets[0].tileset, 0), Some([0, 0, 16, 16]));
    }
    cases.write("cr.ini", cases.read_text("crlf.ini").replace('\n', ""));
    assert_eq!(
        format_layer_rows(&cases.load_map("cr.ini"), "Only", &[]),
        format_layer_rows(&cases.load_map("crlf.ini"), "Only", &[])
    );
    assert_lines_contain(&cases.load_warnings("crlf.ini"), &[&["unknown", "?"]]);
}

#[test]
fn invalid_file_errors_have_location() {
    let cases = Cases::new();
    assert_contains_all(&cases.load_error("cave-tiles.ini"), &["no layer"]);
    assert_contains_all(&cases.load_error("bad-cycle.ini"), &["line 2", "cycle", "One", "Two"]);
    assert_contains_all(&cases.load_error("bad-block.ini"), &["line 5", "not closed"]);
    let layer = "[Ids]\n[L]\nTiles = Ids\nMap = a\n";
    for (text, expected) in [
        ("OECF....".to_owned(), &["encrypted"][..]),
        ("\n[Open\n".into(), &["line 2", "not closed"]),
        ("@bad.ini@\n".into(), &["line 1", "cycle of includes"]),
        (layer.into(), &["line 2", "GridSize", "missing"]),
        (format!("{layer}GridSize = 0"), &["line 5", "above 0"]),
        (format!("{layer}GridSize = @.A\nA = @.GridSize"), &["cycle of references"]),
        (format!("{layer}GridSize = 8\n[M@L]\nMap = a\nGridSize = 9"), &["line 8", "9", "8"]),
        (format!("{layer}GridSize = 8\nTiles = Gone"), &["line 6", "Gone"]),
    ] {
        cases.write("bad.ini", text);
        assert_contains_all(&cases.load_error("bad.ini"), expected);
    }
}

#[test]
fn default_parents_appends_and_cleared_sections_resolve_as_in_the_engine() {
    let cases = Cases::new();
    let text = "[Config]\nDefaultParent = Base\n[Base]\nGridSize = 8\nTags = a\n[Ids@@]\nx = X\n[X]\nOld = 1\n![X]\nTags += b # c\n\
        Speed = 1 ~ 2\n%Log hi\n@debug?x.ini@\n[L]\nTiles = Ids\nMap = x x\n";
    cases.write("in.ini", text);
    assert_lines_contain(&cases.load_warnings("in.ini"), &[&["line 13", "not run"], &["line 14", "condition"]]);
    for name in cases.convert_round_trips("in.ini", "tmx") {
        let map = cases.load_map(&name);
        let expected = ["orx.GridSize=8", "orx.Speed=1 ~ 2", "orx.Tags=a # b # c", "orx.id=x", "orx.section=X"];
        assert_eq!(
            Vec::from_iter(map.tilesets[0].tileset.tiles.values().map(|tile| format_properties(&tile.properties))),
            [expected]
        );
    }
    assert_contains_all(&cases.read_text("indirect.ini"), &["Tags = a # b # c\n", "Speed = 1 ~ 2\n"]);
}

#[test]
fn save_changes_only_edited_values() {
    let cases = Cases::new();
    for name in ["cave.ini", "crlf.ini"] {
        let before = read_bytes(&cases.path(name));
        assert!(cases.edit_map(name, |_| {}).is_empty());
        assert_eq!(read_bytes(&cases.path(name)), before);
    }
    let before = cases.read_text("cave.ini");
    cases.edit_map("cave.ini", |map| {
        set_layer_tile(map, "Floor", (3, 3), 0, 1);
        set_layer_tile(map, "Floor", (3, 2), 0, 3);
    });
    assert_eq!(
        cases.read_text("cave.ini"),
        before.replace("r zz mx r r", "r zz mx m r").replace("r   m\n", "r   m .. 07\n")
    );
    let before = cases.read_text("crlf.ini");
    cases.edit_map("crlf.ini", |map| set_layer_tile(map, "Only", (0, 3), 0, 0));
    assert_eq!(cases.read_text("crlf.ini"), before.replace('?', "a"));
}

#[test]
fn edited_included_value_becomes_override_without_affecting_child_sections() {
    let cases = Cases::new();
    let (main, included) = (cases.read_text("cave.ini"), cases.read_text("cave-tiles.ini"));
    cases.edit_map("cave.ini", |map| {
        edit_tile(map, 1, |tile| tile.properties.set("orx.Body", Value::String("Soft".into())));
        edit_tile(map, 0, |tile| drop(tile.properties.remove("orx.Body")));
    });
    assert!(cases.read_text("cave.ini").starts_with(&main) && cases.read_text("cave-tiles.ini") == included);
    let map = cases.load_map("cave.ini");
    assert_eq!(
        [0, 1, 2].map(|id| get_tile_property(&map, id, "orx.Body")),
        [None, Some("Soft".into()), Some("SolidBody".into())]
    );
    assert_eq!(format_layer_rows(&map, "Floor", &[]), FLOOR);
}

#[test]
fn save_applies_layer_rename_reorder_and_insert() {
    let cases = Cases::new();
    cases.edit_map("cave.ini", |map| {
        map.layers.swap(0, 1);
        Arc::make_mut(&mut map.layers[0]).name = "Top; [new]".into();
        let spawn = Object {
            name: Some("start".into()),
            shape: Some(Shape::Point),
            position: (3.0, 4.5).into(),
            ..Object::default()
        };
        let objects = ObjectLayer { objects: vec![Arc::new(spawn)].into(), ..ObjectLayer::default() };
        map.layers.insert(1, Arc::new(Layer::new("Things", LayerKind::Objects(objects))));
    });
    let map = cases.load_map("cave.ini");
    assert_eq!(layer_names(&map), ["Top; [new]", "Things", "Floor"]);
    assert_eq!(format_layer_rows(&map, "Floor", &[]), FLOOR);
    assert_eq!(
        Vec::from_iter(map.objects().map(|(_, object)| (object.name(), object.position.to_tuple()))),
        [("start", (3.0, 4.5))]
    );
    assert_contains_all(&cases.read_text("cave.ini"), &["; no such section", "@cave-tiles.ini@", "[Floor@CaveBase]"]);
}

#[test]
fn long_layer_is_split_on_write_and_merged_on_read() {
    let cases = Cases::new();
    let mut map = cases.load_map("cave.ini");
    tilewright::edit::resize::resize(&mut map, CellSize::new(150, 120), CellDelta::zero(), false);
    (0..120).for_each(|y| set_layer_tile(&mut map, "Floor", (y + 20, y), 0, 3));
    cases.export_map("big.ini", &map).unwrap();
    let text = cases.read_text("big.ini");
    assert!(text.contains("PartOf = Floor") && text.split('"').skip(1).step_by(2).all(|block| block.len() <= 16_000));
    assert_eq!(format_layer_rows(&cases.load_map("big.ini"), "Floor", &[]), format_layer_rows(&map, "Floor", &[]));

    cases.edit_map("big.ini", |map| set_layer_tile(map, "Floor", (0, 119), 0, 1));
    set_layer_tile(&mut map, "Floor", (0, 119), 0, 1);
    let reopened = cases.load_map("big.ini");
    assert_eq!(
        (format_layer_rows(&reopened, "Floor", &[]), layer_names(&reopened)),
        (format_layer_rows(&map, "Floor", &[]), vec!["Floor", "Decor"])
    );

    tilewright::edit::resize::resize(&mut map, CellSize::new(6000, 2), CellDelta::zero(), false);
    assert_contains_all(&cases.export_map("wide.ini", &map).unwrap_err(), &["Floor", "row 0"]);
}

#[test]
fn export_writes_pivot_for_tall_tiles_and_body_for_collision_rectangles() {
    let cases = Cases::new();
    let tile = r#"<tile id="0"><image source="props.png"/><objectgroup><object x="1" y="10" width="4" height="6"/>
        <object x="1" y="1"><point/></object></objectgroup></tile>"#;
    let build_map = |size: &str, gid: u32| {
        format!(
            r#"<map orientation="orthogonal" width="1" height="1" {size}><tileset firstgid="1" name="t">{tile}</tileset>
            <layer name="L" width="1" height="1" opacity="0.5"><data encoding="csv">{gid}</data></layer></map>"#
        )
    };
    cases.write("in.tmx", build_map(r#"tilewidth="8" tileheight="8""#, 0x8000_0001));
    assert_lines_contain(
        &cases.export_map("out.ini", &cases.load_map("in.tmx")).unwrap(),
        &[&["\"L\"", "opacity"], &["collision", "tile 0"]],
    );
    assert_contains_all(
        &cases.read_text("out.ini"),
        &["Pivot = (0, 8, 0)", "Flip = x", "TopLeft = (1, 2, 0)", "BottomRight = (15, 8, 0)"],
    );

    cases.write("in.tmx", build_map(r#"tilewidth="8" tileheight="4""#, 0x2000_0001));
    assert_contains_all(
        &cases.export_map("out.ini", &cases.load_map("in.tmx")).unwrap_err(),
        &["square", "diagonally"],
    );
}

#[test]
fn export_escapes_percent_in_text_and_preserves_commands() {
    let cases = Cases::new();
    cases.write("in.ini", cases.read_text("crlf.ini").replace("[Only]", "Run = \"%Log a; b\"\n[Only]"));
    let mut map = cases.load_map("in.ini");
    edit_tile(&mut map, 0, |tile| tile.properties.set("orx.Say", Value::String("%+ 1 2".into())));
    cases.export_map("out.ini", &map).unwrap();
    // The engine runs a value that starts with one %, even inside quotes.
    assert_contains_all(&cases.read_text("out.ini"), &["Say = \"%%+ 1 2\"", "Run = \"%Log a; b\""]);
}
