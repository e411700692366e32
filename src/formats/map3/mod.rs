//! Map3: chipsets, up to nine layers and a collision grid, as one JSON object.

pub mod collision;
mod read;
mod serialize;
mod write;

use std::{path::Path, sync::Arc};

use super::{
    Capabilities, Companions, Content, ContentKind, FileError, Format, Loss, LossKind, ParsedFile, ReadContext,
    SourceText, WriteJob, WriteOutput, syntax::minimize::minimize_outside_strings,
};

const VERSION: i64 = 3;
const MAX_LAYERS: usize = 9;
/// Chipsets, tile positions and collision ids are each one base-36 digit.
const RADIX: u32 = 36;
const EXTRA_PREFIX: &str = "map3.";
const FIELDS: [&str; 8] = ["format", "isCompressed", "width", "height", "tileSize", "chipsets", "layers", "collision"];

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(expecting = "a tile with chipset, x and y")]
struct Chip {
    chipset: i32,
    x: i32,
    y: i32,
}

/// A grid in column-major order.
type Columns<T> = Vec<Vec<T>>;

#[derive(PartialEq, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    width: i64,
    height: i64,
    tile_size: i64,
    chipsets: Vec<String>,
    layers: Vec<Columns<Option<Chip>>>,
    collision: Option<Columns<i32>>,
    /// Unknown fields, as raw JSON text.
    #[serde(skip)]
    extra: Vec<(String, String)>,
}

struct Source(SourceText);

pub struct Map3;

impl Format for Map3 {
    fn id(&self) -> &str {
        "map3"
    }

    fn name(&self) -> &str {
        "Map3"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Map { vec!["map3"] } else { vec![] }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { can_reopen: true, ..Capabilities::default() }
    }

    fn can_read(&self, extension: &str, _bytes: &[u8]) -> bool {
        extension == "map3"
    }

    fn read(&self, bytes: Vec<u8>, context: &ReadContext) -> Result<ParsedFile, FileError> {
        let source = SourceText::decode(bytes, None, context.path)?;
        let map = read::read_map(&source.text, context)?;
        Ok(ParsedFile::new(Content::Map(Arc::new(map)), Source(source)))
    }

    fn minimize(&self, bytes: Vec<u8>, path: &Path) -> Result<Vec<u8>, FileError> {
        minimize_outside_strings(bytes, path)
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        let (map, mut companions) = (job.require_map()?, Companions::new(job.path));
        let after = write::build_document(map, job.path, &mut companions)
            .map_err(|rejection| job.rejection_error(rejection.reasons))?;
        let loaded = job.overwritten_source().and_then(|(source_document, Source(source))| {
            Some((
                write::build_document(source_document.content.map()?, job.path, &mut Companions::new(job.path)).ok()?,
                source,
            ))
        });
        let bytes = match loaded {
            Some((before, source)) => source.encode(serialize::patch_document(source, &before, &after)),
            None => serialize::serialize_document(&after).into_bytes(),
        };
        Ok(WriteOutput {
            bytes,
            companions: companions.files,
            losses: Loss::from_descriptions(LossKind::Dropped, write::list_losses(map)),
        })
    }
}
