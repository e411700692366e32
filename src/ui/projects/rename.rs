//! Dialogs that preview a project-wide change, file by file, before it is applied.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use egui::{RichText, Ui, vec2};

use crate::{
    editor::Editor,
    project::{Config, RenameTarget, Transaction, TypeId, format_count},
    ui::{App, dialogs, keyboard_focus::FollowFocus, theme, widgets},
};

/// Lines of tile data can be megabytes long.
const MAX_EXCERPT_CHARS: usize = 110;
const MAX_LINES_PER_FILE: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    File,
    Before,
    After,
    Warning,
}

/// A transaction, and its preview.
struct TransactionPreview {
    transaction: Transaction,
    lines: Vec<(LineKind, String)>,
}

/// The part of `line` that starts shortly before its first difference from `other`.
fn extract_excerpt(line: &str, other: Option<&String>) -> String {
    let (line, other) = (line.trim(), other.map_or("", |other| other.trim()));
    let common_prefix_length = line.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let skipped =
        if common_prefix_length > MAX_EXCERPT_CHARS / 2 { common_prefix_length - MAX_EXCERPT_CHARS / 4 } else { 0 };
    (skipped > 0).then_some('…').into_iter().chain(line.chars().skip(skipped).take(MAX_EXCERPT_CHARS)).collect()
}

impl TransactionPreview {
    fn new(config: &Config, transaction: Transaction) -> Self {
        let skipped = transaction
            .skipped
            .iter()
            .map(|path| format!("{} cannot be read, and is left as it is", config.display_path(path)));
        let unwritable = transaction.unwritable.iter().map(|error| {
            format!("{} cannot be rewritten, and is left as it is: {}", config.display_path(&error.file), error.cause)
        });
        let is_read_only = |path: &&PathBuf| path.metadata().is_ok_and(|metadata| metadata.permissions().readonly());
        let read_only = transaction.rewrites.iter().map(|rewrite| &rewrite.path).filter(is_read_only);
        let read_only =
            read_only.map(|path| format!("{} is read-only. Make it writable first", config.display_path(path)));
        let mut lines: Vec<_> =
            read_only.chain(skipped).chain(unwritable).map(|text| (LineKind::Warning, text)).collect();
        lines.extend(transaction.file_move.iter().map(|file_move| {
            (
                LineKind::File,
                format!("{} becomes {}", config.display_path(&file_move.from), config.display_path(&file_move.to)),
            )
        }));
        for rewrite in &transaction.rewrites {
            lines.push((LineKind::File, config.display_path(&rewrite.path)));
            let changes = rewrite.changed_lines();
            let mut diff_lines = changes.iter().flat_map(|change| {
                [(LineKind::Before, &change.before, &change.after), (LineKind::After, &change.after, &change.before)]
                    .into_iter()
                    .flat_map(move |(kind, side_lines, other_side_lines)| {
                        let sign = if kind == LineKind::Before { '-' } else { '+' };
                        side_lines.iter().enumerate().map(move |(index, line)| {
                            (
                                kind,
                                format!(
                                    "{:>5} {sign} {}",
                                    change.line + index,
                                    extract_excerpt(line, other_side_lines.get(index))
                                ),
                            )
                        })
                    })
            });
            lines.extend(diff_lines.by_ref().take(MAX_LINES_PER_FILE));
            lines.extend(diff_lines.next().map(|_| (LineKind::Warning, "        and more".into())));
        }
        let unsaved_only = transaction
            .document_changes
            .iter()
            .filter(|document| transaction.rewrites.iter().all(|rewrite| rewrite.path != document.path));
        lines.extend(unsaved_only.map(|document| {
            (LineKind::File, format!("{}, in its unsaved edits", config.display_path(&document.path)))
        }));
        Self { transaction, lines }
    }

