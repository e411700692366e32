//! For each pair of formats, every value that does not survive the conversion is listed as a loss.

use std::{collections::BTreeMap, fmt::Debug, path::Path};

use fastrand::Rng;
use tilewright::{formats::Content, model::*};

use crate::{Case, common::*};

const MAP_EXTENSIONS: [&str; 5] = ["tmx", "tmj", "ini", "map3", "level"];
const TILESET_EXTENSIONS: [&str; 3] = ["tsx", "tsj", "spriteset"];
const SEEDS: std::ops::Range<u64> = 0..24;

/// Includes each option with probability 1/3.
fn choose_random_subset(rng: &mut Rng, options: &[&str]) -> String {
    options.iter().filter(|_| rng.u8(..3) == 0).map(|option| format!(" {option}")).collect()
}

fn generate_properties(rng: &mut Rng) -> String {
    let options = [
        r#"<property name="text" value="a;#@ &quot;b&quot;"/>"#,
        r#"<property name="lines" value="a&#13;&#10;b"/>"#,
        r#"<property name="digits" value="12"/>"#,
        r#"<property name="count" type="int" value="-3"/>"#,
        r#"<property name="ratio" type="float" value="2"/>"#,
        r#"<property name="flag" type="bool" value="true"/>"#,
        r##"<property name="colour" type="color" value="#80112233"/>"##,
        r#"<property name="path" type="file" value="tiles.png"/>"#,
        r#"<property name="target" type="object" value="1"/>"#,
        r#"<property name="facing" propertytype="Direction" value="north"/>"#,
        r#"<property name="orx.Depth" type="int" value="4"/>"#,
        r#"<property name="label" type="int" value="4"/>"#,
        r#"<property name="loot" type="list"><item type="int" value="1"/><item type="file" value="m.tmx"/></property>"#,
        r#"<property name="stats" type="class" propertytype="Stats"><properties><property name="speed" type="float" value="2"/><property name="icon" type="file" value="tiles.png"/></properties></property>"#,
    ];
    format!("<properties>{}</properties>", choose_random_subset(rng, &options))
}

