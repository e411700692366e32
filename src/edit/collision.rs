//! Generates collision shapes from a tile's pixels.

use std::{collections::BTreeMap, sync::Arc};

use euclid::vec2;

use crate::{
    images::Bitmap,
    model::{
        DrawOrder, Layer, LayerKind, Object, ObjectDelta, ObjectId, ObjectKey, ObjectLayer, PixelPos, PixelRect, Shape,
    },
};

/// Pixels with a lower alpha, such as a soft shadow, do not collide.
const SOLID_ALPHA: u8 = 128;
/// The maximum distance, in pixels, between a simplified outline and the traced one.
const TOLERANCE: f64 = 0.9;
/// Components with a smaller area, in pixels, get no shape.
const MIN_SHAPE_AREA: f64 = 4.0;

fn iter_solid_pixels(bitmap: &Bitmap) -> impl Iterator<Item = PixelPos> {
    let positions = bitmap.rect().y_range().flat_map(|y| bitmap.rect().x_range().map(move |x| PixelPos::new(x, y)));
    positions.filter(|position| bitmap.get(*position).alpha() >= SOLID_ALPHA)
}

/// Builds an object layer from `shapes`, assigning new keys and ids. Returns `None` if `shapes` is empty.
pub fn build_shape_layer(shapes: Vec<Object>) -> Option<Arc<Layer>> {
    let numbered = shapes
        .into_iter()
        .zip(1..)
        .map(|(shape, id)| Arc::new(Object { key: ObjectKey::default(), id: ObjectId(id), ..shape }));
    let layer = ObjectLayer { color: None, draw_order: DrawOrder::Index, objects: numbered.collect() };
    (!layer.objects.is_empty()).then(|| Arc::new(Layer::new("", LayerKind::Objects(layer))))
}

pub fn create_bounding_box(bitmap: &Bitmap) -> Vec<Object> {
    let bounds =
        PixelRect::from_points(iter_solid_pixels(bitmap).flat_map(|position| [position, position + vec2(1, 1)]))
            .to_f64()
            .cast_unit();
    (!bounds.is_empty())
        .then(|| Object { position: bounds.min, size: Some(bounds.size()), ..Object::default() })
        .into_iter()
        .collect()
}

/// Returns one polygon for each connected component of solid pixels. Holes are filled.
pub fn trace_outlines(bitmap: &Bitmap) -> Vec<Object> {
    // Every edge between a solid pixel and a transparent one, directed clockwise.
    let mut edges: BTreeMap<(i32, i32), Vec<PixelPos>> = BTreeMap::new();
    for position in iter_solid_pixels(bitmap) {
        let corners = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)].map(|(x, y)| position + vec2(x, y));
        for (side, (x, y)) in corners.windows(2).zip([(0, -1), (1, 0), (0, 1), (-1, 0)]) {
            if bitmap.get(position + vec2(x, y)).alpha() < SOLID_ALPHA {
                edges.entry(side[0].to_tuple()).or_default().push(side[1]);
            }
        }
    }
    let mut shapes = Vec::new();
    while let Some(start) = edges.keys().next().map(|start| PixelPos::from(*start)) {
        let mut take_next_edge = |position: &PixelPos| {
            let next = edges.get_mut(&position.to_tuple())?.pop();
            edges.get(&position.to_tuple()).is_some_and(Vec::is_empty).then(|| edges.remove(&position.to_tuple()));
            next
        };
        let ring: Vec<ObjectDelta> = std::iter::successors(Some(start), &mut take_next_edge)
            .map(|position| (position - start).to_f64().cast_unit())
            .collect();
        let area = ring.windows(2).map(|pair| pair[0].cross(pair[1])).sum::<f64>() / 2.0;
        let mut points = Vec::new();
        simplify_polyline(&ring, &mut points);
        if area >= MIN_SHAPE_AREA && points.len() >= 3 {
            shapes.push(Object {
                position: start.to_f64().cast_unit(),
                shape: Some(Shape::Polygon(points)),
                ..Object::default()
            });
        }
    }
    shapes
}

/// Douglas-Peucker. Appends the retained points of `line` to `simplified`, except the last.
fn simplify_polyline(line: &[ObjectDelta], simplified: &mut Vec<ObjectDelta>) {
    let [first, .., last] = *line else { return };
    let distance = |point: &ObjectDelta| {
        (last - first)
            .try_normalize()
            .map_or((*point - first).length(), |direction| direction.cross(*point - first).abs())
    };
    match line.iter().map(distance).enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        Some((index, max_distance)) if max_distance > TOLERANCE => {
            simplify_polyline(&line[..=index], simplified);
            simplify_polyline(&line[index..], simplified);
        }
        _ => simplified.push(first),
    }
}
