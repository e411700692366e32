//! A block of tiles that can be painted on any map.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Region, region};
use crate::model::{
    Cell, CellGrid, CellPos, CellRect, CellSize, Flips, Gid, Grid, LayerKey, LayerKind, Map, MapTileset, Orientation,
    StaggerAxis, StaggerIndex, TileId, TileLayer, TileRef, cells_spanning,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StampLayer {
    /// Selects the target layer when the stamp has several layers.
    pub name: String,
    pub cells: CellGrid,
}

/// Its cells start at 0,0 and their gids refer to `tilesets`. Empty cells are not painted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stamp {
    pub size: CellSize,
    pub layers: Vec<StampLayer>,
    pub tilesets: Vec<MapTileset>,
    /// On a staggered grid: whether its first row or column was a shifted one.
    pub starts_shifted: bool,
}

fn starts_shifted(grid: &Grid, corner: CellPos) -> bool {
    grid.is_staggered() && grid.is_shifted(if grid.stagger_axis == StaggerAxis::X { corner.x } else { corner.y })
}

impl Stamp {
    /// Creates a stamp from tiles of `map_tileset`, each with its position in the stamp.
    pub fn from_tiles(map_tileset: &MapTileset, tiles: impl IntoIterator<Item = (CellPos, TileId)>) -> Self {
        let map_tileset = MapTileset { first_gid: Gid(1), ..map_tileset.clone() };
        let cells: CellGrid =
            tiles.into_iter().map(|(position, id)| (position, map_tileset.cell(id, Flips::NONE))).collect();
        let bounds = cells.bounds().unwrap_or_default();
        let layers = vec![StampLayer { name: String::new(), cells }];
        Self { size: bounds.size(), layers, tilesets: vec![map_tileset], starts_shifted: false }.remap_cells(
            bounds.size(),
            |position| position - bounds.min.to_vector(),
            |flips| flips,
        )
    }

    pub fn capture(map: &Map, layers: &[LayerKey], region: &Region) -> Self {
        let bounds = region.bounds();
        let selected_layers = map
            .all_layers()
            .filter(|layer| layers.contains(&layer.key))
            .filter_map(|layer| Some((layer, layer.tiles()?)));
        let layers = selected_layers.map(|(layer, tiles)| {
            let mut cells = CellGrid::default();
            for block in region::merge_runs_into_blocks(region.runs()) {
                let block_cells = tiles.cells.read_rect(block.translate(-tiles.shift));
                cells.write_rect(block.translate(-bounds.min.to_vector()), &block_cells);
            }
            StampLayer { name: layer.name.clone(), cells }
        });
        Self {
            size: bounds.size(),
            layers: layers.collect(),
            tilesets: map.tilesets.clone(),
            starts_shifted: starts_shifted(&map.grid, bounds.min),
        }
    }

    /// All the tile layers of a map, such as one from the clipboard.
    pub fn from_map(map: &Map) -> Self {
        Self::capture(
            map,
            &map.all_layers().map(|layer| layer.key).collect::<Vec<_>>(),
            &Region::rect(map.cell_bounds()),
        )
    }

    /// Returns a map of only this stamp and the tilesets that it uses, with the geometry of `base_grid`.
    pub fn to_map(&self, base_grid: &Grid) -> Map {
        let stagger_index = if self.starts_shifted { StaggerIndex::Even } else { StaggerIndex::Odd };
        let mut map = Map::new(Grid { size: self.size, infinite: false, stagger_index, ..*base_grid });
        let all_cells = self.layers.iter().flat_map(|layer| layer.cells.tiles()).map(|(_, cell)| cell);
        let translate_cell = super::tilesets::create_cell_importer(&mut map, &self.tilesets, all_cells);
        for StampLayer { name, cells } in &self.layers {
            let mut cells = cells.clone();
            cells.replace_tiles(&translate_cell);
            let layer =
                map.create_layer(name, LayerKind::Tiles(TileLayer { size: self.size, cells, ..TileLayer::default() }));
            map.layers.push(Arc::new(layer));
        }
        map
    }

    pub fn is_empty(&self) -> bool {
        self.layers.iter().all(|layer| layer.cells.is_empty())
    }

