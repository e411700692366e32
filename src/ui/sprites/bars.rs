//! The rows of controls above and below the texture.

use std::ops::RangeInclusive;

use egui::{Button, Ui, vec2};
use lucide_icons::Icon;

use super::OpenSpriteset;
use crate::{
    editor::{Editor, UndoMode, commands::localize_modifier_names, sprites::Slicing},
    model::{MAX_SLICE_COUNT, PixelRect, SliceGrid, Sprite, limits},
    project::format_count,
    ui::{theme::ROW_HEIGHT, widgets},
};

pub const POSITION_RANGE: RangeInclusive<i32> = -(limits::MAX_IMAGE_SIDE as i32)..=limits::MAX_IMAGE_SIDE as i32;
const SIZE_RANGE: RangeInclusive<i32> = 1..=limits::MAX_TILE_SIDE;

/// Shows a number field prefixed with `caption`. `name` is its tooltip and accessible name. Returns true if `value`
/// changed.
pub fn show_number_field<N: egui::emath::Numeric>(
    ui: &mut Ui,
    caption: &str,
    name: &str,
    value: &mut N,
    range: RangeInclusive<N>,
) -> bool {
    let previous = *value;
    let field = widgets::build_number_field(value, range).speed(0.2).prefix(format!("{caption} "));
    ui.add(field).accessible_name(name).on_hover_text(name);
    *value != previous
}

pub fn show_label_field(ui: &mut Ui, name: &str, current: &str) -> Option<String> {
    let field = |ui: &mut Ui| widgets::show_parsed_text_field(ui, current.to_owned(), "No label");
    let (response, input) = ui.allocate_ui(vec2(120.0, ROW_HEIGHT), field).inner;
    response.accessible_name(name).on_hover_text("Its name in the C header");
    input
}

/// Has the same minimum height for any contents, so that nothing shifts under the pointer.
pub fn show_row(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
    ui.horizontal_wrapped(|ui| {
        ui.set_row_height(ROW_HEIGHT);
        ui.set_min_height(ROW_HEIGHT);
        ui.spacing_mut().item_spacing.x = 4.0;
        add_contents(ui);
    });
}

pub fn show_toolbar(ui: &mut Ui, editor: &mut Editor, spriteset: &OpenSpriteset) {
    show_row(ui, |ui| {
        if let Some(slicing) = editor.sprites.sprite_editor.slicing {
            return show_slicing_options(ui, editor, spriteset, slicing);
        }
        ["sprites.slice", "sprites.header"].into_iter().for_each(|id| widgets::show_command_button(ui, editor, id));
        ui.add_space(8.0);
        ["view.zoom-out", "view.zoom-in"]
            .into_iter()
            .for_each(|id| widgets::show_command_icon(ui, editor, id, ROW_HEIGHT));
        if widgets::show_icon_button(ui, Icon::Maximize, "Fit the Texture").clicked() {
            super::texture::fit_view(editor, spriteset);
        }
        ui.add_space(8.0);
        ui.weak(format_count(spriteset.set.sprites.len() as u64, "sprite"));
    });
}

fn show_slicing_options(ui: &mut Ui, editor: &mut Editor, spriteset: &OpenSpriteset, mut slicing: Slicing) {
    let is_grid_mode = matches!(slicing, Slicing::Grid(_));
    if ui
        .selectable_label(!is_grid_mode, "By Gaps")
        .on_hover_text("Each island of visible pixels is a sprite")
        .clicked()
    {
        slicing = Slicing::Gaps(1);
    }
    if ui.selectable_label(is_grid_mode, "By Grid").clicked() && !is_grid_mode {
        slicing = Slicing::Grid(SliceGrid { cell_size: (16, 16).into(), margin: 0, spacing: 0 });
    }
    match &mut slicing {
        Slicing::Gaps(gap) => _ = show_number_field(ui, "Gap", "Fewest clear pixels between sprites", gap, 0..=256),
        Slicing::Grid(grid) => {
            show_number_field(ui, "W", "Cell width", &mut grid.cell_size.width, 2..=*SIZE_RANGE.end());
            show_number_field(ui, "H", "Cell height", &mut grid.cell_size.height, 2..=*SIZE_RANGE.end());
            show_number_field(ui, "Margin", "Margin", &mut grid.margin, 0..=*SIZE_RANGE.end());
            show_number_field(ui, "Spacing", "Spacing", &mut grid.spacing, 0..=*SIZE_RANGE.end());
        }
    }
    editor.sprites.sprite_editor.slicing = Some(slicing);
    match editor.sprites.sprite_editor.compute_slices(&spriteset.set, &editor.images).map(|rects| rects.len() as u64) {
        None => _ = ui.weak(format!("Over {MAX_SLICE_COUNT} sprites")),
        Some(0) => _ = ui.weak("Nothing new"),
        Some(count)
            if widgets::show_primary_button(ui, &format!("Add {}", format_count(count, "sprite"))).clicked() =>
        {
            editor.add_slices()
        }
        Some(_) => {}
    }
    if ui.button("Cancel").clicked() {
        editor.sprites.sprite_editor.slicing = None;
    }
}

pub fn show_sprite_fields(ui: &mut Ui, editor: &mut Editor, spriteset: &OpenSpriteset) {
    let selected = editor.selected_sprites();
    show_row(ui, |ui| {
        match selected[..] {
            [] => {
                return drop(ui.weak(localize_modifier_names(
                    "Drag to draw a sprite · Ctrl+click: several · Page Down: the next",
                )));
            }
            [id] if let Some(sprite) = spriteset.set.sprites.get(&id) => {
                ui.weak(format!("Sprite {}", spriteset.set.sprites.range(..id).count()));
                let (mut corner, mut size) = (sprite.rect.min, sprite.rect.size());
                let label = ui.push_id(id, |ui| show_label_field(ui, "Sprite label", &sprite.label)).inner;
                let is_rect_changed = show_number_field(ui, "X", "Sprite x", &mut corner.x, POSITION_RANGE)
                    | show_number_field(ui, "Y", "Sprite y", &mut corner.y, POSITION_RANGE)
                    | show_number_field(ui, "W", "Sprite width", &mut size.width, SIZE_RANGE)
                    | show_number_field(ui, "H", "Sprite height", &mut size.height, SIZE_RANGE);
                if label.is_some() || is_rect_changed {
                    editor.edit_sprites(
                        if is_rect_changed {
                            UndoMode::gesture("place-sprite", "Place Sprite")
                        } else {
                            UndoMode::gesture("label-sprite", "Label Sprite")
                        },
                        |set| {
                            let label = label.unwrap_or_else(|| sprite.label.clone());
                            set.sprites
                                .insert(id, Sprite { rect: PixelRect::from_origin_and_size(corner, size), label });
                        },
                    );
                }
            }
            _ => drop(ui.weak(format!("{} sprites selected", selected.len()))),
        }
        if ui
            .add(Button::new((widgets::build_icon_text(Icon::Trash), "Delete")))
            .accessible_name("Delete Sprites")
            .clicked()
        {
            editor.sprites.sprite_editor.selected_step = None;
            editor.delete_sprite_selection();
        }
    });
}
