//! The error of saving a level.

use std::io;

use crate::formats::error::Rejection;

/// Why a level was not written.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(transparent)]
    Rejected(#[from] Rejection),
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}
