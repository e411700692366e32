//! Draws a tile layer at very low zoom, where each pixel is the average color of one tile.

use euclid::vec2;

use super::{
    blend::{Blend, apply_tint},
    scene::{ComposeContext, LayerStyle},
    tile_image_cache::PreparedTile,
};
use crate::{
    images::Pixel,
    model::{Cell, CellPos, Color, Flips, Orientation, PixelSize, TileLayer},
};

const MAX_CACHED_COLORS: usize = 1 << 21;
/// A sentinel: no channel of a premultiplied color exceeds its alpha.
const NOT_COMPUTED: Pixel = Pixel([255, 0, 0, 0]);

impl ComposeContext<'_> {
    #[inline]
    fn get_average_color(&mut self, cell: Cell) -> Pixel {
        match self.worker_cache.average_colors.get(cell.gid().0 as usize) {
            Some(color) if *color != NOT_COMPUTED => *color,
            _ => self.compute_average_color(cell.with_flips(Flips::NONE)),
        }
    }

    #[cold]
    fn compute_average_color(&mut self, cell: Cell) -> Pixel {
        let (scene, gid) = (self.scene, cell.gid().0 as usize);
        let mut prepared =
            PreparedTile::from_tile(&scene.cache, &scene.map.grid, scene.map.tile(cell), Color::WHITE, None);
        let color = match cell.is_empty() {
            true => Pixel::TRANSPARENT,
            false => prepared.get_or_create_sprite(&scene.cache, Flips::NONE, PixelSize::splat(1)).bitmap.pixels()[0],
        };
        if gid < MAX_CACHED_COLORS {
            self.worker_cache.average_colors.resize(self.worker_cache.average_colors.len().max(gid + 1), NOT_COMPUTED);
            self.worker_cache.average_colors[gid] = color;
        }
        color
    }

    /// Draws `cells` in row `y`, one for each pixel starting at `left`. `pixels` is a scratch buffer.
    fn draw_average_color_row(
        &mut self,
        (left, y): (usize, i32),
        cells: &[Cell],
        pixels: &mut [Pixel],
        style: LayerStyle,
    ) {
        let pixels = &mut pixels[..cells.len()];
        pixels.iter_mut().zip(cells).for_each(|(pixel, cell)| *pixel = self.get_average_color(*cell));
        if style.tint != Color::WHITE {
            pixels.iter_mut().for_each(|pixel| *pixel = apply_tint(*pixel, style.tint));
        }
        Blend::new(style.mode, style.opacity)
            .blend_row(&mut self.surface.bitmap.row_mut(y)[left..][..cells.len()], pixels);
    }

    pub(super) fn draw_average_colors(&mut self, tiles: &TileLayer, style: LayerStyle) {
        let (map, size) = (&self.scene.map, self.surface.bitmap.size());
        let (origin, step) = (self.area.min - style.offset, self.scene.options.axis_scales().map(f64::recip));
        let cell_at_pixel = |x: i32, y: i32| {
            map.grid.approximate_cell_at(origin + vec2(f64::from(x) + 0.5, f64::from(y) + 0.5).component_mul(step))
        };
        let (extent, width) = (map.layer_extent(tiles), size.width as usize);
        let mut pixels = vec![Pixel::TRANSPARENT; width];
        if map.grid.orientation == Orientation::Orthogonal {
            let columns: Vec<i32> = (0..size.width).map(|x| cell_at_pixel(x, 0).x - tiles.shift.x).collect();
            let rows: Vec<i32> = (0..size.height).map(|y| cell_at_pixel(0, y).y - tiles.shift.y).collect();
            let [left, right] =
                [extent.min.x, extent.max.x].map(|edge| columns.partition_point(|column| *column < edge));
            let [top, bottom] = [extent.min.y, extent.max.y].map(|edge| rows.partition_point(|row| *row < edge));
            let cells = tiles.cells.sample_cells(&columns[left..right], &rows[top..bottom]);
            for (y, row) in (top as i32..).zip(cells.chunks((right - left).max(1))) {
                self.draw_average_color_row((left, y), row, &mut pixels, style);
            }
            return;
        }
        let cached_positions =
            self.pixel_cells.take().filter(|(offset, _)| *offset == style.offset).map(|(_, positions)| positions);
        let positions: Vec<CellPos> = cached_positions.unwrap_or_else(|| {
            (0..size.height).flat_map(|y| (0..size.width).map(move |x| cell_at_pixel(x, y))).collect()
        });
        let (mut cells, mut read_cell) = (vec![Cell::EMPTY; width], tiles.cells.reader());
        for (y, row) in (0..).zip(positions.chunks(width.max(1))) {
            for (cell, position) in cells.iter_mut().zip(row.iter().map(|position| *position - tiles.shift)) {
                *cell = if extent.contains(position) { read_cell(position) } else { Cell::EMPTY };
            }
            self.draw_average_color_row((0, y), &cells, &mut pixels, style);
        }
        self.pixel_cells = Some((style.offset, positions));
    }
}
