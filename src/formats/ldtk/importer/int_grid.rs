//! Converts IntGrid values to cells of a generated tileset, in which tile `n` is the value `n + 1`.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Importer, fields::set_text, to_file_error};
use crate::formats::ldtk::{
    fit::Size,
    legacy::{LayerError, ResolvedLayer},
    schema::{IntGridValue, LayerType},
};
use crate::{
    formats::FileError,
    images::{Bitmap, Pixel},
    model::{CellGrid, Color, Flips, PixelDelta, PixelPos, PixelSize, Tile, TileId, Tileset, Value, limits},
};

const COLUMN_COUNT: i32 = 16;
/// For a value that the layer uses but does not define.
const UNDEFINED_COLOR: Color = Color::WHITE;

/// The size that contains every cell with a value. It exceeds the level if the layer has a negative
/// offset, or if its grid does not divide the level.
pub fn measure_int_grid(layer: &ResolvedLayer) -> Result<PixelSize, LayerError> {
    layer.int_grid_values().try_fold(PixelSize::zero(), |size, (index, _)| {
        Ok(size.max(layer.cell_position(index)?.to_vector().to_size() + PixelSize::splat(layer.grid_size)))
    })
}

impl Importer<'_> {
    pub fn add_int_grid_tilesets(&mut self, layers: &[ResolvedLayer]) -> Result<(), FileError> {
        let mut used_values = IndexMap::new();
        for layer in layers.iter().filter(|layer| layer.kind == LayerType::IntGrid) {
            let key = (layer.instance.layer_def_uid, layer.grid_size);
            let (_, values) = used_values.entry(key).or_insert_with(|| (layer, BTreeSet::new()));
            values.extend(layer.int_grid_values().map(|(_, value)| value));
        }
        for (key, (layer, values)) in used_values {
            let tileset = self.create_int_grid_tileset(layer, values)?;
            let tileset = self.append_tileset(tileset)?;
            self.int_grid_tilesets.insert(key, tileset);
        }
        Ok(())
    }

    fn create_int_grid_tileset(
        &mut self,
        layer: &ResolvedLayer,
        mut values: BTreeSet<i32>,
    ) -> Result<Tileset, FileError> {
        let definitions = layer.definition.int_grid_values.iter().zip(1..);
        let definitions: FxHashMap<i32, &IntGridValue> =
            definitions.map(|(definition, number)| (definition.value.unwrap_or(number), definition)).collect();
        values.extend(definitions.keys().filter(|value| **value > 0));
        let groups = layer.definition.int_grid_values_groups.iter().flatten();
        let group_names: FxHashMap<_, _> = groups
            .map(|group| (group.uid, group.identifier.as_deref().map_or_else(|| group.uid.to_string(), String::from)))
            .collect();
        let max_value = values.last().copied().unwrap_or(1);
        let cell_counts = Size::new(max_value.min(COLUMN_COUNT).into(), ((max_value - 1) / COLUMN_COUNT + 1).into());
        let size = self.sprites.reserve_image(cell_counts * f64::from(layer.grid_size), limits::MAX_IMAGE_SIDE);
        let size = size.map_err(|error| {
            let (name, grid_size) = (layer.name, layer.grid_size);
            self.context.invalid_error(format!(
                "layer {name:?} has values up to {max_value} and grid size {grid_size}: {error}"
            ))
        })?;
        let tile_size = PixelSize::splat(layer.grid_size);
        let (mut sheet, mut tileset) =
            (Bitmap::new(size), Tileset { name: layer.name.into(), tile_size, ..Tileset::default() });
        for value in values {
            let (id, definition) = (value - 1, definitions.get(&value));
            let color = definition.and_then(|definition| definition.color.parse().ok()).unwrap_or(UNDEFINED_COLOR);
            let (pixel, corner) = (Pixel::from(color), PixelPos::new(id % COLUMN_COUNT, id / COLUMN_COUNT));
            sheet.paste(&Bitmap::from_fn(tile_size, |_| pixel), corner * layer.grid_size);
            let class = definition.and_then(|definition| definition.identifier.clone()).unwrap_or_default();
            let mut tile = Tile { class, ..Tile::default() };
            tile.properties.set("value", Value::Int(value.into()));
            let group_name = definition.and_then(|definition| group_names.get(&definition.group_uid?));
            set_text(&mut tile.properties, "ldtk.group", group_name.map(String::as_str));
            tileset.tiles.insert(TileId(id as u32), tile);
        }
        Ok(Tileset { image: Some(self.embed_image(sheet)?), ..tileset })
    }

    /// `origin` is the level's position on the map.
    pub fn import_int_grid(&mut self, layer: &ResolvedLayer, origin: PixelDelta) -> Result<CellGrid, FileError> {
        let mut cells = CellGrid::default();
        let tileset = &self.int_grid_tilesets[&(layer.instance.layer_def_uid, layer.grid_size)];
        for (index, value) in layer.int_grid_values() {
            let corner = layer.cell_position(index).map_err(|error| to_file_error(self.context, error))?;
            cells.set(self.find_cell(layer, corner + origin), tileset.cell(TileId(value as u32 - 1), Flips::NONE));
            self.imported_tile_count += 1;
        }
        Ok(cells)
    }
}
