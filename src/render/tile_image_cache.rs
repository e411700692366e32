//! Caches each tile's pixels at one scale, for as long as the tilesets are unchanged.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use euclid::{Transform2D, vec2};
use rustc_hash::FxHashMap;

use super::{
    blend::Blend,
    sprite::{Sprite, SpriteSpec, create_placeholder},
    surface::{Surface, SurfaceRect, SurfaceSpace, round_rect},
    text::TextLayoutCache,
    tile_atlas::TileAtlas,
};
use crate::{
    images::{Bitmap, ImageStore, Pixel},
    model::{
        Cell, Color, Degrees, FillMode, Flips, Grid, Image, ImageSpace, Layer, Millis, Orientation, PixelRect,
        PixelSize, RenderSize, TileRef, WorldDelta, WorldRect, WorldSize, WorldSpace,
    },
};

const MAX_SPRITE_CACHE_BYTES: usize = 192 << 20;
/// A tile upscaled past this side is sampled on each draw and not cached.
const MAX_CACHED_UPSCALE_SIDE: i32 = 128;
/// A larger source rectangle that extends past its image is drawn as a missing tile, since cropping would allocate it.
const MAX_OVERHANGING_SOURCE_PIXELS: f64 = 4096.0 * 4096.0;

pub type ToSurface = Transform2D<f64, WorldSpace, SurfaceSpace>;

/// Each entry keeps its sheet alive, so the address in its key stays unique.
type SpriteCache = FxHashMap<(usize, SpriteSpec), (Arc<Bitmap>, Arc<OnceLock<Arc<Sprite>>>)>;

pub struct TileImageCache {
    pub images: Arc<ImageStore>,
    /// Downscaled tiles are box-filtered instead of point-sampled.
    pub smooth: bool,
    pub text_layouts: TextLayoutCache,
    sprites: Mutex<(SpriteCache, usize)>,
    /// Each composing thread takes one of these, so the inner loops need no lock.
    idle_worker_caches: Mutex<Vec<WorkerCache>>,
}

#[derive(Default)]
pub struct WorkerCache {
    /// Keyed by the tileset's address (0 for the map's gids), the cell and the tint.
    pub tiles: FxHashMap<(usize, Cell, Color), PreparedTile>,
    /// Keyed by tint.
    pub atlases: FxHashMap<Color, TileAtlas>,
    /// The average color of each tile, indexed by gid.
    pub average_colors: Vec<Pixel>,
}

impl TileImageCache {
    pub fn new(images: Arc<ImageStore>, smooth: bool) -> Self {
        Self {
            images,
            smooth,
            text_layouts: TextLayoutCache::default(),
            sprites: Mutex::default(),
            idle_worker_caches: Mutex::default(),
        }
    }

    pub fn with_worker_cache<T>(&self, callback: impl FnOnce(&mut WorkerCache) -> T) -> T {
        let lock_idle_caches = || self.idle_worker_caches.lock().unwrap_or_else(PoisonError::into_inner);
        let mut worker_cache = lock_idle_caches().pop().unwrap_or_default();
        let result = callback(&mut worker_cache);
        lock_idle_caches().push(worker_cache);
        result
    }

    fn get_or_create_sprite(&self, sheet: &Arc<Bitmap>, spec: SpriteSpec) -> Arc<Sprite> {
        let mut cache = self.sprites.lock().unwrap_or_else(PoisonError::into_inner);
        let (sprites, byte_count) = &mut *cache;
        let key = (Arc::as_ptr(sheet).addr(), spec);
        if !sprites.contains_key(&key) && *byte_count > MAX_SPRITE_CACHE_BYTES {
            (*sprites, *byte_count) = Default::default();
        }
        let (_, slot) = sprites.entry(key).or_insert_with(|| {
            let is_whole_sheet = spec.size == sheet.size() && spec.tint == Color::WHITE;
            *byte_count += if is_whole_sheet { 0 } else { spec.size.to_usize().area() * size_of::<Pixel>() };
            (Arc::clone(sheet), Arc::default())
        });
        let slot = Arc::clone(slot);
        drop(cache);
        Arc::clone(slot.get_or_init(|| Arc::new(Sprite::new(sheet, spec))))
    }
}

/// The position of a tile's image, relative to the bottom left of its box.
#[derive(Clone, Copy)]
pub struct TileLayout {
    /// After the flips and before `rotation`.
    pub rect: WorldRect,
    /// Around the center of `rect`. Nonzero only on hexagonal maps.
    pub rotation: Degrees,
}

/// One tile with its flips and tint, ready to draw.
pub struct PreparedTile {
    sheet: Arc<Bitmap>,
    source: PixelRect,
    tint: Color,
    flips: Flips,
    rotation: Degrees,
    offset: WorldDelta,
    preserves_aspect: bool,
    /// The layout on a tile layer.
    pub cell_layout: TileLayout,
    pub collision: Option<Arc<Layer>>,
    /// For an animated tile: the time at which this frame was selected, and the time at which the next starts.
    pub frame_interval: Option<(Millis, Millis)>,
    /// The most recently drawn sizes. Rounding gives a tile up to four sizes at one scale.
    recent_sprites: Vec<(Flips, Arc<Sprite>)>,
}

