//! In-memory RGBA bitmaps.

use crate::model::{Color, PixelPos, PixelRect, PixelSize};

/// Premultiplied red, green, blue and alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Pixel(pub [u8; 4]);

impl Pixel {
    pub const TRANSPARENT: Self = Self([0; 4]);

    #[inline]
    pub fn alpha(self) -> u8 {
        self.0[3]
    }

    /// Multiplies every channel by `factor / 255`, two channels at a time.
    #[inline]
    #[must_use]
    pub fn scale_alpha(self, factor: u8) -> Self {
        let scale = |pair: u32| {
            let product = (pair & 0x00FF_00FF) * u32::from(factor) + 0x0080_0080;
            (product + ((product >> 8) & 0x00FF_00FF)) >> 8 & 0x00FF_00FF
        };
        let bits = u32::from_ne_bytes(self.0);
        Self((scale(bits) | scale(bits >> 8) << 8).to_ne_bytes())
    }

    #[inline]
    #[must_use]
    pub fn blend_over(self, destination: Self) -> Self {
        let destination = destination.scale_alpha(255 - self.alpha());
        Self(u32::from_ne_bytes(self.0).wrapping_add(u32::from_ne_bytes(destination.0)).to_ne_bytes())
    }

    pub fn to_unpremultiplied(self) -> Color {
        let [r, g, b, a] = self.0;
        let unpremultiply = |channel: u8| match a {
            0 | 255 => channel,
            _ => ((u32::from(channel) * 255 + u32::from(a) / 2) / u32::from(a)).min(255) as u8,
        };
        Color { r: unpremultiply(r), g: unpremultiply(g), b: unpremultiply(b), a }
    }
}

impl From<Color> for Pixel {
    #[inline]
    fn from(color: Color) -> Self {
        Self([color.r, color.g, color.b, 255]).scale_alpha(color.a)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bitmap {
    size: PixelSize,
    pixels: Vec<Pixel>,
}

impl Bitmap {
    pub fn new(size: PixelSize) -> Self {
        let size = size.max(PixelSize::zero());
        Self { size, pixels: bytemuck::zeroed_vec(size.to_usize().area()) }
    }

    pub fn from_fn(size: PixelSize, mut pixel_at: impl FnMut(PixelPos) -> Pixel) -> Self {
        let mut bitmap = Self::new(size);
        for y in 0..size.height {
            for (pixel, x) in bitmap.row_mut(y).iter_mut().zip(0..) {
                *pixel = pixel_at(PixelPos::new(x, y));
            }
        }
        bitmap
    }

    pub(super) fn from_pixels(size: PixelSize, pixels: Vec<Pixel>) -> Self {
        Self { size, pixels }
    }

    pub fn size(&self) -> PixelSize {
        self.size
    }

    pub fn rect(&self) -> PixelRect {
        PixelRect::from_size(self.size)
    }

    /// In row-major order.
    pub fn pixels(&self) -> &[Pixel] {
        &self.pixels
    }

    pub fn pixels_mut(&mut self) -> &mut [Pixel] {
        &mut self.pixels
    }

    pub fn into_pixels(self) -> Vec<Pixel> {
        self.pixels
    }

    #[inline]
    pub fn row(&self, y: i32) -> &[Pixel] {
        let width = self.size.width as usize;
        &self.pixels[y as usize * width..][..width]
    }

    #[inline]
    pub fn row_mut(&mut self, y: i32) -> &mut [Pixel] {
        let width = self.size.width as usize;
        &mut self.pixels[y as usize * width..][..width]
    }

    /// Returns a transparent pixel if `position` is out of bounds.
    #[inline]
    pub fn get(&self, position: PixelPos) -> Pixel {
        if self.rect().contains(position) { self.row(position.y)[position.x as usize] } else { Pixel::TRANSPARENT }
    }

    #[must_use]
    pub fn crop(&self, rect: PixelRect) -> Self {
        Self::from_fn(rect.size(), |position| self.get(rect.min + position.to_vector()))
    }

    /// Makes every pixel of the color `color_key` transparent.
    #[must_use]
    pub fn with_color_key(mut self, color_key: Option<Color>) -> Self {
        if let Some(key) = color_key.map(Pixel::from) {
            self.pixels.iter_mut().filter(|pixel| **pixel == key).for_each(|pixel| *pixel = Pixel::TRANSPARENT);
        }
        self
    }

    /// Copies `other` into this bitmap, with its top left at `origin`. It does not blend.
    pub fn paste(&mut self, other: &Self, origin: PixelPos) {
        let Some(area) = self.rect().intersection(&other.rect().translate(origin.to_vector())) else { return };
        for y in area.y_range() {
            let source = &other.row(y - origin.y)[(area.min.x - origin.x) as usize..][..area.width() as usize];
            self.row_mut(y)[area.min.x as usize..area.max.x as usize].copy_from_slice(source);
        }
    }
}
