//! Creating and editing tilesets.

use tilewright::model::{Frame, Millis, Shape, TileId, Tileset};

use crate::{common::*, driver::UiTestDriver, open_room};

fn get_tileset(driver: &UiTestDriver) -> &Tileset {
    &driver.editor().current_tileset().expect("a tileset is selected").tileset
}

#[test]
fn dropped_image_creates_tileset_and_map() {
    let directory = copy_to_temp_dir("assets/sample");
    let mut driver = UiTestDriver::start(directory.path());
    driver.drop_file(&directory.path().join("overworld.png"));
    assert!(driver.has_label("240 tiles in 16 columns"));
    driver.press_keys("Enter");
    driver.drag_cells(&[(20, 12)]);
    driver.queue_dialog_path(&directory.path().join("new"));
    driver.press_keys("Ctrl+S");
    let saved = clone_map(&open_document(&directory.path().join("new.tmx")));
    assert_eq!(
        (
            saved.grid.tile_size.to_tuple(),
            saved.layers[0].tiles().expect("layer 0 is a tile layer").cells.tiles().count()
        ),
        ((16, 16), 1)
    );
    assert!(read_text(&directory.path().join("new.tmx")).contains("<image source=\"overworld.png\""));
}

#[test]
fn mock_up_converts_to_identically_rendered_map() {
    let directory = copy_to_temp_dir("assets/sample");
    assert_succeeds(directory.path(), &["render", "cellar.tmx", "mock-up.png", "--hide-shapes"]);
    let mut driver = UiTestDriver::start_with_file(directory.path(), "mock-up.png");
    driver.click("This is a finished level, not a sheet");
    ["Tile width", "Tile height"].into_iter().for_each(|field| driver.replace_text(field, "16"));
    driver.click("Create Map");
    assert!(get_tileset(&driver).tile_count() < 22 * 16 / 2);
    driver.queue_dialog_path(&directory.path().join("again.png"));
    driver.press_keys("Ctrl+Shift+E");
    assert_eq!(read_bytes(&directory.path().join("again.png")), read_bytes(&directory.path().join("mock-up.png")));
}

#[test]
fn external_tileset_is_edited_undone_and_saved_from_map() {
    let (mut driver, directory) = open_room(&["12"]);
    let map_before = read_bytes(&directory.path().join("room.tmx"));
    driver.select_tiles(&[1, 2]);
    driver.submit_text("Class", "wall");
    driver.click("Play These 2 Tiles");
    driver.submit_text("All frames", "250");
    driver.submit_text("Probability", "0.5");
    driver.press_keys("Ctrl+Z");
    assert!(driver.has_label("tiles.tsx (unsaved)") && !driver.has_label("room.tmx (unsaved)"));
    driver.click("Add Frames by Clicking Tiles");
    driver.select_tiles(&[7]);
    driver.click("Remove frame 1");
    driver.press_keys("Ctrl+S");
    let tile =
        clone_map(&open_document(&directory.path().join("room.tmx"))).tilesets[0].tileset.tiles[&TileId(1)].clone();
    assert_eq!((tile.class.as_str(), tile.probability), ("wall", 1.0));
    assert_eq!(
        tile.animation,
        [(2, 250), (7, 100)].map(|(tile, duration)| Frame { tile: TileId(tile), duration: Millis(duration) })
    );
    assert_eq!(read_bytes(&directory.path().join("room.tmx")), map_before);
}

#[test]
fn collision_shapes_are_drawn_with_the_object_tools_or_traced() {
    let (mut driver, _directory) = open_room(&["12"]);
    driver.select_tiles(&[3]);
    driver.press_keys("Ctrl+Shift+O");
    driver.press_keys("R");
    driver.drag_points(&[(1.0, 2.0), (5.0, 7.0)]);
    let shapes = |driver: &UiTestDriver| {
        get_tileset(driver).tiles[&TileId(3)]
            .collision
            .as_ref()
            .expect("tile 3 has collision shapes")
            .objects()
            .to_vec()
    };
    assert_eq!(
        (shapes(&driver)[0].position.to_tuple(), shapes(&driver)[0].size().to_tuple()),
        ((1.0, 2.0), (4.0, 5.0))
    );
    driver.click("From Outline");
    driver.click("Done");
    driver.click("room.tmx");
    // The tile's bottom right pixel is transparent.
    assert_eq!(
        *shapes(&driver)[0].shape(),
        Shape::Polygon([(0.0, 0.0), (8.0, 0.0), (7.0, 8.0), (0.0, 8.0)].map(Into::into).into())
    );
}

