//! Builds the map from a loaded project.

mod background;
mod entities;
mod fields;
mod int_grid;
mod layers;
mod sprites;
mod stack;
mod tilesets;

use std::{fmt::Display, sync::Arc};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::{
    legacy::{DefinitionIndex, LATEST_VERSION, ResolvedLayer},
    project::LoadedProject,
    schema::{LayerType, Level, Uid, World},
    unread::describe_named_part,
    world::{LevelPosition, position_levels},
};
use crate::{
    formats::{FileError, ReadContext},
    model::{
        CellSize, Color, Grid, Image, Layer, LayerKind, Map, MapTileset, ObjectId, Parallax, PixelDelta, PixelSize,
        Properties, Value, limits,
    },
};
use background::BackgroundKey;
use entities::{EntityImage, EntityImageKey};
use fields::set_text;
use int_grid::measure_int_grid;
use sprites::Sprites;
use tilesets::ImportedTileset;

/// A finite map stores every cell of every layer, and a project only states a level's size. A level
/// with more cells than this, plus `MAX_CELLS_PER_TILE` for each tile, becomes an infinite map.
const MAX_FINITE_CELLS: u64 = 1 << 24;
const MAX_CELLS_PER_TILE: u64 = 256;

pub struct Importer<'a> {
    pub loaded: &'a LoadedProject,
    pub context: &'a ReadContext<'a>,
    pub definitions: DefinitionIndex<'a>,
    pub map: Map,
    pub tilesets: FxHashMap<Uid, Arc<ImportedTileset<'a>>>,
    /// By the layer definition's uid and the grid size.
    pub int_grid_tilesets: FxHashMap<(Uid, i32), MapTileset>,
    pub sprites: Sprites,
    pub entity_images: FxHashMap<EntityImageKey, EntityImage>,
    pub backgrounds: FxHashMap<BackgroundKey, Image>,
    /// By iid. Entities are numbered in map order, before any other object.
    pub entity_ids: FxHashMap<&'a str, ObjectId>,
    pub imported_entity_count: u32,
    pub imported_tile_count: u64,
    /// The entities whose tile is in a tileset without an image file.
    pub imageless_entity_names: IndexSet<&'a str>,
    pub warnings: IndexSet<String>,
}

pub fn to_file_error(context: &ReadContext, error: impl Display) -> FileError {
    context.invalid_error(error.to_string())
}

fn greatest_common_divisor(a: i32, b: i32) -> i32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// The largest grid that contains the cells of every layer, with the size of the largest level.
fn compute_grid(loaded: &LoadedProject, layers: &[ResolvedLayer], context: &ReadContext) -> Result<Grid, FileError> {
    let grid_sizes = layers.iter().filter(|layer| layer.kind != LayerType::Entities).map(|layer| layer.grid_size);
    let grid_size = grid_sizes.reduce(greatest_common_divisor).unwrap_or(loaded.project.default_grid_size.0);
    let levels = loaded.project.worlds.iter().flat_map(|world| &world.levels);
    let mut pixel_sizes: Vec<_> = levels.map(Level::size).collect();
    let infinite = pixel_sizes.len() > 1;
    if let [size] = &mut pixel_sizes[..] {
        for layer in layers.iter().filter(|layer| layer.kind == LayerType::IntGrid) {
            *size = size.max(measure_int_grid(layer).map_err(|error| to_file_error(context, error))?);
        }
    }
    let to_cells = |pixels: i32| i64::from((pixels + grid_size - 1) / grid_size);
    let sizes = pixel_sizes.iter().map(|size| context.check_map_size(to_cells(size.width), to_cells(size.height)));
    let size = sizes.collect::<Result<Vec<_>, _>>()?.into_iter().reduce(CellSize::max);
    let size = size.ok_or_else(|| context.invalid_error("the project has no level"))?;
    Ok(Grid { infinite, ..Grid::orthogonal(size, PixelSize::splat(grid_size)) })
}

