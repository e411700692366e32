//! Closes tabs and quits, without losing unsaved work.

use super::saving::Continuation;
use crate::editor::{DocumentId, Editor, EditorEvent, Prompt, UiRequest};

impl Editor {
    fn filter_unsaved(&self, ids: &[DocumentId]) -> (Vec<DocumentId>, Vec<String>) {
        let unsaved = self
            .documents
            .iter()
            .filter(|document| ids.contains(&document.id) && (document.is_unsaved() || document.is_recovered));
        unsaved.map(|document| (document.id, format!("{} has unsaved changes.", document.title()))).unzip()
    }

    pub fn close_documents(&mut self, ids: Vec<DocumentId>) {
        let (unsaved, lines) = self.filter_unsaved(&ids);
        let remove_tabs = |ids: Vec<DocumentId>| -> Continuation {
            Box::new(move |editor| ids.iter().for_each(|id| editor.remove_tab(*id)))
        };
        if unsaved.is_empty() {
            return remove_tabs(ids)(self);
        }
        // Prompts again for anything edited during the save.
        let retry_ids = ids.clone();
        let save =
            |editor: &mut Self| editor.save_sequentially(unsaved, Box::new(|editor| editor.close_documents(retry_ids)));
        self.show_prompt(
            Prompt::new("Save before closing?", lines)
                .with_action("Save", save)
                .with_destructive_action("Don't Save", remove_tabs(ids)),
        );
    }

    /// The tabs are restored at the next start, with any edits that were not discarded.
    pub fn quit(&mut self) {
        let all_ids: Vec<_> = self.documents.iter().map(|document| document.id).collect();
        let (unsaved, lines) = self.filter_unsaved(&all_ids);
        let request_quit = |editor: &mut Self| editor.messages.push_request(UiRequest::Quit);
        if unsaved.is_empty() {
            return request_quit(self);
        }
        let discarded_ids = unsaved.clone();
        let discard = move |editor: &mut Self| {
            discarded_ids.into_iter().for_each(|id| editor.discard_edits(id));
            request_quit(editor);
        };
        let prompt = Prompt::new("Save before quitting?", lines)
            .with_action("Save", move |editor| editor.save_sequentially(unsaved, Box::new(request_quit)));
        let keep_in_journal = move |editor: &mut Self| match editor.rewrite_journal() {
            Ok(()) => request_quit(editor),
            Err(error) => {
                editor.report_error("The edits could not be kept", format!("{error}\nThey are still open here."))
            }
        };
        self.show_prompt(
            prompt.with_action("Keep for Next Time", keep_in_journal).with_destructive_action("Don't Save", discard),
        );
    }

    /// Reverts the document to its file, or closes the tab if it has none.
    pub fn discard_edits(&mut self, id: DocumentId) {
        self.cancel_gesture();
        match self.documents.find_mut(id) {
            Some(document) if document.path.as_ref().is_some_and(|path| path.is_file()) => {
                let path = document.path.clone();
                *document = crate::editor::Document {
                    id,
                    view: document.view,
                    ..crate::editor::Document::new_pending(path.clone())
                };
                path.into_iter().for_each(|path| self.unpublish_document(&path));
            }
            _ => self.remove_tab(id),
        }
    }

    pub(in crate::editor) fn remove_tab(&mut self, id: DocumentId) {
        let Some(index) = self.documents.iter().position(|document| document.id == id) else { return };
        if self.documents.active_id() == Some(id) {
            self.cancel_gesture();
            let adjacent_document = self.documents.get(index + 1).or_else(|| self.documents.get(index.checked_sub(1)?));
            self.documents.set_active_id(adjacent_document.map(|document| document.id));
        }
        let document = self.documents.remove(index);
        if document.is_loaded() {
            self.events.push(EditorEvent::Closed(id));
        }
        self.recovery.remove_tab(id);
        self.release_closed_map(document.file_map());
        if let Some(path) = document.path.clone().filter(|_| document.is_loaded()) {
            self.unpublish_document(&path);
            self.closed_paths.push(path);
        }
        self.images.retain_images(self.documents.iter().flat_map(|document| document.file_map().images()));
        self.update_watched_files();
        // Freeing a large map takes longer than a frame.
        std::thread::spawn(move || drop(document));
    }

    pub fn reopen_closed_file(&mut self) {
        if let Some(path) = self.closed_paths.pop() {
            self.open_path(&path);
        }
    }

    pub fn has_closed_files(&self) -> bool {
        !self.closed_paths.is_empty()
    }
}
