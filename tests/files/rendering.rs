//! The compositor, as the window uses it.

use std::sync::Arc;

use tilewright::{
    edit::objects,
    images::ImageStore,
    model::*,
    render::{Damage, DeviceRect, Options, Scale, Scene},
};

use crate::common::*;

#[test]
fn damage_region_covers_all_changed_pixels() {
    let (mut map, images, mut random) = (
        clone_map(&open_document(&project_path("assets/sample/cellar.tmx"))),
        Arc::<ImageStore>::default(),
        fastrand::Rng::with_seed(1),
    );
    for iteration in 0..24 {
        map.grid.orientation = <Orientation as strum::VariantArray>::VARIANTS[iteration % 5];
        let scale = Scale::new([0.1, 0.37, 1.0, 1.5][iteration % 4]);
        let options = Options { scale, smooth: true, collision_shapes: true, ..Options::default() };
        let before = Scene::new(Arc::new(map.clone()), options.clone(), &images, None);
        let key = map.objects().nth(random.usize(..map.objects().count())).expect("an object").1.key;
        map.tiles_mut(map.layers[1].key)
            .expect("tiles")
            .cells
            .set(CellPos::new(random.i32(0..22), random.i32(0..16)), Cell(random.u32(1..200)));
        objects::rotate(&mut map, &[key].into_iter().collect(), WorldPos::new(150.0, 100.0), Degrees(25.0));
        let after = Scene::new(Arc::new(map.clone()), options, &images, Some(&before));
        let Damage::Areas(areas) = after.compute_damage(&before) else { panic!("a small edit redrew everything") };
        let viewport: DeviceRect =
            (WorldRect::new(WorldPos::zero(), WorldPos::new(360.0, 260.0)) * scale).round_out().to_i64();
        let [old, new] = [before, after].map(|scene| scene.compose(viewport, Millis(0)).bitmap);
        for index in (0..old.pixels().len()).filter(|index| old.pixels()[*index] != new.pixels()[*index]) {
            let pixel =
                euclid::point2((index as i64 % viewport.width()) as f64, (index as i64 / viewport.width()) as f64);
            assert!(
                areas.iter().any(|area| (*area * scale).round_out().contains(pixel)),
                "round {iteration}: {pixel:?}"
            );
        }
    }
}

#[test]
fn pages_join_without_seams_at_any_zoom() {
    let map = Arc::new(clone_map(&open_document(&project_path("assets/sample/village.tmx"))));
    for zoom in [0.06, 0.33, 0.75, 1.7, 11.0] {
        let scene = Scene::new(
            Arc::clone(&map),
            Options { scale: Scale::new(zoom), smooth: true, shapes: false, ..Options::default() },
            &Arc::default(),
            None,
        );
        let compose = |left, right| {
            scene.compose(DeviceRect::new(euclid::point2(left, 3), euclid::point2(right, 23)), Millis(0)).bitmap
        };
        let (expected, mut joined) = (compose(0, 37), compose(0, 37));
        joined.paste(&compose(0, 19), PixelPos::zero());
        joined.paste(&compose(19, 37), PixelPos::new(19, 0));
        assert!(expected == joined && expected.pixels().iter().all(|pixel| pixel.alpha() == 255), "zoom {zoom}");
    }
}

/// Cells this small are rendered by a separate fast path, and objects are not.
#[test]
fn cells_match_tile_objects_at_low_zoom() {
    let (mut cell_map, mut random) =
        (clone_map(&open_document(&project_path("assets/sample/cellar.tmx"))), fastrand::Rng::with_seed(2));
    cell_map.layers.clear();
    let (mut object_map, area) = (cell_map.clone(), CellRect::from_size(cell_map.grid.size));
    for (opacity, tint) in [(1.0, None), (0.6, Some(Color::rgb(255, 90, 40)))] {
        let mut generate_cell = || Cell(random.u32(1..40) | random.u32(..8) << 29);
        let grid: CellGrid = positions(area).map(|position| (position, generate_cell())).collect();
        let create_object = |(position, cell)| {
            let (position, size) =
                (cell_map.grid.cell_anchor(position).cast_unit(), Some(cell_map.grid.world_tile_size().cast_unit()));
            Arc::new(Object { position, size, cell: Some(cell), ..Object::default() })
        };
        let objects = ObjectLayer { objects: grid.tiles().map(create_object).collect(), ..ObjectLayer::default() };
        let tiles = TileLayer { size: area.size(), cells: grid, ..TileLayer::default() };
        cell_map.layers.push(Arc::new(Layer { opacity, tint, ..Layer::new("", LayerKind::Tiles(tiles)) }));
        object_map.layers.push(Arc::new(Layer { opacity, tint, ..Layer::new("", LayerKind::Objects(objects)) }));
    }
    for zoom in [0.1371, 0.25, 0.3313, 0.5] {
        let [cell_bitmap, object_bitmap] = [&cell_map, &object_map].map(|map| {
            let options = Options { scale: Scale::new(zoom), smooth: true, ..Options::default() };
            let rect = DeviceRect::new(euclid::point2(1, 3), euclid::point2(171, 120));
            Scene::new(Arc::new(map.clone()), options, &Arc::default(), None).compose(rect, Millis(0)).bitmap
        });
        assert!(
            cell_bitmap == object_bitmap && cell_bitmap.pixels().iter().any(|pixel| pixel.alpha() > 0),
            "zoom {zoom}"
        );
    }
}

#[test]
fn text_object_renders_inside_its_bounds() {
    let mut map = tilewright::editor::commands::create_map_for_sheet(
        Grid::orthogonal(CellSize::new(10, 10), PixelSize::splat(10)),
        None,
    );
    let layer = tilewright::edit::layers::add(&mut map, "Words", LayerKind::Objects(ObjectLayer::default()), None);
    let text = Text { text: "wrap these words".into(), wrap: true, ..Text::default() };
    objects::add(
        &mut map,
        layer,
        Object {
            position: ObjectPos::new(20.0, 20.0),
            size: Some(ObjectSize::new(60.0, 70.0)),
            shape: Some(Shape::Text(Box::new(text))),
            ..Object::default()
        },
    );
    let bitmap = tilewright::render::render_map(&Arc::new(map), Options::default(), &Arc::default(), Millis(0))
        .expect("the map is within the render limit");
    let text_bounds = PixelRect::from_points(
        (0..10_000)
            .map(|index| PixelPos::new(index % 100, index / 100))
            .filter(|position| bitmap.get(*position).alpha() > 0),
    );
    assert!(
        PixelRect::new(PixelPos::new(19, 20), PixelPos::new(80, 90)).contains_box(&text_bounds)
            && text_bounds.height() > 35,
        "{text_bounds:?}"
    );
}
