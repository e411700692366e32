//! Builds small maps from text. `a` to `z` are tiles and `.` is empty; in rule maps, `!` is Negate, `?` Ignore, `+`
//! NonEmpty, `-` Empty and `*` Other.

use std::{path::Path, sync::Arc};

use proptest::test_runner::{Config, RngSeed};
use tilewright::{
    edit::{layers, objects, tilesets},
    formats::Content,
    model::{
        Cell, CellPos, CellRect, CellSize, FileRef, Grid, LayerKey, LayerKind, Map, Object, ObjectLayer, PixelSize,
        Tile, TileId, Tileset, Value, positions,
    },
};

use crate::common;

const SYMBOLS: &str = ".abcdefghijklmnopqrstuvwxyz!?+-*";
pub const TILE_SIZE: PixelSize = PixelSize::new(16, 16);

pub fn seeded_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn parse_cell(symbol: char) -> Cell {
    Cell(SYMBOLS.find(symbol).expect("the symbol is in SYMBOLS") as u32)
}

pub fn create_empty_map(width: i32, height: i32) -> Map {
    let mut map = Map::new(Grid::orthogonal(CellSize::new(width, height), TILE_SIZE));
    let tiles = (0..26).map(|id| (TileId(id), Tile::default())).collect();
    tilesets::add(
        &mut map,
        None,
        Arc::new(Tileset { name: "letters".into(), tile_size: TILE_SIZE, tiles, ..Tileset::default() }),
    );
    map
}

/// Rows are separated by `/`. The first layer determines the map size.
pub fn build_map(layers: &[(&str, &str)]) -> Map {
    let rows = || layers[0].1.split('/');
    let mut map = create_empty_map(rows().map(str::len).max().unwrap_or(0) as i32, rows().count() as i32);
    if layers.iter().any(|(_, rows)| rows.contains(['!', '?', '+', '-', '*'])) {
        let Content::Tileset(special) =
            &common::open_document(&common::project_path("assets/automap-tiles.tsx")).content
        else {
            panic!("automap-tiles.tsx is not a tileset")
        };
        let file = FileRef::from_raw_path(":/automap-tiles.tsx", &Path::new("").into());
        tilesets::add(&mut map, Some(file), Arc::clone(special));
    }
    for (name, rows) in layers {
        let kind = map.create_empty_tiles();
        let layer = layers::add(&mut map, name, kind, None);
        let cells = rows
            .split('/')
            .zip(0..)
            .flat_map(|(row, y)| row.chars().zip(0..).map(move |(symbol, x)| (CellPos::new(x, y), parse_cell(symbol))));
        map.tiles_mut(layer).expect("the layer is a tile layer").cells = cells.collect();
    }
    map
}

pub fn with_option(mut map: Map, name: &str, value: &str) -> Map {
    map.properties.set(name, Value::String(value.into()));
    map
}

pub fn find_layer_key(map: &Map, name: &str) -> LayerKey {
    map.all_layers().find(|layer| layer.name == name).unwrap_or_else(|| panic!("there is no layer {name}")).key
}

pub fn layer_cells<'a>(map: &'a Map, name: &str) -> &'a tilewright::model::CellGrid {
    &map.layer(find_layer_key(map, name)).and_then(|layer| layer.tiles()).expect("the layer is a tile layer").cells
}

pub fn set_cell(map: &mut Map, name: &str, position: (i32, i32), symbol: char) {
    map.tiles_mut(find_layer_key(map, name))
        .expect("the layer is a tile layer")
        .cells
        .set(position.into(), parse_cell(symbol));
}

pub fn format_layer(map: &Map, name: &str) -> String {
    let symbol = |position| SYMBOLS.as_bytes()[layer_cells(map, name).get(position).gid().0 as usize];
    let symbols: Vec<u8> = positions(CellRect::from_size(map.grid.size)).map(symbol).collect();
    symbols.chunks(map.grid.size.width as usize).map(String::from_utf8_lossy).collect::<Vec<_>>().join("/")
}

pub fn save_map(map: &Map, path: &Path) {
    std::fs::write(path, common::serialize_content(path, &Content::Map(Arc::new(map.clone())), None))
        .expect("the map can be written");
}

pub fn load_map(path: &Path) -> Map {
    common::clone_map(&common::open_document(path))
}

/// Runs `tilewright automap` on `map` with one rule map. Returns the result and the standard error.
pub fn run_automap(rules: &Map, map: &Map) -> (Option<Map>, String) {
    let directory = tempfile::tempdir().expect("a temporary directory can be created");
    save_map(rules, &directory.path().join("rules.tmx"));
    save_map(map, &directory.path().join("map.tmx"));
    let output = common::run_tilewright(directory.path(), &["automap", "map.tmx", "--rules", "rules.tmx"]);
    (output.status.success().then(|| load_map(&directory.path().join("map.tmx"))), common::stderr_text(&output))
}

/// Adds an object layer. Objects get their ids in order.
pub fn add_objects(map: &mut Map, layer_name: &str, new_objects: impl IntoIterator<Item = Object>) {
    let layer = layers::add(map, layer_name, LayerKind::Objects(ObjectLayer::default()), None);
    for object in new_objects {
        objects::add(map, layer, object);
    }
}

pub fn create_rectangle(x: f64, y: f64, width: f64, height: f64) -> Object {
    Object { position: (x, y).into(), size: Some((width, height).into()), ..Object::default() }
}
