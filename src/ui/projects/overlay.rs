//! Canvas overlays for project features.

use egui::{Align, Align2, CursorIcon, Frame, Key, Layout, Modifiers, Rect, Response, StrokeKind, Ui, UiBuilder, vec2};

use super::{arrows, link_section, neighbours, walk};
use crate::{
    editor::{Editor, tools::SELECT_OBJECTS},
    model::{ObjectId, Placement, WorldPos, WorldRect},
    project::ResolvedArrival,
    ui::{App, Viewport, widgets},
};

/// The maximum distance from an object's bounds at which a click hits it, in points.
const HIT_TOLERANCE: f64 = 8.0;

pub fn handle_escape(ui: &Ui, app: &mut App) {
    app.projects.object_pick.take_if(|_| ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)));
}

/// Paints `text`, which describes the canvas's current mode.
pub fn paint_mode_banner(ui: &Ui, viewport: &Viewport, text: &str) {
    widgets::paint_badge(ui.painter(), viewport.rect.center_top() + vec2(0.0, 10.0), Align2::CENTER_TOP, text);
}

/// The smallest object at `position` that has an id.
fn find_object_at(editor: &Editor, position: WorldPos) -> Option<(ObjectId, WorldRect)> {
    let document = editor.document()?;
    let (map, tolerance) = (document.map(), document.view.world_length(HIT_TOLERANCE));
    let layers = map.layers_with_state().filter(|(_, effective_state)| effective_state.visible);
    let object_bounds = layers.flat_map(|(layer, effective_state)| {
        layer
            .objects()
            .iter()
            .map(move |object| (object.id, Placement::new(map, object).bounds().translate(effective_state.offset)))
    });
    let hits = object_bounds
        .filter(|(id, bounds)| *id != ObjectId::NONE && bounds.inflate(tolerance, tolerance).contains(position));
    hits.min_by(|(_, a), (_, b)| {
        (a.area() + a.center().distance_to(position)).total_cmp(&(b.area() + b.center().distance_to(position)))
    })
}

/// True while an object is being picked for a property.
fn handle_object_pick(ui: &Ui, canvas: &Response, viewport: &Viewport, app: &mut App) -> bool {
    let Some((_, picked)) = &mut app.projects.object_pick else { return false };
    paint_mode_banner(ui, viewport, "Click the object to refer to  ·  Esc: cancel");
    if let Some((id, bounds)) =
        canvas.hover_pos().and_then(|position| find_object_at(&app.editor, viewport.to_world(position)))
    {
        ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        ui.painter().rect_stroke(
            viewport.rect_to_screen(bounds).expand(4.0),
            3.0,
            (2.0, egui::Color32::WHITE),
            StrokeKind::Outside,
        );
        if canvas.clicked() {
            *picked = Some(id);
            app.editor.messages.push_request(crate::editor::UiRequest::ShowPanel(crate::ui::inspector::PANEL_ID));
            ui.ctx().request_repaint();
        }
    }
    true
}

fn highlight_broken_exits(ui: &Ui, viewport: &Viewport, editor: &Editor) {
    let Some((project, path)) =
        editor.projects.project().zip(editor.current_path()).filter(|_| !editor.toolbox.is_busy())
    else {
        return;
    };
    for link in project.links.outgoing(path).iter().filter(|link| link.resolved_arrival == ResolvedArrival::Missing) {
        ui.painter().rect_stroke(
            viewport.rect_to_screen(link.exit.bounds).expand(3.0),
            3.0,
            (2.0, arrows::BROKEN_LINK_COLOR),
            StrokeKind::Outside,
        );
    }
}

/// Shows the selected exit's buttons below it. Returns true while they are hovered.
fn show_exit_buttons(ui: &mut Ui, viewport: &Viewport, editor: &mut Editor) -> bool {
    const SIZE: egui::Vec2 = vec2(290.0, 34.0);
    let is_idle =
        !editor.toolbox.is_busy() && editor.toolbox.is_any_active(&[&SELECT_OBJECTS, &crate::editor::tools::EXIT]);
    let Some(selected) = editor.selected_linkable_object().filter(|selected| is_idle && selected.rule.is_some()) else {
        return false;
    };
    let bounds = editor
        .document()
        .and_then(|document| crate::edit::objects::compute_bounds(document.map(), &document.selection.objects));
    let Some(exit_rect) =
        bounds.map(|bounds| viewport.rect_to_screen(bounds)).filter(|exit_rect| viewport.rect.intersects(*exit_rect))
    else {
        return false;
    };
    let available_rect = viewport.rect.shrink(4.0);
    let top = if exit_rect.bottom() + 14.0 + SIZE.y > available_rect.bottom() {
        exit_rect.top() - 30.0 - SIZE.y
    } else {
        exit_rect.bottom() + 14.0
    };
    // The width is known only after layout, so use that of the last frame.
    let id = egui::Id::unique("exit buttons");
    let width = ui.data(|data| data.get_temp(id)).unwrap_or(SIZE.x);
    let corner = egui::pos2(
        (exit_rect.left() - 4.0).min(available_rect.right() - width).max(available_rect.left()),
        top.max(available_rect.top()),
    );
    let mut bar_ui = ui.new_child(
        UiBuilder::new().max_rect(Rect::from_min_size(corner, SIZE)).layout(Layout::left_to_right(Align::Center)),
    );
    let frame = Frame::popup(ui.style())
        .inner_margin(4.0)
        .show(&mut bar_ui, |ui| link_section::show_link_buttons(ui, editor, &selected));
    if (frame.response.rect.width() - width).abs() > 0.5 {
        ui.data_mut(|data| data.insert_temp(id, frame.response.rect.width()));
        ui.ctx().request_repaint();
    }
    ui.rect_contains_pointer(frame.response.rect)
}

/// Returns true to withhold pointer input from the tool.
pub fn show(ui: &mut Ui, canvas: &Response, viewport: &Viewport, app: &mut App) -> bool {
    app.editor.document().into_iter().for_each(|document| app.projects.arrows.paint(ui.painter(), viewport, document));
    highlight_broken_exits(ui, viewport, &app.editor);
    walk::show(ui, canvas, viewport, &mut app.editor)
        || handle_object_pick(ui, canvas, viewport, app)
        || (neighbours::show_name_buttons(ui, viewport, app) | show_exit_buttons(ui, viewport, &mut app.editor))
}
