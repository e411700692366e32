//! Reads a level database as a map.

use std::sync::Arc;

use base64::Engine;
use rusqlite::Connection;

use super::{
    BLOB_PREFIX, COLUMN_PREFIX, ENEMY_FIELDS, LEVEL_FIELDS, SIZE_IN_PIXELS, SPRITE_NAME, SPRITES, background,
    database::{self, BACKGROUND_COLUMN, LEVEL, PLACEMENT, Row, SPRITE, Schema, Sql, StoredRow, Tables},
    file, stored_map,
};
use crate::{
    formats::{Cause, FileError, ReadContext},
    images::{self, ImageError},
    model::{
        Flips, Gid, Grid, Image, ImageSource, LayerKind, Map, MapTileset, Object, ObjectId, ObjectLayer, ObjectPos,
        PixelSize, Properties, Shape, Tile, TileId, TileLayer, Tileset, Value, ValueKind, limits,
    },
};

/// Returns the map, whether it came from the `tilewright` table, and a list of the database's other content.
pub fn read_level(bytes: &[u8], context: &ReadContext) -> Result<(Map, bool, Vec<String>), FileError> {
    let syntax_error = |location: &str, error: rusqlite::Error| {
        FileError::new(context.path, Cause::Syntax { language: "SQLite", detail: format!("{error}, in {location}") })
    };
    let schema_error = |error| syntax_error(&format!("its list of tables (the file has {} bytes)", bytes.len()), error);
    let connection = file::open_in_memory(bytes).map_err(schema_error)?;
    let schema_objects = database::list_schema_objects(&connection).map_err(schema_error)?;
    let tables =
        Tables::read(&connection).map_err(|error| syntax_error("table level, sprite or levelsprite", error))?;

    let is_level_table = |name: &str| {
        [LEVEL.name, SPRITE.name, PLACEMENT.name, stored_map::TABLE]
            .iter()
            .any(|table| table.eq_ignore_ascii_case(name))
    };
    let other_objects =
        schema_objects.iter().filter(|(_, name)| !is_level_table(name)).map(|(kind, name)| format!("{kind} {name:?}"));
    let other_levels = tables
        .other_levels
        .iter()
        .map(|row| format!("the further level {:?}", row.get_text("level_name").unwrap_or_default()));
    let unsupported_content = other_objects.chain(other_levels).collect();

    let entries = stored_map::read_entries(&connection).transpose();
    match entries.map(|entries| stored_map::load_map(entries?, &connection, &tables, context.path)) {
        Some(Ok(map)) => return Ok((map, true, unsupported_content)),
        Some(Err(error)) => {
            context.warn_invalid(format!("the layers in table {} are not used: {error}", stored_map::TABLE))
        }
        None => {}
    }
    Ok((read_game_tables(&connection, &tables, context)?, false, unsupported_content))
}

fn read_game_tables(connection: &Connection, tables: &Tables, context: &ReadContext) -> Result<Map, FileError> {
    let level =
        &tables.level.rows.first().ok_or_else(|| context.invalid_error("it has no row in a table named level"))?.row;
    let background = level
        .get_blob(BACKGROUND_COLUMN)
        .and_then(|_| tables.level.read_background(connection, |bytes| bytes.into()).ok());
    let mut map = read_background_map(level, background, context)?;
    let first_gid = Gid(1 + map.tilesets.iter().map(|map_tileset| map_tileset.tileset.id_span()).sum::<u32>());
    let sprites = MapTileset::new(first_gid, None, Arc::new(read_sprite_tileset(&tables.sprites.rows, context)));
    let objects =
        tables.placements.rows.iter().map(|stored_row| Arc::new(read_object(stored_row, &sprites, context))).collect();
    let layer = map.create_layer(SPRITES, LayerKind::Objects(ObjectLayer { objects, ..ObjectLayer::default() }));
    map.layers.push(Arc::new(layer));
    map.tilesets.extend((!sprites.tileset.tiles.is_empty()).then_some(sprites));
    map.next_object_id = ObjectId(tables.max_placement_id + 1);
    Ok(map)
}