impl PreparedTile {
    pub fn from_bitmap(sheet: Arc<Bitmap>, tint: Color) -> Self {
        Self {
            source: sheet.rect(),
            cell_layout: TileLayout { rect: sheet.rect().to_f64().cast_unit(), rotation: Degrees(0.0) },
            sheet,
            tint,
            flips: Flips::NONE,
            rotation: Degrees(0.0),
            offset: WorldDelta::zero(),
            preserves_aspect: false,
            collision: None,
            frame_interval: None,
            recent_sprites: Vec::new(),
        }
    }

    /// The placeholder for a missing tile, generated at `tile_size` so that scaling does not break its lines.
    pub fn placeholder(tile_size: PixelSize) -> Self {
        const MAX_SIDE: usize = 128;
        static BITMAPS_BY_SIDE: [OnceLock<Arc<Bitmap>>; MAX_SIDE + 1] = [const { OnceLock::new() }; _];
        let side = tile_size.width.min(tile_size.height).clamp(8, MAX_SIDE as i32);
        Self::from_bitmap(
            Arc::clone(BITMAPS_BY_SIDE[side as usize].get_or_init(|| Arc::new(create_placeholder(side)))),
            Color::WHITE,
        )
    }

    pub fn from_image(cache: &TileImageCache, image: &Image, tint: Color) -> Option<Self> {
        Some(Self::from_bitmap(cache.images.get(image).ok()?, tint))
    }

    pub fn from_tile(
        cache: &TileImageCache,
        grid: &Grid,
        tile: Option<TileRef>,
        tint: Color,
        time: Option<Millis>,
    ) -> Self {
        let resolved = tile.and_then(|tile| {
            let tileset = &tile.map_tileset.tileset;
            let frame = tile.data().and_then(|data| data.frame_at(time.unwrap_or_default()));
            let frame_image = frame.and_then(|(id, _)| tileset.tile_image(id));
            let (image, source) =
                frame_image.or_else(|| tileset.tile_image(tile.id)).filter(|(_, source)| !source.is_empty())?;
            let sheet_tile = Self::from_image(cache, image, tint)?;
            let pixel_count = source.to_f64().area();
            if pixel_count > MAX_OVERHANGING_SOURCE_PIXELS && !sheet_tile.source.contains_box(&source) {
                return None;
            }
            let is_hexagonal = grid.orientation == Orientation::Hexagonal;
            let flips = tile.flips.with(Flips::HEX_ROTATION, false);
            let prepared = Self {
                source,
                flips: if is_hexagonal { flips.with(Flips::DIAGONAL, false) } else { flips },
                rotation: Degrees(if is_hexagonal { 60.0 * f64::from(tile.flips.hex_rotation_steps()) } else { 0.0 }),
                offset: tileset.offset.to_f64().cast_unit(),
                preserves_aspect: tileset.fill_mode == FillMode::PreserveAspectFit,
                collision: tile.data().and_then(|data| data.collision.clone()),
                frame_interval: time.zip(frame.and_then(|(_, end_time)| end_time)),
                ..sheet_tile
            };
            Some((
                prepared,
                if tileset.render_size == RenderSize::Grid { grid.tile_size } else { tileset.tile_image_size(tile.id) },
            ))
        });
        // A tile that is listed but lies outside its sheet is a white box, as in Tiled.
        let create_white_tile = || {
            let tileset = &tile.filter(|tile| tile.data().is_some())?.map_tileset.tileset;
            cache.images.get(tileset.image.as_ref()?).ok()?;
            Some((
                Self::from_bitmap(Arc::new(Bitmap::from_fn(PixelSize::splat(1), |_| Color::WHITE.into())), tint),
                tileset.tile_size,
            ))
        };
        let (mut prepared, size) =
            resolved.or_else(create_white_tile).unwrap_or_else(|| (Self::placeholder(grid.tile_size), grid.tile_size));
        prepared.cell_layout = prepared.compute_layout(size.to_f64().cast_unit());
        prepared
    }

    pub fn is_valid_at(&self, time: Option<Millis>) -> bool {
        self.frame_interval
            .is_none_or(|(start_time, end_time)| time.is_some_and(|time| (start_time..end_time).contains(&time)))
    }

    /// Lays out the image in a box of `size`.
    pub fn compute_layout(&self, size: WorldSize) -> TileLayout {
        let source_size = self.source.size().to_f64();
        let mut scale: WorldDelta = vec2(size.width / source_size.width, size.height / source_size.height);
        if self.preserves_aspect {
            scale = WorldDelta::splat(scale.x.min(scale.y));
        }
        let mut half_size = scale.component_mul(vec2(source_size.width, source_size.height)) / 2.0;
        let mut center = (self.offset.component_mul(scale) + vec2(size.width, -size.height) / 2.0).to_point();
        if self.flips.contains(Flips::DIAGONAL) {
            half_size = half_size.yx();
            center += WorldDelta::splat((size.height - size.width) / 2.0);
        }
        TileLayout { rect: WorldRect::new(center - half_size, center + half_size), rotation: self.rotation }
    }

