//! The dialog that edits a project's custom commands, and the handling of their shortcuts.

use egui::{Label, RichText, Ui};
use lucide_icons::Icon;

use crate::{
    editor::{Editor, commands::Chord},
    project::CustomCommand,
    ui::{App, dialogs, keys, widgets},
};

const VARIABLES: &str = "%mapfile  %mappath  %projectpath  %worldfile  %layername  %objectid  %objectclass  %tileid";

/// Runs the custom commands whose shortcuts were pressed. Built-in shortcuts take precedence.
pub fn handle_shortcuts(ui: &Ui, editor: &mut Editor) {
    for chord in keys::list_pressed_chords(ui.ctx()) {
        let has_shortcut = |command: &CustomCommand| {
            command.enabled && command.shortcut.as_deref().map(Chord::parse).as_ref() == Some(&chord)
        };
        let matching_command = editor.custom_commands().into_iter().find(has_shortcut);
        if let Some(command) =
            matching_command.filter(|_| editor.commands.iter().all(|builtin| !builtin.chords(editor).contains(&chord)))
        {
            editor.run_custom_command(command);
        }
    }
}

pub struct CustomCommandsDialog {
    commands: Vec<CustomCommand>,
    selected_index: usize,
}

fn create_command(name: &str) -> CustomCommand {
    CustomCommand { name: name.into(), arguments: "%mapfile".into(), ..CustomCommand::default() }
}

fn show_fields(ui: &mut Ui, editor: &Editor, command: &mut CustomCommand) {
    let mut shortcut = command.shortcut.clone().unwrap_or_default();
    let texts = [
        ("Name", &mut command.name),
        ("Program", &mut command.program),
        ("Arguments", &mut command.arguments),
        ("Folder to run in", &mut command.working_directory),
        ("Keys", &mut shortcut),
    ];
    texts.into_iter().for_each(|(label, text)| {
        _ = widgets::show_form_row(ui, label, |ui| widgets::show_text_field(ui, text, false))
    });
    command.shortcut = (command.shortcut.is_some() || !shortcut.is_empty()).then_some(shortcut);
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut command.enabled, "Enabled");
        ui.checkbox(&mut command.save_before_execute, "Save first");
        ui.checkbox(&mut command.show_output, "Show output");
    });
    ui.add(Label::new(RichText::new(format!("Variables: {VARIABLES}")).weak()).wrap());
    if let Ok(invocation) = editor.build_invocation(command) {
        ui.add(Label::new(RichText::new(invocation.to_string()).monospace()).truncate());
    }
}

impl CustomCommandsDialog {
    pub fn new(editor: &Editor) -> Self {
        let commands = Some(editor.custom_commands()).filter(|commands| !commands.is_empty());
        Self { commands: commands.unwrap_or_else(|| vec![create_command("Run the game")]), selected_index: 0 }
    }

    fn show_list(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if widgets::show_icon_button(ui, Icon::Plus, "Add Command").clicked() {
                self.commands.push(create_command("New command"));
                self.selected_index = self.commands.len() - 1;
            }
            if widgets::show_icon_button(ui, Icon::ArrowUp, "Move Command Up").clicked() && self.selected_index > 0 {
                self.commands.swap(self.selected_index - 1, self.selected_index);
                self.selected_index -= 1;
            }
            if widgets::show_icon_button(ui, Icon::Trash, "Remove Command").clicked()
                && self.selected_index < self.commands.len()
            {
                self.commands.remove(self.selected_index);
                self.selected_index = self.selected_index.saturating_sub(1);
            }
        });
        let default_index = self.commands.iter().position(|command| command.enabled);
        super::show_rows(ui, "commands", self.commands.len(), None, |ui, index| {
            let detail = if Some(index) == default_index { "default" } else { "" };
            if widgets::show_text_row(
                ui,
                ui.scope_id().with("row"),
                None,
                &self.commands[index].name,
                detail,
                index == self.selected_index,
            )
            .clicked()
            {
                self.selected_index = index;
            }
        });
    }

    /// Saves the commands, omitting those without a program.
    fn save(&self, editor: &mut Editor) {
        let commands: Vec<_> =
            self.commands.iter().filter(|command| !command.program.trim().is_empty()).cloned().collect();
        editor.configure_project("Change Custom Commands", |config| config.project_file.set_commands(&commands));
    }
}

impl dialogs::Dialog for CustomCommandsDialog {
    fn title(&self) -> String {
        "Custom Commands".into()
    }

    fn width(&self) -> f32 {
        700.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        const HEIGHT: f32 = 250.0;
        ui.horizontal_top(|ui| {
            super::show_fixed_pane(ui, 190.0, HEIGHT, |ui| self.show_list(ui));
            let command = self.commands.get_mut(self.selected_index);
            super::show_fixed_pane(ui, ui.available_width(), HEIGHT, |ui| {
                command.map(|command| show_fields(ui, &app.editor, command))
            });
        });
        let runnable =
            self.commands.get(self.selected_index).filter(|command| !command.program.trim().is_empty()).cloned();
        dialogs::show_button_row(ui, |ui| {
            let should_save = widgets::show_primary_button(ui, "Save").clicked();
            let should_run = ui
                .add_enabled_ui(runnable.is_some(), |ui| dialogs::show_secondary_button(ui, "Save and Run"))
                .inner
                .clicked();
            if should_save || should_run {
                self.save(&mut app.editor);
            }
            runnable.filter(|_| should_run).into_iter().for_each(|command| app.editor.run_custom_command(command));
            dialogs::show_secondary_button(ui, "Cancel").clicked() || should_save || should_run
        })
    }
}
