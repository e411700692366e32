//! The index of a project's files, updated incrementally.

pub(super) mod directory_walk;
pub(super) mod file_kind;
pub(super) mod file_lookup;
pub(super) mod file_summary;
pub(super) mod line_index;
pub(super) mod live_project;
pub(super) mod location;
pub(super) mod property_owners;
pub(super) mod references;
pub(super) mod watcher;

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Config, FileKind, FileSummary, Links, World, links::map_names::list_possible_paths, refactor::orx_paths};
use crate::formats::{Content, FileError, Loader};
use directory_walk::{is_under_roots, list_candidates};
use file_kind::{identify_by_content, identify_by_name, list_journal_paths};
use file_lookup::PathResolver;
use references::ReferenceRole;
use watcher::take_descendants;

/// The paths through symbolic links under which one file is indexed. Links that form a cycle give endless paths.
const MAX_ALIASES: usize = 8;

#[derive(Clone)]
enum EntryState {
    Summarized(Arc<FileSummary>),
    World(Arc<World>),
    Failed(Arc<FileError>),
    /// An image, which is not read.
    Listed,
}

#[derive(Clone)]
struct Entry {
    kind: Option<FileKind>,
    state: EntryState,
    /// It is indexed only because another file refers to it.
    is_external: bool,
}

/// Lets another thread monitor and cancel the indexing.
#[derive(Default)]
pub struct IndexProgress {
    files_read: AtomicU64,
    is_cancelled: AtomicBool,
}