    /// The transform from a bitmap of `size` that holds the unflipped tile to its position in `layout`.
    pub fn compute_transform(&self, size: PixelSize, layout: TileLayout) -> Transform2D<f64, ImageSpace, WorldSpace> {
        let size = size.to_f64();
        let mut unit = Transform2D::<f64, ImageSpace, WorldSpace>::scale(1.0 / size.width, 1.0 / size.height)
            .then_translate(vec2(-0.5, -0.5));
        if self.flips.contains(Flips::DIAGONAL) {
            unit = unit.then(&Transform2D::new(0.0, 1.0, 1.0, 0.0, 0.0, 0.0));
        }
        let sign = |flag| if self.flips.contains(flag) { -1.0 } else { 1.0 };
        let scaled = unit
            .then_scale(layout.rect.width() * sign(Flips::HORIZONTAL), layout.rect.height() * sign(Flips::VERTICAL));
        let rotated = if layout.rotation.0 == 0.0 { scaled } else { scaled.then_rotate(layout.rotation.to_angle()) };
        rotated.then_translate(layout.rect.center().to_vector())
    }

    pub fn source_size(&self) -> PixelSize {
        self.source.size()
    }

    #[inline]
    pub fn get_or_create_sprite(&mut self, cache: &TileImageCache, flips: Flips, size: PixelSize) -> &Sprite {
        let cached_index = self
            .recent_sprites
            .iter()
            .position(|(sprite_flips, sprite)| *sprite_flips == flips && sprite.bitmap.size() == size);
        let index = cached_index.unwrap_or_else(|| {
            self.recent_sprites.truncate(5);
            self.recent_sprites.insert(
                0,
                (
                    flips,
                    cache.get_or_create_sprite(
                        &self.sheet,
                        SpriteSpec { rect: self.source, tint: self.tint, flips, size },
                    ),
                ),
            );
            0
        });
        &self.recent_sprites[index].1
    }

    #[inline]
    pub fn get_or_create_flipped_sprite(&mut self, cache: &TileImageCache, size: PixelSize) -> &Sprite {
        self.get_or_create_sprite(cache, self.flips, size)
    }

    /// The origin of the source space of `to_surface` is the bottom left of the tile's box.
    #[inline]
    pub fn draw(
        &mut self,
        cache: &TileImageCache,
        surface: &mut Surface,
        layout: TileLayout,
        to_surface: &ToSurface,
        blend: Blend,
    ) {
        let source_size = self.source.size();
        if layout.rotation.0 == 0.0 && to_surface.m12 == 0.0 && to_surface.m11 > 0.0 && !layout.rect.is_negative() {
            let exact_rect = SurfaceRect::new(
                to_surface.transform_point(layout.rect.min),
                to_surface.transform_point(layout.rect.max),
            );
            let target = round_rect(exact_rect);
            if target.is_empty() || !target.intersects(&surface.bitmap.rect()) {
                return;
            }
            let (size, flipped_size) = (
                target.size(),
                if self.flips.contains(Flips::DIAGONAL) {
                    PixelSize::new(source_size.height, source_size.width)
                } else {
                    source_size
                },
            );
            let is_unscaled = size == flipped_size
                && (exact_rect.size() - flipped_size.to_f64().cast_unit()).abs().to_vector().square_length() < 1e-9;
            let is_cacheable = || {
                size.width <= flipped_size.width.max(MAX_CACHED_UPSCALE_SIDE)
                    && size.height <= flipped_size.height.max(MAX_CACHED_UPSCALE_SIDE)
            };
            if is_unscaled || (cache.smooth && is_cacheable()) {
                return surface.blit(self.get_or_create_flipped_sprite(cache, size), target.min, blend);
            }
        }
        let source_to_surface = self.compute_transform(source_size, layout).then(to_surface);
        let drawn_size = PixelSize::new(
            (source_to_surface.m11.hypot(source_to_surface.m12) * f64::from(source_size.width)).ceil() as i32,
            (source_to_surface.m21.hypot(source_to_surface.m22) * f64::from(source_size.height)).ceil() as i32,
        );
        let size = if cache.smooth { drawn_size.clamp(PixelSize::splat(1), source_size) } else { source_size };
        let transform = self.compute_transform(size, layout).then(to_surface);
        if transform.outer_transformed_box(&PixelRect::from_size(size).to_f64()).intersects(&surface.bounds()) {
            surface.draw_transformed(&self.get_or_create_sprite(cache, Flips::NONE, size).bitmap, transform, blend);
        }
    }
}
