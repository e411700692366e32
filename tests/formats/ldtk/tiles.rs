//! Tile layers, IntGrid layers and tilesets.

use serde_json::{Value as Json, json};
use tilewright::model::*;

use super::fixture::*;
use crate::support::*;

fn import_tiles(definitions: Json, layer_overrides: Json) -> Import {
    import_project(&create_single_layer_project(definitions, create_layer("Tiles", layer_overrides)))
}

#[test]
fn pivot_positions_smaller_and_larger_tiles_and_a_flip_mirrors_it() {
    let definitions = json!({"layers": [{"uid": 2, "tilePivotX": 1, "tilePivotY": 0.5}]});
    let tiles = json!([{"px": [0, 0], "t": 1}, {"px": [16, 16], "t": 1, "f": 1}]);
    import_tiles(definitions.clone(), json!({"__gridSize": 16, "gridTiles": tiles})).assert_sources(&[
        ((8, 4), Some((8, 0))),
        ((7, 4), None),
        ((8, 3), None),
        ((16, 20), Some((15, 0))),
        ((24, 20), None),
    ]);
    let import = import_tiles(definitions, json!({"__gridSize": 4, "autoLayerTiles": [{"px": [8, 8], "t": 1}]}));
    import.assert_sources(&[((4, 6), Some((8, 0))), ((11, 13), Some((15, 7))), ((12, 13), None)]);
    assert!(!find_layer(&import.map, "Layer").tiles().unwrap().cells.get(CellPos::new(2, 2)).is_empty());
}

#[test]
fn layers_with_different_grids_share_a_tileset() {
    let layers = [(16, 1), (24, 2)].map(|(grid_size, id)| {
        create_layer("Tiles", json!({"__gridSize": grid_size, "gridTiles": [{"px": [grid_size, 0], "t": id}]}))
    });
    let import = import_project(&create_project(json!({}), &[create_level("Level", &layers, json!({}))]));
    import.assert_sources(&[((16, 0), Some((8, 0))), ((24, 0), Some((16, 0))), ((16, 8), None), ((24, 8), None)]);
    assert_eq!(format_properties(&import.map.layers[0].properties), ["ldtk.gridSize=24"]);
}

/// Draws `tiles` of `tile_size` in order, and compares every pixel of the level with the import.
fn assert_drawing_order(tile_size: i32, tiles: &[(i32, i32, i32)]) -> Import {
    let tileset = create_tileset(json!({"tileGridSize": tile_size}));
    let instances = Vec::from_iter(tiles.iter().map(|(x, y, id)| json!({"px": [x, y], "t": id})));
    let import = import_tiles(json!({"tilesets": [tileset]}), json!({"__gridSize": 2, "autoLayerTiles": instances}));
    let find_source = |(x, y): (i32, i32)| {
        let covers = |start: i32, position: i32| (start..start + tile_size).contains(&position);
        let (left, top, id) = tiles.iter().rfind(|(left, top, _)| covers(*left, x) && covers(*top, y))?;
        Some(((id * tile_size + x - left) as u8, (y - top) as u8))
    };
    let positions = (0..32).flat_map(|y| (0..64).map(move |x| (x, y)));
    import.assert_sources(&Vec::from_iter(positions.map(|position| (position, find_source(position)))));
    import
}

#[test]
fn overlapping_tiles_keep_their_order() {
    let mut random = fastrand::Rng::with_seed(14);
    for (tile_size, step, tile_count) in [(2, 1, 400), (4, 2, 300), (8, 1, 40), (8, 1, 400), (16, 2, 30)] {
        let mut create_tile = || (random.i32(-2..64 / step) * step, random.i32(-2..32 / step) * step, random.i32(0..2));
        assert_drawing_order(tile_size, &Vec::from_iter((0..tile_count).map(|_| create_tile())));
    }
}

#[test]
fn large_tiles_in_row_order_stay_on_one_layer() {
    let tiles = Vec::from_iter((0..16).flat_map(|y| (0..32).map(move |x| (x * 2, y * 2, x % 2))));
    assert_eq!(layer_names(&assert_drawing_order(16, &tiles).map), ["Layer"]);
}

#[test]
fn tiles_outside_the_level_are_hidden() {
    let import = import_tiles(json!({}), json!({"autoLayerTiles": [{"px": [-8, 0], "t": 1}, {"px": [0, 0], "t": 2}]}));
    let layers = Vec::from_iter(import.map.all_layers().map(|layer| (&*layer.name, layer.visible, layer.offset.x)));
    assert_eq!(layers, [("Layer", true, 0.0), ("Layer outside", false, -8.0)]);
}

