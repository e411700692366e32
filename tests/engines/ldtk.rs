//! Every LDtk project of the corpus imports with all of its tiles, values and entities.

use serde_json::Value;

use crate::{common::*, list_corpus_files};

fn get_items<'a>(value: &'a Value, name: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    value[name].as_array().into_iter().flatten()
}

#[test]
fn every_tile_value_and_entity_is_imported() {
    let (files, output_directory) = (list_corpus_files(&["ldtk", "ldtkl"]), tempfile::tempdir().unwrap());
    assert!(files.len() >= 16);
    for path in files {
        let root = read_json(&path);
        let levels = [&root].into_iter().chain(get_items(&root, "worlds")).flat_map(|world| get_items(world, "levels"));
        let levels = levels.map(|level| {
            level["externalRelPath"]
                .as_str()
                .map_or(level.clone(), |file| read_json(&path.with_file_name("").join(file)))
        });
        let levels: Vec<_> = levels.chain([root.clone()]).collect();
        let get_layer_items = |name: &'static str| {
            levels
                .iter()
                .flat_map(|level| get_items(level, "layerInstances"))
                .flat_map(move |layer| get_items(layer, name))
        };
        let expected_cells = get_layer_items("gridTiles")
            .chain(get_layer_items("autoLayerTiles"))
            .chain(get_layer_items("intGridCsv").filter(|value| **value != 0));

        assert_succeeds(output_directory.path(), &["convert", &path.to_string_lossy(), "out.tmx"]);
        let map = clone_map(&open_document(&output_directory.path().join("out.tmx")));
        let imported_cells = map.all_layers().filter_map(|layer| layer.tiles()).flat_map(|tiles| tiles.cells.tiles());
        assert_eq!(
            (imported_cells.count(), map.objects().count()),
            (expected_cells.count(), get_layer_items("entityInstances").count()),
            "{}",
            path.display()
        );
    }
}
