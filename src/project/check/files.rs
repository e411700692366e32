//! Files that are missing, unreadable or referred to in the wrong letter case.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;

use super::{Fix, Problem, ProblemCode};
use crate::project::{FilePart, Project, ReferenceRole, format_count, index::file_lookup::PathResolver};

/// Reports one problem for each such file, however many files refer to it.
pub fn check_file_references(project: &Project, predicate: impl Fn(&Path) -> bool) -> Vec<Problem> {
    let config = &project.config;
    let failures =
        project.failures().filter(|(path, _)| predicate(path)).map(|(_, failure)| failure).chain(&config.failures);
    let mut problems: Vec<Problem> = failures
        .map(|failure| {
            Problem::new(
                &failure.file,
                failure.line.map_or(FilePart::File, FilePart::Line),
                ProblemCode::Unreadable,
                failure.cause.to_string(),
            )
        })
        .collect();

    let mut referrers: BTreeMap<PathBuf, Vec<(&Path, FilePart, ReferenceRole)>> = BTreeMap::new();
    for (path, summary) in project.summaries().filter(|(path, _)| predicate(path)) {
        for reference in summary.references.iter().filter(|reference| project.file_kind(&reference.target).is_none()) {
            referrers.entry(reference.target.clone()).or_default().push((path, reference.part, reference.role));
        }
    }
    for world in project.worlds().filter(|world| predicate(world.path())) {
        let errors = world.list_pattern_errors(project).into_iter();
        problems.extend(
            errors.map(|error| Problem::new(world.path(), FilePart::File, ProblemCode::Unreadable, error.to_string())),
        );
        world
            .listed_maps()
            .into_iter()
            .for_each(|map| referrers.entry(map).or_default().push((world.path(), FilePart::File, ReferenceRole::Map)));
    }

    let resolver = PathResolver::new(&config.root);
    let mut by_name: FxHashMap<OsString, Vec<&Path>> = FxHashMap::default();
    project.files().for_each(|(path, _)| by_name.entry(get_lowercase_name(path)).or_default().push(path));
    for (target, referrers) in referrers {
        let resolved = resolver.resolve(&target);
        let Some(((path, part, role), others)) = referrers.split_first().filter(|_| resolved.as_ref() != Some(&target))
        else {
            continue;
        };
        let (code, description, replacement) = match resolved {
            Some(real_path) => (
                ProblemCode::WrongCase,
                format!("is spelled {} on disk", config.display_path(&real_path)),
                Some(real_path),
            ),
            None => {
                let unique_match = by_name
                    .get(&get_lowercase_name(&target))
                    .filter(|paths| paths.len() == 1)
                    .map(|paths| paths[0].to_owned());
                let is_property_value = referrers.iter().all(|(.., role)| *role == ReferenceRole::File);
                (
                    if is_property_value { ProblemCode::MissingPropertyFile } else { ProblemCode::MissingFile },
                    "does not exist".to_owned(),
                    unique_match,
                )
            }
        };
        let suffix = if others.is_empty() {
            String::new()
        } else {
            format!("; it is named in {} too", format_count(others.len() as u64, "other file"))
        };
        let message = format!("the {role} {} {description}{suffix}", config.display_path(&target));
        problems.push(
            Problem::new(path, *part, code, message)
                .with_fix(replacement.map(|replacement| Fix::RedirectReferences { from: target, to: replacement })),
        );
    }
    problems
}

fn get_lowercase_name(path: &Path) -> OsString {
    path.file_name().unwrap_or_default().to_ascii_lowercase()
}
