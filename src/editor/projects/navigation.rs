//! Navigates to a location in the project: a problem, a search result, or an exit's destination.

use std::{path::PathBuf, sync::Arc};

use crate::{
    edit::{Region, objects},
    editor::{Editor, InspectorTarget},
    model::{ObjectKey, WorldPos, cells_spanning},
    project::{FilePart, Fix, Link, Location, ObjectLocation, Problem, ResolvedArrival},
};

pub struct RevealRequest {
    location: Location,
    /// The position to scroll to, if not that of the part itself.
    position: Option<WorldPos>,
}

/// Handles a double-click on `object`. Returns `false` if it is not an exit.
pub fn follow_exit(editor: &mut Editor, object: ObjectKey) -> bool {
    let Some(linkable) = editor.describe_linkable_object(object).filter(|linkable| linkable.rule.is_some()) else {
        return false;
    };
    if linkable.exit.as_ref().is_none_or(|exit| exit.is_unlinked()) {
        // A door that is only a destination is renamed, like any other object.
        let can_link = linkable.spawn.is_none();
        if can_link {
            editor.show_link_dialog(linkable.file, linkable.location);
        }
        return can_link;
    }
    editor.with_link(linkable.file, linkable.location, |editor, link| editor.follow_link(&link));
    true
}

pub fn poll(editor: &mut Editor) {
    let Some(RevealRequest { location, position }) = editor.projects.pending_reveal.take() else { return };
    if editor.current_path() != Some(&location.file) {
        return;
    }
    let Some(document) = editor
        .documents
        .active_mut()
        .filter(|document| document.view.is_initialized || document.kind != crate::formats::ContentKind::Map)
    else {
        // Centring must wait until the canvas has initialized the view, which takes another frame.
        editor.projects.pending_reveal = Some(RevealRequest { location, position });
        return editor.document().into_iter().for_each(|_| editor.jobs.sender().send(|_| {}));
    };
    document.close_collision_session();
    let (map, selection) = (Arc::clone(document.map()), &mut document.selection);
    let layer = |index| map.all_layers().nth(index).map(|layer| layer.key);
    let mut target = position;
    match location.part {
        FilePart::File | FilePart::Line(_) => {
            selection.inspector_target =
                if position.is_some() { selection.inspector_target } else { InspectorTarget::Map }
        }
        FilePart::Layer(index) => selection.select_layers(layer(index)),
        FilePart::Cell(index, cell) => {
            selection.select_layers(layer(index));
            selection.cells = Arc::new(Region::rect(cells_spanning(cell, cell)));
            target = Some(map.grid.cell_center(cell));
        }
        FilePart::Tileset(index) => map
            .tilesets
            .get(index)
            .into_iter()
            .for_each(|map_tileset| selection.select_tiles(map_tileset.key, Vec::new())),
        FilePart::Tile(index, id) => map
            .tilesets
            .get(index)
            .into_iter()
            .for_each(|map_tileset| selection.select_tiles(map_tileset.key, vec![id])),
        FilePart::Object(object) => {
            selection.select_objects(&map, object.find(&map).map(|(_, object)| object.key));
            target = objects::compute_bounds(&map, &selection.objects).map(|bounds| bounds.center());
        }
    }
    let in_view = document.view.visible_rect();
    if let Some(target) = target
        .filter(|position| !in_view.inflate(-in_view.width() / 12.0, -in_view.height() / 12.0).contains(*position))
    {
        document.view.center = target;
    }
    if matches!(location.part, FilePart::Object(_)) {
        editor.select_tool(crate::editor::tools::SELECT_OBJECTS.id);
    }
}

impl Editor {
    /// Opens the file, selects the part and brings it into view.
    pub fn reveal_location(&mut self, location: Location) {
        self.reveal_at(location, None);
    }

    pub(super) fn reveal_point(&mut self, file: &std::path::Path, position: WorldPos) {
        self.reveal_at(Location { file: file.to_owned(), part: FilePart::File }, Some(position));
    }

    fn reveal_at(&mut self, location: Location, position: Option<WorldPos>) {
        if self.projects.config().is_some_and(|config| config.is_config_file(&location.file)) {
            return self.notify(format!("Put {} right in a text editor.", location.file.display()));
        }
        self.projects.world_view = None;
        self.open_path(&location.file);
        self.projects.pending_reveal = Some(RevealRequest { location, position });
        poll(self);
    }

    /// Opens a file from a list, leaving the world view.
    pub fn open_from_project(&mut self, path: &std::path::Path) {
        self.projects.world_view = None;
        self.open_path(path);
    }

    /// Runs `on_success` with the up-to-date link of `exit`.
    pub(super) fn with_link(
        &mut self,
        file: PathBuf,
        exit: ObjectLocation,
        on_success: impl FnOnce(&mut Self, Link) + Send + 'static,
    ) {
        let find_link = move |snapshot: &Arc<crate::project::ProjectSnapshot>| {
            snapshot.project.links.find_by_exit(&file, exit).cloned()
        };
        self.with_project_snapshot(find_link, |editor, link| match link {
            Some(link) => on_success(editor, link),
            None => editor.warn("This exit does not lead anywhere yet."),
        });
    }

    fn follow_link(&mut self, link: &Link) {
        let Some(file) = link.map.clone() else {
            return self.warn(format!("The map that {} leads to does not exist.", link.exit.label));
        };
        let part = match &link.resolved_arrival {
            ResolvedArrival::Spawn(spawn) => FilePart::Object(spawn.location),
            ResolvedArrival::Missing => {
                self.warn(format!("The place that {} leads to is not in this map.", link.exit.label));
                FilePart::File
            }
            ResolvedArrival::Cell(_) | ResolvedArrival::Unknown => FilePart::File,
        };
        self.reveal_at(Location { file, part }, link.resolved_arrival.position());
    }

    /// A fix within one map is an ordinary edit of it, in a tab.
    pub fn fix_problem(&mut self, problem: &Problem) {
        let Some((fix, config)) = problem.fix.clone().zip(self.projects.config()) else { return };
        let label = fix.label(config);
        if let Fix::RedirectReferences { from, to } = fix {
            return self.with_project_snapshot(
                move |snapshot| snapshot.project.redirect_references(&from, &to),
                move |editor, planned| editor.apply_or_report(&label, planned),
            );
        }
        let location = problem.location.clone();
        self.open_and_activate(&problem.location.file, move |editor, id| {
            let Some(id) = id else { return };
            editor.edit_document(id, label.as_str(), |map, _| fix.apply(map, location.part));
            // The fix changes the object's id, which invalidates `location`.
            if fix != Fix::NewId {
                editor.reveal_location(location);
            }
        });
    }
}
