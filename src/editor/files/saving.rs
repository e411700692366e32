//! Saves and exports documents on a background thread.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{FileDialogMode, FileDialogRequest, Fingerprint, exporting::strip_export_target};
use crate::{
    editor::{AppDirectories, CancellationToken, DiskState, Document, DocumentId, Editor, EditorEvent, Prompt},
    formats::{
        self, Content, EncodingCache, FileError, Format, FormatRegistry, Loss, LossKind, SourceDocument, WriteJob,
    },
    project::{self, CheckedWrite, Conflict, SerializeOptions},
};

/// Runs once a save has succeeded.
pub(super) type Continuation = Box<dyn FnOnce(&mut Editor) + Send>;

#[derive(Clone)]
struct SaveRequest {
    id: DocumentId,
    path: PathBuf,
    /// With `None`, the format that the file was opened in is used, else the one for its extension.
    format: Option<Arc<dyn Format>>,
    /// An export does not change the document's path.
    is_export: bool,
    accepts_losses: bool,
    /// Write even if another program has changed the file.
    overwrites: bool,
    /// Replace even files that are not earlier outputs.
    accepts_conflicts: bool,
}

impl SaveRequest {
    fn new(id: DocumentId, path: PathBuf) -> Self {
        Self {
            id,
            path,
            format: None,
            is_export: false,
            accepts_losses: false,
            overwrites: false,
            accepts_conflicts: false,
        }
    }
}

enum SaveError {
    Failed(FileError),
    Cancelled,
    ChangedOnDisk,
    Losses(Vec<Loss>),
    Conflicts(Vec<Conflict>),
}

struct SaveSnapshot {
    content: Content,
    source_document: Option<Arc<SourceDocument>>,
    cache: Arc<EncodingCache>,
    /// The last known fingerprint of the target, if the target must still match it.
    expected_fingerprint: Option<Option<Fingerprint>>,
    directories: AppDirectories,
    changes_path: bool,
    accepted_losses: Vec<Loss>,
    formats: FormatRegistry,
}

struct SaveOutcome {
    format: Arc<dyn Format>,
    fingerprint: Fingerprint,
    /// The existing files, other than the main one, whose content changed.
    replaced_companions: Vec<PathBuf>,
}

fn write_snapshot(
    save: &SaveRequest,
    snapshot: &SaveSnapshot,
    cancellation_token: &CancellationToken,
) -> Result<SaveOutcome, SaveError> {
    let SaveSnapshot {
        content,
        source_document,
        cache,
        expected_fingerprint,
        directories,
        changes_path,
        accepted_losses,
        formats,
    } = snapshot;
    let _guard = cache.acquire_write_guard();
    // A file that was opened with a nonstandard extension is saved in its original format.
    let matching_source = source_document.as_ref().filter(|source_document| {
        source_document.path == save.path && source_document.format.capabilities().can_reopen
    });
    let format = (save.format.as_ref().or(matching_source.map(|source_document| &source_document.format)).cloned())
        .map_or_else(|| formats.find_for_writing(&save.path, content.kind()), Ok)
        .map_err(SaveError::Failed)?;
    let job = WriteJob { path: &save.path, content, source_document: source_document.as_deref(), cache };
    let options = SerializeOptions { is_export: save.is_export, ..SerializeOptions::default() };
    let pending = project::serialize_content(&*format, job, options).map_err(SaveError::Failed)?;
    // Listed when the document moves to another file, not at each later save or export of it.
    let omissions = pending.omissions.iter().filter(|_| *changes_path);
    let mut losses = pending.output.losses.clone();
    losses.extend(Loss::from_descriptions(LossKind::SourceOnly, omissions.cloned()));
    losses.retain(|loss| !accepted_losses.contains(loss));
    if !losses.is_empty() && !save.accepts_losses {
        return Err(SaveError::Losses(losses));
    }
    let fingerprint = Fingerprint::from_bytes(&pending.output.bytes);
    let mut write = pending.check(|path| directories.is_own_output(path)).map_err(SaveError::Failed)?;
    if cancellation_token.is_cancelled() {
        return Err(SaveError::Cancelled);
    }
    if expected_fingerprint.is_some_and(|expected_fingerprint| {
        Fingerprint::from_file(&save.path).is_some_and(|actual| expected_fingerprint != Some(actual))
    }) {
        return Err(SaveError::ChangedOnDisk);
    }
    // An external change to the document's file was ruled out or accepted above.
    let is_document_file = |path: &Path| path == save.path && !save.is_export && !changes_path;
    // A file dialog has confirmed the main file. Export Again has none.
    let is_confirmed = |path: &Path| path == save.path && save.format.is_none();
    for path in write.unverified_files.iter().filter(|path| !is_confirmed(path)) {
        if write.conflicts.iter().all(|conflict| conflict.path != *path) {
            let reason = "Tilewright did not write it, or something has changed it since".into();
            write.conflicts.push(Conflict { path: path.clone(), reason });
        }
    }
    write.conflicts.retain(|conflict| !save.accepts_conflicts && !is_document_file(&conflict.path));
    if !write.conflicts.is_empty() {
        return Err(SaveError::Conflicts(write.conflicts));
    }
    back_up_replaced_files(directories, &write);
    let replaced_companions = write.replaced_files.iter().filter(|path| **path != save.path).cloned().collect();
    write.commit().map_err(SaveError::Failed)?;
    if save.is_export {
        directories.record_outputs(&write);
    }
    Ok(SaveOutcome { format, fingerprint, replaced_companions })
}

