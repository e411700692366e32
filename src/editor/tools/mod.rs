//! The tools. Each is a state machine that turns pointer input into previews and commits.

mod bucket;
mod context;
mod create;
mod edit_points;
mod eraser;
mod handles;
mod hit_test;
mod offset_layer;
mod polygon;
mod prefab;
mod registry;
mod select_objects;
mod select_tiles;
mod shape_fill;
mod stamp;
mod toolbox;

use std::sync::Arc;

pub use bucket::BUCKET;
pub use context::{
    StampCapture, ToolContext, check_object_layer, find_or_add_object_layer, get_paintable_layer, snap_position,
};
pub use create::{CAPSULE, ELLIPSE, EXIT, POINT, RECTANGLE, SPAWN, TEXT, TILE_OBJECT};
pub use edit_points::{EDIT_POINTS, PointEdit};
pub use eraser::ERASER;
pub use hit_test::find_objects_at_pointer;
use lucide_icons::Icon;
pub use offset_layer::OFFSET_LAYER;
pub use polygon::POLYGON;
pub use prefab::PREFAB;
pub use registry::{ToolEntry, ToolRegistry};
pub use select_objects::SELECT_OBJECTS;
pub use select_tiles::{SAME_TILE, SELECT_TILES, WAND};
pub use shape_fill::SHAPE_FILL;
pub use stamp::{STAMP, trace_line};
pub use toolbox::Toolbox;

use crate::{
    edit::Region,
    model::{Map, ObjectKey, Outline, WorldPos},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolButton {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Cmd on macOS.
    pub ctrl: bool,
    pub shift: bool,
    pub alt: bool,
    /// The Super or Windows key. Only chords use it, and never on macOS.
    pub meta: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolInput {
    /// The pointer or a modifier key has moved, or what is under the pointer has changed.
    Move,
    Press(ToolButton),
    Release(ToolButton),
    /// Follows the second release.
    DoubleClick,
    Enter,
    Backspace,
    Delete,
    Escape,
    Points(PointEdit),
}

pub enum ToolOutcome {
    /// The tool does not handle this input.
    Ignored,
    /// Keeps the current preview, if any.
    Unchanged,
    /// Drawn instead of the document; never enters history.
    Preview(Map),
    /// One undo step, with its label.
    Commit(&'static str, Map),
    /// Drops the preview. There is nothing to roll back.
    Clear,
    /// The reason why the tool cannot act, and how to proceed.
    Reject(&'static str),
    SwitchTool(&'static ToolSpec),
    ContextMenu,
    /// An object was double-clicked.
    OpenObject(ObjectKey),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleKind {
    Resize,
    Rotate,
    Pivot,
    Point { selected: bool },
}

/// What a tool draws over the map.
pub enum ToolOverlay {
    /// The cells that a click would affect, on the current layer.
    Cells(Arc<Region>),
    /// Cells that a click cannot affect, or will erase or deselect.
    WarningCells(Arc<Region>),
    Line(Outline),
    /// A selection box being dragged.
    SelectionBox(Outline),
    HandleKind(WorldPos, HandleKind),
}

pub trait Tool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome;

    fn overlays(&self, _context: &ToolContext) -> Vec<ToolOverlay> {
        Vec::new()
    }

    /// Whether it needs every position that the pointer passes, and not just the latest.
    fn needs_pointer_path(&self) -> bool {
        false
    }

    /// Whether a gesture is in progress.
    fn is_busy(&self) -> bool;
}

/// The kind of layer that a tool or a key is meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerScope {
    Any,
    Tiles,
    Objects,
}

/// The static description of a built-in tool, from which its `ToolEntry` is created.
pub struct ToolSpec {
    /// Stable: users' key maps refer to it.
    pub id: &'static str,
    pub label: &'static str,
    pub icon: Icon,
    pub scope: LayerScope,
    /// For the status bar: the gestures and their modifiers.
    pub hint: &'static str,
    pub factory: fn() -> Box<dyn Tool>,
}
