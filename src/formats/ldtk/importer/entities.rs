//! Converts each entity to one object.

use super::{Importer, fields::set_text};
use crate::formats::ldtk::{
    fit::{Fit, Rect, is_same_rect},
    legacy::ResolvedEntity,
    schema::{Entity, RenderMode, Uid},
};
use crate::model::{Cell, Flips, Image, Object, ObjectId, PixelDelta, PixelRect, Shape, Value};

/// LDtk's border when `nineSliceBorders` is incomplete.
const DEFAULT_NINE_SLICE_BORDER: f64 = 2.0;

/// The definition, the tile, and the bits of the size and the pivot.
pub type EntityImageKey = (Option<Uid>, (Uid, PixelRect), [u64; 4]);

#[derive(Clone, Copy)]
pub struct EntityImage {
    cell: Cell,
    /// The rectangle of the object, relative to the entity's top left corner.
    rect: Rect,
}

impl<'a> Importer<'a> {
    /// `origin` is the level's position on the map.
    pub fn import_entity(&mut self, instance: &'a Entity, origin: PixelDelta) -> Object {
        let entity = self.definitions.resolve_entity(instance);
        let (position, bounds) =
            (entity.position + origin.to_f64().cast_unit(), Rect::from_size(entity.size.cast_unit()));
        let mut properties = self.import_fields(&instance.field_instances);
        set_text(&mut properties, "ldtk.iid", instance.iid.as_deref());
        set_text(&mut properties, "ldtk.tags", Some(entity.tags));
        for (name, fraction) in [("ldtk.pivotX", entity.pivot.x), ("ldtk.pivotY", entity.pivot.y)] {
            if fraction != 0.0 {
                properties.set(name, Value::Float(fraction));
            }
        }
        let image = self.find_entity_image(&entity);
        if image.is_some_and(|image| image.rect != bounds) {
            properties.set("ldtk.width", Value::Float(entity.size.width));
            properties.set("ldtk.height", Value::Float(entity.size.height));
        }
        self.imported_entity_count += 1;
        let object = Object {
            id: ObjectId(self.imported_entity_count),
            class: Some(entity.name.into()),
            properties,
            ..Object::default()
        };
        match image {
            Some(EntityImage { cell, rect }) => Object {
                position: position + euclid::vec2(rect.min.x, rect.max.y),
                size: Some(rect.size().cast_unit()),
                cell: Some(cell),
                opacity: Some(entity.tile_opacity).filter(|opacity| *opacity < 1.0),
                ..object
            },
            None => Object {
                position,
                size: Some(entity.size),
                shape: (entity.definition.render_mode == RenderMode::Ellipse).then_some(Shape::Ellipse),
                ..object
            },
        }
    }

    fn find_entity_image(&mut self, entity: &ResolvedEntity<'a>) -> Option<EntityImage> {
        let tile @ (tileset_uid, source) = entity.tile?;
        let geometry = [entity.size.width, entity.size.height, entity.pivot.x, entity.pivot.y];
        let key = (entity.instance.def_uid, tile, geometry.map(f64::to_bits));
        if let Some(image) = self.entity_images.get(&key) {
            return Some(*image);
        }
        let tileset = self.tilesets.get(&tileset_uid).filter(|tileset| tileset.definition.rel_path.is_some());
        let Some(sheet) = tileset.map(|tileset| tileset.image.clone()) else {
            self.imageless_entity_names.insert(entity.name);
            return None;
        };
        let image = self.create_entity_image(entity, &sheet, source);
        self.entity_images.insert(key, image);
        Some(image)
    }

    /// A tile object stretches its tile, so any other result needs a generated image. That has the
    /// entity's bounds, unless the tile extends past them.
    fn create_entity_image(&mut self, entity: &ResolvedEntity, sheet: &Image, source: PixelRect) -> EntityImage {
        let borders = match entity.definition.nine_slice_borders[..] {
            [top, right, bottom, left] => [[left, right], [top, bottom]].map(|pair| pair.map(|border| border.0.into())),
            _ => [[DEFAULT_NINE_SLICE_BORDER; 2]; 2],
        };
        let source = source.to_f64().cast_unit();
        let size = if entity.size.is_empty() { source.size() } else { entity.size.cast_unit() };
        let (bounds, fit) = (Rect::from_size(size), Fit::new(entity.tile_mode, source, size, entity.pivot, borders));
        let fills_bounds = is_same_rect(fit.target, bounds);
        let is_exact = fit.is_scaled_rect() && (fills_bounds || !bounds.inflate(0.5, 0.5).contains_box(&fit.target));
        if !is_exact {
            match self.sprites.add_generated(sheet, &fit, bounds) {
                Ok(index) => return EntityImage { cell: self.sprites.to_cell(index, Flips::NONE), rect: bounds },
                Err(_) if fit.is_scaled_rect() => {}
                Err(error) => self.add_warning(format!("the tile of entity {:?} is stretched: {error}", entity.name)),
            }
        }
        let index = self.sprites.add_rect(sheet, fit.rounded_source());
        let rect = if fills_bounds { bounds } else { fit.target };
        EntityImage { cell: self.sprites.to_cell(index, Flips::NONE), rect }
    }
}
