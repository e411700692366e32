//! Opening, viewing and saving files.

use egui::{Event, Modifiers, MouseWheelUnit, PointerButton, vec2};

use crate::{common::*, driver::UiTestDriver, open_room};

#[test]
fn saving_sample_copies_it_with_edits_to_chosen_directory() {
    let directory = tempfile::tempdir().expect("a temporary directory can be created");
    let mut driver = UiTestDriver::start(directory.path());
    driver.click("Sample game");
    driver.click("Inspect Map");
    driver.submit_text("Class", "mine");
    driver.queue_dialog_path(directory.path());
    driver.press_keys("Ctrl+S");
    let (removed, added) = diff_lines(
        &read_bytes(&project_path("assets/sample/village.tmx")),
        &read_bytes(&directory.path().join("village.tmx")),
    );
    assert!(removed.len() == 1 && added[0].contains("class=\"mine\""), "{added:?}");
    assert_eq!(
        driver.editor().document().and_then(|document| document.path.clone()),
        Some(directory.path().join("village.tmx"))
    );
    assert_eq!(stderr_text(&run_tilewright(directory.path(), &["render", "cellar.tmx", "a.png"])), "");
}

#[test]
fn view_pans_and_zooms_at_pointer() {
    let (mut driver, _directory) = open_room(&["......"; 4]);
    let (start, wheel) = (driver.cell_to_screen((1, 1)), |modifiers| Event::MouseWheel {
        unit: MouseWheelUnit::Line,
        delta: vec2(0.0, 1.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Unknown,
        modifiers,
    });
    let zoom = |driver: &UiTestDriver| driver.editor().document().expect("a document is open").view.zoom.0;
    driver.hover(start);
    driver.send_event(wheel(Modifiers::COMMAND));
    assert!(zoom(&driver) == 5.0 && driver.cell_to_screen((1, 1)).distance(start) <= 1.0 && driver.has_label("1, 1"));
    let start = driver.cell_to_screen((1, 1));
    driver.drag(PointerButton::Middle, &[start, start + vec2(30.0, 10.0)]);
    driver.send_event(wheel(Modifiers::NONE));
    assert_eq!(driver.cell_to_screen((1, 1)), start + vec2(30.0, 58.0));
    driver.press_keys("Ctrl+0");
    driver.send_event(Event::Zoom(2.0));
    assert_eq!(zoom(&driver), 2.0);
    driver.press_keys("Ctrl+Comma");
    driver.select_option("The wheel zooms, and Ctrl+wheel pans", "Close");
    driver.hover(start);
    driver.send_event(wheel(Modifiers::NONE));
    assert_eq!(zoom(&driver), 3.0);
    driver.press_keys("Ctrl+Slash");
    assert!(driver.find_rect("Map canvas").contains(driver.cell_to_screen((5, 3))) && zoom(&driver) > 6.0);
}

#[test]
fn invalid_file_shows_error_and_opens_no_tab() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    let driver = UiTestDriver::start_with_file(directory.path(), "short-data.tmx");
    assert!(
        driver.has_label("short-data.tmx, line 13: layer \"Canopy\" has 4 cells")
            && driver.editor().documents.is_empty()
    );
}

#[test]
fn locate_repairs_missing_tileset() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "missing-tileset.tmx");
    assert!(driver.has_label("Cannot read the tileset gone.tsx"));
    driver.queue_dialog_path(&directory.path().join("tiles.tsx"));
    driver.click("Locate…");
    driver.press_keys("Ctrl+S");
    assert!(!driver.has_label("Cannot read"));
    assert_eq!(
        read_text(&directory.path().join("missing-tileset.tmx")),
        read_text(&project_path("tests/cases/tmx/missing-tileset.tmx")).replace("gone.tsx", "tiles.tsx")
    );
}

