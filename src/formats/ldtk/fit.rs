//! Maps a source image onto a target rectangle. Every mode of LDtk treats the two axes separately.

use euclid::default::{Box2D, Size2D};

use super::{legacy::Pivot, schema::TileRenderMode};
use crate::{
    images::Bitmap,
    model::{PixelPos, PixelRect, PixelSize},
};

/// LDtk writes floats with few digits, so coordinates within this many pixels are equal.
const TOLERANCE: f64 = 0.01;

pub type Size = Size2D<f64>;
pub type Rect = Box2D<f64>;

#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    /// The source is scaled to the target.
    Stretch,
    /// The source is unscaled, has a copy at the target's origin and repeats without bounds.
    Repeat,
    /// The borders are unscaled and the middle repeats. Left and right, then top and bottom.
    NineSlice([[f64; 2]; 2]),
}

#[derive(Clone, Copy)]
pub struct Fit {
    /// In pixels of the source image.
    pub source: Rect,
    /// Relative to the top left corner of the entity or level.
    pub target: Rect,
    pub fill: Fill,
}

pub fn is_same_rect(a: Rect, b: Rect) -> bool {
    let difference = (a.min - b.min).abs().max((a.max - b.max).abs());
    difference.x.max(difference.y) < TOLERANCE
}

/// A rectangle of `size` whose pivot coincides with that of `outer`.
fn align_rect(size: Size, outer: Rect, pivot: Pivot) -> Rect {
    Rect::from_origin_and_size(outer.min + (outer.size() - size).to_vector().component_mul(pivot), size)
}

impl Fit {
    /// `source` is not empty. `borders` applies to `NineSlice`.
    pub fn new(mode: TileRenderMode, source: Rect, size: Size, pivot: Pivot, borders: [[f64; 2]; 2]) -> Self {
        let bounds = Rect::from_size(size);
        let ratio = size.to_vector().component_div(source.size().to_vector());
        let scale_and_crop = |scale: f64| {
            let visible = source.size().min(size / scale);
            (align_rect(visible, source, pivot), align_rect(visible * scale, bounds, pivot))
        };
        let (source, target) = match mode {
            TileRenderMode::Cover => scale_and_crop(ratio.x.max(ratio.y)),
            TileRenderMode::FitInside => scale_and_crop(ratio.x.min(ratio.y)),
            TileRenderMode::FullSizeCropped => scale_and_crop(1.0),
            TileRenderMode::FullSizeUncropped => (source, align_rect(source.size(), bounds, pivot)),
            TileRenderMode::Stretch | TileRenderMode::Repeat | TileRenderMode::NineSlice => (source, bounds),
        };
        let fill = match mode {
            _ if source.size() == size => Fill::Stretch,
            TileRenderMode::Repeat => Fill::Repeat,
            TileRenderMode::NineSlice => Fill::NineSlice(borders),
            _ => Fill::Stretch,
        };
        Self { source, target, fill }
    }

    /// The source, rounded to whole pixels and at least one pixel in size.
    pub fn rounded_source(&self) -> PixelRect {
        let limit = euclid::default::Point2D::splat(f64::from(1 << 28));
        let [min, max] = [self.source.min, self.source.max].map(|point| point.round().clamp(-limit, limit).to_i32());
        PixelRect::new(min.cast_unit(), max.max(min + euclid::vec2(1, 1)).cast_unit())
    }

    /// Whether scaling `rounded_source` to the target gives the exact result.
    pub fn is_scaled_rect(&self) -> bool {
        self.fill == Fill::Stretch && is_same_rect(self.source, self.rounded_source().to_f64().cast_unit())
    }

    /// The source pixel for the target coordinate `position`, along x (`axis` 0) or y (1).
    fn sample_axis(&self, axis: usize, position: f64) -> Option<i32> {
        let [source_start, target_start] = [self.source, self.target].map(|rect| rect.min.to_array()[axis]);
        let [source_length, target_length] = [self.source, self.target].map(|rect| rect.size().to_array()[axis]);
        let position = position - target_start;
        let offset = match self.fill {
            Fill::Repeat => position.rem_euclid(source_length),
            _ if !(0.0..target_length).contains(&position) => return None,
            Fill::Stretch => position * source_length / target_length,
            Fill::NineSlice(borders) => match borders[axis] {
                [_, end] if position >= target_length - end => source_length - (target_length - position),
                [start, _] if position < start => position,
                [start, end] => start + (position - start).rem_euclid(source_length - start - end),
            },
        };
        (0.0..source_length).contains(&offset).then(|| (source_start + offset).floor() as i32)
    }

    /// Draws the target area `area` into an image of `size`, with nearest-neighbor sampling.
    pub fn render_area(&self, image: &Bitmap, area: Rect, size: PixelSize) -> Bitmap {
        let [columns, rows] = [0, 1].map(|axis| {
            let (start, pixel_count) = (area.min.to_array()[axis], size.to_array()[axis]);
            let step = area.size().to_array()[axis] / f64::from(pixel_count);
            let sample = |index| self.sample_axis(axis, start + (f64::from(index) + 0.5) * step).unwrap_or(-1);
            (0..pixel_count).map(sample).collect::<Vec<_>>()
        });
        Bitmap::from_fn(size, |pixel| image.get(PixelPos::new(columns[pixel.x as usize], rows[pixel.y as usize])))
    }
}
