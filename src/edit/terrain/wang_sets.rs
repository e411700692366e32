//! Edits a terrain set: its terrains, and the terrain labels of its tiles.

use super::{Terrain, WangIndex};
use crate::{
    edit::rules::values,
    model::{Color, PixelSize, TileId, Tileset, WangColor, WangId, WangSet},
};

/// The maximum that Tiled reads.
const MAX_TERRAINS: usize = 254;

/// Returns `None` if the set has `MAX_TERRAINS` already. `color` defaults to one that differs from the adjacent
/// terrains in the list.
pub fn add_terrain(set: &mut WangSet, name: &str, color: Option<Color>, tile: Option<TileId>) -> Option<Terrain> {
    let count = Some(set.colors.len()).filter(|count| *count < MAX_TERRAINS)?;
    set.colors.push(WangColor {
        name: name.to_owned(),
        class: String::new(),
        // The first two value colors have too little contrast for an overlay.
        color: color.unwrap_or(values::color(TileId(count as u32 + 4))),
        tile,
        probability: 1.0,
        properties: Default::default(),
    });
    Some(Terrain(count as u8 + 1))
}

/// Also removes its labels from the tiles. Later terrains are renumbered.
pub fn remove_terrain(set: &mut WangSet, terrain: Terrain) {
    let Some(index) = terrain.index().filter(|index| *index < set.colors.len()) else { return };
    set.colors.remove(index);
    set.tiles.retain(|_, pattern| {
        let had_terrain = pattern.0.contains(&terrain.0);
        pattern.0 = pattern.0.map(|number| if number == terrain.0 { 0 } else { number - u8::from(number > terrain.0) });
        !had_terrain || *pattern != WangId::default()
    });
}

/// A tile that is left with no labels is removed from the set.
pub fn label_tile(set: &mut WangSet, tile: TileId, wang_indices: impl Iterator<Item = WangIndex>, terrain: Terrain) {
    let pattern = set.tiles.entry(tile).or_default();
    wang_indices.for_each(|wang_index| wang_index.set_in(pattern, terrain));
    if *pattern == WangId::default() {
        set.tiles.remove(&tile);
    }
}

/// The transform from the unit square of a tile's labels to the pixels of a tile of `size`. In an isometric tileset the
/// square maps to the diamond at the base of the tile.
pub fn compute_label_transform(tileset: &Tileset, size: PixelSize) -> euclid::default::Transform2D<f64> {
    let size = size.to_f64();
    match tileset.overlay_grid.filter(|grid| grid.orientation == crate::model::OverlayOrientation::Isometric) {
        Some(grid) if !grid.size.is_empty() => {
            let (half, offset) = (grid.size.to_f64() / 2.0, tileset.offset.to_f64());
            let top = size.height - 2.0 * half.height - offset.y;
            euclid::Transform2D::new(half.width, half.height, -half.width, half.height, half.width - offset.x, top)
        }
        _ => euclid::Transform2D::scale(size.width, size.height),
    }
}
