//! The built-in formats, which the default registry, loader and image store use.

use std::sync::{Arc, LazyLock};

use super::{
    Format, FormatRegistry, Loader, csv, image_format, ldtk, level, loader::decode_image, lua, map3, orx, spriteset,
    tiled,
};
use crate::images::ImageStore;

/// In registration order. TMX accepts any file, so it comes first and is tried last when reading.
static BUILT_IN_FORMATS: LazyLock<FormatRegistry> = LazyLock::new(|| {
    FormatRegistry::from_formats(vec![
        Arc::new(tiled::Xml) as Arc<dyn Format>,
        Arc::new(tiled::Json),
        Arc::new(orx::Orx),
        Arc::new(map3::Map3),
        Arc::new(level::Level),
        Arc::new(spriteset::Subsurfer),
        Arc::new(ldtk::Ldtk),
        Arc::new(spriteset::Header),
        Arc::new(lua::Lua),
        Arc::new(csv::Csv),
        Arc::new(image_format::ImageExport),
    ])
});

impl Default for FormatRegistry {
    /// The built-in formats.
    fn default() -> Self {
        BUILT_IN_FORMATS.clone()
    }
}

impl Default for Loader {
    /// A loader that reads the built-in formats from disk.
    fn default() -> Self {
        Self::with_formats(&BUILT_IN_FORMATS)
    }
}

impl Default for ImageStore {
    /// A store that decodes images and renders maps used as images.
    fn default() -> Self {
        Self::new(|source, color_key, dependencies| decode_image(Loader::default(), source, color_key, dependencies))
    }
}
