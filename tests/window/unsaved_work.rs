//! Unsaved edits survive closing, a crash, a failed save and external changes.

use std::path::Path;

use crate::{common::*, driver::UiTestDriver, open_room};

fn open_edited_room() -> (UiTestDriver, tempfile::TempDir) {
    let (mut driver, directory) = open_room(&["12"]);
    driver.select_tiles(&[6]);
    driver.drag_cells(&[(0, 0)]);
    (driver, directory)
}

/// Changes the second cell, as another program would.
fn change_on_disk(directory: &Path) {
    std::fs::write(directory.join("room.tmx"), read_text(&directory.join("room.tmx")).replace(",2\n", ",5 \n"))
        .expect("room.tmx can be written");
}

fn count_recovery_files(directory: &Path) -> usize {
    list_files(&directory.join(".home"))
        .iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "unsaved"))
        .count()
}

#[test]
fn close_prompts_and_cancelled_save_keeps_tab_open() {
    let (mut driver, directory) = open_edited_room();
    driver.run_command("file.new-like");
    driver.press_keys("Ctrl+Shift+W");
    driver.click("Cancel");
    driver.press_keys("Ctrl+Shift+W");
    driver.click("Save");
    assert!(read_text(&directory.path().join("room.tmx")).contains("7,2") && driver.editor().documents.len() == 2);
    driver.press_keys("Ctrl+Shift+W");
    driver.click("Don't Save");
    driver.press_keys("Ctrl+Shift+T");
    assert_eq!(driver.layer_rows("Ground"), ["72"]);
}

#[test]
fn two_crashed_instances_are_recovered_as_unsaved() {
    let (mut first, directory) = open_edited_room();
    let original = read_text(&directory.path().join("room.tmx"));
    let mut second = UiTestDriver::start(directory.path());
    assert!(second.editor().documents.is_empty());
    second.click("New map");
    second.click("Create");
    second.submit_text("Class", "never saved");
    first.wait_until(|_| {
        count_recovery_files(directory.path()) == 2
            && list_files(directory.path()).iter().any(|path| {
                path.extension().is_some_and(|extension| extension == "unsaved")
                    && read_text(path).contains("never saved")
            })
    });
    drop((first, second));

    let mut driver = UiTestDriver::start(directory.path());
    driver.click("Untitled map (unsaved)");
    assert_eq!(driver.map().class, "never saved");
    driver.click("Discard Them");
    assert_eq!(
        (driver.layer_rows("Ground"), read_text(&directory.path().join("room.tmx"))),
        (vec!["72".to_owned()], original.clone())
    );
    driver.press_keys("Ctrl+S");
    assert_eq!(read_text(&directory.path().join("room.tmx")), original.replace("1,2", "7,2"));
    driver.wait_until(|_| count_recovery_files(directory.path()) == 0);
}

#[test]
fn quit_preserves_or_discards_edits() {
    let (mut driver, directory) = open_edited_room();
    for (button_label, row) in [("Keep for Next Time", "72"), ("Don't Save", "12")] {
        driver.press_keys("Ctrl+Q");
        driver.click(button_label);
        driver.quit();
        driver = UiTestDriver::start(directory.path());
        assert_eq!(
            (driver.layer_rows("Ground"), driver.has_label("brought back")),
            (vec![row.to_owned()], row == "72")
        );
    }
}

#[test]
fn unmodified_map_tileset_and_image_reload_from_disk() {
    let (mut driver, directory) = open_room(&["12"]);
    change_on_disk(directory.path());
    driver.wait_until(|driver| driver.layer_rows("Ground") == ["15"]);
    std::fs::write(
        directory.path().join("tiles.tsx"),
        read_text(&directory.path().join("tiles.tsx")).replace("name=\"tiles\"", "name=\"new\""),
    )
    .expect("tiles.tsx can be written");
    driver.wait_until(|driver| driver.map().tilesets[0].tileset.name == "new");
    image::RgbaImage::new(32, 32).save(directory.path().join("tiles.png")).expect("tiles.png can be written");
    driver.wait_until(|driver| driver.map().tilesets[0].tileset.tile_count() == 16);
    assert!(!driver.has_label("(unsaved)"));
}

#[test]
fn external_conflict_prompts_and_preserves_both_versions() {
    let (mut driver, directory) = open_edited_room();
    change_on_disk(directory.path());
    driver.press_keys("Ctrl+S");
    assert!(
        driver.has_label("The file has changed on disk")
            && read_text(&directory.path().join("room.tmx")).contains("1,5")
    );
    driver.click("Cancel");
    driver.click("Load Theirs");
    assert_eq!(driver.layer_rows("Ground"), ["15"]);
    driver.press_keys("Ctrl+Z");
    driver.press_keys("Ctrl+S");
    assert!(read_text(&directory.path().join("room.tmx")).contains("7,2"));
    driver.run_command("file.versions");
    driver.click("Restore version 1");
    assert!(driver.layer_rows("Ground") == ["15"] && driver.has_label("room.tmx (unsaved)"));
}