#[test]
fn tilesets_are_embedded_extracted_collected_and_removed() {
    let (mut driver, directory) = open_room(&["12"]);
    driver.run_command("tileset.embed");
    driver.queue_dialog_path(&directory.path().join("own.tsj"));
    driver.run_command("tileset.extract");
    assert_eq!(json_at(&read_json(&directory.path().join("own.tsj")), "image"), "tiles.png");
    driver.queue_dialog_path(&directory.path().join("tiles.png"));
    driver.run_command("tileset.new-collection");
    driver.select_tiles(&[0]);
    driver.submit_text("Cut width", "8");
    driver.drag_cells(&[(1, 0)]);
    assert_eq!(
        (driver.layer_rows("Ground"), get_tileset(&driver).tile_image_size(TileId(0)).to_tuple()),
        (vec!["19".to_owned()], (8, 16))
    );
    driver.press_keys("OpenBracket");
    driver.run_command("tileset.remove");
    assert!(driver.has_label("1 cells and objects"));
    driver.click("Remove");
    assert_eq!((driver.layer_rows("Ground"), driver.map().tilesets.len()), (vec![".9".to_owned()], 1));
}

#[test]
fn tiles_are_found_picked_from_the_map_and_replaced() {
    let (mut driver, _directory) = open_room(&["121"]);
    driver.set_modifiers(egui::Modifiers::ALT);
    driver.drag_cells_with(egui::PointerButton::Secondary, &[(2, 0)]);
    driver.set_modifiers(egui::Modifiers::NONE);
    driver.run_command("tile.find");
    assert!(driver.has_label("Used in 2 cells"));
    driver.run_command("tile.replace");
    driver.drag(
        egui::PointerButton::Primary,
        &[driver.find_rect("Replacement tiles").right_bottom() - egui::vec2(4.0, 4.0)],
    );
    driver.click("Replace");
    assert_eq!(driver.layer_rows("Ground"), ["828"]);
    driver.replace_text("Search tiles", "5");
    driver.wait_until_idle();
    assert_eq!([4, 5].map(|tile| driver.harness.state().palette_rect(TileId(tile)).is_some()), [false, true]);
}

fn list_frame_tiles(driver: &UiTestDriver, tile: u32) -> Vec<u32> {
    get_tileset(driver).tiles[&TileId(tile)].animation.iter().map(|frame| frame.tile.0).collect()
}

#[test]
fn dragging_palette_tiles_inserts_animation_frames() {
    let (mut driver, _directory) = open_room(&["12"]);
    let drag_tile = |driver: &mut UiTestDriver, tile, to| {
        let from = driver.harness.state().palette_rect(TileId(tile)).expect("the tile is in the palette").center();
        driver.drag(egui::PointerButton::Primary, &[from, from.lerp(to, 0.5), to, to]);
    };
    driver.select_tiles(&[1, 2]);
    for tile in [2, 5] {
        let end = driver.find_rect("Drag tiles here to add frames").center();
        drag_tile(&mut driver, tile, end);
    }
    let insertion_position = driver.find_rect("Move frame 2").center_top();
    drag_tile(&mut driver, 7, insertion_position);
    assert_eq!(list_frame_tiles(&driver, 1), [1, 7, 2, 5]);
    assert_eq!(driver.editor().selection().expect("a document is open").tiles, [TileId(1), TileId(2)]);
    driver.press_keys("Ctrl+Z");
    assert_eq!(list_frame_tiles(&driver, 1), [1, 2, 5]);
    // A drag that ends anywhere else outside the palette still selects a block.
    let canvas = driver.cell_to_screen((0, 0));
    drag_tile(&mut driver, 7, canvas);
    assert!(driver.editor().selection().expect("a document is open").tiles.contains(&TileId(7)));
    assert_eq!(list_frame_tiles(&driver, 1), [1, 2, 5]);
}

