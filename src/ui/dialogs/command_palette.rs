//! Fuzzy search over all commands and panels.

use std::sync::Arc;

use egui::{Align2, Key, Modifiers, ScrollArea, Ui};
use lucide_icons::Icon;
use nucleo_matcher::{
    Matcher, Utf32Str,
    pattern::{CaseMatching, Normalization, Pattern},
};

use super::Dialog;
use crate::{
    editor::{
        Editor,
        commands::{Command, Menu},
    },
    ui::{App, dock, widgets},
};

#[derive(Default)]
pub struct CommandPalette {
    query: String,
    selected_index: usize,
    matcher: Matcher,
}

struct Entry {
    label: String,
    menu: Menu,
    icon: Option<Icon>,
    action: Action,
}

#[derive(Clone)]
enum Action {
    RunCommand(Arc<Command>),
    RevealPanel(&'static str),
}

fn list_entries(editor: &Editor) -> impl Iterator<Item = Entry> {
    let commands = editor.commands.iter().filter(|command| command.is_enabled(editor)).map(|command| Entry {
        label: command.label.clone(),
        menu: command.menu,
        icon: command.icon,
        action: Action::RunCommand(Arc::clone(command)),
    });
    commands.chain(dock::all_panels().map(|panel| Entry {
        label: format!("{} Panel", panel.title),
        menu: Menu::View,
        icon: Some(Icon::PanelRight),
        action: Action::RevealPanel(panel.id),
    }))
}

impl Dialog for CommandPalette {
    fn title(&self) -> String {
        "Find a Command".into()
    }

    fn width(&self) -> f32 {
        480.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let step = ui.input_mut(|input| {
            input.count_and_consume_key(Modifiers::NONE, Key::ArrowDown) as isize
                - input.count_and_consume_key(Modifiers::NONE, Key::ArrowUp) as isize
        });
        let enter_pressed = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let field = widgets::show_search_field(ui, &mut self.query, "Type a command");
        if !field.has_focus() {
            field.request_focus();
        }
        let (editor, pattern, mut buffer) =
            (&mut app.editor, Pattern::parse(&self.query, CaseMatching::Ignore, Normalization::Smart), Vec::new());
        let score_entry = |entry: Entry| {
            Some((
                pattern
                    .score(Utf32Str::new(&format!("{} {}", entry.label, entry.menu), &mut buffer), &mut self.matcher)?,
                entry,
            ))
        };
        let mut matches: Vec<_> = list_entries(editor).filter_map(score_entry).collect();
        matches.sort_by_key(|(score, entry)| {
            (std::cmp::Reverse(*score), if self.query.is_empty() { 0 } else { entry.label.len() })
        });
        self.selected_index = if field.changed() {
            0
        } else {
            self.selected_index.saturating_add_signed(step).min(matches.len().saturating_sub(1))
        };

        let mut chosen_action =
            matches.get(self.selected_index).filter(|_| enter_pressed).map(|(_, entry)| entry.action.clone());
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().max_height(312.0).min_scrolled_height(312.0).auto_shrink(false).show(ui, |ui| {
            if matches.is_empty() {
                widgets::show_empty_hint(ui, "No command that can run now matches.");
            }
            for (index, (_, entry)) in matches.iter().enumerate() {
                let row = widgets::show_text_row(
                    ui,
                    ui.scope_id().with(index),
                    Some(entry.icon.unwrap_or(Icon::Dot)),
                    &entry.label,
                    &entry.menu.to_string(),
                    index == self.selected_index,
                );
                if let Action::RunCommand(command) = &entry.action
                    && let Some(chord) = command.chords(editor).first().filter(|_| ui.is_rect_visible(row.rect))
                {
                    let font = egui::TextStyle::Body.resolve(ui.style());
                    ui.painter().text(
                        row.rect.right_center() - egui::vec2(14.0, 0.0),
                        Align2::RIGHT_CENTER,
                        chord.label(),
                        font,
                        ui.visuals().weak_text_color(),
                    );
                }
                if index == self.selected_index && (step != 0 || field.changed()) {
                    row.scroll_to_me(None);
                }
                chosen_action = chosen_action.take().or_else(|| row.clicked().then(|| entry.action.clone()));
            }
        });
        match &chosen_action {
            Some(Action::RunCommand(command)) => command.run(editor),
            Some(Action::RevealPanel(id)) => app.dock.reveal_panel(id),
            None => {}
        }
        chosen_action.is_some()
    }
}
