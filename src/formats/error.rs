//! File errors, with their path, line and cause.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::Loss;
use crate::images::ImageError;

/// Prints as `cave.tmx, line 14: layer "Ground" has 99 cells, but its size needs 100`.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", .file.display(), format_line_suffix(*.line))]
pub struct FileError {
    /// The file that contains the error, which may be a referenced tileset.
    pub file: PathBuf,
    pub line: Option<u32>,
    pub cause: Cause,
}

fn format_line_suffix(line: Option<u32>) -> String {
    line.map(|line| format!(", line {line}")).unwrap_or_default()
}

impl FileError {
    pub fn new(file: &Path, cause: Cause) -> Self {
        Self { file: file.to_owned(), line: None, cause }
    }

    pub fn at_line(file: &Path, line: u32, cause: Cause) -> Self {
        Self { file: file.to_owned(), line: Some(line), cause }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("cannot be read: {}", describe_io_error(.0))]
    Read(io::Error),
    #[error("cannot be written: {}", describe_io_error(.0))]
    Write(io::Error),
    #[error("not valid {language}: {detail}")]
    Syntax { language: &'static str, detail: String },
    /// Well-formed, but semantically invalid.
    #[error("{0}")]
    Invalid(String),
    #[error("{what} is past the limit of {limit}")]
    Limit { what: String, limit: u64 },
    #[error("the image cannot be used: {0}")]
    Image(ImageError),
    /// Every reason why the format cannot represent the content.
    #[error("cannot be written: {}", .0.join("; "))]
    Rejected(Vec<String>),
    #[error("was not written, because the output failed verification: {0}")]
    VerificationFailed(String),
}

impl Cause {
    /// Rejects a write because it would have `losses`.
    pub(crate) fn from_losses(losses: &[Loss]) -> Self {
        Self::Rejected(losses.iter().map(Loss::to_string).collect())
    }
}

/// Every reason why a format cannot represent some content.
#[derive(Debug, thiserror::Error)]
#[error("{}", .reasons.join("; "))]
pub(super) struct Rejection {
    pub reasons: Vec<String>,
}

impl Rejection {
    /// A rejection whose only reason is `error`.
    pub fn from_error(error: impl std::error::Error) -> Self {
        Self { reasons: vec![error.to_string()] }
    }
}

fn describe_io_error(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "the file or its folder does not exist".into(),
        io::ErrorKind::PermissionDenied => "it is read-only, or you lack permission".into(),
        io::ErrorKind::ReadOnlyFilesystem => "the disk is read-only".into(),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "the disk is full".into(),
        io::ErrorKind::FileTooLarge => "it exceeds the file size limit of the disk or of this process".into(),
        _ => error.to_string(),
    }
}