/// Copies every file that `write` replaces to its earlier versions.
pub(super) fn back_up_replaced_files(directories: &AppDirectories, write: &CheckedWrite) {
    for path in &write.replaced_files {
        directories.back_up(path);
    }
}

pub(super) fn build_replace_prompt(
    conflicts: &[Conflict],
    replace: impl FnOnce(&mut Editor) + Send + 'static,
) -> Prompt {
    Prompt::new("Replace the existing file?", conflicts.iter().map(ToString::to_string))
        .with_destructive_action("Replace", replace)
}

/// A document that was read from a format that cannot be written, and has not been saved yet.
fn is_import(document: &Document) -> bool {
    let source_document = document.history.current().source_document.as_ref();
    source_document.is_some_and(|source_document| {
        !source_document.format.capabilities().can_reopen && document.path.as_ref() == Some(&source_document.path)
    })
}

/// Returns no lines, not even `heading`, if `items` is empty.
fn format_bullet_list(heading: String, items: impl Iterator<Item = impl std::fmt::Display>) -> Vec<String> {
    let mut items = items.map(|item| format!("•  {item}")).peekable();
    items.peek().map(|_| heading).into_iter().chain(items).collect()
}

impl Editor {
    /// Saves a document, and the external tilesets that were edited from its tab.
    pub fn save_document(&mut self, id: DocumentId) {
        let edited_tilesets = self.documents.iter().filter(|other| {
            other.is_unsaved() && other.history.entries().iter().any(|entry| entry.initiating_document == Some(id))
        });
        let ids = edited_tilesets.map(|other| other.id).chain([id]).collect();
        self.save_independently(ids);
    }

    pub fn save_all(&mut self) {
        let ids = self.documents.iter().filter(|document| document.is_unsaved()).map(|document| document.id).collect();
        self.save_independently(ids);
    }

    /// A failed save does not block the others. Only saves that need a dialog run sequentially.
    fn save_independently(&mut self, ids: Vec<DocumentId>) {
        let has_save_path = |id: &DocumentId| {
            let document = self.documents.find(*id).filter(|document| !is_import(document));
            document.and_then(|document| document.path.as_ref()).is_some_and(|path| !self.is_sample(path))
        };
        let (with_path, without_path): (Vec<_>, Vec<_>) = ids.into_iter().partition(has_save_path);
        with_path.into_iter().for_each(|id| self.save_sequentially(vec![id], Box::new(|_| {})));
        self.save_sequentially(without_path, Box::new(|_| {}));
    }

    /// Saves `ids` in order. A failure or a cancelled dialog skips the rest.
    pub(super) fn save_sequentially(&mut self, mut ids: Vec<DocumentId>, on_success: Continuation) {
        if ids.is_empty() {
            return on_success(self);
        }
        let id = ids.remove(0);
        let save_remaining: Continuation = Box::new(|editor| editor.save_sequentially(ids, on_success));
        let document = self.documents.find(id).filter(|document| document.is_loaded());
        match document.map(|document| document.path.clone().filter(|_| !is_import(document))) {
            None => save_remaining(self),
            Some(None) => self.prompt_for_save_path(id, false, save_remaining),
            Some(Some(path)) if self.is_sample(&path) => self.save_sample(save_remaining),
            Some(Some(path)) => self.start_save(SaveRequest::new(id, path), save_remaining),
        }
    }

    pub fn save_as(&mut self, id: DocumentId) {
        match self.documents.find(id).and_then(|document| document.path.as_deref()) {
            Some(path) if self.is_sample(path) => self.save_sample(Box::new(|_| {})),
            _ => self.prompt_for_save_path(id, false, Box::new(|_| {})),
        }
    }

