//! The files that store a tab's unsaved edits.
//!
//! `ID.unsaved` is a line of JSON, then the document as a Tiled file. A document in another format is saved as a patch
//! of its source document, so `ID.origin` stores that: a line of JSON, the opened file, and its content at that time,
//! since an included file may have changed.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    editor::files::{Fingerprint, opening},
    formats::{
        Cause, Content, EncodingCache, FileError, Format, FormatRegistry, Loader, SourceDocument, WriteJob, tiled,
    },
    images::ImageStore,
};

pub const FORMAT_VERSION: u32 = 1;

/// Ties an `ID.unsaved` to the `ID.origin` that it was written against.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SourceId(u32);

impl SourceId {
    pub fn random() -> Self {
        Self(fastrand::u32(..))
    }
}

#[derive(Serialize, Deserialize)]
pub struct SnapshotHeader {
    pub version: u32,
    pub path: Option<PathBuf>,
    /// The path that the bytes were serialized for: their references are relative to it.
    #[serde(rename = "written_as")]
    pub output_path: PathBuf,
    /// The fingerprint of the file when these edits began.
    #[serde(rename = "disk")]
    pub disk_fingerprint: Option<Fingerprint>,

    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_id: Option<SourceId>,
}

#[derive(Serialize, Deserialize)]
struct SourceHeader {
    id: SourceId,
    path: PathBuf,
    source_byte_count: usize,

    output_path: PathBuf,
}

pub struct RecoveredDocument {
    pub header: SnapshotHeader,
    pub content: Content,
    /// The source that `content` is saved against.
    pub source_document: Arc<SourceDocument>,
}

/// Modifies `bytes` in place, to avoid a second copy of a large map's text.
fn prepend_header(header: &impl Serialize, mut bytes: Vec<u8>, path: &Path) -> Result<Vec<u8>, FileError> {
    let line = serde_json::to_vec(header).map_err(|error| FileError::new(path, Cause::Write(error.into())))?;
    bytes.splice(..0, [&line[..], b"\n"].concat());
    Ok(bytes)
}

fn read_with_header<H: DeserializeOwned>(file: &Path) -> Result<(H, Vec<u8>), FileError> {
    let mut bytes = std::fs::read(file).map_err(|error| FileError::new(file, Cause::Read(error)))?;
    let body = bytes.split_off(memchr::memchr(b'\n', &bytes).map_or(bytes.len(), |end| end + 1));
    let header = serde_json::from_slice(&bytes)
        .map_err(|error| FileError::at_line(file, 1, Cause::Syntax { language: "JSON", detail: error.to_string() }))?;
    Ok((header, body))
}

/// Returns the bytes and the path that they were serialized for. A Tiled document keeps its format, and so its source
/// text.
fn serialize_as_tiled(job: WriteJob) -> Result<(Vec<u8>, PathBuf), FileError> {
    let has_format =
        |format: &dyn Format| job.source_document.filter(|source_document| source_document.format.id() == format.id());
    let write = |format: &dyn Format, extension| {
        let keeps_name = has_format(format).is_some_and(|source_document| source_document.path == job.path);
        let path = if keeps_name { job.path.to_owned() } else { job.path.with_extension(extension) };
        format.write(&WriteJob { path: &path, ..job }).map(|output| (output, path))
    };
    // JSON cannot store an embedded image, nor XML a control character.
    let json = || write(&tiled::Json, "tmj").ok().filter(|(output, _)| output.companions.is_empty());
    let written = has_format(&tiled::Json).and_then(|_| json()).map_or_else(|| write(&tiled::Xml, "tmx"), Ok);
    written.or_else(|error| json().ok_or(error)).map(|(output, path)| (output.bytes, path))
}

pub fn serialize_unsaved(
    header: SnapshotHeader,
    content: &Content,
    source_document: Option<&SourceDocument>,
    cache: &EncodingCache,
) -> Result<Vec<u8>, FileError> {
    let (bytes, output_path) =
        serialize_as_tiled(WriteJob { path: &header.output_path, content, source_document, cache })?;
    prepend_header(&SnapshotHeader { output_path: output_path.clone(), ..header }, bytes, &output_path)
}

pub fn serialize_source_document(id: SourceId, source_document: &SourceDocument) -> Result<Vec<u8>, FileError> {
    let job = WriteJob {
        path: &source_document.path,
        content: &source_document.content,
        source_document: Some(source_document),
        cache: &Default::default(),
    };
    // An unedited document saves as the bytes that it was read from.
    let mut bytes = source_document.format.write(&job)?.bytes;
    let (content, output_path) = serialize_as_tiled(job)?;
    let header = SourceHeader { id, path: source_document.path.clone(), source_byte_count: bytes.len(), output_path };
    bytes.extend(content);
    prepend_header(&header, bytes, &source_document.path)
}

fn read_source_document(file: &Path, id: SourceId, formats: &FormatRegistry) -> Option<Arc<SourceDocument>> {
    let (header, mut source) = read_with_header::<SourceHeader>(file).ok().filter(|(header, _)| header.id == id)?;
    let content = source.get(header.source_byte_count..)?.to_vec();
    source.truncate(header.source_byte_count);
    let loader = Loader::with_formats(formats);
    let content = loader.open_bytes(content, &header.output_path).ok()?.source_document.content.clone();
    let source_document = Arc::into_inner(loader.open_bytes(source, &header.path).ok()?.source_document)?;
    Some(Arc::new(SourceDocument { content, ..source_document }))
}

pub fn read_unsaved(
    file: &Path,
    formats: &FormatRegistry,
    images: &ImageStore,
) -> Result<RecoveredDocument, FileError> {
    let (header, body) = read_with_header::<SnapshotHeader>(file)?;
    let relocate_error = |error: FileError| match error.file == header.output_path {
        true => FileError { file: file.to_owned(), line: error.line.map(|line| line + 1), ..error },
        false => error,
    };
    let snapshot =
        opening::load_bytes(body, &header.output_path, formats, images).map_err(relocate_error)?.opened.source_document;
    let content = snapshot.content.clone();
    // Without `ID.origin`, fall back to the file's current contents as the source document.
    let read_current_file = || {
        let path = header.path.as_ref().filter(|path| **path != header.output_path)?;
        Some(opening::load_file(path, formats, images).ok()?.opened.source_document)
            .filter(|source_document| !source_document.format.capabilities().is_tiled)
    };
    let source_document = header
        .source_id
        .and_then(|id| read_source_document(&file.with_extension("origin"), id, formats))
        .or_else(read_current_file);
    Ok(RecoveredDocument { header, content, source_document: source_document.unwrap_or(snapshot) })
}
