//! Fuzzy search over the project's files.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
};

use egui::{Key, Modifiers, Ui};

use super::{format_file_name, get_file_icon};
use crate::{
    project::{FileKind, ProjectSnapshot, filter_fuzzy},
    ui::{App, dialogs::Dialog, widgets},
};

pub struct FileEntry {
    pub path: PathBuf,
    pub kind: FileKind,
    /// The text that the query is matched against.
    pub search_text: String,
}

/// A search field above a file list, navigated with the arrow keys.
#[derive(Default)]
pub struct FileList {
    query: String,
    pub selected_index: usize,
    pub entries: Vec<FileEntry>,
    source_snapshot: Weak<ProjectSnapshot>,
}

impl FileList {
    pub fn selected_entry(&self) -> Option<&FileEntry> {
        self.entries.get(self.selected_index)
    }

    /// Returns true if a row is clicked. `list_files` is called only when the list must be rebuilt.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        hint: &str,
        snapshot: &Arc<ProjectSnapshot>,
        list_files: impl FnOnce() -> Vec<FileEntry>,
    ) -> bool {
        let count_presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key) as isize);
        let step = count_presses(Key::ArrowDown) - count_presses(Key::ArrowUp);
        let field = widgets::show_search_field(ui, &mut self.query, hint);
        if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.pointer.any_down()) {
            field.request_focus();
        }
        if field.changed() || !self.source_snapshot.ptr_eq(&Arc::downgrade(snapshot)) {
            let selected_path = self.selected_entry().filter(|_| !field.changed()).map(|entry| entry.path.clone());
            (self.entries, self.source_snapshot) =
                (filter_fuzzy(&self.query, list_files(), |entry| &entry.search_text), Arc::downgrade(snapshot));
            self.selected_index =
                self.entries.iter().position(|entry| Some(&entry.path) == selected_path.as_ref()).unwrap_or(0);
        }
        self.selected_index = self.selected_index.saturating_add_signed(step).min(self.entries.len().saturating_sub(1));
        if self.entries.is_empty() {
            widgets::show_empty_hint(
                ui,
                if snapshot.is_complete { "Nothing matches." } else { "Reading the project…" },
            );
        }
        let mut clicked = None;
        super::show_rows(
            ui,
            hint,
            self.entries.len(),
            (step != 0 || field.changed()).then_some(self.selected_index),
            |ui, index| {
                let entry = &self.entries[index];
                let directory = snapshot.project.config.display_path(crate::formats::parent_directory(&entry.path));
                let detail = if directory == "." { "" } else { &directory };
                let row = widgets::show_text_row(
                    ui,
                    ui.scope_id().with("row"),
                    Some(get_file_icon(entry.kind)),
                    &format_file_name(&entry.path),
                    detail,
                    index == self.selected_index,
                );
                clicked = row.clicked().then_some(index).or(clicked);
            },
        );
        self.selected_index = clicked.unwrap_or(self.selected_index);
        clicked.is_some()
    }
}

#[derive(Default)]
pub struct QuickOpenDialog(FileList);

impl Dialog for QuickOpenDialog {
    fn title(&self) -> String {
        "Go to File".into()
    }

    fn width(&self) -> f32 {
        480.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let Some(snapshot) = app.editor.projects.snapshot().cloned() else { return true };
        let list_files = || {
            let build_entry = |(path, kind): (&std::path::Path, _)| FileEntry {
                path: path.to_owned(),
                kind,
                search_text: snapshot.project.config.display_path(path),
            };
            let mut entries: Vec<FileEntry> =
                snapshot.project.files().filter(|(_, kind)| *kind != FileKind::Image).map(build_entry).collect();
            entries.sort_by_key(|entry| entry.kind != FileKind::MAP);
            entries
        };
        let enter_pressed = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let clicked = super::show_fixed_pane(ui, ui.available_width(), 340.0, |ui| {
            self.0.show(ui, "Type a file's name", &snapshot, list_files)
        });
        self.0
            .selected_entry()
            .filter(|_| clicked || enter_pressed)
            .map(|entry| app.editor.open_from_project(&entry.path))
            .is_some()
    }
}
