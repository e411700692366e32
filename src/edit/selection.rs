//! Moves, flips and rotates the contents of a tile selection; extracts and places prefabs.

use std::sync::Arc;

use super::{
    Region, Stamp, StampLayer, layers,
    objects::{self, Selection},
    paint::{self, Target},
};
use crate::model::{
    Cell, CellDelta, CellPos, Degrees, Flips, Grid, Layer, LayerKey, LayerKind, Map, ObjectDelta, ObjectLayer,
    Orientation, Placement,
};

#[derive(Clone, Copy, PartialEq)]
pub enum SelectionTransform {
    Move(CellDelta),
    Copy(CellDelta),
    /// `Flips::HORIZONTAL` or `Flips::VERTICAL`.
    Flip(Flips),
    Rotate {
        clockwise: bool,
    },
}

impl SelectionTransform {
    pub fn apply_to(self, stamp: &Stamp, grid: &Grid) -> Stamp {
        match self {
            Self::Move(_) | Self::Copy(_) => stamp.clone(),
            Self::Flip(axis) => stamp.flipped(grid, axis),
            Self::Rotate { clockwise } => stamp.rotated(grid, clockwise),
        }
    }
}

/// The unlocked objects whose center lies in `region`, on visible layers and on `selected_layers`.
pub fn find_objects_in_region(map: &Map, region: &Region, selected_layers: &[LayerKey]) -> Selection {
    let (mut object_keys, selected_layers) = (Selection::default(), layers::with_descendants(map, selected_layers));
    let is_included = |layer: &Layer, is_visible| is_visible || selected_layers.contains(&layer.key);
    for (layer, effective_state) in
        map.layers_with_state().filter(|(layer, state)| is_included(layer, state.visible) && !state.locked)
    {
        let contained_objects = layer.objects().iter().filter(|object| {
            !object.is_locked()
                && region
                    .contains(map.grid.cell_at(Placement::new(map, object).bounds().center() + effective_state.offset))
        });
        object_keys.extend(contained_objects.map(|object| object.key));
    }
    object_keys
}

fn compute_object_delta(grid: &Grid, from: CellPos, to: CellPos) -> ObjectDelta {
    grid.to_object(grid.cell_center(to)) - grid.to_object(grid.cell_center(from))
}

/// Transforms a `stamp` captured from `region`. Returns the new stamp, its top left corner and the region that it
/// covers.
fn compute_destination(
    mut stamp: Stamp,
    region: &Region,
    transform: SelectionTransform,
    grid: &Grid,
) -> (Stamp, CellPos, Region) {
    // The region is transformed as an extra layer of the stamp, so it stays aligned with the tiles.
    let (bounds, mut mask) = (region.bounds(), StampLayer::default());
    for block in super::region::merge_runs_into_blocks(region.runs()) {
        mask.cells.write_rect(block.translate(-bounds.min.to_vector()), &vec![Cell(1); block.area() as usize]);
    }
    stamp.layers.push(mask);
    let mut stamp = transform.apply_to(&stamp, grid);
    let corner = match transform {
        SelectionTransform::Move(delta) | SelectionTransform::Copy(delta) => bounds.min + delta,
        _ => bounds.min + (bounds.size() - stamp.size).to_vector() / 2,
    };
    let restaggered_mask = stamp.restaggered(grid, corner).and_then(|mut restaggered| restaggered.layers.pop());
    let mask = restaggered_mask.into_iter().chain(stamp.layers.pop()).next().unwrap_or_default().cells;
    let covered = super::search::find_matching(&mask, mask.bounds().unwrap_or_default(), |cell| !cell.is_empty());
    (stamp, corner, covered.translated(corner.to_vector()))
}

