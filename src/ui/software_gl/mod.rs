//! Cheaper drawing for machines with no GPU.
//!
//! Mesa's software renderer runs egui's shader and blending for every pixel, which for a whole window takes most of a
//! frame. So flat panels are filled, opaque map pages are blitted, and unchanged parts of the window are restored from
//! a backup. None of this is used with a GPU.

mod gl;
mod tiles;

use std::{
    sync::{Arc, LazyLock, OnceLock},
    time::Duration,
};

use eframe::egui_glow::{CallbackFn, Painter};
use egui::{
    Context, CornerRadius, FullOutput, PaintCallback, Rect, Shape, TextureId,
    emath::TSTransform,
    epaint::{ClippedShape, RectShape},
    mutex::Mutex,
};

use tiles::{ScreenRect, ScreenSize, ScreenTile, ScreenTileGrid, to_screen_rect};

use crate::threads::Gate;

/// In square points. For a smaller fill, the change of state costs more than it saves.
const MIN_FILL_AREA: f32 = 12_000.0;
/// Mesa recompiles its fill and blit routines on each launch, which should delay neither the first frame nor the first
/// gesture.
const STARTUP_DELAY: Duration = Duration::from_millis(600);
/// egui draws two frames per input, so one repeated frame does not mean that a tile is stable.
const STABLE_FRAME_THRESHOLD: u8 = 2;

const DRAW_WAIT_TIMEOUT: Duration = Duration::from_millis(10);

static DRAW_GATE: LazyLock<Arc<Gate>> = LazyLock::new(Arc::default);

#[derive(Default)]
struct SoftwareGl {
    /// Shared with the paint callback, which alone knows what was stored: a frame may never be painted.
    cache: Arc<Mutex<(ScreenTileGrid, gl::FrameBackup)>>,
    theme: Option<egui::Theme>,
    frame_count: u8,
}

#[derive(Clone, Copy, PartialEq)]
struct OpaqueImage(TextureId);

/// Blocks a render thread while Mesa draws a frame on the CPU. A low priority is not enough: each of the frame's
/// several handoffs between threads would wait for a time slice to end.
pub fn wait_for_frame_draw() {
    DRAW_GATE.wait(DRAW_WAIT_TIMEOUT);
}

/// Call once per frame.
pub fn install_if_needed(ctx: &Context, gl: &eframe::glow::Context) {
    static IS_SOFTWARE: OnceLock<bool> = OnceLock::new();
    if !*IS_SOFTWARE.get_or_init(|| gl::get_renderer_name(gl).starts_with("llvmpipe")) {
        return;
    }
    // The window is then cleared while the frame is laid out, not after.
    gl::flush_commands(gl);
    match STARTUP_DELAY.checked_sub(Duration::from_secs_f64(ctx.input(|input| input.time))) {
        Some(delay) => ctx.request_repaint_after(delay),
        None if ctx.plugin_opt::<SoftwareGl>().is_none() => ctx.add_plugin(SoftwareGl::default()),
        None => {}
    }
}

/// Builds a shape that blits `texture`, which must be opaque and map 1:1 to the pixels of `rect`.
pub fn build_opaque_image_shape(ctx: &Context, texture: TextureId, rect: Rect) -> Option<Shape> {
    let shape = |_| Shape::Callback(PaintCallback { rect, callback: Arc::new(OpaqueImage(texture)) });
    ctx.plugin_opt::<SoftwareGl>().map(shape)
}

fn as_opaque_image(shape: &Shape) -> Option<(TextureId, Rect)> {
    let Shape::Callback(PaintCallback { rect, callback }) = shape else { return None };
    callback.downcast_ref().map(|OpaqueImage(texture)| (*texture, *rect))
}

fn uses_changed_texture(shape: &Shape, is_changed: &impl Fn(TextureId) -> bool) -> bool {
    match shape {
        Shape::Vec(parts) => parts.iter().any(|part| uses_changed_texture(part, is_changed)),
        _ => is_changed(as_opaque_image(shape).map_or(shape.texture_id(), |(texture, _)| texture)),
    }
}

fn is_flat(shape: &RectShape) -> bool {
    shape.fill.is_opaque()
        && shape.stroke.is_empty()
        && shape.brush.is_none()
        && (shape.corner_radius, shape.blur_width, shape.angle) == (CornerRadius::ZERO, 0.0, 0.0)
}

fn build_gl_callback(clip: Rect, paint: impl Fn(&Painter, ScreenSize) + Send + Sync + 'static) -> ClippedShape {
    let callback = CallbackFn::new(move |info, painter| paint(painter, info.screen_size_px.map(|px| px as i32).into()));
    ClippedShape::new(clip, PaintCallback { rect: clip, callback: Arc::new(callback) })
}

