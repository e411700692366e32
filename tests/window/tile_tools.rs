//! Every tool for tile layers.

use egui::{Modifiers, PointerButton::Secondary};
use tilewright::model::{CellPos, Flips};

use crate::{common::*, create_room_files, driver::UiTestDriver, open_room, open_room_with};

const EMPTY: [&str; 4] = ["......"; 4];
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

fn list_selected_cells(driver: &UiTestDriver) -> Vec<(i32, i32)> {
    driver.editor().selection().expect("a document is open").cells.cells().map(|position| position.to_tuple()).collect()
}

#[test]
fn fast_stroke_has_no_gaps_and_is_one_undo_step() {
    let (mut driver, directory) = open_room(&EMPTY);
    let original = read_bytes(&directory.path().join("room.tmx"));
    driver.select_tiles(&[0]);
    driver.drag_cells(&[(0, 0), (3, 3), (5, 3)]);
    assert_eq!(driver.layer_rows("Ground"), ["1.....", ".1....", "..1...", "...111"]);
    driver.press_keys("Ctrl+S");
    driver.press_keys("Ctrl+Z");
    assert_eq!(driver.layer_rows("Ground"), EMPTY);
    driver.press_keys("Ctrl+S");
    assert_eq!(read_bytes(&directory.path().join("room.tmx")), original);
    driver.press_keys("Ctrl+Y");
    assert_eq!(driver.layer_rows("Ground")[3], "...111");
}

#[test]
fn palette_stamp_flips_and_rotates() {
    let (mut driver, _directory) = open_room(&EMPTY);
    driver.select_tiles(&[0, 5]);
    driver.drag_cells(&[(1, 1)]);
    driver.press_keys("X");
    driver.drag_cells(&[(3, 1)]);
    driver.press_keys("X");
    driver.press_keys("Z");
    driver.drag_cells(&[(1, 3)]);
    assert_eq!(driver.layer_rows("Ground"), ["1221..", "5665..", "51....", "62...."]);
    let flips =
        |x, y| driver.map().layers[0].tiles().expect("layer 0 is a tile layer").cells.get(CellPos::new(x, y)).flips();
    assert_eq!(
        [flips(0, 0), flips(2, 0), flips(0, 2)],
        [Flips::NONE, Flips::HORIZONTAL, Flips::HORIZONTAL.toggle(Flips::DIAGONAL)]
    );
}

#[test]
fn shift_draws_chained_lines_and_ctrl_shift_a_circle() {
    let (mut driver, _directory) = open_room(&["......"; 5]);
    driver.select_tiles(&[0]);
    driver.set_modifiers(Modifiers::SHIFT);
    [(0, 0), (3, 0), (3, 2)].into_iter().for_each(|cell| driver.drag_cells(&[cell]));
    assert_eq!(driver.layer_rows("Ground")[..3], ["1111..", "...1..", "...1.."]);
    driver.set_modifiers(Modifiers::NONE);
    ["Ctrl+Z"; 2].into_iter().for_each(|keys| driver.press_keys(keys));
    driver.set_modifiers(CTRL_SHIFT);
    [(2, 2), (4, 4)].into_iter().for_each(|cell| driver.drag_cells(&[cell]));
    assert_eq!(driver.layer_rows("Ground"), [".111..", "1...1.", "1...1.", "1...1.", ".111.."]);
}

#[test]
fn right_drag_captures_all_selected_layers() {
    let upper =
        " <layer id=\"2\" name=\"Top\" width=\"4\" height=\"1\"><data encoding=\"csv\">0,3,0,0</data></layer>\n";
    let (mut driver, _directory) = open_room_with(&["12.."], upper);
    driver.set_modifiers(Modifiers::COMMAND);
    driver.click("Layer Top");
    driver.set_modifiers(Modifiers::SHIFT);
    driver.drag_cells_with(Secondary, &[(0, 0), (1, 0)]);
    driver.set_modifiers(Modifiers::NONE);
    driver.drag_cells(&[(3, 0)]);
    assert_eq!([driver.layer_rows("Ground"), driver.layer_rows("Top")], [["..12"], ["...3"]]);
}

