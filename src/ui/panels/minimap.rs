//! The Minimap panel: the whole map, with an outline around the canvas's visible area.

use std::sync::{Arc, Weak};

use egui::{Role, Sense, StrokeKind, Ui, WidgetInfo};

use crate::{
    model::{Map, WorldRect},
    render::Options,
    ui::{App, Viewport, pages::PageCache, theme, widgets},
};

#[derive(Default)]
pub struct State {
    pages: PageCache,
    bounds: (Weak<Map>, WorldRect),
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let (state, images) = (&mut app.panels.minimap, Arc::clone(&app.editor.images));
    let Some(document) = app.editor.document().filter(|document| document.is_editing_map()) else {
        return widgets::show_empty_hint(ui, "Open a map to see all of it here.");
    };
    if !state.bounds.0.ptr_eq(&Arc::downgrade(document.map())) {
        state.bounds = (Arc::downgrade(document.map()), document.bounds());
    }
    let (rect, response) = ui.allocate_exact_size(ui.available_size().max([1.0, 1.0].into()), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Whole map"));
    let (viewport, colors) =
        (Viewport::fit_to_area(rect, state.bounds.1, ui.pixels_per_point()), theme::colors(ui.visuals()));
    if let Some(position) = response.interact_pointer_pos()
        && let Some(view) = app.editor.documents.active_view_mut()
    {
        view.center = viewport.to_world(position);
        ui.ctx().request_repaint();
    }
    let Some(document) = app.editor.document() else { return };
    let options =
        Options { backdrop_color: Some(theme::from_egui(colors.map_background)), shapes: false, ..Options::default() };
    state.pages.paint(ui.painter(), &viewport, document.map(), options, &images);
    let view_rect = viewport.rect_to_screen(document.view.visible_rect()).intersect(rect);
    if view_rect.is_positive() {
        ui.painter().rect_stroke(view_rect.expand(0.5), 2.0, (2.0, egui::Color32::WHITE), StrokeKind::Inside);
    }
}
