//! File > New Map.

use std::sync::Arc;

use egui::Ui;

use super::{Dialog, show_accept_cancel_buttons};
use crate::{
    edit::resize,
    editor::{Editor, commands::create_map_for_sheet},
    formats::Content,
    model::{CellSize, Encoding, Grid, Orientation, PixelSize, limits},
    ui::{App, inspector, widgets},
};

pub const DEFAULT_SIZE: CellSize = CellSize::new(40, 24);

pub struct NewMapDialog {
    grid: Grid,
    encoding: Option<Encoding>,
}

/// Shows the orientation and size fields of a new map. Returns the validation error, if any.
pub fn show_grid_fields(ui: &mut Ui, grid: &mut Grid, before_size_fields: impl FnOnce(&Ui)) -> Option<&'static str> {
    if widgets::show_form_row(ui, "Orientation", |ui| widgets::show_enum_combo(ui, &mut grid.orientation)).changed() {
        let is_diamond = matches!(grid.orientation, Orientation::Isometric | Orientation::Staggered);
        grid.tile_size.height = if is_diamond { (grid.tile_size.width / 2).max(1) } else { grid.tile_size.width };
        grid.hex_side = if grid.orientation == Orientation::Hexagonal { grid.tile_size.height / 2 } else { 0 };
    }
    before_size_fields(ui);
    ui.add_enabled_ui(!grid.infinite, |ui| {
        widgets::show_form_row(ui, "Size in tiles", |ui| {
            widgets::show_number_pair(
                ui,
                [&mut grid.size.width, &mut grid.size.height],
                ["Map width", "Map height"],
                1..=limits::MAX_MAP_SIDE,
            )
        });
    });
    widgets::show_form_row(ui, "Infinite", |ui| ui.add(egui::Checkbox::without_text(&mut grid.infinite)));
    widgets::show_form_row(ui, "Map tile size", |ui| {
        widgets::show_number_pair(
            ui,
            [&mut grid.tile_size.width, &mut grid.tile_size.height],
            ["Cell width", "Cell height"],
            1..=limits::MAX_TILE_SIDE,
        )
    });
    (!resize::is_size_allowed(grid.size, 1))
        .then_some("A layer holds at most 16,384 × 16,384 cells. Make the map infinite instead.")
}

impl NewMapDialog {
    pub fn new(editor: &Editor) -> Self {
        let default_grid = Grid::orthogonal(DEFAULT_SIZE, PixelSize::splat(16));
        let current_grid = editor
            .document()
            .filter(|document| document.is_editing_map())
            .map(|document| Grid { size: DEFAULT_SIZE, ..document.map().grid });
        Self { grid: current_grid.unwrap_or(default_grid), encoding: Some(Encoding::Csv) }
    }
}

impl Dialog for NewMapDialog {
    fn title(&self) -> String {
        "New Map".into()
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let validation_error = show_grid_fields(ui, &mut self.grid, |ui| app.dialogs.focus_next_field(ui));
        widgets::show_form_row(ui, "Encoding", |ui| inspector::show_encoding_combo(ui, &mut self.encoding));
        ui.weak("Have a sheet of tiles? Opening the picture makes the map and its tileset in one step.");
        show_accept_cancel_buttons(ui, "Create", validation_error).run_if_accepted(|| {
            let mut map = create_map_for_sheet(self.grid, None);
            map.set_encoding(self.encoding.unwrap_or_default());
            app.editor.add_untitled(&Content::Map(Arc::new(map)));
        })
    }
}
