//! The stamps on keys 1 to 9, and the prefabs.

use std::sync::Arc;

use egui::{Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use crate::{
    edit::Stamp,
    editor::{Editor, commands::localize_modifier_names},
    model::{Grid, Map},
    ui::{App, keyboard_focus::FollowFocus, menus, theme, thumbnails::ThumbnailCache, widgets},
};

const CARD_SIZE: f32 = 64.0;

#[derive(Default)]
pub struct State {
    /// Each stamp converted to a map for its thumbnail.
    preview_maps: Vec<(Arc<Stamp>, Grid, Arc<Map>)>,
}

pub fn show_card(
    ui: &mut Ui,
    editor: &Editor,
    thumbnails: &mut ThumbnailCache,
    name: &str,
    map: &Arc<Map>,
) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(CARD_SIZE + 8.0, CARD_SIZE + 26.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    let colors = theme::colors(ui.visuals());
    ui.painter().rect_filled(
        rect,
        5.0,
        if response.hovered() || response.has_focus() { colors.hover } else { colors.control },
    );
    thumbnails.paint_map(
        ui,
        Rect::from_min_size(rect.min + vec2(4.0, 4.0), vec2(CARD_SIZE, CARD_SIZE)),
        &editor.images,
        map,
    );
    widgets::paint_text_line(ui, rect.shrink(4.0).with_min_y(rect.bottom() - 22.0), name, colors.text);
    response.on_hover_text(name)
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let (editor, state, thumbnails) = (&mut app.editor, &mut app.panels.stamps, &mut app.thumbnails);
    let Some(grid) = editor.map().map(|map| map.grid) else {
        return widgets::show_empty_hint(ui, "Open a map to use stamps and prefabs.");
    };
    state.preview_maps.retain(|(stamp, cached_grid, _)| Arc::strong_count(stamp) > 1 && *cached_grid == grid);
    ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
        ui.strong("Stamps");
        ui.weak(localize_modifier_names(
            "Ctrl+1 to 9 stores the stamp, and the digit recalls it. Add Shift to store a variation.",
        ));
        ui.horizontal_wrapped(|ui| {
            for (key, stamps) in editor.stamp_library.stamps.clone() {
                let Some(stamp) = stamps.first() else { continue };
                let cached = state
                    .preview_maps
                    .iter()
                    .find(|(cached_stamp, ..)| Arc::ptr_eq(cached_stamp, stamp))
                    .map(|(_, _, map)| Arc::clone(map));
                let map = cached.unwrap_or_else(|| {
                    Arc::clone(&state.preview_maps.push_mut((Arc::clone(stamp), grid, Arc::new(stamp.to_map(&grid)))).2)
                });
                let name =
                    if stamps.len() > 1 { format!("Key {key} ×{}", stamps.len()) } else { format!("Key {key}") };
                let response = show_card(ui, editor, thumbnails, &name, &map);
                if response.clicked() {
                    editor.recall_stamp(key);
                }
                menus::show_context_menu(&response, |ui| {
                    if ui.button("Add the Brush as a Variation").clicked() {
                        editor.store_stamp(key, true);
                    }
                    if ui.button("Forget This Stamp").clicked() {
                        editor.delete_stamp(key);
                    }
                });
            }
        });
        widgets::show_heading(ui, "Prefabs");
        ui.weak("A selection's tiles on all visible layers, with its objects.");
        widgets::show_command_button(ui, editor, "edit.save-prefab");
        ui.horizontal_wrapped(|ui| {
            for prefab in editor.stamp_library.prefabs.clone() {
                let response = show_card(ui, editor, thumbnails, &prefab.name, &prefab.map);
                if response.clicked() {
                    editor.select_prefab(&prefab);
                }
                menus::show_context_menu(&response, |ui| {
                    if ui.button("Delete This Prefab…").clicked() {
                        let prompt = crate::editor::Prompt::new(
                            "Delete the prefab?",
                            [format!("{} cannot be brought back. What you placed with it stays.", prefab.name)],
                        );
                        let path = prefab.path.clone();
                        editor.show_prompt(
                            prompt.with_destructive_action("Delete", move |editor| editor.delete_prefab(&path)),
                        );
                    }
                });
            }
        });
    });
}
