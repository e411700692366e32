//! Low-priority background threads, and a gate that makes one task yield to another.

use std::{
    num::NonZero,
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::Duration,
};

use rayon::{ThreadPool, ThreadPoolBuilder};
use thread_priority::{ThreadPriority, ThreadPriorityValue};

/// On a scale of 0 to 99. Normal threads are at the midpoint.
const BACKGROUND_PRIORITY: u8 = 25;

#[derive(Clone, Copy)]
pub enum CoreUsage {
    /// For tasks that the user is waiting for.
    All,
    /// For tasks that run while the user edits. Even at a low priority, busy cores delay a frame.
    Half,
}

/// Best effort: on failure the thread keeps its normal priority.
fn lower_priority() {
    let Ok(priority) = ThreadPriorityValue::try_from(BACKGROUND_PRIORITY).map(ThreadPriority::Crossplatform) else {
        return;
    };
    #[cfg(not(target_os = "linux"))]
    let _ = priority.set_for_current();
    // A batch thread that wakes does not preempt the thread that woke it.
    #[cfg(target_os = "linux")]
    let _ = thread_priority::set_thread_priority_and_policy(
        thread_priority::thread_native_id(),
        priority,
        thread_priority::ThreadSchedulePolicy::Normal(thread_priority::NormalThreadSchedulePolicy::Batch),
    );
}

/// A low-priority pool with a separate queue, or `None` if its threads cannot be created.
pub fn create_background_pool(core_usage: CoreUsage) -> Option<ThreadPool> {
    let core_count = std::thread::available_parallelism().map_or(1, NonZero::get);
    let thread_count = match core_usage {
        CoreUsage::All => core_count,
        CoreUsage::Half => core_count.div_ceil(2),
    };
    ThreadPoolBuilder::new().num_threads(thread_count).start_handler(|_| lower_priority()).build().ok()
}

/// Runs `task` in a low-priority pool, which its parallel iterators also use.
pub fn spawn_in_background(core_usage: CoreUsage, task: impl FnOnce() + Send + 'static) {
    std::thread::spawn(move || match create_background_pool(core_usage) {
        Some(pool) => pool.install(task),
        None => task(),
    });
}

/// Blocks `wait` while any `GateGuard` exists, up to a timeout.
#[derive(Default)]
pub struct Gate {
    guard_count: Mutex<usize>,
    released: Condvar,
}

pub struct GateGuard(Arc<Gate>);

impl Gate {
    pub fn acquire(self: &Arc<Self>) -> GateGuard {
        *self.guard_count.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        GateGuard(Arc::clone(self))
    }

    pub fn wait(&self, timeout: Duration) {
        let guard_count = self.guard_count.lock().unwrap_or_else(PoisonError::into_inner);
        drop(self.released.wait_timeout_while(guard_count, timeout, |guard_count| *guard_count > 0));
    }
}

impl Drop for GateGuard {
    fn drop(&mut self) {
        *self.0.guard_count.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        self.0.released.notify_all();
    }
}
