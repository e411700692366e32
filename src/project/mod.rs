//! A game project: its types and settings, the index of its maps, links, checks, search and renames.
//!
//! A `Project` is a snapshot of the index. `LiveProject` updates one on a background thread. Every change to more than
//! one file is collected in a `TransactionBuilder` and applied as a `Transaction`.

mod check;
mod config;
mod index;
mod links;
mod property_types;
mod refactor;
mod search;
mod serialize;
mod world;

use std::path::Path;

pub use check::{Fix, Problem, ProblemCode, Severity, check_files, check_project};
pub use config::Config;
pub use config::custom_command::{CommandError, CommandVariables, CustomCommand, Invocation};
pub use config::project_file::ProjectFile;
pub use config::settings::{ArrivalRule, LinkRule, Settings, SettingsFile, SolidSettings};
pub use index::file_kind::FileKind;
pub use index::file_lookup::filter_fuzzy;
pub use index::file_summary::{FileSummary, TileUsage};
pub use index::line_index::LineIndex;
pub use index::live_project::{LiveProject, ProjectSnapshot};
pub use index::location::{FilePart, Location, ObjectLocation};
pub use index::property_owners::{PropertyOwner, describe_object, list_property_owners, visit_values};
pub use index::references::{Reference, ReferenceRole};
pub use index::{IndexProgress, Project};
pub use links::exits::{Arrival, Exit, MapName, Spawn, list_exits, list_spawns};
pub use links::link_editing::Destination;
pub use links::link_inference::{LinkSuggestion, infer_links};
pub use links::map_names::{MapNameBase, MapNameStyle};
pub use links::walker::{StepResult, Walker};
pub use links::{Link, Links, ResolvedArrival};
pub use property_types::object_types::import_types;
pub use property_types::resolve::{InheritedFrom, PropertySources};
pub use property_types::{Class, Enum, Member, MemberRule, Storage, TypeId, Types, Usage};
pub use refactor::journal::Journal;
pub use refactor::rename::RenameTarget;
pub use refactor::tile_id_mapping::TileIdMapping;
pub use refactor::tile_remap::TileRemap;
pub use refactor::transaction::{
    ChangeError, ChangedLines, DocumentChange, FileMove, FileRewrite, Transaction, TransactionSide,
};
pub use refactor::transaction_builder::TransactionBuilder;
pub use search::completion_index::CompletionIndex;
pub use search::{SearchField, SearchResult, TextQuery, TileQuery};
pub use serialize::*;
pub use world::auto_layout::compute_world_layout;
pub use world::{World, WorldMap};

use crate::formats::{Cause, FileError, read_file};

/// Keeps a byte order mark, so that writing the text back changes nothing.
fn read_text(path: &Path) -> Result<String, FileError> {
    String::from_utf8(read_file(path)?)
        .map_err(|error| FileError::new(path, Cause::Syntax { language: "UTF-8", detail: error.to_string() }))
}

/// Formats `count` with the singular or plural of `noun`: `1 cell`, `2 cells`.
pub fn format_count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
pub(crate) use index::references::ReferenceEditor;
