//! What blocks top-down walking, cell by cell.
//!
//! A walker is at the center of a cell. A shape blocks the cells whose centers it covers, and the steps that would
//! cross its outline.

use std::collections::{VecDeque, hash_map::Entry};

use rustc_hash::FxHashMap;

use super::flag_tree::FlagTree;
use crate::{
    model::{
        Cell, CellDelta, CellPos, CellRect, Flips, Grid, Layer, Map, Object, Outline, Placement, Shape, Value,
        WorldDelta, WorldPos, WorldRect, positions,
    },
    project::{Config, PropertySources, Usage},
};

/// The cells along the outlines of a map's solid shapes. A map with more is not checked, and is walked without walls.
pub const MAX_OUTLINE_CELLS: u64 = 1 << 24;
/// An area of at most this many cells is tested cell by cell, and a larger one is halved.
const MAX_UNDIVIDED_CELLS: i64 = 64;
const REACHED: u8 = 0x40;
/// The lower bits of a cell's flags block the steps to its neighbours, in `Grid::neighbors` order.
const FILLED: u8 = 0x80;

enum Obstacle {
    WholeCell,
    Shapes(Vec<Outline>),
}

/// A map, and the configuration that defines what is solid in it.
pub struct Obstacles<'a> {
    pub map: &'a Map,
    pub config: &'a Config,
}

pub(in crate::project) fn get_object_outline(map: &Map, object: &Object, offset: WorldDelta) -> Option<Outline> {
    let placement = Placement::new(map, object);
    let mut outline = placement.outline(object);
    outline.points.iter_mut().for_each(|point| *point += offset);
    (placement.rect.min != placement.rect.max && !matches!(object.shape(), Shape::Text(_))).then_some(outline)
}

impl Obstacles<'_> {
    /// Each layer with its offset, and whether everything on it is solid.
    fn list_layers(&self) -> Vec<(&Layer, WorldDelta, bool)> {
        let mut solid_depth = None;
        let layers = self.map.layers_with_state().map(|(layer, effective_state)| {
            let is_named = self.config.settings().solid.layers.contains(&layer.name);
            solid_depth = solid_depth
                .filter(|depth| *depth < effective_state.depth)
                .or(is_named.then_some(effective_state.depth));
            (&**layer, effective_state.offset, solid_depth.is_some())
        });
        layers.collect()
    }

    /// The shapes on a solid layer, except exits and spawns.
    fn list_solid_shapes(&self, layer: &Layer, offset: WorldDelta) -> Vec<Outline> {
        let is_link = |class| {
            self.config.settings().links.iter().any(|rule| rule.class == class || rule.spawn_class() == Some(class))
        };
        let objects = layer.objects().iter().filter(|object| !is_link(self.map.object_class(object)));
        objects.filter_map(|object| get_object_outline(self.map, object, offset)).collect()
    }

    /// The obstacle that the tile forms when its box has its bottom left at `anchor`.
    fn get_tile_obstacle(&self, cell: Cell, anchor: WorldPos) -> Option<Obstacle> {
        let (solid, tile) = (&self.config.settings().solid, self.map.tile(cell)?);
        let data = tile.data()?;
        let sources = PropertySources::new(Usage::Tile, &data.class, &data.properties);
        let find_property = |name: &String| sources.find_value(&self.config.types, name);
        let is_true = |value: &Value| {
            matches!(value, Value::Bool(true) | Value::Int(1))
                || matches!(value, Value::String(text) if text == "true" || text == "1")
        };
        if solid.property.as_ref().and_then(find_property).is_some_and(|typed| is_true(&typed.value)) {
            return Some(Obstacle::WholeCell);
        }
        let shapes = data.collision.as_ref().filter(|_| solid.shapes)?;
        let is_transposed = tile.flips.contains(Flips::DIAGONAL);
        let size = tile.map_tileset.tileset.tile_image_size(tile.id).to_f64().to_vector();
        let size = if is_transposed { size.yx() } else { size };
        let corner = anchor + tile.map_tileset.tileset.offset.to_f64().cast_unit() - WorldDelta::new(0.0, size.y);
        let transform = |point: WorldPos| {
            let point = if is_transposed { point.yx() } else { point };
            let mirror = |flag, coordinate: f64, side: f64| {
                if tile.flips.contains(flag) { side - coordinate } else { coordinate }
            };
            corner
                + WorldDelta::new(mirror(Flips::HORIZONTAL, point.x, size.x), mirror(Flips::VERTICAL, point.y, size.y))
        };
        let orthogonal_map = Map::new(Grid::orthogonal(self.map.grid.size, self.map.grid.tile_size));
        let outlines =
            shapes.objects().iter().filter_map(|shape| get_object_outline(&orthogonal_map, shape, WorldDelta::zero()));
        Some(Obstacle::Shapes(
            outlines
                .map(|outline| Outline { points: outline.points.into_iter().map(transform).collect(), ..outline })
                .collect(),
        ))
    }

    /// A test for whether a point is inside a wall: exactly, not by cells. A point on a wall's edge is not inside it.
    pub fn build_enclosure_test(&self) -> impl Fn(WorldPos) -> bool {
        let layers = self.list_layers();
        let solid_layers = layers.iter().filter(|(.., is_solid)| *is_solid);
        let shapes = solid_layers.flat_map(|(layer, offset, _)| self.list_solid_shapes(layer, *offset));
        let shapes: Vec<_> = shapes.map(|shape| (WorldRect::from_points(&shape.points), shape)).collect();
        let is_in_tile = move |point: WorldPos| {
            layers.iter().any(|&(layer, offset, is_solid)| {
                let Some(tiles) = layer.tiles() else { return false };
                let position = self.map.grid.cell_at(point - offset);
                match tiles.cells.get(position - tiles.shift) {
                    cell if is_solid => !cell.is_empty(),
                    cell => match self.get_tile_obstacle(cell, self.map.grid.cell_anchor(position) + offset) {
                        None => false,
                        Some(Obstacle::WholeCell) => true,
                        Some(Obstacle::Shapes(shapes)) => shapes.iter().any(|shape| shape.contains(point)),
                    },
                }
            })
        };
        move |point| {
            let is_in_shape =
                |point| shapes.iter().any(|(bounds, shape)| bounds.contains(point) && shape.contains(point));
            let offsets = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(WorldDelta::from);
            offsets.into_iter().all(|offset| is_in_tile(point + offset) || is_in_shape(point + offset))
        }
    }
}