impl IndexProgress {
    pub fn files_read(&self) -> u64 {
        self.files_read.load(Ordering::Relaxed)
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_active(&self) -> bool {
        !self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// A clone is a snapshot that shares every file's summary.
#[derive(Clone)]
pub struct Project {
    pub config: Arc<Config>,
    /// The files in the project's directories, and the external files that they refer to.
    entries: BTreeMap<PathBuf, Entry>,
    /// The documents that are open in the editor, which override their files.
    open_documents: BTreeMap<PathBuf, Content>,
    /// For the real path of each external file, the paths under which it is indexed.
    aliases: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    pub links: Arc<Links>,
}

/// The other files that can make the one at `path` unreadable: an Orx map's includes, or a database's journals.
fn list_auxiliary_files(path: &Path) -> Vec<PathBuf> {
    if orx_paths::is_orx_file(path) { orx_paths::list_includes(path) } else { list_journal_paths(path).into() }
}

impl Project {
    /// Indexes the project that `path` names or is inside.
    pub fn open(path: &Path) -> Self {
        Self::index(Config::find(path), BTreeMap::new())
    }

    pub fn unindexed(config: Config) -> Self {
        Self {
            config: Arc::new(config),
            entries: BTreeMap::new(),
            open_documents: BTreeMap::new(),
            aliases: BTreeMap::new(),
            links: Arc::default(),
        }
    }

    pub fn index(config: Config, open_documents: BTreeMap<PathBuf, Content>) -> Self {
        Self::index_with_progress(config, open_documents, &IndexProgress::default())
    }

    /// Once `progress` is cancelled, the remaining files are not read.
    pub fn index_with_progress(
        config: Config,
        open_documents: BTreeMap<PathBuf, Content>,
        progress: &IndexProgress,
    ) -> Self {
        let mut project = Self { open_documents, ..Self::unindexed(config) };
        let directories = &project.config.directories;
        let candidates = list_candidates(directories, directories, |_| progress.is_active()).into_iter();
        let explicit_files =
            directories.iter().filter(|path| path.is_file()).chain(project.open_documents.keys()).cloned();
        project.load_files(candidates.chain(explicit_files).collect(), progress);
        project
    }

    /// Re-reads the changed files at or under `paths`, and the files that depend on them.
    pub fn refresh(&mut self, paths: &[PathBuf]) {
        let changed_paths: FxHashSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let has_changed = |path: &Path| path.ancestors().any(|ancestor| changed_paths.contains(ancestor));
        if paths.iter().any(|path| self.config.is_config_file(path))
            || self.config.source_files().any(|path| has_changed(&path))
        {
            let (old, new) = (&self.config, self.config.reload());
            if (&new.types, new.settings(), &new.directories) != (&old.types, old.settings(), &old.directories) {
                *self = Self::index(new, std::mem::take(&mut self.open_documents));
                return;
            }
            self.config = Arc::new(new);
        }
        let mut stale = BTreeSet::from_iter(list_candidates(&self.config.directories, paths, |_| true));
        stale.extend(self.config.directories.iter().filter(|path| has_changed(path) && path.is_file()).cloned());
        for path in paths {
            stale.extend(take_descendants(self.entries.range(path.clone()..).map(|(path, _)| path), path).cloned());
        }
        let has_failed_on_changed =
            |path: &Path| list_auxiliary_files(path).iter().any(|auxiliary_file| has_changed(auxiliary_file));
        let failed = self.entries.iter().filter(|(_, entry)| matches!(entry.state, EntryState::Failed(_)));
        stale.extend(failed.map(|(path, _)| path).filter(|path| has_failed_on_changed(path)).cloned());
        loop {
            let is_stale = |target: &Path| stale.contains(target) || has_changed(target);
            let depends_on_stale = |summary: &FileSummary| {
                summary
                    .references
                    .iter()
                    .any(|reference| reference.role != ReferenceRole::File && is_stale(&reference.target))
            };
            let dependents =
                self.summaries().filter(|(path, summary)| !stale.contains(*path) && depends_on_stale(summary));
            let dependents: Vec<PathBuf> = dependents.map(|(path, _)| path.to_owned()).collect();
            if dependents.is_empty() {
                break self.load_files(stale, &IndexProgress::default());
            }
            stale.extend(dependents);
        }
    }

    /// Every path, existing or not, whose content or existence affects the index or its problems. New files in the
    /// project's directories come in addition.
    pub(super) fn list_dependencies(&self) -> BTreeSet<PathBuf> {
        let references =
            self.summaries().flat_map(|(_, summary)| &summary.references).map(|reference| &reference.target);
        let paths: FxHashSet<&PathBuf> =
            references.chain(self.entries.keys()).chain(&self.config.directories).collect();
        let unresolved = self.links.all().iter().filter(|link| link.map.is_none());
        let paths = (paths.into_iter().cloned())
            .chain(self.config.source_files())
            .chain(self.worlds().flat_map(|world| world.listed_maps()))
            .chain(self.links.all().iter().filter_map(|link| link.map.clone()))
            .chain(unresolved.flat_map(|link| list_possible_paths(&self.config.root, &link.source, &link.exit.map)))
            .chain(self.failures().flat_map(|(path, _)| list_auxiliary_files(path)));
        paths.filter(|path| path.is_absolute()).collect()
    }

    /// Sets which documents are open, and their current content.
    pub fn set_open_documents(&mut self, open_documents: BTreeMap<PathBuf, Content>) {
        let old = std::mem::replace(&mut self.open_documents, open_documents);
        let differs = |path: &&PathBuf| old.get(*path) != self.open_documents.get(*path);
        let changed: BTreeSet<PathBuf> =
            old.keys().chain(self.open_documents.keys()).filter(differs).cloned().collect();
        if !changed.is_empty() {
            self.load_files(changed, &IndexProgress::default());
        }
    }

    pub fn open_documents(&self) -> &BTreeMap<PathBuf, Content> {
        &self.open_documents
    }

    fn load_files(&mut self, mut paths: BTreeSet<PathBuf>, progress: &IndexProgress) {
        let (loader, config) = (Loader::default(), Arc::clone(&self.config));
        let resolver = PathResolver::new(&config.root);
        let (mut attempted, mut is_referenced) = (BTreeSet::new(), false);
        loop {
            let read = |path: &PathBuf| {
                progress.files_read.fetch_add(1, Ordering::Relaxed);
                (path.clone(), self.read_entry(path, is_referenced, &loader))
            };
            for (path, entry) in paths.par_iter().filter(|_| progress.is_active()).map(read).collect::<Vec<_>>() {
                match entry {
                    Some(entry) => self.entries.insert(path, entry),
                    None => self.entries.remove(&path),
                };
            }
            self.links = Arc::new(Links::resolve(self, &resolver));
            paths = self
                .list_unindexed_targets(&resolver)
                .into_iter()
                .filter(|path| attempted.insert(path.clone()))
                .collect();
            is_referenced = true;
            if paths.is_empty() {
                break;
            }
        }
        if self.remove_unreferenced() {
            self.links = Arc::new(Links::resolve(self, &resolver));
        }
    }

    /// The tilesets, templates and maps that the file at `path` uses, as it writes their paths.
    fn list_used_files<'a>(&'a self, path: &Path, entry: &'a Entry) -> Vec<Cow<'a, Path>> {
        match &entry.state {
            EntryState::Summarized(summary) => {
                let references = summary.references.iter();
                let used = references
                    .filter(|reference| matches!(reference.role, ReferenceRole::Tileset | ReferenceRole::Template));
                let linked = self.links.outgoing(path).iter().filter_map(|link| link.map.as_ref());
                used.map(|reference| &reference.target).chain(linked).map(Cow::from).collect()
            }
            EntryState::World(world) => world.listed_maps().into_iter().map(Cow::from).collect(),
            EntryState::Failed(_) | EntryState::Listed => Vec::new(),
        }
    }

    /// The tilesets, templates and maps that are used but not indexed.
    fn list_unindexed_targets(&mut self, resolver: &PathResolver) -> Vec<PathBuf> {
        let targets: FxHashSet<Cow<Path>> =
            self.entries.iter().flat_map(|(path, entry)| self.list_used_files(path, entry)).collect();
        let is_unindexed = |path: &Path| !self.entries.contains_key(path);
        let resolved = targets.iter().filter(|path| is_unindexed(path)).filter_map(|path| resolver.resolve(path));
        let unindexed: BTreeSet<PathBuf> = resolved.filter(|path| is_unindexed(path)).collect();
        let is_within_limit = |path: &PathBuf| {
            let aliases = self.aliases.entry(path.canonicalize().unwrap_or_else(|_| path.clone())).or_default();
            aliases.contains(path) || (aliases.len() < MAX_ALIASES && aliases.insert(path.clone()))
        };
        unindexed.into_iter().filter(is_within_limit).collect()
    }

    /// Removes the external files that the project no longer refers to. Returns whether there were any.
    fn remove_unreferenced(&mut self) -> bool {
        let external = self.entries.iter().filter(|(_, entry)| entry.is_external);
        let mut unreferenced: BTreeSet<PathBuf> = external.map(|(path, _)| path.clone()).collect();
        let (resolver, mut visited) = (PathResolver::new(&self.config.root), FxHashSet::default());
        let mut pending: Vec<_> = self.entries.iter().filter(|(_, entry)| !entry.is_external).collect();
        while let Some((path, entry)) = pending.pop().filter(|_| !unreferenced.is_empty()) {
            for target in self.list_used_files(path, entry).into_iter().filter(|target| visited.insert(target.clone()))
            {
                let find_entry = |path: &Path| self.entries.get_key_value(path);
                let target_entry = find_entry(&target).or_else(|| find_entry(&resolver.resolve(&target)?));
                pending.extend(target_entry.filter(|(path, _)| unreferenced.remove(*path)));
            }
        }
        self.entries.retain(|path, _| !unreferenced.contains(path));
        !unreferenced.is_empty()
    }

    /// `None` if the file does not exist or is not of a supported kind.
    fn read_entry(&self, path: &Path, is_referenced: bool, loader: &Loader) -> Option<Entry> {
        let summarize = |content: &Content| {
            (
                Some(FileKind::Content(content.kind())),
                EntryState::Summarized(Arc::new(FileSummary::new(path, content, &self.config))),
            )
        };
        if let Some((kind, state)) = self.open_documents.get(path).map(summarize) {
            return Some(Entry { kind, state, is_external: false });
        }
        if !path.is_file() || !(is_referenced || is_under_roots(&self.config.directories, path)) {
            return None;
        }
        let is_explicit = is_referenced || self.config.directories.iter().any(|root| root == path);
        let kind = identify_by_name(path).or_else(|| identify_by_content(path));
        let result = match kind {
            None if !is_explicit => return None,
            Some(FileKind::Image) => Ok((kind, EntryState::Listed)),
            Some(FileKind::World) => World::open(path).map(|world| (kind, EntryState::World(Arc::new(world)))),
            _ => loader.open(path).map(|opened| summarize(&opened.source_document.content)),
        };
        let (kind, state) = match result {
            Ok(read) => read,
            Err(_) if !is_explicit && orx_paths::is_orx_file(path) && !orx_paths::has_layer_keys(path) => return None,
            Err(error) => (kind, EntryState::Failed(Arc::new(error))),
        };
        Some(Entry { kind, state, is_external: is_referenced })
    }

    /// Sorted by path, as are all the iterators of `Project`.
    pub fn files(&self) -> impl Iterator<Item = (&Path, FileKind)> {
        self.entries.iter().filter_map(|(path, entry)| Some((path.as_path(), entry.kind?)))
    }

    pub fn file_kind(&self, path: &Path) -> Option<FileKind> {
        self.entries.get(path)?.kind
    }

    fn filter_entries<'a, T>(&'a self, filter: fn(&'a EntryState) -> Option<T>) -> impl Iterator<Item = (&'a Path, T)> {
        self.entries.iter().filter_map(move |(path, entry)| Some((path.as_path(), filter(&entry.state)?)))
    }

    pub fn summaries(&self) -> impl Iterator<Item = (&Path, &Arc<FileSummary>)> {
        self.filter_entries(|state| if let EntryState::Summarized(summary) = state { Some(summary) } else { None })
    }

    pub fn summary(&self, path: &Path) -> Option<&Arc<FileSummary>> {
        if let EntryState::Summarized(summary) = &self.entries.get(path)?.state { Some(summary) } else { None }
    }

    pub fn maps(&self) -> impl Iterator<Item = (&Path, &Arc<FileSummary>)> {
        self.summaries().filter(|(_, summary)| summary.map().is_some())
    }

    /// All maps except rule maps that no exit leads to.
    pub fn playable_maps(&self) -> impl Iterator<Item = (&Path, &Arc<FileSummary>)> {
        let is_rule_map = |summary: &FileSummary| summary.map().is_some_and(|map| crate::edit::rules::is_rule_map(map));
        self.maps().filter(move |(path, summary)| !is_rule_map(summary) || self.links.incoming(path).next().is_some())
    }

    pub fn worlds(&self) -> impl Iterator<Item = &Arc<World>> {
        self.filter_entries(|state| if let EntryState::World(world) = state { Some(world) } else { None })
            .map(|(_, world)| world)
    }

    /// The files that cannot be read.
    pub fn failures(&self) -> impl Iterator<Item = (&Path, &Arc<FileError>)> {
        let failed =
            self.filter_entries(|state| if let EntryState::Failed(error) = state { Some(error) } else { None });
        failed.filter(|(path, _)| !self.is_included(path))
    }

    /// Whether the file at `path` is part of an Orx map, and so need not be a whole map itself.
    pub(super) fn is_included(&self, path: &Path) -> bool {
        let mut references = self.summaries().flat_map(|(_, summary)| &summary.references);
        orx_paths::is_orx_file(path)
            && references.any(|reference| reference.role == ReferenceRole::Include && reference.target == path)
    }

    /// The complete content of a file, cells included: from its open document, else from disk.
    pub fn load_content(&self, path: &Path) -> Result<Content, FileError> {
        let from_disk = || Ok(Loader::default().open(path)?.source_document.content.clone());
        self.open_documents.get(path).cloned().map_or_else(from_disk, Ok)
    }
}
