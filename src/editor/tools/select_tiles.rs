//! Selects cells by rectangle, connectivity or value, and drags the selection.

use std::sync::Arc;

use lucide_icons::Icon;

use super::{
    LayerScope, Modifiers, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay, ToolSpec,
    bucket::{flood_fill_region, get_cell_under_pointer},
    context::compute_drag_rect,
};
use crate::{
    edit::{
        Region,
        objects::Selection,
        search,
        selection::{self, SelectionTransform},
    },
    editor::{SelectMode, brush::MAX_PREVIEW_CELLS},
    model::{Cell, CellPos, Map, WorldPos},
};

pub static SELECT_TILES: ToolSpec = ToolSpec {
    id: "tool.select-tiles",
    label: "Rectangular Select",
    icon: Icon::SquareDashed,
    scope: LayerScope::Tiles,
    hint: "Shift: add · Ctrl: subtract · Both: intersect · Drag inside: move (Alt: copy) · X, Y: flip · Z: rotate",
    factory: || Box::new(SelectTilesTool { method: SelectionMethod::Rectangle, state: State::Idle }),
};

pub static WAND: ToolSpec = ToolSpec {
    id: "tool.wand",
    label: "Magic Wand",
    icon: Icon::WandSparkles,
    scope: LayerScope::Tiles,
    hint: "Shift: add · Ctrl: subtract · Both: intersect · Drag: add more kinds of tile",
    factory: || Box::new(SelectTilesTool { method: SelectionMethod::Connected, state: State::Idle }),
};

pub static SAME_TILE: ToolSpec = ToolSpec {
    id: "tool.same-tile",
    label: "Select Same Tile",
    icon: Icon::Grid2x2Check,
    scope: LayerScope::Tiles,
    hint: WAND.hint,
    factory: || Box::new(SelectTilesTool { method: SelectionMethod::SameTile, state: State::Idle }),
};

#[derive(Clone, Copy, PartialEq)]
enum SelectionMethod {
    Rectangle,
    Connected,
    SameTile,
}

struct Selecting {
    start: WorldPos,
    anchor: CellPos,
    mode: SelectMode,
    /// The modifiers that chose `mode` do not also constrain the rectangle until they are pressed again.
    consumed_modifiers: Modifiers,
    cell_values: Vec<Cell>,
    region: Arc<Region>,
}

enum State {
    Idle,
    Selecting(Selecting),
    /// `destination` is not a plain translation of the selection: on a staggered grid, alternate rows shift
    /// differently.
    Moving {
        anchor: CellPos,
        destination: Arc<Region>,
        moved_objects: Selection,
    },
}

struct SelectTilesTool {
    method: SelectionMethod,
    state: State,
}

impl Selecting {
    fn update(&mut self, method: SelectionMethod, context: &ToolContext) {
        self.consumed_modifiers = Modifiers {
            shift: self.consumed_modifiers.shift && context.modifiers.shift,
            ctrl: self.consumed_modifiers.ctrl && context.modifiers.ctrl,
            ..Modifiers::default()
        };
        let region = match (method, get_cell_under_pointer(context)) {
            (SelectionMethod::Rectangle, _) => {
                let rect = compute_drag_rect(
                    self.anchor,
                    context.pointer_cell(),
                    context.modifiers.shift && !self.consumed_modifiers.shift,
                    context.modifiers.ctrl && !self.consumed_modifiers.ctrl,
                );
                Region::rect(if context.map.grid.infinite {
                    rect
                } else {
                    rect.intersection_unchecked(&context.search_bounds())
                })
            }
            (_, Some((cells, cell_value))) if !self.cell_values.contains(&cell_value) => {
                self.cell_values.push(cell_value);
                let search_bounds = if context.map.grid.infinite && !cell_value.is_empty() {
                    context.map.cell_bounds()
                } else {
                    context.search_bounds()
                };
                match method {
                    SelectionMethod::Connected => {
                        flood_fill_region(context, self.anchor, &self.cell_values, None, u64::MAX).unwrap_or_default()
                    }
                    _ => search::find_matching(&cells, search_bounds, |cell| self.cell_values.contains(&cell)),
                }
            }
            _ => return,
        };
        self.region = Arc::new(region);
    }
}

/// If so, only the selection's outline follows the pointer.
fn is_too_large_to_preview(context: &ToolContext, moved_objects: &Selection) -> bool {
    const OBJECT_COST_IN_CELLS: u64 = 100;
    let cells = context.selection.cells.area() * context.selection.layers.len() as u64;
    cells + moved_objects.len() as u64 * OBJECT_COST_IN_CELLS > MAX_PREVIEW_CELLS
}

