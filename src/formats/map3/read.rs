//! Reads a Map3 file as a map.

use std::sync::Arc;

use super::{Chip, Columns, Document, EXTRA_PREFIX, FIELDS, MAX_LAYERS, RADIX, VERSION, collision, serialize};
use crate::{
    formats::{
        Cause, FileError, ReadContext,
        export::{convert_json_error, file_stem},
    },
    model::{
        Cell, CellGrid, CellPos, CellSize, Flips, Gid, Grid, ImageSource, Layer, LayerKind, Map, MapTileset, TileId,
        TileLayer, Tileset, Value,
    },
};

/// Parsed first, since the rest of a compressed file or another version has a different structure.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a Map3 object")]
struct Header {
    format: i64,
    is_compressed: bool,
}

pub fn read_map(text: &str, context: &ReadContext) -> Result<Map, FileError> {
    let syntax_error = |error| convert_json_error(context.path, &error);
    let header: Header = serde_json::from_str(text).map_err(syntax_error)?;
    if header.format != VERSION {
        return Err(
            context.invalid_error(format!("format is {}, but only format {VERSION} is supported", header.format))
        );
    }
    if header.is_compressed {
        return Err(context.invalid_error("isCompressed is true, and compressed Map3 is not supported"));
    }
    let document: Document = serde_json::from_str(text).map_err(syntax_error)?;
    let limits = [("layers", document.layers.len(), MAX_LAYERS), ("chipsets", document.chipsets.len(), RADIX as usize)];
    if let Some((name, count, limit)) = limits.into_iter().find(|(_, count, limit)| count > limit) {
        return Err(context.limit_error(format!("the number of {name}, {count},"), limit as u64));
    }
    let size = context.check_map_size(document.width, document.height)?;
    let tile_size = context.check_square_tile_size("tileSize", document.tile_size)?;
    let mut map = Map::new(Grid::orthogonal(size, tile_size));
    for (name, value) in serialize::parse_fields(text).iter().filter(|(name, _)| !FIELDS.contains(&&**name)) {
        map.properties.set(&format!("{EXTRA_PREFIX}{name}"), Value::String((*value).to_owned()));
    }

    for raw_path in &document.chipsets {
        let file = context.resolve_reference(raw_path);
        let name = file_stem(file.path());
        let image = context.load_image(ImageSource::File(file), None, tile_size * RADIX as i32);
        add_tileset(&mut map, Tileset { name, tile_size, image: Some(image), ..Tileset::default() }, context)?;
    }
    for (index, columns) in document.layers.iter().enumerate() {
        let cells = read_grid(columns, size, &format!("layers[{index}]"), context, |chip, json_path| {
            chip.map_or(Ok(Cell::EMPTY), |chip| read_cell(&map.tilesets, chip, json_path, context))
        })?;
        let layer = new_tile_layer(&mut map, &format!("Layer {index}"), cells);
        map.layers.push(Arc::new(layer));
    }

    let collision_tileset =
        collision::generate_tileset(tile_size).map_err(|error| FileError::new(context.path, Cause::Image(error)))?;
    let collision_tileset = add_tileset(&mut map, collision_tileset, context)?;
    let cells = document.collision.as_ref().map(|columns| {
        read_grid(columns, size, "collision", context, |id, json_path| match check_digit(*id, json_path, context)? {
            0 => Ok(Cell::EMPTY),
            id => Ok(collision_tileset.cell(TileId(id), Flips::NONE)),
        })
    });
    let layer = new_tile_layer(&mut map, collision::NAME, cells.transpose()?.unwrap_or_default());
    map.layers.push(Arc::new(Layer { properties: collision::collision_properties(), ..layer }));
    Ok(map)
}

fn add_tileset(map: &mut Map, tileset: Tileset, context: &ReadContext) -> Result<MapTileset, FileError> {
    let first_gid = map.tilesets.last().map_or(1, |last| last.first_gid.0 + last.tileset.id_span().max(1));
    if first_gid.saturating_add(tileset.id_span()) > Gid::MAX.0 {
        return Err(context.limit_error("the number of tiles in the chipsets".into(), Gid::MAX.0.into()));
    }
    let map_tileset = MapTileset::new(Gid(first_gid), None, Arc::new(tileset));
    map.tilesets.push(map_tileset.clone());
    Ok(map_tileset)
}

fn new_tile_layer(map: &mut Map, name: &str, cells: CellGrid) -> Layer {
    map.create_layer(name, LayerKind::Tiles(TileLayer { size: map.grid.size, cells, ..TileLayer::default() }))
}

/// The JSON path of a value, formatted only when a message needs it.
type LazyJsonPath<'a> = &'a dyn Fn() -> String;

fn read_grid<T>(
    columns: &Columns<T>,
    size: CellSize,
    path: &str,
    context: &ReadContext,
    to_cell: impl Fn(&T, LazyJsonPath) -> Result<Cell, FileError>,
) -> Result<CellGrid, FileError> {
    if columns.len() != size.width as usize {
        return Err(context.invalid_error(format!(
            "{path} has {} columns, but width is {}",
            columns.len(),
            size.width
        )));
    }
    let mut cells = CellGrid::default();
    for (column, x) in columns.iter().zip(0..) {
        if column.len() != size.height as usize {
            return Err(context.invalid_error(format!(
                "{path}[{x}] has {} cells, but height is {}",
                column.len(),
                size.height
            )));
        }
        for (value, y) in column.iter().zip(0..) {
            cells.set(CellPos::new(x, y), to_cell(value, &|| format!("{path}[{x}][{y}]"))?);
        }
    }
    Ok(cells)
}

fn check_digit(number: i32, json_path: LazyJsonPath, context: &ReadContext) -> Result<u32, FileError> {
    let range_error = || {
        context.invalid_error(format!("{} is {number}, but must be from 0 to the limit of {}", json_path(), RADIX - 1))
    };
    u32::try_from(number).ok().filter(|number| *number < RADIX).ok_or_else(range_error)
}

fn read_cell(
    chipsets: &[MapTileset],
    chip: Chip,
    json_path: LazyJsonPath,
    context: &ReadContext,
) -> Result<Cell, FileError> {
    let map_tileset = usize::try_from(chip.chipset).ok().and_then(|index| chipsets.get(index)).ok_or_else(|| {
        context.invalid_error(format!(
            "{}.chipset is {}, but there are {} chipsets",
            json_path(),
            chip.chipset,
            chipsets.len()
        ))
    })?;
    let x = check_digit(chip.x, &|| json_path() + ".x", context)?;
    let y = check_digit(chip.y, &|| json_path() + ".y", context)?;
    let columns = map_tileset.tileset.columns();
    if x >= columns || y * columns + x >= map_tileset.tileset.tile_count() {
        context.warn_invalid(format!(
            "{} is tile {x}, {y}, outside chipset {:?}; it is left empty",
            json_path(),
            map_tileset.tileset.name
        ));
        return Ok(Cell::EMPTY);
    }
    Ok(map_tileset.cell(TileId(y * columns + x), Flips::NONE))
}
