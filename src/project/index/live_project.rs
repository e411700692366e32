//! Keeps a project indexed and checked on another thread, as files and open documents change.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, mpsc},
    time::{Duration, Instant, SystemTime},
};

use super::{
    directory_walk::is_under_roots,
    file_kind::is_candidate,
    watcher::{EventHandler, ProjectWatcher, take_descendants},
};
use crate::{
    formats::Content,
    project::{CompletionIndex, Config, IndexProgress, LinkSuggestion, Problem, Project, check_project, infer_links},
    threads::{CoreUsage, spawn_in_background},
};

/// A burst of changes, such as a stroke or a checkout, is processed once no message has arrived for this long.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(120);
/// The maximum time that debouncing delays a change on disk.
const MAX_DELAY: Duration = Duration::from_millis(400);

/// A project at one moment, with the data derived from it.
pub struct ProjectSnapshot {
    pub project: Project,
    pub problems: Vec<Problem>,
    pub suggestions: Vec<LinkSuggestion>,
    pub completions: CompletionIndex,
    /// False until the first indexing is done.
    pub is_complete: bool,
    /// The reason why changes on disk may be detected late.
    pub watch_error: Option<String>,
}

enum Message {
    PathsChanged(Vec<PathBuf>),
    /// The watcher has dropped events, because of an overflow or of this error.
    Rescan(Option<String>),
    SetOpenDocuments(BTreeMap<PathBuf, Content>),
    Flush(mpsc::Sender<()>),
    Stop,
}

pub struct LiveProject {
    sender: mpsc::Sender<Message>,
    latest_snapshot: Arc<Mutex<Arc<ProjectSnapshot>>>,
    /// The progress of the first indexing.
    pub progress: Arc<IndexProgress>,
}

impl LiveProject {
    /// Does not block. `on_change` is called, from the background thread, whenever there is a new snapshot.
    pub fn start(
        config: Config,
        open_documents: BTreeMap<PathBuf, Content>,
        on_change: impl Fn() + Send + 'static,
    ) -> Self {
        let (sender, receiver) = mpsc::channel();
        let latest_snapshot = Arc::new(Mutex::new(Arc::new(ProjectSnapshot {
            project: Project::unindexed(config.clone()),
            problems: Vec::new(),
            suggestions: Vec::new(),
            completions: CompletionIndex::default(),
            is_complete: false,
            watch_error: None,
        })));
        let (shared, event_sender) = (Arc::clone(&latest_snapshot), sender.clone());
        let publish = move |snapshot| {
            let old =
                std::mem::replace(&mut *shared.lock().unwrap_or_else(PoisonError::into_inner), Arc::new(snapshot));
            drop(old);
            on_change();
        };
        let progress = Arc::<IndexProgress>::default();
        let worker_progress = Arc::clone(&progress);
        let work = move || run_indexer(config, open_documents, &worker_progress, &receiver, &event_sender, publish);
        // A separate thread pool, so that rendering never queues behind indexing.
        spawn_in_background(CoreUsage::All, work);
        Self { sender, latest_snapshot, progress }
    }

