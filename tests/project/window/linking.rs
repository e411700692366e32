//! Linking exits, following them, and the Problems panel.

use crate::fixture::{DOOR_RULE, FLOOR_ROWS, GameFixture, create_door_project, format_spawn};

#[test]
fn link_new_exit_and_add_return_link() {
    let game = GameFixture::with_two_maps();
    game.write_map("peak.tmx", FLOOR_ROWS, &[format_spawn("ledge", 2, 2), format_spawn("top", 4, 1)]);
    let mut driver = game.open_window("town.tmx");
    driver.press_keys("Shift+E");
    driver.drag_cells(&[(3, 3)]);
    ["Link…", "peak.tmx", "top"].into_iter().for_each(|label| driver.click(label));
    driver.wait_for_index();
    assert!(driver.has_label("peak.tmx, at top"));

    let before = driver.objects().len();
    driver.click("Way Back");
    driver.press_keys("Ctrl+Z");
    assert_eq!(driver.objects().len(), before, "one undo reverts the spawn and the exit");
    driver.press_keys("Ctrl+Y");
    driver.press_keys("Ctrl+S");
    assert_eq!(game.open_project().links.incoming_to_spawn(&game.path("town.tmx"), "from-peak").count(), 1);
    game.assert_no_problems();
}

#[test]
fn preview_click_creates_spawn() {
    let game = GameFixture::with_two_maps();
    let mut driver = game.open_window("town.tmx");
    driver.select_object_at((5, 1));
    driver.press_keys("Ctrl+K");
    driver.click("Map preview");
    driver.press_keys("Ctrl+S");
    assert_eq!(game.open_project().links.incoming_to_spawn(&game.path("under/cave.tmx"), "from-town").count(), 1);
}

#[test]
fn double_click_follows_exit_and_spawn_links_back() {
    let game = GameFixture::with_two_maps();
    let mut driver = game.open_window("town.tmx");
    driver.run_command("tool.select-objects");
    driver.double_click(driver.cell_to_screen((5, 1)));
    driver.wait_for_index();
    assert_eq!((driver.document_title(), driver.selected_names()), ("cave.tmx".into(), vec!["mouth".into()]));
    driver.click("From town.tmx");
    assert_eq!((driver.document_title(), driver.selected_names()), ("town.tmx".into(), vec!["out".into()]));
}

#[test]
fn problem_is_detected_located_and_fixed() {
    let game = GameFixture::with_two_maps();
    let mut driver = game.open_window("town.tmx");
    driver.click("No problems");
    game.replace_text("under/cave.tmx", "\"gate\"", "\"gale\"");
    driver.wait_until(|driver| driver.has_label("1 problem"));
    driver.wait_until_idle();
    driver.click(r#"exit "out" leads to "gale", but town.tmx has no spawn of that name"#);
    driver.wait_until_idle();
    assert_eq!((driver.document_title(), driver.selected_names()), ("cave.tmx".into(), vec!["out".into()]));
    driver.click("Use gate");
    driver.wait_for_index();
    assert!(driver.has_label("No problems") && driver.has_unsaved_changes());
}

#[test]
fn suggested_link_rule_is_applied() {
    let game = create_door_project();
    let mut driver = game.open_window("levels/hall.tmx");
    driver.click("Exits found");
    driver.click("Treat as Exits");
    assert_eq!(game.read_text("tilewright.toml"), DOOR_RULE);
}

#[test]
fn link_picker_excludes_rule_maps() {
    let game = GameFixture::with_two_maps();
    let layers = r#"<objectgroup name="input_Plan"/><objectgroup name="output_Walls"/>"#;
    let size = r#"width="1" height="1" tilewidth="16" tileheight="16""#;
    game.write("rules.tmx", format!(r#"<map orientation="orthogonal" {size}>{layers}</map>"#));
    let project = game.open_project();
    assert_eq!((project.maps().count(), project.playable_maps().count()), (3, 2));
    let mut driver = game.open_window("town.tmx");
    driver.select_object_at((5, 1));
    driver.press_keys("Ctrl+K");
    assert!(driver.has_label("cave.tmx") && !driver.has_label("rules.tmx"));
}
