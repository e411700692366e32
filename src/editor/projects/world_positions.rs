//! Keeps a resized map's content at its position in its worlds.
//!
//! Each history entry records how far the map's origin has moved. A world is written when the map is saved, so undo and
//! discarded edits need no change to it, and the two files always agree on disk.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use super::session::get_state_file;
use crate::{
    editor::{Document, DocumentId, Editor, EditorEvent, SelectionState},
    formats::{ContentKind, FileError, parent_directory, write_atomically},
    model::{CellDelta, CellPos, CellRect, Map, WorldDelta, WorldSize},
    project::{World, WorldMap},
};

/// The directory, among the user's data, that holds unsaved shifts for recovered documents.
const SHIFTS_DIRECTORY: &str = "world-shifts";

/// The bounds of one open map according to the worlds on disk.
pub(super) struct SavedBounds {
    id: DocumentId,
    path: PathBuf,
    /// The `HistoryEntry::origin_shift` of its saved state.
    origin_shift: WorldDelta,
    size: WorldSize,
    /// The unsaved shift that is stored for recovery.
    stored_shift: WorldDelta,
}

fn get_pixel_size(map: &Map) -> WorldSize {
    map.grid.rect_bounds(CellRect::from_size(map.grid.size)).size()
}

fn read_stored_shift(file: &Path) -> Option<WorldDelta> {
    serde_json::from_slice::<[f64; 2]>(&fs::read(file).ok()?).ok().map(Into::into)
}

/// A failure only loses the shift if the editor also stops before the next save.
fn store_shift(file: &Path, shift: WorldDelta) {
    if shift == WorldDelta::zero() {
        let _ = fs::remove_file(file);
    } else if fs::create_dir_all(parent_directory(file)).is_ok() {
        let _ = write_atomically(file, serde_json::json!(shift.to_array()).to_string().as_bytes());
    }
}

fn start_tracking(document: &Document, path: PathBuf, shift_file: &Path) -> SavedBounds {
    let (entry, stored_shift) = (document.history.current(), read_stored_shift(shift_file).unwrap_or_default());
    let is_recovered = document.is_unsaved() && document.is_recovered;
    let saved_map =
        entry.source_document.as_ref().and_then(|source_document| source_document.content.map()).unwrap_or(&entry.map);
    let origin_shift = if is_recovered { -stored_shift } else { WorldDelta::zero() };
    SavedBounds { id: document.id, path, origin_shift, size: get_pixel_size(saved_map), stored_shift }
}

/// Updates the worlds that list a map after the map is saved.
pub(in crate::editor) fn handle_event(editor: &mut Editor, event: EditorEvent) {
    if let EditorEvent::Saved(id) = event {
        editor.update_worlds_after_save(id);
    }
}

pub(super) fn poll(editor: &mut Editor) {
    let (all_bounds, data_directory) = (&mut editor.projects.saved_bounds, &editor.directories.data);
    all_bounds
        .retain(|bounds| editor.documents.iter().any(|document| document.id == bounds.id && document.is_loaded()));
    for document in
        editor.documents.iter_mut().filter(|document| document.is_loaded() && document.kind == ContentKind::Map)
    {
        let Some(path) = &document.path else { continue };
        let get_shift_file = |path: &Path| get_state_file(&data_directory.join(SHIFTS_DIRECTORY), path);
        let index = all_bounds.iter().position(|bounds| bounds.id == document.id).unwrap_or_else(|| {
            all_bounds.push(start_tracking(document, path.clone(), &get_shift_file(path)));
            all_bounds.len() - 1
        });
        let bounds = &mut all_bounds[index];
        if bounds.path != *path {
            store_shift(&get_shift_file(&bounds.path), WorldDelta::zero());
            (bounds.path, bounds.stored_shift) = (path.clone(), WorldDelta::zero());
        }
        if !document.is_unsaved() {
            // A reloaded state matches the file, regardless of earlier shifts.
            document.history.current_mut().origin_shift = bounds.origin_shift;
            bounds.size = get_pixel_size(document.file_map());
        }
        let unsaved_shift = document.history.current().origin_shift - bounds.origin_shift;
        if std::mem::replace(&mut bounds.stored_shift, unsaved_shift) != unsaved_shift {
            store_shift(&get_shift_file(&bounds.path), unsaved_shift);
        }
    }
}

/// The `.world` files directly in `directory`.
fn list_worlds(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == World::EXTENSION))
}

