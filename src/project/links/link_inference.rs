//! Infers from a game's maps which classes and properties define its exits.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::map_names::MapResolver;
use crate::{
    model::{Properties, Value},
    project::{ArrivalRule, LinkRule, Project, index::file_lookup::PathResolver},
};

/// The minimum fraction of a property's values that must match for a rule to be inferred.
const MIN_MATCH_RATIO: f64 = 0.6;

#[derive(Clone, Debug, PartialEq)]
pub struct LinkSuggestion {
    pub rule: LinkRule,
    /// The number of objects that the rule would turn into valid exits.
    pub exit_count: usize,
}

/// The objects of one class that have one property.
#[derive(Default)]
struct PropertyStatistics {
    value_count: usize,
    /// The properties of each one whose value names a map, with that map.
    matches: Vec<(Properties, PathBuf)>,
}

fn meets_match_ratio(match_count: usize, value_count: usize) -> bool {
    match_count > 0 && match_count as f64 >= value_count as f64 * MIN_MATCH_RATIO
}

/// The link rules that the maps appear to use and the settings lack, the most frequent first.
pub fn infer_links(project: &Project) -> Vec<LinkSuggestion> {
    let path_resolver = PathResolver::new(&project.config.root);
    let map_resolver = MapResolver::new(project, &path_resolver);
    let configured_classes: FxHashSet<&str> =
        project.links.all().iter().map(|link| link.exit.rule.class.as_str()).collect();
    let mut statistics_by_property: BTreeMap<(&str, &str), PropertyStatistics> = BTreeMap::new();
    for (path, map) in project.maps().filter_map(|(path, summary)| Some((path, summary.map()?))) {
        for (_, object) in map.objects().filter(|(_, object)| !map.object_class(object).is_empty()) {
            for (name, typed) in object.properties.iter() {
                let target = match &typed.value {
                    Value::String(text) if !text.is_empty() => {
                        map_resolver.resolve_indexed(path, text).map(|resolved_map| resolved_map.path)
                    }
                    Value::File(file) if !file.is_empty() => Some(file.path().to_owned()),
                    _ => continue,
                };
                let target = target.filter(|target| project.file_kind(target) == Some(crate::project::FileKind::MAP));
                let entry = statistics_by_property.entry((map.object_class(object), name)).or_default();
                entry.value_count += 1;
                entry.matches.extend(target.map(|target| (object.properties.clone(), target)));
            }
        }
    }
    let accepted = statistics_by_property.into_iter().filter(|((class, _), statistics)| {
        meets_match_ratio(statistics.matches.len(), statistics.value_count) && !configured_classes.contains(class)
    });
    let mut object_classes = ObjectClasses::default();
    let mut suggestions: Vec<LinkSuggestion> = accepted
        .map(|((class, name), statistics)| {
            let arrival = infer_object_arrival(project, &mut object_classes, name, &statistics.matches)
                .or_else(|| infer_cell_arrival(&statistics.matches))
                .unwrap_or(ArrivalRule::Anywhere);
            LinkSuggestion {
                rule: LinkRule { class: class.into(), map: name.into(), arrival },
                exit_count: statistics.matches.len(),
            }
        })
        .collect();
    // A single match between a value and a file name may be a coincidence.
    suggestions.retain(|suggestion| suggestion.exit_count > 1 || suggestion.rule.arrival != ArrivalRule::Anywhere);
    suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.exit_count));
    let mut classes = FxHashSet::default();
    suggestions.retain(|suggestion| classes.insert(suggestion.rule.class.clone()));
    suggestions
}

/// For each visited map, the class of its first object of each name.
type ObjectClasses<'a> = FxHashMap<PathBuf, FxHashMap<&'a str, &'a str>>;

/// The property whose values are names of objects in the target maps.
fn infer_object_arrival<'a>(
    project: &'a Project,
    object_classes: &mut ObjectClasses<'a>,
    map_property: &str,
    matches: &[(Properties, PathBuf)],
) -> Option<ArrivalRule> {
    let mut counts: BTreeMap<&str, (usize, Vec<&str>)> = BTreeMap::new();
    for (properties, target) in matches {
        let Some(map) = project.summary(target).and_then(|summary| summary.map()) else { continue };
        let classes_by_name = object_classes.entry(target.clone()).or_insert_with(|| {
            let mut classes = FxHashMap::default();
            for (_, object) in map.objects().filter(|(_, object)| !object.name().is_empty()) {
                classes.entry(object.name()).or_insert_with(|| map.object_class(object));
            }
            classes
        });
        for (name, typed) in properties.iter().filter(|(name, _)| *name != map_property) {
            let text = typed.value.text(Path::new(""));
            let (value_count, classes) = counts.entry(name).or_default();
            *value_count += usize::from(!text.is_empty());
            classes.extend(classes_by_name.get(text.as_str()).copied());
        }
    }
    let accepted =
        counts.into_iter().filter(|(_, (value_count, classes))| meets_match_ratio(classes.len(), *value_count));
    let (property, (_, mut classes)) = accepted.max_by_key(|(_, (_, classes))| classes.len())?;
    classes.sort_unstable();
    let longest_run = classes.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    let class =
        (longest_run.len() * 10 >= classes.len() * 9 && !longest_run[0].is_empty()).then(|| longest_run[0].to_owned());
    Some(ArrivalRule::Object { property: property.to_owned(), class })
}

/// Two numeric properties whose names differ only in an x and a y.
fn infer_cell_arrival(matches: &[(Properties, PathBuf)]) -> Option<ArrivalRule> {
    let mut counts: BTreeMap<(&str, String), usize> = BTreeMap::new();
    for (properties, _) in matches {
        let is_number = |name: &str| {
            properties.value(name).is_some_and(|value| value.text(Path::new("")).trim().parse::<f64>().is_ok())
        };
        for (x, _) in properties.iter().filter(|(name, _)| is_number(name)) {
            let y_names = x.match_indices(['x', 'X']).map(|(index, character)| {
                [&x[..index], if character == "x" { "y" } else { "Y" }, &x[index + 1..]].concat()
            });
            y_names.filter(|y| is_number(y)).for_each(|y| *counts.entry((x, y)).or_default() += 1);
        }
    }
    let ((x, y), count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
    meets_match_ratio(count, matches.len()).then(|| ArrivalRule::Cell { x: x.to_owned(), y })
}

impl Project {
    /// The link rules with `suggestions` added. The default stays only if some exit uses it.
    pub fn merge_link_rules(&self, suggestions: &[LinkSuggestion]) -> Vec<LinkRule> {
        let is_used = |rule: &LinkRule| self.links.all().iter().any(|link| link.exit.rule == *rule);
        let retained =
            self.config.settings().links.iter().filter(|rule| **rule != LinkRule::default() || is_used(rule));
        retained.chain(suggestions.iter().map(|suggestion| &suggestion.rule)).cloned().collect()
    }
}
