//! The error type of the command and tool registries.

/// The reason why an entry was not registered or unregistered. Each variant contains the entry's ID.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error("the ID `{0}` is already registered")]
    DuplicateId(String),
    #[error("the ID `{0}` is not registered")]
    UnknownId(String),
    #[error("the tool `{0}` is a default tool and cannot be unregistered")]
    DefaultTool(String),
}
