//! Undoes a project-wide change as one history entry across all the files that it modifies.

use std::sync::Arc;

use crate::{
    editor::{
        Document, DocumentId, Editor, Prompt,
        document::wrap_in_map,
        history::{HistoryEntry, Revision},
    },
    project::{Journal, Transaction, TransactionSide, format_count},
};

/// An open document that a project-wide change affects.
pub(super) struct Participant {
    pub(super) id: DocumentId,
    /// The revision of its history entry, if the change edits it.
    revision: Option<Revision>,
    /// Its saved revision before and after, if the change rewrites its file.
    saved_revisions: Option<(Option<Revision>, Option<Revision>)>,
}

pub(super) struct ProjectHistoryEntry {
    pub(super) transaction: Arc<Transaction>,
    pub(super) journal: Journal,
    /// Greater than the revisions of its participants' entries.
    pub(super) revision: Revision,
    pub(super) participants: Vec<Participant>,
    /// The tab that was current.
    pub(super) initiating_document: Option<DocumentId>,
}

impl ProjectHistoryEntry {
    /// Whether the change affects the current tab or the world view.
    fn affects_current_view(&self, editor: &Editor) -> bool {
        editor.projects.world_view.is_some()
            || editor.documents.active_id().is_none_or(|id| {
                self.initiating_document == Some(id) || self.participants.iter().any(|participant| participant.id == id)
            })
    }
}

#[derive(Default)]
pub struct ProjectHistory {
    pub(super) undo_stack: Vec<ProjectHistoryEntry>,
    pub(super) redo_stack: Vec<ProjectHistoryEntry>,
    /// The label of the change that is being written.
    pub(super) pending_label: Option<String>,
}

impl ProjectHistory {
    fn stack_mut(&mut self, forward: bool) -> &mut Vec<ProjectHistoryEntry> {
        if forward { &mut self.redo_stack } else { &mut self.undo_stack }
    }
}

impl super::ProjectsState {
    /// Whether `revision` is a document's entry for a project-wide change.
    pub fn contains_revision(&self, revision: Revision) -> bool {
        let entries = self.history.undo_stack.iter().chain(&self.history.redo_stack);
        entries
            .flat_map(|project_entry| &project_entry.participants)
            .any(|participant| participant.revision == Some(revision))
    }

    /// While this returns a label, nothing may be edited.
    pub fn pending_change_label(&self) -> Option<&str> {
        self.history.pending_label.as_deref()
    }
}

impl Participant {
    /// Whether this entry is the document's next to redo (`forward`) or undo. True for a closed document.
    fn is_ready(&self, editor: &Editor, forward: bool) -> bool {
        let next = |document: &Document| document.history.next_entry(forward).map(|entry| entry.revision);
        self.revision.is_none() || editor.documents.find(self.id).is_none_or(|document| next(document) == self.revision)
    }
}

/// Project-wide changes are interleaved with the current document's entries by revision.
fn find_next_entry(editor: &Editor, forward: bool) -> Option<&ProjectHistoryEntry> {
    let history = &editor.projects.history;
    let project_entry = if forward { history.redo_stack.last() } else { history.undo_stack.last() }?;
    let document_revision = editor
        .next_history_entry(forward)
        .map(|(_, entry)| entry.revision)
        .filter(|_| editor.projects.world_view.is_none());
    let is_next = document_revision.is_none_or(|document_revision| {
        ((document_revision > project_entry.revision) == forward && project_entry.affects_current_view(editor))
            || project_entry.participants.iter().any(|participant| participant.revision == Some(document_revision))
    });
    // As in any history, a new edit invalidates the redo.
    let is_possible =
        !forward || project_entry.participants.iter().all(|participant| participant.is_ready(editor, true));
    (is_next && is_possible).then_some(project_entry)
}

/// The label of the project-wide change that redo (`forward`) would apply or undo would revert.
pub fn next_change_label(editor: &Editor, forward: bool) -> Option<&str> {
    find_next_entry(editor, forward).map(|entry| entry.transaction.label.as_str())
}

