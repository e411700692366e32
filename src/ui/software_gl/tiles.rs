//! The window as a grid of tiles, and for how many frames each has shown the same shapes.

use egui::{Rect, epaint::ClippedShape};
use euclid::{Box2D, Point2D, Size2D};

/// Physical pixels from the window's top left.
pub enum ScreenSpace {}
pub type ScreenRect = Box2D<i32, ScreenSpace>;
pub type ScreenSize = Size2D<i32, ScreenSpace>;

/// Mesa's rasterization tile size.
const TILE_SIZE: i32 = 64;
/// In points. Antialiasing and rounding extend slightly past a shape's bounds.
const SHAPE_MARGIN: f32 = 2.0;

pub fn to_screen_rect(rect: Rect, pixels_per_point: f32) -> ScreenRect {
    let corner = |point: egui::Pos2| Point2D::new(point.x.round() as i32, point.y.round() as i32);
    ScreenRect::new(corner(rect.min * pixels_per_point), corner(rect.max * pixels_per_point))
}

#[derive(Clone, Default)]
pub struct ScreenTile {
    /// Indices into the frame's shapes.
    shapes: Vec<usize>,
    pub unchanged_frame_count: u8,
    /// The backup contains this tile's current pixels.
    pub is_stored: bool,
}

#[derive(Default)]
pub struct ScreenTileGrid {
    pub window_size: ScreenSize,
    pixels_per_point: f32,
    /// In row-major order.
    pub tiles: Vec<ScreenTile>,
    shapes: Vec<ClippedShape>,
}

impl ScreenTileGrid {
    pub fn new(window_size: ScreenSize, pixels_per_point: f32) -> Self {
        let count_tiles = |pixels: i32| (pixels.max(0) + TILE_SIZE - 1) / TILE_SIZE;
        let tiles =
            vec![ScreenTile::default(); (count_tiles(window_size.width) * count_tiles(window_size.height)) as usize];
        Self { window_size, pixels_per_point, tiles, shapes: Vec::new() }
    }

    pub fn matches_window(&self, window_size: ScreenSize, pixels_per_point: f32) -> bool {
        (self.window_size, self.pixels_per_point) == (window_size, pixels_per_point)
    }

    fn column_count(&self) -> usize {
        (self.window_size.width.max(1) as usize).div_ceil(TILE_SIZE as usize)
    }

    fn find_overlapping_tiles(&self, clipped: &ClippedShape) -> impl Iterator<Item = usize> + use<> {
        let shape_bounds =
            clipped.transform_after_tessellation * clipped.shape.visual_bounding_rect().expand(SHAPE_MARGIN);
        let pixel_bounds = to_screen_rect(shape_bounds.intersect(clipped.clip_rect), self.pixels_per_point);
        let (pixel_bounds, columns) =
            (pixel_bounds.intersection(&ScreenRect::from_size(self.window_size)), self.column_count());
        let span = |from: i32, to: i32| (from / TILE_SIZE) as usize..=((to - 1) / TILE_SIZE) as usize;
        pixel_bounds.into_iter().flat_map(move |pixel_bounds| {
            span(pixel_bounds.min.y, pixel_bounds.max.y)
                .flat_map(move |y| span(pixel_bounds.min.x, pixel_bounds.max.x).map(move |x| y * columns + x))
        })
    }

    /// Records a frame. Returns, for each of `shapes`, the bounding box of the unstored tiles that it overlaps.
    pub fn advance_frame(
        &mut self,
        shapes: &[ClippedShape],
        is_equivalent: impl Fn(&ClippedShape, &ClippedShape) -> bool,
    ) -> Vec<Option<ScreenRect>> {
        let mut shapes_by_tile = vec![Vec::new(); self.tiles.len()];
        for (index, shape) in shapes.iter().enumerate() {
            self.find_overlapping_tiles(shape).for_each(|tile| shapes_by_tile[tile].push(index));
        }
        // A large shape is compared once, not for each tile.
        let (mut equal_to, mut dirty_rects) = (vec![None; shapes.len()], vec![None::<ScreenRect>; shapes.len()]);
        let columns = self.column_count() as i32;
        for ((tile, shape_indices), tile_index) in self.tiles.iter_mut().zip(shapes_by_tile).zip(0..) {
            let corner = Point2D::new(tile_index % columns, tile_index / columns) * TILE_SIZE;
            let rect = ScreenRect::from_origin_and_size(corner, ScreenSize::splat(TILE_SIZE));
            let mut is_same = |(&old, &new): (&usize, &usize)| {
                if equal_to[new] != Some(old) && is_equivalent(&self.shapes[old], &shapes[new]) {
                    equal_to[new] = Some(old);
                }
                equal_to[new] == Some(old)
            };
            let is_unchanged =
                tile.shapes.len() == shape_indices.len() && tile.shapes.iter().zip(&shape_indices).all(&mut is_same);
            tile.unchanged_frame_count = if is_unchanged { tile.unchanged_frame_count.saturating_add(1) } else { 0 };
            tile.is_stored &= is_unchanged;
            for index in shape_indices.iter().filter(|_| !tile.is_stored) {
                dirty_rects[*index] = Some(dirty_rects[*index].map_or(rect, |dirty_rect| dirty_rect.union(&rect)));
            }
            tile.shapes = shape_indices;
        }
        self.shapes = shapes.to_vec();
        dirty_rects
    }

    /// The areas of the tiles that match `predicate`, merged along rows.
    pub fn collect_areas(&self, predicate: impl Fn(&ScreenTile) -> bool) -> Vec<ScreenRect> {
        let mut areas = Vec::new();
        for (row, top) in self.tiles.chunks(self.column_count()).zip((0..).step_by(TILE_SIZE as usize)) {
            let mut left = 0;
            for run in row.chunk_by(|a, b| predicate(a) == predicate(b)) {
                let right = left + run.len() as i32 * TILE_SIZE;
                let bottom_right = Point2D::new(right, top + TILE_SIZE).min(self.window_size.to_vector().to_point());
                areas.extend(predicate(&run[0]).then(|| ScreenRect::new(Point2D::new(left, top), bottom_right)));
                left = right;
            }
        }
        areas
    }
}
