//! Inputs that would take `check` unbounded time or memory if its cost were not linear.

use crate::fixture::{FLOOR_ROWS, GameFixture, format_exit, format_object, format_spawn};

fn build_walled_map(attributes: &str, walls: &str, exit_position: (i64, i64)) -> String {
    let (x, y) = exit_position;
    format!(
        r#"<map {attributes} tilewidth="16" tileheight="16"><objectgroup name="walls">{walls}</objectgroup>
        <objectgroup><object id="1" type="spawn" name="s" x="24" y="24"/>
        <object id="2" type="exit" x="{x}" y="{y}" width="16" height="16">
        <properties><property name="spawn" value="s"/></properties></object></objectgroup></map>"#
    )
}

fn list_codes(game: &GameFixture) -> Vec<String> {
    game.run_check(".").iter().map(|problem| problem.split(": ").nth(1).unwrap_or_default().to_owned()).collect()
}

#[test]
fn unreachable_exit_is_found_at_any_map_size() {
    let game = GameFixture::new();
    game.write("tilewright.toml", "[solid]\nlayers = [\"walls\"]\n");
    for side in [100, 16_384_i64] {
        let (attributes, end) = (format!(r#"orientation="orthogonal" width="{side}" height="{side}""#), side * 16);
        for (gap, expected) in [(0, &["unreachable-exit"][..]), (40, &[])] {
            let length = end - gap;
            let walls = [
                format!(r#"<object id="3" x="800" y="0" width="{}" height="{length}"/>"#, end - 900),
                format!(r#"<object id="3" x="0" y="{end}"><polyline points="0,3 {length},-{length}"/></object>"#),
            ];
            for wall in walls {
                game.write("m.tmx", build_walled_map(&attributes, &wall, (end - 32, end - 32)));
                assert_eq!(list_codes(&game), expected, "{wall}");
            }
        }
    }
}

#[test]
fn reachability_agrees_with_walking_cell_by_cell_on_every_grid() {
    let (game, mut random) = (GameFixture::new(), fastrand::Rng::with_seed(3));
    game.write("tilewright.toml", "[solid]\nlayers = [\"walls\"]\n");
    let grids = ["orthogonal\"", "staggered\" staggeraxis=\"y\"", "hexagonal\" hexsidelength=\"8\" staggeraxis=\"x\""];
    let mut outcomes = std::collections::BTreeSet::new();
    for grid in grids.iter().cycle().take(18) {
        let mut build_wall = |id: usize| {
            let (x, y, [width, height]) = (random.i32(50..900), random.i32(50..900), [[20, 2500], [2500, 20]][id % 2]);
            let (x, y) = if width < height { (x, random.i32(-100..120)) } else { (random.i32(-100..120), y) };
            format!(r#"<object id="{id}" x="{x}" y="{y}" width="{width}" height="{height}"/>"#)
        };
        let walls: String = (3..5).map(&mut build_wall).collect();
        let attributes = format!(r#"orientation="{grid} width="170" height="150""#);
        game.write("m.tmx", build_walled_map(&attributes, &walls, (1100, 1100)));
        let (project, map) = (game.open_project(), std::sync::Arc::new(game.load_map("m.tmx")));
        let walker = tilewright::project::Walker::new(&project.config, &map, (24.0, 24.0).into());
        let (mut pending, mut visited) = (vec![walker.cell()], std::collections::HashSet::new());
        while let Some(cell) = pending.pop() {
            pending.extend(map.grid.neighbors(cell).filter(|next| !walker.is_blocked(*next) && visited.insert(*next)));
        }
        let is_reachable = visited.contains(&map.grid.cell_at((1108.0, 1108.0).into()));
        assert_eq!(game.list_problems().is_empty(), is_reachable, "{grid} {walls}");
        outcomes.insert(is_reachable);
    }
    assert_eq!(outcomes.len(), 2);
}

#[test]
fn many_broken_exits_and_duplicate_spawns_are_all_reported() {
    const COUNT: usize = 15_000;
    let game = GameFixture::new();
    let objects = (0..COUNT).flat_map(|index| {
        let broken_exit = format_object("exit", "", 0, 0, &[&format!("spawn=door{index}x")]);
        [format_spawn(&format!("spawn{}", index / 2), 1, 1), broken_exit]
    });
    game.write_map("m.tmx", FLOOR_ROWS, &objects.collect::<Vec<_>>());
    let codes = list_codes(&game);
    let count_code = |expected| codes.iter().filter(|code| *code == expected).count();
    assert_eq!((count_code("broken-exit"), count_code("duplicate-spawn")), (COUNT, COUNT / 2));
}

#[cfg(unix)]
#[test]
fn directories_that_link_to_each_other_are_visited_once() {
    let (game, outside) = (GameFixture::new(), GameFixture::new());
    for fixture in [&game, &outside] {
        for source in 0..11 {
            fixture.write(&format!("d{source}/notes.txt"), "");
            for target in (0..11).filter(|target| *target != source) {
                std::os::unix::fs::symlink(format!("../d{target}"), fixture.path(&format!("d{source}/link{target}")))
                    .unwrap();
            }
        }
    }
    std::os::unix::fs::symlink(outside.path("d0"), game.path("shared")).unwrap();
    game.write("d5/broken.tmx", "<map");
    outside.write("d7/other.tmx", "<map");
    let files: Vec<_> =
        game.run_check(".").iter().map(|problem| problem.split(':').next().unwrap().to_owned()).collect();
    assert_eq!(files, ["d5/broken.tmx", "shared/link7/other.tmx"]);
}

#[cfg(unix)]
#[test]
fn exit_resolution_terminates_on_symlink_cycle() {
    let game = GameFixture::new();
    ["a", "b"].into_iter().for_each(|name| std::os::unix::fs::symlink(".", game.path(name)).unwrap());
    game.write_map(
        "m.tmx",
        FLOOR_ROWS,
        &[format_spawn("s", 1, 1), format_exit("a/m.tmx", "s", 0, 0), format_exit("b/m.tmx", "s", 2, 0)],
    );
    assert_eq!(game.run_check("."), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn large_unrelated_files_are_not_loaded() {
    let game = GameFixture::with_two_maps();
    for (name, head) in
        [("a.json", ""), ("b.xml", "<log>"), ("c.ini", ""), ("d.db", "SQLite format 3\0"), ("e.json", "{")]
    {
        game.write(name, head);
        std::fs::File::options().write(true).open(game.path(name)).unwrap().set_len(400 << 20).unwrap();
    }
    let script = format!("ulimit -d 300000; RAYON_NUM_THREADS=2 exec '{}' check .", env!("CARGO_BIN_EXE_tilewright"));
    let output = std::process::Command::new("sh").args(["-c", &script]).current_dir(game.path("")).output().unwrap();
    assert_eq!(crate::common::stderr_text(&output), "0 errors and 0 warnings in 2 maps\n");
}
