//! Converts a project's tilesets, and finds the map's tile for each of LDtk's.

use std::{collections::BTreeMap, sync::Arc};

use euclid::vec2;
use rustc_hash::FxHashMap;

use super::{Importer, fields::set_text};
use crate::formats::ldtk::{
    legacy::{ResolvedLayer, ResolvedTile},
    project::locate_file,
    scalars::MAX_COORDINATE,
    schema::TilesetDefinition,
};
use crate::{
    formats::FileError,
    model::{
        Cell, Flips, Gid, Image, ImageSource, MapTileset, PixelDelta, PixelPos, PixelRect, PixelSize, Properties, Tile,
        TileId, Tileset, TypedValue, Value,
    },
};

/// Column and row.
type TileCoordinates = (u32, u32);

pub struct ImportedTileset<'a> {
    pub definition: &'a TilesetDefinition,
    pub image: Image,
    sheet: MapTileset,
    column_count: u32,
    row_count: u32,
}

/// The map's tile for one of LDtk's.
pub struct TileImage {
    pub cell: Cell,
    /// The part of LDtk's square tile that is inside the tileset's image, after flipping.
    pub rect: PixelRect,
    /// The drawing offset of the map's tileset.
    pub tileset_offset: PixelDelta,
}

impl TilesetDefinition {
    fn stride(&self) -> u32 {
        (self.tile_grid_size.0 + self.spacing.0) as u32
    }

    /// LDtk's ids include a last column that the image's edge crops.
    pub fn tile_coordinates(&self, id: u32) -> TileCoordinates {
        let computed = || ((self.px_wid.0 - 2 * self.padding.0).max(0) as u32).div_ceil(self.stride());
        let column_count = self.column_count.map_or_else(computed, |count| count.0 as u32).max(1);
        (id % column_count, id / column_count)
    }

    /// `None` if the tile is beyond any image.
    pub fn tile_rect(&self, (column, row): TileCoordinates) -> Option<PixelRect> {
        let to_pixels = |index: u32| {
            let pixels = index.checked_mul(self.stride()).filter(|pixels| *pixels <= MAX_COORDINATE as u32)?;
            Some(self.padding.0 + pixels as i32)
        };
        let corner = PixelPos::new(to_pixels(column)?, to_pixels(row)?);
        Some(PixelRect::from_origin_and_size(corner, PixelSize::splat(self.tile_grid_size.0)))
    }

    /// LDtk's formula for the column count has changed, so an id takes precedence over the source
    /// position only if the file states that count.
    fn find_coordinates(&self, tile: &ResolvedTile) -> Option<TileCoordinates> {
        let to_index = |pixels: i32| Some(u32::try_from(pixels - self.padding.0).ok()? / self.stride());
        let from_source = || tile.source.and_then(|source| to_index(source.x).zip(to_index(source.y)));
        let from_id = || tile.id.map(|id| self.tile_coordinates(id));
        if self.column_count.is_some() { from_id().or_else(from_source) } else { from_source().or_else(from_id) }
    }

    fn collect_tile_properties(&self) -> impl Iterator<Item = (TileCoordinates, Properties)> {
        let data = self.custom_data.iter().map(|data| (data.tile_id, "ldtk.data", Value::String(data.data.clone())));
        let tags = self.enum_tags.iter();
        let tags = tags.flat_map(|tag| tag.tile_ids.iter().map(|id| (*id, &*tag.enum_value_id, Value::Bool(true))));
        let mut by_tile = BTreeMap::<u32, BTreeMap<String, TypedValue>>::new();
        for (id, name, value) in data.chain(tags) {
            by_tile.entry(id).or_default().insert(name.into(), value.into());
        }
        by_tile.into_iter().map(|(id, properties)| (self.tile_coordinates(id), properties.into_iter().collect()))
    }
}

impl ImportedTileset<'_> {
    /// `None` unless the whole tile is inside the image.
    fn find_sheet_id(&self, (column, row): TileCoordinates) -> Option<TileId> {
        (column < self.column_count && row < self.row_count).then(|| TileId(row * self.column_count + column))
    }
}

impl ResolvedLayer<'_> {
    /// The position of a tile of `tile_size` in its cell. A flip mirrors the pivot.
    pub fn compute_pivot_offset(&self, tile_size: i32, flips: Flips) -> PixelDelta {
        let to_pixels = |pivot: f64, is_flipped: bool| {
            let pivot = pivot.clamp(0.0, 1.0);
            (f64::from(self.grid_size - tile_size) * if is_flipped { 1.0 - pivot } else { pivot }).floor() as i32
        };
        vec2(
            to_pixels(self.definition.tile_pivot_x, flips.contains(Flips::HORIZONTAL)),
            to_pixels(self.definition.tile_pivot_y, flips.contains(Flips::VERTICAL)),
        )
    }
}

impl<'a> Importer<'a> {
    fn next_gid(&self) -> u32 {
        self.map.tilesets.last().map_or(1, |last| last.first_gid.0 + last.tileset.id_span().max(1))
    }

