//! The render target and its drawing primitives.

use euclid::{Box2D, Point2D, Transform2D, point2};

use super::{blend::Blend, coverage::Coverage, sprite::Sprite};
use crate::{
    images::{Bitmap, Pixel},
    model::{Color, ImageSpace, PixelPos, PixelRect, PixelSize},
};

/// The map as drawn at some scale, in device pixels.
pub enum DeviceSpace {}
pub type DeviceRect = Box2D<i64, DeviceSpace>;
/// Pixels from the top left of the render target.
pub enum SurfaceSpace {}
pub type SurfacePos = Point2D<f64, SurfaceSpace>;
pub type SurfaceRect = Box2D<f64, SurfaceSpace>;

/// Outside any surface, and small enough that sums do not overflow `i32`.
const MAX_COORDINATE: f64 = 1e9;
/// If a pixel's center falls exactly between two source pixels, Tiled samples the earlier one.
const TIE_BREAK_BIAS: f64 = 1e-6;
/// tiny-skia's time is quadratic in the edges that cross a row, and its coordinates are `f32`. Outlines with more
/// points or a longer side than these are rasterized by `Coverage`.
const MAX_PATH_POINTS: usize = 256;
const MAX_PATH_SIDE: f64 = 16_384.0;

/// Rounds to the nearest integer, with halves rounded up.
#[inline]
pub fn round_to_pixel(value: f64) -> i32 {
    // The same as `floor`, which is a slow call on the baseline x86-64.
    let biased = value.clamp(-MAX_COORDINATE, MAX_COORDINATE) + 0.5;
    let truncated = biased as i32;
    truncated - i32::from(f64::from(truncated) > biased)
}

#[inline]
pub fn round_rect(rect: SurfaceRect) -> PixelRect {
    PixelRect::new(
        point2(round_to_pixel(rect.min.x), round_to_pixel(rect.min.y)),
        point2(round_to_pixel(rect.max.x), round_to_pixel(rect.max.y)),
    )
}

pub struct Surface {
    pub bitmap: Bitmap,
    row_buffer: Vec<Pixel>,
}

impl Surface {
    pub fn new(bitmap: Bitmap) -> Self {
        Self { bitmap, row_buffer: Vec::new() }
    }

    pub fn bounds(&self) -> SurfaceRect {
        self.bitmap.rect().to_f64().cast_unit()
    }

