//! Walk mode: a marker that moves through the maps as a player would.

use std::sync::Arc;

use crate::{
    editor::{DocumentId, Editor},
    model::{WorldDelta, WorldPos},
    project::{Config, Link, ResolvedArrival, StepResult, Walker, list_spawns},
};

pub struct WalkSession {
    pub document: DocumentId,
    pub walker: Walker,
    config: Arc<Config>,
    /// The walker has entered an exit, and its destination is being resolved.
    is_in_transit: bool,
}

/// Ends the walk when the tab changes, and recomputes the walls when the map or config has changed.
pub fn poll(editor: &mut Editor) {
    let Some(walk) = &editor.projects.walk else { return };
    let current =
        editor.document().filter(|document| document.id == walk.document && editor.projects.world_view.is_none());
    match current.map(|document| document.map()).zip(editor.projects.config()) {
        None => editor.projects.walk = None,
        Some((map, config)) if Arc::ptr_eq(map, walk.walker.map()) && Arc::ptr_eq(config, &walk.config) => {}
        Some(_) => editor.move_walker_to(walk.walker.position()),
    }
}

impl Editor {
    pub fn move_walker_to(&mut self, position: WorldPos) {
        self.projects.walk = self.document().zip(self.projects.config()).map(|(document, config)| WalkSession {
            document: document.id,
            walker: Walker::new(config, document.map(), position),
            config: Arc::clone(config),
            is_in_transit: false,
        });
    }

    /// The first spawn, else the center of the view.
    fn default_start_position(&self) -> Option<WorldPos> {
        let (document, config) = (self.document()?, self.projects.config()?);
        let spawn = list_spawns(config, document.map()).into_iter().find(|spawn| spawn.is_declared);
        Some(spawn.map_or(document.view.center, |spawn| spawn.position))
    }

    /// Starts from the selected spawn, else from under the pointer.
    pub fn toggle_walk(&mut self) {
        if self.projects.walk.take().is_some() || (self.projects.config().is_none() && !self.require_project()) {
            return;
        }
        let is_on_map =
            |position: &WorldPos| self.document().is_some_and(|document| document.bounds().contains(*position));
        let selected = self.selected_linkable_object().and_then(|linkable| linkable.spawn).map(|spawn| spawn.position);
        if let Some(position) =
            selected.or(self.toolbox.pointer.filter(is_on_map)).or_else(|| self.default_start_position())
        {
            self.cancel_gesture();
            self.projects.world_view = None;
            self.move_walker_to(position);
            self.keep_walker_in_view();
        }
    }

    fn keep_walker_in_view(&mut self) {
        let position = self.projects.walk.as_ref().map(|walk| walk.walker.position());
        if let Some((position, document)) = position.zip(self.documents.active_mut()) {
            let in_view = document.view.visible_rect();
            // Do not scroll a map that fits in the view.
            let margin = if in_view.contains_box(&document.bounds()) { 0.0 } else { 0.25 };
            let dead_zone = in_view.inflate(-in_view.width() * margin, -in_view.height() * margin);
            document.view.center += position - position.clamp(dead_zone.min, dead_zone.max);
        }
    }

    /// Moves the walker one cell towards `direction` on the screen.
    pub fn step_walker(&mut self, direction: WorldDelta) {
        let file = self.current_path().map(std::path::Path::to_owned);
        let Some(walk) = self.projects.walk.as_mut().filter(|walk| !walk.is_in_transit) else { return };
        match (walk.walker.step(direction), file) {
            (StepResult::Moved, _) => self.keep_walker_in_view(),
            (StepResult::Entered(exit), Some(file)) => {
                walk.is_in_transit = true;
                self.with_project_snapshot(
                    move |snapshot| snapshot.project.links.find_by_exit(&file, exit.location).cloned(),
                    Self::enter_exit,
                );
            }
            _ => {}
        }
    }

    fn enter_exit(&mut self, link: Option<Link>) {
        let Some(walk) = &mut self.projects.walk else { return };
        walk.is_in_transit = false;
        let Some(link) = link else {
            return self.warn("This map is not part of the open project, so its exits lead nowhere.");
        };
        let Some(file) = link.map.as_ref().filter(|_| link.resolved_arrival != ResolvedArrival::Missing) else {
            return self.warn(format!("The {} is broken. See the Problems panel.", link.exit.label));
        };
        self.projects.walk.iter_mut().for_each(|walk| walk.is_in_transit = true);
        let (arrival, destination_path) = (link.resolved_arrival.position(), file.clone());
        self.open_and_activate(file, move |editor, id| {
            let Some(walk) = &mut editor.projects.walk else { return };
            walk.is_in_transit = false;
            if let Some(position) = id.and_then(|_| arrival.or_else(|| editor.default_start_position())) {
                editor.move_walker_to(position);
                editor.reveal_point(&destination_path, position);
            }
        });
    }
}
