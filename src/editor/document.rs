//! One open file: a map, a tileset or a template.
//!
//! Every document is stored as a map (a tileset as a map with only that tileset, a template as a map with one object),
//! so history, tools and panels handle a single type.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{
    InspectorTarget, SelectionState, View,
    collision_session::{CollisionEditSession, build_collision_map},
    files::Fingerprint,
    history::{History, HistoryEntry, Revision},
};
use crate::{
    formats::{Content, ContentKind, EncodingCache, Loss, SourceDocument},
    model::{
        CellRect, CellSize, Gid, Grid, LayerKind, Map, MapTileset, Object, ObjectLayer, PixelSize, Placement, Template,
        TileId, TilesetKey, WorldPos, WorldRect,
    },
};

/// Unique across runs and instances: it also names the tab's recovery files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DocumentId(pub(super) u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiskState {
    InSync,
    /// Another program changed the file while the document had unsaved edits.
    Changed,
    Deleted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LoadState {
    /// A tab from an earlier run loads when it is first shown.
    Pending,
    Loading,
    Loaded,
}

pub struct Document {
    pub id: DocumentId,
    pub kind: ContentKind,
    /// `None` until it is first saved.
    pub path: Option<PathBuf>,
    /// The file that an untitled document was created from.
    pub(super) created_from: Option<PathBuf>,
    pub history: History,
    pub selection: SelectionState,
    pub view: View,
    pub disk_state: DiskState,
    /// Its unsaved edits come from an earlier run.
    pub is_recovered: bool,
    pub is_saving: bool,
    pub(super) load_state: LoadState,
    /// The revision that the file contains.
    pub(super) saved_revision: Option<Revision>,
    /// The fingerprint of the file when the editor last read or wrote it.
    pub(super) disk_fingerprint: Option<Fingerprint>,
    /// The history entry that automatically reloaded an external change. Cleared by the next save.
    pub(super) external_change: Option<Revision>,
    /// Drawn instead of the map; never enters history.
    pub(super) preview: Option<Arc<Map>>,
    pub(super) collision_session: Option<CollisionEditSession>,
    pub(super) pack_cache: Arc<EncodingCache>,
    /// The losses that the user has already confirmed, by output path.
    pub(super) accepted_losses: rustc_hash::FxHashMap<PathBuf, Vec<Loss>>,
    /// The index of the layer to make current after loading, counted from the bottom.
    pub(super) initial_layer_index: Option<usize>,
}

pub(super) fn wrap_in_map(content: &Content) -> Arc<Map> {
    let create_map = |tile_size: PixelSize, tilesets| Map {
        tilesets,
        ..Map::new(Grid::orthogonal(CellSize::splat(1), tile_size.max(PixelSize::splat(1))))
    };
    match content {
        Content::Map(map) => Arc::clone(map),
        Content::Tileset(tileset) => {
            Arc::new(create_map(tileset.tile_size, vec![MapTileset::new(Gid(1), None, Arc::clone(tileset))]))
        }
        Content::Template(template) => {
            let mut map = create_map(PixelSize::splat(16), template.tileset.iter().cloned().collect());
            map.grid.infinite = true;
            let objects = vec![Arc::new(template.object.clone())].into();
            let layer =
                map.create_layer("Template", LayerKind::Objects(ObjectLayer { objects, ..ObjectLayer::default() }));
            map.layers.push(Arc::new(layer));
            Arc::new(map)
        }
    }
}

/// Returns the content that a document of this `kind` saves, or the reason why it cannot be saved.
pub(super) fn extract_content(kind: ContentKind, map: &Arc<Map>) -> Result<Content, &'static str> {
    match kind {
        ContentKind::Map => Ok(Content::Map(Arc::clone(map))),
        ContentKind::Tileset => map
            .tilesets
            .first()
            .map(|map_tileset| Content::Tileset(Arc::clone(&map_tileset.tileset)))
            .ok_or("It holds no tileset."),
        ContentKind::Template => {
            let [(_, object)] = map.objects().collect::<Vec<_>>()[..] else {
                return Err("A template holds exactly one object.");
            };
            let tileset = map.object_tile(object).map(|tile| tile.map_tileset.clone());
            Ok(Content::Template(Arc::new(Template { tileset, object: Object::clone(object) })))
        }
    }
}

impl Document {
    /// Creates a tab whose file is not loaded yet.
    pub(super) fn new_pending(path: Option<PathBuf>) -> Self {
        let initial_entry = HistoryEntry::new(
            "Open",
            Arc::new(Map::new(Grid::orthogonal(CellSize::zero(), PixelSize::splat(1)))),
            None,
        );
        Self {
            // Small enough for any JSON reader.
            id: DocumentId(fastrand::u64(..1 << 53)),
            kind: ContentKind::Map,
            path,
            created_from: None,
            saved_revision: Some(initial_entry.revision),
            history: History::new(initial_entry),
            selection: SelectionState::default(),
            view: View::default(),
            disk_state: DiskState::InSync,
            is_recovered: false,
            is_saving: false,
            load_state: LoadState::Pending,
            disk_fingerprint: None,
            external_change: None,
            preview: None,
            collision_session: None,
            pack_cache: Arc::default(),
            accepted_losses: Default::default(),
            initial_layer_index: None,
        }
    }

