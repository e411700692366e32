//! A command replaces no input, no dependency of one, and no file that it did not write.

use crate::{Case, assert_contains, common::*};

const TILESET: &str = r#"<tileset name="t" tilewidth="8" tileheight="8"><image source="tiles.png"/></tileset>"#;

fn build_map(body: &str) -> String {
    format!(r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">{body}</map>"#)
}

#[test]
fn rejects_output_that_is_a_tileset_image() {
    let case = Case::new("safety/overwrite");
    for command in [
        "render m.tmx tiles.png",
        "render m.tmx tiles.png --force",
        "convert m.tmx ./sub/../tiles.png",
        "--export-map json m.tmx tiles.png",
    ] {
        case.assert_rejected(command, &["tiles.png", "an image of the input"]);
    }
    case.assert_rejected("convert tiles.png tiles.png --tile-size 8", &["tiles.png", "an input"]);
}

#[test]
fn rejects_output_that_is_an_indirect_dependency() {
    let case = Case::new("safety/overwrite");
    case.write("t.tsx", TILESET);
    case.run("convert t.tsx t.json");
    case.write("o.xml", r#"<template><tileset firstgid="1" source="t.json"/><object gid="1"/></template>"#);
    case.write("a.tmx", build_map(r#"<objectgroup><object id="1" template="o.xml"/></objectgroup>"#));
    case.assert_rejected("convert a.tmx o.xml --detach-templates --force", &["a template of the input"]);
    case.assert_rejected("convert a.tmx t.json --force", &["a tileset of the input"]);
    case.assert_rejected("render a.tmx tiles.png --force", &["an image of the input"]);

    case.write("frame1.png", read_bytes(&case.path("tiles.png")));
    case.write("b.tmx", build_map(r#"<imagelayer><image source="frame1.png"/></imagelayer>"#));
    case.assert_rejected("render b.tmx frame.png --frames 2", &["frame1.png", "an image of the input"]);
}

#[test]
fn rejects_output_that_is_an_include_or_a_rule_map() {
    let case = Case::new("safety/orx-include");
    case.assert_rejected("convert room.ini shared.ini --lossy --force", &["shared.ini", "an input"]);
    let case = Case::new("compatibility");
    let command = "automap automap/map.tmx --rules automap/plain.tmx --output automap/plain.tmx";
    case.assert_rejected(command, &["plain.tmx", "an input"]);
}

#[test]
fn rejects_replacing_the_input_with_another_format() {
    let case = Case::new("safety/overwrite");
    case.assert_rejected("--export-map lua m.tmx m.tmx", &["m.tmx", "an input"]);
}

#[cfg(unix)]
#[test]
fn recognizes_dependencies_through_links() {
    let case = Case::new("safety/overwrite");
    std::os::unix::fs::symlink("tiles.png", case.path("soft.png")).unwrap();
    std::fs::hard_link(case.path("tiles.png"), case.path("hard.png")).unwrap();
    std::os::unix::fs::symlink("m.tmx", case.path("m.tmj")).unwrap();
    case.assert_rejected("render m.tmx soft.png", &["an image of the input"]);
    case.assert_rejected("render m.tmx hard.png", &["an image of the input"]);
    case.assert_rejected("convert m.tmx m.tmj", &["an input"]);
}

#[test]
fn unrelated_files_are_replaced_only_with_force() {
    let case = Case::new("safety/overwrite");
    let files = [
        ("package.json", r#"{"name": "game"}"#),
        ("layout.xml", "<layout/>"),
        ("main.lua", "function love.load() end"),
        ("game.ini", "[Display]\nTitle = Game"),
        ("notes.db", "not a database"),
    ];
    for (name, content) in files {
        case.write(name, content);
        case.assert_rejected(&format!("convert m.tmx {name} --lossy"), &[name, "--force"]);
        case.assert_rejected(&format!("--export-map m.tmx {name}"), &[name, "--force"]);
        case.run(&format!("convert m.tmx {name} --lossy --force"));
        assert_ne!(case.read(name), content);
    }
    case.write("t.tsx", TILESET);
    for (name, content) in [("App.tsx", "export const App = () => <div/>;"), ("game.h", "int main(void);")] {
        case.write(name, content);
        case.assert_rejected(&format!("convert t.tsx {name} --lossy"), &[name, "--force"]);
    }
}

#[test]
fn orx_map_with_other_sections_is_not_a_previous_export() {
    let case = Case::new("safety/overwrite");
    case.run("convert m.tmx game.ini --lossy");
    case.write("game.ini", case.read("game.ini") + "\n[Display]\nTitle = Game\n");
    case.assert_rejected("convert m.tmx game.ini --lossy", &["game.ini", "--force"]);
}

#[test]
fn image_of_another_map_is_replaced_only_with_force() {
    let case = Case::new("safety/overwrite");
    case.write("empty.tmx", build_map(""));
    case.assert_rejected("render empty.tmx tiles.png", &["tiles.png", "an image of", "m.tmx"]);
}

#[test]
fn target_of_a_file_property_is_replaced_only_with_force() {
    let case = Case::new("safety/overwrite");
    case.write("a.tmx", build_map(r#"<properties><property name="next" type="file" value="m.tmx"/></properties>"#));
    case.assert_rejected("convert a.tmx m.tmx", &["m.tmx", "file property"]);
}

#[test]
fn previous_outputs_are_replaced() {
    let case = Case::new("safety/overwrite");
    let names = ["o.tmx", "o.xml", "o.tmj", "o.json", "o.lua", "o.ini", "o.map3", "o.db", "o.png"];
    let export_all = || names.map(|name| case.run(&format!("convert m.tmx {name} --lossy")));
    export_all();
    let before = names.map(|name| read_bytes(&case.path(name)));
    case.replace("m.tmx", "1,2", "3,4");
    export_all();
    for (name, before) in names.into_iter().zip(before) {
        assert_ne!(read_bytes(&case.path(name)), before, "{name}");
    }
    case.run("render m.tmx o.png --scale 2");
}

#[test]
fn layer_csv_replaces_only_a_previous_export() {
    let case = Case::new("safety/overwrite");
    case.assert_rejected("convert m.tmx m.csv", &["m_Ground.csv", "--force"]);
    case.run("convert m.tmx m.csv --force");
    case.replace("m.tmx", "1,2", "3,4");
    assert_eq!(case.run("convert m.tmx m.csv"), "");
    assert_eq!(case.read("m_Ground.csv"), "2,3\n");
}

#[cfg(unix)]
#[test]
fn hard_links_stay_linked() {
    let case = Case::new("safety/overwrite");
    std::fs::hard_link(case.path("m.tmx"), case.path("link.tmx")).unwrap();
    let paths = list_files(case.directory());
    for (encoding, expected) in [("zlib", "compression=\"zlib\""), ("csv", "encoding=\"csv\"")] {
        case.run(&format!("convert m.tmx m.tmx --encoding {encoding}"));
        assert_contains(&case.read("link.tmx"), &[expected]);
        assert!(case.read("link.tmx") == case.read("m.tmx") && case.read("m.tmx").ends_with("</map>\n"));
    }
    assert_eq!(list_files(case.directory()), paths);
}

#[cfg(unix)]
#[test]
fn file_size_limit_is_reported() {
    let case = Case::new("safety/overwrite");
    let before = case.snapshot_files();
    let output = std::process::Command::new("sh")
        .args(["-c", "ulimit -f 1; exec \"$0\" render m.tmx big.bmp --scale 20", env!("CARGO_BIN_EXE_tilewright")])
        .current_dir(case.directory())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_contains(&stderr_text(&output), &["big.bmp", "file size limit"]);
    assert!(case.snapshot_files() == before);
}

#[cfg(feature = "gui")]
#[test]
fn stale_temporary_files_are_removed() {
    let case = Case::new("safety/overwrite");
    let names = [".tilewright-aB3xYz", ".tilewright-0inUse", ".tilewright-backup"];
    names.iter().for_each(|name| case.write(name, "<map"));
    let in_use = std::fs::File::open(case.path(names[1])).unwrap();
    in_use.lock().unwrap();
    case.open_editor("m.tmx");
    assert_eq!(names.map(|name| case.path(name).exists()), [false, true, true]);

    drop(in_use);
    case.run("convert m.tmx m.tmj");
    assert!(!case.path(names[1]).exists());
}

#[test]
fn unreferenced_image_is_replaced_only_with_force() {
    let case = Case::new("safety/overwrite");
    case.write("title.png", read_bytes(&case.path("tiles.png")));
    case.assert_rejected("render m.tmx title.png", &["title.png", "32 x 16 pixels", "--force"]);

    case.run("render m.tmx art.png");
    std::fs::rename(case.path("art.png"), case.path("sheet.png")).unwrap();
    case.write("t.tsx", TILESET.replace("tiles.png", "sheet.png"));
    case.replace("m.tmx", "1,2", "3,4");
    case.assert_rejected("render m.tmx sheet.png", &["an image of", "t.tsx"]);
}

#[test]
fn file_of_the_same_format_from_elsewhere_is_backed_up() {
    let case = Case::new("safety/overwrite");
    case.run("convert m.tmx edited.json");
    case.replace("edited.json", "\"layers\"", "\"waves\": 3, \"layers\"");
    case.write("level2.tmx", build_map(""));
    case.write("m_Ground.csv", "1,2,3\n");
    for (output, replaced) in [("level2.tmx", "level2.tmx"), ("edited.json", "edited.json"), ("m.csv", "m_Ground.csv")]
    {
        let (old_content, message) = (case.read(replaced), case.run(&format!("convert m.tmx {output}")));
        assert_contains(&message, &["replaced", replaced]);
        let (_, backup) = message.trim_end().split_once("its old content is in ").unwrap();
        assert_eq!(read_text(backup.as_ref()), old_content);
    }
}
