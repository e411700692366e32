//! Reads an exported body section back as collision rectangles.

use super::{config::Config, graphic, value::Setting};
use crate::model::{Flips, Object, ObjectId, ObjectPos, ObjectSize, TileId, Tileset};

/// Mirrors the top left `corner` of a rectangle of `size` within its tile.
pub fn flip_corner(mut corner: ObjectPos, size: ObjectSize, tile_size: ObjectSize, flips: Flips) -> ObjectPos {
    if flips.contains(Flips::HORIZONTAL) {
        corner.x = tile_size.width - corner.x - size.width;
    }
    if flips.contains(Flips::VERTICAL) {
        corner.y = tile_size.height - corner.y - size.height;
    }
    corner
}

/// The rectangles and their section names, if the body of the tile in `section` has exactly the names and keys that an
/// export writes. Any other body stays in the properties.
pub fn read_boxes(
    config: &Config,
    section: &str,
    tileset: &Tileset,
    id: TileId,
    grid_size: i32,
) -> Option<(Vec<Object>, Vec<String>)> {
    let body_name = format!("{section}_Body");
    config.resolve_key(section, "Body").ok()?.filter(|setting| setting.as_text() == Some(&body_name))?;
    let body = config.resolve_keys(&body_name).ok().filter(|keys| keys.keys().map(String::as_str).eq(["PartList"]))?;
    let part_names = body.get("PartList")?.items();
    let (pivot, tile_size) =
        (graphic::compute_pivot(tileset, id, grid_size), tileset.tile_image_size(id).to_f64().cast_unit());
    let read_box = |(name, number): (&String, u32)| {
        let expected_name = if number == 1 { format!("{section}_Box") } else { format!("{section}_Box_{number}") };
        let keys = config
            .resolve_keys(name)
            .ok()
            .filter(|keys| *name == expected_name && keys.keys().map(String::as_str).count() == 4)?;
        let read_corner = |key| keys.get(key)?.as_vector().filter(|(_, z)| *z == 0.0).map(|(corner, _)| corner + pivot);
        let (top_left, bottom_right) = (read_corner("TopLeft")?, read_corner("BottomRight")?);
        let size = (bottom_right - top_left).to_size();
        let is_solid_box = keys.get("Type") == Some(&Setting::from_text("box"))
            && keys.get("Solid") == Some(&Setting::from_text(true));
        let position = flip_corner(top_left.to_point(), size, tile_size, graphic::get_base_flips(tileset, id));
        (is_solid_box && !size.is_empty()).then(|| Object {
            id: ObjectId(number),
            position,
            size: Some(size),
            ..Object::default()
        })
    };
    let boxes: Vec<_> = part_names.iter().zip(1..).map(read_box).collect::<Option<_>>()?;
    (!boxes.is_empty()).then(|| (boxes, part_names.iter().cloned().chain([body_name]).collect()))
}
