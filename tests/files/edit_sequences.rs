//! Any sequence of edits, saved and reopened, equals the document in memory, and undoing them all
//! saves the original bytes.

use std::{path::Path, sync::Arc};

use fastrand::Rng;
use proptest::{prelude::*, test_runner::RngSeed};
use strum::VariantArray;
use tilewright::{
    edit::{
        Region, Stamp, collision, layers,
        objects::{self, Selection, ZOrderChange},
        paint::{self, Target},
        resize, tilesets,
    },
    editor::{
        AppDirectories, Editor,
        files::{FileDialogRequest, FilePicker},
    },
    formats::{Content, Loader},
    model::*,
};

use crate::common::*;

const STRINGS: [&str; 9] =
    ["", "a", "b", " padded ", "two\nlines\n", "<&>\"'", "tab\there", "森 é ]]>", "back\\slash\r"];

fn generate_string(random: &mut Rng) -> String {
    STRINGS[random.usize(..STRINGS.len())].into()
}

fn choose_item<T: Clone>(random: &mut Rng, items: impl IntoIterator<Item = T>) -> Option<T> {
    random.choice(items.into_iter().collect::<Vec<_>>())
}

fn choose_variant<T: VariantArray + Copy>(random: &mut Rng) -> T {
    T::VARIANTS[random.usize(..T::VARIANTS.len())]
}

fn generate_number(random: &mut Rng) -> f64 {
    [0.0, 1.0, -2.5, 17.0, 1234.567891][random.usize(..5)]
}

/// JSON stores no types for class members, so with `in_class` only types that JSON distinguishes are generated.
fn generate_value(random: &mut Rng, directory: &Path, in_class: bool) -> Value {
    match random.usize(..if in_class { 3 } else { 9 }) {
        0 => Value::String(generate_string(random)),
        1 => Value::Int(random.i64(-5..5)),
        2 => Value::Bool(random.bool()),
        3 => Value::Float(generate_number(random)),
        4 => Value::Color(random.bool().then(|| Color::rgb(1, 2, 3).with_alpha(random.u8(..)))),
        5 => Value::File(Box::new(FileRef::from_path(&directory.join("../up one.png")))),
        6 => Value::Object(ObjectId(random.u32(..4))),
        7 => Value::Class(
            (0..random.usize(..3))
                .map(|index| (format!("m{index}"), generate_value(random, directory, true).into()))
                .collect(),
        ),
        _ => Value::List((0..random.usize(..3)).map(|_| generate_value(random, directory, false).into()).collect()),
    }
}

fn edit_properties(random: &mut Rng, directory: &Path, properties: &mut Properties) {
    let existing_name = choose_item(random, properties.iter().map(|(name, _)| name.to_owned()));
    match (random.usize(..4), existing_name) {
        (0, Some(name)) => drop(properties.remove(&name)),
        (1, Some(name)) => properties.rename(&name, &generate_string(random)),
        (2, Some(name)) => properties.set(&name, generate_value(random, directory, false)),
        _ => properties.set(&generate_string(random), generate_value(random, directory, false)),
    }
}

fn generate_shape(random: &mut Rng) -> Shape {
    let points = (0..3).map(|_| ObjectDelta::new(generate_number(random), generate_number(random))).collect();
    match random.usize(..7) {
        0 => Shape::Ellipse,
        1 => Shape::Capsule,
        2 => Shape::Point,
        3 => Shape::Polygon(points),
        4 => Shape::Polyline(points),
        5 => Shape::Text(Box::new(Text {
            text: generate_string(random),
            bold: random.bool(),
            horizontal: choose_variant(random),
            ..Text::default()
        })),
        _ => Shape::Rectangle,
    }
}

fn edit_layer(random: &mut Rng, directory: &Path, layer: &mut Layer) {
    match random.usize(..7) {
        0 => (layer.name, layer.class) = (generate_string(random), generate_string(random)),
        1 => (layer.visible, layer.opacity) = (random.bool(), random.f64()),
        2 => layer.offset = WorldDelta::new(generate_number(random), generate_number(random)),
        3 => (layer.blend, layer.tint) = (choose_variant(random), random.bool().then_some(Color::rgb(9, 8, 7))),
        4 => layer.tiles_mut().into_iter().for_each(|tiles| tiles.encoding = choose_variant(random)),
        _ => edit_properties(random, directory, &mut layer.properties),
    }
}

