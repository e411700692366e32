//! Drags the selected layers by their offset.

use lucide_icons::Icon;

use super::{LayerScope, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolSpec, snap_position};
use crate::{
    edit::layers,
    model::{Map, WorldPos},
};

pub static OFFSET_LAYER: ToolSpec = ToolSpec {
    id: "tool.offset-layer",
    label: "Offset Layers",
    icon: Icon::Move,
    scope: LayerScope::Any,
    hint: "Drag: move the selected layers · Ctrl: snap to the grid",
    factory: || Box::new(OffsetLayerTool { start: None }),
};

struct OffsetLayerTool {
    start: Option<WorldPos>,
}

fn apply_drag(context: &ToolContext, start: WorldPos) -> Map {
    let (mut map, grid) = (context.clone_map(), &context.map.grid);
    let origin = grid.to_world(Default::default());
    for key in layers::filter_outermost(&context.map, &context.selection.layers)
        .into_iter()
        .filter(|key| context.map.effective_layer_state(*key).is_some_and(|layer| !layer.locked))
    {
        if let Some(layer) = map.layer_mut(key).filter(|_| context.has_dragged_from(start)) {
            layer.offset = grid.to_world(snap_position(
                grid,
                context.snap_mode(),
                grid.to_object(origin + layer.offset + (context.pointer - start)),
            )) - origin;
        }
    }
    map
}

impl Tool for OffsetLayerTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        match (input, self.start) {
            (ToolInput::Press(ToolButton::Left), _) => {
                self.start = Some(context.pointer);
                ToolOutcome::Unchanged
            }
            (ToolInput::Move, Some(start)) => ToolOutcome::Preview(apply_drag(context, start)),
            (ToolInput::Release(ToolButton::Left), Some(start)) => {
                self.start = None;
                ToolOutcome::Commit("Offset Layers", apply_drag(context, start))
            }
            _ => ToolOutcome::Ignored,
        }
    }

    fn is_busy(&self) -> bool {
        self.start.is_some()
    }
}