impl Editor {
    /// An edit that resizes or crops the map, and moves its old top left cell to `offset`.
    pub fn edit_map_bounds(
        &mut self,
        label: &str,
        offset: CellDelta,
        change: impl FnOnce(&mut Map, &mut SelectionState),
    ) {
        poll(self);
        let Some(old_grid) = self.document().map(|document| document.file_map().grid) else { return };
        let old_revision = self.document().map(|document| document.history.current().revision);
        self.edit_or_warn(label, change);
        let Some(document) = self.documents.active_mut().filter(|document| document.is_editing_map()) else { return };
        let entry = document.history.current_mut();
        if Some(entry.revision) != old_revision {
            let origin = CellPos::zero();
            entry.origin_shift += (old_grid.cell_center(origin) - entry.map.grid.cell_center(origin + offset)).round();
        }
    }

    /// How far unsaved edits have moved the origin of the map at `path` from where its worlds have it.
    fn get_unsaved_shift(&self, path: &Path) -> WorldDelta {
        let bounds = self.projects.saved_bounds.iter().find(|bounds| bounds.path == path);
        let shift = bounds.and_then(|bounds| {
            Some(self.documents.find(bounds.id)?.history.current().origin_shift - bounds.origin_shift)
        });
        shift.unwrap_or_default()
    }

    /// Moves `maps` from the positions that a world file gives to those that they have with their unsaved edits.
    pub fn apply_unsaved_shifts(&self, maps: &mut [WorldMap]) {
        for map in maps.iter_mut().filter(|map| !map.is_from_pattern) {
            map.translate(self.get_unsaved_shift(&map.path));
        }
    }

    /// Moves or adds `maps`, which are positioned as they are shown, in the world at `path`.
    pub fn position_maps(&mut self, label: &str, path: &Path, maps: &[WorldMap]) {
        let mut maps = maps.to_vec();
        maps.iter_mut().for_each(|map| map.translate(-self.get_unsaved_shift(&map.path)));
        self.edit_world(label, path, |world| world.set_map_positions(&maps));
    }

    /// Writes the position and size of a map that has just been saved into the worlds that list it.
    fn update_worlds_after_save(&mut self, id: DocumentId) {
        let Some(document) = self.documents.iter().find(|document| document.id == id) else { return };
        let saved_entry =
            document.history.entries().iter().find(|entry| Some(entry.revision) == document.saved_revision);
        let bounds = self.projects.saved_bounds.iter_mut().find(|bounds| bounds.id == id);
        let (Some(entry), Some(bounds)) = (saved_entry, bounds) else { return };
        let shift = entry.origin_shift - std::mem::replace(&mut bounds.origin_shift, entry.origin_shift);
        let size = get_pixel_size(&entry.map);
        let has_changed = std::mem::replace(&mut bounds.size, size) != size || shift != WorldDelta::zero();
        // After Save As, the worlds still list the old file, which has not changed.
        let path = Some(bounds.path.clone()).filter(|path| has_changed && document.path.as_ref() == Some(path));
        poll(self);
        let Some(path) = path else { return };
        for world_path in self.find_worlds_near(&path) {
            if let Err(error) = self.resize_in_world(&world_path, &path, shift, size) {
                self.report_error("The map was saved, but its world was not updated", error);
            }
        }
    }

    /// The project's worlds, and those beside the map or the project file.
    fn find_worlds_near(&self, map: &Path) -> BTreeSet<PathBuf> {
        let mut paths: BTreeSet<PathBuf> = list_worlds(parent_directory(map)).collect();
        if let Some(session) = &self.projects.session {
            let snapshot = if session.snapshot.is_complete {
                session.live_project.snapshot()
            } else {
                session.live_project.wait_until_idle()
            };
            paths.extend(snapshot.project.worlds().map(|world| world.path().to_owned()));
            paths.extend(list_worlds(&session.config.root));
        }
        paths
    }

    fn resize_in_world(
        &mut self,
        path: &Path,
        map: &Path,
        shift: WorldDelta,
        size: WorldSize,
    ) -> Result<(), FileError> {
        // The Problems panel reports a world that cannot be read.
        let Ok(mut world) = World::open(path) else { return Ok(()) };
        if world.resize_map(map, shift, size) {
            write_atomically(path, world.to_text().as_bytes())?;
            if let Some(session) = &self.projects.session {
                session.live_project.refresh(vec![path.to_owned()]);
            }
        } else if shift != WorldDelta::zero() && world.matches_pattern(map) {
            let name = path.file_name().unwrap_or_default().display();
            self.warn(format!("{name} positions this map by its file name, so its content has moved in that world."));
        }
        Ok(())
    }
}
