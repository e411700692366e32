//! Live layers.

use std::path::Path;

use proptest::prelude::*;
use tilewright::{
    edit::{
        Region,
        rules::{
            RuleLibrary,
            live::{self, LiveContext, LiveSettings, ReconcileReport},
        },
    },
    model::{FileRef, Map},
};

use crate::{common, fixtures::*};

const RULES: &str = "/game/rules.tmx";

struct LiveFixture {
    map: Map,
    library: RuleLibrary,
}

impl LiveFixture {
    /// Every layer after the first is live.
    fn new(mut map: Map, rules: &Map) -> Self {
        for layer in map.layers.iter_mut().skip(1) {
            LiveSettings::new(FileRef::from_path(Path::new(RULES)), 5).write_to(std::sync::Arc::make_mut(layer));
        }
        let mut fixture = Self { map, library: RuleLibrary::default() };
        fixture.library.insert_rule_map(Path::new(RULES), rules).expect("the rules compile");
        fixture.map = fixture.recompute_copy().0;
        fixture
    }

    /// Walls, with a shadow to their right.
    fn with_wall_rules(source_rows: &str) -> Self {
        Self::new(
            build_map(&[("plan", source_rows), ("art", "")]),
            &build_map(&[("input_plan", "a.a-"), ("output_art", "w..s")]),
        )
    }

    fn context(library: &mut RuleLibrary) -> LiveContext<'_> {
        LiveContext { library, map_path: Path::new("/game/map.tmx") }
    }

    fn recompute_copy(&mut self) -> (Map, String) {
        let mut map = self.map.clone();
        let errors = live::recompute(&mut map, &mut Self::context(&mut self.library));
        (map, errors.iter().map(ToString::to_string).collect())
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Map)) {
        let before = self.map.clone();
        edit(&mut self.map);
        assert!(live::update(&before, &mut self.map, &mut Self::context(&mut self.library)).is_empty());
    }

    fn edit_externally(&mut self, changes: &[(&str, i32, char)]) -> ReconcileReport {
        changes.iter().for_each(|(layer, x, symbol)| set_cell(&mut self.map, layer, (*x, 0), *symbol));
        live::reconcile(&mut self.map, &mut Self::context(&mut self.library))
    }

    fn output_rows(&self) -> String {
        format_layer(&self.map, "art")
    }
}

#[test]
fn erasing_source_restores_original_map() {
    let mut fixture = LiveFixture::with_wall_rules("a....");
    let initial_map = fixture.map.clone();
    fixture.edit(|map| set_cell(map, "plan", (3, 0), 'a'));
    assert_eq!(fixture.output_rows(), "ws.ws");
    fixture.edit(|map| set_cell(map, "plan", (3, 0), '.'));
    assert_eq!(fixture.map, initial_map);
}

#[test]
fn override_persists_until_cleared() {
    let mut fixture = LiveFixture::with_wall_rules("a....");
    fixture.edit(|map| set_cell(map, "art", (1, 0), 'z'));
    fixture.edit(|map| set_cell(map, "art", (0, 0), '.'));
    fixture.edit(|map| set_cell(map, "plan", (1, 0), 'a'));
    assert_eq!(fixture.output_rows(), ".zs..");
    fixture.edit(|map| live::clear_overrides(map, find_layer_key(map, "art"), Some(&Region::from_iter([(0, 1..2)]))));
    assert_eq!(fixture.output_rows(), ".ws..");
    fixture.edit(|map| live::clear_overrides(map, find_layer_key(map, "art"), None));
    assert_eq!(fixture.output_rows(), "wws..");
}

#[test]
fn reconcile_distinguishes_manual_edits_from_stale_output() {
    let (source_edit, manual_edit) = (("plan", 3, 'a'), ("art", 7, 'w'));
    for (changes, expected_rows, override_count, refreshed_count) in [
        (vec![], "ws......", 0, 0),
        (vec![manual_edit], "ws.....w", 1, 0),
        (vec![source_edit], "ws.ws...", 0, 2),
        (vec![source_edit, manual_edit], "ws.ws..w", 1, 2),
    ] {
        let mut fixture = LiveFixture::with_wall_rules("a.......");
        let report = fixture.edit_externally(&changes);
        assert_eq!(
            (fixture.output_rows().as_str(), report.override_count, report.refreshed_count, report.ambiguous_count),
            (expected_rows, override_count, refreshed_count, 0)
        );
        assert_eq!(fixture.recompute_copy().0, fixture.map);
    }
}

#[test]
fn ambiguous_patch_is_preserved_and_reported() {
    let mut fixture = LiveFixture::with_wall_rules("a.......");
    let report = fixture.edit_externally(&[("plan", 3, 'a'), ("art", 5, 'z')]);
    assert_eq!((fixture.output_rows().as_str(), report.ambiguous_count), ("ws...z..", 3));
}

