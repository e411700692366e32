//! Adds, removes, copies and rearranges layers.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{objects, rules::live};
use crate::model::{Layer, LayerKey, LayerKind, Map, Object, ObjectId, Value};

/// A position in the layer tree: before `index` in `group`, counting from the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InsertionPoint {
    pub group: Option<LayerKey>,
    pub index: usize,
}

impl InsertionPoint {
    /// The position directly above `layer`, or the top of the root if there is no such layer.
    pub fn above(map: &Map, layer: Option<LayerKey>) -> Self {
        let location = layer.and_then(|layer| map.locate_layer(layer));
        location
            .map_or(Self { group: None, index: map.layers.len() }, |(group, index)| Self { group, index: index + 1 })
    }
}

fn insert(map: &mut Map, insertion_point: InsertionPoint, layer: Arc<Layer>) {
    if let Some(siblings) = map.children_mut(insertion_point.group) {
        siblings.insert(insertion_point.index.min(siblings.len()), layer);
    }
}

/// Returns the first of `stem 1`, `stem 2`, ... that is not a layer's name.
pub fn generate_unique_name(map: &Map, stem: &str) -> String {
    (1..)
        .map(|number| format!("{stem} {number}"))
        .find(|name| map.all_layers().all(|layer| layer.name != *name))
        .unwrap_or_default()
}

pub fn add(map: &mut Map, name: &str, kind: LayerKind, above: Option<LayerKey>) -> LayerKey {
    let layer = map.create_layer(name, kind);
    let key = layer.key;
    insert(map, InsertionPoint::above(map, above), Arc::new(layer));
    key
}

pub fn remove(map: &mut Map, key: LayerKey) -> Option<Arc<Layer>> {
    let (group, index) = map.locate_layer(key)?;
    Some(map.children_mut(group)?.remove(index))
}

/// Calls `visit` for `layer` and its descendants, parents first.
fn visit_tree_mut(layer: &mut Layer, visit: &mut impl FnMut(&mut Layer)) {
    visit(layer);
    if let LayerKind::Group(children) = &mut layer.kind {
        children.iter_mut().for_each(|child| visit_tree_mut(Arc::make_mut(child), visit));
    }
}

/// Assigns new keys and ids to `copies` and their contents, and remaps references to objects in any of `copies`.
fn reassign_layer_ids(map: &mut Map, copies: &mut [Layer]) {
    let mut visit_layers = |mut visit: &mut dyn FnMut(&mut Layer)| {
        copies.iter_mut().for_each(|copy| visit_tree_mut(copy, &mut visit));
    };
    let mut all_objects: Vec<Arc<Object>> = Vec::new();
    visit_layers(&mut |layer| all_objects.extend(layer.objects().iter().cloned()));
    let old_ids: Vec<_> = all_objects.iter().map(|object| object.id).collect();
    objects::reassign_ids(map, &mut all_objects);
    let id_pairs = old_ids.into_iter().zip(all_objects.iter().map(|object| object.id));
    let new_ids: FxHashMap<_, _> = id_pairs.filter(|(old_id, _)| *old_id != ObjectId::NONE).collect();
    let mut reassigned_objects = all_objects.into_iter();
    visit_layers(&mut |layer| {
        (layer.key, layer.id) = (LayerKey::default(), map.allocate_layer_id());
        layer.properties.visit_mut(&mut |value| {
            if let Value::Object(id) = value {
                *id = new_ids.get(id).copied().unwrap_or(*id);
            }
        });
        if let Some(object_layer) = layer.object_layer_mut() {
            object_layer.objects =
                reassigned_objects.by_ref().take(object_layer.objects.len()).collect::<Vec<_>>().into();
        }
    });
}

/// Inserts a copy above each layer of `keys`, and returns the copies' keys.
pub fn duplicate_layers(map: &mut Map, keys: &[LayerKey]) -> Vec<LayerKey> {
    let keys = filter_outermost(map, keys);
    let mut copies: Vec<_> = keys.iter().filter_map(|key| Some(Layer::clone(map.layer(*key)?))).collect();
    reassign_layer_ids(map, &mut copies);
    let copy_keys = copies.iter().map(|copy| copy.key).collect();
    for (key, mut copy) in keys.into_iter().zip(copies) {
        copy.name.push_str(" copy");
        insert(map, InsertionPoint::above(map, Some(key)), Arc::new(copy));
    }
    copy_keys
}

pub fn duplicate(map: &mut Map, key: LayerKey) -> Option<LayerKey> {
    duplicate_layers(map, &[key]).pop()
}

/// `keys`, and the keys of all layers inside the groups among them.
pub fn with_descendants(map: &Map, keys: &[LayerKey]) -> FxHashSet<LayerKey> {
    let mut all_keys: FxHashSet<_> = keys.iter().copied().collect();
    // Groups come before their children.
    for layer in map.all_layers() {
        if all_keys.contains(&layer.key) {
            all_keys.extend(layer.children().iter().map(|child| child.key));
        }
    }
    all_keys
}

fn contains_layer(layer: &Layer, key: LayerKey) -> bool {
    layer.key == key || layer.children().iter().any(|child| contains_layer(child, key))
}

