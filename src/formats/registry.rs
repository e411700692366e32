//! The set of available formats, and format selection for a file.

use std::{path::Path, sync::Arc};

use super::{Cause, ContentKind, FileError, Format};

/// The error of `FormatRegistry::register`.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a format with the ID {id:?} is already registered")]
pub struct DuplicateFormatError {
    /// The ID that is in use.
    pub id: String,
}

/// The available formats, in registration order. A clone is a cheap snapshot.
///
/// A file is read by the latest format that recognizes it. An extension is written by the earliest format that has it,
/// so registering a format does not change what an existing extension writes.
#[derive(Clone)]
pub struct FormatRegistry {
    formats: Arc<Vec<Arc<dyn Format>>>,
}

fn lowercase_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl FormatRegistry {
    /// `formats` must have distinct IDs.
    pub(super) fn from_formats(formats: Vec<Arc<dyn Format>>) -> Self {
        Self { formats: Arc::new(formats) }
    }

    /// Adds `format`, unless its ID is in use.
    pub fn register(&mut self, format: Arc<dyn Format>) -> Result<(), DuplicateFormatError> {
        if self.iter().any(|registered| registered.id() == format.id()) {
            return Err(DuplicateFormatError { id: format.id().to_owned() });
        }
        Arc::make_mut(&mut self.formats).push(format);
        Ok(())
    }

    /// Removes and returns the format with `id`. Documents that it opened can still be saved in place.
    pub fn unregister(&mut self, id: &str) -> Option<Arc<dyn Format>> {
        let index = self.iter().position(|format| format.id() == id)?;
        Some(Arc::make_mut(&mut self.formats).remove(index))
    }

    /// The formats in registration order, which is their order in file dialogs.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Arc<dyn Format>> {
        self.formats.iter()
    }

    /// The extensions for writing content of `kind`, which are also the names of the formats in export targets.
    pub fn list_extensions(&self, kind: ContentKind) -> Vec<&str> {
        self.iter().flat_map(|format| format.extensions(kind)).collect()
    }

    /// The format that writes content of `kind` under `extension`, in any letter case.
    pub fn find_by_extension(&self, extension: &str, kind: ContentKind) -> Option<Arc<dyn Format>> {
        let has_extension = |format: &&Arc<dyn Format>| {
            format.extensions(kind).iter().any(|supported| supported.eq_ignore_ascii_case(extension))
        };
        self.iter().find(has_extension).cloned()
    }

    /// Selects the format by the extension of `path`.
    pub fn find_for_writing(&self, path: &Path, kind: ContentKind) -> Result<Arc<dyn Format>, FileError> {
        self.find_by_extension(&lowercase_extension(path), kind).ok_or_else(|| {
            let extensions: Vec<_> =
                self.list_extensions(kind).iter().map(|extension| format!(".{extension}")).collect();
            let reason = format!("the name of a {kind} must end in one of {}", extensions.join(" "));
            FileError::new(path, Cause::Rejected(vec![reason]))
        })
    }

    /// An export-only format is selected for the extensions that it writes, so that its `read` reports the error.
    pub(super) fn find_for_reading(&self, path: &Path, bytes: &[u8]) -> Result<Arc<dyn Format>, FileError> {
        let extension = lowercase_extension(path);
        let writers = [ContentKind::Map, ContentKind::Tileset, ContentKind::Template]
            .map(|kind| self.find_by_extension(&extension, kind));
        let is_exporter = |format: &Arc<dyn Format>| {
            !format.capabilities().can_reopen && writers.iter().flatten().any(|writer| Arc::ptr_eq(writer, format))
        };
        let format = self.iter().rfind(|format| is_exporter(format) || format.can_read(&extension, bytes));
        format.cloned().ok_or_else(|| FileError::new(path, Cause::Invalid("no registered format reads it".into())))
    }
}
