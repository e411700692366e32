//! Edits world files, and switches between the maps of a world.

use std::path::Path;

use super::WorldArrangement;
use crate::{
    editor::{Editor, View},
    model::WorldDelta,
    project::{World, WorldMap},
};

impl Editor {
    /// Writes the world immediately, as an undoable change.
    pub fn edit_world(&mut self, label: &str, path: &Path, edit: impl FnOnce(&mut World)) {
        self.plan_change(label, |_, plan| Ok(plan.edit_world(path, edit)?));
    }

    /// Saves an arrangement as a new world in the project file's directory, and shows it.
    pub fn save_new_world(&mut self, maps: &[WorldMap]) {
        let Some(project_file) = self.projects.config().map(|config| config.project_file.path()) else { return };
        let stem = project_file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let suffixes = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
        let mut names = suffixes.map(|suffix| format!("{stem}{suffix}.{}", World::EXTENSION));
        let Some(name) = names.find(|name| !project_file.with_file_name(name).exists()) else { return };
        let path = project_file.with_file_name(&name);
        self.position_maps("Save as World", &path, maps);
        if path.exists() {
            self.notify(format!("The arrangement is now kept in {name}"));
            self.projects.world_view = Some(WorldArrangement::World(path));
        }
    }

    /// Opens a neighbour whose origin lies at `offset`, so that nothing moves on the screen.
    pub fn switch_to_neighbour(&mut self, neighbour: &Path, offset: WorldDelta) {
        let Some(view) = self.document().map(|document| document.view) else { return };
        self.open_and_activate(neighbour, move |editor, id| {
            if let Some(document) = id.and_then(|id| editor.documents.find_mut(id)) {
                document.view = View { center: view.center - offset, ..view };
            }
        });
    }
}
