//! Modal dialogs, shown one at a time.

mod command_palette;
mod new_map;
mod preferences;
mod resize;
mod sheet_import;
mod shortcuts;
mod simple;

use std::collections::VecDeque;

use egui::{Align, Button, Context, Id, Key, Layout, Modal, RichText, Ui, vec2};

use super::{App, theme, widgets};
use crate::{
    editor::{Editor, FormKind, Prompt, files::PathPrompt},
    ui::keyboard_focus::FollowFocus,
};

pub trait Dialog {
    fn title(&self) -> String;

    fn width(&self) -> f32 {
        380.0
    }

    /// Returns true when the dialog should close.
    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool;

    /// True while the dialog handles Esc itself. Otherwise Esc closes it.
    fn consumes_escape(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct State {
    queue: VecDeque<Box<dyn Dialog>>,
    /// The number of frames for which the first dialog in `queue` has been shown.
    frames_shown: u32,
}

impl State {
    pub fn is_open(&self, editor: &Editor) -> bool {
        !self.queue.is_empty() || !editor.messages.prompts().is_empty()
    }

    /// True until the current dialog has been laid out, which is when it should set the initial focus.
    pub fn is_new(&self) -> bool {
        self.frames_shown < 2
    }

    /// While the dialog is new, gives the focus to the next field that is added.
    pub fn focus_next_field(&self, ui: &Ui) {
        if self.is_new() && ui.memory(|memory| memory.focused().is_none()) {
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::Next));
        }
    }

    pub fn push(&mut self, dialog: impl Dialog + 'static) {
        self.queue.push_back(Box::new(dialog));
    }

    pub fn open(&mut self, form: FormKind, editor: &mut Editor) {
        match form {
            FormKind::NewMap => self.push(new_map::NewMapDialog::new(editor)),
            FormKind::ImportSheet(path) => sheet_import::SheetImportDialog::new(editor, path, false)
                .into_iter()
                .for_each(|dialog| self.push(dialog)),
            FormKind::ImageToMap(path) => sheet_import::SheetImportDialog::new(editor, path, true)
                .into_iter()
                .for_each(|dialog| self.push(dialog)),
            FormKind::Resize => resize::ResizeDialog::new(editor).into_iter().for_each(|dialog| self.push(dialog)),
            FormKind::Offset => self.push(resize::OffsetDialog::default()),
            FormKind::GoToCell => self.push(simple::GoToCellDialog::default()),
            FormKind::SavePrefab => self.push(simple::SavePrefabDialog::default()),
            FormKind::ReplaceTile => self.push(simple::ReplaceTileDialog::default()),
            FormKind::Preferences => self.push(preferences::PreferencesDialog),
            FormKind::Shortcuts => self.push(shortcuts::ShortcutsDialog::default()),
            FormKind::Versions => self.push(simple::VersionsDialog::new(editor)),
            FormKind::CommandPalette => self.push(command_palette::CommandPalette::default()),
            FormKind::About => self.push(simple::AboutDialog),
        }
    }

    pub fn prompt_for_path(&mut self, request: PathPrompt) {
        self.push(simple::PathEntryDialog::new(request));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DialogResult {
    Pending,
    Accept,
    Cancel,
}

impl DialogResult {
    /// Runs `on_accept` if the result is `Accept`. Returns whether the dialog should close.
    pub fn run_if_accepted(self, on_accept: impl FnOnce()) -> bool {
        if self == Self::Accept {
            on_accept();
        }
        self != Self::Pending
    }
}

pub fn show_button_row<R>(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(12.0);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), add_contents)
        .inner
}

pub fn show_secondary_button(ui: &mut Ui, label: impl Into<RichText>) -> egui::Response {
    ui.add(Button::new(label.into()).min_size(vec2(84.0, 26.0)))
}

/// True if Enter was pressed, unless a focused button or an open popup consumes it.
fn is_submit_pressed(ui: &Ui) -> bool {
    let is_enter_available = ui.memory(|memory| memory.focused().is_none()) || ui.ctx().text_edit_focused();
    is_enter_available && !egui::Popup::is_any_open(ui.ctx()) && ui.input(|input| input.key_pressed(Key::Enter))
}

/// Shows the accept and Cancel buttons. A `validation_error` is displayed and disables the accept button.
pub fn show_accept_cancel_buttons(ui: &mut Ui, accept_label: &str, validation_error: Option<&str>) -> DialogResult {
    validation_error.map(|message| ui.colored_label(ui.visuals().warn_fg_color, message));
    show_button_row(ui, |ui| {
        let accepted = ui
            .add_enabled_ui(validation_error.is_none(), |ui| widgets::show_primary_button(ui, accept_label))
            .inner
            .clicked();
        match show_secondary_button(ui, "Cancel").clicked() {
            true => DialogResult::Cancel,
            false if accepted || (validation_error.is_none() && is_submit_pressed(ui)) => DialogResult::Accept,
            false => DialogResult::Pending,
        }
    })
}