/// Returns `None` without a change if `insertion_point` is inside the layer `key` itself.
pub fn move_to(map: &mut Map, key: LayerKey, mut insertion_point: InsertionPoint) -> Option<()> {
    let (group, index) = map.locate_layer(key)?;
    if insertion_point.group.is_some_and(|target| map.layer(key).is_some_and(|layer| contains_layer(layer, target))) {
        return None;
    }
    insertion_point.index -= usize::from(insertion_point.group == group && insertion_point.index > index);
    let layer = remove(map, key)?;
    insert(map, insertion_point, layer);
    Some(())
}

/// Moves the layer one position up or down, entering and leaving groups.
pub fn shift(map: &mut Map, key: LayerKey, up: bool) -> Option<()> {
    let (group, index) = map.locate_layer(key)?;
    let siblings = group.and_then(|group| map.layer(group)).map_or(&map.layers[..], |group| group.children());
    let next = index.checked_add_signed(if up { 1 } else { -1 }).and_then(|next| Some((next, siblings.get(next)?)));
    let insertion_point = match next {
        Some((_, next)) if matches!(next.kind, LayerKind::Group(_)) => {
            InsertionPoint { group: Some(next.key), index: if up { 0 } else { next.children().len() } }
        }
        Some((next, _)) => InsertionPoint { group, index: next + usize::from(up) },
        None => {
            map.locate_layer(group?).map(|(group, index)| InsertionPoint { group, index: index + usize::from(up) })?
        }
    };
    move_to(map, key, insertion_point)
}

/// Returns `keys` ordered from the bottom up, without those that are descendants of another.
pub fn filter_outermost(map: &Map, keys: &[LayerKey]) -> Vec<LayerKey> {
    let selected_layers: Vec<_> = map.all_layers().filter(|layer| keys.contains(&layer.key)).collect();
    selected_layers
        .iter()
        .map(|layer| layer.key)
        .filter(|key| !selected_layers.iter().any(|other| other.key != *key && contains_layer(other, *key)))
        .collect()
}

pub fn group(map: &mut Map, keys: &[LayerKey]) -> Option<LayerKey> {
    let keys = filter_outermost(map, keys);
    let group = add(map, &generate_unique_name(map, "Group"), LayerKind::Group(Vec::new()), Some(*keys.last()?));
    for (index, key) in keys.into_iter().enumerate() {
        move_to(map, key, InsertionPoint { group: Some(group), index });
    }
    Some(group)
}

/// Replaces a group with its children, or moves any other layer out of its group. Returns the keys of the moved layers.
pub fn ungroup(map: &mut Map, key: LayerKey) -> Option<Vec<LayerKey>> {
    let LayerKind::Group(children) = map.layer(key)?.kind.clone() else {
        move_to(map, key, InsertionPoint::above(map, Some(map.locate_layer(key)?.0?)))?;
        return Some(vec![key]);
    };
    let (group, index) = map.locate_layer(key)?;
    map.children_mut(group)?.splice(index..=index, children.iter().cloned());
    Some(children.iter().map(|child| child.key).collect())
}

/// Returns the sibling directly below `key`, if both are of the same kind and neither is locked.
pub fn find_merge_target(map: &Map, key: LayerKey) -> Option<LayerKey> {
    let (group, index) = map.locate_layer(key)?;
    let siblings = group.and_then(|group| map.layer(group)).map_or(&map.layers[..], |group| group.children());
    let (upper, lower) = (&siblings[index], &siblings[index.checked_sub(1)?]);
    let is_same_kind = matches!(
        (&upper.kind, &lower.kind),
        (LayerKind::Tiles(_), LayerKind::Tiles(_)) | (LayerKind::Objects(_), LayerKind::Objects(_))
    );
    (is_same_kind && !map.effective_layer_state(key)?.locked && !lower.locked).then_some(lower.key)
}

pub fn merge_down(map: &mut Map, key: LayerKey) -> Option<LayerKey> {
    let target = find_merge_target(map, key)?;
    let (upper, grid) = (remove(map, key)?, map.grid);
    let lower = map.layer_mut(target)?;
    let offset_delta = grid.to_object((upper.offset - lower.offset).to_point()) - grid.to_object(Default::default());
    match (&mut lower.kind, &upper.kind) {
        (LayerKind::Tiles(lower), LayerKind::Tiles(upper)) => {
            lower.size = lower.size.max(upper.size);
            let extent = crate::model::CellRect::from_size(lower.size);
            let moved = upper.cells.tiles().map(|(position, cell)| (position + upper.shift - lower.shift, cell));
            moved
                .filter(|(position, _)| grid.infinite || extent.contains(*position))
                .for_each(|(position, cell)| lower.cells.set(position, cell));
        }
        (LayerKind::Objects(lower), LayerKind::Objects(upper)) => {
            let mut moved = upper.objects.to_vec();
            moved
                .iter_mut()
                .filter(|_| offset_delta != Default::default())
                .for_each(|object| Arc::make_mut(object).position += offset_delta);
            lower.objects_mut().extend(moved);
        }
        _ => {}
    }
    // The upper layer's rules would overwrite the lower layer's tiles.
    let mut upper = Layer::clone(&upper);
    live::LiveSettings::remove_from(&mut upper);
    let mut properties = upper.properties;
    properties.overlay(&lower.properties);
    properties.iter().for_each(|(name, value)| lower.properties.set(name, value.clone()));
    Some(target)
}
