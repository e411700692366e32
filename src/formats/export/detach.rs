//! Detaches a map from its template files.

use crate::model::Map;

/// A copy of `map` after `Map::detach_all_templates`.
pub fn clone_without_templates(map: &Map) -> Map {
    let mut detached = map.clone();
    detached.detach_all_templates();
    detached
}
