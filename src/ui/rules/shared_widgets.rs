//! Widgets that several of the terrain and rule panels use.

use egui::{Align, Button, Color32, Layout, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;

use crate::{
    edit::{rules::values, terrain::Terrain},
    editor::rules::TerrainSelection,
    model::TileId,
    ui::{App, theme, widgets},
};

const TERRAIN_ROW_HEIGHT: f32 = 32.0;

/// Lays out right to left, so that the last widget can fill the remaining width.
pub fn show_right_to_left_row(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), theme::ROW_HEIGHT),
        Layout::right_to_left(Align::Center),
        add_contents,
    );
}

pub fn show_icon_text_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    ui.add(Button::new((widgets::build_icon_text(icon), label))).accessible_name(label)
}

/// A clickable area that the caller paints.
pub fn allocate_button(ui: &mut Ui, size: egui::Vec2, name: &str, is_selected: bool) -> Response {
    let (_, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, name));
    response
}

pub fn format_terrain_name(choice: &TerrainSelection, terrain: Terrain) -> String {
    match terrain.index().and_then(|index| choice.wang_set().colors.get(index)) {
        Some(color) if color.name.is_empty() => format!("Terrain {}", terrain.0),
        Some(color) => color.name.clone(),
        None => "Erase terrain".into(),
    }
}

/// Shows a row for each terrain of the set, then the eraser. Returns the clicked terrain.
pub fn show_terrain_rows(
    ui: &mut Ui,
    app: &mut App,
    choice: &TerrainSelection,
    selected: Option<Terrain>,
) -> Option<Terrain> {
    let (set, colors) = (choice.wang_set(), theme::colors(ui.visuals()));
    let terrains = set.colors.iter().zip(1..=u8::MAX).map(|(color, number)| (Terrain(number), Some(color)));
    let mut clicked = None;
    for (terrain, color) in terrains.chain([(Terrain::NONE, None)]) {
        let (name, is_selected) = (format_terrain_name(choice, terrain), selected == Some(terrain));
        let response = allocate_button(ui, vec2(ui.available_width(), TERRAIN_ROW_HEIGHT), &name, is_selected);
        if is_selected || response.hovered() || response.has_focus() {
            ui.painter().rect_filled(response.rect, 4.0, if is_selected { colors.selected } else { colors.control });
        }
        let thumbnail_rect = Rect::from_center_size(response.rect.left_center() + vec2(18.0, 0.0), vec2(24.0, 24.0));
        match color {
            Some(color) => {
                ui.painter().rect_filled(thumbnail_rect.expand(2.0), 3.0, theme::to_egui(color.color));
                color.tile.into_iter().for_each(|tile| {
                    app.thumbnails.paint_tile(ui, thumbnail_rect, &app.editor.images, &choice.tileset.tileset, tile)
                });
            }
            None => widgets::paint_icon(ui, thumbnail_rect.center(), Icon::Eraser, 16.0, colors.weak),
        }
        widgets::paint_text_line(ui, response.rect.with_min_x(thumbnail_rect.right() + 10.0), &name, colors.text);
        clicked = clicked.or(response.clicked().then_some(terrain));
    }
    clicked
}

/// The value tile in the current stamp, if any.
pub fn find_active_value(app: &App) -> Option<TileId> {
    app.editor
        .brush
        .stamp
        .tiles()
        .next()
        .filter(|tile| values::is_value_tileset(&tile.map_tileset.tileset))
        .map(|tile| tile.id)
}

/// A button for each of the map's values.
pub fn show_value_buttons(ui: &mut Ui, app: &mut App) {
    let Some(map_tileset) = app.editor.value_tileset().cloned() else { return };
    for (value, name) in values::iter_named_values(&map_tileset.tileset) {
        let swatch = egui::RichText::new("■").color(theme::to_egui(values::color(value)));
        let button = Button::new((swatch, name))
            .wrap_mode(egui::TextWrapMode::Extend)
            .selected(find_active_value(app) == Some(value));
        if ui.add(button).accessible_name(format!("Paint {name}")).clicked() {
            app.editor.paint_with_value(value);
            app.rules.rule_list.set_operand(&map_tileset, value);
        }
    }
}

/// Shows `text` at the top of the canvas.
pub fn show_canvas_message(ui: &Ui, text: &str, color: Color32) {
    let galley = ui.painter().layout(
        text.to_owned(),
        egui::FontId::proportional(13.0),
        Color32::WHITE,
        ui.max_rect().width() - 40.0,
    );
    let rect = egui::Align2::CENTER_TOP
        .anchor_size(ui.max_rect().center_top() + vec2(0.0, 8.0), galley.size() + vec2(16.0, 8.0));
    ui.painter().rect(rect, 5.0, Color32::from_black_alpha(210), (1.0, color), egui::StrokeKind::Inside);
    ui.painter().galley(rect.min + vec2(8.0, 4.0), galley, Color32::WHITE);
    ui.interact(rect, ui.scope_id().with("note"), Sense::hover())
        .widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
}
