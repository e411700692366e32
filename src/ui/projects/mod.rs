//! The UI for projects: directories of maps.

mod arrows;
mod commands;
pub mod completion;
mod find;
mod link_picker;
mod link_section;
mod map_previews;
mod neighbours;
mod output;
mod overlay;
mod problems;
mod quick_open;
mod rename;
mod settings;
mod templates;
mod tree;
mod type_editor;
mod type_forms;
mod walk;
mod world_gestures;
mod world_view;

use egui::{Modal, Ui};
use lucide_icons::Icon;

use super::{
    App,
    dock::{DockLocation, Panel},
    feature::Feature,
    widgets,
};
use crate::{
    editor::projects::{ProjectDialog, panel},
    formats::ContentKind,
    project::FileKind,
    ui::keyboard_focus::FollowFocus,
};

pub static FEATURE: Feature = Feature {
    panels: &[
        Panel { id: panel::FILES, title: "Files", location: DockLocation::Left, starts_open: true, show: tree::show },
        Panel {
            id: panel::TEMPLATES,
            title: "Templates",
            location: DockLocation::LowerRight,
            starts_open: false,
            show: templates::show,
        },
        Panel {
            id: panel::PROBLEMS,
            title: "Problems",
            location: DockLocation::Bottom,
            starts_open: false,
            show: problems::show,
        },
        Panel { id: panel::FIND, title: "Find", location: DockLocation::Bottom, starts_open: false, show: find::show },
        Panel {
            id: panel::OUTPUT,
            title: "Output",
            location: DockLocation::Bottom,
            starts_open: false,
            show: output::show,
        },
    ],
    on_frame,
    show_central: world_view::show,
    paint_underlay: neighbours::paint,
    show_overlay: overlay::show,
    show_inspector: link_section::show,
    ..Feature::EMPTY
};

#[derive(Default)]
pub struct State {
    /// The id of the inspector field that awaits a click on an object, and the object once it is clicked.
    pub object_pick: Option<(egui::Id, Option<crate::model::ObjectId>)>,
    previews: map_previews::MapPreviewCache,
    tree: tree::State,
    find: find::State,
    templates: templates::State,
    world: world_view::State,
    neighbours: neighbours::State,
    arrows: arrows::State,
    walk: walk::State,
}

fn on_frame(ui: &mut Ui, app: &mut App) {
    match app.editor.projects.dialog.take() {
        Some(ProjectDialog::QuickOpen) => app.dialogs.push(quick_open::QuickOpenDialog::default()),
        Some(ProjectDialog::Link(file, exit)) => app.dialogs.push(link_picker::LinkPickerDialog::new(file, exit)),
        Some(ProjectDialog::Rename(target)) => app.dialogs.push(rename::RenameDialog::new(&app.editor, target)),
        Some(ProjectDialog::Preview(transaction)) => {
            app.dialogs.push(rename::PreviewDialog::new(&app.editor, *transaction))
        }
        Some(ProjectDialog::Types(type_id)) => app.dialogs.push(type_editor::TypeEditorDialog::new(type_id)),
        Some(ProjectDialog::Settings) => app.dialogs.push(settings::ProjectSettingsDialog::new(&app.editor)),
        Some(ProjectDialog::Commands) => app.dialogs.push(commands::CustomCommandsDialog::new(&app.editor)),
        None => {}
    }
    if let Some(label) = app.editor.projects.pending_change_label() {
        Modal::new(egui::Id::unique("project change"))
            .show(ui.ctx(), |ui| ui.label(format!("{label}: writing the files…")));
    }
    app.projects.previews.process_requests(ui.ctx(), &mut app.editor);
    completion::store_snapshot(ui.ctx(), app.editor.projects.snapshot());
    templates::reveal_on_tool_activation(app);
    if app.editor.projects.snapshot().is_some() {
        show_project_buttons(ui, app);
    }
    if app.keys.accepts_shortcuts() && !app.dialogs.is_open(&app.editor) {
        overlay::handle_escape(ui, app);
        walk::handle_keys(ui, app);
        commands::handle_shortcuts(ui, &mut app.editor);
        world_view::handle_keys(ui, app);
    }
}

/// Shown at the right end of the menu bar, because the toolbar is full.
fn show_project_buttons(ui: &Ui, app: &mut App) {
    const BUTTON_SIZE: f32 = 26.0;
    let area = egui::Area::new(egui::Id::unique("project buttons")).anchor(egui::Align2::RIGHT_TOP, [-8.0, 2.0]);
    area.fade_in(false).show(ui.ctx(), |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.set_height(BUTTON_SIZE);
            problems::show_badge(ui, &mut app.editor);
            ["project.world", "project.walk", "project.run"]
                .into_iter()
                .for_each(|id| widgets::show_command_icon(ui, &mut app.editor, id, BUTTON_SIZE));
        })
    });
}

fn get_file_icon(kind: FileKind) -> Icon {
    match kind {
        FileKind::Content(ContentKind::Map) => Icon::Map,
        FileKind::Content(ContentKind::Tileset) => Icon::LayoutGrid,
        FileKind::Content(ContentKind::Template) => Icon::Component,
        FileKind::World => Icon::Globe,
        FileKind::Image => Icon::Image,
    }
}

fn format_file_name(path: &std::path::Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A scrolling list that lays out only the rows in view.
fn show_rows(
    ui: &mut Ui,
    name: &str,
    row_count: usize,
    scroll_to: Option<usize>,
    mut add_row: impl FnMut(&mut Ui, usize),
) {
    const HEIGHT: f32 = super::theme::ROW_HEIGHT;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::vertical().id_salt(name).auto_shrink(false).show_rows_following_focus(
            ui,
            HEIGHT,
            row_count,
            |ui, range| {
                if let Some(index) = scroll_to {
                    let top = ui.max_rect().top() + (index as f32 - range.start as f32) * HEIGHT;
                    ui.scroll_to_rect(egui::Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + HEIGHT), None);
                }
                range.for_each(|index| _ = ui.push_id(index, |ui| add_row(ui, index)));
            },
        );
    });
}

/// Shows a dialog pane whose size is independent of its contents.
fn show_fixed_pane<R>(ui: &mut Ui, width: f32, height: f32, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    let (_, rect) = ui.allocate_space(egui::vec2(width, height));
    add_contents(
        &mut ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(egui::Layout::top_down(egui::Align::Min))),
    )
}

/// The maximum height of a large dialog's body.
fn compute_body_height(ui: &Ui) -> f32 {
    (ui.ctx().content_rect().height() - 230.0).clamp(200.0, 480.0)
}
