//! Tilesets, their tiles and the images that they refer to.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Color, ExportTarget, FileRef, Layer, Millis, PixelDelta, PixelPos, PixelRect, PixelSize, Properties, TileId,
    TileOrder, TileSequence, WangSet, word_enum,
};

#[derive(Clone, Debug, PartialEq)]
pub enum ImageSource {
    File(FileRef),
    /// The bytes of an image file.
    Embedded(Arc<[u8]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub source: ImageSource,
    /// Pixels of this color are transparent.
    pub color_key: Option<Color>,
    /// The image's actual size, or the size declared in the file if the image cannot be read.
    pub size: PixelSize,
}

impl Image {
    pub fn file(&self) -> Option<&FileRef> {
        match &self.source {
            ImageSource::File(file) => Some(file),
            ImageSource::Embedded(_) => None,
        }
    }
}

word_enum!(
    /// The point of a tile object that its position refers to.
    Alignment {
        #[default]
        Unspecified,
        #[strum(serialize = "topleft")]
        TopLeft,
        Top,
        #[strum(serialize = "topright")]
        TopRight,
        Left,
        Center,
        Right,
        #[strum(serialize = "bottomleft")]
        BottomLeft,
        Bottom,
        #[strum(serialize = "bottomright")]
        BottomRight,
    }
);
word_enum!(RenderSize {
    #[default]
    Tile,
    Grid
});
word_enum!(FillMode {
    #[default]
    Stretch,
    PreserveAspectFit
});
word_enum!(OverlayOrientation {
    #[default]
    Orthogonal,
    Isometric
});

/// The grid on which terrain marks and collision shapes are edited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverlayGrid {
    pub orientation: OverlayOrientation,
    pub size: PixelSize,
}

/// The transformations that brushes may apply to a tile to make it match.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transformations {
    pub flip_horizontally: bool,
    pub flip_vertically: bool,
    pub rotate: bool,
    pub prefer_untransformed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub tile: TileId,
    pub duration: Millis,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    pub class: String,
    pub probability: f64,
    pub properties: Properties,
    /// Only in collections.
    pub image: Option<Image>,
    /// The part of `image` that is the tile; `None` for all of it.
    pub sub_rect: Option<PixelRect>,
    /// An object layer.
    pub collision: Option<Arc<Layer>>,
    pub animation: Vec<Frame>,
    /// Only in spritesets. `animation` then holds its closest approximation as frames.
    pub sequence: Option<Box<TileSequence>>,
}

impl Default for Tile {
    fn default() -> Self {
        Self {
            class: String::new(),
            probability: 1.0,
            properties: Properties::default(),
            image: None,
            sub_rect: None,
            collision: None,
            animation: Vec::new(),
            sequence: None,
        }
    }
}

impl Tile {
    /// The frame that is displayed at `time`, and the time at which the next one starts.
    pub fn frame_at(&self, time: Millis) -> Option<(TileId, Option<Millis>)> {
        let is_looping = self.animation.iter().all(|frame| frame.duration.0 > 0);
        let total_duration: u64 = self.animation.iter().map(|frame| frame.duration.0).sum();
        let mut end_time = if is_looping && total_duration > 0 { time.0 - time.0 % total_duration } else { 0 };
        self.animation.iter().find_map(|frame| {
            end_time += frame.duration.0;
            match frame.duration.0 {
                // A frame of zero duration is displayed indefinitely.
                0 => Some((frame.tile, None)),
                _ => (time.0 < end_time).then_some((frame.tile, Some(Millis(end_time)))),
            }
        })
    }
}

/// A sheet divided into a grid if `image` is set; otherwise a collection with an image per tile.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tileset {
    pub name: String,
    pub class: String,
    pub tile_size: PixelSize,
    pub spacing: i32,
    pub margin: i32,
    /// The value in the file. It sets a collection's layout, and is the fallback for a missing sheet.
    pub declared_columns: u32,
    /// Used only while the sheet's size is unknown.
    pub declared_tile_count: u32,
    pub background: Option<Color>,
    pub alignment: Alignment,
    pub render_size: RenderSize,
    pub fill_mode: FillMode,
    pub offset: PixelDelta,
    pub overlay_grid: Option<OverlayGrid>,
    pub transformations: Transformations,
    pub export: Option<ExportTarget>,
    pub properties: Properties,
    pub image: Option<Image>,
    /// In a sheet, only the tiles with non-default data.
    pub tiles: BTreeMap<TileId, Tile>,
    pub tile_order: TileOrder,
    pub wang_sets: Vec<WangSet>,
}

