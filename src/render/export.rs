//! Renders a whole map to one bitmap.

use std::sync::Arc;

use euclid::vec2;
use rayon::prelude::*;

use super::{DeviceRect, DeviceSpace, Options, Scene};
use crate::{
    images::{Bitmap, ImageError, ImageStore},
    model::{CellRect, CellSize, Layer, LayerKind, Map, Millis, Orientation, PixelSize, WorldDelta, WorldRect},
};

/// The bounds of an infinite map are rounded out to blocks of this many cells per side.
const BLOCK_SIDE: i32 = 16;
const BAND_ROWS: usize = 128;

fn round_out_to_blocks(cells: CellRect) -> CellRect {
    (cells.to_f64() / f64::from(BLOCK_SIDE)).round_out().to_i32() * BLOCK_SIDE
}

/// The area that `tmxrasterizer` draws: the grid, grown for image layers and tile-layer offsets.
pub fn compute_export_bounds(map: &Map) -> WorldRect {
    let mut cells = map.cell_bounds();
    if map.grid.infinite {
        cells = if cells.is_empty() { CellRect::from_size(CellSize::splat(1)) } else { round_out_to_blocks(cells) };
    }
    let grid_bounds = map.grid.rect_bounds(cells);
    let mut bounds = WorldRect::from_origin_and_size(grid_bounds.min.round(), grid_bounds.size().floor());
    let (mut leading_margin, mut trailing_margin) = (WorldDelta::zero(), WorldDelta::zero());
    for (layer, effective_state) in map.layers_with_state() {
        match &layer.kind {
            LayerKind::Tiles(_) => {
                (leading_margin, trailing_margin) =
                    (leading_margin.max(-effective_state.offset), trailing_margin.max(effective_state.offset))
            }
            LayerKind::Image(image_layer)
                if let Some(image) = image_layer.image.as_ref().filter(|image| !image.size.is_empty()) =>
            {
                let image_bounds =
                    WorldRect::from_origin_and_size(effective_state.offset.to_point(), image.size.to_f64().cast_unit())
                        .round_out();
                if !image_layer.repeat_x {
                    (bounds.min.x, bounds.max.x) =
                        (bounds.min.x.min(image_bounds.min.x), bounds.max.x.max(image_bounds.max.x));
                }
                if !image_layer.repeat_y {
                    (bounds.min.y, bounds.max.y) =
                        (bounds.min.y.min(image_bounds.min.y), bounds.max.y.max(image_bounds.max.y));
                }
            }
            _ => {}
        }
    }
    WorldRect::new(bounds.min - leading_margin.ceil(), bounds.max + trailing_margin.ceil())
}

/// With an odd isometric tile width, `tmxrasterizer` rounds a layer one pixel further right if the blocks that contain
/// its tiles extend past the map's left corner. Exports match this. The canvas does not, because a layer would shift
/// while it is painted.
pub(super) fn compute_rasterizer_offset(map: &Map, layer: &Layer) -> WorldDelta {
    let is_odd =
        map.grid.orientation == Orientation::Isometric && map.grid.tile_size.width % 2 == 1 && !map.grid.infinite;
    let blocks = layer.tiles().filter(|_| is_odd).and_then(|tiles| tiles.cells.bounds()).map(round_out_to_blocks);
    vec2(f64::from(blocks.is_some_and(|blocks| blocks.max.y - blocks.min.x > map.grid.size.height)), 0.0)
}

pub fn render_map(
    map: &Arc<Map>,
    options: Options,
    images: &Arc<ImageStore>,
    time: Millis,
) -> Result<Bitmap, ImageError> {
    let bounds = compute_export_bounds(map);
    render_area(&Scene::new(Arc::clone(map), options, images, None), bounds, time)
}

pub fn render_area(scene: &Scene, area: WorldRect, time: Millis) -> Result<Bitmap, ImageError> {
    let scale = scene.options().axis_scales();
    let scaled = area.scale(scale.x, scale.y).cast_unit::<DeviceSpace>();
    let size = ImageError::check_size(
        scaled.width().round().clamp(1.0, 1e9) as u64,
        scaled.height().round().clamp(1.0, 1e9) as u64,
    )?;
    let origin = scaled.min.round().clamp(euclid::Point2D::splat(-1e15), euclid::Point2D::splat(1e15)).to_i64();
    scene.cache.images.preload(scene.map().images());
    let mut bitmap = Bitmap::new(size);
    bitmap.pixels_mut().par_chunks_mut(size.width as usize * BAND_ROWS).enumerate().for_each(|(index, band)| {
        let band_size = PixelSize::new(size.width, (band.len() / size.width as usize) as i32);
        let rect = DeviceRect::from_origin_and_size(
            origin + vec2(0, (index * BAND_ROWS) as i64),
            band_size.to_i64().cast_unit(),
        );
        band.copy_from_slice(scene.compose(rect, time).bitmap.pixels());
    });
    Ok(bitmap)
}
