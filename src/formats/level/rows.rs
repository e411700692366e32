//! Converts a map to the rows that the game reads, and lists what those rows omit.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use base64::Engine;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    BLOB_PREFIX, COLUMN_PREFIX, ENEMY_FIELDS, LEVEL_FIELDS, SIZE_IN_PIXELS, SPRITE_NAME, SPRITES,
    background::Background,
    database::{BACKGROUND_COLUMN, LEVEL, PLACEMENT, Row, Rows, SPRITE, Schema, Sql},
};
use crate::formats::error::Rejection;
use crate::{
    formats::{
        FileError, Loss, LossKind,
        export::{DocumentPart, Feature, FlatMap, check_tile_count, file_stem, list_map_losses},
        parent_directory, read_file,
    },
    images::{self, ImageStore},
    model::{
        ImageSource, Map, MapTileset, Object, Placement, Properties, TileId, Tileset, TilesetKey, Value, ValueKind,
    },
};

#[derive(Default)]
pub struct GameRows {
    pub level: Rows,
    pub sprites: Rows,
    pub placements: Rows,
    /// Errors for properties that cannot be converted to their column's type.
    pub property_errors: Vec<String>,
}

struct RowBuilder<'a> {
    flat: FlatMap<'a>,
    directory: &'a Path,
    images: &'a Arc<ImageStore>,
    rows: GameRows,
    sprite_ids: FxHashMap<(TilesetKey, TileId), u32>,
}

/// The map must have no templates.
pub fn build_game_rows(map: &Map, path: &Path, images: &Arc<ImageStore>) -> Result<(GameRows, Background), Rejection> {
    let mut errors = Vec::new();
    let flat = FlatMap::new(map, &mut errors)?;
    let missing_tilesets = map
        .tilesets
        .iter()
        .filter(|map_tileset| map_tileset.is_missing)
        .map(|map_tileset| format!("tileset {:?} is missing", map_tileset.tileset.name));
    let image_errors = map.images().filter_map(|image| {
        let error = images.get(image).err()?;
        Some(format!(
            "the image {}: {error}",
            image.file().map_or("in the map".into(), |file| file.path().display().to_string())
        ))
    });
    errors.extend(missing_tilesets.chain(image_errors.collect::<BTreeSet<_>>()));
    let sprite_tilesets = map.tilesets.iter().filter(|map_tileset| map_tileset.tileset.name == SPRITES);
    errors.extend(
        check_tile_count(sprite_tilesets.map(|map_tileset| &*map_tileset.tileset)).err().map(|error| error.to_string()),
    );
    if !errors.is_empty() {
        return Err(Rejection { reasons: errors });
    }
    let background = Background::new(&flat, images).map_err(Rejection::from_error)?;
    let mut builder = RowBuilder {
        flat,
        directory: parent_directory(path),
        images,
        rows: GameRows::default(),
        sprite_ids: FxHashMap::default(),
    };
    let level_id = builder.add_level_row(path);
    builder.add_sprite_rows().map_err(Rejection::from_error)?;
    builder.add_placement_rows(&level_id);
    Ok((builder.rows, background))
}

fn is_column_property(name: &str, fields: &[(&str, ValueKind)]) -> bool {
    name.starts_with(COLUMN_PREFIX) || name.starts_with(BLOB_PREFIX) || fields.iter().any(|(field, _)| *field == name)
}

/// Why a property cannot be stored in a column.
#[derive(Debug, thiserror::Error)]
enum ColumnError {
    #[error("a column cannot store a class or list value")]
    Composite,
    #[error("column {0} is reserved by the level schema")]
    Reserved(String),
    #[error("it must be base64")]
    NotBase64,
    #[error("it must be a whole number, and is {0:?}")]
    NotInteger(String),
    #[error("expected a number; found {0:?}")]
    NotNumber(String),
}

