//! Finds the problems in a project. An error is certain; anything that depends on an assumption about gameplay is a
//! warning.

mod files;
mod fix;
mod links;
mod live_values;
mod name_suggestion;
mod objects;
mod reachability;
mod tiles;
mod values;

use std::path::Path;

pub use fix::Fix;
use rayon::prelude::*;
pub(super) use reachability::{find_unreachable_exits, report_unchecked_walls};

use super::{Config, FilePart, FileSummary, Location, Project};

/// Each name suggestion reads every candidate, so at most this many are computed for one set of candidates.
const MAX_SUGGESTIONS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// The serialized names are stable: scripts match them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum ProblemCode {
    Unreadable,
    BrokenExit,
    UnlinkedExit,
    DuplicateSpawn,
    DuplicateId,
    DanglingReference,
    MissingFile,
    /// The game may load the file from elsewhere, or generate it at build time.
    MissingPropertyFile,
    WrongCase,
    UnknownTile,
    BadValue,
    WrongType,
    SpawnInWall,
    UnreachableExit,
    ConflictingValue,
    UnsharedValue,
    WallsNotChecked,
}

impl ProblemCode {
    pub fn severity(self) -> Severity {
        match self {
            Self::UnlinkedExit
            | Self::MissingPropertyFile
            | Self::WrongType
            | Self::UnsharedValue
            | Self::SpawnInWall
            | Self::WallsNotChecked
            | Self::UnreachableExit => Severity::Warning,
            _ => Severity::Error,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub location: Location,
    pub code: ProblemCode,
    pub message: String,
    pub fix: Option<Fix>,
}

impl Problem {
    fn new(file: &Path, part: FilePart, code: ProblemCode, message: String) -> Self {
        Self { location: Location { file: file.to_owned(), part }, code, message, fix: None }
    }

    fn with_fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }
}

/// The problems of a file that do not depend on other files. `summary` still has its cells.
pub(super) fn check_single_file(path: &Path, summary: &FileSummary, config: &Config) -> Vec<Problem> {
    let mut problems = values::check_values(path, &summary.content, config);
    if let Some(map) = summary.map() {
        problems.extend(objects::check_duplicate_ids(path, map));
        problems.extend(objects::check_dangling_references(path, summary, config));
        problems.extend(tiles::check_unknown_tiles(path, map, &summary.tile_usages));
        problems.extend(reachability::check_spawns_in_walls(path, summary, config));
    }
    problems
}

/// Sorted by severity, errors first, then by file.
pub fn check_project(project: &Project) -> Vec<Problem> {
    check_files(project, |_| true)
}

/// The problems of the files that match `predicate`.
pub fn check_files(project: &Project, predicate: impl Fn(&Path) -> bool + Sync) -> Vec<Problem> {
    let summaries: Vec<_> = project.summaries().filter(|(path, _)| predicate(path)).collect();
    let candidates = links::FixCandidates::new(project);
    let file_problems = summaries.par_iter().flat_map_iter(|(path, summary)| {
        let links =
            project.links.outgoing(path).iter().filter_map(|link| links::check_link(project, link, &candidates));
        let spawns = objects::check_duplicate_spawns(project, path, summary);
        summary
            .problems
            .iter()
            .cloned()
            .chain(links)
            .chain(spawns)
            .chain(reachability::check_reachability(project, path, summary))
    });
    let mut problems: Vec<Problem> = file_problems.collect();
    problems.extend(files::check_file_references(project, &predicate));
    problems.extend(live_values::check_live_values(project, &predicate));
    problems.sort_by(|a, b| (a.code.severity(), &a.location.file).cmp(&(b.code.severity(), &b.location.file)));
    problems
}