fn generate_tileset(rng: &mut Rng, name: &str, first_gid: &str) -> String {
    let attributes = choose_random_subset(
        rng,
        &[r#"class="Set""#, r#"objectalignment="center""#, r#"fillmode="preserve-aspect-fit""#],
    );
    let children = choose_random_subset(
        rng,
        &[
            r#"<tileoffset x="1" y="2"/>"#,
            r#"<transformations hflip="1"/>"#,
            r#"<grid orientation="isometric" width="8" height="4"/>"#,
            r##"<wangsets><wangset name="Grass" type="corner" tile="-1"><wangcolor name="g" color="#00ff00" tile="-1" probability="1"/></wangset></wangsets>"##,
        ],
    );
    let mut generate_tile = |id| {
        let attributes = choose_random_subset(rng, &[r#"type="Rock""#, r#"probability="0.5""#]);
        let children = choose_random_subset(
            rng,
            &[
                r#"<objectgroup><object id="1" x="1" y="1" width="4" height="4"/></objectgroup>"#,
                r#"<animation><frame tileid="0" duration="70"/><frame tileid="1" duration="100"/></animation>"#,
            ],
        );
        format!(r#"<tile id="{id}"{attributes}>{}{children}</tile>"#, generate_properties(rng))
    };
    let (tiles, properties) = ([1, 5].map(&mut generate_tile).concat(), generate_properties(rng));
    format!(
        r#"<tileset {first_gid} name="{name}" tilewidth="8" tileheight="8"{attributes}>{properties}<image source="{name}.png"/>{children}{tiles}</tileset>"#
    )
}

fn generate_object(rng: &mut Rng, id: u32) -> String {
    let attributes =
        choose_random_subset(rng, &[r#"type="door""#, r#"rotation="90""#, r#"visible="0""#, r#"opacity="0.5""#]);
    let name = rng.choice(["", "door", "a b;[c]", "a&#13;b"]).unwrap();
    let (geometry, shape) = rng
        .choice([
            (r#"width="4" height="6""#, ""),
            (r#"width="4" height="6""#, "<ellipse/>"),
            ("", "<point/>"),
            ("", r#"<polygon points="0,0 4,0 0,4"/>"#),
            (r#"width="9" height="9""#, "<text>sign</text>"),
            (r#"gid="2" width="8" height="8""#, ""),
            (r#"gid="2147483651" width="16" height="8""#, ""),
        ])
        .unwrap();
    let (x, y, properties) = (f64::from(rng.i8(..)) / 4.0, rng.i8(..), generate_properties(rng));
    format!(r#"<object id="{id}" name="{name}" x="{x}" y="{y}" {geometry}{attributes}>{properties}{shape}</object>"#)
}

fn generate_layer(rng: &mut Rng, index: u32, kind: u8) -> String {
    let options = [
        r#"class="Deco""#,
        r#"visible="0""#,
        r#"locked="1""#,
        r#"opacity="0.5""#,
        r##"tintcolor="#ff0000""##,
        r#"offsetx="3""#,
        r#"parallaxx="2""#,
        r#"mode="add""#,
    ];
    let attributes = format!(r#"id="{index}" name="L{index}"{}"#, choose_random_subset(rng, &options));
    let properties = generate_properties(rng);
    match kind {
        0 => {
            let gid_range = rng.choice([0..9, 9..17, 0..17]).unwrap();
            let gids = Vec::from_iter((0..6).map(|_| rng.u32(gid_range.clone()).to_string())).join(",");
            format!(
                r#"<layer {attributes} width="3" height="2">{properties}<data encoding="csv">{gids}</data></layer>"#
            )
        }
        1 => {
            let options = choose_random_subset(rng, &[r##"color="#00ff00""##, r#"draworder="index""#]);
            let objects: String = (0..3).map(|offset| generate_object(rng, index * 3 + offset)).collect();
            format!("<objectgroup {attributes}{options}>{properties}{objects}</objectgroup>")
        }
        2 => format!(r#"<imagelayer {attributes}>{properties}<image source="tiles.png"/></imagelayer>"#),
        _ => format!("<group {attributes}>{properties}{}</group>", generate_layer(rng, index + 10, 0)),
    }
}

fn generate_map(rng: &mut Rng) -> String {
    let attributes = choose_random_subset(
        rng,
        &[r#"class="Room""#, r##"backgroundcolor="#112233""##, r#"renderorder="left-up""#, r#"parallaxoriginx="4""#],
    );
    let tilesets =
        [("tiles", 1), ("props", 9)].map(|(name, gid)| generate_tileset(rng, name, &format!(r#"firstgid="{gid}""#)));
    let kinds = [0, rng.u8(..4), rng.u8(..4), rng.u8(..4)];
    let layers: String = kinds.into_iter().zip(1..).map(|(kind, index)| generate_layer(rng, index, kind)).collect();
    format!(
        r#"<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="8"{attributes}>{}{}{layers}</map>"#,
        generate_properties(rng),
        tilesets.concat()
    )
}

/// The values of one part of a document, keyed by the keyword that a loss message uses, or `a|b` for either keyword.
#[derive(Debug, Default)]
struct PartSummary {
    /// A loss message for this part contains one of these.
    labels: Vec<String>,
    values: BTreeMap<String, String>,
}

impl PartSummary {
    fn new(label: String, class: &str, properties: &Properties) -> Self {
        let mut summary = Self { labels: vec![label], ..Self::default() }.with("class", class);
        for (name, typed_value) in properties.iter() {
            summary = summary.with(&format!("{name:?}"), describe_value(typed_value));
        }
        summary
    }

    fn with(mut self, keyword: &str, value: impl Debug) -> Self {
        self.values.insert(keyword.into(), format!("{value:?}"));
        self
    }
}

fn describe_value(typed_value: &TypedValue) -> String {
    let value = match &typed_value.value {
        Value::Class(members) => {
            let members: BTreeMap<_, _> = members.iter().map(|(name, member)| (name, describe_value(member))).collect();
            format!("{members:?}")
        }
        Value::List(items) => format!("{:?}", Vec::from_iter(items.iter().map(describe_value))),
        scalar => format!("{} {}", scalar.kind(), scalar.text(Path::new("/"))),
    };
    format!("{} {value}", typed_value.custom_type)
}

/// Identifies a tile across formats that renumber tiles.
fn describe_tile_image(tileset: &Tileset, id: TileId) -> String {
    let image = tileset.tile_image(id).map(|(image, rect)| (image.file().map(FileRef::file_name), rect));
    // The generated collision tiles of Map3 get a file only in some formats.
    format!("{:?}", image.map(|(name, rect)| (name.filter(|name| !name.contains("Collision")), rect)))
}

/// The parts of a document, by a key that is the same in every format that keeps them.
type PartSummaries = BTreeMap<String, PartSummary>;

fn summarize_tileset(tileset: &Tileset, parts: &mut PartSummaries) {
    let label = format!("tileset {:?}", tileset.name);
    let ids = tileset.tile_ids().into_iter().filter(|id| tileset.tile(*id).is_none_or(|tile| tile.sequence.is_none()));
    for (index, id) in ids.enumerate() {
        let (key, tile) = (describe_tile_image(tileset, id), tileset.tile(id).cloned().unwrap_or_default());
        if index == 0 {
            let mut summary = PartSummary::new(label.clone(), &tileset.class, &tileset.properties)
                .with("offset", tileset.offset)
                .with("alignment", tileset.alignment)
                .with("scaling", tileset.fill_mode)
                .with("transformations", tileset.transformations)
                .with("grid", tileset.overlay_grid)
                .with("terrain", &tileset.wang_sets);
            // A spriteset moves each animation to a separate tile.
            let animations = tileset.tiles.values().map(|tile| &tile.animation).filter(|frames| !frames.is_empty());
            let (frames, durations): (Vec<_>, Vec<_>) =
                animations.flatten().map(|frame| (describe_tile_image(tileset, frame.tile), frame.duration)).unzip();
            summary = summary.with("animation", frames).with("animation|frame times", durations);
            summary.labels.extend(["the division into tilesets".into(), "its exact frame times".into()]);
            parts.insert(format!("tileset of {key}"), summary);
        }
        let shapes =
            tile.collision.iter().flat_map(|layer| layer.objects()).map(|shape| (shape.position, shape.size()));
        let summary = PartSummary::new(label.clone(), &tile.class, &tile.properties)
            .with("probability", tile.probability)
            .with("collision", Vec::from_iter(shapes));
        // Orx lists a flipped tile again, after the original.
        parts.entry(key).or_insert(summary);
    }
}

fn summarize_content(content: &Content) -> PartSummaries {
    let mut parts = PartSummaries::new();
    let map = match content {
        Content::Map(map) => map,
        Content::Tileset(tileset) => {
            summarize_tileset(tileset, &mut parts);
            return parts;
        }
        Content::Template(_) => unreachable!("no template is generated"),
    };
    let summary = PartSummary::new("the map".into(), &map.class, &map.properties)
        .with("size", (map.grid.size, map.grid.tile_size))
        .with("background", map.background)
        .with("render order", map.render_order)
        .with("parallax", map.parallax_origin);
    parts.insert("map".into(), summary);
    map.tilesets.iter().for_each(|map_tileset| summarize_tileset(&map_tileset.tileset, &mut parts));
    let describe_tile =
        |tile: Option<TileRef>| tile.map(|tile| (describe_tile_image(&tile.map_tileset.tileset, tile.id), tile.flips));
    let mut counts = BTreeMap::<&str, usize>::new();
    for layer in map.all_layers() {
        let label = format!("{} {:?}", if layer.children().is_empty() { "layer" } else { "group" }, layer.name);
        let summary = PartSummary::new(label.clone(), &layer.class, &layer.properties)
            .with("name", &layer.name)
            .with("hidden", layer.visible)
            .with("locked", layer.locked)
            .with("opacity", layer.opacity)
            .with("tint", layer.tint)
            .with("offset", layer.offset)
            .with("parallax", layer.parallax)
            .with("blend", layer.blend);
        let (kind, summary) = match &layer.kind {
            LayerKind::Tiles(tiles) => {
                let cells = tiles.cells.read_rect(map.cell_bounds());
                (
                    "tiles",
                    summary.with("cells", Vec::from_iter(cells.into_iter().map(|cell| describe_tile(map.tile(cell))))),
                )
            }
            LayerKind::Objects(objects) => {
                ("objects", summary.with("colour", objects.color).with("draw order", objects.draw_order))
            }
            LayerKind::Image(image) => ("image", summary.with("image", image.image.as_ref().map(|image| image.size))),
            LayerKind::Group(_) => ("group", summary),
        };
        let index = *counts.entry(kind).and_modify(|count| *count += 1).or_default();
        parts.insert(format!("{kind} {index}"), summary);
        for (object_index, object) in layer.objects().iter().enumerate() {
            let corners = Placement::new(map, object).corners().map(|corner| (corner * 100.0).round().to_i32());
            let mut summary = PartSummary::new(format!("object {}", object.id.0), object.class(), &object.properties)
                .with("name", object.name())
                .with("shape", (object.shape(), corners))
                .with("hidden", object.visible())
                .with("opacity", object.opacity())
                .with("flips", describe_tile(map.object_tile(object)));
            summary.labels.push(format!("{label}, with its objects"));
            parts.insert(format!("object {index} {object_index}"), summary);
        }
    }
    parts
}

/// Converts `source` to each of `extensions`, and each result to each of them again.
fn assert_differences_are_listed(case: &Case, source: &str, extensions: &[&str]) {
    for first in extensions.iter().map(|extension| format!("first.{extension}")) {
        case.run(&format!("convert {source} {first} --lossy"));
        let expected = summarize_content(&open_document(&case.path(&first)).content);
        for second in extensions.iter().map(|extension| format!("second.{extension}")) {
            let _ = std::fs::remove_file(case.path(&second));
            let command = format!("convert {first} {second} --lossy");
            if (first.as_str(), second.as_str()) == ("first.ini", "second.map3") {
                case.assert_rejected(&command, &["is a collection of images"]);
                continue;
            }
            let losses = case.run(&command);
            let actual = summarize_content(&open_document(&case.path(&second)).content);
            for (key, summary) in &expected {
                let lines = || losses.lines().filter(|line| summary.labels.iter().any(|label| line.contains(label)));
                let context = format!("{key} from {first} to {second}; listed:\n{losses}\n{}", case.read(source));
                let Some(actual_summary) = actual.get(key) else {
                    assert!(lines().next().is_some(), "missing: {context}");
                    continue;
                };
                for (keyword, value) in
                    summary.values.iter().filter(|(keyword, value)| actual_summary.values.get(*keyword) != Some(value))
                {
                    let is_listed = lines().any(|line| keyword.split('|').any(|word| line.contains(word)))
                        || value.contains("Stats") && losses.contains("member \"icon\" of class \"Stats\"");
                    assert!(
                        is_listed,
                        "{keyword} was {value} and is {:?}: {context}",
                        actual_summary.values.get(keyword)
                    );
                }
            }
        }
    }
}

fn create_case() -> Case {
    let case = Case::new("safety/overwrite");
    case.write("props.png", read_bytes(&case.path("tiles.png")));
    case
}

#[test]
fn map_conversions_list_every_difference() {
    for seed in SEEDS {
        let case = create_case();
        case.write("source.tmx", generate_map(&mut Rng::with_seed(seed)));
        assert_differences_are_listed(&case, "source.tmx", &MAP_EXTENSIONS);
    }
}

#[test]
fn tileset_conversions_list_every_difference() {
    for seed in SEEDS {
        let case = create_case();
        case.write("source.tsx", generate_tileset(&mut Rng::with_seed(seed), "tiles", ""));
        assert_differences_are_listed(&case, "source.tsx", &TILESET_EXTENSIONS);
    }
}
