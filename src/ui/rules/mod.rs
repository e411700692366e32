//! The UI for terrain and rules.

mod live_panel;
mod overlay;
mod patterns;
mod rule_form;
mod rule_list;
mod shared_widgets;
mod terrain_editor;
mod terrain_panel;
mod tool_options;

use super::{
    App,
    dock::{DockLocation, Panel},
    feature::Feature,
};
use crate::{
    editor::rules::{RULES_PANEL, TERRAIN_PANEL},
    model::TileId,
};

pub static FEATURE: Feature = Feature {
    panels: &[
        Panel {
            id: TERRAIN_PANEL,
            title: "Terrain",
            location: DockLocation::LowerRight,
            starts_open: true,
            show: terrain_panel::show,
        },
        // On the left, so that the palette and the map stay in view while rules are edited.
        Panel {
            id: RULES_PANEL,
            title: "Rules",
            location: DockLocation::Left,
            starts_open: true,
            show: live_panel::show,
        },
    ],
    on_frame: terrain_editor::handle_keys,
    show_central: terrain_editor::show,
    show_overlay: overlay::show,
    show_tool_options: tool_options::show,
    ..Feature::EMPTY
};

#[derive(Default)]
pub struct State {
    terrain_editor: terrain_editor::State,
    rule_list: rule_list::State,
}

impl App {
    /// The screen rectangle of `tile` in the terrain editor, as of the last frame.
    pub fn terrain_editor_rect(&self, tile: TileId) -> Option<egui::Rect> {
        self.rules.terrain_editor.sheet.tile_rect(tile)
    }
}
