//! Maps used as images: the source of a tileset, a tile or an image layer may be a TMX or TMJ file.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::Loader;
use crate::{
    formats::{Content, FileError, FileSystem},
    images::{self, Bitmap, ImageError, ImageStore, Pixel},
    model::{Color, FileRef, ImageSource, Map, Millis, PixelSize, limits},
    render::{Options, compute_export_bounds, render_map},
};

/// The maximum nesting depth of maps used as images.
const MAX_DEPTH: u64 = 8;
const MAP_EXTENSIONS: [&str; 4] = ["tmx", "xml", "tmj", "json"];

pub(super) fn is_map_path(path: &Path) -> bool {
    path.extension().is_some_and(|actual| MAP_EXTENSIONS.iter().any(|name| actual.eq_ignore_ascii_case(name)))
}

fn get_map_path(source: &ImageSource) -> Option<&Path> {
    match source {
        ImageSource::File(file) => Some(file.path()).filter(|path| is_map_path(path)),
        ImageSource::Embedded(_) => None,
    }
}

/// Returns the real path of the map at `path`, if it may be an image inside `enclosing_maps`, which are real paths.
pub(super) fn check_nesting(
    file_system: &dyn FileSystem,
    path: &Path,
    enclosing_maps: &[PathBuf],
) -> Result<PathBuf, ImageError> {
    let real_path = file_system.canonicalize(path).ok_or(ImageError::Missing)?;
    if enclosing_maps.contains(&real_path) {
        return Err(ImageError::Cycle);
    }
    ImageError::check_limit("the depth of maps used as images", enclosing_maps.len() as u64 + 1, MAX_DEPTH)?;
    Ok(real_path)
}

pub(super) fn extract_map(content: Result<Content, FileError>) -> Result<Arc<Map>, ImageError> {
    match content.map_err(|error| ImageError::Unreadable(error.to_string()))? {
        Content::Map(map) => Ok(map),
        other => Err(ImageError::Unreadable(format!("expected an image or a map; found a {}", other.kind()))),
    }
}

pub(super) fn measure_map(map: &Map) -> Result<PixelSize, ImageError> {
    let [width, height] = compute_export_bounds(map).size().to_array().map(|side| side.round().clamp(1.0, 1e9) as u64);
    ImageError::check_size(width, height)
}

fn open_map(loader: &Loader, path: &Path) -> Result<Arc<Map>, ImageError> {
    extract_map(loader.open(path).map(|loaded| loaded.source_document.content.clone()))
}

impl Loader {
    /// The size of an image, or of a map used as an image.
    pub fn probe_image_size(&self, source: &ImageSource) -> Result<PixelSize, ImageError> {
        match source {
            ImageSource::File(file) if is_map_path(file.path()) && self.file_system.is_file(file.path()) => {
                measure_map(&*open_map(self, file.path())?)
            }
            ImageSource::File(file) => self.file_system.probe_image_size(file),
            ImageSource::Embedded(_) => images::probe_size(source),
        }
    }
}

/// Renders one map, and each map that it uses as an image once.
struct MapRenderer {
    loader: Loader,
    images: Arc<ImageStore>,
    /// By real path.
    bitmaps: FxHashMap<PathBuf, Result<Arc<Bitmap>, ImageError>>,
    enclosing_maps: Vec<PathBuf>,
    dependencies: Vec<PathBuf>,
    pixel_count: u64,
}

impl MapRenderer {
    fn get_bitmap(&mut self, path: &Path, color_key: Option<Color>) -> Result<Arc<Bitmap>, ImageError> {
        let real_path = check_nesting(&*self.loader.file_system, path, &self.enclosing_maps)?;
        let bitmap = self.bitmaps.get(&real_path).cloned().unwrap_or_else(|| {
            self.enclosing_maps.push(real_path.clone());
            let bitmap = self.render_file(path).map(Arc::new);
            self.enclosing_maps.pop();
            self.bitmaps.insert(real_path, bitmap.clone());
            bitmap
        })?;
        if color_key.is_none() {
            return Ok(bitmap);
        }
        self.reserve_pixels(bitmap.size())?;
        Ok(Arc::new(Bitmap::clone(&bitmap).with_color_key(color_key)))
    }

    fn reserve_pixels(&mut self, size: PixelSize) -> Result<(), ImageError> {
        self.pixel_count += size.cast::<u64>().area();
        ImageError::check_limit("the number of pixels in nested maps", self.pixel_count, limits::MAX_IMAGE_PIXELS)
    }

    fn render_file(&mut self, path: &Path) -> Result<Bitmap, ImageError> {
        let map = open_map(&self.loader, path)?;
        self.reserve_pixels(measure_map(&map)?)?;
        let tilesets = map.tilesets.iter().filter_map(|map_tileset| map_tileset.file.as_ref());
        let templates = map.objects().filter_map(|(_, object)| Some(&object.template.as_ref()?.file));
        let files = tilesets.chain(templates).chain(map.images().filter_map(|image| image.file()));
        self.dependencies.extend(files.map(FileRef::path).map(Path::to_owned));
        for (image, path) in map.images().filter_map(|image| Some((image, get_map_path(&image.source)?))) {
            let bitmap = self.get_bitmap(path, image.color_key);
            self.images.insert(image, bitmap);
        }
        let mut bitmap = render_map(&map, Options::default(), &self.images, Millis(0))?;
        if let Some(background) = map.background.map(Pixel::from) {
            bitmap.pixels_mut().iter_mut().for_each(|pixel| *pixel = pixel.blend_over(background));
        }
        Ok(bitmap)
    }
}

fn render_map_image(loader: Loader, path: &Path, dependencies: &mut Vec<PathBuf>) -> Result<Bitmap, ImageError> {
    let mut renderer = MapRenderer {
        loader,
        images: Arc::new(ImageStore::new(images::decode_with_dependencies)),
        bitmaps: FxHashMap::default(),
        enclosing_maps: Vec::new(),
        dependencies: vec![path.to_owned()],
        pixel_count: 0,
    };
    let bitmap = renderer.get_bitmap(path, None);
    dependencies.append(&mut renderer.dependencies);
    dependencies.extend(renderer.images.list_dependencies());
    drop(renderer);
    bitmap.map(Arc::unwrap_or_clone)
}

/// Decodes an image, or renders a map that `loader` opens.
pub fn decode_image(
    loader: Loader,
    source: &ImageSource,
    color_key: Option<Color>,
    dependencies: &mut Vec<PathBuf>,
) -> Result<Bitmap, ImageError> {
    let Some(path) = get_map_path(source) else {
        return images::decode_with_dependencies(source, color_key, dependencies);
    };
    // Every thread of the caller's pool may be blocked on this image, and a pool thread that waits for parallel work
    // runs other jobs, which may need this image too. So a separate thread waits, for a separate pool.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let pool = pool.map_err(|error| ImageError::Unreadable(error.to_string()))?;
    let joined = std::thread::scope(|scope| {
        scope.spawn(|| pool.install(|| render_map_image(loader, path, dependencies))).join()
    });
    Ok(joined.unwrap_or_else(|payload| std::panic::resume_unwind(payload))?.with_color_key(color_key))
}
