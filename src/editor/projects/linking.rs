//! Links exits to spawns, and creates return links.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::ProjectDialog;
use crate::{
    editor::{Editor, Prompt},
    formats::Content,
    model::{CellPos, Map, ObjectKey, WorldDelta, WorldPos},
    project::{
        Arrival, Destination, DocumentChange, Exit, Link, LinkRule, ObjectLocation, Project, ResolvedArrival, Spawn,
        Transaction,
    },
};

/// An object of the current map, and its role in the project's links.
pub struct LinkableObject {
    pub file: PathBuf,
    pub location: ObjectLocation,
    /// Set if a link rule applies to its class.
    pub rule: Option<LinkRule>,
    pub exit: Option<Exit>,
    pub spawn: Option<Spawn>,
}

/// The destination of an exit within a map.
#[derive(Clone, Debug, PartialEq)]
pub enum LinkTarget {
    Existing(Arrival),
    /// A spawn is created here, unless exits of this kind target cells.
    Point(WorldPos),
}

/// Maps that are edited together: each one's path, original state and edited state.
struct PendingMaps(Vec<(PathBuf, Arc<Map>, Map)>);

impl PendingMaps {
    fn get_or_insert(&mut self, editor: &mut Editor, path: &Path) -> Option<&mut Map> {
        if self.0.iter().all(|(map_path, ..)| map_path != path) {
            let id = editor.find_same_file(path).filter(|document| document.is_loaded())?.id;
            // Saving needs a current tab. The world view stays open.
            editor.documents.set_active_id(editor.documents.active_id().or(Some(id)));
            editor.projects.last_checked_tab = editor.documents.active_id();
            let document = editor.documents.find(id)?;
            self.0.push((path.to_owned(), Arc::clone(document.file_map()), Map::clone(document.file_map())));
        }
        self.0.iter_mut().find(|(map_path, ..)| map_path == path).map(|(.., map)| map)
    }
}

impl Editor {
    pub(super) fn describe_linkable_object(&self, key: ObjectKey) -> Option<LinkableObject> {
        let (document, config) =
            (self.document().filter(|document| document.is_editing_map())?, self.projects.config()?);
        let (map, file) = (document.map(), document.path.clone()?);
        let ((layer, object), location) = (map.object(key)?, ObjectLocation::from_key(map, key)?);
        let offset =
            map.effective_layer_state(layer.key).map_or(WorldDelta::zero(), |effective_state| effective_state.offset);
        let rule = config.settings().links.iter().find(|rule| rule.class == map.object_class(object)).cloned();
        Some(LinkableObject {
            file,
            location,
            rule,
            exit: Exit::from_object(config, map, location, object, offset),
            spawn: Spawn::from_object(config, map, location, object, offset),
        })
    }

    /// The selected object, if exactly one is selected.
    pub fn selected_linkable_object(&self) -> Option<LinkableObject> {
        let objects = &self.selection()?.objects;
        self.describe_linkable_object(*objects.iter().next().filter(|_| objects.len() == 1)?)
    }

    pub fn show_link_dialog(&mut self, file: PathBuf, exit: ObjectLocation) {
        if self.require_project() {
            self.projects.dialog = Some(ProjectDialog::Link(file, exit));
        }
    }

    /// Edits open maps as one history entry. All edits are discarded if `edit` returns `None`.
    fn edit_maps(
        &mut self,
        label: &str,
        edit: impl FnOnce(&mut Self, &Project, &mut PendingMaps) -> Option<()>,
    ) -> bool {
        let (Some(snapshot), mut pending_maps) = (self.projects.snapshot().cloned(), PendingMaps(Vec::new())) else {
            return false;
        };
        if edit(self, &snapshot.project, &mut pending_maps).is_none() {
            return false;
        }
        pending_maps.0.retain(|(_, before, after)| **before != *after);
        match (&mut pending_maps.0[..], self.documents.active_id()) {
            ([(path, _, after)], Some(id))
                if self.current_path() == Some(path) && self.projects.world_view.is_none() =>
            {
                self.edit_document(id, label, |map, _| std::mem::swap(map, after));
            }
            _ => {
                let change = |(path, before, after)| DocumentChange {
                    path,
                    before: Content::Map(before),
                    after: Content::Map(Arc::new(after)),
                };
                self.apply_transaction(Transaction {
                    label: label.into(),
                    document_changes: pending_maps.0.into_iter().map(change).collect(),
                    ..Transaction::default()
                });
            }
        }
        true
    }

    fn resolve_destination(
        &mut self,
        project: &Project,
        pending_maps: &mut PendingMaps,
        rule: &LinkRule,
        source: &Path,
        to: (&Path, LinkTarget),
    ) -> Option<Destination> {
        let arrival = match to.1 {
            LinkTarget::Existing(arrival) => arrival,
            LinkTarget::Point(position) => {
                project.add_arrival(rule, pending_maps.get_or_insert(self, to.0)?, position, source)
            }
        };
        Some(Destination { map: to.0.to_owned(), arrival })
    }

