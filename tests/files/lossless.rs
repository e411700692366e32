//! Checks the text diff that each kind of edit produces in a file.

use std::sync::Arc;

use tilewright::{
    edit::{layers, objects, resize, tilesets},
    formats::{Content, Loader},
    model::*,
};

use crate::common::*;

/// Opens `source` as the file `name` in `tests/cases/tmx`, applies `edit`, and returns the saved text.
fn edit_and_save(name: &str, source: &[u8], edit: impl FnOnce(&mut Map)) -> String {
    let path = project_path("tests/cases/tmx").join(name);
    let source_document =
        Loader::default().open_bytes(source.to_vec(), &path).expect("the source opens").source_document;
    let mut map = clone_map(&source_document);
    edit(&mut map);
    let result = serialize_map(&source_document, &map);
    let reopened =
        clone_map(&Loader::default().open_bytes(result.clone(), &path).expect("the result opens").source_document);
    assert_eq!(to_canonical_xml(&reopened, "/".as_ref()), to_canonical_xml(&map, "/".as_ref()));
    String::from_utf8_lossy(&result).into_owned()
}

/// Returns the lines that `edit` removes from and adds to the file `case`.
fn diff_edit(case: &str, edit: impl FnOnce(&mut Map)) -> (Vec<String>, Vec<String>) {
    let source = read_bytes(&project_path("tests/cases/tmx").join(case));
    diff_lines(&source, edit_and_save(case, &source, edit).as_bytes())
}

fn to_line_diff(removed: &[&str], added: &[&str]) -> (Vec<String>, Vec<String>) {
    [removed, added].map(|lines| lines.iter().map(|line| (*line).to_owned()).collect()).into()
}

fn set_cell(position: (i32, i32), gid: u32) -> impl FnOnce(&mut Map) {
    move |map| map.tiles_mut(map.layers[0].key).expect("a tile layer").cells.set(position.into(), Cell(gid))
}

fn edit_first_object(edit: impl FnMut(&mut Object)) -> impl FnOnce(&mut Map) {
    move |map| {
        let key = map.objects().next().expect("an object").1.key;
        map.edit_objects(|object| object.key == key, edit);
    }
}

#[test]
fn cell_edit_changes_one_line_in_every_layout() {
    assert_eq!(diff_edit("comments-unknown.tmx", set_cell((1, 1), 8)), to_line_diff(&["4,5,6"], &["4,8,6"]));
    assert_eq!(diff_edit("csv-trailing-comma.tmx", set_cell((2, 1), 1)), to_line_diff(&["4,5,6,"], &["4,5,1,"]));
    assert_eq!(
        diff_edit("xml-tiles.tmx", set_cell((1, 0), 2)),
        to_line_diff(&["   <tile/>"], &["   <tile gid=\"2\"/>"])
    );
    assert_eq!(diff_edit("chunks-negative.tmx", set_cell((-3, -4), 7)), to_line_diff(&["1,0,0,0,"], &["1,7,0,0,"]));
    for case in ["compressions.tmx", "doctype-crlf.tmx", "csv-one-line.tmx"] {
        let (removed, added) = diff_edit(case, set_cell((0, 0), 8));
        assert_eq!(
            (removed.len(), added.len(), added[0].ends_with('\r')),
            (1, 1, case == "doctype-crlf.tmx"),
            "{case}"
        );
    }
}

#[test]
fn cell_outside_all_chunks_adds_one_chunk() {
    let (removed, added) = diff_edit("chunks-negative.tmx", set_cell((1_000_001, 1_000_000), 3));
    assert!(removed.is_empty());
    assert_eq!(added[..2], ["   <chunk x=\"1000000\" y=\"1000000\" width=\"4\" height=\"4\">", "0,3,0,0,"]);
    assert_eq!(added.len(), 6);
}

#[test]
fn moved_layer_preserves_comments_and_unknown_content() {
    let source = read_bytes(&project_path("tests/cases/tmx/comments-unknown.tmx"));
    let result = edit_and_save("a.tmx", &source, |map| {
        _ = layers::group(map, &map.layers.iter().map(|layer| layer.key).collect::<Vec<_>>())
    });
    let expected = " <group id=\"9\" name=\"Group 1\">\n  <layer id=\"1\" name=\"Ground\" width=\"3\" height=\"2\" depth=\"4\">\n   <!-- the floor -->\n   <data encoding=\"csv\">\n1,2,3,\n4,5,6\n</data>\n  </layer>\n";
    assert!(result.contains(expected), "{result}");
    assert!(
        result
            .contains("   <object id=\"1\" name=\"Door\" x=\"8\" y=\"0\" hinge=\"left\">\n    <script>open()</script>"),
        "{result}"
    );
}

