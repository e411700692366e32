//! The Files panel: the project's directory tree.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use egui::{Sense, Ui, vec2};
use lucide_icons::Icon;
use rustc_hash::FxHashMap;

use super::{format_file_name, get_file_icon};
use crate::{
    editor::{Editor, projects::ProjectDialog},
    project::{FileKind, ProjectSnapshot, RenameTarget, Severity, filter_fuzzy, format_count},
    ui::{App, menus, theme, widgets},
};

const INDENT: f32 = 12.0;
/// In a project with at most this many files, directories start expanded.
const MAX_FILES_TO_AUTO_EXPAND: usize = 40;

struct Row {
    path: PathBuf,
    label: String,
    depth: usize,
    /// `None` for a directory.
    kind: Option<FileKind>,
    is_expanded: bool,
    severity: Option<Severity>,
}

#[derive(Default)]
pub struct State {
    query: String,
    /// The directories whose expanded state differs from the default.
    toggled_directories: BTreeSet<PathBuf>,
    rows: Vec<Row>,
    source_snapshot: Weak<ProjectSnapshot>,
}

/// Puts the file name first, so that a narrow panel truncates the directory and not the name.
fn format_name_first(path: &str) -> String {
    path.rsplit_once('/').map_or(path.into(), |(directory, name)| format!("{name} in {directory}"))
}

impl State {
    fn build_rows(&self, snapshot: &ProjectSnapshot) -> Vec<Row> {
        let (project, mut severities) = (&snapshot.project, FxHashMap::default());
        for problem in snapshot.problems.iter().rev() {
            severities.extend(problem.location.file.ancestors().map(|path| (path, problem.code.severity())));
        }
        let build_row = |path: &Path, label, depth, kind, is_expanded| Row {
            path: path.to_owned(),
            label,
            depth,
            kind,
            is_expanded,
            severity: severities.get(path).copied(),
        };
        let mut files: Vec<_> =
            project.files().map(|(path, kind)| (project.config.display_path(path), path, kind)).collect();
        if !self.query.trim().is_empty() {
            let matches = filter_fuzzy(&self.query, files, |(display_path, ..)| display_path);
            return matches
                .into_iter()
                .map(|(display_path, path, kind)| {
                    build_row(path, format_name_first(&display_path), 0, Some(kind), false)
                })
                .collect();
        }
        let sort_key = |display_path: &str| {
            display_path
                .split_inclusive('/')
                .map(|part| (!part.ends_with('/'), part.to_lowercase()))
                .collect::<Vec<_>>()
        };
        files.sort_by_cached_key(|(display_path, ..)| sort_key(display_path));
        let (starts_expanded, mut rows, mut seen) =
            (files.len() <= MAX_FILES_TO_AUTO_EXPAND, Vec::new(), BTreeSet::new());
        'files: for (display_path, path, kind) in &files {
            let mut directory = project.config.root.clone();
            let directories: Vec<&str> =
                display_path.rsplit_once('/').into_iter().flat_map(|(directories, _)| directories.split('/')).collect();
            for (depth, name) in directories.iter().enumerate() {
                directory = crate::formats::to_absolute_path(&directory.join(name));
                let is_expanded = self.toggled_directories.contains(&directory) != starts_expanded;
                rows.extend(
                    seen.insert(directory.clone())
                        .then(|| build_row(&directory, (*name).to_owned(), depth, None, is_expanded)),
                );
                if !is_expanded {
                    continue 'files;
                }
            }
            rows.push(build_row(path, format_file_name(path), directories.len(), Some(*kind), false));
        }
        rows
    }
}

/// Returns true if the row is clicked.
fn show_row(ui: &mut Ui, editor: &mut Editor, row: &Row) -> bool {
    let is_current = editor.current_path() == Some(&row.path);
    let name = format!("{} {}", if row.kind.is_some() { "File" } else { "Folder" }, row.label);
    let (response, colors) = (
        widgets::show_list_row(ui, ui.scope_id().with("row"), &name, is_current, Sense::click()),
        theme::colors(ui.visuals()),
    );
    let rect = response.rect.with_min_x(response.rect.left() + INDENT * row.depth as f32);
    let icon = row.kind.map_or(if row.is_expanded { Icon::ChevronDown } else { Icon::ChevronRight }, get_file_icon);
    widgets::paint_icon(ui, rect.left_center() + vec2(12.0, 0.0), icon, 14.0, colors.weak);
    widgets::paint_text_line(
        ui,
        rect.with_min_x(rect.left() + 26.0).with_max_x(rect.right() - 26.0),
        &row.label,
        colors.text,
    );
    if let Some((icon, color)) = row.severity.map(|severity| super::problems::get_severity_style(ui, severity)) {
        widgets::paint_icon(ui, rect.right_center() - vec2(18.0, 0.0), icon, 13.0, color);
    }
    menus::show_context_menu(&response, |ui| {
        if menus::show_entry(ui, Some(Icon::Pencil), "Rename or Move…").clicked() {
            editor.show_project_dialog(ProjectDialog::Rename(RenameTarget::File(row.path.clone())));
        }
        if menus::show_entry(ui, Some(Icon::Copy), "Copy Path").clicked() {
            ui.ctx().copy_text(row.path.display().to_string());
        }
    });
    response.clicked()
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let (editor, state) = (&mut app.editor, &mut app.projects.tree);
    let Some(snapshot) = editor.projects.snapshot().filter(|_| editor.projects.has_directory()).cloned() else {
        widgets::show_empty_hint(ui, "Open a folder to see its maps, link them and check them all.");
        ui.vertical_centered_justified(|ui| {
            if editor.current_path().is_some() && ui.button("Use This Map's Folder").clicked() {
                editor.require_project();
            }
            widgets::show_command_button(ui, editor, "project.open-folder");
        });
        return;
    };
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ["project.settings", "project.types", "project.find"]
                .into_iter()
                .for_each(|id| widgets::show_command_icon(ui, editor, id, theme::ROW_HEIGHT));
            let root = &snapshot.project.config.root;
            let count = if snapshot.is_complete {
                format_count(snapshot.project.maps().count() as u64, "map")
            } else {
                "reading…".into()
            };
            let title = egui::Label::new(format!("{} · {count}", format_file_name(root))).truncate();
            widgets::add_full_width_left(ui, title).on_hover_text(root.display().to_string());
        });
    });
    let is_query_changed = widgets::show_search_field(ui, &mut state.query, "Filter the files").changed();
    if let Some(error) = &snapshot.watch_error {
        ui.colored_label(ui.visuals().warn_fg_color, format!("Changes on disk may show late: {error}"));
    }
    if is_query_changed || !state.source_snapshot.ptr_eq(&Arc::downgrade(&snapshot)) {
        (state.rows, state.source_snapshot) = (state.build_rows(&snapshot), Arc::downgrade(&snapshot));
    }
    let mut clicked = None;
    super::show_rows(ui, "files", state.rows.len(), None, |ui, index| {
        clicked = show_row(ui, editor, &state.rows[index]).then_some(index).or(clicked);
    });
    match clicked.map(|index| &state.rows[index]) {
        Some(Row { path, kind: Some(_), .. }) => editor.open_from_project(path),
        Some(Row { path, .. }) => {
            if !state.toggled_directories.remove(path) {
                state.toggled_directories.insert(path.clone());
            }
            state.source_snapshot = Weak::new();
            ui.ctx().request_repaint();
        }
        None => {}
    }
}
