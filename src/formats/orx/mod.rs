//! Orx config maps.
//!
//! `parse` parses the text into a `Config`, which resolves keys as the engine does, and `read` converts that to a map.
//! `write` converts a map to `Sections`. A new file serializes them; `patch` edits an opened file until it resolves to
//! them.

mod body;
mod config;
mod error;
mod graphic;
mod name_allocator;
mod objects;
mod parse;
mod patch;
mod read;
mod replace;
mod rows;
mod sections;
mod value;
mod write;

use std::{path::Path, sync::Arc};

use super::{
    Capabilities, Cause, Companions, Content, ContentKind, FileError, Format, Loss, LossKind, ParsedFile, ReadContext,
    SourceText, UnsupportedContent, WriteJob, WriteOutput, error::Rejection, export::filter_new_losses,
};

/// The prefix of properties that represent config keys.
const PREFIX: &str = "orx.";
const GRAPHIC_PREFIX: &str = "orx.graphic.";
const ID_PROPERTY: &str = "orx.id";
const SECTION_PROPERTY: &str = "orx.section";
const EXTRA_PROPERTY: &str = "orx.extra";
/// The section for data that Orx cannot express: names that are invalid as section names, and layer and tileset order.
const METADATA_SECTION: &str = "Tilewright";
const LAYER_KEYS: [&str; 6] = ["GridSize", "Tiles", "Map", "PartOf", "ObjectLayer", "ChildList"];

/// Values by section or key name, in insertion order.
type NameMap<V> = indexmap::IndexMap<String, V, rustc_hash::FxBuildHasher>;

pub struct Orx;

struct Source {
    text: SourceText,
    /// It has comments or includes, which no export has.
    is_hand_written: bool,
}

impl Format for Orx {
    fn id(&self) -> &str {
        "orx"
    }

    fn name(&self) -> &str {
        "Orx config"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Map { vec!["ini"] } else { vec![] }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { can_reopen: true, ..Capabilities::default() }
    }

    fn can_read(&self, extension: &str, _bytes: &[u8]) -> bool {
        extension == "ini"
    }

    fn read(&self, bytes: Vec<u8>, context: &ReadContext) -> Result<ParsedFile, FileError> {
        let text = parse::decode(bytes, context.path)?;
        let mut config = parse::parse_config_from(context.file_system(), &text.text, context.path)?;
        config.warnings.drain(..).for_each(|warning| context.warn(warning));
        let map = read::read_map(&config, context)?;
        let unsupported_content = config.used_features.iter().map(|feature| format!("its {feature}")).collect();
        let is_hand_written = ["comments", "includes"].iter().any(|feature| config.used_features.contains(feature));
        Ok(ParsedFile {
            unsupported_content: UnsupportedContent::Listed(unsupported_content),
            included_files: config.includes,
            ..ParsedFile::new(Content::Map(Arc::new(map)), Source { text, is_hand_written })
        })
    }

    fn can_replace(&self, path: &Path, existing: &[u8], job: &WriteJob) -> bool {
        job.require_map().is_ok_and(|map| replace::is_previous_export(path, existing, map))
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        let (map, mut companions) = (job.require_map()?, Companions::new(job.path));
        let rejection = |rejection: Rejection| job.rejection_error(rejection.reasons);
        let loaded = job
            .overwritten_source::<Source>()
            .and_then(|(source_document, source)| Some((source_document.content.map()?, &source.text)));
        let Some((loaded, source)) = loaded else {
            let exported = write::build_sections(map, job.path, &mut companions, &[]).map_err(rejection)?;
            let text = rows::split_layers(exported.sections, 1)
                .and_then(|sections| sections::serialize_sections(&sections, "\n"));
            let text = text.map_err(|error| rejection(Rejection::from_error(error)))?;
            // A string property may contain lines that parse as conflict markers.
            let source = parse::decode(text.into_bytes(), job.path);
            let bytes = source
                .map_err(|error| job.error(Cause::VerificationFailed(error.cause.to_string())))?
                .text
                .into_bytes();
            return Ok(WriteOutput {
                bytes,
                companions: companions.files,
                losses: Loss::from_descriptions(LossKind::Dropped, exported.losses),
            });
        };
        let config = parse::parse_config(&source.text, job.path)?;
        let tokens = rows::collect_tokens(&config)?;
        let before =
            write::build_sections(loaded, job.path, &mut Companions::new(job.path), &tokens).map_err(rejection)?;
        let after = write::build_sections(map, job.path, &mut companions, &tokens).map_err(rejection)?;
        let text = patch::patch_document(source, &config, &before.sections, &after.sections, job.path)?;
        parse::parse_config(&text, job.path)
            .map_err(|error| job.error(Cause::VerificationFailed(error.cause.to_string())))?;
        Ok(WriteOutput {
            bytes: source.encode(text),
            companions: companions.files,
            losses: Loss::from_descriptions(LossKind::Dropped, filter_new_losses(after.losses, &before.losses)),
        })
    }
}
