//! Reading, writing and rendering files, through the command line and the library.

mod architecture;
mod atomic_write;
mod bad_input;
mod cases;
mod cell_storage;
mod command_line;
#[path = "../common/mod.rs"]
mod common;
mod compatibility;
#[cfg(feature = "gui")]
#[path = "../common/driver.rs"]
mod driver;
mod edit_sequences;
mod geometry;
mod image_formats;
mod large_input;
mod legacy_forms;
mod lossless;
#[cfg(feature = "gui")]
mod palette;
mod rendering;
mod support;
mod unsupported_content;
