//! Virtualized variable-height rows: only rows near the visible area are built.

use egui::{Ui, UiBuilder};

use super::theme;

#[derive(Clone, Copy)]
struct CachedRow {
    height: f32,
    has_focus: bool,
}

/// `name` identifies the row. A row that contains the focused widget is always built, or it would lose focus.
pub fn show_row(ui: &mut Ui, name: &str, force_build: bool, add_contents: impl FnOnce(&mut Ui)) {
    let id = ui.scope_id().with(name);
    let cached = ui.data(|data| data.get_temp(id)).unwrap_or(CachedRow { height: theme::ROW_HEIGHT, has_focus: false });
    // Tab navigation needs the rows just outside the visible area.
    let (build_range, top) = (ui.clip_rect().expand(3.0 * theme::ROW_HEIGHT).y_range(), ui.cursor().top());
    if !force_build && !cached.has_focus && (top > build_range.max || top + cached.height < build_range.min) {
        ui.allocate_space(egui::vec2(0.0, cached.height));
        return;
    }
    let focused = ui.memory(|memory| memory.focused());
    let is_focused_widget_built =
        |ui: &Ui| focused.is_some_and(|id| ui.ctx().viewport(|viewport| viewport.this_pass.widgets.contains(id)));
    let is_focus_outside = is_focused_widget_built(ui);
    let height = ui.scope_builder(UiBuilder::new().id_salt(name), add_contents).response.rect.height();
    let has_focus =
        (!is_focus_outside && is_focused_widget_built(ui)) || ui.memory(|memory| memory.focused()) != focused;
    ui.data_mut(|data| data.insert_temp(id, CachedRow { height, has_focus }));
}