fn resolve_all_layers<'a>(
    definitions: &DefinitionIndex<'a>,
    levels: impl Iterator<Item = &'a Level>,
    context: &ReadContext,
) -> Result<Vec<ResolvedLayer<'a>>, FileError> {
    let mut layers = Vec::new();
    for level in levels {
        layers.extend(definitions.resolve_layers(level).map_err(|error| to_file_error(context, error))?);
    }
    Ok(layers)
}

pub fn import_map(loaded: &LoadedProject, context: &ReadContext) -> Result<Map, FileError> {
    let (worlds, definitions) = (&loaded.project.worlds, DefinitionIndex::new(&loaded.project));
    let layers = resolve_all_layers(&definitions, worlds.iter().flat_map(|world| &world.levels), context)?;
    let grid = compute_grid(loaded, &layers, context)?;
    let positions = position_levels(worlds, grid.tile_size.width).map_err(|error| to_file_error(context, error))?;
    let layers = resolve_all_layers(&definitions, positions.iter().flatten().map(|position| position.level), context)?;
    let mut importer = Importer {
        loaded,
        context,
        definitions,
        map: Map::new(grid),
        tilesets: FxHashMap::default(),
        int_grid_tilesets: FxHashMap::default(),
        sprites: Sprites::default(),
        entity_images: FxHashMap::default(),
        backgrounds: FxHashMap::default(),
        entity_ids: FxHashMap::default(),
        imported_entity_count: 0,
        imported_tile_count: 0,
        imageless_entity_names: IndexSet::new(),
        warnings: IndexSet::new(),
    };
    for entity in layers.iter().flat_map(|layer| &layer.instance.entity_instances) {
        let id = importer.map.allocate_object_id();
        importer.entity_ids.extend(entity.iid.as_deref().map(|iid| (iid, id)));
    }
    importer.add_tilesets(&layers)?;
    match (&worlds[..], &positions[..]) {
        ([world], [levels]) if let [level] = &levels[..] => importer.import_single_level(world, level)?,
        _ => importer.import_worlds(&positions)?,
    }
    importer.finish()
}

impl<'a> Importer<'a> {
    /// Reports a difference from the project when the import ends, once for each distinct `message`.
    pub fn add_warning(&mut self, message: String) {
        self.warnings.insert(message);
    }

    fn finish(mut self) -> Result<Map, FileError> {
        self.add_sprite_tileset()?;
        set_text(&mut self.map.properties, "ldtk.projectIid", self.loaded.project.iid.as_deref());
        self.warnings.extend(describe_named_part(
            "these entities are imported as shapes:",
            self.imageless_entity_names.iter().copied(),
            "their tiles are LDtk's built-in icons, or have no image file",
        ));
        if self.definitions.version > LATEST_VERSION {
            let ((major, minor), (latest_major, latest_minor)) = (self.definitions.version, LATEST_VERSION);
            self.add_warning(format!(
                "the project is from LDtk {major}.{minor}; fields added after {latest_major}.{latest_minor} are not imported"
            ));
        }
        for warning in self.warnings {
            self.context.warn_invalid(warning);
        }
        Ok(self.map)
    }

    fn has_parallax(&self) -> bool {
        self.map.all_layers().any(|layer| layer.parallax != Parallax::one())
    }

    fn import_single_level(&mut self, world: &World, position: &LevelPosition<'a>) -> Result<(), FileError> {
        let level = position.level;
        self.map.layers = self.import_layers(level, PixelDelta::zero())?;
        let mut properties = self.import_level_properties(level, position.in_world);
        set_world_properties(&mut properties, world);
        self.map.properties = properties;
        self.map.background = self.resolve_background_color(level);
        if self.has_parallax() {
            self.map.parallax_origin = (level.size().to_f64() / 2.0).to_vector().to_point().cast_unit();
        }
        let layer_count = self.map.all_layers().filter(|layer| layer.tiles().is_some()).count() as u64;
        let cell_count = layer_count * self.map.grid.size.cast::<u64>().area();
        let max_cell_count = MAX_FINITE_CELLS + MAX_CELLS_PER_TILE * self.imported_tile_count;
        self.map.grid.infinite = cell_count > max_cell_count.min(limits::MAX_MAP_CELLS);
        Ok(())
    }

