//! Keeps live layers up to date when their inputs change other than by an edit: a change of rules, the undo of one, or
//! an external change.
//!
//! Like a changed tileset, the result is written into the current history entry and adds none. Undoing a change to the
//! rules therefore takes one undo, after which the layers update again.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::SystemTime,
};

use rustc_hash::FxHashMap;

use crate::{
    edit::rules::{
        MatchTypes, live,
        values::{self, Mismatch, MismatchKind, SharedValues},
    },
    editor::{Document, DocumentId, Editor, EditorEvent, history::Revision},
    model::{Layer, Map, Tileset},
};

/// Where the library's copy of a file came from.
#[derive(Clone, PartialEq)]
enum SourceVersion {
    Disk(Option<(u64, Option<SystemTime>)>),
    /// With its external tilesets of values, which change outside the tab's history.
    Tab(Revision, Vec<Arc<Tileset>>),
}

#[derive(Default)]
pub(super) struct LiveLayerCache {
    versions: FxHashMap<PathBuf, SourceVersion>,
    /// The match types of the open project, to detect a change.
    match_types: MatchTypes,
    /// The layers of each snapshot that is up to date under the current rules.
    up_to_date: Vec<Vec<Weak<Layer>>>,
    /// The saved state of each document whose live layers have since been updated.
    saved_maps: FxHashMap<DocumentId, (Revision, Arc<Map>)>,
}

impl LiveLayerCache {
    fn is_up_to_date(&self, map: &Map) -> bool {
        self.up_to_date
            .iter()
            .rev()
            .any(|layers| layers.iter().map(Weak::as_ptr).eq(map.layers.iter().map(Arc::as_ptr)))
    }

    fn mark_up_to_date(&mut self, map: &Map) {
        self.up_to_date.retain(|layers| layers.iter().all(|layer| layer.strong_count() > 0));
        if !self.is_up_to_date(map) {
            self.up_to_date.push(map.layers.iter().map(Arc::downgrade).collect());
        }
    }

    /// Marks `after`, which was derived from `before`, as up to date if `before` is.
    pub fn inherit_validity(&mut self, before: &Map, after: &Map) {
        if self.is_up_to_date(before) {
            self.mark_up_to_date(after);
        }
    }
}

pub(super) fn get_path_or_title(document: &Document) -> PathBuf {
    document.path.clone().unwrap_or_else(|| document.title().into())
}

fn get_source_version(editor: &Editor, path: &Path) -> SourceVersion {
    match editor.documents.find_by_path(path).filter(|document| document.is_loaded()) {
        Some(document) => {
            let external = document.file_map().tilesets.iter().filter(|map_tileset| map_tileset.file.is_some());
            let value_tilesets =
                external.map(|map_tileset| &map_tileset.tileset).filter(|tileset| values::is_value_tileset(tileset));
            SourceVersion::Tab(document.history.current().revision, value_tilesets.cloned().collect())
        }
        None => SourceVersion::Disk(path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))),
    }
}

/// Updates the library with the latest state of each file that it uses: the tab's if the file is open.
pub(super) fn refresh_library(editor: &mut Editor) {
    let paths: Vec<PathBuf> = editor.rules.library.loaded_paths().map(Path::to_owned).collect();
    let match_types = super::classes::collect_match_types(&editor.projects.types());
    let have_classes_changed = match_types != editor.rules.live_layer_cache.match_types;
    editor.rules.live_layer_cache.match_types = match_types;
    for path in paths {
        let current_version = get_source_version(editor, &path);
        let previous_version = editor.rules.live_layer_cache.versions.insert(path.clone(), current_version.clone());
        if previous_version == Some(current_version) && !have_classes_changed {
            continue;
        }
        editor.rules.live_layer_cache.up_to_date.clear();
        editor.rules.cached_sheet = None;
        match editor
            .documents
            .find_by_path(&path)
            .filter(|document| document.is_loaded())
            .map(|document| Arc::clone(document.file_map()))
        {
            Some(map) => {
                editor.rules.library.insert_rule_map(&path, &map).unwrap_or_else(|error| editor.warn(error.to_string()))
            }
            // The library has just loaded it.
            None if previous_version.is_none() => {}
            None => {
                editor.rules.library.invalidate(&path);
                editor.rules.live_layer_cache.versions.remove(&path);
            }
        }
    }
}

