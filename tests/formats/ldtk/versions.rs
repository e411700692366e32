//! The forms that LDtk's releases have written.

use serde_json::json;
use tilewright::model::*;

use super::fixture::*;
use crate::{common::*, support::*};

const GREEN: [u8; 4] = [40, 180, 40, 255];
const BLUE: [u8; 4] = [40, 80, 220, 255];

fn render_report_case(name: &str, positions: &[(u32, u32)]) -> Vec<[u8; 4]> {
    let directory = copy_to_temp_dir("tests/cases/reports");
    assert_succeeds(directory.path(), &["render", name, "output.png"]);
    let image = image::open(directory.path().join("output.png")).expect("the image is readable").into_rgba8();
    positions.iter().map(|(x, y)| image.get_pixel(*x, *y).0).collect()
}

#[test]
fn reported_projects_render_as_in_ldtk() {
    assert_eq!(render_report_case("ldtk-json-extension.json", &[(4, 4), (12, 4)]), [GREEN, BLUE]);
    assert_eq!(render_report_case("ldtk-0.5-tiles.ldtk", &[(4, 4), (12, 4)]), [GREEN, BLUE]);
    assert_eq!(render_report_case("ldtk-0.9-entity-tile.ldtk", &[(12, 12)]), [BLUE]);
    let fit_inside = render_report_case("ldtk-entity-fit-inside.ldtk", &[(6, 12), (16, 12), (26, 12)]);
    assert_eq!(fit_inside, [[0; 4], BLUE, [0; 4]]);
    let pivot = render_report_case("ldtk-tile-pivot.ldtk", &[(3, 3), (4, 4), (11, 11), (12, 12)]);
    assert_eq!(pivot, [[0; 4], GREEN, GREEN, [0; 4]]);
}

#[test]
fn json_extension_is_detected_by_top_level_keys() {
    let project = create_single_layer_project(json!({}), create_layer("Tiles", json!({})));
    let cases = write_project(&project);
    cases.write("project.json", format!("\u{FEFF}{project}"));
    let import = convert_file(cases, &["project.json", "--level", "Level"]);
    assert_eq!(layer_names(&import.map), ["Layer"]);
    let members = json!([{"name": "nested", "type": "class", "value": {"defs": 1, "levels": 2}}]);
    let grid =
        json!({"type": "map", "orientation": "orthogonal", "width": 3, "height": 1, "tilewidth": 8, "tileheight": 8});
    import.cases.write("tiled.json", merge_json(grid, json!({"properties": members, "layers": []})).to_string());
    assert_eq!(import.cases.load_map("tiled.json").grid.size.width, 3);
}

#[test]
fn every_tile_form_gives_the_same_cells() {
    let stamp = |tile| json!([{"results": [{"coordId": 9, "flips": 0, "tiles": [tile]}]}]);
    let forms = [
        ("1.5.3", json!({"gridTiles": [{"px": [8, 8], "t": 6, "f": 0, "d": [9]}]})),
        ("0.6.0", json!({"autoLayerTiles": [{"px": [8, 8], "t": null, "src": [16, 8], "f": 0, "d": [3, 9]}]})),
        ("0.5.2", json!({"gridTiles": [{"px": [8, 8], "f": 0, "d": [9, 6]}]})),
        ("0.5.2", json!({"autoLayerTiles": [{"px": [8, 8], "f": 0, "d": [3, 9, 6]}]})),
        ("0.3.1", json!({"gridTiles": [{"coordId": 9, "tileId": 6}]})),
        ("0.3.1", json!({"autoTiles": stamp(json!({"tileId": 6, "__x": 8, "__y": 8}))})),
        ("0.2.2", json!({"autoTiles": stamp(json!({"tileId": 6, "__xOff": 0, "__yOff": 0}))})),
        ("0.1.7", json!({"gridTiles": [{"coordId": 9, "v": 6}]})),
        ("0.1.7", json!({"autoTiles": [{"tiles": [{"coordId": 9, "tileId": 6, "flips": 0}]}]})),
    ];
    let definition = json!({"identifier": "Layer", "uid": 2, "type": "Tiles", "gridSize": 8, "autoTilesetDefUid": 1});
    for (version, tiles) in forms {
        let layer_instance = merge_json(json!({"layerDefUid": 2}), tiles.clone());
        let project = create_single_layer_project(json!({"layers": [definition]}), layer_instance);
        let map = import_project(&merge_json(project, json!({"jsonVersion": version}))).map;
        let cells = Vec::from_iter(find_layer(&map, "Layer").tiles().unwrap().cells.tiles());
        assert_eq!(cells, [(CellPos::new(1, 1), map.tilesets[0].cell(TileId(6), Flips::NONE))], "{tiles}");
    }
}

