//! SQLite levels.

use std::sync::Arc;

use rusqlite::{Connection, types::Value as Sql};
use tilewright::model::*;

use crate::{common::*, support::*};

fn open_database(cases: &Cases, name: &str) -> Connection {
    Connection::open(cases.path(name)).expect("the database opens")
}

fn query_value(cases: &Cases, name: &str, sql: &str) -> Sql {
    open_database(cases, name).query_row(sql, [], |row| row.get(0)).expect("the query has a row")
}

/// Makes the file open as if another program had written it.
fn drop_tilewright_table(cases: &Cases, name: &str) {
    open_database(cases, name).execute("DROP TABLE IF EXISTS tilewright", []).expect("the table is dropped");
}

fn describe_objects(map: &Map) -> Vec<String> {
    let describe = |object: &Object| {
        let tile = map.object_tile(object).map_or(format!("{:?}", object.shape()), |tile| tile.id.0.to_string());
        let position = object.position;
        format!(
            "{} {}/{} {tile} {},{} {}",
            object.id.0,
            object.name(),
            object.class(),
            position.x,
            position.y,
            format_properties(&object.properties).join(" ")
        )
    };
    map.objects().map(|(_, object)| describe(object)).collect()
}

#[test]
fn stage_fixture_round_trips() {
    let cases = Cases::new();
    let names = cases.convert_round_trips("stage.level", "tmx");
    drop_tilewright_table(&cases, "indirect.level");
    for name in names {
        let map = cases.load_map(&name);
        assert_eq!(
            (format_layer_rows(&map, "Background", &[]).as_str(), map.grid.tile_size.to_tuple()),
            ("0 0 1 0 / 2 1 1 0 / 0 2 3 3", (8, 8))
        );
        assert_eq!(
            format_properties(&map.properties),
            ["level_id=1", "level_name=Outer Belt", "level_story=Hold the line.\n守住防线。"]
        );
        let [background, sprites] = [0, 1].map(|index| &map.tilesets[index].tileset);
        assert_eq!(background.tile_count(), 4);
        let sprites = sprites.tiles.iter().map(|(id, tile)| {
            (id.0, format_properties(&tile.properties).concat(), sprites.tile_image_size(*id).to_tuple())
        });
        assert_eq!(
            Vec::from_iter(sprites),
            [(1, "sprite_name=Drone".into(), (8, 8)), (5, "sprite_name=Boulder".into(), (12, 6))]
        );
        let expected = [
            "1 scout/enemy 1 8,8 attack_mode=spread attack_power=5 db.bounty=250 life=30 move_mode=zigzag speed=1.5",
            "2 /meteorite 5 16.5,16 attack_power=20 life=100 move_mode=straight speed=0.25",
            "7 lost/enemy Point 4,20 life=1",
        ];
        assert_eq!(describe_objects(&map), expected, "{name}");
    }
    assert_lines_contain(&cases.load_warnings("stage.level"), &[&["sprite 9 is missing"]]);
    let background = "SELECT substr(level_background, 55) FROM level";
    assert_eq!(query_value(&cases, "indirect.level", background), query_value(&cases, "stage.level", background));
    assert_succeeds(cases.directory(), &["convert", "stage.level", "nothing-lost.level"]);
}

#[test]
fn nonstandard_database_round_trips() {
    let cases = Cases::new();
    let names = cases.convert_round_trips("odd.db", "tmx");
    drop_tilewright_table(&cases, "indirect.db");
    for name in names {
        let map = cases.load_map(&name);
        assert_eq!(
            (format_layer_rows(&map, "Background", &[]).as_str(), map.grid.tile_size.to_tuple()),
            ("0 1 2 / 1 0 2", (6, 4))
        );
        assert_eq!(map.tilesets[0].tileset.tile_count(), 3);
        assert_eq!(
            format_properties(&map.properties),
            ["db.music=march", "level_id=1", "level_name=1", "level_size_in_pixels=true", "level_story="]
        );
        assert_eq!(describe_objects(&map), ["1 / Point 0,0 db.hp=40 db.px=3 dbblob.script=AQID"]);
    }
    assert_lines_contain(
        &cases.load_warnings("odd.db"),
        &[&["padded"], &["object 1 has no sprite"], &["object 1 has no position"]],
    );
    assert_contains_all(
        &stderr_text(&run_tilewright(cases.directory(), &["convert", "odd.db", "out.tmx"])),
        &["not kept", "table \"scores\""],
    );
}