fn edit_object(random: &mut Rng, directory: &Path, object: &mut Object) {
    match random.usize(..8) {
        0 => object.name = Some(generate_string(random)),
        1 => object.class = Some(generate_string(random)),
        2 => object.position = ObjectPos::new(generate_number(random), generate_number(random)),
        3 => object.size = Some(ObjectSize::new(generate_number(random).abs() + 1.0, 8.0)),
        4 => (object.rotation, object.visible) = (Some(Degrees(generate_number(random))), Some(random.bool())),
        5 if !object.is_tile() && object.template.is_none() => object.shape = Some(generate_shape(random)),
        _ => edit_properties(random, directory, &mut object.properties),
    }
}

fn edit_tileset(random: &mut Rng, directory: &Path, tileset: &mut Tileset) {
    let Some(id) = choose_item(random, tileset.tile_ids()) else { return };
    match random.usize(..8) {
        0 => (tileset.name, tileset.offset) = (generate_string(random), PixelDelta::new(random.i32(-1..2), 0)),
        1 => tileset.edit_tile(id, |tile| {
            (tile.class, tile.probability) = (generate_string(random), generate_number(random).abs())
        }),
        2 => tileset.edit_tile(id, |tile| {
            tile.animation = (0..random.u32(..3))
                .map(|tile| Frame { tile: TileId(tile), duration: Millis(random.u64(..99)) })
                .collect()
        }),
        3 => tileset.edit_tile(id, |tile| {
            tile.collision = collision::build_shape_layer(
                (0..random.usize(..3))
                    .map(|_| Object { shape: Some(generate_shape(random)), ..Object::default() })
                    .collect(),
            )
        }),
        4 => tileset.wang_sets.push(WangSet {
            name: generate_string(random),
            kind: choose_variant(random),
            ..WangSet::default()
        }),
        5 => tileset.wang_sets.iter_mut().for_each(|set| _ = set.tiles.insert(id, WangId([0, 1, 0, 1, 0, 0, 0, 1]))),
        6 => tileset.wang_sets.truncate(random.usize(..2)),
        _ => tileset.edit_tile(id, |tile| edit_properties(random, directory, &mut tile.properties)),
    }
}

fn edit_map(random: &mut Rng, directory: &Path, map: &mut Map) -> Option<()> {
    let layer = choose_item(random, map.all_layers().map(|layer| layer.key));
    let selection: Selection = choose_item(random, map.objects().map(|(_, object)| object.key)).into_iter().collect();
    let position = CellPos::new(random.i32(-3..6), random.i32(-3..6));
    match random.usize(..22) {
        0..=2 => {
            let map_tileset = choose_item(random, map.tilesets.clone())?;
            paint::stamp(
                map,
                Target::unmasked(layer?),
                &Stamp::from_tiles(
                    &map_tileset,
                    [(CellPos::zero(), choose_item(random, map_tileset.tileset.tile_ids())?)],
                ),
                &[position],
            );
        }
        3 => paint::erase(map, Target::unmasked(layer?), &Region::rect(cells_spanning(position, CellPos::zero()))),
        4 => {
            let kinds = [
                map.create_empty_tiles(),
                LayerKind::Objects(ObjectLayer::default()),
                LayerKind::Group(Vec::new()),
                LayerKind::Image(ImageLayer::default()),
            ];
            layers::add(map, &generate_string(random), choose_item(random, kinds)?, layer);
        }
        5 => drop(layers::remove(map, layer?)),
        6 => _ = layers::duplicate(map, layer?),
        7 => layers::shift(map, layer?, random.bool())?,
        8 => _ = layers::group(map, &[layer?]),
        9 => drop(layers::ungroup(map, layer?)),
        10 | 11 => edit_layer(random, directory, map.layer_mut(layer?)?),
        12 => _ = objects::add(map, layer?, Object { shape: Some(generate_shape(random)), ..Object::default() }),
        13 => drop(objects::remove(map, |object| selection.contains(&object.key))),
        14 => {
            objects::change_z_order(map, &selection, choose_item(random, [ZOrderChange::Bottom, ZOrderChange::Raise])?)
        }
        15 => objects::move_to_layer(map, &selection, layer?)?,
        16 | 17 => {
            map.edit_objects(|object| selection.contains(&object.key), |object| edit_object(random, directory, object))
        }
        18 => edit_properties(random, directory, &mut map.properties),
        19 => match random.usize(..5) {
            0 => resize::set_infinite(map, !map.grid.infinite),
            1 => {
                resize::resize(map, CellSize::new(random.i32(1..7), random.i32(1..7)), position.to_vector() / 2, false)
            }
            2 => objects::detach(map, |_| true),
            3 => tilesets::embed_all(map),
            _ => drop(objects::duplicate(map, &selection)),
        },
        _ => edit_tileset(
            random,
            directory,
            Arc::make_mut(&mut map.tilesets.iter_mut().find(|map_tileset| map_tileset.file.is_none())?.tileset),
        ),
    }
    Some(())
}

