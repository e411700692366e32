//! Renames, with their previews and their undo.

use crate::{
    driver::UiTestDriver,
    fixture::{FLOOR_ROWS, GameFixture, format_exit},
};

fn rename_file(driver: &mut UiTestDriver, row: &str, to: &str) {
    driver.click("Files");
    driver.click_context_menu_item(row, "Rename or Move…");
    driver.replace_text("New name or path", to);
    driver.wait_until_idle();
}

#[test]
fn open_map_move_is_previewed_and_undone_in_one_step() {
    let game = GameFixture::with_two_maps();
    let (before, mut driver) = (game.read_all_files(), game.open_window("town.tmx"));
    rename_file(&mut driver, "File town.tmx", "coast/port.tmx");
    assert!(driver.has_label("../coast/port.tmx") && game.read_all_files() == before);
    driver.click("Rename");
    driver.wait_for_index();
    assert!(driver.document_title() == "port.tmx" && !driver.has_unsaved_changes() && driver.has_label("No problems"));

    driver.press_keys("Ctrl+Z");
    assert!(driver.document_title() == "town.tmx" && !driver.has_unsaved_changes() && game.read_all_files() == before);
    driver.press_keys("Ctrl+Y");
    driver.run_command("layer.toggle-lock");
    driver.press_keys("Ctrl+S");
    assert!(driver.editor().messages.prompts().is_empty() && game.read_text("coast/port.tmx").contains("locked"));
    game.assert_no_problems();
}

#[test]
fn file_rename_keeps_earlier_versions() {
    let game = GameFixture::with_two_maps();
    let mut driver = game.open_window("town.tmx");
    driver.run_command("layer.toggle-lock");
    driver.press_keys("Ctrl+S");
    rename_file(&mut driver, "File town.tmx", "coast/port.tmx");
    driver.click("Rename");
    let count_versions = |driver: &UiTestDriver| {
        driver.editor().list_earlier_versions(driver.editor().documents.active_id().unwrap()).len()
    };
    assert_eq!((driver.document_title(), count_versions(&driver)), ("port.tmx".into(), 1));
    driver.press_keys("Ctrl+Z");
    assert_eq!((driver.document_title(), count_versions(&driver)), ("town.tmx".into(), 1));
}

#[test]
fn tileset_rename_preserves_unsaved_edits() {
    let game = GameFixture::with_two_maps();
    (0..12).for_each(|number| {
        _ = game.write_map(&format!("room{number}.tmx"), FLOOR_ROWS, &[format_exit("town.tmx", "gate", 0, 0)])
    });
    let mut driver = game.open_window("town.tmx");
    driver.run_command("layer.toggle-lock");
    rename_file(&mut driver, "File tiles.tsx", "set.tsx");
    driver.press_keys("Enter");
    driver.wait_for_index();
    assert!(game.read_text("town.tmx").contains("set.tsx") && !game.read_text("town.tmx").contains("locked"));
    driver.press_keys("Ctrl+S");
    assert!(game.read_text("town.tmx").contains("set.tsx") && game.read_text("town.tmx").contains("locked"));
    game.assert_no_problems();

    driver.press_keys("Ctrl+Z");
    assert!(driver.has_label("town.tmx has changed in the meantime") && game.path("set.tsx").exists());
}

#[test]
fn spawn_rename_updates_exits_from_dialog_and_inspector() {
    let game = GameFixture::with_two_maps();
    let mut driver = game.open_window("town.tmx");
    driver.select_object_at((1, 1));
    driver.click("Rename Everywhere…");
    driver.submit_text("New name", "arch");
    driver.wait_for_index();
    assert!(driver.selected_names() == ["arch"] && game.read_text("under/cave.tmx").contains("arch"));

    driver.submit_text("Name", "portal");
    driver.wait_for_index();
    driver.click("Point Them Here");
    driver.wait_for_index();
    assert!(driver.has_label("No problems") && game.read_text("under/cave.tmx").contains("portal"));
    game.assert_no_problems();
}

#[test]
fn image_rename_updates_closed_files_of_every_format() {
    let game = GameFixture::from_case("safety/sprites");
    crate::common::assert_succeeds(&game.path(""), &["convert", "room.map3", "room.level", "--lossy"]);
    let (before, mut driver) = (game.read_all_files(), game.open_window("m.tmx"));
    rename_file(&mut driver, "File tiles.png", "sheet.png");
    assert!(!driver.has_label("cannot be"));
    driver.click("Rename");
    driver.wait_for_index();
    for name in ["room.ini", "room.map3", "s.spriteset", "s.tsx"] {
        let expected = String::from_utf8_lossy(&before[&game.path(name)]).replace("tiles.png", "sheet.png");
        assert_eq!(game.read_text(name), expected, "{name}");
    }
    let level = game.load_map("room.level");
    assert_eq!(level.images().next().and_then(|image| image.file()).unwrap().path(), game.path("sheet.png"));
    assert_eq!(game.run_check("."), [""; 0]);
    driver.press_keys("Ctrl+Z");
    assert!(game.read_all_files() == before);
}

#[test]
fn open_orx_map_keeps_include_and_comments_after_move_and_save() {
    let game = GameFixture::from_case("safety/orx-include");
    game.write("room.ini", format!("; mine\n{}\n[Player]\nTexture = tiles.png\n", game.read_text("room.ini")));
    let (before, mut driver) = (game.read_text("room.ini"), game.open_window("room.ini"));
    rename_file(&mut driver, "File room.ini", "maps/room.ini");
    driver.click("Rename");
    driver.wait_for_index();
    driver.run_command("tool.eraser");
    driver.drag_cells(&[(0, 0)]);
    driver.press_keys("Ctrl+S");
    let expected = before.replace("@shared", "@../shared").replace("tiles.png", "../tiles.png");
    assert!(driver.editor().messages.prompts().is_empty());
    assert_eq!(game.read_text("maps/room.ini"), expected.replace("\"r r r", "\".. r r"));
    assert_eq!(game.run_check("."), [""; 0]);
}

#[test]
fn preview_reports_include_with_conflicting_paths() {
    let game = GameFixture::from_case("safety/orx-include");
    game.write("hall.ini", game.read_text("room.ini"));
    let mut driver = game.open_window("hall.ini");
    rename_file(&mut driver, "File room.ini", "maps/room.ini");
    assert!(driver.has_label("shared.ini cannot be rewritten"));
}

#[test]
fn preview_reports_read_only_file() {
    let game = GameFixture::from_case("safety/sprites");
    let mut permissions = game.path("room.ini").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(game.path("room.ini"), permissions).unwrap();
    let mut driver = game.open_window("m.tmx");
    rename_file(&mut driver, "File tiles.png", "sheet.png");
    assert!(driver.has_label("room.ini is read-only"));
}
