//! Detects external changes to the files in use.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    time::{Duration, SystemTime},
};

use notify::Watcher as _;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fingerprint, opening};
use crate::{
    edit::references,
    editor::{DiskState, DocumentId, Editor, jobs::EditorSender},
    formats::{self, parent_directory},
    images,
};

/// Programs write a file in several steps, so events are debounced, up to `MAX_DEBOUNCED_EVENTS`.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(120);
const MAX_DEBOUNCED_EVENTS: usize = 200;

/// Length and modification time; `None` if the file does not exist.
type FileStat = Option<(u64, Option<SystemTime>)>;

fn stat_file(path: &Path) -> FileStat {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

pub struct FileWatcher {
    /// `None` if the system watcher is unavailable. Files are also checked whenever the window gains focus.
    backend: Option<notify::RecommendedWatcher>,
    directories: FxHashSet<PathBuf>,
    files: FxHashMap<PathBuf, FileStat>,
}

impl FileWatcher {
    pub fn new(editor: EditorSender) -> Self {
        let (sender, events) = mpsc::channel();
        std::thread::spawn(move || {
            while events.recv().is_ok() {
                std::iter::from_fn(|| events.recv_timeout(DEBOUNCE_INTERVAL).ok()).take(MAX_DEBOUNCED_EVENTS).count();
                editor.send(Editor::check_file_changes);
            }
        });
        let forward = move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = sender.send(());
            }
        };
        Self {
            backend: notify::recommended_watcher(forward).ok(),
            directories: FxHashSet::default(),
            files: FxHashMap::default(),
        }
    }

    /// Watches directories instead of files, since an atomic save replaces the file.
    fn watch_directories(&mut self) {
        let nearest_existing =
            |file: &Path| file.ancestors().skip(1).find(|directory| directory.is_dir()).map(Path::to_owned);
        let link_target = |file: &Path| {
            file.is_symlink()
                .then(|| file.canonicalize().ok())
                .flatten()
                .map(|canonical| parent_directory(&canonical).to_owned())
        };
        let directories: FxHashSet<_> =
            self.files.keys().flat_map(|file| [nearest_existing(file), link_target(file)]).flatten().collect();
        if let Some(backend) = &mut self.backend {
            self.directories.difference(&directories).for_each(|directory| _ = backend.unwatch(directory));
            // Includes those already watched: a deleted and recreated directory has lost its watch.
            directories.iter().for_each(|directory| _ = backend.watch(directory, notify::RecursiveMode::NonRecursive));
        }
        self.directories = directories;
    }
}

impl Editor {
    /// Synchronizes the set of watched files with the open documents.
    pub(in crate::editor) fn update_watched_files(&mut self) {
        let templates: Vec<_> =
            self.documents.iter().flat_map(|document| references::collect_templates(document.file_map())).collect();
        let image_dependencies = self.images.list_dependencies();
        let mut watched_paths: FxHashSet<&Path> = templates
            .iter()
            .map(|template_ref| template_ref.file.path())
            .chain(self.documents.linked_files().paths())
            .collect();
        for document in self.documents.iter().filter(|document| document.is_loaded()) {
            let map = document.file_map();
            let linked = map
                .tilesets
                .iter()
                .filter_map(|map_tileset| map_tileset.file.as_ref())
                .chain(map.images().filter_map(|image| image.file()));
            watched_paths.extend(linked.map(|file| file.path()).chain(document.path.as_deref()));
        }
        watched_paths.extend(image_dependencies.iter().map(PathBuf::as_path));
        let files = &mut self.watcher.files;
        if watched_paths.len() != files.len() || watched_paths.iter().any(|path| !files.contains_key(*path)) {
            *files = watched_paths
                .into_iter()
                .map(|path| (path.to_owned(), files.get(path).copied().unwrap_or_else(|| stat_file(path))))
                .collect();
            self.watcher.watch_directories();
        }
    }