/// Returns the map with the selection dragged from `anchor`, and the selection's new region.
fn move_selection(context: &ToolContext, anchor: CellPos, moved_objects: &Selection) -> (Map, Region) {
    let (mut map, delta) = (context.clone_map(), context.pointer_cell() - anchor);
    let motion = if context.modifiers.alt && delta != Default::default() {
        SelectionTransform::Copy(delta)
    } else {
        SelectionTransform::Move(delta)
    };
    let rearrange = |map: &mut Map| {
        selection::transform_region(map, &context.selection.layers, &context.selection.cells, moved_objects, motion)
    };
    let region = match motion {
        SelectionTransform::Copy(_) if !moved_objects.is_empty() => {
            context.member_resolver.copy_resolved(&mut map, rearrange)
        }
        _ => rearrange(&mut map),
    };
    (map, region)
}

impl Tool for SelectTilesTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        match (input, &mut self.state) {
            (ToolInput::Press(ToolButton::Left), State::Idle) => {
                let mode = match (context.modifiers.shift, context.modifiers.ctrl) {
                    (true, true) => SelectMode::Intersect,
                    (true, false) => SelectMode::Add,
                    (false, true) => SelectMode::Subtract,
                    (false, false) => context.brush.select_mode,
                };
                context.selection.objects = Arc::default();
                if self.method == SelectionMethod::Rectangle
                    && mode == SelectMode::Replace
                    && context.selection.cells.contains(context.pointer_cell())
                {
                    let (anchor, destination) = (context.pointer_cell(), Arc::clone(&context.selection.cells));
                    let moved_objects = context.brush.moves_objects.then(|| {
                        selection::find_objects_in_region(&context.map, &destination, &context.selection.layers)
                    });
                    self.state =
                        State::Moving { anchor, destination, moved_objects: moved_objects.unwrap_or_default() };
                    return ToolOutcome::Unchanged;
                }
                let mut selecting = Selecting {
                    start: context.pointer,
                    anchor: context.pointer_cell(),
                    mode,
                    consumed_modifiers: context.modifiers,
                    cell_values: Vec::new(),
                    region: Arc::default(),
                };
                selecting.update(self.method, context);
                self.state = State::Selecting(selecting);
            }
            (ToolInput::Move, State::Selecting(selecting)) => selecting.update(self.method, context),
            (ToolInput::Release(ToolButton::Left), State::Selecting(Selecting { start, anchor, mode, region, .. })) => {
                let is_click = self.method == SelectionMethod::Rectangle
                    && *anchor == context.pointer_cell()
                    && !context.has_dragged_from(*start);
                context.selection.cells = match mode {
                    SelectMode::Replace if is_click && !context.selection.cells.is_empty() => Arc::default(),
                    SelectMode::Replace => Arc::clone(region),
                    SelectMode::Add => Arc::new(context.selection.cells.union(region)),
                    SelectMode::Subtract => Arc::new(context.selection.cells.difference(region)),
                    SelectMode::Intersect => Arc::new(context.selection.cells.intersection(region)),
                };
                self.state = State::Idle;
            }
            (ToolInput::Move, State::Moving { anchor, destination, moved_objects })
                if is_too_large_to_preview(context, moved_objects) =>
            {
                *destination = Arc::new(context.selection.cells.translated(context.pointer_cell() - *anchor));
            }
            (ToolInput::Move, State::Moving { anchor, destination, moved_objects }) => {
                let (map, region) = move_selection(context, *anchor, moved_objects);
                *destination = Arc::new(region);
                return ToolOutcome::Preview(map);
            }
            (ToolInput::Release(ToolButton::Left), State::Moving { anchor, moved_objects, .. }) => {
                let (map, region) = move_selection(context, *anchor, moved_objects);
                context.selection.cells =
                    Arc::new(if map.grid.infinite { region } else { region.clipped_to(map.cell_bounds()) });
                self.state = State::Idle;
                return ToolOutcome::Commit("Move Selection", map);
            }
            (ToolInput::Press(ToolButton::Right), State::Idle)
                if context.selection.cells.contains(context.pointer_cell()) =>
            {
                return ToolOutcome::ContextMenu;
            }
            (ToolInput::Press(ToolButton::Right), State::Idle) => context.selection.cells = Arc::default(),
            _ => return ToolOutcome::Ignored,
        }
        ToolOutcome::Unchanged
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        match &self.state {
            State::Idle => context.cursor_overlays([context.pointer_cell()].into_iter().collect(), true),
            State::Selecting(Selecting { mode: SelectMode::Subtract, region, .. }) => {
                vec![ToolOverlay::WarningCells(Arc::clone(region))]
            }
            State::Selecting(Selecting { region, .. }) => vec![ToolOverlay::Cells(Arc::clone(region))],
            State::Moving { destination, .. } => vec![ToolOverlay::Cells(Arc::clone(destination))],
        }
    }

    fn is_busy(&self) -> bool {
        !matches!(self.state, State::Idle)
    }
}
