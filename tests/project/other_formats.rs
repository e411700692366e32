//! Checks and renames of closed Orx, Map3, SQLite level and spriteset files.

use crate::{common, fixture::GameFixture};

fn read_text(
    snapshot: &std::collections::BTreeMap<std::path::PathBuf, Vec<u8>>,
    game: &GameFixture,
    name: &str,
) -> String {
    String::from_utf8_lossy(&snapshot[&game.path(name)]).into_owned()
}

#[test]
fn missing_files_are_reported_and_redirected() {
    for name in ["room.ini", "room.map3", "s.spriteset"] {
        let game = GameFixture::from_case("safety/sprites");
        let before = game.read_text(name);
        game.replace_text(name, "tiles.png", "old/tiles.png");
        assert_eq!(game.run_check("."), [format!("{name}: missing-file: the image old/tiles.png does not exist")]);
        game.apply(
            game.open_project().redirect_references(&game.path("old/tiles.png"), &game.path("tiles.png")).unwrap(),
        );
        assert_eq!(game.read_text(name), before);
    }
    let game = GameFixture::from_case("safety/orx-include");
    game.replace_text("room.ini", "@shared.ini@", "@shared.ini@\n@gone.ini@");
    assert_eq!(game.run_check("."), ["room.ini: missing-file: the include gone.ini does not exist"]);
}

#[test]
fn unrelated_ini_files_and_databases_are_ignored() {
    let game = GameFixture::from_case("safety/orx-include");
    game.write("settings.ini", "[Video\nMap = 1\n").write("binary.ini", [0xff, 0, 1]).write("Thumbs.db", "junk");
    game.write("main.ini", "@room.ini@\n[Display]\nTitle = Game\n");
    rusqlite::Connection::open(game.path("saves.db"))
        .unwrap()
        .execute_batch("PRAGMA journal_mode = wal; CREATE TABLE saves(a)")
        .unwrap();
    let before = game.read_all_files();
    assert_eq!(game.run_check("."), [""; 0]);
    assert_eq!(
        game.open_project().maps().map(|(path, _)| path.to_owned()).collect::<Vec<_>>(),
        [game.path("room.ini")]
    );
    assert!(game.read_all_files() == before);
}

#[test]
fn textures_are_renamed_inside_includes_and_resource_directories() {
    let game = GameFixture::from_case("safety/orx-include");
    let before = game.read_all_files();
    game.rename(&game.file_target("tiles.png"), "art/sheet.png");
    assert_eq!(game.read_text("room.ini"), read_text(&before, &game, "room.ini"));
    assert_eq!(
        game.read_text("shared.ini"),
        read_text(&before, &game, "shared.ini").replace("tiles.png", "art/sheet.png")
    );

    game.replace_text("shared.ini", "art/sheet.png", "sheet.png ; the atlas");
    game.write("room.ini", format!("[Resource]\nTexture = other # art\n{}", game.read_text("room.ini")));
    let before = game.read_all_files();
    game.rename(&game.file_target("art"), "images");
    game.rename(&game.file_target("images/sheet.png"), "images/a#1.png");
    assert_eq!(game.read_text("room.ini"), read_text(&before, &game, "room.ini").replace("# art", "# images"));
    assert_eq!(
        game.read_text("shared.ini"),
        read_text(&before, &game, "shared.ini").replace("sheet.png", "\"a#1.png\"")
    );
    assert_eq!(game.run_check("."), [""; 0]);
}

#[test]
fn moved_files_keep_everything_but_their_paths() {
    let game = GameFixture::from_case("safety/sprites");
    common::assert_succeeds(&game.path(""), &["convert", "room.map3", "room.db", "--lossy"]);
    rusqlite::Connection::open(game.path("room.db")).unwrap().execute_batch("CREATE TABLE saves(a)").unwrap();
    game.replace_text("s.spriteset", "<sprite ", "<!-- mine --><sprite ");
    let before = game.read_all_files();
    for name in ["room.ini", "room.map3", "s.spriteset"] {
        let transaction = game.rename(&game.file_target(name), &format!("sub/{name}"));
        assert_eq!(
            game.read_text(&format!("sub/{name}")),
            read_text(&before, &game, name).replace("tiles.png", "../tiles.png")
        );
        assert_eq!(transaction.notes.len(), usize::from(name == "s.spriteset"), "its TSX is left behind");
    }
    game.rename(&game.file_target("room.db"), "sub/room.db");
    assert!(rusqlite::Connection::open(game.path("sub/room.db")).unwrap().prepare("SELECT a FROM saves").is_ok());
    let level = game.load_map("sub/room.db");
    assert_eq!(level.images().next().and_then(|image| image.file()).unwrap().path(), game.path("tiles.png"));
    assert_eq!(game.run_check("."), [""; 0]);
}

#[test]
fn ldtk_project_using_renamed_image_is_unwritable() {
    let game = GameFixture::new();
    game.write("a.ldtk", r#"{"relPath": "tiles.png"}"#).write("b.ldtk", r#"{"relPath": "other-tiles.png"}"#);
    let transaction = game.rename(&game.file_target("tiles.png"), "sheet.png");
    assert_eq!(transaction.unwritable.iter().map(|error| &error.file).collect::<Vec<_>>(), [&game.path("a.ldtk")]);
}

#[test]
fn level_with_pending_journal_is_not_moved() {
    let game = GameFixture::from_case("safety/sprites");
    common::assert_succeeds(&game.path(""), &["convert", "room.map3", "room.db", "--lossy"]);
    game.write("room.db-wal", "pending");
    let error = game.open_project().rename(&game.file_target("room.db"), "hall.db").unwrap_err();
    assert!(error.to_string().contains("room.db has pending changes"), "{error}");
}
