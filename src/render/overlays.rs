//! Draws the editor's background under the layers and its grid over them.

use tiny_skia::{FillRule, PathBuilder};

use super::{
    scene::{ComposeContext, GridLines},
    surface::{SurfaceRect, append_polyline, build_path, round_rect},
};
use crate::model::{CellPos, CellRect, Orientation, PixelSize, positions};

/// In UI points. A finer grid would obscure the map.
const MIN_GRID_CELL_SIDE: f64 = 7.0;

impl ComposeContext<'_> {
    pub(super) fn draw_background(&mut self) {
        let map = &self.scene.map;
        let Some(backdrop_color) = self.scene.options.backdrop_color else { return };
        let outline = map
            .grid
            .rect_outline(CellRect::from_size(map.grid.size))
            .map(|corner| self.to_surface.transform_point(corner));
        for color in [backdrop_color].into_iter().chain(map.background) {
            if map.grid.infinite {
                self.surface.fill_rect(self.surface.bitmap.rect(), color);
            } else if outline[0].y == outline[1].y && outline[1].x == outline[2].x {
                self.surface.fill_rect(round_rect(SurfaceRect::from_points(outline)), color);
            } else if let Some(path) = build_path(outline, true) {
                self.surface.fill_path(&path, color, FillRule::Winding);
            }
        }
    }

    pub(super) fn draw_grid_lines(&mut self) {
        let (options, grid) = (&self.scene.options, &self.scene.map.grid);
        let cell_side =
            grid.world_tile_size().width.min(grid.world_tile_size().height) * options.scale.get() / options.pixel_ratio;
        let Some(GridLines { color, offset }) = options.grid.filter(|_| cell_side >= MIN_GRID_CELL_SIDE) else {
            return;
        };
        let candidate_cells = grid.cells_intersecting(self.area.translate(-offset)).inflate(1, 1);
        let Some(cells) = (if grid.infinite {
            Some(candidate_cells)
        } else {
            candidate_cells.intersection(&CellRect::from_size(grid.size))
        }) else {
            return;
        };
        let to_surface = self.to_surface.pre_translate(offset);
        let mut path = PathBuilder::new();
        if grid.is_staggered() {
            positions(cells).for_each(|cell| {
                append_polyline(
                    &mut path,
                    grid.cell_outline(cell).into_iter().map(|corner| to_surface.transform_point(corner)),
                    true,
                )
            });
        } else {
            let vertical_lines =
                (cells.min.x..=cells.max.x).map(|x| [CellPos::new(x, cells.min.y), CellPos::new(x, cells.max.y)]);
            let horizontal_lines =
                (cells.min.y..=cells.max.y).map(|y| [CellPos::new(cells.min.x, y), CellPos::new(cells.max.x, y)]);
            for endpoints in vertical_lines
                .chain(horizontal_lines)
                .map(|endpoints| endpoints.map(|end| to_surface.transform_point(grid.cell_corner(end))))
            {
                if grid.orientation == Orientation::Orthogonal {
                    let mut line = round_rect(SurfaceRect::from_points(endpoints));
                    line.set_size(line.size().max(PixelSize::splat(1)));
                    self.surface.fill_rect(line, color);
                } else {
                    append_polyline(&mut path, endpoints, false);
                }
            }
        }
        if let Some(path) = path.finish() {
            self.surface.stroke_path(&path, 0.0, color);
        }
    }
}