#[test]
fn edit_preserves_source_conventions() {
    let (_, added) = diff_edit("class-spelling.tmx", edit_first_object(|object| object.class = Some("Door".into())));
    assert!(added[0].contains("class=\"Door\"") && !added[0].contains("type="), "{added:?}");
    let (_, added) = diff_edit("single-quotes.tmx", |map| map.properties.set("it's", Value::String("a \"b\"".into())));
    assert!(added.concat().contains("<property name='it&apos;s' value='a \"b\"'/>"), "{added:?}");
    let (_, added) = diff_edit("latin1.tmx", |map| map.class = "€森".into());
    assert!(added[0].contains("class=\"&#8364;&#26862;\""), "{added:?}");
    let (_, added) = diff_edit("object-fractions.tmx", edit_first_object(|object| object.position.y = 1.0));
    assert!(added[0].contains("x=\"10234.125\" y=\"1\""), "{added:?}");
}

#[test]
fn override_equal_to_default_is_written() {
    let (_, added) = diff_edit(
        "template-override.tmx",
        edit_first_object(|object| (object.name, object.visible) = (Some(String::new()), Some(true))),
    );
    // An empty name is not an override.
    assert_eq!(added, ["  <object id=\"1\" template=\"crate.tx\" x=\"0\" y=\"8\" visible=\"1\"/>"]);
}

#[test]
fn legacy_forms_are_preserved_until_edited() {
    assert_eq!(diff_edit("old-map.tmx", |map| map.class = "a".into()).0.len(), 1);
    let source = read_bytes(&project_path("tests/cases/tmx/old-map.tmx"));
    let result = edit_and_save("a.tmx", &source, |map| {
        Arc::make_mut(&mut map.tilesets[0].tileset).wang_sets[0].name = "Soil".into()
    });
    assert!(result.contains("<wangset name=\"Soil\"") && !result.contains("terrain"), "{result}");
    let (_, added) =
        diff_edit("imagelayer-position.tmx", |map| map.layer_mut(map.layers[0].key).expect("a layer").offset.x = 7.0);
    assert_eq!(added, [" <imagelayer id=\"1\" name=\"Old\" offsetx=\"7\" offsety=\"3\">"]);
    diff_edit("imagelayer-position.tmx", |map| {
        map.layer_mut(map.layers[0].key).expect("a layer").offset = WorldDelta::zero()
    });
}

#[test]
fn new_id_exceeds_existing_ids_without_renumbering() {
    let source = read_bytes(&project_path("tests/cases/tmx/duplicate-ids.tmx"));
    let result = edit_and_save("a.tmx", &source, |map| _ = objects::add(map, map.layers[1].key, Object::default()));
    assert_eq!(result.matches("<object id=\"5\"").count(), 2);
    assert!(result.contains("<object id=\"6\" x=\"0\" y=\"0\"/>") && result.contains("nextobjectid=\"7\""), "{result}");
}

#[test]
fn stale_sizes_are_read_from_image_and_not_rewritten() {
    let stale = read_text(&project_path("tests/cases/tmx/comments-unknown.tmx"))
        .replace("width=\"32\" height=\"16\"", "width=\"16\" height=\"8\"")
        .replace("tilecount=\"8\" columns=\"4\"", "tilecount=\"2\" columns=\"2\"");
    let result = edit_and_save("a.tmx", stale.as_bytes(), |map| {
        assert_eq!((map.tilesets[0].tileset.columns(), map.tilesets[0].tileset.tile_count()), (4, 8));
        Arc::make_mut(&mut map.tilesets[0].tileset).name = "renamed".into();
    });
    assert_eq!(result, stale.replace("name=\"tiles\"", "name=\"renamed\""));
}

