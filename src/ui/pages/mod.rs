//! Displays a map as a grid of cached textures (pages), rendered in the background at screen resolution.
//!
//! Panning reuses pages, an edit redraws only the damaged areas, and stale pages stay on screen until their
//! replacements are ready.

mod page;
mod zoom_debouncer;

use std::{
    sync::{Arc, LazyLock, mpsc},
    time::{Duration, Instant},
};

use egui::{Color32, ColorImage, Context, Painter, Rect, TextureHandle, TextureOptions, mutex::Mutex, pos2};
use euclid::{Box2D, Point2D};
use rustc_hash::{FxHashMap, FxHashSet};

use page::{Page, RenderResult, StaleRegion};
use zoom_debouncer::ZoomDebouncer;

use super::{Viewport, software_gl};
use crate::{
    images::{Bitmap, ImageStore, Pixel},
    model::{Map, Millis},
    render::{Damage, DeviceRect, Options, Scale, Scene},
    threads::{CoreUsage, create_background_pool},
};

const PAGE_SIZE: i64 = 256;
/// How long a frame waits for pending pages before it paints the available ones.
const RENDER_TIMEOUT: Duration = Duration::from_millis(3);
/// With more pending pages than this per thread, waiting would time out anyway.
const MAX_AWAITED_PAGES_PER_THREAD: usize = 3;
/// With parallax every pan redraws all pages, and stale pages would cause tearing.
const PARALLAX_RENDER_TIMEOUT: Duration = Duration::from_millis(60);

const PROGRESS_REPAINT_INTERVAL: Duration = Duration::from_millis(60);

/// Separate from the global pool, so that a save never blocks rendering.
static RENDER_POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| create_background_pool(CoreUsage::All));

enum PageSpace {}
type PagePos = Point2D<i64, PageSpace>;
type PageRect = Box2D<i64, PageSpace>;

fn page_device_rect(page: PagePos) -> DeviceRect {
    DeviceRect::from_origin_and_size((page * PAGE_SIZE).cast_unit(), euclid::Size2D::splat(PAGE_SIZE))
}

fn find_overlapping_pages(area: DeviceRect) -> PageRect {
    let page_of = |x: i64, y: i64| PagePos::new(x.div_euclid(PAGE_SIZE), y.div_euclid(PAGE_SIZE));
    PageRect::new(page_of(area.min.x, area.min.y), page_of(area.max.x + PAGE_SIZE - 1, area.max.y + PAGE_SIZE - 1))
}

fn iter_pages(pages: PageRect) -> impl Iterator<Item = PagePos> {
    pages.y_range().flat_map(move |y| pages.x_range().map(move |x| PagePos::new(x, y)))
}

pub fn to_color_image(bitmap: Bitmap) -> ColorImage {
    let size = bitmap.size().to_usize().to_array();
    ColorImage::new(
        size,
        bitmap
            .into_pixels()
            .into_iter()
            .map(|Pixel([r, g, b, a])| Color32::from_rgba_premultiplied(r, g, b, a))
            .collect(),
    )
}