#[test]
fn eraser_erases_strokes_and_rectangles() {
    let (mut driver, _directory) = open_room(&["1111"; 3]);
    driver.press_keys("E");
    driver.drag_cells(&[(0, 0), (2, 0)]);
    driver.drag_cells_with(Secondary, &[(2, 1), (3, 2)]);
    assert_eq!(driver.layer_rows("Ground"), ["...1", "11..", "11.."]);
    driver.press_keys("E");
    assert_eq!(driver.editor().toolbox.active_tool().label, "Stamp Brush");
}

#[test]
fn bucket_fills_connected_cells_within_selection() {
    let (mut driver, _directory) = open_room(&["..2...", "..2...", "222..."]);
    driver.select_tiles(&[2, 3]);
    driver.press_keys("F");
    driver.drag_cells(&[(0, 0)]);
    driver.press_keys("R");
    driver.drag_cells(&[(3, 1), (5, 2)]);
    driver.press_keys("F");
    driver.drag_cells(&[(4, 1)]);
    assert_eq!(driver.layer_rows("Ground"), ["342...", "342343", "222343"]);
}

#[test]
fn shape_fill_paints_and_escape_cancels() {
    let (mut driver, _directory) = open_room(&EMPTY);
    driver.select_tiles(&[0]);
    driver.press_keys("P");
    driver.drag_cells(&[(4, 0), (5, 1)]);
    driver.click("Fill Ellipses");
    driver.drag_cells(&[(0, 0), (3, 3)]);
    driver.send_button(egui::PointerButton::Primary, driver.cell_to_screen((4, 3)), true);
    driver.hover(driver.cell_to_screen((5, 3)));
    driver.press_keys("Escape");
    driver.send_button(egui::PointerButton::Primary, driver.cell_to_screen((5, 3)), false);
    assert_eq!(driver.layer_rows("Ground"), [".11.11", "111111", "1111..", ".11..."]);
}

#[test]
fn selections_add_subtract_and_intersect() {
    let (mut driver, _directory) = open_room(&["1121", "2221"]);
    driver.press_keys("W");
    driver.drag_cells(&[(0, 0)]);
    assert_eq!(list_selected_cells(&driver), [(0, 0), (1, 0)]);
    driver.press_keys("S");
    driver.set_modifiers(Modifiers::SHIFT);
    driver.drag_cells(&[(0, 0)]);
    assert_eq!(list_selected_cells(&driver), [(0, 0), (1, 0), (3, 0), (3, 1)]);
    driver.press_keys("R");
    driver.set_modifiers(Modifiers::COMMAND);
    driver.drag_cells(&[(0, 0), (0, 1)]);
    driver.set_modifiers(CTRL_SHIFT);
    driver.drag_cells(&[(0, 0), (3, 0)]);
    driver.set_modifiers(Modifiers::NONE);
    assert_eq!(list_selected_cells(&driver), [(1, 0), (3, 0)]);
    driver.press_keys("Ctrl+I");
    driver.press_keys("Delete");
    assert_eq!(driver.layer_rows("Ground"), [".1.1", "...."]);
}

#[test]
fn tiles_are_cut_and_pasted_in_place_or_into_another_instance() {
    let (mut driver, directory) = open_room(&["12..", "34.."]);
    driver.press_keys("R");
    driver.drag_cells(&[(1, 0), (1, 1)]);
    driver.press_keys("Ctrl+X");
    assert_eq!(driver.layer_rows("Ground"), ["1...", "3..."]);
    driver.press_keys("Ctrl+Shift+V");
    driver.press_keys("Ctrl+V");
    driver.drag_cells(&[(3, 1)]);
    assert_eq!(driver.layer_rows("Ground"), ["12.2", "34.4"]);

    let other_directory = copy_to_temp_dir("assets/sample");
    let mut other_driver = UiTestDriver::start_with_file(other_directory.path(), "cellar.tmx");
    other_driver.clipboard.clone_from(&driver.clipboard);
    other_driver.press_keys("Ctrl+V");
    other_driver.drag_cells(&[(5, 5)]);
    let pasted = other_driver
        .map()
        .tile(other_driver.map().layers[0].tiles().expect("layer 0 is a tile layer").cells.get(CellPos::new(5, 5)))
        .expect("the cell has a tile");
    assert_eq!(
        (pasted.map_tileset.file.as_ref().map(|file| file.path()), pasted.id.0),
        (Some(&*directory.path().join("tiles.tsx")), 3)
    );
}

