//! Painting with terrain sets.

use std::sync::Arc;

use proptest::prelude::*;
use tilewright::{
    edit::{
        Region, layers,
        paint::Target,
        terrain::{self, Dab, Lattice, Layout, Palette, PatternIndex, Terrain, WangIndex, wang_sets},
    },
    images::ImageStore,
    model::{
        CellPos, CellRect, Flips, Map, MapTileset, Orientation, StaggerAxis, StaggerIndex, TileId, Tileset, WangId,
        WangKind, WangSet, positions,
    },
};

use crate::{common, fixtures::*};

struct TerrainFixture {
    map: Map,
    tileset: MapTileset,
    pattern_index: PatternIndex,
}

/// Builds a set of every pattern of `terrains` that matches `predicate`.
fn build_terrain_set(kind: WangKind, terrains: &[u8], predicate: impl Fn(&WangId) -> bool) -> WangSet {
    let mut set = WangSet { kind, ..WangSet::default() };
    for _ in 0..terrains[terrains.len() - 1] {
        wang_sets::add_terrain(&mut set, "", None, None);
    }
    let patterns = WangIndex::for_kind(kind).fold(vec![WangId::default()], |patterns, wang_index| {
        let with_terrain = |mut pattern, terrain: &u8| {
            wang_index.set_in(&mut pattern, Terrain(*terrain));
            pattern
        };
        patterns
            .into_iter()
            .flat_map(|pattern| terrains.iter().map(move |terrain| with_terrain(pattern, terrain)))
            .collect()
    });
    set.tiles = (0..)
        .map(TileId)
        .zip(patterns.into_iter().filter(|pattern| *pattern != WangId::default() && predicate(pattern)))
        .collect();
    set
}

impl TerrainFixture {
    fn new(set: WangSet, edit: impl FnOnce(&mut Tileset)) -> Self {
        let mut map = create_empty_map(9, 9);
        let kind = map.create_empty_tiles();
        layers::add(&mut map, "Ground", kind, None);
        edit(Arc::make_mut(&mut map.tilesets[0].tileset));
        let tileset = map.tilesets[0].clone();
        Self { pattern_index: PatternIndex::new(&tileset.tileset, &set), map, tileset }
    }

    fn sample_village() -> Self {
        let map = common::clone_map(&common::open_document(&common::project_path("assets/sample/village.tmx")));
        let tileset = map.tilesets[0].clone();
        Self { pattern_index: PatternIndex::new(&tileset.tileset, &tileset.tileset.wang_sets[0]), map, tileset }
    }

    fn paint(&mut self, terrain: u8, dabs: &[Dab]) -> Region {
        let (target, palette) = (
            Target::unmasked(find_layer_key(&self.map, "Ground")),
            Palette { tileset: &self.tileset, pattern_index: &self.pattern_index, seed: 3 },
        );
        terrain::paint(&mut self.map, target, palette, Terrain(terrain), dabs)
    }

    fn fill_map(&mut self, terrain: u8) {
        assert!(self.paint(terrain, &positions(self.map.cell_bounds()).map(Dab::Tile).collect::<Vec<_>>()).is_empty());
    }

    fn point_dab(&self, cell: (i32, i32), wang_index: usize) -> Dab {
        let wang_index =
            WangIndex::for_kind(self.pattern_index.kind).cycle().nth(wang_index).expect("a cycle never ends");
        Dab::Point(Lattice(self.map.grid).point(cell.into(), wang_index))
    }

    fn pattern(&self, cell: CellPos) -> Option<WangId> {
        let tile = self.map.tile(layer_cells(&self.map, "Ground").get(cell))?;
        self.pattern_index.pattern_of(tile.id, tile.flips)
    }

    /// Compares terrains by world position, independently of the brush's adjacency logic.
    fn count_seams(&self, empty: Option<WangId>) -> usize {
        let (mut terrains_by_position, lattice) = (std::collections::HashMap::new(), Lattice(self.map.grid));
        let tiles = positions(self.map.cell_bounds()).filter_map(|cell| Some((cell, self.pattern(cell).or(empty)?)));
        let labels = tiles.flat_map(|(cell, pattern)| {
            WangIndex::for_kind(self.pattern_index.kind)
                .map(move |wang_index| (lattice.position(cell, wang_index).to_i32(), wang_index.terrain_in(pattern)))
        });
        labels
            .filter(|(position, terrain)| *terrains_by_position.entry(*position).or_insert(*terrain) != *terrain)
            .count()
    }
}

