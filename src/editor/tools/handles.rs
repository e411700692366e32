//! The bounding box of the selected objects, its handles, and the transforms that they apply.

use std::{
    cell::RefCell,
    sync::{Arc, Weak},
};

use euclid::{Transform2D, point2, vec2};

use super::{HandleKind, ToolContext, ToolOverlay, hit_test, snap_position};
use crate::{
    edit::objects,
    editor::Snap,
    model::{
        Degrees, LocalPos, LocalRect, LocalSpace, Map, Outline, Placement, Shape, WorldDelta, WorldPos, WorldSpace,
        corners,
    },
};

/// The distance from the box to its rotation handle, in points.
const ROTATE_HANDLE_DISTANCE: f64 = 22.0;
/// A box smaller than this many points has no side handles.
const MIN_SIZE_FOR_SIDE_HANDLES: f64 = 36.0;
const ROTATION_STEP: f64 = 15.0;

/// A position on the box: -1, 0 or 1 along each of its axes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BoxAnchor(f64, f64);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TransformHandle {
    Resize(BoxAnchor),
    Rotate,
    Pivot,
}

/// The oriented box of one object, or the axis-aligned bounding box of several.
#[derive(Clone, Copy)]
pub(super) struct TransformBox {
    rect: LocalRect,
    to_world: Transform2D<f64, LocalSpace, WorldSpace>,
    /// The displacement due to parallax, in addition to the layer's offset.
    parallax_offset: WorldDelta,
    is_single: bool,
}

/// Caches the selection's box, which for thousands of objects is too slow to compute on every frame.
#[derive(Default)]
pub(super) struct TransformBoxCache(RefCell<Option<(CacheKey, Option<TransformBox>)>>);

/// The map, the selection, and the offset at which each layer was drawn.
type CacheKey = (Weak<Map>, Weak<objects::Selection>, Vec<WorldDelta>);

impl TransformBoxCache {
    pub fn get(&self, context: &ToolContext) -> Option<TransformBox> {
        let shifts = context.map.layers_with_state().filter(|(layer, _)| layer.object_layer().is_some());
        let shifts = shifts.map(|(_, effective_state)| context.layer_offset(&effective_state)).collect();
        let (key, mut cached): (CacheKey, _) =
            ((Arc::downgrade(&context.map), Arc::downgrade(&context.selection.objects), shifts), self.0.borrow_mut());
        cached.take_if(|(cached_key, _)| {
            !cached_key.0.ptr_eq(&key.0) || !cached_key.1.ptr_eq(&key.1) || cached_key.2 != key.2
        });
        cached.get_or_insert_with(|| (key, TransformBox::from_selection(context))).1
    }
}

impl TransformBox {
    fn from_selection(context: &ToolContext) -> Option<Self> {
        let (layer, first) = objects::iter_selected(&context.map, &context.selection.objects).next()?;
        let effective_state = context
            .map
            .effective_layer_state(layer.key)
            .filter(|effective_state| effective_state.visible && !effective_state.locked)?;
        let (shift, is_single) = (context.layer_offset(&effective_state), context.selection.objects.len() == 1);
        let parallax_offset = shift - effective_state.offset;
        if !is_single {
            // Each layer has its own parallax, and the box encloses the objects as drawn.
            let drawn_bounds =
                objects::compute_bounds_with_offsets(&context.map, &context.selection.objects, |layer| {
                    context.layer_offset(layer) - parallax_offset
                });
            let rect = drawn_bounds?.cast_unit();
            return Some(Self {
                rect,
                to_world: Transform2D::identity().then_translate(parallax_offset),
                parallax_offset,
                is_single,
            });
        }
        let Placement { rect, to_world } = Placement::new(&context.map, first);
        (!first.is_locked() && (first.is_tile() || *first.shape() != Shape::Point)).then(|| Self {
            rect,
            to_world: to_world.then_translate(shift),
            parallax_offset,
            is_single,
        })
    }

    fn local_position(&self, BoxAnchor(x, y): BoxAnchor) -> LocalPos {
        self.rect.center() + vec2(x * self.rect.width(), y * self.rect.height()) / 2.0
    }

    fn world_position(&self, anchor: BoxAnchor) -> WorldPos {
        self.to_world.transform_point(self.local_position(anchor))
    }

    pub fn center(&self) -> WorldPos {
        self.world_position(BoxAnchor(0.0, 0.0))
    }

