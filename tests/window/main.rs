//! UI tests, driven with pointer and key events through egui_kittest. They need no display.

mod canvas_images;
#[path = "../common/mod.rs"]
mod common;
mod documents;
#[path = "../common/driver.rs"]
mod driver;
mod extensions;
mod first_map;
mod inspector;
mod key_layouts;
mod keyboard;
mod layers;
mod object_tools;
mod references;
mod selection_scope;
mod shortcuts;
mod tile_tools;
mod tilesets;
mod unsaved_work;

use driver::UiTestDriver;
use tempfile::TempDir;

/// Writes `room.tmx` into a copy of the test cases: 16-pixel cells, the eight 8-pixel tiles of `tiles.tsx`, a tile
/// layer Ground with `rows`, and `extra_xml`.
fn create_room_files(attributes: &str, rows: &[&str], extra_xml: &str) -> TempDir {
    let (directory, (width, height)) = (common::copy_to_temp_dir("tests/cases/tmx"), (rows[0].len(), rows.len()));
    let cells: Vec<String> = rows
        .iter()
        .map(|row| row.chars().map(|tile| tile.to_digit(36).unwrap_or(0).to_string()).collect::<Vec<_>>().join(","))
        .collect();
    let map = format!(
        "<map {attributes} width=\"{width}\" height=\"{height}\" tilewidth=\"16\" tileheight=\"16\">\n <tileset firstgid=\"1\" source=\"tiles.tsx\"/>\n <layer id=\"1\" name=\"Ground\" width=\"{width}\" height=\"{height}\">\n  <data encoding=\"csv\">\n{}\n</data>\n </layer>\n{extra_xml}</map>\n",
        cells.join(",\n")
    );
    std::fs::write(directory.path().join("room.tmx"), map).expect("room.tmx can be written");
    directory
}

fn open_room_with(rows: &[&str], extra_xml: &str) -> (UiTestDriver, TempDir) {
    let directory = create_room_files("orientation=\"orthogonal\"", rows, extra_xml);
    (UiTestDriver::start_with_file(directory.path(), "room.tmx"), directory)
}

fn open_room(rows: &[&str]) -> (UiTestDriver, TempDir) {
    open_room_with(rows, "")
}
