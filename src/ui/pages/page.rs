//! One page of the cache: its stale region, its render request and its texture.

use std::sync::{Arc, Weak};

use egui::{ColorImage, Painter, Rect, TextureHandle, TextureOptions};

use super::{PagePos, page_device_rect, paint_texture, to_color_image};
use crate::{
    model::Millis,
    render::{ComposeResult, DeviceRect, Scene},
    ui::software_gl,
};

#[derive(Clone, Copy, Default)]
pub enum StaleRegion {
    Empty,
    Partial(DeviceRect),
    #[default]
    All,
}

impl StaleRegion {
    pub fn add(&mut self, area: DeviceRect) {
        *self = match *self {
            Self::Empty => Self::Partial(area),
            Self::Partial(stale_area) => Self::Partial(stale_area.union(&area)),
            Self::All => Self::All,
        }
    }
}

/// A job for a render thread. Dropping the page cancels it.
pub struct RenderRequest {
    position: PagePos,
    /// The whole page, or its stale region.
    area: DeviceRect,
    token: Weak<()>,
}

pub struct RenderResult {
    request: RenderRequest,
    /// `None` for a fully transparent whole page.
    image: Option<ColorImage>,
    is_opaque: bool,
    stale_at: Option<Millis>,
}

impl RenderRequest {
    fn is_patch(&self) -> bool {
        self.area != page_device_rect(self.position)
    }

    /// Returns `None` if the request was cancelled.
    pub fn render(self, scene: &Scene, time: Millis) -> Option<RenderResult> {
        self.token.upgrade()?;
        let ComposeResult { bitmap, expires_at: stale_at } = scene.compose(self.area, time);
        let bits = bitmap.pixels().iter().map(|pixel| u32::from_le_bytes(pixel.0));
        let (bits_in_all, bits_in_any) =
            bits.fold((u32::MAX, 0), |(all, any), pixel_bits| (all & pixel_bits, any | pixel_bits));
        let image = (bits_in_any != 0 || self.is_patch()).then(|| to_color_image(bitmap));
        Some(RenderResult { request: self, image, is_opaque: bits_in_all.to_le_bytes()[3] == u8::MAX, stale_at })
    }
}

impl RenderResult {
    pub fn position(&self) -> PagePos {
        self.request.position
    }
}

#[derive(Default)]
pub struct Page {
    pub is_rendered: bool,
    /// The region that has changed since the last request.
    pub stale: StaleRegion,
    /// The cancellation token of the pending request.
    token: Option<Arc<()>>,
    /// Uploaded as a texture only when the page becomes visible.
    pub image: Option<ColorImage>,
    pub texture: Option<TextureHandle>,
    is_opaque: bool,
    /// When an animation in the page advances to its next frame.
    pub stale_at: Option<Millis>,
}

impl Page {
    pub fn has_pending_request(&self) -> bool {
        self.token.is_some()
    }

    /// Returns `None` if the page is up to date or a request is still pending.
    pub fn create_request(&mut self, position: PagePos) -> Option<RenderRequest> {
        let area = match self.stale {
            _ if self.has_pending_request() => return None,
            StaleRegion::Empty => return None,
            StaleRegion::Partial(area) if self.texture.is_some() => area,
            _ => page_device_rect(position),
        };
        self.stale = StaleRegion::Empty;
        Some(RenderRequest { position, area, token: Arc::downgrade(self.token.insert(Arc::default())) })
    }

    /// `is_stretched` is false when `rect` maps 1:1 to the page's pixels.
    pub fn paint(&self, painter: &Painter, rect: Rect, is_stretched: bool) {
        let Some(texture) = &self.texture else { return };
        match software_gl::build_opaque_image_shape(painter.ctx(), texture.id(), rect)
            .filter(|_| self.is_opaque && !is_stretched)
        {
            Some(blit_shape) => _ = painter.add(blit_shape),
            None => paint_texture(painter, texture, rect),
        }
    }

    pub fn apply_result(&mut self, RenderResult { request, image, is_opaque, stale_at }: RenderResult) {
        if self.token.take_if(|token| request.token.ptr_eq(&Arc::downgrade(token))).is_none() {
            return;
        }
        self.is_rendered = true;
        self.is_opaque = is_opaque && (self.is_opaque || !request.is_patch());
        self.stale_at = stale_at.into_iter().chain(self.stale_at.filter(|_| request.is_patch())).min();
        match (image, &mut self.texture) {
            (Some(image), Some(texture)) => {
                let corner = (request.area.min - page_device_rect(request.position).min).to_usize().to_array();
                texture.set_partial(corner, image, TextureOptions::NEAREST);
            }
            (image, _) => (self.image, self.texture) = (image, None),
        }
    }
}
