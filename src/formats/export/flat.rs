//! A view of a map as a flat list of rectangular tile layers.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::error::Rejection;
use crate::model::{
    Cell, CellPos, CellRect, CellSize, Layer, Map, Orientation, TileLayer, TileRef, Tileset, TilesetKey, limits,
};

/// The tile limit of formats that list each tile of a sheet: a 16,384-pixel sheet of 16-pixel tiles.
const MAX_LISTED_TILES: u64 = 1 << 20;
/// The cell limit, over all layers, of formats that store each cell as a token or an object.
pub const MAX_TOKEN_CELLS: u64 = 1 << 25;

/// The content is too large for a format that lists every tile or cell.
#[derive(Debug, thiserror::Error)]
pub enum LimitError {
    #[error("it would list {0} tiles, which exceeds this format's limit of {MAX_LISTED_TILES}")]
    TileCount(u64),
    #[error("its layers would contain {count} cells, which exceeds this format's limit of {limit}")]
    CellCount { count: u64, limit: u64 },
}

pub fn check_tile_count<'a>(tilesets: impl IntoIterator<Item = &'a Tileset>) -> Result<(), LimitError> {
    match tilesets.into_iter().map(|tileset| u64::from(tileset.tile_count())).sum() {
        ..=MAX_LISTED_TILES => Ok(()),
        count => Err(LimitError::TileCount(count)),
    }
}

/// For formats that write empty cells too. `areas` has one entry for each layer.
pub fn check_cell_count(areas: impl IntoIterator<Item = CellRect>, limit: u64) -> Result<(), LimitError> {
    let count = areas.into_iter().map(|area| area.size().cast::<u64>().area()).fold(0, u64::saturating_add);
    if count > limit {
        return Err(LimitError::CellCount { count, limit });
    }
    Ok(())
}

pub struct FlatMap<'a> {
    pub map: &'a Map,
    /// Never empty.
    pub area: CellRect,
}

/// The distinct cells of the layers and objects, in gid order.
pub fn collect_used_cells(map: &Map) -> Vec<Cell> {
    let layers = map.all_layers().filter_map(|layer| layer.tiles());
    let cells = layers.flat_map(|tiles| tiles.cells.tiles().map(|(_, cell)| cell));
    collect_distinct_cells(cells.chain(map.objects().filter_map(|(_, object)| object.cell)))
}

/// Omits cells that resolve to no tile, and preserves the order of the rest.
pub fn group_by_tileset(map: &Map, cells: Vec<Cell>) -> FxHashMap<TilesetKey, Vec<(Cell, TileRef<'_>)>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for (cell, tile) in cells.into_iter().filter_map(|cell| Some((cell, map.tile(cell)?))) {
        groups.entry(tile.map_tileset.key).or_default().push((cell, tile));
    }
    groups
}

pub fn collect_distinct_cells(cells: impl Iterator<Item = Cell>) -> Vec<Cell> {
    let mut cells = Vec::from_iter(cells.filter(|cell| !cell.is_empty()).collect::<FxHashSet<_>>());
    cells.sort_by_key(|cell| (cell.gid(), cell.0));
    cells
}

impl<'a> FlatMap<'a> {
    /// Appends to `errors` if the map is not orthogonal, and fails if it exceeds the size limits.
    pub fn new(map: &'a Map, errors: &mut Vec<String>) -> Result<Self, Rejection> {
        if map.grid.orientation != Orientation::Orthogonal {
            errors.push(format!("the map is {}, and this format supports only orthogonal maps", map.grid.orientation));
        }
        let bounds = map.cell_bounds();
        let area = CellRect::from_origin_and_size(bounds.min, bounds.size().max(CellSize::splat(1)));
        errors.extend(Self::find_size_error(area));
        if Self::find_size_error(area).is_some() {
            Err(Rejection { reasons: std::mem::take(errors) })
        } else {
            Ok(Self { map, area })
        }
    }

    /// Returns an error message if `area` exceeds the limits of a finite map.
    pub fn find_size_error(area: CellRect) -> Option<String> {
        let (width, height) = area.size().to_tuple();
        (width.max(height) > limits::MAX_MAP_SIDE || area.size().cast::<u64>().area() > limits::MAX_LAYER_CELLS).then(
            || format!("its tiles spread over {width} x {height} cells, which is past the limit for a finite map"),
        )
    }

    pub fn require_square_grid(&self, errors: &mut Vec<String>) {
        let (width, height) = self.map.grid.tile_size.to_tuple();
        errors.extend((width != height).then(|| format!("the grid is {width} x {height} pixels, but must be square")));
    }

    /// From bottom to top, with groups flattened.
    pub fn tile_layers(&self) -> impl Iterator<Item = (&'a Layer, &'a TileLayer)> + use<'a> {
        self.map.all_layers().filter_map(|layer| Some((&**layer, layer.tiles()?)))
    }

    /// In row-major order.
    pub fn cells(&self, tiles: &TileLayer) -> Vec<Cell> {
        tiles.cells.read_rect(self.area.translate(-tiles.shift))
    }

    /// The distinct cells of one layer, in gid order.
    pub fn distinct_cells(&self, tiles: &TileLayer) -> Vec<Cell> {
        let is_inside = |position: CellPos| self.area.contains(position + tiles.shift);
        collect_distinct_cells(tiles.cells.tiles().filter(|(position, _)| is_inside(*position)).map(|(_, cell)| cell))
    }

    /// The position of the first cell, in object pixel coordinates.
    pub fn pixel_origin(&self) -> crate::model::WorldDelta {
        self.map.grid.rect_bounds(self.area).min.to_vector()
    }
}
