//! Imports LDtk projects. One level is a map; several are groups of an infinite map, laid out as
//! in their world.

mod fit;
mod importer;
mod legacy;
mod project;
mod scalars;
mod schema;
mod unread;
mod world;

use std::{path::Path, sync::Arc};

use serde::de::IgnoredAny;

use super::{
    Cause, Content, ContentKind, FileError, Format, LoadedFile, Loader, ParsedFile, ReadContext, SourceText,
    UnsupportedContent, WriteJob, WriteOutput, read_file, tiled, to_absolute_path,
};

pub const EXTENSIONS: [&str; 2] = ["ldtk", "ldtkl"];

/// A project under another extension has one of `PROJECT_KEYS` within this many bytes of its start.
const HEADER_BYTES: usize = 4096;
const PROJECT_KEYS: [&str; 4] = ["\"__header__\"", "\"jsonVersion\"", "\"defaultGridSize\"", "\"defs\""];

pub struct Ldtk;

/// Whether `bytes` is a JSON object with a project's top-level keys. LDtk also saves as `.json`.
fn is_project_json(bytes: &[u8]) -> bool {
    #[derive(serde::Deserialize)]
    struct RequiredKeys {
        #[serde(rename = "defs")]
        _definitions: IgnoredAny,
        #[serde(rename = "levels")]
        _levels: IgnoredAny,
    }
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let header = &bytes[..bytes.len().min(HEADER_BYTES)];
    header.starts_with(b"{")
        && PROJECT_KEYS.iter().any(|key| memchr::memmem::find(header, key.as_bytes()).is_some())
        && serde_json::from_slice::<RequiredKeys>(bytes).is_ok()
}

/// Opens one level of a project as a map. `name` is `Level` or `World/Level`.
pub fn open_level(path: &Path, name: &str) -> Result<LoadedFile, FileError> {
    let path = to_absolute_path(path);
    let mut text = SourceText::decode(read_file(&path)?, None, &path)?.text;
    if !is_project_json(text.as_bytes()) {
        project::parse_json::<schema::Project>(&text, &path)?;
        return Err(FileError::new(&path, Cause::Invalid("expected an LDtk project with defs and levels".into())));
    }
    // `Format::read` takes no options, so `name` becomes the last member of the root object, where
    // it changes no line number.
    text.truncate(text.rfind('}').unwrap_or(text.len()));
    text += &format!(",\"tilewright.level\":{}}}", serde_json::Value::from(name));
    Loader::with_formats(&tiled::create_registry(vec![Arc::new(Ldtk)])).open_bytes(text.into_bytes(), &path)
}

impl Format for Ldtk {
    fn id(&self) -> &str {
        "ldtk"
    }

    fn name(&self) -> &str {
        "LDtk"
    }

    fn extensions(&self, _kind: ContentKind) -> Vec<&str> {
        vec![]
    }

    fn import_extensions(&self) -> Vec<&str> {
        EXTENSIONS.to_vec()
    }

    fn can_read(&self, extension: &str, bytes: &[u8]) -> bool {
        EXTENSIONS.contains(&extension) || is_project_json(bytes)
    }

    fn read(&self, bytes: Vec<u8>, context: &ReadContext) -> Result<ParsedFile, FileError> {
        let loaded = project::load_project(bytes, context)?;
        let map = importer::import_map(&loaded, context)?;
        Ok(ParsedFile {
            unsupported_content: UnsupportedContent::Listed(unread::list_unread_parts(&loaded.project)),
            included_files: loaded.files,
            ..ParsedFile::new(Content::Map(Arc::new(map)), ())
        })
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        Err(job.rejection_error(vec![
            "LDtk projects are only imported; save the map under a name that ends in .tmx".into(),
        ]))
    }
}
