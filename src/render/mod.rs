//! The CPU compositor for the canvas, the palette, thumbnails and exports.
//!
//! A `Scene` is a map prepared for drawing. Any rectangle of it can be composed on any thread at its display
//! resolution, so the cost depends on the output size and not on the map size.

mod average_color;
mod blend;
mod coverage;
mod export;
mod object_bounds;
mod objects;
mod overlays;
mod scene;
mod shapes;
mod sprite;
mod surface;
mod text;
mod tile_atlas;
mod tile_image_cache;
mod tile_layers;

pub use export::{compute_export_bounds, render_area, render_map};
pub use scene::{ComposeResult, Damage, GridLines, Options, Scale, Scene, compute_parallax_offset};
pub use shapes::{PIN_HEIGHT, SELECTION_COLOR, resolve_marker_color};
pub use surface::{DeviceRect, DeviceSpace};
pub use text::measure_text_height;
