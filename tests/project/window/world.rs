//! The world view, and a map's neighbours.

use egui::Modifiers;

use crate::fixture::{FLOOR_ROWS, GameFixture, format_spawn};

fn create_world_project() -> GameFixture {
    let game = GameFixture::with_two_maps();
    let maps = r#"{"fileName":"town.tmx","x":0,"y":0},{"fileName":"under/cave.tmx","x":96,"y":0},{"fileName":"peak.tmx","x":0,"y":-96}"#;
    game.write_map("peak.tmx", FLOOR_ROWS, &[format_spawn("top", 2, 2)])
        .write("all.world", format!(r#"{{"maps":[{maps}]}}"#));
    game
}

#[test]
fn maps_are_moved_and_linked_by_dragging() {
    let game = create_world_project();
    let (before, mut driver) = (game.read_text("all.world"), game.open_window("town.tmx"));
    driver.press_keys("N");
    driver.drag_points(&[(150.0, 10.0), (160.0, 20.0), (183.0, 27.0)]);
    assert_eq!(game.read_text("all.world"), before.replace(r#""x":96,"y":0"#, r#""x":128,"y":16"#));
    driver.press_keys("Ctrl+Z");
    assert_eq!(game.read_text("all.world"), before);

    driver.wait_for_index();
    driver.drag_points(&[(88.0, 24.0), (70.0, 0.0), (40.0, -56.0)]);
    driver.set_modifiers(Modifiers::SHIFT);
    driver.drag_points(&[(72.0, -72.0), (90.0, -20.0), (170.0, 10.0)]);
    driver.set_modifiers(Modifiers::NONE);
    driver.press_keys("Ctrl+Alt+S");
    let links = game.open_project().links;
    assert_eq!(links.incoming_to_spawn(&game.path("peak.tmx"), "top").count(), 1);
    assert_eq!(links.incoming_to_spawn(&game.path("under/cave.tmx"), "from-peak").count(), 1);
}

#[test]
fn auto_layout_is_saved_as_world() {
    let game = GameFixture::with_two_maps();
    let mut driver = game.open_window("town.tmx");
    driver.press_keys("N");
    driver.click("Save as World");
    assert_eq!(game.open_project().find_world(&game.path("town.tmx")).map(|(_, maps)| maps.len()), Some(2));
}

#[test]
fn opening_neighbour_preserves_view() {
    let game = create_world_project();
    let mut driver = game.open_window("town.tmx");
    let border = driver.world_to_screen((96.0, 0.0).into());
    driver.click("Edit cave.tmx");
    assert_eq!((driver.document_title(), driver.world_to_screen((0.0, 0.0).into())), ("cave.tmx".into(), border));
}

#[test]
fn neighbour_loads_in_background() {
    let game = create_world_project();
    let mut driver = game.open_window("town.tmx");
    driver.harness.state_mut().editor.switch_to_neighbour(&game.path("under/cave.tmx"), Default::default());
    let job = driver.editor().jobs.displayed_job().map(|job| (job.label.as_str(), job.is_cancellable));
    assert_eq!((driver.document_title(), job), ("town.tmx".into(), Some(("Opening cave.tmx", true))));
    driver.wait_until_idle();
    assert_eq!(driver.document_title(), "cave.tmx");
}

#[test]
fn invalid_pattern_is_reported_and_listed_maps_are_shown() {
    let game = GameFixture::from_case("reports");
    let mut driver = crate::driver::UiTestDriver::start_with_file(&game.path(""), "pattern-one-capture.world");
    driver.wait_for_index();
    let snapshot = driver.editor().projects.snapshot().unwrap().clone();
    assert!(
        snapshot.problems.iter().any(|problem| problem.message.contains("must capture two numbers; it has 1 group"))
    );
    driver.double_click(driver.world_to_screen((4.0, 4.0).into()));
    assert_eq!(driver.document_title(), "automap-target.tmx");
}
