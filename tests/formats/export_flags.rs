//! Tiled's export flags, and the Lua and CSV that they write.

use crate::{common::*, support::*};

const MAP: &str = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
 <tileset firstgid="5" source="set.tsx"/>
 <layer id="1" name="Ground" width="2" height="1"><data encoding="csv">
6,2147483655
</data></layer>
 <objectgroup id="2" name="Things">
  <object id="1" gid="5" x="1" y="8"><properties><property name="say" value="a  &quot;b&quot; ]]\"/></properties></object>
  <object id="2" template="door.tx" x="2" y="3"/>
 </objectgroup>
</map>"#;

fn create_game_files() -> Cases {
    let cases = Cases::new();
    cases.write("in.tmx", MAP);
    cases.write("door.tx", r#"<template><object name="door" width="4" height="4"/></template>"#);
    let tiles = r#"<tile id="0" type="bat"><properties><property name="life" type="int" value="3"/></properties></tile>
        <tile id="1"><properties><property name="name" value="a,b"/></properties></tile>"#;
    cases.write(
        "set.tsx",
        format!(r#"<tileset name="set" tilewidth="8" tileheight="8"><image source="props.png"/>{tiles}</tileset>"#),
    );
    cases
}

#[test]
fn export_map_accepts_losses_and_convert_requires_lossy() {
    let cases = create_game_files();
    let rejected = run_tilewright(cases.directory(), &["convert", "in.tmx", "out.csv"]);
    assert!(rejected.status.code() == Some(1) && !cases.path("out.csv").exists());
    let written = run_tilewright(cases.directory(), &["--export-map", "csv", "in.tmx", "out.txt"]);
    assert!(written.status.success());
    [rejected, written]
        .iter()
        .for_each(|output| assert_contains_all(&stderr_text(output), &["\"Things\"", "\"life\" of tile 0"]));
    assert_eq!(cases.read_text("out.txt"), "\"a,b\",-2147483646\n");
}

#[test]
fn csv_export_writes_one_file_per_layer() {
    let cases = Cases::new();
    cases.write(
        "in.tmx",
        MAP.replace(
            "<objectgroup",
            r#"<group name="a/b"><layer name="Top" width="2" height="1"/></group><objectgroup"#,
        ),
    );
    assert_succeeds(cases.directory(), &["--export-map", "in.tmx", "out.csv"]);
    assert_eq!([cases.read_text("out_Ground.csv"), cases.read_text("out_a_b_Top.csv")], ["1,-2147483646\n", "-1,-1\n"]);
    assert!(!cases.path("out.csv").exists());
}

#[test]
fn flags_inline_tilesets_templates_and_classes() {
    let cases = create_game_files();
    let class = r#"{"id": 1, "name": "bat", "type": "class", "members": [{"name": "life", "type": "int", "value": 1}, {"name": "speed", "type": "float", "value": 2.5}]}"#;
    cases.write("game.tiled-project", format!(r#"{{"propertyTypes": [{class}]}}"#));
    let flags = "--project game.tiled-project --export-map json --embed-tilesets --detach-templates --resolve-types-and-properties in.tmx out";
    assert_succeeds(cases.directory(), &Vec::from_iter(flags.split(' ')));
    let map = read_json(&cases.path("out"));
    let json_paths =
        ["tilesets.0.image", "layers.1.objects.1.name", "layers.1.objects.1.template", "layers.1.objects.0.type"];
    assert_eq!(
        json_paths.map(|path| json_at(&map, path).as_str()),
        [Some("props.png"), Some("door"), None, Some("bat")]
    );
    assert_eq!(
        [0, 2].map(|index| json_at(&map, &format!("layers.1.objects.0.properties.{index}.value")).as_f64()),
        [Some(3.0), Some(2.5)]
    );
}

#[test]
fn minimize_preserves_content() {
    let cases = create_game_files();
    for name in ["small.tmx", "small.tmj", "small.lua"] {
        assert_succeeds(cases.directory(), &["--export-map", "--minimize", "in.tmx", name]);
        assert!(!cases.read_text(name).contains('\n'), "{name}");
    }
    let expected = to_canonical_xml(&cases.load_map("in.tmx"), cases.directory());
    ["small.tmx", "small.tmj"]
        .iter()
        .for_each(|name| assert_eq!(to_canonical_xml(&cases.load_map(name), cases.directory()), expected));
    assert_contains_all(
        &cases.read_text("small.lua"),
        &["return{version=", "firstgid=1,", "data={2,2147483651}", r#"["say"]="a  \"b\" ]]\\""#, "name=\"door\""],
    );
}

#[test]
fn export_formats_are_listed_and_usage_errors_exit_with_2() {
    let cases = create_game_files();
    let run = |command_line: &str| run_tilewright(cases.directory(), &Vec::from_iter(command_line.split(' ')));
    assert_contains_all(
        &String::from_utf8_lossy(&run("--export-formats").stdout),
        &["Map export formats:\n", " lua\n", " map3\n", " tsx\n"],
    );
    let command_lines = [
        "--export-tileset set.tsx set.lua",
        "--export-map set.tsx out.lua",
        "--export-map yy in.tmx out",
        "--export-map in.tmx",
    ];
    assert_eq!(command_lines.map(|command_line| run(command_line).status.code()), [Some(0), Some(1), Some(1), Some(2)]);
}

#[test]
fn image_converts_to_map_that_renders_identically() {
    let directory = copy_to_temp_dir("assets/sample");
    assert_succeeds(directory.path(), &["render", "village.tmx", "village.png"]);
    assert_contains_all(
        &stderr_text(&run_tilewright(directory.path(), &["convert", "village.png", "cut.tmx"])),
        &["--tile-size"],
    );
    assert_succeeds(directory.path(), &["convert", "village.png", "cut.tmx", "--tile-size", "16"]);
    assert_succeeds(directory.path(), &["render", "cut.tmx", "cut.png"]);
    assert_eq!(read_bytes(&directory.path().join("cut.png")), read_bytes(&directory.path().join("village.png")));
    assert_contains_all(&read_text(&directory.path().join("cut.tmx")), &["source=\"cut-village.png\""]);
}