#[test]
fn first_gid_changes_only_when_used_tile_is_shadowed() {
    let paint_tile = |tile| {
        move |map: &mut Map| {
            let map_tileset = map.tilesets[0].clone();
            let cell =
                tilesets::import_cell(map, TileRef { map_tileset: &map_tileset, id: TileId(tile), flips: Flips::NONE });
            set_cell((2, 1), cell.0)(map);
            let resolve_tile = |position: (i32, i32)| {
                map.tile(map.layers[0].tiles().expect("tiles").cells.get(position.into()))
                    .map(|tile| (tile.map_tileset.tileset.name.clone(), tile.id.0))
            };
            assert_eq!(
                [resolve_tile((1, 0)), resolve_tile((2, 0)), resolve_tile((2, 1))],
                [("grown", 3), ("wide", 0), ("grown", tile)].map(|(name, id)| Some((name.to_owned(), id)))
            );
        }
    };
    assert_eq!(diff_edit("overlapping-gids.tmx", paint_tile(2)), to_line_diff(&["6,8,0"], &["6,8,3"]));
    assert!(
        diff_edit("overlapping-gids.tmx", paint_tile(6)).1.concat().contains("<tileset firstgid=\"9\" name=\"grown\"")
    );
}

#[test]
fn edits_preserve_gids_of_missing_tileset() {
    let source = read_bytes(&project_path("tests/cases/tmx/missing-tileset.tmx"));
    let result =
        edit_and_save("a.tmx", &source, |map| resize::resize(map, CellSize::new(4, 2), CellDelta::new(1, 0), false));
    assert!(
        result.contains("source=\"gone.tsx\"")
            && result.contains("firstgid=\"41\"")
            && result.contains("0,1,7,0,\n0,41,2147483690,48"),
        "{result}"
    );
}

#[test]
fn edits_remove_duplicate_properties() {
    let source = br#"<map orientation="orthogonal" tilewidth="8" tileheight="8"><properties><property name="a" value="1"/><property name="a" value="2"/></properties><properties><property name="b">old</property></properties></map>"#;
    edit_and_save("a.tmx", source, |map| drop(map.properties.remove("a")));
    edit_and_save("a.tmx", source, |map| map.properties.set("b", Value::String(String::new())));
}

const JSON: &str = "{ \"width\":2,\r\n \"engine\":{\"z\":1.50},\r\n \"layers\":[\r\n        {\r\n         \"data\":[1, 2, 3, 4],\r\n         \"name\":\"A\",\r\n         \"type\":\"tilelayer\",\r\n         \"height\":2,\r\n         \"width\":2\r\n        }],\r\n \"height\":2,\r\n \"tilewidth\":8,\r\n \"tileheight\":8,\r\n \"orientation\":\"orthogonal\"\r\n}";

#[test]
fn json_keeps_its_key_order_and_unknown_keys() {
    assert_eq!(edit_and_save("a.tmj", JSON.as_bytes(), set_cell((0, 1), 77)), JSON.replace("2, 3, 4", "2, 77, 4"));
    let result = edit_and_save("a.json", JSON.as_bytes(), |map| {
        map.layer_mut(map.layers[0].key).expect("a layer").opacity = 0.5
    });
    assert_eq!(result, JSON.replace("\"A\",\r\n", "\"A\",\r\n         \"opacity\":0.5,\r\n"));
}

#[test]
fn json_before_1_2_is_migrated_only_where_edited() {
    let source = br#"{"orientation":"orthogonal","width":1,"height":1,"tilewidth":8,"tileheight":8,"layers":[],"properties":{"a":2},"propertytypes":{"a":"float"},"tilesets":[{"firstgid":1,"name":"t","image":"tiles.png","tilewidth":8,"tileheight":8,"tileproperties":{"3":{"p":"q"}},"terrains":[{"name":"Mud","tile":0}],"tiles":{"2":{"terrain":[0,-1,0,0]}}}]}"#;
    let result = edit_and_save("a.json", source, |map| map.properties.set("b", Value::Bool(true)));
    assert!(!result.contains("\"propertytypes\"") && result.contains("\"tileproperties\""), "{result}");
    let result = edit_and_save("a.json", source, |map| {
        Arc::make_mut(&mut map.tilesets[0].tileset).edit_tile(TileId(3), |tile| tile.class = "c".into())
    });
    assert!(
        result.contains("\"propertytypes\"")
            && !result.contains("\"tileproperties\"")
            && result.contains("\"wangsets\""),
        "{result}"
    );
}

