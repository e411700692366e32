//! Applies project-wide changes.

use std::sync::Arc;

use super::project_history::{ProjectHistoryEntry, record_participant};
use crate::{
    editor::{DiskState, Document, Editor, files::Fingerprint, history::Revision},
    formats::Loader,
    project::{ChangeError, Config, Journal, Project, Transaction, TransactionBuilder, TransactionSide, format_count},
};

/// A change to more files than this is written on a background thread.
const MAX_SYNCHRONOUS_FILES: usize = 8;

/// Formats other than Tiled's save by patching the text or database that was read from the same path, and a
/// project-wide change rewrites parts of it that are not in the model, such as an Orx map's includes.
fn reload_source(document: &mut Document) {
    let source_document = &mut document.history.current_mut().source_document;
    if let Some(path) = &document.path
        && source_document.as_ref().is_some_and(|source_document| {
            !source_document.format.capabilities().is_tiled && source_document.format.capabilities().can_reopen
        })
        && let Ok(opened) = Loader::default().open(path)
    {
        *source_document = Some(opened.source_document);
    }
}

impl Editor {
    pub(super) fn write_transaction(
        &mut self,
        transaction: Arc<Transaction>,
        journal: Journal,
        side: TransactionSide,
        on_complete: impl FnOnce(&mut Self, Result<(), ChangeError>) + Send + 'static,
    ) {
        self.cancel_gesture();
        if self.projects.history.pending_label.is_some() || self.documents.iter().any(|document| document.is_saving) {
            return self.warn("Files are being written. Try again in a moment.");
        }
        if transaction.rewrites.len() <= MAX_SYNCHRONOUS_FILES {
            return on_complete(self, transaction.transition_to(side, &journal));
        }
        // This also stops the watcher from treating these writes as external changes.
        self.documents.iter_mut().for_each(|document| document.is_saving = true);
        self.projects.history.pending_label = Some(transaction.label.clone());
        self.jobs.spawn(
            transaction.label.clone(),
            move || transaction.transition_to(side, &journal),
            |editor, result| {
                editor.documents.iter_mut().for_each(|document| document.is_saving = false);
                editor.projects.history.pending_label = None;
                on_complete(editor, result);
            },
        );
    }

    /// Applies `transaction` atomically, as one undoable history entry.
    pub fn apply_transaction(&mut self, transaction: Transaction) {
        let Some(journal) = self.projects.session.as_ref().map(|session| session.journal.clone()) else { return };
        let title = format!("\"{}\" was not carried out", transaction.label);
        let is_stale = |change: &&crate::project::DocumentChange| {
            self.documents
                .find_by_path(&change.path)
                .is_some_and(|document| document.content().as_ref() != Ok(&change.before))
        };
        if let Some(change) = transaction.document_changes.iter().find(is_stale) {
            return self.report_error(&title, ChangeError::Stale(change.path.clone()));
        }
        if transaction.is_empty() {
            return;
        }
        let transaction = Arc::new(transaction);
        self.write_transaction(
            Arc::clone(&transaction),
            journal.clone(),
            TransactionSide::After,
            move |editor, result| {
                if let Err(error) = result {
                    return editor.report_error(&title, error);
                }
                let current = editor.documents.active_id();
                let participants = editor
                    .documents
                    .iter_mut()
                    .filter_map(|document| record_participant(document, &transaction, current))
                    .collect();
                if transaction.rewrites.len() > 2 {
                    editor.notify(format!(
                        "{}: {} changed",
                        transaction.label,
                        format_count(transaction.rewrites.len() as u64, "file")
                    ));
                }
                editor.projects.history.redo_stack.clear();
                let entry = ProjectHistoryEntry {
                    transaction,
                    journal,
                    revision: Revision::next(),
                    participants,
                    initiating_document: current,
                };
                editor.sync_with_transaction(&entry, TransactionSide::After);
                editor.projects.history.undo_stack.push(entry);
            },
        );
    }

