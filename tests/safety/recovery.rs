//! Recovery restores the edits, and changes nothing else.

use std::path::PathBuf;

use crate::{Case, common::*, driver::UiTestDriver};

fn erase_cell(driver: &mut UiTestDriver, cell: (i32, i32)) {
    driver.press_keys("E");
    driver.drag_cells(&[cell]);
}

fn quit_keeping_edits(mut driver: UiTestDriver) {
    driver.press_keys("Ctrl+Q");
    driver.click("Keep for Next Time");
    driver.quit();
}

fn find_recovery_file(case: &Case, extension: &str) -> PathBuf {
    let mut files = list_files(&case.path(".home")).into_iter();
    files.find(|path| path.extension().is_some_and(|actual| actual == extension)).expect("the file exists")
}

/// Creates the marker file that a crash during the first draw of the tab would leave.
fn simulate_crash_while_opening(case: &Case) {
    std::fs::write(find_recovery_file(case, "tab").with_extension("opening"), "").unwrap();
}

#[test]
fn recovered_orx_map_does_not_revert_its_include() {
    let case = Case::new("safety/orx-include");
    let original = case.read("room.ini");
    let mut driver = case.open_editor("room.ini");
    erase_cell(&mut driver, (1, 0));
    quit_keeping_edits(driver);
    case.write("shared.ini", case.read("shared-changed.ini"));
    // The second recovery reads what the first one journalled.
    quit_keeping_edits(UiTestDriver::start(case.directory()));

    let mut driver = UiTestDriver::start(case.directory());
    driver.press_keys("Ctrl+S");
    assert_eq!(case.read("room.ini"), original.replace("\"r r r", "\"r .. r"));
}

#[test]
fn recovery_keeps_an_undo_past_the_last_save() {
    let case = Case::new("safety/orx-include");
    let original = case.read("room.ini");
    let mut driver = case.open_editor("room.ini");
    erase_cell(&mut driver, (1, 0));
    driver.press_keys("Ctrl+S");
    driver.press_keys("Ctrl+Z");
    quit_keeping_edits(driver);
    assert_ne!(case.read("room.ini"), original);

    UiTestDriver::start(case.directory()).press_keys("Ctrl+S");
    assert_eq!(case.read("room.ini"), original);
}

#[test]
fn error_names_the_corrupt_recovery_file() {
    let case = Case::new("safety/overwrite");
    let mut driver = case.open_editor("m.tmx");
    erase_cell(&mut driver, (0, 0));
    quit_keeping_edits(driver);
    let file = find_recovery_file(&case, "unsaved");
    std::fs::write(&file, &read_bytes(&file)[..read_bytes(&file).len() - 40]).unwrap();

    let driver = UiTestDriver::start(case.directory());
    let message = driver.editor().messages.prompts()[0].lines.concat();
    let location = format!("{}, line ", find_recovery_file(&case, "unsaved").display());
    assert!(message.starts_with(&location) && !message.contains("m.tmx"), "{message}");
    assert_eq!(driver.layer_rows("Ground"), ["12"]);
}

#[test]
fn opening_marker_exists_until_first_draw() {
    let case = Case::new("safety/overwrite");
    let has_marker =
        || list_files(case.directory()).iter().any(|path| path.extension().is_some_and(|actual| actual == "opening"));
    let mut driver = UiTestDriver::start(case.directory());
    driver.harness.state_mut().editor.open_path(&case.path("m.tmx"));
    assert!(has_marker());
    driver.wait_until(|_| !has_marker());
    assert_eq!(driver.layer_rows("Ground"), ["12"]);
}

#[test]
fn tab_that_crashed_the_editor_prompts_before_reopening() {
    let case = Case::new("safety/overwrite");
    case.open_editor("m.tmx").quit();
    simulate_crash_while_opening(&case);

    let mut driver = UiTestDriver::start(case.directory());
    assert!(driver.editor().documents.is_empty() && driver.has_label("m.tmx, and may do so again"));
    driver.click("Open Anyway");
    assert_eq!(driver.layer_rows("Ground"), ["12"]);
}

#[test]
fn edits_of_a_tab_that_crashed_the_editor_are_kept() {
    let case = Case::new("safety/overwrite");
    let mut driver = case.open_editor("m.tmx");
    erase_cell(&mut driver, (0, 0));
    quit_keeping_edits(driver);
    simulate_crash_while_opening(&case);

    let mut driver = UiTestDriver::start(case.directory());
    driver.click("Cancel");
    assert!(driver.editor().documents.is_empty());
    driver.quit();
    let mut driver = UiTestDriver::start(case.directory());
    driver.click("Open Anyway");
    assert_eq!(driver.layer_rows("Ground"), [".2"]);
}
