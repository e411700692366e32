//! Painting with terrain sets, and editing them.

mod brush;
mod canvas;
mod fill;
mod lattice;
mod layouts;
mod pattern;
mod pattern_index;
mod propose;
pub mod rpg_maker;
pub mod wang_sets;

pub use brush::{Dab, paint};
pub use canvas::Palette;
pub use fill::fill_random;
pub use lattice::{Lattice, LatticePoint};
pub use layouts::Layout;
pub use pattern::{Terrain, WangIndex};
pub use pattern_index::PatternIndex;
pub use propose::propose_patterns;
