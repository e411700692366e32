//! The journal that restores tabs and unsaved edits after a quit or a crash.
//!
//! Each running editor has its own directory and holds a lock on it. For each tab the directory has `ID.tab`, and the
//! files that `snapshot` and `crash_markers` describe. At startup, the files of every unlocked directory are adopted.

mod crash_markers;
mod snapshot;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use snapshot::{FORMAT_VERSION, RecoveredDocument, SnapshotHeader, SourceId};

use super::Fingerprint;
use crate::{
    editor::{
        AppDirectories, Document, DocumentId, Editor, View,
        document::{LoadState, extract_content},
        jobs::EditorSender,
    },
    formats::{self, FileError, SourceDocument, write_atomically},
    model::Map,
    threads::{CoreUsage, spawn_in_background},
};

/// Writes are batched for this long, so that a stroke is not written cell by cell.
const BATCH_INTERVAL: Duration = Duration::from_millis(400);
const LOCK_RELEASE_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct TabState {
    path: Option<PathBuf>,
    position: usize,
    is_current: bool,
    view: View,
    layer: Option<usize>,
}

/// The map, and the fingerprint of its file.
type UnsavedState = (Arc<Map>, Option<Fingerprint>);
type WriteTask = Box<dyn FnOnce() -> Result<(), FileError> + Send>;

/// The reason why the journal does not contain every unsaved edit.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("The recovery journal has stopped.")]
    Stopped,
    #[error(transparent)]
    Write(Arc<FileError>),
    #[error("{title}: {reason}")]
    InvalidContent { title: String, reason: &'static str },
}

enum WriterMessage {
    /// Replaces any queued task for the same file.
    Write(PathBuf, WriteTask),
    /// Writes the current batch immediately.
    EndBatch,
    /// Replies with the first failure since the last flush.
    Flush(mpsc::Sender<Option<Arc<FileError>>>),
}

pub struct RecoveryJournal {
    directory: PathBuf,
    /// Held until the process ends, however it ends.
    _lock: Option<File>,
    writer: mpsc::Sender<WriterMessage>,
    /// The state last written to each tab's files.
    journalled: FxHashMap<DocumentId, (TabState, Option<UnsavedState>)>,
    /// The source document last written to each tab's `ID.origin`.
    source_documents: FxHashMap<DocumentId, (Arc<SourceDocument>, SourceId)>,
    /// The tabs that have an `ID.opening`.
    crash_markers: FxHashSet<DocumentId>,
    /// The tabs that have been drawn since their files were last read.
    displayed: FxHashSet<DocumentId>,
}

fn try_lock_directory(directory: &Path) -> Option<File> {
    File::create(directory.join("lock")).ok().filter(|file| file.try_lock().is_ok())
}

fn run_writer(messages: &mpsc::Receiver<WriterMessage>, editor: &EditorSender) {
    let (mut has_warned, mut unreported_error) = (false, None);
    while let Ok(first) = messages.recv() {
        let (deadline, mut tasks, mut waiter) =
            (Instant::now() + BATCH_INTERVAL, Vec::<(PathBuf, WriteTask)>::new(), None);
        let remaining =
            std::iter::from_fn(|| messages.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok());
        for message in std::iter::once(first).chain(remaining) {
            match message {
                WriterMessage::Write(path, task) => {
                    tasks.retain(|(queued_path, _)| *queued_path != path);
                    tasks.push((path, task));
                }
                WriterMessage::EndBatch => break,
                WriterMessage::Flush(reply_sender) => {
                    waiter = Some(reply_sender);
                    break;
                }
            }
        }
        let failures: Vec<_> = tasks.into_iter().filter_map(|(_, task)| task().err()).collect();
        let failure = failures.into_iter().next().map(Arc::new);
        unreported_error = unreported_error.or(failure.clone());
        if let Some(waiter) = waiter {
            let _ = waiter.send(unreported_error.take());
        } else if let Some(error) = failure.filter(|_| !std::mem::replace(&mut has_warned, true)) {
            editor.send(move |editor| {
                editor.report_error(
                    "Unsaved work may not survive a crash",
                    format!("{error}\nSave often until this is put right."),
                )
            });
        }
    }
}

