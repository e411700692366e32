//! Writes tiles as object, graphic and body sections.

use super::Writer;
use crate::formats::orx::{
    GRAPHIC_PREFIX, ID_PROPERTY, PREFIX, SECTION_PROPERTY,
    body::flip_corner,
    graphic,
    name_allocator::is_section_name,
    sections::{Keys, is_key},
    value::Setting,
};
use crate::model::{Object, Properties, Shape, Tile, TileId, TileRef, Tileset, TypedValue, Value};

const TEXTURE_KEYS: [&str; 4] = ["Texture", "TextureOrigin", "TextureCorner", "TextureSize"];

pub fn get_string_property<'a>(tile: Option<&'a Tile>, property: &str) -> Option<&'a str> {
    if let Value::String(text) = tile?.properties.value(property)? { Some(text) } else { None }
}

/// The key and value that a property of a tile or layer represents.
pub fn property_to_key<'a>(prefix: &str, name: &'a str, value: &TypedValue) -> Option<(&'a str, Setting)> {
    let is_reserved =
        [ID_PROPERTY, SECTION_PROPERTY].contains(&name) || prefix == PREFIX && name.starts_with(GRAPHIC_PREFIX);
    let key =
        name.strip_prefix(prefix).filter(|key| is_key(key) && !is_reserved && !["Map", "ObjectLayer"].contains(key))?;
    Some((key, Setting::from_property(value)?))
}

pub fn add_prefixed_keys(prefix: &str, properties: &Properties, keys: &mut Keys) {
    for (key, setting) in properties.iter().filter_map(|(name, value)| property_to_key(prefix, name, value)) {
        if !keys.contains_key(key) {
            keys.insert(key.to_owned(), setting);
        }
    }
}

pub fn is_box(shape: &Object) -> bool {
    *shape.shape() == Shape::Rectangle && shape.rotation().0 == 0.0 && !shape.is_tile() && !shape.size().is_empty()
}

/// Whether a box part represents the shape without loss.
pub fn has_only_geometry(shape: &Object) -> bool {
    shape.name().is_empty() && shape.class().is_empty() && shape.properties.is_empty() && shape.visible()
}

/// The collision rectangles that become its body.
pub fn collision_boxes(tile: &Tile) -> impl Iterator<Item = &Object> {
    let shapes =
        tile.collision.iter().filter(|_| tile.properties.get("orx.Body").is_none()).flat_map(|layer| layer.objects());
    shapes.map(|shape| &**shape).filter(|shape| is_box(shape))
}

impl Writer<'_, '_> {
    fn build_texture_keys(&mut self, tileset: &Tileset, id: TileId) -> Keys {
        let mut keys = Keys::default();
        if let Some((image, rect)) = tileset.tile_image(id) {
            keys.insert(
                "Texture".to_owned(),
                Setting::from_text(
                    self.companions.get_or_add_image_file(&tileset.name, image).to_raw_path(self.directory),
                ),
            );
            if !rect.is_empty() {
                keys.insert(
                    "TextureOrigin".to_owned(),
                    Setting::from_vector(rect.min.x.into(), rect.min.y.into(), 0.0),
                );
                keys.insert(
                    "TextureSize".to_owned(),
                    Setting::from_vector(rect.width().into(), rect.height().into(), 0.0),
                );
            }
        }
        keys
    }

    /// Adds a section named `preferred_name`, which tiles with identical keys may share, or else one named after
    /// `name_stem`.
    fn add_shared_section(
        &mut self,
        preferred_name: Option<&str>,
        name_stem: &str,
        build_keys: impl Fn(&str) -> Keys,
    ) -> String {
        let is_usable = |preferred_name: &&str| {
            is_section_name(preferred_name)
                && self.sections.get(*preferred_name).is_none_or(|other| other.keys == build_keys(preferred_name))
        };
        let name = preferred_name
            .filter(is_usable)
            .map(str::to_owned)
            .unwrap_or_else(|| self.names.allocate_unique(name_stem, "Tile"));
        self.sections.insert(name.clone(), build_keys(&name).into());
        name
    }