const CHEST: &str = " <objectgroup id=\"2\" name=\"Things\"><object id=\"1\" name=\"chest\" x=\"0\" y=\"0\" width=\"16\" height=\"16\"/><object id=\"2\" name=\"key\" x=\"20\" y=\"4\"><properties><property name=\"opens\" type=\"object\" value=\"1\"/></properties><point/></object></objectgroup>\n";

#[test]
fn selection_is_dragged_flipped_and_copied_with_objects() {
    let (mut driver, _directory) = open_room_with(&["12..", "....", "...."], CHEST);
    let list_positions =
        |driver: &UiTestDriver| driver.objects().iter().map(|object| object.position.to_tuple()).collect::<Vec<_>>();
    driver.press_keys("R");
    driver.drag_cells(&[(0, 0), (1, 0)]);
    driver.drag_cells(&[(0, 0), (2, 1)]);
    assert_eq!(list_positions(&driver), [(32.0, 16.0), (52.0, 20.0)]);
    driver.press_keys("X");
    assert_eq!(list_positions(&driver), [(48.0, 16.0), (44.0, 20.0)]);
    driver.set_modifiers(Modifiers::ALT);
    driver.drag_cells(&[(2, 1), (2, 2)]);
    assert_eq!(
        (driver.layer_rows("Ground"), driver.objects().len()),
        (["....", "..21", "..21"].map(String::from).into(), 4)
    );
}

#[test]
fn prefab_gets_new_ids_and_remapped_references() {
    let (mut driver, directory) = open_room_with(&["12..", "...."], CHEST);
    driver.press_keys("R");
    driver.drag_cells(&[(0, 0), (1, 0)]);
    driver.run_command("edit.save-prefab");
    driver.submit_text("Prefab name", "vault");
    drop(driver);

    let mut driver = UiTestDriver::start_with_file(directory.path(), "room.tmx");
    driver.click("Stamps");
    driver.click("vault");
    driver.drag_cells(&[(3, 1)]);
    let objects = driver.objects();
    assert_eq!(driver.layer_rows("Ground"), ["12..", "..12"]);
    assert_eq!((objects[2].id.0, objects[2].position.to_tuple()), (3, (32.0, 16.0)));
    assert_eq!(objects[3].properties.value("opens"), Some(&tilewright::model::Value::Object(objects[2].id)));
}

#[test]
fn brush_supports_size_mirroring_and_random_mode() {
    let (mut driver, _directory) = open_room(&["........"; 3]);
    driver.select_tiles(&[0]);
    driver.submit_text("Brush size", "3");
    ["Round Brush", "Mirror Left and Right"].into_iter().for_each(|label| driver.click(label));
    driver.drag_cells(&[(1, 1)]);
    assert_eq!(driver.layer_rows("Ground"), [".1....1.", "111..111", ".1....1."]);
    driver.select_tiles(&[2, 3]);
    driver.press_keys("D");
    driver.press_keys("P");
    driver.drag_cells(&[(0, 0), (7, 2)]);
    let all_cells = driver.layer_rows("Ground").concat();
    assert!(
        all_cells.chars().all(|tile| "34".contains(tile))
            && all_cells.contains('3')
            && all_cells.contains('4')
            && all_cells != "34".repeat(12),
        "{all_cells}"
    );
}

