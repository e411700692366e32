//! The command table, its shortcuts and their documentation page.

use std::fmt::Write;

use strum::VariantArray;
use tilewright::editor::{
    commands::{CommandRegistry, Menu},
    tools::LayerScope,
};

use crate::{common::*, open_room};

#[test]
fn command_ids_and_shortcuts_are_valid_and_unique() {
    let registry = CommandRegistry::with_builtins();
    let all_commands: Vec<_> = registry.iter().collect();
    for (index, command) in all_commands.iter().enumerate() {
        for chord in command.default_chords() {
            assert_eq!(egui::Key::from_name(&chord.key).map(egui::Key::name), Some(&*chord.key), "{}", command.id);
        }
        for other in &all_commands[..index] {
            let scopes_overlap =
                other.scope == command.scope || [other.scope, command.scope].contains(&LayerScope::Any);
            let shares_keys =
                command.default_chords().any(|chord| other.default_chords().any(|other_chord| other_chord == chord));
            assert!(other.id != command.id && !(scopes_overlap && shares_keys), "{} and {}", other.id, command.id);
        }
    }
}

/// `UPDATE_DOCS=1 cargo test` rewrites the page.
#[test]
fn shortcut_docs_match_command_table() {
    let mut page = String::from(
        "# Shortcuts\n\nCtrl is Cmd on macOS. Edit > Keyboard Shortcuts rebinds them, and Ctrl+Shift+P finds any command by name.\nThe keys that belong to one tool are in [editing.md](editing.md).\n",
    );
    let registry = CommandRegistry::with_builtins();
    for menu in Menu::VARIANTS {
        let bound_commands =
            registry.iter().filter(|command| command.menu == *menu && command.default_chords().next().is_some());
        for (index, command) in bound_commands.enumerate() {
            let note = match command.scope {
                LayerScope::Tiles => " (tile layers)",
                LayerScope::Objects => " (object layers)",
                LayerScope::Any => "",
            };
            let heading =
                if index == 0 { format!("\n## {menu}\n\n| Command | Keys |\n|---|---|\n") } else { String::new() };
            let keys: Vec<_> = command
                .default_chords()
                .map(|chord| format!("`{}`", chord.label().replace("Cmd", "Ctrl").replace("Option", "Alt")))
                .collect();
            writeln!(page, "{heading}| {}{note} | {} |", command.label, keys.join(" "))
                .expect("writing to a String cannot fail");
        }
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(project_path("docs/shortcuts.md"), &page).expect("docs/shortcuts.md can be written");
    }
    assert_eq!(read_text(&project_path("docs/shortcuts.md")).replace('\r', ""), page);
}

#[test]
fn rebinding_removes_key_from_previous_command() {
    let (mut driver, _directory) = open_room(&["12"]);
    driver.select_option("Edit menu", "Keyboard Shortcuts…");
    driver.replace_text("Search commands and keys", "eraser");
    driver.wait_until_idle();
    driver.click("Keys for Eraser");
    driver.press_keys("F");
    assert!(driver.has_label("F is no longer the key for Bucket Fill"));
    driver.press_keys("Escape");
    driver.press_keys("F");
    assert_eq!(driver.editor().toolbox.active_tool().label, "Eraser");
}

#[test]
fn tab_key_toggles_panels_and_f6_focuses_them() {
    let (mut driver, _directory) = open_room(&["12"]);
    driver.press_keys("Tab");
    assert!(!driver.has_label("Layer Ground"));
    driver.press_keys("Tab");
    driver.press_keys("F6");
    driver.press_keys("Tab");
    assert!(driver.has_label("Layer Ground"), "inside a panel, Tab moves the focus instead");
}
