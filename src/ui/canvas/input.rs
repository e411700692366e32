//! Pointer input on the canvas: handles panning and zooming, and forwards other input to the tool.
//!
//! Raw events are read in order, so that a stroke passes through every position and a click within one frame is not
//! lost.

use egui::{CursorIcon, Event, Key, MouseWheelUnit, PointerButton, Pos2, Rect, Response, Ui, Vec2};

use crate::{
    editor::{
        Editor, Zoom,
        tools::{ToolButton, ToolInput},
    },
    ui::{App, Viewport, keys},
};

const POINTS_PER_WHEEL_LINE: f32 = 48.0;
/// How many points of smooth scrolling double the zoom.
const POINTS_PER_DOUBLING: f32 = 200.0;
/// The margin reserved for the dividers between panels, in points.
const EDGE_MARGIN: f32 = 3.0;

#[derive(Default)]
pub struct PointerState {
    /// An overlay has captured the pointer.
    pub is_captured: bool,
    position: Option<Pos2>,
    pan_button: Option<PointerButton>,
    /// The button for which the tool has received a press but no release.
    pressed_button: Option<ToolButton>,
    /// The fraction of a wheel step that has not been applied yet.
    wheel_remainder: f32,
}

fn pan_view(editor: &mut Editor, offset: Vec2) {
    if let Some(view) = editor.documents.active_view_mut() {
        view.center -= euclid::vec2(offset.x, offset.y).to_f64() * view.world_length(1.0);
    }
}

fn zoom_view(editor: &mut Editor, rect: Rect, position: Pos2, change: impl Fn(Zoom) -> Zoom) {
    if let Some(view) = editor.documents.active_view_mut() {
        view.zoom_at(Viewport::from_view(rect, view).to_world(position), change(view.zoom));
    }
}

fn send_tool_input(editor: &mut Editor, rect: Rect, position: Option<Pos2>, input: ToolInput) {
    editor.toolbox.pointer = position
        .zip(editor.document())
        .map(|(position, document)| Viewport::from_view(rect, &document.view).to_world(position));
    editor.handle_tool_input(input);
}

pub fn handle_pointer_input(ui: &Ui, response: &Response, app: &mut App, is_captured: bool) {
    let (rect, accepts_input) =
        (response.rect, !egui::Popup::is_any_open(ui.ctx()) && !app.dialogs.is_open(&app.editor));
    let is_over_canvas = |position: Pos2| {
        accepts_input
            && rect.shrink(EDGE_MARGIN).contains(position)
            && ui.ctx().layer_id_at(position).is_none_or(|layer| layer == ui.layer_id())
    };
    let (events, is_space_down, modifiers) =
        ui.input(|input| (input.events.clone(), input.key_down(Key::Space), input.modifiers));
    let (editor, pointer, is_space_down) =
        (&mut app.editor, &mut app.canvas.pointer, is_space_down && app.keys.accepts_shortcuts());
    let mut is_stale = std::mem::take(&mut app.canvas.is_stale);
    for event in events {
        let hover_position = pointer.position.filter(|position| is_over_canvas(*position));
        match event {
            Event::PointerMoved(position) => {
                let previous_position = pointer.position.replace(position).unwrap_or(position);
                if pointer.pan_button.is_some()
                    || (is_space_down && hover_position.is_some() && pointer.pressed_button.is_none())
                {
                    pan_view(editor, position - previous_position);
                } else if editor.toolbox.needs_pointer_path() {
                    send_tool_input(editor, rect, Some(position), ToolInput::Move);
                    continue;
                }
            }
            Event::PointerGone if pointer.pressed_button.is_none() && pointer.pan_button.is_none() => {
                pointer.position = None
            }
            Event::ModifiersChanged(new_modifiers) => editor.toolbox.modifiers = keys::convert_modifiers(new_modifiers),
            Event::PointerButton { pos, button, pressed, modifiers } => {
                (pointer.position, editor.toolbox.modifiers) = (Some(pos), keys::convert_modifiers(modifiers));
                let button_mapping =
                    [(PointerButton::Primary, ToolButton::Left), (PointerButton::Secondary, ToolButton::Right)]
                        .into_iter()
                        .find(|(pointer_button, _)| *pointer_button == button);
                match (pressed, button_mapping.map(|(_, button)| button)) {
                    (true, _) if !is_over_canvas(pos) => {}
                    (true, _) if button == PointerButton::Middle || is_space_down => pointer.pan_button = Some(button),
                    (false, _) if pointer.pan_button == Some(button) => pointer.pan_button = None,
                    (true, Some(button)) if !is_captured => {
                        pointer.pressed_button = pointer.pressed_button.or(Some(button));
                        send_tool_input(editor, rect, Some(pos), ToolInput::Press(button));
                    }
                    (false, Some(button))
                        if pointer.pressed_button.take_if(|pressed_button| *pressed_button == button).is_some() =>
                    {
                        send_tool_input(editor, rect, Some(pos), ToolInput::Move);
                        send_tool_input(editor, rect, Some(pos), ToolInput::Release(button));
                        // Do not show a new preview over the new content until the pointer moves.
                        is_stale = false;
                        ui.ctx().request_repaint();
                        continue;
                    }
                    _ => {}
                }
            }
            Event::MouseWheel { unit, delta, modifiers, .. } if let Some(position) = hover_position => {
                match (editor.settings.preferences.wheel_zooms != modifiers.command, unit) {
                    (true, MouseWheelUnit::Point) => zoom_view(editor, rect, position, |old| {
                        Zoom(old.0 * f64::from(delta.y / POINTS_PER_DOUBLING).exp2())
                    }),
                    (true, _) => {
                        pointer.wheel_remainder += delta.y;
                        let steps = pointer.wheel_remainder.trunc();
                        pointer.wheel_remainder -= steps;
                        (0..steps.abs() as u32).for_each(|_| {
                            zoom_view(editor, rect, position, if steps > 0.0 { Zoom::step_in } else { Zoom::step_out })
                        });
                    }
                    (false, _) => {
                        let offset = if unit == MouseWheelUnit::Point { delta } else { delta * POINTS_PER_WHEEL_LINE };
                        pan_view(editor, if modifiers.shift && offset.x == 0.0 { offset.yx() } else { offset });
                    }
                }
            }
            Event::Zoom(factor) if let Some(position) = hover_position => {
                zoom_view(editor, rect, position, |old| Zoom(old.0 * f64::from(factor)))
            }
            _ => continue,
        }
        is_stale = true;
    }
    // The release went to another window.
    if !ui.input(|input| input.pointer.any_down()) {
        pointer.pan_button = None;
        pointer
            .pressed_button
            .take()
            .into_iter()
            .for_each(|button| _ = editor.handle_tool_input(ToolInput::Release(button)));
    }
    let is_used_elsewhere =
        pointer.pressed_button.is_none() && (is_captured || ui.ctx().dragged_id().is_some_and(|id| id != response.id));
    let position = pointer.position.filter(|position| {
        pointer.pressed_button.is_some()
            || (is_over_canvas(*position) && !is_used_elsewhere && pointer.pan_button.is_none())
    });
    if is_stale || position.is_some() != editor.toolbox.pointer.is_some() {
        editor.toolbox.modifiers = keys::convert_modifiers(modifiers);
        send_tool_input(editor, rect, position, ToolInput::Move);
    }
    if response.double_clicked() && position.is_some() {
        editor.handle_tool_input(ToolInput::DoubleClick);
    }
    if pointer.pan_button.is_some() || (is_space_down && position.is_some()) {
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
    }
}
