//! Recovers the rows and columns of a collection whose tiles are cut from sheets.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::{PixelPos, PixelSize, TileId, Tileset};

/// A layout with more cells than this for each tile is not a grid, but tiles packed at arbitrary positions.
const MAX_CELLS_PER_TILE: usize = 4;

/// The sheets one below the other. Tiles of another size, and repeats of a rectangle, follow in further rows.
#[derive(Debug)]
pub struct AtlasLayout {
    pub cell_size: PixelSize,
    pub column_count: usize,
    /// Row by row.
    pub cells: Vec<Option<TileId>>,
}

/// Maps each distinct value to its index in ascending order.
fn rank_values(values: impl Iterator<Item = i32>) -> BTreeMap<i32, usize> {
    values.collect::<BTreeSet<_>>().into_iter().zip(0..).collect()
}

impl Tileset {
    /// `None` unless this is a collection in id order, and at least half of its tiles are equal rectangles on a grid.
    pub fn atlas_layout(&self) -> Option<AtlasLayout> {
        if !self.is_collection() || !self.tile_order.is_default() {
            return None;
        }
        let mut size_counts = BTreeMap::<_, usize>::new();
        for rect in self.tiles.values().filter_map(|tile| tile.sub_rect) {
            *size_counts.entry(rect.size().to_tuple()).or_default() += 1;
        }
        let (cell_size, count) = size_counts.into_iter().max_by_key(|(_, count)| *count)?;
        let cell_size = PixelSize::from(cell_size);
        if count * 2 < self.tiles.len() {
            return None;
        }
        let (mut sheets, mut remaining) = (IndexMap::<_, Vec<(TileId, PixelPos)>>::new(), Vec::new());
        for (id, tile) in &self.tiles {
            match tile.image.as_ref().zip(tile.sub_rect.filter(|rect| rect.size() == cell_size)) {
                Some((image, rect)) => {
                    sheets.entry(image.file().map(|file| file.path())).or_default().push((*id, rect.min))
                }
                None => remaining.push(*id),
            }
        }
        let rank_axes = |tiles: &Vec<(TileId, PixelPos)>| {
            (
                rank_values(tiles.iter().map(|(_, corner)| corner.x)),
                rank_values(tiles.iter().map(|(_, corner)| corner.y)),
            )
        };
        let grids: Vec<_> = sheets.values().map(rank_axes).collect();
        let column_count = grids.iter().map(|(columns, _)| columns.len()).max().filter(|count| *count > 1)?;
        let grid_cell_count: usize = grids.iter().map(|(columns, rows)| columns.len() * rows.len()).sum();
        let row_count: usize = grids.iter().map(|(_, rows)| rows.len()).sum();
        // Narrow sheets are padded to the widest, which the second bound allows for.
        if grid_cell_count > count * MAX_CELLS_PER_TILE || row_count * column_count > count * MAX_CELLS_PER_TILE.pow(2)
        {
            return None;
        }
        let mut cells = Vec::new();
        for (tiles, (columns, rows)) in sheets.values().zip(&grids) {
            let start = cells.len();
            cells.resize(start + rows.len() * column_count, None);
            for (id, corner) in tiles {
                match &mut cells[start + rows[&corner.y] * column_count + columns[&corner.x]] {
                    Some(_) => remaining.push(*id),
                    empty_cell => *empty_cell = Some(*id),
                }
            }
        }
        remaining.sort_unstable();
        cells.extend(remaining.into_iter().map(Some));
        Some(AtlasLayout { cell_size, column_count, cells })
    }
}
