//! Chooses the render scale during a continuous zoom.
//!
//! A pinch changes the scale every frame, faster than pages can be rendered, so the cached pages are stretched
//! temporarily.

use std::time::Duration;

use crate::render::Scale;

/// Changes closer together than this are one gesture.
pub const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(50);
/// The maximum factor by which cached pages are stretched before new ones are requested.
const MAX_STRETCH: f64 = 1.25;
const MAX_STRETCH_WHILE_RENDERING: f64 = 2.0;

#[derive(Default)]
pub struct ZoomDebouncer {
    /// The view's scale, and when it last changed.
    last_change: Option<(Scale, Duration)>,
}

impl ZoomDebouncer {
    /// `rendered_scale` is the scale of the cached pages.
    pub fn choose_render_scale(
        &mut self,
        view_scale: Scale,
        rendered_scale: Option<Scale>,
        is_rendered: bool,
        now: Duration,
    ) -> Scale {
        let is_gesture_active =
            self.last_change.is_some_and(|(_, changed_at)| now.saturating_sub(changed_at) < DEBOUNCE_INTERVAL);
        self.last_change = match self.last_change {
            Some((last, _)) if last != view_scale => Some((view_scale, now)),
            last => last.or(Some((view_scale, Duration::ZERO))),
        };
        let max_stretch = if is_rendered { MAX_STRETCH } else { MAX_STRETCH_WHILE_RENDERING };
        let is_within_stretch = |rendered_scale: &Scale| {
            (1.0 / max_stretch..max_stretch).contains(&(view_scale.get() / rendered_scale.get()))
        };
        rendered_scale
            .filter(|rendered_scale| is_gesture_active && is_within_stretch(rendered_scale))
            .unwrap_or(view_scale)
    }
}
