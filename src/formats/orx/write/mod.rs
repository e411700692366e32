//! Converts a map to sections, and lists the losses. Long layers are not yet split.

mod tiles;

use std::{collections::BTreeSet, path::Path};

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::SerializeError;
use super::{
    EXTRA_PROPERTY, GRAPHIC_PREFIX, ID_PROPERTY, LAYER_KEYS, METADATA_SECTION, PREFIX, SECTION_PROPERTY, graphic,
    name_allocator::{NameAllocator, is_identifier, is_section_name},
    objects, parse,
    sections::{Keys, Section, Sections},
    value::{EXPRESSION_TYPE, Setting, UNSTORABLE_CHARACTERS},
};
use crate::formats::error::Rejection;
use crate::{
    formats::{
        Companions,
        export::{
            DocumentPart, Feature, FlatMap, MAX_TOKEN_CELLS, check_cell_count, check_tile_count,
            clone_without_templates, collect_distinct_cells, collect_used_cells, group_by_tileset, list_map_losses,
            ok_if_no_errors,
        },
        parent_directory,
    },
    model::{Cell, Flips, Layer, Map, MapTileset, Properties, Shape, TileLayer, TileRef, TilesetKey, Value},
};
use tiles::{add_prefixed_keys, get_string_property, property_to_key};

/// The token of an empty cell.
pub const EMPTY_TOKEN: &str = "..";

pub struct ExportedSections {
    pub sections: Sections,
    pub losses: Vec<String>,
}

pub(super) struct Writer<'a, 'c> {
    pub directory: &'a Path,
    pub companions: &'a mut Companions<'c>,
    pub grid_size: i32,
    pub names: NameAllocator,
    pub sections: Sections,
    flat: FlatMap<'a>,
    metadata: Keys,
    /// The cells in use, grouped by tileset.
    used_cells: FxHashMap<TilesetKey, Vec<(Cell, TileRef<'a>)>>,
    /// For each tileset, its `Tiles` section.
    tables: FxHashMap<TilesetKey, String>,
    /// For each cell in use, its identifier and its section.
    cells: FxHashMap<Cell, (String, String)>,
}

fn parse_extra_sections(map: &Map, path: &Path) -> Result<Sections, SerializeError> {
    let (Some(Value::String(text)), mut extra) = (map.properties.value(EXTRA_PROPERTY), Sections::default()) else {
        return Ok(Sections::default());
    };
    let describe_error = |error: crate::formats::FileError| SerializeError::ExtraSections {
        line: error.line.unwrap_or(1),
        cause: error.cause,
    };
    let mut config = parse::parse_config(text, path).map_err(describe_error)?;
    config.warnings.pop().map_or(Ok(()), |warning| Err(describe_error(warning)))?;
    for name in config.sections.keys() {
        extra.insert(name.to_owned(), config.resolve_keys(name).map_err(describe_error)?.into());
    }
    Ok(extra)
}

fn list_cell_errors(map: &Map, cells_in_use: &[Cell]) -> BTreeSet<String> {
    let find_error = |cell: Cell| match map.tile(cell) {
        None => Some(format!("gid {} belongs to no tileset", cell.gid().0)),
        Some(TileRef { map_tileset, .. }) if map_tileset.is_missing => {
            Some(format!("tileset {:?} is missing", map_tileset.tileset.name))
        }
        Some(TileRef { map_tileset, id, flips }) => {
            let tileset = &map_tileset.tileset;
            let exists =
                if tileset.is_collection() { tileset.tile(id).is_some() } else { tileset.tile_image(id).is_some() };
            let is_rotated = flips.contains(Flips::DIAGONAL) || flips.contains(Flips::HEX_ROTATION);
            let reason = if exists {
                is_rotated.then_some("is placed rotated (flipped diagonally)")?
            } else {
                "is placed, but has no image"
            };
            Some(format!("tile {} of tileset {:?} {reason}", id.0, tileset.name))
        }
    };
    cells_in_use.iter().copied().filter_map(find_error).collect()
}

/// No generated identifier collides with one of `tokens`.
pub fn build_sections(
    original: &Map,
    path: &Path,
    companions: &mut Companions,
    tokens: &[String],
) -> Result<ExportedSections, Rejection> {
    let (map, mut errors) = (&clone_without_templates(original), Vec::new());
    let flat = FlatMap::new(map, &mut errors)?;
    flat.require_square_grid(&mut errors);
    errors.extend(
        check_cell_count(flat.tile_layers().map(|_| flat.area), MAX_TOKEN_CELLS).err().map(|error| error.to_string()),
    );
    errors.extend(
        check_tile_count(map.tilesets.iter().map(|map_tileset| &*map_tileset.tileset))
            .err()
            .map(|error| error.to_string()),
    );
    let cells_in_use = collect_used_cells(map);
    errors.extend(list_cell_errors(map, &cells_in_use));
    errors.extend(flat.tile_layers().next().is_none().then(|| "an Orx map needs a tile layer".into()));
    let extra = parse_extra_sections(map, path).map_err(|reason| errors.push(reason.to_string())).unwrap_or_default();
    ok_if_no_errors((), errors)?;

    let mut names = NameAllocator::for_sections();
    let tiles = map.tilesets.iter().flat_map(|map_tileset| map_tileset.tileset.tiles.values());
    let original_names = tiles
        .flat_map(|tile| [SECTION_PROPERTY, "orx.Graphic"].map(|name| get_string_property(Some(tile), name)))
        .flatten();
    original_names
        .chain(extra.keys().map(String::as_str))
        .chain(map.objects().map(|(_, object)| object.class()))
        .for_each(|name| _ = names.reserve(name));
    let mut writer = Writer {
        used_cells: group_by_tileset(map, cells_in_use),
        directory: parent_directory(path),
        companions,
        grid_size: map.grid.tile_size.width,
        names,
        sections: Sections::default(),
        flat,
        metadata: Keys::default(),
        tables: FxHashMap::default(),
        cells: FxHashMap::default(),
    };
    let is_merged = writer.write_map(tokens);
    let Writer { mut sections, metadata, .. } = writer;
    let mut losses = list_losses(original);
    losses.extend(
        is_merged.then(|| "the division into tilesets, since a layer that mixes them has one table of tiles".into()),
    );
    for (name, section) in extra.iter() {
        match sections.get(name) {
            None => _ = sections.insert(name.to_owned(), section.clone()),
            Some(_) => losses.push(format!("section {name} in property {EXTRA_PROPERTY}, since a tile has that name")),
        }
    }
    if !metadata.is_empty() {
        sections.insert(METADATA_SECTION.to_owned(), metadata.into());
    }
    Ok(ExportedSections { sections, losses })
}

impl Writer<'_, '_> {
    /// Allocates a section name for a user-named item, and reserves its position in the file.
    fn allocate_section(&mut self, name: &str, fallback: &str) -> String {
        let section = self.names.allocate_unique(name, fallback);
        if section != name {
            self.metadata
                .insert(format!("Name.{section}"), Setting::from_text(name.replace(UNSTORABLE_CHARACTERS, " ")));
        }
        self.sections.entry(section.clone()).or_default();
        section
    }

