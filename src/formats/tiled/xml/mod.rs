//! TMX, TSX and TX files.

mod data;
mod legacy_forms;
mod patch;
mod print;
mod source_index;
mod unsupported;
mod version;

use std::path::Path;

pub use crate::formats::syntax::xml_tree::{XmlNode, XmlTree};

use super::{
    output_size::check_output_size,
    read::{self, Syntax},
    unsupported::list_out_of_bounds_tiles,
    write::{self, Dialect},
};
use crate::formats::EncodingCache;
use crate::{
    formats::{
        Capabilities, Cause, Compatibility, Content, ContentKind, FileError, Format, ParsedFile, ReadContext,
        SourceDocument, UnsupportedContent, WriteJob, WriteOutput, parent_directory, syntax::minimize::minimize_xml,
    },
    model::{ClassKey, Encoding},
};
use print::{Printer, Style};

pub struct Xml;

struct Source {
    tree: XmlTree,
    class_key: Option<ClassKey>,
}

fn list_unsupported(source_document: &SourceDocument) -> Vec<String> {
    let Some(source) = source_document.source.downcast_ref::<Source>() else { return Vec::new() };
    let mut messages = unsupported::list_unsupported(&source.tree);
    messages.extend(source_document.content.map().into_iter().flat_map(|map| list_out_of_bounds_tiles(map)));
    messages
}

/// Serializes `content` as a new file, with references relative to `directory`.
pub fn to_xml_text(content: &Content, directory: &Path, cache: &EncodingCache) -> Result<String, Cause> {
    print_document(&write::make_first_gids_positive(content, None), directory, cache, Dialect::default())
}

fn print_document(
    content: &Content,
    directory: &Path,
    cache: &EncodingCache,
    dialect: Dialect,
) -> Result<String, Cause> {
    let mut printer = Printer::new(Style::TILED, cache, None);
    printer.out.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    printer.write_element(&write::build_new_tree(content, directory, dialect), "")?;
    printer.finish("\n")
}

impl Format for Xml {
    fn id(&self) -> &str {
        "tiled-xml"
    }

    fn name(&self) -> &str {
        "Tiled XML"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        match kind {
            ContentKind::Map => vec!["tmx", "xml"],
            ContentKind::Tileset => vec!["tsx", "xml"],
            ContentKind::Template => vec!["tx", "xml"],
        }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { can_reopen: true, is_tiled: true, extracts_imported_images: true, ..Capabilities::default() }
    }

    fn can_read(&self, _extension: &str, _bytes: &[u8]) -> bool {
        true
    }

    fn read(&self, bytes: Vec<u8>, context: &ReadContext) -> Result<ParsedFile, FileError> {
        let tree = XmlTree::parse(bytes, context.path)?;
        let (content, class_key) = read::read_content(tree.root(), context)?;
        Ok(ParsedFile {
            unsupported_content: UnsupportedContent::Deferred(list_unsupported),
            ..ParsedFile::new(content, Source { tree, class_key })
        })
    }

    fn minimize(&self, bytes: Vec<u8>, path: &Path) -> Result<Vec<u8>, FileError> {
        minimize_xml(bytes, path)
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        self.write_compatible(job, Compatibility::default())
    }

    fn write_compatible(&self, job: &WriteJob, compatibility: Compatibility) -> Result<WriteOutput, FileError> {
        let source = job.source::<Source>();
        let loaded = source.map(|(source_document, _)| &source_document.content);
        let content = &*write::make_first_gids_positive(job.content, loaded);
        let min_cell_bytes = |encoding| if encoding == Encoding::Xml { "<tile/>".len() } else { "0,".len() } as u64;
        check_output_size(content, loaded, min_cell_bytes).map_err(|cause| job.error(cause))?;
        let dialect = Dialect::new(Syntax::Xml, compatibility.version, source.and_then(|(_, source)| source.class_key));
        let bytes = match source {
            None => print_document(content, parent_directory(job.path), job.cache, dialect).map(String::into_bytes),
            Some((source_document, source)) => {
                let (before, after) = write::build_patch_trees(source_document, &WriteJob { content, ..*job }, dialect);
                patch::patch_document(&source.tree, &before, &after, job.cache)
                    .map(|text| source.tree.source().encode(text))
            }
        };
        let mut bytes = bytes.map_err(|cause| job.error(cause))?;
        if source.is_some() && compatibility.rewrites_source {
            bytes = version::apply_version(bytes, compatibility.version, job.path)?;
        }
        Ok(WriteOutput { bytes, ..WriteOutput::default() })
    }
}
