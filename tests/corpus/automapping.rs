//! Tiled's automapping test cases and examples.

use std::{collections::BTreeMap, path::Path};

use tilewright::{
    edit::rules::{RuleLibrary, Scope, automap},
    model::{Cell, Map},
};

use crate::{check_all, common, shared_path};

const CASES_DIRECTORY: &str = "corpus/mapeditor-tiled/tests/automapping";

fn open_map(path: &Path) -> Map {
    common::clone_map(&common::open_document(path))
}

fn run_automap(path: &Path) -> Result<Map, String> {
    let rules = RuleLibrary::default()
        .load_rules(&path.with_file_name("rules.txt"), path)
        .map_err(|error| error.to_string())?;
    let mut map = open_map(path);
    let scope = Scope::from_map(&map);
    automap(&mut map, &rules, scope, 0).expect("the rules are within the limits");
    Ok(map)
}

/// Returns each tile layer's name and tiles, independent of first gids.
fn describe_tiles(map: &Map) -> Vec<(String, BTreeMap<(i32, i32), String>)> {
    let describe_cell =
        |cell| map.tile(cell).map(|tile| format!("{} {:?} {:?}", tile.map_tileset.tileset.name, tile.id, tile.flips));
    let layers = map.all_layers().filter_map(|layer| Some((layer.name.clone(), layer.tiles()?.cells.tiles())));
    layers
        .map(|(name, tiles)| {
            (name, tiles.filter_map(|(position, cell)| Some((position.to_tuple(), describe_cell(cell)?))).collect())
        })
        .collect()
}

#[test]
fn tiled_cases_produce_expected_results() {
    let mut result_paths = common::list_files(&shared_path(CASES_DIRECTORY));
    result_paths.retain(|path| path.ends_with("map-result.tmx"));
    assert_eq!(result_paths.len(), 14);
    check_all(&result_paths, |result_path| {
        let (actual, expected) = (
            describe_tiles(&run_automap(&result_path.with_file_name("map.tmx"))?),
            describe_tiles(&open_map(result_path)),
        );
        if actual == expected { Ok(()) } else { Err(format!("{}:\n{actual:?}\n{expected:?}", result_path.display())) }
    });
}

#[test]
fn probability_cases_write_only_their_outputs() {
    for (case, gids) in [("output-probability", [6, 7].as_slice()), ("rule-probability", &[5, 6, 7])] {
        let map = run_automap(&shared_path(CASES_DIRECTORY).join(case).join("map.tmx")).unwrap();
        let auto = map.all_layers().find(|layer| layer.name == "auto").and_then(|layer| layer.tiles()).unwrap();
        let actual: std::collections::BTreeSet<_> = auto.cells.tiles().map(|(_, cell)| cell.0).collect();
        assert!(actual.iter().eq(gids), "{case}: {actual:?}");
    }
}

#[test]
fn self_referencing_rule_lists_terminate() {
    let case_path = |name: &str| shared_path(CASES_DIRECTORY).join(name).join("map.tmx");
    assert!(run_automap(&case_path("rules-file-recursive")).unwrap_err().contains("includes itself"));
    let self_referencing_map = case_path("rules-file-references-work-map");
    assert_eq!(
        describe_tiles(&run_automap(&self_referencing_map).unwrap()),
        describe_tiles(&open_map(&self_referencing_map))
    );
}

#[test]
fn region_grows_while_drawing() {
    let path = shared_path(CASES_DIRECTORY).join("grow-region-while-drawing/map.tmx");
    let before = open_map(&path);
    let (mut map, layer) = (before.clone(), before.layers[0].key);
    map.tiles_mut(layer).unwrap().cells.set((1, 2).into(), Cell(2));
    let scope = Scope::from_changes(&before, &map);
    automap(&mut map, &RuleLibrary::default().load_rules(&path.with_file_name("rules.txt"), &path).unwrap(), scope, 0)
        .expect("the rules are within the limits");
    // The first rule map writes above the edit, where the second matches the 4 only if the region has grown.
    let column = [1, 2, 3].map(|y| map.layers[0].tiles().unwrap().cells.get((1, y).into()).0);
    assert_eq!(column, [3, 3, 4]);
}

#[test]
fn sewer_example_generates_floors_walls_and_objects() {
    let map = run_automap(&shared_path("corpus/mapeditor-tiled/examples/sewer_automap/sewers.tmx")).unwrap();
    let layers = describe_tiles(&map);
    assert_eq!(layers.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["set", "Ground", "Over", "Over2"]);
    assert!(layers[0].1.keys().all(|position| layers[1].1.contains_key(position)));
    assert!(map.objects().any(|(layer, _)| layer.name == "GroundEffects"));
}
