//! Selects, moves, resizes and rotates objects.

use lucide_icons::Icon;

use super::{
    EDIT_POINTS, LayerScope, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolOverlay, ToolSpec,
    handles::{TransformBox, TransformBoxCache, TransformHandle},
    hit_test, snap_position,
};
use crate::{
    edit::objects,
    editor::Snap,
    model::{Map, ObjectKey, Placement, WorldPos, WorldRect},
};

pub static SELECT_OBJECTS: ToolSpec = ToolSpec {
    id: "tool.select-objects",
    label: "Select Objects",
    icon: Icon::MousePointer2,
    scope: LayerScope::Objects,
    hint: "Shift: add, or resize from the centre · Ctrl: snap, or keep the aspect · Alt+click: the one below · Click again: rotate",
    factory: || Box::<SelectObjectsTool>::default(),
};

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Idle,
    /// Not yet known to be a click or a drag.
    Pressed {
        start: WorldPos,
        hit_object: Option<ObjectKey>,
    },
    BoxSelecting {
        start: WorldPos,
    },
    /// `snap_object` is the object whose position snaps.
    Moving {
        start: WorldPos,
        snap_object: Option<ObjectKey>,
    },
    DraggingHandle {
        start: WorldPos,
        transform_box: TransformBox,
        handle: TransformHandle,
    },
}

#[derive(Default)]
struct SelectObjectsTool {
    state: State,
    hovered: Option<ObjectKey>,
    box_cache: TransformBoxCache,
    /// In rotation mode: the pivot's offset from the center of the selection.
    pivot_offset: Option<crate::model::WorldDelta>,
}

fn move_objects(context: &ToolContext, start: WorldPos, snap_object: Option<ObjectKey>) -> Map {
    let (mut map, grid) = (context.clone_map(), &context.map.grid);
    let delta = grid.to_object(context.pointer) - grid.to_object(start);
    let snap_object = snap_object
        .and_then(|key| context.map.object(key))
        .or_else(|| objects::iter_selected(&context.map, &context.selection.objects).next());
    // Moving by whole pixels keeps a fractional position as it was typed.
    let from = snap_object
        .filter(|_| context.snap_mode() != Snap::Pixels)
        .map(|(_, object)| object.position)
        .unwrap_or_default();
    let delta = snap_position(grid, context.snap_mode(), from + delta) - from;
    objects::transform(&mut map, &context.selection.objects, |_, object, _, _| objects::translate_by(object, delta));
    map
}

impl SelectObjectsTool {
    fn pivot_position(&self, transform_box: &TransformBox) -> Option<WorldPos> {
        self.pivot_offset.map(|offset| transform_box.center() + offset)
    }

    fn select(&mut self, context: &mut ToolContext, keys: impl IntoIterator<Item = ObjectKey>) {
        self.pivot_offset = None;
        context.selection.select_objects(&context.map, keys);
    }

    fn handle_click(&mut self, context: &mut ToolContext, hit_object: Option<ObjectKey>) {
        let mut keys = (*context.selection.objects).clone();
        match hit_object {
            Some(_) if context.modifiers.alt => {
                let hits = hit_test::find_objects_at_pointer(context);
                let below = hits.iter().rposition(|key| keys.contains(key)).map_or(0, |index| (index + 1) % hits.len());
                self.select(context, hits.get(below).copied());
            }
            Some(key) if context.modifiers.shift || context.modifiers.ctrl => {
                if !keys.remove(&key) {
                    keys.insert(key);
                }
                self.select(context, keys);
            }
            Some(key) if keys.contains(&key) => {
                self.pivot_offset = self.pivot_offset.xor(Some(Default::default()));
                context.selection.select_objects(&context.map, keys);
            }
            None if context.modifiers.shift || context.modifiers.ctrl => {}
            _ => self.select(context, hit_object),
        }
    }

    /// Returns the undo label and the map that result from the drag so far.
    fn apply_drag(&mut self, context: &ToolContext) -> Option<(&'static str, Map)> {
        match self.state {
            State::Moving { start, snap_object } => Some(("Move Objects", move_objects(context, start, snap_object))),
            State::DraggingHandle { start, .. } if start == context.pointer => None,
            State::DraggingHandle { transform_box, handle: TransformHandle::Resize(anchor), .. } => {
                Some(("Resize Objects", transform_box.resize_objects(context, anchor)))
            }
            State::DraggingHandle { transform_box, handle: TransformHandle::Rotate, start } => Some((
                "Rotate Objects",
                transform_box.rotate_objects(
                    context,
                    self.pivot_position(&transform_box).unwrap_or(transform_box.center()),
                    start,
                ),
            )),
            State::DraggingHandle { transform_box, handle: TransformHandle::Pivot, .. } => {
                self.pivot_offset = Some(context.pointer - transform_box.center());
                None
            }
            _ => None,
        }
    }
}

