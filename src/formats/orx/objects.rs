//! Converts placed objects to and from sections.

use std::{collections::BTreeMap, path::Path};

use euclid::Rotation2D;

use super::{
    graphic,
    sections::{Keys, Section, is_key},
    value::Setting,
};
use crate::model::{
    Cell, Degrees, Map, Object, ObjectDelta, ObjectSize, Placement, Properties, Shape, TypedValue, Value,
};

const DEPTH_PROPERTY: &str = "orx.z";
/// These would make the object's section a layer.
const LAYER_MARKER_KEYS: [&str; 2] = ["Map", "ObjectLayer"];

fn round_coordinate(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}

/// `cell` is the tile whose section it inherits from, if there is one.
pub fn read_object(map: &Map, Section { parent, mut keys }: Section, cell: Option<Cell>) -> Object {
    let rotation = keys.get("Rotation").and_then(Setting::as_number).inspect(|_| drop(keys.shift_remove("Rotation")));
    let mut take_vector = |key: &str, is_usable: fn(ObjectDelta) -> bool| {
        keys.get(key)?.as_vector().filter(|(vector, _)| is_usable(*vector)).inspect(|_| drop(keys.shift_remove(key)))
    };
    let (position, depth) = take_vector("Position", |_| true).unwrap_or_default();
    let mut object =
        Object { position: position.to_point(), rotation: rotation.map(Degrees), cell, ..Object::default() };
    if let Some(tile) = cell.and_then(|cell| map.tile(cell)) {
        let scale = take_vector("Scale", |factor| factor.x > 0.0 && factor.y > 0.0)
            .map_or(ObjectDelta::one(), |(factor, _)| factor);
        let size =
            tile.map_tileset.tileset.tile_image_size(tile.id).to_f64().to_vector().cast_unit().component_mul(scale);
        let pivot =
            graphic::compute_pivot(&tile.map_tileset.tileset, tile.id, map.grid.tile_size.height).component_mul(scale);
        let bottom_left = position
            + Rotation2D::new(object.rotation().to_angle()).transform_vector(ObjectDelta::new(0.0, size.y) - pivot);
        (object.position, object.size) =
            (bottom_left.map(round_coordinate).to_point(), Some(size.map(round_coordinate).to_size()));
    } else {
        object.size = take_vector("Size", |size| size.x >= 0.0 && size.y >= 0.0).map(|(size, _)| size.to_size());
        (object.class, object.shape) = (parent, object.size.is_none().then_some(Shape::Point));
    }
    add_properties(
        &mut object.properties,
        keys.iter().map(|(key, setting)| (key.to_owned(), setting.to_typed_property())),
    );
    if depth != 0.0 {
        object.properties.set(DEPTH_PROPERTY, Value::Float(depth));
    }
    object
}

/// The position, size, scale and rotation keys. `offset` translates into the exported map's coordinates.
fn build_geometry_keys(map: &Map, object: &Object, offset: ObjectDelta) -> Keys {
    let (mut keys, mut position) = (Keys::default(), object.position + offset);
    if let Some(tile) = map.object_tile(object) {
        let placement = Placement::new(map, object);
        let tile_size: ObjectSize =
            tile.map_tileset.tileset.tile_image_size(tile.id).max((1, 1).into()).to_f64().cast_unit();
        let scale = placement.rect.size().to_vector().cast_unit().component_div(tile_size.to_vector());
        let pivot =
            graphic::compute_pivot(&tile.map_tileset.tileset, tile.id, map.grid.tile_size.height).component_mul(scale);
        position = placement.to_world.transform_point(placement.rect.min + pivot.cast_unit()).cast_unit() + offset;
        if scale != ObjectDelta::one() {
            keys.insert("Scale".to_owned(), Setting::from_vector(scale.x, scale.y, 1.0));
        }
    } else if *object.shape() == Shape::Rectangle || !object.size().is_empty() {
        keys.insert("Size".to_owned(), Setting::from_vector(object.size().width, object.size().height, 0.0));
    }
    let depth =
        object.properties.get(DEPTH_PROPERTY).and_then(Setting::from_property).and_then(|depth| depth.as_number());
    // A position that could not be evaluated, such as a random range, is preserved until the object moves.
    let is_expression = object
        .properties
        .get("Position")
        .and_then(Setting::from_property)
        .is_some_and(|setting| setting.as_text().is_none());
    if !is_expression || position != Default::default() {
        keys.insert("Position".to_owned(), Setting::from_vector(position.x, position.y, depth.unwrap_or(0.0)));
    }
    if object.rotation().0 != 0.0 {
        keys.insert("Rotation".to_owned(), Setting::from_text(object.rotation().0));
    }
    keys
}

/// Orx has no such type, so the value is written as text and reads back as a string.
pub fn is_written_as_text(value: &Value) -> bool {
    matches!(value, Value::Color(_) | Value::File(_) | Value::Object(_) | Value::Unknown { .. })
}

/// File paths are written relative to `directory`.
fn convert_property(name: &str, typed_value: &TypedValue, geometry_keys: &Keys, directory: &Path) -> Option<Setting> {
    if !is_key(name) || name == DEPTH_PROPERTY || LAYER_MARKER_KEYS.contains(&name) || geometry_keys.contains_key(name)
    {
        None
    } else if is_written_as_text(&typed_value.value) {
        Setting::from_typed_property(&Value::String(typed_value.value.text(directory)).into())
    } else {
        Setting::from_typed_property(typed_value)
    }
}

pub fn supports_property(map: &Map, object: &Object, name: &str, typed_value: &TypedValue) -> bool {
    if name == DEPTH_PROPERTY {
        return matches!(typed_value.value, Value::Float(depth) if depth != 0.0);
    }
    convert_property(name, typed_value, &build_geometry_keys(map, object, ObjectDelta::zero()), Path::new("")).is_some()
}

pub fn build_object_keys(map: &Map, object: &Object, offset: ObjectDelta, directory: &Path) -> Keys {
    let mut keys = build_geometry_keys(map, object, offset);
    for (name, typed_value) in object.properties.iter() {
        if let Some(setting) = convert_property(name, typed_value, &keys, directory) {
            keys.insert(name.to_owned(), setting);
        }
    }
    keys
}

/// Like `Properties::set` for each, but not in quadratic time.
pub fn add_properties(properties: &mut Properties, added: impl Iterator<Item = (String, TypedValue)>) {
    let existing = properties.iter().map(|(name, value)| (name.to_owned(), value.clone()));
    *properties = existing.chain(added).collect::<BTreeMap<_, _>>().into_iter().collect();
}