/// Why the image of a sprite cannot be stored.
#[derive(Debug, thiserror::Error)]
enum SpriteError {
    #[error(transparent)]
    Read(#[from] FileError),
    #[error("tile {id} of tileset {tileset:?}: {error}")]
    Encode { id: u32, tileset: String, error: images::ImageError },
}

impl RowBuilder<'_> {
    fn convert_property(
        &self,
        name: &str,
        value: &Value,
        schema: &Schema,
        fields: &[(&str, ValueKind)],
    ) -> Result<(String, Sql), ColumnError> {
        let text = match value {
            Value::Class(_) | Value::List(_) => return Err(ColumnError::Composite),
            other => other.text(self.directory),
        };
        let parse_as = |kind| Value::parse(kind, &text, &self.directory.into()).filter(|_| !text.trim().is_empty());
        let blob = name.strip_prefix(BLOB_PREFIX);
        let column = blob.or(name.strip_prefix(COLUMN_PREFIX));
        let kind = match column {
            Some(column) if schema.declared_type(column).is_some() => {
                return Err(ColumnError::Reserved(column.to_owned()));
            }
            Some(_) => value.kind(),
            None => fields.iter().find(|(field, _)| *field == name).map(|(_, kind)| *kind).unwrap_or_default(),
        };
        let value = match (kind, parse_as(kind)) {
            _ if blob.is_some() => {
                base64::engine::general_purpose::STANDARD.decode(&text).map_err(|_| ColumnError::NotBase64)?.into()
            }
            (_, Some(Value::Int(number))) => number.into(),
            (_, Some(Value::Float(number))) => number.into(),
            (_, Some(Value::Bool(flag))) => flag.into(),
            (ValueKind::Int, _) => return Err(ColumnError::NotInteger(text)),
            (ValueKind::Float, _) => return Err(ColumnError::NotNumber(text)),
            _ => text.into(),
        };
        Ok((column.unwrap_or(name).to_owned(), value))
    }

    fn add_property_columns(
        &mut self,
        mut row: Row,
        owner_label: &str,
        properties: &Properties,
        schema: &Schema,
        fields: &[(&str, ValueKind)],
    ) -> Row {
        for (name, typed_value) in properties.iter().filter(|(name, _)| is_column_property(name, fields)) {
            match self.convert_property(name, &typed_value.value, schema, fields) {
                Ok((column, value)) => row.set(&column, value),
                Err(error) => self.rows.property_errors.push(format!("property {name:?} of {owner_label}: {error}")),
            }
        }
        row
    }

    /// Returns the level's id.
    fn add_level_row(&mut self, path: &Path) -> Sql {
        let (map, mut row) = (self.flat.map, Row::default());
        let (cells, tile) = (self.flat.area.size().to_i64(), map.grid.tile_size.to_i64());
        let in_pixels = map.properties.value(SIZE_IN_PIXELS) == Some(&Value::Bool(true));
        row.set("level_id", 1);
        row.set("level_name", file_stem(path));
        row.set("level_story", String::new());
        row.set(BACKGROUND_COLUMN, Vec::new());
        row.set("map_width", cells.width * if in_pixels { tile.width } else { 1 });
        row.set("map_height", cells.height * if in_pixels { tile.height } else { 1 });
        row.set("title_width", tile.width);
        row.set("title_height", tile.height);
        let row = self.add_property_columns(row, "the map", &map.properties, &LEVEL, &LEVEL_FIELDS);
        let id = row.get("level_id").cloned().unwrap_or(Sql::Null);
        self.rows.level.insert(1, row);
        id
    }

    /// If the tile covers a whole PNG image, its bytes are copied without re-encoding.
    fn encode_tile_png(&self, tileset: &Tileset, id: TileId) -> Result<Option<Vec<u8>>, SpriteError> {
        let Some((image, rect)) = tileset.tile_image(id) else { return Ok(None) };
        if rect.size() == image.size && rect.min == Default::default() && image.color_key.is_none() {
            let bytes = match &image.source {
                ImageSource::Embedded(bytes) => bytes.to_vec(),
                ImageSource::File(file) => read_file(file.path())?,
            };
            if image::guess_format(&bytes).is_ok_and(|format| format == image::ImageFormat::Png) {
                return Ok(Some(bytes));
            }
        }
        let encoded = self.images.get(image).and_then(|bitmap| {
            images::ImageError::check_size(rect.width() as u64, rect.height() as u64)?;
            images::encode(bitmap.crop(rect), image::ImageFormat::Png)
        });
        encoded.map(Some).map_err(|error| SpriteError::Encode { id: id.0, tileset: tileset.name.clone(), error })
    }

    fn add_sprite_row(&mut self, map_tileset: &MapTileset, id: TileId, sprite_id: u32) -> Result<(), SpriteError> {
        let mut row = Row::default();
        row.set("sprite_id", sprite_id);
        row.set("sprite_image", self.encode_tile_png(&map_tileset.tileset, id)?);
        let properties = map_tileset.tileset.tile(id).map(|tile| tile.properties.clone()).unwrap_or_default();
        let row = self.add_property_columns(
            row,
            &format!("sprite {sprite_id}"),
            &properties,
            &SPRITE,
            &[(SPRITE_NAME, ValueKind::String)],
        );
        self.rows.sprites.insert(sprite_id, row);
        self.sprite_ids.insert((map_tileset.key, id), sprite_id);
        Ok(())
    }

