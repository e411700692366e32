//! Projects: their files, links, checks, renames and search.

mod checks;
mod command_line;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "gui")]
#[path = "../common/driver.rs"]
mod driver;
mod fixture;
#[path = "../../benches/project/game.rs"]
mod game;
mod index;
mod inheritance;
mod large_inputs;
mod links;
mod other_formats;
mod project_files;
#[cfg(feature = "gui")]
mod remapping;
mod renames;
mod search;
mod walking;
#[cfg(feature = "gui")]
mod window;
mod worlds;
