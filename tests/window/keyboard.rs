//! Keyboard navigation, and the handling of invalid input.

use tilewright::model::TileId;

use crate::{common::*, driver::UiTestDriver};

fn open_village() -> (tempfile::TempDir, UiTestDriver) {
    let directory = copy_to_temp_dir("assets/sample");
    let driver = UiTestDriver::start_with_file(directory.path(), "village.tmx");
    (directory, driver)
}

fn get_focused_rect(driver: &UiTestDriver) -> Option<egui::Rect> {
    let ctx = &driver.harness.ctx;
    ctx.memory(|memory| memory.focused()).and_then(|id| ctx.read_response(id)).map(|control| control.rect)
}

#[track_caller]
fn tab_to(driver: &mut UiTestDriver, label: &str) {
    let is_focused = (0..200).any(|_| {
        driver.press_keys("Tab");
        get_focused_rect(driver) == Some(driver.find_rect(label))
    });
    assert!(is_focused, "Tab never reaches {label}");
}

#[test]
fn tab_key_focuses_palette_and_arrows_select_tiles() {
    let (_directory, mut driver) = open_village();
    driver.press_keys("F10");
    assert_eq!(get_focused_rect(&driver), Some(driver.find_rect("File menu")));
    tab_to(&mut driver, "Tile palette");
    ["Down", "Down", "Right", "Shift+Right", "Shift+Down"].into_iter().for_each(|key| driver.press_keys(key));
    assert_eq!(driver.editor().selection().unwrap().tiles, [17, 18, 33, 34].map(TileId));
}

#[test]
fn list_scrolls_to_focused_item() {
    let (_directory, mut driver) = open_village();
    driver.run_command("edit.shortcuts");
    tab_to(&mut driver, "Keys for Zoom In");
    driver.wait_until_idle();
    assert!(get_focused_rect(&driver).unwrap().bottom() < driver.find_rect("Close").top());
}

#[test]
fn enter_selects_option_and_closes_drop_down() {
    let (_directory, mut driver) = open_village();
    driver.press_keys("Ctrl+N");
    driver.click("Orientation");
    tab_to(&mut driver, "Isometric");
    driver.press_keys("Enter");
    assert!(!driver.has_label("Hexagonal"));
    driver.click("Create");
    assert_eq!(driver.map().grid.orientation, tilewright::model::Orientation::Isometric);
}

#[test]
fn non_numeric_input_is_reported_and_ignored() {
    let (_directory, mut driver) = open_village();
    let before = driver.map().clone();
    driver.submit_text("Tile width", "half");
    assert!(driver.has_label("“half” is not a number") && *driver.map() == before);
}

#[test]
fn keys_do_not_edit_map_hidden_by_terrain_editor_or_world() {
    let (_directory, mut driver) = open_village();
    let before = driver.map().clone();
    driver.press_keys("Ctrl+A");
    for (command, exit_key) in [("terrain.edit", "Escape"), ("project.world", "N")] {
        driver.run_command(command);
        driver.press_keys("Delete");
        driver.press_keys(exit_key);
        assert!(!driver.editor().is_map_hidden() && *driver.map() == before, "{command}");
    }
}

#[test]
fn text_object_grows_to_fit_text() {
    let (_directory, mut driver) = open_village();
    driver.click("Insert Text");
    driver.drag_cells(&[(20, 4)]);
    driver.type_text("Beware of the slime by the pond");
    driver.press_keys("Enter");
    assert!(driver.objects().last().unwrap().size().height > 40.0);
}

#[track_caller]
fn assert_all_controls_have_labels(driver: &UiTestDriver, screen: &str) {
    use egui::accesskit::Action;
    use egui_kittest::kittest::{NodeT, Queryable};
    let controls = driver.harness.query_all_by(|node| node.data().supports_action(Action::Focus));
    let controls = controls.filter(|control| control.rect().is_positive());
    let names: Vec<_> = controls.map(|control| (control.accesskit_node().label(), control.rect())).collect();
    let unlabeled: Vec<_> = names.iter().filter(|(name, _)| name.as_deref().is_none_or(str::is_empty)).collect();
    assert!(!names.is_empty() && unlabeled.is_empty(), "{screen}: {unlabeled:?}");
}

#[test]
fn every_control_has_accessible_label() {
    let (_directory, mut driver) = open_village();
    for tab in
        ["Inspect Layer", "Inspect Tileset", "Files", "Rules", "Objects", "Minimap", "History", "Stamps", "Terrain"]
    {
        driver.click(tab);
        assert_all_controls_have_labels(&driver, tab);
    }
    let dialog_commands = driver.editor().commands.iter().filter(|command| command.label.ends_with('…'));
    for command in dialog_commands.filter(|command| command.is_enabled(driver.editor())).cloned().collect::<Vec<_>>() {
        driver.run_command(&command.id);
        driver.wait_until_idle();
        assert_all_controls_have_labels(&driver, &command.label);
        driver.press_keys("Escape");
    }
}

#[test]
fn down_key_opens_menu_at_first_entry() {
    let (_directory, mut driver) = open_village();
    ["F10", "Down", "Enter"].into_iter().for_each(|key| {
        driver.press_keys(key);
        driver.wait_until_idle();
    });
    assert!(driver.has_label("Create"), "File > New Map is open");
}

#[test]
fn arrows_navigate_layers_and_shift_f10_opens_context_menu() {
    let (_directory, mut driver) = open_village();
    let rows: Vec<_> = driver.map().layers.iter().rev().map(|layer| format!("Layer {}", layer.name)).collect();
    driver.press_keys("F10");
    tab_to(&mut driver, &rows[0]);
    for (key, row) in [("Down", 1), ("Down", 2), ("Up", 1)] {
        driver.press_keys(key);
        assert_eq!(get_focused_rect(&driver), Some(driver.find_rect(&rows[row])));
    }
    driver.press_keys("Shift+F10");
    driver.wait_until_idle();
    let entry = get_focused_rect(&driver).unwrap();
    assert!(entry != driver.find_rect(&rows[1]) && entry.top() > driver.find_rect(&rows[1]).top());
    let current = driver.editor().selection().unwrap().layer().unwrap();
    assert_eq!(format!("Layer {}", driver.map().layer(current).unwrap().name), rows[1], "the menu acts on its row");
}

#[test]
fn command_palette_opens_panel() {
    let (_directory, mut driver) = open_village();
    let hint = "What the game prints appears here. Start it with Project > Run the Game.";
    assert!(!driver.has_label(hint));
    driver.press_keys("Ctrl+Shift+P");
    driver.type_text("output panel");
    driver.press_keys("Enter");
    driver.wait_until_idle();
    assert!(driver.has_label(hint));
}

#[test]
fn go_to_tile_stays_inside_a_finite_map() {
    let (_directory, mut driver) = open_village();
    driver.run_command("map.go-to");
    driver.type_text("5000");
    driver.press_keys("Tab");
    let size = driver.map().grid.size;
    assert!(driver.has_label(&format!(
        "The map has columns 0 to {} and rows 0 to {}.",
        size.width - 1,
        size.height - 1
    )));
}
