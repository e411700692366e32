//! A resized map keeps its content's position in its world.

use crate::{common, driver::UiTestDriver, fixture::GameFixture};

const MAP: &str = "world-resize/map.tmx";

/// The x, y, width and height of the map's entry.
fn read_entry(game: &GameFixture) -> [i64; 4] {
    let world = common::read_json(&game.path("world-resize/game.world"));
    ["x", "y", "width", "height"].map(|key| world["maps"][0][key].as_i64().unwrap())
}

fn open_map(game: &GameFixture) -> UiTestDriver {
    let mut driver = UiTestDriver::start_with_file(&game.path(""), MAP);
    driver.wait_for_index();
    driver
}

#[test]
fn autocrop_moves_the_entry_on_save_and_undo_moves_it_back() {
    let game = GameFixture::from_case("compatibility");
    let (before, mut driver) = (game.read_text("world-resize/game.world"), open_map(&game));
    driver.run_command("map.autocrop");
    assert_eq!(read_entry(&game), [0, 0, 16, 8]);
    driver.press_keys("Ctrl+S");
    assert_eq!(read_entry(&game), [8, 0, 8, 8]);
    driver.press_keys("Ctrl+Z");
    driver.press_keys("Ctrl+S");
    assert_eq!(game.read_text("world-resize/game.world"), before);
    driver.press_keys("Ctrl+Y");
    driver.press_keys("Ctrl+W");
    driver.click("Save");
    assert_eq!(read_entry(&game), [8, 0, 8, 8]);
}

#[test]
fn resize_and_crop_offsets_accumulate() {
    let game = GameFixture::from_case("compatibility");
    let mut driver = open_map(&game);
    driver.run_command("map.resize");
    driver.replace_text("New width", "5");
    driver.replace_text("New height", "3");
    driver.click("Keep at the bottom right");
    driver.click("Resize");
    driver.press_keys("Ctrl+S");
    assert_eq!(read_entry(&game), [-24, -16, 40, 24]);
    driver.run_command("tool.select-tiles");
    driver.drag_cells(&[(2, 1), (4, 2)]);
    driver.run_command("map.crop");
    driver.press_keys("Ctrl+S");
    assert_eq!(read_entry(&game), [-8, -8, 24, 16]);
}

#[test]
fn making_a_map_finite_moves_the_entry() {
    let game = GameFixture::from_case("compatibility");
    game.replace_text(MAP, "orientation", "infinite=\"1\" orientation");
    game.replace_text(MAP, "0,2", r#"<chunk x="-2" y="0" width="2" height="1">1,2</chunk>"#);
    let mut driver = open_map(&game);
    driver.run_command("map.properties");
    driver.click("Infinite");
    driver.press_keys("Ctrl+S");
    assert_eq!(read_entry(&game), [-16, 0, 32, 8]);
}

#[test]
fn recovered_crop_moves_entry_and_discarded_crop_does_not() {
    for (button_label, expected) in [("Keep for Next Time", [8, 0, 8, 8]), ("Don't Save", [0, 0, 16, 8])] {
        let game = GameFixture::from_case("compatibility");
        let mut driver = open_map(&game);
        driver.run_command("map.autocrop");
        driver.press_keys("Ctrl+Q");
        driver.click(button_label);
        driver.quit();
        let mut driver = UiTestDriver::start(&game.path(""));
        driver.run_command("layer.toggle-lock");
        driver.press_keys("Ctrl+S");
        assert_eq!(read_entry(&game), expected, "{button_label}");
    }
}
