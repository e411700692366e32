//! Semantic values, such as wall or water, to paint on a source layer.
//!
//! They are the tiles of an image of flat colors, so Tiled can paint them too. The image never changes: a value exists
//! once its tile has a class, which is its name. The rule map's tileset defines the values, and each map that uses
//! those rules has a copy.

mod definition;
mod merge;
mod shared;

pub use definition::{ValueDefinition, import_value};
pub use merge::{Merge, MergeError, Resolution};
pub use shared::{Mismatch, MismatchKind, SharedValues, is_original_of, write_to_rules};

use crate::{
    images::Bitmap,
    model::{Color, FileRef, Image, ImageSource, Map, MapTileset, PixelSize, TileId, Tileset},
};

const TILESET_CLASS: &str = "values";
const COLUMNS: i32 = 8;
const COLORS: [u32; 16] = [
    0x6B7280, 0xD9B779, 0x3F9BD8, 0x62B34F, 0xD9534F, 0xF2C744, 0x9B6BD6, 0xEE8A3C, //
    0x2FBFAE, 0xE77FB4, 0x8A5A36, 0x27447F, 0x2C6B3C, 0x7E2340, 0xEDEDE4, 0x1E1E26,
];

pub fn color(value: TileId) -> Color {
    let [_, r, g, b] = COLORS[value.0 as usize % COLORS.len()].to_be_bytes();
    Color::rgb(r, g, b)
}

fn sheet_size(tile_size: PixelSize) -> PixelSize {
    PixelSize::new(tile_size.width * COLUMNS, tile_size.height * (COLORS.len() as i32 / COLUMNS))
}

pub fn render_sheet(tile_size: PixelSize) -> Bitmap {
    let value_at = |x: i32, y: i32| TileId((y / tile_size.height * COLUMNS + x / tile_size.width) as u32);
    Bitmap::from_fn(sheet_size(tile_size), |position| color(value_at(position.x, position.y)).into())
}

/// `file` is the image that `render_sheet` produced.
pub fn create_tileset(file: FileRef, tile_size: PixelSize, names: &[&str]) -> Tileset {
    let image = Some(Image { source: ImageSource::File(file), color_key: None, size: sheet_size(tile_size) });
    let mut tileset =
        Tileset { name: "Values".into(), class: TILESET_CLASS.into(), tile_size, image, ..Tileset::default() };
    for (name, id) in names.iter().zip(0..) {
        tileset.edit_tile(TileId(id), |tile| (*name).clone_into(&mut tile.class));
    }
    tileset
}

pub fn is_value_tileset(tileset: &Tileset) -> bool {
    tileset.class == TILESET_CLASS
}

pub fn find_value_tileset(map: &Map) -> Option<&MapTileset> {
    map.tilesets.iter().find(|map_tileset| is_value_tileset(&map_tileset.tileset))
}

pub fn iter_named_values(tileset: &Tileset) -> impl Iterator<Item = (TileId, &str)> {
    tileset.tiles.iter().filter(|(_, tile)| !tile.class.is_empty()).map(|(id, tile)| (*id, tile.class.as_str()))
}
