//! World files, and automatic layout without one.

use tilewright::{
    model::WorldPos,
    project::{self, TransactionBuilder, WorldMap},
};

use crate::{
    fixture::{FLOOR_ROWS, GameFixture},
    game,
};

fn list_origins(game: &GameFixture) -> Vec<(String, f64, f64)> {
    let project = game.open_project();
    let maps = project.worlds().flat_map(|world| world.maps(&project));
    maps.map(|map| (project.config.display_path(&map.path), map.origin.x, map.origin.y)).collect()
}

#[test]
fn map_renamed_out_of_pattern_keeps_position() {
    let game = GameFixture::new();
    let world = r#"{"patterns":[{"regexp":"p(\\d+)-(-?\\d+)\\.tmx","multiplierX":96,"multiplierY":64,"offsetX":5}]}"#;
    game.write("all.world", world)
        .write_map("p0-0.tmx", FLOOR_ROWS, &[])
        .write_map("p2--1.tmx", FLOOR_ROWS, &[])
        .write_map("other.tmx", FLOOR_ROWS, &[]);
    assert_eq!(list_origins(&game), [("p0-0.tmx".into(), 5.0, 0.0), ("p2--1.tmx".into(), 197.0, -64.0)]);
    game.rename(&game.file_target("p2--1.tmx"), "peak.tmx");
    assert_eq!(list_origins(&game)[0], ("peak.tmx".into(), 197.0, -64.0));
}

#[test]
fn moving_a_map_changes_only_its_position() {
    let (game, world) = (
        GameFixture::with_two_maps(),
        "{ \"maps\": [\n\t{\"y\": 0, \"fileName\": \"town.tmx\", \"x\": 0.0, \"mine\": 1e3}\n] }",
    );
    game.write("all.world", world);
    let project = game.open_project();
    let town = project.find_world(&game.path("town.tmx")).unwrap().1.remove(0);
    let mut builder = TransactionBuilder::new(&project, "");
    builder
        .edit_world(&game.path("all.world"), |world| {
            world.set_map_positions(&[WorldMap { origin: WorldPos::new(32.0, -16.0), ..town }])
        })
        .unwrap();
    game.apply(builder.build().unwrap());
    assert_eq!(game.read_text("all.world"), world.replace("\"y\": 0", "\"y\": -16").replace("0.0", "32"));
}

#[test]
fn auto_layout_follows_exit_sides_without_overlap() {
    let game = GameFixture::with_two_maps();
    game::generate_project(&game.path(""), 50, 2).unwrap();
    let maps = project::compute_world_layout(&game.open_project());
    assert_eq!(maps.len(), 52);
    for (index, map) in maps.iter().enumerate() {
        assert!(maps[..index].iter().all(|other| !other.bounds.intersects(&map.bounds)));
    }
    let [town, cave] =
        ["town.tmx", "under/cave.tmx"].map(|name| maps.iter().find(|map| map.path == game.path(name)).unwrap().origin);
    assert!(cave.x > town.x && cave.y == town.y);
}

#[test]
fn patterns_support_lookahead() {
    let game = GameFixture::from_case("compatibility");
    assert_eq!(game.run_check("lookahead.world"), [""; 0]);
    game.write("new_2_3.tmx", game.read_text("show-group.tmx")).write("old_1_1.tmx", game.read_text("show-group.tmx"));
    let maps = game.open_project().find_world(&game.path("show-group.tmx")).unwrap().1;
    let origins: Vec<_> = maps.into_iter().map(|map| (map.path, map.origin.to_tuple())).collect();
    assert_eq!(origins, [(game.path("show-group.tmx"), (0.0, 0.0)), (game.path("new_2_3.tmx"), (32.0, 24.0))]);
}

#[test]
fn pattern_exceeding_backtrack_limit_is_reported() {
    let game = GameFixture::new();
    game.write_map(&format!("{}.tmx", "1".repeat(80)), crate::fixture::FLOOR_ROWS, &[]);
    game.write("all.world", r#"{"patterns": [{"regexp": "^(?:(1|11)(?=1))+(\\d)\\1_"}]}"#);
    let problems = game.run_check(".");
    assert!(matches!(&problems[..], [problem] if problem.contains("limit of 100000 backtracking")), "{problems:?}");
}