    pub fn append_tileset(&mut self, tileset: Tileset) -> Result<MapTileset, FileError> {
        let first_gid = self.next_gid();
        if first_gid.saturating_add(tileset.id_span()) > Gid::MAX.0 {
            let subject = format!("the number of tiles, with tileset {:?},", tileset.name);
            return Err(self.context.limit_error(subject, Gid::MAX.0.into()));
        }
        let map_tileset = MapTileset::new(Gid(first_gid), None, Arc::new(tileset));
        self.map.tilesets.push(map_tileset.clone());
        Ok(map_tileset)
    }

    /// Adds every tileset but the sprites. One without an image file is added only if a layer has its tiles.
    pub fn add_tilesets(&mut self, layers: &[ResolvedLayer]) -> Result<(), FileError> {
        let tile_layers = layers.iter().rev().filter(|layer| layer.has_tiles());
        let first_layers: FxHashMap<_, _> = tile_layers.filter_map(|layer| Some((layer.tileset_uid?, layer))).collect();
        for definition in &self.loaded.project.defs.tilesets {
            let first_layer = first_layers.get(&definition.uid).copied();
            if definition.rel_path.is_some() || first_layer.is_some() {
                self.add_sheet(definition, first_layer)?;
            } else if definition.collect_tile_properties().next().is_some() {
                let name = &*definition.identifier;
                self.add_warning(format!("tileset {name:?} has no image file; its tile data is not imported"));
            }
        }
        self.add_int_grid_tilesets(layers)?;
        self.sprites.first_gid = self.next_gid();
        Ok(())
    }

    /// The tileset's drawing offset is that of `first_layer`, which therefore needs no layer offset.
    fn add_sheet(
        &mut self,
        definition: &'a TilesetDefinition,
        first_layer: Option<&ResolvedLayer>,
    ) -> Result<(), FileError> {
        // LDtk's built-in icons are not in the project, so they become a missing file.
        let (name, tile_size) = (&*definition.identifier, definition.tile_grid_size.0);
        let path = definition.rel_path.as_deref().map_or_else(|| format!("{name}.png"), String::from);
        let source = ImageSource::File(locate_file(&path, &self.loaded.directory, self.context));
        let image = self.context.load_image(source, None, PixelSize::new(definition.px_wid.0, definition.px_hei.0));
        let mut tileset = Tileset {
            name: name.into(),
            tile_size: PixelSize::splat(tile_size),
            spacing: definition.spacing.0,
            margin: definition.padding.0,
            offset: first_layer.map_or_else(PixelDelta::zero, |layer| {
                layer.compute_pivot_offset(tile_size, Flips::NONE) + vec2(0, tile_size - layer.grid_size)
            }),
            image: Some(image.clone()),
            ..Tileset::default()
        };
        tileset.properties.set("ldtk.uid", Value::Int(definition.uid));
        set_text(&mut tileset.properties, "ldtk.tags", Some(&definition.tags.0));
        let column_count = tileset.columns();
        let row_count = tileset.tile_count().checked_div(column_count).unwrap_or(0);
        let sheet = MapTileset::new(Gid(self.next_gid()), None, Arc::default());
        let mut imported = ImportedTileset { definition, image, sheet, column_count, row_count };
        for (coordinates, properties) in definition.collect_tile_properties() {
            if let Some(id) = imported.find_sheet_id(coordinates) {
                tileset.tiles.insert(id, Tile { properties, ..Tile::default() });
            } else if let Some((index, _)) = self.add_cropped_tile(&imported, coordinates) {
                self.sprites.tile_mut(index).properties = properties;
            } else {
                self.add_warning(format!("tileset {name:?} has data for tiles outside its image; it is not imported"));
            }
        }
        imported.sheet = self.append_tileset(tileset)?;
        self.tilesets.insert(definition.uid, Arc::new(imported));
        Ok(())
    }

    /// The sprite index and size of a tile that the image's edge crops. `None` if nothing remains.
    fn add_cropped_tile(
        &mut self,
        tileset: &ImportedTileset,
        coordinates: TileCoordinates,
    ) -> Option<(usize, PixelSize)> {
        let rect =
            tileset.definition.tile_rect(coordinates)?.intersection(&PixelRect::from_size(tileset.image.size))?;
        Some((self.sprites.add_rect(&tileset.image, rect), rect.size()))
    }

    /// `None` for a tile outside the tileset's image.
    pub fn find_tile_image(&mut self, tileset: &ImportedTileset, tile: &ResolvedTile) -> Option<TileImage> {
        let (coordinates, sheet) = (tileset.definition.find_coordinates(tile)?, &tileset.sheet);
        if let Some(id) = tileset.find_sheet_id(coordinates) {
            let rect = PixelRect::from_size(sheet.tileset.tile_size);
            return Some(TileImage { cell: sheet.cell(id, tile.flips), rect, tileset_offset: sheet.tileset.offset });
        }
        let (index, size) = self.add_cropped_tile(tileset, coordinates)?;
        let cropped = sheet.tileset.tile_size - size;
        let corner = PixelPos::new(
            if tile.flips.contains(Flips::HORIZONTAL) { cropped.width } else { 0 },
            if tile.flips.contains(Flips::VERTICAL) { cropped.height } else { 0 },
        );
        Some(TileImage {
            cell: self.sprites.to_cell(index, tile.flips),
            rect: PixelRect::from_origin_and_size(corner, size),
            tileset_offset: PixelDelta::zero(),
        })
    }
}
