//! Edit > Preferences. Changes apply immediately.

use egui::{ComboBox, Ui};

use super::{Dialog, show_close_button};
use crate::{
    editor::commands::localize_modifier_names,
    ui::{App, widgets},
};

const UI_SCALES: [f32; 7] = [0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0];

pub struct PreferencesDialog;

impl Dialog for PreferencesDialog {
    fn title(&self) -> String {
        "Preferences".into()
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let preferences = &mut app.editor.settings.preferences;
        widgets::show_form_row(ui, "Theme", |ui| widgets::show_enum_combo(ui, &mut preferences.theme));
        widgets::show_form_row(ui, "Interface size", |ui| {
            let format_percent = |scale: f32| format!("{:.0}%", scale * 100.0);
            let combo = ComboBox::from_id_salt("scale")
                .width(ui.available_width())
                .selected_text(format_percent(preferences.interface_scale));
            combo
                .show_ui(ui, |ui| {
                    UI_SCALES.map(|scale| {
                        ui.selectable_value(&mut preferences.interface_scale, scale, format_percent(scale))
                    })
                })
                .response
        });
        widgets::show_form_row(ui, "Snap objects to", |ui| widgets::show_enum_combo(ui, &mut preferences.snap));
        widgets::show_heading(ui, "Canvas");
        ui.checkbox(&mut preferences.wheel_zooms, localize_modifier_names("The wheel zooms, and Ctrl+wheel pans"));
        ui.checkbox(&mut preferences.show_grid, "Show the grid");
        ui.checkbox(&mut preferences.show_object_names, "Show object names");
        ui.checkbox(&mut preferences.show_collision, "Show tiles' collision shapes");
        ui.checkbox(&mut preferences.animate, "Play animations");
        ui.checkbox(&mut preferences.parallax, "Scroll layers by their parallax");
        show_close_button(ui)
    }
}
