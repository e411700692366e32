//! Lists a project's directories and candidate files. Each directory is visited once, whatever links lead to it.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashSet;

use super::file_kind::is_candidate;

/// Hidden files and directories, and the directories that package managers and compilers fill.
fn is_skipped(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name == "node_modules" || (name == "target" && path.join("CACHEDIR.TAG").exists())
}

/// Whether a walk of `roots` reaches `path`, judging by names only.
pub fn is_under_roots(roots: &[PathBuf], path: &Path) -> bool {
    let is_under = |root: &PathBuf| {
        path.starts_with(root) && !path.ancestors().take_while(|ancestor| ancestor != root).any(is_skipped)
    };
    roots.iter().any(is_under)
}

/// The candidate files of the project with the directories `roots` that are at or under `changed_paths`.
/// `visit_directory` is called for each directory before it is listed, and ends the walk by returning false.
pub fn list_candidates(
    roots: &[PathBuf],
    changed_paths: &[PathBuf],
    mut visit_directory: impl FnMut(&Path) -> bool,
) -> Vec<PathBuf> {
    let real_roots: Vec<PathBuf> = roots.iter().filter_map(|root| root.canonicalize().ok()).collect();
    let contained_roots = roots.iter().filter(|root| changed_paths.iter().any(|path| root.starts_with(path)));
    // A directory of the project is listed under its real name, not under that of a link to it or to an ancestor.
    let is_redundant_link = |path: &Path| {
        path.is_symlink()
            && !roots.iter().any(|root| root.starts_with(path))
            && path.is_dir()
            && path.canonicalize().is_ok_and(|real_path| {
                is_under_roots(&real_roots, &real_path) || real_roots.iter().any(|root| root.starts_with(&real_path))
            })
    };
    let is_reached = |path: &&PathBuf| is_under_roots(roots, path) && !path.ancestors().any(is_redundant_link);
    let start_paths = contained_roots.chain(changed_paths.iter().filter(is_reached));
    let mut pending: VecDeque<PathBuf> = start_paths.cloned().collect();
    let (mut visited, mut files) = (FxHashSet::default(), Vec::new());
    while let Some(path) = pending.pop_front() {
        if !path.is_dir() {
            files.extend((is_candidate(&path) && path.is_file()).then_some(path));
            continue;
        }
        let Ok(real_path) = path.canonicalize() else { continue };
        if !visited.insert(real_path) {
            continue;
        }
        if !visit_directory(&path) {
            break;
        }
        let mut links = Vec::new();
        for entry in path.read_dir().into_iter().flatten().flatten() {
            let (Ok(file_type), child) = (entry.file_type(), entry.path()) else { continue };
            match file_type {
                _ if is_skipped(&child) => {}
                _ if file_type.is_dir() => pending.push_front(child),
                _ if file_type.is_symlink() => links.extend((!is_redundant_link(&child)).then_some(child)),
                _ => files.extend((file_type.is_file() && is_candidate(&child)).then_some(child)),
            }
        }
        links.sort();
        pending.extend(links);
    }
    files
}
