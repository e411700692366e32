//! Property tests: maps within each format's limits round-trip unchanged, with arbitrary characters in names.

use std::sync::Arc;

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use tilewright::{formats::Content, model::*};

use crate::{common::*, support::*};

fn name_strategy() -> impl Strategy<Value = String> {
    let pieces = [
        "\"", "'", ";", "#", "@", "%", "~", "[", "]", "=", "+", " ", ".", "\\", "<", "&", "\n", "a", "7", "é", "守",
        "true",
    ];
    vec(proptest::sample::select(Vec::from(pieces)), 0..6).prop_map(|pieces| pieces.concat())
}

fn value_strategy() -> impl Strategy<Value = Value> {
    prop_oneof![
        name_strategy().prop_map(Value::String),
        any::<i64>().prop_map(Value::Int),
        (-1e9..1e9).prop_map(Value::Float),
        any::<bool>().prop_map(Value::Bool)
    ]
}

/// For each layer, a name and one number per cell from which the test derives a tile.
type Layers = Vec<(String, Vec<u32>)>;

fn layers_strategy() -> impl Strategy<Value = ((i32, i32), Layers)> {
    (1..6, 1..6).prop_flat_map(|(width, height)| {
        (Just((width, height)), vec((name_strategy(), vec(0..40u32, (width * height) as usize)), 1..5))
    })
}

/// Name, tile (0 for none), position in quarter pixels, and a property.
type Objects = Vec<(String, u32, (i16, i16), Value)>;

fn objects_strategy() -> impl Strategy<Value = Objects> {
    vec((name_strategy(), 0..4u32, any::<(i16, i16)>(), value_strategy()), 0..5)
}

/// Uses the tilesets of `town.map3`: gids 1 to 8, 9 to 12, and the collision ids from 13.
fn build_map(cases: &Cases, (size, layers): &((i32, i32), Layers), cell: impl Fn(u32) -> Cell) -> Map {
    let mut map = Map {
        tilesets: cases.load_map("town.map3").tilesets,
        ..Map::new(Grid::orthogonal((*size).into(), (8, 8).into()))
    };
    for (name, numbers) in layers {
        let cells = CellGrid::from_rows(map.cell_bounds(), &Vec::from_iter(numbers.iter().map(|number| cell(*number))));
        let layer =
            map.create_layer(name, LayerKind::Tiles(TileLayer { size: map.grid.size, cells, ..TileLayer::default() }));
        map.layers.push(Arc::new(layer));
    }
    map
}

fn add_objects(map: &mut Map, objects: Objects, property: &str) {
    let mut layer = ObjectLayer::default();
    for (name, gid, (x, y), value) in objects {
        layer.objects_mut().push(Arc::new(Object {
            id: map.allocate_object_id(),
            name: Some(name),
            position: ObjectPos::new(x.into(), y.into()) / 4.0,
            cell: (gid > 0).then_some(Cell(gid)),
            class: (gid == 0).then(|| "door".into()),
            size: Some(ObjectSize::new(8.0, 8.0 * f64::from(gid))),
            properties: Properties::from_iter([(property.to_owned(), value.into())]),
            ..Object::default()
        }));
    }
    let layer = map.create_layer("Sprites", LayerKind::Objects(layer));
    map.layers.push(Arc::new(layer));
}

