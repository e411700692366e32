//! State that formats keep between the writes of one document.

use std::{
    any::Any,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use crate::threads::{Gate, GateGuard};

/// Timeout for `acquire_write_guard`: one blocked disk must not block both the save and the journal.
const MAX_WRITE_WAIT: Duration = Duration::from_secs(2);

/// Lets a write reuse what the previous write of the same document encoded.
#[derive(Default)]
pub struct EncodingCache {
    /// At most one value of each type.
    states: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    write_gate: Arc<Gate>,
}

impl EncodingCache {
    /// Makes a save and a journal write run sequentially, so that the second reuses what the first has encoded and only
    /// one output text is in memory.
    pub(crate) fn acquire_write_guard(&self) -> GateGuard {
        self.write_gate.wait(MAX_WRITE_WAIT);
        self.write_gate.acquire()
    }

    /// The cached value of type `T`, which is created on first use.
    pub(super) fn get_state<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
        states.iter().find_map(|state| Arc::clone(state).downcast().ok()).unwrap_or_else(|| {
            let state = Arc::new(T::default());
            states.push(state.clone());
            state
        })
    }
}
