//! The editor state that a tool can access, and helpers shared by several tools.

use std::sync::Arc;

use super::{Modifiers, ToolButton, ToolInput, ToolOutcome, ToolOverlay};
use crate::{
    edit::{
        Region, Stamp, layers,
        objects::{round_coordinate, round_point},
        paint::{self, Target},
    },
    editor::{Brush, Preferences, SelectionState, Snap, View, commands::MemberResolver},
    model::{
        CellPos, CellRect, EffectiveLayerState, Grid, LayerKey, LayerKind, Map, ObjectLayer, ObjectPos, WorldDelta,
        WorldPos, cells_spanning,
    },
    render::compute_parallax_offset,
};

const FINE_GRID_STEPS: f64 = 4.0;
/// A press that moves less than this many points is a click.
const DRAG_THRESHOLD: f64 = 4.0;

pub struct ToolContext<'a> {
    pub map: Arc<Map>,
    pub selection: &'a mut SelectionState,
    pub brush: &'a mut Brush,
    pub view: &'a View,
    pub preferences: &'a Preferences,
    pub prefab: Option<&'a Map>,
    pub member_resolver: MemberResolver,
    /// The pointer position, or its last position on the canvas.
    pub pointer: WorldPos,
    pub is_hovering: bool,
    pub modifiers: Modifiers,
}

fn check_layer_state(effective_state: EffectiveLayerState) -> Option<&'static str> {
    match (effective_state.locked, effective_state.visible) {
        (true, _) => Some("This layer is locked. Unlock it in the Layers panel to edit it."),
        (_, false) => Some("This layer is hidden. Show it in the Layers panel to edit it."),
        _ => None,
    }
}

/// Returns the current layer, or the reason why it cannot be painted on.
pub fn get_paintable_layer(map: &Map, selection: &SelectionState) -> Result<LayerKey, &'static str> {
    let layer = selection.layer().filter(|key| map.layer(*key).is_some_and(|layer| layer.tiles().is_some()));
    let layer = layer.ok_or("Tiles go on a tile layer. Pick or add one in the Layers panel.")?;
    map.effective_layer_state(layer).and_then(check_layer_state).map_or(Ok(layer), Err)
}

fn current_object_layer(map: &Map, selection: &SelectionState) -> Option<LayerKey> {
    selection.layer().filter(|key| map.layer(*key).is_some_and(|layer| layer.object_layer().is_some()))
}

pub fn check_object_layer(map: &Map, selection: &SelectionState) -> Option<&'static str> {
    check_layer_state(map.effective_layer_state(current_object_layer(map, selection)?)?)
}

/// The layer for a new object: the current layer, else the top editable object layer, else a new one.
pub fn find_or_add_object_layer(map: &mut Map, selection: &SelectionState) -> LayerKey {
    let top_editable_layer = || {
        map.layers_with_state()
            .filter(|(layer, effective_state)| {
                layer.object_layer().is_some() && check_layer_state(*effective_state).is_none()
            })
            .last()
    };
    let existing = current_object_layer(map, selection).or_else(|| top_editable_layer().map(|(layer, _)| layer.key));
    existing.unwrap_or_else(|| layers::add(map, "Objects", LayerKind::Objects(ObjectLayer::default()), None))
}

pub fn snap_position(grid: &Grid, snap: Snap, position: ObjectPos) -> ObjectPos {
    let step = match snap {
        Snap::Nothing => return round_point(position),
        Snap::Pixels => euclid::Size2D::splat(1.0),
        Snap::FineGrid => grid.object_cell_size() / FINE_GRID_STEPS,
        Snap::Grid => grid.object_cell_size(),
    };
    ObjectPos::new(
        round_coordinate((position.x / step.width).round() * step.width),
        round_coordinate((position.y / step.height).round() * step.height),
    )
}

impl ToolContext<'_> {
    /// A copy of the map to change.
    pub fn clone_map(&self) -> Map {
        Map::clone(&self.map)
    }

    /// The offset at which a layer is drawn, including parallax.
    pub fn layer_offset(&self, layer: &EffectiveLayerState) -> WorldDelta {
        compute_parallax_offset(&self.map, layer, self.preferences.parallax.then_some(self.view.center))
    }

    pub fn current_layer_offset(&self) -> WorldDelta {
        self.selection
            .layer()
            .and_then(|layer| self.map.effective_layer_state(layer))
            .map(|layer| self.layer_offset(&layer))
            .unwrap_or_default()
    }

    /// The cell under the pointer, on the current layer.
    pub fn pointer_cell(&self) -> CellPos {
        self.map.grid.cell_at(self.pointer - self.current_layer_offset())
    }

    /// The pointer position in the current layer's object coordinates.
    pub fn pointer_object_position(&self) -> ObjectPos {
        self.map.grid.to_object(self.pointer - self.current_layer_offset())
    }

    /// The snap preference. Ctrl toggles grid snapping, and Ctrl+Shift fine grid snapping.
    pub fn snap_mode(&self) -> Snap {
        match (self.modifiers.ctrl, self.modifiers.shift, self.preferences.snap) {
            (false, _, preferred) => preferred,
            (true, true, Snap::FineGrid) | (true, false, Snap::Grid | Snap::FineGrid) => Snap::Pixels,
            (true, true, _) => Snap::FineGrid,
            (true, false, _) => Snap::Grid,
        }
    }

    pub fn snapped_pointer_position(&self) -> ObjectPos {
        snap_position(&self.map.grid, self.snap_mode(), self.pointer_object_position())
    }

    pub fn has_dragged_from(&self, start: WorldPos) -> bool {
        self.pointer.distance_to(start) > self.view.world_length(DRAG_THRESHOLD)
    }

    /// Returns the brush's target, or the reason why it cannot paint.
    pub fn paint_target(&self) -> Result<Target<'_>, &'static str> {
        let layer = get_paintable_layer(&self.map, self.selection)?;
        self.brush.unusable_reason().map_or(Ok(Target { layer, mask: self.selection.mask() }), Err)
    }

    /// The bounds of a fill or search: the map, or the used and visible part of an infinite map.
    pub fn search_bounds(&self) -> CellRect {
        if !self.map.grid.infinite {
            return self.map.cell_bounds();
        }
        const MARGIN: i32 = 2048;
        let (position, used_bounds) = (self.pointer_cell(), self.map.cell_bounds());
        let in_view =
            self.map.grid.cells_intersecting(self.view.visible_rect().translate(-self.current_layer_offset()));
        let bounds = if used_bounds.contains(position) { used_bounds } else { used_bounds.union(&in_view) };
        bounds.intersection_unchecked(&cells_spanning(position, position).inflate(MARGIN, MARGIN))
    }

    /// Highlights `cells`, in the warning colour if `is_valid` is false.
    pub fn cursor_overlays(&self, cells: Region, is_valid: bool) -> Vec<ToolOverlay> {
        let overlay = if is_valid { ToolOverlay::Cells } else { ToolOverlay::WarningCells };
        self.is_hovering.then(|| overlay(Arc::new(cells))).into_iter().collect()
    }
}

