//! The open documents, the active document's ID, and the external files that they reference.

use std::{ops::Deref, path::Path, sync::Arc};

use super::{Document, DocumentId, View, files::LinkedFiles};
use crate::model::Map;

/// Dereferences to the documents, in tab order. Only the `editor` module can borrow a document mutably.
pub struct DocumentStore {
    documents: Vec<Document>,
    active_id: Option<DocumentId>,
    linked_files: LinkedFiles,
}

impl Deref for DocumentStore {
    type Target = [Document];

    fn deref(&self) -> &[Document] {
        &self.documents
    }
}

impl DocumentStore {
    pub(super) fn new() -> Self {
        Self { documents: Vec::new(), active_id: None, linked_files: LinkedFiles::default() }
    }

    /// The ID of the active tab's document, which may still be loading.
    pub fn active_id(&self) -> Option<DocumentId> {
        self.active_id
    }

    pub(super) fn set_active_id(&mut self, id: Option<DocumentId>) {
        self.active_id = id;
    }

    /// The active tab's document, once it has loaded.
    pub fn active(&self) -> Option<&Document> {
        self.find(self.active_id?).filter(|document| document.is_loaded())
    }

    pub(super) fn active_mut(&mut self) -> Option<&mut Document> {
        self.find_mut(self.active_id?).filter(|document| document.is_loaded())
    }

    /// The scroll position and zoom of the active document, which are not part of its history.
    pub fn active_view_mut(&mut self) -> Option<&mut View> {
        self.active_mut().map(|document| &mut document.view)
    }

    /// Returns the document `id`, loaded or not.
    pub fn find(&self, id: DocumentId) -> Option<&Document> {
        self.iter().find(|document| document.id == id)
    }

    pub(super) fn find_mut(&mut self, id: DocumentId) -> Option<&mut Document> {
        self.iter_mut().find(|document| document.id == id)
    }

    /// Returns the document whose path equals `path`, without resolving symbolic links.
    pub fn find_by_path(&self, path: &Path) -> Option<&Document> {
        self.iter().find(|document| document.path.as_deref() == Some(path))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Document> {
        self.documents.iter_mut()
    }

    pub(super) fn push(&mut self, document: Document) {
        self.documents.push(document);
    }

    pub(super) fn remove(&mut self, index: usize) -> Document {
        self.documents.remove(index)
    }

    /// Moves the tab of document `id` to the index of the tab of `target_id`.
    pub fn move_tab(&mut self, id: DocumentId, target_id: DocumentId) {
        let find_index = |id| self.iter().position(|document| document.id == id);
        if let Some((index, target_index)) = find_index(id).zip(find_index(target_id)) {
            let document = self.documents.remove(index);
            self.documents.insert(target_index, document);
        }
    }

    /// Keeps the recovered edits of document `id` as ordinary unsaved edits.
    pub fn accept_recovery(&mut self, id: DocumentId) {
        if let Some(document) = self.find_mut(id) {
            document.is_recovered = false;
        }
    }

    pub(super) fn linked_files(&self) -> &LinkedFiles {
        &self.linked_files
    }

    pub(super) fn linked_files_mut(&mut self) -> &mut LinkedFiles {
        &mut self.linked_files
    }

    /// Applies the latest linked files to every loaded document. Returns the IDs of the documents that changed.
    pub(super) fn apply_linked_files(&mut self) -> Vec<DocumentId> {
        let mut changed_ids = Vec::new();
        if self.linked_files.is_empty() {
            return changed_ids;
        }
        for document in self.documents.iter_mut().filter(|document| document.is_loaded()) {
            let mut map = Map::clone(document.file_map());
            self.linked_files.apply_to_map(&mut map);
            if map != **document.file_map() {
                document.history.current_mut().map = Arc::new(map);
                document.synchronize();
                changed_ids.push(document.id);
            }
        }
        changed_ids
    }
}
