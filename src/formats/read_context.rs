//! The services available to a format while it reads one file.

use std::{path::Path, sync::Arc};

use super::{Cause, Content, ContentKind, FileError, FileSystem};
use crate::{
    images::{self, ImageError},
    model::{Color, FileRef, Image, ImageSource, PixelSize, Template, Tileset},
};

/// Loads the files that one file refers to, and collects its warnings.
pub(super) trait ReferenceLoader: Sync {
    fn file_system(&self) -> &dyn FileSystem;
    fn add_warning(&self, warning: FileError);
    fn load_content(&self, path: &Path) -> Result<Content, FileError>;
    fn probe_image_size(&self, file: &FileRef) -> Result<PixelSize, ImageError>;
}

/// The services available to a format while it reads one file.
pub struct ReadContext<'a> {
    /// The absolute path of the file.
    pub path: &'a Path,
    /// The directory that its references are relative to.
    pub directory: Arc<Path>,
    pub(super) references: &'a dyn ReferenceLoader,
}

impl ReadContext<'_> {
    /// The file system from which to read included files.
    pub fn file_system(&self) -> &dyn FileSystem {
        self.references.file_system()
    }

    /// Records a non-fatal error.
    pub fn warn(&self, warning: FileError) {
        self.references.add_warning(warning);
    }

    /// Resolves `raw_path` to a file reference, falling back to a case-insensitive match.
    pub fn resolve_reference(&self, raw_path: &str) -> FileRef {
        let file = FileRef::from_raw_path(raw_path, &self.directory);
        let find_trimmed = || {
            self.file_system().find_ignoring_case(
                FileRef::from_raw_path(raw_path.trim().trim_start_matches("file://"), &self.directory).path(),
            )
        };
        match self.file_system().find_ignoring_case(file.path()).or_else(find_trimmed) {
            Some(path) => file.with_resolved_path(path),
            None => file,
        }
    }

    /// If the image cannot be read, adds a warning and uses `declared_size`.
    pub fn load_image(&self, source: ImageSource, color_key: Option<Color>, declared_size: PixelSize) -> Image {
        let (path, size) = match &source {
            ImageSource::Embedded(_) => (self.path, images::probe_size(&source)),
            ImageSource::File(file) => (file.path(), self.references.probe_image_size(file)),
        };
        let size = size.unwrap_or_else(|error| {
            self.warn(FileError::new(path, Cause::Image(error)));
            declared_size
        });
        Image { source, color_key, size }
    }

    /// Adds a warning and returns `None` if `file` cannot be loaded as a tileset.
    pub fn load_tileset(&self, file: &FileRef) -> Option<Arc<Tileset>> {
        if let Content::Tileset(tileset) = self.load_reference(file, ContentKind::Tileset)? {
            Some(tileset)
        } else {
            None
        }
    }

    /// Adds a warning and returns `None` if `file` cannot be loaded as a template.
    pub fn load_template(&self, file: &FileRef) -> Option<Arc<Template>> {
        if let Content::Template(template) = self.load_reference(file, ContentKind::Template)? {
            Some(template)
        } else {
            None
        }
    }

    fn load_reference(&self, file: &FileRef, kind: ContentKind) -> Option<Content> {
        let path = file.path();
        let content = self.references.load_content(path).and_then(|content| match content.kind() {
            actual_kind if actual_kind == kind => Ok(content),
            actual_kind => {
                Err(FileError::new(path, Cause::Invalid(format!("it is a {actual_kind}, where a {kind} is needed"))))
            }
        });
        content.map_err(|error| self.warn(error)).ok()
    }
}
