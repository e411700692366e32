//! Paints the stamp: freehand, in lines and in circles.

use lucide_icons::Icon;

use super::{
    LayerScope, StampCapture, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay, ToolSpec,
    context::compute_drag_rect,
};
use crate::{
    edit::{Region, line},
    model::{CellPos, Map},
};

pub static STAMP: ToolSpec = ToolSpec {
    id: "tool.stamp",
    label: "Stamp Brush",
    icon: Icon::Brush,
    scope: LayerScope::Tiles,
    hint: "Shift: line · Ctrl+Shift: circle · Right-drag: copy tiles (Shift: cut) · X, Y: flip · Z: rotate",
    factory: || Box::<StampTool>::default(),
};

#[derive(Default)]
struct StampTool {
    capture: StampCapture,
    /// The map so far, and the last cell painted.
    stroke: Option<(Map, CellPos)>,
    /// Every cell of the stroke. Terrain is painted over all of them at once, so that their tiles match.
    stroke_cells: Vec<CellPos>,
    /// Where a line starts, or the centre of a circle.
    anchor: Option<CellPos>,
}

/// The cells from `from` to `to`. On staggered grids it follows the straight line on screen.
pub fn trace_line(map: &Map, from: CellPos, to: CellPos) -> Vec<CellPos> {
    let grid = &map.grid;
    if !grid.is_staggered() {
        return line(from, to).collect();
    }
    let (end, mut path) = (grid.cell_center(to), vec![from]);
    let (start, direction) = (grid.cell_center(from), (end - grid.cell_center(from)).normalize());
    while let Some(&last) = path.last().filter(|last| **last != to) {
        let distance =
            |cell: CellPos| (grid.cell_center(cell) - end).component_div(grid.world_tile_size().to_vector()).length();
        let closer = grid.neighbors(last).filter(|next| distance(*next) < distance(last));
        let line_distance = |cell: &CellPos| direction.cross(grid.cell_center(*cell) - start).abs();
        path.push(closer.min_by(|a, b| line_distance(a).total_cmp(&line_distance(b))).unwrap_or(to));
    }
    path
}

/// The perimeter of the ellipse around `center` whose bounding box has the corner `corner`. On a staggered grid it is
/// traced in screen space, since the interlocking rows would leave gaps.
fn trace_ellipse(map: &Map, center: CellPos, corner: CellPos) -> Vec<CellPos> {
    let grid = &map.grid;
    if !grid.is_staggered() {
        return Region::ellipse(compute_drag_rect(center, corner, false, true)).boundary().cells().collect();
    }
    let (world_center, span) = (grid.cell_center(center), (corner - center).abs());
    let (radius, steps) = ((grid.cell_center(corner) - world_center).abs(), 4 * (span.x + span.y + 1));
    let perimeter_cell = |step: i32| {
        let (sin, cos) = (std::f64::consts::TAU * f64::from(step % steps) / f64::from(steps)).sin_cos();
        grid.cell_at(world_center + radius.component_mul((cos, sin).into()))
    };
    let perimeter: Region =
        (0..steps).flat_map(|step| trace_line(map, perimeter_cell(step), perimeter_cell(step + 1))).collect();
    perimeter.cells().collect()
}

impl StampTool {
    /// The cells that a click would paint.
    fn click_path(&self, context: &ToolContext) -> Vec<CellPos> {
        match self.anchor {
            Some(center) if context.modifiers.ctrl => trace_ellipse(&context.map, center, context.pointer_cell()),
            Some(start) => trace_line(&context.map, start, context.pointer_cell()),
            None => vec![context.pointer_cell()],
        }
    }
}

fn paint_path(mut map: Map, context: &ToolContext, path: &[CellPos]) -> Map {
    context.paint_target().into_iter().for_each(|target| context.brush.paint_path(&mut map, target, path));
    map
}

impl Tool for StampTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        if let Some(outcome) = self.capture.handle_input(input, context) {
            return outcome;
        }
        self.anchor = self.anchor.filter(|_| context.modifiers.shift);
        match (input, self.stroke.take(), context.paint_target()) {
            (ToolInput::Release(ToolButton::Left), Some((map, _)), _) => ToolOutcome::Commit("Paint", map),
            (_, Some((map, last)), _) => {
                let new_cells = &trace_line(&context.map, last, context.pointer_cell())[1..];
                self.stroke_cells.extend(new_cells);
                let map = if context.brush.terrain.fill_mode {
                    paint_path(context.clone_map(), context, &self.stroke_cells)
                } else {
                    paint_path(map, context, new_cells)
                };
                self.stroke = Some((map.clone(), context.pointer_cell()));
                ToolOutcome::Preview(map)
            }
            (ToolInput::Press(ToolButton::Left), None, Err(reason)) => ToolOutcome::Reject(reason),
            (ToolInput::Press(ToolButton::Left), None, Ok(_)) if context.modifiers.shift => {
                let map = self.anchor.map(|_| paint_path(context.clone_map(), context, &self.click_path(context)));
                // The next line starts at this line's end; a circle clears the anchor.
                self.anchor = (map.is_none() || !context.modifiers.ctrl).then(|| context.pointer_cell());
                map.map_or(ToolOutcome::Unchanged, |map| ToolOutcome::Commit("Paint", map))
            }
            (ToolInput::Press(ToolButton::Left), None, Ok(_)) => {
                self.stroke_cells = vec![context.pointer_cell()];
                let map = paint_path(context.clone_map(), context, &self.stroke_cells);
                self.stroke = Some((map.clone(), context.pointer_cell()));
                ToolOutcome::Preview(map)
            }
            (ToolInput::Move, None, Ok(_)) if context.is_hovering => {
                ToolOutcome::Preview(paint_path(context.clone_map(), context, &self.click_path(context)))
            }
            (ToolInput::Move, ..) => ToolOutcome::Clear,
            _ => ToolOutcome::Ignored,
        }
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        self.capture.overlays(context).unwrap_or_else(|| {
            context.cursor_overlays(
                context.brush.outline(context.pointer_cell()),
                super::get_paintable_layer(&context.map, context.selection).is_ok(),
            )
        })
    }

    fn needs_pointer_path(&self) -> bool {
        self.stroke.is_some()
    }

    fn is_busy(&self) -> bool {
        self.stroke.is_some() || self.capture.is_active()
    }
}
