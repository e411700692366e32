//! Duplicate names and ids, and references to objects that do not exist.

use std::{path::Path, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fix, Problem, ProblemCode};
use crate::{
    formats::parent_directory,
    model::{Map, ObjectId, Value},
    project::{
        Config, FilePart, FileSummary, ObjectLocation, Project, ResolvedArrival,
        index::property_owners::{describe_object, list_property_owners, visit_values},
        links::link_editing::find_unused_name,
    },
};

pub fn check_duplicate_ids(path: &Path, map: &Map) -> Vec<Problem> {
    let mut seen = FxHashSet::default();
    let duplicates = ObjectLocation::iter_objects(map)
        .filter(|(location, _)| location.id != ObjectId::NONE && !seen.insert(location.id));
    let problems = duplicates.map(|(location, object)| {
        let message = format!(
            "{} has the id {}, as an earlier object does",
            describe_object(map.object_class(object), object),
            location.id.0
        );
        Problem::new(path, FilePart::Object(location), ProblemCode::DuplicateId, message).with_fix(Some(Fix::NewId))
    });
    problems.collect()
}

pub fn check_dangling_references(path: &Path, summary: &FileSummary, config: &Config) -> Vec<Problem> {
    let ids: FxHashSet<ObjectId> =
        summary.map().into_iter().flat_map(|map| map.objects()).map(|(_, object)| object.id).collect();
    let (mut problems, directory) = (Vec::new(), Arc::from(parent_directory(path)));
    // In a tileset, an id refers to one of the tile's collision shapes.
    for owner in list_property_owners(&summary.content)
        .iter()
        .filter(|owner| !matches!(owner.part, FilePart::Tile(..) | FilePart::Tileset(_)))
    {
        let mut check = |name: &str, value: &Value| match value {
            Value::Object(id) if *id != ObjectId::NONE && !ids.contains(id) => {
                let message =
                    format!("{name:?} of {} refers to object {}, which is not in this map", owner.describe(), id.0);
                let fix = Fix::SetProperty {
                    name: name.into(),
                    value: Value::Object(ObjectId::NONE).into(),
                    label: "Clear it".into(),
                };
                let is_fixable = owner.properties.get(name).is_some() && !matches!(owner.part, FilePart::Layer(_));
                problems.push(
                    Problem::new(path, owner.part, ProblemCode::DanglingReference, message)
                        .with_fix(is_fixable.then_some(fix)),
                );
            }
            _ => {}
        };
        // JSON writes a reference inside a class as a plain number.
        let apply_types =
            |(name, typed): (&str, _)| (name.to_owned(), config.types.resolve_value_types(typed, &directory));
        let has_members =
            owner.properties.iter().any(|(_, typed)| matches!(typed.value, Value::Class(_) | Value::List(_)));
        let typed_properties = has_members.then(|| owner.properties.iter().map(apply_types).collect());
        visit_values(typed_properties.as_ref().unwrap_or(owner.properties), &mut |name, typed| {
            check(name, &typed.value);
        });
    }
    problems
}

/// Doors and other objects may share a name unless an exit targets that name.
pub fn check_duplicate_spawns(project: &Project, path: &Path, summary: &FileSummary) -> Vec<Problem> {
    let Some(map) = summary.map() else { return Vec::new() };
    let is_exit_class = |class: &str| project.config.settings().links.iter().any(|rule| rule.class == class);
    let mut seen = FxHashSet::default();
    let duplicates =
        summary.spawns.iter().filter(|spawn| !spawn.name.is_empty() && !seen.insert((&spawn.name, &spawn.class)));
    let duplicates: Vec<_> = duplicates.collect();
    if duplicates.is_empty() {
        return Vec::new();
    }
    let targeted_names: FxHashSet<&str> = (project.links.incoming(path))
        .filter_map(|link| {
            if let ResolvedArrival::Spawn(spawn) = &link.resolved_arrival { Some(spawn.name.as_str()) } else { None }
        })
        .collect();
    let ambiguous = duplicates.into_iter().filter(|spawn| {
        (spawn.is_declared && !is_exit_class(&spawn.class)) || targeted_names.contains(spawn.name.as_str())
    });
    let used_names: FxHashSet<&str> = map.objects().map(|(_, object)| object.name()).collect();
    let mut unused_names: FxHashMap<&str, String> = FxHashMap::default();
    let problems = ambiguous.map(|spawn| {
        let noun = if spawn.class.is_empty() { "object" } else { &spawn.class };
        let message = format!("more than one {noun} is called {:?}", spawn.name);
        let unused_name = unused_names
            .entry(&spawn.name)
            .or_insert_with(|| find_unused_name(&spawn.name, |name| used_names.contains(name)));
        Problem::new(path, FilePart::Object(spawn.location), ProblemCode::DuplicateSpawn, message)
            .with_fix(Some(Fix::Rename(unused_name.clone())))
    });
    problems.collect()
}