/// Describes the names, the tile of each cell and object, and the objects' positions and properties.
fn describe_appearance(map: &Map) -> Vec<String> {
    let describe_tile = |tile: Option<TileRef>| {
        format!("{:?}", tile.map(|tile| (get_tile_rect(&tile.map_tileset.tileset, tile.id.0), tile.flips)))
    };
    let cells = |layer: &Layer| layer.tiles().map(|tiles| tiles.cells.read_rect(map.cell_bounds())).unwrap_or_default();
    let layers = map.layers.iter().map(|layer| {
        format!("{:?} {:?}", layer.name, Vec::from_iter(cells(layer).iter().map(|cell| describe_tile(map.tile(*cell)))))
    });
    let objects = map.objects().map(|(_, object)| {
        format!(
            "{:?}",
            (
                object.name(),
                object.class(),
                object.position,
                object.size(),
                describe_tile(map.object_tile(object)),
                &object.properties
            )
        )
    });
    layers.chain(objects).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn orx_round_trips(layers in layers_strategy(), objects in objects_strategy(), tileset_name in name_strategy(), note in name_strategy()) {
        let cases = Cases::new();
        let mut map = build_map(&cases, &layers, |number| {
            Cell(number % 9).with_flips(Flips::NONE.with(Flips::HORIZONTAL, number % 4 == 0).with(Flips::VERTICAL, number % 5 == 0))
        });
        map.tilesets.truncate(1);
        let tileset = Arc::make_mut(&mut map.tilesets[0].tileset);
        tileset.name.clone_from(&tileset_name);
        tileset.edit_tile(TileId(2), |tile| tile.properties.set("orx.Note", Value::String(note.clone())));
        add_objects(&mut map, objects, "Loot é#1");
        prop_assert_eq!(cases.export_map("out.ini", &map), Ok(vec![]));
        let reopened = cases.load_map("out.ini");
        prop_assert_eq!(describe_appearance(&reopened), describe_appearance(&map));
        let tileset = &reopened.tilesets[0].tileset;
        prop_assert_eq!((&tileset.name, get_property_text(&tileset.tiles[&TileId(2)].properties, "orx.Note")), (&tileset_name, Some(note)));

        // Saving over another file gives the same result.
        cases.edit_map("crlf.ini", |old| *old = reopened.clone());
        prop_assert_eq!(describe_appearance(&cases.load_map("crlf.ini")), describe_appearance(&map));
    }

    #[test]
    fn map3_round_trips(layers in layers_strategy(), field in name_strategy(), text in name_strategy()) {
        let cases = Cases::new();
        let mut map = build_map(&cases, &layers, |number| Cell(number % 13));
        let (first, mut index) = (map.tilesets[2].first_gid.0, 0..);
        map.edit_layers(|layer| layer.name = format!("Layer {}", index.next().unwrap_or(0)));
        let mut collision = Layer::clone(&build_map(&cases, &layers, |id| Cell(if (1..36).contains(&id) { first + id } else { 0 })).layers[0]);
        (collision.id, collision.name, collision.properties) = (map.allocate_layer_id(), "Collision".into(), tilewright::formats::map3::collision::collision_properties());
        map.layers.push(Arc::new(collision));
        map.properties.set(&format!("map3.{field}"), Value::String(serde_json::json!([text]).to_string()));
        prop_assert_eq!(cases.export_map("out.map3", &map), Ok(vec![]));
        prop_assert_eq!(to_canonical_xml(&cases.load_map("out.map3"), cases.directory()), to_canonical_xml(&map, cases.directory()));
    }

    #[test]
    fn level_round_trips(layers in layers_strategy(), objects in objects_strategy(), column in name_strategy(), story in name_strategy()) {
        let cases = Cases::new();
        let mut map = build_map(&cases, &layers, |number| Cell(number % 13));
        map.properties.set("level_story", Value::String(story.clone()));
        add_objects(&mut map, objects, &format!("db.{column}"));
        cases.export_map("out.level", &map).map_err(TestCaseError::fail)?;
        prop_assert_eq!(to_canonical_xml(&cases.load_map("out.level"), cases.directory()), to_canonical_xml(&map, cases.directory()));

        rusqlite::Connection::open(cases.path("out.level"))?.execute("DROP TABLE tilewright", [])?;
        let external = cases.load_map("out.level");
        let columns = |map: &Map| {
            let as_stored = |object: &Object| format_properties(&object.properties).concat().replace("true", "1").replace("false", "0");
            Vec::from_iter(map.objects().map(|(_, object)| (object.id, object.name().to_owned(), object.position.x, as_stored(object))))
        };
        prop_assert_eq!((columns(&external), get_property_text(&external.properties, "level_story")), (columns(&map), Some(story)));
    }

    #[test]
    fn spriteset_round_trips(
        sprites in vec((name_strategy(), 0..24, 0..8, 1..9, 1..9), 1..5),
        animations in vec((name_strategy(), vec(vec((0..9u32, 0..4u32, -3..3), 0..5), 0..3)), 0..4),
        option in (name_strategy(), name_strategy()),
    ) {
        let cases = Cases::new();
        let mut set = Spriteset { texture: Spriteset::from_tileset(&cases.load_tileset("hero.spriteset")).texture, options: vec![option], ..Spriteset::default() };
        for (label, x, y, width, height) in &sprites {
            set.sprites.insert(set.next_free_id(), Sprite { rect: PixelRect::from_origin_and_size((*x, *y).into(), (*width, *height).into()), label: label.clone() });
        }
        for (index, (label, sequences)) in animations.into_iter().enumerate() {
            set.animations.push(Animation { label, ..Animation::default() });
            for steps in sequences {
                let step = |(step_index, (choice, delay, x)): (usize, &(u32, u32, i32))| match choice {
                    7.. if step_index > 0 => SequenceStep::Goto(*delay as usize % step_index),
                    _ => SequenceStep::Show(Pose { sprite: TileId(choice % sprites.len() as u32), delay: Ticks(*delay), offset: (*x, -x).into() }),
                };
                set.add_sequence(index, Sequence { offset: (index as i32, -2).into(), steps: steps.iter().enumerate().map(step).collect() });
            }
        }
        let mut tileset = Tileset::default();
        set.write_to_tileset(&mut tileset);
        cases.export("between.tsx", Content::Tileset(Arc::new(tileset))).map_err(TestCaseError::fail)?;
        prop_assert_eq!(cases.export("out.spriteset", Content::Tileset(Arc::new(cases.load_tileset("between.tsx")))), Ok(vec![]));
        prop_assert_eq!(&Spriteset::from_tileset(&cases.load_tileset("out.spriteset")), &set);

        cases.edit_spriteset("hero.spriteset", |old| old.clone_from(&set));
        prop_assert_eq!(&Spriteset::from_tileset(&cases.load_tileset("hero.spriteset")), &set);
    }
}