    pub fn tiles(&self) -> impl Iterator<Item = TileRef<'_>> {
        self.layers
            .iter()
            .flat_map(|layer| layer.cells.tiles())
            .filter_map(|(_, cell)| TileRef::find(&self.tilesets, cell))
    }

    /// Returns the top left corner that centers the stamp on `center`.
    pub fn corner_for_center(&self, center: CellPos) -> CellPos {
        center - self.size.to_vector() / 2
    }

    fn remap_cells(
        &self,
        size: CellSize,
        map_position: impl Fn(CellPos) -> CellPos,
        map_flips: impl Fn(Flips) -> Flips,
    ) -> Self {
        let layers = self.layers.iter().map(|layer| StampLayer {
            name: layer.name.clone(),
            cells: layer
                .cells
                .tiles()
                .map(|(position, cell)| (map_position(position), cell.with_flips(map_flips(cell.flips()))))
                .collect(),
        });
        Self { size, layers: layers.collect(), tilesets: self.tilesets.clone(), starts_shifted: self.starts_shifted }
    }

    /// A faster `remap_cells` for a `map_position` that maps rectangles to rectangles.
    fn remap_chunks(
        &self,
        size: CellSize,
        map_position: impl Fn(CellPos) -> CellPos + Sync,
        map_flips: impl Fn(Flips) -> Flips + Sync,
    ) -> Self {
        let layers = self.layers.par_iter().map(|layer| {
            let mut cells = CellGrid::default();
            for source_rect in layer.cells.chunk_rects() {
                let target_rect =
                    cells_spanning(map_position(source_rect.min), map_position(source_rect.max - euclid::vec2(1, 1)));
                let mut block = vec![Cell::EMPTY; target_rect.area() as usize];
                for (row, y) in
                    layer.cells.read_rect(source_rect).chunks(source_rect.width() as usize).zip(source_rect.y_range())
                {
                    for (cell, x) in row.iter().zip(source_rect.x_range()).filter(|(cell, _)| !cell.is_empty()) {
                        let position = map_position(CellPos::new(x, y)) - target_rect.min;
                        block[(position.y * target_rect.width() + position.x) as usize] =
                            cell.with_flips(map_flips(cell.flips()));
                    }
                }
                cells.write_rect(target_rect, &block);
            }
            StampLayer { name: layer.name.clone(), cells }
        });
        Self { size, layers: layers.collect(), tilesets: self.tilesets.clone(), starts_shifted: self.starts_shifted }
    }

    /// Moves each tile to the cell that contains its center after `transform`. For staggered and hexagonal grids.
    fn transform_staggered(
        &self,
        grid: &Grid,
        transform: impl Fn(crate::model::WorldDelta) -> crate::model::WorldDelta,
        map_flips: impl Fn(Flips) -> Flips,
    ) -> Self {
        let grid =
            Grid { stagger_index: if self.starts_shifted { StaggerIndex::Even } else { StaggerIndex::Odd }, ..*grid };
        let pivot = grid.cell_center(CellPos::zero());
        let moved = self.remap_cells(
            self.size,
            |position| grid.cell_at(pivot + transform(grid.cell_center(position) - pivot)),
            map_flips,
        );
        let bounds: CellRect =
            moved.layers.iter().filter_map(|layer| layer.cells.bounds()).reduce(|a, b| a.union(&b)).unwrap_or_default();
        Self {
            starts_shifted: starts_shifted(&grid, bounds.min),
            ..moved.remap_cells(bounds.size(), |position| position - bounds.min.to_vector(), |flips| flips)
        }
    }

    /// `axis` is `Flips::HORIZONTAL` or `Flips::VERTICAL`.
    #[must_use]
    pub fn flipped(&self, grid: &Grid, axis: Flips) -> Self {
        let is_horizontal = axis == Flips::HORIZONTAL;
        // A hexagonal tile is flipped before it is rotated, so its rotation is negated.
        let map_flips = |flips: Flips| match grid.orientation {
            Orientation::Hexagonal => flips.toggle(axis).rotate_hex(-2 * flips.hex_rotation_steps()),
            _ => flips.toggle(axis),
        };
        if grid.is_staggered() {
            return self.transform_staggered(
                grid,
                |delta| if is_horizontal { euclid::vec2(-delta.x, delta.y) } else { euclid::vec2(delta.x, -delta.y) },
                map_flips,
            );
        }
        let last = self.size - CellSize::splat(1);
        self.remap_chunks(
            self.size,
            |position| {
                if is_horizontal {
                    CellPos::new(last.width - position.x, position.y)
                } else {
                    CellPos::new(position.x, last.height - position.y)
                }
            },
            map_flips,
        )
    }

    /// Rotates by 90 degrees, or by 60 on a hexagonal grid.
    #[must_use]
    pub fn rotated(&self, grid: &Grid, clockwise: bool) -> Self {
        let hexagonal = grid.orientation == Orientation::Hexagonal;
        let map_flips = |flips: Flips| match (hexagonal, clockwise) {
            (true, _) => flips.rotate_hex(if clockwise { 1 } else { -1 }),
            (false, true) => flips.rotate_clockwise(),
            (false, false) => flips.rotate_clockwise().rotate_clockwise().rotate_clockwise(),
        };
        if grid.is_staggered() {
            // Rotate on a grid of regular cells, where the rotation maps cell centers to cell centers.
            let (long, short) = (if hexagonal { 200 } else { 174 }, 174);
            let tile_size = if grid.stagger_axis == StaggerAxis::X { (long, short) } else { (short, long) }.into();
            let rotation = euclid::Rotation2D::new(euclid::Angle::degrees(
                if hexagonal { 60.0 } else { 90.0 } * if clockwise { 1.0 } else { -1.0 },
            ));
            return self.transform_staggered(
                &Grid { tile_size, hex_side: 100, ..*grid },
                |delta| rotation.transform_vector(delta),
                map_flips,
            );
        }
        let last = self.size - CellSize::splat(1);
        let map_position = |position: CellPos| {
            if clockwise {
                CellPos::new(last.height - position.y, position.x)
            } else {
                CellPos::new(position.y, last.width - position.x)
            }
        };
        self.remap_chunks(CellSize::new(self.size.height, self.size.width), map_position, map_flips)
    }

    pub fn matches_stagger(&self, grid: &Grid, corner: CellPos) -> bool {
        !grid.is_staggered() || starts_shifted(grid, corner) == self.starts_shifted
    }

    /// Returns the same shape for a `corner` of the opposite stagger parity, or `None` if the parity already matches.
    pub fn restaggered(&self, grid: &Grid, corner: CellPos) -> Option<Self> {
        let shifted = starts_shifted(grid, corner);
        let stagger_offset = |line: i32| (line & 1) * if shifted { 1 } else { -1 };
        let map_position = |position: CellPos| match grid.stagger_axis {
            StaggerAxis::X => CellPos::new(position.x, position.y + stagger_offset(position.x)),
            StaggerAxis::Y => CellPos::new(position.x + stagger_offset(position.y), position.y),
        };
        (!self.matches_stagger(grid, corner)).then(|| self.remap_cells(self.size, map_position, |flips| flips))
    }
}