#[test]
fn stamps_stored_on_digit_keys_persist_across_restart() {
    let (mut driver, directory) = open_room(&["."; 1].map(|_| "........................"));
    driver.select_tiles(&[4]);
    driver.press_keys("Ctrl+1");
    driver.select_tiles(&[5]);
    driver.press_keys("Ctrl+Shift+1");
    drop(driver);
    let mut driver = UiTestDriver::start_with_file(directory.path(), "room.tmx");
    driver.press_keys("1");
    driver.drag_cells(&[(0, 0), (23, 0)]);
    let row = &driver.layer_rows("Ground")[0];
    assert!(row.chars().all(|tile| "56".contains(tile)) && row.contains('5') && row.contains('6'), "{row}");
}

#[test]
fn invalid_paint_shows_hint_and_leaves_map_unchanged() {
    let (mut driver, _directory) = open_room(&EMPTY);
    driver.drag_cells(&[(1, 1)]);
    assert!(driver.has_label("Pick a tile in the Tilesets panel"));
    driver.select_tiles(&[0]);
    for (button, message) in [("Hide Ground", "This layer is hidden"), ("Lock Ground", "This layer is locked")] {
        driver.click(button);
        driver.drag_cells(&[(1, 1)]);
        assert!(driver.has_label(message));
    }
    assert_eq!(driver.layer_rows("Ground"), EMPTY);
}

#[test]
fn tool_result_equals_preview_on_every_orientation() {
    let grids = [
        "orthogonal",
        "isometric",
        "staggered",
        "hexagonal\" hexsidelength=\"6\" staggeraxis=\"x",
        "oblique\" skewx=\"4",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for (grid, infinite) in grids.into_iter().flat_map(|grid| [(grid, 0), (grid, 1)]) {
        let directory = create_room_files(
            &format!("orientation=\"{grid}\" infinite=\"{infinite}\""),
            &["1122.3", "1.2.33", "..44.1", "5.4..1"],
            "",
        );
        let mut driver = UiTestDriver::start_with_file(directory.path(), "room.tmx");
        driver.select_tiles(&[6, 7]);
        for keys in ["", "F", "P", "D", "E", "Shift+S", "Shift+E", "R", "C", "T"] {
            if !keys.is_empty() {
                driver.press_keys(keys);
            }
            let [from, to] = [(); 2].map(|()| driver.cell_to_screen((rng.i32(0..6), rng.i32(0..4))));
            driver.hover(from);
            driver.send_button(egui::PointerButton::Primary, from, true);
            driver.hover(to);
            let preview = to_canonical_xml(
                driver.editor().document().expect("a document is open").displayed_map(),
                directory.path(),
            );
            driver.send_button(egui::PointerButton::Primary, to, false);
            driver.wait_until_idle();
            assert_eq!(to_canonical_xml(driver.map(), directory.path()), preview, "{grid} {infinite} {keys}");
        }
        assert_eq!(driver.objects().len(), 5, "{grid}");
    }
}

#[test]
fn circle_on_staggered_grid_is_closed_and_encloses_center() {
    for grid in ["staggered", "hexagonal\" hexsidelength=\"8\" staggeraxis=\"x"] {
        let directory = create_room_files(&format!("orientation=\"{grid}\""), &["................"; 16], "");
        let mut driver = UiTestDriver::start_with_file(directory.path(), "room.tmx");
        driver.select_tiles(&[0]);
        driver.set_modifiers(egui::Modifiers::COMMAND | egui::Modifiers::SHIFT);
        [(8, 8), (12, 14)].into_iter().for_each(|cell| driver.drag_cells(&[cell]));
        driver.set_modifiers(egui::Modifiers::NONE);
        let (map, rows) = (driver.map().clone(), driver.layer_rows("Ground"));
        let is_painted = |position: &tilewright::model::CellPos| {
            map.layers[0].tiles().expect("layer 0 is a tile layer").cells.get(*position).0 > 0
        };
        let outline_cells: Vec<_> = tilewright::model::positions(map.cell_bounds()).filter(is_painted).collect();
        assert!(
            outline_cells.iter().all(|position| map.grid.neighbors(*position).filter(is_painted).count() >= 2),
            "{rows:#?}"
        );
        driver.select_tiles(&[1]);
        driver.press_keys("F");
        driver.drag_cells(&[(8, 8)]);
        let rows = driver.layer_rows("Ground");
        assert!(rows[8].contains("222") && !rows[0].contains('2'), "{rows:#?}");
    }
}

#[test]
fn dragged_selection_outline_matches_tiles_on_staggered_grid() {
    let directory =
        create_room_files("orientation=\"staggered\"", &[".11...", ".11...", "......", "......", "......"], "");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "room.tmx");
    driver.press_keys("R");
    driver.drag_cells(&[(1, 0), (2, 1)]);
    let (from, to) = (driver.cell_to_screen((1, 0)), driver.cell_to_screen((2, 3)));
    driver.hover(from);
    driver.send_button(egui::PointerButton::Primary, from, true);
    driver.hover(to);
    let overlays = driver.harness.state_mut().editor.tool_overlays();
    let [tilewright::editor::tools::ToolOverlay::Cells(outline)] = &overlays[..] else {
        panic!("expected one cell overlay")
    };
    driver.send_button(egui::PointerButton::Primary, to, false);
    driver.wait_until_idle();
    assert_eq!(driver.layer_rows("Ground")[3..], ["..11..", "...11."]);
    assert_eq!(
        outline.cells().map(|position| position.to_tuple()).collect::<Vec<_>>(),
        [(2, 3), (3, 3), (3, 4), (4, 4)]
    );
}

