//! Canvas overlays for terrain and live layers: unmatched cells and overrides.

use egui::{Color32, Response, Shape, Ui};

use super::shared_widgets;
use crate::{
    edit::{
        Region,
        rules::{live::LiveSettings, values},
    },
    project::format_count,
    ui::{App, Viewport, theme},
};

/// More outlines than this would be indistinguishable.
const MAX_OUTLINED_CELLS: usize = 4000;

pub fn show(ui: &mut Ui, _canvas: &Response, viewport: &Viewport, app: &mut App) -> bool {
    let should_warn_about_source = is_stamping_art_on_source(app);
    let (editor, colors) = (&app.editor, theme::colors(ui.visuals()));
    let Some(document) = editor.document() else { return false };
    let (grid, shift) = (document.displayed_map().grid, editor.current_layer_offset());
    let outline_cells = |cells: &Region, color: Color32, fill_opacity: f32| {
        for cell in cells
            .clipped_to(grid.cells_intersecting(viewport.visible_rect().translate(-shift)))
            .cells()
            .take(MAX_OUTLINED_CELLS)
        {
            let corners =
                grid.cell_outline(cell).into_iter().map(|corner| viewport.to_screen(corner + shift)).collect();
            ui.painter().add(Shape::convex_polygon(corners, color.gamma_multiply(fill_opacity), (1.5, color)));
        }
    };

    let live_settings = document
        .selection
        .layer()
        .and_then(|layer| LiveSettings::from_layer(document.displayed_map().layer(layer)?).ok()?);
    let unmatched_cells = editor.unmatched_terrain_cells();
    live_settings.iter().for_each(|live_settings| outline_cells(&live_settings.overrides, colors.warning, 0.0));
    outline_cells(&unmatched_cells, colors.danger, 0.4);
    if !unmatched_cells.is_empty() {
        shared_widgets::show_canvas_message(
            ui,
            &format!("No tile of this set fits in {}", format_count(unmatched_cells.area(), "cell")),
            colors.danger,
        );
    } else if live_settings.is_some() {
        shared_widgets::show_canvas_message(
            ui,
            "This layer follows rules. What you paint on it stays as an override.",
            colors.warning,
        );
    } else if should_warn_about_source {
        shared_widgets::show_canvas_message(
            ui,
            "This layer holds values for the rules. Click a value, or choose another layer for these tiles.",
            colors.warning,
        );
    }
    false
}

/// True if the brush would paint ordinary tiles on a live layer's source, where they match no rule and leave gaps.
fn is_stamping_art_on_source(app: &mut App) -> bool {
    let is_art = !app.editor.brush.stamp.is_empty() && shared_widgets::find_active_value(app).is_none();
    let editor = &mut app.editor;
    let has_values = editor.map().is_some_and(|map| values::find_value_tileset(map).is_some());
    let current_layer =
        editor.selection().and_then(|selection| selection.layer()).filter(|_| editor.toolbox.pointer.is_some());
    is_art
        && has_values
        && current_layer.is_some()
        && editor.is_stamping_tool_active()
        && editor.describe_live_layer().is_some_and(|live_layer| live_layer.source == current_layer)
}
