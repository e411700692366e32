//! Edits the points of polygons and polylines. Each operation returns the resulting shapes.

use std::{collections::BTreeSet, sync::Arc};

use super::objects::{self, round_delta};
use crate::model::{Map, Object, ObjectDelta, ObjectKey, Placement, Shape};

/// Replaces an object's shape with the result of `edit`. If that is empty the object is removed; additional shapes
/// become copies of the object.
pub fn replace_shape(map: &mut Map, key: ObjectKey, edit: impl Fn(&Shape) -> Vec<Shape>) {
    let Some((layer, object)) = map.object(key).map(|(layer, object)| (layer.key, Arc::clone(object))) else { return };
    let mut shapes =
        edit(object.shape()).into_iter().filter(|shape| shape.points().is_none_or(|points| points.len() >= 2));
    match shapes.next() {
        Some(shape) => {
            map.edit_objects(|candidate| candidate.key == key, |candidate| candidate.shape = Some(shape.clone()))
        }
        None => drop(objects::remove(map, |candidate| candidate.key == key)),
    }
    let mut copies: Vec<_> =
        shapes.map(|shape| Arc::new(Object { shape: Some(shape), ..Object::clone(&object) })).collect();
    objects::reassign_ids(map, &mut copies);
    objects::append(map, copies.into_iter().map(|copy| (layer, copy)));
}

fn rebuild_shape(shape: &Shape, points: Vec<ObjectDelta>) -> Shape {
    if matches!(shape, Shape::Polygon(_)) && points.len() >= 3 {
        Shape::Polygon(points)
    } else {
        Shape::Polyline(points)
    }
}

/// Returns the index of the point after `index`, if both ends of that segment are in `selected`.
fn find_selected_segment_end(shape: &Shape, selected: &BTreeSet<usize>, index: usize) -> Option<usize> {
    let point_count = shape.points()?.len();
    let next = Some(index + 1).filter(|next| *next < point_count).or(matches!(shape, Shape::Polygon(_)).then_some(0))?;
    (selected.contains(&index) && selected.contains(&next)).then_some(next)
}

pub fn remove_points(shape: &Shape, selected: &BTreeSet<usize>) -> Vec<Shape> {
    let points = shape.points().unwrap_or_default().iter().enumerate();
    vec![rebuild_shape(shape, points.filter(|(index, _)| !selected.contains(index)).map(|(_, point)| *point).collect())]
}

/// Inserts the midpoint of each selected segment.
pub fn split_segments(shape: &Shape, selected: &BTreeSet<usize>) -> Vec<Shape> {
    let points = shape.points().unwrap_or_default();
    let with_midpoint = |(index, point): (usize, &ObjectDelta)| {
        [
            Some(*point),
            find_selected_segment_end(shape, selected, index).map(|next| round_delta(point.lerp(points[next], 0.5))),
        ]
    };
    vec![rebuild_shape(shape, points.iter().enumerate().flat_map(with_midpoint).flatten().collect())]
}

/// Merges each run of adjacent selected points into their average.
pub fn join_points(shape: &Shape, selected: &BTreeSet<usize>) -> Vec<Shape> {
    let points = shape.points().unwrap_or_default();
    let mut order: Vec<usize> = (0..points.len()).collect();
    // Start at an index that does not split a run.
    if find_selected_segment_end(shape, selected, points.len().saturating_sub(1)).is_some() {
        order.rotate_left((0..points.len()).find(|index| !selected.contains(index)).unwrap_or(0));
    }
    let runs = order.chunk_by(|a, b| selected.contains(a) && selected.contains(b));
    vec![rebuild_shape(
        shape,
        runs.map(|run| round_delta(run.iter().map(|index| points[*index]).sum::<ObjectDelta>() / run.len() as f64))
            .collect(),
    )]
}

/// Opens a polygon at the first selected segment, or splits a polyline there.
pub fn remove_segment(shape: &Shape, selected: &BTreeSet<usize>) -> Vec<Shape> {
    let points = shape.points().unwrap_or_default();
    let Some((head, tail)) = (0..points.len())
        .find_map(|index| find_selected_segment_end(shape, selected, index))
        .map(|next| points.split_at(next))
    else {
        return vec![shape.clone()];
    };
    match shape {
        Shape::Polygon(_) => vec![Shape::Polyline([tail, head].concat())],
        _ => vec![Shape::Polyline(head.to_vec()), Shape::Polyline(tail.to_vec())],
    }
}

/// Turns a rectangle, ellipse or capsule into a polygon of the same outline.
pub fn convert_to_polygon(object: &mut Object, placement: Placement) {
    let step = match object.shape() {
        _ if object.is_tile() => return,
        Shape::Rectangle => 1,
        Shape::Ellipse | Shape::Capsule => 4,
        _ => return,
    };
    let (outline, to_local) = (placement.outline(object).points, placement.to_world.inverse().unwrap_or_default());
    // Each rounded corner has its own run of points.
    let corners = outline.chunks(outline.len().div_ceil(4)).flat_map(|corner| corner.iter().step_by(step));
    let mut points: Vec<_> =
        corners.map(|point| round_delta(to_local.transform_point(*point).to_vector().cast_unit())).collect();
    points.dedup();
    points.truncate(points.len() - usize::from(points.len() > 1 && points.first() == points.last()));
    (object.shape, object.size) = (Some(Shape::Polygon(points)), Some(Default::default()));
}
