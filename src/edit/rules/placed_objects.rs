//! Copies the objects of matched rules into the map.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::rule::{PlacedObjects, Rule, RuleMap};
use crate::{
    edit::{objects, tilesets},
    model::{CellPos, LayerKey, Map, Object, ObjectId, Value},
};

/// The objects that one match of a rule places, from all its output layers.
pub(super) struct ObjectMatch<'a> {
    pub rule: &'a Rule,
    pub corner: CellPos,
    pub groups: Vec<&'a PlacedObjects>,
}

fn collect_object_ids<'a>(groups: impl Iterator<Item = &'a PlacedObjects>) -> FxHashSet<ObjectId> {
    groups.flat_map(|group| &group.objects).map(|object| object.id).collect()
}

impl ObjectMatch<'_> {
    /// A reference to an object of the rule that this match does not place is cleared: in the map,
    /// its id belongs to an unrelated object.
    fn copy_objects(&self, map: &Map) -> Vec<Arc<Object>> {
        let placed_ids = collect_object_ids(self.groups.iter().copied());
        let rule_ids = collect_object_ids(self.rule.outputs().flat_map(|output| &output.objects));
        let (corner, step) = (self.corner.to_f64(), map.grid.object_cell_size());
        let copy = |source: &Arc<Object>| {
            let mut object = Object::clone(source);
            objects::translate_by(&mut object, euclid::vec2(corner.x * step.width, corner.y * step.height));
            object.properties.visit_mut(&mut |value| match value {
                Value::Object(id) if rule_ids.contains(id) && !placed_ids.contains(id) => *id = ObjectId::NONE,
                _ => {}
            });
            Arc::new(object)
        };
        self.groups.iter().flat_map(|group| &group.objects).map(copy).collect()
    }
}

/// The objects of one match refer to each other's new ids. `layers` is parallel to `RuleMap::targets`.
pub(super) fn place_objects(
    map: &mut Map,
    rules: &RuleMap,
    layers: &[Option<LayerKey>],
    matches: &[ObjectMatch],
) -> objects::Selection {
    let mut copies: Vec<_> = matches.iter().map(|object_match| object_match.copy_objects(map)).collect();
    let cells = copies.iter().flatten().filter_map(|object| object.cell);
    let translate_cell = tilesets::create_cell_importer_by_id(map, &rules.tilesets, cells);
    for object in copies.iter_mut().flatten().map(Arc::make_mut) {
        object.cell = object.cell.map(&translate_cell).filter(|cell| !cell.is_empty());
    }
    objects::reassign_ids_in_groups(map, copies.iter_mut().map(Vec::as_mut_slice));
    let groups = matches.iter().flat_map(|object_match| &object_match.groups);
    let keys = groups.flat_map(|group| std::iter::repeat_n(layers[group.target], group.objects.len()));
    let mut entries: Vec<_> =
        keys.zip(copies.into_iter().flatten()).filter_map(|(key, object)| Some((key?, object))).collect();
    entries.sort_by_key(|(key, _)| *key);
    objects::append(map, entries.into_iter())
}
