//! The collision grid as a tile layer, drawn with a generated tileset of numbered colours.

use euclid::vec2;

use super::RADIX;
use crate::{
    images::{self, Bitmap, ImageError, Pixel},
    model::{
        Color, Image, ImageSource, Layer, Map, MapTileset, PixelPos, PixelSize, Properties, RenderSize, Tileset, Value,
    },
};

/// The property that identifies the collision layer and its tileset.
pub const PROPERTY: &str = "map3.collision";
pub const NAME: &str = "Collision";
/// Ids are in `0..ID_COUNT`; 0 means no collision.
pub const ID_COUNT: u32 = RADIX;

const COLUMNS: i32 = 6;
/// Digit glyphs of 3 x 5 pixels: one octal digit per row, from the top.
const GLYPHS: [u16; 10] = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];

pub(super) fn has_collision_property(properties: &Properties) -> bool {
    properties.value(PROPERTY) == Some(&Value::Bool(true))
}

pub fn collision_properties() -> Properties {
    Properties::from_iter([(PROPERTY.to_owned(), Value::Bool(true).into())])
}

/// The tile layer that has `PROPERTY`, else the one named `NAME`.
pub fn find_layer(map: &Map) -> Option<&Layer> {
    let tile_layers = || map.all_layers().map(|layer| &**layer).filter(|layer| layer.tiles().is_some());
    let find_by_name = || tile_layers().find(|layer| layer.name.eq_ignore_ascii_case(NAME));
    tile_layers().find(|layer| has_collision_property(&layer.properties)).or_else(find_by_name)
}

pub fn find_tileset(map: &Map) -> Option<&MapTileset> {
    map.tilesets.iter().find(|map_tileset| has_collision_property(&map_tileset.tileset.properties))
}

/// Id 1 (wall) is red, and consecutive ids get widely separated hues.
pub fn id_color(id: u32) -> Color {
    let Some(hue_step) = id.checked_sub(1) else { return Color::rgb(96, 96, 96) };
    let hue = (f64::from(hue_step) * 0.381_966).fract() * 6.0;
    let channel = |centre: f64| {
        let distance = 3.0 - ((hue - centre).rem_euclid(6.0) - 3.0).abs();
        (30.0 + 170.0 * (2.0 - distance).clamp(0.0, 1.0)) as u8
    };
    Color::rgb(channel(0.0), channel(2.0), channel(4.0))
}

/// Whether the glyphs of `id` cover `position` in a tile of `side` pixels.
fn is_glyph_pixel(id: u32, side: i32, position: PixelPos) -> bool {
    let digits = if id < 10 { &[id][..] } else { &[id / 10, id % 10] };
    let (width, scale) = (digits.len() as i32 * 4 - 1, (side / 12).max(1));
    let position = position - vec2(side - width * scale, side - 5 * scale) / 2;
    let (x, y) = (position.x.div_euclid(scale), position.y.div_euclid(scale));
    (0..width).contains(&x)
        && (0..5).contains(&y)
        && x % 4 < 3
        && GLYPHS[digits[x as usize / 4] as usize] >> (14 - y * 3 - x % 4) & 1 == 1
}

/// Tile `n` shows id `n`. On a grid too small or too large to draw numbers for, it is scaled.
pub fn generate_tileset(grid_size: PixelSize) -> Result<Tileset, ImageError> {
    let side = grid_size.width.clamp(8, 128);
    let size = PixelSize::splat(side * COLUMNS);
    let bitmap = Bitmap::from_fn(size, |position| {
        let (id, local_position) = (
            (position.y / side * COLUMNS + position.x / side) as u32,
            PixelPos::new(position.x % side, position.y % side),
        );
        let on_edge = [local_position.x, local_position.y].iter().any(|coordinate| [0, side - 1].contains(coordinate));
        Pixel::from(if is_glyph_pixel(id, side, local_position) {
            Color::WHITE
        } else {
            id_color(id).with_alpha(if on_edge { 220 } else { 150 })
        })
    });
    let source = ImageSource::Embedded(images::encode(bitmap, image::ImageFormat::Png)?.into());
    Ok(Tileset {
        name: NAME.into(),
        tile_size: PixelSize::splat(side),
        render_size: if grid_size == PixelSize::splat(side) { RenderSize::Tile } else { RenderSize::Grid },
        properties: collision_properties(),
        image: Some(Image { source, color_key: None, size }),
        ..Tileset::default()
    })
}
