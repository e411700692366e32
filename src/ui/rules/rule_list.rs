//! The rule list of the visual rule editor: ordered and grouped rules, with the expanded rule's form inline.

use std::path::{Path, PathBuf};

use egui::{CollapsingHeader, ComboBox, Frame, Rect, Sense, Ui, vec2};
use lucide_icons::Icon;
use strum::VariantArray;

use super::{rule_form, shared_widgets};
use crate::{
    edit::rules::{
        Border,
        sheet::{Condition, PatternRule, RuleSheet},
        values,
    },
    editor::{UndoMode, rules::LiveLayerInfo},
    model::{Cell, Flips, MapTileset, TileId, TileRef},
    ui::{App, theme, widgets},
};

const ROW_HEIGHT: f32 = 32.0;

/// The tile that a click on the pattern grid makes a condition test for.
#[derive(Clone)]
pub enum ConditionOperand {
    Empty,
    Tile(MapTileset, TileId, Flips),
}

impl ConditionOperand {
    pub fn import_cell(&self, sheet: &mut RuleSheet) -> Cell {
        match self {
            Self::Empty => Cell::EMPTY,
            Self::Tile(map_tileset, id, flips) => sheet.import_tile(TileRef { map_tileset, id: *id, flips: *flips }),
        }
    }
}

#[derive(Default)]
pub struct State {
    /// Which of several rule maps is shown.
    selected_path: Option<PathBuf>,
    /// The file and index of the rule whose form is open.
    expanded_rule: Option<(PathBuf, usize)>,
    /// The rule map that the last frame showed.
    last_shown_path: Option<PathBuf>,
    /// Expand the group of `expanded_rule` and scroll to it on the next frame.
    should_scroll_to_rule: bool,
    pub operand: Option<ConditionOperand>,
}

impl State {
    pub fn set_operand(&mut self, map_tileset: &MapTileset, value: TileId) {
        self.operand = Some(ConditionOperand::Tile(map_tileset.clone(), value, Flips::NONE));
    }

    pub fn open_rule(&mut self, path: &Path, index: Option<usize>) {
        (self.expanded_rule, self.should_scroll_to_rule) = (index.map(|index| (path.to_owned(), index)), true);
    }
}

/// The chosen operand if this map has its tileset, or else the map's first value.
pub fn resolve_operand(app: &App) -> ConditionOperand {
    let map = app.editor.map();
    let is_available = |operand: &ConditionOperand| match operand {
        ConditionOperand::Tile(map_tileset, ..) => {
            map.is_some_and(|map| crate::edit::tilesets::find_similar(map, map_tileset).is_some())
        }
        ConditionOperand::Empty => true,
    };
    let first_value = || {
        let map_tileset = app.editor.value_tileset()?;
        Some(ConditionOperand::Tile(
            map_tileset.clone(),
            values::iter_named_values(&map_tileset.tileset).next()?.0,
            Flips::NONE,
        ))
    };
    app.rules.rule_list.operand.clone().filter(is_available).or_else(first_value).unwrap_or(ConditionOperand::Empty)
}

fn get_border_label(border: Border) -> &'static str {
    match border {
        Border::Inside => "Never matches",
        Border::Empty => "Is empty",
        Border::RepeatEdge => "Repeats the edge",
        Border::Wrap => "Wraps round",
    }
}