pub fn show_close_button(ui: &mut Ui) -> bool {
    show_button_row(ui, |ui| widgets::show_primary_button(ui, "Close").clicked())
}

/// Returns the result of `add_contents`, and whether Esc was pressed.
fn show_modal<R>(ctx: &Context, title: &str, width: f32, add_contents: impl FnOnce(&mut Ui) -> R) -> (R, bool) {
    let had_popup = egui::Popup::is_any_open(ctx);
    let frame = egui::Frame::window(&ctx.global_style());
    let modal_response = Modal::new(Id::unique(("dialog", title)))
        .frame(frame)
        .backdrop_color(egui::Color32::from_black_alpha(110))
        .show(ctx, |ui| {
            ui.set_width(width.min(ctx.content_rect().width() - 60.0));
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.label(RichText::new(title).heading().strong());
            ui.add_space(4.0);
            add_contents(ui)
        });
    // A tap that opens a popup also raises the dialog, which could then cover the popup.
    let dialog_layer = modal_response.response.layer_id;
    let layers = ctx.memory(|memory| memory.areas().visible_layer_ids()).into_iter();
    layers
        .filter(|layer| had_popup && layer.order == dialog_layer.order && *layer != dialog_layer)
        .for_each(|popup_layer| ctx.set_sublayer(dialog_layer, popup_layer));
    (modal_response.inner, !had_popup && ctx.input(|input| input.key_pressed(Key::Escape)))
}

/// Returns the index of the chosen action, `Some(None)` if `prompt` is dismissed, or `None` while it is open.
fn show_prompt(ctx: &Context, prompt: &Prompt, accepts_enter: bool) -> Option<Option<usize>> {
    let (choice, escaped) = show_modal(ctx, &prompt.title, 470.0, |ui| {
        egui::ScrollArea::vertical().max_height(300.0).show_following_focus(ui, |ui| {
            prompt.lines.iter().for_each(|line| _ = ui.add(egui::Label::new(line).selectable(true)))
        });
        let enter_pressed = accepts_enter && is_submit_pressed(ui);
        show_button_row(ui, |ui| {
            if prompt.actions.is_empty() {
                return (widgets::show_primary_button(ui, "OK").clicked() || enter_pressed).then_some(None);
            }
            let mut chosen = None;
            for (index, action) in prompt.actions.iter().enumerate() {
                let is_chosen = match (index, action.is_destructive) {
                    (_, true) => show_secondary_button(
                        ui,
                        RichText::new(&action.label).color(theme::colors(ui.visuals()).danger),
                    )
                    .clicked(),
                    (0, false) => widgets::show_primary_button(ui, &action.label).clicked() || enter_pressed,
                    _ => show_secondary_button(ui, &action.label).clicked(),
                };
                chosen = chosen.or(is_chosen.then_some(Some(index)));
            }
            show_secondary_button(ui, "Cancel").clicked().then_some(None).or(chosen)
        })
    });
    choice.or(escaped.then_some(None))
}

pub fn show(ctx: &Context, app: &mut App) {
    if app.dialogs.is_new() && app.dialogs.is_open(&app.editor) {
        ctx.request_repaint();
        ctx.memory_mut(|memory| memory.surrender_focus(super::canvas::id()));
    }
    let is_done = if let Some(prompt) = app.editor.messages.prompts().front() {
        let choice = show_prompt(ctx, prompt, !app.dialogs.is_new());
        if let Some(index) = choice
            && let Some(mut prompt) = app.editor.messages.pop_prompt()
        {
            index.into_iter().for_each(|index| (prompt.actions.swap_remove(index).callback)(&mut app.editor));
        }
        choice.is_some()
    } else if let Some(mut dialog) = app.dialogs.queue.pop_front() {
        let consumes_escape = dialog.consumes_escape();
        let (is_done, escaped) = show_modal(ctx, &dialog.title(), dialog.width(), |ui| dialog.show(ui, app));
        let is_done = is_done || (escaped && !consumes_escape);
        if !is_done {
            app.dialogs.queue.push_front(dialog);
        }
        is_done
    } else {
        return;
    };
    app.dialogs.frames_shown = if is_done { 0 } else { app.dialogs.frames_shown.saturating_add(1) };
    if is_done {
        ctx.request_repaint();
    }
}
