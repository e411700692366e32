//! Document I/O: opening, saving, closing, file watching and crash recovery.

mod closing;
mod exporting;
mod linked_files;
mod missing;
mod new_files;
mod opening;
mod picker;
mod recovery;
mod sample;
mod saving;
mod versions;
mod watch;

use std::{fs::File, io, path::Path};

pub(super) use linked_files::LinkedFiles;
pub use missing::{MissingFile, MissingFileKind, ReplaceReferenceError};
pub use picker::{FileDialogMode, FileDialogRequest, FilePicker, PathPrompt};
pub(super) use recovery::RecoveryJournal;
pub use versions::FileVersion;
pub(super) use watch::FileWatcher;

/// The length and CRC of a file, for detecting changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Fingerprint {
    length: u64,
    crc: u32,
}

impl Fingerprint {
    pub(super) fn from_bytes(bytes: &[u8]) -> Self {
        let mut crc = flate2::Crc::new();
        crc.update(bytes);
        Self { length: bytes.len() as u64, crc: crc.sum() }
    }

    /// Streams the file through a small buffer. Returns `None` if `path` is not a readable file.
    pub(super) fn from_file(path: &Path) -> Option<Self> {
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        let mut crc = flate2::CrcWriter::new(io::sink());
        let length = io::copy(&mut io::BufReader::with_capacity(1 << 17, file), &mut crc).ok()?;
        Some(Self { length, crc: crc.crc().sum() })
    }
}
