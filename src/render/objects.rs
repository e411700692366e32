//! Draws object layers.

use std::sync::Arc;

use euclid::vec2;

use super::{
    blend::Blend,
    object_bounds::ObjectBounds,
    scene::{ComposeContext, LayerStyle},
    shapes::resolve_marker_color,
};
use crate::model::{Cell, DrawOrder, Object, ObjectLayer, Placement, Shape};

impl<'a> ComposeContext<'a> {
    pub(super) fn draw_object_layer(&mut self, layer: &ObjectLayer, bounds: &'a ObjectBounds, style: LayerStyle) {
        let scene = self.scene;
        let area = self.area.translate(-style.offset).inflate(scene.marker_margin(), scene.marker_margin());
        let mut visible_objects: Vec<(f64, &Arc<Object>)> =
            bounds.find_intersecting(area).map(|object| (object.position.y, object)).collect();
        if layer.draw_order == DrawOrder::TopDown {
            visible_objects.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        }
        let to_surface = self.to_surface.pre_translate(style.offset);
        for (_, object) in visible_objects {
            let (placement, opacity) = (Placement::new(&scene.map, object), style.opacity * object.opacity());
            if scene.options.outlined_objects.as_ref().is_some_and(|keys| keys.contains(&object.key)) {
                self.pending_outlines.push((object, placement, style.offset));
            }
            if object.is_tile() {
                self.draw_tile_object(object, &placement, LayerStyle { opacity, ..style });
            } else if scene.options.shapes {
                match object.shape() {
                    Shape::Text(text) => {
                        let layout = scene.cache.text_layouts.get_layout(object, text, placement.rect);
                        let color = text.color.with_alpha((f64::from(text.color.a) * opacity) as u8);
                        self.draw_text(&layout, placement.to_world.then(&to_surface), color);
                    }
                    _ => {
                        let color = resolve_marker_color(object.class(), layer, &scene.options.class_colors);
                        self.draw_shape(
                            object,
                            &placement,
                            &to_surface,
                            color.with_alpha((f64::from(color.a) * opacity) as u8),
                        );
                    }
                }
            }
        }
    }

    fn draw_tile_object(&mut self, object: &Object, placement: &Placement, style: LayerStyle) {
        let scene = self.scene;
        let tile = scene.map.object_tile(object);
        let (tileset_address, cell) = match (object.cell, tile) {
            (None, Some(tile)) => {
                (Arc::as_ptr(&tile.map_tileset.tileset).addr(), tile.map_tileset.cell(tile.id, tile.flips))
            }
            (cell, _) => (0, cell.unwrap_or(Cell::EMPTY)),
        };
        let bottom_left = vec2(placement.rect.min.x, placement.rect.max.y);
        let from_anchor = placement
            .to_world
            .pre_translate(bottom_left)
            .then(&self.to_surface.pre_translate(style.offset))
            .with_source();
        let (prepared, surface) = self.prepare_tile(tileset_address, cell, style.tint, || tile);
        let layout = prepared.compute_layout(placement.rect.size().cast_unit());
        prepared.draw(&scene.cache, surface, layout, &from_anchor, Blend::new(style.mode, style.opacity));
        if let Some(shapes) = prepared.collision.clone().filter(|_| scene.options.collision_shapes) {
            let to_surface = prepared.compute_transform(prepared.source_size(), layout).then(&from_anchor);
            self.draw_collision_shapes(&shapes, to_surface);
        }
    }
}
