//! The editor's state and behaviour: open documents, history, tools and commands. No egui.

mod brush;
mod clipboard;
mod collision_session;
pub mod commands;
mod document;
mod document_store;
mod editing;
mod events;
pub mod files;
mod history;
mod jobs;
mod messages;
pub mod projects;
mod registry_error;
pub mod rules;
mod selection_state;
mod settings;
pub mod sprites;
mod stamps;
pub mod tools;
mod view;

use std::sync::Arc;

pub use brush::{Brush, SelectMode};
pub use clipboard::{parse_properties, serialize_properties};
pub use document::{DiskState, Document, DocumentId};
pub use document_store::DocumentStore;
pub use editing::{EditError, UndoMode};
pub use events::EditorEvent;
pub use history::GestureId;
pub use jobs::{CancellationToken, Jobs, Waker};
pub use messages::{FormKind, MessageQueue, Notification, Prompt, PromptAction, UiRequest};
pub use registry_error::RegistryError;
pub use selection_state::{InspectorTarget, SelectionState};
pub use settings::{AppDirectories, Preferences, Settings, Snap, Theme};
pub use stamps::{Prefab, StampLibrary};
pub use view::{View, Zoom};

use crate::{formats::FormatRegistry, images::ImageStore, model::Map};
use commands::CommandRegistry;
use events::EventQueue;
use files::{FilePicker, FileWatcher, RecoveryJournal};
use tools::{ToolRegistry, Toolbox};

pub struct Editor {
    pub documents: DocumentStore,
    pub messages: MessageQueue,
    pub commands: CommandRegistry,
    pub toolbox: Toolbox,
    pub brush: Brush,
    pub stamp_library: StampLibrary,
    pub settings: Settings,
    pub images: Arc<ImageStore>,
    /// The formats for Open, Save As, Export and the file dialogs.
    pub formats: FormatRegistry,
    pub jobs: Jobs,
    pub directories: AppDirectories,
    pub projects: projects::ProjectsState,
    pub rules: rules::RulesState,
    pub sprites: sprites::SpritesState,
    file_picker: Arc<dyn FilePicker>,
    tools: ToolRegistry,
    events: EventQueue,
    watcher: FileWatcher,
    recovery: RecoveryJournal,
    closed_paths: Vec<std::path::PathBuf>,
}

impl Editor {
    /// Restores the tabs of earlier runs. `waker` is called whenever `poll` has work to do.
    pub fn new(directories: AppDirectories, file_picker: Arc<dyn FilePicker>, waker: Waker) -> Self {
        let jobs = Jobs::new(waker);
        let (settings, load_error) = Settings::load(&directories);
        let mut editor = Self {
            documents: DocumentStore::new(),
            messages: MessageQueue::default(),
            commands: CommandRegistry::with_builtins(),
            toolbox: Toolbox::default(),
            brush: Brush::default(),
            stamp_library: StampLibrary::default(),
            settings,
            images: Arc::default(),
            formats: FormatRegistry::default(),
            projects: projects::ProjectsState::default(),
            rules: rules::RulesState::default(),
            sprites: sprites::SpritesState::default(),
            file_picker,
            tools: ToolRegistry::with_builtins(),
            events: EventQueue::default(),
            watcher: FileWatcher::new(jobs.sender()),
            recovery: RecoveryJournal::start(&directories, jobs.sender()),
            closed_paths: Vec::new(),
            jobs,
            directories,
        };
        if let Some(error) = load_error {
            editor.warn(error);
        }
        editor.subscribe(sprites::handle_event);
        editor.subscribe(projects::handle_event);
        editor.restore_tabs();
        editor.load_stamp_library();
        editor
    }

    /// Runs the callbacks of finished background jobs and delivers events. Call it before each frame.
    pub fn poll(&mut self) {
        while let Some(callback) = self.jobs.try_receive_callback() {
            callback(self);
        }
        self.dispatch_events();
        self.update_crash_markers();
        self.load_current_document();
        projects::poll(self);
        rules::poll(self);
        sprites::poll(self);
        self.sync_tool_with_layer();
    }

    /// Delivers events, and queues changes for the recovery journal and the settings file. Call it after each frame.
    pub fn persist(&mut self) {
        self.dispatch_events();
        self.journal_tabs();
        self.save_settings();
    }

    /// Blocks until all pending saves and writes are on disk.
    pub fn shut_down(&mut self) {
        while self.documents.iter().any(|document| document.is_saving)
            && let Some(callback) = self.jobs.wait_for_callback()
        {
            callback(self);
        }
        self.persist();
        self.recovery.clear_crash_markers();
        if let Err(error) = self.recovery.flush() {
            eprintln!("warning: {error}");
        }
    }

    /// The current tab's document, once it has loaded.
    pub fn document(&self) -> Option<&Document> {
        self.documents.active()
    }

    /// The map that the canvas edits.
    pub fn map(&self) -> Option<&Arc<Map>> {
        self.document().map(Document::map)
    }

    pub fn selection(&self) -> Option<&SelectionState> {
        self.document().map(|document| &document.selection)
    }

    pub fn update_selection(&mut self, change: impl FnOnce(&Map, &mut SelectionState)) {
        if let Some(document) = self.documents.active_mut() {
            change(&Arc::clone(document.map()), &mut document.selection);
        }
    }

    pub fn activate_document(&mut self, id: DocumentId) {
        if self.documents.active_id() != Some(id) {
            self.cancel_gesture();
            self.documents.set_active_id(Some(id));
        }
    }
}
