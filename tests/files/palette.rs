//! The palette's layout of the tiles that a file describes.

use crate::{common::*, driver::UiTestDriver, support::*};

const EMPTY_LAYER: &str = r#"<layer name="Ground" width="2" height="1"><data encoding="csv">0,0</data></layer>"#;

#[test]
fn palette_shows_tiles_in_the_order_of_the_file() {
    let workspace = Workspace::new();
    workspace.write("a.tmx", xml_map("", &format!(r#"<tileset firstgid="1" source="tile-order.tsx"/>{EMPTY_LAYER}"#)));
    let mut driver = UiTestDriver::start_with_file(workspace.directory(), "a.tmx");
    driver.select_tiles(&[3, 1]);
    driver.drag_cells(&[(1, 0)]);
    assert_eq!(driver.layer_rows("Ground"), ["42"]);
}

#[test]
fn palette_preserves_sheet_columns_after_orx_conversion() {
    let directory = copy_to_temp_dir("assets/sample");
    let source = format!(
        r#"<map orientation="orthogonal" width="3" height="3" tilewidth="16" tileheight="16">
        <tileset firstgid="1" name="overworld" tilewidth="16" tileheight="16"><image source="overworld.png"/></tileset>
        <layer name="Ground" width="3" height="3"><data encoding="csv">1,{},0,0,0,0,0,0,0</data></layer></map>"#,
        0x8000_0002u32
    );
    std::fs::write(directory.path().join("sheet.tmx"), source).expect("the file is written");
    assert_succeeds(directory.path(), &["convert", "sheet.tmx", "sheet.ini", "--lossy"]);
    let mut driver = UiTestDriver::start_with_file(directory.path(), "sheet.ini");
    driver.select_tiles(&[2, 19]);
    driver.drag_cells(&[(1, 1)]);
    let map = driver.map();
    let tiles = map.all_layers().find_map(|layer| layer.tiles()).expect("a tile layer");
    let ids = tiles.cells.tiles().filter_map(|(_, cell)| map.tile(cell)).map(|tile| tile.id.0);
    assert_eq!(Vec::from_iter(ids.filter(|id| (2..240).contains(id))), [2, 3, 18, 19]);
}

#[test]
fn painting_tile_zero_of_a_tileset_with_first_gid_zero_keeps_every_tile() {
    let workspace = Workspace::from_cases("reports");
    let mut driver = UiTestDriver::start_with_file(workspace.directory(), "firstgid-zero.tmx");
    driver.select_tiles(&[5]);
    driver.drag_cells(&[(3, 0)]);
    assert_eq!(driver.layer_rows("Ground"), ["1235"]);
    driver.select_tiles(&[0]);
    driver.drag_cells(&[(0, 0)]);
    let map = driver.map();
    let cells = map.layers[0].tiles().expect("tiles").cells.read_rect(map.cell_bounds());
    assert_eq!(Vec::from_iter(cells.iter().filter_map(|cell| Some(map.tile(*cell)?.id.0))), [0, 2, 3, 5]);
}
