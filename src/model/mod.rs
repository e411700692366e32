//! Maps, tilesets, layers, objects, properties and grid geometry. Data only: no I/O and no pixels.
//!
//! All large values are in an `Arc`, so a clone is a cheap snapshot and a pointer comparison shows what an edit
//! modified.

mod atlas_layout;
mod cell;
mod cell_chunk;
mod cell_grid;
mod color;
mod compatibility;
mod detach;
mod file_ref;
mod gid_usage;
mod gids;
mod grid;
mod key;
mod layer;
mod legacy_animation;
pub mod limits;
mod map;
mod object;
mod object_list;
mod placement;
mod property;
mod spriteset;
mod tile_order;
mod tileset;
mod tileset_similarity;
mod units;
mod wang;

pub use atlas_layout::*;
pub use cell::*;
pub use cell_grid::*;
pub use color::*;
pub use compatibility::*;
pub use file_ref::*;
pub use gid_usage::GidUsage;
pub use grid::*;
pub use key::*;
pub use layer::*;
pub use legacy_animation::*;
pub use map::*;
pub use object::*;
pub use object_list::*;
pub use placement::*;
pub use property::*;
pub use spriteset::{linked_tileset::*, sequence::*, slice::*, *};
pub use tile_order::*;
pub use tileset::*;
pub use units::*;
pub use wang::*;

// No number in the model is ever NaN. `Eq` also lets `Arc` compare shared values by pointer.
impl Eq for Map {}
impl Eq for Layer {}
impl Eq for Object {}
impl Eq for Tileset {}
impl Eq for TemplateRef {}

/// Declares an enum whose variants are serialized as kebab-case keywords.
macro_rules! word_enum {
    ($(#[$meta:meta])* $name:ident { $($body:tt)* }) => {
        $(#[$meta])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, Hash,
            strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray,
        )]
        #[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
        pub enum $name { $($body)* }
    };
}
pub(crate) use word_enum;
