//! Finding files, and finding and replacing in them.

use crate::fixture::GameFixture;

#[test]
fn quick_open_matches_fuzzy_query() {
    let game = GameFixture::with_two_maps();
    let mut driver = game.open_window("town.tmx");
    driver.press_keys("Ctrl+P");
    driver.type_text("cv");
    driver.press_keys("Enter");
    assert_eq!(driver.document_title(), "cave.tmx");
}

#[test]
fn find_and_replace_object_name() {
    let game = GameFixture::with_two_maps();
    let mut driver = game.open_window("town.tmx");
    driver.press_keys("Ctrl+Shift+F");
    driver.type_text("mou");
    driver.wait_until_idle();
    driver.click("spawn \"mouth\"");
    driver.wait_until_idle();
    assert_eq!(driver.selected_names(), ["mouth"]);
    driver.replace_text("Replace with", "too");
    driver.click("Replace All…");
    driver.click("Apply");
    assert!(driver.selected_names() == ["tooth"] && game.read_text("town.tmx").contains("tooth"));
}

#[test]
fn replace_tile_in_all_maps() {
    let game = GameFixture::with_two_maps();
    let mut driver = game.open_window("town.tmx");
    driver.select_tiles(&[0]);
    driver.run_command("project.find-tile");
    driver.select_tiles(&[4]);
    ["Replace with Picked Tile", "Replace All…", "Apply"].into_iter().for_each(|label| driver.click(label));
    assert!(driver.layer_rows("Ground")[0] == "555555" && game.read_text("under/cave.tmx").contains("5,5,5"));
}
