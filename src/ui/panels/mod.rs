//! The built-in panels, one per file.

mod history;
mod layers;
mod minimap;
mod objects;
mod palette;
pub mod stamps;
mod tileset_page;

pub use tileset_page::show as show_tileset_page;

use super::{
    dock::{DockLocation, Panel},
    inspector,
};

pub const LAYERS_PANEL_ID: &str = "Layers";

pub static PANELS: &[Panel] = &[
    Panel {
        id: inspector::PANEL_ID,
        title: "Properties",
        location: DockLocation::Left,
        starts_open: true,
        show: inspector::show,
    },
    Panel {
        id: LAYERS_PANEL_ID,
        title: "Layers",
        location: DockLocation::UpperRight,
        starts_open: true,
        show: layers::show,
    },
    Panel {
        id: "Objects",
        title: "Objects",
        location: DockLocation::UpperRight,
        starts_open: true,
        show: objects::show,
    },
    Panel {
        id: "Minimap",
        title: "Minimap",
        location: DockLocation::UpperRight,
        starts_open: true,
        show: minimap::show,
    },
    Panel {
        id: "History",
        title: "History",
        location: DockLocation::UpperRight,
        starts_open: true,
        show: history::show,
    },
    Panel {
        id: "Tilesets",
        title: "Tilesets",
        location: DockLocation::LowerRight,
        starts_open: true,
        show: palette::show,
    },
    Panel { id: "Stamps", title: "Stamps", location: DockLocation::LowerRight, starts_open: true, show: stamps::show },
];

#[derive(Default)]
pub struct State {
    pub layers: layers::State,
    pub palette: palette::State,
    pub tileset_page: palette::State,
    pub objects: objects::State,
    minimap: minimap::State,
    stamps: stamps::State,
}