/// Undoes or redoes a project-wide change, if that is the next entry. Returns `false` if it is not.
pub fn step_history(editor: &mut Editor, forward: bool) -> bool {
    let Some(entry) = find_next_entry(editor, forward) else { return editor.projects.world_view.is_some() };
    if entry.affects_current_view(editor) {
        undo_or_redo(editor, forward);
    } else {
        let (verb, transaction) = (if forward { "Redo" } else { "Undo" }, &entry.transaction);
        let files = format_count(transaction.list_affected_paths().len() as u64, "file");
        let reason = format!(
            "This tab has nothing to {}. That change was made elsewhere, and reaches {files}.",
            verb.to_lowercase()
        );
        let prompt = Prompt::new(format!("{verb} \"{}\"?", transaction.label), [reason]);
        editor.show_prompt(prompt.with_destructive_action(verb, move |editor| undo_or_redo(editor, forward)));
    }
    true
}

/// Drops a change that cannot be undone or redone, and its documents' entries beyond it, which would be inconsistent
/// with the other files.
fn discard_entry(editor: &mut Editor, forward: bool) {
    for participant in editor.projects.history.stack_mut(forward).pop().into_iter().flat_map(|entry| entry.participants)
    {
        if let Some((document, revision)) = editor.documents.find_mut(participant.id).zip(participant.revision) {
            document.history.truncate_at(revision);
        }
    }
}

fn undo_or_redo(editor: &mut Editor, forward: bool) {
    let history = &editor.projects.history;
    let Some(entry) = (if forward { &history.redo_stack } else { &history.undo_stack }).last() else { return };
    let (transaction, journal, label) =
        (Arc::clone(&entry.transaction), entry.journal.clone(), entry.transaction.label.clone());
    let reject = move |editor: &mut Editor, reason: String| {
        let title = format!("\"{label}\" cannot be {}", if forward { "redone" } else { "undone" });
        let skip_hint =
            "If you skip it, the files stay as they are, and those that it edits lose their steps beyond it.";
        editor.show_prompt(
            Prompt::new(title, [reason, skip_hint.into()])
                .with_destructive_action("Skip It", move |editor| discard_entry(editor, forward)),
        );
    };
    if let Some(document) = entry
        .participants
        .iter()
        .find(|participant| !participant.is_ready(editor, forward))
        .and_then(|participant| editor.documents.find(participant.id))
    {
        let reason = format!("{} has been edited since. Undo that first.", document.title());
        return reject(editor, reason);
    }
    let side = if forward { TransactionSide::After } else { TransactionSide::Before };
    editor.write_transaction(transaction, journal, side, move |editor, result| {
        if let Err(error) = result {
            return reject(editor, error.to_string());
        }
        let Some(entry) = editor.projects.history.stack_mut(forward).pop() else { return };
        for participant in &entry.participants {
            let Some(document) = editor.documents.find_mut(participant.id) else { continue };
            document.saved_revision = participant
                .saved_revisions
                .map_or(document.saved_revision, |(before, after)| side.select(before, after));
            let position = document.history.position();
            if participant.revision.is_some() {
                editor.set_history_position(participant.id, if forward { position + 1 } else { position - 1 });
            }
        }
        editor.sync_with_transaction(&entry, side);
        editor.notify(format!("{}: {}", side.select("Undone", "Redone"), entry.transaction.label));
        editor.projects.history.stack_mut(!forward).push(entry);
    });
}

/// Adds `transaction` to the history of `document`, if it affects that document.
pub(super) fn record_participant(
    document: &mut Document,
    transaction: &Transaction,
    current: Option<DocumentId>,
) -> Option<Participant> {
    let path = document.path.as_ref().filter(|_| document.is_loaded())?;
    let is_rewritten = transaction.rewrites.iter().any(|rewrite| rewrite.path == *path);
    let edit = transaction.document_changes.iter().find(|change| change.path == *path);
    let (was_clean, saved_before) = (!document.is_unsaved(), document.saved_revision);
    let revision = edit.map(|change| {
        let mut entry = HistoryEntry::new(
            &transaction.label,
            wrap_in_map(&change.after),
            document.history.current().source_document.clone(),
        );
        (entry.selection_before, entry.selection_after) = (document.selection.clone(), document.selection.clone());
        // So that saving the current tab also saves what was edited from it.
        entry.initiating_document =
            current.filter(|current| *current != document.id && transaction.rewrites.is_empty());
        document.history.push(entry, None);
        document.history.current().revision
    });
    if is_rewritten {
        document.saved_revision = was_clean.then(|| document.history.current().revision);
    }
    (is_rewritten || revision.is_some()).then_some(Participant {
        id: document.id,
        revision,
        saved_revisions: is_rewritten.then_some((saved_before, document.saved_revision)),
    })
}
