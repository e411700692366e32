//! SQLite levels: a background image and sprite placements for the game, and the whole map for Tilewright.

mod background;
mod database;
mod error;
mod file;
mod read;
mod rows;
mod save;
mod stored_map;

use std::{path::Path, sync::Arc};

use error::SaveError;
use file::{MAGIC, find_pending_journal};

use super::{
    Capabilities, Cause, Content, ContentKind, FileError, Format, ParsedFile, ReadContext, UnsupportedContent,
    WriteJob, WriteOutput,
};
use crate::model::ValueKind;

const SPRITES: &str = "Sprites";
const SPRITE_NAME: &str = "sprite_name";
const SIZE_IN_PIXELS: &str = "level_size_in_pixels";
const COLUMN_PREFIX: &str = "db.";
const BLOB_PREFIX: &str = "dbblob.";

/// The map properties stored in columns of `level`.
pub const LEVEL_FIELDS: [(&str, ValueKind); 3] =
    [("level_id", ValueKind::Int), ("level_name", ValueKind::String), ("level_story", ValueKind::String)];
/// The object properties stored in columns of `levelsprite`.
pub const ENEMY_FIELDS: [(&str, ValueKind); 5] = [
    ("life", ValueKind::Int),
    ("attack_power", ValueKind::Int),
    ("speed", ValueKind::Float),
    ("move_mode", ValueKind::String),
    ("attack_mode", ValueKind::String),
];

pub struct Level;

struct Source {
    bytes: Vec<u8>,
    /// The map was read from the `tilewright` table, not from the game's tables.
    has_stored_map: bool,
}

impl Format for Level {
    fn id(&self) -> &str {
        "sqlite-level"
    }

    fn name(&self) -> &str {
        "SQLite level"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Map { vec!["level", "db", "sqlite"] } else { vec![] }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { can_reopen: true, ..Capabilities::default() }
    }

    fn can_read(&self, extension: &str, bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC) || self.extensions(ContentKind::Map).contains(&extension)
    }

    fn read(&self, bytes: Vec<u8>, context: &ReadContext) -> Result<ParsedFile, FileError> {
        if !bytes.starts_with(MAGIC) {
            return Err(
                context.invalid_error("it is not an SQLite database: the header in its first 16 bytes is wrong")
            );
        }
        if let Some(reason) = find_pending_journal(context.path) {
            return Err(context.invalid_error(reason));
        }
        let (map, has_stored_map, unsupported_content) = read::read_level(&bytes, context)?;
        Ok(ParsedFile {
            unsupported_content: UnsupportedContent::Listed(unsupported_content),
            ..ParsedFile::new(Content::Map(Arc::new(map)), Source { bytes, has_stored_map })
        })
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        if let Some(reason) = find_pending_journal(job.path) {
            return Err(job.rejection_error(vec![reason.into()]));
        }
        let loaded = job
            .overwritten_source::<Source>()
            .and_then(|(source_document, source)| Some((&**source_document.content.map()?, source)));
        save::write_level(job.require_map()?, job.path, loaded).map_err(|error| match error {
            SaveError::Rejected(rejection) => job.rejection_error(rejection.reasons),
            SaveError::Sql(error) => job.error(Cause::Rejected(vec![format!("SQLite error: {error}")])),
            SaveError::Io(error) => job.error(Cause::Write(error)),
        })
    }

    /// `write` preserves everything in a database except its level.
    fn can_replace(&self, _path: &Path, existing: &[u8], _job: &WriteJob) -> bool {
        existing.starts_with(MAGIC)
    }
}
