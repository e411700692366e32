//! Map > Resize and Map > Offset.

use egui::{Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};

use super::{Dialog, show_accept_cancel_buttons};
use crate::{
    edit::resize,
    editor::Editor,
    model::{CellDelta, CellRect, CellSize, limits},
    ui::{App, theme, widgets},
};

const OFFSET_RANGE: std::ops::RangeInclusive<i32> = -limits::MAX_MAP_SIDE..=limits::MAX_MAP_SIDE;
const ANCHOR_NAMES: [[&str; 3]; 3] =
    [["top left", "top", "top right"], ["left", "middle", "right"], ["bottom left", "bottom", "bottom right"]];

pub struct ResizeDialog {
    old_size: CellSize,
    size: CellSize,
    offset: CellDelta,
    /// 0, 1 or 2 on each axis: the offset in halves of the size change.
    anchor: CellDelta,
    removes_outside_objects: bool,
}

impl ResizeDialog {
    pub fn new(editor: &Editor) -> Option<Self> {
        let size = editor.map()?.grid.size;
        Some(Self {
            old_size: size,
            size,
            offset: CellDelta::zero(),
            anchor: CellDelta::zero(),
            removes_outside_objects: false,
        })
    }

    /// Shows the old map bounds relative to the new ones.
    fn show_preview(&mut self, ui: &mut Ui, app: &mut App) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 150.0), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "The old map inside the new one"));
        let (old, new, colors) = (
            CellRect::from_size(self.old_size).translate(self.offset),
            CellRect::from_size(self.size),
            theme::colors(ui.visuals()),
        );
        let bounds = old.union(&new).to_f32();
        // Cells are not square, and on a staggered grid they overlap.
        let world_size = app.editor.map().map(|map| map.grid.rect_bounds(old).size().to_f32()).unwrap_or_default();
        let cell_size =
            vec2(world_size.width / old.width().max(1) as f32, world_size.height / old.height().max(1) as f32)
                .max(egui::Vec2::splat(1.0));
        let scale = cell_size * (rect.size() / cell_size / vec2(bounds.width(), bounds.height())).min_elem() * 0.92;
        let to_screen = |position: crate::model::CellPos| {
            rect.center() + egui::Vec2::from((position.to_f32() - bounds.center()).to_array()) * scale
        };
        let (old, new) = (
            Rect::from_min_max(to_screen(old.min), to_screen(old.max)),
            Rect::from_min_max(to_screen(new.min), to_screen(new.max)),
        );
        ui.painter().rect_filled(rect, 6.0, colors.field);
        ui.painter().rect_filled(new, 0.0, colors.map_background);
        if let Some(map) = app.editor.map() {
            app.thumbnails.paint_map(ui, old, &app.editor.images, map);
        }
        ui.painter().rect_stroke(old, 0.0, (1.0, colors.weak), StrokeKind::Inside);
        ui.painter().rect_stroke(new, 0.0, (2.0, colors.accent), StrokeKind::Outside);
    }
}

impl Dialog for ResizeDialog {
    fn title(&self) -> String {
        "Resize Map".into()
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        self.show_preview(ui, app);
        app.dialogs.focus_next_field(ui);
        let size = [&mut self.size.width, &mut self.size.height];
        let mut follows_anchor = widgets::show_form_row(ui, "Size in tiles", |ui| {
            widgets::show_number_pair(ui, size, ["New width", "New height"], 1..=limits::MAX_MAP_SIDE)
        })
        .changed();
        widgets::show_form_row(ui, "Keep at", |ui| {
            ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
            let grid = ui.vertical(|ui| {
                for (names, y) in ANCHOR_NAMES.iter().zip(0..) {
                    ui.horizontal(|ui| {
                        for (name, x) in names.iter().zip(0..) {
                            if widgets::show_icon_toggle(
                                ui,
                                lucide_icons::Icon::Square,
                                &format!("Keep at the {name}"),
                                self.anchor == CellDelta::new(x, y),
                            )
                            .clicked()
                            {
                                (self.anchor, follows_anchor) = (CellDelta::new(x, y), true);
                            }
                        }
                    });
                }
            });
            grid.response
        });
        if follows_anchor {
            self.offset = (self.size - self.old_size).to_vector().component_mul(self.anchor) / 2;
        }
        widgets::show_form_row(ui, "Offset", |ui| {
            widgets::show_number_pair(
                ui,
                [&mut self.offset.x, &mut self.offset.y],
                ["Shift right", "Shift down"],
                OFFSET_RANGE,
            )
        });
        ui.checkbox(&mut self.removes_outside_objects, "Remove the objects that end up outside");
        let tile_layer_count =
            app.editor.map().map_or(1, |map| map.all_layers().filter_map(|layer| layer.tiles()).count());
        let validation_error = (!resize::is_size_allowed(self.size, tile_layer_count))
            .then_some("That is more cells than a map may hold. Make it infinite instead.");
        show_accept_cancel_buttons(ui, "Resize", validation_error).run_if_accepted(|| {
            app.editor.edit_map_bounds("Resize Map", self.offset, |map, selection| {
                resize::resize(map, self.size, self.offset, self.removes_outside_objects);
                selection.cells = Default::default();
            });
        })
    }
}

#[derive(Default)]
pub struct OffsetDialog {
    delta: CellDelta,
    wraps: [bool; 2],
    only_selected_layers: bool,
}

impl Dialog for OffsetDialog {
    fn title(&self) -> String {
        "Offset Map".into()
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        app.dialogs.focus_next_field(ui);
        widgets::show_form_row(ui, "Move by tiles", |ui| {
            widgets::show_number_pair(
                ui,
                [&mut self.delta.x, &mut self.delta.y],
                ["Move right", "Move down"],
                OFFSET_RANGE,
            )
        });
        ui.checkbox(&mut self.wraps[0], "Wrap round left and right");
        ui.checkbox(&mut self.wraps[1], "Wrap round top and bottom");
        ui.checkbox(&mut self.only_selected_layers, "Only the selected layers");
        ui.weak("With a tile selection, only what lies within its bounds moves.");
        show_accept_cancel_buttons(ui, "Offset", None).run_if_accepted(|| {
            app.editor.edit_or_warn("Offset Map", |map, selection| {
                let unlocked = map
                    .layers_with_state()
                    .filter(|(_, effective_state)| !effective_state.locked)
                    .map(|(layer, _)| layer.key);
                let selected = crate::edit::layers::with_descendants(map, &selection.layers);
                let layers: Vec<_> =
                    unlocked.filter(|key| !self.only_selected_layers || selected.contains(key)).collect();
                let area = selection.mask().map(|mask| mask.bounds());
                resize::offset(map, &layers, area, self.delta, euclid::bvec2(self.wraps[0], self.wraps[1]));
            });
        })
    }
}
