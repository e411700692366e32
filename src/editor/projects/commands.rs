//! The project's part of the command table.

use std::sync::LazyLock;

use lucide_icons::Icon;

use super::{ProjectDialog, TEMPLATE, WorldArrangement, panel};
use crate::{
    editor::{
        Editor, UiRequest,
        commands::{
            Command,
            Menu::{Object, Project, Tileset, View},
        },
        files::{FileDialogMode, FileDialogRequest},
    },
    project::{ProjectFile, RenameTarget, World, import_types},
};

/// The settings key that hides the maps adjacent to the current one.
const HIDE_NEIGHBOURS: &str = "hide-neighbours";

#[rustfmt::skip]
pub static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| vec![
    Command::new(Project, "project.open-folder", "Open Folder…", |e| prompt_and_open(e, FileDialogRequest::new("Open a folder of maps", FileDialogMode::Directory))).icon(Icon::FolderTree).always_enabled(),
    Command::new(Project, "project.open", "Open Project or World…", |e| prompt_and_open(e, FileDialogRequest::new("Open a project or world", FileDialogMode::File).with_filter("Projects and worlds", [ProjectFile::EXTENSION, World::EXTENSION]))).always_enabled(),
    Command::new(Project, "project.close", "Close Project", Editor::close_project).enabled_when(|e| e.projects.has_directory()),
    Command::new(Project, "project.quick-open", "Go to File…", |e| show_dialog(e, ProjectDialog::QuickOpen)).keys(&["Ctrl+P"]).icon(Icon::FileSearch).enabled_when(can_have_project).section(),
    Command::new(Project, "project.find", "Find and Replace…", |e| start_search(e, None)).keys(&["Ctrl+Shift+F"]).icon(Icon::TextSearch).enabled_when(can_have_project),
    Command::new(Project, "project.find-tile", "Find or Replace This Tile Everywhere…", |e| start_search(e, e.selected_tile_name())).enabled_when(|e| can_have_project(e) && e.selected_tile_name().is_some()),
    Command::new(Project, "project.problems", "Show Problems", |e| e.messages.push_request(UiRequest::ShowPanel(panel::PROBLEMS))).keys(&["F8"]).icon(Icon::TriangleAlert).enabled_when(can_have_project),
    Command::new(Project, "project.world", "World View", toggle_world_view).keys(&["N"]).icon(Icon::Globe).checked(|e| e.projects.world_view.is_some()).enabled_when(can_have_project),
    Command::new(Project, "project.rename-file", "Rename or Move This File…", rename_file).enabled_when(|e| e.current_path().is_some()).section(),
    Command::new(Project, "project.types", "Classes and Enums…", |e| show_dialog(e, ProjectDialog::Types(None))).icon(Icon::Braces).enabled_when(can_have_project).section(),
    Command::new(Project, "project.import-types", "Import Object Types…", import_object_types).enabled_when(can_have_project),
    Command::new(Project, "project.settings", "Exits and Walls…", |e| show_dialog(e, ProjectDialog::Settings)).icon(Icon::BrickWall).enabled_when(can_have_project),
    Command::new(Project, "project.walk", "Walk", Editor::toggle_walk).keys(&["F7"]).icon(Icon::Footprints).checked(|e| e.projects.walk.is_some()).enabled_when(|e| e.document().is_some_and(|document| document.is_editing_map())).section(),
    Command::new(Project, "project.run", "Run the Game", run_default_command).keys(&["F5"]).icon(Icon::Play).enabled_when(can_have_project),
    Command::new(Project, "project.commands", "Custom Commands…", |e| show_dialog(e, ProjectDialog::Commands)).icon(Icon::Terminal).enabled_when(can_have_project),

    Command::new(Object, "link.choose", "Link Exit…", link_selected_exit).keys(&["Ctrl+K"]).icon(Icon::Link).enabled_when(|e| e.selected_linkable_object().is_some_and(|selected| selected.rule.is_some())).section(),
    Command::new(Object, "link.follow", "Go Through Exit", follow_selected_exit).keys(&["F12"]).icon(Icon::LogIn).enabled_when(has_linked_exit),
    Command::new(Object, "link.way-back", "Make the Way Back", create_return_link).keys(&["Ctrl+Shift+K"]).icon(Icon::ArrowLeftRight).enabled_when(has_linked_exit),
    Command::new(Object, "link.rename-spawn", "Rename Spawn Everywhere…", rename_spawn).enabled_when(|e| get_selected_spawn(e).is_some()),
    Command::new(Object, "object.save-template", "Save as Template…", Editor::save_as_template).icon(Icon::Component).enabled_when(|e| e.document().is_some_and(|document| document.is_editing_map() && document.selection.objects.len() == 1)).section(),
    Command::new(Tileset, "tileset.remap", "Remap Tiles to the New Columns…", Editor::remap_by_columns).icon(Icon::Shuffle).enabled_when(|e| e.sheet_with_new_columns().is_some()).section(),
    Command::tool(&TEMPLATE).keys(&["V"]),
    Command::new(View, "view.neighbours", "Show Neighbouring Maps", toggle_neighbours).checked(Editor::shows_neighbours).always_enabled().section(),
]);

