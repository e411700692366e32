//! Changes to many files: renames, moves and tile remaps, each applied as one transaction.

pub(super) mod journal;
pub(super) mod move_file;
pub(super) mod orx_paths;
pub(super) mod rename;
pub(super) mod tile_id_mapping;
pub(super) mod tile_remap;
pub(super) mod transaction;
pub(super) mod transaction_builder;
