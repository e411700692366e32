//! Adds, removes, copies and transforms objects.

use std::sync::Arc;

use euclid::vec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tilesets;
use crate::model::{
    Degrees, EXIT_CLASS, EffectiveLayerState, Flips, LayerKey, Map, MapTileset, Object, ObjectDelta, ObjectId,
    ObjectKey, ObjectPos, ObjectSize, Placement, SPAWN_CLASS, Shape, Value, ValueKind, WorldDelta, WorldPos, WorldRect,
};

pub type Selection = FxHashSet<ObjectKey>;

/// Rounds to four decimals, so that floating-point error is not written to the file.
pub fn round_coordinate(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}

pub fn round_point(point: ObjectPos) -> ObjectPos {
    ObjectPos::new(round_coordinate(point.x), round_coordinate(point.y))
}

pub fn round_delta(delta: ObjectDelta) -> ObjectDelta {
    round_point(delta.to_point()).to_vector()
}

pub fn iter_selected<'a>(
    map: &'a Map,
    selection: &'a Selection,
) -> impl Iterator<Item = (&'a Arc<crate::model::Layer>, &'a Arc<Object>)> {
    let in_layer =
        |layer: &'a Arc<crate::model::Layer>| layer.objects_by_keys(selection).map(move |object| (layer, object));
    map.all_layers().flat_map(in_layer).take(selection.len())
}

/// Adds `object` to `layer` and assigns its id.
pub fn add(map: &mut Map, layer: LayerKey, object: Object) -> Option<ObjectKey> {
    let (key, id) = (object.key, map.allocate_object_id());
    map.layer_mut(layer)?.object_layer_mut()?.objects_mut().push(Arc::new(Object { id, ..object }));
    Some(key)
}

/// Removes and returns the objects that match `predicate`.
pub fn remove(map: &mut Map, predicate: impl Fn(&Object) -> bool) -> Vec<Arc<Object>> {
    let mut removed = Vec::new();
    map.edit_layers(|layer| {
        if let Some(layer) =
            layer.object_layer_mut().filter(|layer| layer.objects.iter().any(|object| predicate(object)))
        {
            removed.extend(layer.objects_mut().extract_if(.., |object| predicate(object)));
        }
    });
    removed
}

/// Returns the first of `stem`, `stem-2`, `stem-3`, ... that is not in `used_names`.
fn generate_unique_name(stem: &str, used_names: &FxHashSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !used_names.contains(name)).unwrap_or_default()
}

fn collect_names(map: &Map) -> FxHashSet<String> {
    map.objects().map(|(_, object)| object.name()).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

pub fn new_spawn(map: &Map, position: ObjectPos) -> Object {
    let name = Some(generate_unique_name(SPAWN_CLASS, &collect_names(map)));
    Object { name, class: Some(SPAWN_CLASS.into()), position, shape: Some(Shape::Point), ..Object::default() }
}

pub fn new_exit(map: &Map, position: ObjectPos, size: ObjectSize) -> Object {
    let mut exit = Object {
        name: Some(generate_unique_name(EXIT_CLASS, &collect_names(map))),
        class: Some(EXIT_CLASS.into()),
        position,
        size: Some(size),
        ..Object::default()
    };
    exit.properties.set("map", Value::empty(ValueKind::File));
    exit.properties.set("spawn", Value::empty(ValueKind::String));
    exit
}

/// Assigns new keys and ids to `copies`, and remaps their references to each other. Spawns and exits are looked up by
/// name, so their names are made unique.
pub fn reassign_ids(map: &mut Map, copies: &mut [Arc<Object>]) {
    reassign_ids_in_groups(map, [copies]);
}

/// `reassign_ids` for several groups of copies. References are remapped only within a group.
pub fn reassign_ids_in_groups<'a>(map: &mut Map, groups: impl IntoIterator<Item = &'a mut [Arc<Object>]>) {
    let is_link = |object: &Object| [SPAWN_CLASS, EXIT_CLASS].contains(&object.class()) && !object.name().is_empty();
    let (mut used_names, mut last_suffixes) = (None, FxHashMap::<String, u64>::default());
    for copies in groups {
        let mut new_ids: FxHashMap<ObjectId, ObjectId> = FxHashMap::default();
        for copy in copies.iter_mut().map(Arc::make_mut) {
            let id = map.allocate_object_id();
            new_ids.extend((copy.id != ObjectId::NONE).then_some((copy.id, id)));
            (copy.key, copy.id) = (ObjectKey::default(), id);
            if !is_link(copy) {
                continue;
            }
            let used_names = used_names.get_or_insert_with(|| collect_names(map));
            if !used_names.insert(copy.name().to_owned()) {
                let split = copy.name().rsplit_once('-').filter(|(_, suffix)| suffix.parse::<u32>().is_ok());
                let stem = split.map_or(copy.name(), |(stem, _)| stem);
                let (mut name, suffix) = (stem.to_owned(), last_suffixes.entry(stem.to_owned()).or_insert(1));
                while !used_names.insert(name.clone()) {
                    *suffix += 1;
                    name = format!("{stem}-{suffix}");
                }
                copy.name = Some(name);
            }
        }
        for copy in copies.iter_mut().map(Arc::make_mut) {
            copy.properties.visit_mut(&mut |value| {
                if let Value::Object(id) = value {
                    *id = new_ids.get(id).copied().unwrap_or(*id);
                }
            });
        }
    }
}