#[test]
fn invalid_file_errors_have_location() {
    let cases = Cases::new();
    assert_contains_all(&cases.load_error("bad-background.level"), &["level_background is not an image"]);
    cases.write("text.level", "hello");
    assert_contains_all(&cases.load_error("text.level"), &["not an SQLite database"]);
    for (sql, expected) in
        [("UPDATE level SET title_width = 0", ["title_width", "above 0"]), ("DELETE FROM level", ["no row", "level"])]
    {
        open_database(&cases, "stage.level").execute(sql, []).unwrap();
        assert_contains_all(&cases.load_error("stage.level"), &expected);
    }
}

#[test]
fn saving_external_database_preserves_tables_and_value_types() {
    let cases = Cases::new();
    let before = read_bytes(&cases.path("odd.db"));
    assert!(cases.edit_map("odd.db", |_| {}).is_empty());
    assert_eq!(read_bytes(&cases.path("odd.db")), before);
    cases.edit_map("odd.db", |map| map.edit_objects(|_| true, |object| object.properties.set("life", Value::Int(9))));
    let sql = "SELECT (SELECT who FROM scores) || typeof(map_width) || typeof(level_name) || (SELECT hp + life FROM levelsprite) \
        || (SELECT count(*) FROM sqlite_schema) FROM level";
    assert_eq!(query_value(&cases, "odd.db", sql), Sql::Text("anntextinteger493".into()));
}

#[test]
fn save_preserves_other_levels_and_their_placements() {
    let cases = Cases::new();
    let insert_sql = "INSERT INTO level(level_id, level_name) VALUES (2, 'Core'); INSERT INTO levelsprite(levelsprite_id, level_id) VALUES (8, 2)";
    open_database(&cases, "stage.level").execute_batch(&format!("PRAGMA journal_mode = WAL; {insert_sql}")).unwrap();
    cases.edit_map("stage.level", |map| {
        assert_eq!(map.objects().count(), 3);
        tilewright::edit::objects::remove(map, |object| object.id.0 == 2);
        tilewright::edit::objects::add(
            map,
            find_layer(map, "Sprites").key,
            Object { shape: Some(Shape::Point), ..Object::default() },
        );
    });
    let placements =
        "SELECT group_concat(levelsprite_id || ':' || level_id || ':' || ifnull(sprite_id, ''), ' ') FROM levelsprite";
    assert_eq!(query_value(&cases, "stage.level", placements), Sql::Text("1:1:1 7:1:9 8:2: 9:1:".into()));
}

#[test]
fn stored_map_reopens_without_image_files_until_externally_edited() {
    let (cases, village) = (Cases::new(), copy_to_temp_dir("assets/sample"));
    let map = clone_map(&open_document(&village.path().join("village.tmx")));
    let losses = cases.export_map("village.level", &map).unwrap();
    assert!(
        losses.iter().any(|loss| loss.contains(&map.layers[0].name) && loss.contains("not the game")),
        "{losses:#?}"
    );
    let render = |map: &Map| {
        tilewright::render::render_map(&Arc::new(map.clone()), Default::default(), &Arc::default(), Millis(0)).unwrap()
    };
    let bitmap = render(&map);
    drop(village);
    assert!(cases.load_warnings("village.level").is_empty());
    assert!(
        cases
            .edit_map("village.level", |map| map.properties.set("level_story", Value::String("It's over'); --".into())))
            .is_empty()
    );
    let reopened = cases.load_map("village.level");
    assert!(layer_names(&reopened) == layer_names(&map) && render(&reopened) == bitmap);
    assert_eq!(
        query_value(&cases, "village.level", "SELECT level_story FROM level"),
        Sql::Text("It's over'); --".into())
    );

    open_database(&cases, "village.level").execute("UPDATE levelsprite SET life = 3", []).unwrap();
    assert_contains_all(&cases.load_warnings("village.level")[0], &["another program"]);
    assert_eq!(layer_names(&cases.load_map("village.level")), ["Background", "Sprites"]);
}

#[test]
fn invalid_properties_and_missing_images_are_rejected() {
    let cases = Cases::new();
    let mut map = cases.load_map("stage.level");
    map.edit_objects(|object| object.id.0 == 2, |object| object.properties.set("life", Value::String("lots".into())));
    assert_contains_all(&cases.export_map("out.level", &map).unwrap_err(), &["\"life\" of object 2", "lots"]);
    std::fs::remove_file(cases.path("props.png")).unwrap();
    assert_contains_all(
        &cases.export_map("out.level", &cases.load_map("town.map3")).unwrap_err(),
        &["props.png", "missing"],
    );
}