#[test]
fn random_mode_reports_zero_probability() {
    let (mut driver, _directory) = open_room(&[".."]);
    driver.select_tiles(&[2]);
    driver.submit_text("Probability", "0");
    driver.select_tiles(&[2]);
    driver.press_keys("D");
    driver.drag_cells(&[(0, 0)]);
    assert!(driver.has_label("whose probability is 0"));
    driver.select_tiles(&[2, 3]);
    driver.drag_cells(&[(0, 0), (1, 0)]);
    assert_eq!(driver.layer_rows("Ground"), ["44"]);
}

#[test]
fn large_selection_drags_without_preview_and_moves_on_release() {
    let rows: Vec<String> = (0..400).map(|y| (y % 8 + 1).to_string().repeat(400)).collect();
    let (mut driver, _directory) = open_room(&rows.iter().map(String::as_str).collect::<Vec<_>>());
    driver.press_keys("R");
    driver.press_keys("Ctrl+A");
    let (from, to) = (driver.cell_to_screen((200, 200)), driver.cell_to_screen((200, 203)));
    driver.hover(from);
    driver.send_button(egui::PointerButton::Primary, from, true);
    driver.hover(to);
    assert!(
        driver
            .editor()
            .document()
            .is_some_and(|document| std::sync::Arc::ptr_eq(document.displayed_map(), document.map()))
    );
    driver.send_button(egui::PointerButton::Primary, to, false);
    let moved = driver.layer_rows("Ground");
    assert_eq!((&moved[..3], &moved[3..]), (&vec![".".repeat(400); 3][..], &rows[..397]));
}

#[test]
fn pinch_zoom_defers_redraw_until_gesture_ends() {
    let (mut driver, _directory) = open_room(&["12", "34"]);
    driver.hover(driver.cell_to_screen((1, 1)));
    let start = driver.harness.ctx.input(|input| input.time) + 1.0;
    let run_frame_at = |driver: &mut UiTestDriver, seconds: f64, events: Vec<egui::Event>| {
        driver.harness.input_mut().time = Some(start + seconds);
        driver.harness.input_mut().events = events;
        driver.harness.step();
    };
    for frame in 0..5 {
        run_frame_at(&mut driver, f64::from(frame) / 60.0, vec![egui::Event::Zoom(1.02)]);
    }
    assert!(!driver.harness.state().is_canvas_drawn());
    run_frame_at(&mut driver, 1.0, Vec::new());
    driver.wait_until(|driver| driver.harness.state().is_canvas_drawn());
}