    /// Handles every watched file whose length or modification time has changed.
    pub fn check_file_changes(&mut self) {
        let mut changed = Vec::new();
        for (path, last_stat) in &mut self.watcher.files {
            let current_stat = stat_file(path);
            changed.extend((std::mem::replace(last_stat, current_stat) != current_stat).then(|| path.clone()));
        }
        if !changed.is_empty() {
            self.watcher.watch_directories();
        }
        let is_drawn = |path: &PathBuf| self.is_image_in_use(path) || !self.images.list_dependents(path).is_empty();
        if let Some(id) = self.documents.active_id().filter(|_| changed.iter().any(is_drawn)) {
            self.recovery.set_crash_marker(id);
        }
        changed.iter().for_each(|path| self.handle_file_change(path));
    }

    /// Reloads every tileset, template and image, changed or not.
    pub fn reload_linked_files(&mut self) {
        let linked: Vec<_> =
            self.watcher.files.keys().filter(|path| self.find_same_file(path).is_none()).cloned().collect();
        linked.iter().for_each(|path| self.handle_file_change(path));
    }

    fn is_image_in_use(&self, path: &Path) -> bool {
        let images = self.documents.iter().flat_map(|document| document.file_map().images());
        self.documents.linked_files().is_image(path)
            || images.filter_map(|image| image.file()).any(|file| file.path() == path)
    }

    fn handle_file_change(&mut self, path: &Path) {
        let is_image = self.is_image_in_use(path);
        let mut stale_images = self.images.list_dependents(path);
        let is_only_drawn = is_image || (!stale_images.is_empty() && images::is_image_path(path));
        stale_images.extend(is_image.then(|| path.to_owned()));
        for image_path in stale_images {
            self.reload_image(&image_path);
        }
        match self.find_same_file(path).filter(|document| document.is_loaded()) {
            Some(document) => self.compare_with_disk(document.id),
            None if is_only_drawn => {}
            None => self.reload_linked_file(path),
        }
    }

    /// Reloads an externally changed document, or sets its `disk_state` if it has unsaved edits.
    pub(super) fn compare_with_disk(&mut self, id: DocumentId) {
        let Some((path, last_fingerprint)) =
            self.documents.find(id).and_then(|document| Some((document.path.clone()?, document.disk_fingerprint)))
        else {
            return;
        };
        let formats = self.formats.clone();
        let images = Arc::clone(&self.images);
        let read = move || {
            let bytes = formats::read_file(&path).ok()?;
            Some(
                (last_fingerprint != Some(Fingerprint::from_bytes(&bytes)))
                    .then(|| opening::load_bytes(bytes, &path, &formats, &images)),
            )
        };
        self.jobs.spawn("", read, move |editor, reloaded| {
            let mid_gesture = editor.documents.active_id() == Some(id) && editor.toolbox.is_busy();
            let Some(document) = editor.documents.find_mut(id) else { return };
            if document.is_saving || document.disk_fingerprint != last_fingerprint {
                // A save raced with the read: retry after it completes.
                return editor.jobs.spawn(
                    "",
                    || std::thread::sleep(DEBOUNCE_INTERVAL),
                    move |editor, ()| editor.compare_with_disk(id),
                );
            }
            document.disk_state = if reloaded.is_some() { DiskState::InSync } else { DiskState::Deleted };
            match reloaded.flatten() {
                None => {}
                Some(Ok(loaded)) if !document.is_unsaved() && !mid_gesture => {
                    let title = document.title();
                    editor.replace_contents(id, "Reload", loaded.opened, Some(loaded.fingerprint));
                    if let Some(document) = editor.documents.find_mut(id) {
                        document.external_change = document.saved_revision;
                    }
                    editor.notify(format!("{title} changed on disk and was reloaded"));
                }
                Some(loaded) => {
                    document.disk_state = DiskState::Changed;
                    loaded.err().into_iter().for_each(|error| editor.warn(error.to_string()));
                }
            }
        });
    }
}
