//! Finds the tiles that a finite map has read but does not write.

use crate::model::{CellRect, Map};

/// Chunks, or JSON's `startx` and `starty`, can put tiles outside a finite layer.
pub fn list_out_of_bounds_tiles(map: &Map) -> impl Iterator<Item = String> {
    map.all_layers().filter(|_| !map.grid.infinite).filter_map(|layer| {
        let tiles = layer.tiles()?;
        let is_inside = CellRect::from_size(tiles.size).contains_box(&tiles.cells.bounds()?);
        let (width, height) = tiles.size.to_tuple();
        (!is_inside).then(|| format!("tiles outside the {width} x {height} cells of layer {:?}", layer.name))
    })
}
