//! `.tiled-project`, `tilewright.toml`, older type files and custom commands.

use tilewright::{
    model::Value,
    project::{
        self, Class, CommandVariables, Config, CustomCommand, Enum, Member, MemberRule, Storage, TransactionBuilder,
        Types,
    },
};

use crate::{
    common,
    fixture::{GameFixture, TYPES},
};

fn edit_config(game: &GameFixture, edit: impl FnOnce(&mut Config)) -> Result<(), project::ChangeError> {
    let project = game.open_project();
    let mut builder = TransactionBuilder::new(&project, "");
    builder.edit_config(edit)?;
    builder.build()?.apply(&game.journal())
}

fn edit_types(game: &GameFixture, edit: impl FnOnce(&mut Types)) {
    let mut types = Types::clone(&game.open_project().config.types);
    edit(&mut types);
    edit_config(game, |config| config.set_types(types)).expect("the files can be written");
}

#[test]
fn editing_a_type_changes_only_its_line() {
    let (game, original) = (GameFixture::new(), format!("\u{FEFF}{}", TYPES.replace('\n', "\r\n")));
    game.write("game.tiled-project", &original).write("tilewright.toml", "# Ours.\n[solid]\nshapes = true # why not\n");
    edit_types(&game, |types| {
        let health = &mut types.class_mut("slime").unwrap().members[0];
        (health.default.value, health.rule) = (Value::Int(5), MemberRule { required: true, min: Some(1.0), max: None });
    });
    assert_eq!(game.read_text("game.tiled-project"), original.replace("\"value\": 3", "\"value\": 5"));
    let expected =
        "# Ours.\n[solid]\nshapes = true # why not\n\n[class.slime]\nhealth = { required = true, min = 1 }\n";
    assert_eq!(game.read_text("tilewright.toml"), expected);
}

#[test]
fn random_type_edits_round_trip() {
    let (game, mut random) = (GameFixture::new(), fastrand::Rng::with_seed(5));
    game.write("game.tiled-project", TYPES);
    for round in 0..40 {
        let name = format!("{}{round}", ["a.b", "\"]\n[x", "\\u", "'''", "é ☃", "#"][random.usize(..6)]);
        let mut expected = Types::default();
        edit_types(&game, |types| {
            let index = random.usize(..types.classes.len());
            let rule = MemberRule { required: random.bool(), min: random.bool().then_some(0.5), max: None };
            match random.u8(..5) {
                0 => types.classes.push(Class::new(name)),
                1 => types.enums.push(Enum::new(&name, [&name, "b"])),
                2 if types.classes.len() > 1 => drop(types.classes.remove(index)),
                3 => drop(types.classes[index].members.pop()),
                _ => types.classes[index]
                    .members
                    .insert(0, Member { rule, ..Member::new(&name, Value::String(name.clone())) }),
            }
            expected.merge(types.clone());
        });
        let mut actual = Types::default();
        actual.merge(Types::clone(&game.open_project().config.types));
        assert_eq!(actual, expected);
    }
}

#[test]
fn unreadable_settings_file_is_not_overwritten() {
    let game = GameFixture::new();
    game.write("tilewright.toml", "[solid");
    let error = edit_config(&game, |config| config.settings_mut().solid.shapes = true).unwrap_err();
    assert!(error.to_string().contains("tilewright.toml, line 1"), "{error}");
    assert_eq!(game.read_text("tilewright.toml"), "[solid");
}

#[test]
fn flags_are_stored_as_names_or_bits() {
    let names = Enum { flags: true, ..Enum::new("Tags", ["Wet", "Hot", "Dark"]) };
    let bits = Enum { storage: Storage::Int, ..names.clone() };
    assert_eq!(
        (names.encode_value(&[0, 2]).value, bits.encode_value(&[0, 2]).value),
        (Value::String("Wet,Dark".into()), Value::Int(5))
    );
    assert_eq!((bits.decode_value(&Value::Int(6)), bits.decode_value(&Value::Int(8))), (Some(vec![1, 2]), None));
}

#[test]
fn object_types_are_imported() {
    let game = GameFixture::new();
    let xml = r##"<objecttypes><objecttype name="npc" color="#ff0000"><property name="hp" type="int" default="4"/></objecttype></objecttypes>"##;
    game.write("objecttypes.xml", xml);
    edit_types(&game, |types| types.merge(project::import_types(&game.path("objecttypes.xml")).unwrap()));
    let saved = common::read_json(game.open_project().config.project_file.path());
    assert_eq!(
        common::json_at(&saved, "propertyTypes.0.members.0"),
        &serde_json::json!({ "name": "hp", "type": "int", "value": 4 })
    );
    assert!(project::import_types(&game.path("tiles.tsx")).unwrap_err().to_string().contains("not <objecttypes>"));
}

#[test]
fn file_name_with_special_characters_is_one_argument() {
    let (game, name) = (GameFixture::with_two_maps(), "my 'map'; $HOME %layername.tmx");
    std::fs::copy(game.path("town.tmx"), game.path(name)).unwrap();
    let variables = CommandVariables {
        project_directory: game.path(""),
        map_file: Some(game.path(name)),
        ..CommandVariables::default()
    };
    let arguments = r#"convert %mapfile "%mappath/a copy.tmj""#.into();
    let command =
        CustomCommand { program: env!("CARGO_BIN_EXE_tilewright").into(), arguments, ..CustomCommand::default() };
    let invocation = command.create_invocation(&variables).unwrap();
    assert_eq!(invocation.arguments[1], game.path(name));
    let (mut child, _output) = invocation.spawn().unwrap();
    assert!(child.wait().unwrap().success() && game.path("a copy.tmj").exists());
}
