//! Places the prefab that is selected in the Stamps panel.

use lucide_icons::Icon;

use super::{LayerScope, STAMP, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay, ToolSpec};
use crate::{
    edit::{Region, selection},
    model::{CellRect, Map},
};

pub static PREFAB: ToolSpec = ToolSpec {
    id: "tool.prefab",
    label: "Place Prefab",
    icon: Icon::Blocks,
    scope: LayerScope::Any,
    hint: "Click: place the prefab · Esc: back to the brush",
    factory: || Box::new(PrefabTool),
};

struct PrefabTool;

fn compute_prefab_bounds(context: &ToolContext, prefab: &Map) -> CellRect {
    prefab.cell_bounds().translate(context.pointer_cell().to_vector() - prefab.grid.size.to_vector() / 2)
}

impl Tool for PrefabTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        let insert_prefab = |prefab: &Map| {
            let mut map = context.clone_map();
            selection::place_prefab(&mut map, prefab, compute_prefab_bounds(context, prefab).min);
            map
        };
        match (input, context.prefab) {
            (ToolInput::Press(ToolButton::Left), Some(prefab)) => {
                ToolOutcome::Commit("Place Prefab", insert_prefab(prefab))
            }
            (ToolInput::Move, Some(prefab)) if context.is_hovering => ToolOutcome::Preview(insert_prefab(prefab)),
            (ToolInput::Move, _) => ToolOutcome::Clear,
            (ToolInput::Escape | ToolInput::Press(ToolButton::Right), _) => ToolOutcome::SwitchTool(&STAMP),
            _ => ToolOutcome::Ignored,
        }
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        context
            .prefab
            .map(|prefab| context.cursor_overlays(Region::rect(compute_prefab_bounds(context, prefab)), true))
            .unwrap_or_default()
    }

    fn is_busy(&self) -> bool {
        false
    }
}