fn format_file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn show(ui: &mut Ui, app: &mut App, live_layer: &LiveLayerInfo) {
    let selected_path =
        live_layer.rule_maps.iter().find(|path| Some(*path) == app.rules.rule_list.selected_path.as_ref());
    let Some(path) = selected_path.or(live_layer.rule_maps.first()) else { return };
    let sheet = app.editor.load_rule_sheet(path);
    ui.separator();
    shared_widgets::show_right_to_left_row(ui, |ui| {
        if let Ok(sheet) = &sheet
            && shared_widgets::show_icon_text_button(ui, Icon::Plus, "Add Rule").clicked()
        {
            add_rule(app, live_layer, path, sheet);
        }
        widgets::show_icon_button(ui, Icon::ExternalLink, "Open the Rules as a Map")
            .clicked()
            .then(|| app.editor.open_path(path));
        if live_layer.rule_maps.len() == 1 {
            widgets::add_full_width_left(
                ui,
                egui::Label::new(egui::RichText::new(format_file_name(path)).strong()).truncate(),
            );
            return;
        }
        let combo = ComboBox::from_id_salt("rule map")
            .width(ui.available_width())
            .truncate()
            .selected_text(format_file_name(path));
        let add_options = |ui: &mut Ui| {
            live_layer.rule_maps.iter().for_each(|rule_map| {
                _ = ui.selectable_value(
                    &mut app.rules.rule_list.selected_path,
                    Some(rule_map.clone()),
                    format_file_name(rule_map),
                )
            })
        };
        combo.show_ui(ui, add_options).response.accessible_name("Rule map");
    });
    let sheet = match sheet {
        Ok(sheet) => sheet,
        Err(error) => {
            return widgets::show_empty_hint(
                ui,
                &format!("{error}. The rules still run; open them as a map to change them."),
            );
        }
    };
    let state = &mut app.rules.rule_list;
    if state.last_shown_path.replace(path.clone()).as_ref() != Some(path) && sheet.rules.len() == 1 {
        state.expanded_rule = Some((path.clone(), 0));
    }
    let mut border = sheet.border;
    widgets::show_form_row(ui, "Off the map", |ui| {
        let combo = ComboBox::from_id_salt("border")
            .width(ui.available_width())
            .truncate()
            .selected_text(get_border_label(border));
        combo
            .show_ui(ui, |ui| {
                Border::VARIANTS
                    .iter()
                    .for_each(|option| _ = ui.selectable_value(&mut border, *option, get_border_label(*option)))
            })
            .response
    });
    if border != sheet.border {
        app.editor.edit_rules(path, "Change Rules", |sheet| sheet.border = border);
    }
    ui.weak("Later rules paint over earlier ones.");
    show_groups(ui, app, path, &sheet);
}

/// Inserts a rule after the expanded rule and in its group, or else at the end.
fn add_rule(app: &mut App, live_layer: &LiveLayerInfo, path: &Path, sheet: &RuleSheet) {
    let index = find_expanded_index(app, path)
        .map_or(sheet.rules.len(), |expanded_index| sheet.rules.len().min(expanded_index + 1));
    let source =
        live_layer.source.and_then(|source| Some(app.editor.map()?.layer(source)?.name.clone())).unwrap_or_default();
    let mut rule = match index.checked_sub(1).map(|previous| &sheet.rules[previous]) {
        Some(previous) => PatternRule {
            group: previous.group.clone(),
            ..PatternRule::new(&previous.input_layer, &previous.output_layer)
        },
        None => PatternRule::new(&source, &live_layer.name),
    };
    let operand = resolve_operand(app);
    app.editor.edit_rules(path, "Add Rule", |sheet| {
        rule.conditions.set(rule.center(), Some(Condition::Is(operand.import_cell(sheet))));
        sheet.rules.insert(index.min(sheet.rules.len()), rule);
    });
    app.rules.rule_list.open_rule(path, Some(index));
}

fn find_expanded_index(app: &App, path: &Path) -> Option<usize> {
    app.rules
        .rule_list
        .expanded_rule
        .as_ref()
        .filter(|(expanded_path, _)| expanded_path == path)
        .map(|(_, index)| *index)
}