#[test]
fn override_tileset_with_padding_spacing_and_a_cropped_column() {
    let data = json!([{"tileId": 2, "data": "edge"}, {"tileId": 1, "data": "whole"}]);
    let padded = create_tileset(json!({"uid": 5, "padding": 2, "spacing": 4, "customData": data, "tags": ["a", "b"]}));
    let tiles = json!([{"px": [0, 0], "t": 1}, {"px": [8, 0], "t": 2}, {"px": [16, 0], "t": 2, "f": 1}, {"px": [0, 8], "t": 60}]);
    let import = import_tiles(
        json!({"tilesets": [create_tileset(json!({})), padded]}),
        json!({"overrideTilesetUid": 5, "gridTiles": tiles}),
    );
    import.assert_sources(&[
        ((0, 0), Some((14, 2))),
        ((8, 0), Some((26, 2))),
        ((14, 0), None),
        ((17, 0), None),
        ((23, 0), Some((26, 2))),
    ]);
    let [_, padded, sprites] = &import.map.tilesets[..] else { panic!("expected 3 tilesets") };
    assert_eq!(format_properties(&padded.tileset.properties), ["ldtk.tags=a,b", "ldtk.uid=5"]);
    assert_eq!(format_properties(&padded.tileset.tiles[&TileId(1)].properties), ["ldtk.data=whole"]);
    assert_eq!(format_properties(&sprites.tileset.tiles[&TileId(0)].properties), ["ldtk.data=edge"]);
    assert_contains_all(&import.stderr, &["1 tiles of layer \"Layer\"", "outside the image"]);
}

#[test]
fn image_path_ignores_letter_case() {
    let tileset = create_tileset(json!({"relPath": "Gradient.PNG"}));
    let import = import_tiles(json!({"tilesets": [tileset]}), json!({"gridTiles": [{"px": [0, 0], "t": 1}]}));
    import.assert_sources(&[((0, 0), Some((8, 0)))]);
}

#[test]
fn display_settings_become_layer_attributes() {
    let definitions = json!({"layers": [{"uid": 2, "parallaxFactorX": 0.25, "parallaxFactorY": -0.5}]});
    let settings =
        json!({"visible": false, "__opacity": 0.5, "__pxTotalOffsetX": 3, "__pxTotalOffsetY": -2, "iid": "x"});
    let import =
        import_tiles(definitions, merge_json(settings, json!({"gridTiles": [{"px": [0, 0], "t": 1, "a": 0.5}]})));
    let imported = find_layer(&import.map, "Layer");
    assert_eq!((imported.visible, imported.opacity, imported.offset.to_tuple()), (false, 0.25, (3.0, -2.0)));
    assert_eq!((imported.parallax.to_tuple(), import.map.parallax_origin.to_tuple()), ((0.75, 1.5), (32.0, 16.0)));
    assert_eq!(format_properties(&imported.properties), ["ldtk.iid=x", "ldtk.scale=0.75"]);
    assert_contains_all(&import.stderr, &["parallax scaling"]);
}

#[test]
fn int_grid_keeps_groups_and_undefined_values() {
    let definition = json!({"uid": 2, "intGridValuesGroups": [{"uid": 1, "identifier": "solid"}],
        "intGridValues": [{"value": 18, "identifier": "rock", "color": "#010200", "groupUid": 1}]});
    let cells = create_layer("IntGrid", json!({"intGridCsv": [18, 0, 4]}));
    let import = import_project(&create_single_layer_project(json!({"layers": [definition]}), cells));
    let get_properties = |x| {
        let cell = find_layer(&import.map, "Layer").tiles().unwrap().cells.get(CellPos::new(x, 0));
        format_properties(&import.map.tile(cell).unwrap().data().unwrap().properties)
    };
    assert_eq!([get_properties(0), get_properties(2)], [vec!["ldtk.group=solid", "value=18"], vec!["value=4"]]);
    import.assert_sources(&[((0, 0), Some((1, 2)))]);
}

#[test]
fn map_grows_to_contain_int_grid_cells_past_the_level() {
    let shifted = create_layer("IntGrid", json!({"pxOffsetX": -4, "__cWid": 3, "intGridCsv": [0, 1, 2]}));
    let coarse = create_layer("IntGrid", json!({"__identifier": "Coarse", "__gridSize": 16, "intGridCsv": [3]}));
    let level = create_level("Level", &[shifted, coarse], json!({"pxWid": 16, "pxHei": 8}));
    let map = import_project(&create_project(json!({}), &[level])).map;
    assert_eq!(
        [format_layer_rows(&map, "Layer", &[]), format_layer_rows(&map, "Coarse", &[])],
        [". 0 1 / . . .", ". . . / 2 . ."]
    );
}
