//! Exits whose map or arrival cannot be resolved.

use std::{borrow::Cow, path::Path};

use rustc_hash::FxHashMap;

use super::{Fix, MAX_SUGGESTIONS, Problem, ProblemCode, name_suggestion::find_closest_name};
use crate::{
    formats::parent_directory,
    model::Value,
    project::{Arrival, ArrivalRule, FilePart, Link, LinkRule, MapName, Project, ResolvedArrival},
};

/// The candidates for the fixes of broken exits.
pub struct FixCandidates<'a> {
    /// Empty if more than `MAX_SUGGESTIONS` exits have no map.
    map_names: Vec<(Cow<'a, str>, &'a Path)>,
    /// For each map, the number of exits to it whose arrival is unresolved.
    unresolved_counts: FxHashMap<&'a Path, usize>,
}

impl<'a> FixCandidates<'a> {
    pub fn new(project: &'a Project) -> Self {
        let is_within_limit = project.links.all().iter().filter(|link| link.map.is_none()).count() <= MAX_SUGGESTIONS;
        let maps = project.maps().filter(|_| is_within_limit);
        let map_names = maps.filter_map(|(path, _)| Some((path.file_stem()?.to_string_lossy(), path))).collect();
        let mut unresolved_counts = FxHashMap::default();
        let unresolved = project.links.all().iter().filter(|link| link.resolved_arrival.position().is_none());
        for map in unresolved.filter_map(|link| link.map.as_deref()) {
            *unresolved_counts.entry(map).or_default() += 1;
        }
        Self { map_names, unresolved_counts }
    }
}

fn create_map_fix(project: &Project, link: &Link, map: &Path) -> Fix {
    let styled_value =
        link.name_style.as_ref().map(|name_style| Value::String(name_style.format_name(&link.source, map)));
    let value = styled_value.unwrap_or_else(|| project.create_map_value(&link.exit.rule, &link.source, map));
    Fix::SetProperty {
        name: link.exit.rule.map.clone(),
        value: value.into(),
        label: format!("Use {}", project.config.display_path(map)),
    }
}

/// Suggests the spawn whose name is closest to `invalid_name`, or the map's only spawn.
fn suggest_spawn_fix(
    project: &Project,
    link: &Link,
    candidates: &FixCandidates,
    map: &Path,
    invalid_name: &str,
) -> Option<Fix> {
    let ArrivalRule::Object { property, .. } = &link.exit.rule.arrival else { return None };
    let spawns = &project.summary(map)?.spawns;
    if spawns.len().min(*candidates.unresolved_counts.get(map)?) > MAX_SUGGESTIONS {
        return None;
    }
    let spawns =
        spawns.iter().filter(|spawn| !spawn.name.is_empty() && link.exit.rule.accepts_spawn_class(&spawn.class));
    let names: Vec<&String> = spawns.map(|spawn| &spawn.name).collect();
    let name = if let [only] = names[..] {
        only
    } else {
        find_closest_name(invalid_name, names.iter().map(|name| (name, *name)))?
    };
    Some(Fix::SetProperty {
        name: property.clone(),
        value: Value::String(name.clone()).into(),
        label: format!("Use {name}"),
    })
}

/// At most one problem for each exit.
pub fn check_link(project: &Project, link: &Link, candidates: &FixCandidates) -> Option<Problem> {
    let exit = &link.exit;
    let problem = |code, description: String| {
        Problem::new(&link.source, FilePart::Object(exit.location), code, format!("{} {description}", exit.label))
    };
    let raw_name = match &exit.map {
        MapName::SameMap => String::new(),
        MapName::File(file) => file.to_raw_path(parent_directory(&link.source)).into_owned(),
        MapName::Text(text) => text.clone(),
    };
    let Some(map) = &link.map else {
        let stem = Path::new(&raw_name).file_stem().unwrap_or_default().to_string_lossy();
        let fix = find_closest_name(&stem, candidates.map_names.iter().map(|(name, path)| (name, *path)))
            .map(|map| create_map_fix(project, link, map));
        // With neither a file property nor a spawn, it may follow a game-specific convention.
        let may_be_custom = exit.rule == LinkRule::default()
            && matches!((&exit.map, &exit.arrival), (MapName::Text(_), Arrival::Unspecified));
        let code = if may_be_custom { ProblemCode::UnlinkedExit } else { ProblemCode::BrokenExit };
        return Some(problem(code, format!("leads to the map {raw_name:?}, which does not exist")).with_fix(fix));
    };
    let display_path = || project.config.display_path(map);
    match (&link.resolved_arrival, &exit.arrival) {
        (ResolvedArrival::Missing, Arrival::Named(name)) => {
            let description = format!(
                "leads to {name:?}, but {} has no {} of that name",
                display_path(),
                exit.rule.spawn_class().unwrap_or("object")
            );
            Some(
                problem(ProblemCode::BrokenExit, description)
                    .with_fix(suggest_spawn_fix(project, link, candidates, map, name)),
            )
        }
        (ResolvedArrival::Missing, Arrival::Cell(cell)) => Some(problem(
            ProblemCode::BrokenExit,
            format!("leads to cell {}, {}, which is outside {}", cell.x, cell.y, display_path()),
        )),
        (ResolvedArrival::Missing, Arrival::Unspecified) => {
            Some(problem(ProblemCode::BrokenExit, format!("leads to {}, which is not a map", display_path())))
        }
        _ if link.has_wrong_case => {
            let description = format!("leads to {raw_name:?}, but the file is spelled {}", display_path());
            Some(problem(ProblemCode::WrongCase, description).with_fix(Some(create_map_fix(project, link, map))))
        }
        _ if exit.is_unlinked() => Some(problem(ProblemCode::UnlinkedExit, "does not lead anywhere yet".into())),
        (_, Arrival::Unspecified) if exit.rule == LinkRule::default() => Some(
            problem(ProblemCode::UnlinkedExit, format!("leads to {}, but names no spawn", display_path()))
                .with_fix(suggest_spawn_fix(project, link, candidates, map, "")),
        ),
        _ => None,
    }
}
