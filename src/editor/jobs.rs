//! Background jobs, whose completion callbacks run on the UI thread.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    time::Instant,
};

use super::Editor;

pub type Waker = Arc<dyn Fn() + Send + Sync>;
type JobCallback = Box<dyn FnOnce(&mut Editor) + Send>;

/// Lets any thread queue a callback that runs on the editor.
#[derive(Clone)]
pub struct EditorSender {
    callbacks: mpsc::Sender<JobCallback>,
    waker: Waker,
}

impl EditorSender {
    pub fn send(&self, callback: impl FnOnce(&mut Editor) + Send + 'static) {
        if self.callbacks.send(Box::new(callback)).is_ok() {
            (self.waker)();
        }
    }
}

pub struct Jobs {
    sender: EditorSender,
    callbacks: mpsc::Receiver<JobCallback>,
    running: Vec<Job>,
}

/// Set when the user cancels a job. The job checks it where stopping is safe.
#[derive(Clone, Default)]
pub struct CancellationToken(Arc<AtomicBool>);

impl CancellationToken {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub struct Job {
    pub label: String,
    pub started_at: Instant,
    pub is_cancellable: bool,
    pub cancellation_token: CancellationToken,
}

impl Jobs {
    pub(super) fn new(waker: Waker) -> Self {
        let (sender, callbacks) = mpsc::channel();
        Self { sender: EditorSender { callbacks: sender, waker }, callbacks, running: Vec::new() }
    }

    pub fn sender(&self) -> EditorSender {
        self.sender.clone()
    }

    /// Runs `work` on a thread, then `on_complete` on the editor. The status bar shows `label`, unless it is empty.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        label: impl Into<String>,
        work: impl FnOnce() -> T + Send + 'static,
        on_complete: impl FnOnce(&mut Editor, T) + Send + 'static,
    ) {
        self.start_job(label.into(), false, |_| work(), on_complete);
    }

    /// Like `spawn`, with a Cancel button in the status bar.
    pub fn spawn_cancellable<T: Send + 'static>(
        &mut self,
        label: impl Into<String>,
        work: impl FnOnce(&CancellationToken) -> T + Send + 'static,
        on_complete: impl FnOnce(&mut Editor, T) + Send + 'static,
    ) {
        self.start_job(label.into(), true, work, on_complete);
    }

    fn start_job<T: Send + 'static>(
        &mut self,
        label: String,
        is_cancellable: bool,
        work: impl FnOnce(&CancellationToken) -> T + Send + 'static,
        on_complete: impl FnOnce(&mut Editor, T) + Send + 'static,
    ) {
        let (sender, cancellation_token) = (self.sender(), CancellationToken::default());
        self.running.push(Job {
            label: label.clone(),
            started_at: Instant::now(),
            is_cancellable,
            cancellation_token: cancellation_token.clone(),
        });
        std::thread::spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&cancellation_token)));
            sender.send(move |editor| {
                editor.jobs.running.retain(|job| !Arc::ptr_eq(&job.cancellation_token.0, &cancellation_token.0));
                match result {
                    Ok(result) => on_complete(editor, result),
                    Err(_) => {
                        editor.documents.iter_mut().for_each(|document| document.is_saving = false);
                        editor.report_error(
                            "Something went wrong",
                            format!("A fault in Tilewright stopped this job: {label}. Your open work is unchanged."),
                        );
                    }
                }
            });
        });
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// The job that the status bar shows.
    pub fn displayed_job(&self) -> Option<&Job> {
        self.running.iter().find(|job| !job.label.is_empty() && !job.cancellation_token.is_cancelled())
    }

    pub(super) fn try_receive_callback(&self) -> Option<JobCallback> {
        self.callbacks.try_recv().ok()
    }

    pub(super) fn wait_for_callback(&self) -> Option<JobCallback> {
        self.callbacks.recv().ok()
    }
}
