//! Notifications, prompts and requests from the editor to the UI.

use std::{collections::VecDeque, path::PathBuf, time::Instant};

use super::{Editor, files::PathPrompt};

pub struct Notification {
    pub text: String,
    pub is_warning: bool,
    pub created_at: Instant,
}

pub struct PromptAction {
    pub label: String,
    /// Whether the action discards data.
    pub is_destructive: bool,
    pub callback: Box<dyn FnOnce(&mut Editor) + Send>,
}

/// The first action is the default. A prompt without actions is a plain message; one with actions can also be
/// cancelled.
pub struct Prompt {
    pub title: String,
    pub lines: Vec<String>,
    pub actions: Vec<PromptAction>,
}

impl Prompt {
    pub fn new(title: impl Into<String>, lines: impl IntoIterator<Item = String>) -> Self {
        Self { title: title.into(), lines: lines.into_iter().collect(), actions: Vec::new() }
    }

    pub fn with_action(mut self, label: &str, callback: impl FnOnce(&mut Editor) + Send + 'static) -> Self {
        self.actions.push(PromptAction { label: label.into(), is_destructive: false, callback: Box::new(callback) });
        self
    }

    pub fn with_destructive_action(mut self, label: &str, callback: impl FnOnce(&mut Editor) + Send + 'static) -> Self {
        self.actions.push(PromptAction { label: label.into(), is_destructive: true, callback: Box::new(callback) });
        self
    }
}

/// The dialogs that have input fields.
#[derive(Clone, Debug, PartialEq)]
pub enum FormKind {
    NewMap,
    /// Slices an image into a tileset, for a new map or the current one.
    ImportSheet(PathBuf),
    ImageToMap(PathBuf),
    Resize,
    Offset,
    GoToCell,
    SavePrefab,
    ReplaceTile,
    Preferences,
    Shortcuts,
    Versions,
    CommandPalette,
    About,
}

pub enum UiRequest {
    ShowForm(FormKind),
    /// No file dialog can be opened, so the path must be typed.
    EnterPath(PathPrompt),
    Copy(String),
    Paste {
        in_place: bool,
    },
    RenameCurrent,
    /// Contains the panel's ID.
    ShowPanel(&'static str),
    FocusNextPanel,
    FocusMenuBar,
    TogglePanels,
    ResetLayout,
    ToggleFullScreen,
    ContextMenu,
    Quit,
}

/// The editor's pending output to the UI.
#[derive(Default)]
pub struct MessageQueue {
    notifications: Vec<Notification>,
    prompts: VecDeque<Prompt>,
    requests: Vec<UiRequest>,
}

impl MessageQueue {
    /// The transient messages, oldest first.
    pub fn notifications(&self) -> &[Notification] {
        &self.notifications
    }

    /// Removes the notifications for which `predicate` returns `false`.
    pub fn retain_notifications(&mut self, predicate: impl FnMut(&Notification) -> bool) {
        self.notifications.retain(predicate);
    }

    fn add_notification(&mut self, text: String, is_warning: bool) {
        self.notifications.retain(|notification| notification.text != text);
        self.notifications.push(Notification { text, is_warning, created_at: Instant::now() });
    }

    /// The unanswered prompts. The UI shows the first.
    pub fn prompts(&self) -> &VecDeque<Prompt> {
        &self.prompts
    }

    /// Removes the first prompt, once it is answered.
    pub fn pop_prompt(&mut self) -> Option<Prompt> {
        self.prompts.pop_front()
    }

    /// Cancels all prompts.
    pub fn clear_prompts(&mut self) {
        self.prompts.clear();
    }

    /// Queues `request` for the next frame.
    pub fn push_request(&mut self, request: UiRequest) {
        self.requests.push(request);
    }

    /// Removes and returns the queued requests.
    pub fn take_requests(&mut self) -> Vec<UiRequest> {
        std::mem::take(&mut self.requests)
    }
}

impl Editor {
    pub fn notify(&mut self, text: impl Into<String>) {
        self.messages.add_notification(text.into(), false);
    }

    /// Shows a warning that says why an action was rejected and how to proceed.
    pub fn warn(&mut self, text: impl Into<String>) {
        self.messages.add_notification(text.into(), true);
    }

    /// Shows a message that stays until it is dismissed.
    pub fn report_error(&mut self, title: &str, detail: impl ToString) {
        self.show_prompt(Prompt::new(title, [detail.to_string()]));
    }

    pub fn show_prompt(&mut self, prompt: Prompt) {
        self.cancel_gesture();
        self.messages.prompts.push_back(prompt);
    }

    pub fn show_form(&mut self, form: FormKind) {
        self.cancel_gesture();
        self.messages.push_request(UiRequest::ShowForm(form));
    }
}
