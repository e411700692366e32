//! Spritesets: the file format, the C header, playback, slicing and the linked TSX.

use std::sync::Arc;

use tilewright::{formats::Content, model::*};

use crate::{common::*, support::*};

fn rect(x: i32, y: i32, width: i32, height: i32) -> PixelRect {
    PixelRect::from_origin_and_size((x, y).into(), (width, height).into())
}

fn show_step(sprite: u32, delay: u32) -> SequenceStep {
    SequenceStep::Show(Pose { sprite: TileId(sprite), delay: Ticks(delay), offset: PixelDelta::zero() })
}

#[test]
fn hero_fixture_round_trips() {
    let cases = Cases::new();
    for name in cases
        .convert_round_trips("hero.spriteset", "tsx")
        .into_iter()
        .chain(cases.convert_round_trips("hero.spriteset", "tsj"))
    {
        let tileset = cases.load_tileset(&name);
        let expected = "ss.animation.0=RUN ss.animation.1= ss.animation.2=STAND ss.option.color.background=#102030 \
            ss.option.grid.snap=4 ss.option.player.fps=20";
        assert_eq!(
            (format_properties(&tileset.properties)[..6].join(" ").as_str(), tileset.tile_count()),
            (expected, 7)
        );
        let sprites = [0, 1, 2, 3].map(|id| {
            (format_properties(&tileset.tiles[&TileId(id)].properties).concat(), get_tile_rect(&tileset, id).unwrap())
        });
        let expected = [
            ("label=STAND", [0, 0, 8, 16]),
            ("label=RUN_A", [8, 0, 8, 16]),
            ("", [16, 0, 10, 12]),
            ("label=dust puff", [24, 9, 5, 3]),
        ];
        assert_eq!(sprites, expected.map(|(label, rect)| (label.to_owned(), rect)));
        let sequences = [4, 5, 6].map(|id| {
            let tile = &tileset.tiles[&TileId(id)];
            let serialized =
                tile.sequence.as_ref().unwrap().to_properties().map(|(_, value)| value.text(cases.directory()));
            let frames = tile.animation.iter().map(|frame| format!("{}:{}", frame.tile.0, frame.duration.0));
            serialized.into_iter().chain(frames).collect::<Vec<_>>().join(" ")
        });
        let expected = [
            "0 0,4,0,0;1,2,0,-1;2,0,1,0;goto 1 0 0 0:200 1:100 2:50",
            "0 goto 2;0,9,0,0;3,3,0,0 -3 13 3:150",
            "2 0,20,0,0;goto 0 0 0 0:1000",
        ];
        assert_eq!(sequences, expected);
        assert!(cases.load_warnings(&name).is_empty());
    }
    assert_eq!(cases.read_text("direct.spriteset"), cases.read_text("hero.spriteset"));
    assert_contains_all(
        &cases.read_text("between.tsx"),
        &[r#"type="ss.sequence""#, r#"name="ss.steps" value="0,20,0,0;goto 0""#],
    );
    assert_succeeds(cases.directory(), &["convert", "between.tsx", "nothing-lost.spriteset"]);
}

#[test]
fn header_lists_labels_and_rejects_duplicates() {
    let cases = Cases::new();
    let expected = cases.read_text("hero.h");
    std::fs::remove_file(cases.path("hero.h")).unwrap();
    assert_succeeds(cases.directory(), &["convert", "hero.spriteset", "hero.h"]);
    assert_eq!(cases.read_text("hero.h"), expected);

    let duplicates = cases.load_tileset("twins.xml");
    assert_eq!(
        (get_tile_rect(&duplicates, 0), get_tile_rect(&duplicates, 1)),
        (Some([0, 0, 8, 8]), Some([8, 8, 8, 8]))
    );
    assert_eq!(get_property_text(&duplicates.properties, "ss.option.view.zoom").unwrap(), "3");
    assert_lines_contain(&cases.load_warnings("twins.xml"), &[&["line 4", "duplicate", "BOX"]]);
    assert_contains_all(&cases.export("twins.h", Content::Tileset(Arc::new(duplicates))).unwrap_err(), &["SPRITE_BOX"]);
}

#[test]
fn invalid_file_errors_have_location() {
    let cases = Cases::new();
    assert_contains_all(&cases.load_error("bad-goto.spriteset"), &["line 7", "SPIN", "loop of gotos alone"]);
    let hero = cases.read_text("hero.spriteset");
    for (from, to, expected) in [
        ("<spriteset", "<!DOCTYPE spriteset>\n<spriteset", &["line 2", "DTD"][..]),
        ("<texture source=\"tiles.png\"/>", "", &["exactly one <texture>"]),
        ("w=\"10\"", "w=\"0\"", &["line 9", "w of <sprite> is 0"]),
        ("y=\"9\"", "y=\"9.5\"", &["line 10", "not a whole number"]),
        ("value=\"20\"", "value=\"0\"", &["line 3", "player.fps"]),
        ("delay=\"4\"", "delay=\"-4\"", &["line 13", "RUN", "delay"]),
        ("index=\"3\"", "index=\"4\"", &["line 21", "index", "0 to 3"]),
        ("position=\"1\"", "position=\"4\"", &["line 16", "position"]),
    ] {
        cases.write("bad.spriteset", hero.replacen(from, to, 1));
        assert_contains_all(&cases.load_error("bad.spriteset"), expected);
    }
}

#[test]
fn save_preserves_unknown_content() {
    let cases = Cases::new();
    let before = cases
        .read_text("hero.spriteset")
        .replace("<animation/>", "<!-- spare -->\n  <animation/>\n  <sound id='1'/>")
        .replace("h=\"3\"", "h='3' solid='no'");
    cases.write("hero.spriteset", &before);
    cases.edit_spriteset("hero.spriteset", |_| {});
    assert_eq!(cases.read_text("hero.spriteset"), before);
    cases.edit_spriteset("hero.spriteset", |spriteset| {
        spriteset.remove_sprite(TileId(2));
        spriteset.sprites.insert(TileId(3), Sprite { rect: rect(24, 9, 5, 4), label: String::new() });
        spriteset.add_sequence(1, Sequence { steps: vec![show_step(3, 1)], ..Sequence::default() });
    });
    let added = "<animation>\n    <sequence x=\"0\" y=\"0\">\n      <sprite index=\"2\" delay=\"1\" x=\"0\" y=\"0\"/>\n    </sequence>\n  </animation>";
    let expected = before
        .replace("  <sprite x=\"16\" y=\"0\" w=\"10\" h=\"12\"/>\n", "")
        .replace("      <sprite index=\"2\" delay=\"0\" x=\"1\" y=\"0\"/>\n", "")
        .replace("h='3' solid='no' label=\"dust puff\"", "h='4' solid='no'")
        .replace("index=\"3\"", "index=\"2\"")
        .replace("<animation/>", added);
    assert_eq!(cases.read_text("hero.spriteset"), expected);

    cases.edit_spriteset("twins.xml", |spriteset| spriteset.set_option("player.fps", 12));
    assert_eq!(
        Spriteset::from_tileset(&cases.load_tileset("twins.xml")).options,
        [("view.zoom".into(), "3".into()), ("player.fps".into(), "12".into())]
    );
}

#[test]
fn tile_animations_become_looping_sequences_and_rounding_is_reported() {
    let cases = Cases::new();
    let mut sheet = Tileset::clone(&cases.load_map("town.map3").tilesets[1].tileset);
    let frames = [(1, 100), (3, 25)].map(|(tile, duration)| Frame { tile: TileId(tile), duration: Millis(duration) });
    sheet.edit_tile(TileId(0), |tile| tile.animation = frames.into());
    assert_lines_contain(
        &cases.export("out.spriteset", Content::Tileset(Arc::new(sheet))).unwrap(),
        &[&["tile 0", "rounded"]],
    );
    let spriteset = Spriteset::from_tileset(&cases.load_tileset("out.spriteset"));
    assert_eq!(
        (spriteset.sprites.len(), &spriteset.sequences().next().unwrap().1.steps),
        (4, &vec![show_step(1, 6), show_step(3, 2), SequenceStep::Goto(0)])
    );

    let mut hero = cases.load_tileset("hero.spriteset");
    hero.edit_tile(TileId(5), |tile| tile.animation[0].tile = TileId(1));
    assert_lines_contain(
        &cases.export("out.spriteset", Content::Tileset(Arc::new(hero))).unwrap(),
        &[&["tile 5", "offsets"]],
    );
    assert_eq!(
        Spriteset::from_tileset(&cases.load_tileset("out.spriteset")).animations[0].sequences[&TileId(5)].steps,
        [show_step(1, 3), SequenceStep::Goto(0)]
    );

    let multi_image_tileset = Arc::clone(&cases.load_map("stage.level").tilesets[1].tileset);
    assert_contains_all(
        &cases.export("no.spriteset", Content::Tileset(multi_image_tileset)).unwrap_err(),
        &["one image"],
    );
}

#[test]
fn sequence_plays_intro_once_then_loops_or_stops() {
    let play_sprite_ids = |steps: Vec<SequenceStep>| {
        let run = Sequence { steps, ..Sequence::default() }.to_timeline();
        Vec::from_iter((0..9).filter_map(|tick| Some(run.pose_at(tick)?.1.sprite.0)))
    };
    assert_eq!(
        play_sprite_ids(vec![show_step(0, 2), show_step(1, 2), show_step(2, 0), SequenceStep::Goto(1)]),
        [0, 0, 1, 1, 2, 1, 1, 2, 1]
    );
    assert_eq!(
        play_sprite_ids(vec![SequenceStep::Goto(2), show_step(0, 9), show_step(1, 1), show_step(2, 1)]),
        [1, 2, 2, 2, 2, 2, 2, 2, 2]
    );
    assert_eq!(play_sprite_ids(vec![SequenceStep::Goto(0)]), [0; 0]);
}

#[test]
fn goto_targets_are_updated_by_step_edits() {
    let mut sequence =
        Sequence { steps: vec![show_step(0, 1), show_step(1, 1), SequenceStep::Goto(1)], ..Sequence::default() };
    sequence.insert_step(0, show_step(2, 1));
    sequence.swap_steps(1, 2);
    assert_eq!(sequence.steps, [show_step(2, 1), show_step(1, 1), show_step(0, 1), SequenceStep::Goto(1)]);
    sequence.remove_step(1);
    assert_eq!(sequence.steps, [show_step(2, 1), show_step(0, 1), SequenceStep::Goto(1)]);
    sequence.remove_step(1);
    assert_eq!(sequence.steps, [show_step(2, 1)]);
}

#[test]
fn slicing_finds_sprites_in_row_major_order() {
    let mask = ["....##..", "##..##..", "##......", "........", ".#.#...#", "..#....."];
    let (size, is_opaque) =
        (PixelSize::new(8, 6), |position: PixelPos| mask[position.y as usize].as_bytes()[position.x as usize] == b'#');
    assert_eq!(
        slice_by_gaps(size, 1, is_opaque).unwrap(),
        [rect(0, 1, 2, 2), rect(4, 0, 2, 2), rect(1, 4, 3, 2), rect(7, 4, 1, 1)]
    );
    assert_eq!(slice_by_gaps(size, 4, is_opaque).unwrap(), [rect(0, 0, 8, 6)]);
    assert_eq!(slice_by_gaps((200, 200).into(), 1, |position| position.x % 2 == 0 && position.y % 2 == 0), None);
    let grid = SliceGrid { cell_size: (2, 2).into(), margin: 1, spacing: 1 };
    assert_eq!(slice_by_grid(size, grid, is_opaque).unwrap(), [rect(1, 1, 2, 2), rect(4, 1, 2, 2), rect(1, 4, 2, 2)]);
}

#[test]
fn linked_tileset_keeps_tile_ids_when_sprites_are_added_and_removed() {
    let cases = Cases::new();
    let update_linked_tileset =
        || assert_succeeds(cases.directory(), &["convert", "hero.spriteset", "hero.tsx", "--follow"]);
    let read_ids = || Vec::from_iter(cases.load_tileset("hero.tsx").tiles.keys().map(|id| id.0));
    update_linked_tileset();
    cases.edit_spriteset("hero.spriteset", |spriteset| {
        spriteset.remove_sprite(TileId(0));
        spriteset.animations.pop();
        spriteset.sprites.get_mut(&TileId(2)).unwrap().rect = rect(17, 1, 10, 12);
        spriteset.sprites.get_mut(&TileId(3)).unwrap().label = "smoke".into();
    });
    assert_eq!(read_ids(), [1, 2, 3, 4, 5]);

    // Another program inserts a sprite at the start.
    cases.write(
        "hero.spriteset",
        cases.read_text("hero.spriteset").replacen(
            "<sprite x",
            "<sprite x=\"0\" y=\"0\" w=\"2\" h=\"2\"/><sprite x",
            1,
        ),
    );
    update_linked_tileset();
    let tileset = cases.load_tileset("hero.tsx");
    assert_eq!(read_ids(), [1, 2, 3, 4, 5, 7]);
    assert_eq!(
        [2, 3, 7].map(|id| get_tile_rect(&tileset, id).unwrap()),
        [[17, 1, 10, 12], [24, 9, 5, 3], [0, 0, 2, 2]]
    );
    assert_eq!(tiled::Loader::new().load_tsx_tileset(cases.path("hero.tsx")).unwrap().tiles().count(), 6);

    cases.write("twins.tsx", "<tileset name=\"mine\"/>");
    assert_contains_all(
        &stderr_text(&run_tilewright(cases.directory(), &["convert", "twins.xml", "twins.tsx", "--follow"])),
        &["does not follow"],
    );
}