impl RecoveryJournal {
    pub fn start(directories: &AppDirectories, editor: EditorSender) -> Self {
        let (root, name) = (directories.data.join("recovery"), format!("{:016x}", fastrand::u64(..)));
        // Lock it under a name that other instances skip, so that none adopts it as orphaned.
        let (staging_directory, directory) = (root.join(format!(".{name}")), root.join(name));
        let lock_file =
            fs::create_dir_all(&staging_directory).ok().and_then(|()| try_lock_directory(&staging_directory));
        let (directory, _lock) = if fs::rename(&staging_directory, &directory).is_ok() {
            (directory, lock_file)
        } else {
            // Windows cannot rename a directory that contains an open file.
            drop(lock_file);
            let _ = fs::rename(&staging_directory, &directory);
            let lock_file = try_lock_directory(&directory);
            (directory, lock_file)
        };
        let (writer, messages) = mpsc::channel();
        spawn_in_background(CoreUsage::Half, move || run_writer(&messages, &editor));
        let (journalled, source_documents, crash_markers, displayed) = Default::default();
        Self { directory, _lock, writer, journalled, source_documents, crash_markers, displayed }
    }

    fn file_path(&self, id: DocumentId, extension: &str) -> PathBuf {
        self.directory.join(format!("{}.{extension}", id.0))
    }

    pub fn queue_write(&self, path: PathBuf, task: impl FnOnce() -> Result<(), FileError> + Send + 'static) {
        let _ = self.writer.send(WriterMessage::Write(path, Box::new(task)));
    }

    fn queue_removal(&self, path: PathBuf) {
        self.queue_write(path.clone(), move || {
            let _ = fs::remove_file(path);
            Ok(())
        });
    }

    pub fn remove_tab(&mut self, id: DocumentId) {
        self.journalled.remove(&id);
        self.source_documents.remove(&id);
        self.displayed.remove(&id);
        self.clear_crash_marker(id);
        for extension in ["unsaved", "origin", "tab"] {
            self.queue_removal(self.file_path(id, extension));
        }
    }

    /// Writes the tab's `ID.origin` unless it is up to date. A Tiled snapshot includes its source text.
    fn journal_source_document(&mut self, id: DocumentId, source_document: &Arc<SourceDocument>) -> Option<SourceId> {
        if source_document.format.capabilities().is_tiled {
            return None;
        }
        if let Some((_, source_id)) =
            self.source_documents.get(&id).filter(|(journalled, _)| Arc::ptr_eq(journalled, source_document))
        {
            return Some(*source_id);
        }
        let (file, source_document, source_id) =
            (self.file_path(id, "origin"), Arc::clone(source_document), SourceId::random());
        self.source_documents.insert(id, (Arc::clone(&source_document), source_id));
        // An import cannot be serialized. The edits are recovered without this file too.
        self.queue_write(file.clone(), move || {
            snapshot::serialize_source_document(source_id, &source_document)
                .map_or(Ok(()), |bytes| write_atomically(&file, &bytes))
        });
        Some(source_id)
    }

    /// Returns once everything is written.
    pub fn flush(&self) -> Result<(), JournalError> {
        let (reply_sender, reply_receiver) = mpsc::channel();
        let _ = self.writer.send(WriterMessage::Flush(reply_sender));
        reply_receiver
            .recv()
            .map_err(|_| JournalError::Stopped)?
            .map_or(Ok(()), |error| Err(JournalError::Write(error)))
    }

    /// Moves the files of every editor that is no longer running into this one's directory.
    fn adopt_orphaned_files(&self) -> Vec<DocumentId> {
        let entries = |directory: &Path| {
            directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect::<Vec<_>>()
        };
        let mut ids = Vec::new();
        for directory in entries(formats::parent_directory(&self.directory)) {
            let is_staging = directory.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let Some(lock_file) =
                (directory != self.directory && !is_staging).then(|| try_lock_directory(&directory)).flatten()
            else {
                continue;
            };
            for file in entries(&directory) {
                match (file.file_stem().and_then(|stem| stem.to_str()?.parse().ok()).map(DocumentId), file.file_name())
                {
                    (Some(id), Some(name)) => ids.extend(
                        fs::rename(&file, self.directory.join(name)).ok().map(|()| id).filter(|id| !ids.contains(id)),
                    ),
                    _ => _ = fs::remove_file(&file),
                }
            }
            drop(lock_file);
            let _ = fs::remove_dir(directory);
        }
        ids
    }
}