impl Tileset {
    pub fn is_collection(&self) -> bool {
        self.image.is_none()
    }

    /// Columns and rows of a sheet whose size is known.
    fn sheet_grid(&self) -> Option<(u32, u32)> {
        let size = self.image.as_ref().map(|image| image.size).filter(|size| !size.is_empty())?;
        let count_tiles = |length: i32, tile_side: i32| {
            let count = (length - self.margin + self.spacing).checked_div(tile_side + self.spacing);
            count.unwrap_or(0).max(0) as u32
        };
        Some((count_tiles(size.width, self.tile_size.width), count_tiles(size.height, self.tile_size.height)))
    }

    pub fn columns(&self) -> u32 {
        self.sheet_grid().map_or(self.declared_columns, |(columns, _)| columns)
    }

    pub fn tile_count(&self) -> u32 {
        match self.sheet_grid() {
            Some((columns, rows)) => columns.saturating_mul(rows),
            None if self.is_collection() => self.tiles.len() as u32,
            None => self.declared_tile_count,
        }
    }

    /// One more than the highest tile id.
    pub fn id_span(&self) -> u32 {
        let entry_span = self.tiles.keys().next_back().map_or(0, |id| id.0.saturating_add(1));
        entry_span.max(self.tile_count())
    }

    /// In id order. `display_ids` has the palette's order.
    pub fn tile_ids(&self) -> Vec<TileId> {
        if self.is_collection() {
            self.tiles.keys().copied().collect()
        } else {
            (0..self.tile_count()).map(TileId).collect()
        }
    }

    pub fn tile(&self, id: TileId) -> Option<&Tile> {
        self.tiles.get(&id)
    }

    /// Edits a tile. In a sheet, its entry is removed if it then equals the default.
    pub fn edit_tile(&mut self, id: TileId, edit: impl FnOnce(&mut Tile)) {
        let tile = self.tiles.entry(id).or_default();
        let was_animated = !tile.animation.is_empty();
        edit(tile);
        if was_animated && tile.animation.is_empty() {
            tile.remove_legacy_animation();
        }
        if *tile == Tile::default() && self.image.is_some() {
            self.tiles.remove(&id);
        }
    }

    /// The source image of the tile `id`, and the tile's rectangle in it.
    pub fn tile_image(&self, id: TileId) -> Option<(&Image, PixelRect)> {
        if let Some((tile, image)) = self.tile(id).and_then(|tile| Some((tile, tile.image.as_ref()?))) {
            return Some((image, tile.sub_rect.unwrap_or(PixelRect::from_size(image.size))));
        }
        let (columns, rows) = self.sheet_grid()?;
        let (row, column) = (id.0.checked_div(columns).filter(|row| *row < rows)?, id.0 % columns);
        let origin = PixelPos::new(
            self.margin + column as i32 * (self.tile_size.width + self.spacing),
            self.margin + row as i32 * (self.tile_size.height + self.spacing),
        );
        Some((self.image.as_ref()?, PixelRect::from_origin_and_size(origin, self.tile_size)))
    }

    pub fn tile_image_size(&self, id: TileId) -> PixelSize {
        self.tile_image(id).map(|(_, rect)| rect.size()).filter(|size| !size.is_empty()).unwrap_or(self.tile_size)
    }

    /// A size that every tile fits in.
    pub fn max_tile_size(&self) -> PixelSize {
        let tiles_with_images = self.tiles.iter().filter(|(_, tile)| tile.image.is_some());
        tiles_with_images.fold(self.tile_size, |largest, (id, _)| largest.max(self.tile_image_size(*id)))
    }

    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.image.iter().chain(self.tiles.values().filter_map(|tile| tile.image.as_ref()))
    }

    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut Image> {
        self.image.iter_mut().chain(self.tiles.values_mut().filter_map(|tile| tile.image.as_mut()))
    }
}
