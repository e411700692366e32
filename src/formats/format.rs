//! The interface that every file format implements.

use std::{
    any::Any,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Cause, Content, ContentKind, EncodingCache, FileError, Loss, ReadContext};
use crate::model::{CompatibilityVersion, Map, Tileset};

/// Descriptions of the parts of a file that its content does not represent.
pub enum UnsupportedContent {
    /// Collected while reading.
    Listed(Vec<String>),
    /// Computed on demand, because the search would slow down opening.
    Deferred(fn(&SourceDocument) -> Vec<String>),
}

/// The result of `Format::read`.
pub struct ParsedFile {
    /// The document in the file.
    pub content: Content,
    /// Format-specific data for saving over this file with only the edited parts changed.
    pub source: Box<dyn Any + Send + Sync>,
    /// What a conversion to another file omits.
    pub unsupported_content: UnsupportedContent,
    /// The other files that the content was read from, and that it does not refer to.
    pub included_files: Vec<PathBuf>,
}

impl ParsedFile {
    /// A file with no unsupported content and no included files.
    pub fn new(content: Content, source: impl Any + Send + Sync) -> Self {
        let unsupported_content = UnsupportedContent::Listed(Vec::new());
        Self { content, source: Box::new(source), unsupported_content, included_files: Vec::new() }
    }
}

/// A file as it was loaded. It stays the baseline across saves.
pub struct SourceDocument {
    /// The absolute path of the file.
    pub path: PathBuf,
    /// The format that read it.
    pub format: Arc<dyn Format>,
    /// See `ParsedFile::content`.
    pub content: Content,
    /// See `ParsedFile::source`.
    pub source: Box<dyn Any + Send + Sync>,
    /// See `ParsedFile::included_files`.
    pub included_files: Vec<PathBuf>,
    pub(crate) unsupported_content: UnsupportedContent,
}

impl SourceDocument {
    pub(super) fn new(path: &Path, format: Arc<dyn Format>, parsed: ParsedFile) -> Self {
        let ParsedFile { content, source, unsupported_content, included_files } = parsed;
        Self { path: path.to_owned(), format, content, source, included_files, unsupported_content }
    }

    /// Lists the parts of the file that `content` does not represent. It may traverse the entire source, so do not
    /// call it while opening.
    pub fn list_unsupported_content(&self) -> Vec<String> {
        match &self.unsupported_content {
            UnsupportedContent::Listed(descriptions) => descriptions.clone(),
            UnsupportedContent::Deferred(list) => list(self),
        }
    }
}

pub struct LoadedFile {
    pub source_document: Arc<SourceDocument>,
    /// Non-fatal errors, such as a missing tileset.
    pub warnings: Vec<FileError>,
}

#[derive(Clone, Copy)]
pub struct WriteJob<'a> {
    /// Absolute. References are written relative to its directory.
    pub path: &'a Path,
    pub content: &'a Content,
    pub source_document: Option<&'a SourceDocument>,
    pub cache: &'a EncodingCache,
}

impl<'a> WriteJob<'a> {
    /// The source document and its format-specific data, if that data has type `S`.
    pub fn source<S: Any>(&self) -> Option<(&'a SourceDocument, &'a S)> {
        let source_document =
            self.source_document.filter(|source_document| source_document.content.kind() == self.content.kind())?;
        Some((source_document, source_document.source.downcast_ref()?))
    }

    pub fn error(&self, cause: Cause) -> FileError {
        FileError::new(self.path, cause)
    }

    /// The source document and its format-specific data, if this job overwrites the file that was opened.
    pub(super) fn overwritten_source<S: Any>(&self) -> Option<(&'a SourceDocument, &'a S)> {
        self.source().filter(|(source_document, _)| source_document.path == self.path)
    }

    pub(super) fn rejection_error(&self, reasons: Vec<String>) -> FileError {
        self.error(Cause::Rejected(reasons))
    }

