//! Finds the objects under the pointer or in a box.

use super::ToolContext;
use crate::{
    model::{DrawOrder, Object, ObjectKey, Outline, Placement, Shape, WorldDelta, WorldPos, WorldRect},
    render::PIN_HEIGHT,
};

/// The maximum distance from a line or handle that counts as a hit, in points.
const HIT_TOLERANCE: f64 = 6.0;

pub(super) fn is_at_handle(context: &ToolContext, handle: WorldPos) -> bool {
    context.pointer.distance_to(handle) <= context.view.world_length(HIT_TOLERANCE + 1.0)
}

/// The selectable objects whose bounds are near `area`, topmost first, with their outlines as drawn.
fn find_objects_near<'a>(context: &'a ToolContext, area: WorldRect) -> Vec<(&'a Object, Outline)> {
    let (margin, mut candidates) = (context.view.world_length(PIN_HEIGHT).max(20.0), Vec::new());
    for (layer, effective_state) in context
        .map
        .layers_with_state()
        .filter(|(_, effective_state)| effective_state.visible && !effective_state.locked)
    {
        let (shift, first_index) = (context.layer_offset(&effective_state), candidates.len());
        let area = area.translate(-shift).inflate(margin, margin);
        for object in layer.objects().iter().filter(|object| object.visible()) {
            let placement = Placement::new(&context.map, object);
            if placement.bounds().inflate(0.5, 0.5).intersects(&area) && !object.is_locked() {
                candidates.push((&**object, translate_outline(placement.outline(object), shift)));
            }
        }
        if layer.object_layer().is_some_and(|layer| layer.draw_order == DrawOrder::TopDown) {
            candidates[first_index..].sort_by(|(a, _), (b, _)| a.position.y.total_cmp(&b.position.y));
        }
    }
    candidates.reverse();
    candidates
}

pub(super) fn translate_outline(mut outline: Outline, offset: WorldDelta) -> Outline {
    outline.points.iter_mut().for_each(|point| *point += offset);
    outline
}

/// Topmost first.
pub fn find_objects_at_pointer(context: &ToolContext) -> Vec<ObjectKey> {
    let pointer = context.pointer;
    let is_hit = |(object, outline): &(&Object, Outline)| match (object.shape(), &outline.points[..]) {
        (Shape::Point, [tip]) if !object.is_tile() => {
            let half = context.view.world_length(PIN_HEIGHT) / 2.0;
            pointer.distance_to(*tip - euclid::vec2(0.0, half * 0.8)) <= half * 1.2
        }
        _ => {
            outline.contains(pointer)
                || (!object.is_tile()
                    && outline.find_nearest_point(pointer).is_some_and(|(_, nearest_point)| {
                        nearest_point.distance_to(pointer) <= context.view.world_length(HIT_TOLERANCE)
                    }))
        }
    };
    find_objects_near(context, WorldRect::new(pointer, pointer))
        .iter()
        .filter(|candidate| is_hit(candidate))
        .map(|(object, _)| object.key)
        .collect()
}

pub(super) fn find_objects_in(context: &ToolContext, area: WorldRect) -> Vec<ObjectKey> {
    find_objects_near(context, area)
        .iter()
        .filter(|(_, outline)| outline.intersects(area))
        .map(|(object, _)| object.key)
        .collect()
}

pub(super) fn build_selection_box(from: WorldPos, to: WorldPos) -> super::ToolOverlay {
    super::ToolOverlay::SelectionBox(Outline {
        points: crate::model::corners(WorldRect::from_points([from, to])).into(),
        is_closed: true,
    })
}