    fn collect_tileset_keys(&self, tiles: &TileLayer) -> BTreeSet<TilesetKey> {
        self.flat
            .distinct_cells(tiles)
            .into_iter()
            .filter_map(|cell| Some(self.flat.map.tile(cell)?.map_tileset.key))
            .collect()
    }

    /// Returns whether the tilesets had to be merged.
    fn write_map(&mut self, tokens: &[String]) -> bool {
        let map = self.flat.map;
        let layers = map.all_layers().filter(|layer| layer.tiles().is_some() || layer.object_layer().is_some());
        let layers: Vec<_> = layers.map(|layer| (layer, self.allocate_section(&layer.name, "Layer"))).collect();
        let is_merged = self.flat.tile_layers().any(|(_, tiles)| self.collect_tileset_keys(tiles).len() > 1);
        let map_tilesets: Vec<&MapTileset> =
            map.tilesets.iter().filter(|map_tileset| !map_tileset.is_missing).collect();
        let tables: Vec<String> = match is_merged || map_tilesets.is_empty() {
            true => vec![self.write_tile_table("Tiles", &map_tilesets, tokens)],
            false => map_tilesets
                .iter()
                .map(|map_tileset| self.write_tile_table(&map_tileset.tileset.name, &[map_tileset], tokens))
                .collect(),
        };
        let mut referenced_tables: Vec<String> = Vec::new();
        for (layer, section) in layers {
            let mut keys = match layer.tiles() {
                Some(tiles) => {
                    let table = self
                        .collect_tileset_keys(tiles)
                        .first()
                        .and_then(|key| self.tables.get(key))
                        .unwrap_or(&tables[0]);
                    referenced_tables.extend((!referenced_tables.contains(table)).then(|| table.clone()));
                    self.build_tile_layer_keys(tiles, table)
                }
                None => self.write_object_layer(layer),
            };
            add_prefixed_keys(PREFIX, &layer.properties, &mut keys);
            keys.shift_remove("PartOf");
            self.sections.insert(section.clone(), keys.into());
        }
        if referenced_tables != tables {
            self.metadata.insert("Tilesets".to_owned(), Setting::from_list(tables));
        }
        is_merged
    }

