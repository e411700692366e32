//! Small dialogs: one or two fields, or a short list.

use std::path::PathBuf;

use egui::{ScrollArea, Ui};

use super::{Dialog, show_accept_cancel_buttons, show_close_button};
use crate::{
    edit::{paint, tilesets},
    editor::{
        Editor,
        files::{FileDialogMode, FileVersion, PathPrompt},
    },
    model::{CellPos, TileId, limits},
    ui::{App, keyboard_focus::FollowFocus, tileset_view, widgets},
};

/// The fallback for systems without a native file dialog.
pub struct PathEntryDialog {
    title: String,
    path: String,
    request: Option<PathPrompt>,
}

impl PathEntryDialog {
    pub fn new(request: PathPrompt) -> Self {
        let name = if let FileDialogMode::NewFile(name) = &request.request.mode { name.as_str() } else { "" };
        let path = request.request.directory.clone().unwrap_or_default().join(name).to_string_lossy().into_owned();
        Self { title: request.request.title.clone(), path, request: Some(request) }
    }
}

impl Dialog for PathEntryDialog {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn width(&self) -> f32 {
        520.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        ui.weak("No file dialog could be opened. On Linux that needs a desktop portal, or zenity. Meanwhile, type the path:");
        let field = widgets::show_text_field(ui, &mut self.path, false).accessible_name("Path");
        if app.dialogs.is_new() {
            widgets::focus_and_select(ui, &field);
        }
        let Some(dialog_request) = self.request.as_ref().map(|request| &request.request) else { return true };
        let path: PathBuf = crate::formats::to_absolute_path(
            &dialog_request.directory.clone().unwrap_or_default().join(self.path.trim()),
        );
        let (accept_label, validation_error) = match dialog_request.mode {
            FileDialogMode::NewFile(_) if path.is_dir() => ("OK", Some("Add a name for the file.")),
            FileDialogMode::NewFile(_) if path.exists() => ("Replace", None),
            FileDialogMode::File | FileDialogMode::Files if !path.is_file() => {
                ("OK", Some("There is no file at that path."))
            }
            _ => ("OK", None),
        };
        // Enter must not overwrite an existing file without explicit confirmation.
        let is_unconfirmed_overwrite = accept_label == "Replace"
            && ui.input(|input| input.key_pressed(egui::Key::Enter))
            && ui.memory(|memory| memory.focused().is_none());
        let result = show_accept_cancel_buttons(ui, accept_label, validation_error);
        !is_unconfirmed_overwrite
            && result.run_if_accepted(|| {
                self.request.take().map(|request| (request.on_success)(&mut app.editor, vec![path])).unwrap_or_default()
            })
    }
}

#[derive(Default)]
pub struct GoToCellDialog(CellPos);

impl Dialog for GoToCellDialog {
    fn title(&self) -> String {
        "Go to Tile".into()
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        app.dialogs.focus_next_field(ui);
        widgets::show_form_row(ui, "Column, row", |ui| {
            widgets::show_number_pair(
                ui,
                [&mut self.0.x, &mut self.0.y],
                ["Column", "Row"],
                -limits::MAX_CELL_COORDINATE..=limits::MAX_CELL_COORDINATE,
            )
        });
        let finite_bounds = app.editor.map().filter(|map| !map.grid.infinite).map(|map| map.cell_bounds());
        let validation_error = finite_bounds.filter(|cells| !cells.contains(self.0)).map(|cells| {
            format!("The map has columns 0 to {} and rows 0 to {}.", cells.width() - 1, cells.height() - 1)
        });
        show_accept_cancel_buttons(ui, "Go", validation_error.as_deref()).run_if_accepted(|| {
            if let Some(center) = app.editor.map().map(|map| map.grid.cell_center(self.0))
                && let Some(view) = app.editor.documents.active_view_mut()
            {
                view.center = center;
            }
        })
    }
}

#[derive(Default)]
pub struct SavePrefabDialog(String);

impl Dialog for SavePrefabDialog {
    fn title(&self) -> String {
        "Save as Prefab".into()
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        ui.weak("It takes the selected tiles of every visible layer, and the objects among them.");
        let field = widgets::show_form_row(ui, "Prefab name", |ui| widgets::show_text_field(ui, &mut self.0, false));
        if app.dialogs.is_new() {
            field.request_focus();
        }
        show_accept_cancel_buttons(ui, "Save Prefab", None).run_if_accepted(|| {
            app.editor.save_prefab(if self.0.trim().is_empty() { "Prefab" } else { &self.0 });
            app.dock.reveal_panel("Stamps");
        })
    }
}

/// Replaces the tiles selected in the palette with another tile of the same tileset.
#[derive(Default)]
pub struct ReplaceTileDialog {
    replacement: Option<TileId>,
    whole_map: bool,
    sheet: tileset_view::TilesetView,
}

impl Dialog for ReplaceTileDialog {
    fn title(&self) -> String {
        "Replace Tile".into()
    }