/// The right-drag that the painting tools share: it copies tiles from the map into the stamp.
#[derive(Default)]
pub struct StampCapture {
    anchor: Option<CellPos>,
}

impl StampCapture {
    pub fn is_active(&self) -> bool {
        self.anchor.is_some()
    }

    pub fn overlays(&self, context: &ToolContext) -> Option<Vec<ToolOverlay>> {
        self.anchor.map(|anchor| {
            vec![ToolOverlay::Cells(Arc::new(Region::rect(cells_spanning(anchor, context.pointer_cell()))))]
        })
    }

    /// Returns `None` if the tool itself should handle `input`.
    pub fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> Option<ToolOutcome> {
        match (input, self.anchor) {
            (ToolInput::Press(ToolButton::Right), None) if context.modifiers.ctrl || context.modifiers.alt => {
                Some(pick_topmost(context))
            }
            (ToolInput::Press(ToolButton::Right), None) => {
                self.anchor = Some(context.pointer_cell());
                Some(ToolOutcome::Clear)
            }
            (ToolInput::Release(ToolButton::Right), Some(anchor)) => {
                self.anchor = None;
                let region = Region::rect(cells_spanning(anchor, context.pointer_cell()));
                capture_stamp(context, &context.selection.layers.clone(), &region);
                let mut map = context.clone_map();
                context
                    .selection
                    .layers
                    .iter()
                    .filter(|_| context.modifiers.shift)
                    .for_each(|layer| paint::erase(&mut map, Target::unmasked(*layer), &region));
                Some(ToolOutcome::Commit("Cut", map))
            }
            (_, Some(_)) => Some(ToolOutcome::Unchanged),
            _ => None,
        }
    }
}

/// Captures `region` as the stamp, and selects its tiles in the palette.
fn capture_stamp(context: &mut ToolContext, layers: &[LayerKey], region: &Region) {
    const MAX_PALETTE_TILES: usize = 256;
    let stamp = Stamp::capture(&context.map, layers, region);
    if let Some(first) = stamp.tiles().next() {
        let mut tiles: Vec<_> = stamp
            .tiles()
            .take(MAX_PALETTE_TILES)
            .filter(|tile| tile.map_tileset.key == first.map_tileset.key)
            .map(|tile| tile.id)
            .collect();
        tiles.sort_unstable();
        tiles.dedup();
        (context.selection.tileset, context.selection.tiles) = (Some(first.map_tileset.key), tiles);
    }
    context.brush.set_stamp(stamp);
}

/// Ctrl makes the layer of the topmost tile under the pointer current; Alt makes that tile the stamp.
fn pick_topmost(context: &mut ToolContext) -> ToolOutcome {
    let visible = context.map.layers_with_state().filter(|(_, effective_state)| effective_state.visible);
    let layer_cells = visible.map(|(layer, effective_state)| {
        (layer, context.map.grid.cell_at(context.pointer - context.layer_offset(&effective_state)))
    });
    let topmost = layer_cells
        .filter(|(layer, position)| {
            layer.tiles().is_some_and(|tiles| !tiles.cells.get(*position - tiles.shift).is_empty())
        })
        .last();
    if let Some((layer, position)) = topmost.map(|(layer, position)| (layer.key, position)) {
        if context.modifiers.ctrl {
            context.selection.select_layers([layer]);
        }
        if context.modifiers.alt {
            capture_stamp(context, &[layer], &Region::rect(cells_spanning(position, position)));
        }
    }
    ToolOutcome::Clear
}

/// The rectangle from `anchor` to `to`, optionally square or centred on `anchor`.
pub(super) fn compute_drag_rect(anchor: CellPos, to: CellPos, square: bool, from_center: bool) -> CellRect {
    let mut span = to - anchor;
    if square {
        let side = span.x.abs().max(span.y.abs());
        span = euclid::vec2(if span.x < 0 { -side } else { side }, if span.y < 0 { -side } else { side });
    }
    cells_spanning(if from_center { anchor - span } else { anchor }, anchor + span)
}