    /// Writes every tile first, so that ids are preserved, then each flipped variant that is in use.
    fn write_tile_table(&mut self, name: &str, map_tilesets: &[&MapTileset], tokens: &[String]) -> String {
        let (map, section) = (self.flat.map, self.allocate_section(name, "Tiles"));
        self.tables.extend(map_tilesets.iter().map(|map_tileset| (map_tileset.key, section.clone())));
        let base_tile =
            |map_tileset, id| TileRef { map_tileset, id, flips: graphic::get_base_flips(&map_tileset.tileset, id) };
        let base_tiles: Vec<TileRef> = map_tilesets
            .iter()
            .flat_map(|map_tileset| map_tileset.tileset.tile_ids().into_iter().map(|id| base_tile(*map_tileset, id)))
            .collect();
        let cells_in_use: FxHashSet<Cell> = map_tilesets
            .iter()
            .filter_map(|map_tileset| self.used_cells.get(&map_tileset.key))
            .flatten()
            .map(|(cell, _)| *cell)
            .collect();
        let is_variant = |tile: &TileRef| tile.flips != graphic::get_base_flips(&tile.map_tileset.tileset, tile.id);
        let variants = collect_distinct_cells(cells_in_use.iter().copied())
            .into_iter()
            .filter_map(|cell| map.tile(cell))
            .filter(is_variant);

        let (mut keys, mut identifiers) = (Keys::default(), NameAllocator::default());
        let original_identifier = |tile: &TileRef| {
            get_string_property(tile.data(), ID_PROPERTY)
                .filter(|id| is_identifier(id) && *id != EMPTY_TOKEN)
                .map(str::to_owned)
        };
        base_tiles
            .iter()
            .filter_map(original_identifier)
            .chain(tokens.iter().cloned())
            .for_each(|id| _ = identifiers.reserve(&id));
        for tile in base_tiles.iter().copied().chain(variants) {
            let identifier = original_identifier(&tile)
                .filter(|id| !is_variant(&tile) && !keys.contains_key(id))
                .unwrap_or_else(|| {
                    let flip =
                        if is_variant(&tile) { &graphic::flip_keyword(tile.flips).unwrap_or("plain")[..1] } else { "" };
                    identifiers.allocate_unique(
                        &format!("{}{flip}", original_identifier(&tile).unwrap_or_else(|| tile.id.0.to_string())),
                        "t",
                    )
                });
            let target = self.add_tile(tile);
            keys.insert(identifier.clone(), Setting::from_text(&target));
            let cell = tile.map_tileset.cell(tile.id, tile.flips);
            // Where gid ranges overlap, a cell belongs to the later tileset.
            if cells_in_use.contains(&cell)
                && map.tile(cell).is_some_and(|resolved_tile| resolved_tile.map_tileset.key == tile.map_tileset.key)
            {
                self.cells.insert(cell, (identifier, target));
            }
        }
        self.sections.insert(section.clone(), keys.into());
        section
    }

    fn build_tile_layer_keys(&self, tiles: &TileLayer, table: &str) -> Keys {
        let token = |cell: &Cell| self.cells.get(cell).map_or(EMPTY_TOKEN, |(identifier, _)| identifier);
        let cells = self.flat.cells(tiles);
        let rows = cells
            .chunks(self.flat.area.width() as usize)
            .map(|row| row.iter().map(token).collect::<Vec<_>>().join(" "));
        let mut keys = Keys::default();
        keys.insert("GridSize".to_owned(), Setting::from_text(self.grid_size));
        keys.insert("Tiles".to_owned(), Setting::from_text(table));
        keys.insert("Map".to_owned(), Setting::Text(rows.collect::<Vec<_>>().join("\n")));
        keys
    }