/// Returns the path of every case that opens, and of its conversion to JSON.
fn prepare_sources(directory: &Path) -> Vec<std::path::PathBuf> {
    let maps =
        list_files(directory).into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "tmx"));
    let opened = maps.filter_map(|path| Loader::default().open(&path).ok()).map(|opened| opened.source_document);
    let with_json = |source_document: Arc<tilewright::formats::SourceDocument>| {
        let json = source_document.path.with_extension("tmj");
        assert_succeeds(directory, &["convert", &source_document.path.to_string_lossy(), &json.to_string_lossy()]);
        [source_document.path.clone(), json]
    };
    opened.flat_map(with_json).collect()
}

#[test]
fn edits_round_trip_and_undo_restores_original_bytes() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    let source_paths = prepare_sources(directory.path());
    let config = ProptestConfig {
        cases: std::env::var("EDIT_CASES").map_or(600, |count| count.parse().expect("a number")),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let editor = std::cell::RefCell::new(Editor::new(
        AppDirectories::from_root(&directory.path().join(".home")),
        Arc::new(UnavailableFilePicker),
        Arc::new(|| {}),
    ));
    proptest!(config, |(path in proptest::sample::select(source_paths), seeds in proptest::collection::vec(any::<u64>(), 1..14))| {
        let editor = &mut *editor.borrow_mut();
        let id = editor.open_blocking(&path).expect("the map opens");
        editor.activate_document(id);
        let save = |editor: &Editor| {
            let document = editor.document().expect("a document is open");
            serialize_content(&path, &Content::Map(Arc::clone(document.map())), document.history.current().source_document.as_deref())
        };
        for seed in seeds {
            editor.edit_or_warn("Edit", |map, _| _ = edit_map(&mut Rng::with_seed(seed), directory.path(), map));
        }
        let saved_bytes = save(editor);
        let reopened = clone_map(&Loader::default().open_bytes(saved_bytes.clone(), &path).expect("the result opens").source_document);
        // A new JSON file represents everything that either syntax does, and has its properties in a fixed order.
        let normalize = |map: &Map| {
            let mut map = map.clone();
            map.set_encoding(Encoding::Csv);
            serialize_content(&directory.path().join("normal.tmj"), &Content::Map(Arc::new(map)), None)
        };
        let difference = diff_lines(&normalize(editor.map().expect("a document is open")), &normalize(&reopened));
        while editor.can_step_history(false) {
            editor.step_history(false);
        }
        prop_assert_eq!(difference, Default::default(), "{}", String::from_utf8_lossy(&saved_bytes));
        prop_assert!(save(editor) == read_bytes(&path));
    });
}

struct UnavailableFilePicker;

impl FilePicker for UnavailableFilePicker {
    fn pick_paths(&self, _request: &FileDialogRequest) -> Option<Vec<std::path::PathBuf>> {
        None
    }
}
