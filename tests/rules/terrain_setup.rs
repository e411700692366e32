//! Terrain sets created from standard layouts, RPG Maker autotiles and pixels.

use std::sync::Arc;

use strum::VariantArray;
use tilewright::{
    edit::terrain::{self, Layout, PatternIndex, Terrain, rpg_maker, wang_sets},
    formats::Content,
    images::{Bitmap, ImageStore, Pixel},
    model::{CellSize, PixelSize, TileId, Tileset, WangId, WangKind},
};

use crate::common;

fn load_overworld_tileset() -> Arc<Tileset> {
    match &common::open_document(&common::project_path("assets/sample/overworld.tsx")).content {
        Content::Tileset(tileset) => Arc::clone(tileset),
        _ => panic!("overworld.tsx is not a tileset"),
    }
}

#[test]
fn every_layout_has_distinct_patterns() {
    let (tileset, images) = (load_overworld_tileset(), ImageStore::default());
    for (layout, (tiles, missing)) in
        Layout::VARIANTS.iter().zip([(47, 0), (47, 0), (47, 0), (16, 0), (16, 0), (13, 2), (13, 2)])
    {
        let set = layout.create_terrain_set(&tileset, TileId(0), "Rock", &images).unwrap();
        let distinct: std::collections::HashSet<_> = set.tiles.values().collect();
        assert_eq!(
            (distinct.len(), PatternIndex::new(&tileset, &set).missing_patterns().count()),
            (tiles, missing),
            "{layout}"
        );
        assert_eq!(
            layout.create_terrain_set(&tileset, TileId(14), "Rock", &images),
            None,
            "{layout} exceeds the tileset image"
        );
    }
}

#[test]
fn layouts_match_sample_terrain_sets() {
    let (tileset, images) = (load_overworld_tileset(), ImageStore::default());
    let mut walls = Layout::Edges.create_terrain_set(&tileset, TileId(24), "Wall", &images).unwrap().tiles;
    walls.retain(|_, pattern| *pattern != WangId::default());
    assert_eq!(walls, tileset.wang_sets[1].tiles);
    // The sample numbers the ground first.
    for (tile, pattern) in Layout::Corners.create_terrain_set(&tileset, TileId(16), "Path", &images).unwrap().tiles {
        assert_eq!(pattern.0.map(|terrain| [0, 2, 1][usize::from(terrain)]), tileset.wang_sets[0].tiles[&tile].0);
    }
}

#[test]
fn rpg_maker_autotile_expands_from_quarters() {
    // Each pixel is one quarter, and its red channel encodes its source tile in the block.
    let tile = PixelSize::splat(2);
    let expand = |block| {
        rpg_maker::expand_autotile(block, tile, |x, y| {
            Bitmap::from_fn(tile, |_| Pixel([(x * 10 + y) as u8, 0, 0, 255]))
        })
    };
    let quarters = |sheet: &Bitmap, index: i32| {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| sheet.get((index % 8 * 2 + x, index / 8 * 2 + y).into()).0[0])
    };
    let (mv, xp) = (expand(CellSize::new(2, 3)).unwrap(), expand(CellSize::new(3, 4)).unwrap());
    let (isolated, crossing, surrounded) = (0, 21, 46);
    assert_eq!(
        [isolated, crossing, surrounded].map(|index| quarters(&mv, index)),
        [[1, 11, 2, 12], [10; 4], [12, 2, 11, 1]]
    );
    assert_eq!([isolated, crossing, surrounded].map(|index| quarters(&xp, index)), [[1, 21, 3, 23], [20; 4], [12; 4]]);
    assert_eq!(expand(CellSize::new(2, 2)), None);
}

#[test]
fn proposed_patterns_match_sample_ground() {
    let tileset = load_overworld_tileset();
    let ground = &tileset.wang_sets[0];
    assert_eq!(ground.kind, WangKind::Corner);
    let roof = TileId(117);
    let tiles: Vec<_> = ground.tiles.keys().copied().chain([roof]).collect();
    assert_eq!(terrain::propose_patterns(&tileset, ground, &tiles, &ImageStore::default()), ground.tiles);
}

#[test]
fn remove_terrain_renumbers_later_terrains() {
    let mut ground = load_overworld_tileset().wang_sets[0].clone();
    wang_sets::remove_terrain(&mut ground, Terrain(2));
    assert_eq!((ground.tiles.get(&TileId(34)), ground.tiles[&TileId(38)].0), (None, [0, 2, 0, 2, 0, 2, 0, 2]));
}
