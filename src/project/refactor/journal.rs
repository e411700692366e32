//! The record that lets a transaction be rolled back after a crash.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

use super::transaction::read_if_exists;
use crate::{
    formats::{Cause, FileError, parent_directory, remove_stale_temporary_files, write_atomically},
    project::{Transaction, TransactionSide},
};

/// Stored in the user's data directory, never in the project: a journal that came with a downloaded game could
/// overwrite any file.
#[derive(Clone, Debug)]
pub struct Journal {
    path: PathBuf,
}

impl Journal {
    /// The journal, in `directory`, of the project at `root`.
    pub fn new(directory: &Path, root: &Path) -> Self {
        let name = URL_SAFE_NO_PAD.encode(&Sha256::digest(root.as_os_str().as_encoded_bytes())[..15]);
        Self { path: directory.join(format!("journal-{name}.json")) }
    }

    fn create_invalid_error(&self, error: &serde_json::Error) -> FileError {
        FileError::new(&self.path, Cause::Invalid(error.to_string()))
    }

    /// Records a transaction before any of it is applied.
    pub fn begin(&self, transaction: &Transaction) -> Result<(), FileError> {
        fs::create_dir_all(parent_directory(&self.path))
            .map_err(|error| FileError::new(&self.path, Cause::Write(error)))?;
        write_atomically(
            &self.path,
            &serde_json::to_vec(transaction).map_err(|error| self.create_invalid_error(&error))?,
        )
    }

    pub(in crate::project) fn end(&self) {
        // The file was just written to this directory, so it can be removed.
        let _ = fs::remove_file(&self.path);
    }

    /// Rolls back an interrupted transaction, and returns its label. A file that has been edited since is not changed.
    pub fn recover(&self) -> Result<Option<String>, FileError> {
        let Some(bytes) = read_if_exists(&self.path)? else { return Ok(None) };
        let transaction: Transaction =
            serde_json::from_slice(&bytes).map_err(|error| self.create_invalid_error(&error))?;
        transaction.force_transition(TransactionSide::Before)?;
        let directories: BTreeSet<&Path> =
            transaction.rewrites.iter().map(|rewrite| parent_directory(&rewrite.path)).collect();
        directories.into_iter().for_each(remove_stale_temporary_files);
        self.end();
        Ok(Some(transaction.label))
    }
}

pub(in crate::project) mod as_base64 {
    use base64::Engine;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    use super::URL_SAFE_NO_PAD;

    pub fn serialize<S: Serializer>(bytes: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
        bytes.as_ref().map(|bytes| URL_SAFE_NO_PAD.encode(bytes)).serialize(serializer)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Option<Vec<u8>>, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?;
        text.map(|text| URL_SAFE_NO_PAD.decode(text).map_err(D::Error::custom)).transpose()
    }
}