    fn add_sprite_rows(&mut self) -> Result<(), SpriteError> {
        let map = self.flat.map;
        if let Some(map_tileset) = map.tilesets.iter().find(|map_tileset| map_tileset.tileset.name == SPRITES) {
            map_tileset.tileset.tile_ids().into_iter().try_for_each(|id| self.add_sprite_row(map_tileset, id, id.0))?;
        }
        for tile in map.objects().filter_map(|(_, object)| map.object_tile(object)) {
            if !self.sprite_ids.contains_key(&(tile.map_tileset.key, tile.id)) {
                self.add_sprite_row(
                    tile.map_tileset,
                    tile.id,
                    self.rows.sprites.keys().next_back().map_or(1, |last| last + 1),
                )?;
            }
        }
        Ok(())
    }

    fn add_placement_rows(&mut self, level_id: &Sql) {
        let map = self.flat.map;
        let mut unassigned_ids: FxHashSet<u32> = map.objects().map(|(_, object)| object.id.0).collect();
        let object_ids = unassigned_ids.clone();
        let mut free_ids = (map.next_object_id.0.min(1 << 26)..).filter(|id| !object_ids.contains(id));
        for (layer, effective_state) in map.layers_with_state() {
            for object in layer.objects() {
                let placement_id = Some(object.id.0)
                    .filter(|id| *id > 0 && unassigned_ids.remove(id))
                    .or_else(|| free_ids.next())
                    .unwrap_or_default();
                let top_left = object.position + Placement::new(map, object).rect.min.to_vector().cast_unit();
                let top_left = top_left + (effective_state.offset - self.flat.pixel_origin()).cast_unit();
                let mut row = Row::default();
                row.set("levelsprite_id", placement_id);
                row.set("level_id", level_id.clone());
                row.set("x", top_left.x);
                row.set("y", top_left.y);
                let row = self.add_object_columns(row, object);
                self.rows.placements.insert(placement_id, row);
            }
        }
    }

    fn add_object_columns(&mut self, mut row: Row, object: &Object) -> Row {
        let map = self.flat.map;
        let non_empty = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        row.set(
            "sprite_id",
            map.object_tile(object).and_then(|tile| self.sprite_ids.get(&(tile.map_tileset.key, tile.id)).copied()),
        );
        row.set("name", non_empty(object.name()));
        row.set("kind", non_empty(map.object_class(object)));
        let inherited = map.inherited_properties(object);
        let enemy_properties = inherited.iter().filter(|(name, _)| ENEMY_FIELDS.iter().any(|(field, _)| field == name));
        let mut properties: Properties =
            enemy_properties.map(|(name, value)| (name.to_owned(), value.clone())).collect();
        properties.overlay(&object.properties);
        self.add_property_columns(row, &format!("object {}", object.id.0), &properties, &PLACEMENT, &ENEMY_FIELDS)
    }
}

/// Lists the data that is stored only in the `tilewright` table.
pub fn list_editor_only_data(map: &Map) -> Vec<Loss> {
    let count_layers = |is_object_layer: bool| {
        map.all_layers()
            .filter(|layer| layer.children().is_empty() && layer.object_layer().is_some() == is_object_layer)
            .count()
    };
    let (background_layer_count, object_layer_count) = (count_layers(false), count_layers(true));
    let losses = list_map_losses(map, &|part, feature| match (part, feature) {
        (DocumentPart::Map, Feature::Property(name, _)) => {
            is_column_property(name, &LEVEL_FIELDS) || name == SIZE_IN_PIXELS
        }
        (DocumentPart::Layer(layer), Feature::Itself) => layer.object_layer().is_some() || background_layer_count == 1,
        (DocumentPart::Layer(layer), Feature::Name) => layer.object_layer().is_none() || object_layer_count == 1,
        (DocumentPart::Object(_), Feature::Property(name, _)) => is_column_property(name, &ENEMY_FIELDS),
        (DocumentPart::Tile(_), Feature::Property(name, _)) => {
            is_column_property(name, &ENEMY_FIELDS) || name == SPRITE_NAME
        }
        (DocumentPart::Object(_), Feature::Class | Feature::Template) => true,
        (_, feature) => matches!(feature, Feature::Itself | Feature::Name | Feature::ColorKey),
    });
    Loss::from_descriptions(LossKind::EditorOnly, losses)
}
