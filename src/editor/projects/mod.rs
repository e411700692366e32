//! Projects, which are directories of maps: their types, links, checks and renames.

mod changes;
mod commands;
mod custom_commands;
mod index_marker;
mod linking;
mod navigation;
mod project_history;
mod remapping;
mod session;
mod templates;
mod walking;
mod world_positions;
mod worlds;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use commands::COMMANDS;
pub use custom_commands::CommandRun;
pub use linking::{LinkTarget, LinkableObject};
pub(super) use navigation::follow_exit;
pub(super) use project_history::{next_change_label, step_history};
pub(super) use session::open_project;
pub use templates::TEMPLATE;
pub use walking::WalkSession;
pub(super) use world_positions::handle_event;

use super::Editor;
use crate::{
    model::Color,
    project::{
        Class, Config, ObjectLocation, Project, ProjectSnapshot, RenameTarget, Settings, TileQuery, Transaction, Types,
    },
};

/// The IDs of the panels, for `UiRequest::ShowPanel`.
pub mod panel {
    pub const FILES: &str = "Files";
    pub const PROBLEMS: &str = "Problems";
    pub const FIND: &str = "Find";
    pub const TEMPLATES: &str = "Templates";
    pub const OUTPUT: &str = "Output";
}

/// A dialog that the UI is requested to show.
pub enum ProjectDialog {
    /// Previews a change and asks for confirmation.
    Preview(Box<Transaction>),
    QuickOpen,
    /// Chooses where an exit of this map leads.
    Link(PathBuf, ObjectLocation),
    Rename(RenameTarget),
    /// With the class or enum to select initially.
    Types(Option<crate::project::TypeId>),
    Settings,
    Commands,
}

/// Which arrangement of maps the world view shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WorldArrangement {
    World(PathBuf),
    ByLinks,
}

#[derive(Default)]
pub struct ProjectsState {
    pub dialog: Option<ProjectDialog>,
    /// Shown instead of the canvas.
    pub world_view: Option<WorldArrangement>,
    pub walk: Option<WalkSession>,
    /// The last custom command that was started.
    pub command_run: Option<CommandRun>,
    /// Asks the Find panel to start a search: for this tile, else for text.
    pub search: Option<Option<TileQuery>>,
    session: Option<session::ProjectSession>,
    /// The file whose project was last searched for; `None` before the first search.
    last_checked_path: Option<Option<PathBuf>>,
    last_checked_tab: Option<super::DocumentId>,
    /// The roots of the projects whose last indexing did not finish, and that the user has been asked about.
    prompted_roots: Vec<PathBuf>,
    saved_bounds: Vec<world_positions::SavedBounds>,
    history: project_history::ProjectHistory,
    /// To be shown once its file has loaded.
    pending_reveal: Option<navigation::RevealRequest>,
    /// To be run once everything is saved.
    pending_command: Option<crate::project::CustomCommand>,
}

impl ProjectsState {
    /// May lag behind edits. `Editor::with_project_snapshot` waits for them.
    pub fn snapshot(&self) -> Option<&Arc<ProjectSnapshot>> {
        self.session.as_ref().map(|session| &session.snapshot)
    }

    pub fn project(&self) -> Option<&Project> {
        self.snapshot().map(|snapshot| &snapshot.project)
    }

    pub fn config(&self) -> Option<&Arc<Config>> {
        self.session.as_ref().map(|session| &session.config)
    }

    /// Empty when there is no project.
    pub fn types(&self) -> Arc<Types> {
        self.config().map(|config| Arc::clone(&config.types)).unwrap_or_default()
    }

    pub fn settings(&self) -> Settings {
        self.config().map(|config| config.settings().clone()).unwrap_or_default()
    }

    pub fn is_open(&self) -> bool {
        self.has_directory()
    }

    /// The colours that classes give their objects.
    pub fn class_colors(&self) -> Arc<BTreeMap<String, Color>> {
        let types = self.types();
        let colored = types.object_classes().filter(|class| class.color != Class::DEFAULT_COLOR);
        Arc::new(colored.map(|class| (class.name.clone(), class.color)).collect())
    }

    /// Blocks until the index has processed all pending updates. The next `poll` applies the result.
    pub fn wait_for_index(&self) {
        self.session.iter().for_each(|session| drop(session.live_project.wait_until_idle()));
    }

    /// The number of files indexed so far; `None` unless a directory is being indexed.
    pub fn indexing_progress(&self) -> Option<u64> {
        let session = self.session.as_ref().filter(|session| session.is_directory && !session.snapshot.is_complete)?;
        Some(session.live_project.progress.files_read())
    }

    /// Whether a whole directory is indexed, and not just the open files.
    pub fn has_directory(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.is_directory)
    }
}

impl Editor {
    /// The first of the tiles selected in the palette.
    pub fn selected_tile_name(&self) -> Option<TileQuery> {
        let (document, mut tileset) = (self.document()?, self.current_tileset()?.clone());
        if document.kind == crate::formats::ContentKind::Tileset {
            tileset.file = document.path.as_deref().map(crate::model::FileRef::from_path);
        }
        Some(TileQuery { tileset, id: *document.selection.tiles.first()? })
    }

    /// The current document's file.
    pub fn current_path(&self) -> Option<&Path> {
        self.documents.find(self.documents.active_id()?)?.path.as_deref()
    }
}

/// Runs before each frame.
pub(super) fn poll(editor: &mut Editor) {
    session::poll(editor);
    world_positions::poll(editor);
    navigation::poll(editor);
    walking::poll(editor);
    custom_commands::poll(editor);
}
