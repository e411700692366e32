//! Game-specific conventions for exits, and creating links that follow them.

use tilewright::project::{self, Arrival, ArrivalRule, Destination, TransactionBuilder};

use crate::fixture::{
    DOOR_RULE, FLOOR_ROWS, GameFixture, create_door_project, format_exit, format_object, format_spawn,
};

fn apply_suggestions(game: &GameFixture) {
    let project = game.open_project();
    let mut builder = TransactionBuilder::new(&project, "");
    builder
        .edit_config(|config| config.settings_mut().links = project.merge_link_rules(&project::infer_links(&project)))
        .expect("the settings file can be read");
    game.apply(builder.build().expect("the transaction can be built"));
}

fn add_return_link(game: &GameFixture, source: &str, index: usize) {
    let project = game.open_project();
    let (link, mut destination) = (&project.links.outgoing(&game.path(source))[index], None);
    game.edit_map(source, |map| destination = project.add_return_point(link, map));
    let target = project.config.display_path(link.map.as_deref().expect("the exit leads to a map"));
    game.edit_map(&target, |map| {
        assert!(project.add_return_exit(link, map, &destination.expect("a free cell is next to the exit")).is_some())
    });
}

#[test]
fn doors_that_name_levels_are_inferred() {
    let game = create_door_project();
    apply_suggestions(&game);
    assert_eq!(game.read_text("tilewright.toml"), DOOR_RULE);
    assert_eq!((game.open_project().links.all().len(), project::infer_links(&game.open_project())), (3, vec![]));
    game.assert_no_problems();
}

#[test]
fn warps_to_cells_are_inferred_and_checked() {
    let game = GameFixture::new();
    let warp = |map: &str, x: i32| {
        format_object("warp", "w", 0, 0, &[&format!("to={map}"), &format!("dest_x={x}"), "dest_y=1"])
    };
    game.write_map("001.tmx", FLOOR_ROWS, &[warp("002", 3)]).write_map(
        "002.tmx",
        FLOOR_ROWS,
        &[warp("001", 30), format_object("npc", "", 0, 0, &["says=001"])],
    );
    apply_suggestions(&game);
    let rules = game.open_project().config.settings().links.clone();
    assert_eq!((rules.len(), &rules[0].arrival), (1, &ArrivalRule::Cell { x: "dest_x".into(), y: "dest_y".into() }));
    assert_eq!(game.list_problems(), [r#"broken-exit: warp "w" leads to cell 30, 1, which is outside 001.tmx"#]);
}

#[test]
fn new_link_uses_project_name_style() {
    let game = create_door_project();
    game.write("tilewright.toml", DOOR_RULE);
    let (project, yard) = (game.open_project(), game.path("levels/yard.tmx"));
    let destination = Destination { map: game.path("levels/up/attic.tmx"), arrival: Arrival::Named("hatch".into()) };
    let rule = &project.config.settings().links[0];
    game.edit_map("levels/yard.tmx", |map| {
        map.edit_objects(|_| true, |door| project.link_exit(rule, &yard, door, &destination))
    });
    assert!(game.read_text("levels/yard.tmx").contains(r#"<property name="level" value="attic"/>"#));
    assert_eq!(game.open_project().links.incoming_to_spawn(&destination.map, "hatch").count(), 2);
}

#[test]
fn return_link_adds_spawn_and_exit_outside_walls() {
    let game = GameFixture::new();
    game.write("tilewright.toml", "[solid]\nproperty = \"solid\"");
    game.write_map(
        "a.tmx",
        &["####.", "....#", "####."],
        &[format_spawn("start", 0, 1), format_exit("b.tmx", "in", 4, 1)],
    );
    game.write_map("b.tmx", &["###", "#..", "###"], &[format_spawn("in", 1, 1)]);
    add_return_link(&game, "a.tmx", 0);
    game.assert_no_problems();
    assert_eq!(game.open_project().links.incoming_to_spawn(&game.path("a.tmx"), "from-b").count(), 1);
}

#[test]
fn return_link_reuses_existing_doors() {
    let game = create_door_project();
    game.write("tilewright.toml", DOOR_RULE);
    add_return_link(&game, "levels/hall.tmx", 1);
    assert_eq!(game.load_map("levels/yard.tmx").objects().count(), 1);
    assert_eq!(game.open_project().links.incoming_to_spawn(&game.path("levels/hall.tmx"), "side").count(), 1);
}
