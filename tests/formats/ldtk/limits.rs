//! Small projects that state large sizes.

use serde_json::json;

use super::fixture::*;
use crate::support::*;

#[test]
fn sparse_level_with_a_large_size_becomes_an_infinite_map() {
    let layers = vec![create_layer("Tiles", json!({"gridTiles": [{"px": [120_000, 120_000], "t": 1}]})); 200];
    let level = create_level("Level", &layers, json!({"pxWid": 128_000, "pxHei": 128_000}));
    let import = import_project(&create_project(json!({}), &[level]));
    assert!(import.map.grid.infinite);
    assert_eq!(import.map.cell_bounds().min.to_tuple(), (15_000, 15_000));
}

#[test]
fn distant_levels_store_only_their_tiles() {
    let tiles = [create_layer("Tiles", json!({"gridTiles": [{"px": [0, 0], "t": 1}]}))];
    let levels = [-60_000_000, 60_000_000]
        .map(|pixels| create_level("Level", &tiles, json!({"worldX": pixels, "worldY": pixels})));
    assert_eq!(import_project(&create_project(json!({}), &levels)).map.cell_bounds().width(), 15_000_001);
}

#[test]
fn deep_stack_overflows_into_tile_objects() {
    let tiles = Vec::from_iter((0..50_000).map(|index| json!({"px": [0, 0], "t": index % 7})));
    let import =
        import_project(&create_single_layer_project(json!({}), create_layer("Tiles", json!({"gridTiles": tiles}))));
    assert_eq!((import.map.layers.len(), import.map.objects().count()), (65, 50_000 - 64));
    import.assert_sources(&[((0, 0), Some((8, 8)))]);
}

#[test]
fn entity_too_large_to_generate_is_stretched_and_reported() {
    let definitions = json!({"entities": [{"identifier": "Sea", "uid": 3, "tileRenderMode": "Repeat"}]});
    let entity = json!({"defUid": 3, "px": [0, 0], "width": 60_000_000, "height": 60_000_000,
        "__tile": {"tilesetUid": 1, "w": 1, "h": 1}});
    let entities = create_layer("Entities", json!({"entityInstances": [entity]}));
    assert_contains_all(
        &import_project(&create_single_layer_project(definitions, entities)).stderr,
        &["\"Sea\"", "4096"],
    );
}

#[test]
fn values_past_a_limit_are_rejected() {
    let layers = [
        ("Tiles", json!({"gridTiles": [{"px": [2e9, 0], "t": 1}]}), "found 2000000000"),
        ("Tiles", json!({"__cWid": 1, "gridTiles": [{"coordId": 4_000_000_000u32, "v": 1}]}), "cell 4000000000"),
        ("Tiles", json!({"__gridSize": 0}), "limits 1 to 32768"),
        ("Tiles", json!({"__identifier": "a".repeat(5000)}), "5000 bytes"),
        ("Entities", json!({"entityInstances": [{"px": [1e308, 0]}]}), "found 1e308"),
        ("IntGrid", json!({"__gridSize": 16_384, "intGridCsv": [1]}), "grid size 16384"),
        ("IntGrid", json!({"intGridCsv": [2_000_000_000]}), "values up to 2000000000"),
    ];
    for (kind, overrides, expected) in layers {
        let error = expect_rejection(&create_single_layer_project(json!({}), create_layer(kind, overrides)));
        assert_contains_all(&error, &["project.ldtk", "limit", expected]);
    }
    let level = create_level("Level", &[], json!({"pxWid": 60_000_000}));
    assert_contains_all(&expect_rejection(&create_project(json!({}), &[level])), &["width", "limit"]);
}

#[test]
fn levels_cannot_share_an_external_file() {
    let stub = create_level("Level", &[], json!({"layerInstances": null, "externalRelPath": "shared.ldtkl"}));
    let cases = write_project(&create_project(json!({}), &[stub.clone(), stub]));
    cases.write("shared.ldtkl", create_level("Level", &[], json!({})).to_string());
    assert_contains_all(&cases.load_error("project.ldtk"), &["more than one level", "shared.ldtkl"]);
}
