//! The cells that an exit covers.

use super::{exits::iter_objects_with_offsets, walls::get_object_outline};
use crate::{
    model::{CellPos, CellRect, Grid, Map, Object, Orientation, Outline, Placement, WorldDelta, WorldRect, positions},
    project::{Exit, ObjectLocation},
};

/// The cells that an object covers, in the map or just outside it.
pub struct Footprint {
    grid: Grid,
    center: CellPos,
    /// Contains every other cell that `shape` may touch.
    area: CellRect,
    shape: Option<Outline>,
}

impl Footprint {
    /// `offset` is that of the object's layer.
    pub fn new(map: &Map, object: &Object, offset: WorldDelta) -> Self {
        let (grid, bounds) = (map.grid, Placement::new(map, object).bounds().translate(offset));
        let (center, shape) = (grid.cell_at(bounds.center()), get_object_outline(map, object, offset));
        let limit = if grid.infinite {
            CellRect::new(center, center).inflate(512, 512)
        } else {
            map.cell_bounds().inflate(1, 1)
        };
        let area = grid.cells_intersecting(bounds).intersection(&limit).filter(|_| shape.is_some()).unwrap_or_default();
        Self { grid, center, area, shape }
    }

    /// The footprint of each of `exits`, which are in the order of the map's objects.
    pub fn from_exits(map: &Map, exits: &[Exit]) -> Vec<Self> {
        let mut indexes = exits.iter().map(|exit| exit.location.index).peekable();
        let objects =
            iter_objects_with_offsets(map).filter(|(location, ..)| indexes.next_if_eq(&location.index).is_some());
        objects.map(|(_, object, offset)| Self::new(map, object, offset)).collect()
    }

    pub fn contains(&self, cell: CellPos) -> bool {
        // The boxes of slanted cells overlap, so only their inner parts count.
        let half_extent =
            self.grid.world_tile_size() * if self.grid.orientation == Orientation::Orthogonal { 0.48 } else { 0.2 };
        let center = self.grid.cell_center(cell);
        let inner = WorldRect::new(center, center).inflate(half_extent.width, half_extent.height);
        cell == self.center
            || (self.area.contains(cell) && self.shape.as_ref().is_some_and(|shape| shape.intersects(inner)))
    }

    /// The maximum number of cells that `list_cells` tests.
    pub fn count_candidates(&self) -> i64 {
        self.area.size().to_i64().area()
    }

    pub fn list_cells(&self) -> impl Iterator<Item = CellPos> {
        let outside_center = Some(self.center).filter(|center| !self.area.contains(*center));
        outside_center.into_iter().chain(positions(self.area).filter(|cell| self.contains(*cell)))
    }
}

pub fn list_covered_cells(map: &Map, location: ObjectLocation) -> Vec<CellPos> {
    let Some((layer, object)) = location.find(map) else { return Vec::new() };
    let offset =
        map.effective_layer_state(layer.key).map_or(WorldDelta::zero(), |effective_state| effective_state.offset);
    Footprint::new(map, object, offset).list_cells().collect()
}
