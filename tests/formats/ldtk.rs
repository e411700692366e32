//! Importing LDtk projects.

mod backgrounds;
mod entities;
mod fixture;
mod limits;
mod tiles;
mod versions;
mod worlds;

use tilewright::model::*;

use crate::{common::*, support::*};

/// A synthetic project. The second level is 4 pixels off the grid.
pub const PROJECT: &str = r##"{"worldLayout": "Free", "defaultGridSize": 8,
"defs": {
  "layers": [{"identifier": "Walls", "uid": 1, "autoRuleGroups": [{}],
    "intGridValues": [{"value": 1, "identifier": "rock", "color": "#804000"}, {"value": 3, "identifier": null, "color": "#0000FF"}]}],
  "tilesets": [{"identifier": "Cave", "uid": 7, "relPath": "tiles.png", "pxWid": 32, "pxHei": 16, "tileGridSize": 8,
    "spacing": 0, "padding": 0, "enumTags": [{"enumValueId": "Hot", "tileIds": [5]}]}]},
"levels": [
 {"identifier": "West", "worldX": 0, "worldY": 0, "pxWid": 24, "pxHei": 8, "__bgColor": "#102030",
  "fieldInstances": [{"__identifier": "music", "__type": "LocalEnum.Song", "__value": "March"}],
  "layerInstances": [
   {"__identifier": "Things", "__type": "Entities", "__cWid": 3, "__gridSize": 8, "__opacity": 1, "layerDefUid": 2, "entityInstances": [
     {"__identifier": "Lever", "iid": "a", "__pivot": [0.5, 1], "px": [12, 8], "width": 8, "height": 4, "fieldInstances": [
       {"__identifier": "opens", "__type": "EntityRef", "__value": {"entityIid": "b"}},
       {"__identifier": "delay", "__type": "Float", "__value": 2},
       {"__identifier": "unset", "__type": "Int", "__value": null},
       {"__identifier": "path", "__type": "Array<Point>", "__value": [{"cx": 1, "cy": 0}]}]}]},
   {"__identifier": "Walls", "__type": "IntGrid", "__cWid": 3, "__gridSize": 8, "__opacity": 0.5, "__tilesetDefUid": 7, "layerDefUid": 1,
    "intGridCsv": [1, 0, 3],
    "autoLayerTiles": [{"px": [0, 0], "t": 1, "f": 0}, {"px": [0, 0], "t": 5, "f": 1}, {"px": [18, 0], "t": 2, "f": 0}]}]},
 {"identifier": "East", "worldX": 28, "worldY": 8, "pxWid": 8, "pxHei": 8, "layerInstances": [
   {"__identifier": "Doors", "__type": "Entities", "__cWid": 1, "__gridSize": 8, "__opacity": 1, "layerDefUid": 2, "entityInstances": [
     {"__identifier": "Door", "iid": "b", "px": [0, 0], "width": 8, "height": 8, "__tile": {"tilesetUid": 7, "x": 4, "y": 0, "w": 8, "h": 16}}]},
   {"__identifier": "Floor", "__type": "Tiles", "__cWid": 1, "__gridSize": 8, "__opacity": 1, "__tilesetDefUid": 7, "layerDefUid": 3,
    "gridTiles": [{"px": [0, 0], "t": 7, "f": 0}]}]}]}"##;

#[test]
fn levels_become_groups_at_their_world_positions() {
    let cases = Cases::new();
    cases.write("world.ldtk", PROJECT);
    let export = run_tilewright(cases.directory(), &["convert", "world.ldtk", "world.tmx"]);
    assert_contains_all(&stderr_text(&export), &["rules of layer \"Walls\""]);
    let map = cases.load_map("world.tmx");
    assert_eq!(
        layer_names(&map),
        ["West", "Walls", "Walls tiles", "Walls tiles 2", "Walls tiles 3", "Things", "East", "Floor", "Doors"]
    );
    assert_eq!(
        (format_layer_rows(&map, "Floor", &[]).as_str(), find_layer(&map, "East").offset.to_tuple()),
        (". . . . / . . . 7", (4.0, 0.0))
    );
    let [lever, door] = [1, 2].map(|id| map.objects().find(|(_, object)| object.id.0 == id).unwrap().1);
    assert_eq!(
        (lever.class(), lever.position.to_tuple(), door.position.to_tuple()),
        ("Lever", (8.0, 4.0), (24.0, 16.0))
    );
    let values = ["opens", "delay", "unset"].map(|name| lever.properties.value(name).cloned());
    assert_eq!(values, [Some(Value::Object(door.id)), Some(Value::Float(2.0)), None]);
    let Some(Value::List(path)) = lever.properties.value("path") else { panic!("the path is not a list") };
    assert!(matches!(&path[0].value, Value::Class(point) if format_properties(point) == ["cx=1", "cy=0"]));
    let tile = map.object_tile(door).unwrap();
    assert_eq!(get_tile_rect(&tile.map_tileset.tileset, tile.id.0), Some([4, 0, 8, 16]));
}

#[test]
fn single_level_is_a_finite_map_with_sublayers_for_stacked_and_shifted_tiles() {
    let cases = Cases::new();
    cases.write("world.ldtk", PROJECT);
    assert_succeeds(cases.directory(), &["convert", "world.ldtk", "west.tmx", "--level", "West"]);
    let map = cases.load_map("west.tmx");
    assert_eq!((map.grid.infinite, map.background), (false, Some(Color::rgb(16, 32, 48))));
    let names = ["Walls", "Walls tiles", "Walls tiles 2", "Walls tiles 3"];
    assert_eq!(names.map(|name| format_layer_rows(&map, name, &[])), ["0 . 2", "1 . .", "5h . .", ". . 2"]);
    let [values, .., shifted] = names.map(|name| find_layer(&map, name));
    assert_eq!((values.visible, shifted.offset.to_tuple(), shifted.opacity), (false, (2.0, 0.0), 0.5));
    let get_first_tile =
        |name| map.tile(find_layer(&map, name).tiles().unwrap().cells.get(CellPos::zero())).unwrap().data().unwrap();
    assert_eq!(
        (get_first_tile("Walls").class.as_str(), format_properties(&get_first_tile("Walls tiles 2").properties)),
        ("rock", vec!["Hot=true".into()])
    );
    assert_eq!(map.properties.get("music").unwrap().custom_type, "Song");
    assert_contains_all(
        &stderr_text(&run_tilewright(cases.directory(), &["convert", "world.ldtk", "x.tmx", "--level", "North"])),
        &["West, East"],
    );
}