impl Editor {
    /// Retries after `LOCK_RELEASE_DELAY`, since a killed editor holds its lock until its process has exited.
    pub(in crate::editor) fn restore_tabs(&mut self) {
        self.restore_orphaned_tabs();
        let sender = self.jobs.sender();
        std::thread::spawn(move || {
            std::thread::sleep(LOCK_RELEASE_DELAY);
            sender.send(Self::restore_orphaned_tabs);
        });
    }

    fn restore_orphaned_tabs(&mut self) {
        let read_tab =
            |id| serde_json::from_slice::<TabState>(&fs::read(self.recovery.file_path(id, "tab")).ok()?).ok();
        let mut tabs: Vec<_> = self
            .recovery
            .adopt_orphaned_files()
            .into_iter()
            .map(|id| (id, read_tab(id), self.recovery.file_path(id, "unsaved")))
            .collect();
        tabs.sort_by_key(|(_, tab, _)| tab.as_ref().map(|tab| tab.position));
        let unsaved_paths: Vec<_> = tabs
            .iter()
            .filter(|(_, _, unsaved)| unsaved.exists())
            .filter_map(|(_, tab, _)| tab.as_ref()?.path.clone())
            .collect();
        for (id, tab, unsaved) in tabs {
            let path = tab.as_ref().and_then(|tab| tab.path.as_ref());
            if let Some(path) = path {
                formats::remove_stale_temporary_files(formats::parent_directory(path));
            }
            let should_restore = |path: &PathBuf| {
                path.is_file() && self.documents.find_by_path(path).is_none() && !unsaved_paths.contains(path)
            };
            if self.recovery.has_crash_marker(id) {
                self.prompt_before_restoring(id, tab);
            } else if unsaved.exists() || path.is_some_and(should_restore) {
                self.restore_tab(id, tab);
            } else {
                self.recovery.remove_tab(id);
            }
        }
    }

    fn restore_tab(&mut self, id: DocumentId, tab: Option<TabState>) {
        let mut document = Document { id, ..Document::new_pending(tab.as_ref().and_then(|tab| tab.path.clone())) };
        let unsaved = self.recovery.file_path(id, "unsaved");
        if unsaved.exists() {
            (document.load_state, document.is_recovered) = (LoadState::Loading, true);
            self.recovery.set_crash_marker(id);
            let (formats, images) = (self.formats.clone(), Arc::clone(&self.images));
            self.jobs.spawn(
                "Recovering unsaved work",
                move || snapshot::read_unsaved(&unsaved, &formats, &images),
                move |editor, recovered| editor.finish_recovery(id, recovered),
            );
        } else if let Some(open) = document.path.as_deref().and_then(|path| self.documents.find_by_path(path)) {
            return self.activate_document(open.id);
        }
        if self.documents.active_id().is_none() || tab.as_ref().is_some_and(|tab| tab.is_current) {
            self.activate_document(id);
        }
        if let Some(tab) = tab {
            (document.view, document.initial_layer_index) =
                (View { zoom: tab.view.zoom.clamped(), ..tab.view }, tab.layer);
        }
        self.documents.push(document);
    }

    fn finish_recovery(&mut self, id: DocumentId, recovered: Result<RecoveredDocument, FileError>) {
        let Some(document) = self.documents.find_mut(id) else { return };
        match recovered {
            Ok(RecoveredDocument { header, content, source_document }) => {
                document.set_content("Recover", &content, Some(source_document));
                (document.path, document.disk_fingerprint) = (header.path, header.disk_fingerprint);
                self.propagate_open(id);
                self.compare_with_disk(id);
            }
            Err(mut error) => {
                let (file, backup_path) = (
                    self.recovery.file_path(id, "unsaved"),
                    self.directories.data.join(format!("unreadable-{}.unsaved", id.0)),
                );
                if fs::rename(&file, &backup_path).is_ok() && error.file == file {
                    error.file.clone_from(&backup_path);
                }
                self.discard_edits(id);
                self.report_error(
                    "Unsaved work could not be recovered",
                    format!("{error}\nThe recovery file is kept as {}.", backup_path.display()),
                );
            }
        }
    }