    fn add_body(&mut self, TileRef { map_tileset, id, flips }: TileRef, stem: &str) -> Option<String> {
        let (tileset, mut parts) = (&map_tileset.tileset, Vec::new());
        let (pivot, size) = (graphic::compute_pivot(tileset, id, self.grid_size), tileset.tile_image_size(id).to_f64());
        for shape in tileset.tile(id).into_iter().flat_map(collision_boxes) {
            let box_size = shape.size();
            let corner = flip_corner(shape.position, box_size, size.cast_unit(), flips);
            let (corner, mut keys) = (corner - pivot, Keys::default());
            keys.insert("Type".to_owned(), Setting::from_text("box"));
            keys.insert("TopLeft".to_owned(), Setting::from_vector(corner.x, corner.y, 0.0));
            keys.insert(
                "BottomRight".to_owned(),
                Setting::from_vector(corner.x + box_size.width, corner.y + box_size.height, 0.0),
            );
            keys.insert("Solid".to_owned(), Setting::from_text(true));
            parts.push(self.add_shared_section(None, &format!("{stem}_Box"), |_| keys.clone()));
        }
        let mut keys = Keys::default();
        keys.insert("PartList".to_owned(), Setting::from_list(Some(parts).filter(|parts| !parts.is_empty())?));
        Some(self.add_shared_section(None, &format!("{stem}_Body"), |_| keys.clone()))
    }

    /// Adds the sections for a tile with its flips, and returns the name of its object section.
    pub(super) fn add_tile(&mut self, tile: TileRef) -> String {
        let (tileset, data) = (&tile.map_tileset.tileset, tile.data());
        let is_variant = tile.flips != graphic::get_base_flips(tileset, tile.id);
        let original_name = |property| get_string_property(data, property).filter(|_| !is_variant);
        let base = get_string_property(data, SECTION_PROPERTY)
            .map_or_else(|| format!("{}_{}", tileset.name, tile.id.0), str::to_owned);
        let stem =
            if is_variant { format!("{base}_{}", graphic::flip_keyword(tile.flips).unwrap_or("plain")) } else { base };

        let (mut graphic_keys, mut keys) = (self.build_texture_keys(tileset, tile.id), Keys::default());
        if let Some(pivot) = graphic::compute_default_pivot(tileset, tile.id, self.grid_size) {
            graphic_keys.insert("Pivot".to_owned(), Setting::from_vector(pivot.x, pivot.y, 0.0));
        }
        if let Some(data) = data {
            add_prefixed_keys(GRAPHIC_PREFIX, &data.properties, &mut graphic_keys);
            add_prefixed_keys(PREFIX, &data.properties, &mut keys);
        }
        if is_variant {
            graphic_keys
                .insert("Flip".to_owned(), Setting::from_text(graphic::flip_keyword(tile.flips).unwrap_or("none")));
        }
        if let Some(body) = self.add_body(tile, &stem) {
            keys.insert("Body".to_owned(), Setting::Text(body));
        }
        // `Flip` in an object section also flips the object, which would cancel a flip added for the graphic.
        let shares_section = !keys.contains_key("Graphic")
            && (original_name(SECTION_PROPERTY).is_some() || !graphic_keys.contains_key("Flip"))
            && graphic_keys.contains_key("Texture")
            && graphic_keys
                .keys()
                .map(String::as_str)
                .all(|key| TEXTURE_KEYS.contains(&key) || ["Flip", "Pivot"].contains(&key));
        if shares_section {
            keys.extend(graphic_keys.clone());
        } else if !graphic_keys.is_empty() {
            keys.insert(
                "Graphic".to_owned(),
                Setting::Text(self.add_shared_section(
                    original_name("orx.Graphic"),
                    &format!("{stem}_Graphic"),
                    |_| graphic_keys.clone(),
                )),
            );
        }
        self.add_shared_section(original_name(SECTION_PROPERTY), &stem, |name| {
            let mut keys = keys.clone();
            if shares_section {
                keys.insert("Graphic".to_owned(), Setting::from_text(name));
            }
            keys
        })
    }
}
