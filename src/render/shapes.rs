//! Draws the objects that have no image: outlines, pins, spawns and exits.

use std::collections::BTreeMap;

use euclid::{Transform2D, vec2};
use tiny_skia::FillRule;

use super::{
    scene::ComposeContext,
    surface::{SurfacePos, SurfaceRect, SurfaceSpace, build_path, round_rect},
    tile_image_cache::ToSurface,
};
use crate::model::{
    Color, EXIT_CLASS, Grid, ImageSpace, Layer, Map, Object, ObjectLayer, PixelSize, Placement, SPAWN_CLASS, Shape,
};

/// The distance from a point object to the top of its pin, in UI points.
pub const PIN_HEIGHT: f64 = 26.0;
const PIN_RADIUS: f64 = 9.0;
const FILL_ALPHA: u8 = 50;
/// In device pixels. A smaller shape is drawn as its bounding box.
const MIN_SHAPE_SIDE: f64 = 5.0;

pub const SELECTION_COLOR: Color = Color::rgb(0x5B, 0xA4, 0xFF);
const DEFAULT_COLOR: Color = Color::rgb(0xA0, 0xA0, 0xA4);
const SPAWN_COLOR: Color = Color::rgb(0x2E, 0xC8, 0xF0);
const EXIT_COLOR: Color = Color::rgb(0xFF, 0x9F, 0x1C);
const COLLISION_COLOR: Color = Color::rgb(0xFF, 0x4D, 0x6D);

/// The color of `class`, else that of `layer`, else gray.
pub fn resolve_marker_color(class: &str, layer: &ObjectLayer, class_colors: &BTreeMap<String, Color>) -> Color {
    let built_in = [(SPAWN_CLASS, SPAWN_COLOR), (EXIT_CLASS, EXIT_COLOR)]
        .into_iter()
        .find(|(name, _)| class.eq_ignore_ascii_case(name));
    class_colors.get(class).copied().or(built_in.map(|(_, color)| color)).or(layer.color).unwrap_or(DEFAULT_COLOR)
}

fn multiply_alpha(color: Color, alpha: u8) -> Color {
    color.multiply(Color::WHITE.with_alpha(alpha))
}

