//! Walk mode.

use tilewright::model::CellPos;

use crate::{
    driver::UiTestDriver,
    fixture::{GameFixture, format_exit, format_spawn},
};

fn get_marker_cell(driver: &UiTestDriver) -> Option<CellPos> {
    driver.editor().projects.walk.as_ref().map(|walk| walk.walker.cell())
}

#[test]
fn marker_stops_at_walls_and_follows_exits() {
    let game = GameFixture::with_two_maps();
    game.write_map(
        "town.tmx",
        &["..#.", "...."],
        &[format_spawn("gate", 1, 0), format_exit("under/cave.tmx", "mouth", 2, 1)],
    );
    let mut driver = game.open_window("town.tmx");
    driver.run_command("project.settings");
    driver.replace_text("Tiles with the property", "solid");
    driver.click("Save");
    driver.hover(driver.cell_to_screen((0, 0)));
    for key in ["F7", "Right", "Right"] {
        driver.press_keys(key);
    }
    assert_eq!(get_marker_cell(&driver), Some(CellPos::new(1, 0)));
    driver.press_keys("Down");
    driver.press_keys("Right");
    assert_eq!((driver.document_title(), get_marker_cell(&driver)), ("cave.tmx".into(), Some(CellPos::new(1, 2))));
    driver.press_keys("Escape");
    assert!(get_marker_cell(&driver).is_none() && !driver.has_unsaved_changes());
}