    fn import_worlds(&mut self, positions: &[Vec<LevelPosition<'a>>]) -> Result<(), FileError> {
        let worlds = &self.loaded.project.worlds;
        for (world, levels) in worlds.iter().zip(positions) {
            let groups = levels.iter().map(|level| self.import_level_group(level)).collect::<Result<_, _>>()?;
            if worlds.len() == 1 {
                self.map.layers = groups;
                set_world_properties(&mut self.map.properties, world);
            } else {
                let mut group = self.map.create_layer(&*world.identifier, LayerKind::Group(groups));
                set_world_properties(&mut group.properties, world);
                self.map.layers.push(Arc::new(group));
            }
        }
        self.choose_background_color();
        if self.has_parallax() {
            self.add_warning(
                "parallax is relative to the map's origin, not to the center of each level; import one level to keep it"
                    .into(),
            );
        }
        Ok(())
    }

    /// The cells are on the map's grid, and the group's offset is the remainder of the level's position.
    fn import_level_group(&mut self, position: &LevelPosition<'a>) -> Result<Arc<Layer>, FileError> {
        let (level, origin) = (position.level, position.on_map);
        let remainder = origin.map(|coordinate| coordinate.rem_euclid(self.map.grid.tile_size.width));
        let layers = self.import_layers(level, origin - remainder)?;
        let mut properties = self.import_level_properties(level, origin);
        if position.in_world != origin {
            properties.set("ldtk.worldY", Value::Int(position.in_world.y.into()));
        }
        properties.set("ldtk.background", Value::Color(self.resolve_background_color(level)));
        let group = self.map.create_layer(&*level.identifier, LayerKind::Group(layers));
        Ok(Arc::new(Layer { offset: remainder.to_f64().cast_unit(), properties, ..group }))
    }

    fn import_level_properties(&self, level: &Level, position: PixelDelta) -> Properties {
        let mut properties = self.import_fields(&level.field_instances);
        set_text(&mut properties, "ldtk.level", Some(&level.identifier));
        set_text(&mut properties, "ldtk.iid", level.iid.as_deref());
        let neighbours = level.neighbours.iter().flatten().filter_map(|neighbour| {
            let name = self.loaded.level_names.get(neighbour).or(neighbour.level_iid.as_deref())?;
            Some(format!("{}:{name}", neighbour.dir))
        });
        set_text(&mut properties, "ldtk.neighbours", Some(&neighbours.collect::<Vec<_>>().join(",")));
        let size = level.size();
        for (name, pixels) in [("x", position.x), ("y", position.y), ("width", size.width), ("height", size.height)] {
            properties.set(&format!("ldtk.{name}"), Value::Int(pixels.into()));
        }
        if let Some(uid) = level.uid {
            properties.set("ldtk.uid", Value::Int(uid));
        }
        if level.world_depth != 0 {
            properties.set("ldtk.depth", Value::Int(level.world_depth.into()));
        }
        properties
    }

    fn resolve_background_color(&self, level: &Level) -> Option<Color> {
        let project = &self.loaded.project;
        let colors = [&level.resolved_bg_color, &level.bg_color, &project.default_level_bg_color, &project.bg_color];
        colors.into_iter().flatten().next()?.parse().ok()
    }

    /// A map has one background color, so it takes the one that most levels have.
    fn choose_background_color(&mut self) {
        let mut level_counts = IndexMap::<_, usize>::new();
        for level in self.loaded.project.worlds.iter().flat_map(|world| &world.levels) {
            *level_counts.entry(self.resolve_background_color(level)).or_default() += 1;
        }
        level_counts.shift_remove(&None);
        self.map.background = level_counts.iter().rev().max_by_key(|(_, count)| **count).and_then(|(color, _)| *color);
        if let (Some(color), 2..) = (self.map.background, level_counts.len()) {
            self.add_warning(format!(
                "the levels have {} background colors, and the map shows {color}; each is in the property ldtk.background",
                level_counts.len()
            ));
        }
    }
}

fn set_world_properties(properties: &mut Properties, world: &World) {
    set_text(properties, "ldtk.world", Some(&world.identifier));
    set_text(properties, "ldtk.worldIid", world.iid.as_deref());
}
