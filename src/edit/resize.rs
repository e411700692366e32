//! Resizes a map and offsets its contents.

use super::{objects, rules::live};
use crate::model::{
    Cell, CellDelta, CellGrid, CellPos, CellRect, CellSize, LayerKind, Map, Placement, StaggerAxis, StaggerIndex,
    limits,
};

/// Returns the part of `cells` inside `clip_rect`, translated by `delta`.
fn translate_cells(cells: &CellGrid, clip_rect: CellRect, delta: CellDelta) -> CellGrid {
    let mut moved = CellGrid::default();
    for part in cells.chunk_rects().filter_map(|chunk| chunk.intersection(&clip_rect)) {
        moved.write_rect(part.translate(delta), &cells.read_rect(part));
    }
    moved
}

/// Resizes the map to `size`, with the old top left cell at `offset`.
pub fn resize(map: &mut Map, size: CellSize, offset: CellDelta, drop_objects_outside: bool) {
    let old_grid = map.grid;
    map.grid.size = size;
    // Rows keep their stagger, so the map renders the same.
    if old_grid.is_staggered() && (if old_grid.stagger_axis == StaggerAxis::X { offset.x } else { offset.y }) & 1 == 1 {
        map.grid.stagger_index =
            if old_grid.stagger_index == StaggerIndex::Odd { StaggerIndex::Even } else { StaggerIndex::Odd };
    }
    let (grid, reference_cell) = (map.grid, CellPos::zero());
    let world_shift = grid.cell_center(reference_cell + offset) - old_grid.cell_center(reference_cell);
    let object_shift = objects::round_delta(
        grid.to_object(grid.cell_center(reference_cell + offset))
            - old_grid.to_object(old_grid.cell_center(reference_cell)),
    );
    let unbounded_rect = CellRect::zero().inflate(i32::MAX / 2, i32::MAX / 2);
    map.edit_layers(|layer| match &mut layer.kind {
        LayerKind::Tiles(tiles) => {
            let delta = offset + std::mem::take(&mut tiles.shift);
            tiles.cells = translate_cells(
                &tiles.cells,
                if grid.infinite { unbounded_rect } else { CellRect::from_size(size).translate(-delta) },
                delta,
            );
            tiles.size = size;
        }
        LayerKind::Image(_) => layer.offset += world_shift,
        _ => {}
    });
    for layer in map.all_layers().map(|layer| layer.key).collect::<Vec<_>>() {
        live::move_overrides(map, layer, |position| {
            Some(position + offset).filter(|position| grid.infinite || CellRect::from_size(size).contains(*position))
        });
    }
    map.edit_objects(|_| object_shift != Default::default(), |object| objects::translate_by(object, object_shift));
    if drop_objects_outside {
        let (resized, area) = (map.clone(), grid.rect_bounds(CellRect::from_size(size)));
        objects::remove(map, |object| !Placement::new(&resized, object).outline(object).intersects(area));
    }
}

pub fn crop(map: &mut Map, rect: CellRect) {
    resize(map, rect.size(), -rect.min.to_vector(), false);
}

/// Returns the bounding box of all tiles.
pub fn compute_tile_bounds(map: &Map) -> Option<CellRect> {
    let layers = map.all_layers().filter_map(|layer| layer.tiles());
    layers.filter_map(|tiles| Some(tiles.cells.bounds()?.translate(tiles.shift))).reduce(|a, b| a.union(&b))
}

/// Whether a finite map of this size is within the limits.
pub fn is_size_allowed(size: CellSize, tile_layer_count: usize) -> bool {
    let cell_count = size.max(CellSize::zero()).cast::<u64>().area();
    size.width.max(size.height) <= limits::MAX_MAP_SIDE
        && cell_count <= limits::MAX_LAYER_CELLS
        && cell_count * tile_layer_count as u64 <= limits::MAX_MAP_CELLS
}

/// Returns the bounds that the map would have if it were finite, or `None` if they exceed the limits.
pub fn compute_finite_bounds(map: &Map) -> Option<CellRect> {
    let declared_bounds = CellRect::from_size(map.grid.size.max(CellSize::splat(1)));
    let bounds = compute_tile_bounds(map).map_or(declared_bounds, |tile_bounds| tile_bounds.union(&declared_bounds));
    is_size_allowed(bounds.size(), map.all_layers().filter_map(|layer| layer.tiles()).count()).then_some(bounds)
}

/// A map that becomes finite grows to contain all its tiles.
pub fn set_infinite(map: &mut Map, infinite: bool) {
    if map.grid.infinite && !infinite {
        let Some(bounds) = compute_finite_bounds(map) else { return };
        crop(map, bounds);
    }
    map.grid.infinite = infinite;
}

/// Moves the contents of `selection`, or with `None` everything, on the given layers. Tiles that leave the area wrap
/// or are dropped. An object's center decides whether it is in `selection` and whether it wraps.
pub fn offset(
    map: &mut Map,
    layers: &[crate::model::LayerKey],
    selection: Option<CellRect>,
    delta: CellDelta,
    wrap: euclid::BoolVector2D,
) {
    let (original_map, grid, area) = (map.clone(), map.grid, selection.unwrap_or_else(|| map.cell_bounds()));
    let move_cell = |position: CellPos| {
        let local_offset = position + delta - area.min;
        let wrapped_offset = CellDelta::new(
            local_offset.x.rem_euclid(area.width().max(1)),
            local_offset.y.rem_euclid(area.height().max(1)),
        );
        area.min + wrap.select_vector(wrapped_offset, local_offset)
    };
    let unbounded = grid.infinite && !wrap.any();
    for layer in layers {
        live::move_overrides(map, *layer, |position| {
            if area.contains(position) {
                Some(move_cell(position)).filter(|position| unbounded || area.contains(*position))
            } else {
                Some(position)
            }
        });
    }
    map.edit_layers(|layer| match &mut layer.kind {
        _ if !layers.contains(&layer.key) || layer.locked => {}
        LayerKind::Tiles(tiles) => {
            let old_cells = tiles.cells.clone();
            let tiles_in_area = || {
                old_cells
                    .tiles()
                    .map(|(position, cell)| (position + tiles.shift, cell))
                    .filter(|(position, _)| area.contains(*position))
            };
            let moved: Vec<_> = tiles_in_area()
                .map(|(position, _)| (position, Cell::EMPTY))
                .chain(tiles_in_area().map(|(position, cell)| (move_cell(position), cell)))
                .collect();
            moved
                .into_iter()
                .filter(|(position, _)| unbounded || area.contains(*position))
                .for_each(|(position, cell)| tiles.cells.set(position - tiles.shift, cell));
        }
        LayerKind::Objects(object_layer) => {
            let coordinate_limits = CellRect::zero().inflate(limits::MAX_CELL_COORDINATE, limits::MAX_CELL_COORDINATE);
            for object in object_layer.objects_mut() {
                let cell = grid
                    .cell_at(Placement::new(&original_map, object).bounds().center())
                    .clamp(coordinate_limits.min, coordinate_limits.max);
                if selection.is_none_or(|selection| selection.contains(cell)) {
                    let delta =
                        grid.to_object(grid.cell_center(move_cell(cell))) - grid.to_object(grid.cell_center(cell));
                    objects::translate_by(std::sync::Arc::make_mut(object), delta);
                }
            }
        }
        LayerKind::Image(_) if selection.is_none() => {
            layer.offset += grid.cell_center(area.min + delta) - grid.cell_center(area.min)
        }
        _ => {}
    });
}
