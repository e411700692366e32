//! Image decoding, encoding and caching.

mod bitmap;
mod codec;
pub mod deflate;
mod fonts;
mod grid_detection;
mod store;
mod svg;
mod tiff;

pub use bitmap::{Bitmap, Pixel};
pub use codec::{
    IMAGE_EXTENSIONS, ImageError, decode, decode_with_dependencies, encode, is_image_path, list_linked_images,
    probe_size,
};
pub use fonts::load_font_database;
pub use grid_detection::{SheetGrid, detect_grid};
pub use store::ImageStore;
