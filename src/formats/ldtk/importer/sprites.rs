//! The image collection for everything that is not a whole tile of a sheet, and the budget for
//! generated images.

use std::{cmp::Reverse, path::PathBuf, sync::Arc};

use rustc_hash::FxHashMap;

use super::Importer;
use crate::formats::ldtk::fit::{Fill, Fit, Rect, Size};
use crate::{
    formats::{Cause, FileError},
    images::{self, Bitmap, ImageStore},
    model::{Cell, Flips, Gid, Image, ImageSource, PixelPos, PixelRect, PixelSize, Tile, TileId, Tileset},
};

/// Pixels in all the images that one import generates.
const MAX_GENERATED_PIXELS: u64 = 1 << 25;
/// Pixels along one side of a generated sprite. It bounds the unused area of an atlas.
const MAX_SPRITE_SIDE: u32 = 4096;
const MAX_GENERATED_SPRITES: usize = 4096;
/// Each tile of an embedded collection stores its whole atlas, so few tiles share one.
const SPRITES_PER_ATLAS: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum GenerationError {
    #[error("its image cannot be read")]
    UnreadableImage,
    #[error("the image to generate is past the limit of {0} pixels a side")]
    SideTooLong(u32),
    #[error("the generated images are past the limit of {MAX_GENERATED_PIXELS} pixels")]
    BudgetExhausted,
    #[error("the number of generated images is past the limit of {0}")]
    TooManyImages(usize),
}

/// The collection grows during the import, so it has the last range of gids.
#[derive(Default)]
pub struct Sprites {
    pub first_gid: u32,
    tiles: Vec<Tile>,
    indices: FxHashMap<(Option<PathBuf>, PixelRect), usize>,
    /// Indices into `tiles`, with the images that `add_sprite_tileset` packs into atlases.
    generated: Vec<(usize, Bitmap)>,
    generated_pixel_count: u64,
    decoded_images: ImageStore,
}

impl Sprites {
    pub fn to_cell(&self, index: usize, flips: Flips) -> Cell {
        Cell::new(Gid(self.first_gid.saturating_add(index as u32).min(Gid::MAX.0)), flips)
    }

    pub fn tile_mut(&mut self, index: usize) -> &mut Tile {
        &mut self.tiles[index]
    }

    /// The index of the tile that shows `rect` of the file `image`.
    pub fn add_rect(&mut self, image: &Image, rect: PixelRect) -> usize {
        *self.indices.entry((image.file().map(|file| file.path().to_owned()), rect)).or_insert_with(|| {
            self.tiles.push(Tile { image: Some(image.clone()), sub_rect: Some(rect), ..Tile::default() });
            self.tiles.len() - 1
        })
    }

    /// The index of a new tile that shows `area` of `fit`. A reduced source keeps its resolution.
    pub fn add_generated(&mut self, image: &Image, fit: &Fit, area: Rect) -> Result<usize, GenerationError> {
        if self.generated.len() == MAX_GENERATED_SPRITES {
            return Err(GenerationError::TooManyImages(MAX_GENERATED_SPRITES));
        }
        let resolution = if fit.fill == Fill::Stretch { fit.source.width() / fit.target.width() } else { 1.0 };
        let bitmap = self.generate_image(image, fit, area, resolution.max(1.0), MAX_SPRITE_SIDE)?;
        self.generated.push((self.tiles.len(), bitmap));
        self.tiles.push(Tile::default());
        Ok(self.tiles.len() - 1)
    }

    /// Subtracts an image of `size`, rounded up, from the budget.
    pub fn reserve_image(&mut self, size: Size, max_side: u32) -> Result<PixelSize, GenerationError> {
        let [width, height] = size.to_array().map(|length| (length.ceil() as u64).max(1));
        if width.max(height) > max_side.into() {
            return Err(GenerationError::SideTooLong(max_side));
        }
        if self.generated_pixel_count + width * height > MAX_GENERATED_PIXELS {
            return Err(GenerationError::BudgetExhausted);
        }
        self.generated_pixel_count += width * height;
        Ok(PixelSize::new(width as i32, height as i32))
    }

    /// Draws `area` of `fit`, with `resolution` image pixels for each pixel of the map.
    pub fn generate_image(
        &mut self,
        image: &Image,
        fit: &Fit,
        area: Rect,
        resolution: f64,
        max_side: u32,
    ) -> Result<Bitmap, GenerationError> {
        let source = self.decoded_images.get(image).map_err(|_| GenerationError::UnreadableImage)?;
        let size = self.reserve_image((area.size() * resolution).round(), max_side)?;
        Ok(fit.render_area(&source, area, size))
    }
}

/// Packs `bitmaps`, which are sorted by descending height, into rows. Returns the rectangle of each.
fn pack_atlas<'a>(bitmaps: impl Iterator<Item = &'a Bitmap> + Clone) -> (Bitmap, Vec<PixelRect>) {
    let sizes = bitmaps.clone().map(Bitmap::size);
    let square_side = sizes.clone().map(PixelSize::area).sum::<i32>().isqrt();
    let max_width = sizes.clone().map(|size| size.width).fold(square_side, i32::max);
    let (mut position, mut extent, mut rects) = (PixelPos::zero(), PixelPos::zero(), Vec::new());
    for size in sizes {
        if position.x + size.width > max_width {
            position = PixelPos::new(0, extent.y);
        }
        let rect = PixelRect::from_origin_and_size(position, size);
        (position.x, extent) = (rect.max.x, extent.max(rect.max));
        rects.push(rect);
    }
    let mut atlas = Bitmap::new(extent.to_vector().to_size());
    for (bitmap, rect) in bitmaps.zip(&rects) {
        atlas.paste(bitmap, rect.min);
    }
    (atlas, rects)
}

impl Importer<'_> {
    pub fn embed_image(&self, bitmap: Bitmap) -> Result<Image, FileError> {
        let size = bitmap.size();
        let bytes = images::encode(bitmap, image::ImageFormat::Png)
            .map_err(|error| FileError::new(self.context.path, Cause::Image(error)))?;
        Ok(Image { source: ImageSource::Embedded(Arc::from(bytes)), color_key: None, size })
    }

    pub fn add_sprite_tileset(&mut self) -> Result<(), FileError> {
        let mut sprites = std::mem::take(&mut self.sprites);
        sprites.generated.sort_by_key(|(_, bitmap)| Reverse(bitmap.size().height));
        for generated in sprites.generated.chunks(SPRITES_PER_ATLAS) {
            let (atlas, rects) = pack_atlas(generated.iter().map(|(_, bitmap)| bitmap));
            let atlas = self.embed_image(atlas)?;
            for ((index, _), rect) in generated.iter().zip(rects) {
                sprites.tiles[*index] = Tile { image: Some(atlas.clone()), sub_rect: Some(rect), ..Tile::default() };
            }
        }
        if !sprites.tiles.is_empty() {
            let tiles = (0..).map(TileId).zip(sprites.tiles).collect();
            let tile_size = self.map.grid.tile_size;
            self.append_tileset(Tileset { name: "Sprites".into(), tile_size, tiles, ..Tileset::default() })?;
        }
        Ok(())
    }
}
