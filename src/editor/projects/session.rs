//! Tracks the open project, and keeps its index updated with the open documents.
//!
//! The project is determined by the current tab. A map outside any project is checked alone, until a feature needs the
//! other maps; then its directory becomes the project.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use sha2::{Digest, Sha256};

use super::{WorldArrangement, index_marker::IndexMarker, panel};
use crate::{
    editor::{Editor, Prompt, UiRequest},
    formats::parent_directory,
    model::Map,
    project::{Config, Journal, LiveProject, ProjectSnapshot, World},
};

/// The settings key for the last project that the user opened explicitly.
const LAST_PROJECT_KEY: &str = "project";

pub struct ProjectSession {
    pub live_project: Arc<LiveProject>,
    pub snapshot: Arc<ProjectSnapshot>,
    /// Newer than the snapshot's config just after it is edited.
    pub config: Arc<Config>,
    pub journal: Journal,
    pub is_directory: bool,
    /// The state of each open document as last sent to the index.
    indexed_documents: BTreeMap<PathBuf, Arc<Map>>,
    /// Held until the first indexing is done.
    marker: Option<IndexMarker>,
}

/// The file in `directory` that holds state about `subject`.
pub fn get_state_file(directory: &Path, subject: &Path) -> PathBuf {
    let hash = Sha256::digest(subject.as_os_str().as_encoded_bytes());
    directory.join(hash[..16].iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

impl ProjectSession {
    fn contains_path(&self, path: &Path) -> bool {
        let is_under_root = if self.is_directory {
            path.starts_with(&self.config.root)
        } else {
            parent_directory(path) == self.config.root
        };
        is_under_root || self.config.contains(path) || self.snapshot.project.file_kind(path).is_some()
    }

    fn set_snapshot(&mut self, snapshot: Arc<ProjectSnapshot>) {
        if !Arc::ptr_eq(&snapshot.project.config, &self.snapshot.project.config) {
            // The snapshot may predate the latest config edit, which must not be reverted.
            self.config = Arc::new(snapshot.project.config.reload());
        }
        self.marker.take_if(|_| snapshot.is_complete);
        let old = std::mem::replace(&mut self.snapshot, snapshot);
        if Arc::strong_count(&old) == 1 {
            // Freeing a large index takes longer than a frame.
            std::thread::spawn(move || drop(old));
        }
    }
}

/// Opens a directory, project or world. Returns `false` for any other path.
pub fn open_project(editor: &mut Editor, path: &Path) -> bool {
    if path.extension().is_some_and(|extension| extension == World::EXTENSION) {
        if !editor.projects.session.as_ref().is_some_and(|session| session.is_directory && session.contains_path(path))
        {
            open_project(editor, parent_directory(path));
        }
        // The world may lie outside the directories that the project file lists.
        if let Some(config) = editor.projects.config().filter(|config| !config.contains(path)) {
            let mut config = Config::clone(config);
            config.include(path);
            editor.start_project(config);
        }
        editor.projects.world_view = Some(WorldArrangement::World(path.to_owned()));
        return true;
    }
    if !Config::is_project(path) {
        return false;
    }
    editor.start_project(Config::find(path));
    if let Some(text) = path.to_str().filter(|_| !editor.is_sample(path)) {
        editor.settings.other.insert(LAST_PROJECT_KEY.into(), text.into());
        editor.settings.add_recent_file(path);
        editor.messages.push_request(UiRequest::ShowPanel(panel::FILES));
    }
    true
}

pub fn poll(editor: &mut Editor) {
    let current = editor.current_path().map(Path::to_owned);
    let has_path_changed = editor.projects.last_checked_path.as_ref() != Some(&current);
    // Choosing a tab leaves the world view.
    if has_path_changed && editor.projects.last_checked_tab != editor.documents.active_id() {
        editor.projects.world_view = None;
    }
    // Until the file has loaded, the index would read it a second time.
    if has_path_changed && (editor.documents.active_id().is_none() || editor.document().is_some()) {
        let is_first_check = editor.projects.last_checked_path.replace(current.clone()).is_none();
        editor.select_project_for_file(current.as_deref(), is_first_check);
    }
    editor.projects.last_checked_tab = editor.documents.active_id();
    editor.update_index();
    if let Some(session) = &mut editor.projects.session {
        session.set_snapshot(session.live_project.snapshot());
    }
}

impl Editor {
    fn start_project(&mut self, config: Config) {
        let journal = Journal::new(&self.directories.data.join("journals"), &config.root);
        match journal.recover() {
            Ok(None) => {}
            Ok(Some(label)) => self.report_error(
                "A change was rolled back",
                format!("\"{label}\" was cut short, so its files are again as they were before it."),
            ),
            Err(error) => self.report_error("A change that was cut short could not be rolled back", error),
        }
        let (sender, is_directory) =
            (self.jobs.sender(), config.directories.iter().any(|directory| directory.is_dir()));
        self.projects.session = None;
        let marker = is_directory.then(|| IndexMarker::create(&self.directories.data, &config.root)).flatten();
        let loaded = self.documents.iter().filter(|document| document.is_loaded());
        let open_documents = loaded.filter_map(|document| {
            Some((document.path.clone().filter(|path| config.contains(path))?, document.content().ok()?))
        });
        let live_project =
            Arc::new(LiveProject::start(config.clone(), open_documents.collect(), move || sender.send(|_| {})));
        let (snapshot, config) = (live_project.snapshot(), Arc::new(config));
        self.projects.session = Some(ProjectSession {
            live_project,
            snapshot,
            config,
            journal,
            is_directory,
            indexed_documents: BTreeMap::new(),
            marker,
        });
        self.projects.last_checked_path = Some(self.current_path().map(Path::to_owned));
        self.projects.world_view = None;
    }

    fn select_project_for_file(&mut self, file: Option<&Path>, is_first_check: bool) {
        let last_project = self.settings.other.get(LAST_PROJECT_KEY).and_then(|path| path.as_str()).map(Path::new);
        let last_project = last_project.filter(|path| path.exists()).map(Config::find);
        let selected_config = match file {
            None => last_project.filter(|_| is_first_check),
            Some(file) if self.projects.session.as_ref().is_some_and(|session| session.contains_path(file)) => None,
            Some(file) => last_project.filter(|config| config.contains(file)).or_else(|| {
                (Config::find_root(file).is_some() || !self.projects.has_directory()).then(|| Config::find(file))
            }),
        };
        match selected_config {
            Some(config) if IndexMarker::is_orphaned(&self.directories.data, &config.root) => {
                self.prompt_before_indexing(config)
            }
            Some(config) => self.start_project(config),
            None => {}
        }
    }

    fn prompt_before_indexing(&mut self, config: Config) {
        if !self.projects.prompted_roots.contains(&config.root) {
            self.projects.prompted_roots.push(config.root.clone());
            let reason = format!(
                "Tilewright stopped while it was reading {}. One of its files may be the cause.",
                config.root.display()
            );
            let prompt = Prompt::new("Open the project again?", [reason]);
            self.show_prompt(prompt.with_destructive_action("Open Project", |editor| editor.start_project(config)));
        }
    }

    /// Ensures that the current map's directory is indexed. Warns and returns `false` if there is no such directory.
    pub fn require_project(&mut self) -> bool {
        let (file, session) = (self.current_path(), self.projects.session.as_ref());
        if session.is_some_and(|session| session.is_directory && file.is_none_or(|file| session.contains_path(file))) {
            return true;
        }
        match file.map(|file| Config::find(parent_directory(file))) {
            Some(config) => self.start_project(config),
            None => self.warn("Save this map first, or open a folder with Project > Open Folder."),
        }
        self.projects.has_directory()
    }

    pub(super) fn close_project(&mut self) {
        self.settings.other.remove(LAST_PROJECT_KEY);
        (self.projects.session, self.projects.world_view, self.projects.walk) = (None, None, None);
    }

    fn update_index(&mut self) {
        let Some(session) = &mut self.projects.session else { return };
        let loaded = self.documents.iter().filter(|document| document.is_loaded());
        let open_documents: Vec<_> = loaded
            .filter_map(|document| Some((document.path.as_ref().filter(|path| session.contains_path(path))?, document)))
            .collect();
        let is_indexed = |(path, document): &(&PathBuf, &crate::editor::Document)| {
            session
                .indexed_documents
                .get(*path)
                .is_some_and(|indexed_map| Arc::ptr_eq(indexed_map, document.file_map()))
        };
        if open_documents.len() != session.indexed_documents.len() || !open_documents.iter().all(is_indexed) {
            session.indexed_documents = open_documents
                .iter()
                .map(|(path, document)| (PathBuf::clone(path), Arc::clone(document.file_map())))
                .collect();
            session.live_project.set_open_documents(
                open_documents
                    .iter()
                    .filter_map(|(path, document)| Some((PathBuf::clone(path), document.content().ok()?)))
                    .collect(),
            );
        }
    }

    /// Once the index has every edit made so far, runs `work` on another thread and then `on_complete`.
    pub fn with_project_snapshot<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Arc<ProjectSnapshot>) -> T + Send + 'static,
        on_complete: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        self.update_index();
        if let Some(live_project) = self.projects.session.as_ref().map(|session| Arc::clone(&session.live_project)) {
            self.jobs.spawn(
                "Reading the project",
                move || work(&live_project.wait_until_idle()),
                |editor, result| {
                    poll(editor);
                    on_complete(editor, result);
                },
            );
        }
    }
}