/// Appends each object to its layer, and returns their keys.
pub fn append(map: &mut Map, objects: impl Iterator<Item = (LayerKey, Arc<Object>)>) -> Selection {
    let objects: Vec<_> = objects.collect();
    for run in objects.chunk_by(|a, b| a.0 == b.0) {
        if let Some(layer) = map.layer_mut(run[0].0).and_then(|layer| layer.object_layer_mut()) {
            layer.objects_mut().extend(run.iter().map(|(_, object)| Arc::clone(object)));
        }
    }
    objects.iter().map(|(_, object)| object.key).collect()
}

/// Duplicates each selected object within its layer, and returns the keys of the copies.
pub fn duplicate(map: &mut Map, selection: &Selection) -> Selection {
    let (layers, mut copies): (Vec<_>, Vec<_>) =
        iter_selected(map, selection).map(|(layer, object)| (layer.key, Arc::clone(object))).unzip();
    reassign_ids(map, &mut copies);
    append(map, layers.into_iter().zip(copies))
}

/// Prepares `copies`, whose gids refer to `source_tilesets`, for insertion into `map`, importing the tilesets that they
/// use.
pub fn prepare_copies(map: &mut Map, source_tilesets: &[MapTileset], copies: &mut [Arc<Object>], delta: ObjectDelta) {
    let translate =
        tilesets::create_cell_importer(map, source_tilesets, copies.iter().filter_map(|object| object.cell));
    reassign_ids(map, copies);
    for object in copies.iter_mut().map(Arc::make_mut) {
        object.cell = object.cell.map(&translate).filter(|cell| !cell.is_empty());
        translate_by(object, delta);
    }
}

pub fn import(
    map: &mut Map,
    layer: LayerKey,
    source_tilesets: &[MapTileset],
    mut objects: Vec<Arc<Object>>,
    delta: ObjectDelta,
) -> Selection {
    prepare_copies(map, source_tilesets, &mut objects, delta);
    append(map, objects.into_iter().map(|object| (layer, object)))
}

