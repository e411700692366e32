//! The errors of the Orx writer.

use super::EXTRA_PROPERTY;
use crate::formats::Cause;

/// Why a map cannot be written as an Orx config.
#[derive(Debug, thiserror::Error)]
pub enum SerializeError {
    #[error("{key} has {count} items, and the Orx limit for a list is {limit}")]
    TooManyItems { key: String, count: usize, limit: usize },
    #[error("the value of {key} is longer than the {limit} bytes that Orx can read")]
    ValueTooLong { key: String, limit: usize },
    #[error("row {y} needs {byte_count} bytes, and Orx reads {limit} for one key")]
    RowTooLong { y: usize, byte_count: usize, limit: usize },
    #[error("in section {0}, {1}")]
    InSection(String, Box<Self>),
    #[error("in layer {0:?}, {1}")]
    InLayer(String, Box<Self>),
    #[error("property {EXTRA_PROPERTY}, line {line}: {cause}")]
    ExtraSections { line: u32, cause: Cause },
}
