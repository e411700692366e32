//! The single code path for all edits, and undo and redo.

use std::{hash::Hash, sync::Arc};

use super::{
    Document, DocumentId, Editor, EditorEvent, InspectorTarget, SelectionState, collision_session,
    history::{GestureId, HistoryEntry},
    projects, rules,
};
use crate::{
    formats::FileError,
    model::{Map, Properties, TileId, Tileset, TilesetKey},
};

/// The reason why an edit was discarded.
#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("No document is open.")]
    NoDocument,
    /// The edit adds a tile object or a template instance during a collision edit session.
    #[error("A tile's collision is made of shapes. Tiles and templates cannot go here.")]
    NonShapeInCollision,
    /// The edit's callback rejected the change, with a message for the user.
    #[error("{0}")]
    Rejected(String),
    /// The edit depends on a file that is unreadable or invalid.
    #[error(transparent)]
    File(#[from] FileError),
}

/// How an edit enters the history.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UndoMode<'a> {
    Step(&'a str),
    /// Merges with the previous history entry if that has the same ID, until `Editor::end_gesture`. Used while
    /// dragging or typing a value.
    Gesture(GestureId, &'a str),
}

impl<'a> UndoMode<'a> {
    /// Creates a `Gesture` whose ID is derived from `key`.
    pub fn gesture(key: impl Hash, label: &'a str) -> Self {
        Self::Gesture(GestureId::from_key(key), label)
    }
}

impl<'a> From<&'a str> for UndoMode<'a> {
    fn from(label: &'a str) -> Self {
        Self::Step(label)
    }
}

