//! What stops a walker.

use std::sync::Arc;

use tilewright::{
    model::{CellPos, Orientation, WorldDelta},
    project::{StepResult, Walker},
};

use crate::fixture::{FLOOR_ROWS, GameFixture, format_exit, format_object};

const RIGHT: WorldDelta = WorldDelta::new(1.0, 0.0);

fn create_walker(game: &GameFixture, solid: &str) -> Walker {
    game.write("tilewright.toml", format!("[solid]\n{solid}"));
    let map = Arc::new(game.load_map("a.tmx"));
    Walker::new(&game.open_project().config, &map, map.grid.cell_center(CellPos::zero()))
}

/// Steps right until blocked, and returns the final column.
fn walk_right(game: &GameFixture, solid: &str) -> i32 {
    let mut walker = create_walker(game, solid);
    while walker.step(RIGHT) == StepResult::Moved {}
    walker.cell().x
}

#[test]
fn each_kind_of_solid_blocks_only_when_it_is_set() {
    let game = GameFixture::new();
    game.write_map("a.tmx", &["...|.#.."], &[format_object("", "", 2, 0, &[])]);
    let settings = ["", "property = \"solid\"", "shapes = true", "layers = [\"Things\"]", "layers = [\"Ground\"]"];
    assert_eq!(settings.map(|solid| walk_right(&game, solid)), [7, 4, 2, 1, 0]);
    game.write_map("a.tmx", &["...!...."], &[]);
    assert_eq!(walk_right(&game, "shapes = true"), 3, "a flipped tile's fence is on its other side");
}

#[test]
fn walker_enters_exit_in_wall_but_not_arrival_exit() {
    let game = GameFixture::new();
    game.write_map(
        "a.tmx",
        &["..#"],
        &[format_exit("", "here", 0, 0).replace("width=\"16\"", "width=\"32\""), format_exit("", "there", 2, 0)],
    );
    let mut walker = create_walker(&game, "property = \"solid\"");
    assert_eq!(walker.step(RIGHT), StepResult::Moved);
    assert!(matches!(walker.step(RIGHT), StepResult::Entered(exit) if exit.location.index == 1));
}

#[test]
fn opposite_steps_cancel_on_every_grid() {
    let game = GameFixture::new();
    game.write_map("a.tmx", FLOOR_ROWS, &[]);
    for orientation in [Orientation::Orthogonal, Orientation::Isometric, Orientation::Staggered, Orientation::Hexagonal]
    {
        let mut map = game.load_map("a.tmx");
        (map.grid.orientation, map.grid.hex_side, map.grid.tile_size.width) = (orientation, 8, 32);
        let (start, map) = (CellPos::new(2, 2), Arc::new(map));
        let mut walker = Walker::new(&game.open_project().config, &map, map.grid.cell_center(start));
        let mut visited = std::collections::HashSet::new();
        for direction in [RIGHT, -RIGHT, RIGHT.yx(), -RIGHT.yx()] {
            walker.step(direction);
            visited.insert(walker.cell());
            walker.step(-direction);
            assert_eq!(walker.cell(), start, "{orientation}");
        }
        assert_eq!(visited.len(), 4, "{orientation}");
    }
}