pub(super) fn update_live_layers(editor: &mut Editor) {
    let has_live_layer = |document: &&Document| {
        document.is_loaded() && document.file_map().all_layers().any(|layer| live::is_live(layer))
    };
    let maps: Vec<_> = editor
        .documents
        .iter()
        .filter(has_live_layer)
        .map(|document| (document.id, Arc::clone(document.file_map()), get_path_or_title(document)))
        .collect();
    refresh_library(editor);
    editor.rules.live_layer_cache.saved_maps.retain(|id, _| maps.iter().any(|(map_id, ..)| map_id == id));
    for (id, before, map_path) in maps {
        let mid_gesture = editor.documents.active_id() == Some(id) && editor.toolbox.is_busy();
        if mid_gesture {
            continue;
        }
        if editor.rules.live_layer_cache.is_up_to_date(&before) {
            synchronize_values(editor, id, &before, &map_path);
            continue;
        }
        // Loads the rule files, so that `refresh_library` can substitute those that are open in tabs.
        live::collect_errors(
            &before,
            &mut live::LiveContext { library: &mut editor.rules.library, map_path: &map_path },
        );
        refresh_library(editor);
        let mut map = Map::clone(&before);
        let report = live::reconcile(
            &mut map,
            &mut live::LiveContext { library: &mut editor.rules.library, map_path: &map_path },
        );
        let map = if map == *before { before } else { replace_current_snapshot(editor, id, Arc::new(map)) };
        editor.rules.live_layer_cache.mark_up_to_date(&map);
        let name = map_path.file_name().unwrap_or_default().display();
        let mismatches = synchronize_values(editor, id, &map, &map_path);
        if let Some(conflict) = mismatches.iter().find(|mismatch| matches!(mismatch.kind, MismatchKind::Conflict(_))) {
            editor.warn(format!("{name}: {conflict}. Choose Share Values in the Rules panel."));
        }
        if report.override_count + report.ambiguous_count > 0 {
            editor.notify(format!("{name}: {}", report.messages().join("; ")));
        }
        report.errors.iter().for_each(|problem| editor.warn(problem.to_string()));
    }
}

/// Copies the rules' values into the document `id`, and returns the mismatches that it had.
fn synchronize_values(editor: &mut Editor, id: DocumentId, before: &Map, map_path: &Path) -> Vec<Mismatch> {
    let context = &mut live::LiveContext { library: &mut editor.rules.library, map_path };
    let all_shared = SharedValues::from_rule_maps(before, &live::load_rule_maps(before.all_layers(), context));
    let mismatches: Vec<_> = all_shared.iter().flat_map(SharedValues::mismatches).collect();
    let mut map = before.clone();
    for shared in &all_shared {
        shared.synchronize(&mut map);
    }
    if map.tilesets == before.tilesets {
        return mismatches;
    }
    if !mismatches.iter().all(Mismatch::is_pending) {
        replace_current_snapshot(editor, id, Arc::new(map));
    } else if let Some(document) = editor.documents.iter_mut().find(|document| document.id == id) {
        // No cell uses the new values yet, so the file is still valid and the map stays saved.
        document.history.current_mut().map = Arc::new(map);
        document.synchronize();
        editor.events.push(EditorEvent::Changed(id));
    }
    mismatches
}

fn replace_current_snapshot(editor: &mut Editor, id: DocumentId, map: Arc<Map>) -> Arc<Map> {
    let saved_maps = &mut editor.rules.live_layer_cache.saved_maps;
    if let Some(document) = editor.documents.iter_mut().find(|document| document.id == id) {
        let entry = document.history.current_mut();
        let old_map = std::mem::replace(&mut entry.map, Arc::clone(&map));
        if document.saved_revision == Some(entry.revision) {
            saved_maps.insert(id, (entry.revision, old_map));
            document.saved_revision = None;
        } else if document.saved_revision.is_none()
            && saved_maps.get(&id).is_some_and(|saved| *saved == (entry.revision, Arc::clone(&map)))
        {
            document.saved_revision = Some(entry.revision);
        }
        document.synchronize();
    }
    map
}