    fn width(&self) -> f32 {
        440.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let editor = &mut app.editor;
        let Some((map_tileset, selection)) = editor.current_tileset().cloned().zip(editor.selection().cloned()) else {
            return true;
        };
        ui.weak("Choose what replaces the picked tiles. Flips are kept.");
        ui.allocate_ui([ui.available_width(), 280.0].into(), |ui| {
            let (response, painter) =
                self.sheet.show(ui, "Replacement tiles", &map_tileset.tileset, "", &editor.images);
            self.replacement =
                response.interact_pointer_pos().and_then(|position| self.sheet.tile_at(position)).or(self.replacement);
            if let Some((step, _)) = tileset_view::read_arrow_step(&response) {
                let target = self
                    .replacement
                    .and_then(|tile| self.sheet.tile_cell(tile))
                    .map_or(CellPos::zero(), |cell| cell + step);
                self.replacement = self
                    .sheet
                    .tile_in_cell_checked(target)
                    .inspect(|tile| self.sheet.scroll_to(*tile))
                    .or(self.replacement);
            }
            let highlights = selection
                .tiles
                .iter()
                .map(|tile| (*tile, ui.visuals().error_fg_color))
                .chain(self.replacement.map(|tile| (tile, egui::Color32::WHITE)));
            for (rect, color) in highlights.filter_map(|(tile, color)| Some((self.sheet.tile_rect(tile)?, color))) {
                painter.rect_stroke(rect, 0.0, (2.0, color), egui::StrokeKind::Inside);
            }
        });
        self.whole_map |= selection.mask().is_none();
        ui.horizontal(|ui| {
            ui.add_enabled_ui(selection.mask().is_some(), |ui| {
                ui.radio_value(&mut self.whole_map, false, "In the selection")
            });
            ui.radio_value(&mut self.whole_map, true, "In the whole map");
        });
        show_accept_cancel_buttons(
            ui,
            "Replace",
            self.replacement.is_none().then_some("Click the tile to put in their place."),
        )
        .run_if_accepted(|| {
            let region = selection.mask().filter(|_| !self.whole_map);
            self.replacement.into_iter().for_each(|replacement| {
                editor.edit_or_warn("Replace Tile", |map, _| {
                    tilesets::reserve_gids(map, map_tileset.key, replacement);
                    paint::replace_tiles(map, map_tileset.key, &selection.tiles, replacement, region);
                });
            });
        })
    }
}

pub struct VersionsDialog(Vec<FileVersion>);

impl VersionsDialog {
    pub fn new(editor: &Editor) -> Self {
        Self(editor.documents.active_id().map(|id| editor.list_earlier_versions(id)).unwrap_or_default())
    }
}

fn format_time_ago(time: std::time::SystemTime) -> String {
    let seconds = time.elapsed().unwrap_or_default().as_secs();
    let (unit_seconds, unit) = [(86_400, "day"), (3600, "hour"), (60, "minute")]
        .into_iter()
        .find(|(unit_seconds, _)| seconds >= *unit_seconds)
        .unwrap_or((1, "second"));
    format!("{} {unit}{} ago", seconds / unit_seconds, if seconds / unit_seconds == 1 { "" } else { "s" })
}

impl Dialog for VersionsDialog {
    fn title(&self) -> String {
        "Earlier Versions".into()
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        ui.weak(if self.0.is_empty() {
            "There are none yet. Each save keeps what the file held before it."
        } else {
            "What the file held before each save. Restoring one can be undone, and changes the file only when you save."
        });
        let mut chosen = None;
        ScrollArea::vertical().max_height(300.0).show_following_focus(ui, |ui| {
            for (version, number) in self.0.iter().zip(1..) {
                ui.horizontal(|ui| {
                    ui.label(format!("Replaced {}", format_time_ago(version.replaced_at)));
                    ui.weak(format!("{} kB", version.byte_count.div_ceil(1000)));
                    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                        ui.add_space(12.0);
                        chosen = ui
                            .button("Restore")
                            .accessible_name(format!("Restore version {number}"))
                            .clicked()
                            .then(|| version.clone())
                            .or(chosen.take());
                    });
                });
            }
        });
        let restored =
            chosen.zip(app.editor.documents.active_id()).map(|(version, id)| app.editor.restore_version(id, version));
        show_close_button(ui) || restored.is_some()
    }
}

pub struct AboutDialog;

impl Dialog for AboutDialog {
    fn title(&self) -> String {
        format!("Tilewright {}", env!("CARGO_PKG_VERSION"))
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        ui.label(format!("{}.", env!("CARGO_PKG_DESCRIPTION")));
        ui.weak("MIT licence. Icons by Lucide (ISC licence).");
        ui.weak(format!(
            "Settings: {}\nRecovery files, earlier versions and stamps: {}",
            app.editor.directories.config.display(),
            app.editor.directories.data.display()
        ));
        show_close_button(ui)
    }
}