    /// With a `pivot`, the corners rotate instead of resizing.
    fn list_handles(&self, context: &ToolContext, pivot: Option<WorldPos>) -> Vec<(WorldPos, TransformHandle)> {
        let corners = [BoxAnchor(-1.0, -1.0), BoxAnchor(1.0, -1.0), BoxAnchor(1.0, 1.0), BoxAnchor(-1.0, 1.0)];
        if let Some(pivot) = pivot {
            return corners
                .map(|corner| (self.world_position(corner), TransformHandle::Rotate))
                .into_iter()
                .chain([(pivot, TransformHandle::Pivot)])
                .collect();
        }
        let fits_side_handle = |a, b| {
            self.world_position(a).distance_to(self.world_position(b))
                > context.view.world_length(MIN_SIZE_FOR_SIDE_HANDLES)
        };
        let top_and_bottom = [BoxAnchor(0.0, -1.0), BoxAnchor(0.0, 1.0)]
            .into_iter()
            .filter(|_| fits_side_handle(corners[0], corners[1]));
        let left_and_right = [BoxAnchor(-1.0, 0.0), BoxAnchor(1.0, 0.0)]
            .into_iter()
            .filter(|_| fits_side_handle(corners[0], corners[3]));
        let up = self.to_world.transform_vector(vec2(0.0, -1.0)).normalize()
            * context.view.world_length(ROTATE_HANDLE_DISTANCE);
        let resizing = corners
            .into_iter()
            .chain(top_and_bottom)
            .chain(left_and_right)
            .map(|anchor| (self.world_position(anchor), TransformHandle::Resize(anchor)));
        resizing.chain([(self.world_position(BoxAnchor(0.0, -1.0)) + up, TransformHandle::Rotate)]).collect()
    }

    pub fn find_handle_under_pointer(&self, context: &ToolContext, pivot: Option<WorldPos>) -> Option<TransformHandle> {
        // On a tiny box, dragging the center must still move the objects.
        let center_distance = if pivot.is_some() { f64::INFINITY } else { context.pointer.distance_to(self.center()) };
        let hits = self.list_handles(context, pivot).into_iter().filter(|(position, _)| {
            hit_test::is_at_handle(context, *position) && context.pointer.distance_to(*position) <= center_distance
        });
        hits.min_by(|(a, _), (b, _)| context.pointer.distance_to(*a).total_cmp(&context.pointer.distance_to(*b)))
            .map(|(_, handle)| handle)
    }

    pub fn overlays(&self, context: &ToolContext, pivot: Option<WorldPos>) -> Vec<ToolOverlay> {
        let outline = Outline {
            points: corners(self.rect).map(|corner| self.to_world.transform_point(corner)).into(),
            is_closed: true,
        };
        let handles = self.list_handles(context, pivot).into_iter().map(|(position, handle)| match handle {
            TransformHandle::Resize(_) => ToolOverlay::HandleKind(position, HandleKind::Resize),
            TransformHandle::Rotate => ToolOverlay::HandleKind(position, HandleKind::Rotate),
            TransformHandle::Pivot => ToolOverlay::HandleKind(position, HandleKind::Pivot),
        });
        std::iter::once(ToolOverlay::Line(outline)).chain(handles).collect()
    }

    pub fn resize_objects(&self, context: &ToolContext, anchor: BoxAnchor) -> Map {
        let (mut map, grid) = (context.clone_map(), &context.map.grid);
        let snap = match (context.modifiers.alt, context.preferences.snap) {
            (false, preferred) => preferred,
            (true, Snap::Grid | Snap::FineGrid) => Snap::Pixels,
            (true, _) => Snap::Grid,
        };
        let pointer = grid.to_world(snap_position(grid, snap, context.pointer_object_position()))
            + context.current_layer_offset();
        let Some(pointer) = self.to_world.inverse().map(|to_local| to_local.transform_point(pointer)) else {
            return map;
        };
        let (handle, fixed) = (
            self.local_position(anchor),
            self.local_position(if context.modifiers.shift {
                BoxAnchor(0.0, 0.0)
            } else {
                BoxAnchor(-anchor.0, -anchor.1)
            }),
        );
        let factor = |to: f64, handle: f64, fixed: f64| {
            (handle != fixed).then(|| ((to - fixed) / (handle - fixed)).max(1.0 / (handle - fixed).abs().max(1.0)))
        };
        let (factor_x, factor_y) = (factor(pointer.x, handle.x, fixed.x), factor(pointer.y, handle.y, fixed.y));
        let factors = match factor_x.into_iter().chain(factor_y).reduce(f64::max) {
            Some(larger) if context.modifiers.ctrl || !self.is_single => (larger, larger),
            _ => (factor_x.unwrap_or(1.0), factor_y.unwrap_or(1.0)),
        };
        let to_local = self.to_world.inverse().unwrap_or_default();
        objects::transform(&mut map, &context.selection.objects, |map, object, placement, offset| {
            let relative = to_local.transform_point(placement.origin() + offset + self.parallax_offset) - fixed;
            let origin = self
                .to_world
                .transform_point(point2(fixed.x + relative.x * factors.0, fixed.y + relative.y * factors.1));
            objects::scale(map, object, placement, factors, origin - offset - self.parallax_offset);
        });
        map
    }

    pub fn rotate_objects(&self, context: &ToolContext, pivot: WorldPos, start: WorldPos) -> Map {
        let (mut map, (from, to)) = (context.clone_map(), (start - pivot, context.pointer - pivot));
        let degrees = from.cross(to).atan2(from.dot(to)).to_degrees();
        let step = if context.modifiers.ctrl { ROTATION_STEP } else { 1.0 };
        objects::rotate(
            &mut map,
            &context.selection.objects,
            pivot - self.parallax_offset,
            Degrees((degrees / step).round() * step),
        );
        map
    }
}
