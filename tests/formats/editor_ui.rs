//! UI tests of the sprite editor, collision ids and enemy fields.

use egui::Modifiers;
use tilewright::model::*;

use crate::{common::*, driver::UiTestDriver, support::*};

fn get_spriteset(driver: &UiTestDriver) -> Spriteset {
    Spriteset::from_tileset(&driver.map().tilesets[0].tileset)
}

fn get_sprite_rects(driver: &UiTestDriver) -> Vec<[i32; 4]> {
    let tileset = &driver.map().tilesets[0].tileset;
    get_spriteset(driver).sprites.keys().filter_map(|id| get_tile_rect(tileset, id.0)).collect()
}

fn format_steps(driver: &UiTestDriver, sequence: u32) -> String {
    driver.map().tilesets[0].tileset.tiles[&TileId(sequence)].sequence.as_ref().expect("a sequence").to_properties()[1]
        .1
        .text("".as_ref())
}

fn create_spriteset(cases: &Cases) -> UiTestDriver {
    let mut driver = UiTestDriver::start(cases.directory());
    ["tiles.png", "new.spriteset"].iter().for_each(|name| driver.queue_dialog_path(&cases.path(name)));
    driver.run_command("sprites.new");
    driver
}

#[test]
fn keyboard_selects_sprites() {
    let cases = Cases::new();
    let mut driver = create_spriteset(&cases);
    driver.drag_points(&[(1.0, 1.0), (3.0, 3.0), (6.0, 6.0)]);
    driver.drag_points(&[(12.0, 1.0), (14.0, 3.0), (18.0, 6.0)]);
    let second = get_sprite_rects(&driver)[1];
    ["Escape", "PageDown", "Shift+PageDown"].into_iter().for_each(|key| driver.press_keys(key));
    assert!(driver.has_label("2 sprites selected"));
    ["PageUp", "Delete"].into_iter().for_each(|key| driver.press_keys(key));
    assert_eq!(get_sprite_rects(&driver), [second]);
}

