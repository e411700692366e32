//! Operations that modify the model, independent of the undo history and the UI.

pub mod collision;
pub mod from_bitmap;
pub mod layers;
pub mod objects;
pub mod paint;
pub mod points;
pub mod references;
mod region;
pub mod resize;
pub mod search;
pub mod selection;
mod stamp;
pub mod tilesets;

pub use region::{Region, line};
pub use stamp::{Stamp, StampLayer};
pub mod rules;
pub mod terrain;
