//! Converts a map to a Map3 document, and lists the losses.

use std::{collections::BTreeSet, path::Path};

use rustc_hash::FxHashMap;

use super::{Chip, Columns, Document, EXTRA_PREFIX, FIELDS, MAX_LAYERS, RADIX, collision};
use crate::formats::error::Rejection;
use crate::{
    formats::{
        Companions,
        export::{
            DocumentPart, Feature, FlatMap, MAX_TOKEN_CELLS, check_cell_count, file_stem, list_map_losses,
            ok_if_no_errors,
        },
        parent_directory,
    },
    model::{Cell, Flips, Layer, Map, MapTileset, TileLayer, Tileset, Value},
};

fn is_chipset(tileset: &Tileset) -> bool {
    !tileset.is_collection() && !collision::has_collision_property(&tileset.properties)
}

/// The field name and JSON text that a map property represents.
fn parse_extra_field<'a>(name: &'a str, value: &'a Value) -> Option<(&'a str, &'a str)> {
    let field = name.strip_prefix(EXTRA_PREFIX).filter(|field| !FIELDS.contains(field))?;
    let Value::String(text) = value else { return None };
    serde_json::from_str::<serde::de::IgnoredAny>(text).ok().map(|_| (field, text.as_str()))
}

fn visual_layers(map: &Map) -> impl Iterator<Item = (&Layer, &TileLayer)> {
    let collision = collision::find_layer(map).map(|layer| layer.key);
    map.all_layers()
        .filter(move |layer| Some(layer.key) != collision)
        .filter_map(|layer| Some((&**layer, layer.tiles()?)))
}

/// Why a cell has no Map3 representation.
#[derive(Debug, thiserror::Error)]
enum CellError {
    #[error("layer {0:?} has tiles of no tileset")]
    NoTileset(String),
    #[error("layer {0:?} has flipped tiles")]
    Flipped(String),
    #[error("layer {0:?} has collision tiles, but is not the collision layer")]
    CollisionTile(String),
    #[error("tileset {0:?} is missing")]
    MissingTileset(String),
    #[error("tileset {0:?} is a collection of images")]
    Collection(String),
    #[error("tileset {0:?} has a margin or spacing")]
    Padding(String),
    #[error("tileset {0:?} has a tile size that differs from the map's")]
    TileSize(String),
    #[error("tileset {tileset:?} has tile {id} in use, which is past column or row {}", RADIX - 1)]
    OutOfRange { tileset: String, id: u32 },
    #[error("tileset {tileset:?} has no tile {id}, which layer {layer:?} uses")]
    UnknownTile { tileset: String, id: u32, layer: String },
}

fn convert_cell(map: &Map, chipsets: &[&MapTileset], layer: &Layer, cell: Cell) -> Result<Chip, CellError> {
    let tile = map.tile(cell).ok_or_else(|| CellError::NoTileset(layer.name.clone()))?;
    let tileset = &tile.map_tileset.tileset;
    let index = chipsets.iter().position(|map_tileset| map_tileset.key == tile.map_tileset.key);
    let (x, y) = (tile.id.0.checked_rem(tileset.columns()), tile.id.0.checked_div(tileset.columns()));
    match (index, x.zip(y)) {
        _ if tile.flips != Flips::NONE => Err(CellError::Flipped(layer.name.clone())),
        _ if tile.map_tileset.is_missing => Err(CellError::MissingTileset(tileset.name.clone())),
        _ if tileset.is_collection() => Err(CellError::Collection(tileset.name.clone())),
        (None, _) => Err(CellError::CollisionTile(layer.name.clone())),
        _ if tileset.margin != 0 || tileset.spacing != 0 => Err(CellError::Padding(tileset.name.clone())),
        _ if tileset.tile_size != map.grid.tile_size => Err(CellError::TileSize(tileset.name.clone())),
        (Some(index), Some((x, y))) if tile.id.0 < tileset.tile_count() => match x.max(y) {
            ..RADIX => Ok(Chip { chipset: index as i32, x: x as i32, y: y as i32 }),
            _ => Err(CellError::OutOfRange { tileset: tileset.name.clone(), id: tile.id.0 }),
        },
        _ => Err(CellError::UnknownTile { tileset: tileset.name.clone(), id: tile.id.0, layer: layer.name.clone() }),
    }
}

fn collect_columns<T>(flat: &FlatMap, tiles: &TileLayer, convert: impl Fn(Cell) -> T) -> Columns<T> {
    let (cells, width) = (flat.cells(tiles), flat.area.width() as usize);
    (0..width).map(|x| cells[x..].iter().step_by(width).map(|cell| convert(*cell)).collect()).collect()
}

