//! One rule's form: its pattern grid, outputs, chance and flips.

use std::{path::Path, sync::Arc};

use egui::{Color32, ComboBox, Rect, Slider, StrokeKind, Ui, vec2};
use lucide_icons::Icon;

use super::{
    rule_list::{self, ConditionOperand},
    shared_widgets,
};
use crate::{
    edit::{
        rules::{
            sheet::{Condition, PatternRule, RuleSheet, SparseGrid},
            values,
        },
        tilesets,
    },
    editor::UndoMode,
    model::{Cell, CellPos, CellRect, CellSize, Flips, TileRef, positions},
    ui::{App, theme, widgets},
};

const PATTERN_SIZES: [i32; 5] = [1, 3, 5, 7, 9];
const MAX_CELL_SIZE: f32 = 34.0;
const OUTPUT_THUMBNAIL_SIZE: f32 = 32.0;
const MAX_OUTPUTS: usize = 64;

pub fn edit_rule(app: &mut App, path: &Path, index: usize, undo: UndoMode, change: impl FnOnce(&mut PatternRule)) {
    app.editor.edit_rules(path, undo, |sheet| sheet.rules.get_mut(index).map(change).unwrap_or_default());
}

/// Prefers the map's tileset, because the rule map's copy may have outdated value names.
fn format_tile_name(app: &App, tile: Option<TileRef>) -> String {
    let Some(tile) = tile else { return "empty".into() };
    let map_tileset =
        app.editor.map().and_then(|map| tilesets::find_similar(map, tile.map_tileset)).unwrap_or(tile.map_tileset);
    let class = map_tileset.tileset.tile(tile.id).map(|data| data.class.clone()).filter(|class| !class.is_empty());
    class.unwrap_or_else(|| format!("tile {}", tile.id.0))
}

fn paint_tile(ui: &Ui, app: &mut App, tile: Option<TileRef>, rect: Rect) {
    match tile {
        Some(tile) if values::is_value_tileset(&tile.map_tileset.tileset) => {
            _ = ui.painter().rect_filled(rect, 0.0, theme::to_egui(values::color(tile.id)))
        }
        Some(tile) => {
            // Prefer the map's tileset: it outlives each reload of the rules, so its thumbnail stays cached.
            let map_tileset = app
                .editor
                .map()
                .and_then(|map| tilesets::find_similar(map, tile.map_tileset))
                .unwrap_or(tile.map_tileset);
            app.thumbnails.paint_tile(ui, rect, &app.editor.images, &map_tileset.tileset, tile.id);
        }
        None => widgets::paint_icon(
            ui,
            rect.center(),
            Icon::SquareDashed,
            (rect.height() * 0.8).round(),
            theme::colors(ui.visuals()).text,
        ),
    }
}

/// The screen rectangle of the cell at `position` when `block` is fitted into `rect`.
fn compute_cell_rect(rect: Rect, block: CellRect, position: CellPos) -> Rect {
    let cell_size = (rect.width() / block.width() as f32).min(rect.height() / block.height() as f32);
    let from_center = (position.to_f32() - block.to_f32().center()) * cell_size;
    Rect::from_min_size(rect.center() + vec2(from_center.x, from_center.y), vec2(cell_size, cell_size))
}

pub fn paint_pattern(ui: &Ui, app: &mut App, sheet: &RuleSheet, rule: &PatternRule, rect: Rect) {
    let (block, colors) = (CellRect::from_size(rule.size), theme::colors(ui.visuals()));
    for position in positions(block) {
        let cell = compute_cell_rect(rect, block, position);
        let cell = cell.shrink(if cell.width() > 12.0 { 1.0 } else { 0.3 });
        ui.painter().rect(cell, 0.0, colors.field, (cell.width().min(12.0) / 12.0, colors.hover), StrokeKind::Inside);
        let Some(condition @ (Condition::Is(value) | Condition::IsNot(value))) = rule.conditions.get(position) else {
            continue;
        };
        paint_tile(ui, app, sheet.tile(value), cell);
        if condition == Condition::IsNot(value) {
            ui.painter().rect_filled(cell, 0.0, Color32::from_black_alpha(110));
            let (cross, stroke) = (cell.shrink(cell.width() * 0.2), ((cell.width() / 12.0).max(1.0), colors.danger));
            ui.painter().line_segment([cross.left_top(), cross.right_bottom()], stroke);
            ui.painter().line_segment([cross.right_top(), cross.left_bottom()], stroke);
        }
    }
}

