//! Tracks the active tool and applies its outcomes.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{
    LayerScope, Modifiers, SELECT_OBJECTS, STAMP, Tool, ToolContext, ToolEntry, ToolInput, ToolOutcome, ToolOverlay,
    ToolSpec,
};
use crate::{
    edit::{objects::Selection, tilesets},
    editor::{Editor, UiRequest, UndoMode, collision_session, projects, rules},
    model::{Layer, Map, MapTileset, TileRef, WorldPos},
};

pub struct Toolbox {
    active_tool: Arc<ToolEntry>,
    /// The pointer position on the map; `None` while it is off the canvas.
    pub pointer: Option<WorldPos>,
    pub modifiers: Modifiers,
    pub prefab: Option<Arc<Map>>,
    /// The objects that match the search of the Objects panel, while it is showing and has a query.
    pub object_filter: Option<Arc<Selection>>,
    tool: Box<dyn Tool>,
    previous_tool_id: String,
    /// The last tool used on each kind of layer.
    last_tile_tool_id: String,
    last_object_tool_id: String,
    layer_scope: LayerScope,
    last_pointer: WorldPos,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self {
            active_tool: Arc::new((&STAMP).into()),
            pointer: None,
            modifiers: Modifiers::default(),
            prefab: None,
            object_filter: None,
            tool: (STAMP.factory)(),
            previous_tool_id: STAMP.id.into(),
            last_tile_tool_id: STAMP.id.into(),
            last_object_tool_id: SELECT_OBJECTS.id.into(),
            layer_scope: LayerScope::Any,
            last_pointer: WorldPos::zero(),
        }
    }
}

impl Toolbox {
    /// The registry entry of the active tool.
    pub fn active_tool(&self) -> &ToolEntry {
        &self.active_tool
    }

    /// Whether the built-in tool `spec` is active.
    pub fn is_active(&self, spec: &ToolSpec) -> bool {
        self.active_tool.id == spec.id
    }

    /// Whether one of the built-in tools `specs` is active.
    pub fn is_any_active(&self, specs: &[&ToolSpec]) -> bool {
        specs.iter().any(|spec| self.is_active(spec))
    }

    pub fn is_busy(&self) -> bool {
        self.tool.is_busy()
    }

    pub fn needs_pointer_path(&self) -> bool {
        self.tool.needs_pointer_path()
    }

    /// The kind of the current layer.
    pub fn layer_scope(&self) -> LayerScope {
        self.layer_scope
    }
}

fn get_layer_scope(layer: &Layer) -> LayerScope {
    match (layer.tiles(), layer.object_layer()) {
        (Some(_), _) => LayerScope::Tiles,
        (_, Some(_)) => LayerScope::Objects,
        _ => LayerScope::Any,
    }
}

impl Editor {
    fn current_layer_scope(&self) -> LayerScope {
        self.document()
            .and_then(|document| document.map().layer(document.selection.layer()?))
            .map_or(LayerScope::Any, |layer| get_layer_scope(layer))
    }

    fn set_active_tool(&mut self, id: &str) {
        let Some(entry) = self.tools.find(id) else { return };
        if self.toolbox.active_tool.id != id {
            self.toolbox.previous_tool_id.clone_from(&self.toolbox.active_tool.id);
            (self.toolbox.active_tool, self.toolbox.tool) = (Arc::clone(&entry), (entry.factory)());
            self.cancel_gesture();
        }
        match entry.scope {
            LayerScope::Tiles => self.toolbox.last_tile_tool_id = id.into(),
            LayerScope::Objects => self.toolbox.last_object_tool_id = id.into(),
            LayerScope::Any => {}
        }
    }

    /// Replaces the toolbox's references to the unregistered tool `id` with default tools.
    pub(super) fn release_tool(&mut self, id: &str) {
        if self.toolbox.active_tool.id == id {
            let is_object_layer = self.current_layer_scope() == LayerScope::Objects;
            self.set_active_tool(if is_object_layer { SELECT_OBJECTS.id } else { STAMP.id });
        }
        if self.toolbox.last_tile_tool_id == id {
            self.toolbox.last_tile_tool_id = STAMP.id.into();
        }
        if self.toolbox.last_object_tool_id == id {
            self.toolbox.last_object_tool_id = SELECT_OBJECTS.id.into();
        }
    }