proptest! {
    #![proptest_config(seeded_config(60))]

    #[test]
    fn complete_set_has_no_seams_after_any_strokes(
        kind in prop::sample::select(vec![WangKind::Corner, WangKind::Edge, WangKind::Mixed]),
        orientation in prop::sample::select(vec![Orientation::Orthogonal, Orientation::Isometric, Orientation::Staggered]),
        [by_columns, even, has_empty_terrain] in any::<[bool; 3]>(),
        strokes in prop::collection::vec((0..3u8, prop::collection::vec((0..9, 0..9), 1..5), 0..10usize), 1..10),
    ) {
        let terrains: &[u8] = match (has_empty_terrain, kind) {
            (true, WangKind::Mixed) => &[0, 1],
            (true, _) => &[0, 1, 2],
            (false, WangKind::Mixed) => &[1, 2],
            (false, _) => &[1, 2, 3],
        };
        let mut fixture = TerrainFixture::new(build_terrain_set(kind, terrains, |_| true), |_| {});
        fixture.map.grid.orientation = orientation;
        fixture.map.grid.stagger_axis = if by_columns { StaggerAxis::X } else { StaggerAxis::Y };
        fixture.map.grid.stagger_index = if even { StaggerIndex::Even } else { StaggerIndex::Odd };
        for (terrain, cells, wang_index) in strokes {
            let terrain = terrains[usize::from(terrain) % terrains.len()];
            let dab = |cell: &(i32, i32)| if wang_index < 8 { fixture.point_dab(*cell, wang_index) } else { Dab::Tile((*cell).into()) };
            let dabs: Vec<_> = cells.iter().map(dab).collect();
            prop_assert_eq!(fixture.paint(terrain, &dabs), Region::default());
            prop_assert_eq!(fixture.count_seams(has_empty_terrain.then(WangId::default)), 0);
            let actual_pattern = fixture.pattern(cells[0].into()).unwrap_or_default();
            prop_assert_eq!(WangIndex::for_kind(kind).cycle().nth(wang_index).unwrap().terrain_in(actual_pattern), Terrain(terrain));
        }
    }

    #[test]
    fn random_fill_matches_surrounding_tiles(seed: u64) {
        let mut fixture = TerrainFixture::new(build_terrain_set(WangKind::Corner, &[1, 2], |_| true), |_| {});
        fixture.fill_map(1);
        let (target, area) = (Target::unmasked(find_layer_key(&fixture.map, "Ground")), Region::ellipse(CellRect::new((1, 1).into(), (8, 8).into())));
        let palette = Palette { tileset: &fixture.tileset, pattern_index: &fixture.pattern_index, seed };
        prop_assert!(terrain::fill_random(&mut fixture.map, target, palette, &area).is_empty());
        prop_assert_eq!(fixture.count_seams(None), 0);
        prop_assert!(area.cells().any(|cell| fixture.pattern(cell).unwrap().0.contains(&2)));
    }

    #[test]
    fn blob_covers_exactly_the_painted_cells(strokes in prop::collection::vec((0..2u8, 0..5, 0..5), 1..40)) {
        let sheet = &TerrainFixture::sample_village().tileset.tileset;
        let set = Layout::BlobWide.create_terrain_set(sheet, TileId(0), "Rock", &ImageStore::default()).unwrap();
        let (mut fixture, mut expected) = (TerrainFixture::new(set, |_| {}), Region::default());
        for (terrain, x, y) in strokes {
            let cell = Region::from_iter([CellPos::new(x, y)]);
            expected = if terrain == 1 { expected.union(&cell) } else { expected.difference(&cell) };
            prop_assert!(fixture.paint(terrain, &[Dab::Joined((x, y).into())]).is_empty());
            prop_assert_eq!(&layer_cells(&fixture.map, "Ground").tiles().map(|(position, _)| position).collect::<Region>(), &expected);
            prop_assert_eq!(fixture.count_seams(Some(WangId::default())), 0);
        }
    }
}

