//! Converts a config to a map.

use std::{collections::BTreeSet, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::add_properties;
use super::{
    EXTRA_PROPERTY, GRAPHIC_PREFIX, ID_PROPERTY, LAYER_KEYS, METADATA_SECTION, NameMap, PREFIX, SECTION_PROPERTY, body,
    config::{Config, SourceLocation},
    graphic, objects,
    rows::{self, LayerText},
    sections::{self, Keys, Sections},
    value::Setting,
};
use crate::{
    formats::{FileError, ReadContext},
    model::{
        Cell, CellGrid, CellPos, DrawOrder, Gid, Grid, ImageSource, Layer, LayerKind, Map, MapTileset, ObjectLayer,
        PixelRect, PixelSize, Properties, Tile, TileId, TileLayer, Tileset, Value, limits,
    },
};

struct Reader<'a> {
    config: &'a Config,
    context: &'a ReadContext<'a>,
    /// Sections that the map represents. The rest are stored in `orx.extra`.
    used_sections: FxHashSet<String>,
    /// For each `Tiles` section, the cell of each identifier.
    identifiers: NameMap<FxHashMap<String, Cell>>,
    tile_sections: FxHashMap<String, Cell>,
    unknown_tokens: BTreeSet<String>,
}

pub fn read_object_layers(config: &Config) -> Result<NameMap<Vec<String>>, FileError> {
    let mut layers = NameMap::default();
    for name in config.sections.keys().map(String::as_str).filter(|name| {
        config.get_local_entry(name, "ObjectLayer").is_some() && config.get_local_entry(name, "Map").is_none()
    }) {
        if config
            .resolve_key(name, "ObjectLayer")?
            .is_some_and(|flag| flag.items().iter().any(|item| item.eq_ignore_ascii_case("true")))
        {
            layers.insert(
                name.to_owned(),
                config.resolve_key(name, "ChildList")?.map(|list| list.items().to_vec()).unwrap_or_default(),
            );
        }
    }
    Ok(layers)
}

fn read_metadata_list(config: &Config, key: &str) -> Result<Vec<String>, FileError> {
    let list = config
        .get_local_entry(METADATA_SECTION, key)
        .map(|_| config.resolve_key(METADATA_SECTION, key))
        .transpose()?
        .flatten();
    Ok(list.map(|list| list.items().to_vec()).unwrap_or_default())
}

/// The sections that are layers, from the bottom up.
pub fn read_layer_order(config: &Config) -> Result<Vec<String>, FileError> {
    let (tiles, objects, declared_order) =
        (rows::read_layer_texts(config)?, read_object_layers(config)?, read_metadata_list(config, "Layers")?);
    let tile_layers: FxHashSet<&str> = tiles.iter().map(|layer| layer.section.as_str()).collect();
    let ranks: FxHashMap<&str, usize> =
        declared_order.iter().map(String::as_str).enumerate().rev().map(|(rank, name)| (name, rank)).collect();
    let is_layer = |name: &&str| objects.contains_key(*name) || tile_layers.contains(name);
    let mut order: Vec<String> =
        config.sections.keys().map(String::as_str).filter(is_layer).map(str::to_owned).collect();
    order.sort_by_key(|name| ranks.get(name.as_str()).copied().unwrap_or(usize::MAX));
    Ok(order)
}

fn add_prefixed_properties(prefix: &str, keys: &Keys, properties: &mut Properties) {
    add_properties(
        properties,
        keys.iter().map(|(key, setting)| (format!("{prefix}{key}"), setting.to_string_property())),
    );
}