#[test]
fn sprite_draw_move_resize_and_label_are_separate_undo_steps() {
    let cases = Cases::new();
    let mut driver = create_spriteset(&cases);
    driver.drag_points(&[(2.0, 2.0), (5.0, 5.0), (10.0, 12.0)]);
    driver.drag_points(&[(6.0, 6.0), (9.0, 9.0), (12.0, 14.0)]);
    assert_eq!(get_sprite_rects(&driver), [[8, 6, 8, 10]], "it stops at the texture's edge");
    driver.drag_points(&[(16.0, 6.0), (18.0, 5.0), (20.0, 3.0)]);
    driver.press_keys("Left");
    driver.submit_text("Sprite label", "big rock");
    assert_eq!(get_sprite_rects(&driver), [[7, 3, 12, 13]]);

    driver.queue_dialog_path(&cases.path("new.h"));
    driver.click("Export C Header…");
    assert_contains_all(&cases.read_text("new.h"), &["#define SPRITE_big_rock 0"]);
    driver.press_keys("Ctrl+S");
    assert_contains_all(
        &cases.read_text("new.spriteset"),
        &[r#"<sprite x="7" y="3" w="12" h="13" label="big rock"/>"#],
    );
    (0..3).for_each(|_| driver.press_keys("Ctrl+Z"));
    assert_eq!(get_sprite_rects(&driver), [[8, 6, 8, 10]]);
}

#[test]
fn animation_is_built_from_sliced_sprites() {
    let cases = Cases::new();
    let mut driver = create_spriteset(&cases);
    driver.select_option("Slice…", "By Grid");
    driver.submit_text("Cell width", "8");
    driver.click("Add 4 sprites");
    driver.drag_points(&[(20.0, 8.0)]);
    driver.set_modifiers(Modifiers::COMMAND);
    driver.drag_points(&[(4.0, 8.0)]);
    driver.set_modifiers(Modifiers::NONE);
    driver.click("Add Animation");
    assert_eq!(format_steps(&driver, 4), "2,6,0,0;0,6,0,0;goto 0");

    driver.drag_points(&[(28.0, 8.0)]);
    driver.click("Add the Selected Sprites to Sequence 0");
    driver.submit_text("Delay in ticks", "2");
    driver.press_keys("Up");
    driver.click("Move Step Earlier");
    driver.click("Step 3 of sequence 0");
    driver.submit_text("Goto position", "3");
    assert!(driver.has_label("loop of gotos"));
    driver.submit_text("Goto position", "1");
    driver.click("Step 0 of sequence 0");
    driver.press_keys("Delete");
    assert_eq!(format_steps(&driver, 4), "3,2,0,-1;0,6,0,0;goto 0");
}

#[test]
fn playback_uses_file_frame_rate_and_stops_without_loop() {
    let cases = Cases::new();
    let mut driver = UiTestDriver::start_with_file(cases.directory(), "hero.spriteset");
    driver.click("Step 1 of sequence 0");
    assert!(driver.has_label("4 / 7 at 20 fps"));
    driver.press_keys("Space");
    driver.wait_until(|driver| driver.editor().sprites.sprite_editor.current_tick(&get_spriteset(driver)) > 20);
    driver.click("Step 3 of sequence 0");
    driver.click("Delete Step");
    driver.wait_until(|driver| !driver.editor().sprites.sprite_editor.is_playing);
    assert!(driver.has_label("6 / 7 at 20 fps"));
    driver.submit_text("Frame rate", "10");
    assert_eq!(driver.map().tilesets[0].tileset.tiles[&TileId(4)].animation[0].duration, Millis(400));
}

#[test]
fn placed_sprite_keeps_its_tile_when_spriteset_changes() {
    let cases = Cases::new();
    let mut driver = UiTestDriver::start_with_file(cases.directory(), "stage.level");
    driver.press_keys("Enter");
    driver.queue_dialog_path(&cases.path("hero.spriteset"));
    driver.run_command("sprites.add");
    driver.click("Layer Sprites");
    driver.select_tiles(&[3]);
    driver.drag_points(&[(28.0, 22.0)]);
    let placed_rect = |driver: &UiTestDriver| {
        let objects = driver.objects();
        driver.map().object_tile(&objects[3]).and_then(|tile| get_tile_rect(&tile.map_tileset.tileset, tile.id.0))
    };
    assert_eq!(placed_rect(&driver), Some([24, 9, 5, 3]));

    driver.open(&cases.path("hero.spriteset"));
    driver.drag_points(&[(4.0, 8.0)]);
    driver.press_keys("Delete");
    driver.press_keys("Ctrl+S");
    driver.press_keys("Ctrl+Tab");
    driver.wait_until(|driver| driver.map().tilesets[2].tileset.tile(TileId(0)).is_none());
    assert_eq!(placed_rect(&driver), Some([24, 9, 5, 3]));

    // Another program edits it.
    cases.write("hero.spriteset", cases.read_text("hero.spriteset").replace("w=\"5\"", "w=\"6\""));
    driver.wait_until(|driver| placed_rect(driver) == Some([24, 9, 6, 3]));
}

#[test]
fn collision_ids_are_painted_on_new_and_existing_layers() {
    let cases = Cases::new();
    let mut driver = UiTestDriver::start_with_file(cases.directory(), "crlf.ini");
    driver.press_keys("Enter");
    driver.run_command("layer.collision-ids");
    driver.drag_cells(&[(0, 0), (2, 0)]);
    driver.select_tiles(&[35]);
    driver.drag_cells(&[(1, 2)]);
    assert_eq!(format_layer_rows(driver.map(), "Collision", &[]), "1 1 1 / . . . / . 35 . / . . .");
    driver.click("Layer Only");
    assert_eq!(driver.editor().current_tileset().unwrap().tileset.name, "Ids");

    driver.open(&cases.path("town.map3"));
    driver.click("Layer Collision");
    driver.drag_cells(&[(0, 0)]);
    driver.press_keys("Ctrl+S");
    assert_eq!(read_json(&cases.path("town.map3"))["collision"], serde_json::json!([[1, 1], [0, 0], [35, 2]]));
}

#[test]
fn inspector_edits_enemy_and_story_fields() {
    let cases = Cases::new();
    let mut driver = UiTestDriver::start_with_file(cases.directory(), "stage.level");
    driver.press_keys("Enter");
    driver.click("Inspect Map");
    driver.submit_text("Story", "Fall back.");
    driver.click("Layer Sprites");
    driver.drag_points(&[(22.0, 13.0)]);
    driver.submit_text("Attack mode", "ram");
    driver.submit_text("Speed", "0.75");
    driver.submit_text("Life", "many");
    assert!(driver.has_label("whole number"));
    driver.press_keys("Ctrl+S");
    let sql = "SELECT level_story || attack_mode || speed || life FROM level, levelsprite WHERE levelsprite_id = 2";
    let row: String =
        rusqlite::Connection::open(cases.path("stage.level")).unwrap().query_row(sql, [], |row| row.get(0)).unwrap();
    assert_eq!(row, "Fall back.ram0.75100");
}

#[test]
fn editor_only_level_data_prompts_once() {
    let directory = crate::common::copy_to_temp_dir("assets/sample");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "village.tmx");
    driver.queue_dialog_path(&directory.path().join("village.level"));
    driver.press_keys("Ctrl+Shift+S");
    assert!(driver.has_label("The game will not see these"));
    driver.click("Write Anyway");
    driver.select_tiles(&[100]);
    driver.drag_cells(&[(20, 11)]);
    driver.press_keys("Ctrl+S");
    assert!(driver.editor().messages.prompts().is_empty() && !driver.editor().document().unwrap().is_unsaved());
}