    fn show(&self, ui: &mut Ui) {
        let Transaction { rewrites, file_move: moved, document_changes: open, .. } = &self.transaction;
        let paths = rewrites
            .iter()
            .map(|rewrite| &rewrite.path)
            .chain(open.iter().map(|document| &document.path))
            .chain(moved.iter().map(|file_move| &file_move.from));
        let file_count = paths.collect::<rustc_hash::FxHashSet<_>>().len();
        ui.weak(format!("This changes {}. One undo takes it all back.", format_count(file_count as u64, "file")));
        self.transaction.notes.iter().for_each(|note| _ = ui.add(egui::Label::new(note).wrap()));
        let (colors, added_color) = (
            theme::colors(ui.visuals()),
            if ui.visuals().dark_mode { egui::Color32::from_rgb(0x7B, 0xD8, 0x8F) } else { egui::Color32::DARK_GREEN },
        );
        egui::Frame::new().fill(colors.field).corner_radius(4.0).inner_margin(6.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            egui::ScrollArea::vertical().auto_shrink(false).show_rows_following_focus(
                ui,
                18.0,
                self.lines.len(),
                |ui, range| {
                    for (kind, line) in &self.lines[range] {
                        let text = match kind {
                            LineKind::File => RichText::new(line).strong(),
                            LineKind::Before => RichText::new(line).monospace().color(colors.danger),
                            LineKind::After => RichText::new(line).monospace().color(added_color),
                            LineKind::Warning => RichText::new(line).color(colors.warning),
                        };
                        super::show_fixed_pane(ui, ui.available_width(), 18.0, |ui| {
                            ui.add(egui::Label::new(text).truncate())
                        });
                    }
                },
            );
        });
    }
}

fn compute_preview_height(ui: &Ui) -> f32 {
    super::compute_body_height(ui).min(320.0)
}

pub struct PreviewDialog(Option<TransactionPreview>);

impl PreviewDialog {
    pub fn new(editor: &Editor, transaction: Transaction) -> Self {
        Self(editor.projects.config().map(|config| TransactionPreview::new(config, transaction)))
    }
}

impl dialogs::Dialog for PreviewDialog {
    fn title(&self) -> String {
        self.0.as_ref().map(|preview| preview.transaction.label.clone()).unwrap_or_default()
    }

    fn width(&self) -> f32 {
        720.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        self.0.iter().for_each(|preview| {
            super::show_fixed_pane(ui, ui.available_width(), compute_preview_height(ui), |ui| preview.show(ui))
        });
        dialogs::show_accept_cancel_buttons(ui, "Apply", None).run_if_accepted(|| {
            self.0.take().into_iter().for_each(|preview| app.editor.apply_transaction(preview.transaction))
        })
    }
}

/// The requested name, and the preview or error for it.
type PlanResult = (String, Result<TransactionPreview, crate::project::ChangeError>);

pub struct RenameDialog {
    target: RenameTarget,
    type_id: Option<TypeId>,
    old_name: String,
    name_input: String,
    has_focused: bool,
    is_planning: bool,
    /// Accepted before its preview was ready.
    is_accepted: bool,
    plan_result: Option<PlanResult>,
    result_slot: Arc<Mutex<Option<PlanResult>>>,
}

impl RenameDialog {
    pub fn new(editor: &Editor, target: RenameTarget) -> Self {
        let old_name = editor.projects.config().map(|config| target.name(config)).unwrap_or_default();
        Self {
            target,
            type_id: None,
            name_input: old_name.clone(),
            old_name,
            has_focused: false,
            is_planning: false,
            is_accepted: false,
            plan_result: None,
            result_slot: Arc::default(),
        }
    }

    /// Selects among the classes and enums that share a name.
    pub fn with_type_id(self, type_id: Option<TypeId>) -> Self {
        Self { type_id, ..self }
    }

    fn new_name(&self) -> &str {
        self.name_input.trim()
    }

