//! Blends source pixels onto destination pixels with the SVG compositing formulas.

use wide::{u16x8, u32x4};

use crate::{
    images::Pixel,
    model::{BlendMode, Color},
};

/// The number of pixels in one SIMD vector.
pub const LANES: usize = 4;

/// `Pixel::scale_alpha` for `LANES` pixels, each with a separate factor.
#[inline]
fn scale_alpha_lanes(pixels: u32x4, factors: u32x4) -> u32x4 {
    let (pixels, factors): (u16x8, u16x8) = (bytemuck::cast(pixels), bytemuck::cast(factors | factors << 16_u32));
    let scale = |channels: u16x8| {
        let product = channels * factors + u16x8::splat(0x80);
        (product + (product >> 8_u32)) >> 8_u32
    };
    bytemuck::cast(scale(pixels & u16x8::splat(0xFF)) | scale(pixels >> 8_u32) << 8_u32)
}

#[inline]
fn pack_lanes(pixels: [Pixel; LANES]) -> u32x4 {
    u32x4::from_array(pixels.map(|pixel| u32::from_le_bytes(pixel.0)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blend {
    pub mode: BlendMode,
    pub opacity: u8,
}

impl Blend {
    pub const NORMAL: Self = Self { mode: BlendMode::Normal, opacity: 255 };

    pub fn new(mode: BlendMode, opacity: f64) -> Self {
        // Tiled's rounding: to 256ths, then down to a byte.
        Self { mode, opacity: (((opacity.clamp(0.0, 1.0) * 256.0) as u32 * 255) >> 8) as u8 }
    }

    /// `destination` and `source` have the same length.
    #[inline(always)]
    pub fn blend_row(self, destination: &mut [Pixel], source: &[Pixel]) {
        if self.mode != BlendMode::Normal {
            return self.blend_row_with_mode(destination, source);
        }
        let ((destination, destination_rest), (source, source_rest)) =
            (destination.as_chunks_mut(), source.as_chunks());
        for (destination, source) in destination.iter_mut().zip(source) {
            let source = pack_lanes(*source);
            let source = if self.opacity == u8::MAX {
                source
            } else {
                scale_alpha_lanes(source, u32x4::splat(self.opacity.into()))
            };
            let blended = source + scale_alpha_lanes(pack_lanes(*destination), !source >> 24_u32);
            *destination = blended.to_array().map(|bits| Pixel(bits.to_le_bytes()));
        }
        for (destination, source) in destination_rest.iter_mut().zip(source_rest) {
            *destination = source.scale_alpha(self.opacity).blend_over(*destination);
        }
    }

    #[inline(never)]
    fn blend_row_with_mode(self, destination: &mut [Pixel], source: &[Pixel]) {
        let pairs = destination.iter_mut().zip(source).filter(|(_, source)| source.alpha() > 0);
        pairs.for_each(|(destination, source)| *destination = self.blend_pixel(*source, *destination));
    }

    fn blend_pixel(self, source: Pixel, destination: Pixel) -> Pixel {
        let [source, destination] =
            [source, destination].map(|pixel| pixel.0.map(|channel| f32::from(channel) / 255.0));
        let (source_alpha, destination_alpha, opacity) = (source[3], destination[3], f32::from(self.opacity) / 255.0);
        let mut channels: [u8; 4] = std::array::from_fn(|index| {
            let (top, bottom) = (source[index], destination[index]);
            let composited = match self.mode {
                BlendMode::Add => (top + bottom).min(1.0),
                _ if index == 3 => top + bottom - top * bottom,
                mode => {
                    let mixed = blend_channel(mode, top / source_alpha, bottom / destination_alpha.max(f32::EPSILON));
                    mixed * source_alpha * destination_alpha
                        + top * (1.0 - destination_alpha)
                        + bottom * (1.0 - source_alpha)
                }
            };
            ((bottom + (composited - bottom) * opacity) * 255.0 + 0.5) as u8
        });
        let alpha = channels[3];
        channels.iter_mut().for_each(|channel| *channel = alpha.min(*channel));
        Pixel(channels)
    }
}

fn blend_channel(mode: BlendMode, top: f32, bottom: f32) -> f32 {
    match mode {
        BlendMode::Normal | BlendMode::Add => top,
        BlendMode::Multiply => top * bottom,
        BlendMode::Screen => top + bottom - top * bottom,
        BlendMode::Overlay => blend_channel(BlendMode::HardLight, bottom, top),
        BlendMode::Darken => top.min(bottom),
        BlendMode::Lighten => top.max(bottom),
        BlendMode::ColorDodge => (bottom / (1.0 - top).max(f32::EPSILON)).min(1.0),
        BlendMode::ColorBurn => 1.0 - ((1.0 - bottom) / top.max(f32::EPSILON)).min(1.0),
        BlendMode::HardLight if top <= 0.5 => 2.0 * top * bottom,
        BlendMode::HardLight => blend_channel(BlendMode::Screen, 2.0 * top - 1.0, bottom),
        BlendMode::SoftLight if top <= 0.5 => bottom - (1.0 - 2.0 * top) * bottom * (1.0 - bottom),
        BlendMode::SoftLight => {
            let lifted = if bottom <= 0.25 { ((16.0 * bottom - 12.0) * bottom + 4.0) * bottom } else { bottom.sqrt() };
            bottom + (2.0 * top - 1.0) * (lifted - bottom)
        }
        BlendMode::Difference => (top - bottom).abs(),
        BlendMode::Exclusion => top + bottom - 2.0 * top * bottom,
    }
}

/// As in Tiled: composites `pixel` over white, multiplies it by `tint`, then restores the alpha.
pub fn apply_tint(pixel: Pixel, tint: Color) -> Pixel {
    let [r, g, b, a] = pixel.0;
    let on_white = Color::rgb(r + (255 - a), g + (255 - a), b + (255 - a));
    on_white.with_alpha(a).multiply(tint).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simd_blend_matches_scalar_blend() {
        let mut rng = fastrand::Rng::with_seed(1);
        for opacity in 0..=u8::MAX {
            let mut generate_row = || -> Vec<Pixel> {
                let alphas = (0..=u8::MAX).chain([0, 255, 9]);
                alphas.map(|alpha| Color::rgb(rng.u8(..), rng.u8(..), 255).with_alpha(alpha).into()).collect()
            };
            let (source, mut destination) = (generate_row(), generate_row());
            rng.shuffle(&mut destination);
            let expected: Vec<_> = source
                .iter()
                .zip(&destination)
                .map(|(top, bottom)| top.scale_alpha(opacity).blend_over(*bottom))
                .collect();
            Blend { mode: BlendMode::Normal, opacity }.blend_row(&mut destination, &source);
            assert_eq!(destination, expected);
        }
    }
}
