//! Properties of grids, regions and stamps, on every orientation.

use std::{collections::BTreeSet, sync::Arc};

use proptest::{prelude::*, test_runner::RngSeed};
use strum::VariantArray;
use tilewright::{
    edit::{
        Region, Stamp,
        paint::{self, Target},
        search,
    },
    editor::commands::create_map_for_sheet,
    images::{self, Bitmap, Pixel},
    model::*,
    render::{DeviceRect, Options, Scene},
};

fn create_seeded_config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn grid_strategy() -> impl Strategy<Value = Grid> {
    let select = proptest::sample::select;
    (select(Orientation::VARIANTS), 5..12, 5..12, any::<[bool; 3]>(), -5..5).prop_map(
        |(orientation, width, height, [by_columns, even, infinite], skew)| Grid {
            orientation,
            size: CellSize::new(9, 8),
            tile_size: PixelSize::new(width * 4, height * 4),
            infinite,
            hex_side: 10,
            stagger_axis: if by_columns { StaggerAxis::X } else { StaggerAxis::Y },
            stagger_index: if even { StaggerIndex::Even } else { StaggerIndex::Odd },
            skew: if orientation == Orientation::Oblique { PixelDelta::new(skew, 2) } else { PixelDelta::zero() },
        },
    )
}

/// A map whose one tile is white and has the shape of a cell.
fn create_map_with_cell_shaped_tile(grid: Grid) -> Map {
    let (outline, corner) = (
        Outline { points: grid.cell_outline(CellPos::zero()), is_closed: true },
        grid.cell_anchor(CellPos::zero()) - euclid::vec2(0.0, grid.world_tile_size().height),
    );
    let is_inside = |position: PixelPos| {
        grid.orientation == Orientation::Oblique
            || outline.contains(corner + position.to_vector().to_f64().cast_unit() + euclid::vec2(0.5, 0.5))
    };
    let bitmap =
        Bitmap::from_fn(
            grid.tile_size,
            |position| if is_inside(position) { Color::WHITE.into() } else { Pixel::TRANSPARENT },
        );
    let source =
        ImageSource::Embedded(images::encode(bitmap, image::ImageFormat::Png).expect("the image encodes").into());
    create_map_for_sheet(
        grid,
        Some(Tileset {
            tile_size: grid.tile_size,
            image: Some(Image { source, color_key: None, size: grid.tile_size }),
            ..Tileset::default()
        }),
    )
}

fn rect_strategy() -> impl Strategy<Value = CellRect> {
    (-6..6, -6..6, -6..6, -6..6).prop_map(|(a, b, c, d)| cells_spanning(CellPos::new(a, b), CellPos::new(c, d)))
}