#[test]
fn water_on_path_inserts_grass_transition() {
    let mut village = TerrainFixture::sample_village();
    assert!(village.paint(3, &[Dab::Tile((17, 12).into())]).is_empty());
    assert_eq!(village.pattern((17, 12).into()), Some(WangId([0, 3, 0, 3, 0, 3, 0, 3])));
    assert_eq!(village.count_seams(None), 0);
}

#[test]
fn painting_existing_terrain_is_no_op() {
    let mut village = TerrainFixture::sample_village();
    let before = village.map.clone();
    village.paint(1, &[Dab::Tile((3, 3).into())]);
    assert_eq!(village.map, before);
}

#[test]
fn unmatched_cells_are_reported_and_unchanged() {
    let set_without_transitions =
        build_terrain_set(WangKind::Corner, &[1, 2], |pattern| !(pattern.0.contains(&1) && pattern.0.contains(&2)));
    let mut fixture = TerrainFixture::new(set_without_transitions, |_| {});
    fixture.fill_map(1);
    let before = fixture.map.clone();
    assert_eq!(
        fixture.paint(2, &[fixture.point_dab((4, 4), 1)]),
        Region::rect(CellRect::new((4, 4).into(), (6, 6).into()))
    );
    assert_eq!(fixture.map, before);
    assert_eq!(fixture.pattern_index.missing_patterns().count(), 14);
}

#[test]
fn allowed_rotations_replace_missing_tiles() {
    let set = build_terrain_set(WangKind::Corner, &[0, 1], |pattern| *pattern == WangId([0, 1, 0, 0, 0, 0, 0, 0]));
    assert_eq!(TerrainFixture::new(set.clone(), |_| {}).pattern_index.missing_patterns().count(), 14);
    let mut fixture = TerrainFixture::new(set, |tileset| tileset.transformations.rotate = true);
    assert_eq!(fixture.pattern_index.missing_patterns().count(), 11);
    assert!(fixture.paint(1, &[fixture.point_dab((4, 4), 0)]).is_empty());
    // The top right corner of one cell is the bottom right of the cell above: a 90 degree rotation.
    assert_eq!(layer_cells(&fixture.map, "Ground").get((4, 3).into()).flips(), Flips::NONE.rotate_clockwise());
}

#[test]
fn zero_probability_tile_is_recognized_but_never_chosen() {
    let mut set = build_terrain_set(WangKind::Corner, &[1], |_| true);
    set.tiles.insert(TileId(1), set.tiles[&TileId(0)]);
    let mut fixture = TerrainFixture::new(set, |tileset| tileset.edit_tile(TileId(0), |tile| tile.probability = 0.0));
    set_cell(&mut fixture.map, "Ground", (0, 0), 'a');
    fixture.fill_map(1);
    assert_eq!(format_layer(&fixture.map, "Ground").replace(['b', '/'], ""), "a");
}

#[test]
fn path_over_unlabeled_fill_gets_transitions_and_preserves_other_tiles() {
    let sheet = &TerrainFixture::sample_village().tileset.tileset;
    let set = Layout::Corners.create_terrain_set(sheet, TileId(16), "Path", &ImageStore::default()).unwrap();
    for whole_tile in [false, true] {
        let mut fixture = TerrainFixture::new(set.clone(), |_| {});
        positions(fixture.map.cell_bounds())
            .for_each(|position| set_cell(&mut fixture.map, "Ground", position.to_tuple(), 'a'));
        set_cell(&mut fixture.map, "Ground", (3, 4), 'b');
        let dab = if whole_tile { Dab::Tile((4, 4).into()) } else { fixture.point_dab((4, 4), 1) };
        assert!(fixture.paint(1, &[dab]).is_empty());
        assert_eq!(fixture.pattern((5, 5).into()), Some(WangId([0, 2, 0, 2, 0, 2, 0, 1])));
        assert_eq!((fixture.count_seams(None), layer_cells(&fixture.map, "Ground").get((3, 4).into()).gid().0), (0, 2));
    }
}