#[test]
fn tileset_tab_shows_hint_and_animation_and_collision_buttons() {
    let (mut driver, _directory) = open_room(&["12"]);
    driver.hover(driver.cell_to_screen((1, 0)));
    driver.wait_until_idle();
    assert!(driver.has_label("1, 0  ·  tile 1 of") && driver.has_label("Stamp Brush  —"));
    driver.run_command("tileset.open");
    assert!(driver.has_label("Tileset  —") && driver.has_label("Tiles: 8"));
    assert!(
        !driver.has_label("Stamp Brush  —") && !driver.has_label("Brush size") && !driver.has_label("Place a spawn")
    );
    driver.select_tiles(&[2]);
    driver.click("Edit Animation");
    [4, 6].into_iter().for_each(|tile| driver.select_tiles(&[tile]));
    driver.click("Edit Animation");
    assert_eq!(list_frame_tiles(&driver, 2), [4, 6]);
    driver.click("Edit Collision Shapes");
    assert!(driver.has_label("From Outline") && driver.has_label("Select Objects  —"));
}

#[test]
fn sprite_editor_shows_its_hint() {
    let directory = copy_to_temp_dir("tests/cases/formats");
    let driver = UiTestDriver::start_with_file(directory.path(), "hero.spriteset");
    assert!(driver.has_label("Sprites  —") && !driver.has_label("Stamp Brush  —"));
}

#[test]
fn long_file_name_does_not_widen_inspector() {
    let (mut driver, directory) = open_room(&["12"]);
    driver.click("Inspect Tileset");
    let (before, long_path) =
        (driver.find_rect("Tile height"), directory.path().join(format!("{}.png", "long_".repeat(12))));
    std::fs::copy(directory.path().join("tiles.png"), &long_path).expect("the image can be copied");
    driver.queue_dialog_path(&long_path);
    driver.drag(egui::PointerButton::Primary, &[before.center() - egui::vec2(0.0, before.height() + 4.0)]);
    assert_eq!(
        get_tileset(&driver).image.as_ref().and_then(|image| image.file()).map(|file| file.path()),
        Some(&*long_path)
    );
    assert_eq!(driver.find_rect("Tile height").x_range(), before.x_range());
}

#[test]
fn selection_shortcuts_select_tiles_in_tileset_tab() {
    let (mut driver, _directory) = open_room(&["12"]);
    driver.run_command("tileset.open");
    let selected_count = |driver: &UiTestDriver| driver.editor().selection().expect("a document is open").tiles.len();
    driver.select_tiles(&[2]);
    driver.click("Edit Animation");
    // The first Esc only exits the mode that adds frames.
    for (keys, count) in [("Escape", 1), ("Ctrl+I", 7), ("Ctrl+A", 8), ("Escape", 0)] {
        driver.press_keys(keys);
        assert_eq!(selected_count(&driver), count, "{keys}");
    }
}

#[test]
fn collision_editor_rejects_tile_objects_and_returns_to_map() {
    let directory = copy_to_temp_dir("assets/sample");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "village.tmx");
    driver.select_tiles(&[2]);
    driver.click("Insert Tile");
    driver.drag_cells(&[(20, 4)]);
    driver.press_keys("Ctrl+C");
    driver.press_keys("Ctrl+Shift+O");
    driver.drag_points(&[(2.0, 2.0), (12.0, 10.0)]);
    driver.press_keys("Ctrl+V");
    let shapes: Vec<_> = driver.objects().iter().map(|shape| (shape.is_tile(), shape.size().to_tuple())).collect();
    assert_eq!(shapes, [(false, (10.0, 8.0))]);
    assert!(driver.has_label("Tiles and templates cannot go here"));
    driver.click("Done");
    assert_eq!(driver.editor().document().unwrap().title(), "village.tmx");
}
