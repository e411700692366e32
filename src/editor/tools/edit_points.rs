//! Edits the points of the selected polygons and polylines.

use std::collections::BTreeSet;

use lucide_icons::Icon;

use super::{
    HandleKind, LayerScope, SELECT_OBJECTS, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay,
    ToolSpec, hit_test, snap_position,
};
use crate::{
    edit::{objects, points},
    model::{Map, ObjectKey, Outline, Placement, WorldPos, WorldRect},
};

pub static EDIT_POINTS: ToolSpec = ToolSpec {
    id: "tool.edit-points",
    label: "Edit Polygons",
    icon: Icon::Spline,
    scope: LayerScope::Objects,
    hint: "Drag points · Double-click a segment: split · Del: remove · Right-click: join, split, cut",
    factory: || Box::<EditPointsTool>::default(),
};

/// The context menu's operations on the selected points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointEdit {
    Join,
    Split,
    DeleteSegment,
}

type Node = (ObjectKey, usize);

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Idle,
    BoxSelecting {
        start: WorldPos,
    },
    Dragging {
        start: WorldPos,
        snap_anchor: WorldPos,
    },
}

#[derive(Default)]
struct EditPointsTool {
    state: State,
    selected_nodes: BTreeSet<Node>,
}

/// The selected objects that have points, as drawn.
fn collect_outlines(context: &ToolContext, map: &Map) -> Vec<(ObjectKey, Outline)> {
    let editable = objects::iter_selected(map, &context.selection.objects)
        .filter(|(_, object)| object.shape().points().is_some() && !object.is_locked());
    let drawn = editable.filter_map(|(layer, object)| {
        let effective_state = map
            .effective_layer_state(layer.key)
            .filter(|effective_state| effective_state.visible && !effective_state.locked)?;
        Some((
            object.key,
            hit_test::translate_outline(
                Placement::new(map, object).outline(object),
                context.layer_offset(&effective_state),
            ),
        ))
    });
    drawn.collect()
}

fn collect_nodes(context: &ToolContext, map: &Map) -> Vec<(Node, WorldPos)> {
    collect_outlines(context, map)
        .into_iter()
        .flat_map(|(key, outline)| {
            outline.points.into_iter().enumerate().map(move |(index, position)| ((key, index), position))
        })
        .collect()
}

/// Returns the object, the index of the segment's first point, the nearest point on the segment, and the object's point
/// count.
fn find_segment_under_pointer(context: &ToolContext) -> Option<(ObjectKey, usize, WorldPos, usize)> {
    collect_outlines(context, &context.map).into_iter().find_map(|(key, outline)| {
        outline
            .find_nearest_point(context.pointer)
            .filter(|(_, nearest_point)| hit_test::is_at_handle(context, *nearest_point))
            .map(|(index, nearest_point)| (key, index, nearest_point, outline.points.len()))
    })
}

impl EditPointsTool {
    fn selected_indices(&self, key: ObjectKey) -> BTreeSet<usize> {
        self.selected_nodes.iter().filter(|(node_key, _)| *node_key == key).map(|(_, index)| *index).collect()
    }

    fn apply_drag(&self, context: &ToolContext, start: WorldPos, snap_anchor: WorldPos) -> Map {
        let (mut map, grid, from) =
            (context.clone_map(), &context.map.grid, snap_anchor - context.current_layer_offset());
        let delta =
            grid.to_world(snap_position(grid, context.snap_mode(), grid.to_object(from + (context.pointer - start))))
                - from;
        objects::transform(&mut map, &context.selection.objects, |_, object, placement, _| {
            let delta = placement.to_world.inverse().unwrap_or_default().transform_vector(delta).cast_unit();
            for index in self.selected_indices(object.key).into_iter().filter(|_| context.has_dragged_from(start)) {
                object
                    .shape_mut()
                    .points_mut()
                    .and_then(|points| points.get_mut(index))
                    .into_iter()
                    .for_each(|point| *point = objects::round_delta(*point + delta));
            }
        });
        map
    }

    fn reshape_selected(
        &mut self,
        context: &ToolContext,
        label: &'static str,
        edit: fn(&crate::model::Shape, &BTreeSet<usize>) -> Vec<crate::model::Shape>,
    ) -> ToolOutcome {
        let mut map = context.clone_map();
        for (key, _) in collect_outlines(context, &context.map)
            .into_iter()
            .filter(|(key, _)| !self.selected_indices(*key).is_empty())
        {
            points::replace_shape(&mut map, key, |shape| edit(shape, &self.selected_indices(key)));
        }
        self.selected_nodes.clear();
        ToolOutcome::Commit(label, map)
    }