pub fn paint_texture(painter: &Painter, texture: &TextureHandle, rect: Rect) {
    painter.image(texture.id(), rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
}

pub struct PageCache {
    /// Every page on screen was up to date in the last frame.
    pub is_complete: bool,
    /// Like `is_complete`, but possibly at another scale.
    is_rendered: bool,
    zoom_debouncer: ZoomDebouncer,
    scene: Option<Arc<Scene>>,
    pages: FxHashMap<PagePos, Page>,
    /// Textures from before the last zoom, stretched as placeholders for pages that are not rendered yet.
    fallback_textures: Vec<(Scale, PagePos, TextureHandle)>,
    result_channel: (mpsc::Sender<RenderResult>, mpsc::Receiver<RenderResult>),
    /// The last of these pages to finish requests a repaint. A repaint per page would compete with rendering for CPU.
    pending_pages: Arc<Mutex<FxHashSet<PagePos>>>,
}

impl Default for PageCache {
    fn default() -> Self {
        Self {
            is_complete: false,
            is_rendered: false,
            zoom_debouncer: ZoomDebouncer::default(),
            scene: None,
            pages: FxHashMap::default(),
            fallback_textures: Vec::new(),
            result_channel: mpsc::channel(),
            pending_pages: Arc::default(),
        }
    }
}

impl PageCache {
    pub fn scene(&self) -> Option<&Scene> {
        self.scene.as_deref()
    }

    /// Returns true if every page must be redrawn at the same scale.
    fn update_scene(&mut self, map: &Arc<Map>, options: Options, images: &Arc<ImageStore>, retained: PageRect) -> bool {
        if self.scene.as_ref().is_some_and(|scene| scene.is_up_to_date(map, &options, images)) {
            return false;
        }
        let scene = Arc::new(Scene::new(Arc::clone(map), options, images, self.scene.as_deref()));
        let Some(old) = self.scene.replace(Arc::clone(&scene)) else { return false };
        let scale = old.options().scale;
        if scale != scene.options().scale {
            self.fallback_textures.drain(..self.fallback_textures.len().saturating_sub(retained.area() as usize));
            self.fallback_textures
                .extend(self.pages.drain().filter_map(|(position, page)| Some((scale, position, page.texture?))));
            return false;
        }
        let Damage::Areas(areas) = scene.compute_damage(&old) else {
            self.pages.values_mut().for_each(|page| page.stale = StaleRegion::All);
            return true;
        };
        let limit = Box2D::new(page_device_rect(retained.min).min, page_device_rect(retained.max).min).to_f64();
        for area in areas.into_iter().filter_map(|area| (area * scale).round_out().intersection(&limit)?.try_cast()) {
            for (position, part) in iter_pages(find_overlapping_pages(area))
                .filter_map(|position| Some((position, area.intersection(&page_device_rect(position))?)))
            {
                let part = if scene.supports_partial_redraw() { part } else { page_device_rect(position) };
                self.pages.get_mut(&position).into_iter().for_each(|page| page.stale.add(part));
            }
        }
        false
    }

    /// Schedules a render of the page at `position` if it is stale. Returns whether it is up to date.
    fn schedule_render(&mut self, ctx: &Context, position: PagePos, time: Millis) -> bool {
        let page = self.pages.entry(position).or_default();
        let Some(scene) = &self.scene else { return true };
        let Some(request) = page.create_request(position) else { return !page.has_pending_request() };
        let (scene, sender, ctx) = (Arc::clone(scene), self.result_channel.0.clone(), ctx.clone());
        let pending_pages = Arc::clone(&self.pending_pages);
        let render_page = move || {
            software_gl::wait_for_frame_draw();
            if let Some(result) = request.render(&scene, time) {
                let is_sent = sender.send(result).is_ok();
                let mut pending_pages = pending_pages.lock();
                if is_sent && pending_pages.remove(&position) && pending_pages.is_empty() {
                    ctx.request_repaint();
                }
            }
        };
        match &*RENDER_POOL {
            Some(pool) => pool.spawn_fifo(render_page),
            None => render_page(),
        }
        false
    }

    fn apply_result(&mut self, result: RenderResult) {
        if let Some(page) = self.pages.get_mut(&result.position()) {
            page.apply_result(result);
        }
    }

    /// The scale and pixel ratio in `options` are overridden by those of `viewport`.
    pub fn paint(
        &mut self,
        painter: &Painter,
        viewport: &Viewport,
        map: &Arc<Map>,
        options: Options,
        images: &Arc<ImageStore>,
    ) {
        let (ctx, painter) = (painter.ctx(), painter.with_clip_rect(viewport.rect));
        let now = Duration::from_secs_f64(ctx.input(|input| input.time));
        let rendered_scale = self.scene().map(|scene| scene.options().scale);
        let scale = self.zoom_debouncer.choose_render_scale(viewport.scale, rendered_scale, self.is_rendered, now);
        let is_stretched = scale != viewport.scale;
        let stretched_rect = || (viewport.visible_rect() * scale).round_out().try_cast().unwrap_or_default();
        let visible = find_overlapping_pages(if is_stretched { stretched_rect() } else { viewport.device_rect() });
        let time = Millis(now.as_millis() as u64);
        let (nearby, retained) = (visible.inflate(1, 1), visible.inflate(2, 2));
        let options = Options { scale, pixel_ratio: viewport.pixel_ratio(), smooth: true, ..options };
        let has_parallax = options.camera.is_some();
        let is_fully_stale = self.update_scene(map, options, images, retained);
        self.pages.retain(
            |position, _| if is_fully_stale { visible.contains(*position) } else { retained.contains(*position) },
        );
        while let Ok(result) = self.result_channel.1.try_recv() {
            self.apply_result(result);
        }
        for page in self.pages.iter_mut().filter(|(position, _)| visible.contains(**position)).map(|(_, page)| page) {
            if page.stale_at.take_if(|expiry| *expiry <= time).is_some() {
                page.stale = StaleRegion::All;
            }
        }

        // Render the pages nearest to the center first.
        self.pending_pages.lock().clear();
        let mut pending: Vec<_> = iter_pages(visible).collect();
        pending.sort_by_key(|position| {
            (*position * 2 - (visible.min + visible.max.to_vector()) + euclid::vec2(1, 1)).square_length()
        });
        let has_backlog =
            pending.iter().any(|position| self.pages.get(position).is_some_and(|page| page.has_pending_request()));
        pending.retain(|position| !self.schedule_render(ctx, *position, time));
        let has_stale_textures =
            pending.iter().all(|position| self.pages.get(position).is_some_and(|page| page.is_rendered));
        let has_too_many_pending = pending.len()
            > MAX_AWAITED_PAGES_PER_THREAD * RENDER_POOL.as_ref().map_or(1, |pool| pool.current_num_threads());
        let deadline = Instant::now()
            + match has_parallax {
                true => PARALLAX_RENDER_TIMEOUT,
                false if is_stretched || (has_stale_textures && (has_too_many_pending || has_backlog)) => {
                    Duration::ZERO
                }
                false => RENDER_TIMEOUT,
            };
        loop {
            let timeout = deadline.checked_duration_since(Instant::now()).filter(|_| !pending.is_empty());
            let Some(result) = timeout.and_then(|timeout| self.result_channel.1.recv_timeout(timeout).ok()) else {
                break;
            };
            self.apply_result(result);
            pending.retain(|position| !self.schedule_render(ctx, *position, time));
        }
        self.is_rendered = pending.is_empty();
        self.is_complete = self.is_rendered && !is_stretched;
        if is_stretched {
            ctx.request_repaint_after(zoom_debouncer::DEBOUNCE_INTERVAL);
        }
        if self.is_rendered {
            self.fallback_textures.clear();
            iter_pages(nearby)
                .filter(|position| !has_parallax && !is_stretched && !visible.contains(*position))
                .for_each(|position| _ = self.schedule_render(ctx, position, time));
        } else {
            *self.pending_pages.lock() = pending.into_iter().collect();
            // Collect results that arrived before `pending_pages` was set. A long redraw repaints periodically to show
            // progress.
            let late_results: Vec<_> = self.result_channel.1.try_iter().collect();
            ctx.request_repaint_after(if late_results.is_empty() { PROGRESS_REPAINT_INTERVAL } else { Duration::ZERO });
            late_results.into_iter().for_each(|result| self.apply_result(result));
        }

        let to_screen_rect =
            |position: PagePos, scale: Scale| viewport.rect_to_screen(page_device_rect(position).to_f64() / scale);
        for position in iter_pages(visible) {
            let (page, rect) = (self.pages.entry(position).or_default(), to_screen_rect(position, scale));
            if let Some(image) = page.image.take() {
                page.texture = Some(ctx.load_texture("page", image, TextureOptions::NEAREST));
            }
            page.paint(&painter, rect, is_stretched);
            if !page.is_rendered {
                let fallbacks = self
                    .fallback_textures
                    .iter()
                    .map(|(scale, position, texture)| (to_screen_rect(*position, *scale), texture));
                let overlapping = fallbacks.filter(|(fallback_rect, _)| fallback_rect.intersects(rect));
                overlapping.for_each(|(fallback_rect, texture)| {
                    paint_texture(&painter.with_clip_rect(rect), texture, fallback_rect)
                });
            }
            if let Some(expiry) = page.stale_at {
                ctx.request_repaint_after(Duration::from_millis(expiry.0.saturating_sub(time.0)));
            }
        }
    }
}
