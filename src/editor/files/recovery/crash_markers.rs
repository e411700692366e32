//! Keeps a file that crashes the editor from being reopened at every start.
//!
//! `ID.opening` exists from when a tab's files begin to be read until they have been drawn or edited.

use std::fs;

use super::{RecoveryJournal, TabState};
use crate::editor::{DocumentId, Editor, Prompt, document::LoadState};

const EXTENSION: &str = "opening";

impl RecoveryJournal {
    /// Written synchronously, not by the journal's thread: a crash may follow immediately.
    pub(in crate::editor) fn set_crash_marker(&mut self, id: DocumentId) {
        self.displayed.remove(&id);
        if self.crash_markers.insert(id) {
            let _ = fs::File::create(self.file_path(id, EXTENSION));
        }
    }

    pub(super) fn clear_crash_marker(&mut self, id: DocumentId) {
        if self.crash_markers.remove(&id) {
            let _ = fs::remove_file(self.file_path(id, EXTENSION));
        }
    }

    pub(super) fn has_crash_marker(&self, id: DocumentId) -> bool {
        self.file_path(id, EXTENSION).exists()
    }

    pub(in crate::editor) fn clear_crash_markers(&mut self) {
        for id in self.crash_markers.clone() {
            self.clear_crash_marker(id);
        }
    }
}

impl Editor {
    /// Marks the current tab until it has been drawn, and any other only while it loads.
    pub(in crate::editor) fn update_crash_markers(&mut self) {
        for document in self.documents.iter() {
            let is_undrawn =
                self.documents.active_id() == Some(document.id) && !self.recovery.displayed.contains(&document.id);
            if is_undrawn || document.load_state == LoadState::Loading {
                self.recovery.set_crash_marker(document.id);
            } else {
                self.recovery.clear_crash_marker(document.id);
            }
        }
    }

    /// Records that the current document has been drawn or edited without a crash.
    pub fn confirm_displayed(&mut self) {
        if let Some(id) = self.document().map(|document| document.id) {
            self.recovery.displayed.insert(id);
            self.recovery.clear_crash_marker(id);
        }
    }

    /// Unsaved edits stay in the journal until the user answers, at this start or a later one.
    pub(super) fn prompt_before_restoring(&mut self, id: DocumentId, tab: Option<TabState>) {
        let (path, has_edits) =
            (tab.as_ref().and_then(|tab| tab.path.clone()), self.recovery.file_path(id, "unsaved").exists());
        if !has_edits {
            self.recovery.crash_markers.insert(id);
            self.recovery.remove_tab(id);
            if !path.as_ref().is_some_and(|path| path.is_file()) {
                return;
            }
        }
        let name = path.map_or("an untitled document".into(), |path| path.display().to_string());
        let lines = [format!("Tilewright stopped while it was opening {name}, and may do so again.")];
        let lines = lines.into_iter().chain(has_edits.then(|| "Its unsaved edits are kept until you decide.".into()));
        let prompt = Prompt::new("A file was not reopened", lines).with_action("Open Anyway", move |editor| {
            editor.restore_tab(id, tab.map(|tab| TabState { is_current: true, ..tab }));
        });
        self.show_prompt(match has_edits {
            true => prompt.with_destructive_action("Discard the Edits", move |editor| {
                editor.recovery.crash_markers.insert(id);
                editor.recovery.remove_tab(id);
            }),
            false => prompt,
        });
    }
}