impl Editor {
    /// Runs `change` on a draft of the canvas's map and selection, commits the draft and returns the result of `change`.
    /// Any error discards the draft. An edit that changes nothing adds no history entry.
    pub fn edit<'a, T>(
        &mut self,
        undo_mode: impl Into<UndoMode<'a>>,
        change: impl FnOnce(&mut Map, &mut SelectionState) -> Result<T, EditError>,
    ) -> Result<T, EditError> {
        self.cancel_gesture();
        let document = self.documents.active_mut().ok_or(EditError::NoDocument)?;
        let (mut map, mut selection) = (Map::clone(document.map()), document.selection.clone());
        let output = change(&mut map, &mut selection)?;
        let selection_before = std::mem::replace(&mut document.selection, selection);
        self.commit_edit(undo_mode.into(), Arc::new(map), selection_before)?;
        Ok(output)
    }

    /// Calls `edit` with an infallible `change`, and shows a warning if the draft is rejected. Does nothing if no
    /// document is open.
    pub fn edit_or_warn<'a>(
        &mut self,
        undo_mode: impl Into<UndoMode<'a>>,
        change: impl FnOnce(&mut Map, &mut SelectionState),
    ) {
        let result = self.edit(undo_mode, |map, selection| {
            change(map, selection);
            Ok(())
        });
        match result {
            Ok(()) | Err(EditError::NoDocument) => {}
            Err(error) => self.warn(error.to_string()),
        }
    }

    /// Records `map` in the active document's history. If `map` is rejected, restores `selection_before`.
    pub(super) fn commit_edit(
        &mut self,
        undo_mode: UndoMode,
        mut map: Arc<Map>,
        selection_before: SelectionState,
    ) -> Result<(), EditError> {
        let previous_map = self.map().cloned().ok_or(EditError::NoDocument)?;
        if self.has_collision_session()
            && collision_session::contains_only_shapes(&previous_map)
            && !collision_session::contains_only_shapes(&map)
        {
            self.cancel_gesture();
            self.update_selection(|_, selection| *selection = selection_before);
            return Err(EditError::NonShapeInCollision);
        }
        rules::apply_derived_changes(self, &previous_map, &mut map);
        let document = self.documents.active().ok_or(EditError::NoDocument)?;
        if let Some(collision_session) = &document.collision_session {
            map = Arc::new(collision_session.apply_shapes(document.file_map(), &map));
        }
        let id = document.id;
        self.record_edit(id, undo_mode, map, selection_before, None);
        Ok(())
    }

    /// Edits any open document, bypassing the collision edit session and the rules.
    pub fn edit_document<'a>(
        &mut self,
        id: DocumentId,
        undo_mode: impl Into<UndoMode<'a>>,
        change: impl FnOnce(&mut Map, &mut SelectionState),
    ) {
        self.cancel_gesture();
        let initiating_document = self.documents.active_id().filter(|current| *current != id);
        let Some(document) = self.documents.find_mut(id).filter(|document| document.is_loaded()) else { return };
        let (mut map, selection_before) = (Map::clone(document.file_map()), document.selection.clone());
        change(&mut map, &mut document.selection);
        self.record_edit(id, undo_mode.into(), Arc::new(map), selection_before, initiating_document);
    }

    fn record_edit(
        &mut self,
        id: DocumentId,
        undo_mode: UndoMode,
        map: Arc<Map>,
        selection_before: SelectionState,
        initiating_document: Option<DocumentId>,
    ) {
        let Some(document) = self.documents.find_mut(id) else { return };
        if map == *document.file_map() {
            return document.synchronize();
        }
        let (gesture, label) = match undo_mode {
            UndoMode::Step(label) => (None, label),
            UndoMode::Gesture(gesture, label) => (Some(gesture), label),
        };
        let mut entry = HistoryEntry::new(label, map, document.history.current().source_document.clone());
        (entry.selection_before, entry.selection_after, entry.initiating_document) =
            (selection_before, document.selection.clone(), initiating_document);
        document.history.push(entry, gesture);
        // A new edit accepts the recovered state, so that discarding the recovery cannot delete newer edits.
        document.is_recovered = false;
        self.propagate_change(id);
    }

    /// Called after the history of document `id` has changed.
    pub(super) fn propagate_change(&mut self, id: DocumentId) {
        self.events.push(EditorEvent::Changed(id));
        self.propagate_content(id);
    }

    /// Called after document `id` has received its initial content.
    pub(super) fn propagate_open(&mut self, id: DocumentId) {
        self.events.push(EditorEvent::Opened(id));
        self.propagate_content(id);
    }

    fn propagate_content(&mut self, id: DocumentId) {
        self.documents.find_mut(id).into_iter().for_each(Document::synchronize);
        self.publish_document(id);
        self.update_watched_files();
    }

    /// Returns the document that owns the current document's tileset `key`, and the tileset's key in it. An external
    /// tileset is opened in its own tab.
    fn open_tileset_document(&mut self, key: TilesetKey) -> Option<(DocumentId, TilesetKey)> {
        let document = self.document()?;
        let Some(file) = document.file_map().tileset(key)?.file.clone() else { return Some((document.id, key)) };
        let id = self.open_blocking(file.path())?;
        Some((id, self.documents.find(id)?.file_map().tilesets.first()?.key))
    }

    /// An external tileset is edited in its own document, and every map that uses it is updated.
    pub fn edit_tileset<'a>(
        &mut self,
        key: TilesetKey,
        undo_mode: impl Into<UndoMode<'a>>,
        change: impl FnOnce(&mut Tileset),
    ) {
        if let Some((id, key)) = self.open_tileset_document(key) {
            self.edit_document(id, undo_mode, |map, _| {
                map.tileset_mut(key)
                    .map(|map_tileset| change(Arc::make_mut(&mut map_tileset.tileset)))
                    .unwrap_or_default()
            });
        }
    }

    /// Changes the custom properties of everything that the inspector shows.
    pub fn edit_properties<'a>(&mut self, undo_mode: impl Into<UndoMode<'a>>, change: impl Fn(&mut Properties)) {
        let Some(selection) = self.selection().cloned() else { return };
        match (selection.inspector_target, selection.tileset) {
            (InspectorTarget::Map, _) => self.edit_or_warn(undo_mode, |map, _| change(&mut map.properties)),
            (InspectorTarget::Layer, _) => self.edit_or_warn(undo_mode, |map, _| {
                map.edit_layers(|layer| {
                    if selection.layers.contains(&layer.key) {
                        change(&mut layer.properties)
                    }
                });
            }),
            (InspectorTarget::Object, _) => self.edit_or_warn(undo_mode, |map, _| {
                map.edit_objects(
                    |object| selection.objects.contains(&object.key),
                    |object| change(&mut object.properties),
                );
            }),
            (InspectorTarget::Tileset, Some(key)) => {
                self.edit_tileset(key, undo_mode, |tileset| change(&mut tileset.properties))
            }
            (InspectorTarget::Tile, Some(key)) => self.edit_tileset(key, undo_mode, |tileset| {
                selection.tiles.iter().for_each(|id| tileset.edit_tile(*id, |tile| change(&mut tile.properties)));
            }),
            _ => {}
        }
    }

    /// Opens a tile's collision shapes on the canvas.
    pub fn edit_collision(&mut self, tileset: TilesetKey, tile: TileId) {
        if let Some((id, key)) = self.open_tileset_document(tileset) {
            self.cancel_gesture();
            let previous_document = self.documents.active_id().filter(|current| *current != id);
            self.activate_document(id);
            self.documents
                .find_mut(id)
                .into_iter()
                .for_each(|document| document.open_collision_session(key, tile, previous_document));
        }
    }

    /// Closes the history entry that `UndoMode::Gesture` edits were merging into.
    pub fn end_gesture(&mut self) {
        self.documents.iter_mut().for_each(|document| document.history.stop_merging());
    }

    /// The entry that redo (`forward`) would apply or undo would revert: one of the current document, or a tileset edit
    /// initiated from its tab.
    pub fn next_history_entry(&self, forward: bool) -> Option<(&Document, &HistoryEntry)> {
        let current = self.document()?.id;
        let entries =
            self.documents.iter().filter_map(|document| Some((document, document.history.next_entry(forward)?)));
        let candidates =
            entries.filter(|(document, entry)| document.id == current || entry.initiating_document == Some(current));
        if forward {
            candidates.min_by_key(|(_, entry)| entry.revision)
        } else {
            candidates.max_by_key(|(_, entry)| entry.revision)
        }
    }

    pub fn next_history_label(&self, forward: bool) -> Option<&str> {
        projects::next_change_label(self, forward).or_else(|| Some(&self.next_history_entry(forward)?.1.label))
    }

    pub fn can_step_history(&self, forward: bool) -> bool {
        self.toolbox.is_busy() || self.next_history_label(forward).is_some()
    }

    pub fn step_history(&mut self, forward: bool) {
        if self.toolbox.is_busy() {
            return self.cancel_gesture();
        }
        if projects::step_history(self, forward) {
            return;
        }
        if let Some((id, position)) =
            self.next_history_entry(forward).map(|(document, _)| (document.id, document.history.position()))
        {
            self.set_history_position(id, if forward { position + 1 } else { position - 1 });
        }
    }

    /// Moves the history to `position`, but applies or reverts a project-wide change atomically and stops after it.
    pub fn navigate_history(&mut self, id: DocumentId, position: usize) {
        let Some(history) = self.documents.find(id).map(|document| &document.history) else { return };
        let (current_position, is_shared) =
            (history.position(), |index: &usize| self.projects.contains_revision(history.entries()[*index].revision));
        let forward = position > current_position;
        let barrier = if forward {
            (current_position + 1..=position).find(is_shared).map(|index| index - 1)
        } else {
            (position + 1..=current_position).rfind(is_shared)
        };
        self.set_history_position(id, barrier.unwrap_or(position));
        if barrier.is_some() {
            self.step_history(forward);
        }
    }

    pub fn set_history_position(&mut self, id: DocumentId, position: usize) {
        self.cancel_gesture();
        let Some(document) = self.documents.find_mut(id).filter(|document| document.history.position() != position)
        else {
            return;
        };
        if let Some(selection) = document.history.set_position(position) {
            // Keep the palette selection, which determines the user's next edit.
            document.selection = SelectionState {
                tileset: document.selection.tileset,
                tiles: std::mem::take(&mut document.selection.tiles),
                ..selection
            };
        }
        self.propagate_change(id);
    }
}
