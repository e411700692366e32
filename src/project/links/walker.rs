//! A marker that walks a map as a player would.

use std::sync::Arc;

use super::{
    exits::list_exits,
    footprint::Footprint,
    walls::{Obstacles, Walls},
};
use crate::{
    model::{CellPos, Degrees, Map, WorldDelta, WorldPos},
    project::{Config, Exit},
};

/// Selects the clockwise neighbour when two are equally near the requested direction, as on a diamond grid.
const TIE_BREAK_ANGLE: Degrees = Degrees(40.0);

#[derive(Clone, Debug, PartialEq)]
pub enum StepResult {
    Moved,
    Blocked,
    /// The marker has not moved: the caller follows the exit.
    Entered(Box<Exit>),
}

pub struct Walker {
    map: Arc<Map>,
    walls: Option<Walls>,
    exits: Vec<(Exit, Footprint)>,
    cell: CellPos,
}

impl Walker {
    pub fn new(config: &Config, map: &Arc<Map>, position: WorldPos) -> Self {
        let linked_exits: Vec<Exit> = list_exits(config, map).into_iter().filter(|exit| !exit.is_unlinked()).collect();
        let footprints = Footprint::from_exits(map, &linked_exits);
        Self {
            walls: Walls::new(&Obstacles { map, config }).ok(),
            exits: linked_exits.into_iter().zip(footprints).collect(),
            cell: map.grid.cell_at(position),
            map: Arc::clone(map),
        }
    }

    /// The map from which the walls were computed.
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    pub fn cell(&self) -> CellPos {
        self.cell
    }

    pub fn position(&self) -> WorldPos {
        self.map.grid.cell_center(self.cell)
    }

    pub fn is_blocked(&self, cell: CellPos) -> bool {
        self.walls.as_ref().is_some_and(|walls| !walls.is_walkable(cell))
    }

    /// Moves one cell towards `direction` on the screen. An exit can be entered even if it is inside a wall, and one
    /// that the marker arrived on must be left first.
    pub fn step(&mut self, direction: WorldDelta) -> StepResult {
        let grid = self.map.grid;
        let is_diamond =
            matches!(grid.orientation, crate::model::Orientation::Isometric | crate::model::Orientation::Staggered);
        let angle = if is_diamond { TIE_BREAK_ANGLE.to_angle() } else { TIE_BREAK_ANGLE.to_angle() / 8.0 };
        let biased_direction: WorldDelta = euclid::Rotation2D::new(angle).transform_vector(direction);
        let alignment = |next: &CellPos| {
            (grid.cell_center(*next) - self.position())
                .component_div(grid.world_tile_size().to_vector())
                .normalize()
                .dot(biased_direction)
        };
        let Some(next) = grid.neighbors(self.cell).max_by(|a, b| alignment(a).total_cmp(&alignment(b))) else {
            return StepResult::Blocked;
        };
        let can_step = self.walls.as_ref().is_none_or(|walls| walls.list_steps(self.cell).any(|step| step == next));
        let entered =
            self.exits.iter().find(|(_, footprint)| footprint.contains(next) && !footprint.contains(self.cell));
        match entered {
            Some((exit, _)) => StepResult::Entered(Box::new(exit.clone())),
            None if can_step => {
                self.cell = next;
                StepResult::Moved
            }
            None => StepResult::Blocked,
        }
    }
}
