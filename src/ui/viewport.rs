//! Conversions between world and screen coordinates.

use egui::{Pos2, Rect, pos2};
use euclid::Point2D;

use crate::{
    editor::View,
    model::{WorldPos, WorldRect},
    render::{DeviceRect, DeviceSpace, Scale},
};

/// A screen rectangle that shows part of a map, aligned to physical pixels.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub rect: Rect,
    pub scale: Scale,
    /// The device-space position of the top left corner of `rect`.
    origin: Point2D<i64, DeviceSpace>,
    pixel_ratio: f64,
}

impl Viewport {
    pub fn new(rect: Rect, top_left: WorldPos, scale: Scale, pixels_per_point: f32) -> Self {
        let rect = egui::emath::GuiRounding::round_to_pixels(rect, pixels_per_point);
        let origin = (top_left * scale)
            .round()
            .clamp(Point2D::splat(-1e17), Point2D::splat(1e17))
            .try_cast()
            .unwrap_or_default();
        Self { rect, scale, origin, pixel_ratio: pixels_per_point.into() }
    }

    pub fn from_view(rect: Rect, view: &View) -> Self {
        Self::new(rect, view.visible_rect().min, view.scale(), view.pixel_ratio as f32)
    }

    /// Shows all of `area`, centred.
    pub fn fit_to_area(rect: Rect, area: WorldRect, pixels_per_point: f32) -> Self {
        let device_size = euclid::size2(rect.width(), rect.height()).to_f64() * f64::from(pixels_per_point);
        let scale = Scale::new(
            (device_size.width / area.width().max(1.0)).min(device_size.height / area.height().max(1.0)).max(1e-9),
        );
        Self::new(rect, area.center() - device_size / scale / 2.0, scale, pixels_per_point)
    }

    pub fn pixel_ratio(&self) -> f64 {
        self.pixel_ratio
    }

    fn device_to_screen(&self, position: Point2D<f64, DeviceSpace>) -> Pos2 {
        let offset = (position - self.origin.to_f64()) / self.pixel_ratio;
        pos2(self.rect.min.x + offset.x as f32, self.rect.min.y + offset.y as f32)
    }

    pub fn to_screen(&self, position: WorldPos) -> Pos2 {
        self.device_to_screen(position * self.scale)
    }

    pub fn rect_to_screen(&self, rect: WorldRect) -> Rect {
        Rect::from_min_max(self.to_screen(rect.min), self.to_screen(rect.max))
    }

    pub fn to_world(&self, position: Pos2) -> WorldPos {
        let offset =
            euclid::vec2(position.x - self.rect.min.x, position.y - self.rect.min.y).to_f64() * self.pixel_ratio;
        (self.origin.to_f64() + offset) / self.scale
    }

    pub fn visible_rect(&self) -> WorldRect {
        WorldRect::new(self.to_world(self.rect.min), self.to_world(self.rect.max))
    }

    pub fn device_rect(&self) -> DeviceRect {
        let size = euclid::size2(self.rect.width(), self.rect.height()).to_f64() * self.pixel_ratio;
        DeviceRect::from_origin_and_size(self.origin, size.round().try_cast().unwrap_or_default())
    }
}
