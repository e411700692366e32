//! Distributes the tiles of one LDtk layer over tile layers, preserving the order of overlapping tiles.
//!
//! A cell holds one tile, and a tile layer has one offset and one opacity. LDtk has no such limits.

use rustc_hash::FxHashSet;

use crate::model::{Cell, CellGrid, CellPos, PixelDelta, PixelPos};

/// Tiles that would need more sublayers become tile objects.
const MAX_SUBLAYERS: usize = 64;
/// Tiles that span more layer cells than this are assumed to overlap, which bounds the search.
const MAX_SEARCH_SPAN: i32 = 4;

#[derive(Clone, Copy, PartialEq)]
pub struct TileStyle {
    /// The layer offset that moves the tile from its cell to its position.
    pub offset: PixelDelta,
    pub opacity: f64,
}

pub struct StackTile {
    pub position: CellPos,
    pub cell: Cell,
    pub style: TileStyle,
    /// The top left corner of the tile's square on the map.
    pub corner: PixelPos,
}

/// Where the squares of a sublayer's tiles are.
#[derive(Clone, Copy, PartialEq)]
struct Lattice {
    /// Each `corner` modulo the LDtk layer's grid size.
    phase: PixelPos,
    /// From the top left corner of a map cell to that of its tile.
    corner_offset: PixelDelta,
}

pub struct Sublayer {
    pub style: TileStyle,
    pub cells: CellGrid,
    lattice: Lattice,
    /// The greatest `draw_order` of its tiles.
    last_drawn: (i32, i32),
}

pub struct TileStack {
    /// From the bottom up.
    pub sublayers: Vec<Sublayer>,
    map_grid_size: i32,
    layer_grid_size: i32,
    tile_size: i32,
    /// The squares of `tile_size` that rejected tiles touch.
    overflow_squares: FxHashSet<PixelPos>,
}

fn draw_order(position: CellPos) -> (i32, i32) {
    (position.y, position.x)
}

impl TileStack {
    /// `map_grid_size` divides `layer_grid_size`.
    pub fn new(map_grid_size: i32, layer_grid_size: i32, tile_size: i32) -> Self {
        Self {
            sublayers: Vec::new(),
            map_grid_size,
            layer_grid_size,
            tile_size,
            overflow_squares: FxHashSet::default(),
        }
    }

    /// Adds `tile` above every tile that it overlaps. Returns false if it does not fit: the caller
    /// then draws it above all sublayers.
    pub fn try_push(&mut self, tile: &StackTile) -> bool {
        let overlaps_overflow = !self.overflow_squares.is_empty()
            && self.touched_squares(tile.corner).iter().any(|square| self.overflow_squares.contains(square));
        let lattice = Lattice {
            phase: tile.corner.map(|coordinate| coordinate.rem_euclid(self.layer_grid_size)),
            corner_offset: tile.corner - tile.position.cast_unit() * self.map_grid_size,
        };
        let index = self.find_sublayer(tile, lattice).unwrap_or(self.sublayers.len());
        if overlaps_overflow || index == MAX_SUBLAYERS {
            self.overflow_squares.extend(self.touched_squares(tile.corner));
            return false;
        }
        let order = draw_order(tile.position);
        if index == self.sublayers.len() {
            self.sublayers.push(Sublayer { style: tile.style, cells: CellGrid::default(), lattice, last_drawn: order });
        }
        let sublayer = &mut self.sublayers[index];
        sublayer.cells.set(tile.position, tile.cell);
        sublayer.last_drawn = sublayer.last_drawn.max(order);
        true
    }

    fn touched_squares(&self, corner: PixelPos) -> [PixelPos; 4] {
        let last = self.tile_size - 1;
        [(0, 0), (last, 0), (0, last), (last, last)]
            .map(|offset| (corner + PixelDelta::from(offset)).map(|coordinate| coordinate.div_euclid(self.tile_size)))
    }

    /// The lowest sublayer in which `tile` is drawn after every tile that it overlaps.
    fn find_sublayer(&self, tile: &StackTile, lattice: Lattice) -> Option<usize> {
        let (order, mut lowest) = (draw_order(tile.position), None);
        for (index, sublayer) in self.sublayers.iter().enumerate().rev() {
            let is_compatible = sublayer.style == tile.style && sublayer.lattice == lattice;
            if index == 0 && is_compatible && sublayer.last_drawn < order {
                return Some(0);
            }
            let last_overlap = self.find_last_overlap(sublayer, tile.corner);
            if is_compatible && last_overlap.is_none_or(|overlap| overlap < order) {
                lowest = Some(index);
            }
            if last_overlap.is_some() {
                break;
            }
        }
        lowest
    }

    /// The greatest `draw_order` among the tiles of `sublayer` that overlap the square at `corner`.
    fn find_last_overlap(&self, sublayer: &Sublayer, corner: PixelPos) -> Option<(i32, i32)> {
        if self.tile_size > MAX_SEARCH_SPAN * self.layer_grid_size {
            return Some(sublayer.last_drawn);
        }
        let candidates = |center: i32, phase: i32, corner_offset: i32| {
            let min = center - self.tile_size + 1;
            let first = min + (phase - min).rem_euclid(self.layer_grid_size);
            let corners = (first..center + self.tile_size).step_by(self.layer_grid_size as usize);
            corners.rev().map(move |coordinate| (coordinate - corner_offset) / self.map_grid_size)
        };
        let Lattice { phase, corner_offset } = sublayer.lattice;
        candidates(corner.y, phase.y, corner_offset.y)
            .flat_map(|y| candidates(corner.x, phase.x, corner_offset.x).map(move |x| CellPos::new(x, y)))
            .find(|position| !sublayer.cells.get(*position).is_empty())
            .map(draw_order)
    }
}
