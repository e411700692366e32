//! The canvas viewport: center and zoom.

use serde::{Deserialize, Serialize};

use crate::{
    model::{WorldPos, WorldRect, WorldSize},
    render::{DeviceSpace, Scale},
};

/// The fraction of the canvas that a fitted map fills.
const FIT_FRACTION: f64 = 0.97;

/// 1 is 100%.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Zoom(pub f64);

impl Zoom {
    pub const ACTUAL_SIZE: Self = Self(1.0);
    const STEPS: [f64; 27] = [
        1.0 / 1024.0,
        1.0 / 256.0,
        1.0 / 128.0,
        1.0 / 64.0,
        1.0 / 32.0,
        0.0625,
        0.125,
        0.25,
        1.0 / 3.0,
        0.5,
        0.75,
        1.0,
        1.5,
        2.0,
        3.0,
        4.0,
        5.0,
        6.0,
        8.0,
        12.0,
        16.0,
        24.0,
        32.0,
        48.0,
        64.0,
        128.0,
        256.0,
    ];

    pub fn clamped(self) -> Self {
        Self(self.0.clamp(Self::STEPS[0], Self::STEPS[Self::STEPS.len() - 1]))
    }

    pub fn step_in(self) -> Self {
        Self::STEPS.into_iter().find(|step| *step > self.0 * 1.001).map_or(self, Self)
    }

    pub fn step_out(self) -> Self {
        Self::STEPS.into_iter().rfind(|step| *step < self.0 / 1.001).map_or(self, Self)
    }
}

impl std::fmt::Display for Zoom {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.*}%", usize::from(self.0 < 0.1), self.0 * 100.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub center: WorldPos,
    pub zoom: Zoom,
    /// `false` until the canvas has a size to fit the map into.
    #[serde(rename = "is_placed")]
    pub is_initialized: bool,
    /// The canvas size in physical pixels.
    #[serde(skip)]
    pub size: euclid::Size2D<f64, DeviceSpace>,
    /// Physical pixels per UI point.
    #[serde(skip)]
    pub pixel_ratio: f64,
}

impl Default for View {
    fn default() -> Self {
        Self {
            center: WorldPos::zero(),
            zoom: Zoom::ACTUAL_SIZE,
            is_initialized: false,
            size: Default::default(),
            pixel_ratio: 1.0,
        }
    }
}

impl View {
    /// An integer zoom is an integer number of physical pixels on any screen, which keeps pixel art uniform.
    pub fn scale(&self) -> Scale {
        Scale::new(self.zoom.0 * self.pixel_ratio.round().max(1.0))
    }

    /// Converts a length in UI points to world units.
    pub fn world_length(&self, points: f64) -> f64 {
        points * self.pixel_ratio.max(0.1) / self.scale().get()
    }

    pub fn visible_rect(&self) -> WorldRect {
        let half_size = self.size / self.scale() / 2.0;
        WorldRect::new(self.center - half_size, self.center + half_size)
    }

    /// Keeps `pivot` where it is on screen.
    pub fn zoom_at(&mut self, pivot: WorldPos, zoom: Zoom) {
        let zoom = zoom.clamped();
        self.center = pivot + (self.center - pivot) * (self.zoom.0 / zoom.0);
        self.zoom = zoom;
    }

    pub fn fit(&mut self, area: WorldRect) {
        let (available_size, size) = (self.visible_rect().size() * self.zoom.0, area.size().max(WorldSize::splat(1.0)));
        self.zoom =
            Zoom((available_size.width / size.width).min(available_size.height / size.height) * FIT_FRACTION).clamped();
        self.center = area.center();
    }

    /// Sets the initial view: fits `area` if its tiles stay large enough to edit, else zooms to 100%.
    pub fn initialize(&mut self, area: WorldRect, max_zoom: Zoom) {
        self.fit(area);
        self.zoom = match self.zoom.0 {
            // An integer zoom keeps pixel art uniform, at the cost of a margin around the map.
            1.0.. => Zoom((self.zoom.0 / FIT_FRACTION).min(max_zoom.0).floor()),
            0.25.. => self.zoom,
            _ => Zoom::ACTUAL_SIZE,
        };
        self.is_initialized = true;
    }
}
