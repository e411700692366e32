//! Undo history, as a list of copy-on-write snapshots.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use super::{DocumentId, SelectionState};
use crate::{
    formats::SourceDocument,
    model::{CellGrid, Layer, Map, Object, Tile, WorldDelta},
};

/// Above this size, the oldest entries are evicted.
const MAX_HISTORY_BYTES: usize = 512 << 20;

/// Identifies one state of one document. Later revisions compare greater, across all documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(u64);

impl Revision {
    pub fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Identifies a continuous edit, such as dragging a value, independently of its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GestureId(u64);

impl GestureId {
    /// Equal keys produce equal IDs.
    pub fn from_key(key: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(key))
    }
}

pub struct HistoryEntry {
    pub label: String,
    pub map: Arc<Map>,
    /// The source that this state is saved against. A reload adds an entry with a new source.
    pub source_document: Option<Arc<SourceDocument>>,
    pub revision: Revision,
    pub selection_before: SelectionState,
    pub selection_after: SelectionState,
    /// The map from whose tab this edit was made, if it edits one of that map's tilesets.
    pub initiating_document: Option<DocumentId>,
    /// The cumulative offset of the map's origin in its worlds, from all resizes up to this entry.
    pub origin_shift: WorldDelta,
    byte_count: usize,
}

impl HistoryEntry {
    pub fn new(label: &str, map: Arc<Map>, source_document: Option<Arc<SourceDocument>>) -> Self {
        let (selection_before, selection_after) = Default::default();
        Self {
            label: label.into(),
            map,
            source_document,
            revision: Revision::next(),
            selection_before,
            selection_after,
            initiating_document: None,
            origin_shift: WorldDelta::zero(),
            byte_count: 0,
        }
    }
}

pub struct History {
    /// Never empty.
    entries: Vec<HistoryEntry>,
    position: usize,
    /// The gesture whose further edits merge into the last entry.
    open_gesture: Option<GestureId>,
}

/// Estimates the memory that `map` does not share with `other`, in bytes.
fn estimate_unshared_bytes(map: &Map, other: &Map) -> usize {
    let layer_bytes = |layer: &Arc<Layer>| {
        let old = other.layer(layer.key);
        if old.is_some_and(|old| Arc::ptr_eq(old, layer)) {
            return 0;
        }
        let (empty_grid, old_objects) = (CellGrid::default(), old.map_or(&[][..], |old| old.objects()));
        let cell_bytes = layer.tiles().map_or(0, |tiles| {
            tiles.cells.estimate_unshared_bytes(old.and_then(|old| old.tiles()).map_or(&empty_grid, |old| &old.cells))
        });
        let objects = Some(layer.objects()).filter(|objects| !std::ptr::eq(*objects, old_objects)).unwrap_or_default();
        let edited_count = match objects.len().abs_diff(old_objects.len()) {
            0 => objects.iter().zip(old_objects).filter(|(new, old)| !Arc::ptr_eq(new, old)).count(),
            added => added.min(objects.len()),
        };
        size_of::<Layer>() + cell_bytes + size_of_val(objects) + edited_count * 2 * size_of::<Object>()
    };
    let edited_tilesets = map.tilesets.iter().filter(|map_tileset| {
        other.tileset(map_tileset.key).is_none_or(|old| !Arc::ptr_eq(&old.tileset, &map_tileset.tileset))
    });
    size_of::<HistoryEntry>()
        + map.all_layers().map(layer_bytes).sum::<usize>()
        + edited_tilesets.map(|map_tileset| map_tileset.tileset.tiles.len() * size_of::<Tile>()).sum::<usize>()
}

impl History {
    pub fn new(initial_entry: HistoryEntry) -> Self {
        Self { entries: vec![initial_entry], position: 0, open_gesture: None }
    }

    pub fn entries(&self) -> &[HistoryEntry] {
        &self.entries
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn current(&self) -> &HistoryEntry {
        &self.entries[self.position]
    }

    pub(super) fn current_mut(&mut self) -> &mut HistoryEntry {
        &mut self.entries[self.position]
    }

    /// The entry that redo (`forward`) would apply or undo would revert.
    pub fn next_entry(&self, forward: bool) -> Option<&HistoryEntry> {
        if forward { self.entries.get(self.position + 1) } else { (self.position > 0).then(|| self.current()) }
    }

    pub fn byte_count(&self) -> usize {
        self.entries.iter().map(|entry| entry.byte_count).sum()
    }

    /// Consecutive entries with the same `gesture` are merged, until `stop_merging`.
    pub(super) fn push(&mut self, mut entry: HistoryEntry, gesture: Option<GestureId>) {
        self.entries.truncate(self.position + 1);
        entry.origin_shift = self.current().origin_shift;
        if gesture.is_some()
            && gesture == self.open_gesture
            && let Some(previous_entry) = self.entries.pop()
        {
            entry.selection_before = previous_entry.selection_before;
            self.position -= 1;
            if entry.map == self.current().map {
                return self.stop_merging();
            }
        }
        entry.byte_count = estimate_unshared_bytes(&entry.map, &self.current().map);
        self.entries.push(entry);
        let (mut excess_bytes, mut evicted_count) = (self.byte_count().saturating_sub(MAX_HISTORY_BYTES), 0);
        while excess_bytes > 0 && evicted_count + 2 < self.entries.len() {
            excess_bytes = excess_bytes.saturating_sub(self.entries[evicted_count].byte_count);
            evicted_count += 1;
        }
        self.entries.drain(..evicted_count);
        (self.position, self.open_gesture) = (self.entries.len() - 1, gesture);
    }

    /// Drops the states beyond the entry with `revision`, so that it can no longer be undone or redone.
    pub(super) fn truncate_at(&mut self, revision: Revision) {
        match self.entries.iter().position(|entry| entry.revision == revision) {
            Some(index) if index > self.position => self.entries.truncate(index),
            Some(index) => {
                self.entries.drain(..index);
                self.position -= index;
            }
            None => {}
        }
        self.stop_merging();
    }

    pub(super) fn stop_merging(&mut self) {
        self.open_gesture = None;
    }

    /// Returns the selection state for the new position.
    pub(super) fn set_position(&mut self, position: usize) -> Option<SelectionState> {
        let selection = match position < self.position {
            true => self.entries[position + 1].selection_before.clone(),
            false => self.entries.get(position)?.selection_after.clone(),
        };
        (self.position, self.open_gesture) = (position, None);
        Some(selection)
    }
}