pub fn paint_output(ui: &Ui, app: &mut App, sheet: &RuleSheet, output: &SparseGrid<Cell>, rect: Rect) {
    let block =
        CellRect::from_points(output.iter().flat_map(|(position, _)| [position, position + CellSize::splat(1)]));
    ui.painter().rect_filled(rect, 0.0, theme::colors(ui.visuals()).map_background);
    output
        .iter()
        .for_each(|(position, cell)| paint_tile(ui, app, sheet.tile(cell), compute_cell_rect(rect, block, position)));
}

pub fn show(ui: &mut Ui, app: &mut App, path: &Path, sheet: &RuleSheet, index: usize) {
    let old_rule = &sheet.rules[index];
    let mut rule = old_rule.clone();
    shared_widgets::show_right_to_left_row(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        show_rule_buttons(ui, app, path, sheet, index);
        ui.add_space(4.0);
        let mut pattern_size = rule.size;
        let size_combo = ComboBox::from_id_salt("size")
            .width(ui.available_width())
            .selected_text(format!("{} × {}", pattern_size.width, pattern_size.height));
        let add_options = |ui: &mut Ui| {
            PATTERN_SIZES.iter().for_each(|size| {
                _ = ui.selectable_value(&mut pattern_size, CellSize::splat(*size), format!("{size} × {size}"))
            })
        };
        size_combo.show_ui(ui, add_options).response.accessible_name("Pattern size");
        rule.resize(pattern_size);
    });
    show_operand_combo(ui, app);
    show_pattern_grid(ui, app, path, sheet, index);
    show_outputs(ui, app, path, sheet, index);

    let mut percent = rule.options.probability * 100.0;
    let chance = widgets::show_form_row(ui, "Chance", |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 62.0).max(20.0);
        ui.add(Slider::new(&mut percent, 0.0..=100.0).clamping(egui::SliderClamping::Edits).max_decimals(1).suffix("%"))
    });
    if chance.changed() {
        rule.options.probability = (percent * 10.0).round() / 1000.0;
    }
    widgets::show_form_row(ui, "Mirror too", |ui| {
        for (flip, icon, name) in [
            (&mut rule.flip_x, Icon::Columns2, "Also Match Mirrored Left and Right"),
            (&mut rule.flip_y, Icon::Rows2, "Also Match Mirrored Top and Bottom"),
        ] {
            *flip ^= widgets::show_icon_toggle(ui, icon, name, *flip).clicked();
        }
        ui.response()
    });
    let (step, offset) = (&mut rule.options.step, &mut rule.options.offset);
    widgets::show_form_row(ui, "Every", |ui| {
        widgets::show_number_pair(
            ui,
            [&mut step.x, &mut step.y],
            ["Every so many columns", "Every so many rows"],
            1..=256,
        )
    });
    if *step != euclid::vec2(1, 1) {
        widgets::show_form_row(ui, "From", |ui| {
            widgets::show_number_pair(ui, [&mut offset.x, &mut offset.y], ["First column", "First row"], 0..=255)
        });
    }
    show_layer_combo(ui, app, "Reads", &mut rule.input_layer);
    if sheet.rules.iter().any(|other| other.output_layer != rule.output_layer) {
        show_layer_combo(ui, app, "Writes", &mut rule.output_layer);
    }
    widgets::show_form_row(ui, "Rule name", |ui| widgets::show_text_field(ui, &mut rule.name, false));
    widgets::show_form_row(ui, "Group", |ui| widgets::show_text_field(ui, &mut rule.group, false));
    if rule != *old_rule {
        edit_rule(app, path, index, UndoMode::gesture("change-rule", "Change Rule"), |stored_rule| *stored_rule = rule);
    }
}

