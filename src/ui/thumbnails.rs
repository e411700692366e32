//! Thumbnails of tiles and maps, rendered by the same compositor as the canvas.

use std::{any::Any, sync::Arc};

use egui::{Rect, TextureHandle, TextureOptions, Ui};
use rustc_hash::FxHashMap;

use super::{Viewport, pages};
use crate::{
    images::ImageStore,
    model::{Map, Millis, TileId, Tileset},
    render::{Options, Scene, compute_export_bounds},
};

/// The source's address, the tile, the size in pixels, and the image store generation.
type CacheKey = (usize, Option<TileId>, [i64; 2], u64);

struct Thumbnail {
    /// Keeps the address in the key from being reused.
    _source: Arc<dyn Any>,
    texture: TextureHandle,
    was_used: bool,
}

#[derive(Default)]
pub struct ThumbnailCache(FxHashMap<CacheKey, Thumbnail>);

impl ThumbnailCache {
    fn paint(
        &mut self,
        ui: &Ui,
        rect: Rect,
        images: &Arc<ImageStore>,
        (source, tile): (Arc<dyn Any>, Option<TileId>),
        build_map: impl FnOnce() -> Arc<Map>,
    ) {
        if !ui.is_rect_visible(rect) {
            return;
        }
        let size = rect.size() * ui.pixels_per_point();
        let key = (Arc::as_ptr(&source).addr(), tile, [size.x as i64, size.y as i64], images.generation());
        let thumbnail = self.0.entry(key).or_insert_with(|| {
            let map = build_map();
            let viewport = Viewport::fit_to_area(rect, compute_export_bounds(&map), ui.pixels_per_point());
            let scene =
                Scene::new(map, Options { scale: viewport.scale, smooth: true, ..Options::default() }, images, None);
            let image = pages::to_color_image(
                scene.compose(viewport.device_rect().union(&min_texture_rect(&viewport)), Millis(0)).bitmap,
            );
            Thumbnail {
                _source: source,
                texture: ui.ctx().load_texture("thumbnail", image, TextureOptions::NEAREST),
                was_used: true,
            }
        });
        thumbnail.was_used = true;
        pages::paint_texture(ui.painter(), &thumbnail.texture, rect);
    }

    pub fn paint_map(&mut self, ui: &Ui, rect: Rect, images: &Arc<ImageStore>, map: &Arc<Map>) {
        self.paint(ui, rect, images, (Arc::clone(map) as _, None), || Arc::clone(map));
    }

    pub fn paint_tile(&mut self, ui: &Ui, rect: Rect, images: &Arc<ImageStore>, tileset: &Arc<Tileset>, tile: TileId) {
        self.paint(ui, rect, images, (Arc::clone(tileset) as _, Some(tile)), || {
            Arc::new(super::tileset_view::build_dense_sheet_map(tileset, &[tile], 1, tileset.tile_image_size(tile)))
        });
    }

    /// Evicts the thumbnails that this frame did not use.
    pub fn end_frame(&mut self) {
        self.0.retain(|_, thumbnail| std::mem::take(&mut thumbnail.was_used));
    }
}

/// A 1×1 rectangle at the viewport's origin, because a texture cannot be empty.
fn min_texture_rect(viewport: &Viewport) -> crate::render::DeviceRect {
    crate::render::DeviceRect::from_origin_and_size(viewport.device_rect().min, euclid::size2(1, 1))
}
