//! The background image: rendered from a map's layers on save, and sliced into tiles on load.

use std::{
    io::{self, Write},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use crate::{
    formats::export::FlatMap,
    images::{self, Bitmap, ImageError, ImageStore, Pixel},
    model::{
        Cell, CellGrid, CellRect, CellSize, Color, Image, ImageSource, Millis, PixelPos, PixelRect, PixelSize, Tileset,
        WorldRect, positions,
    },
    render::{Options, Scene, render_area},
};

pub const NAME: &str = "Background";
/// SQLite's maximum row size.
const MAX_BMP_BYTES: f64 = 1e9;
const BMP_HEADER_BYTES: u32 = 54;
/// The number of pixel rows rendered per band.
const BAND_ROWS: usize = 256;

/// The visible tile and image layers as a 24-bit BMP, which is rendered only as it is written.
pub struct Background {
    scene: Scene,
    area: WorldRect,
    size: PixelSize,
}

/// Why the background cannot be rendered.
#[derive(Debug, thiserror::Error)]
pub enum BackgroundError {
    #[error("the background of {width} x {height} pixels would be over 1 GB")]
    TooLarge { width: f64, height: f64 },
    #[error("the background: {0}")]
    Image(#[from] ImageError),
}

impl Background {
    pub fn new(flat: &FlatMap, images: &Arc<ImageStore>) -> Result<Self, BackgroundError> {
        let area = flat.map.grid.rect_bounds(flat.area);
        if area.area() * 3.0 > MAX_BMP_BYTES {
            return Err(BackgroundError::TooLarge { width: area.width(), height: area.height() });
        }
        let size = ImageError::check_size(area.width() as u64, area.height() as u64)?;
        let mut background_map = flat.map.clone();
        background_map.edit_layers(|layer| layer.visible &= layer.object_layer().is_none());
        let options = Options { backdrop_color: Some(Color::BLACK), ..Options::default() };
        Ok(Self { scene: Scene::new(Arc::new(background_map), options, images, None), area, size })
    }

    /// A BMP pads each row to a multiple of four bytes.
    fn row_byte_count(&self) -> usize {
        (self.size.width as usize * 3).next_multiple_of(4)
    }

    pub fn byte_count(&self) -> usize {
        BMP_HEADER_BYTES as usize + self.row_byte_count() * self.size.height as usize
    }

    /// The pixel data of the BMP, from the bottom row up.
    fn render_bands(&self) -> impl Iterator<Item = Result<Vec<u8>, ImageError>> {
        (0..self.size.height).step_by(BAND_ROWS).rev().map(|top| {
            let mut area = self.area;
            area.min.y += f64::from(top);
            area.max.y = area.max.y.min(area.min.y + BAND_ROWS as f64);
            let band = render_area(&self.scene, area, Millis(0))?;
            let rows = band.pixels().rchunks(self.size.width as usize);
            let mut bytes = vec![0; rows.len() * self.row_byte_count()];
            for (output, row) in bytes.chunks_mut(self.row_byte_count()).zip(rows) {
                // Premultiplied colour without its alpha is that colour over black.
                for (output, Pixel([red, green, blue, _])) in output.as_chunks_mut().0.iter_mut().zip(row) {
                    *output = [*blue, *green, *red];
                }
            }
            Ok(bytes)
        })
    }

    pub fn has_same_pixels(&self, other: &Self) -> bool {
        self.size == other.size && self.render_bands().map(Result::ok).eq(other.render_bands().map(Result::ok))
    }

    pub fn write_bmp(&self, output: &mut impl Write) -> io::Result<()> {
        const INFO_HEADER_BYTES: u32 = 40;
        const ONE_PLANE_OF_24_BITS: u32 = 1 | 24 << 16;
        let (file_bytes, (width, height)) = (self.byte_count() as u32, self.size.to_u32().to_tuple());
        let file_header = [file_bytes, 0, BMP_HEADER_BYTES];
        let info_header =
            [INFO_HEADER_BYTES, width, height, ONE_PLANE_OF_24_BITS, 0, file_bytes - BMP_HEADER_BYTES, 0, 0, 0, 0];
        let fields = file_header.into_iter().chain(info_header).flat_map(u32::to_le_bytes);
        output.write_all(&Vec::from_iter(b"BM".iter().copied().chain(fields)))?;
        self.render_bands().try_for_each(|band| output.write_all(&band.map_err(io::Error::other)?))
    }
}

/// Returns a tileset of the distinct slices, in order of first occurrence, and the cells that reference them with a
/// first gid of 1.
pub fn slice_into_tiles(
    bitmap: &Bitmap,
    size: CellSize,
    tile_size: PixelSize,
) -> Result<(Tileset, CellGrid), ImageError> {
    let (mut gids, mut cells) = (FxHashMap::<Vec<Pixel>, i32>::default(), CellGrid::default());
    let tile_origin = |x: i32, y: i32| PixelPos::new(x * tile_size.width, y * tile_size.height);
    let crop_slice = |position: PixelPos| {
        let mut slice = bitmap.crop(PixelRect::from_origin_and_size(position, tile_size));
        slice.pixels_mut().iter_mut().for_each(|pixel| *pixel = pixel.blend_over(Color::BLACK.into()));
        slice
    };
    let mut slice_origins = Vec::new();
    for position in positions(CellRect::from_size(size)) {
        let gid = gids.entry(crop_slice(tile_origin(position.x, position.y)).into_pixels()).or_insert_with(|| {
            slice_origins.push(tile_origin(position.x, position.y));
            slice_origins.len() as i32
        });
        cells.set(position, Cell(*gid as u32));
    }
    drop(gids);
    let slice_count = slice_origins.len() as u32;
    let columns = if slice_count <= 16 { slice_count.max(1) } else { slice_count.isqrt().max(16) };
    let tile = tile_size.cast::<u64>();
    let size = ImageError::check_size(
        u64::from(columns) * tile.width,
        u64::from(slice_count.div_ceil(columns)) * tile.height,
    )?;
    let mut sheet = Bitmap::new(size);
    for (origin, index) in slice_origins.into_iter().zip(0..) {
        sheet.paste(&crop_slice(origin), tile_origin(index % columns as i32, index / columns as i32));
    }
    let source = ImageSource::Embedded(images::encode(sheet, image::ImageFormat::Png)?.into());
    let image = Some(Image { source, color_key: None, size });
    Ok((Tileset { name: NAME.into(), tile_size, image, ..Tileset::default() }, cells))
}
