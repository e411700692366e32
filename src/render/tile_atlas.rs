//! A packed atlas of tiles that fill their cell and are drawn only a few pixels wide.
//!
//! A page then contains thousands of them per layer, and laying out a tile and looking up its pixels would cost more
//! than blending them. The output equals that of `PreparedTile::draw`.

use euclid::{point2, vec2};
use rustc_hash::FxHashMap;

use super::{
    blend::{Blend, LANES},
    scene::Scene,
    surface::{Surface, SurfaceRect, round_rect},
    tile_image_cache::{PreparedTile, ToSurface},
};
use crate::{
    images::Pixel,
    model::{Cell, CellPos, CellRect, Color, Orientation, PixelRect, PixelSize, WorldRect},
};

/// In device pixels.
const MAX_TILE_SIDE: f64 = 8.0;

/// The pixel ranges on the surface of the columns and rows of a block of cells.
pub struct CellRectTable {
    origin: CellPos,
    columns: Vec<[i32; 2]>,
    rows: Vec<[i32; 2]>,
}

/// Relative to the cell's anchor.
fn compute_full_cell_rect(scene: &Scene) -> WorldRect {
    WorldRect::from_size(scene.map.grid.world_tile_size())
        .translate(vec2(0.0, -scene.map.grid.world_tile_size().height))
}

impl CellRectTable {
    /// `None` unless the cells are small, axis-aligned rectangles.
    pub fn new(scene: &Scene, cells: CellRect, to_surface: &ToSurface) -> Option<Self> {
        let (grid, rect) = (&scene.map.grid, compute_full_cell_rect(scene) * scene.options.scale);
        let is_small = scene.options.smooth && rect.width().max(rect.height()) <= MAX_TILE_SIDE;
        (is_small && grid.orientation == Orientation::Orthogonal).then(|| {
            let rect: SurfaceRect = rect.cast_unit();
            let to_pixel_rect = |x, y| {
                round_rect(rect.translate(to_surface.transform_point(grid.cell_anchor(point2(x, y))).to_vector()))
            };
            Self {
                origin: cells.min,
                columns: cells.x_range().map(|x| to_pixel_rect(x, 0)).map(|rect| [rect.min.x, rect.max.x]).collect(),
                rows: cells.y_range().map(|y| to_pixel_rect(0, y)).map(|rect| [rect.min.y, rect.max.y]).collect(),
            }
        })
    }

    #[inline]
    pub fn pixel_rect(&self, position: CellPos) -> PixelRect {
        let [left, right] = self.columns[(position.x - self.origin.x) as usize];
        let [top, bottom] = self.rows[(position.y - self.origin.y) as usize];
        PixelRect::new(point2(left, top), point2(right, bottom))
    }
}

/// The packed tiles for one tint.
#[derive(Default)]
pub struct TileAtlas {
    /// Each tile's offset in `pixels`, keyed by its cell and size. `None` for a tile that is not just a static image of
    /// the size of its cell.
    offsets: FxHashMap<u64, Option<u32>>,
    /// Each row is padded with transparent pixels to a multiple of `LANES`.
    pixels: Vec<Pixel>,
}

#[inline]
fn pad_to_lanes(size: PixelSize) -> PixelSize {
    PixelSize::new((size.width as usize).next_multiple_of(LANES) as i32, size.height)
}

impl TileAtlas {
    #[cold]
    fn pack_tile(&mut self, scene: &Scene, cell: Cell, tint: Color, size: PixelSize) -> Option<u32> {
        let time = scene.options.animated.then(Default::default);
        let mut prepared = PreparedTile::from_tile(&scene.cache, &scene.map.grid, scene.map.tile(cell), tint, time);
        let draws_collision_shapes = prepared.collision.is_some() && scene.options.collision_shapes;
        (prepared.cell_layout.rect == compute_full_cell_rect(scene)
            && prepared.frame_interval.is_none()
            && !draws_collision_shapes)
            .then(|| {
                let offset = self.pixels.len() as u32;
                if !size.is_empty() {
                    self.pixels.extend(
                        prepared
                            .get_or_create_flipped_sprite(&scene.cache, size)
                            .bitmap
                            .crop(pad_to_lanes(size).into())
                            .pixels(),
                    );
                }
                offset
            })
    }

    /// Returns false, and draws nothing, if the tile cannot be packed.
    #[inline]
    pub fn draw(
        &mut self,
        scene: &Scene,
        surface: &mut Surface,
        (cell, tint): (Cell, Color),
        target: PixelRect,
        blend: Blend,
    ) -> bool {
        let size = target.size();
        let key = u64::from(cell.0) | (size.width as u64) << 32 | (size.height as u64) << 48;
        let offset = self.offsets.get(&key).copied().unwrap_or_else(|| {
            let offset = self.pack_tile(scene, cell, tint, size);
            *self.offsets.entry(key).or_insert(offset)
        });
        let Some(offset) = offset else { return false };
        surface.blend_block(&self.pixels[offset as usize..], pad_to_lanes(size), target.min, blend);
        true
    }
}