pub fn move_to_layer(map: &mut Map, selection: &Selection, layer: LayerKey) -> Option<()> {
    map.layer(layer)?.object_layer()?;
    let moved = remove(map, |object| selection.contains(&object.key));
    map.layer_mut(layer)?.object_layer_mut()?.objects_mut().extend(moved);
    Some(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ZOrderChange {
    Raise,
    Lower,
    Top,
    Bottom,
}

pub fn change_z_order(map: &mut Map, selection: &Selection, change: ZOrderChange) {
    let is_selected = |object: &Arc<Object>| selection.contains(&object.key);
    map.edit_layers(|layer| {
        let Some(objects) = layer
            .object_layer_mut()
            .filter(|layer| layer.objects.iter().any(is_selected))
            .map(|layer| layer.objects_mut())
        else {
            return;
        };
        let upper_indices = 1..objects.len();
        match change {
            ZOrderChange::Top | ZOrderChange::Bottom => {
                objects.sort_by_key(|object| is_selected(object) == (change == ZOrderChange::Top))
            }
            ZOrderChange::Raise => upper_indices.rev().for_each(|index| {
                if is_selected(&objects[index - 1]) && !is_selected(&objects[index]) {
                    objects.swap(index - 1, index)
                }
            }),
            ZOrderChange::Lower => upper_indices.for_each(|index| {
                if is_selected(&objects[index]) && !is_selected(&objects[index - 1]) {
                    objects.swap(index - 1, index)
                }
            }),
        }
    });
}

/// Returns the bounding box of the selected objects as rendered, without parallax.
pub fn compute_bounds(map: &Map, selection: &Selection) -> Option<WorldRect> {
    compute_bounds_with_offsets(map, selection, |layer| layer.offset)
}

/// Like `compute_bounds`, with each layer translated by `layer_offset`.
pub fn compute_bounds_with_offsets(
    map: &Map,
    selection: &Selection,
    layer_offset: impl Fn(&EffectiveLayerState) -> WorldDelta,
) -> Option<WorldRect> {
    // `union` would ignore a point's bounding box, which is empty.
    let enclose = |a: WorldRect, b: WorldRect| WorldRect::new(a.min.min(b.min), a.max.max(b.max));
    let layer_bounds = map.layers_with_state().filter_map(|(layer, effective_state)| {
        let boxes = layer.objects_by_keys(selection).map(|object| Placement::new(map, object).bounds());
        Some(boxes.reduce(enclose)?.translate(layer_offset(&effective_state)))
    });
    layer_bounds.reduce(enclose)
}

/// A coordinate whose `delta` is zero is not rounded.
pub fn translate_by(object: &mut Object, delta: ObjectDelta) {
    let translate_axis = |value: f64, delta: f64| if delta == 0.0 { value } else { round_coordinate(value + delta) };
    object.position =
        ObjectPos::new(translate_axis(object.position.x, delta.x), translate_axis(object.position.y, delta.y));
}

/// Calls `edit` on each selected, unlocked object, with its placement and its layer's offset.
pub fn transform(map: &mut Map, selection: &Selection, edit: impl Fn(&Map, &mut Object, Placement, WorldDelta)) {
    let original_map = map.clone();
    for (layer, effective_state) in
        original_map.layers_with_state().filter(|(_, effective_state)| !effective_state.locked)
    {
        let Some(objects) = layer.object_layer().map(|layer| &layer.objects) else { continue };
        let selected_indices: Vec<usize> =
            objects.indices_of(selection).filter(|index| !objects[*index].is_locked()).collect();
        let Some(layer) = selected_indices.first().and_then(|_| map.layer_mut(layer.key)?.object_layer_mut()) else {
            continue;
        };
        layer.objects.edit_at(&selected_indices, |object| {
            edit(&original_map, object, Placement::new(&original_map, object), effective_state.offset)
        });
    }
}

/// Scales `object` along its local axes and moves its position to `origin`.
pub fn scale(map: &Map, object: &mut Object, placement: Placement, (scale_x, scale_y): (f64, f64), origin: WorldPos) {
    object.position = round_point(map.grid.to_object(origin));
    if object.shape().points().is_some() && !object.is_tile() {
        object
            .shape_mut()
            .points_mut()
            .into_iter()
            .flatten()
            .for_each(|point| *point = round_delta(vec2(point.x * scale_x, point.y * scale_y)));
    } else if *object.shape() != Shape::Point {
        object.size = Some(ObjectSize::new(
            round_coordinate(placement.rect.width() * scale_x),
            round_coordinate(placement.rect.height() * scale_y),
        ));
    }
}

fn normalize_angle(degrees: f64) -> Degrees {
    Degrees(round_coordinate(180.0 - (180.0 - degrees).rem_euclid(360.0)))
}

pub fn rotate(map: &mut Map, selection: &Selection, pivot: WorldPos, angle: Degrees) {
    transform(map, selection, |map, object, placement, offset| {
        let from_pivot =
            euclid::Rotation2D::new(angle.to_angle()).transform_vector(placement.origin() + offset - pivot);
        object.position = round_point(map.grid.to_object(pivot + from_pivot - offset));
        if *object.shape() != Shape::Point {
            object.rotation = Some(normalize_angle(object.rotation().0 + angle.0));
        }
    });
}

/// Mirrors the selection about its center. `axis` is `Flips::HORIZONTAL` or `Flips::VERTICAL`.
pub fn flip(map: &mut Map, selection: &Selection, axis: Flips) {
    let Some(center) = compute_bounds(map, selection).map(|bounds| bounds.center()) else { return };
    // A template instance needs a gid of this map to store the flip flags.
    map.import_template_tiles(|object| selection.contains(&object.key));
    let sign = if axis == Flips::HORIZONTAL { (-1.0, 1.0) } else { (1.0, -1.0) };
    transform(map, selection, |map, object, placement, offset| {
        let world_center = |placement: Placement| placement.to_world.transform_point(placement.rect.center()) + offset;
        let target = center + (world_center(placement) - center).component_mul(sign.into());
        object.cell = object.cell.map(|cell| cell.with_flips(cell.flips().toggle(axis)));
        object.rotation = Some(object.rotation().0)
            .filter(|degrees| *degrees != 0.0)
            .map(|degrees| normalize_angle(-degrees))
            .or(object.rotation);
        if object.shape().points().is_some() {
            let mirror = |point: ObjectDelta| {
                map.grid.to_object(
                    map.grid.to_world(ObjectPos::zero())
                        + map.grid.projection().transform_vector(point).component_mul(sign.into()),
                )
            };
            object
                .shape_mut()
                .points_mut()
                .into_iter()
                .flatten()
                .for_each(|point| *point = round_point(mirror(*point)).to_vector());
        }
        let flipped = Placement::new(map, object);
        object.position = round_point(map.grid.to_object(flipped.origin() + (target - world_center(flipped))));
    });
}

/// Converts the template instances that match `predicate` into plain objects with the same appearance.
pub fn detach(map: &mut Map, predicate: impl Fn(&Object) -> bool) {
    map.detach_templates(predicate);
}