    /// Synchronizes tabs, linked files and the index with the files on disk.
    pub(super) fn sync_with_transaction(
        &mut self,
        ProjectHistoryEntry { transaction, participants, .. }: &ProjectHistoryEntry,
        side: TransactionSide,
    ) {
        let mut loaded_ids = Vec::new();
        for document in self.documents.iter_mut() {
            let Some(old_path) = document.path.clone() else { continue };
            let moved = transaction.file_move.as_ref().and_then(|file_move| file_move.map_path(side, &old_path));
            let before = side.select(moved.as_ref().unwrap_or(&old_path), &old_path);
            let rewrite = transaction.rewrites.iter().find(|rewrite| rewrite.path == *before);
            let [old_fingerprint, new_fingerprint] = [side.opposite(), side]
                .map(|side| side.select(&rewrite?.before, &rewrite?.after).as_deref().map(Fingerprint::from_bytes));
            // A tab that is not a participant is reloaded, as after an external change.
            if old_fingerprint.is_some()
                && old_fingerprint == document.disk_fingerprint
                && participants.iter().any(|participant| participant.id == document.id)
            {
                (document.disk_fingerprint, document.disk_state) = (new_fingerprint, DiskState::InSync);
            }
            let has_file_changed = moved.is_some() || rewrite.is_some();
            document.path = moved.or(Some(old_path));
            if has_file_changed || participants.iter().any(|participant| participant.id == document.id) {
                reload_source(document);
            }
            loaded_ids.extend(document.is_loaded().then_some(document.id));
        }
        loaded_ids.into_iter().for_each(|id| self.propagate_change(id));
        if let Some(moved) = &transaction.file_move {
            let files = transaction.list_affected_paths().into_iter().flat_map(walkdir::WalkDir::new).flatten();
            let pairs =
                files.filter_map(|file| Some((moved.map_path(side.opposite(), file.path())?, file.into_path())));
            pairs.for_each(|(old, new)| self.move_versions(&old, &new));
            self.reload_linked_files();
        }
        self.check_file_changes();
        let touched = transaction.list_affected_paths();
        if touched.iter().any(|path| path.starts_with(&self.directories.data) && !self.is_sample(path)) {
            self.load_stamp_library();
        }
        let Some(session) = &mut self.projects.session else { return };
        if touched.iter().any(|path| session.config.is_config_file(path)) {
            session.config = Arc::new(session.config.reload());
        }
        session.live_project.refresh(touched);
        if let (Some(super::WorldArrangement::World(path)), Some(moved)) =
            (&mut self.projects.world_view, &transaction.file_move)
        {
            *path = moved.map_path(side, path).unwrap_or_else(|| path.clone());
        }
    }

    /// Makes a change that needs no index, such as one to a world or the settings.
    pub fn plan_change(
        &mut self,
        label: &str,
        edit: impl FnOnce(&Project, &mut TransactionBuilder) -> Result<(), ChangeError>,
    ) {
        let Some(snapshot) = self.projects.snapshot().cloned() else { return };
        let mut plan = TransactionBuilder::new(&snapshot.project, label);
        let planned = edit(&snapshot.project, &mut plan).and_then(|()| plan.build());
        self.apply_or_report(label, planned);
    }

    /// Plans a change on another thread, previews it, and applies it if the user confirms.
    pub fn preview_change(&mut self, plan: impl FnOnce(&Project) -> Result<Transaction, ChangeError> + Send + 'static) {
        self.with_project_snapshot(
            |snapshot| plan(&snapshot.project),
            |editor, planned| match planned {
                Ok(transaction) if transaction.is_empty() => editor.notify("Nothing needs to change"),
                Ok(transaction) => editor.projects.dialog = Some(super::ProjectDialog::Preview(Box::new(transaction))),
                Err(error) => editor.report_error("The change cannot be made", error),
            },
        );
    }

    pub fn apply_or_report(&mut self, label: &str, planned: Result<Transaction, ChangeError>) {
        match planned {
            Ok(transaction) => self.apply_transaction(transaction),
            Err(error) => self.report_error(&format!("\"{label}\" was not carried out"), error),
        }
    }

    /// Edits the project file and `tilewright.toml`, and writes them immediately.
    pub fn configure_project(&mut self, label: &str, edit: impl FnOnce(&mut Config)) {
        self.plan_change(label, |_, plan| plan.edit_config(edit));
    }

    pub fn edit_types(&mut self, label: &str, edit: impl FnOnce(&mut crate::project::Types)) {
        self.configure_project(label, |config| {
            let mut types = (*config.types).clone();
            edit(&mut types);
            config.set_types(types);
        });
    }

    /// Adds the link rules that were inferred from the maps to the project's settings.
    pub fn adopt_suggested_links(&mut self) {
        if let Some(rules) =
            self.projects.snapshot().map(|snapshot| snapshot.project.merge_link_rules(&snapshot.suggestions))
        {
            self.configure_project("Set What Makes an Exit", |config| config.settings_mut().links = rules);
        }
    }
}
