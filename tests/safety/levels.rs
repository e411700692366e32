//! SQLite levels that share their database with a game.

use rusqlite::Connection;

use crate::{Case, common::*};

const EDIT_LEVEL: &str = "automap game.level --rules automap/plain.tmx";

fn create_level() -> Case {
    let case = Case::new("compatibility");
    case.run("convert sqlite-source.tmx game.level --lossy");
    case
}

fn execute(case: &Case, sql: &str) -> Connection {
    let connection = Connection::open(case.path("game.level")).unwrap();
    connection.execute_batch(sql).unwrap();
    connection
}

fn query_text(case: &Case, sql: &str) -> String {
    execute(case, "").query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn export_keeps_other_tables() {
    let case = Case::new("compatibility");
    execute(
        &case,
        "CREATE TABLE saves(a); INSERT INTO saves VALUES ('slot 1'); CREATE VIEW latest AS SELECT a FROM saves",
    );
    for (source, width) in [("sqlite-source.tmx", "2"), ("sqlite-large.tmx", "32")] {
        case.run(&format!("convert {source} game.level --lossy"));
        assert_eq!(query_text(&case, "SELECT a FROM latest"), "slot 1");
        assert_eq!(query_text(&case, "SELECT group_concat(map_width) FROM level"), width);
    }
}

#[test]
fn export_rejects_a_database_whose_rows_it_would_destroy() {
    let case = Case::new("compatibility");
    execute(&case, "CREATE TABLE level(number, experience); INSERT INTO level VALUES (1, 100)");
    case.assert_rejected("convert sqlite-source.tmx game.level --lossy", &["other data than a level"]);

    let case = create_level();
    execute(&case, "INSERT INTO level(level_id, level_name) VALUES (2, 'second')");
    case.assert_rejected("convert sqlite-large.tmx game.level --lossy", &["2 levels"]);
}

#[test]
fn hot_journal_is_rejected() {
    let case = create_level();
    let writer = execute(
        &case,
        "CREATE TABLE score(value);
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400) INSERT INTO score SELECT zeroblob(500) FROM n;
         PRAGMA cache_size = 1; BEGIN; UPDATE level SET level_name = 'uncommitted'; UPDATE score SET value = zeroblob(900)",
    );
    // The files that a crash of the writer would leave.
    case.write("crashed.level", read_bytes(&case.path("game.level")));
    case.write("crashed.level-journal", read_bytes(&case.path("game.level-journal")));
    drop(writer);
    case.assert_rejected("convert crashed.level out.tmx --lossy", &["crashed.level", "-journal"]);
    case.assert_rejected("convert sqlite-large.tmx crashed.level --lossy --force", &["crashed.level", "-journal"]);
}

#[test]
fn journal_of_a_committed_transaction_is_ignored() {
    let case = create_level();
    execute(&case, "PRAGMA journal_mode = PERSIST; CREATE TABLE score(value)");
    assert!(case.path("game.level-journal").exists());
    case.run(EDIT_LEVEL);
}

#[cfg(unix)]
#[test]
fn pending_wal_is_rejected_through_a_symlink() {
    let case = create_level();
    std::os::unix::fs::symlink("game.level", case.path("link.level")).unwrap();
    let _writer = execute(&case, "PRAGMA journal_mode = WAL; UPDATE level SET level_name = 'pending'");
    case.assert_rejected(EDIT_LEVEL, &["-wal"]);
    case.assert_rejected(&EDIT_LEVEL.replace("game", "link"), &["-wal"]);
    case.assert_rejected("convert sqlite-large.tmx link.level --lossy", &["-wal"]);
}

#[test]
fn save_keeps_the_journal_mode() {
    let case = create_level();
    execute(&case, "PRAGMA journal_mode = WAL");
    for command in [EDIT_LEVEL, "convert sqlite-large.tmx game.level --lossy"] {
        let before = read_bytes(&case.path("game.level"));
        case.run(command);
        assert_ne!(read_bytes(&case.path("game.level")), before);
        assert_eq!(query_text(&case, "PRAGMA journal_mode"), "wal");
        assert_eq!(query_text(&case, "PRAGMA integrity_check"), "ok");
    }
}

#[cfg(feature = "gui")]
#[test]
fn deleted_objects_leave_no_text_in_the_file() {
    let case = Case::new("compatibility");
    let objects: String = (1..300).map(|id| format!(r#"<object id="{id}" name="secret {id}" x="1" y="1"/>"#)).collect();
    case.replace(
        "sqlite-source.tmx",
        "</map>",
        &format!(r#"<objectgroup name="Things">{objects}</objectgroup></map>"#),
    );
    case.run("convert sqlite-source.tmx game.level --lossy");
    assert!(case.read("game.level").contains("secret"));
    let mut driver = case.open_editor("game.level");
    driver.click("Layer Things");
    ["Ctrl+A", "Delete", "Ctrl+S"].into_iter().for_each(|key| driver.press_keys(key));
    assert!(driver.objects().is_empty() && !case.read("game.level").contains("secret"));
}

#[test]
fn background_of_several_bands_equals_the_render() {
    let case = Case::new("compatibility");
    let gids = Vec::from_iter((0..3 * 90).map(|index| (1 + index * 7 % 11 % 4).to_string())).join(",");
    let layer = format!(r#"<layer name="L" width="3" height="90"><data encoding="csv">{gids}</data></layer>"#);
    case.write(
        "tall.tmx",
        format!(
            r##"<map orientation="orthogonal" width="3" height="90" tilewidth="7" tileheight="7" backgroundcolor="#000000">
            <tileset firstgid="1" source="tiles.tsx"/>{layer}</map>"##
        ),
    );
    case.run("convert tall.tmx game.level --lossy");
    case.run("render tall.tmx tall.png");
    let bmp: Vec<u8> =
        execute(&case, "").query_row("SELECT level_background FROM level", [], |row| row.get(0)).unwrap();
    assert!(image::load_from_memory(&bmp).unwrap().to_rgb8() == image::open(case.path("tall.png")).unwrap().to_rgb8());
}

#[test]
fn export_and_save_keep_columns_that_the_game_added() {
    let case = Case::new("compatibility");
    let properties = r#"<properties><property name="db.weather" value="rain"/></properties><layer"#;
    case.write("rain.tmx", case.read("sqlite-source.tmx").replace("<layer", properties));
    case.run("convert rain.tmx game.level --lossy");
    let connection = Connection::open(case.path("game.level")).unwrap();
    connection.execute_batch("ALTER TABLE level ADD COLUMN music; UPDATE level SET music = 'x.ogg'").unwrap();
    drop(connection);
    for command in
        ["convert sqlite-source.tmx game.level --lossy", EDIT_LEVEL, "convert sqlite-large.tmx game.level --lossy"]
    {
        case.run(command);
        assert_eq!(query_text(&case, "SELECT music || ' ' || typeof(weather) FROM level"), "x.ogg null");
    }
}
