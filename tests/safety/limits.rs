//! Small inputs that would expand without bound in Orx, Map3, CSV and spritesets.

use crate::{Case, common::*};

const ORX_HEADER: &str = "[L]\nGridSize = 8\nTiles = Ids\nMap = \"r\"\n[Ids]\nr = R\n[R]\nA = 1\n";
const HUGE_TILESET: &str = r#"name="t" tilewidth="1" tileheight="1" tilecount="268435000" columns="16384">
    <image source="missing.png" width="16384" height="16383"/></tileset>"#;

fn build_map(attributes: &str, body: &str) -> String {
    format!(r#"<map orientation="orthogonal" tilewidth="8" tileheight="8" {attributes}>{body}</map>"#)
}

#[test]
fn too_many_empty_cells_are_rejected() {
    let case = Case::new("safety/overwrite");
    let chunks =
        [0, 16_000].map(|offset| format!(r#"<chunk x="{offset}" y="{offset}" width="1" height="1">1</chunk>"#));
    let body = format!(
        r#"<tileset firstgid="1" name="t" tilewidth="8" tileheight="8"><image source="tiles.png"/></tileset>
        <layer name="G" width="4" height="4"><data encoding="csv">{}</data></layer>"#,
        chunks.concat()
    );
    case.write("sparse.tmx", build_map(r#"width="4" height="4" infinite="1""#, &body));
    for output in ["o.map3", "o.ini", "o.csv"] {
        case.assert_rejected(&format!("convert sparse.tmx {output} --lossy"), &[output, "cells", "limit"]);
    }
    case.write("empty.tmx", build_map(r#"width="65536" height="4096""#, ""));
    case.assert_rejected("convert empty.tmx o.map3 --lossy", &["268435456 cells", "limit"]);
}

#[test]
fn too_many_declared_tiles_are_rejected() {
    let case = Case::new("safety/overwrite");
    let body = format!(r#"<tileset firstgid="1" {HUGE_TILESET}<layer name="G" width="1" height="1"/>"#);
    case.write("stated.tmx", build_map(r#"width="1" height="1""#, &body));
    case.write("stated.tsx", format!("<tileset {HUGE_TILESET}"));
    for files in ["stated.tmx o.ini", "stated.tsx o.spriteset", "stated.tsx o.h"] {
        case.assert_rejected(&format!("convert {files} --lossy"), &["268419072 tiles", "limit of 1048576"]);
    }
}

#[test]
fn long_run_of_orx_appends_is_read() {
    let case = Case::new("safety/overwrite");
    case.write("append.ini", ORX_HEADER.to_owned() + &"A += x\n".repeat(200_000));
    case.run("convert append.ini o.tmx");
    assert_eq!(case.read("o.tmx").matches(" # x").count(), 200_000);
}

#[test]
fn many_orx_layers_and_keys_are_read() {
    let case = Case::new("safety/overwrite");
    let keys: String = (0..60_000).map(|index| format!("Key{index} = 1\n")).collect();
    let layers: String = (0..30_000).map(|index| format!("[L{index}@L]\nMap = r\n")).collect();
    case.write("many.ini", format!("{ORX_HEADER}{keys}{layers}"));
    assert_eq!(clone_map(&open_document(&case.path("many.ini"))).layers.len(), 30_001);
}

#[test]
fn orx_inheritance_over_the_limit_is_rejected() {
    let case = Case::new("safety/overwrite");
    let children: String = (0..20_000).map(|index| format!("[C{index}@R]\n")).collect();
    case.write("wide.ini", format!("{ORX_HEADER}{}{children}", "A += xxxxxxxx\n".repeat(20_000)));
    case.assert_rejected("convert wide.ini o.tmx", &["wide.ini, line", "inheritance", "limit"]);
}