/// A selected object under the pointer, else the topmost.
fn find_target_object(context: &ToolContext) -> Option<ObjectKey> {
    let hits = hit_test::find_objects_at_pointer(context);
    hits.iter().find(|key| context.selection.objects.contains(key)).or(hits.first()).copied()
}

impl Tool for SelectObjectsTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        match (input, self.state) {
            (ToolInput::Move, State::Idle) => {
                self.hovered = context.is_hovering.then(|| find_target_object(context)).flatten()
            }
            (ToolInput::Press(ToolButton::Left), State::Idle) => {
                let hit_handle = self.box_cache.get(context).and_then(|transform_box| {
                    Some((
                        transform_box,
                        transform_box.find_handle_under_pointer(context, self.pivot_position(&transform_box))?,
                    ))
                });
                self.state = hit_handle.map_or_else(
                    || State::Pressed { start: context.pointer, hit_object: find_target_object(context) },
                    |(transform_box, handle)| State::DraggingHandle { start: context.pointer, transform_box, handle },
                );
            }
            (ToolInput::Move, State::Pressed { start, hit_object }) if context.has_dragged_from(start) => {
                self.state = match hit_object {
                    _ if context.modifiers.alt && !context.selection.objects.is_empty() => {
                        State::Moving { start, snap_object: None }
                    }
                    Some(key) if !context.modifiers.shift || context.modifiers.ctrl => {
                        if !context.selection.objects.contains(&key) {
                            self.select(context, [key]);
                        }
                        State::Moving { start, snap_object: hit_object }
                    }
                    _ => State::BoxSelecting { start },
                };
                return self.handle_input(input, context);
            }
            (ToolInput::Move, _) => {
                return self.apply_drag(context).map_or(ToolOutcome::Clear, |(_, map)| ToolOutcome::Preview(map));
            }
            (ToolInput::Release(ToolButton::Left), state) => {
                let result = self.apply_drag(context);
                self.state = State::Idle;
                match state {
                    State::Pressed { hit_object, .. } => self.handle_click(context, hit_object),
                    State::BoxSelecting { start } => {
                        let retained = (context.modifiers.shift || context.modifiers.ctrl)
                            .then_some(&*context.selection.objects)
                            .cloned()
                            .unwrap_or_default();
                        let inside =
                            hit_test::find_objects_in(context, WorldRect::from_points([start, context.pointer]));
                        self.select(context, retained.into_iter().chain(inside));
                    }
                    _ => return result.map_or(ToolOutcome::Clear, |(label, map)| ToolOutcome::Commit(label, map)),
                }
            }
            (ToolInput::DoubleClick, State::Idle)
                if let Some((_, object)) = find_target_object(context).and_then(|key| context.map.object(key)) =>
            {
                self.pivot_offset = None;
                return if object.shape().points().is_some() {
                    ToolOutcome::SwitchTool(&EDIT_POINTS)
                } else {
                    ToolOutcome::OpenObject(object.key)
                };
            }
            (ToolInput::Press(ToolButton::Right), State::Idle) => {
                if let Some(key) = find_target_object(context).filter(|key| !context.selection.objects.contains(key)) {
                    self.select(context, [key]);
                }
                return ToolOutcome::ContextMenu;
            }
            _ => return ToolOutcome::Ignored,
        }
        ToolOutcome::Unchanged
    }

    fn overlays(&self, context: &ToolContext) -> Vec<ToolOverlay> {
        match self.state {
            State::BoxSelecting { start } => vec![hit_test::build_selection_box(start, context.pointer)],
            State::Moving { .. }
            | State::DraggingHandle { handle: TransformHandle::Resize(_) | TransformHandle::Rotate, .. } => Vec::new(),
            _ => {
                let hovered =
                    self.hovered.filter(|_| context.is_hovering).and_then(|key| context.map.object(key)).and_then(
                        |(layer, object)| {
                            Some(ToolOverlay::Line(hit_test::translate_outline(
                                Placement::new(&context.map, object).outline(object),
                                context.layer_offset(&context.map.effective_layer_state(layer.key)?),
                            )))
                        },
                    );
                hovered
                    .into_iter()
                    .chain(
                        self.box_cache.get(context).into_iter().flat_map(|transform_box| {
                            transform_box.overlays(context, self.pivot_position(&transform_box))
                        }),
                    )
                    .collect()
            }
        }
    }

    fn is_busy(&self) -> bool {
        !matches!(self.state, State::Idle)
    }
}
