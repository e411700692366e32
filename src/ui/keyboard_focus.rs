//! Draws the keyboard focus ring and scrolls the focused widget into view.

use std::ops::Range;

use egui::{
    Context, Event, FocusDirection, Id, Key, Order, Popup, Rect, Response, Role, ScrollArea, StrokeKind, Ui,
    output::OutputEvent, scroll_area::ScrollAreaOutput,
};

use super::{canvas, theme};

#[derive(Clone, Copy, Default)]
struct State {
    /// The focus was last moved by a key, not by the pointer.
    is_keyboard_driven: bool,
    focused: Option<Id>,
    has_just_moved: bool,
}

fn load_state(ctx: &Context) -> State {
    ctx.data(|data| data.get_temp(Id::unique("keyboard focus"))).unwrap_or_default()
}

pub fn begin_frame(ctx: &Context) {
    use Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, F6, F10, Tab};
    let (previous, focused) = (load_state(ctx), ctx.memory(|memory| memory.focused()));
    let is_keyboard_event = |event: &Event| match event {
        Event::Key { key: Tab | F6 | F10 | ArrowUp | ArrowDown | ArrowLeft | ArrowRight, .. } => Some(true),
        Event::PointerButton { .. } => Some(false),
        _ => None,
    };
    let is_keyboard_driven =
        ctx.input(|input| input.events.iter().rev().find_map(is_keyboard_event)).unwrap_or(previous.is_keyboard_driven);
    // Skip the dock's zero-height handle, which replaces the canvas's tab bar.
    if is_keyboard_driven
        && focused.and_then(|id| ctx.read_response(id)).is_some_and(|control| control.rect.height() == 0.0)
    {
        let direction =
            if ctx.input(|input| input.modifiers.shift) { FocusDirection::Previous } else { FocusDirection::Next };
        ctx.memory_mut(|memory| memory.move_focus(direction));
    }
    let next = State { is_keyboard_driven, focused, has_just_moved: is_keyboard_driven && focused != previous.focused };
    ctx.data_mut(|data| data.insert_temp(Id::unique("keyboard focus"), next));
}

pub fn end_frame(ctx: &Context) {
    let focused = ctx.memory(|memory| memory.focused()).filter(|id| *id != canvas::id());
    let Some(control) = focused.and_then(|id| ctx.read_response(id)) else { return };
    if load_state(ctx).is_keyboard_driven && control.interact_rect.is_positive() {
        let ring_stroke = (2.0, theme::colors(&ctx.global_style().visuals).accent);
        ctx.layer_painter(control.layer_id).rect_stroke(control.interact_rect, 4.0, ring_stroke, StrokeKind::Inside);
    }
    // egui closes a drop-down after a click, but not after Enter.
    let is_selection_event = |event: &OutputEvent| matches!(event, OutputEvent::Clicked(info) if info.selected.is_some() && info.role != Role::CheckBox);
    let is_in_popup = control.layer_id.order == Order::Foreground
        && ctx.memory(|memory| memory.top_modal_layer()) != Some(control.layer_id);
    if is_in_popup
        && ctx.input(|input| input.key_pressed(Key::Enter))
        && ctx.output(|output| output.events.iter().any(is_selection_event))
    {
        Popup::close_all(ctx);
    }
}

pub fn focus_next_control(ui: &Ui) {
    ui.memory_mut(|memory| {
        memory.focused().into_iter().for_each(|id| memory.surrender_focus(id));
        memory.move_focus(FocusDirection::Next);
    });
}

/// Call before adding a menu's items: during keyboard navigation, moves focus from outside the menu to its first item.
pub fn focus_first_menu_item(ui: &Ui) {
    let State { is_keyboard_driven, focused, .. } = load_state(ui.ctx());
    let layer = focused.and_then(|id| ui.ctx().read_response(id)).map(|control| control.layer_id);
    if is_keyboard_driven && !ui.is_sizing_pass() && layer.is_none_or(|layer| layer.order != Order::Foreground) {
        focus_next_control(ui);
    }
}

/// Moves focus between rows on Up and Down. egui would focus the nearest control, such as a button in the row.
pub fn handle_row_navigation(row: &Response) {
    let [up, down] = [Key::ArrowUp, Key::ArrowDown].map(|key| row.ctx.input(|input| input.key_pressed(key)));
    if !up && !down {
        return;
    }
    let previous_row = row.ctx.data_mut(|data| {
        data.get_temp_mut_or_default::<Option<(Id, Rect)>>(Id::unique("last row")).replace((row.id, row.rect))
    });
    let is_adjacent = |rect: &Rect| (rect.right_bottom() - row.rect.right_top()).length() < theme::ROW_HEIGHT / 2.0;
    let Some((row_above, _)) = previous_row.filter(|(_, rect)| is_adjacent(rect)) else { return };
    let (from, to) = if down { (row_above, row.id) } else { (row.id, row_above) };
    if load_state(&row.ctx).focused == Some(from) {
        row.ctx.memory_mut(|memory| {
            memory.request_focus(to);
            memory.move_focus(FocusDirection::None);
        });
    }
}

/// Scrolls to the focused widget if focus has just moved to a widget added by `add_contents`.
fn scroll_to_focus_within<R>(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    let State { focused, has_just_moved, .. } = load_state(ui.ctx());
    let find_focused_rect = |ui: &Ui| {
        let id = focused.filter(|_| has_just_moved)?;
        ui.ctx().viewport(|viewport| Some(viewport.this_pass.widgets.get(id)?.rect))
    };
    let is_focus_outside = find_focused_rect(ui).is_some();
    let result = add_contents(ui);
    if let Some(rect) =
        find_focused_rect(ui).filter(|rect| !is_focus_outside && rect.height() < ui.clip_rect().height())
    {
        // Add a one-row margin: the next row of a virtualized list exists only once it is visible.
        ui.scroll_to_rect(rect.expand2(egui::vec2(0.0, theme::ROW_HEIGHT)), None);
    }
    result
}

/// Variants of `show` and `show_rows` that keep the focused widget in view.
pub trait FollowFocus {
    fn show_following_focus<R>(self, ui: &mut Ui, add_contents: impl FnOnce(&mut Ui) -> R) -> ScrollAreaOutput<R>;
    fn show_rows_following_focus(
        self,
        ui: &mut Ui,
        row_height: f32,
        row_count: usize,
        add_contents: impl FnOnce(&mut Ui, Range<usize>),
    );
}

impl FollowFocus for ScrollArea {
    fn show_following_focus<R>(self, ui: &mut Ui, add_contents: impl FnOnce(&mut Ui) -> R) -> ScrollAreaOutput<R> {
        self.show(ui, |ui| scroll_to_focus_within(ui, add_contents))
    }

    fn show_rows_following_focus(
        self,
        ui: &mut Ui,
        row_height: f32,
        row_count: usize,
        add_contents: impl FnOnce(&mut Ui, Range<usize>),
    ) {
        self.show_rows(ui, row_height, row_count, |ui, rows| scroll_to_focus_within(ui, |ui| add_contents(ui, rows)));
    }
}