    /// Activates the tool `id`, if it is registered. A tool for the other kind of layer also makes the nearest such
    /// layer current. A selection of several layers is kept, and its layers take precedence.
    pub fn select_tool(&mut self, id: &str) {
        let Some(scope) = self.tools.find(id).map(|tool| tool.scope) else { return };
        if scope != LayerScope::Any && scope != self.current_layer_scope() {
            self.update_selection(|map, selection| {
                let layers: Vec<_> = map.layers_with_state().collect();
                let current = layers.iter().position(|(layer, _)| Some(layer.key) == selection.layer()).unwrap_or(0);
                let candidates = layers.iter().enumerate().filter(|(_, (layer, _))| get_layer_scope(layer) == scope);
                let nearest = candidates.min_by_key(|(index, (layer, effective_state))| {
                    (
                        !selection.layers.contains(&layer.key),
                        !effective_state.visible || effective_state.locked,
                        Some(layer.key) != selection.last_tile_layer,
                        index.abs_diff(current),
                    )
                });
                if let Some((_, (layer, _))) = nearest {
                    selection.set_current_layer(layer.key);
                }
            });
        }
        self.set_active_tool(id);
        self.toolbox.layer_scope = self.current_layer_scope();
    }

    /// Selects the tool `id` or, if it is already active, the previous tool.
    pub fn toggle_tool(&mut self, id: &str) {
        let active_tool = &self.toolbox.active_tool;
        let previous_tool = self
            .tools
            .find(&self.toolbox.previous_tool_id)
            .filter(|previous_tool| active_tool.id == id && previous_tool.scope == active_tool.scope);
        self.select_tool(previous_tool.as_ref().map_or(id, |tool| &tool.id));
    }

    /// Called after tiles are selected: switches to a tool that paints with them, unless one is active.
    pub fn select_painting_tool(&mut self) {
        let uses_tiles = self.toolbox.is_any_active(&[&STAMP, &super::BUCKET, &super::SHAPE_FILL, &super::TILE_OBJECT]);
        match self.current_layer_scope() {
            _ if uses_tiles => {}
            LayerScope::Objects if self.acts_on_objects() && self.toolbox.is_active(&SELECT_OBJECTS) => {}
            LayerScope::Objects => self.select_tool(super::TILE_OBJECT.id),
            _ => self.select_tool(STAMP.id),
        }
    }

    /// Whether any selected layer is of the kind `scope`.
    fn has_selected_layer(&self, scope: LayerScope) -> bool {
        self.document().is_some_and(|document| {
            let mut layers = document.selection.layers.iter().filter_map(|key| document.map().layer(*key));
            layers.any(|layer| get_layer_scope(layer) == scope)
        })
    }

    /// Switches tools when the kind of the current layer changes. If another selected layer suits the active tool, that
    /// layer becomes current instead.
    pub(in crate::editor) fn sync_tool_with_layer(&mut self) {
        let scope = self.current_layer_scope();
        if scope == LayerScope::Tiles {
            self.update_selection(|_, selection| selection.last_tile_layer = selection.layer());
        }
        if std::mem::replace(&mut self.toolbox.layer_scope, scope) != scope
            && ![scope, LayerScope::Any].contains(&self.toolbox.active_tool().scope)
        {
            let active_tool = Arc::clone(&self.toolbox.active_tool);
            match scope {
                LayerScope::Tiles | LayerScope::Objects if self.has_selected_layer(active_tool.scope) => {
                    self.select_tool(&active_tool.id)
                }
                LayerScope::Tiles => self.set_active_tool(&self.toolbox.last_tile_tool_id.clone()),
                LayerScope::Objects => self.set_active_tool(&self.toolbox.last_object_tool_id.clone()),
                LayerScope::Any => {}
            }
        }
        if self.has_collision_session() && !collision_session::is_collision_tool(&self.toolbox.active_tool.id) {
            self.set_active_tool(super::RECTANGLE.id);
        }
    }

    /// Clears the stamp and the prefab if they depend on `closed_map`, whose tab has just closed.
    pub(in crate::editor) fn release_closed_map(&mut self, closed_map: &Map) {
        let is_closed = |tile: TileRef| {
            let has_tileset = |map: &Map| tilesets::find_similar(map, tile.map_tileset).is_some();
            has_tileset(closed_map) && !self.documents.iter().any(|document| has_tileset(document.file_map()))
        };
        let mut checked = FxHashSet::default();
        let tiles = self.brush.variations.iter().chain([&self.brush.stamp]).flat_map(|stamp| stamp.tiles());
        let uses_closed_tileset = tiles.filter(|tile| checked.insert(tile.map_tileset.key)).any(is_closed);
        if self.documents.is_empty() || uses_closed_tileset {
            (self.brush.stamp, self.brush.variations) = Default::default();
        }
        if self.documents.is_empty() {
            self.brush.terrain.fill_mode = false;
            if self.toolbox.prefab.take().is_some() {
                self.toolbox = Toolbox::default();
            }
        }
    }

