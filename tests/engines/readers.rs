//! Python's sqlite3, a C compiler, Lua and Tiled each read an export.

use crate::{common::*, run_program};

#[test]
fn python_reads_level_database() {
    let directory = copy_to_temp_dir("assets/sample");
    assert_succeeds(directory.path(), &["convert", "village.tmx", "village.level", "--lossy"]);
    let script = "import sqlite3, struct
db = sqlite3.connect('village.level')
name, bmp, w, h, side = db.execute('SELECT level_name, level_background, map_width, map_height, title_width FROM level').fetchone()
assert bmp[:2] == b'BM' and struct.unpack('<iiHH', bmp[18:30]) == (w * side, h * side, 1, 24)
print(db.execute('PRAGMA integrity_check').fetchone()[0], name, db.execute('SELECT count(*) FROM levelsprite').fetchone()[0])";
    let object_count = clone_map(&open_document(&directory.path().join("village.tmx"))).objects().count();
    assert_eq!(run_program(directory.path(), "python3", &["-c", script]), Ok(format!("ok village {object_count}\n")));
}

#[test]
fn c_header_with_special_characters_compiles() {
    let directory = copy_to_temp_dir("tests/cases/formats");
    let hero = read_text(&directory.path().join("hero.spriteset")).replace("RUN_A", "*/ é&#10;#error");
    std::fs::write(directory.path().join("hero.spriteset"), hero).unwrap();
    assert_succeeds(directory.path(), &["convert", "hero.spriteset", "2d hero.h"]);
    let source = "#include \"2d hero.h\"\n_Static_assert(SPRITE_dust_puff == 3 && SPRITE_______error == 1 && ANIM_STAND == 2, \"\");\n";
    std::fs::write(directory.path().join("main.c"), source).unwrap();
    run_program(directory.path(), "cc", &["-Wall", "-Werror", "-fsyntax-only", "main.c"]).unwrap();
}

#[test]
fn lua_export_escapes_special_characters() {
    let directory = copy_to_temp_dir("tests/cases/formats");
    let special_text = "\"]] = os.exit(3) --\\\r\n\t1\u{1}2 守";
    let property = serde_json::json!({"name": special_text, "type": "string", "value": special_text});
    let map = serde_json::json!({"type": "map", "orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8,
        "layers": [], "properties": [property]});
    std::fs::write(directory.path().join("in.tmj"), map.to_string()).unwrap();
    assert_succeeds(directory.path(), &["--export-map", "--minimize", "in.tmj", "out.lua"]);
    assert_eq!(
        run_program(directory.path(), "lua5.4", &["-e", "io.write(next(dofile('out.lua').properties))"]),
        Ok(special_text.repeat(2))
    );
}

#[test]
fn tiled_reads_tileset_linked_to_spriteset() {
    let directory = copy_to_temp_dir("tests/cases/formats");
    assert_succeeds(directory.path(), &["convert", "hero.spriteset", "hero.tsx", "--follow"]);
    run_program(directory.path(), "tiled", &["--export-tileset", "json", "hero.tsx", "hero.json"]).unwrap();
    let tileset = read_json(&directory.path().join("hero.json"));
    assert_eq!(
        ["tilecount", "tiles.4.animation.1.duration"].map(|path| json_at(&tileset, path).as_i64()),
        [Some(7), Some(100)]
    );
}
