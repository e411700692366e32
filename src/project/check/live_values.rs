//! Maps whose live-layer values disagree with their rules, or with another map that has those rules.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{Problem, ProblemCode};
use crate::{
    edit::rules::{
        RuleLists, live,
        values::{self, Mismatch, MismatchKind, SharedValues},
    },
    model::{Map, TileId},
    project::{FilePart, Project},
};

const FIX_HINT: &str = "open the map and choose Share Values in the Rules panel";

struct MapMismatch<'a> {
    map_path: &'a Path,
    part: FilePart,
    rule_map_path: PathBuf,
    mismatch: Mismatch,
}

/// Rule files that cannot be read are left out.
fn list_rule_maps(map: &Map, map_path: &Path, lists: &mut RuleLists) -> Vec<PathBuf> {
    let mut paths = indexmap::IndexSet::new();
    for settings in map.all_layers().filter_map(|layer| live::LiveSettings::from_layer(layer).ok()?) {
        _ = lists.visit_rule_maps(settings.rules.path(), map_path, |path| {
            paths.insert(path.to_owned());
            Ok(())
        });
    }
    paths.into_iter().collect()
}

fn find_mismatches(project: &Project) -> Vec<MapMismatch<'_>> {
    let (mut lists, mut mismatches) = (RuleLists::default(), Vec::new());
    let mut rule_maps: FxHashMap<PathBuf, Option<Arc<Map>>> = FxHashMap::default();
    let load = |path: &PathBuf| match project.summary(path) {
        Some(summary) => summary.map().cloned(),
        None => project.load_content(path).ok()?.map().cloned(),
    };
    for (map_path, summary) in project.maps() {
        let Some(map) = summary.map().filter(|map| values::find_value_tileset(map).is_some()) else { continue };
        let paths = list_rule_maps(map, map_path, &mut lists);
        let used: Vec<_> = paths
            .iter()
            .filter_map(|path| Some((path, rule_maps.entry(path.clone()).or_insert_with_key(load).clone()?)))
            .collect();
        for shared in SharedValues::find_all(map, used.iter().flat_map(|(_, rules)| &rules.tilesets)) {
            let key = shared.local.key;
            let has_values =
                |rules: &Map| rules.tilesets.iter().any(|tileset| values::is_original_of(tileset, map, key));
            let Some((rule_map_path, _)) = used.iter().find(|(_, rules)| has_values(rules)) else { continue };
            let index = map.tilesets.iter().position(|tileset| tileset.key == key).unwrap_or_default();
            mismatches.extend(shared.mismatches().into_iter().map(|mismatch| {
                let (part, rule_map_path) = (FilePart::Tile(index, mismatch.tile), PathBuf::clone(rule_map_path));
                MapMismatch { map_path, part, rule_map_path, mismatch }
            }));
        }
    }
    mismatches
}

pub fn check_live_values(project: &Project, predicate: &impl Fn(&Path) -> bool) -> Vec<Problem> {
    let mismatches = find_mismatches(project);
    let mut unshared: FxHashMap<(&Path, TileId), Vec<&MapMismatch>> = FxHashMap::default();
    for entry in mismatches.iter().filter(|entry| entry.mismatch.kind == MismatchKind::Unshared) {
        unshared.entry((&entry.rule_map_path, entry.mismatch.tile)).or_default().push(entry);
    }
    let to_problem = |MapMismatch { map_path, part, rule_map_path, mismatch }: &MapMismatch| {
        let rules = project.config.display_path(rule_map_path);
        let mut on_same_tile = unshared.get(&(rule_map_path.as_path(), mismatch.tile)).into_iter().flatten();
        let conflicting = on_same_tile.find(|other| !other.mismatch.value.is_same_value(&mismatch.value));
        let (code, message) = match (&mismatch.kind, conflicting) {
            (MismatchKind::Conflict(_), _) => {
                (ProblemCode::ConflictingValue, format!("{mismatch} {rules}; {FIX_HINT}"))
            }
            (MismatchKind::Unshared, Some(conflicting)) => {
                let (name, other_map) =
                    (&conflicting.mismatch.value.name, project.config.display_path(conflicting.map_path));
                (
                    ProblemCode::ConflictingValue,
                    format!("{mismatch} {rules}, and {other_map} has {name:?} on that tile; {FIX_HINT}"),
                )
            }
            (MismatchKind::Outdated(_), _) => {
                (ProblemCode::UnsharedValue, format!("{mismatch} {rules}; open and save the map"))
            }
            _ => (ProblemCode::UnsharedValue, format!("{mismatch} {rules}; {FIX_HINT}")),
        };
        Problem::new(map_path, *part, code, message)
    };
    mismatches.iter().filter(|entry| predicate(entry.map_path)).map(to_problem).collect()
}
