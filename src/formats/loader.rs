//! Opens a file together with the tilesets, templates and images that it refers to.

mod map_image;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub(super) use map_image::decode_image;
use rustc_hash::FxHashMap;

use super::{
    Cause, Content, DiskFileSystem, FileError, FileSystem, FormatRegistry, LoadedFile, ReadContext, SourceDocument,
    parent_directory, read_context::ReferenceLoader, to_absolute_path,
};
use crate::{
    images::ImageError,
    model::{FileRef, PixelSize},
};

/// The longest valid chain is map, template, tileset, template of a collision shape.
const MAX_REFERENCE_DEPTH: usize = 4;

/// Caches referenced files, so maps opened by one loader share their tilesets. The default loader reads the built-in
/// formats from disk.
pub struct Loader {
    formats: FormatRegistry,
    file_system: Arc<dyn FileSystem>,
    referenced_files: Mutex<FxHashMap<PathBuf, Content>>,
    /// The line and message of the error in each referenced file that did not parse.
    parse_errors: Mutex<FxHashMap<PathBuf, (Option<u32>, String)>>,
    image_sizes: Mutex<FxHashMap<PathBuf, Result<PixelSize, ImageError>>>,
}

fn lock_ignoring_poison<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Loader {
    /// A loader that reads `formats` from `file_system`.
    pub fn new(formats: &FormatRegistry, file_system: Arc<dyn FileSystem>) -> Self {
        let (referenced_files, parse_errors, image_sizes) = Default::default();
        Self { formats: formats.clone(), file_system, referenced_files, parse_errors, image_sizes }
    }

    /// A loader that reads `formats` from disk.
    pub fn with_formats(formats: &FormatRegistry) -> Self {
        Self::new(formats, Arc::new(DiskFileSystem))
    }

    /// Reads the file at `path` and the files that it refers to.
    pub fn open(&self, path: &Path) -> Result<LoadedFile, FileError> {
        let path = to_absolute_path(path);
        self.open_bytes(self.file_system.read_file(&path)?, &path)
    }

    /// Reads `bytes` as if they were the file at the absolute `path`.
    pub fn open_bytes(&self, bytes: Vec<u8>, path: &Path) -> Result<LoadedFile, FileError> {
        let warnings = Mutex::default();
        let reader = FileReader { loader: self, path, warnings: &warnings, depth: 0, enclosing_maps: &[] };
        Ok(LoadedFile {
            source_document: Arc::new(reader.parse(bytes)?),
            warnings: std::mem::take(&mut lock_ignoring_poison(&warnings)),
        })
    }

    fn get_or_probe_size(
        &self,
        path: &Path,
        probe_size: impl FnOnce() -> Result<PixelSize, ImageError>,
    ) -> Result<PixelSize, ImageError> {
        let cached = lock_ignoring_poison(&self.image_sizes).get(path).cloned();
        let size = cached.unwrap_or_else(probe_size);
        lock_ignoring_poison(&self.image_sizes).insert(path.to_owned(), size.clone());
        size
    }
}

/// Reads one file in a chain of references.
struct FileReader<'a> {
    loader: &'a Loader,
    path: &'a Path,
    warnings: &'a Mutex<Vec<FileError>>,
    depth: usize,
    /// The real paths of the maps that are being read as images, outermost first.
    enclosing_maps: &'a [PathBuf],
}

impl FileReader<'_> {
    fn parse(&self, bytes: Vec<u8>) -> Result<SourceDocument, FileError> {
        let format = self.loader.formats.find_for_reading(self.path, &bytes)?;
        let context = ReadContext { path: self.path, directory: parent_directory(self.path).into(), references: self };
        let parsed = format.read(bytes, &context)?;
        Ok(SourceDocument::new(self.path, format, parsed))
    }

    /// The size of the map at `path` as an image. Its warnings are added to those of this file.
    fn probe_map_size(&self, path: &Path) -> Result<PixelSize, ImageError> {
        let real_path = map_image::check_nesting(self.file_system(), path, self.enclosing_maps)?;
        self.loader.get_or_probe_size(&real_path, || {
            let enclosing_maps = [self.enclosing_maps, std::slice::from_ref(&real_path)].concat();
            let reader = FileReader { path, depth: 0, enclosing_maps: &enclosing_maps, ..*self };
            let source_document = self.file_system().read_file(path).and_then(|bytes| reader.parse(bytes));
            map_image::measure_map(&*map_image::extract_map(
                source_document.map(|source_document| source_document.content),
            )?)
        })
    }
}

impl ReferenceLoader for FileReader<'_> {
    fn file_system(&self) -> &dyn FileSystem {
        &*self.loader.file_system
    }

    fn add_warning(&self, warning: FileError) {
        let mut warnings = lock_ignoring_poison(self.warnings);
        if warnings.last().is_none_or(|last| last.to_string() != warning.to_string()) {
            warnings.push(warning);
        }
    }

    fn load_content(&self, path: &Path) -> Result<Content, FileError> {
        if let Some(content) = lock_ignoring_poison(&self.loader.referenced_files).get(path) {
            return Ok(content.clone());
        }
        if self.depth >= MAX_REFERENCE_DEPTH || path == self.path {
            let what = "the depth of file references".into();
            return Err(FileError::new(path, Cause::Limit { what, limit: MAX_REFERENCE_DEPTH as u64 }));
        }
        if let Some((line, message)) = lock_ignoring_poison(&self.loader.parse_errors).get(path).cloned() {
            return Err(FileError { line, ..FileError::new(path, Cause::Invalid(message)) });
        }
        let reader = FileReader { path, depth: self.depth + 1, ..*self };
        let cache_error = |error: &FileError| {
            lock_ignoring_poison(&self.loader.parse_errors)
                .insert(path.to_owned(), (error.line, error.cause.to_string()));
        };
        let content = reader.parse(self.file_system().read_file(path)?).inspect_err(cache_error)?.content;
        lock_ignoring_poison(&self.loader.referenced_files).insert(path.to_owned(), content.clone());
        Ok(content)
    }

    fn probe_image_size(&self, file: &FileRef) -> Result<PixelSize, ImageError> {
        if map_image::is_map_path(file.path()) {
            self.probe_map_size(file.path())
        } else {
            self.loader.get_or_probe_size(file.path(), || self.file_system().probe_image_size(file))
        }
    }
}
