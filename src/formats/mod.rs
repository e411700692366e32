//! Reading and writing files: one module per format behind the `Format` trait.

mod builtin;
mod companions;
mod content;
mod csv;
mod encoding_cache;
mod error;
mod export;
mod file_system;
mod format;
mod image_format;
pub mod ldtk;
pub mod level;
mod loader;
mod loss;
mod lua;
pub mod map3;
mod orx;
mod paths;
mod read_context;
mod registry;
mod safe_write;
pub mod spriteset;
mod syntax;
mod text;
pub mod tiled;

pub use companions::Companions;
pub use content::{Content, ContentKind};
pub use encoding_cache::EncodingCache;
pub use error::{Cause, FileError};
pub use file_system::{DiskFileSystem, FileSystem, read_file};
pub use format::{
    Capabilities, Compatibility, Format, LoadedFile, ParsedFile, SourceDocument, UnsupportedContent, WriteJob,
    WriteOutput,
};
pub use image_format::{ImageExport, encode_bitmap};
pub use loader::Loader;
pub use loss::{Loss, LossKind};
pub use paths::{parent_directory, to_absolute_path};
pub use read_context::ReadContext;
pub use registry::{DuplicateFormatError, FormatRegistry};
pub use safe_write::{remove_stale_temporary_files, write_atomically, write_output};
pub(crate) use syntax::raw_json::RawJson;
pub use text::{SourceText, line_at};
