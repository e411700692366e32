//! The drawn bounds of each object, for culling objects per page and for redrawing only the pages that an edit affects.

use std::sync::Arc;

use euclid::Box2D;
use rustc_hash::FxHashSet;
use wide::f32x4;

use crate::model::{Layer, Map, Object, ObjectList, Placement, Shape, WorldRect, WorldSpace};

/// Rounded outwards to `f32`, which halves the size and doubles the speed of a scan.
type CoarseRect = Box2D<f32, WorldSpace>;

/// The bounds of a hidden object. They intersect nothing.
const HIDDEN_RECT: CoarseRect = CoarseRect::new(euclid::point2(f32::NAN, f32::NAN), euclid::point2(f32::NAN, f32::NAN));

/// A linear scan of these boxes takes microseconds even for 50,000 objects, and unlike a spatial tree they are cheap to
/// update during a drag.
#[derive(Default)]
pub struct ObjectBounds {
    objects: ObjectList,
    boxes: Vec<CoarseRect>,
    /// Avoids dereferencing every object when searching for named ones.
    is_named: Vec<bool>,
}

pub fn compute_drawn_bounds(map: &Map, object: &Object) -> WorldRect {
    let placement = Placement::new(map, object);
    let (bounds, size) = (placement.bounds(), placement.rect.size());
    let margin = match (map.object_tile(object), object.shape()) {
        (Some(tile), _) => {
            let tile_size = tile.map_tileset.tileset.tile_image_size(tile.id).max(euclid::Size2D::splat(1)).to_f64();
            let offset = tile.map_tileset.tileset.offset.to_f64().length()
                * (size.width / tile_size.width).abs().max((size.height / tile_size.height).abs());
            offset + if tile.flips == Default::default() { 0.0 } else { size.width.abs().max(size.height.abs()) }
        }
        (_, Shape::Text(text)) => f64::from(text.pixel_size) * (1.0 + text.text.chars().count() as f64),
        _ if size.is_empty() => return WorldRect::from_points(placement.outline(object).points),
        _ => 0.0,
    };
    bounds.inflate(margin, margin)
}

fn to_coarse_rect(WorldRect { min, max }: WorldRect) -> CoarseRect {
    CoarseRect::new(
        min.map(|coordinate| (coordinate as f32).next_down()),
        max.map(|coordinate| (coordinate as f32).next_up()),
    )
}

/// Includes the edges. All four sides are compared with SIMD, because branches here would be mispredicted.
#[inline]
fn intersects_inclusive(a: &CoarseRect, b: &CoarseRect) -> bool {
    let signs = f32x4::from_array([1.0, 1.0, -1.0, -1.0]);
    let edges = f32x4::from_array([a.min.x, a.min.y, a.max.x, a.max.y]) * signs;
    edges.simd_le(f32x4::from_array([b.max.x, b.max.y, b.min.x, b.min.y]) * signs).all()
}

impl ObjectBounds {
    pub fn from_layer(map: &Map, layer: &Layer, previous: Option<&Arc<Self>>) -> Arc<Self> {
        let Some(objects) = layer.object_layer().map(|layer| &layer.objects) else { return Arc::default() };
        let previous = previous.cloned().unwrap_or_default();
        if previous.objects.is_shared_with(objects) {
            return previous;
        }
        let (mut boxes, mut is_named) = (previous.boxes.clone(), previous.is_named.clone());
        boxes.resize(objects.len(), HIDDEN_RECT);
        is_named.resize(objects.len(), false);
        for (index, object) in
            objects.iter().enumerate().filter(|(index, object)| !previous.has_object_at(*index, object))
        {
            boxes[index] =
                if object.visible() { to_coarse_rect(compute_drawn_bounds(map, object)) } else { HIDDEN_RECT };
            is_named[index] = !object.name().is_empty();
        }
        Arc::new(Self { objects: objects.clone(), boxes, is_named })
    }

    fn has_object_at(&self, index: usize, object: &Arc<Object>) -> bool {
        self.objects.get(index).is_some_and(|stored| Arc::ptr_eq(stored, object))
    }

    /// The visible objects that may intersect `area`.
    pub fn find_intersecting(&self, area: WorldRect) -> impl Iterator<Item = &Arc<Object>> {
        let area = to_coarse_rect(area);
        self.boxes
            .iter()
            .zip(self.objects.iter())
            .filter(move |(rect, _)| intersects_inclusive(rect, &area))
            .map(|(_, object)| object)
    }

    /// Like `find_intersecting`, for the objects that have a name.
    pub fn find_named_intersecting(&self, area: WorldRect) -> impl Iterator<Item = &Arc<Object>> {
        self.filter_intersecting(
            (0..).zip(&self.is_named).filter(|(_, is_named)| **is_named).map(|(index, _)| index),
            area,
        )
    }

    /// Like `find_intersecting`, for the objects at `indices`.
    pub fn filter_intersecting(
        &self,
        indices: impl Iterator<Item = usize>,
        area: WorldRect,
    ) -> impl Iterator<Item = &Arc<Object>> {
        let area = to_coarse_rect(area);
        indices.filter(move |index| intersects_inclusive(&self.boxes[*index], &area)).map(|index| &self.objects[index])
    }

    pub fn list_changed_areas(&self, old: &Self) -> Vec<WorldRect> {
        if self.objects.is_shared_with(&old.objects) {
            return Vec::new();
        }
        let list_unmatched = |bounds: &Self, other: &Self| -> Vec<(*const Object, CoarseRect)> {
            let unmatched =
                bounds.objects.iter().enumerate().filter(|(index, object)| !other.has_object_at(*index, object));
            unmatched.map(|(index, object)| (Arc::as_ptr(object), bounds.boxes[index])).collect()
        };
        let (added, removed) = (list_unmatched(self, old), list_unmatched(old, self));
        // Adding or removing objects shifts the indices of the others without changing their appearance.
        let is_shifted = self.objects.len() != old.objects.len();
        let list_difference = |entries: &[(_, CoarseRect)], other_entries: &[(_, CoarseRect)]| -> Vec<WorldRect> {
            let shifted: FxHashSet<_> =
                other_entries.iter().filter(|_| is_shifted).map(|(object, _)| *object).collect();
            let changed = entries.iter().filter(|(object, rect)| !shifted.contains(object) && !rect.min.x.is_nan());
            changed.map(|(_, rect)| rect.to_f64()).collect()
        };
        [list_difference(&added, &removed), list_difference(&removed, &added)].concat()
    }
}
