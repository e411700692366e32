//! The Rules panel: a live layer's values, seed and overrides, above its rules.

use egui::{Id, Label, RichText, ScrollArea, Ui};
use lucide_icons::Icon;

use super::{rule_list, shared_widgets};
use crate::{
    edit::rules::{live::LiveSettings, values},
    editor::{UndoMode, rules::LiveLayerInfo},
    project::format_count,
    ui::{App, keyboard_focus::FollowFocus, menus, theme, widgets},
};

fn last_shown_pass_id() -> Id {
    Id::unique("rules panel shown")
}

/// Whether the last frame drew this panel.
pub fn was_shown(ui: &Ui) -> bool {
    let pass = ui.ctx().cumulative_pass_nr();
    ui.data(|data| data.get_temp::<u64>(last_shown_pass_id()))
        .is_some_and(|last_shown_pass| last_shown_pass + 1 >= pass)
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let pass = ui.ctx().cumulative_pass_nr();
    ui.data_mut(|data| data.insert_temp(last_shown_pass_id(), pass));
    let Some(live_layer) = app.editor.describe_live_layer() else {
        widgets::show_empty_hint(
            ui,
            "Paint plain values, such as wall or water, and let rules choose the tiles under your brush.",
        );
        ui.vertical_centered_justified(|ui| {
            ["live.new", "live.from-rules"].map(|id| widgets::show_command_button(ui, &mut app.editor, id))
        });
        widgets::show_empty_hint(ui, "Or run the rule maps that a rules.txt lists:");
        ui.vertical_centered_justified(|ui| widgets::show_command_button(ui, &mut app.editor, "rules.automap"));
        return;
    };
    show_title(ui, app, &live_layer);
    ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
        if let Some(problem) = &live_layer.problem {
            ui.label(RichText::new(format!("Not updated: {problem}")).color(theme::colors(ui.visuals()).danger));
        }
        show_pending_values(ui, app);
        show_value_fields(ui, app);
        live_layer.settings.iter().for_each(|settings| show_layer_fields(ui, app, settings));
        rule_list::show(ui, app, &live_layer);
    });
}

fn show_title(ui: &mut Ui, app: &mut App, live_layer: &LiveLayerInfo) {
    let source = live_layer.source.and_then(|source| Some(app.editor.map()?.layer(source)?.name.clone()));
    let text = source.map_or_else(|| live_layer.name.clone(), |source| format!("{} follows {source}", live_layer.name));
    shared_widgets::show_right_to_left_row(ui, |ui| {
        egui::Popup::menu(&widgets::show_icon_button(ui, Icon::Ellipsis, "Live Layer Commands")).show(|ui| {
            menus::show_commands(
                ui,
                &mut app.editor,
                &["live.new", "live.from-rules", "live.freeze", "", "rules.automap", "rules.while-drawing"],
            );
        });
        widgets::add_full_width_left(ui, Label::new(RichText::new(text).strong()).truncate());
    });
}

fn show_pending_values(ui: &mut Ui, app: &mut App) {
    let pending = app.editor.list_pending_values();
    if pending.is_empty() {
        return;
    }
    let details: Vec<_> = pending.iter().map(ToString::to_string).collect();
    let text = format!("This map differs from its rules: {}.", details.join("; "));
    ui.label(RichText::new(text).color(theme::colors(ui.visuals()).warning));
    if ui.button("Share Values").on_hover_text("Adds these values to the rules, for every map that uses them").clicked()
    {
        app.editor.share_values();
    }
}

fn show_value_fields(ui: &mut Ui, app: &mut App) {
    let Some(map_tileset) = app.editor.value_tileset().cloned() else { return };
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        shared_widgets::show_value_buttons(ui, app);
        widgets::show_icon_button(ui, Icon::Plus, "Add Value").clicked().then(|| app.editor.add_value());
    });
    let active_value = shared_widgets::find_active_value(app);
    match values::iter_named_values(&map_tileset.tileset).find(|(value, _)| Some(*value) == active_value) {
        Some((value, name)) => {
            let mut new_name = None;
            widgets::show_form_row(ui, "Value name", |ui| {
                let (response, text) = widgets::show_parsed_text_field(ui, name.to_owned(), "");
                new_name = text;
                response
            });
            new_name.into_iter().for_each(|name| app.editor.rename_value(value, &name));
        }
        // Match the field's height, so that the rules below do not shift.
        None => {
            _ = widgets::add_full_width_left(
                ui,
                Label::new(RichText::new("Click a value, then paint on the map.").weak()).truncate(),
            )
        }
    }
}

fn show_layer_fields(ui: &mut Ui, app: &mut App, settings: &LiveSettings) {
    let mut seed = settings.seed;
    widgets::show_form_row(ui, "Seed", |ui| {
        let field = ui.add_sized(
            [ui.available_width() - 32.0, ui.spacing().interact_size.y],
            widgets::build_number_field(&mut seed, 0..=i64::from(i32::MAX)),
        );
        widgets::show_command_icon(ui, &mut app.editor, "live.reshuffle", theme::ROW_HEIGHT);
        field
    });
    if seed != settings.seed {
        app.editor.set_live_seed(UndoMode::gesture("change-seed", "Change Seed"), seed);
    }
    let selection = app.editor.selection().and_then(|selection_state| selection_state.mask());
    let override_count = selection
        .map_or_else(|| settings.overrides.area(), |selection| settings.overrides.intersection(selection).area());
    if override_count > 0
        && ui
            .button(format!("Release {}", format_count(override_count, "override")))
            .on_hover_text("Hands cells painted by hand back to the rules")
            .clicked()
    {
        app.editor.run_command("live.release");
    }
}
