//! Fills connected cells of the same value with the stamp.

use std::sync::Arc;

use lucide_icons::Icon;

use super::{LayerScope, StampCapture, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay, ToolSpec};
use crate::{
    edit::{Region, search},
    model::{Cell, CellGrid, CellPos, Map},
};

pub static BUCKET: ToolSpec = ToolSpec {
    id: "tool.bucket",
    label: "Bucket Fill",
    icon: Icon::PaintBucket,
    scope: LayerScope::Tiles,
    hint: "Drag: add more kinds of tile · Shift: fill the selection · Right-drag: copy tiles",
    factory: || Box::<BucketTool>::default(),
};

#[derive(Default)]
struct BucketTool {
    capture: StampCapture,
    /// During a drag: the start cell, the cell values visited, and the region that they fill.
    drag: Option<(CellPos, Vec<Cell>, Region)>,
    /// The layer cells and tile selection of the last hover search, and its result.
    hover_cache: Option<(CellGrid, Arc<Region>, Region)>,
}

/// The current layer's cells, and the cell under the pointer.
pub(super) fn get_cell_under_pointer(context: &ToolContext) -> Option<(CellGrid, Cell)> {
    let tiles = context.map.layer(context.selection.layer()?)?.tiles()?;
    Some((tiles.cells.clone(), tiles.cells.get(context.pointer_cell() - tiles.shift)))
}

/// The cells with one of `cell_values` that are connected to `start`.
pub(super) fn flood_fill_region(
    context: &ToolContext,
    start: CellPos,
    cell_values: &[Cell],
    mask: Option<&Region>,
    max_cells: u64,
) -> Option<Region> {
    let tiles = context.map.layer(context.selection.layer()?)?.tiles()?;
    let (bounds, mut cell_at) = (context.search_bounds(), tiles.cells.reader());
    let is_fillable = |position: CellPos| {
        bounds.contains(position)
            && cell_values.contains(&cell_at(position - tiles.shift))
            && mask.is_none_or(|mask| mask.contains(position))
    };
    search::find_connected(&context.map.grid, start, is_fillable, max_cells)
}

fn fill_region(context: &ToolContext, region: &Region) -> Map {
    let mut map = context.clone_map();
    context.paint_target().into_iter().for_each(|target| context.brush.fill(&mut map, target, region));
    map
}

fn compute_fill_region(context: &ToolContext, start: CellPos, cell_values: &[Cell], max_cells: u64) -> Option<Region> {
    match context.selection.mask() {
        Some(selection) if context.modifiers.shift => {
            Some(selection).filter(|selection| selection.area() <= max_cells).cloned()
        }
        mask => flood_fill_region(context, start, cell_values, mask, max_cells),
    }
}

impl Tool for BucketTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        if let Some(outcome) = self.capture.handle_input(input, context) {
            return outcome;
        }
        let (cells, cell_value) = match (input, context.paint_target().map(|_| get_cell_under_pointer(context))) {
            (_, Ok(Some(hit))) => hit,
            (ToolInput::Press(ToolButton::Left), Err(reason)) => return ToolOutcome::Reject(reason),
            (ToolInput::Move, _) => return ToolOutcome::Clear,
            _ => return ToolOutcome::Ignored,
        };
        let (start, mut cell_values) = match (input, self.drag.take()) {
            (ToolInput::Release(ToolButton::Left), Some((_, _, region))) => {
                return ToolOutcome::Commit("Fill", fill_region(context, &region));
            }
            (_, Some(drag)) if drag.1.contains(&cell_value) => {
                self.drag = Some(drag);
                return ToolOutcome::Unchanged;
            }
            (_, Some((start, cell_values, _))) => (start, cell_values),
            (ToolInput::Press(ToolButton::Left), None) => (context.pointer_cell(), Vec::new()),
            (ToolInput::Move, None) => {
                let is_cache_valid = |(cached_cells, mask, region): &(CellGrid, Arc<Region>, Region)| {
                    cached_cells.is_shared_with(&cells)
                        && Arc::ptr_eq(mask, &context.selection.cells)
                        && region.contains(context.pointer_cell())
                        && context.selection.mask().is_none()
                };
                let search = || {
                    Some((
                        cells.clone(),
                        Arc::clone(&context.selection.cells),
                        compute_fill_region(
                            context,
                            context.pointer_cell(),
                            &[cell_value],
                            context.brush.max_preview_cells(),
                        )?,
                    ))
                };
                self.hover_cache =
                    self.hover_cache.take().filter(is_cache_valid).or_else(search).filter(|_| context.is_hovering);
                return self
                    .hover_cache
                    .as_ref()
                    .map_or(ToolOutcome::Clear, |(_, _, region)| ToolOutcome::Preview(fill_region(context, region)));
            }
            _ => return ToolOutcome::Ignored,
        };
        cell_values.push(cell_value);
        let region = compute_fill_region(context, start, &cell_values, u64::MAX).unwrap_or_default();
        let outcome = if region.area() <= context.brush.max_preview_cells() {
            ToolOutcome::Preview(fill_region(context, &region))
        } else {
            ToolOutcome::Clear
        };
        self.drag = Some((start, cell_values, region));
        outcome
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        self.capture.overlays(context).unwrap_or_else(|| {
            context.cursor_overlays(
                [context.pointer_cell()].into_iter().collect(),
                super::get_paintable_layer(&context.map, context.selection).is_ok(),
            )
        })
    }

    fn is_busy(&self) -> bool {
        self.drag.is_some() || self.capture.is_active()
    }
}
