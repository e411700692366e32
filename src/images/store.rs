//! A cache of decoded images, shared by all maps.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bitmap, ImageError};
use crate::model::{Color, Image, ImageSource};

#[derive(PartialEq, Eq, Hash)]
enum SourceId {
    File(PathBuf),
    /// The address of embedded bytes, which the cache entry keeps alive.
    Embedded(usize),
}

type CacheKey = (SourceId, Option<Color>);

/// Has the contract of `decode_with_dependencies`.
pub type DecodeFn = fn(&ImageSource, Option<Color>, &mut Vec<PathBuf>) -> Result<Bitmap, ImageError>;

struct DecodeResult {
    bitmap: Result<Arc<Bitmap>, ImageError>,
    dependencies: Vec<PathBuf>,
}

struct CacheEntry {
    source: ImageSource,
    decoded: OnceLock<DecodeResult>,
}

impl CacheEntry {
    fn dependencies(&self) -> &[PathBuf] {
        self.decoded.get().map_or(&[], |decoded| &decoded.dependencies)
    }
}

fn build_cache_key(image: &Image) -> CacheKey {
    let source_id = match &image.source {
        ImageSource::File(file) => SourceId::File(file.path().to_owned()),
        ImageSource::Embedded(bytes) => SourceId::Embedded(bytes.as_ptr().addr()),
    };
    (source_id, image.color_key)
}

/// `formats` implements `Default`, with a decoder that also accepts maps as images.
pub struct ImageStore {
    decode: DecodeFn,
    entries: Mutex<FxHashMap<CacheKey, Arc<CacheEntry>>>,
    generation: AtomicU64,
    error_count: AtomicU64,
}

impl ImageStore {
    pub fn new(decode: DecodeFn) -> Self {
        Self { decode, entries: Mutex::default(), generation: AtomicU64::default(), error_count: AtomicU64::default() }
    }

    fn entries(&self) -> std::sync::MutexGuard<'_, FxHashMap<CacheKey, Arc<CacheEntry>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Decodes on first use. An error is cached too, until `invalidate`.
    pub fn get(&self, image: &Image) -> Result<Arc<Bitmap>, ImageError> {
        let create_entry = || Arc::new(CacheEntry { source: image.source.clone(), decoded: OnceLock::new() });
        let entry = Arc::clone(self.entries().entry(build_cache_key(image)).or_insert_with(create_entry));
        let mut is_new = false;
        let decode = || {
            is_new = true;
            let mut dependencies = Vec::new();
            let bitmap = (self.decode)(&entry.source, image.color_key, &mut dependencies).map(Arc::new);
            DecodeResult { bitmap, dependencies }
        };
        let bitmap = entry.decoded.get_or_init(decode).bitmap.clone();
        if is_new && bitmap.is_err() {
            self.error_count.fetch_add(1, Ordering::Release);
        }
        bitmap
    }

    /// Makes `get` return `bitmap` for `image`.
    pub fn insert(&self, image: &Image, bitmap: Result<Arc<Bitmap>, ImageError>) {
        let decoded = OnceLock::from(DecodeResult { bitmap, dependencies: Vec::new() });
        self.entries().insert(build_cache_key(image), Arc::new(CacheEntry { source: image.source.clone(), decoded }));
    }

    /// The error from decoding `image`, if decoding has finished and failed. It never waits for a decoder.
    pub fn find_error(&self, image: &Image) -> Option<ImageError> {
        self.entries().get(&build_cache_key(image))?.decoded.get()?.bitmap.as_ref().err().cloned()
    }

    /// Increases whenever `find_error` has a new error to return.
    pub fn error_count(&self) -> u64 {
        self.error_count.load(Ordering::Acquire)
    }

    /// The other files that the decoded images were drawn from: an SVG's linked images, and a map's references.
    pub fn list_dependencies(&self) -> FxHashSet<PathBuf> {
        self.entries().values().flat_map(|entry| entry.dependencies()).cloned().collect()
    }

    /// The decoded image files that were drawn from the file at `path`.
    pub fn list_dependents(&self, path: &Path) -> FxHashSet<PathBuf> {
        let entries = self.entries();
        let dependents =
            entries.values().filter(|entry| entry.dependencies().iter().any(|dependency| dependency == path));
        dependents
            .filter_map(|entry| match &entry.source {
                ImageSource::File(file) => Some(file.path().to_owned()),
                ImageSource::Embedded(_) => None,
            })
            .collect()
    }

    pub fn preload<'a>(&self, images: impl Iterator<Item = &'a Image>) {
        images.collect::<Vec<_>>().into_par_iter().for_each(|image| drop(self.get(image)));
    }

    /// Evicts the image at `path`, so that the next `get` reads the file again.
    pub fn invalidate(&self, path: &Path) {
        self.entries()
            .retain(|(source_id, _), _| !matches!(source_id, SourceId::File(cached_path) if cached_path == path));
        self.generation.fetch_add(1, Ordering::Relaxed);
    }

    /// Evicts every entry except those of `images`.
    pub fn retain_images<'a>(&self, images: impl Iterator<Item = &'a Image>) {
        let retained_keys: FxHashSet<CacheKey> = images.map(build_cache_key).collect();
        self.entries().retain(|key, _| retained_keys.contains(key));
    }

    /// Increases on each invalidation, after which earlier rendering results may be stale.
    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::Relaxed)
    }
}