    /// Runs one planning job at a time, for the latest name.
    fn update_plan(&mut self, editor: &mut Editor) {
        if let Some(plan_result) = self.result_slot.lock().unwrap_or_else(PoisonError::into_inner).take() {
            (self.plan_result, self.is_planning) = (Some(plan_result), false);
        }
        let (target, name, result_slot) =
            (self.target.clone(), self.new_name().to_owned(), Arc::clone(&self.result_slot));
        if !self.is_planning
            && name != self.old_name
            && self.plan_result.as_ref().is_none_or(|(requested_name, _)| *requested_name != name)
        {
            self.is_planning = true;
            let type_id = self.type_id;
            let plan = move |snapshot: &Arc<crate::project::ProjectSnapshot>| {
                let preview = snapshot
                    .project
                    .rename_in_type(&target, type_id, &name)
                    .map(|transaction| TransactionPreview::new(&snapshot.project.config, transaction));
                *result_slot.lock().unwrap_or_else(PoisonError::into_inner) = Some((name, preview));
            };
            editor.with_project_snapshot(plan, |_, ()| {});
        }
    }

    fn show_name_field(&mut self, ui: &mut Ui, should_take_focus: bool) {
        let label = if matches!(self.target, RenameTarget::File(_)) { "New name or path" } else { "New name" };
        let field = widgets::show_form_row(ui, label, |ui| {
            ui.add(
                egui::TextEdit::singleline(&mut self.name_input)
                    .desired_width(ui.available_width())
                    .margin(vec2(5.0, 3.0)),
            )
        });
        self.name_input.retain(|character| !character.is_control());
        self.is_accepted &= !field.changed();
        if should_take_focus {
            widgets::focus_and_select(ui, &field);
            if let RenameTarget::File(path) = &self.target {
                select_stem(ui, &field, &self.name_input, path.is_file());
            }
        }
    }
}

/// Selects only the file stem of `path`, so that typing preserves the directories and the extension.
fn select_stem(ui: &Ui, field: &egui::Response, path: &str, has_extension: bool) {
    use egui::text::{CCursor, CCursorRange};
    let start = path.rfind('/').map_or(0, |index| index + 1);
    let end = path.rfind('.').filter(|index| has_extension && *index > start).unwrap_or(path.len());
    let [start, end] = [start, end].map(|index| CCursor::new(path[..index].chars().count()));
    let mut state = egui::TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
    state.store(ui.ctx(), field.id);
}

impl dialogs::Dialog for RenameDialog {
    fn title(&self) -> String {
        format!("Rename {} Everywhere", self.old_name)
    }

    fn width(&self) -> f32 {
        720.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let should_take_focus = !std::mem::replace(&mut self.has_focused, true) || app.dialogs.is_new();
        self.show_name_field(ui, should_take_focus);
        self.update_plan(&mut app.editor);
        let is_unchanged = self.new_name() == self.old_name;
        let plan_result = self.plan_result.as_ref().filter(|_| !is_unchanged);
        let is_current = plan_result.is_some_and(|(requested_name, _)| requested_name == self.new_name());
        super::show_fixed_pane(ui, ui.available_width(), compute_preview_height(ui), |ui| match plan_result {
            Some((_, Ok(preview))) => preview.show(ui),
            Some((_, Err(error))) => {
                _ = ui.colored_label(ui.visuals().warn_fg_color, format!("Not possible: {error}."))
            }
            None => widgets::show_empty_hint(ui, "Type the new name to see every line that will change."),
        });
        let is_rejected = is_unchanged || (is_current && matches!(plan_result, Some((_, Err(_)))));
        let result = dialogs::show_accept_cancel_buttons(ui, "Rename", is_rejected.then_some(""));
        self.is_accepted = !is_rejected && (self.is_accepted || result == dialogs::DialogResult::Accept);
        match self.plan_result.take_if(|_| self.is_accepted && is_current) {
            Some((_, preview)) => preview.map(|preview| app.editor.apply_transaction(preview.transaction)).is_ok(),
            None => result == dialogs::DialogResult::Cancel,
        }
    }
}
