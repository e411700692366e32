//! Commands, tools and event listeners that are registered at run time. Mirrors the examples in ARCHITECTURE.md.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use egui_kittest::kittest::Queryable;
use lucide_icons::Icon;
use tilewright::{
    edit::{
        Region,
        paint::{self, Target},
    },
    editor::{
        EditError, Editor, EditorEvent, GestureId, RegistryError, UndoMode,
        commands::{Command, Menu},
        tools::{
            self, LayerScope, Tool, ToolButton, ToolContext, ToolEntry, ToolInput, ToolOutcome, get_paintable_layer,
        },
    },
};

use crate::{driver::UiTestDriver, open_room};

fn get_editor_mut(driver: &mut UiTestDriver) -> &mut Editor {
    &mut driver.harness.state_mut().editor
}

fn get_history_length(driver: &UiTestDriver) -> usize {
    driver.editor().documents[0].history.entries().len()
}

fn create_clear_class_command() -> Command {
    Command::new(Menu::Map, "map.clear-class", "Clear Class", |editor| {
        editor.edit_or_warn("Clear Class", |map, _| map.class.clear())
    })
    .keys(&["Ctrl+F9"])
}

struct Punch;

impl Tool for Punch {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        match (input, get_paintable_layer(&context.map, context.selection)) {
            (ToolInput::Press(ToolButton::Left), Ok(layer)) => {
                let mut map = context.clone_map();
                paint::erase(&mut map, Target::unmasked(layer), &Region::from_iter([context.pointer_cell()]));
                ToolOutcome::Commit("Punch", map)
            }
            (ToolInput::Press(ToolButton::Left), Err(reason)) => ToolOutcome::Reject(reason),
            _ => ToolOutcome::Ignored,
        }
    }

    fn is_busy(&self) -> bool {
        false
    }
}

fn create_punch_entry() -> ToolEntry {
    ToolEntry {
        id: "tool.punch".into(),
        label: "Punch".into(),
        icon: Icon::CircleDot,
        scope: LayerScope::Tiles,
        hint: "Click: clear a cell".into(),
        factory: Arc::new(|| Box::new(Punch)),
    }
}

#[test]
fn registered_command_runs_from_menu_palette_and_key_until_unregistered() {
    let (mut driver, _directory) = open_room(&["12"]);
    let editor = get_editor_mut(&mut driver);
    editor.edit_or_warn("Set Class", |map, _| map.class = "cave".into());
    editor.commands.register(create_clear_class_command()).unwrap();
    assert_eq!(
        editor.commands.register(create_clear_class_command()),
        Err(RegistryError::DuplicateId("map.clear-class".into()))
    );
    let triggers: [fn(&mut UiTestDriver); 3] = [
        |driver| driver.select_option("Map menu", "Clear Class"),
        |driver| driver.run_command("map.clear-class"),
        |driver| driver.press_keys("Ctrl+F9"),
    ];
    for trigger in triggers {
        driver.wait_until_idle();
        trigger(&mut driver);
        assert_eq!(driver.map().class, "");
        driver.wait_until_idle();
        driver.press_keys("Ctrl+Z");
        assert_eq!(driver.map().class, "cave");
    }
    driver.select_option("Edit menu", "Keyboard Shortcuts…");
    driver.replace_text("Search commands and keys", "clear class");
    driver.wait_until_idle();
    assert!(driver.has_label("Keys for Clear Class"));

    let commands = &mut get_editor_mut(&mut driver).commands;
    commands.unregister("map.clear-class").unwrap();
    assert_eq!(commands.unregister("map.clear-class"), Err(RegistryError::UnknownId("map.clear-class".into())));
    driver.wait_until_idle();
    assert!(!driver.has_label("Keys for Clear Class"));
    driver.press_keys("Escape");
    driver.wait_until_idle();
    driver.press_keys("Ctrl+F9");
    assert_eq!(driver.map().class, "cave");
}

#[test]
fn registered_tool_is_selected_by_toolbar_and_key_until_unregistered() {
    let (mut driver, _directory) = open_room(&["123"]);
    let editor = get_editor_mut(&mut driver);
    editor.register_tool(create_punch_entry(), &["U"]).unwrap();
    assert_eq!(editor.register_tool(create_punch_entry(), &[]), Err(RegistryError::DuplicateId("tool.punch".into())));
    assert_eq!(editor.unregister_tool(tools::STAMP.id), Err(RegistryError::DefaultTool("tool.stamp".into())));
    driver.wait_until_idle();
    driver.click("Punch");
    driver.drag_cells(&[(0, 0)]);
    driver.press_keys("B");
    driver.press_keys("U");
    driver.drag_cells(&[(2, 0)]);
    assert_eq!(driver.layer_rows("Ground"), [".2."]);

    get_editor_mut(&mut driver).unregister_tool("tool.punch").unwrap();
    driver.wait_until_idle();
    assert!(driver.harness.query_by_label("Punch").is_none());
    for keys in ["U", "B"] {
        driver.press_keys(keys);
        assert!(driver.editor().toolbox.is_active(&tools::STAMP), "after {keys}");
    }
}

#[test]
fn failed_edit_leaves_map_selection_and_history_unchanged() {
    let (mut driver, _directory) = open_room(&["12"]);
    let (expected_map, expected_selection) = (Arc::clone(driver.map()), format!("{:?}", driver.editor().selection()));
    let result: Result<(), _> = get_editor_mut(&mut driver).edit("Fail", |map, selection| {
        map.class = "cave".into();
        selection.select_layers([]);
        Err(EditError::Rejected("The class is reserved.".into()))
    });
    driver.wait_until_idle();
    assert_eq!(result.unwrap_err().to_string(), "The class is reserved.");
    assert!(Arc::ptr_eq(driver.map(), &expected_map));
    assert_eq!((format!("{:?}", driver.editor().selection()), get_history_length(&driver)), (expected_selection, 1));

    assert_eq!(get_editor_mut(&mut driver).edit("Count", |map, _| Ok(map.layers.len())).unwrap(), 1);
}

#[test]
fn gesture_edits_coalesce_by_id_and_not_by_label() {
    let (mut driver, _directory) = open_room(&["12"]);
    for (key, label, expected_length) in [("first", "A", 2), ("first", "B", 2), ("second", "B", 3)] {
        let undo_mode = UndoMode::Gesture(GestureId::from_key(key), label);
        get_editor_mut(&mut driver).edit_or_warn(undo_mode, |map, _| map.class.push('x'));
        assert_eq!(get_history_length(&driver), expected_length);
    }
}

#[test]
fn listener_receives_open_change_save_and_close_events() {
    let (mut driver, directory) = open_room(&["12"]);
    driver.press_keys("Ctrl+W");
    driver.wait_until_idle();
    let events = Rc::new(RefCell::new(Vec::new()));
    let recorded_events = Rc::clone(&events);
    get_editor_mut(&mut driver).subscribe(move |_, event| recorded_events.borrow_mut().push(event));
    driver.open(&directory.path().join("room.tmx"));
    let id = driver.editor().documents.active_id().unwrap();
    driver.press_keys("E");
    driver.drag_cells(&[(0, 0)]);
    for keys in ["Ctrl+S", "Ctrl+W"] {
        driver.press_keys(keys);
        driver.wait_until_idle();
    }
    let expected = [EditorEvent::Opened, EditorEvent::Changed, EditorEvent::Saved, EditorEvent::Closed];
    assert_eq!(*events.borrow(), expected.map(|create_event| create_event(id)));
}
