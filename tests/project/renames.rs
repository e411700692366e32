//! Renames update every reference, change nothing else, and are atomic.

use std::{collections::BTreeMap, sync::Arc};

use tilewright::{
    formats::Content,
    project::{ChangeError, Config, FileRewrite, Project, RenameTarget, Transaction},
};

use crate::{
    common,
    fixture::{DOOR_RULE, FLOOR_ROWS, GameFixture, TYPES, create_door_project, format_object},
};

const RULES: &str = "# Foes.\n[class.slime]\n# Vital.\nhealth = { required = true }\nword = { min = 0 }\n\n[class.bat]\nsize = { min = 1 }\n";

fn count_changed_lines(transaction: &Transaction) -> usize {
    transaction.rewrites.iter().flat_map(|rewrite| rewrite.changed_lines()).map(|lines| lines.after.len()).sum()
}

fn set_read_only(game: &GameFixture, name: &str) {
    let mut permissions = game.path(name).metadata().expect("the file exists").permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(game.path(name), permissions).expect("the permissions can be set");
}

fn create_slime_project() -> GameFixture {
    let game = GameFixture::new();
    let loot = r#"<property name="loot" type="class" propertytype="Loot"><properties>
        <property name="icon" type="file" value="tiles.png"/>
        <property name="mood" propertytype="Mood" value="Angry"/></properties></property></properties>"#;
    let slime = format_object(
        "slime",
        "s",
        0,
        0,
        &["health:int=2", "mood:string:Mood=Angry", "word=Angry", "tags:string:Tags=Wet,Hot"],
    );
    game.write_map(
        "a.tmx",
        FLOOR_ROWS,
        &[slime.replace("</properties>", loot), format_object("bat", "b", 0, 0, &["health:int=1"])],
    );
    game.write("game.tiled-project", TYPES).write("tilewright.toml", RULES);
    common::assert_succeeds(&game.path(""), &["convert", "a.tmx", "b.tmj"]);
    game
}