fn show_rule_buttons(ui: &mut Ui, app: &mut App, path: &Path, sheet: &RuleSheet, index: usize) {
    let (last_index, editor, state) = (sheet.rules.len() - 1, &mut app.editor, &mut app.rules.rule_list);
    if widgets::show_icon_button(ui, Icon::Trash, "Remove Rule").clicked() {
        editor.edit_rules(path, "Remove Rule", |sheet| _ = sheet.rules.drain(index..sheet.rules.len().min(index + 1)));
        state.open_rule(path, None);
    }
    if widgets::show_icon_button(ui, Icon::Copy, "Duplicate Rule").clicked() {
        editor.edit_rules(path, "Duplicate Rule", |edited_sheet| {
            edited_sheet.rules.insert(index.min(edited_sheet.rules.len()), sheet.rules[index].clone())
        });
        state.open_rule(path, Some(index + 1));
    }
    for (icon, name, target_index) in [
        (Icon::ArrowDown, "Move Rule Later", last_index.min(index + 1)),
        (Icon::ArrowUp, "Move Rule Earlier", index.saturating_sub(1)),
    ] {
        if ui.add_enabled_ui(target_index != index, |ui| widgets::show_icon_button(ui, icon, name)).inner.clicked() {
            editor.edit_rules(path, "Move Rule", |sheet| sheet.move_rule(index, target_index));
            state.open_rule(path, Some(target_index));
        }
    }
}

fn show_layer_combo(ui: &mut Ui, app: &App, label: &str, layer_name: &mut String) {
    let layers = app.editor.map().into_iter().flat_map(|map| map.all_layers()).filter(|layer| layer.tiles().is_some());
    widgets::show_form_row(ui, label, |ui| {
        let combo = ComboBox::from_id_salt(label).width(ui.available_width()).truncate().selected_text(&*layer_name);
        combo
            .show_ui(ui, |ui| {
                layers.for_each(|layer| _ = ui.selectable_value(layer_name, layer.name.clone(), &layer.name))
            })
            .response
    });
}

fn format_operand_name(app: &App, operand: &ConditionOperand) -> String {
    match operand {
        ConditionOperand::Empty => "Empty".into(),
        ConditionOperand::Tile(map_tileset, id, flips) => {
            format_tile_name(app, Some(TileRef { map_tileset, id: *id, flips: *flips }))
        }
    }
}

fn show_operand_combo(ui: &mut Ui, app: &mut App) {
    let map_tileset = app.editor.value_tileset();
    let values = map_tileset.into_iter().flat_map(|map_tileset| {
        values::iter_named_values(&map_tileset.tileset)
            .map(|(id, _)| ConditionOperand::Tile(map_tileset.clone(), id, Flips::NONE))
    });
    let stamp_tile =
        app.editor.brush.stamp.tiles().next().filter(|tile| !values::is_value_tileset(&tile.map_tileset.tileset));
    let operands: Vec<_> = values
        .chain([ConditionOperand::Empty])
        .chain(stamp_tile.map(|tile| ConditionOperand::Tile(tile.map_tileset.clone(), tile.id, tile.flips)))
        .collect();
    let current = format_operand_name(app, &rule_list::resolve_operand(app));
    widgets::show_form_row(ui, "Test for", |ui| {
        let combo = ComboBox::from_id_salt("subject")
            .width(ui.available_width())
            .truncate()
            .selected_text(&current)
            .show_ui(ui, |ui| {
                for operand in operands {
                    let name = format_operand_name(app, &operand);
                    if ui.selectable_label(name == current, name).clicked() {
                        app.rules.rule_list.operand = Some(operand);
                    }
                }
            });
        combo.response
    });
}

