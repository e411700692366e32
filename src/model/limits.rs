//! Limits above which a file is rejected. `docs/files.md` lists them for users.

/// Cells along one side of a finite map, layer or chunk.
pub const MAX_MAP_SIDE: i32 = 65_536;
/// Cells in one tile layer: 16,384 squared, or 1 GiB once decompressed.
pub const MAX_LAYER_CELLS: u64 = 1 << 28;
/// Cells in all the tile layers of one map.
pub const MAX_MAP_CELLS: u64 = 1 << 30;
/// The absolute value of a cell coordinate on an infinite map.
pub const MAX_CELL_COORDINATE: i32 = 1 << 28;
/// Pixels along one side of a tile or of the grid.
pub const MAX_TILE_SIDE: i32 = 32_768;
/// Pixels along one side of an image.
pub const MAX_IMAGE_SIDE: u32 = 65_536;
/// Pixels in one image: 16,384 squared.
pub const MAX_IMAGE_PIXELS: u64 = 1 << 28;
/// Levels of XML elements, JSON values, groups, classes and lists inside each other.
pub const MAX_NESTING_DEPTH: usize = 100;
/// Bytes in one map, tileset or template file.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
