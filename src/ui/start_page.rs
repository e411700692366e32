//! The start page, shown when no document is open.

use egui::{Align, Layout, Rect, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};
use lucide_icons::Icon;

use super::{App, theme, widgets};
use crate::ui::keyboard_focus::FollowFocus;

const CARDS: [(&str, &str, &str); 3] = [
    ("file.new-map", "New map", "Start from an empty grid"),
    ("file.open", "Open", "A map, a tileset or a picture"),
    ("help.sample", "Sample game", "Two maps joined by exits"),
];
const WIDTH: f32 = 660.0;
const HEIGHT: f32 = 480.0;

pub fn show(ui: &mut Ui, app: &mut App) {
    let (editor, colors, available_rect) = (&mut app.editor, theme::colors(ui.visuals()), ui.max_rect());
    ui.painter().rect_filled(available_rect, 0.0, colors.bar);
    let column = Rect::from_center_size(
        available_rect.center(),
        vec2(WIDTH, HEIGHT).min(available_rect.size() - vec2(32.0, 32.0)),
    );
    ui.scope_builder(UiBuilder::new().max_rect(column).layout(Layout::top_down(Align::Min)), |ui| {
        ui.label(RichText::new("Tilewright").size(34.0).strong());
        ui.weak("Drop a map or a sheet of tiles on this window, or start here.");
        ui.add_space(18.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 12.0;
            for (id, title, detail) in CARDS {
                let Some(command) = editor.commands.find(id) else { continue };
                let (rect, response) =
                    ui.allocate_exact_size(vec2((column.width() - 24.0) / 3.0, 108.0), Sense::click());
                response.widget_info(|| WidgetInfo::labeled(Role::Button, true, title));
                let is_highlighted = response.hovered() || response.has_focus();
                ui.painter().rect(
                    rect,
                    8.0,
                    colors.panel,
                    (1.0, if is_highlighted { colors.accent } else { colors.line }),
                    egui::StrokeKind::Inside,
                );
                widgets::paint_icon(
                    ui,
                    rect.min + vec2(30.0, 30.0),
                    command.icon.unwrap_or(Icon::File),
                    26.0,
                    colors.accent,
                );
                let line_rect =
                    |top: f32| Rect::from_min_size(rect.min + vec2(16.0, top), vec2(rect.width() - 24.0, 20.0));
                widgets::paint_text_line(ui, line_rect(54.0), title, colors.strong);
                widgets::paint_text_line(ui, line_rect(74.0), detail, colors.weak);
                if response.clicked() {
                    command.run(editor);
                }
            }
        });
        ui.add_space(22.0);
        ui.strong("Recent files");
        if editor.settings.recent_files.is_empty() {
            ui.weak("The files that you open will be listed here.");
        }
        egui::ScrollArea::vertical().show_following_focus(ui, |ui| {
            for path in editor.settings.recent_files.clone() {
                let (name, directory) = (
                    path.file_name().unwrap_or_default().to_string_lossy(),
                    crate::formats::parent_directory(&path).to_string_lossy(),
                );
                if widgets::show_text_row(ui, ui.scope_id().with(&path), Some(Icon::Map), &name, &directory, false)
                    .clicked()
                {
                    editor.open_path(&path);
                }
            }
        });
    });
}