fn can_have_project(editor: &Editor) -> bool {
    editor.projects.has_directory() || editor.current_path().is_some()
}

fn has_linked_exit(editor: &Editor) -> bool {
    editor.selected_linkable_object().and_then(|selected| selected.exit).is_some_and(|exit| !exit.is_unlinked())
}

fn get_selected_spawn(editor: &Editor) -> Option<RenameTarget> {
    let selected = editor.selected_linkable_object()?;
    selected
        .spawn
        .filter(|spawn| !spawn.name.is_empty())
        .map(|spawn| RenameTarget::Spawn { map: selected.file, name: spawn.name })
}

fn prompt_and_open(editor: &mut Editor, request: FileDialogRequest) {
    editor.pick_path(request, |editor, path| editor.open_path(&path));
}

fn show_dialog(editor: &mut Editor, dialog: ProjectDialog) {
    editor.show_project_dialog(dialog);
}

fn start_search(editor: &mut Editor, tile: Option<crate::project::TileQuery>) {
    editor.projects.search = editor.require_project().then_some(tile);
    editor.messages.push_request(UiRequest::ShowPanel(panel::FIND));
}

fn toggle_world_view(editor: &mut Editor) {
    if editor.projects.world_view.take().is_some() || !editor.require_project() {
        return;
    }
    let file = editor.current_path().map(std::path::Path::to_owned);
    let choose_arrangement = move |snapshot: &std::sync::Arc<crate::project::ProjectSnapshot>| {
        let current_world = file.and_then(|file| snapshot.project.find_world(&file)).map(|(world, _)| world);
        current_world
            .or(snapshot.project.worlds().next())
            .map_or(WorldArrangement::ByLinks, |world| WorldArrangement::World(world.path().to_owned()))
    };
    editor.with_project_snapshot(choose_arrangement, |editor, arrangement| {
        editor.projects.world_view = Some(arrangement)
    });
}

fn rename_file(editor: &mut Editor) {
    editor
        .current_path()
        .map(|path| RenameTarget::File(path.to_owned()))
        .into_iter()
        .for_each(|target| show_dialog(editor, ProjectDialog::Rename(target)));
}

fn rename_spawn(editor: &mut Editor) {
    get_selected_spawn(editor).into_iter().for_each(|target| show_dialog(editor, ProjectDialog::Rename(target)));
}

fn import_object_types(editor: &mut Editor) {
    let request = FileDialogRequest::new("Import object types", FileDialogMode::File)
        .with_filter("Object or property types", ["xml", "json"]);
    editor.pick_path(request, |editor, path| match import_types(&crate::formats::to_absolute_path(&path)) {
        Ok(imported) if editor.require_project() => {
            let first = imported.names().next().unwrap_or_default().to_owned();
            editor.edit_types("Import Object Types", |types| types.merge(imported));
            let types = editor.projects.types();
            let first_id =
                types.class(&first).map(|class| class.id).or(types.enumeration(&first).map(|first| first.id));
            show_dialog(editor, ProjectDialog::Types(first_id));
        }
        Ok(_) => {}
        Err(error) => editor.report_error("Nothing was imported", error),
    });
}

/// Runs the first enabled command. If there is none, opens the dialog to configure one.
fn run_default_command(editor: &mut Editor) {
    match editor.custom_commands().into_iter().find(|command| command.enabled) {
        Some(command) => editor.run_custom_command(command),
        None => show_dialog(editor, ProjectDialog::Commands),
    }
}

fn link_selected_exit(editor: &mut Editor) {
    editor
        .selected_linkable_object()
        .into_iter()
        .for_each(|selected| editor.show_link_dialog(selected.file, selected.location));
}

fn follow_selected_exit(editor: &mut Editor) {
    let selected = editor.selection().and_then(|selection| selection.objects.iter().next().copied());
    selected.into_iter().for_each(|object| _ = super::follow_exit(editor, object));
}

fn create_return_link(editor: &mut Editor) {
    editor
        .selected_linkable_object()
        .into_iter()
        .for_each(|selected| editor.create_return_link(selected.file, selected.location));
}

fn toggle_neighbours(editor: &mut Editor) {
    if editor.settings.other.remove(HIDE_NEIGHBOURS).is_none() {
        editor.settings.other.insert(HIDE_NEIGHBOURS.into(), true.into());
    }
}

impl Editor {
    pub fn shows_neighbours(&self) -> bool {
        !self.settings.other.contains_key(HIDE_NEIGHBOURS)
    }

    pub fn show_project_dialog(&mut self, dialog: ProjectDialog) {
        self.cancel_gesture();
        if self.require_project() {
            self.projects.dialog = Some(dialog);
        }
    }
}
