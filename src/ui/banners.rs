//! Non-modal banners above the canvas, for conditions that need the user's attention.

use std::sync::{Arc, Weak};

use egui::{Align, Color32, Frame, Label, Layout, Margin, Ui};
use lucide_icons::Icon;

use super::{App, theme, widgets};
use crate::{
    editor::{DiskState, files::MissingFile},
    model::Map,
};

#[derive(Default)]
pub struct State {
    /// Cached by map snapshot and image store generation.
    missing_files: (Weak<Map>, u64, Vec<MissingFile>),
    /// The tileset name, actual column count and declared column count of each dismissed warning.
    dismissed_sheets: Vec<(String, u32, u32)>,
}

/// `add_buttons` uses a right-to-left layout.
pub fn show_banner(ui: &mut Ui, icon: Icon, color: Color32, text: &str, add_buttons: impl FnOnce(&mut Ui)) {
    Frame::new().fill(ui.visuals().panel_fill.lerp_to_gamma(color, 0.16)).inner_margin(Margin::symmetric(10, 5)).show(
        ui,
        |ui| {
            ui.spacing_mut().item_spacing.x = 6.0;
            ui.horizontal(|ui| {
                ui.label(widgets::build_icon_text(icon).color(color));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    add_buttons(ui);
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(text).truncate()));
                });
            });
        },
    );
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let (editor, colors) = (&mut app.editor, theme::colors(ui.visuals()));
    let Some(document) = editor.document() else { return };
    let (id, title, disk_state, collision_tile) =
        (document.id, document.title(), document.disk_state, document.collision_tile());
    let cache_key = (Arc::downgrade(document.file_map()), editor.images.generation() + editor.images.error_count());
    if !cache_key.0.ptr_eq(&app.banners.missing_files.0) || cache_key.1 != app.banners.missing_files.1 {
        app.banners.missing_files = (cache_key.0, cache_key.1, editor.list_missing_files(id));
    }

    if document.is_recovered {
        show_banner(ui, Icon::LifeBuoy, colors.accent, "Unsaved edits were brought back from last time.", |ui| {
            if ui.button("Discard Them").clicked() {
                editor.discard_edits(id);
            }
            if ui.button("Keep Them").clicked() {
                editor.documents.accept_recovery(id);
            }
        });
    }
    match disk_state {
        DiskState::InSync => {}
        DiskState::Changed => {
            show_banner(ui, Icon::TriangleAlert, colors.warning, &format!("{title} has changed on disk."), |ui| {
                if ui.button("Save Mine As…").clicked() {
                    editor.save_as(id);
                }
                if ui
                    .button("Overwrite with Mine")
                    .on_hover_text("The other version is kept under File > Earlier Versions")
                    .clicked()
                {
                    editor.overwrite_file(id);
                }
                if ui.button("Load Theirs").on_hover_text("Undo brings your version back").clicked() {
                    editor.reload_document(id);
                }
            })
        }
        DiskState::Deleted => {
            show_banner(ui, Icon::TriangleAlert, colors.warning, &format!("{title} is no longer on disk."), |ui| {
                if ui.button("Save It Again").clicked() {
                    editor.save_document(id);
                }
            })
        }
    }
    if let Some((first, others)) = app.banners.missing_files.2.split_first() {
        let suffix = if others.is_empty() { String::new() } else { format!(", and {} more", others.len()) };
        let text = format!(
            "Cannot read the {} {}{suffix}. Saving loses nothing.",
            first.kind,
            first.path.file_name().unwrap_or_default().display()
        );
        show_banner(ui, Icon::FileQuestionMark, colors.warning, &text, |ui| {
            let paths: Vec<_> =
                app.banners.missing_files.2.iter().take(12).map(|missing| missing.path.display().to_string()).collect();
            if ui.button("Locate…").on_hover_text(paths.join("\n")).clicked() {
                editor.locate_missing_file(first.clone());
            }
        });
    }
    let sheet =
        editor.sheet_with_new_columns().map(|sheet| (sheet.name.clone(), sheet.columns(), sheet.declared_columns));
    if let Some(sheet) = sheet.filter(|sheet| !app.banners.dismissed_sheets.contains(sheet)) {
        let text = format!("{} now has {} columns, not {}. Are its tiles scrambled?", sheet.0, sheet.1, sheet.2);
        show_banner(ui, Icon::TriangleAlert, colors.warning, &text, |ui| {
            app.banners.dismissed_sheets.extend(ui.button("They Look Right").clicked().then_some(sheet));
            if ui.button("Remap Tiles…").clicked() {
                editor.run_command("tileset.remap");
            }
        });
    }
    if let Some(tile) = collision_tile {
        show_banner(
            ui,
            Icon::Hexagon,
            colors.accent,
            &format!("Collision shapes of tile {}: draw with the shape tools.", tile.0),
            |ui| {
                if ui.button("Done").clicked() {
                    editor.leave_collision_session();
                }
                for (label, id) in
                    [("From Outline", "tile.collision-trace"), ("From Bounding Box", "tile.collision-box")]
                {
                    if ui.button(label).clicked() {
                        editor.run_command(id);
                    }
                }
            },
        );
    }
}
