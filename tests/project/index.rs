//! The index tracks the disk and the open documents.

use std::{collections::BTreeMap, sync::Arc};

use tilewright::{
    formats::Content,
    project::{self, CompletionIndex, Config, LiveProject},
};

use crate::fixture::{FLOOR_ROWS, GameFixture, format_exit, format_spawn};

#[test]
fn incremental_refresh_matches_full_index() {
    let (game, mut random) = (GameFixture::with_two_maps(), fastrand::Rng::with_seed(7));
    let (mut project, tileset) = (game.open_project(), game.read_text("tiles.tsx"));
    let names = ["town.tmx", "under/cave.tmx", "under/deep/pit.tmx", "tiles.tsx", "tilewright.toml"];
    for _ in 0..60 {
        let name = names[random.usize(..names.len())];
        let mut random_spawn_name = || ["gate", "mouth"][random.usize(..2)];
        let objects = [
            format_spawn(random_spawn_name(), 1, 1),
            format_exit("../town.tmx", random_spawn_name(), 0, 0),
            format_exit("under/cave.tmx", random_spawn_name(), 4, 0),
        ];
        match name {
            _ if random.u8(..3) == 0 => drop(std::fs::remove_file(game.path(name))),
            "tiles.tsx" => drop(game.write(name, &tileset)),
            "tilewright.toml" => drop(game.write(name, "[solid]\nproperty = \"solid\"")),
            _ => drop(game.write_map(name, &["..#..", ".?#.."], &objects)),
        }
        project.refresh(&[game.path(name)]);
        assert_eq!(project::check_project(&project), project::check_project(&game.open_project()), "after {name}");
    }
}

#[test]
fn only_changed_files_are_read_again() {
    let game = GameFixture::with_two_maps();
    let (before, cave) = (game.open_project(), game.path("under/cave.tmx"));
    let mut after = before.clone();
    after.refresh(&[game.path("town.tmx")]);
    assert!(Arc::ptr_eq(before.summary(&cave).unwrap(), after.summary(&cave).unwrap()));
}

#[test]
fn live_index_tracks_disk_and_unsaved_edits() {
    let game = GameFixture::with_two_maps();
    let (sender, receiver) = std::sync::mpsc::channel();
    let live =
        LiveProject::start(Config::find(&game.path("")), BTreeMap::new(), move || sender.send(()).unwrap_or_default());
    assert_eq!(live.wait_until_idle().problems, []);

    let mut town = game.load_map("town.tmx");
    town.edit_objects(|object| object.name() == "gate", |object| object.name = Some("arch".into()));
    live.set_open_documents([(game.path("town.tmx"), Content::Map(Arc::new(town)))].into());
    assert_eq!(live.wait_until_idle().problems[0].location.file, game.path("under/cave.tmx"));
    live.set_open_documents(BTreeMap::new());
    assert_eq!(live.wait_until_idle().problems, []);

    game.write_map("under/pit.tmx", FLOOR_ROWS, &[]);
    while live.snapshot().project.maps().count() < 3 {
        // The timeout only keeps a failure from hanging the test.
        receiver.recv_timeout(std::time::Duration::from_secs(120)).expect("the new map is noticed");
    }
}

#[test]
fn fuzzy_filter_finds_files_and_completions_sort_by_usage() {
    let project = GameFixture::with_two_maps().open_project();
    let names = project.files().map(|(path, _)| project.config.display_path(path));
    assert_eq!(project::filter_fuzzy("ucv", names, |name| name), ["under/cave.tmx"]);
    let completions = CompletionIndex::new(&project);
    assert_eq!(
        (completions.property_names("exit"), completions.values("spawn")),
        (vec!["map", "spawn", "solid"], vec!["gate", "mouth"])
    );
}

#[test]
fn indexing_reports_progress_and_stops_when_cancelled() {
    let game = GameFixture::with_two_maps();
    let index =
        |progress| project::Project::index_with_progress(Config::find(&game.path("")), BTreeMap::new(), progress);
    let [active, cancelled] = [(); 2].map(|()| project::IndexProgress::default());
    assert_eq!(index(&active).files().count() as u64, active.files_read());
    cancelled.cancel();
    assert_eq!((index(&cancelled).files().count(), cancelled.files_read()), (0, 0));
}