#[test]
fn save_as_preserves_references_and_export_repeats() {
    let (mut driver, directory) = open_room(&["12"]);
    std::fs::create_dir(directory.path().join("levels")).expect("the directory can be created");
    driver.queue_dialog_path(&directory.path().join("levels/moved.tmx"));
    driver.press_keys("Ctrl+Shift+S");
    assert_eq!(
        read_text(&directory.path().join("levels/moved.tmx")),
        read_text(&directory.path().join("room.tmx")).replace("tiles.tsx", "../tiles.tsx")
    );
    driver.queue_dialog_path(&directory.path().join("out.tmj"));
    driver.press_keys("Ctrl+E");
    driver.submit_text("Class", "second");
    driver.press_keys("Ctrl+E");
    assert_eq!(json_at(&read_json(&directory.path().join("out.tmj")), "class"), "second");
}

#[test]
fn tabs_views_and_panels_are_restored_on_restart() {
    let (mut driver, directory) = open_room(&["12"]);
    driver.open(&directory.path().join("stagger-x.tmx"));
    driver.press_keys("Plus");
    driver.click("History");
    let view = driver.editor().document().expect("a document is open").view;
    driver.quit();

    let driver = UiTestDriver::start(directory.path());
    let titles: Vec<_> = driver.editor().documents.iter().map(|document| document.title()).collect();
    let document = driver.editor().document().expect("a document is open");
    assert_eq!(
        (titles, document.title(), document.view),
        (vec!["room.tmx".to_owned(), "stagger-x.tmx".to_owned()], "stagger-x.tmx".to_owned(), view)
    );
    assert!(driver.has_label("Step 0: Open"));
}

#[test]
fn go_to_tile_and_resize_dialogs_work_by_keyboard() {
    let (mut driver, _directory) = crate::open_room(&["........"; 8]);
    driver.press_keys("Ctrl+Shift+G");
    driver.type_text("6");
    driver.press_keys("Tab");
    driver.type_text("2");
    driver.press_keys("Enter");
    assert_eq!(driver.editor().document().expect("a document is open").view.center.to_tuple(), (104.0, 40.0));
    driver.run_command("map.resize");
    driver.type_text("5");
    driver.press_keys("Enter");
    assert_eq!(driver.map().grid.size.to_tuple(), (5, 8));
}

#[test]
fn overflowing_tabs_are_listed_in_menu() {
    let (mut driver, directory) = crate::open_room(&["1"]);
    assert!(!driver.has_label("All Tabs"));
    for number in 0..4 {
        let copy = directory.path().join(format!("a room with a name that fills its whole tab {number}.tmx"));
        std::fs::copy(directory.path().join("room.tmx"), &copy).expect("the map can be copied");
        driver.open(&copy);
    }
    driver.harness.set_size([1000.0, 700.0].into());
    (0..3).for_each(|_| driver.wait_until_idle());
    let close = driver.find_rect("Close a room with a name that fills its whole tab 3.tmx");
    assert!(close.right() <= driver.find_rect("All Tabs").left());
    driver.select_option("All Tabs", "room.tmx");
    assert_eq!(driver.editor().document().expect("a document is open").title(), "room.tmx");
}

#[test]
fn narrow_window_shows_tool_options_and_panels() {
    let (mut driver, _directory) = crate::open_room(&["1"]);
    driver.harness.set_size([900.0, 560.0].into());
    driver.wait_until_idle();
    let (option, tool) = (driver.find_rect("Brush size"), driver.find_rect("Stamp Brush"));
    assert!(option.right() < 900.0 && option.top() > tool.bottom(), "{option} {tool}");
    driver.run_command("view.reset-layout");
    assert!(driver.find_rect("Layer opacity").right() < 900.0);
    assert!(driver.find_rect("Map canvas").left() >= 256.0 && driver.find_rect("Map canvas").width() > 350.0);
}

#[test]
fn reopening_sample_preserves_changes() {
    let directory = tempfile::tempdir().expect("a temporary directory can be created");
    let mut driver = UiTestDriver::start(directory.path());
    driver.click("Sample game");
    driver.run_command("project.types");
    driver.submit_text("Name of a new type", "ghost");
    driver.click("Close");
    driver.run_command("help.sample");
    assert!(read_text(&directory.path().join(".home/sample/millbrook.tiled-project")).contains("ghost"));
}
