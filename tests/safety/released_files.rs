//! Files that format version 1 stored open whole. They are in `tests/cases/version-1`.

use crate::{Case, common::*, driver::UiTestDriver};

/// The fixtures have `$GAME` for the absolute path of their directory.
fn create_case() -> Case {
    let case = Case::new("version-1");
    std::fs::rename(case.path("home"), case.path(".home")).unwrap();
    for path in list_files(&case.path(".home")) {
        std::fs::write(&path, read_text(&path).replace("$GAME", case.directory().to_str().unwrap())).unwrap();
    }
    case
}

#[test]
fn recovery_files_restore_their_edits() {
    let case = create_case();
    let (map, room) = (case.read("m.tmx"), case.read("room.ini"));
    let mut driver = UiTestDriver::start(case.directory());
    driver.run_command("file.save-all");
    assert_eq!(case.read("m.tmx"), map.replacen("1,2", "3,2", 1));
    assert_eq!(case.read("room.ini"), room.replace("\"r r r", "\"r .. r"));
}

#[test]
fn settings_layout_stamps_and_prefabs_load() {
    let case = create_case();
    let mut driver = UiTestDriver::start(case.directory());
    assert!(!driver.harness.ctx.global_style().visuals.dark_mode);
    // The stored layout has the Stamps panel in front.
    assert!(driver.has_label("Key 3") && driver.has_label("hut"));
    driver.press_keys("3");
    driver.drag_cells(&[(1, 0)]);
    assert_eq!(driver.layer_rows("Ground"), ["33"]);
}

#[test]
fn level_reopens_with_its_layers_and_saves_unchanged() {
    let case = create_case();
    let before = read_bytes(&case.path("m.level"));
    assert_eq!(case.run("convert m.level m.level"), "");
    assert_eq!(read_bytes(&case.path("m.level")), before);
    assert_eq!(clone_map(&open_document(&case.path("m.level"))).layers.len(), 2);
}
