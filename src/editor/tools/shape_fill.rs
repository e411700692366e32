//! Fills a dragged rectangle or ellipse with the stamp.

use lucide_icons::Icon;

use super::{
    LayerScope, StampCapture, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay, ToolSpec,
    context::compute_drag_rect,
};
use crate::{
    edit::Region,
    model::{CellPos, Map},
};

pub static SHAPE_FILL: ToolSpec = ToolSpec {
    id: "tool.shape-fill",
    label: "Shape Fill",
    icon: Icon::RectangleCircle,
    scope: LayerScope::Tiles,
    hint: "Shift: equal sides · Alt: from the centre · Right-drag: copy tiles",
    factory: || Box::<ShapeFillTool>::default(),
};

#[derive(Default)]
struct ShapeFillTool {
    capture: StampCapture,
    anchor: Option<CellPos>,
}

impl ShapeFillTool {
    fn region(&self, context: &ToolContext) -> Region {
        let rect = compute_drag_rect(
            self.anchor.unwrap_or(context.pointer_cell()),
            context.pointer_cell(),
            context.modifiers.shift,
            context.modifiers.alt,
        );
        if context.brush.ellipse { Region::ellipse(rect) } else { Region::rect(rect) }
    }

    /// Used for both preview and commit.
    fn fill_shape(&self, context: &ToolContext) -> Map {
        let mut map = context.clone_map();
        context
            .paint_target()
            .into_iter()
            .for_each(|target| context.brush.fill(&mut map, target, &self.region(context)));
        map
    }
}

impl Tool for ShapeFillTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        if let Some(outcome) = self.capture.handle_input(input, context) {
            return outcome;
        }
        match (input, context.paint_target()) {
            (ToolInput::Press(ToolButton::Left), Err(reason)) => ToolOutcome::Reject(reason),
            (ToolInput::Press(ToolButton::Left), Ok(_)) => {
                self.anchor = Some(context.pointer_cell());
                ToolOutcome::Preview(self.fill_shape(context))
            }
            (ToolInput::Release(ToolButton::Left), _) if self.anchor.is_some() => {
                let map = self.fill_shape(context);
                self.anchor = None;
                ToolOutcome::Commit("Fill Shape", map)
            }
            (ToolInput::Move, _) if self.region(context).area() > context.brush.max_preview_cells() => {
                ToolOutcome::Clear
            }
            (ToolInput::Move, Ok(_)) if context.is_hovering || self.anchor.is_some() => {
                ToolOutcome::Preview(self.fill_shape(context))
            }
            (ToolInput::Move, _) => ToolOutcome::Clear,
            _ => ToolOutcome::Ignored,
        }
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        self.capture.overlays(context).unwrap_or_else(|| {
            context.cursor_overlays(
                self.region(context),
                super::get_paintable_layer(&context.map, context.selection).is_ok(),
            )
        })
    }

    fn is_busy(&self) -> bool {
        self.anchor.is_some() || self.capture.is_active()
    }
}
