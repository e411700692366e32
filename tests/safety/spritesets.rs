//! The tile ids and tile data of a spriteset's linked TSX.

use tilewright::{formats::Content, model::TileId};

use crate::{Case, common::*};

const SPRITE_A: &str = "<sprite x=\"0\" y=\"0\" w=\"8\" h=\"8\" label=\"A\"/>\n";

fn read_tile_ids(case: &Case) -> Vec<u32> {
    let Content::Tileset(tileset) = &open_document(&case.path("s.tsx")).content else {
        panic!("s.tsx is not a tileset")
    };
    tileset.tile_ids().into_iter().map(|TileId(id)| id).collect()
}

#[cfg(feature = "gui")]
#[test]
fn undoing_a_saved_deletion_restores_the_tile() {
    let case = Case::new("safety/sprites");
    let original = [case.read("s.spriteset"), case.read("s.tsx")];
    let mut driver = case.open_editor("s.spriteset");
    ["PageDown", "Delete", "Ctrl+S"].into_iter().for_each(|key| driver.press_keys(key));
    assert_eq!(read_tile_ids(&case), [1, 2]);
    ["Ctrl+Z", "Ctrl+S"].into_iter().for_each(|key| driver.press_keys(key));
    assert_eq!([case.read("s.spriteset"), case.read("s.tsx")], original);
    case.run("check m.tmx");
    assert!(
        list_files(&case.path(".home")).iter().any(|path| read_text(path) == original[1]),
        "s.tsx has an earlier version"
    );
}

#[test]
fn external_revert_restores_sprite_and_animation() {
    let case = Case::new("safety/sprites");
    let animation = r#"<animation label="idle"><sequence><sprite index="1" delay="2"/></sequence></animation>"#;
    case.replace("s.spriteset", "</spriteset>", &format!("{animation}</spriteset>"));
    case.run("convert s.spriteset s.tsx --follow");
    let original = [case.read("s.spriteset"), case.read("s.tsx")];
    case.replace("s.spriteset", SPRITE_A, "");
    case.replace("s.spriteset", animation, "");
    case.run("convert s.spriteset s.tsx --follow");
    assert_eq!(read_tile_ids(&case), [1, 2]);

    case.write("s.spriteset", &original[0]);
    case.run("convert s.spriteset s.tsx --follow");
    assert_eq!(case.read("s.tsx"), original[1]);
}

#[test]
fn converting_onto_linked_tileset_keeps_its_ids() {
    let case = Case::new("safety/sprites");
    case.replace("s.spriteset", SPRITE_A, "");
    case.run("convert s.spriteset s.tsx");
    assert_eq!(read_tile_ids(&case), [1, 2]);
    assert!(case.read("s.tsx").contains("ss.source"));

    case.assert_rejected("--export-tileset s.spriteset s.tsx", &["s.tsx", "follows the input"]);
    case.write("other.spriteset", case.read("s.spriteset"));
    case.assert_rejected("convert other.spriteset s.tsx", &["s.tsx", "--force"]);
}

#[cfg(feature = "gui")]
#[test]
fn edited_sprite_keeps_its_id_and_deleted_ids_are_not_reused() {
    let case = Case::new("safety/sprites");
    let mut driver = case.open_editor("s.spriteset");
    driver.drag_points(&[(20.0, 4.0), (24.0, 8.0), (28.0, 12.0)]);
    driver.drag_points(&[(24.0, 12.0), (25.0, 12.0), (26.0, 12.0)]);
    driver.submit_text("Sprite label", "D");
    driver.press_keys("Ctrl+S");
    assert!(case.read("s.spriteset").contains(r#"x="26" y="8" w="6" h="8" label="D""#), "{}", case.read("s.spriteset"));
    assert_eq!(read_tile_ids(&case), [0, 1, 2]);

    driver.drag_points(&[(29.0, 12.0)]);
    driver.press_keys("Delete");
    driver.drag_points(&[(2.0, 10.0), (4.0, 12.0), (6.0, 14.0)]);
    driver.press_keys("Ctrl+S");
    assert_eq!(read_tile_ids(&case), [0, 1, 3]);
}