impl ComposeContext<'_> {
    pub(super) fn draw_shape(&mut self, object: &Object, placement: &Placement, to_surface: &ToSurface, color: Color) {
        let outline = placement.outline(object);
        let points: Vec<SurfacePos> = outline.points.iter().map(|point| to_surface.transform_point(*point)).collect();
        let has_class = |class: &str| object.class().eq_ignore_ascii_case(class);
        if let (Shape::Point, [tip]) = (object.shape(), &points[..]) {
            return self.draw_pin(*tip, color, has_class(SPAWN_CLASS));
        }
        let (pixel_ratio, bounds) = (self.scene.options.pixel_ratio, SurfaceRect::from_points(&points));
        let width =
            if bounds.width().max(bounds.height()) < 12.0 * pixel_ratio { 1.0 } else { (2.0 * pixel_ratio).round() };
        let shadow = multiply_alpha(Color::BLACK, color.a / 2);
        let is_filled = !self.scene.options.unfilled_classes.contains(object.class());
        let is_axis_aligned_rect =
            *object.shape() == Shape::Rectangle && points[0].y == points[1].y && points[1].x == points[2].x;
        if is_axis_aligned_rect || bounds.width().max(bounds.height()) < MIN_SHAPE_SIDE {
            let mut rect = round_rect(bounds);
            rect.set_size(rect.size().max(PixelSize::splat(1)));
            if width > 1.0 {
                self.surface.stroke_rect(rect.inflate(1, 1), 1, shadow);
            }
            if is_filled {
                self.surface.fill_rect(rect, multiply_alpha(color, FILL_ALPHA));
            }
            self.surface.stroke_rect(rect, width as i32, color);
        } else {
            if outline.is_closed && is_filled {
                self.surface.fill_polygon(&points, multiply_alpha(color, FILL_ALPHA));
            }
            self.surface.stroke_polyline(&points, outline.is_closed, width + 2.0, shadow);
            self.surface.stroke_polyline(&points, outline.is_closed, width, color);
        }
        if has_class(EXIT_CLASS) {
            self.draw_arrow(
                bounds.center(),
                (bounds.width().min(bounds.height()) * 0.3).min(12.0 * pixel_ratio),
                color,
            );
        }
    }

    pub(super) fn draw_selection_outlines(&mut self) {
        let width = self.scene.options.pixel_ratio.round().max(1.0);
        for (object, placement, offset) in std::mem::take(&mut self.pending_outlines) {
            let to_surface = self.to_surface.pre_translate(offset);
            let bounds = to_surface.outer_transformed_box(&placement.bounds());
            let is_box = object.is_tile() || matches!(object.shape(), Shape::Rectangle | Shape::Text(_));
            let is_axis_aligned = placement.to_world.m12 == 0.0 && placement.to_world.m21 == 0.0;
            if (is_box && is_axis_aligned) || bounds.width().max(bounds.height()) < MIN_SHAPE_SIDE {
                self.surface.stroke_rect(round_rect(bounds.inflate(width, width)), width as i32, SELECTION_COLOR);
            } else {
                let outline = placement.outline(object);
                let points: Vec<_> = outline.points.iter().map(|point| to_surface.transform_point(*point)).collect();
                self.surface.stroke_polyline(&points, outline.is_closed, width, SELECTION_COLOR);
            }
        }
    }

    fn draw_outlined_polygon(&mut self, points: impl IntoIterator<Item = SurfacePos>, color: Color) {
        if let Some(path) = build_path(points, true) {
            self.surface.stroke_path(
                &path,
                2.5 * self.scene.options.pixel_ratio,
                multiply_alpha(Color::BLACK, color.a / 3 * 2),
            );
            self.surface.fill_path(&path, color, FillRule::Winding);
        }
    }

    fn draw_arrow(&mut self, center: SurfacePos, radius: f64, color: Color) {
        let corners = [(-1.0, -0.35), (0.0, -0.35), (0.0, -0.9), (1.0, 0.0), (0.0, 0.9), (0.0, 0.35), (-1.0, 0.35)];
        if radius >= 3.0 {
            self.draw_outlined_polygon(corners.map(|(x, y)| center + vec2(x, y) * radius), color);
        }
    }

    /// The pin contains a person icon if `is_spawn`, and otherwise a dot.
    fn draw_pin(&mut self, tip: SurfacePos, color: Color, is_spawn: bool) {
        let options = &self.scene.options;
        // At low zoom, pins scale with the map so that they do not obscure it.
        let scale = (options.scale.get() * 2.0).min(options.pixel_ratio);
        if PIN_HEIGHT * scale < 2.0 * MIN_SHAPE_SIDE {
            return self.surface.fill_rect(round_rect(SurfaceRect::new(tip, tip).inflate(1.5, 1.5)), color);
        }
        let head = tip - vec2(0.0, (PIN_HEIGHT - PIN_RADIUS) * scale);
        let arc = move |center: SurfacePos, radius: f64, start_angle: f64, end_angle: f64| {
            (0..=20).map(move |step| {
                center
                    + euclid::Vector2D::from_angle_and_length(
                        euclid::Angle::degrees(start_angle + (end_angle - start_angle) * f64::from(step) / 20.0),
                        radius * scale,
                    )
            })
        };
        self.draw_outlined_polygon(arc(head, PIN_RADIUS, 148.0, 392.0).chain([tip]), color);
        let icon = match is_spawn {
            true => vec![
                arc(head - vec2(0.0, 2.8 * scale), 2.8, 0.0, 360.0),
                arc(head + vec2(0.0, 5.6 * scale), 4.8, 180.0, 360.0),
            ],
            false => vec![arc(head, 3.2, 0.0, 360.0)],
        };
        for path in icon.into_iter().filter_map(|part| build_path(part, true)) {
            self.surface.fill_path(&path, multiply_alpha(Color::WHITE, color.a), FillRule::Winding);
        }
    }

    /// The source space of `to_surface` is the tile's image.
    pub(super) fn draw_collision_shapes(
        &mut self,
        shapes: &Layer,
        to_surface: Transform2D<f64, ImageSpace, SurfaceSpace>,
    ) {
        let orthogonal_map = Map::new(Grid::orthogonal(Default::default(), PixelSize::splat(1)));
        for object in shapes.objects().iter().filter(|object| object.visible()) {
            self.draw_shape(
                object,
                &Placement::new(&orthogonal_map, object),
                &to_surface.with_source(),
                COLLISION_COLOR,
            );
        }
    }
}
