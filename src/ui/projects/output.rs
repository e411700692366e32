//! The Output panel: the output of the last custom command.

use egui::{Label, RichText, ScrollArea, TextStyle, Ui};

use crate::ui::{App, widgets};

pub fn show(ui: &mut Ui, app: &mut App) {
    let Some(run) = &app.editor.projects.command_run else {
        return widgets::show_empty_hint(
            ui,
            "What the game prints appears here. Start it with Project > Run the Game.",
        );
    };
    ui.horizontal(|ui| {
        match &run.exit_message {
            Some(exit_message) => _ = ui.strong(exit_message),
            None if ui.button("Stop").clicked() => run.stop(),
            None => {}
        }
        ui.add(Label::new(RichText::new(run.invocation.to_string()).weak()).truncate());
    });
    let height = ui.text_style_height(&TextStyle::Monospace);
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::both().auto_shrink(false).stick_to_bottom(true).show_rows(
        ui,
        height,
        run.output_lines.len(),
        |ui, range| {
            run.output_lines
                .range(range)
                .for_each(|line| _ = ui.add(Label::new(RichText::new(line).monospace()).extend().selectable(true)));
        },
    );
}
