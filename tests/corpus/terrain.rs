//! Clears the Wang IDs of corpus tilesets, and counts how many the pixel-based proposal reproduces. Run with
//! `--nocapture` for the table.

use tilewright::{
    edit::terrain::{self, Terrain, WangIndex},
    formats::Content,
    images::ImageStore,
    model::{TileId, Tileset, WangSet},
};

use crate::{common, shared_path};

/// Every distinct tileset that has Wang IDs and whose image is in the corpus.
const TILESET_FILES: [&str; 8] = [
    "mapeditor-tiled/examples/desert.tsx",
    "mapeditor-tiled/examples/orthogonal-outside.tmx",
    "mapeditor-tiled/examples/isometric_grass_and_water.tmx",
    "mapeditor-tiled/tests/wangtiles/grassAndWater.tsx",
    "mapeditor-tiled/tests/wangtiles/wangblob.tsx",
    "mapeditor-rs-tiled/assets/templates/grass_walls.tsx",
    "mapeditor-rs-tiled/assets/tilesheet_wangsets.tsx",
    "dcronqvist-DotTiled/src/DotTiled.Examples/DotTiled.Example.Raylib/assets/world-tileset.tsx",
];

/// Returns `set` without Wang IDs. Each terrain's tile is the first tile with the most slots of that terrain.
fn clear_wang_ids(set: &WangSet) -> WangSet {
    let mut cleared = WangSet { tiles: Default::default(), ..set.clone() };
    for (color, number) in cleared.colors.iter_mut().zip(1..) {
        let count_slots =
            |pattern| WangIndex::for_kind(set.kind).filter(|slot| slot.terrain_in(pattern) == Terrain(number)).count();
        let candidates = set.tiles.iter().rev().filter(|(_, pattern)| count_slots(**pattern) > 0);
        color.tile = candidates.max_by_key(|(_, pattern)| count_slots(**pattern)).map(|(tile, _)| *tile);
    }
    cleared
}

/// Returns the counts of fully correct tiles, labelled tiles, and unlabelled tiles that were assigned a Wang ID.
fn score_proposal(tileset: &Tileset, set: &WangSet) -> [usize; 3] {
    let proposal =
        terrain::propose_patterns(tileset, &clear_wang_ids(set), &tileset.tile_ids(), &ImageStore::default());
    let is_correct = |tile: &&TileId| {
        let matches_expected = |proposed| {
            WangIndex::for_kind(set.kind).all(|slot| slot.terrain_in(proposed) == slot.terrain_in(set.tiles[tile]))
        };
        proposal.get(tile).copied().is_some_and(matches_expected)
    };
    let extra_count = proposal.keys().filter(|tile| !set.tiles.contains_key(tile)).count();
    [set.tiles.keys().filter(is_correct).count(), set.tiles.len(), extra_count]
}

#[test]
fn proposal_matches_majority_of_corpus_wang_ids() {
    let (mut total_correct, mut total_labelled) = (0, 0);
    for file in TILESET_FILES {
        let tileset = match &common::open_document(&shared_path("corpus").join(file)).content {
            Content::Tileset(tileset) => tileset.clone(),
            other => other.map().unwrap().tilesets[0].tileset.clone(),
        };
        let Some(set) = tileset.wang_sets.iter().rev().max_by_key(|set| set.tiles.len()) else { continue };
        let [correct_count, labelled_count, extra_count] = score_proposal(&tileset, set);
        println!("| {} | {} | {correct_count} of {labelled_count} | {extra_count} |", tileset.name, set.kind);
        (total_correct, total_labelled) = (total_correct + correct_count, total_labelled + labelled_count);
    }
    println!("| All | | {total_correct} of {total_labelled} | |");
    assert!(total_correct * 2 > total_labelled);
}
