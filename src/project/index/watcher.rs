//! Watches a project's directories, and those of the files that it depends on.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use notify::{PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};

use super::directory_walk::{is_under_roots, list_candidates};
use crate::project::Config;

/// inotify needs a watch for each directory, so skipped directories are left out. Windows and macOS watch a tree with
/// one handle, and on Windows a handle on a subdirectory would prevent renaming its parent.
const WATCHES_TREES: bool = cfg!(any(windows, target_os = "macos"));
/// For the directories that the system cannot watch.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// File systems take timestamps from a clock that may lag by this much.
const TIMESTAMP_LAG: Duration = Duration::from_millis(20);

pub type EventHandler = Arc<dyn Fn(notify::Result<notify::Event>) + Send + Sync>;

pub struct ProjectWatcher {
    handler: EventHandler,
    native: notify::Result<RecommendedWatcher>,
    polling: Option<PollWatcher>,
    /// The real path of each watched directory, with the error that made it a polled one.
    directories: BTreeMap<PathBuf, Option<String>>,
    /// For a real path, the paths through symbolic links by which the project knows it.
    aliases: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// The dependencies whose directories are watched.
    dependencies: BTreeSet<PathBuf>,
}

/// The keys of a sorted collection that are at or under `path`. `keys` must start at `path`.
pub fn take_descendants<'a>(keys: impl Iterator<Item = &'a PathBuf>, path: &Path) -> impl Iterator<Item = &'a PathBuf> {
    keys.take_while(move |key| key.starts_with(path))
}

impl ProjectWatcher {
    pub fn new(handler: EventHandler) -> Self {
        let native_handler = Arc::clone(&handler);
        Self {
            native: notify::recommended_watcher(move |event| native_handler(event)),
            handler,
            polling: None,
            directories: BTreeMap::new(),
            aliases: BTreeMap::new(),
            dependencies: BTreeSet::new(),
        }
    }

    /// The reason why a directory is not watched by the system.
    pub fn find_error(&self) -> Option<String> {
        self.directories.values().flatten().next().cloned()
    }

    /// Records `path` as an alias if it differs from its real path, which is returned.
    fn resolve_alias(&mut self, path: &Path) -> Option<PathBuf> {
        let real_path = path.canonicalize().ok()?;
        if real_path != path {
            self.aliases.entry(real_path.clone()).or_default().insert(path.to_owned());
        }
        Some(real_path)
    }

    /// Returns whether the watch is new. An error is kept only if `is_required`.
    fn watch_directory(&mut self, path: &Path, mode: RecursiveMode, is_required: bool) -> bool {
        let real_path = self.resolve_alias(path).filter(|real_path| !self.directories.contains_key(real_path));
        let Some(real_path) = real_path else { return false };
        let error = match &mut self.native {
            Ok(watcher) => watcher.watch(&real_path, mode).err().map(|error| error.to_string()),
            Err(error) => Some(error.to_string()),
        };
        let error = error.filter(|_| is_required && real_path.is_dir());
        if error.is_some() {
            let (handler, config) =
                (Arc::clone(&self.handler), notify::Config::default().with_poll_interval(POLL_INTERVAL));
            // The poller would repeat an error at every interval, and the first one is already reported.
            let forward_changes = move |event: notify::Result<notify::Event>| {
                if event.is_ok() {
                    handler(event);
                }
            };
            self.polling = self.polling.take().or_else(|| PollWatcher::new(forward_changes, config).ok());
            if let Some(polling) = &mut self.polling {
                let _ = polling.watch(&real_path, mode);
            }
        }
        self.directories.insert(real_path, error);
        true
    }

    /// Watches the directories of the project with the directories `roots` that are at or under `paths`.
    pub fn watch_trees(&mut self, roots: &[PathBuf], paths: &[PathBuf], is_active: impl Fn() -> bool) {
        list_candidates(roots, paths, |directory| {
            if !WATCHES_TREES {
                self.watch_directory(directory, RecursiveMode::NonRecursive, true);
            } else if directory.is_symlink() || roots.iter().any(|root| root == directory) {
                self.watch_directory(directory, RecursiveMode::Recursive, true);
            }
            is_active()
        });
    }

    /// Watches the directories above each of `dependencies`, up to one that contains the project. Returns the dependencies that
    /// may have changed between `read_time` and the start of their watch.
    pub fn watch_dependencies(
        &mut self,
        config: &Config,
        dependencies: &BTreeSet<PathBuf>,
        read_time: SystemTime,
    ) -> Vec<PathBuf> {
        let (root, roots) = (config.root.as_path(), &config.directories);
        let added: Vec<PathBuf> = dependencies.difference(&self.dependencies).cloned().collect();
        let (mut visited, mut new_directories, mut missed) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        let is_recent = |path: &Path| {
            path.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|time| time + TIMESTAMP_LAG >= read_time)
        };
        for dependency in added {
            let link_target = dependency.is_symlink().then(|| self.resolve_alias(&dependency)).flatten();
            for path in link_target.iter().chain([&dependency]) {
                for directory in
                    path.ancestors().skip(1).take_while(|directory| visited.insert(directory.to_path_buf()))
                {
                    let is_above_root = directory != root && root.starts_with(directory);
                    let is_in_tree = WATCHES_TREES && is_under_roots(roots, directory);
                    if !is_in_tree && self.watch_directory(directory, RecursiveMode::NonRecursive, !is_above_root) {
                        new_directories.insert(directory.to_owned());
                    }
                    if is_above_root {
                        break;
                    }
                }
                let existing = path.ancestors().find(|ancestor| new_directories.is_empty() || ancestor.exists());
                let directory = if existing == Some(path) { path.parent() } else { existing };
                if directory.is_some_and(|directory| new_directories.contains(directory))
                    && existing.is_some_and(is_recent)
                {
                    missed.push(dependency.clone());
                }
            }
            self.dependencies.insert(dependency);
        }
        missed
    }

    /// `paths`, and every other path by which the project knows them.
    pub fn expand_aliases(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let mut expanded = BTreeSet::from_iter(paths.iter().cloned());
        for path in paths.iter().filter(|_| !self.aliases.is_empty()) {
            for ancestor in path.ancestors() {
                let (Some(aliases), Ok(relative)) = (self.aliases.get(ancestor), path.strip_prefix(ancestor)) else {
                    continue;
                };
                expanded.extend(aliases.iter().map(|alias| alias.components().chain(relative.components()).collect()));
            }
            let descendants =
                take_descendants(self.aliases.range(path.clone()..).map(|(real_path, _)| real_path), path);
            expanded.extend(descendants.flat_map(|real_path| &self.aliases[real_path]).cloned());
        }
        expanded.into_iter().collect()
    }

    /// Drops the watches at or under `paths`: a watch stays with a directory that is renamed or replaced, not with its
    /// path. `watch_trees` and `watch_dependencies` renew them.
    pub fn unwatch(&mut self, paths: &[PathBuf]) {
        for path in paths {
            let watched = self.directories.range(path.clone()..).map(|(directory, _)| directory);
            for directory in take_descendants(watched, path).cloned().collect::<Vec<_>>() {
                // The watch of a deleted directory is already removed.
                let _ = match (self.directories.remove(&directory).flatten(), &mut self.native, &mut self.polling) {
                    (None, Ok(native), _) => native.unwatch(&directory),
                    (Some(_), _, Some(polling)) => polling.unwatch(&directory),
                    _ => Ok(()),
                };
            }
            for dependency in
                take_descendants(self.dependencies.range(path.clone()..), path).cloned().collect::<Vec<_>>()
            {
                self.dependencies.remove(&dependency);
            }
        }
    }
}
