//! Orx, Map3, SQLite levels, spritesets, LDtk, Lua, CSV and Tiled's export flags.

#[path = "../common/mod.rs"]
mod common;
mod corruption;
#[cfg(feature = "gui")]
#[path = "../common/driver.rs"]
mod driver;
#[cfg(feature = "gui")]
mod editor_ui;
mod export_flags;
mod extension_points;
mod ldtk;
mod level;
mod map3;
mod orx;
#[cfg(feature = "gui")]
mod registered_ui;
mod round_trips;
mod sprites;
mod support;
