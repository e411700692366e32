//! The cells that objects and rules cover.

use rustc_hash::FxHashSet;

use crate::{
    edit::Region,
    model::{CellPos, CellRect, CellSize, Map, Object, Placement, cells_spanning, limits, positions},
};

/// The fraction of a cell that is ignored at each edge, to absorb rounding in stored coordinates.
const EDGE_TOLERANCE: f64 = 1e-6;

/// The cells that an object touches; at least one. As in Tiled, rotation is ignored, and a polygon
/// or polyline counts as a point at its position.
pub(super) fn compute_object_cells(map: &Map, object: &Object) -> CellRect {
    let is_path = !object.is_tile() && object.shape().points().is_some();
    let local = if is_path { Default::default() } else { Placement::new(map, object).rect.cast_unit() };
    let step = map.grid.object_cell_size();
    let exact = local.translate(object.position.to_vector()).scale(1.0 / step.width, 1.0 / step.height);
    let max_coordinate = f64::from(limits::MAX_CELL_COORDINATE);
    let min = exact
        .min
        .map(|value| (value + EDGE_TOLERANCE).floor().clamp(-max_coordinate, max_coordinate) as i32)
        .cast_unit();
    let max = exact
        .max
        .map(|value| (value - EDGE_TOLERANCE).ceil().clamp(-max_coordinate, max_coordinate) as i32)
        .cast_unit();
    CellRect::new(min, max.max(min + CellSize::splat(1)))
}

pub(super) fn overlaps(region: &Region, rect: CellRect) -> bool {
    region.runs_in(rect.y_range()).any(|(_, run)| run.start < rect.max.x && rect.min.x < run.end)
}

pub(super) fn add_rect(region: &mut Region, rect: CellRect) {
    for y in rect.y_range() {
        region.add_run(y, rect.x_range());
    }
}

/// Returns the 8-connected components of `region`, sorted by top edge and then left edge.
pub(super) fn find_connected_components(region: &Region) -> Vec<Region> {
    let mut unvisited: FxHashSet<CellPos> = region.cells().collect();
    let mut components = Vec::new();
    for start in region.cells() {
        let (mut component, mut stack) = (Region::default(), Vec::from_iter(unvisited.take(&start)));
        while let Some(position) = stack.pop() {
            component.add_run(position.y, position.x..position.x + 1);
            stack.extend(
                positions(cells_spanning(position, position).inflate(1, 1))
                    .filter(|neighbor| unvisited.remove(neighbor)),
            );
        }
        components.extend((!component.is_empty()).then_some(component));
    }
    components.sort_by_cached_key(|component| component.bounds().min.yx().to_tuple());
    components
}