    fn handle_press(&mut self, context: &ToolContext) {
        let is_adding = context.modifiers.shift;
        let on_node = collect_nodes(context, &context.map)
            .into_iter()
            .find(|(_, position)| hit_test::is_at_handle(context, *position))
            .map(|(node, position)| (vec![node], position));
        let on_segment = || {
            find_segment_under_pointer(context).map(|(key, index, nearest_point, point_count)| {
                (vec![(key, index), (key, (index + 1) % point_count)], nearest_point)
            })
        };
        let Some((hit_nodes, snap_anchor)) = on_node.or_else(on_segment) else {
            self.state = State::BoxSelecting { start: context.pointer };
            return;
        };
        match (hit_nodes.iter().all(|node| self.selected_nodes.contains(node)), is_adding) {
            (true, true) => self.selected_nodes.retain(|node| !hit_nodes.contains(node)),
            (true, false) => {}
            (false, true) => self.selected_nodes.extend(hit_nodes),
            (false, false) => self.selected_nodes = hit_nodes.into_iter().collect(),
        }
        self.state = State::Dragging { start: context.pointer, snap_anchor };
    }
}

impl Tool for EditPointsTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        self.selected_nodes.retain(|(key, _)| context.selection.objects.contains(key));
        match (input, self.state) {
            (ToolInput::Press(ToolButton::Left), State::Idle) => self.handle_press(context),
            (ToolInput::Move, State::Dragging { start, snap_anchor }) => {
                return ToolOutcome::Preview(self.apply_drag(context, start, snap_anchor));
            }
            (ToolInput::Release(ToolButton::Left), State::Dragging { start, snap_anchor }) => {
                self.state = State::Idle;
                return ToolOutcome::Commit("Move Points", self.apply_drag(context, start, snap_anchor));
            }
            (ToolInput::Release(ToolButton::Left), State::BoxSelecting { start }) => {
                self.state = State::Idle;
                let (area, all_nodes) =
                    (WorldRect::from_points([start, context.pointer]), collect_nodes(context, &context.map));
                self.selected_nodes.retain(|_| context.modifiers.shift);
                match context.has_dragged_from(start) {
                    true if !all_nodes.is_empty() => self.selected_nodes.extend(
                        all_nodes.into_iter().filter(|(_, position)| area.contains(*position)).map(|(node, _)| node),
                    ),
                    true => context.selection.select_objects(&context.map, hit_test::find_objects_in(context, area)),
                    false => {
                        let retained = context
                            .selection
                            .objects
                            .iter()
                            .copied()
                            .filter(|_| context.modifiers.shift)
                            .collect::<Vec<_>>();
                        context.selection.select_objects(
                            &context.map,
                            retained.into_iter().chain(hit_test::find_objects_at_pointer(context).first().copied()),
                        );
                    }
                }
            }
            (ToolInput::DoubleClick, State::Idle)
                if let Some((key, index, nearest_point, _)) = find_segment_under_pointer(context) =>
            {
                if collect_nodes(context, &context.map)
                    .iter()
                    .any(|(_, position)| hit_test::is_at_handle(context, *position))
                {
                    return ToolOutcome::Unchanged;
                }
                let mut map = context.clone_map();
                objects::transform(&mut map, &[key].into_iter().collect(), |_, object, placement, _| {
                    let point = placement
                        .to_world
                        .inverse()
                        .unwrap_or_default()
                        .transform_point(nearest_point - context.current_layer_offset())
                        .to_vector()
                        .cast_unit();
                    object
                        .shape_mut()
                        .points_mut()
                        .into_iter()
                        .for_each(|points| points.insert(index + 1, objects::round_delta(point)));
                });
                self.selected_nodes = [(key, index + 1)].into();
                return ToolOutcome::Commit("Split Segment", map);
            }
            (ToolInput::Press(ToolButton::Right), State::Idle) => return ToolOutcome::ContextMenu,
            (ToolInput::Escape, _) if self.selected_nodes.is_empty() => {
                return ToolOutcome::SwitchTool(&SELECT_OBJECTS);
            }
            (ToolInput::Escape, _) => self.selected_nodes.clear(),
            (ToolInput::Points(_), _) if self.selected_nodes.len() < 2 => {
                return ToolOutcome::Reject("Select two or more neighbouring points first.");
            }
            (ToolInput::Delete, _) if !self.selected_nodes.is_empty() => {
                return self.reshape_selected(context, "Delete Points", points::remove_points);
            }
            (ToolInput::Points(PointEdit::Join), _) => {
                return self.reshape_selected(context, "Join Points", points::join_points);
            }
            (ToolInput::Points(PointEdit::Split), _) => {
                return self.reshape_selected(context, "Split Segments", points::split_segments);
            }
            (ToolInput::Points(PointEdit::DeleteSegment), _) => {
                return self.reshape_selected(context, "Delete Segment", points::remove_segment);
            }
            _ => return ToolOutcome::Ignored,
        }
        ToolOutcome::Unchanged
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        let (map, selection_box) = match self.state {
            State::Dragging { start, snap_anchor } => (self.apply_drag(context, start, snap_anchor), None),
            State::BoxSelecting { start } => {
                (context.clone_map(), Some(hit_test::build_selection_box(start, context.pointer)))
            }
            State::Idle => (context.clone_map(), None),
        };
        collect_nodes(context, &map)
            .into_iter()
            .map(|(node, position)| {
                ToolOverlay::HandleKind(position, HandleKind::Point { selected: self.selected_nodes.contains(&node) })
            })
            .chain(selection_box)
            .collect()
    }

    fn is_busy(&self) -> bool {
        !matches!(self.state, State::Idle)
    }
}
