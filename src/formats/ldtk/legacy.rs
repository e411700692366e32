//! Resolves the layers, tiles and entities of any LDtk version into one form. Where an instance
//! lacks a field, its definition supplies it.

use std::sync::LazyLock;

use euclid::{default::Vector2D, vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    scalars::{Coordinate, MAX_COORDINATE},
    schema::{
        Entity, EntityDefinition, LayerDefinition, LayerInstance, LayerType, Level, Project, RenderMode, TileInstance,
        TileRect, TileRenderMode, TilesetDefinition, Uid,
    },
};
use crate::model::{Flips, ObjectPos, ObjectSize, PixelDelta, PixelPos, PixelRect, PixelSize};

/// Major and minor.
pub type Version = (u32, u32);
/// The newest version whose schema is implemented.
pub const LATEST_VERSION: Version = (1, 5);

/// The opacity that LDtk gives the tile of a hollow entity from before 1.0.
const HOLLOW_TILE_OPACITY: f64 = 0.25;

/// Fractions of a width and a height.
pub type Pivot = Vector2D<f64>;

#[derive(Debug, thiserror::Error)]
pub enum LayerError {
    #[error("a layer has no __type or __gridSize, and its layerDefUid {0} is not in defs.layers")]
    MissingDefinition(Uid),
    #[error("a tile of layer {0:?} has neither px nor coordId")]
    MissingTilePosition(String),
    #[error("cell {index} of layer {layer:?} is past the limit of {MAX_COORDINATE} pixels from the level's origin")]
    CellOutOfRange { layer: String, index: u32 },
}

pub struct ResolvedLayer<'a> {
    pub instance: &'a LayerInstance,
    pub definition: &'a LayerDefinition,
    pub name: &'a str,
    pub kind: LayerType,
    pub grid_size: i32,
    pub opacity: f64,
    pub offset: PixelDelta,
    pub tileset_uid: Option<Uid>,
    column_count: u32,
    version: Version,
}

pub struct ResolvedTile {
    /// The top left corner of its cell, relative to the layer.
    pub position: PixelPos,
    pub id: Option<u32>,
    /// The top left corner in the tileset's image.
    pub source: Option<PixelPos>,
    pub flips: Flips,
    pub opacity: f64,
}

pub struct ResolvedEntity<'a> {
    pub instance: &'a Entity,
    pub definition: &'a EntityDefinition,
    pub name: &'a str,
    pub tags: &'a str,
    /// The top left corner, relative to the layer.
    pub position: ObjectPos,
    pub size: ObjectSize,
    pub pivot: Pivot,
    /// A tileset, and a rectangle of its image.
    pub tile: Option<(Uid, PixelRect)>,
    pub tile_mode: TileRenderMode,
    pub tile_opacity: f64,
}

/// A project's definitions by uid.
pub struct DefinitionIndex<'a> {
    pub version: Version,
    layers: FxHashMap<Uid, &'a LayerDefinition>,
    entities: FxHashMap<Uid, &'a EntityDefinition>,
    tilesets: FxHashMap<Uid, &'a TilesetDefinition>,
    /// The fields whose enum value replaces their entity's tile.
    icon_fields: FxHashSet<Uid>,
    /// (enum, value) to (tileset, tile id).
    enum_icons: FxHashMap<(&'a str, &'a str), (Uid, u32)>,
}

fn to_position([x, y]: [Coordinate; 2]) -> PixelPos {
    PixelPos::new(x.0, y.0)
}

fn to_flips(bits: u8) -> Flips {
    Flips::NONE.with(Flips::HORIZONTAL, bits & 1 != 0).with(Flips::VERTICAL, bits & 2 != 0)
}

impl Project {
    pub fn version(&self) -> Version {
        let Some(version) = &self.json_version else { return LATEST_VERSION };
        let mut numbers = version.as_str().unwrap_or_default().split('.').map(|number| number.parse().unwrap_or(0));
        (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
    }
}

impl LayerDefinition {
    pub fn tileset_uid(&self) -> Option<Uid> {
        self.tileset_def_uid.or(self.auto_tileset_def_uid)
    }
}

impl TileRect {
    fn to_rect(self) -> PixelRect {
        let [x, y, width, height] = self.src_rect.unwrap_or([self.x, self.y, self.w, self.h]);
        PixelRect::from_origin_and_size(to_position([x, y]), PixelSize::new(width.0, height.0))
    }
}

impl<'a> DefinitionIndex<'a> {
    pub fn new(project: &'a Project) -> Self {
        let definitions = &project.defs;
        let fields = definitions.entities.iter().flat_map(|entity| &entity.field_defs);
        let enum_icons = definitions.enums.iter().chain(&definitions.external_enums).flat_map(|definition| {
            definition.values.iter().filter_map(|value| {
                let icon = (definition.icon_tileset_uid?, value.tile_id?.try_into().ok()?);
                Some(((&*definition.identifier, &*value.id), icon))
            })
        });
        Self {
            version: project.version(),
            layers: definitions.layers.iter().map(|layer| (layer.uid, layer)).collect(),
            entities: definitions.entities.iter().map(|entity| (entity.uid, entity)).collect(),
            tilesets: definitions.tilesets.iter().map(|tileset| (tileset.uid, tileset)).collect(),
            icon_fields: fields
                .filter(|field| field.editor_display_mode.as_deref() == Some("EntityTile"))
                .map(|field| field.uid)
                .collect(),
            enum_icons: enum_icons.collect(),
        }
    }

