//! Draws tile layers and image layers.

use euclid::vec2;

use super::{
    blend::Blend,
    scene::{ComposeContext, LayerStyle, Scene},
    tile_atlas::CellRectTable,
    tile_image_cache::{PreparedTile, TileLayout},
};
use crate::model::{
    Cell, CellPos, CellRect, ImageLayer, Map, Orientation, PixelSize, RenderOrder, StaggerAxis, TileLayer, WorldPos,
    WorldRect,
};

/// In device pixels. For a smaller cell, each pixel is the average color of one tile.
const MIN_DETAILED_CELL_AREA: f64 = 4.0;

/// Visits the non-empty cells.
fn visit_in_draw_order(map: &Map, tiles: &TileLayer, cells: CellRect, mut draw: impl FnMut(CellPos, Cell)) {
    let (grid, order, mut read_cell) = (&map.grid, map.render_order, tiles.cells.reader());
    let (mut row, mut line) = (vec![Cell::EMPTY; cells.width() as usize], Vec::new());
    let mut read_row = |y: i32, line: &mut Vec<_>| {
        tiles.cells.read_row(CellPos::new(cells.min.x, y) - tiles.shift, &mut row);
        line.extend(
            cells.x_range().zip(&row).filter(|(_, cell)| !cell.is_empty()).map(|(x, cell)| (CellPos::new(x, y), *cell)),
        );
    };
    let lines = match grid.orientation {
        Orientation::Isometric => cells.min.x + cells.min.y..cells.max.x + cells.max.y,
        _ => cells.y_range(),
    };
    for index in lines {
        match grid.orientation {
            Orientation::Orthogonal | Orientation::Oblique => {
                let is_bottom_up = matches!(order, RenderOrder::RightUp | RenderOrder::LeftUp);
                read_row(if is_bottom_up { cells.min.y + cells.max.y - 1 - index } else { index }, &mut line);
                if matches!(order, RenderOrder::LeftDown | RenderOrder::LeftUp) {
                    line.reverse();
                }
            }
            Orientation::Isometric => {
                let columns = cells.min.x.max(index - cells.max.y + 1)..cells.max.x.min(index - cells.min.y + 1);
                let diagonal = columns
                    .map(|x| CellPos::new(x, index - x))
                    .map(|position| (position, read_cell(position - tiles.shift)));
                line.extend(diagonal.filter(|(_, cell)| !cell.is_empty()));
            }
            Orientation::Staggered | Orientation::Hexagonal => {
                read_row(index, &mut line);
                if grid.stagger_axis == StaggerAxis::X {
                    line.sort_by_key(|(position, _)| grid.is_shifted(position.x));
                }
            }
        }
        line.drain(..).for_each(|(position, cell)| draw(position, cell));
    }
}

impl Scene {
    /// The bounding box of anything that tiles in `cells` can cover.
    pub(super) fn compute_drawn_bounds(&self, cells: CellRect) -> WorldRect {
        let (bounds, tile_size) = (self.map.grid.rect_bounds(cells), self.map.grid.world_tile_size());
        let margin = 2.0 * self.options.pixel_ratio / self.options.scale.get();
        let overhang = WorldRect::new(
            self.tile_extent.min + vec2(0.0, tile_size.height),
            self.tile_extent.max - vec2(tile_size.width, 0.0),
        );
        let skew = self.map.grid.skew.abs().to_f64();
        WorldRect::new(bounds.min + overhang.min.to_vector(), bounds.max + overhang.max.to_vector())
            .inflate(margin + skew.x, margin + skew.y)
    }
}

impl ComposeContext<'_> {
    pub(super) fn draw_tile_layer(&mut self, tiles: &TileLayer, style: LayerStyle) {
        let scene = self.scene;
        let (map, grid) = (&*scene.map, &scene.map.grid);
        let area = self.area.translate(-style.offset);
        let anchors =
            WorldRect::new(area.min - scene.tile_extent.max.to_vector(), area.max - scene.tile_extent.min.to_vector());
        // An anchor is its cell's bottom left, which may lie just outside the cell.
        let candidate_cells = grid.cells_intersecting(anchors).inflate(1, 1);
        let Some(cells) = candidate_cells.intersection(&map.layer_extent(tiles).translate(tiles.shift)) else { return };
        if grid.world_tile_size().area() * scene.options.axis_scales().to_size().area() < MIN_DETAILED_CELL_AREA {
            return self.draw_average_colors(tiles, style);
        }
        let (blend, to_surface) = (Blend::new(style.mode, style.opacity), self.to_surface.pre_translate(style.offset));
        let rect_table = CellRectTable::new(scene, cells, &to_surface);
        let mut atlas = self.worker_cache.atlases.remove(&style.tint).unwrap_or_default();
        let mut collision_layers = Vec::new();
        visit_in_draw_order(map, tiles, cells, |position, cell| {
            if let Some(rect_table) = &rect_table
                && atlas.draw(scene, &mut self.surface, (cell, style.tint), rect_table.pixel_rect(position), blend)
            {
                return;
            }
            let anchor = grid.cell_anchor(position);
            if !anchors.contains(anchor) {
                return;
            }
            let mut from_anchor = to_surface;
            (from_anchor.m31, from_anchor.m32) = to_surface.transform_point(anchor).to_tuple();
            let (prepared, surface) = self.prepare_tile(0, cell, style.tint, || map.tile(cell));
            prepared.draw(&scene.cache, surface, prepared.cell_layout, &from_anchor, blend);
            if scene.options.collision_shapes
                && let Some(shapes) = &prepared.collision
            {
                collision_layers.push((
                    shapes.clone(),
                    prepared.compute_transform(prepared.source_size(), prepared.cell_layout).then(&from_anchor),
                ));
            }
        });
        self.worker_cache.atlases.insert(style.tint, atlas);
        for (shapes, to_surface) in collision_layers {
            self.draw_collision_shapes(&shapes, to_surface);
        }
    }

    pub(super) fn draw_image_layer(&mut self, layer: &ImageLayer, style: LayerStyle) {
        let Some(image) = &layer.image else { return };
        let cache = &self.scene.cache;
        let mut prepared = PreparedTile::from_image(cache, image, style.tint).unwrap_or_else(|| {
            let mut placeholder = PreparedTile::placeholder(PixelSize::splat(32));
            placeholder.cell_layout.rect =
                WorldRect::from_size(image.size.max(placeholder.source_size()).to_f64().cast_unit());
            placeholder
        });
        let (size, area) = (prepared.cell_layout.rect.size(), self.area.translate(-style.offset));
        // Repetitions smaller than a device pixel are drawn as one stretched copy per pixel.
        let pixel_size = self.scene.options.axis_scales().map(f64::recip).to_size();
        let step = euclid::bvec2(layer.repeat_x, layer.repeat_y).select_size(size.max(pixel_size), size);
        let repeat_range = |repeats: bool, start: f64, end: f64, step: f64| {
            if repeats { (start / step).floor() as i64..(end / step).ceil() as i64 } else { 0..1 }
        };
        let to_surface = self.to_surface.pre_translate(style.offset);
        for row in repeat_range(layer.repeat_y, area.min.y, area.max.y, step.height) {
            for column in repeat_range(layer.repeat_x, area.min.x, area.max.x, step.width) {
                let rect = WorldRect::from_origin_and_size(
                    WorldPos::new(column as f64 * step.width, row as f64 * step.height),
                    step,
                );
                prepared.draw(
                    cache,
                    &mut self.surface,
                    TileLayout { rect, ..prepared.cell_layout },
                    &to_surface,
                    Blend::new(style.mode, style.opacity),
                );
            }
        }
    }
}