    fn write_object_layer(&mut self, layer: &Layer) -> Keys {
        let (map, mut children) = (self.flat.map, Vec::new());
        for object in layer.objects() {
            let section = self.allocate_section(object.name(), &format!("Object{}", object.id.0));
            let tile = object.cell.and_then(|cell| self.cells.get(&cell)).map(|(_, section)| section.as_str());
            let parent = tile.or(Some(object.class()).filter(|class| is_section_name(class))).map(str::to_owned);
            self.sections.insert(
                section.clone(),
                Section {
                    parent,
                    keys: objects::build_object_keys(
                        map,
                        object,
                        -self.flat.pixel_origin().cast_unit(),
                        self.directory,
                    ),
                },
            );
            children.push(section);
        }
        let mut keys = Keys::default();
        keys.insert("ObjectLayer".to_owned(), Setting::from_text(true));
        keys.insert("ChildList".to_owned(), Setting::from_list(children));
        keys
    }
}

fn list_losses(map: &Map) -> Vec<String> {
    let is_expression = |properties: &Properties, name: &str| {
        properties.get(name).is_some_and(|property| property.custom_type == EXPRESSION_TYPE)
    };
    let mut losses = list_map_losses(map, &|part, feature| match (part, feature) {
        (DocumentPart::Layer(layer), Feature::Name) => !layer.name.contains(UNSTORABLE_CHARACTERS),
        (DocumentPart::Tileset(tileset), Feature::Name) => !tileset.name.contains(UNSTORABLE_CHARACTERS),
        (DocumentPart::Object(object), Feature::Name) => !object.name().contains(UNSTORABLE_CHARACTERS),
        (DocumentPart::Map, Feature::Property(name, value)) => {
            name == EXTRA_PROPERTY && matches!(value.value, Value::String(_))
        }
        (DocumentPart::Layer(layer), Feature::Itself) => layer.tiles().is_some() || layer.object_layer().is_some(),
        (DocumentPart::Layer(layer), Feature::Property(name, value)) => {
            let structural_keys = if layer.tiles().is_some() { &LAYER_KEYS[..4] } else { &LAYER_KEYS[3..] };
            property_to_key(PREFIX, name, value).is_some_and(|(key, _)| !structural_keys.contains(&key))
        }
        (DocumentPart::Tile(_), Feature::Property(name, value)) => {
            [ID_PROPERTY, SECTION_PROPERTY].contains(&name)
                || [PREFIX, GRAPHIC_PREFIX].iter().any(|prefix| property_to_key(prefix, name, value).is_some())
        }
        (DocumentPart::Tile(tile), Feature::Collision) => {
            tiles::collision_boxes(tile).filter(|shape| tiles::has_only_geometry(shape)).count()
                == tile.collision.iter().map(|layer| layer.objects().len()).sum::<usize>()
        }
        (DocumentPart::Object(object), Feature::Property(name, value)) => {
            objects::supports_property(map, object, name, value)
        }
        (DocumentPart::Object(object), Feature::Class) => !object.is_tile() && is_section_name(object.class()),
        (DocumentPart::Object(object), Feature::Shape) => *object.shape() == Shape::Rectangle,
        (DocumentPart::Layer(layer), Feature::CustomType(name)) => is_expression(&layer.properties, name),
        (DocumentPart::Tile(tile), Feature::CustomType(name)) => is_expression(&tile.properties, name),
        (DocumentPart::Object(object), Feature::CustomType(name)) => is_expression(&object.properties, name),
        (_, feature) => {
            matches!(feature, Feature::Itself | Feature::Size | Feature::Rotation | Feature::Flips)
        }
    });
    let describe = |owner_label: String, name: &str| {
        format!("{owner_label}: the type of property {name:?}, which is written as text")
    };
    for (_, object) in map.objects() {
        let as_text = object.properties.iter().filter(|(name, typed_value)| {
            objects::is_written_as_text(&typed_value.value)
                && objects::supports_property(map, object, name, typed_value)
        });
        losses.extend(as_text.map(|(name, _)| describe(format!("object {}", object.id.0), name)));
    }
    // The keys of layers and tiles all read back as strings.
    let mut add_retyped = |properties: &Properties, owner_label: &dyn Fn() -> String| {
        let is_scalar = |value: &Value| matches!(value, Value::Int(_) | Value::Float(_) | Value::Bool(_));
        let as_text =
            properties.iter().filter(|(name, typed_value)| name.starts_with(PREFIX) && is_scalar(&typed_value.value));
        losses.extend(as_text.map(|(name, _)| describe(owner_label(), name)));
    };
    for layer in map.all_layers() {
        add_retyped(&layer.properties, &|| format!("layer {:?}", layer.name));
    }
    for tileset in map.tilesets.iter().map(|map_tileset| &map_tileset.tileset) {
        for (id, tile) in &tileset.tiles {
            add_retyped(&tile.properties, &|| format!("tileset {:?}, tile {}", tileset.name, id.0));
        }
    }
    losses
}
