//! The registered tools.

use std::sync::Arc;

use lucide_icons::Icon;

use super::{LayerScope, Tool, ToolSpec};
use crate::editor::{Editor, RegistryError, commands::Command, projects, rules};

#[rustfmt::skip]
static BUILTIN_TOOLS: &[&ToolSpec] = &[
    &super::STAMP, &super::BUCKET, &super::SHAPE_FILL, &super::ERASER, &super::SELECT_TILES, &super::WAND,
    &super::SAME_TILE, &super::SELECT_OBJECTS, &super::EDIT_POINTS, &super::SPAWN, &super::EXIT, &super::RECTANGLE,
    &super::ELLIPSE, &super::CAPSULE, &super::POINT, &super::POLYGON, &super::TILE_OBJECT, &super::TEXT,
    &super::OFFSET_LAYER, &super::PREFAB, &projects::TEMPLATE, &rules::TERRAIN,
];

/// The tools that the editor falls back to on tile layers, on object layers and in a collision edit session.
static DEFAULT_TOOLS: [&ToolSpec; 3] = [&super::STAMP, &super::SELECT_OBJECTS, &super::RECTANGLE];

/// An entry of the `ToolRegistry`.
#[derive(Clone)]
pub struct ToolEntry {
    /// Stable: users' key maps refer to it. It is also the ID of the command that selects the tool.
    pub id: String,
    pub label: String,
    pub icon: Icon,
    pub scope: LayerScope,
    /// For the status bar: the gestures and their modifiers.
    pub hint: String,
    /// Creates the tool in its idle state.
    pub factory: Arc<dyn Fn() -> Box<dyn Tool> + Send + Sync>,
}

impl From<&ToolSpec> for ToolEntry {
    fn from(&ToolSpec { id, label, icon, scope, hint, factory }: &ToolSpec) -> Self {
        Self { id: id.into(), label: label.into(), icon, scope, hint: hint.into(), factory: Arc::new(factory) }
    }
}

/// The tools that `Editor::select_tool` can activate.
pub struct ToolRegistry {
    tools: Vec<Arc<ToolEntry>>,
}

impl ToolRegistry {
    pub(in crate::editor) fn with_builtins() -> Self {
        Self { tools: BUILTIN_TOOLS.iter().map(|spec| Arc::new((*spec).into())).collect() }
    }

    pub(super) fn find(&self, id: &str) -> Option<Arc<ToolEntry>> {
        self.tools.iter().find(|tool| tool.id == id).cloned()
    }

    fn register(&mut self, tool: ToolEntry) -> Result<(), RegistryError> {
        if self.find(&tool.id).is_some() {
            return Err(RegistryError::DuplicateId(tool.id));
        }
        self.tools.push(Arc::new(tool));
        Ok(())
    }

    fn unregister(&mut self, id: &str) -> Result<(), RegistryError> {
        if DEFAULT_TOOLS.iter().any(|spec| spec.id == id) {
            return Err(RegistryError::DefaultTool(id.into()));
        }
        let index = self.tools.iter().position(|tool| tool.id == id);
        self.tools.remove(index.ok_or_else(|| RegistryError::UnknownId(id.into()))?);
        Ok(())
    }
}

impl Editor {
    /// Registers `tool` and the command that selects it, with the default key bindings `keys`. Fails, and registers
    /// neither, if a tool or a command already has its ID.
    pub fn register_tool(&mut self, tool: ToolEntry, keys: &[&str]) -> Result<(), RegistryError> {
        if self.commands.find(&tool.id).is_some() {
            return Err(RegistryError::DuplicateId(tool.id));
        }
        self.tools.register(tool.clone())?;
        self.commands.register(Command::tool(tool).keys(keys))
    }

    /// Unregisters the tool `id` and its command. If the tool is active, a default tool replaces it.
    pub fn unregister_tool(&mut self, id: &str) -> Result<(), RegistryError> {
        self.tools.unregister(id)?;
        self.release_tool(id);
        // Some built-in tools have no command.
        if self.commands.find(id).is_some() { self.commands.unregister(id) } else { Ok(()) }
    }
}