    /// Overwrites a file that another program has changed. Its contents are kept as an earlier version.
    pub fn overwrite_file(&mut self, id: DocumentId) {
        if let Some(path) = self.documents.find(id).and_then(|document| document.path.clone()) {
            self.start_save(SaveRequest { overwrites: true, ..SaveRequest::new(id, path) }, Box::new(|_| {}));
        }
    }

    pub fn export_as(&mut self, id: DocumentId) {
        self.prompt_for_save_path(id, true, Box::new(|_| {}));
    }

    pub(super) fn export_to(&mut self, id: DocumentId, path: &Path, format: Arc<dyn Format>) {
        let save = SaveRequest {
            format: Some(format),
            is_export: true,
            overwrites: true,
            ..SaveRequest::new(id, path.to_owned())
        };
        self.start_save(save, Box::new(|_| {}));
    }

    fn prompt_for_save_path(&mut self, id: DocumentId, is_export: bool, on_success: Continuation) {
        let Some(document) = self.documents.find(id) else { return };
        let title = format!("{} {}", if is_export { "Export" } else { "Save" }, document.title());
        let request = FileDialogRequest::new(title, FileDialogMode::Directory).with_format_filters(
            &self.formats,
            document.kind,
            is_export,
        );
        // TMX for a save, and JSON for an export.
        let default_extension = request
            .filters
            .get(usize::from(is_export))
            .and_then(|(_, extensions)| extensions.first().cloned())
            .unwrap_or_else(|| "tmx".into());
        let last_target = self.export_target(id).filter(|_| is_export && self.export_format(id).is_some());
        let suggested = match (&last_target, &document.path) {
            (Some(target), _) => target.file.path().to_owned(),
            (None, Some(path)) if !is_export && !is_import(document) => path.clone(),
            (None, path) => path.as_deref().unwrap_or(Path::new("untitled")).with_extension(&default_extension),
        };
        let name = suggested.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let request = FileDialogRequest {
            directory: suggested
                .parent()
                .filter(|directory| directory.is_dir() && !self.is_sample(directory))
                .map(Path::to_owned),
            ..request
                .with_preferred_extension(&suggested.extension().unwrap_or_default().to_string_lossy().to_lowercase())
        };
        self.pick_path(
            FileDialogRequest { mode: FileDialogMode::NewFile(name), ..request },
            move |editor, selected_path| {
                let mut path = formats::to_absolute_path(&selected_path);
                let lacks_extension = path.extension().is_none();
                if lacks_extension {
                    path.set_extension(&default_extension);
                }

                let exports = is_export
                    || editor.documents.find(id).is_some_and(|document| {
                        editor
                            .formats
                            .find_for_writing(&path, document.kind)
                            .is_ok_and(|format| !format.capabilities().can_reopen)
                    });
                let save = SaveRequest { is_export: exports, overwrites: true, ..SaveRequest::new(id, path) };
                // An export leaves the document unsaved, so `on_success` must not run.
                let on_success = if exports { Box::new(|_: &mut Self| {}) } else { on_success };
                // The dialog confirmed overwriting only for the name as typed, without the extension.
                if lacks_extension && save.path.exists() {
                    let prompt = Prompt::new("Replace the file?", [format!("{} already exists.", save.path.display())]);
                    return editor.show_prompt(
                        prompt.with_destructive_action("Replace", |editor| editor.start_save(save, on_success)),
                    );
                }
                editor.start_save(save, on_success);
            },
        );
    }

