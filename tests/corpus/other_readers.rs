//! Third-party readers read back the maps that are saved in each encoding.

use std::{path::Path, process::Command, sync::Arc};

use serde_json::{Value as Json, json};
use strum::VariantArray;
use tilewright::{formats::Content, model::*};

use crate::{common::*, saving::export_with_tiled};

const NOTE: &str = "two\nlines & <signs>";

/// Writes `cellar.tmx` with flipped cells, a property of each scalar type, and every layer in `encoding`.
fn write_map(directory: &Path, encoding: Encoding) -> (std::path::PathBuf, Json) {
    let mut map = clone_map(&open_document(&directory.join("cellar.tmx")));
    let flips = [Flips::HORIZONTAL, Flips::VERTICAL, Flips::DIAGONAL, Flips::NONE.rotate_clockwise()];
    for (flips, x) in flips.into_iter().zip(0..) {
        map.tiles_mut(map.layers[0].key).expect("tiles").cells.set(CellPos::new(x, 1), Cell::new(Gid(35), flips));
    }
    let values = [
        ("note", Value::String(NOTE.into())),
        ("count", Value::Int(-3)),
        ("speed", Value::Float(1.5)),
        ("dark", Value::Bool(true)),
    ];
    map.edit_objects(
        |_| true,
        |object| values.iter().for_each(|(name, value)| object.properties.set(name, value.clone())),
    );
    map.set_encoding(encoding);
    let cells: Vec<Vec<u32>> = map
        .all_layers()
        .filter_map(|layer| layer.tiles())
        .map(|tiles| tiles.cells.read_rect(map.cell_bounds()).iter().map(|cell| cell.0).collect())
        .collect();
    let objects: Vec<_> = map
        .objects()
        .map(|(_, object)| json!([object.id.0, object.name(), object.position.x, NOTE, -3, 1.5, true]))
        .collect();
    let path = directory.join(format!("{encoding}.tmx"));
    std::fs::write(&path, serialize_content(&path, &Content::Map(Arc::new(map)), None)).expect("the write succeeds");
    (path, json!({ "cells": cells, "objects": objects }))
}

fn check_encodings(encodings: impl Iterator<Item = Encoding>, read: fn(&Path) -> Json) {
    let directory = copy_to_temp_dir("assets/sample");
    for encoding in encodings {
        let (path, expected) = write_map(directory.path(), encoding);
        assert_eq!(read(&path), expected, "{encoding}");
    }
}

#[test]
fn tiled_reads_every_encoding() {
    check_encodings(Encoding::VARIANTS.iter().copied(), |path| {
        // Tiled preserves a layer's encoding in its export, which is then read as a JSON map.
        let export = export_with_tiled(path).expect("Tiled exports the map").to_string();
        let map = clone_map(
            &tilewright::formats::Loader::default()
                .open_bytes(export.into(), &path.with_extension("json"))
                .expect("the map opens")
                .source_document,
        );
        let cells: Vec<Vec<u32>> = map
            .all_layers()
            .filter_map(|layer| layer.tiles())
            .map(|tiles| tiles.cells.read_rect(map.cell_bounds()).iter().map(|cell| cell.0).collect())
            .collect();
        let describe = |object: &Object| match ["note", "count", "speed", "dark"]
            .map(|name| object.properties.value(name).cloned())
        {
            [
                Some(Value::String(note)),
                Some(Value::Int(count)),
                Some(Value::Float(speed)),
                Some(Value::Bool(dark)),
            ] => json!([object.id.0, object.name(), object.position.x, note, count, speed, dark]),
            other => panic!("{other:?}"),
        };
        json!({ "cells": cells, "objects": map.objects().map(|(_, object)| describe(object)).collect::<Vec<_>>() })
    });
}

/// The `tiled` crate does not read the XML tile encoding.
#[test]
fn tiled_crate_reads_csv_and_all_base64_encodings() {
    use tiled::PropertyValue::{BoolValue, FloatValue, IntValue, StringValue};
    check_encodings(Encoding::VARIANTS.iter().copied().filter(|encoding| *encoding != Encoding::Xml), |path| {
        let map = tiled::Loader::new().load_tmx_map(path).expect("the tiled crate loads the map");
        // The crate does not expose first gids; each tileset here starts where the previous one ends.
        let first_gid = |index: usize| 1 + map.tilesets()[..index].iter().map(|tileset| tileset.tilecount).sum::<u32>();
        let to_raw_gid = |tile: tiled::LayerTile| {
            (tile.id() + first_gid(tile.tileset_index()))
                | u32::from(tile.flip_h) << 31
                | u32::from(tile.flip_v) << 30
                | u32::from(tile.flip_d) << 29
        };
        let read_cells = |layer: tiled::TileLayer| {
            (0..map.width * map.height)
                .map(|index| {
                    layer.get_tile((index % map.width) as i32, (index / map.width) as i32).map_or(0, to_raw_gid)
                })
                .collect::<Vec<_>>()
        };
        let describe = |object: tiled::Object| match ["note", "count", "speed", "dark"]
            .map(|name| object.properties[name].clone())
        {
            [StringValue(note), IntValue(count), FloatValue(speed), BoolValue(dark)] => {
                json!([object.id(), object.name, f64::from(object.x), note, count, speed, dark])
            }
            other => panic!("{other:?}"),
        };
        let objects: Vec<_> = map
            .layers()
            .filter_map(|layer| layer.as_object_layer())
            .flat_map(|layer| layer.objects().map(describe).collect::<Vec<_>>())
            .collect();
        json!({ "cells": map.layers().filter_map(|layer| layer.as_tile_layer()).map(read_cells).collect::<Vec<_>>(), "objects": objects })
    });
}

/// PyTMX reads neither zstd nor the XML tile encoding. `PYTHON` names an interpreter that has PyTMX installed.
#[test]
fn pytmx_reads_csv_base64_gzip_and_zlib() {
    check_encodings([Encoding::Csv, Encoding::Base64, Encoding::Gzip, Encoding::Zlib].into_iter(), |path| {
        let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
        let output = Command::new(python)
            .arg(project_path("tests/corpus/read_with_pytmx.py"))
            .arg(path)
            .output()
            .expect("Python runs");
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", stderr_text(&output)))
    });
}
