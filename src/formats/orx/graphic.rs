//! Interprets a tile's `Flip` and `Pivot` graphic keys.

use super::{GRAPHIC_PREFIX, SECTION_PROPERTY, value::Setting};
use crate::model::{Flips, ObjectDelta, TileId, Tileset};

fn get_graphic_setting(tileset: &Tileset, id: TileId, key: &str) -> Option<Setting> {
    Setting::from_property(tileset.tile(id)?.properties.get(&format!("{GRAPHIC_PREFIX}{key}"))?)
}

/// The flips set by the tile's `Flip` key.
pub fn get_base_flips(tileset: &Tileset, id: TileId) -> Flips {
    let keyword = get_graphic_setting(tileset, id, "Flip")
        .and_then(|flip| Some(flip.as_text()?.trim().to_lowercase()))
        .unwrap_or_default();
    Flips::NONE
        .with(Flips::HORIZONTAL, keyword == "x" || keyword == "both")
        .with(Flips::VERTICAL, keyword == "y" || keyword == "both")
}

pub fn flip_keyword(flips: Flips) -> Option<&'static str> {
    match (flips.contains(Flips::HORIZONTAL), flips.contains(Flips::VERTICAL)) {
        (false, false) => None,
        (true, false) => Some("x"),
        (false, true) => Some("y"),
        (true, true) => Some("both"),
    }
}

/// The pivot that bottom-aligns a tile taller than its cell, which Orx would top-align. `None` for a tile imported from
/// Orx.
pub fn compute_default_pivot(tileset: &Tileset, id: TileId, grid_size: i32) -> Option<ObjectDelta> {
    let is_from_orx = tileset.tile(id).is_some_and(|tile| tile.properties.get(SECTION_PROPERTY).is_some());
    let excess_height = tileset.tile_image_size(id).height - grid_size;
    (excess_height > 0 && !is_from_orx && get_graphic_setting(tileset, id, "Pivot").is_none())
        .then(|| ObjectDelta::new(0.0, excess_height.into()))
}

/// The point of a tile, from its top left, that Orx puts at an object's position.
pub fn compute_pivot(tileset: &Tileset, id: TileId, grid_size: i32) -> ObjectDelta {
    let Some(pivot) = get_graphic_setting(tileset, id, "Pivot") else {
        return compute_default_pivot(tileset, id, grid_size).unwrap_or_default();
    };
    let (keywords, size) = (pivot.as_text().unwrap_or_default().to_lowercase(), tileset.tile_image_size(id).to_f64());
    let axis_fraction = |min_keyword: &str, max_keyword: &str| {
        if keywords.contains(min_keyword) {
            0.0
        } else if keywords.contains(max_keyword) {
            1.0
        } else {
            0.5
        }
    };
    let keyword_pivot =
        ObjectDelta::new(axis_fraction("left", "right") * size.width, axis_fraction("top", "bottom") * size.height);
    pivot.as_vector().map_or(keyword_pivot, |(vector, _)| vector)
}