fn read_background_map(level: &Row, background: Option<Arc<[u8]>>, context: &ReadContext) -> Result<Map, FileError> {
    let read_tile_side = |column: &str| {
        let missing_error =
            || context.invalid_error(format!("level.{column}, the tile size, is missing or not an integer"));
        context.check_positive(
            &format!("level.{column}"),
            level.get_integer(column).ok_or_else(missing_error)?,
            limits::MAX_TILE_SIDE,
        )
    };
    let tile_size = PixelSize::new(read_tile_side("title_width")?, read_tile_side("title_height")?);
    let image_error = |error: ImageError| {
        context.invalid_error(format!("level.level_background is not an image that can be used: {error}"))
    };
    let bytes =
        background.ok_or_else(|| context.invalid_error("level.level_background is missing, or is not an image"))?;
    let bitmap = images::decode(&ImageSource::Embedded(bytes), None).map_err(image_error)?;
    let (pixels, tile) = (bitmap.size().cast::<u64>(), tile_size.cast::<u64>());
    let size =
        context.check_map_size(pixels.width.div_ceil(tile.width) as i64, pixels.height.div_ceil(tile.height) as i64)?;
    ImageError::check_size(size.width as u64 * tile.width, size.height as u64 * tile.height).map_err(image_error)?;
    if pixels.width % tile.width != 0 || pixels.height % tile.height != 0 {
        context.warn_invalid("the background is not a whole number of tiles; its edge tiles are padded with black");
    }

    let mut map = Map::new(Grid::orthogonal(size, tile_size));
    map.properties = read_properties(level, &LEVEL, &LEVEL_FIELDS);
    let declared_size = level.get_integer("map_width").zip(level.get_integer("map_height"));
    if declared_size != Some(size.to_i64().to_tuple()) {
        if declared_size == Some(bitmap.size().to_i64().to_tuple()) {
            map.properties.set(SIZE_IN_PIXELS, Value::Bool(true));
        } else {
            context.warn_invalid(
                "map_width and map_height match the background neither in tiles nor in pixels; the background's size is used",
            );
        }
    }
    let (tileset, cells) = background::slice_into_tiles(&bitmap, size, tile_size).map_err(image_error)?;
    map.tilesets.push(MapTileset::new(Gid(1), None, Arc::new(tileset)));
    let layer = map.create_layer(background::NAME, LayerKind::Tiles(TileLayer { size, cells, ..TileLayer::default() }));
    map.layers.push(Arc::new(layer));
    Ok(map)
}

/// The `fields` of `row`, and its columns that are not in `schema`.
fn read_properties(row: &Row, schema: &Schema, fields: &[(&str, ValueKind)]) -> Properties {
    let mut properties = Properties::default();
    for (name, kind) in fields {
        let number = match kind {
            ValueKind::Int => row.get_integer(name).map(Value::Int),
            ValueKind::Float => row.get_float(name).map(Value::Float),
            _ => None,
        };
        number
            .or_else(|| row.get_text(name).map(Value::String))
            .into_iter()
            .for_each(|value| properties.set(name, value));
    }
    for (name, value) in row.0.iter().filter(|(name, _)| schema.declared_type(name).is_none()) {
        let (prefix, value) = match value {
            Sql::Integer(number) => (COLUMN_PREFIX, Value::Int(*number)),
            Sql::Real(number) if number.is_finite() => (COLUMN_PREFIX, Value::Float(*number)),
            Sql::Blob(bytes) => (BLOB_PREFIX, Value::String(base64::engine::general_purpose::STANDARD.encode(bytes))),
            _ => (COLUMN_PREFIX, Value::String(row.get_text(name).unwrap_or_default())),
        };
        properties.set(&format!("{prefix}{name}"), value);
    }
    properties
}

fn read_sprite_tileset(rows: &[StoredRow], context: &ReadContext) -> Tileset {
    let mut tileset = Tileset { name: SPRITES.into(), tile_size: PixelSize::splat(1), ..Tileset::default() };
    for StoredRow { id: sprite_id, row, .. } in rows {
        let source = ImageSource::Embedded(row.get_blob("sprite_image").unwrap_or_default().into());
        let size = images::probe_size(&source);
        let size = size.inspect_err(|error| {
            context.warn_invalid(format!("the sprite_image of sprite {sprite_id} cannot be used: {error}"))
        });
        let image = size.ok().map(|size| Image { source, color_key: None, size });
        let properties = read_properties(row, &SPRITE, &[(SPRITE_NAME, ValueKind::String)]);
        tileset.tiles.insert(TileId(*sprite_id), Tile { image, properties, ..Tile::default() });
    }
    Tileset { tile_size: tileset.max_tile_size(), ..tileset }
}

fn read_object(
    StoredRow { id: object_id, row, .. }: &StoredRow,
    sprites: &MapTileset,
    context: &ReadContext,
) -> Object {
    let sprite_id = row.get_integer("sprite_id");
    let id = sprite_id.and_then(|id| u32::try_from(id).ok()).map(TileId);
    let sprite = id.and_then(|id| Some((id, sprites.tileset.tile_image(id)?.1.size().to_f64().cast_unit())));
    match (sprite, sprite_id) {
        (Some(_), _) => {}
        (None, Some(id)) => {
            context.warn_invalid(format!("object {object_id} is shown as a point, because sprite {id} is missing"))
        }
        (None, None) => context.warn_invalid(format!("object {object_id} has no sprite, and is shown as a point")),
    }
    let (x, y) = (row.get_float("x"), row.get_float("y"));
    if x.is_none() || y.is_none() {
        context.warn_invalid(format!("object {object_id} has no position"));
    }
    let size = sprite.map(|(_, size)| size);
    Object {
        id: ObjectId(*object_id),
        name: row.get_text("name"),
        class: row.get_text("kind"),
        position: ObjectPos::new(x.unwrap_or(0.0), y.unwrap_or(0.0) + size.map_or(0.0, |size| size.height)),
        cell: sprite.map(|(id, _)| sprites.cell(id, Flips::NONE)),
        size,
        shape: sprite.is_none().then_some(Shape::Point),
        properties: read_properties(row, &PLACEMENT, &ENEMY_FIELDS),
        ..Object::default()
    }
}