    /// Opens the maps that a new link changes, and then lets `edit` change them.
    fn edit_link(
        &mut self,
        label: &'static str,
        source: &Path,
        to: (&Path, LinkTarget),
        edit: impl FnOnce(&mut Self, &Project, &mut PendingMaps, &Path, (&Path, LinkTarget)) -> Option<()> + Send + 'static,
    ) {
        let changed = if matches!(to.1, LinkTarget::Point(_)) { &[source, to.0][..] } else { &[source] };
        let (source, map) = (source.to_owned(), to.0.to_owned());
        self.open_in_background(changed, move |editor, are_open| {
            if are_open {
                editor.edit_maps(label, |editor, project, pending_maps| {
                    edit(editor, project, pending_maps, &source, (&map, to.1))
                });
            }
        });
    }

    /// Links `exit` of the map at `source` to the destination `to`.
    pub fn link_exit(&mut self, source: &Path, exit: ObjectLocation, to: (&Path, LinkTarget)) {
        self.edit_link("Link Exit", source, to, move |editor, project, pending_maps, source, to| {
            let map = pending_maps.get_or_insert(editor, source)?;
            let (key, rule) =
                exit.find(map).and_then(|(_, object)| Some((object.key, project.find_link_rule(map, object)?)))?;
            let to = editor.resolve_destination(project, pending_maps, rule, source, to)?;
            let map = pending_maps.get_or_insert(editor, source)?;
            map.edit_objects(|object| object.key == key, |object| project.link_exit(rule, source, object, &to));
            Some(())
        });
    }

    /// Adds an exit of the project's first kind at a cell, already linked.
    pub fn add_linked_exit(&mut self, source: &Path, cell: CellPos, to: (&Path, LinkTarget)) {
        self.edit_link("Add Linked Exit", source, to, move |editor, project, pending_maps, source, to| {
            let rule = project.config.settings().links.first()?;
            let to = editor.resolve_destination(project, pending_maps, rule, source, to)?;
            project.add_exit(rule, source, pending_maps.get_or_insert(editor, source)?, cell, &to).map(drop)
        });
    }

    /// Adds a spawn next to `exit`, and an exit to that spawn next to the destination of `exit`.
    pub fn create_return_link(&mut self, source: PathBuf, exit: ObjectLocation) {
        self.with_link(source, exit, |editor, link| {
            let (Some(target), ResolvedArrival::Spawn(_) | ResolvedArrival::Cell(_)) =
                (&link.map, &link.resolved_arrival)
            else {
                return editor.warn("Link this exit to a place first: the way back starts there.");
            };
            let outgoing = editor.projects.project().map_or(&[][..], |project| project.links.outgoing(target));
            match outgoing.iter().find(|candidate| {
                candidate.map.as_ref() == Some(&link.source)
                    && candidate.exit != link.exit
                    && !candidate.exit.is_unlinked()
            }) {
                None => editor.open_maps_for_return_link(link),
                Some(return_link) => {
                    let line = format!(
                        "The {} of {} already leads to this map.",
                        return_link.exit.label,
                        target.file_name().unwrap_or_default().display()
                    );
                    editor.show_prompt(
                        Prompt::new("Make another way back?", [line])
                            .with_action("Make Another", move |editor| editor.open_maps_for_return_link(link)),
                    );
                }
            }
        });
    }

    fn open_maps_for_return_link(&mut self, link: Link) {
        let (source, Some(target)) = (link.source.clone(), link.map.clone()) else { return };
        self.open_in_background(&[&source, &target.clone()], move |editor, are_open| {
            if are_open {
                editor.add_return_link(&link, &target);
            }
        });
    }

    fn add_return_link(&mut self, link: &Link, target: &Path) {
        let is_added = self.edit_maps("Make the Way Back", |editor, project, pending_maps| {
            let return_point = project.add_return_point(link, pending_maps.get_or_insert(editor, &link.source)?)?;
            project.add_return_exit(link, pending_maps.get_or_insert(editor, target)?, &return_point).map(drop)
        });
        match is_added {
            true => self.notify(format!(
                "{} now has an exit that leads back here",
                target.file_name().unwrap_or_default().display()
            )),
            false => self.warn("There is no free cell for the way back, beside the exit or beside where it arrives."),
        }
    }

    /// For a spawn that was renamed only in its map: updates the exits that target `old_name` to `new_name`.
    pub fn redirect_exits(&mut self, map: PathBuf, old_name: String, new_name: String) {
        self.with_project_snapshot(
            move |snapshot| snapshot.project.redirect_exits(&map, &old_name, &new_name),
            |editor, planned| editor.apply_or_report("Update Exits", planned),
        );
    }
}