#[test]
fn xml_writer_rejects_control_characters() {
    let source_document = open_document(&project_path("tests/cases/tmx/left-up.tmx"));
    let content = Content::Map(Arc::new(Map { class: "bell\u{7}".into(), ..clone_map(&source_document) }));
    let job = tilewright::formats::WriteJob {
        path: &source_document.path,
        content: &content,
        source_document: Some(&source_document),
        cache: &Default::default(),
    };
    assert!(source_document.format.write(&job).err().is_some_and(|error| error.to_string().contains("U+0007")));
}

#[test]
fn large_layer_is_one_valid_stream_after_incremental_saves() {
    use std::io::Read;
    let (size, cache, mut random) = (CellSize::new(700, 600), Default::default(), fastrand::Rng::with_seed(1));
    for encoding in [Encoding::Zlib, Encoding::Gzip] {
        let mut map =
            tilewright::editor::commands::create_map_for_sheet(Grid::orthogonal(size, PixelSize::splat(8)), None);
        map.set_encoding(encoding);
        for _ in 0..3 {
            set_cell((random.i32(0..700), random.i32(0..600)), random.u32(1..))(&mut map);
            let text =
                tilewright::formats::tiled::to_xml_text(&Content::Map(Arc::new(map.clone())), "/".as_ref(), &cache)
                    .expect("the write succeeds");
            let compressed = text
                .lines()
                .max_by_key(|line| line.len())
                .map(|line| base64::Engine::decode(&base64::prelude::BASE64_STANDARD, line.trim()));
            let (compressed, mut decompressed) = (compressed.expect("a line").expect("base64"), Vec::new());
            match encoding {
                Encoding::Zlib => flate2::read::ZlibDecoder::new(&compressed[..]).read_to_end(&mut decompressed),
                _ => flate2::read::GzDecoder::new(&compressed[..]).read_to_end(&mut decompressed),
            }
            .expect("the checksum is valid");
            let cells = map.layers[0].tiles().expect("tiles").cells.read_rect(CellRect::from_size(size));
            assert!(decompressed.chunks(4).eq(cells.iter().map(|cell| cell.0.to_le_bytes())));
        }
    }
}

#[test]
fn irregular_input_accepted_by_tiled_is_read_and_preserved() {
    let xml = "<map orientation='orthogonal' width='2' height='1' tilewidth='8' tileheight='8'>\
<tileset firstgid='1' name='a' tilewidth='8' tileheight='8' spacing='-1'/>\
<layer width='2' height='1'><data encoding='csv'>1,2</data></layer>\
<objectgroup><object id='1'><polygon points='0,0 nan,4 4,4'/></object></objectgroup></map></map> left over";
    assert_eq!(edit_and_save("a.tmx", xml.as_bytes(), set_cell((0, 0), 3)), xml.replace("1,2", "3,2"));
    let json = r#"{"type":"map","orientation":"orthogonal","width":3,"height":1,"tilewidth":8,"tileheight":8,
"layers":[{"type":"tilelayer","width":3,"height":1,"chunks":[],"data":[1,-2147483646,"4"]}]}"#;
    let repaint = |map: &mut Map| {
        let cells = map.layers[0].tiles().expect("tiles").cells.read_rect(map.cell_bounds());
        assert_eq!(cells, [1, 0x8000_0002, 4].map(Cell));
        set_cell((0, 0), 3)(map);
    };
    assert_eq!(edit_and_save("a.tmj", json.as_bytes(), repaint), json.replace("[1,", "[3,"));
}

#[test]
fn gid_minus_one_does_not_affect_next_first_gid() {
    let source = "<map orientation='orthogonal' width='2' height='1' tilewidth='8' tileheight='8'>\
<layer width='2' height='1'><data encoding='csv'>4294967295,7</data></layer></map>";
    let result = edit_and_save("a.tmx", source.as_bytes(), |map| {
        _ = tilewright::edit::tilesets::add(map, None, Default::default())
    });
    assert!(result.replace('\'', "\"").contains("firstgid=\"8\""), "{result}");
}

#[test]
fn deleted_object_id_is_not_reused() {
    let source = "<map orientation='orthogonal' width='2' height='1' tilewidth='8' tileheight='8' nextobjectid='2'>\
<objectgroup><object id='9'/></objectgroup></map>";
    let result =
        edit_and_save("a.tmx", source.as_bytes(), |map| drop(tilewright::edit::objects::remove(map, |_| true)));
    assert!(result.contains("nextobjectid='10'"), "{result}");
}