fn show_groups(ui: &mut Ui, app: &mut App, path: &Path, sheet: &RuleSheet) {
    let (expanded_index, should_scroll) =
        (find_expanded_index(app, path), std::mem::take(&mut app.rules.rule_list.should_scroll_to_rule));
    let mut group_start = 0;
    for group in sheet.rules.chunk_by(|a, b| a.group == b.group) {
        let (indices, name) = (group_start..group_start + group.len(), &group[0].group);
        group_start = indices.end;
        let contains_expanded = expanded_index.is_some_and(|expanded_index| indices.contains(&expanded_index));
        let duplicate_name_count = sheet.rules[..indices.start]
            .chunk_by(|a, b| a.group == b.group)
            .filter(|other| other[0].group == *name)
            .count();
        let add_rows = |ui: &mut Ui| {
            for index in indices.clone() {
                show_row(ui, app, path, sheet, index, expanded_index == Some(index));
                if expanded_index == Some(index) {
                    let frame = Frame::new().fill(theme::colors(ui.visuals()).bar).corner_radius(4).inner_margin(6);
                    // A fixed id preserves a field's focus while the rule moves to another group.
                    let form = egui::UiBuilder::new().scope_id(egui::Id::unique("rule form"));
                    let form_response =
                        ui.scope_builder(form, |ui| frame.show(ui, |ui| rule_form::show(ui, app, path, sheet, index)));
                    should_scroll.then(|| {
                        ui.scroll_to_rect(form_response.response.rect.expand2(vec2(0.0, ROW_HEIGHT + 4.0)), None)
                    });
                }
            }
        };
        if name.is_empty() {
            ui.scope(add_rows);
        } else {
            let header = CollapsingHeader::new(format!("{name} ({})", group.len()))
                .id_salt((name, duplicate_name_count))
                .default_open(true);
            header.open((contains_expanded && should_scroll).then_some(true)).show_unindented(ui, add_rows);
        }
    }
}

fn show_row(ui: &mut Ui, app: &mut App, path: &Path, sheet: &RuleSheet, index: usize, is_open: bool) {
    let (rule, colors) = (&sheet.rules[index], theme::colors(ui.visuals()));
    let name = if rule.name.is_empty() { format!("Rule {}", index + 1) } else { rule.name.clone() };
    let response = shared_widgets::allocate_button(ui, vec2(ui.available_width(), ROW_HEIGHT), &name, is_open)
        .interact(Sense::drag());
    let rect = response.rect;
    if response.clicked() {
        app.rules.rule_list.open_rule(path, (!is_open).then_some(index));
    }
    response.dnd_set_drag_payload(index);
    if let Some(source_index) = response.dnd_hover_payload::<usize>() {
        ui.painter().hline(
            rect.x_range(),
            if *source_index < index { rect.bottom() } else { rect.top() },
            (2.0, colors.accent),
        );
    }
    if let Some(source_index) = response.dnd_release_payload::<usize>() {
        app.editor.edit_rules(path, "Move Rule", |sheet| sheet.move_rule(*source_index, index));
        app.rules.rule_list.expanded_rule = None;
    }
    if !ui.is_rect_visible(rect) {
        return;
    }
    if is_open || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, 4.0, if is_open { colors.selected } else { colors.control });
    }
    let thumbnail_rect_at =
        |left: f32| Rect::from_min_size(rect.min + vec2(left, 2.0), vec2(ROW_HEIGHT - 4.0, ROW_HEIGHT - 4.0));
    rule_form::paint_pattern(ui, app, sheet, rule, thumbnail_rect_at(2.0));
    rule.outputs
        .first()
        .into_iter()
        .for_each(|output| rule_form::paint_output(ui, app, sheet, output, thumbnail_rect_at(ROW_HEIGHT + 2.0)));
    let chance = if rule.options.probability < 1.0 {
        format!(" · {:.0}%", rule.options.probability * 100.0)
    } else {
        String::new()
    };
    let color = if rule.options.disabled { colors.weak } else { colors.text };
    widgets::paint_text_line(
        ui,
        rect.with_min_x(rect.left() + 2.0 * ROW_HEIGHT + 6.0).with_max_x(rect.right() - 26.0),
        &format!("{name}{chance}"),
        color,
    );
    let (icon, verb) = if rule.options.disabled { (Icon::EyeOff, "Turn on") } else { (Icon::Eye, "Turn off") };
    let toggle_rect = Rect::from_center_size(rect.right_center() - vec2(14.0, 0.0), vec2(22.0, 22.0));
    if widgets::show_icon_button_at(
        ui,
        toggle_rect,
        response.id.with("switch"),
        icon,
        &format!("{verb} {name}"),
        colors.weak,
        false,
    )
    .on_hover_text(verb)
    .clicked()
    {
        rule_form::edit_rule(app, path, index, UndoMode::Step("Change Rule"), |rule| rule.options.disabled ^= true);
    }
}