    /// Replaces the content and resets the history. The document is unsaved until `mark_saved`.
    pub(super) fn set_content(&mut self, label: &str, content: &Content, source_document: Option<Arc<SourceDocument>>) {
        self.history = History::new(HistoryEntry::new(label, wrap_in_map(content), source_document));
        (self.kind, self.load_state, self.saved_revision, self.collision_session) =
            (content.kind(), LoadState::Loaded, None, None);
        let layer = self.initial_layer_index.take().and_then(|index| Some(self.map().all_layers().nth(index)?.key));
        self.selection = SelectionState { layers: layer.into_iter().collect(), ..SelectionState::default() };
        match self.kind {
            ContentKind::Map => {}
            ContentKind::Tileset => self.selection.inspector_target = InspectorTarget::Tileset,
            ContentKind::Template => {
                let map = Arc::clone(self.map());
                self.selection.select_objects(&map, map.objects().map(|(_, object)| object.key));
            }
        }
        self.synchronize();
    }

    pub(super) fn mark_saved(&mut self, revision: Revision, fingerprint: Fingerprint) {
        (self.saved_revision, self.disk_fingerprint, self.disk_state, self.is_recovered) =
            (Some(revision), Some(fingerprint), DiskState::InSync, false);
        self.external_change = None;
    }

    /// Whether undo has reverted an external change, so that a save would overwrite it.
    pub(super) fn has_undone_external_change(&self) -> bool {
        let applied_entries = &self.history.entries()[..=self.history.position()];
        self.external_change.is_some_and(|change| {
            applied_entries[0].revision < change && applied_entries.iter().all(|entry| entry.revision != change)
        })
    }

    /// The document's path or, if it is untitled, the path of the file that it was created from.
    pub(super) fn location(&self) -> Option<&Path> {
        self.path.as_deref().or(self.created_from.as_deref())
    }

    pub fn is_loaded(&self) -> bool {
        self.load_state == LoadState::Loaded
    }

    pub fn is_unsaved(&self) -> bool {
        self.saved_revision != Some(self.history.current().revision) || self.disk_state == DiskState::Deleted
    }

    pub fn title(&self) -> String {
        let name = self.path.as_ref().and_then(|path| path.file_name());
        name.map_or_else(|| format!("Untitled {}", self.kind), |name| name.to_string_lossy().into_owned())
    }

    /// The document's map, even during a collision edit session.
    pub fn file_map(&self) -> &Arc<Map> {
        &self.history.current().map
    }

    /// The map that the canvas edits.
    pub fn map(&self) -> &Arc<Map> {
        self.collision_session.as_ref().map_or(self.file_map(), |collision_session| &collision_session.map)
    }

    /// The map that the canvas displays: a tool's preview if there is one, else `map`.
    pub fn displayed_map(&self) -> &Arc<Map> {
        self.preview.as_ref().unwrap_or(self.map())
    }

    pub fn content(&self) -> Result<Content, &'static str> {
        extract_content(self.kind, self.file_map())
    }

    /// Whether the canvas shows a whole map, whose layers and size may be changed.
    pub fn is_editing_map(&self) -> bool {
        self.kind == ContentKind::Map && self.collision_session.is_none()
    }

    /// The area that zooming to fit displays.
    pub fn bounds(&self) -> WorldRect {
        let map = self.map();
        let unbounded = map.grid.infinite.then(|| map.objects()).into_iter().flatten();
        let objects = unbounded.flat_map(|(_, object)| Placement::new(map, object).corners());
        let cells = Some(map.cell_bounds()).filter(|cells| !cells.is_empty()).map(|cells| map.grid.rect_bounds(cells));
        let corners: Vec<WorldPos> =
            objects.chain(cells.into_iter().flat_map(|bounds| [bounds.min, bounds.max])).collect();
        if corners.is_empty() {
            map.grid.rect_bounds(CellRect::from_size(CellSize::splat(16)))
        } else {
            WorldRect::from_points(corners)
        }
    }

    /// The tile whose collision shapes are on the canvas.
    pub fn collision_tile(&self) -> Option<TileId> {
        self.collision_session.as_ref().map(|collision_session| collision_session.tile)
    }

    pub(super) fn open_collision_session(
        &mut self,
        tileset: TilesetKey,
        tile: TileId,
        previous_document: Option<DocumentId>,
    ) {
        let previous_document = previous_document.or_else(|| self.collision_session.as_ref()?.previous_document);
        self.close_collision_session();
        if let Some(map) = build_collision_map(self.file_map(), tileset, tile) {
            self.collision_session = Some(CollisionEditSession {
                tileset,
                tile,
                map: Arc::new(map),
                saved_state: (self.view, self.selection.clone()),
                previous_document,
            });
            self.view.is_initialized = false;
            self.selection.cells = Arc::default();
            self.selection.select_tiles(tileset, vec![tile]);
            self.synchronize();
        }
    }

    pub fn close_collision_session(&mut self) {
        if let Some(collision_session) = self.collision_session.take() {
            (self.view, self.selection) = collision_session.saved_state;
            self.selection.select_tiles(collision_session.tileset, vec![collision_session.tile]);
            self.synchronize();
        }
    }

    /// Synchronizes the collision edit session and the selection with the current history entry.
    pub(super) fn synchronize(&mut self) {
        self.preview = None;
        if let Some(collision_session) = &mut self.collision_session {
            let file_map = &self.history.current().map;
            match build_collision_map(file_map, collision_session.tileset, collision_session.tile) {
                Some(map) => collision_session.map = Arc::new(map),
                None => return self.close_collision_session(),
            }
        }
        let (canvas_map, file_map) = (Arc::clone(self.map()), Arc::clone(self.file_map()));
        self.selection.remove_stale_keys(&canvas_map, &file_map);
    }
}
