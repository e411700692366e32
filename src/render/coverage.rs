//! Rasterizes polygons and polylines in time linear in their visible length, however often they cross themselves.

use std::ops::Range;

use super::surface::{SurfacePos, SurfaceRect};
use crate::model::PixelRect;

/// Samples along each side of a pixel. A pixel's samples are the bits of a `u16`, one nibble for each row.
const SAMPLES_PER_SIDE: usize = 4;

/// The opacity of each pixel of a rectangle.
pub struct Coverage {
    rect: PixelRect,
    alphas: Vec<u8>,
}

fn list_segments(points: &[SurfacePos], is_closed: bool) -> impl Iterator<Item = (SurfacePos, SurfacePos)> {
    let ends = points.iter().skip(1).chain(points.first().filter(|_| is_closed));
    points.iter().copied().zip(ends.copied()).filter(|(start, end)| start.is_finite() && end.is_finite())
}

/// The indices below `count` whose centers, at `index + 0.5`, lie from `min` up to `max`.
fn find_centers(min: f64, max: f64, count: usize) -> Range<usize> {
    let to_index = |position: f64| ((position - 0.5).ceil() as usize).min(count);
    to_index(min)..to_index(max)
}

impl Coverage {
    /// A transparent rectangle: the bounds of `points`, grown by `margin` and clipped to `clip`.
    fn new(points: &[SurfacePos], margin: f64, clip: PixelRect) -> Self {
        let bounds = SurfaceRect::from_points(points).inflate(margin, margin).round_out();
        let visible = bounds.intersection(&clip.to_f64().cast_unit()).and_then(|rect| rect.try_cast());
        let rect = visible.unwrap_or_default().cast_unit();
        Self { rect, alphas: vec![0; rect.to_usize().area()] }
    }

    pub fn rect(&self) -> PixelRect {
        self.rect
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.alphas.chunks(self.rect.width().max(1) as usize)
    }

    /// Fills by the even-odd rule. Each edge toggles the first sample to its right in every sample row that it
    /// crosses, and a running XOR along the rows then gives the inside.
    pub fn fill_polygon(points: &[SurfacePos], clip: PixelRect) -> Self {
        let mut coverage = Self::new(points, 0.0, clip);
        let (size, origin) = (coverage.rect.size().to_usize(), coverage.rect.min.to_f64().to_vector().cast_unit());
        let mut toggles = vec![0_u16; size.area()];
        for (start, end) in list_segments(points, true) {
            let [start, end] = [start, end].map(|point| (point - origin) * SAMPLES_PER_SIDE as f64);
            let slope = (end.x - start.x) / (end.y - start.y);
            for row in find_centers(start.y.min(end.y), start.y.max(end.y), size.height * SAMPLES_PER_SIDE) {
                let column = (start.x + (row as f64 + 0.5 - start.y) * slope + 0.5) as usize;
                if column < size.width * SAMPLES_PER_SIDE {
                    toggles[row / SAMPLES_PER_SIDE * size.width + column / SAMPLES_PER_SIDE] ^=
                        1 << (row % SAMPLES_PER_SIDE * SAMPLES_PER_SIDE + column % SAMPLES_PER_SIDE);
                }
            }
        }
        let row_length = size.width.max(1);
        for (alphas, toggles) in coverage.alphas.chunks_mut(row_length).zip(toggles.chunks(row_length)) {
            let mut carry = 0;
            for (alpha, mut inside) in alphas.iter_mut().zip(toggles.iter().copied()) {
                inside ^= inside << 1 & 0xEEEE;
                inside ^= inside << 2 & 0xCCCC;
                inside ^= carry;
                carry = (inside >> 3 & 0x1111) * 0xF;
                *alpha = (inside.count_ones() * 255 / u16::BITS) as u8;
            }
        }
        coverage
    }

    /// A line of `width` pixels with round joins and caps.
    pub fn stroke_polyline(points: &[SurfacePos], is_closed: bool, width: f64, clip: PixelRect) -> Self {
        let radius = width / 2.0 + 0.5;
        let mut coverage = Self::new(points, radius, clip);
        let origin = coverage.rect.min.to_f64().to_vector().cast_unit();
        for (start, end) in list_segments(points, is_closed) {
            coverage.add_segment(start - origin, end - origin, radius);
        }
        coverage
    }

    /// Visits only the pixels within `radius` of the segment, whose ends are relative to `rect.min`.
    fn add_segment(&mut self, start: SurfacePos, end: SurfacePos, radius: f64) {
        let (size, delta) = (self.rect.size().to_usize(), end - start);
        let square_length = delta.square_length().max(f64::MIN_POSITIVE);
        let (min_x, max_x) = (start.x.min(end.x) - radius, start.x.max(end.x) + radius);
        let half_span = radius * square_length.sqrt() / delta.y.abs();
        for y in find_centers(start.y.min(end.y) - radius, start.y.max(end.y) + radius, size.height) {
            let offset_y = y as f64 + 0.5 - start.y;
            // Not finite for a horizontal segment, and `max` and `min` then return the other operand.
            let crossing = start.x + offset_y * delta.x / delta.y;
            for x in find_centers(min_x.max(crossing - half_span), max_x.min(crossing + half_span), size.width) {
                let alpha = &mut self.alphas[y * size.width + x];
                if *alpha < u8::MAX {
                    let offset_x = x as f64 + 0.5 - start.x;
                    let fraction = ((offset_x * delta.x + offset_y * delta.y) / square_length).clamp(0.0, 1.0);
                    let distance = (offset_x - fraction * delta.x).hypot(offset_y - fraction * delta.y);
                    *alpha = (*alpha).max(((radius - distance) * 255.0) as u8);
                }
            }
        }
    }
}
