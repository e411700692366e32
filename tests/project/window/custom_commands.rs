//! Custom commands.

use serde_json::json;

use crate::fixture::GameFixture;

#[test]
fn new_or_changed_command_requires_confirmation() {
    let game = GameFixture::with_two_maps();
    let command = json!({ "name": "Copy", "command": env!("CARGO_BIN_EXE_tilewright"), "arguments": "convert %mapfile copy.txt.tmj" });
    game.write("game.tiled-project", json!({ "commands": [command] }).to_string());
    let mut driver = game.open_window("town.tmx");
    driver.run_command("layer.toggle-lock");
    driver.press_keys("F5");
    assert!(driver.has_label("town.tmx copy.txt.tmj") && driver.editor().projects.command_run.is_none());
    driver.click("Trust and Run");
    driver.wait_until(|driver| driver.has_label("Finished"));
    assert!(game.read_text("copy.txt.tmj").contains("locked"), "the map is saved first");

    driver.press_keys("F5");
    assert!(!driver.has_label("Trust and Run"));
    driver.run_command("project.commands");
    driver.replace_text("Arguments", "--version");
    driver.click("Save and Run");
    assert!(driver.has_label("Trust and Run"));
}

#[cfg(unix)]
#[test]
fn arguments_split_only_at_whitespace_and_double_quotes() {
    let game = GameFixture::from_case("compatibility");
    let export = r#"<editorsettings><export target="out dir/map.json" format="json"/></editorsettings><tileset"#;
    game.replace_text("commands/map.tmx", "<tileset", export);
    game.replace_text("commands/game.tiled-project", "Anna's", r#"Anna's \"a b\" \"\"\"c %exportpath \"d e"#);
    let mut driver = crate::driver::UiTestDriver::start_with_file(&game.path(""), "commands/map.tmx");
    let [map, export_file, export_directory] =
        ["map.tmx", "out dir/map.json", "out dir"].map(|name| game.path("commands").join(name).display().to_string());
    let expected_outputs = [
        ("F4", format!(r"[{export_file}][a\b][--color][#ff0000][{map}]")),
        ("F3", format!(r#"[Anna's][a b]["c][{export_directory}][d e]"#)),
    ];
    for (key, expected) in expected_outputs {
        driver.press_keys(key);
        driver.click("Trust and Run");
        driver.wait_until(|driver| {
            driver.editor().projects.command_run.as_ref().is_some_and(|run| run.exit_message.is_some())
        });
        assert_eq!(driver.editor().projects.command_run.as_ref().unwrap().output_lines, [expected]);
    }
}
