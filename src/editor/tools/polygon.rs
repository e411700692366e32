//! Draws polygons and polylines point by point, and extends polylines.

use lucide_icons::Icon;

use super::{
    HandleKind, LayerScope, SELECT_OBJECTS, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay,
    ToolSpec, check_object_layer, find_or_add_object_layer, hit_test,
};
use crate::{
    edit::objects,
    model::{Map, Object, ObjectKey, Placement, Shape, WorldPos},
};

pub static POLYGON: ToolSpec = ToolSpec {
    id: "tool.polygon",
    label: "Insert Polygon",
    icon: Icon::Pentagon,
    scope: LayerScope::Objects,
    hint: "Click points · Click the first: close · Enter or right-click: polyline · Backspace: drop a point",
    factory: || Box::<PolygonTool>::default(),
};

#[derive(Default)]
struct PolygonTool {
    /// As drawn, without the layer's offset.
    points: Vec<WorldPos>,
    /// The polyline that these points belong to, if it is not a new one.
    extended_polyline: Option<ObjectKey>,
}

/// Each selected polyline's points, once from each end.
fn collect_open_ends(context: &ToolContext) -> Vec<(ObjectKey, Vec<WorldPos>)> {
    let lines = objects::iter_selected(&context.map, &context.selection.objects).filter(|(layer, object)| {
        Some(layer.key) == context.selection.layer() && matches!(object.shape(), Shape::Polyline(_))
    });
    let lines = lines.map(|(_, object)| (object.key, Placement::new(&context.map, object).outline(object).points));
    lines.flat_map(|(key, points)| [(key, points.iter().rev().copied().collect()), (key, points)]).collect()
}

fn is_near(context: &ToolContext, point: Option<&WorldPos>) -> bool {
    point.is_some_and(|point| hit_test::is_at_handle(context, *point + context.current_layer_offset()))
}

impl PolygonTool {
    fn build_object(&self, context: &ToolContext, points: &[WorldPos], closed: bool) -> (Map, ObjectKey) {
        let mut map = context.clone_map();
        let new_polyline = || Object {
            position: objects::round_point(context.map.grid.to_object(points[0])),
            shape: Some(Shape::Polyline(Vec::new())),
            ..Object::default()
        };
        let mut object = self
            .extended_polyline
            .and_then(|key| context.map.object(key))
            .map_or_else(new_polyline, |(_, object)| Object::clone(object));
        let to_local = Placement::new(&map, &object).to_world.inverse().unwrap_or_default();
        let local = points
            .iter()
            .map(|point| objects::round_delta(to_local.transform_point(*point).to_vector().cast_unit()))
            .collect();
        object.shape = Some(if closed { Shape::Polygon(local) } else { Shape::Polyline(local) });
        let key = object.key;
        if self.extended_polyline.is_some() {
            map.edit_objects(|existing| existing.key == key, |existing| *existing = object.clone());
        } else {
            let layer = find_or_add_object_layer(&mut map, context.selection);
            objects::add(&mut map, layer, object);
        }
        (map, key)
    }

    fn finish(&mut self, context: &mut ToolContext, closed: bool, merged_polyline: Option<ObjectKey>) -> ToolOutcome {
        let finished = std::mem::take(self);
        if finished.points.len() < 2 {
            return ToolOutcome::Clear;
        }
        let (mut map, key) = finished.build_object(context, &finished.points, closed);
        objects::remove(&mut map, |object| Some(object.key) == merged_polyline);
        context.selection.select_objects(&map, [key]);
        ToolOutcome::Commit(if closed { "Insert Polygon" } else { "Insert Polyline" }, map)
    }
}

impl Tool for PolygonTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        let next = context.map.grid.to_world(context.snapped_pointer_position());
        match input {
            ToolInput::Press(ToolButton::Left)
                if let Some(reason) = check_object_layer(&context.map, context.selection) =>
            {
                return ToolOutcome::Reject(reason);
            }
            ToolInput::Press(ToolButton::Left) if self.points.len() >= 3 && is_near(context, self.points.first()) => {
                return self.finish(context, true, None);
            }
            ToolInput::Press(ToolButton::Left) => match collect_open_ends(context)
                .into_iter()
                .find(|(key, points)| Some(*key) != self.extended_polyline && is_near(context, points.last()))
            {
                Some((key, points)) if self.points.is_empty() => {
                    (self.extended_polyline, self.points) = (Some(key), points)
                }
                Some((key, points)) => {
                    self.points.extend(points.into_iter().rev());
                    return self.finish(context, false, Some(key));
                }
                None => self.points.extend(Some(next).filter(|next| self.points.last() != Some(next))),
            },
            ToolInput::Escape | ToolInput::Press(ToolButton::Right) if self.points.is_empty() => {
                return ToolOutcome::SwitchTool(&SELECT_OBJECTS);
            }
            _ if self.points.is_empty() => return ToolOutcome::Ignored,
            ToolInput::Enter | ToolInput::Press(ToolButton::Right) => return self.finish(context, false, None),
            ToolInput::Backspace | ToolInput::Delete => self.points.truncate(self.points.len() - 1),
            _ => {}
        }
        if self.points.is_empty() {
            self.extended_polyline = None;
            return ToolOutcome::Clear;
        }
        ToolOutcome::Preview(self.build_object(context, &[&self.points[..], &[next]].concat(), false).0)
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        let ends = collect_open_ends(context).into_iter().filter_map(|(_, points)| points.last().copied());
        let handle = |point: WorldPos| {
            ToolOverlay::HandleKind(
                point + context.current_layer_offset(),
                HandleKind::Point { selected: is_near(context, Some(&point)) },
            )
        };
        self.points.iter().copied().chain(ends).map(handle).collect()
    }

    fn is_busy(&self) -> bool {
        !self.points.is_empty()
    }
}
