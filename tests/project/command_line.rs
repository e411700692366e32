//! `tilewright check`.

use serde_json::{Value, json};

use crate::{common, fixture::GameFixture, game};

fn run_check(game: &GameFixture, paths: &[&str]) -> (Option<i32>, Vec<Value>) {
    let output = common::run_tilewright(&game.path(""), &[&["check", "--json"], paths].concat());
    let lines = String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(|line| serde_json::from_str(line).expect("each line is JSON"))
        .collect();
    (output.status.code(), lines)
}

#[test]
fn reports_file_line_and_code_in_xml_and_json() {
    let game = GameFixture::with_two_maps();
    assert_eq!(run_check(&game, &["."]), (Some(0), vec![]));
    game.replace_text("town.tmx", "mouth", "well");
    let message = r#"exit "out" leads to "well", but under/cave.tmx has no spawn of that name"#;
    let expected =
        json!({ "file": "town.tmx", "line": 7, "severity": "error", "code": "broken-exit", "message": message });
    assert_eq!(run_check(&game, &["town.tmx"]), (Some(1), vec![expected]));
    assert_eq!(run_check(&game, &["under"]), (Some(0), vec![]));

    common::assert_succeeds(&game.path(""), &["convert", "town.tmx", "copy.json"]);
    let line = run_check(&game, &["copy.json"]).1[0]["line"].as_u64().unwrap() as usize;
    let excerpt: String = game.read_text("copy.json").lines().skip(line - 1).take(5).collect();
    assert!(excerpt.contains("\"out\""), "{excerpt}");
}

#[test]
fn warnings_pass_but_bad_settings_and_missing_paths_fail() {
    let game = GameFixture::with_two_maps();
    game.replace_text("town.tmx", "value=\"mouth\"", "value=\"\"");
    let (status, lines) = run_check(&game, &["."]);
    assert_eq!((status, &lines[0]["severity"]), (Some(0), &json!("warning")));
    game.write("tilewright.toml", "\n[solid]\nlayer = 1\n");
    let (status, lines) = run_check(&game, &["town.tmx"]);
    assert_eq!((status, &lines[0]["file"], &lines[0]["line"]), (Some(1), &json!("tilewright.toml"), &json!(3)));
    assert_eq!((run_check(&game, &["absent"]).0, run_check(&game, &[]).0), (Some(1), Some(2)));
}

#[test]
fn counts_the_broken_exits_of_a_generated_game() {
    let game = GameFixture::new();
    let broken_count = game::generate_project(&game.path(""), 90, 3).unwrap();
    let (_, lines) = run_check(&game, &["."]);
    assert!(broken_count > 0 && lines.iter().all(|line| line["code"] == "broken-exit"), "{lines:?}");
    assert_eq!(lines.len(), broken_count);
}
