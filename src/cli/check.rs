//! `tilewright check`.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::CliError;
use crate::{
    formats::{Cause, FileError, to_absolute_path},
    project::{self, Config, LineIndex, Problem, Project, ReferenceRole, Severity, format_count},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Maps, tilesets, directories or project files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print a JSON object per line, with file, line, severity, code and message
    #[arg(long)]
    json: bool,
}

/// A project, and the paths in it to check.
struct CheckJob {
    config: Config,
    /// `None` for the whole project.
    scope: Option<Vec<PathBuf>>,
}

fn build_jobs(paths: &[PathBuf]) -> Result<Vec<CheckJob>, FileError> {
    let mut jobs: Vec<CheckJob> = Vec::new();
    for argument in paths {
        std::fs::metadata(argument).map_err(|error| FileError::new(argument, Cause::Read(error)))?;
        let (path, config) = (to_absolute_path(argument), Config::find(argument));
        let is_whole_project = Config::find_root(&path) == Some(&path) || config.is_config_file(&path);
        match jobs.iter_mut().find(|job| job.config.project_file.path() == config.project_file.path()) {
            None => jobs.push(CheckJob { config, scope: (!is_whole_project).then(|| vec![path]) }),
            Some(job) => {
                config.directories.iter().for_each(|directory| job.config.include(directory));
                job.scope.take_if(|_| is_whole_project);
                if let Some(scope) = &mut job.scope {
                    scope.push(path.clone());
                }
            }
        }
    }
    Ok(jobs)
}

/// The tilesets and templates that the files in `scope` depend on, transitively.
fn find_dependencies(project: &Project, scope: &BTreeSet<&Path>) -> BTreeSet<PathBuf> {
    let is_in_scope = |path: &Path| path.ancestors().any(|ancestor| scope.contains(ancestor));
    let mut pending: Vec<_> =
        project.summaries().filter(|(path, _)| is_in_scope(path)).map(|(_, summary)| summary).collect();
    let mut dependencies = BTreeSet::new();
    while let Some(summary) = pending.pop() {
        let references = summary
            .references
            .iter()
            .filter(|reference| matches!(reference.role, ReferenceRole::Tileset | ReferenceRole::Template));
        pending.extend(
            references
                .filter(|reference| dependencies.insert(reference.target.clone()))
                .filter_map(|reference| project.summary(&reference.target)),
        );
    }
    dependencies
}

/// Returns the problems and the number of maps checked.
fn run_job(job: CheckJob) -> (Vec<Problem>, usize) {
    let project = Project::index(job.config, BTreeMap::new());
    let scope: BTreeSet<&Path> = job.scope.iter().flatten().map(PathBuf::as_path).collect();
    let dependencies = find_dependencies(&project, &scope);
    let is_included = |path: &Path| {
        job.scope.is_none() || dependencies.contains(path) || path.ancestors().any(|ancestor| scope.contains(ancestor))
    };
    for suggestion in project::infer_links(&project).iter().filter(|_| project.links.all().is_empty()) {
        let rule = &suggestion.rule;
        eprintln!(
            "note: objects of class {:?} seem to name maps in {:?}; add a [[link]] to tilewright.toml to have them checked",
            rule.class, rule.map
        );
    }
    let result =
        (project::check_files(&project, is_included), project.maps().filter(|(path, _)| is_included(path)).count());
    // Dropping thousands of maps is slow, and the process is about to exit.
    std::mem::forget(project);
    result
}

fn format_problem(problem: &Problem, lines: &LineIndex, current_directory: &Path, as_json: bool) -> String {
    let file =
        problem.location.file.strip_prefix(current_directory).unwrap_or(&problem.location.file).to_string_lossy();
    let (line, severity, Problem { code, message, .. }) =
        (lines.find_line(problem.location.part), problem.code.severity(), problem);
    if !as_json {
        return format!("{file}:{line}: {severity}: {message} [{code}]\n");
    }
    let (severity, code) = (severity.to_string(), code.to_string());
    format!(
        "{}\n",
        serde_json::json!({ "file": file, "line": line, "severity": severity, "code": code, "message": message })
    )
}

pub fn run(arguments: &Arguments) -> Result<(), CliError> {
    let (problems, map_counts): (Vec<_>, Vec<_>) = build_jobs(&arguments.paths)?.into_iter().map(run_job).unzip();
    let problems = problems.concat();
    let current_directory = to_absolute_path(Path::new("."));
    let file_reports = problems.par_chunk_by(|a, b| a.location.file == b.location.file).map(|problems| {
        let lines = LineIndex::read(&problems[0].location.file);
        problems
            .iter()
            .map(|problem| format_problem(problem, &lines, &current_directory, arguments.json))
            .collect::<String>()
    });
    // A reader such as `head` may close the pipe. The exit status still reports the result.
    let _ = std::io::stdout().write_all(file_reports.collect::<String>().as_bytes());
    let error_count = problems.iter().filter(|problem| problem.code.severity() == Severity::Error).count();
    let [maps, warnings] = [(map_counts.iter().sum(), "map"), (problems.len() - error_count, "warning")]
        .map(|(count, noun)| format_count(count as u64, noun));
    let summary = format!("{} and {warnings} in {maps}", format_count(error_count as u64, "error"));
    if error_count > 0 {
        return Err(CliError::Other(summary));
    }
    eprintln!("{summary}");
    Ok(())
}
