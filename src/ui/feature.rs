//! The hooks through which a feature, such as projects or terrain, extends the UI.

use egui::{Painter, Response, Ui};

use super::{App, Viewport, dock::Panel, projects, rules, sprites};

pub struct Feature {
    pub panels: &'static [Panel],
    /// Runs once per frame, before shortcut handling: shows dialogs and consumes the keys that the feature overrides.
    pub on_frame: fn(&mut Ui, &mut App),
    /// Returns true if it replaced the canvas in this frame.
    pub show_central: fn(&mut Ui, &mut App) -> bool,
    /// Drawn under the map.
    pub paint_underlay: fn(&Painter, &Viewport, &mut App),
    /// Drawn over the map. Returns true to withhold this frame's pointer input from the tool.
    pub show_overlay: fn(&mut Ui, &Response, &Viewport, &mut App) -> bool,
    /// Added to the inspector, between the built-in fields and the custom properties.
    pub show_inspector: fn(&mut Ui, &mut App),
    /// Added to the options of the active tool.
    pub show_tool_options: fn(&mut Ui, &mut App),
}

impl Feature {
    pub const EMPTY: Self = Self {
        panels: &[],
        on_frame: |_, _| {},
        show_central: |_, _| false,
        paint_underlay: |_, _, _| {},
        show_overlay: |_, _, _, _| false,
        show_inspector: |_, _| {},
        show_tool_options: |_, _| {},
    };
}

pub static FEATURES: [&Feature; 3] = [&projects::FEATURE, &rules::FEATURE, &sprites::FEATURE];
