//! Map3 files.

use std::sync::Arc;

use tilewright::model::*;

use crate::{common::*, support::*};

#[test]
fn town_fixture_round_trips() {
    let cases = Cases::new();
    for name in cases.convert_round_trips("town.map3", "tmx") {
        let map = cases.load_map(&name);
        let tilesets = map
            .tilesets
            .iter()
            .map(|map_tileset| (map_tileset.tileset.name.as_str(), map_tileset.tileset.tile_count()));
        assert_eq!(Vec::from_iter(tilesets), [("tiles", 8), ("props", 4), ("Collision", 36)]);
        let rows = ["Layer 0", "Layer 1", "Collision"].map(|layer| format_layer_rows(&map, layer, &["T", "P"]));
        assert_eq!(rows, ["T0 T1 T2 / T4 T7 P1", ". . P3 / P2 . .", ". . 35 / 1 . 2"]);
        assert_eq!(
            (format_properties(&map.properties), map.grid.tile_size.width),
            (vec!["map3.music=\"market\"".into()], 8)
        );
        assert!(cases.load_warnings(&name).is_empty());
    }
    assert_eq!(read_json(&cases.path("indirect.map3")), read_json(&cases.path("town.map3")));
    assert_contains_all(&cases.read_text("between.tmx"), &["between-Collision.png"]);
    assert_succeeds(cases.directory(), &["convert", "between.tmx", "nothing-lost.map3"]);
}

#[test]
fn invalid_file_errors_have_location() {
    let cases = Cases::new();
    assert_contains_all(&cases.load_error("bad-compressed.map3"), &["compressed Map3 is not supported"]);
    assert_contains_all(&cases.load_error("bad-coordinate.map3"), &["layers[0][1][0].x is 36", "35"]);
    let town = cases.read_text("town.map3");
    for (from, to, expected) in [
        ("\"format\": 3", "\"format\": 2", &["format is 2"][..]),
        ("\"width\": 3,", "", &["line 22", "missing field `width`"]),
        ("\"width\": 3", "\"width\": 4", &["layers[0] has 3 columns"]),
        ("\"height\": 2", "\"height\": 4000000000", &["height", "limit"]),
        ("[null, null]", "[null]", &["layers[1][1] has 1 cells"]),
        ("[35, 2]", "[36, 2]", &["collision[2][0] is 36"]),
        ("\"chipset\": 1", "\"chipset\": 2", &["layers[0][2][1].chipset is 2"]),
    ] {
        cases.write("bad.map3", town.replacen(from, to, 1));
        assert_contains_all(&cases.load_error("bad.map3"), expected);
    }
}

#[test]
fn missing_chipset_and_out_of_range_tile_are_warnings() {
    let cases = Cases::new();
    cases.write(
        "odd.map3",
        cases.read_text("town.map3").replace("props.png", "gone.png").replace("\"x\": 3", "\"x\": 4"),
    );
    assert_lines_contain(&cases.load_warnings("odd.map3"), &[&["gone.png"], &["layers[0][1][1]", "outside"]]);
    assert_eq!(format_layer_rows(&cases.load_map("odd.map3"), "Layer 1", &["T", "P"]), ". . P37 / P36 . .");
}

#[test]
fn save_changes_only_edited_values() {
    let cases = Cases::new();
    let before = cases.read_text("town.map3");
    cases.edit_map("town.map3", |map| {
        set_layer_tile(map, "Collision", (1, 1), 2, 7);
        set_layer_tile(map, "Layer 1", (1, 0), 1, 1);
    });
    let expected =
        before.replace("[0, 0], [35", "[0, 7], [35").replace("[null, null]", "[{\"chipset\":1,\"x\":1,\"y\":0}, null]");
    assert_eq!(cases.read_text("town.map3"), expected);
}

#[test]
fn export_lists_losses_and_rejects_unrepresentable_maps() {
    let cases = Cases::new();
    let mut map = cases.load_map("town.map3");
    map.properties.set("weather", Value::Int(1));
    Arc::make_mut(&mut map.layers[0]).name = "Ground".into();
    map.layers.push(Arc::new(Layer::new("Things", LayerKind::Objects(ObjectLayer::default()))));
    set_layer_tile(&mut map, "Collision", (0, 0), 0, 5);
    let losses = cases.export_map("out.map3", &map).unwrap();
    assert_lines_contain(&losses, &[&["map", "weather"], &["Ground", "name"], &["Things"], &["Collision", "id 1"]]);
    assert_eq!(format_layer_rows(&cases.load_map("out.map3"), "Collision", &[]), "1 . 35 / 1 . 2");

    Arc::make_mut(&mut map.tilesets[1].tileset).spacing = 1;
    Arc::make_mut(&mut map.layers[0])
        .tiles_mut()
        .unwrap()
        .cells
        .set(CellPos::zero(), Cell::new(Gid(1), Flips::VERTICAL));
    (0..8).for_each(|_| map.layers.push(Arc::new(Layer::new("More", map.create_empty_tiles()))));
    assert_contains_all(
        &cases.export_map("no.map3", &map).unwrap_err(),
        &["10 tile layers", "flipped", "\"props\" has a margin or spacing"],
    );
    assert!(!cases.path("no.map3").exists());
}