    /// Drops the preview, and any gesture in progress.
    pub fn cancel_gesture(&mut self) {
        if self.toolbox.is_busy() {
            self.toolbox.tool = (self.toolbox.active_tool.factory)();
        }
        self.documents.active_mut().into_iter().for_each(|document| document.preview = None);
    }

    fn with_tool<T>(&mut self, callback: impl FnOnce(&mut dyn Tool, &mut ToolContext) -> T) -> Option<T> {
        let member_resolver = self.create_member_resolver();
        let document = self.documents.active_mut()?;
        let toolbox = &mut self.toolbox;
        toolbox.last_pointer = toolbox.pointer.unwrap_or(toolbox.last_pointer);
        let mut context = ToolContext {
            map: Arc::clone(document.map()),
            selection: &mut document.selection,
            brush: &mut self.brush,
            view: &document.view,
            preferences: &self.settings.preferences,
            prefab: toolbox.prefab.as_deref(),
            member_resolver,
            pointer: toolbox.last_pointer,
            is_hovering: toolbox.pointer.is_some(),
            modifiers: toolbox.modifiers,
        };
        Some(callback(&mut *toolbox.tool, &mut context))
    }

    pub fn tool_overlays(&mut self) -> Vec<ToolOverlay> {
        self.with_tool(|tool, context| tool.overlays(context)).unwrap_or_default()
    }

    /// Returns `false` if the tool ignored `input`.
    pub fn handle_tool_input(&mut self, input: ToolInput) -> bool {
        if matches!(input, ToolInput::Escape | ToolInput::Press(super::ToolButton::Right))
            && self.toolbox.is_busy()
            && (input == ToolInput::Escape || !self.toolbox.is_active(&super::POLYGON))
        {
            self.cancel_gesture();
            return true;
        }
        let Some(selection_before) = self.selection().cloned() else { return false };
        match self.with_tool(|tool, context| tool.handle_input(input, context)).unwrap_or(ToolOutcome::Ignored) {
            ToolOutcome::Ignored => return false,
            ToolOutcome::Unchanged => {}
            ToolOutcome::Preview(map) => {
                let (previous_map, mut map) = (self.map().cloned(), Arc::new(map));
                previous_map
                    .into_iter()
                    .for_each(|previous_map| rules::apply_derived_changes(self, &previous_map, &mut map));
                self.documents.active_mut().into_iter().for_each(|document| document.preview = Some(Arc::clone(&map)));
            }
            ToolOutcome::Commit(label, map) => {
                let is_new =
                    |map_tileset: &&MapTileset| self.map().is_some_and(|old| old.tileset(map_tileset.key).is_none());
                let added: Vec<_> =
                    map.tilesets.iter().filter(is_new).map(|map_tileset| map_tileset.tileset.name.clone()).collect();
                added.into_iter().for_each(|name| self.notify(format!("Added the tileset {name} to this map")));
                if let Err(error) = self.commit_edit(UndoMode::Step(label), Arc::new(map), selection_before) {
                    self.warn(error.to_string());
                }
                self.brush.seed = fastrand::u64(..);
                // Start text editing, or the next keystrokes would trigger shortcuts.
                if self.toolbox.is_active(&super::TEXT) {
                    self.messages.push_request(UiRequest::RenameCurrent);
                }
            }
            ToolOutcome::Clear => self.documents.active_mut().into_iter().for_each(|document| document.preview = None),
            ToolOutcome::Reject(reason) => self.warn(reason),
            ToolOutcome::SwitchTool(spec) => self.select_tool(spec.id),
            ToolOutcome::ContextMenu => self.messages.push_request(UiRequest::ContextMenu),
            ToolOutcome::OpenObject(object) if projects::follow_exit(self, object) => {}
            ToolOutcome::OpenObject(_) => self.messages.push_request(UiRequest::RenameCurrent),
        }
        true
    }
}