fn to_set(region: &Region) -> BTreeSet<(i32, i32)> {
    region.cells().map(|position| position.to_tuple()).collect()
}

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn cell_at_matches_rendered_cell(grid in grid_strategy(), x in 0..9, y in 0..8, offset_x in -0.8..0.8, offset_y in -0.8..0.8) {
        let (mut map, near) = (create_map_with_cell_shaped_tile(grid), CellPos::new(x, y));
        // Images are not sheared, so on an oblique map only a cell's centre is guaranteed to be covered by its tile.
        let spread = if grid.orientation == Orientation::Oblique { 0.2 } else { 1.0 };
        let pixel = (grid.cell_center(near) + euclid::vec2(offset_x * grid.world_tile_size().width, offset_y * grid.world_tile_size().height) * spread).floor();
        let cursor = pixel + euclid::vec2(0.5, 0.5);
        let cell = grid.cell_at(cursor);
        let outline = Outline { points: grid.cell_outline(cell), is_closed: true };
        prop_assume!(outline.find_nearest_point(cursor).is_some_and(|(_, nearest_point)| nearest_point.distance_to(cursor) > 0.01) && (grid.infinite || map.cell_bounds().contains(cell)));
        prop_assert!(outline.contains(cursor));
        map.tiles_mut(map.layers[0].key).expect("tiles").cells.set(cell, Cell(1));
        let scene = Scene::new(Arc::new(map), Options::default(), &Arc::default(), None);
        let drawn = scene.compose(DeviceRect::from_origin_and_size(pixel.to_i64().cast_unit(), euclid::size2(1, 1)), Millis(0)).bitmap;
        prop_assert_eq!(drawn.pixels()[0].alpha(), 255);
    }

    #[test]
    fn approximate_cell_is_exact_or_adjacent(grid in grid_strategy(), x in -300.0..300.0, y in -300.0..300.0) {
        let (exact, approximate) = (grid.cell_at(WorldPos::new(x, y)), grid.approximate_cell_at(WorldPos::new(x, y)));
        prop_assert!(approximate == exact || grid.neighbors(exact).any(|next| next == approximate));
        prop_assert_eq!(grid.approximate_cell_at(grid.cell_center(exact)), exact);
    }

    #[test]
    fn multi_chunk_stamp_flips_and_rotates_every_cell(width in 1..80, height in 1..80) {
        let grid = Grid::orthogonal(CellSize::new(width, height), PixelSize::splat(8));
        let mut map = create_map_with_cell_shaped_tile(grid);
        let (layer, bounds) = (map.layers[0].key, map.cell_bounds());
        let gid_at = |position: CellPos| Gid((position.y * width + position.x) as u32 % 7);
        map.tiles_mut(layer).expect("tiles").cells = positions(bounds).map(|position| (position, Cell(gid_at(position).0))).collect();
        let stamp = Stamp::capture(&map, &[layer], &Region::rect(bounds));
        let (flipped, turned) = (stamp.flipped(&grid, Flips::HORIZONTAL), stamp.rotated(&grid, true));
        for position in positions(bounds) {
            prop_assert_eq!(flipped.layers[0].cells.get(CellPos::new(width - 1 - position.x, position.y)).gid(), gid_at(position));
            prop_assert_eq!(turned.layers[0].cells.get(CellPos::new(height - 1 - position.y, position.x)).gid(), gid_at(position));
        }
    }

    #[test]
    fn regions_behave_as_sets(a in rect_strategy(), b in rect_strategy(), c in rect_strategy()) {
        let (left, right) = (Region::ellipse(a).union(&Region::rect(b)), Region::rect(c).boundary());
        let (left_set, right_set) = (to_set(&left), to_set(&right));
        prop_assert_eq!(to_set(&left.union(&right)), &left_set | &right_set);
        prop_assert_eq!(to_set(&left.intersection(&right)), &left_set & &right_set);
        prop_assert_eq!(to_set(&left.difference(&right)), &left_set - &right_set);
    }

    #[test]
    fn flood_fill_matches_depth_first_search(grid in grid_strategy(), seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let open: Region = positions(CellRect::from_size(grid.size)).filter(|position| *position == CellPos::new(4, 4) || random.f32() < 0.62).collect();
        let (mut visited, mut pending) = (BTreeSet::new(), vec![CellPos::new(4, 4)]);
        while let Some(position) = pending.pop() {
            if open.contains(position) && visited.insert(position.to_tuple()) {
                pending.extend(grid.neighbors(position));
            }
        }
        prop_assert_eq!(to_set(&search::find_connected(&grid, CellPos::new(4, 4), |position| open.contains(position), u64::MAX).expect("no limit")), visited);
    }

    #[test]
    fn stamp_shape_is_invariant_under_translation_and_full_rotation(grid in grid_strategy(), block in rect_strategy(), x in -4..4, y in -4..4) {
        let grid = Grid { infinite: true, ..grid };
        let mut map = create_map_with_cell_shaped_tile(grid);
        let (layer, region) = (map.layers[0].key, Region::ellipse(block));
        region.cells().for_each(|position| map.tiles_mut(layer).expect("tiles").cells.set(position, Cell(1)));
        let stamp = Stamp::capture(&map, &[layer], &region);
        // Each tile's screen position relative to the first, and its flags.
        let shape = |stamp: &Stamp, corner: CellPos| {
            let mut empty_map = create_map_with_cell_shaped_tile(grid);
            let layer = empty_map.layers[0].key;
            paint::stamp(&mut empty_map, Target::unmasked(layer), stamp, &[corner]);
            let tiles: Vec<_> = empty_map.layers[0].tiles().expect("tiles").cells.tiles().map(|(position, cell)| (grid.cell_center(position), cell.flips())).collect();
            let origin = WorldRect::from_points(tiles.iter().map(|(position, _)| position)).min;
            tiles.into_iter().map(|(position, flips)| ((position - origin).round().to_i32().to_tuple(), format!("{flips:?}"))).collect::<BTreeSet<_>>()
        };
        let original = shape(&stamp, block.min);
        prop_assert_eq!(&shape(&stamp, CellPos::new(x, y)), &original);
        let turns = if grid.orientation == Orientation::Hexagonal { 6 } else { 4 };
        prop_assert_eq!(&shape(&(0..turns).fold(stamp.clone(), |stamp, _| stamp.rotated(&grid, true)), block.min), &original);
        prop_assert_eq!(&shape(&stamp.rotated(&grid, true).flipped(&grid, Flips::HORIZONTAL).rotated(&grid, true).flipped(&grid, Flips::HORIZONTAL), block.min), &original);
    }
}
