//! Paints a terrain's corners, edges or tiles, and repairs the adjacent tiles.

use std::sync::Arc;

use lucide_icons::Icon;

use super::{BrushTip, TerrainSelection};
use crate::{
    edit::{
        paint::Target,
        terrain::{Dab, Lattice, Terrain, WangIndex},
    },
    editor::tools::{
        HandleKind, LayerScope, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay, ToolSpec,
        get_paintable_layer,
    },
    model::{CellPos, CellSize, Map, WangKind},
};

pub static TERRAIN: ToolSpec = ToolSpec {
    id: "tool.terrain",
    label: "Terrain Brush",
    icon: Icon::Mountain,
    scope: LayerScope::Tiles,
    hint: "Ctrl: whole tile · Shift: line · Alt: also at 180° · Right-click: pick a terrain",
    factory: || Box::<TerrainTool>::default(),
};

const UNDO_LABEL: &str = "Paint Terrain";

/// A cell, and the corner or edge of it that is nearest to the pointer.
type BrushPosition = (CellPos, WangIndex);

#[derive(Default)]
struct TerrainTool {
    /// The dabs so far, and the last position. The whole stroke is repainted each time, so intermediate repairs do not
    /// persist.
    stroke: Option<(Vec<Dab>, BrushPosition)>,
    /// Where a line starts.
    anchor: Option<BrushPosition>,
}

fn find_brush_position(context: &ToolContext, kind: WangKind) -> BrushPosition {
    Lattice(context.map.grid).find_nearest(kind, context.pointer - context.current_layer_offset())
}

fn paints_whole_tiles(context: &ToolContext) -> bool {
    context.brush.terrain.tip != BrushTip::Fine || context.modifiers.ctrl || context.brush.size > 1
}

fn interpolate_dabs(context: &ToolContext, kind: WangKind, from: BrushPosition, to: BrushPosition) -> Vec<Dab> {
    let (lattice, span) =
        (Lattice(context.map.grid), if context.map.grid.infinite { CellSize::zero() } else { context.map.grid.size });
    let (horizontal, vertical) = (context.brush.mirror_horizontally, context.brush.mirror_vertically);
    let copies = [
        (false, false, true),
        (true, false, horizontal),
        (false, true, vertical),
        (true, true, context.modifiers.alt || (horizontal && vertical)),
    ];
    let dabs = |(flip_x, flip_y, _)| -> Vec<Dab> {
        let [from, to] = [from, to].map(|(cell, slot)| {
            let cell = CellPos::new(
                if flip_x { span.width - 1 - cell.x } else { cell.x },
                if flip_y { span.height - 1 - cell.y } else { cell.y },
            );
            (cell, slot.mirrored(flip_x, flip_y))
        });
        if paints_whole_tiles(context) {
            let dab = |cell| {
                if context.modifiers.ctrl { Dab::Tile(cell) } else { context.brush.terrain.whole_tile_dab(cell) }
            };
            return context.brush.footprint(&lattice.cells_between(from.0, to.0)).cells().map(dab).collect();
        }
        let spots = Lattice::points_between(kind, lattice.point(from.0, from.1), lattice.point(to.0, to.1));
        spots.into_iter().map(Dab::Point).collect()
    };
    copies.into_iter().filter(|(_, _, is_enabled)| *is_enabled).flat_map(dabs).collect()
}

fn paint_dabs(context: &ToolContext, dabs: &[Dab]) -> Map {
    let mut map = context.clone_map();
    if let Ok(layer) = get_paintable_layer(&context.map, context.selection) {
        context.brush.terrain.paint(
            &mut map,
            Target { layer, mask: context.selection.mask() },
            dabs,
            context.brush.seed,
        );
    }
    map
}

