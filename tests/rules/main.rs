//! Terrain painting, automapping and live layers, through the library, the command line and the window.

mod automap;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "gui")]
#[path = "../common/driver.rs"]
mod driver;
mod fixtures;
mod limits;
mod live;
mod sheet;
#[cfg(feature = "gui")]
mod similar_tilesets;
mod terrain;
mod terrain_setup;
#[cfg(feature = "gui")]
mod tiled_parity;
#[cfg(feature = "gui")]
mod values;
#[cfg(feature = "gui")]
mod window_rules;
#[cfg(feature = "gui")]
mod window_terrain;
