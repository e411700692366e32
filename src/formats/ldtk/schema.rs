//! The fields of LDtk's JSON that affect an import, in every version. `legacy` resolves those that
//! moved between versions.

use serde::{Deserialize, de::IgnoredAny};

use super::scalars::{Coordinate, Float, GridSize, ImageLength, LevelLength, Name, Tags};

pub type Uid = i64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an LDtk project")]
pub struct Project {
    /// A string such as `"1.5.3"`; the number 1 before 0.1.6.
    pub json_version: Option<serde_json::Value>,
    pub iid: Option<String>,
    pub defs: Definitions,
    #[serde(default)]
    pub levels: Vec<Level>,
    pub world_layout: Option<WorldLayout>,
    #[serde(default)]
    pub worlds: Vec<World>,
    pub default_grid_size: GridSize,
    pub bg_color: Option<String>,
    pub default_level_bg_color: Option<String>,
    #[serde(default)]
    pub toc: Vec<IgnoredAny>,
    #[serde(default)]
    pub custom_commands: Vec<IgnoredAny>,
    /// Not LDtk's: `open_level` adds it.
    #[serde(rename = "tilewright.level")]
    pub selected_level: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum WorldLayout {
    Free,
    GridVania,
    LinearHorizontal,
    LinearVertical,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct World {
    pub identifier: Name,
    pub iid: Option<String>,
    pub levels: Vec<Level>,
    pub world_layout: Option<WorldLayout>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Definitions {
    pub layers: Vec<LayerDefinition>,
    pub tilesets: Vec<TilesetDefinition>,
    pub entities: Vec<EntityDefinition>,
    pub enums: Vec<EnumDefinition>,
    pub external_enums: Vec<EnumDefinition>,
    pub level_fields: Vec<FieldDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LayerDefinition {
    pub identifier: Name,
    pub uid: Uid,
    #[serde(rename = "type")]
    pub kind: Option<LayerType>,
    pub grid_size: Option<GridSize>,
    pub display_opacity: Option<f64>,
    pub px_offset_x: Coordinate,
    pub px_offset_y: Coordinate,
    pub tileset_def_uid: Option<Uid>,
    /// Before 1.0, the tileset of an auto layer.
    pub auto_tileset_def_uid: Option<Uid>,
    pub tile_pivot_x: f64,
    pub tile_pivot_y: f64,
    pub int_grid_values: Vec<IntGridValue>,
    pub int_grid_values_groups: Option<Vec<IntGridGroup>>,
    pub auto_rule_groups: Vec<IgnoredAny>,
    /// Before rules had groups.
    pub rules: Vec<IgnoredAny>,
    pub parallax_factor_x: Float,
    pub parallax_factor_y: Float,
    pub parallax_scaling: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IntGridValue {
    /// Before 0.8, the value is the index plus 1.
    pub value: Option<i32>,
    pub identifier: Option<String>,
    pub color: String,
    pub group_uid: Option<Uid>,
}

#[derive(Deserialize)]
pub struct IntGridGroup {
    pub uid: Uid,
    pub identifier: Option<Name>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TilesetDefinition {
    pub identifier: Name,
    pub uid: Uid,
    /// `None` for LDtk's built-in icons, and until an image is chosen.
    pub rel_path: Option<Name>,
    pub px_wid: ImageLength,
    pub px_hei: ImageLength,
    /// The number of columns that tile ids count in. Since 0.9.
    #[serde(rename = "__cWid")]
    pub column_count: Option<ImageLength>,
    pub tile_grid_size: GridSize,
    #[serde(default)]
    pub spacing: ImageLength,
    #[serde(default)]
    pub padding: ImageLength,
    #[serde(default)]
    pub tags: Tags,
    #[serde(default)]
    pub custom_data: Vec<CustomData>,
    #[serde(default)]
    pub enum_tags: Vec<EnumTag>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CustomData {
    pub tile_id: u32,
    pub data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EnumTag {
    pub enum_value_id: Name,
    pub tile_ids: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct EntityDefinition {
    pub identifier: Name,
    pub uid: Uid,
    pub tags: Tags,
    pub width: Float,
    pub height: Float,
    pub pivot_x: Float,
    pub pivot_y: Float,
    pub render_mode: RenderMode,
    pub tile_render_mode: Option<TileRenderMode>,
    /// Top, right, bottom and left.
    pub nine_slice_borders: Vec<ImageLength>,
    pub tile_rect: Option<TileRect>,
    pub tileset_id: Option<Uid>,
    /// Before 1.0, instead of `tile_rect`.
    pub tile_id: Option<u32>,
    pub tile_opacity: Option<f64>,
    pub fill_opacity: Option<f64>,
    pub hollow: bool,
    pub field_defs: Vec<FieldDefinition>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum RenderMode {
    #[default]
    Rectangle,
    Ellipse,
    Tile,
    Cross,
}

/// How an image fills an entity, or a background its level. The aliases are the names for
/// backgrounds, and `Crop`, which LDtk reads as `Cover` since 0.8.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum TileRenderMode {
    #[serde(alias = "Crop")]
    Cover,
    #[serde(alias = "Contain")]
    FitInside,
    Repeat,
    #[serde(alias = "CoverDirty")]
    Stretch,
    #[serde(alias = "Unscaled")]
    FullSizeCropped,
    FullSizeUncropped,
    NineSlice,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct FieldDefinition {
    pub identifier: Name,
    pub uid: Uid,
    pub editor_display_mode: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct EnumDefinition {
    pub identifier: Name,
    pub icon_tileset_uid: Option<Uid>,
    pub values: Vec<EnumValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EnumValue {
    pub id: String,
    /// Negative for none.
    pub tile_id: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an LDtk level")]
pub struct Level {
    pub identifier: Name,
    pub iid: Option<String>,
    pub uid: Option<Uid>,
    /// `None` before 0.6.
    pub world_x: Option<Coordinate>,
    #[serde(default)]
    pub world_y: Coordinate,
    #[serde(default)]
    pub world_depth: i32,
    pub px_wid: LevelLength,
    pub px_hei: LevelLength,
    #[serde(rename = "__bgColor")]
    pub resolved_bg_color: Option<String>,
    pub bg_color: Option<String>,
    pub bg_rel_path: Option<Name>,
    pub bg_pos: Option<TileRenderMode>,
    pub bg_pivot_x: Option<f64>,
    pub bg_pivot_y: Option<f64>,
    #[serde(rename = "__bgPos")]
    pub background_geometry: Option<BackgroundGeometry>,
    #[serde(rename = "__neighbours")]
    pub neighbours: Option<Vec<Neighbour>>,
    pub external_rel_path: Option<Name>,
    #[serde(default)]
    pub field_instances: Vec<Field>,
    /// From the top down. `None` when the level is in an external file.
    pub layer_instances: Option<Vec<LayerInstance>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BackgroundGeometry {
    pub top_left_px: [Float; 2],
    pub scale: [Float; 2],
    pub crop_rect: [Float; 4],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Neighbour {
    pub dir: String,
    pub level_iid: Option<String>,
    /// Before 1.0, instead of `level_iid`.
    pub level_uid: Option<Uid>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum LayerType {
    IntGrid,
    Entities,
    Tiles,
    AutoLayer,
}

/// Fields whose names start with `__` repeat the definition, and older versions lack them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LayerInstance {
    pub layer_def_uid: Uid,
    pub iid: Option<String>,
    #[serde(rename = "__identifier")]
    pub identifier: Option<Name>,
    #[serde(rename = "__type")]
    pub kind: Option<LayerType>,
    #[serde(rename = "__cWid")]
    pub column_count: Option<Coordinate>,
    #[serde(rename = "__gridSize")]
    pub grid_size: Option<GridSize>,
    #[serde(rename = "__opacity")]
    pub opacity: Option<f64>,
    #[serde(rename = "__pxTotalOffsetX")]
    pub total_offset_x: Option<Coordinate>,
    #[serde(rename = "__pxTotalOffsetY")]
    pub total_offset_y: Option<Coordinate>,
    #[serde(default)]
    pub px_offset_x: Coordinate,
    #[serde(default)]
    pub px_offset_y: Coordinate,
    #[serde(rename = "__tilesetDefUid")]
    pub tileset_uid: Option<Uid>,
    pub override_tileset_uid: Option<Uid>,
    pub visible: Option<bool>,
    pub int_grid_csv: Option<Vec<i32>>,
    /// Before 0.8, instead of `int_grid_csv`.
    pub int_grid: Option<Vec<SparseIntGridCell>>,
    pub auto_layer_tiles: Option<Vec<TileInstance>>,
    /// Before 0.4, instead of `auto_layer_tiles`. From the top rule down.
    #[serde(default)]
    pub auto_tiles: Vec<RuleOutput>,
    #[serde(default)]
    pub grid_tiles: Vec<TileInstance>,
    #[serde(default)]
    pub entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseIntGridCell {
    pub coord_id: u32,
    /// The value minus 1.
    pub v: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TileInstance {
    pub px: Option<[Coordinate; 2]>,
    /// Before 0.4, the cell's index instead of `px`.
    pub coord_id: Option<u32>,
    /// The top left corner in the tileset's image; negative without a tileset.
    pub src: Option<[Coordinate; 2]>,
    /// Bit 0 flips x, and bit 1 flips y.
    #[serde(default, alias = "flips")]
    pub f: u8,
    #[serde(alias = "tileId", alias = "v")]
    pub t: Option<u32>,
    pub a: Option<f64>,
    pub d: Option<TileEditorData>,
}

/// In 0.4 and 0.5, `[cell, tile]` for a tile layer and `[rule, cell, tile]` for an auto layer.
/// Later versions omit the tile.
#[derive(Deserialize)]
pub struct TileEditorData(
    #[serde(default)] IgnoredAny,
    #[serde(default)] pub Option<i32>,
    #[serde(default)] pub Option<i32>,
);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RuleOutput {
    /// Before 0.3.
    pub tiles: Vec<TileInstance>,
    pub results: Vec<RuleMatch>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleMatch {
    pub coord_id: u32,
    pub flips: u8,
    pub tiles: Vec<StampTile>,
}

/// Has either a position in the layer or an offset from the matched cell.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StampTile {
    pub tile_id: u32,
    #[serde(rename = "__x")]
    pub x: Option<Coordinate>,
    #[serde(rename = "__y", default)]
    pub y: Coordinate,
    #[serde(rename = "__xOff", default)]
    pub offset_x: Coordinate,
    #[serde(rename = "__yOff", default)]
    pub offset_y: Coordinate,
    #[serde(rename = "__srcX")]
    pub source_x: Option<Coordinate>,
    #[serde(rename = "__srcY", default)]
    pub source_y: Coordinate,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entity {
    pub def_uid: Option<Uid>,
    pub iid: Option<String>,
    #[serde(rename = "__identifier")]
    pub identifier: Option<String>,
    #[serde(rename = "__pivot")]
    pub pivot: Option<[Float; 2]>,
    #[serde(rename = "__tags")]
    pub tags: Option<Tags>,
    #[serde(rename = "__tile")]
    pub tile: Option<TileRect>,
    pub width: Option<Float>,
    pub height: Option<Float>,
    /// The position of the pivot.
    pub px: Option<[Float; 2]>,
    /// Before 0.4, instead of `px`.
    #[serde(default)]
    pub x: Float,
    #[serde(default)]
    pub y: Float,
    #[serde(default)]
    pub field_instances: Vec<Field>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TileRect {
    pub tileset_uid: Option<Uid>,
    pub x: Coordinate,
    pub y: Coordinate,
    pub w: Coordinate,
    pub h: Coordinate,
    /// Before 1.0, instead of `x`, `y`, `w` and `h`.
    pub src_rect: Option<[Coordinate; 4]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub def_uid: Option<Uid>,
    #[serde(rename = "__identifier", alias = "_identifier")]
    pub identifier: String,
    #[serde(rename = "__type", default)]
    pub kind: Name,
    #[serde(rename = "__value", alias = "__values", alias = "_value", default)]
    pub value: serde_json::Value,
}
