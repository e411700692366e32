//! Export, Export As and the file dialogs of the window.

use tilewright::editor::files::FileDialogMode;

use crate::{Case, assert_contains, common::*, driver::UiTestDriver};

fn export_as(driver: &mut UiTestDriver, case: &Case, name: &str) {
    driver.queue_dialog_path(&case.path(name));
    driver.press_keys("Ctrl+Shift+E");
}

#[test]
fn unknown_stored_format_opens_export_as() {
    let case = Case::new("compatibility");
    let before = case.read("export-format-target.json");
    let mut driver = case.open_editor("export-format.tmx");
    driver.queue_dialog_path(&case.path("out.json"));
    driver.press_keys("Ctrl+E");
    assert!(driver.has_label("game-level"));
    assert_eq!(case.read("export-format-target.json"), before);
    assert_eq!(read_json(&case.path("out.json")).get("editorsettings"), None);

    driver.press_keys("Ctrl+S");
    assert_contains(&case.read("export-format.tmx"), &[r#"target="out.json" format="json""#]);
}

#[test]
fn stored_format_overrides_the_extension() {
    let case = Case::new("compatibility");
    case.replace("export-format.tmx", r#"export-format-target.json" format="game-level"#, r#"level.txt" format="lua"#);
    let mut driver = case.open_editor("export-format.tmx");
    driver.press_keys("Ctrl+E");
    assert!(case.read("level.txt").starts_with("return {"));
    assert!(!driver.editor().document().unwrap().is_unsaved());
}

#[test]
fn export_prompts_before_replacing_other_data() {
    let case = Case::new("compatibility");
    case.replace("export-format.tmx", "game-level", "json");
    let mut driver = case.open_editor("export-format.tmx");
    driver.press_keys("Ctrl+E");
    assert!(driver.has_label("export-format-target.json: it holds something other"));
    driver.click("Cancel");
    assert_contains(&case.read("export-format-target.json"), &["rows"]);
}

#[test]
fn replaced_csv_is_confirmed_and_kept_as_an_earlier_version() {
    let case = Case::new("safety/overwrite");
    let mut driver = case.open_editor("m.tmx");
    driver.press_keys("Ctrl+E");
    assert!(driver.has_label("m_Ground.csv") && !case.path("m_Top.csv").exists());
    driver.click("Replace");
    assert_eq!(case.read("m_Ground.csv"), "0,1\n");
    assert!(list_files(&case.path(".home")).iter().any(|path| read_text(path) == "hand,written\n"));

    driver.select_tiles(&[5]);
    driver.drag_cells(&[(0, 0)]);
    driver.press_keys("Ctrl+E");
    assert_eq!(case.read("m_Ground.csv"), "5,1\n");
}

#[test]
fn export_rejects_the_tileset_image() {
    let case = Case::new("safety/overwrite");
    let (mut driver, before) = (case.open_editor("m.tmx"), read_bytes(&case.path("tiles.png")));
    export_as(&mut driver, &case, "tiles.png");
    assert!(driver.has_label("an image of the input"));
    assert_eq!(read_bytes(&case.path("tiles.png")), before);
}

#[test]
fn image_export_is_not_an_export_target() {
    let case = Case::new("safety/overwrite");
    let mut driver = case.open_editor("m.tmx");
    export_as(&mut driver, &case, "m.lua");
    export_as(&mut driver, &case, "m.png");
    for name in ["m.lua", "m.png"] {
        std::fs::remove_file(case.path(name)).unwrap();
    }
    driver.press_keys("Ctrl+E");
    assert!(case.path("m.lua").exists() && !case.path("m.png").exists());
}

#[test]
fn dialog_selects_the_filter_of_the_suggested_name() {
    let case = Case::new("compatibility");
    let mut driver = case.open_editor("sqlite-source.tmx");
    for (shortcut, name, filter) in
        [("Ctrl+Shift+E", "sqlite-source.tmj", "Tiled JSON"), ("Ctrl+Shift+S", "sqlite-source.tmx", "Tiled XML")]
    {
        driver.press_keys(shortcut);
        let dialog = driver.last_file_dialog();
        assert_eq!((dialog.mode, dialog.filters[0].0.as_str()), (FileDialogMode::NewFile(name.into()), filter));
    }
}

#[test]
fn new_like_save_dialog_starts_in_source_directory() {
    let case = Case::new("safety/overwrite");
    case.write("maps/m.tmx", case.read("m.tmx").replace("tiles.png", "../tiles.png"));
    let mut driver = case.open_editor("maps/m.tmx");
    driver.run_command("file.new-like");
    driver.press_keys("Ctrl+S");
    assert_eq!(driver.last_file_dialog().directory, Some(case.path("maps")));
}

#[test]
fn saving_an_import_opens_save_as() {
    let case = Case::new("reports");
    let before = case.read("ldtk-json-extension.json");
    let mut driver = case.open_editor("ldtk-json-extension.json");
    driver.press_keys("Ctrl+S");
    assert_eq!(driver.last_file_dialog().mode, FileDialogMode::NewFile("ldtk-json-extension.tmx".into()));
    assert_eq!(case.read("ldtk-json-extension.json"), before);
}

#[test]
fn extracted_tileset_does_not_replace_its_map() {
    let case = Case::new("safety/overwrite");
    case.run("convert m.tmx m.json");
    let (mut driver, before) = (case.open_editor("m.json"), case.read("m.json"));
    driver.queue_dialog_path(&case.path("m.json"));
    driver.run_command("tileset.extract");
    assert!(driver.has_label("it is an input"));
    assert_eq!(case.read("m.json"), before);
}

#[test]
fn export_again_asks_before_replacing_a_map_that_it_did_not_write() {
    let case = Case::new("compatibility");
    case.replace("export-format.tmx", "game-level", "json");
    case.run("convert sqlite-large.tmx other.json");
    case.write("export-format-target.json", case.read("other.json"));
    let mut driver = case.open_editor("export-format.tmx");
    driver.press_keys("Ctrl+E");
    assert!(driver.has_label("Tilewright did not write it"));
    driver.click("Replace");
    assert_ne!(case.read("export-format-target.json"), case.read("other.json"));
}