    /// From the bottom up.
    pub fn resolve_layers(&self, level: &'a Level) -> Result<Vec<ResolvedLayer<'a>>, LayerError> {
        level.layer_instances.iter().flatten().rev().map(|instance| self.resolve_layer(instance, level)).collect()
    }

    fn resolve_layer(&self, instance: &'a LayerInstance, level: &Level) -> Result<ResolvedLayer<'a>, LayerError> {
        static DEFAULT: LazyLock<LayerDefinition> = LazyLock::new(LayerDefinition::default);
        let definition = self.layers.get(&instance.layer_def_uid).copied().unwrap_or(&DEFAULT);
        let missing = || LayerError::MissingDefinition(instance.layer_def_uid);
        let grid_size = instance.grid_size.or(definition.grid_size).ok_or_else(missing)?.0;
        let column_count = (level.px_wid.0 - instance.px_offset_x.0 + grid_size - 1) / grid_size;
        Ok(ResolvedLayer {
            instance,
            definition,
            name: instance.identifier.as_ref().unwrap_or(&definition.identifier),
            kind: instance.kind.or(definition.kind).ok_or_else(missing)?,
            grid_size,
            opacity: instance.opacity.or(definition.display_opacity).unwrap_or(1.0).clamp(0.0, 1.0),
            offset: vec2(
                instance.total_offset_x.map_or(instance.px_offset_x.0 + definition.px_offset_x.0, |total| total.0),
                instance.total_offset_y.map_or(instance.px_offset_y.0 + definition.px_offset_y.0, |total| total.0),
            ),
            tileset_uid: instance.override_tileset_uid.or(instance.tileset_uid).or(definition.tileset_uid()),
            column_count: instance.column_count.map_or(column_count, |count| count.0).max(1) as u32,
            version: self.version,
        })
    }

    pub fn resolve_entity(&self, instance: &'a Entity) -> ResolvedEntity<'a> {
        static DEFAULT: LazyLock<EntityDefinition> = LazyLock::new(|| EntityDefinition {
            tile_render_mode: Some(TileRenderMode::Stretch),
            ..EntityDefinition::default()
        });
        let definition = instance.def_uid.and_then(|uid| self.entities.get(&uid).copied()).unwrap_or(&DEFAULT);
        let (width, height) =
            (instance.width.unwrap_or(definition.width), instance.height.unwrap_or(definition.height));
        let size = ObjectSize::new(width.0, height.0).max(ObjectSize::zero());
        let pivot = Pivot::from(instance.pivot.unwrap_or([definition.pivot_x, definition.pivot_y]).map(|axis| axis.0));
        let anchor = ObjectPos::from(instance.px.unwrap_or([instance.x, instance.y]).map(|axis| axis.0));
        let legacy_opacity = match definition.render_mode {
            _ if definition.hollow => Some(HOLLOW_TILE_OPACITY),
            RenderMode::Tile => definition.fill_opacity,
            _ => None,
        };
        ResolvedEntity {
            instance,
            definition,
            name: instance.identifier.as_deref().unwrap_or(&definition.identifier),
            tags: &instance.tags.as_ref().unwrap_or(&definition.tags).0,
            position: anchor - size.to_vector().component_mul(pivot.cast_unit()),
            size,
            pivot,
            tile: self.find_entity_tile(instance, definition).filter(|(_, rect)| !rect.is_empty()),
            tile_mode: definition.tile_render_mode.unwrap_or(TileRenderMode::FitInside),
            tile_opacity: definition.tile_opacity.or(legacy_opacity).unwrap_or(1.0).clamp(0.0, 1.0),
        }
    }

    fn find_entity_tile(&self, instance: &Entity, definition: &EntityDefinition) -> Option<(Uid, PixelRect)> {
        let from_rect = |tile: TileRect| Some((tile.tileset_uid.or(definition.tileset_id)?, tile.to_rect()));
        let from_id = |(uid, id): (Uid, u32)| {
            let tileset = self.tilesets.get(&uid)?;
            Some((uid, tileset.tile_rect(tileset.tile_coordinates(id))?))
        };
        let from_enum = || {
            let fields = instance.field_instances.iter();
            let mut fields = fields.filter(|field| field.def_uid.is_some_and(|uid| self.icon_fields.contains(&uid)));
            fields.find_map(|field| {
                let value = field.value.get(0).unwrap_or(&field.value).as_str()?;
                from_id(*self.enum_icons.get(&(field.enum_name()?, value))?)
            })
        };
        let from_definition = || match definition.tile_rect {
            _ if definition.render_mode != RenderMode::Tile => None,
            Some(tile) => from_rect(tile),
            None => from_id(definition.tileset_id.zip(definition.tile_id)?),
        };
        instance.tile.and_then(from_rect).or_else(from_enum).or_else(from_definition)
    }
}

impl ResolvedLayer<'_> {
    /// The top left corner of the cell with this row-major index.
    pub fn cell_position(&self, index: u32) -> Result<PixelPos, LayerError> {
        let to_pixels = |cell_count: u32| {
            let pixels = u64::from(cell_count) * self.grid_size as u64;
            (pixels <= MAX_COORDINATE as u64).then_some(pixels as i32)
        };
        let position = to_pixels(index % self.column_count).zip(to_pixels(index / self.column_count));
        position.map(PixelPos::from).ok_or_else(|| LayerError::CellOutOfRange { layer: self.name.into(), index })
    }

    /// The (cell index, value) of each cell that is not empty.
    pub fn int_grid_values(&self) -> impl Iterator<Item = (u32, i32)> {
        let (dense, sparse) = (self.instance.int_grid_csv.as_deref().unwrap_or_default(), &self.instance.int_grid);
        let sparse = sparse.as_deref().filter(|_| dense.is_empty()).unwrap_or_default();
        let sparse = sparse.iter().map(|cell| (cell.coord_id, cell.v.saturating_add(1)));
        (0..).zip(dense.iter().copied()).chain(sparse).filter(|(_, value)| *value > 0)
    }

    pub fn has_tiles(&self) -> bool {
        let instance = self.instance;
        !instance.grid_tiles.is_empty()
            || instance.auto_layer_tiles.as_ref().is_some_and(|tiles| !tiles.is_empty())
            || instance.auto_tiles.iter().any(|rule| !rule.tiles.is_empty() || !rule.results.is_empty())
    }

    fn resolve_tile(&self, tile: &TileInstance, legacy_id: Option<i32>) -> Result<ResolvedTile, LayerError> {
        let position = match (tile.px, tile.coord_id) {
            (Some(position), _) => to_position(position),
            (None, Some(index)) => self.cell_position(index)?,
            (None, None) => return Err(LayerError::MissingTilePosition(self.name.into())),
        };
        Ok(ResolvedTile {
            position,
            id: tile.t.or_else(|| legacy_id?.try_into().ok()),
            source: tile.src.map(to_position),
            flips: to_flips(tile.f),
            opacity: tile.a.unwrap_or(1.0).clamp(0.0, 1.0),
        })
    }

    /// In drawing order.
    pub fn resolve_tiles(&self) -> Result<Vec<ResolvedTile>, LayerError> {
        let instance = self.instance;
        let mut tiles = Vec::with_capacity(instance.grid_tiles.len());
        for tile in &instance.grid_tiles {
            tiles.push(self.resolve_tile(tile, tile.d.as_ref().and_then(|data| data.1))?);
        }
        tiles.sort_by_key(|tile| (tile.position.y, tile.position.x));
        let Some(auto_tiles) = &instance.auto_layer_tiles else {
            self.append_rule_outputs(&mut tiles)?;
            return Ok(tiles);
        };
        // In 0.4, the position of an auto tile includes the layer's offset.
        let included_offset = if self.version < (0, 5) { self.offset } else { PixelDelta::zero() };
        for tile in auto_tiles {
            let tile = self.resolve_tile(tile, tile.d.as_ref().and_then(|data| data.2))?;
            tiles.push(ResolvedTile { position: tile.position - included_offset, ..tile });
        }
        Ok(tiles)
    }

    fn append_rule_outputs(&self, tiles: &mut Vec<ResolvedTile>) -> Result<(), LayerError> {
        for rule in self.instance.auto_tiles.iter().rev() {
            for tile in &rule.tiles {
                tiles.push(self.resolve_tile(tile, None)?);
            }
            for result in &rule.results {
                let cell = self.cell_position(result.coord_id)?;
                tiles.extend(result.tiles.iter().map(|tile| ResolvedTile {
                    position:
                        tile.x.map_or(cell + vec2(tile.offset_x.0, tile.offset_y.0), |x| to_position([x, tile.y])),
                    id: Some(tile.tile_id),
                    source: tile.source_x.map(|x| to_position([x, tile.source_y])),
                    flips: to_flips(result.flips),
                    opacity: 1.0,
                }));
            }
        }
        Ok(())
    }
}
