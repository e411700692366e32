//! The toolbar: the tool buttons and the active tool's options.

use egui::Ui;
use lucide_icons::Icon;

use super::{
    App,
    feature::FEATURES,
    widgets::{self, show_command_icon},
};
use crate::editor::{
    Brush, SelectMode,
    tools::{self, LayerScope},
};

const BUTTON_SIZE: f32 = 28.0;
/// The minimum window width, in points, at which the tools and their options fit in one row.
const MIN_SINGLE_ROW_WIDTH: f32 = 1270.0;

fn show_divider(ui: &mut Ui) {
    ui.add_sized([11.0, BUTTON_SIZE - 8.0], egui::Separator::default().vertical());
}

pub fn show(ui: &mut Ui, app: &mut App) {
    // Depends only on the window width, so that the canvas does not move when the tool changes.
    if ui.ctx().content_rect().width() >= MIN_SINGLE_ROW_WIDTH {
        show_row(ui, "tools", |ui| {
            show_tool_buttons(ui, app);
            show_divider(ui);
            show_tool_options(ui, app);
        });
    } else {
        show_row(ui, "tools", |ui| show_tool_buttons(ui, app));
        show_row(ui, "options", |ui| show_tool_options(ui, app));
    }
}

fn show_row(ui: &mut Ui, name: &str, add_contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.set_height(BUTTON_SIZE);
        egui::ScrollArea::horizontal()
            .id_salt(name)
            .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
            .show(ui, add_contents);
    });
}

fn has_canvas(app: &App) -> bool {
    app.editor.document().is_some_and(|document| !document.shows_sheet())
}

fn show_tool_buttons(ui: &mut Ui, app: &mut App) {
    let layer_scope = app.editor.toolbox.layer_scope();
    ["file.save", "edit.undo", "edit.redo"]
        .into_iter()
        .for_each(|id| show_command_icon(ui, &mut app.editor, id, BUTTON_SIZE));
    for scope in [LayerScope::Tiles, LayerScope::Objects, LayerScope::Any] {
        show_divider(ui);
        // Tools for the other layer kind are dimmed but remain clickable.
        ui.add_enabled_ui(has_canvas(app), |ui| {
            ui.visuals_mut().override_text_color =
                (![layer_scope, LayerScope::Any].contains(&scope)).then(|| ui.visuals().weak_text_color());
            let commands =
                app.editor.commands.iter().filter(|command| command.tool_id().is_some() && command.scope == scope);
            for command in commands.cloned().collect::<Vec<_>>() {
                show_command_icon(ui, &mut app.editor, &command.id, BUTTON_SIZE);
            }
        });
    }
}

fn show_tool_options(ui: &mut Ui, app: &mut App) {
    if has_canvas(app) {
        show_builtin_tool_options(ui, app);
    }
    FEATURES.iter().for_each(|feature| (feature.show_tool_options)(ui, app));
}

fn show_builtin_tool_options(ui: &mut Ui, app: &mut App) {
    const TRANSFORM_COMMANDS: [&str; 4] = ["edit.flip-x", "edit.flip-y", "edit.rotate-left", "edit.rotate-right"];
    const MIRROR_COMMANDS: [&str; 2] = ["brush.mirror-x", "brush.mirror-y"];
    let editor = &mut app.editor;
    let (is_paint_tool, is_selection_tool) = (
        editor.toolbox.is_any_active(&[&tools::STAMP, &tools::BUCKET, &tools::SHAPE_FILL]),
        editor.toolbox.is_any_active(&[&tools::SELECT_TILES, &tools::WAND, &tools::SAME_TILE]),
    );
    let has_size = editor.toolbox.is_any_active(&[&tools::STAMP, &tools::ERASER]);
    if is_selection_tool {
        let modes = [
            (SelectMode::Replace, Icon::Square),
            (SelectMode::Add, Icon::SquaresUnite),
            (SelectMode::Subtract, Icon::SquaresSubtract),
            (SelectMode::Intersect, Icon::SquaresIntersect),
        ];
        for (mode, icon) in modes {
            if widgets::show_icon_toggle(ui, icon, &format!("{mode} Selection"), editor.brush.select_mode == mode)
                .clicked()
            {
                editor.brush.select_mode = mode;
            }
        }
    }
    let groups: [(bool, &[&str]); 6] = [
        (is_selection_tool, &["brush.carry-objects"]),
        (
            is_paint_tool
                || is_selection_tool
                || editor.toolbox.is_any_active(&[&tools::SELECT_OBJECTS, &tools::TILE_OBJECT]),
            &TRANSFORM_COMMANDS,
        ),
        (is_paint_tool, &["brush.random"]),
        (editor.toolbox.is_any_active(&[&tools::SHAPE_FILL]), &["brush.ellipse"]),
        (is_paint_tool || has_size, &MIRROR_COMMANDS),
        (has_size, &["brush.round"]),
    ];
    groups
        .into_iter()
        .filter(|(is_visible, _)| *is_visible)
        .flat_map(|(_, ids)| ids)
        .for_each(|id| show_command_icon(ui, editor, id, BUTTON_SIZE));
    if has_size {
        ui.add_space(4.0);
        ui.add(widgets::build_number_field(&mut editor.brush.size, 1..=Brush::MAX_SIZE).speed(0.1).prefix("Size "))
            .accessible_name("Brush size");
    }
    if editor.toolbox.active_tool().scope == LayerScope::Objects {
        ui.add_space(8.0);
        let label = ui.weak("Snap to ");
        ui.allocate_ui([96.0, BUTTON_SIZE].into(), |ui| {
            widgets::show_enum_combo(ui, &mut editor.settings.preferences.snap).labelled_by(label.id)
        });
    }
}