#[test]
fn first_legacy_rule_is_drawn_on_top() {
    let rules = [1, 2].map(|id| json!({"tiles": [{"coordId": 0, "tileId": id, "flips": 1}]}));
    let project = create_single_layer_project(json!({}), create_layer("AutoLayer", json!({"autoTiles": rules})));
    import_project(&project).assert_sources(&[((0, 0), Some((15, 0)))]);
}

#[test]
fn legacy_offset_and_opacity_come_from_the_definition() {
    let definitions = json!({"layers": [{"uid": 2, "displayOpacity": 0.5, "pxOffsetY": 3}]});
    let tiles = json!({"pxOffsetX": 4, "autoLayerTiles": [{"px": [12, 3], "d": [3, 1, 1]}]});
    let project = create_single_layer_project(definitions, create_layer("AutoLayer", tiles));
    let map = import_project(&merge_json(project, json!({"jsonVersion": "0.4.1"}))).map;
    let imported = find_layer(&map, "Layer");
    assert_eq!((imported.offset.to_tuple(), imported.opacity), ((4.0, 3.0), 0.5));
    assert_eq!(imported.tiles().unwrap().cells.bounds().unwrap().min, CellPos::new(1, 0));
}

#[test]
fn legacy_entities_take_size_pivot_and_tile_from_definitions() {
    let definitions = json!({
        "entities": [{"identifier": "Chest", "uid": 3, "width": 8, "height": 8, "pivotX": 0.5, "pivotY": 1,
            "renderMode": "Tile", "tilesetId": 1, "tileId": 2, "fieldDefs": [{"uid": 4, "editorDisplayMode": "EntityTile"}]}],
        "enums": [{"identifier": "Item", "iconTilesetUid": 1, "values": [{"id": "Key", "tileId": 5}]}]});
    let fields = json!([
        {"__identifier": "items", "__type": "Array<LocalEnum.Item>", "__values": ["Key"], "defUid": 4},
        {"__identifier": "text", "__type": "String", "__value": "a\\nb"}]);
    let entities = json!([{"defUid": 3, "x": 20, "y": 8, "fieldInstances": fields}, {"defUid": 3, "x": 4, "y": 8}]);
    let project =
        create_single_layer_project(definitions, create_layer("Entities", json!({"entityInstances": entities})));
    let import = import_project(&merge_json(project, json!({"jsonVersion": "0.1.7"})));
    import.assert_sources(&[((0, 0), Some((16, 0))), ((16, 0), Some((8, 8))), ((8, 0), None)]);
    assert_eq!(import.first_object().class(), "Chest");
    assert_eq!(get_property_text(&import.first_object().properties, "text").as_deref(), Some("a\nb"));
}

#[test]
fn sparse_int_grid_values_start_at_zero() {
    let values = json!([{"identifier": "rock", "color": "#010200"}, {"identifier": "ice", "color": "#030400"}]);
    let cells = json!({"intGrid": [{"coordId": 1, "v": 0}, {"coordId": 8, "v": 1}, {"coordId": 0, "v": -1}]});
    let definitions = json!({"layers": [{"uid": 2, "intGridValues": values}]});
    let import = import_project(&create_single_layer_project(definitions, create_layer("IntGrid", cells)));
    import.assert_sources(&[((0, 0), None), ((8, 0), Some((1, 2))), ((0, 8), Some((3, 4)))]);
}

#[test]
fn newer_version_is_reported() {
    let project = create_project(json!({}), &[create_level("Level", &[], json!({}))]);
    assert_eq!(import_project(&project).stderr, "");
    let import = import_project(&merge_json(project, json!({"jsonVersion": "1.10.0"})));
    assert_contains_all(&import.stderr, &["LDtk 1.10", "after 1.5"]);
}