pub fn read_map(config: &Config, context: &ReadContext) -> Result<Map, FileError> {
    let (texts, object_layers) = (rows::read_layer_texts(config)?, read_object_layers(config)?);
    let mut reader = Reader {
        config,
        context,
        used_sections: FxHashSet::from_iter([METADATA_SECTION.to_owned()]),
        identifiers: NameMap::default(),
        tile_sections: FxHashMap::default(),
        unknown_tokens: BTreeSet::new(),
    };
    let mut map = Map::new(reader.read_grid(&texts)?);
    let order = read_layer_order(config)?;
    let texts: FxHashMap<&String, &LayerText> = texts.iter().map(|text| (&text.section, text)).collect();
    let ordered_texts = || order.iter().filter_map(|name| texts.get(name));
    let referenced_tables: Vec<String> =
        ordered_texts().map(|text| reader.find_tiles_section(&text.section)).collect::<Result<_, _>>()?;
    for section in read_metadata_list(config, "Tilesets")?
        .iter()
        .chain(&referenced_tables)
        .filter(|name| config.sections.contains_key(*name))
    {
        if !reader.identifiers.contains_key(section) {
            reader.add_tileset(&mut map, section)?;
        }
    }
    for section in &order {
        let kind = match texts.get(section) {
            Some(text) => LayerKind::Tiles(TileLayer {
                size: map.grid.size,
                cells: reader.read_cells(text)?,
                ..TileLayer::default()
            }),
            None => reader.read_objects(&mut map, section, object_layers.get(section).map_or(&[], Vec::as_slice))?,
        };
        let mut layer: Layer = map.create_layer(reader.read_display_name(section)?, kind);
        let mut keys = config.resolve_keys(section)?;
        let structural_keys = if layer.tiles().is_some() { &LAYER_KEYS[..4] } else { &LAYER_KEYS[4..] };
        keys.retain(|key, _| !structural_keys.contains(&key.as_str()));
        add_prefixed_properties(PREFIX, &keys, &mut layer.properties);
        reader.used_sections.insert(section.clone());
        map.layers.push(Arc::new(layer));
    }
    let mut extra = Sections::default();
    for name in config.sections.keys().map(String::as_str).filter(|name| !reader.used_sections.contains(*name)) {
        extra.insert(name.to_owned(), config.resolve_keys(name)?.into());
    }
    if !extra.is_empty() {
        map.properties.set(
            EXTRA_PROPERTY,
            Value::String(
                sections::serialize_sections(&extra, "\n").map_err(|error| context.invalid_error(error.to_string()))?,
            ),
        );
    }
    Ok(map)
}

