//! Data that a written file does not preserve.

use std::fmt;

/// What happens to the data of a `Loss`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LossKind {
    /// The file does not store it.
    Dropped,
    /// The file stores it for Tilewright, where the game does not read it.
    EditorOnly,
    /// It is not part of the content, and remains only in the source file.
    SourceOnly,
}

/// One part of a document that a format cannot represent. The user must accept it before the file is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loss {
    /// What happens to the data.
    pub kind: LossKind,
    /// Names the data, such as `layer "Ground": its opacity`.
    pub description: String,
}

impl Loss {
    /// One loss of `kind` for each of `descriptions`.
    pub fn from_descriptions(kind: LossKind, descriptions: impl IntoIterator<Item = String>) -> Vec<Self> {
        descriptions.into_iter().map(|description| Self { kind, description }).collect()
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let suffix = match self.kind {
            LossKind::Dropped => "",
            LossKind::EditorOnly => " (only Tilewright will see this, not the game)",
            LossKind::SourceOnly => " (it stays in the old file)",
        };
        write!(formatter, "{}{suffix}", self.description)
    }
}