    pub fn snapshot(&self) -> Arc<ProjectSnapshot> {
        Arc::clone(&self.latest_snapshot.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn send(&self, message: Message) {
        // The thread ends only when this is dropped.
        let _ = self.sender.send(message);
    }

    pub fn set_open_documents(&self, open_documents: BTreeMap<PathBuf, Content>) {
        self.send(Message::SetOpenDocuments(open_documents));
    }

    /// For files that the editor wrote, which should not wait for the watcher.
    pub fn refresh(&self, paths: Vec<PathBuf>) {
        self.send(Message::PathsChanged(paths));
    }

    /// Waits for a snapshot that reflects every message sent so far.
    pub fn wait_until_idle(&self) -> Arc<ProjectSnapshot> {
        let (flush_sender, flush_receiver) = mpsc::channel();
        self.send(Message::Flush(flush_sender));
        let _ = flush_receiver.recv();
        self.snapshot()
    }
}

impl Drop for LiveProject {
    fn drop(&mut self) {
        self.progress.cancel();
        self.send(Message::Stop);
    }
}

fn create_event_handler(sender: mpsc::Sender<Message>) -> EventHandler {
    Arc::new(move |event| {
        let _ = match event {
            Ok(event) if event.need_rescan() => sender.send(Message::Rescan(None)),
            Ok(event) if event.kind.is_access() => Ok(()),
            Ok(event) => sender.send(Message::PathsChanged(event.paths)),
            Err(error) => sender.send(Message::Rescan(Some(error.to_string()))),
        };
    })
}

/// The messages that are handled together.
#[derive(Default)]
struct Batch {
    changed_paths: BTreeSet<PathBuf>,
    needs_rescan: bool,
    watch_error: Option<String>,
    open_documents: Option<BTreeMap<PathBuf, Content>>,
    flush_sender: Option<mpsc::Sender<()>>,
}

struct Indexer {
    project: Project,
    watcher: ProjectWatcher,
    dependencies: BTreeSet<PathBuf>,
}

impl Indexer {
    /// Directories are watched before they are read, so that no change falls between the two.
    fn start(
        config: Config,
        open_documents: BTreeMap<PathBuf, Content>,
        handler: &EventHandler,
        progress: &IndexProgress,
    ) -> Self {
        let (mut watcher, read_time) = (ProjectWatcher::new(Arc::clone(handler)), SystemTime::now());
        watcher.watch_trees(&config.directories, &config.directories, || progress.is_active());
        watcher.watch_dependencies(&config, &config.source_files().collect(), read_time);
        let project = Project::index_with_progress(config.reload(), open_documents, progress);
        let mut indexer = Self { project, watcher, dependencies: BTreeSet::new() };
        let roots = indexer.project.config.directories.clone();
        if roots != config.directories {
            indexer.refresh(&roots);
        }
        indexer.watch_dependencies(read_time);
        indexer
    }

    /// `read_time` is when the index began to read the files that it has just read.
    fn watch_dependencies(&mut self, mut read_time: SystemTime) {
        loop {
            self.dependencies = self.project.list_dependencies();
            let missed = self.watcher.watch_dependencies(&self.project.config, &self.dependencies, read_time);
            if missed.is_empty() {
                return;
            }
            read_time = SystemTime::now();
            self.refresh(&missed);
        }
    }

    fn refresh(&mut self, paths: &[PathBuf]) {
        let roots = self.project.config.directories.clone();
        self.watcher.watch_trees(&roots, paths, || true);
        self.project.refresh(paths);
        let new_roots = self.project.config.directories.clone();
        if new_roots != roots {
            self.refresh(&new_roots);
        }
    }

    /// False for a log, a build product or any other file that does not affect the project.
    fn is_relevant(&self, path: &Path) -> bool {
        let config = &self.project.config;
        take_descendants(self.dependencies.range(path.to_owned()..), path).next().is_some()
            || config.is_config_file(path)
            || (is_under_roots(&config.directories, path) && (is_candidate(path) || !path.is_file()))
    }

    /// `None` when the project is closed.
    fn receive_batch(&self, receiver: &mpsc::Receiver<Message>) -> Option<Batch> {
        let (mut batch, mut debounce_end, mut deadline) = (Batch::default(), None::<Instant>, None::<Instant>);
        loop {
            let message = match debounce_end.into_iter().chain(deadline).min() {
                None => receiver.recv().ok()?,
                Some(end) => {
                    match end.checked_duration_since(Instant::now()).map(|timeout| receiver.recv_timeout(timeout)) {
                        Some(Ok(message)) => message,
                        _ => return Some(batch),
                    }
                }
            };
            match message {
                Message::PathsChanged(paths) => {
                    let mut paths = self.watcher.expand_aliases(&paths);
                    paths.retain(|path| self.is_relevant(path));
                    if paths.is_empty() {
                        continue;
                    }
                    batch.changed_paths.extend(paths);
                }
                Message::Rescan(error) => (batch.needs_rescan, batch.watch_error) = (true, error.or(batch.watch_error)),
                Message::SetOpenDocuments(documents) => batch.open_documents = Some(documents),
                Message::Flush(flush_sender) => return Some(Batch { flush_sender: Some(flush_sender), ..batch }),
                Message::Stop => return None,
            }
            debounce_end = Some(Instant::now() + DEBOUNCE_INTERVAL);
            if batch.needs_rescan || !batch.changed_paths.is_empty() {
                deadline.get_or_insert_with(|| Instant::now() + MAX_DELAY);
            }
        }
    }

    fn build_snapshot(&self, watch_error: Option<String>) -> ProjectSnapshot {
        ProjectSnapshot {
            problems: check_project(&self.project),
            suggestions: infer_links(&self.project),
            completions: CompletionIndex::new(&self.project),
            project: self.project.clone(),
            is_complete: true,
            watch_error: self.watcher.find_error().or(watch_error),
        }
    }
}

fn run_indexer(
    config: Config,
    open_documents: BTreeMap<PathBuf, Content>,
    progress: &IndexProgress,
    receiver: &mpsc::Receiver<Message>,
    event_sender: &mpsc::Sender<Message>,
    publish: impl Fn(ProjectSnapshot),
) {
    let handler = create_event_handler(event_sender.clone());
    let mut indexer = Indexer::start(config, open_documents, &handler, progress);
    publish(indexer.build_snapshot(None));
    let mut watch_error = None;
    while let Some(batch) = indexer.receive_batch(receiver) {
        let (changed_paths, read_time) = (Vec::from_iter(batch.changed_paths), SystemTime::now());
        if batch.needs_rescan {
            let open_documents = batch.open_documents.unwrap_or_else(|| indexer.project.open_documents().clone());
            indexer = Indexer::start(Config::clone(&indexer.project.config), open_documents, &handler, progress);
            watch_error = batch.watch_error;
            publish(indexer.build_snapshot(watch_error.clone()));
        } else if batch.open_documents.is_some() || !changed_paths.is_empty() {
            if let Some(documents) = batch.open_documents {
                indexer.project.set_open_documents(documents);
            }
            if !changed_paths.is_empty() {
                indexer.watcher.unwatch(&changed_paths);
                indexer.refresh(&changed_paths);
                watch_error = None;
            }
            indexer.watch_dependencies(read_time);
            publish(indexer.build_snapshot(watch_error.clone()));
        }
        if let Some(flush_sender) = batch.flush_sender {
            let _ = flush_sender.send(());
        }
    }
}