    /// The content, or an error unless it is a map.
    pub fn require_map(&self) -> Result<&'a Map, FileError> {
        let map = self.content.map().map(|map| &**map);
        map.ok_or_else(|| {
            self.rejection_error(vec![format!("this format expects a map; found a {}", self.content.kind())])
        })
    }

    /// The content, or an error unless it is a tileset.
    pub fn require_tileset(&self) -> Result<&'a Tileset, FileError> {
        match self.content {
            Content::Tileset(tileset) => Ok(tileset),
            other => {
                Err(self.rejection_error(vec![format!("this format expects a tileset; found a {}", other.kind())]))
            }
        }
    }
}

/// Serialized files that are not yet on disk.
#[derive(Default)]
pub struct WriteOutput {
    pub bytes: Vec<u8>,
    /// Further files that the main one refers to.
    pub companions: Vec<(PathBuf, Vec<u8>)>,
    /// Everything that the format cannot represent. The user must accept these.
    pub losses: Vec<Loss>,
}

impl WriteOutput {
    /// Every file to write, if the main one is at `path`. Companions come first, so that the main
    /// file never refers to a missing one. The CSV of several layers has only companions.
    pub fn files<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a Path, &'a [u8])> {
        let has_main_file = !self.bytes.is_empty() || self.companions.is_empty();
        let companions = self.companions.iter().map(|(path, bytes)| (path.as_path(), bytes.as_slice()));
        companions.chain(has_main_file.then_some((path, self.bytes.as_slice())))
    }
}

/// The Tiled version that a file is written for.
#[derive(Clone, Copy, Default)]
pub struct Compatibility {
    /// Applies to a new file, and to the first class in a file.
    pub version: CompatibilityVersion,
    /// Whether text that is copied from the source is converted too.
    pub rewrites_source: bool,
}

/// The properties of a format that saving depends on. The default describes an export-only format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities {
    /// It reads what it writes, and is offered under Save As.
    pub can_reopen: bool,
    /// It is one of Tiled's formats: it stores the whole model, and keeps the source text when written to any path.
    pub is_tiled: bool,
    /// Class members are stored without their types, which the project declares.
    pub has_untyped_members: bool,
    /// Embedded images that were not read from a Tiled file become companion files before `write` is called.
    pub extracts_imported_images: bool,
}

/// A file format. An exporter implements only `id`, `name`, `extensions` and `write`.
pub trait Format: Send + Sync {
    /// Stable, and unique in a `FormatRegistry`.
    fn id(&self) -> &str;

    /// For file dialogs and messages.
    fn name(&self) -> &str;

    /// The extensions for writing content of `kind`, in lower case, the default one first.
    fn extensions(&self, kind: ContentKind) -> Vec<&str>;

    /// The extensions that it reads but does not write, for the Open dialog.
    fn import_extensions(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The properties that saving depends on.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Whether it reads this file. `extension` is in lower case.
    fn can_read(&self, _extension: &str, _bytes: &[u8]) -> bool {
        false
    }

    /// Parses `bytes`, the contents of `context.path`.
    fn read(&self, _bytes: Vec<u8>, context: &ReadContext) -> Result<ParsedFile, FileError> {
        let reason = format!("{} is an export-only format, and cannot be opened", self.name());
        Err(FileError::new(context.path, Cause::Invalid(reason)))
    }

    /// Serializes the content without modifying any file.
    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError>;

    /// `write` for a given Tiled version. Only formats whose output depends on the version override it.
    fn write_compatible(&self, job: &WriteJob, _compatibility: Compatibility) -> Result<WriteOutput, FileError> {
        self.write(job)
    }

    /// Removes insignificant whitespace from `bytes`, which `write` produced for `path`.
    fn minimize(&self, bytes: Vec<u8>, _path: &Path) -> Result<Vec<u8>, FileError> {
        Ok(bytes)
    }

    /// Whether `existing`, the file at `path`, contains only what an earlier `job` could have written there. Any other
    /// file is replaced only with the user's confirmation.
    fn can_replace(&self, path: &Path, _existing: &[u8], job: &WriteJob) -> bool {
        let extension = path.extension().unwrap_or_default();
        self.extensions(job.content.kind()).iter().any(|supported| extension.eq_ignore_ascii_case(supported))
    }
}
