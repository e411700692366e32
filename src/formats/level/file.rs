//! The database file: opening a private copy of it, and detecting SQLite's journal files.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use rusqlite::{Connection, MAIN_DB};
use tempfile::NamedTempFile;

use super::error::SaveError;
use crate::formats::safe_write::resolve_symlinks;

pub const MAGIC: &[u8; 16] = b"SQLite format 3\0";
/// Where the header states the journal mode: 1, 1 for a rollback journal and 2, 2 for a write-ahead log.
const JOURNAL_MODE_OFFSET: usize = 18;
const ROLLBACK_JOURNAL_MODE: [u8; 2] = [1, 1];
/// Deleting a level row must not cascade into other tables, or leave its text in a free page.
const PRAGMAS: &str = "PRAGMA foreign_keys = OFF; PRAGMA trusted_schema = OFF; PRAGMA secure_delete = ON";

/// Returns an error message if a journal shows that the file at `path` is not the committed state of its database.
pub fn find_pending_journal(path: &Path) -> Option<&'static str> {
    let has_journal = |suffix: &str| {
        [path, &resolve_symlinks(path)].into_iter().any(|database| {
            let mut name = database.as_os_str().to_owned();
            name.push(suffix);
            // A journal that is no longer needed is deleted, truncated, or has its header zeroed.
            let mut first_byte = [0];
            Path::new(&name).is_file()
                && File::open(name).and_then(|mut file| file.read_exact(&mut first_byte)).is_ok()
                && first_byte != [0]
        })
    };
    if has_journal("-wal") {
        return Some("another program has pending changes in its -wal file; close that program first");
    }
    has_journal("-journal").then_some(
        "its -journal file holds an unfinished transaction; close the program that is writing to it, or, if that \
         program crashed, open the database once in it or in sqlite3, which rolls the transaction back",
    )
}

/// The database at `path`, if that is a file with SQLite's header.
pub fn open_existing(path: &Path) -> Option<impl Read> {
    let (mut file, mut magic) = (path.is_file().then(|| File::open(path))?.ok()?, [0; MAGIC.len()]);
    (file.read_exact(&mut magic).is_ok() && magic == *MAGIC).then(|| MAGIC.chain(file))
}

/// A copy in memory, which cannot have a write-ahead log.
pub fn open_in_memory(bytes: &[u8]) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    if let Some((header, rest)) = bytes.split_first_chunk::<{ JOURNAL_MODE_OFFSET + 2 }>() {
        let content = header[..JOURNAL_MODE_OFFSET].chain(&ROLLBACK_JOURNAL_MODE[..]).chain(rest);
        connection.deserialize_read_exact(MAIN_DB, content, bytes.len(), false)?;
    }
    connection.execute_batch(PRAGMAS)?;
    Ok(connection)
}

/// A copy in a temporary file, so that the pages of a large background are not held in memory. It
/// keeps the journal mode of the original.
pub struct WorkingCopy {
    pub connection: Connection,
    file: NamedTempFile,
}

impl WorkingCopy {
    pub fn new(mut original: impl Read) -> Result<Self, SaveError> {
        let mut file = NamedTempFile::new()?;
        io::copy(&mut original, &mut file)?;
        let connection = Connection::open(file.path())?;
        connection.execute_batch(&format!("{PRAGMAS}; PRAGMA synchronous = OFF"))?;
        Ok(Self { connection, file })
    }

    pub fn into_bytes(self) -> Result<Vec<u8>, SaveError> {
        // Closing moves a write-ahead log into the file.
        self.connection.close().map_err(|(_, error)| error)?;
        Ok(fs::read(self.file.path())?)
    }
}
