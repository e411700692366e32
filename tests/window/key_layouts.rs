//! Shortcuts on other keyboard layouts, and in Qt's notation.

use egui::{Event, Key, Modifiers};
use tilewright::editor::commands::Chord;

use crate::{common::*, driver::UiTestDriver, open_room};

fn send_key(driver: &mut UiTestDriver, key: Key, physical_key: Key, pressed: bool, modifiers: Modifiers) {
    driver.send_event(Event::Key { key, physical_key: Some(physical_key), pressed, repeat: false, modifiers });
}

fn press_key(driver: &mut UiTestDriver, key: Key, physical_key: Key, modifiers: Modifiers) {
    for pressed in [true, false] {
        send_key(driver, key, physical_key, pressed, modifiers);
    }
    driver.wait_until_idle();
}

fn get_zoom(driver: &UiTestDriver) -> f64 {
    driver.harness.state().viewport().expect("the canvas is showing").scale.get()
}

#[test]
fn digit_key_that_types_a_symbol_stores_and_recalls_a_stamp() {
    // The key 6 of the French layout, and the key 1 of the Czech layout.
    for (symbol, digit) in [(Key::Minus, Key::Num6), (Key::Plus, Key::Num1)] {
        let (mut driver, _directory) = open_room(&["..."]);
        let initial_zoom = get_zoom(&driver);
        press_key(&mut driver, symbol, digit, Modifiers::NONE);
        let zoom = get_zoom(&driver);
        assert_ne!(zoom, initial_zoom);
        driver.select_tiles(&[2]);
        press_key(&mut driver, symbol, digit, Modifiers::COMMAND);
        driver.select_tiles(&[0]);
        press_key(&mut driver, symbol, digit, Modifiers::NONE);
        driver.drag_cells(&[(1, 0)]);
        assert_eq!((driver.layer_rows("Ground"), get_zoom(&driver)), (vec![".3.".into()], zoom));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn meta_shortcut_requires_the_super_key() {
    let directory = copy_to_temp_dir("tests/cases/compatibility");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "commands/map.tmx");
    driver.wait_until(|driver| !driver.editor().custom_commands().is_empty());
    driver.press_keys("J");
    assert!(driver.editor().messages.prompts().is_empty());
    send_key(&mut driver, Key::SuperLeft, Key::SuperLeft, true, Modifiers::NONE);
    driver.press_keys("J");
    assert!(driver.has_label("printf"));
}

#[test]
fn chords_are_parsed_from_qt_notation() {
    let cases = [
        ("Ctrl++", "Ctrl+Plus"),
        ("ctrl+shift+j", "Ctrl+Shift+J"),
        ("Alt+PgDown", "Alt+PageDown"),
        ("Ctrl+Return", "Ctrl+Enter"),
        ("Ctrl+;", "Ctrl+Semicolon"),
    ];
    for (text, expected) in cases {
        assert_eq!(Chord::parse(text).to_string(), expected);
    }
    assert_ne!(Chord::parse("Num+5"), Chord::parse("5"));
    assert_ne!(Chord::parse("Ctrl+K, Ctrl+B"), Chord::parse("Ctrl+B"));
}