fn collision_id(map: &Map, cell: Cell) -> i32 {
    match map.tile(cell) {
        Some(tile) if collision::has_collision_property(&tile.map_tileset.tileset.properties) => {
            tile.id.0.min(RADIX - 1) as i32
        }
        _ => i32::from(!cell.is_empty()),
    }
}

pub fn build_document(map: &Map, path: &Path, companions: &mut Companions) -> Result<Document, Rejection> {
    let mut errors = Vec::new();
    let flat = FlatMap::new(map, &mut errors)?;
    flat.require_square_grid(&mut errors);
    let chipsets: Vec<_> = map.tilesets.iter().filter(|map_tileset| is_chipset(&map_tileset.tileset)).collect();
    let counts =
        [("tile layers", visual_layers(map).count(), MAX_LAYERS), ("chipsets", chipsets.len(), RADIX as usize)];
    for (name, count, limit) in counts.into_iter().filter(|(_, count, limit)| count > limit) {
        errors.push(format!("the map has {count} {name}, and the Map3 limit is {limit}"));
    }
    let grid_count = visual_layers(map).count() + 1;
    errors.extend(
        check_cell_count(std::iter::repeat_n(flat.area, grid_count), MAX_TOKEN_CELLS)
            .err()
            .map(|error| error.to_string()),
    );
    let (mut chips, mut cell_errors) = (FxHashMap::default(), BTreeSet::new());
    for (layer, tiles) in visual_layers(map) {
        for cell in flat.distinct_cells(tiles) {
            match convert_cell(map, &chipsets, layer, cell) {
                Ok(chip) => _ = chips.insert(cell, chip),
                Err(reason) => _ = cell_errors.insert(reason.to_string()),
            }
        }
    }
    errors.extend(cell_errors);
    ok_if_no_errors((), errors)?;

    let images = chipsets
        .iter()
        .filter_map(|map_tileset| Some((&map_tileset.tileset.name, map_tileset.tileset.image.as_ref()?)));
    let empty_layer = TileLayer::default();
    let collision = collision::find_layer(map).and_then(Layer::tiles).unwrap_or(&empty_layer);
    let extra = map.properties.iter().filter_map(|(name, typed_value)| parse_extra_field(name, &typed_value.value));
    Ok(Document {
        width: flat.area.width().into(),
        height: flat.area.height().into(),
        tile_size: map.grid.tile_size.width.into(),
        chipsets: images
            .map(|(name, image)| {
                companions.get_or_add_image_file(name, image).to_raw_path(parent_directory(path)).into()
            })
            .collect(),
        layers: visual_layers(map)
            .map(|(_, tiles)| collect_columns(&flat, tiles, |cell| chips.get(&cell).copied()))
            .collect(),
        collision: Some(collect_columns(&flat, collision, |cell| collision_id(map, cell))),
        extra: extra.map(|(field, text)| (field.to_owned(), text.to_owned())).collect(),
    })
}

pub fn list_losses(map: &Map) -> Vec<String> {
    let collision = collision::find_layer(map);
    let is_collision = |layer: &Layer| collision.is_some_and(|collision_layer| collision_layer.key == layer.key);
    let mut losses = list_map_losses(map, &|part, feature| match (part, feature) {
        (DocumentPart::Map, Feature::Property(name, typed_value)) => {
            parse_extra_field(name, &typed_value.value).is_some()
        }
        (DocumentPart::Layer(layer), Feature::Itself) => layer.tiles().is_some(),
        // The visibility of the collision layer is view state, not map data.
        (DocumentPart::Layer(layer), Feature::Hidden) => is_collision(layer),
        (DocumentPart::Layer(layer), Feature::Name) => {
            let index = visual_layers(map).position(|(candidate, _)| candidate.key == layer.key);
            index.is_none_or(|index| layer.name == format!("Layer {index}"))
        }
        (DocumentPart::Tileset(tileset), _) if collision::has_collision_property(&tileset.properties) => true,
        (DocumentPart::Tileset(tileset), Feature::Itself) => is_chipset(tileset),
        (DocumentPart::Tileset(tileset), Feature::Name) => tileset
            .image
            .as_ref()
            .and_then(|image| image.file())
            .is_some_and(|file| file_stem(file.path()) == tileset.name),
        (_, Feature::Property(name, _)) => name == collision::PROPERTY,
        _ => false,
    });
    let cells = collision.and_then(Layer::tiles).into_iter().flat_map(|tiles| tiles.cells.tiles());
    if { cells }.any(|(_, cell)| {
        map.tile(cell).is_none_or(|tile| !collision::has_collision_property(&tile.map_tileset.tileset.properties))
    }) {
        let name = collision.map_or("", |layer| &layer.name);
        losses.push(format!("layer {name:?}: the look of its tiles, which become collision id 1"));
    }
    losses
}
