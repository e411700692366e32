//! The commands, from which the menus, shortcuts, tooltips and command palette are built.

mod chord;
mod command;
mod layers;
mod maps;
mod member_resolver;
mod objects;
mod registry;
mod selection;
mod table;
mod tilesets;
mod views;

pub use chord::{Chord, localize_modifier_names};
pub use command::{Command, Menu};
pub use member_resolver::MemberResolver;
pub use registry::CommandRegistry;
pub use tilesets::{create_map_for_sheet, create_sheet_tileset};