impl Reader<'_> {
    /// An error at the location of `key` in `section` if it has that key, else of the section's header.
    fn error_at(&self, section: &str, key: &str, reason: String) -> FileError {
        let header = || self.config.sections.get(section)?.location.as_ref();
        let location: Option<&SourceLocation> =
            self.config.get_inherited_entry(section, key).map(|(_, location)| location).or_else(header);
        location.map_or_else(|| self.context.invalid_error(&reason), |location| location.invalid_error(&reason))
    }

    fn read_display_name(&self, section: &str) -> Result<String, FileError> {
        let declared_name = self.config.resolve_key(METADATA_SECTION, &format!("Name.{section}"))?;
        Ok(declared_name.map_or_else(|| section.to_owned(), |name| name.items().join(" # ")))
    }

    fn read_grid(&self, layers: &[LayerText]) -> Result<Grid, FileError> {
        let mut grid_size = None;
        for LayerText { section, .. } in layers {
            let grid_size_error = |reason: String| {
                self.error_at(section, "GridSize", format!("the GridSize of layer {section} {reason}"))
            };
            let raw_size = self
                .config
                .resolve_key(section, "GridSize")?
                .ok_or_else(|| grid_size_error("is missing".into()))?
                .items()
                .join(" # ");
            let layer_grid_size = raw_size.trim().parse::<i64>().ok().filter(|grid_size| *grid_size > 0);
            let layer_grid_size =
                layer_grid_size.ok_or_else(|| grid_size_error(format!("is {raw_size:?}, not an integer above 0")))?;
            if let Some(other) = grid_size.replace(layer_grid_size).filter(|other| *other != layer_grid_size) {
                return Err(grid_size_error(format!("is {layer_grid_size}, but an earlier layer's is {other}")));
            }
        }
        let grid_size =
            grid_size.ok_or_else(|| self.context.invalid_error("it has no layer: no section sets a Map key"))?;
        let rows =
            layers.iter().flat_map(|layer| layer.rows.iter().map(|row| rows::tokens(row).count() as i64).zip(1..));
        let (width, height) =
            rows.filter(|(count, _)| *count > 0).fold((1, 1), |(w, h), (count, y)| (count.max(w), i64::max(y, h)));
        Ok(Grid::orthogonal(
            self.context.check_map_size(width, height)?,
            self.context.check_square_tile_size("GridSize", grid_size)?,
        ))
    }

    fn find_tiles_section(&self, layer: &str) -> Result<String, FileError> {
        match self.config.resolve_key(layer, "Tiles")?.map(|name| name.items().join(" # ")) {
            Some(name) if self.config.sections.contains_key(&name) => Ok(name),
            Some(name) => Err(self.error_at(
                layer,
                "Tiles",
                format!("the Tiles of layer {layer} name section {name:?}, which is missing"),
            )),
            None => Err(self.error_at(layer, "Tiles", format!("layer {layer} has no Tiles key"))),
        }
    }

    fn add_tileset(&mut self, map: &mut Map, name: &str) -> Result<(), FileError> {
        let mut tileset =
            Tileset { name: self.read_display_name(name)?, tile_size: map.grid.tile_size, ..Tileset::default() };
        let mut cells = FxHashMap::default();
        let first_gid = Gid(map.tilesets.last().map_or(1, |last| last.first_gid.0 + last.tileset.id_span().max(1)));
        for (identifier, target) in self.config.resolve_keys(name)?.iter() {
            let section = target.items().join(" # ");
            if !self.config.sections.contains_key(&section) {
                self.context.warn(self.error_at(
                    name,
                    identifier,
                    format!("identifier {identifier} names section {section}, which is missing"),
                ));
                cells.insert(identifier.to_owned(), Cell::EMPTY);
                continue;
            }
            let id = TileId(tileset.tiles.len() as u32);
            tileset.tiles.insert(id, self.read_tile(identifier, &section)?);
            if let Some((boxes, sections)) =
                body::read_boxes(self.config, &section, &tileset, id, map.grid.tile_size.height)
            {
                self.used_sections.extend(sections);
                let objects = ObjectLayer {
                    objects: Vec::from_iter(boxes.into_iter().map(Arc::new)).into(),
                    draw_order: DrawOrder::Index,
                    color: None,
                };
                tileset.edit_tile(id, |tile| {
                    tile.properties.remove("orx.Body");
                    tile.collision = Some(Arc::new(Layer::new("", LayerKind::Objects(objects))));
                });
            }
            let cell = Cell::new(Gid(first_gid.0 + id.0), graphic::get_base_flips(&tileset, id));
            cells.insert(identifier.to_owned(), cell);
            self.tile_sections.entry(section).or_insert(cell);
        }
        self.used_sections.insert(name.to_owned());
        self.identifiers.insert(name.to_owned(), cells);
        map.tilesets.push(MapTileset::new(first_gid, None, Arc::new(tileset)));
        Ok(())
    }

    fn read_tile(&mut self, identifier: &str, section: &str) -> Result<Tile, FileError> {
        let (mut tile, mut keys) = (Tile::default(), self.config.resolve_keys(section)?);
        tile.properties.set(ID_PROPERTY, Value::String(identifier.into()));
        tile.properties.set(SECTION_PROPERTY, Value::String(section.into()));
        self.used_sections.insert(section.to_owned());
        let graphic = keys
            .get("Graphic")
            .and_then(Setting::as_text)
            .filter(|name| self.config.sections.contains_key(*name))
            .map(str::to_owned);
        if let Some(graphic) = graphic {
            let mut graphic_keys = Keys::default();
            if graphic == section && keys.contains_key("Texture") {
                keys.shift_remove("Graphic");
                self.take_image_keys(&mut tile, &mut keys, section)?;
                for key in ["Flip", "Pivot"] {
                    graphic_keys.extend(keys.shift_remove_entry(key));
                }
            } else if graphic != section {
                graphic_keys = self.config.resolve_keys(&graphic)?;
                self.take_image_keys(&mut tile, &mut graphic_keys, &graphic)?;
                self.used_sections.extend((tile.image.is_some() || !graphic_keys.is_empty()).then_some(graphic));
            }
            add_prefixed_properties(GRAPHIC_PREFIX, &graphic_keys, &mut tile.properties);
        }
        add_prefixed_properties(PREFIX, &keys, &mut tile.properties);
        Ok(tile)
    }

    /// Moves the texture keys, which define the graphic's image and source rectangle, from `keys` to `tile`.
    fn take_image_keys(&self, tile: &mut Tile, keys: &mut Keys, section: &str) -> Result<(), FileError> {
        let Some(texture) = keys.get("Texture").and_then(Setting::as_text).map(str::to_owned) else { return Ok(()) };
        keys.shift_remove("Texture");
        let mut take_vector = |key: &str| {
            let Some(setting) = keys.shift_remove(key) else { return Ok(None) };
            let pixels = setting.as_vector().map(|(vector, _)| vector.round().cast_unit());
            let pixels = pixels
                .filter(|vector| vector.x.abs().max(vector.y.abs()) <= limits::MAX_IMAGE_SIDE.into())
                .map(|vector| vector.to_i32());
            pixels.map(Some).ok_or_else(|| {
                self.error_at(section, key, format!("{section}.{key} is not a vector of pixels such as (8, 16)"))
            })
        };
        let corner = take_vector("TextureCorner")?;
        let (corner, size) =
            (take_vector("TextureOrigin")?.or(corner).unwrap_or_default(), take_vector("TextureSize")?);

        let directories =
            self.config.resolve_key("Resource", "Texture")?.map(|list| list.items().to_vec()).unwrap_or_default();
        let mut candidates = std::iter::once(texture.clone())
            .chain(directories.iter().map(|directory| format!("{directory}/{texture}")));
        let existing_file = candidates.find_map(|raw_path| {
            Some(self.context.resolve_reference(&raw_path))
                .filter(|file| self.context.file_system().is_file(file.path()))
        });
        let file = existing_file.unwrap_or_else(|| self.context.resolve_reference(&texture));
        let image = self.context.load_image(ImageSource::File(file), None, PixelSize::zero());
        let rect = PixelRect::from_origin_and_size(
            corner.to_point(),
            size.map_or(image.size - corner.to_size(), |size| size.to_size()),
        );
        tile.sub_rect = Some(rect).filter(|rect| !rect.is_empty() && *rect != PixelRect::from_size(image.size));
        tile.image = Some(image);
        Ok(())
    }

    fn read_cells(&mut self, text: &LayerText) -> Result<CellGrid, FileError> {
        self.used_sections.extend(text.parts.iter().cloned());
        let (tiles, mut cells) = (self.find_tiles_section(&text.section)?, CellGrid::default());
        let identifiers = self.identifiers.get(&tiles);
        for (row, y) in text.rows.iter().zip(0..) {
            for (token, x) in rows::tokens(row).zip(0..) {
                match identifiers.and_then(|cells_by_identifier| cells_by_identifier.get(token)) {
                    Some(cell) => cells.set(CellPos::new(x, y), *cell),
                    None if rows::is_empty_token(token) || !self.unknown_tokens.insert(token.to_owned()) => {}
                    None => {
                        let reason = format!(
                            "unknown identifier {token} at column {x}, row {y} of layer {}; it is an empty cell",
                            text.section
                        );
                        self.context.warn(self.error_at(&text.section, "Map", reason));
                    }
                }
            }
        }
        Ok(cells)
    }

    fn read_objects(&mut self, map: &mut Map, layer: &str, children: &[String]) -> Result<LayerKind, FileError> {
        let mut object_layer = ObjectLayer::default();
        for child in children {
            if !self.config.sections.contains_key(child) {
                self.context.warn(self.error_at(
                    layer,
                    "ChildList",
                    format!("layer {layer} lists section {child}, which is missing"),
                ));
                continue;
            }
            let mut section = self.config.resolve_section(child, true)?;
            if let Some(position) = self.config.resolve_key(child, "Position")? {
                section.keys.insert("Position".to_owned(), position);
            }
            let cell = section.parent.as_ref().and_then(|parent| self.tile_sections.get(parent)).copied();
            let mut object = objects::read_object(map, section, cell);
            (object.id, object.name) = (map.allocate_object_id(), Some(self.read_display_name(child)?));
            object_layer.objects_mut().push(Arc::new(object));
            self.used_sections.insert(child.clone());
        }
        Ok(LayerKind::Objects(object_layer))
    }
}
