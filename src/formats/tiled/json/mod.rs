//! Tiled's JSON forms: `.tmj`, `.tsj`, `.tj` and `.json`.

mod data;
mod from_elements;
mod patch;
mod print;
mod source_index;
mod to_nodes;
mod unsupported;
mod version;

use std::{path::Path, sync::Arc};

use super::{
    output_size::check_output_size,
    read::{self, Syntax},
    unsupported::list_out_of_bounds_tiles,
    write::{self, Dialect},
};
use crate::{
    formats::{
        Capabilities, Cause, Companions, Compatibility, Content, ContentKind, FileError, Format, ParsedFile,
        ReadContext, SourceDocument, SourceText, UnsupportedContent, WriteJob, WriteOutput, parent_directory,
        syntax::minimize::minimize_outside_strings,
    },
    model::ClassKey,
};
use from_elements::convert_document;
use print::Printer;

pub struct Json;

struct Source {
    text: SourceText,
    class_key: Option<ClassKey>,
}

fn list_unsupported(source_document: &SourceDocument) -> Vec<String> {
    let Some(source) = source_document.source.downcast_ref::<Source>() else { return Vec::new() };
    let mut messages = unsupported::list_unsupported(&source.text.text, source_document.content.kind());
    messages.extend(source_document.content.map().into_iter().flat_map(|map| list_out_of_bounds_tiles(map)));
    messages
}

impl Format for Json {
    fn id(&self) -> &str {
        "tiled-json"
    }

    fn name(&self) -> &str {
        "Tiled JSON"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        match kind {
            ContentKind::Map => vec!["tmj", "json"],
            ContentKind::Tileset => vec!["tsj", "json"],
            ContentKind::Template => vec!["tj", "json"],
        }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { can_reopen: true, is_tiled: true, has_untyped_members: true, ..Capabilities::default() }
    }

    fn can_read(&self, extension: &str, bytes: &[u8]) -> bool {
        ["tmj", "tsj", "tj", "json"].contains(&extension) || bytes.trim_ascii_start().starts_with(b"{")
    }

    fn read(&self, bytes: Vec<u8>, context: &ReadContext) -> Result<ParsedFile, FileError> {
        let text = SourceText::decode(bytes, None, context.path)?;
        let root = to_nodes::parse_document(&text.text, context.path)?;
        let (content, class_key) = read::read_content(root.as_node(&text.text), context)?;
        root.drop_in_parallel();
        Ok(ParsedFile {
            unsupported_content: UnsupportedContent::Deferred(list_unsupported),
            ..ParsedFile::new(content, Source { text, class_key })
        })
    }

    fn minimize(&self, bytes: Vec<u8>, path: &Path) -> Result<Vec<u8>, FileError> {
        minimize_outside_strings(bytes, path)
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        self.write_compatible(job, Compatibility::default())
    }

    fn write_compatible(&self, job: &WriteJob, compatibility: Compatibility) -> Result<WriteOutput, FileError> {
        let source = job.source::<Source>();
        let loaded = source.map(|(source_document, _)| &source_document.content);
        let mut companions = Companions::new(job.path);
        let mut content = companions.extract_images(&write::make_first_gids_positive(job.content, loaded));
        check_output_size(&content, loaded, |_| "0,".len() as u64).map_err(|cause| job.error(cause))?;
        let dialect =
            Dialect::new(Syntax::Json, compatibility.version, source.and_then(|(_, source)| source.class_key));
        let to_file_error = |error: std::io::Error| job.error(Cause::VerificationFailed(error.to_string()));
        let bytes = match source {
            None => {
                if let Content::Map(map) = &mut content {
                    Arc::make_mut(map).assign_missing_ids();
                }
                let mut printer = Printer::new(job.cache);
                let root = write::build_new_tree(&content, parent_directory(job.path), dialect);
                let mut value = convert_document(&root);
                value.sort_properties();
                printer.write_value(&value, Some("\n")).map_err(to_file_error)?;
                (printer.finish().map_err(to_file_error)? + "\n").into_bytes()
            }
            Some((source_document, source)) => {
                let (before, after) =
                    write::build_patch_trees(source_document, &WriteJob { content: &content, ..*job }, dialect);
                let mut text = patch::patch_document(
                    &source.text,
                    &convert_document(&before),
                    &convert_document(&after),
                    job.cache,
                )
                .map_err(to_file_error)?;
                if compatibility.rewrites_source {
                    text = version::apply_version(&text, compatibility.version);
                }
                source.text.encode(text)
            }
        };
        Ok(WriteOutput { bytes, companions: companions.files, ..WriteOutput::default() })
    }
}