    /// Rewrites the whole journal. Returns an error if any edit could not be written.
    pub(super) fn rewrite_journal(&mut self) -> Result<(), JournalError> {
        for document in self.documents.iter().filter(|document| document.is_loaded() && document.is_unsaved()) {
            document.content().map_err(|reason| JournalError::InvalidContent { title: document.title(), reason })?;
        }
        // Earlier failures no longer matter.
        let _ = self.recovery.flush();
        self.recovery.journalled.clear();
        self.recovery.source_documents.clear();
        self.journal_tabs();
        self.recovery.flush()
    }

    pub(in crate::editor) fn journal_tabs(&mut self) {
        for (position, document) in
            self.documents.iter().enumerate().filter(|(_, document)| document.is_loaded() || !document.is_recovered)
        {
            let is_current = self.documents.active_id() == Some(document.id);
            let (view, selection) = document
                .collision_session
                .as_ref()
                .map_or((&document.view, &document.selection), |collision_session| {
                    (&collision_session.saved_state.0, &collision_session.saved_state.1)
                });
            let layer = document
                .file_map()
                .all_layers()
                .position(|layer| Some(layer.key) == selection.layer())
                .or(document.initial_layer_index);
            // JSON can store only Unicode paths. Any other tab is restored as untitled.
            let path = document.path.clone().filter(|path| path.to_str().is_some());
            let tab = TabState { path: path.clone(), position, is_current, view: *view, layer };
            // A stroke in progress is journalled too, however long the button stays pressed.
            let stroke = document
                .preview
                .as_ref()
                .filter(|_| is_current && self.toolbox.is_busy() && document.collision_session.is_none());
            let unsaved = stroke
                .or(document.is_unsaved().then(|| document.file_map()))
                .map(|map| (Arc::clone(map), document.disk_fingerprint));

            let recovery = &mut self.recovery;
            let previous = recovery.journalled.insert(document.id, (tab.clone(), unsaved.clone()));
            let identity = |state: &Option<(Arc<Map>, _)>| {
                state.as_ref().map(|(map, fingerprint)| (Arc::as_ptr(map), *fingerprint))
            };
            if previous.as_ref().is_none_or(|(_, state)| identity(state) != identity(&unsaved)) {
                let file = recovery.file_path(document.id, "unsaved");
                match unsaved.map(|(map, _)| extract_content(document.kind, &map)) {
                    None if previous.as_ref().is_some_and(|(_, state)| state.is_some()) => {
                        // Remove it immediately: after a crash it would be treated as newer than the saved file.
                        recovery.queue_removal(file);
                        let _ = recovery.writer.send(WriterMessage::EndBatch);
                    }
                    None => recovery.queue_removal(file),
                    Some(Err(_)) => {}
                    Some(Ok(content)) => {
                        let output_path = path.clone().unwrap_or_else(|| self.directories.data.join("untitled"));
                        let (source_document, cache) =
                            (document.history.current().source_document.clone(), Arc::clone(&document.pack_cache));
                        let source_id = source_document
                            .as_ref()
                            .and_then(|source_document| recovery.journal_source_document(document.id, source_document));
                        let header = SnapshotHeader {
                            version: FORMAT_VERSION,
                            path,
                            output_path,
                            disk_fingerprint: document.disk_fingerprint,
                            source_id,
                        };
                        recovery.queue_write(file.clone(), move || {
                            let _guard = cache.acquire_write_guard();
                            write_atomically(
                                &file,
                                &snapshot::serialize_unsaved(header, &content, source_document.as_deref(), &cache)?,
                            )
                        });
                    }
                }
            }
            if previous.is_none_or(|(previous_tab, _)| previous_tab != tab) {
                let file = recovery.file_path(document.id, "tab");
                recovery.queue_write(file.clone(), move || {
                    write_atomically(&file, &serde_json::to_vec(&tab).unwrap_or_default())
                });
            }
        }
    }
}