    fn start_save(&mut self, save: SaveRequest, on_success: Continuation) {
        self.end_gesture();
        let is_other_path = self
            .documents
            .find(save.id)
            .is_some_and(|document| save.is_export || document.path.as_ref() != Some(&save.path));
        if is_other_path && self.find_same_file(&save.path).is_some_and(|open| open.id != save.id || save.is_export) {
            let reason = format!("{} is open in a tab. Close it first, or choose another name.", save.path.display());
            return self.report_error("The file was not written", reason);
        }
        let (directories, formats) = (self.directories.clone(), self.formats.clone());
        let Some(document) = self.documents.find_mut(save.id) else { return };
        if document.is_saving {
            let retry_delay = || std::thread::sleep(std::time::Duration::from_millis(20));
            return self.jobs.spawn("", retry_delay, |editor, ()| editor.start_save(save, on_success));
        }
        let content = match document.content() {
            Ok(content) if save.is_export => strip_export_target(content),
            Ok(content) => content,
            Err(reason) => return self.report_error("The file was not saved", reason),
        };
        let (entry, name) =
            (document.history.current(), save.path.file_name().unwrap_or_default().to_string_lossy().into_owned());
        let expected_fingerprint =
            (!save.overwrites).then(|| document.disk_fingerprint.filter(|_| !document.has_undone_external_change()));
        let changes_path = !save.is_export && document.path.as_ref() != Some(&save.path);
        let (revision, snapshot) = (
            entry.revision,
            SaveSnapshot {
                content,
                source_document: entry.source_document.clone(),
                cache: Arc::clone(&document.pack_cache),
                expected_fingerprint,
                directories,
                formats,
                changes_path,
                accepted_losses: document.accepted_losses.get(&save.path).cloned().unwrap_or_default(),
            },
        );
        document.is_saving = true;
        self.jobs.spawn_cancellable(
            format!("Writing {name}"),
            move |cancellation_token| (write_snapshot(&save, &snapshot, cancellation_token), save),
            move |editor, (result, save)| {
                let Some(document) = editor.documents.find_mut(save.id) else { return };
                document.is_saving = false;
                match result {
                    Ok(outcome) if save.is_export => editor.finish_export(&save, &outcome),
                    Ok(SaveOutcome { fingerprint, .. }) => {
                        document.mark_saved(revision, fingerprint);
                        if let Some(old_path) =
                            document.path.replace(save.path.clone()).filter(|old_path| *old_path != save.path)
                        {
                            editor.unpublish_document(&old_path);
                        }
                        editor.publish_document(save.id);
                        editor.settings.add_recent_file(&save.path);
                        editor.update_watched_files();
                        editor.events.push(EditorEvent::Saved(save.id));
                        // `on_success` may close the document, which the listeners need.
                        editor.dispatch_events();
                        on_success(editor);
                    }
                    Err(save_error) => editor.handle_save_error(save_error, save, on_success),
                }
            },
        );
    }

    fn finish_export(&mut self, save: &SaveRequest, outcome: &SaveOutcome) {
        let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.notify(match Vec::from_iter(outcome.replaced_companions.iter().map(name)).join(", ") {
            replaced if replaced.is_empty() => format!("Exported {}", name(&save.path)),
            replaced => format!("Exported {}, replacing {replaced}", name(&save.path)),
        });
        self.store_export_target(save.id, &save.path, &*outcome.format);
    }

    fn handle_save_error(&mut self, save_error: SaveError, save: SaveRequest, on_success: Continuation) {
        let (id, name) = (save.id, save.path.display().to_string());
        let prompt = match save_error {
            SaveError::Cancelled => return self.notify("Cancelled. The file on disk is as it was."),
            SaveError::Failed(error) => {
                let lines =
                    [error.to_string(), "Your work is still open here, and the file on disk is as it was.".into()];
                Prompt::new("The file was not written", lines).with_action("Choose Another File…", move |editor| {
                    editor.prompt_for_save_path(id, save.is_export, on_success)
                })
            }
            SaveError::Losses(losses) => {
                let (editor_only, lost): (Vec<_>, Vec<_>) =
                    losses.iter().partition(|loss| loss.kind == LossKind::EditorOnly);
                let lines = [
                    format_bullet_list(
                        format!("{name} cannot hold all of this document. It would lose:"),
                        lost.into_iter(),
                    ),
                    format_bullet_list(
                        "The game will not see these, though they come back when the file is opened here:".into(),
                        editor_only.into_iter().map(|loss| &loss.description),
                    ),
                ];
                Prompt::new("Write it anyway?", lines.concat()).with_action("Write Anyway", move |editor| {
                    if let Some(document) = editor.documents.find_mut(id) {
                        document.accepted_losses.entry(save.path.clone()).or_default().extend(losses);
                    }
                    editor.start_save(SaveRequest { accepts_losses: true, ..save }, on_success)
                })
            }
            SaveError::Conflicts(conflicts) => build_replace_prompt(&conflicts, move |editor| {
                editor.start_save(SaveRequest { accepts_conflicts: true, ..save }, on_success)
            }),
            SaveError::ChangedOnDisk => {
                self.documents.find_mut(id).into_iter().for_each(|document| document.disk_state = DiskState::Changed);
                let lines = [
                    format!("Another program has changed {name} since it was opened here."),
                    "If you overwrite it, its contents stay under File > Earlier Versions.".into(),
                ];
                Prompt::new("The file has changed on disk", lines)
                    .with_action("Save As…", move |editor| editor.save_as(id))
                    .with_destructive_action("Overwrite", move |editor| {
                        editor.start_save(SaveRequest { overwrites: true, ..save }, on_success)
                    })
            }
        };
        self.show_prompt(prompt);
    }
}