#[test]
fn failed_save_shows_error_and_keeps_document_open() {
    let (mut driver, directory) = open_edited_room();
    let mut permissions = directory.path().join("room.tmx").metadata().expect("room.tmx exists").permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(directory.path().join("room.tmx"), permissions).expect("the permissions can be set");
    driver.press_keys("Ctrl+S");
    assert!(driver.has_label("it is read-only") && driver.has_label("room.tmx (unsaved)"));
    driver.queue_dialog_path(&directory.path().join("copy.tmx"));
    driver.click("Choose Another File…");
    std::fs::remove_file(directory.path().join("copy.tmx")).expect("copy.tmx was saved");
    driver.wait_until(|driver| driver.has_label("copy.tmx is no longer on disk"));
    driver.wait_until_idle();
    driver.click("Save It Again");
    assert!(read_text(&directory.path().join("copy.tmx")).contains("7,2"));
}

#[test]
fn editing_accepts_recovered_edits() {
    let (mut driver, directory) = open_edited_room();
    driver.press_keys("Ctrl+Q");
    driver.click("Keep for Next Time");
    driver.quit();
    let mut driver = UiTestDriver::start(directory.path());
    assert!(driver.has_label("Discard Them"));
    driver.select_tiles(&[4]);
    driver.drag_cells(&[(1, 0)]);
    assert!(!driver.has_label("Discard Them") && driver.layer_rows("Ground") == ["75"]);
}

#[test]
fn quit_is_aborted_when_recovery_write_fails() {
    let (mut driver, directory) = open_edited_room();
    driver.wait_until(|_| count_recovery_files(directory.path()) == 1);
    let recovery = driver.editor().directories.data.join("recovery");
    std::fs::rename(&recovery, directory.path().join("elsewhere")).expect("the recovery directory can be renamed");
    std::fs::write(&recovery, "").expect("the placeholder file can be written");
    driver.press_keys("Ctrl+Q");
    driver.click("Keep for Next Time");
    assert!(driver.has_label("The edits could not be kept"));
}

#[test]
fn save_after_undoing_external_change_prompts() {
    let (mut driver, directory) = open_room(&["12"]);
    change_on_disk(directory.path());
    driver.wait_until(|driver| driver.layer_rows("Ground") == ["15"]);
    driver.press_keys("Ctrl+Z");
    driver.press_keys("Ctrl+S");
    assert!(
        driver.has_label("The file has changed on disk")
            && read_text(&directory.path().join("room.tmx")).contains("1,5")
    );
}

#[test]
fn tileset_changed_while_closed_is_reloaded() {
    let (mut driver, directory) = open_room(&["12"]);
    let (path, original) = (directory.path().join("tiles.tsx"), read_text(&directory.path().join("tiles.tsx")));
    let rename = |name: &str| {
        std::fs::write(&path, original.replace("name=\"tiles\"", &format!("name=\"{name}\"")))
            .expect("tiles.tsx can be written")
    };
    rename("second");
    driver.wait_until(|driver| driver.map().tilesets[0].tileset.name == "second");
    driver.press_keys("Ctrl+Shift+W");
    rename("the third");
    driver.press_keys("Ctrl+Shift+T");
    driver.wait_until(|driver| driver.map().tilesets[0].tileset.name == "the third");
}

#[test]
fn tileset_save_as_reverts_edits_in_maps_using_original() {
    let (mut driver, directory) = open_room(&["12"]);
    driver.open(&directory.path().join("tiles.tsx"));
    driver.submit_text("Class", "copied");
    let get_tileset_class =
        |driver: &UiTestDriver| driver.editor().documents[0].map().tilesets[0].tileset.class.clone();
    assert_eq!(get_tileset_class(&driver), "copied");
    driver.queue_dialog_path(&directory.path().join("copy.tsx"));
    driver.press_keys("Ctrl+Shift+S");
    driver.wait_until(|driver| get_tileset_class(driver).is_empty());
}

#[cfg(unix)]
#[test]
fn read_only_symlinked_tileset_updates_map_and_does_not_block_save_all() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (mut driver, directory) = open_edited_room();
    let [target_path, link, map] = ["tiles.tsx", "link.tsx", "room.tmx"].map(|name| directory.path().join(name));
    std::fs::set_permissions(&target_path, PermissionsExt::from_mode(0o444)).expect("the permissions can be set");
    symlink(&target_path, &link).expect("the symlink can be created");
    driver.open(&link);
    driver.submit_text("Class", "linked");
    assert_eq!(driver.editor().documents[0].map().tilesets[0].tileset.class, "linked");
    driver.run_command("file.save-all");
    assert!(driver.has_label("it is read-only") && read_text(&map).contains("7,2"));
}

#[test]
fn instance_exiting_during_startup_is_recovered() {
    let (mut exiting_driver, directory) = open_edited_room();
    exiting_driver.wait_until(|_| count_recovery_files(directory.path()) == 1);
    let mut driver = UiTestDriver::start_with_hook(directory.path(), || drop(exiting_driver));
    driver.wait_until(|driver| driver.has_label("brought back"));
    assert_eq!(driver.layer_rows("Ground"), ["72"]);
}