    /// Pairs the clipped rows of the surface with those of `source`, which covers `rect` in row-major order.
    #[inline]
    fn zip_rows<'a>(
        &mut self,
        source: &'a [Pixel],
        rect: PixelRect,
    ) -> impl Iterator<Item = (&mut [Pixel], &'a [Pixel])> {
        let area = self.bitmap.rect().intersection(&rect).unwrap_or(PixelRect::zero());
        let (width, stride, surface_stride) =
            (area.width() as usize, rect.width() as usize, self.bitmap.size().width as usize);
        let (mut destination, source_offset) =
            (&mut self.bitmap.pixels_mut()[area.min.y as usize * surface_stride..], area.min - rect.min);
        (0..area.height()).map(move |y| {
            let row;
            (row, destination) = std::mem::take(&mut destination).split_at_mut(surface_stride);
            let start = (source_offset.y + y) as usize * stride + source_offset.x as usize;
            (&mut row[area.min.x as usize..][..width], &source[start..][..width])
        })
    }

    #[inline]
    pub fn blend_block(&mut self, source: &[Pixel], size: PixelSize, origin: PixelPos, blend: Blend) {
        for (destination, row) in self.zip_rows(source, PixelRect::from_origin_and_size(origin, size)) {
            blend.blend_row(destination, row);
        }
    }

    #[inline]
    pub fn blit(&mut self, Sprite { bitmap, is_opaque }: &Sprite, origin: PixelPos, blend: Blend) {
        if *is_opaque && blend == Blend::NORMAL {
            let rows = self.zip_rows(bitmap.pixels(), bitmap.rect().translate(origin.to_vector()));
            rows.for_each(|(destination, row)| destination.copy_from_slice(row));
        } else {
            self.blend_block(bitmap.pixels(), bitmap.size(), origin, blend);
        }
    }

    /// Draws `source` through any affine transform, with nearest-neighbor sampling.
    pub fn draw_transformed(
        &mut self,
        source: &Bitmap,
        to_surface: Transform2D<f64, ImageSpace, SurfaceSpace>,
        blend: Blend,
    ) {
        let covered = round_rect(to_surface.outer_transformed_box(&source.rect().to_f64()));
        let (Some(area), Some(to_source)) = (self.bitmap.rect().intersection(&covered), to_surface.inverse()) else {
            return;
        };
        let is_axis_aligned = to_source.m12 == 0.0 && to_source.m21 == 0.0;
        let last = source.rect().max - euclid::vec2(1, 1);
        let to_source_pixel = |x: i32, y: i32| {
            let position = to_source.transform_point(point2(f64::from(x) + 0.5, f64::from(y) + 0.5));
            if !is_axis_aligned {
                return PixelPos::new(round_to_pixel(position.x - 0.5), round_to_pixel(position.y - 0.5));
            }
            PixelPos::new(
                round_to_pixel(position.x - 0.5 - TIE_BREAK_BIAS.copysign(to_source.m11)),
                round_to_pixel(position.y - 0.5 - TIE_BREAK_BIAS.copysign(to_source.m22)),
            )
            .clamp(PixelPos::zero(), last)
        };
        let mut sampled_row = None;
        for y in area.y_range() {
            let source_row = is_axis_aligned.then(|| to_source_pixel(area.min.x, y).y);
            if source_row.is_none() || source_row != sampled_row {
                self.row_buffer.clear();
                self.row_buffer.extend(area.x_range().map(|x| source.get(to_source_pixel(x, y))));
                sampled_row = source_row;
            }
            blend.blend_row(&mut self.bitmap.row_mut(y)[area.min.x as usize..area.max.x as usize], &self.row_buffer);
        }
    }

    pub fn fill_rect(&mut self, rect: PixelRect, color: Color) {
        let Some(area) = self.bitmap.rect().intersection(&rect) else { return };
        let pixel = Pixel::from(color);
        for y in area.y_range() {
            let row = &mut self.bitmap.row_mut(y)[area.min.x as usize..area.max.x as usize];
            if color.a == 255 {
                row.fill(pixel)
            } else {
                row.iter_mut().for_each(|destination| *destination = pixel.blend_over(*destination))
            }
        }
    }

    /// Draws a border of `width` pixels just inside `rect`.
    pub fn stroke_rect(&mut self, rect: PixelRect, width: i32, color: Color) {
        let inner = rect.inflate(-width, -width);
        if inner.is_empty() {
            return self.fill_rect(rect, color);
        }
        self.fill_rect(PixelRect::new(rect.min, point2(rect.max.x, inner.min.y)), color);
        self.fill_rect(PixelRect::new(point2(rect.min.x, inner.max.y), rect.max), color);
        self.fill_rect(PixelRect::new(point2(rect.min.x, inner.min.y), point2(inner.min.x, inner.max.y)), color);
        self.fill_rect(PixelRect::new(point2(inner.max.x, inner.min.y), point2(rect.max.x, inner.max.y)), color);
    }

    fn as_pixmap_mut(&mut self) -> Option<tiny_skia::PixmapMut<'_>> {
        let size = self.bitmap.size().to_u32();
        tiny_skia::PixmapMut::from_bytes(bytemuck::cast_slice_mut(self.bitmap.pixels_mut()), size.width, size.height)
    }

    pub fn fill_path(&mut self, path: &tiny_skia::Path, color: Color, rule: tiny_skia::FillRule) {
        if let Some(mut pixmap) = self.as_pixmap_mut() {
            pixmap.fill_path(path, &create_paint(color), rule, tiny_skia::Transform::identity(), None);
        }
    }

    fn blend_coverage(&mut self, coverage: &Coverage, color: Color) {
        let (pixel, rect) = (Pixel::from(color), coverage.rect());
        for (y, alphas) in rect.y_range().zip(coverage.rows()) {
            let row = self.bitmap.row_mut(y)[rect.min.x as usize..].iter_mut();
            for (destination, alpha) in row.zip(alphas).filter(|(_, alpha)| **alpha > 0) {
                *destination = pixel.scale_alpha(*alpha).blend_over(*destination);
            }
        }
    }

    /// Fills by the even-odd rule.
    pub fn fill_polygon(&mut self, points: &[SurfacePos], color: Color) {
        if !fits_path(points) {
            self.blend_coverage(&Coverage::fill_polygon(points, self.bitmap.rect()), color);
        } else if let Some(path) = build_path(points.iter().copied(), true) {
            self.fill_path(&path, color, tiny_skia::FillRule::EvenOdd);
        }
    }

    pub fn stroke_polyline(&mut self, points: &[SurfacePos], is_closed: bool, width: f64, color: Color) {
        if !fits_path(points) {
            self.blend_coverage(&Coverage::stroke_polyline(points, is_closed, width, self.bitmap.rect()), color);
        } else if let Some(path) = build_path(points.iter().copied(), is_closed) {
            self.stroke_path(&path, width, color);
        }
    }

    /// A `width` of 0 draws a hairline.
    pub fn stroke_path(&mut self, path: &tiny_skia::Path, width: f64, color: Color) {
        let stroke =
            tiny_skia::Stroke { width: width as f32, line_join: tiny_skia::LineJoin::Round, ..Default::default() };
        if let Some(mut pixmap) = self.as_pixmap_mut() {
            pixmap.stroke_path(path, &create_paint(color), &stroke, tiny_skia::Transform::identity(), None);
        }
    }
}

fn fits_path(points: &[SurfacePos]) -> bool {
    let size = SurfaceRect::from_points(points).size();
    points.len() <= MAX_PATH_POINTS && size.width.max(size.height) <= MAX_PATH_SIDE
}

fn create_paint(color: Color) -> tiny_skia::Paint<'static> {
    let mut paint = tiny_skia::Paint::default();
    paint.set_color_rgba8(color.r, color.g, color.b, color.a);
    paint
}

/// Appends `points` to `path` as one subpath of straight lines.
pub fn append_polyline(
    path: &mut tiny_skia::PathBuilder,
    points: impl IntoIterator<Item = SurfacePos>,
    is_closed: bool,
) {
    for (index, point) in points.into_iter().map(SurfacePos::to_f32).enumerate() {
        if index == 0 { path.move_to(point.x, point.y) } else { path.line_to(point.x, point.y) }
    }
    if is_closed {
        path.close();
    }
}

pub fn build_path(points: impl IntoIterator<Item = SurfacePos>, is_closed: bool) -> Option<tiny_skia::Path> {
    let mut path = tiny_skia::PathBuilder::new();
    append_polyline(&mut path, points, is_closed);
    path.finish()
}