fn show_pattern_grid(ui: &mut Ui, app: &mut App, path: &Path, sheet: &RuleSheet, index: usize) {
    let (rule, colors) = (&sheet.rules[index], theme::colors(ui.visuals()));
    let (block, cell_size) =
        (CellRect::from_size(rule.size), (ui.available_width() / rule.size.width as f32).min(MAX_CELL_SIZE).floor());
    let (id, rect) = ui.allocate_space(vec2(ui.available_width(), cell_size * rule.size.height as f32));
    paint_pattern(ui, app, sheet, rule, rect);
    ui.painter().rect_stroke(
        compute_cell_rect(rect, block, rule.center()),
        0.0,
        (1.5, colors.strong),
        StrokeKind::Inside,
    );
    for position in positions(block) {
        let old = rule.conditions.get(position);
        let description = match old {
            Some(Condition::Is(cell)) => format!("Must be {}", format_tile_name(app, sheet.tile(cell))),
            Some(Condition::IsNot(cell)) => format!("Must not be {}", format_tile_name(app, sheet.tile(cell))),
            None => "Anything".into(),
        };
        let response = ui
            .interact(compute_cell_rect(rect, block, position), id.with(position), egui::Sense::click())
            .on_hover_text(&description);
        response.widget_info(|| {
            egui::WidgetInfo::labeled(
                egui::Role::Button,
                true,
                format!("Pattern cell {},{}: {description}", position.x, position.y),
            )
        });
        if response.hovered() || response.has_focus() {
            ui.painter().rect_stroke(response.rect, 0.0, (2.0, colors.accent), StrokeKind::Inside);
        }
        if response.clicked() || response.secondary_clicked() {
            let operand = rule_list::resolve_operand(app);
            app.editor.edit_rules(path, "Change Pattern", |sheet| {
                let cell = operand.import_cell(sheet);
                let new = match old {
                    _ if response.secondary_clicked() || old == Some(Condition::IsNot(cell)) => None,
                    Some(Condition::Is(required_cell)) if required_cell == cell => Some(Condition::IsNot(cell)),
                    _ => Some(Condition::Is(cell)),
                };
                sheet.rules.get_mut(index).into_iter().for_each(|rule| rule.conditions.set(position, new));
            });
        }
    }
    ui.vertical_centered(|ui| ui.weak("Click: must be, must not be, anything"));
}

fn show_outputs(ui: &mut Ui, app: &mut App, path: &Path, sheet: &RuleSheet, index: usize) {
    let rule = &sheet.rules[index];
    ui.label(if rule.outputs.len() > 1 { "Paints one of" } else { "Paints" });
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (output_index, output) in rule.outputs.iter().enumerate() {
            let response = shared_widgets::allocate_button(
                ui,
                vec2(OUTPUT_THUMBNAIL_SIZE, OUTPUT_THUMBNAIL_SIZE),
                &format!("Remove output {}", output_index + 1),
                false,
            );
            paint_output(ui, app, sheet, output, response.rect);
            if response.hovered() {
                ui.painter().rect_filled(response.rect, 0.0, Color32::from_black_alpha(140));
                widgets::paint_icon(ui, response.rect.center(), Icon::X, 16.0, Color32::WHITE);
            }
            if response.on_hover_text("Remove").clicked() {
                edit_rule(app, path, index, UndoMode::Step("Remove Output"), |rule| {
                    _ = rule.outputs.drain(output_index..rule.outputs.len().min(output_index + 1))
                });
            }
        }
        rule.outputs.is_empty().then(|| ui.weak("Nothing yet. Pick tiles in the Tilesets panel."));
    });
    let stamp = Arc::clone(&app.editor.brush.stamp);
    let is_art = !stamp.is_empty() && shared_widgets::find_active_value(app).is_none();
    let tile_count = stamp.tiles().take(MAX_OUTPUTS + 1).count();
    let fits_grid = stamp.size.width.max(stamp.size.height) <= PATTERN_SIZES[PATTERN_SIZES.len() - 1];
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let add_modes = [
            ("Add Picked Tiles", "Each is an alternative", is_art && tile_count <= MAX_OUTPUTS, false),
            ("As a Block", "They are painted together", is_art && tile_count > 1 && fits_grid, true),
        ];
        for (label, tooltip, is_enabled, as_block) in add_modes {
            let button = ui.add_enabled(is_enabled, egui::Button::new(label)).on_hover_text(tooltip);
            if button.on_disabled_hover_text("Pick tiles in the Tilesets panel first").clicked() {
                app.editor.edit_rules(path, "Add Output", |sheet| sheet.add_outputs(index, &stamp, as_block));
            }
        }
        if widgets::show_icon_button(ui, Icon::Eraser, "Add an Output That Erases").clicked() {
            edit_rule(app, path, index, UndoMode::Step("Add Output"), |rule| {
                rule.outputs.push([(rule.center(), Cell::EMPTY)].into_iter().collect())
            });
        }
    });
}
