//! Document lifecycle events, and their delivery to listeners.

use std::{collections::VecDeque, rc::Rc};

use super::{DocumentId, Editor};

/// A step in a document's lifecycle. The document may have closed by the time that the event is delivered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditorEvent {
    /// The document was loaded, created or recovered.
    Opened(DocumentId),
    /// An edit, undo, redo, reload or updated external reference changed the document.
    Changed(DocumentId),
    /// The document was written to its file. Exports do not count.
    Saved(DocumentId),
    /// The tab of a loaded document was closed.
    Closed(DocumentId),
}

type EventListener = Rc<dyn Fn(&mut Editor, EditorEvent)>;

#[derive(Default)]
pub(super) struct EventQueue {
    pending: VecDeque<EditorEvent>,
    listeners: Vec<EventListener>,
}

impl EventQueue {
    /// Queues `event`, unless it repeats the last queued event.
    pub(super) fn push(&mut self, event: EditorEvent) {
        if self.pending.back() != Some(&event) {
            self.pending.push_back(event);
        }
    }
}

impl Editor {
    /// Adds a listener that receives every event, in order, from `poll` or `persist`.
    pub fn subscribe(&mut self, listener: impl Fn(&mut Self, EditorEvent) + 'static) {
        self.events.listeners.push(Rc::new(listener));
    }

    /// Delivers the queued events, including those that the listeners cause.
    pub(super) fn dispatch_events(&mut self) {
        while let Some(event) = self.events.pending.pop_front() {
            for listener in self.events.listeners.clone() {
                listener(self, event);
            }
        }
    }
}
