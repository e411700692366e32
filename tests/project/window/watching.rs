//! The problem count follows changes that other programs make on disk.

use std::{
    fs,
    io::Write,
    sync::atomic::{AtomicBool, Ordering},
};

use crate::{
    driver::UiTestDriver,
    fixture::{FLOOR_ROWS, GameFixture, format_exit, format_object, format_spawn},
};

/// The project is `watch`, and indexes `watch/maps`.
fn open_project(game: &GameFixture) -> UiTestDriver {
    let mut driver = UiTestDriver::start_with_file(&game.path(""), "watch");
    driver.wait_for_index();
    assert!(driver.has_label("No problems"));
    driver
}

#[track_caller]
fn wait_for_problems(driver: &mut UiTestDriver, expected: &[&str]) {
    driver.wait_until(|driver| {
        let problems = &driver.editor().projects.snapshot().expect("a project is open").problems;
        problems.iter().map(|problem| problem.code.to_string()).eq(expected.iter().copied())
    });
}

fn rename_path(game: &GameFixture, from: &str, to: &str) {
    fs::rename(game.path(from), game.path(to)).expect("the path can be renamed");
}

#[test]
fn continuous_writes_do_not_delay_the_index() {
    for busy_file in ["watch/maps/game.log", "watch/maps/state.json"] {
        let game = GameFixture::from_case("compatibility");
        let (mut driver, is_done) = (open_project(&game), std::sync::Arc::new(AtomicBool::new(false)));
        let (mut file, stop) = (fs::File::create(game.path(busy_file)).unwrap(), is_done.clone());
        let writer = std::thread::spawn(move || {
            while !stop.load(Ordering::Relaxed) && file.write_all(b"tick\n").is_ok() {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        });
        game.write("watch/maps/broken.tmx", game.read_text("watch/broken.tmx"));
        driver.wait_until(|driver| driver.has_label("1 problem"));
        is_done.store(true, Ordering::Relaxed);
        writer.join().unwrap();
    }
}

#[test]
fn recreated_renamed_and_replaced_directories_are_watched() {
    let game = GameFixture::from_case("compatibility");
    let (mut driver, map) = (open_project(&game), game.read_text("watch/maps/a.tmx"));
    let map_count = |driver: &UiTestDriver| driver.editor().projects.project().unwrap().maps().count();
    let assert_watched = |driver: &mut UiTestDriver, name: &str| {
        game.write(name, "<map");
        wait_for_problems(driver, &["unreadable"]);
        fs::remove_file(game.path(name)).unwrap();
        wait_for_problems(driver, &[]);
    };
    fs::remove_dir_all(game.path("watch/maps")).unwrap();
    driver.wait_until(|driver| map_count(driver) == 0);
    game.write("watch/maps/a.tmx", &map);
    driver.wait_until(|driver| map_count(driver) == 1);
    assert_watched(&mut driver, "watch/maps/new/deep/b.tmx");

    rename_path(&game, "watch/maps/new", "watch/maps/renamed");
    driver.wait_for_index();
    assert_watched(&mut driver, "watch/maps/renamed/deep/b.tmx");

    game.write("checkout/game.tiled-project", game.read_text("watch/game.tiled-project"));
    game.write("checkout/maps/a.tmx", &map).write("checkout/maps/c.tmx", &map);
    rename_path(&game, "watch", "previous");
    rename_path(&game, "checkout", "watch");
    driver.wait_until(|driver| map_count(driver) == 2);
    assert_watched(&mut driver, "watch/maps/b.tmx");
}

#[test]
fn files_outside_the_indexed_directories_are_watched() {
    let game = GameFixture::new();
    game.write("watch/game.tiled-project", r#"{"folders": ["maps"]}"#).write("art/keep.txt", "");
    game.write_map("watch/maps/a.tmx", FLOOR_ROWS, &[format_exit("../../far/off/b.tmx", "s", 0, 0)]);
    game.write_map("far/off/b.tmx", FLOOR_ROWS, &[format_spawn("s", 1, 1)]);
    let mut driver = open_project(&game);
    rename_path(&game, "tiles.png", "art/tiles.png");
    wait_for_problems(&mut driver, &["missing-file"]);
    game.replace_text("tiles.tsx", "tiles.png", "art/tiles.png");
    wait_for_problems(&mut driver, &[]);
    rename_path(&game, "far", "near");
    wait_for_problems(&mut driver, &["broken-exit"]);
    rename_path(&game, "near", "far");
    wait_for_problems(&mut driver, &[]);
    game.write("far/off/b.tmx", "<map");
    wait_for_problems(&mut driver, &["unreadable"]);
    game.write_map("watch/maps/a.tmx", FLOOR_ROWS, &[]);
    wait_for_problems(&mut driver, &[]);
}

#[test]
fn configuration_and_object_types_files_are_watched() {
    let game = GameFixture::new();
    let project = r#"{"folders": ["maps"], "objectTypesFile": "data/types.xml"}"#;
    game.write("watch/game.tiled-project", project).write("watch/more/b.tmx", "<map");
    game.write_map("watch/maps/a.tmx", FLOOR_ROWS, &[format_object("bat", "", 0, 0, &["wings=two"])]);
    let mut driver = open_project(&game);
    let types = r#"<objecttypes><objecttype name="bat"><property name="wings" type="int"/></objecttype></objecttypes>"#;
    game.write("watch/data/types.xml", types);
    wait_for_problems(&mut driver, &["wrong-type"]);
    game.write("watch/data/types.xml", "<objecttypes");
    wait_for_problems(&mut driver, &["unreadable"]);
    fs::remove_file(game.path("watch/data/types.xml")).unwrap();
    game.write("watch/tilewright.toml", "[class.bat]\nname = { required = true }\n");
    wait_for_problems(&mut driver, &["bad-value"]);
    game.replace_text("watch/game.tiled-project", "maps", "more");
    wait_for_problems(&mut driver, &["unreadable"]);
    fs::remove_file(game.path("watch/more/b.tmx")).unwrap();
    wait_for_problems(&mut driver, &[]);
}

#[cfg(unix)]
#[test]
fn targets_of_symbolic_links_are_watched() {
    let game = GameFixture::from_case("compatibility");
    game.write("elsewhere/levels/keep.txt", "").write("elsewhere/b.tmx", game.read_text("watch/maps/a.tmx"));
    for name in ["levels", "b.tmx"] {
        std::os::unix::fs::symlink(game.path("elsewhere").join(name), game.path("watch/maps").join(name)).unwrap();
    }
    let mut driver = open_project(&game);
    game.write("elsewhere/levels/c.tmx", "<map");
    wait_for_problems(&mut driver, &["unreadable"]);
    game.write("elsewhere/b.tmx", "<map");
    wait_for_problems(&mut driver, &["unreadable"; 2]);
}

/// Every inotify watch of this process is listed in `/proc`, by inode.
#[cfg(target_os = "linux")]
#[test]
fn skipped_directories_use_no_watches() {
    use std::os::unix::fs::MetadataExt;
    let game = GameFixture::from_case("compatibility");
    game.write("watch/maps/.git/objects/a", "").write("watch/maps/node_modules/a", "");
    let _designer = open_project(&game);
    let entries = fs::read_dir("/proc/self/fdinfo").unwrap().flatten();
    let watches: String = entries.filter_map(|entry| fs::read_to_string(entry.path()).ok()).collect();
    let is_watched = |name| watches.contains(&format!(" ino:{:x} ", game.path(name).metadata().unwrap().ino()));
    assert_eq!(
        ["watch/maps", "watch/maps/.git/objects", "watch/maps/node_modules"].map(is_watched),
        [true, false, false]
    );
}

#[test]
fn project_is_not_reopened_automatically_after_indexing_crash() {
    use sha2::{Digest, Sha256};
    let game = GameFixture::from_case("compatibility");
    open_project(&game).quit();
    let markers = UiTestDriver::start(&game.path("")).editor().directories.data.join("indexing");
    assert_eq!(fs::read_dir(&markers).unwrap().count(), 0);
    let hash = Sha256::digest(game.path("watch").as_os_str().as_encoded_bytes());
    fs::write(markers.join(hash[..16].iter().map(|byte| format!("{byte:02x}")).collect::<String>()), "").unwrap();
    let mut driver = UiTestDriver::start(&game.path(""));
    assert!(!driver.editor().projects.is_open());
    driver.click("Open Project");
    driver.wait_for_index();
    assert!(driver.has_label("No problems"));
}