fn crosses_outline(outline: &Outline, from: WorldPos, to: WorldPos) -> bool {
    let straddles = |a: WorldPos, b: WorldPos, c: WorldPos, d: WorldPos| {
        ((b - a).cross(c - a) > 0.0) != ((b - a).cross(d - a) > 0.0)
    };
    outline.segments().any(|(a, b)| straddles(a, b, from, to) && straddles(from, to, a, b))
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum WallsError {
    #[error("it has no cells")]
    NoCells,
    #[error("the number of cells along the outlines of its solid shapes is past the limit of {MAX_OUTLINE_CELLS}")]
    OutlineLimit,
}

/// Converts shapes to cell flags, at a cost proportional to the length of their outlines.
struct Rasterizer {
    grid: Grid,
    remaining_cells: u64,
}

impl Rasterizer {
    fn count_cells(&mut self, cell_count: u64) -> Result<(), WallsError> {
        self.remaining_cells = self.remaining_cells.checked_sub(cell_count).ok_or(WallsError::OutlineLimit)?;
        Ok(())
    }

    /// Calls `emit` with the flags that `shape` gives the cells of `limit`.
    fn rasterize(
        &mut self,
        shape: &Outline,
        limit: CellRect,
        mut emit: impl FnMut(CellRect, u8),
    ) -> Result<(), WallsError> {
        let grid = self.grid;
        let margin = grid.world_tile_size() * 1.5;
        let world_limit = grid.rect_bounds(limit).inflate(margin.width, margin.height);
        let clamp = |point: &WorldPos| point.clamp(world_limit.min, world_limit.max);
        let nearby = grid.cells_intersecting(WorldRect::from_points(shape.points.iter().map(clamp))).inflate(1, 1);
        let mut pending = Vec::from_iter(nearby.intersection(&limit));
        while let Some(area) = pending.pop() {
            let cell_count = area.size().to_i64().area();
            if cell_count <= MAX_UNDIVIDED_CELLS {
                self.count_cells(cell_count as u64)?;
                for cell in positions(area) {
                    let center = grid.cell_center(cell);
                    let blocked_steps = grid
                        .neighbors(cell)
                        .enumerate()
                        .filter(|(_, next)| crosses_outline(shape, center, grid.cell_center(*next)));
                    let flags = if shape.contains(center) {
                        FILLED
                    } else {
                        blocked_steps.fold(0, |flags, (direction, _)| flags | 1 << direction)
                    };
                    if flags != 0 {
                        emit(CellRect::new(cell, cell + CellDelta::one()), flags);
                    }
                }
            } else if shape.segments().any(|segment| intersects(segment, grid.rect_bounds(area.inflate(1, 1)))) {
                let (mut first, mut second) = (area, area);
                if area.width() > area.height() {
                    first.max.x = find_aligned_split(area.x_range(), limit.min.x);
                    second.min.x = first.max.x;
                } else {
                    first.max.y = find_aligned_split(area.y_range(), limit.min.y);
                    second.min.y = first.max.y;
                }
                pending.extend([first, second]);
            } else if shape.contains(grid.cell_center(area.min)) {
                emit(area, FILLED);
            }
        }
        Ok(())
    }
}

/// The coordinate inside `range` whose distance from `origin` is divisible by the highest power of two. Areas that are
/// split there are whole squares of a `FlagTree`. `range` has at least two coordinates, none below `origin`.
fn find_aligned_split(range: std::ops::Range<i32>, origin: i32) -> i32 {
    let (first, last) = (range.start - origin, range.end - 1 - origin);
    let shift = (first ^ last).ilog2();
    origin + (last >> shift << shift)
}

fn intersects((from, to): (WorldPos, WorldPos), area: WorldRect) -> bool {
    let sides = crate::model::corners(area).map(|corner| (to - from).cross(corner - from));
    WorldRect::from_points([from, to]).inflate(1.0, 1.0).intersects(&area)
        && sides.iter().any(|side| *side >= 0.0)
        && sides.iter().any(|side| *side <= 0.0)
}

#[derive(Clone)]
pub struct Walls {
    grid: Grid,
    flags: FlagTree,
}

impl Walls {
    pub fn new(obstacles: &Obstacles) -> Result<Self, WallsError> {
        let (grid, bounds) = (obstacles.map.grid, obstacles.map.cell_bounds());
        let mut walls = Self { grid, flags: FlagTree::new(bounds).ok_or(WallsError::NoCells)? };
        let mut rasterizer = Rasterizer { grid, remaining_cells: MAX_OUTLINE_CELLS };
        let solid = &obstacles.config.settings().solid;
        for (layer, offset, is_solid) in obstacles.list_layers() {
            for shape in if is_solid { obstacles.list_solid_shapes(layer, offset) } else { Vec::new() } {
                rasterizer.rasterize(&shape, bounds, |area, flags| walls.add_flags(area, flags))?;
            }
            let Some(tiles) = layer.tiles().filter(|_| is_solid || solid.shapes || solid.property.is_some()) else {
                continue;
            };
            // A tile yields the same flags at every position, except that odd and even lines of a staggered grid
            // differ.
            let mut flag_cache: FxHashMap<(Cell, CellPos), Vec<(CellRect, u8)>> = FxHashMap::default();
            let parity_mask = i32::from(grid.is_staggered());
            tiles.cells.tiles().try_for_each(|(position, cell)| {
                let position = position + tiles.shift;
                let reference_cell = CellPos::new(position.x & parity_mask, position.y & parity_mask);
                let cell_flags = match flag_cache.entry((cell, reference_cell)) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let cell_flags = entry.insert(Vec::new());
                        let anchor = grid.cell_anchor(reference_cell) + offset;
                        match if is_solid {
                            Some(Obstacle::WholeCell)
                        } else {
                            obstacles.get_tile_obstacle(cell, anchor)
                        } {
                            None => {}
                            Some(Obstacle::WholeCell) => {
                                let filled = grid.cell_at(grid.cell_center(reference_cell) + offset);
                                cell_flags.push((CellRect::new(filled, filled + CellDelta::one()), FILLED));
                            }
                            Some(Obstacle::Shapes(shapes)) => {
                                let limit = CellRect::zero().inflate(bounds.width(), bounds.height());
                                for shape in &shapes {
                                    rasterizer.rasterize(shape, limit, |area, flags| cell_flags.push((area, flags)))?;
                                }
                            }
                        }
                        cell_flags
                    }
                };
                rasterizer.count_cells((cell_flags.len() as u64).saturating_sub(MAX_UNDIVIDED_CELLS as u64))?;
                cell_flags
                    .iter()
                    .for_each(|(area, flags)| walls.add_flags(area.translate(position - reference_cell), *flags));
                Ok(())
            })?;
        }
        Ok(walls)
    }

    fn add_flags(&mut self, area: CellRect, flags: u8) {
        if area.size().to_vector() == CellDelta::one() {
            self.flags.add_to_cell(area.min, flags);
        } else {
            self.flags.add_to_area(area, flags);
        }
    }

    /// False outside the map.
    pub fn is_walkable(&self, cell: CellPos) -> bool {
        self.flags.get(cell).is_some_and(|flags| flags & FILLED == 0)
    }

    /// The neighbours whose step no outline blocks. A step out of a wall is never blocked.
    fn list_unblocked_steps(&self, cell: CellPos) -> impl Iterator<Item = CellPos> + use<> {
        let flags = self.flags.get(cell).filter(|flags| flags & FILLED == 0).unwrap_or(0);
        self.grid
            .neighbors(cell)
            .enumerate()
            .filter(move |(direction, _)| flags & 1 << direction == 0)
            .map(|(_, next)| next)
    }

    /// The neighbours that can be stepped to.
    pub fn list_steps(&self, cell: CellPos) -> impl Iterator<Item = CellPos> + use<'_> {
        self.list_unblocked_steps(cell).filter(|next| self.is_walkable(*next))
    }

    /// The cells that can be stepped to from `block`, which has no flags. One cell represents each adjacent block.
    fn list_steps_from_block(&self, block: CellRect) -> Vec<CellPos> {
        let (ring, mut steps) = (block.inflate(1, 1), Vec::new());
        let (right, down) = (CellDelta::new(1, 0), CellDelta::new(0, 1));
        let sides = [
            (ring.min, right),
            (ring.min, down),
            (CellPos::new(ring.min.x, block.max.y), right),
            (CellPos::new(block.max.x, ring.min.y), down),
        ];
        for (mut cell, direction) in sides {
            while ring.contains(cell) {
                let is_corner = !ring.inflate(-direction.x, -direction.y).contains(cell);
                let adjacent_block = self.flags.find_uniform_block(cell).filter(|_| !is_corner);
                if adjacent_block.is_some() || self.grid.neighbors(cell).any(|next| block.contains(next)) {
                    steps.push(cell);
                }
                let skipped = match adjacent_block {
                    _ if is_corner => 1,
                    Some(adjacent) => (adjacent.max - cell).dot(direction),
                    None if self.flags.bounds().contains(cell) => 1,
                    None => break,
                };
                // The last corner is not skipped.
                cell += direction * skipped.min((block.max - cell).dot(direction)).max(1);
            }
        }
        steps
    }

    /// A test for the cells that can be walked to from `starts`.
    pub fn build_reachability_test(&self, starts: Vec<CellPos>) -> impl Fn(CellPos) -> bool + use<> {
        let (mut reached, mut pending) = (self.flags.clone(), VecDeque::new());
        let mut visit = |cell: CellPos, blocking_flags: u8, pending: &mut VecDeque<CellPos>| {
            let Some(flags) = reached.get(cell).filter(|flags| flags & (REACHED | blocking_flags) == 0) else { return };
            match self.flags.find_uniform_block(cell).filter(|_| flags == 0) {
                Some(block) => reached.add_to_area(block, REACHED),
                None => reached.add_to_cell(cell, REACHED),
            }
            pending.push_back(cell);
        };
        for start in starts {
            // A start outside the map may be next to a cell inside it.
            pending.extend(self.flags.get(start).is_none().then_some(start));
            visit(start, 0, &mut pending);
        }
        while let Some(cell) = pending.pop_front() {
            let block = self.flags.find_uniform_block(cell).filter(|_| self.is_walkable(cell));
            match block.and_then(|block| block.intersection(&self.flags.bounds())) {
                Some(block) => {
                    self.list_steps_from_block(block).into_iter().for_each(|next| visit(next, FILLED, &mut pending))
                }
                None => self.list_unblocked_steps(cell).for_each(|next| visit(next, FILLED, &mut pending)),
            }
        }
        move |cell| reached.get(cell).is_some_and(|flags| flags & REACHED != 0)
    }

    /// Searches within 8 cells of `target`.
    pub fn find_nearest_walkable(&self, target: CellPos) -> Option<CellPos> {
        let nearby = positions(CellRect::new(target, target).inflate(8, 8)).filter(|cell| self.is_walkable(*cell));
        nearby.min_by_key(|cell| (*cell - target).square_length())
    }
}
