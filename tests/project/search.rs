//! Find and replace.

use tilewright::{
    model::TileId,
    project::{SearchField, TextQuery, TileQuery},
};

use crate::fixture::{FLOOR_ROWS, GameFixture, format_object};

fn create_query(field: SearchField, text: &str) -> TextQuery {
    TextQuery { field, text: text.into(), is_exact: false }
}

#[test]
fn each_field_is_found_and_replaced() {
    let game = GameFixture::new();
    game.write_map("a.tmx", FLOOR_ROWS, &[format_object("bat", "Old (bat)", 0, 0, &["gold:int=15", "says=15 bats"])]);
    let find_matches = |query: &TextQuery| {
        game.open_project().find_text(query).into_iter().map(|result| result.text).collect::<Vec<_>>()
    };
    assert_eq!(
        find_matches(&create_query(SearchField::PropertyValue, "15")),
        [r#"bat "Old (bat)": gold = 15"#, r#"bat "Old (bat)": says = 15 bats"#]
    );
    assert_eq!(find_matches(&TextQuery { is_exact: true, ..create_query(SearchField::Class, "ba") }), [""; 0]);
    let expected = game
        .read_text("a.tmx")
        .replace("(bat)", "$1")
        .replace("\"bat\"", "\"cat\"")
        .replace("says", "sings")
        .replace("15 ", "no ");
    for (field, text, replacement) in [
        (SearchField::Name, "(BAT)", "$1"),
        (SearchField::Class, "b", "c"),
        (SearchField::PropertyName, "ay", "ing"),
        (SearchField::PropertyValue, "15", "no"),
    ] {
        game.apply(game.open_project().replace_text(&create_query(field, text), replacement).unwrap());
    }
    assert_eq!(game.read_text("a.tmx"), expected);
}

#[test]
fn replacing_spawn_names_updates_exits() {
    let game = GameFixture::with_two_maps();
    game.apply(game.open_project().replace_text(&create_query(SearchField::Name, "t"), "tt").unwrap());
    assert!(game.read_text("town.tmx").contains("moutth"));
    game.assert_no_problems();
}

#[test]
fn tile_replacement_covers_all_maps_and_keeps_flips() {
    let game = GameFixture::new();
    game.write_map("a.tmx", &["|.!"], &[]).write_map("sub/b.tmx", &["#|."], &[]).write_map("c.tmx", &["..."], &[]);
    let tile = |id| TileQuery { tileset: game.load_map("a.tmx").tilesets[0].clone(), id: TileId(id) };
    let matches: Vec<String> = game.open_project().find_tile(&tile(2)).into_iter().map(|result| result.text).collect();
    assert_eq!(matches, ["2 cells", "1 cell"]);
    assert_eq!(game.apply(game.open_project().replace_tile(&tile(2), &tile(6)).unwrap()).rewrites.len(), 2);
    assert!(game.read_text("a.tmx").contains("7,1,2147483655") && game.read_text("sub/b.tmx").contains("2,7,1"));
}
