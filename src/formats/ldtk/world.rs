//! Positions levels on one map.

use euclid::vec2;

use super::{
    scalars::MAX_COORDINATE,
    schema::{Level, World, WorldLayout},
};
use crate::model::{PixelDelta, PixelSize};

/// The gap between the levels of a linear world in LDtk, in pixels. It also separates worlds.
const LEVEL_GAP: i64 = 48;

type WideDelta = euclid::default::Vector2D<i64>;

pub struct LevelPosition<'a> {
    pub level: &'a Level,
    /// The top left corner in the level's world.
    pub in_world: PixelDelta,
    /// The top left corner on the map.
    pub on_map: PixelDelta,
}

#[derive(Debug, thiserror::Error)]
#[error("level {name:?} at ({x}, {y}) is past the limit of {MAX_COORDINATE} pixels from the origin")]
pub struct LevelOutOfRange {
    name: String,
    x: i64,
    y: i64,
}

impl Level {
    pub fn size(&self) -> PixelSize {
        PixelSize::new(self.px_wid.0, self.px_hei.0)
    }
}

fn compute_world_positions(world: &World) -> Vec<WideDelta> {
    let mut next = WideDelta::zero();
    let position_level = |level: &Level| {
        let step = match (world.world_layout, level.world_x) {
            (Some(WorldLayout::LinearVertical), _) => vec2(0, i64::from(level.px_hei.0) + LEVEL_GAP),
            // Before 0.6, a project has no layout and a level has no position.
            (Some(WorldLayout::LinearHorizontal), _) | (None, None) => vec2(i64::from(level.px_wid.0) + LEVEL_GAP, 0),
            (_, x) => return vec2(x.unwrap_or_default().0, level.world_y.0).to_i64(),
        };
        next += step;
        next - step
    };
    world.levels.iter().map(position_level).collect()
}

fn narrow_position(level: &Level, position: WideDelta) -> Result<PixelDelta, LevelOutOfRange> {
    if position.x.abs().max(position.y.abs()) > MAX_COORDINATE.into() {
        return Err(LevelOutOfRange { name: level.identifier.to_string(), x: position.x, y: position.y });
    }
    Ok(position.to_i32().cast_unit())
}

/// The levels of each world, by ascending depth. Each world is below the previous one, moved by a
/// multiple of `grid_size`.
pub fn position_levels(worlds: &[World], grid_size: i32) -> Result<Vec<Vec<LevelPosition<'_>>>, LevelOutOfRange> {
    let (grid_size, mut bottom) = (i64::from(grid_size), None);
    let mut positioned_worlds = Vec::new();
    for world in worlds {
        let positions = compute_world_positions(world);
        let top = positions.iter().map(|position| position.y).min().unwrap_or(0);
        let row_count =
            bottom.map_or(0, |bottom: i64| (bottom + LEVEL_GAP - top + grid_size - 1).div_euclid(grid_size));
        let mut levels = Vec::new();
        for (level, in_world) in world.levels.iter().zip(positions) {
            let on_map = in_world + vec2(0, row_count * grid_size);
            bottom = bottom.max(Some(on_map.y + i64::from(level.px_hei.0)));
            let (in_world, on_map) = (narrow_position(level, in_world)?, narrow_position(level, on_map)?);
            levels.push(LevelPosition { level, in_world, on_map });
        }
        levels.sort_by_key(|position| position.level.world_depth);
        positioned_worlds.push(levels);
    }
    Ok(positioned_worlds)
}
