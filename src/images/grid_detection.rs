//! Detects the tile size, margin, spacing and color key of a tile sheet from its pixels.

use super::{Bitmap, Pixel};
use crate::model::{Color, PixelPos, PixelSize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SheetGrid {
    pub tile_size: PixelSize,
    pub margin: i32,
    pub spacing: i32,
    pub color_key: Option<Color>,
}

/// Pixels examined along each axis of a large sheet.
const MAX_SAMPLE_SIDE: i32 = 2048;
const MIN_TILE_SIDE: i32 = 8;
const MAX_TILE_SIDE: i32 = 256;
/// Common background colors for color keying.
const KEY_COLORS: [Color; 3] = [Color::rgb(255, 0, 255), Color::rgb(0, 255, 255), Color::rgb(0, 255, 0)];

/// Statistics of the pixel lines perpendicular to one axis.
struct AxisProfile {
    /// The sheet's full length along the axis, in pixels.
    length: i32,
    /// The summed channel difference between each line and the previous one.
    differences: Vec<f64>,
    /// Whether each line has a single color, as a gap between tiles does.
    is_uniform: Vec<bool>,
}

impl AxisProfile {
    fn new(length: i32, cross_length: i32, pixel: impl Fn(i32, i32) -> Pixel) -> Self {
        let (lines, cross_range) = (0..length.min(MAX_SAMPLE_SIDE), 0..cross_length.min(MAX_SAMPLE_SIDE));
        let distance = |a: Pixel, b: Pixel| a.0.iter().zip(b.0).map(|(a, b)| u32::from(a.abs_diff(b))).sum::<u32>();
        let difference = |line| {
            cross_range.clone().map(|offset| f64::from(distance(pixel(line, offset), pixel(line - 1, offset)))).sum()
        };
        let is_uniform = |line| cross_range.clone().all(|offset| pixel(line, offset) == pixel(line, 0));
        Self {
            length,
            differences: lines.clone().map(difference).collect(),
            is_uniform: lines.map(is_uniform).collect(),
        }
    }

    /// The number of tiles that fill `length` exactly, with or without a trailing margin.
    fn count_tiles(&self, tile_side: i32, margin: i32, spacing: i32) -> Option<i32> {
        let available_lengths =
            [2 * margin, margin, margin + spacing].map(|total_margin| self.length - total_margin + spacing);
        available_lengths
            .into_iter()
            .find(|available| *available > 0 && available % (tile_side + spacing) == 0)
            .map(|available| available / (tile_side + spacing))
    }

    /// The contrast of the tile borders for this grid: above 0 if they differ more than other lines.
    fn score_grid(&self, tile_side: i32, margin: i32, spacing: i32) -> Option<f64> {
        let count = self.count_tiles(tile_side, margin, spacing)?;
        let starts = (1..count).map(|index| (margin + index * (tile_side + spacing)) as usize);
        let starts: Vec<usize> = starts.filter(|start| *start < self.differences.len()).collect();
        if starts.is_empty() {
            return Some(0.0);
        }
        // A line equal to the previous one, as in upscaled art, carries no information about borders.
        let nonzero_differences: Vec<f64> =
            self.differences[1..].iter().copied().filter(|difference| *difference > 0.0).collect();
        if nonzero_differences.is_empty() {
            return Some(0.0);
        }
        let mean = nonzero_differences.iter().sum::<f64>() / nonzero_differences.len() as f64;
        let standard_deviation = (nonzero_differences.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
            / nonzero_differences.len() as f64)
            .sqrt();
        let gap = |start: usize| start - spacing as usize..start;
        let has_uniform_gaps =
            spacing > 0 && starts.len() > 1 && starts.iter().all(|start| gap(*start).all(|line| self.is_uniform[line]));
        // An extruded sheet repeats each tile's edge in the gap, so the border is in its middle.
        let border_difference =
            |start: &usize| (gap(*start).start..=*start).map(|line| self.differences[line]).fold(0.0, f64::max);
        let excess = starts.iter().map(border_difference).sum::<f64>() / starts.len() as f64 - mean;
        let contrast =
            excess / standard_deviation.max(1.0) + if has_uniform_gaps { 1.0 } else { -0.6 * f64::from(spacing) };
        Some(contrast * (starts.len() as f64).sqrt())
    }
}

/// A small score bias toward common tile sizes.
fn score_tile_side(tile_side: i32) -> f64 {
    match tile_side {
        16 | 32 => 2.2,
        8 | 24 | 48 | 64 | 128 => 1.2,
        _ if tile_side % 2 == 0 && tile_side < 64 => 0.0,
        _ => -1.5,
    }
}

pub fn detect_grid(bitmap: &Bitmap) -> SheetGrid {
    let size = bitmap.size();
    let columns = AxisProfile::new(size.width, size.height, |x, y| bitmap.get(PixelPos::new(x, y)));
    let rows = AxisProfile::new(size.height, size.width, |y, x| bitmap.get(PixelPos::new(x, y)));
    let mut best = (f64::MIN, PixelSize::splat(16).min(size), 0, 0);
    for (margin, spacing) in [(0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2), (2, 4), (0, 4)] {
        let score_sides = |profile: &AxisProfile| -> Vec<(i32, f64)> {
            let sizes = MIN_TILE_SIDE..=MAX_TILE_SIDE;
            sizes
                .filter_map(|tile_side| {
                    Some((tile_side, profile.score_grid(tile_side, margin, spacing)? + score_tile_side(tile_side)))
                })
                .collect()
        };
        let heights = score_sides(&rows);
        for (width, column_score) in score_sides(&columns) {
            for &(height, row_score) in &heights {
                let total = column_score + row_score;
                let total = if width == height { total + 0.4 * total.abs() + 1.5 } else { total };
                if total > best.0 {
                    best = (total, PixelSize::new(width, height), margin, spacing);
                }
            }
        }
    }
    let sample = || bitmap.pixels().iter().step_by(bitmap.pixels().len() / 100_000 + 1);
    let is_opaque = sample().all(|pixel| pixel.alpha() == 255);
    let is_background =
        |key: &Color| sample().filter(|pixel| **pixel == Pixel::from(*key)).count() * 50 > sample().count();
    let (_, tile_size, margin, spacing) = best;
    SheetGrid {
        tile_size,
        margin,
        spacing,
        color_key: KEY_COLORS.into_iter().filter(|_| is_opaque).find(is_background),
    }
}
