//! Terrain painting and editing, through the UI.

use egui::{Modifiers, PointerButton};
use tilewright::{
    edit::terrain::Terrain,
    model::{TileId, WangId, WangSet},
};

use crate::{common, driver::UiTestDriver, fixtures::*};

const GRASS: u8 = 1;
const PATH: u8 = 2;
const WATER: u8 = 3;

fn open_village() -> (tempfile::TempDir, UiTestDriver) {
    let directory = common::copy_to_temp_dir("assets/sample");
    let driver = UiTestDriver::start_with_file(directory.path(), "village.tmx");
    (directory, driver)
}

fn get_terrain_sets(driver: &UiTestDriver) -> &[WangSet] {
    &driver.map().tilesets[0].tileset.wang_sets
}

/// Clockwise from the top right.
fn get_corner_terrains(driver: &UiTestDriver, cell: (i32, i32)) -> [u8; 4] {
    let tile = driver.map().tile(layer_cells(driver.map(), "Ground").get(cell.into())).expect("the cell has a tile");
    [1, 3, 5, 7].map(|wang_index| get_terrain_sets(driver)[0].tiles[&tile.id].0[wang_index])
}

/// Clicks `tile` in the terrain editor, at `fraction` of its width and height.
fn click_sheet(driver: &mut UiTestDriver, button: PointerButton, tile: u32, fraction: (f32, f32)) {
    let rect = driver.harness.state().terrain_editor_rect(TileId(tile)).expect("the tile is on the sheet");
    driver.drag(button, &[rect.lerp_inside(egui::Vec2::from(fraction))]);
}

#[test]
fn terrain_brush_paints_undoes_picks_and_mirrors() {
    let (_directory, mut driver) = open_village();
    let initial_map = driver.map().clone();
    driver.select_option("Terrain", "Water");
    driver.drag_points(&[(48.0, 48.0), (112.0, 48.0)]);
    assert_eq!(get_corner_terrains(&driver, (5, 3)), [WATER, GRASS, GRASS, WATER]);
    driver.press_keys("Ctrl+Z");
    assert_eq!(*driver.map(), initial_map);

    driver.drag_cells_with(PointerButton::Secondary, &[(17, 11)]);
    assert_eq!(driver.editor().brush.terrain.selection.as_ref().map(|choice| choice.terrain), Some(Terrain(PATH)));
    driver.set_modifiers(Modifiers::COMMAND | Modifiers::ALT);
    driver.drag_cells(&[(3, 3)]);
    assert_eq!([get_corner_terrains(&driver, (3, 3)), get_corner_terrains(&driver, (36, 22))], [[PATH; 4]; 2]);
}

#[test]
fn terrain_fill_mode_adds_transitions_around_shape() {
    let (_directory, mut driver) = open_village();
    driver.press_keys("P");
    driver.click("Terrain Fill Mode");
    driver.click("Water");
    driver.drag_cells(&[(3, 2), (6, 4)]);
    assert_eq!(
        [get_corner_terrains(&driver, (4, 3)), get_corner_terrains(&driver, (7, 3))],
        [[WATER; 4], [GRASS, GRASS, WATER, WATER]]
    );

    driver.click("Path");
    driver.press_keys("B");
    driver.drag_cells(&[(11, 2), (15, 2)]);
    assert_eq!(get_corner_terrains(&driver, (13, 2)), [PATH; 4]);
}

#[test]
fn selected_block_becomes_connecting_edge_set() {
    let (_directory, mut driver) = open_village();
    driver.select_tiles(&[24, 75]);
    driver.click("Make Terrain");
    driver.click("16-tile edges, 4 × 4");
    driver.drag_cells(&[(2, 2), (4, 2)]);
    driver.drag_cells(&[(6, 2)]);
    let gids = [2, 3, 4, 6].map(|x| layer_cells(driver.map(), "Ground").get((x, 2).into()).0);
    assert_eq!(gids, [74, 75, 76, 73]);
}

#[test]
fn rpg_maker_block_becomes_new_tileset() {
    let (directory, mut driver) = open_village();
    driver.select_tiles(&[16, 49]);
    driver.click("Make Terrain");
    driver.drag_cells(&[(2, 2)]);
    let tile = driver.map().tile(layer_cells(driver.map(), "Ground").get((2, 2).into())).unwrap();
    assert_eq!((tile.map_tileset.tileset.wang_sets[0].tiles.len(), tile.id), (47, TileId(0)));
    assert!(directory.path().join("overworld-autotile.png").is_file());
}

#[test]
fn set_is_proposed_from_reference_tiles_and_lists_missing_patterns() {
    let (_directory, mut driver) = open_village();
    driver.select_tiles(&[16, 67]);
    driver.run_command("terrain.edit");
    driver.select_option("New Terrain Set", "Corner Set");
    click_sheet(&mut driver, PointerButton::Primary, 0, (0.5, 0.5));
    click_sheet(&mut driver, PointerButton::Primary, 34, (0.5, 0.5));
    assert!(driver.has_label("14 missing patterns"));

    driver.click("Done");
    driver.drag_cells(&[(3, 3)]);
    driver.press_keys("Ctrl+Z");
    driver.run_command("terrain.edit");
    driver.click("Propose for 16 Picked Tiles");
    assert!(driver.has_label("No patterns are missing"));
    assert!(
        get_terrain_sets(&driver)[2]
            .tiles
            .iter()
            .all(|(tile, pattern)| get_terrain_sets(&driver)[0].tiles[tile] == *pattern)
    );

    click_sheet(&mut driver, PointerButton::Secondary, 16, (0.5, 0.5));
    driver.click("Missing pattern 1");
    click_sheet(&mut driver, PointerButton::Primary, 16, (0.5, 0.5));
    click_sheet(&mut driver, PointerButton::Primary, 16, (0.9, 0.1));
    assert_eq!(get_terrain_sets(&driver)[2].tiles[&TileId(16)], WangId([0, 2, 0, 1, 0, 2, 0, 1]));
    assert!(driver.has_label("1 missing pattern"));
}

#[test]
fn terrain_is_labeled_by_keyboard() {
    let (_directory, mut driver) = open_village();
    driver.run_command("terrain.edit");
    driver.wait_until_idle();
    let labels_after = |driver: &mut UiTestDriver, keys: &[&str]| {
        keys.iter().for_each(|key| driver.press_keys(key));
        get_terrain_sets(driver)[0]
            .tiles
            .get(&TileId(1))
            .map(|pattern| [1, 3, 5, 7].map(|wang_index| pattern.0[wang_index]))
    };
    assert_eq!(labels_after(&mut driver, &["Right", "Right", "Delete"]), None);
    assert_eq!(labels_after(&mut driver, &["Shift+Right", "Shift+Down", "Enter"]), Some([0, 1, 0, 0]));
    assert_eq!(labels_after(&mut driver, &["Shift+Left", "Shift+Up", "Enter"]), Some([1; 4]));
}

#[test]
fn unmatched_cells_are_reported_on_canvas() {
    let (_directory, mut driver) = open_village();
    driver.run_command("terrain.edit");
    driver.click("Add a Terrain with No Tile");
    driver.click("Done");
    let before = driver.layer_rows("Ground");
    driver.press_keys("T");
    driver.drag_points(&[(48.0, 48.0)]);
    assert!(driver.has_label("No tile of this set fits in 4 cells"));
    assert_eq!(driver.layer_rows("Ground"), before);
}
