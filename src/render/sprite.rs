//! A tile's final pixels: cropped, tinted, flipped and resized.

use std::sync::Arc;

use super::blend::apply_tint;
use crate::{
    images::{Bitmap, Pixel},
    model::{Color, Flips, PixelPos, PixelRect, PixelSize},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SpriteSpec {
    pub rect: PixelRect,
    pub tint: Color,
    pub flips: Flips,
    /// After the flips.
    pub size: PixelSize,
}

pub struct Sprite {
    pub bitmap: Arc<Bitmap>,
    pub is_opaque: bool,
}

impl Sprite {
    pub fn new(sheet: &Arc<Bitmap>, spec: SpriteSpec) -> Self {
        let SpriteSpec { rect, tint, flips, size } = spec;
        let mut bitmap = if rect == sheet.rect() { Arc::clone(sheet) } else { Arc::new(sheet.crop(rect)) };
        let unflipped_size =
            if flips.contains(Flips::DIAGONAL) { PixelSize::new(size.height, size.width) } else { size };
        if unflipped_size != bitmap.size() {
            bitmap = Arc::new(resize_bitmap(&bitmap, unflipped_size));
        }
        if tint != Color::WHITE {
            Arc::make_mut(&mut bitmap).pixels_mut().iter_mut().for_each(|pixel| *pixel = apply_tint(*pixel, tint));
        }
        if flips != Flips::NONE {
            let mirror = |coordinate: i32, length: i32, flag| {
                if flips.contains(flag) { length - 1 - coordinate } else { coordinate }
            };
            bitmap = Arc::new(Bitmap::from_fn(size, |position| {
                let position = PixelPos::new(
                    mirror(position.x, size.width, Flips::HORIZONTAL),
                    mirror(position.y, size.height, Flips::VERTICAL),
                );
                bitmap.get(if flips.contains(Flips::DIAGONAL) { position.yx() } else { position })
            }));
        }
        Self { is_opaque: bitmap.pixels().iter().all(|pixel| pixel.alpha() == 255), bitmap }
    }
}

/// Downscales with a box filter and upscales by nearest neighbor, so pixel art stays sharp.
fn resize_bitmap(source: &Bitmap, size: PixelSize) -> Bitmap {
    let compute_spans = |source_length: i32, target_length: i32| -> Vec<std::ops::Range<usize>> {
        let (source_length, target_length) = (source_length as usize, target_length as usize);
        let nearest = |index: usize| (2 * index + 1) * source_length / (2 * target_length);
        (0..target_length)
            .map(|index| {
                if target_length < source_length {
                    index * source_length / target_length..(index + 1) * source_length / target_length
                } else {
                    nearest(index)..nearest(index) + 1
                }
            })
            .collect()
    };
    let (columns, rows) =
        (compute_spans(source.size().width, size.width), compute_spans(source.size().height, size.height));
    Bitmap::from_fn(size, |position| {
        let (columns, rows) = (&columns[position.x as usize], &rows[position.y as usize]);
        let count = (columns.len() * rows.len()) as u64;
        if count == 1 {
            return source.row(rows.start as i32)[columns.start];
        }
        let mut sums = [count / 2; 4];
        for pixel in rows.clone().flat_map(|y| &source.row(y as i32)[columns.clone()]) {
            sums.iter_mut().zip(pixel.0).for_each(|(sum, channel)| *sum += u64::from(channel));
        }
        Pixel(sums.map(|sum| (sum / count) as u8))
    })
}

/// The placeholder for a missing tile or image: a translucent box with a red outline and cross.
pub fn create_placeholder(side: i32) -> Bitmap {
    let (red, last) = (Color::rgb(255, 0, 0), side - 1);
    Bitmap::from_fn(PixelSize::splat(side), |position| {
        let on_edge = position.to_array().map(|coordinate| coordinate == 0 || coordinate == last);
        // The corner colors are measured from Tiled's output, where the antialiased line ends overlap.
        let color = match on_edge {
            _ if position.x == last && position.y == last => Color::rgb(238, 0, 0).with_alpha(239),
            [true, true] => red.with_alpha(223),
            [false, false] if position.x != position.y && position.x + position.y != last => {
                Color::BLACK.with_alpha(128)
            }
            _ => red,
        };
        color.into()
    })
}