#[test]
fn map_move_updates_exits_worlds_and_rule_lists() {
    let game = GameFixture::with_two_maps();
    game.write("all.world", r#"{"maps":[{"fileName":"under/cave.tmx","x":96,"y":0}]}"#)
        .write("rules.txt", "# ours\r\nunder/cave.tmx\r\n");
    let (before, town) = (game.read_all_files(), game.read_text("town.tmx"));
    let transaction = game.rename(&game.file_target("under/cave.tmx"), "deep/down/grotto & co.tmx");
    game.assert_no_problems();
    assert_eq!(game.read_text("town.tmx"), town.replace("under/cave.tmx", "deep/down/grotto &amp; co.tmx"));
    assert_eq!(game.read_text("all.world"), r#"{"maps":[{"fileName":"deep/down/grotto & co.tmx","x":96,"y":0}]}"#);
    assert_eq!(game.read_text("rules.txt"), "# ours\r\ndeep/down/grotto & co.tmx\r\n");
    assert_eq!(count_changed_lines(&transaction), 5);
    transaction.undo(&game.journal()).unwrap();
    assert!(game.read_all_files() == before && !game.path("deep").exists());
}

#[test]
fn random_moves_keep_references_valid_and_can_be_undone() {
    let (game, mut random) = (create_door_project(), fastrand::Rng::with_seed(11));
    game.write("tilewright.toml", DOOR_RULE).write("all.world", r#"{"maps":[{"fileName":"levels/hall.tmx"}]}"#);
    game.replace_text("levels/up/attic.tmx", "\"hall\"", "\"../hall.tmx\"").replace_text(
        "levels/hall.tmx",
        "\"yard\"",
        "\"levels/yard\"",
    );
    let (before, mut transactions) = (game.read_all_files(), Vec::new());
    for round in 0..25 {
        let project = game.open_project();
        let (file, _) = random.choice(project.files().collect::<Vec<_>>()).unwrap();
        let directory = file.parent().filter(|directory| *directory != project.config.root && random.u8(..4) == 0);
        let to = match directory {
            Some(_) => format!("folder{round}"),
            None => {
                format!("{}file{round}.{}", ["", "a/", "b/c/"][random.usize(..3)], file.extension().unwrap().display())
            }
        };
        transactions.push(game.rename(&RenameTarget::File(directory.unwrap_or(file).to_owned()), &to));
        game.assert_no_problems();
        assert_eq!(game.open_project().links.all().len(), 3);
    }
    transactions.iter().rev().for_each(|transaction| transaction.undo(&game.journal()).unwrap());
    assert!(game.read_all_files() == before);
}

#[test]
fn failed_rename_is_rolled_back() {
    let game = GameFixture::with_two_maps();
    let (before, transaction) =
        (game.read_all_files(), game.open_project().rename(&game.file_target("tiles.tsx"), "art/set.tsx").unwrap());
    assert_eq!(transaction.rewrites.last().map(|last| &last.path), Some(&game.path("under/cave.tmx")));
    set_read_only(&game, "under/cave.tmx");
    let error = transaction.apply(&game.journal()).unwrap_err().to_string();
    assert!(error.contains("cave.tmx") && error.contains("read-only"), "{error}");
    assert!(game.read_all_files() == before);
}

#[test]
fn interrupted_rename_is_rolled_back_from_journal() {
    let game = GameFixture::with_two_maps();
    let (before, transaction) =
        (game.read_all_files(), game.open_project().rename(&game.file_target("tiles.tsx"), "art/set.tsx").unwrap());
    game.journal().begin(&transaction).unwrap();
    std::fs::write(&transaction.rewrites[0].path, transaction.rewrites[0].after.as_ref().unwrap()).unwrap();
    assert_eq!(game.journal().recover().unwrap().as_deref(), Some("Rename tiles.tsx"));
    assert!(game.read_all_files() == before && game.journal().recover().unwrap().is_none());
}

#[test]
fn undo_reports_stale_file_and_reverts_nothing() {
    let game = GameFixture::with_two_maps();
    let transaction = game.rename(&RenameTarget::Spawn { map: game.path("town.tmx"), name: "gate".into() }, "<arch>");
    game.assert_no_problems();
    assert_eq!(count_changed_lines(&transaction), 2);
    let edited = game.replace_text("under/cave.tmx", "mine", "yours").read_all_files();
    assert!(
        matches!(transaction.undo(&game.journal()), Err(ChangeError::Stale(path)) if path == game.path("under/cave.tmx"))
    );
    assert!(game.read_all_files() == edited);
}

#[test]
fn conflicting_name_is_rejected() {
    let game = create_slime_project();
    let member = |name: &str| RenameTarget::Member { class: "slime".into(), name: name.into() };
    let attempts = [
        (game.file_target("a.tmx"), "a.tmj"),
        (RenameTarget::Type("Loot".into()), "Mood"),
        (member("health"), "mood"),
        (member("health"), "word"),
    ];
    game.write_map("c.tmx", FLOOR_ROWS, &[]);
    for (target, to) in attempts.into_iter().chain([(game.file_target("a.tmx"), "c.tmx")]) {
        assert!(game.open_project().rename(&target, to).is_err(), "{target:?} to {to}");
    }
}

#[test]
fn types_members_and_values_are_renamed_in_xml_and_json() {
    let game = create_slime_project();
    let names = ["a.tmx", "b.tmj", "game.tiled-project"];
    let counts = |word: &str| names.map(|name| game.read_text(name).matches(word).count());
    let lines = names.map(|name| game.read_text(name).lines().count());
    game.rename(&RenameTarget::EnumValue { enum_name: "Mood".into(), name: "Angry".into() }, "Cross");
    assert_eq!((counts("Cross"), counts("Angry")), ([2, 2, 3], [1, 1, 0]));
    game.rename(&RenameTarget::EnumValue { enum_name: "Tags".into(), name: "Hot".into() }, "Warm");
    assert_eq!(counts("Wet,Warm"), [1, 1, 0]);
    game.rename(&RenameTarget::Member { class: "slime".into(), name: "health".into() }, "hp");
    assert_eq!((counts("\"hp\""), counts("health")), ([1, 1, 1], [1, 1, 0]));
    game.rename(&RenameTarget::Member { class: "Loot".into(), name: "mood".into() }, "temper");
    assert_eq!(counts("temper"), [1, 1, 2]);
    for (old, new) in [("slime", "ooze"), ("Mood", "Temper"), ("Loot", "Drop")] {
        let before = counts(old);
        game.rename(&RenameTarget::Type(old.into()), new);
        assert_eq!((counts(old), counts(new)), ([0; 3], before), "{old}");
    }
    game.rename(&game.file_target("tiles.png"), "art.png");
    assert_eq!(counts("art.png"), [1, 1, 0]);
    assert_eq!(game.read_text("tilewright.toml"), RULES.replace("slime", "ooze").replace("health", "hp"));
    assert_eq!(names.map(|name| game.read_text(name).lines().count()), lines);
    game.assert_no_problems();
}

#[test]
fn renaming_the_exit_class_keeps_its_links() {
    let game = GameFixture::with_two_maps();
    game.rename(&RenameTarget::Type("exit".into()), "portal");
    game.rename(&RenameTarget::Member { class: "portal".into(), name: "spawn".into() }, "to");
    assert_eq!(game.open_project().links.incoming_to_spawn(&game.path("town.tmx"), "gate").count(), 1);
}

#[test]
fn unsaved_edits_are_renamed_too_but_stay_unsaved() {
    let game = GameFixture::with_two_maps();
    let mut town = game.load_map("town.tmx");
    town.class = "unsaved".into();
    let open = BTreeMap::from([(game.path("town.tmx"), Content::Map(Arc::new(town)))]);
    let project = Project::index(Config::find(&game.path("")), open);
    let transaction = game.apply(
        project.rename(&RenameTarget::Spawn { map: game.path("under/cave.tmx"), name: "mouth".into() }, "maw").unwrap(),
    );
    let open_text = common::to_canonical_xml(transaction.document_changes[0].after.map().unwrap(), &game.path(""));
    assert!(open_text.contains("maw") && open_text.contains("unsaved"));
    assert!(game.read_text("town.tmx").contains("maw") && !game.read_text("town.tmx").contains("unsaved"));
}

#[test]
fn preview_stays_aligned_after_inserted_line() {
    let bytes = |text: &str| Some(text.as_bytes().into());
    let rewrite =
        FileRewrite { path: "a.tmx".into(), before: bytes("a\nb\nc\nd\n"), after: bytes("a\nnew\nb\nc\nD\n") };
    let changes = rewrite.changed_lines();
    let formatted: Vec<_> =
        changes.iter().map(|change| format!("{} {:?} {:?}", change.line, change.before, change.after)).collect();
    assert_eq!(formatted, [r#"2 [] ["new"]"#, r#"4 ["d"] ["D"]"#]);
}
