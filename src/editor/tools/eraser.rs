//! Erases tiles, freehand or in a rectangle.

use lucide_icons::Icon;

use super::{
    LayerScope, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay, ToolSpec, get_paintable_layer,
    stamp::trace_line,
};
use crate::{
    edit::{Region, paint::Target},
    model::{CellPos, Map, cells_spanning},
};

pub static ERASER: ToolSpec = ToolSpec {
    id: "tool.eraser",
    label: "Eraser",
    icon: Icon::Eraser,
    scope: LayerScope::Tiles,
    hint: "Right-drag: rectangle · Shift: all layers",
    factory: || Box::new(EraserTool::Idle),
};

enum EraserTool {
    Idle,
    Stroke { map: Box<Map>, last: CellPos },
    Rectangle { anchor: CellPos },
}

fn erase_region(mut map: Map, context: &ToolContext, region: &Region) -> Map {
    let target_layers = context.map.layers_with_state().filter(|(layer, effective_state)| {
        effective_state.visible && (context.modifiers.shift || context.selection.layers.contains(&layer.key))
    });
    target_layers.for_each(|(layer, _)| {
        context.brush.erase(&mut map, Target { layer: layer.key, mask: context.selection.mask() }, region)
    });
    map
}

impl Tool for EraserTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        let cell = context.pointer_cell();
        let (map, last) = match (input, std::mem::replace(self, Self::Idle)) {
            (ToolInput::Press(_), Self::Idle)
                if !context.modifiers.shift
                    && let Err(reason) = get_paintable_layer(&context.map, context.selection) =>
            {
                return ToolOutcome::Reject(reason);
            }
            (ToolInput::Press(ToolButton::Left), Self::Idle) => (context.clone_map(), cell),
            (ToolInput::Press(ToolButton::Right), Self::Idle) => {
                *self = Self::Rectangle { anchor: cell };
                return ToolOutcome::Unchanged;
            }
            (ToolInput::Release(ToolButton::Left), Self::Stroke { map, .. }) => {
                return ToolOutcome::Commit("Erase", *map);
            }
            (_, Self::Stroke { map, last }) => (*map, last),
            (_, Self::Rectangle { anchor }) => {
                let map = erase_region(context.clone_map(), context, &Region::rect(cells_spanning(anchor, cell)));
                if input == ToolInput::Release(ToolButton::Right) {
                    return ToolOutcome::Commit("Erase", map);
                }
                *self = Self::Rectangle { anchor };
                return ToolOutcome::Preview(map);
            }
            (_, Self::Idle) => return ToolOutcome::Ignored,
        };
        let map = erase_region(map, context, &context.brush.footprint(&trace_line(&context.map, last, cell)));
        *self = Self::Stroke { map: Box::new(map.clone()), last: cell };
        ToolOutcome::Preview(map)
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        match self {
            Self::Rectangle { anchor } => {
                context.cursor_overlays(Region::rect(cells_spanning(*anchor, context.pointer_cell())), false)
            }
            _ => context.cursor_overlays(context.brush.footprint(&[context.pointer_cell()]), false),
        }
    }

    fn needs_pointer_path(&self) -> bool {
        matches!(self, Self::Stroke { .. })
    }

    fn is_busy(&self) -> bool {
        !matches!(self, Self::Idle)
    }
}