/// Applies `transform` to `region` on `layers`, and to `selected_objects`. Returns the transformed region.
pub fn transform_region(
    map: &mut Map,
    layers: &[LayerKey],
    region: &Region,
    selected_objects: &Selection,
    transform: SelectionTransform,
) -> Region {
    let (grid, bounds) = (map.grid, region.bounds());
    let layers: &Vec<_> = &layers::with_descendants(map, layers).into_iter().collect();
    let stamp = Stamp::capture(map, layers, region);
    let (stamp, corner, destination) = match transform {
        SelectionTransform::Move(delta) | SelectionTransform::Copy(delta)
            if stamp.matches_stagger(&grid, bounds.min + delta) =>
        {
            (stamp, bounds.min + delta, region.translated(delta))
        }
        _ => compute_destination(stamp, region, transform, &grid),
    };

    let keys: Vec<_> = map
        .all_layers()
        .filter(|layer| layers.contains(&layer.key) && layer.tiles().is_some())
        .map(|layer| layer.key)
        .collect();
    for (key, layer) in keys.into_iter().zip(&stamp.layers) {
        if !matches!(transform, SelectionTransform::Copy(_)) {
            paint::erase(map, Target::unmasked(key), region);
        }
        paint::stamp(map, Target::unmasked(key), &Stamp { layers: vec![layer.clone()], ..stamp.clone() }, &[corner]);
    }

    let (center, new_center) = (grid.rect_bounds(bounds).center(), grid.rect_bounds(destination.bounds()).center());
    let to_object_delta = |delta: crate::model::WorldDelta| grid.to_object(center + delta) - grid.to_object(center);
    let selected_objects = if matches!(transform, SelectionTransform::Copy(_)) {
        &objects::duplicate(map, selected_objects)
    } else {
        selected_objects
    };
    let delta = match transform {
        SelectionTransform::Move(_) | SelectionTransform::Copy(_) => compute_object_delta(&grid, bounds.min, corner),
        SelectionTransform::Flip(axis) => {
            let to_center = center - objects::compute_bounds(map, selected_objects).unwrap_or_default().center();
            objects::flip(map, selected_objects, axis);
            to_object_delta(if axis == Flips::HORIZONTAL {
                euclid::vec2(2.0 * to_center.x, 0.0)
            } else {
                euclid::vec2(0.0, 2.0 * to_center.y)
            })
        }
        SelectionTransform::Rotate { clockwise } => {
            let angle = if grid.orientation == Orientation::Hexagonal { 60.0 } else { 90.0 };
            objects::rotate(map, selected_objects, center, Degrees(if clockwise { angle } else { -angle }));
            to_object_delta(new_center - center)
        }
    };
    objects::transform(map, selected_objects, |_, object, _, _| objects::translate_by(object, delta));
    destination
}

/// Returns a map of the tiles and objects in `region` on every visible layer.
pub fn extract_prefab(map: &Map, region: &Region) -> Map {
    let visible: Vec<_> = map
        .layers_with_state()
        .filter(|(_, effective_state)| effective_state.visible)
        .map(|(layer, _)| layer.key)
        .collect();
    let mut stamp = Stamp::capture(map, &visible, region);
    stamp.layers.retain(|layer| !layer.cells.is_empty());
    let (mut prefab, selected_objects) = (stamp.to_map(&map.grid), find_objects_in_region(map, region, &[]));
    let delta = prefab.grid.to_object(prefab.grid.cell_center(CellPos::zero()))
        - map.grid.to_object(map.grid.cell_center(region.bounds().min));
    for layer in map.all_layers() {
        let mut copies: Vec<_> = layer.objects_by_keys(&selected_objects).cloned().collect();
        let translate = super::tilesets::create_cell_importer(
            &mut prefab,
            &map.tilesets,
            copies.iter().filter_map(|object| object.cell),
        );
        for object in copies.iter_mut().map(Arc::make_mut) {
            object.cell = object.cell.map(&translate);
            objects::translate_by(object, delta);
        }
        let kind = LayerKind::Objects(ObjectLayer { objects: copies.into(), ..ObjectLayer::default() });
        prefab.layers.extend(Some(Arc::new(Layer::new(&layer.name, kind))).filter(|layer| !layer.objects().is_empty()));
    }
    prefab
}

/// Adds the tiles and objects of `prefab` to the layers of the same names, which are created if missing.
pub fn place_prefab(map: &mut Map, prefab: &Map, corner: CellPos) {
    let mut find_or_add_layer = |prefab_layer: &Layer| {
        let is_tiles = prefab_layer.tiles().is_some();
        let is_match = |layer: &&Arc<Layer>| {
            layer.name == prefab_layer.name
                && if is_tiles { layer.tiles().is_some() } else { layer.object_layer().is_some() }
        };
        let existing_key = map.all_layers().find(is_match).map(|layer| layer.key);
        let kind = if is_tiles { map.create_empty_tiles() } else { LayerKind::Objects(ObjectLayer::default()) };
        existing_key.unwrap_or_else(|| layers::add(map, &prefab_layer.name, kind, None))
    };
    let targets: Vec<_> = prefab.layers.iter().map(|layer| (layer, find_or_add_layer(layer))).collect();
    let prefab_region = Region::rect(prefab.cell_bounds());
    for (layer, target) in &targets {
        paint::stamp(map, Target::unmasked(*target), &Stamp::capture(prefab, &[layer.key], &prefab_region), &[corner]);
    }
    // All objects get their ids together, so references between layers stay valid.
    let unlocked = targets.iter().filter(|(_, target)| {
        map.effective_layer_state(*target).is_some_and(|effective_state| !effective_state.locked)
    });
    let (target_layers, mut copies): (Vec<_>, Vec<_>) =
        unlocked.flat_map(|(layer, target)| layer.objects().iter().map(|object| (*target, Arc::clone(object)))).unzip();
    objects::prepare_copies(
        map,
        &prefab.tilesets,
        &mut copies,
        map.grid.to_object(map.grid.cell_center(corner))
            - prefab.grid.to_object(prefab.grid.cell_center(CellPos::zero())),
    );
    objects::append(map, target_layers.into_iter().zip(copies));
}
