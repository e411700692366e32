//! Converts a mock-up or screenshot into a deduplicated tileset and a map that renders identically.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{layers, tilesets};
use crate::{
    images::{self, Bitmap, ImageError, Pixel},
    model::{
        Cell, CellRect, CellSize, Flips, Gid, Grid, Image, ImageSource, Map, PixelPos, PixelRect, PixelSize, Tileset,
        limits, positions,
    },
};

fn flip_pixels(tile: &Bitmap, flips: Flips) -> Vec<Pixel> {
    let last = tile.rect().max - euclid::vec2(1, 1);
    let source_pixel = |position: PixelPos| {
        let position = PixelPos::new(
            if flips.contains(Flips::HORIZONTAL) { last.x - position.x } else { position.x },
            if flips.contains(Flips::VERTICAL) { last.y - position.y } else { position.y },
        );
        tile.get(if flips.contains(Flips::DIAGONAL) { position.yx() } else { position })
    };
    Bitmap::from_fn(tile.size(), source_pixel).into_pixels()
}

/// The tileset image is embedded in the map. Partial tiles at the edge of `bitmap` are padded with transparent pixels.
pub fn map_from_bitmap(bitmap: &Bitmap, tile_size: PixelSize, name: &str) -> Result<Map, ImageError> {
    let div_ceil = |length: i32, tile: i32| (length + tile - 1) / tile;
    let tile_size = tile_size.clamp(
        PixelSize::splat(1),
        PixelSize::splat(limits::MAX_TILE_SIDE).min(bitmap.size().max(PixelSize::splat(1))),
    );
    let size =
        CellSize::new(div_ceil(bitmap.size().width, tile_size.width), div_ceil(bitmap.size().height, tile_size.height));
    // The identity comes first, so a symmetrical tile is never flipped. Only square tiles can be rotated.
    let all_flips = (0..if tile_size.width == tile_size.height { 8 } else { 4 }).map(|bits| {
        Flips::NONE
            .with(Flips::HORIZONTAL, bits & 1 != 0)
            .with(Flips::VERTICAL, bits & 2 != 0)
            .with(Flips::DIAGONAL, bits & 4 != 0)
    });
    let mut cells_by_pixels: FxHashMap<Vec<Pixel>, Cell> =
        [(Bitmap::new(tile_size).into_pixels(), Cell::EMPTY)].into_iter().collect();
    let (mut tiles, mut cells) = (Vec::new(), Vec::new());
    for position in positions(CellRect::from_size(size)) {
        let tile = bitmap.crop(PixelRect::from_origin_and_size(
            PixelPos::new(position.x * tile_size.width, position.y * tile_size.height),
            tile_size,
        ));
        cells.push(cells_by_pixels.get(tile.pixels()).copied().unwrap_or_else(|| {
            let gid = Gid(tiles.len() as u32 + 1);
            all_flips.clone().for_each(|flips| {
                _ = cells_by_pixels.entry(flip_pixels(&tile, flips)).or_insert(Cell::new(gid, flips))
            });
            tiles.push(tile);
            Cell::new(gid, Flips::NONE)
        }));
    }

    let columns = (tiles.len() as f64).sqrt().ceil().max(1.0) as i32;
    let rows = div_ceil(tiles.len() as i32, columns).max(1);
    let mut sheet = Bitmap::new(ImageError::check_size(
        columns as u64 * tile_size.width as u64,
        rows as u64 * tile_size.height as u64,
    )?);
    for (tile, index) in tiles.iter().zip(0..) {
        sheet.paste(tile, PixelPos::new(index % columns * tile_size.width, index / columns * tile_size.height));
    }
    let image = Image {
        size: sheet.size(),
        source: ImageSource::Embedded(images::encode(sheet, image::ImageFormat::Png)?.into()),
        color_key: None,
    };
    let mut map = Map::new(Grid::orthogonal(size, tile_size));
    tilesets::add(
        &mut map,
        None,
        Arc::new(Tileset { name: name.into(), tile_size, image: Some(image), ..Tileset::default() }),
    );
    let kind = map.create_empty_tiles();
    let layer = layers::add(&mut map, "Tile Layer 1", kind, None);
    if let Some(tiles) = map.tiles_mut(layer) {
        tiles.cells.write_rect(CellRect::from_size(size), &cells);
    }
    Ok(map)
}
