//! The toolbar options for terrain and live layers.

use egui::Ui;
use strum::VariantArray;

use super::shared_widgets;
use crate::{
    edit::rules::values,
    editor::{
        Brush,
        rules::{BrushTip, TERRAIN},
    },
    ui::{App, widgets},
};

const BUTTON_SIZE: f32 = 28.0;
const MAX_VALUE_BUTTONS: usize = 3;

pub fn show(ui: &mut Ui, app: &mut App) {
    let editor = &mut app.editor;
    if editor.toolbox.is_active(&TERRAIN) {
        for tip in BrushTip::VARIANTS {
            let tooltip = match tip {
                BrushTip::Fine => "Paints one corner or edge",
                BrushTip::Whole => "Paints every corner and edge of a tile",
                BrushTip::Joined => "Paints a tile that links up with its like, as walls do",
            };
            ui.selectable_value(&mut editor.brush.terrain.tip, *tip, tip.to_string()).on_hover_text(tooltip);
        }
        ["brush.mirror-x", "brush.mirror-y", "brush.round"]
            .into_iter()
            .for_each(|id| widgets::show_command_icon(ui, editor, id, BUTTON_SIZE));
        ui.add(widgets::build_number_field(&mut editor.brush.size, 1..=Brush::MAX_SIZE).speed(0.1).prefix("Size "))
            .accessible_name("Brush size");
    }
    if !editor.is_stamping_tool_active() {
        return;
    }
    ui.spacing_mut().item_spacing.x = 4.0;
    if editor.brush.terrain.selection.is_some() {
        ui.add_space(4.0);
        widgets::show_command_icon(ui, editor, "terrain.fill-mode", BUTTON_SIZE);
    }
    if editor.brush.terrain.fill_mode {
        ui.checkbox(&mut editor.brush.terrain.fills_with_any_terrain, "Any tile")
            .on_hover_text("Random tiles of the whole set that fit their neighbours");
    } else if !editor.list_terrain_presets().is_empty() {
        let button = shared_widgets::show_icon_text_button(ui, lucide_icons::Icon::MountainSnow, "Make Terrain");
        if button.on_hover_text("The picked block has the size of a known terrain layout").clicked() {
            editor.run_command("terrain.set-up");
        }
    } else if editor.current_live_layer().is_some() && !super::live_panel::was_shown(ui) {
        let values = editor.map().and_then(|map| values::find_value_tileset(map));
        if values.is_some_and(|map_tileset| values::iter_named_values(&map_tileset.tileset).count() > MAX_VALUE_BUTTONS)
        {
            ui.menu_button("Values", |ui| shared_widgets::show_value_buttons(ui, app));
        } else {
            shared_widgets::show_value_buttons(ui, app);
        }
    }
}