/// Selects the terrain under the pointer, preferring the selected set if it contains the tile.
fn pick_terrain(context: &mut ToolContext) -> Option<()> {
    let map = Arc::clone(&context.map);
    let tiles = map.layer(context.selection.layer()?)?.tiles()?;
    let tile = map.tile(tiles.cells.get(context.pointer_cell() - tiles.shift))?;
    let selected_set = context
        .brush
        .terrain
        .selection
        .as_ref()
        .filter(|selection| selection.tileset.key == tile.map_tileset.key)
        .map(|selection| selection.set_index);
    let (set_index, terrain) =
        selected_set.into_iter().chain(0..tile.map_tileset.tileset.wang_sets.len()).find_map(|set_index| {
            let catalogue = TerrainSelection::new(tile.map_tileset, set_index, Terrain::NONE)?.catalogue;
            let pattern = catalogue.pattern_of(tile.id, tile.flips)?;
            Some((
                set_index,
                if catalogue.is_connecting_set() {
                    Terrain(1)
                } else {
                    find_brush_position(context, catalogue.kind).1.terrain_in(pattern)
                },
            ))
        })?;
    context.brush.terrain.select_terrain(tile.map_tileset, set_index, terrain);
    Some(())
}

impl Tool for TerrainTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        if input == ToolInput::Press(ToolButton::Right) {
            return pick_terrain(context)
                .map_or(ToolOutcome::Reject("The tile here is in no terrain set."), |()| ToolOutcome::Clear);
        }
        let kind =
            context.brush.terrain.selection.as_ref().map_or(WangKind::Corner, |selection| selection.catalogue.kind);
        let (position, unusable_reason) = (
            find_brush_position(context, kind),
            get_paintable_layer(&context.map, context.selection).err().or(context.brush.terrain.unusable_reason()),
        );
        self.anchor = self.anchor.filter(|_| context.modifiers.shift);
        let start = self.anchor.unwrap_or(position);
        let click_dabs = || interpolate_dabs(context, kind, start, position);
        match (input, self.stroke.take(), unusable_reason) {
            (ToolInput::Release(ToolButton::Left), Some((dabs, _)), _) => match paint_dabs(context, &dabs) {
                // The preview still shows the unmatched cells.
                map if map == *context.map => ToolOutcome::Preview(map),
                map => ToolOutcome::Commit(UNDO_LABEL, map),
            },
            (_, Some((dabs, last)), _) if last == position => {
                self.stroke = Some((dabs, last));
                ToolOutcome::Unchanged
            }
            (_, Some((mut dabs, last)), _) => {
                dabs.extend(interpolate_dabs(context, kind, last, position));
                ToolOutcome::Preview(paint_dabs(context, &self.stroke.insert((dabs, position)).0))
            }
            (ToolInput::Press(ToolButton::Left), None, Some(reason)) => ToolOutcome::Reject(reason),
            (ToolInput::Press(ToolButton::Left), None, None) if context.modifiers.shift => {
                self.anchor.replace(position).map_or(ToolOutcome::Unchanged, |_| {
                    ToolOutcome::Commit(UNDO_LABEL, paint_dabs(context, &click_dabs()))
                })
            }
            (ToolInput::Press(ToolButton::Left), None, None) => {
                ToolOutcome::Preview(paint_dabs(context, &self.stroke.insert((click_dabs(), position)).0))
            }
            (ToolInput::Move, None, None) if context.is_hovering => {
                ToolOutcome::Preview(paint_dabs(context, &click_dabs()))
            }
            (ToolInput::Move, ..) => ToolOutcome::Clear,
            _ => ToolOutcome::Ignored,
        }
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        let selection = context
            .brush
            .terrain
            .selection
            .as_ref()
            .filter(|_| get_paintable_layer(&context.map, context.selection).is_ok());
        let Some(selection) = selection.filter(|_| context.is_hovering && !paints_whole_tiles(context)) else {
            return context.cursor_overlays(context.brush.footprint(&[context.pointer_cell()]), selection.is_some());
        };
        let (cell, slot) = find_brush_position(context, selection.catalogue.kind);
        vec![ToolOverlay::HandleKind(
            Lattice(context.map.grid).position(cell, slot) + context.current_layer_offset(),
            HandleKind::Point { selected: false },
        )]
    }

    fn is_busy(&self) -> bool {
        self.stroke.is_some()
    }
}