/// Replaces `clipped` with a direct fill or blit where possible. Pixels outside `dirty_rect` may be skipped.
fn optimize_shape(clipped: ClippedShape, dirty_rect: ScreenRect, pixels_per_point: f32) -> ClippedShape {
    let corners =
        [dirty_rect.min, dirty_rect.max].map(|corner| egui::pos2(corner.x as f32, corner.y as f32) / pixels_per_point);
    let clip = clipped.clip_rect.intersect(Rect::from_points(&corners));
    if let Some((texture, rect)) = as_opaque_image(&clipped.shape) {
        let part = rect.intersect(clip);
        return build_gl_callback(part, move |painter, window_size| {
            let [rect, part] = [rect, part].map(|area| to_screen_rect(area, pixels_per_point));
            let blit = |gl_texture| gl::blit_texture(painter.gl(), gl_texture, rect, part, window_size);
            painter.texture(texture).into_iter().for_each(blit);
        });
    }
    match &clipped.shape {
        Shape::Rect(shape) if is_flat(shape) && clipped.transform_after_tessellation == TSTransform::IDENTITY => {
            let (rect, color) = (shape.rect.intersect(clipped.clip_rect), shape.fill);
            let is_large = rect.is_positive() && rect.area() >= MIN_FILL_AREA;
            if is_large {
                build_gl_callback(rect.intersect(clip), move |painter, _| gl::fill_clip_rect(painter.gl(), color))
            } else {
                clipped
            }
        }
        _ => clipped,
    }
}

/// Ends a frame: restores the stored tiles, and stores those that have become stable.
fn sync_backup(tiles: &mut ScreenTileGrid, backup: &mut gl::FrameBackup, painter: &Painter, window_size: ScreenSize) {
    if tiles.window_size != window_size {
        return *tiles = ScreenTileGrid::default();
    }
    backup.restore(painter.gl(), &tiles.collect_areas(|tile| tile.is_stored), window_size);
    let is_newly_stable = |tile: &ScreenTile| !tile.is_stored && tile.unchanged_frame_count >= STABLE_FRAME_THRESHOLD;
    let stable_areas = tiles.collect_areas(is_newly_stable);
    if !stable_areas.is_empty() && backup.store(painter.gl(), &stable_areas, window_size) {
        tiles.tiles.iter_mut().for_each(|tile| tile.is_stored |= is_newly_stable(tile));
    }
}

impl egui::Plugin for SoftwareGl {
    fn debug_name(&self) -> &'static str {
        "SoftwareGl"
    }

    fn output_hook(&mut self, ctx: &Context, output: &mut FullOutput) {
        let (screen, pixels_per_point) = (ctx.viewport_rect(), output.pixels_per_point);
        let (window_size, tiles) = (to_screen_rect(screen, pixels_per_point).size(), &mut self.cache.lock().0);
        self.frame_count = self.frame_count.saturating_add(1);
        if self.frame_count <= STABLE_FRAME_THRESHOLD {
            ctx.request_repaint();
        }
        // The backdrop is the clear color, not a shape, so a theme change invalidates all tiles.
        if self.theme.replace(ctx.theme()) != self.theme || !tiles.matches_window(window_size, pixels_per_point) {
            *tiles = ScreenTileGrid::new(window_size, pixels_per_point);
        }
        // Adding glyphs to the font texture does not change the existing glyphs.
        let is_changed = |texture| {
            let deltas = output.textures_delta.set.get(&texture);
            deltas.is_some_and(|deltas| texture != TextureId::default() || deltas.iter().any(|delta| delta.is_whole()))
        };
        let dirty_rects = tiles.advance_frame(&output.shapes, |old, new| {
            let is_same_image =
                || as_opaque_image(&new.shape).is_some_and(|image| Some(image) == as_opaque_image(&old.shape));
            (old == new || (old.clip_rect == new.clip_rect && is_same_image()))
                && !uses_changed_texture(&new.shape, &is_changed)
        });
        let shapes = std::mem::take(&mut output.shapes).into_iter().zip(dirty_rects);
        output.shapes.extend(
            shapes.filter_map(|(shape, dirty_rect)| Some(optimize_shape(shape, dirty_rect?, pixels_per_point))),
        );
        let (cache, gate_guard) = (Arc::clone(&self.cache), DRAW_GATE.acquire());
        output.shapes.push(build_gl_callback(screen, move |painter, window_size| {
            // eframe drops this closure once the frame is on screen.
            let _guard = &gate_guard;
            let (tiles, backup) = &mut *cache.lock();
            sync_backup(tiles, backup, painter, window_size);
        }));
    }
}