#[test]
fn order_dependent_rules_are_rejected_by_name() {
    let base_rules = || build_map(&[("input_plan", "a"), ("output_art", "w")]);
    for (rules, expected) in [
        (with_option(base_rules(), "MatchInOrder", "true"), "MatchInOrder"),
        (
            with_option(base_rules(), "NoOverlappingOutput", "true"),
            "the rule at 0,0 has the option NoOverlappingOutput",
        ),
        (build_map(&[("input_art", "a"), ("output_art", "w")]), "reads the live layer \"art\""),
        (build_map(&[("input_gone", "a"), ("output_art", "w")]), "\"gone\", which the map lacks"),
    ] {
        let mut fixture = LiveFixture::new(build_map(&[("plan", "a"), ("art", "z")]), &rules);
        let (_, error) = fixture.recompute_copy();
        assert!(error.contains(expected) && error.contains("rules.tmx"), "{error}");
        assert_eq!(fixture.output_rows(), "z");
    }
}

#[test]
fn mod_option_is_relative_to_map_origin() {
    let rules =
        with_option(with_option(build_map(&[("input_plan", "a"), ("output_art", "w")]), "ModX", "3"), "OffsetX", "1");
    let mut fixture = LiveFixture::new(build_map(&[("plan", "........"), ("art", "")]), &rules);
    (2..8).for_each(|x| fixture.edit(|map| set_cell(map, "plan", (x, 0), 'a')));
    assert_eq!(fixture.output_rows(), "....w..w");
}

#[test]
fn sample_live_layer_is_current_and_updates_with_source() {
    let directory = common::copy_to_temp_dir("assets/sample");
    let path = directory.path().join("cellar.tmx");
    let original = common::read_bytes(&path);
    common::assert_succeeds(directory.path(), &["automap", "cellar.tmx"]);
    assert_eq!(common::read_bytes(&path), original);

    let source_document = common::open_document(&path);
    let mut map = common::clone_map(&source_document);
    let wall = layer_cells(&map, "Plan").get((0, 0).into());
    map.tiles_mut(find_layer_key(&map, "Plan")).unwrap().cells.set((11, 6).into(), wall);
    std::fs::write(&path, common::serialize_map(&source_document, &map)).unwrap();
    common::assert_succeeds(directory.path(), &["automap", "cellar.tmx"]);
    let result = common::clone_map(&common::open_document(&path));
    let changed: Vec<_> = layer_cells(&map, "Ground").changed_rects(layer_cells(&result, "Ground")).collect();
    assert_eq!(changed, [tilewright::model::cells_spanning((11, 6).into(), (11, 8).into())]);
}

proptest! {
    #![proptest_config(seeded_config(40))]

    #[test]
    fn incremental_update_equals_recompute(
        patterns in "[ab?+-]{2}a\\.b[ab?+*-]{2}/[ab?+-]{3}\\.[ab?+-]{3}",
        border in prop::sample::select(vec!["None", "MatchOutsideMap", "OverflowBorder", "WrapBorder"]),
        infinite: bool,
        step in 1..3u8,
        strokes in prop::collection::vec((0..8, prop_oneof![0..4i32, 124..134i32], 0..4i32, 1..4i32, "[ab.]"), 1..14),
    ) {
        let rules = build_map(&[
            ("input_plan", &format!("{patterns}/././.....a")),
            ("input_art", "////x"),
            ("output1_art", "x...y/..z///.....xy"),
            ("output2_art", "y.....x"),
            ("output_top", "////t/t"),
        ]);
        let rules = with_option(with_option(rules, border, "true"), "Probability", "0.8");
        let mut initial_map = build_map(&[("plan", &format!("{}///", ".".repeat(134))), ("art", ""), ("top", "")]);
        initial_map.grid.infinite = infinite;
        let mut fixture = LiveFixture::new(initial_map, &with_option(rules, "ModX", &step.to_string()));
        for (kind, x, y, length, symbol) in strokes {
            let symbol = symbol.chars().next().unwrap();
            fixture.edit(|map| match kind {
                0 => live::clear_overrides(map, find_layer_key(map, "art"), None),
                _ => (x..(x + length).min(134)).for_each(|x| set_cell(map, if kind == 1 { "art" } else { "plan" }, (x, y), symbol)),
            });
        }
        prop_assert_eq!(fixture.recompute_copy(), (fixture.map.clone(), String::new()));
    }
}

#[test]
fn merge_down_with_live_layer_preserves_tiles() {
    let merge_top = |map: &mut Map| _ = tilewright::edit::layers::merge_down(map, map.layers[map.layers.len() - 1].key);
    let mut fixture = LiveFixture::with_wall_rules("a...");
    fixture.edit(|map| {
        let extra = map.create_layer("extra", map.layers[0].kind.clone());
        map.layers.push(extra.into());
        set_cell(map, "extra", (0, 0), '.');
        set_cell(map, "extra", (3, 0), 'b');
    });
    fixture.edit(merge_top);
    assert_eq!(fixture.output_rows(), "ws.b");
    fixture.edit(merge_top);
    assert!(!live::is_live(&fixture.map.layers[0]));
}
