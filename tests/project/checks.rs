//! Each check reports its problem once, and its fix resolves it.

use tilewright::project::{self, Fix};

use crate::{
    common,
    fixture::{
        DOOR_RULE, FLOOR_ROWS, GameFixture, TYPES, create_door_project, format_exit, format_object, format_spawn,
    },
};

#[track_caller]
fn assert_fixes(game: &GameFixture, expected: &[&str]) {
    assert_eq!(game.list_problems(), expected);
    for _ in expected {
        let project = game.open_project();
        let problem = project::check_project(&project).remove(0);
        match problem.fix.unwrap_or_else(|| panic!("no fix for {}", problem.message)) {
            Fix::RedirectReferences { from, to } => {
                drop(game.apply(project.redirect_references(&from, &to).expect("the files can be read")))
            }
            fix => game.edit_map(&project.config.display_path(&problem.location.file), |map| {
                fix.apply(map, problem.location.part)
            }),
        }
    }
    game.assert_no_problems();
}

#[test]
fn sample_project_uses_all_features_without_problems() {
    let project = project::Project::open(&common::project_path("assets/sample"));
    assert_eq!(project::check_project(&project), []);
    assert!(project.config.settings().solid.is_set() && project.links.all().len() >= 2);
    assert!(!project.config.types.classes.is_empty() && !project.config.types.enums.is_empty());
    assert_eq!(
        project.worlds().map(|world| world.maps(&project).len()).sum::<usize>(),
        project.worlds().flat_map(|world| world.listed_maps()).count()
    );
}

#[test]
fn invalid_map_and_spawn_names_are_reported_once_each() {
    let game = GameFixture::with_two_maps();
    game.assert_no_problems();
    game.replace_text("town.tmx", "cave.tmx", "caves.tmx").replace_text("under/cave.tmx", "\"gate\"", "\"Gate\"");
    assert_fixes(
        &game,
        &[
            r#"broken-exit: exit "out" leads to the map "under/caves.tmx", which does not exist"#,
            r#"broken-exit: exit "out" leads to "Gate", but town.tmx has no spawn of that name"#,
        ],
    );
}

#[test]
fn exit_inherits_link_from_template() {
    let game = GameFixture::with_two_maps();
    game.write(
        "under/back.tx",
        format!("<template><object {}</object></template>", format_exit("../town.tmx", "well", 0, 0)),
    );
    game.write_map(
        "under/cave.tmx",
        FLOOR_ROWS,
        &[format_spawn("mouth", 1, 1), r#"template="back.tx" x="0" y="0">"#.into()],
    );
    assert_fixes(&game, &[r#"broken-exit: exit "out" leads to "well", but town.tmx has no spawn of that name"#]);
}

#[test]
fn duplicates_and_dangling_references_are_fixed() {
    let game = GameFixture::new();
    let lever = format_object("lever", "", 0, 0, &["opens:object=9", "near:object=1", "unset:object=0"]);
    game.write_map("a.tmx", FLOOR_ROWS, &[format_spawn("start", 1, 1), format_spawn("start", 2, 1), lever])
        .replace_text("a.tmx", "id=\"2\"", "id=\"1\"");
    assert_fixes(
        &game,
        &[
            r#"duplicate-id: spawn "start" has the id 1, as an earlier object does"#,
            r#"dangling-reference: "opens" of lever 3 refers to object 9, which is not in this map"#,
            r#"duplicate-spawn: more than one spawn is called "start""#,
        ],
    );
}

#[test]
fn missing_tileset_is_reported_once_for_all_maps() {
    let game = GameFixture::with_two_maps();
    game.write("art/tiles.tsx", game.read_text("tiles.tsx").replace("tiles.png", "../tiles.png"));
    std::fs::remove_file(game.path("tiles.tsx")).unwrap();
    assert_fixes(&game, &["missing-file: the tileset tiles.tsx does not exist; it is named in 1 other file too"]);
}

#[test]
fn wrong_case_paths_are_fixed() {
    let game = GameFixture::with_two_maps();
    game.replace_text("tiles.tsx", "tiles.png", "Tiles.PNG").replace_text("town.tmx", "under/", "Under/");
    assert_fixes(
        &game,
        &[
            "wrong-case: the image Tiles.PNG is spelled tiles.png on disk",
            r#"wrong-case: exit "out" leads to "Under/cave.tmx", but the file is spelled under/cave.tmx"#,
        ],
    );
}

#[test]
fn unknown_tiles_are_reported_once_per_map() {
    let game = GameFixture::new();
    game.write_map("a.tmx", &[".??", "?.."], &[]);
    assert_fixes(&game, &["unknown-tile: no tileset has the tile in 3 cells, such as gid 999 at 1, 0"]);
}

#[test]
fn values_are_checked_against_class_rules() {
    let game = GameFixture::new();
    game.write("game.tiled-project", TYPES)
        .write("tilewright.toml", "[class.slime]\nhealth = { required = true, min = 1, max = 9 }");
    let slime = |name, properties| format_object("slime", name, 0, 0, properties);
    game.write_map(
        "a.tmx",
        FLOOR_ROWS,
        &[slime("big", &["health:int=12", "mood=angry", "tags:string:Tags=Wet,Hot"]), slime("odd", &["health=4"])],
    );
    assert_fixes(
        &game,
        &[
            r#"bad-value: "health" of slime "big" is 12, but must be at most 9"#,
            r#"bad-value: "mood" of slime "big" is "angry", which is not a value of Mood"#,
            r#"wrong-type: "health" of slime "odd" is of type string, but its class says int"#,
        ],
    );
    game.write_map("a.tmx", FLOOR_ROWS, &[slime("bare", &[])]);
    assert_eq!(game.list_problems(), [r#"bad-value: "health" of slime "bare" is required, but has no value"#]);
}

#[test]
fn walls_are_checked_only_where_solid_is_set() {
    let game = GameFixture::new();
    game.write_map(
        "a.tmx",
        &["..#.", "..#."],
        &[format_spawn("start", 0, 0), format_exit("", "start", 3, 1), format_exit("", "start", 2, 0)],
    );
    game.write_map("b.tmx", &["#..."], &[format_spawn("stuck", 0, 0), format_exit("", "stuck", 3, 0)]);
    game.assert_no_problems();
    game.write("tilewright.toml", "[solid]\nproperty = \"solid\"");
    let unreachable = r#"unreachable-exit: exit "out" cannot be walked to from any place where the player arrives"#;
    assert_eq!(game.list_problems()[0], unreachable);
    game.write_map("a.tmx", &["..#.", "...."], &[format_spawn("start", 0, 0), format_exit("", "start", 3, 1)]);
    assert_fixes(&game, &[r#"spawn-in-wall: spawn "stuck" is inside a wall"#]);
}

#[test]
fn unrelated_files_and_objects_are_ignored() {
    let game = create_door_project();
    game.write("tilewright.toml", DOOR_RULE).write("App.tsx", "export const App = () => <map/>;");
    game.write("package.json", "{ broken").write("pom.xml", "<project/>").write("node_modules/x/a.tmx", "broken");
    game.write_map(
        "goal.tmx",
        FLOOR_ROWS,
        &[
            format_object("exit", "", 0, 0, &[]),
            format_object("door", "a", 0, 0, &[]),
            format_object("door", "a", 1, 0, &[]),
        ],
    );
    game.assert_no_problems();
    game.write("levels/yard.tmx", "<map>\n<layer>");
    assert_eq!(game.list_problems(), ["unreadable: not valid XML: the file ends before </layer>"]);
}
