//! The Templates panel: a palette of the project's templates.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
};

use egui::{ScrollArea, StrokeKind, Ui};
use lucide_icons::Icon;

use crate::{
    editor::projects::{ProjectDialog, TEMPLATE, panel},
    formats::Content,
    model::{CellSize, Grid, Layer, LayerKind, Map, ObjectLayer, PixelSize, Placement, Template, limits},
    project::{ProjectSnapshot, RenameTarget, filter_fuzzy},
    ui::{App, keyboard_focus::FollowFocus, menus, panels::stamps::show_card, theme, widgets},
};

/// The margin around an object for its outline, and for a point's pin.
const MARGIN: f64 = 2.0;

struct TemplateCard {
    path: PathBuf,
    name: String,
    template: Arc<Template>,
    preview_map: Arc<Map>,
}

#[derive(Default)]
pub struct State {
    query: String,
    cards: Vec<TemplateCard>,
    source_snapshot: Weak<ProjectSnapshot>,
    was_tool_active: bool,
}

/// Builds a one-cell map that fits the template's object.
fn build_preview_map(template: &Template) -> Map {
    let mut map = Map::new(Grid::orthogonal(CellSize::splat(1), PixelSize::splat(1)));
    map.tilesets.extend(template.tileset.clone());
    let mut object = template.object.clone();
    let bounds = Placement::new(&map, &object).bounds();
    let margin = if bounds.is_empty() { 16.0 } else { MARGIN };
    let bounds = bounds.inflate(margin, margin);
    object.position -= bounds.min.to_vector().cast_unit();
    let to_tile_length = |length: f64| (length.ceil() as i32).clamp(1, limits::MAX_TILE_SIDE);
    map.grid.tile_size = PixelSize::new(to_tile_length(bounds.width()), to_tile_length(bounds.height()));
    let objects = ObjectLayer { objects: vec![Arc::new(object)].into(), ..ObjectLayer::default() };
    map.layers.push(Arc::new(Layer::new("", LayerKind::Objects(objects))));
    map
}

/// Reveals the panel when the template tool becomes active, since the tool needs it.
pub fn reveal_on_tool_activation(app: &mut App) {
    let is_tool_active = app.editor.toolbox.is_active(&TEMPLATE);
    if !std::mem::replace(&mut app.projects.templates.was_tool_active, is_tool_active) && is_tool_active {
        app.editor.current_path().is_some().then(|| app.editor.require_project());
        app.dock.reveal_panel(panel::TEMPLATES);
    }
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let (editor, state) = (&mut app.editor, &mut app.projects.templates);
    if let Some(snapshot) =
        editor.projects.snapshot().filter(|snapshot| !state.source_snapshot.ptr_eq(&Arc::downgrade(snapshot)))
    {
        let cards = snapshot.project.summaries().filter_map(|(path, summary)| {
            let Content::Template(template) = &summary.content else { return None };
            let name = path.file_stem()?.to_string_lossy().into_owned();
            Some(TemplateCard {
                path: path.to_owned(),
                name,
                template: Arc::clone(template),
                preview_map: Arc::new(build_preview_map(template)),
            })
        });
        (state.cards, state.source_snapshot) = (cards.collect(), Arc::downgrade(snapshot));
    }
    widgets::show_command_button(ui, editor, "object.save-template");
    if state.cards.is_empty() {
        return widgets::show_empty_hint(
            ui,
            "Select an object and save it as a template. Its instances then follow every change to it.",
        );
    }
    widgets::show_search_field(ui, &mut state.query, "Filter the templates");
    ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            for template_card in filter_fuzzy(&state.query, &state.cards, |template_card| &template_card.name) {
                let response =
                    show_card(ui, editor, &mut app.thumbnails, &template_card.name, &template_card.preview_map);
                if editor.toolbox.is_active(&TEMPLATE) && editor.selected_template() == Some(&template_card.path) {
                    ui.painter().rect_stroke(
                        response.rect,
                        5.0,
                        (2.0, theme::colors(ui.visuals()).accent),
                        StrokeKind::Inside,
                    );
                }
                let mut should_edit = response.double_clicked();
                menus::show_context_menu(&response, |ui| {
                    should_edit |= menus::show_entry(ui, Some(Icon::FolderOpen), "Edit Template").clicked();
                    if menus::show_entry(ui, Some(Icon::Pencil), "Rename or Move…").clicked() {
                        editor
                            .show_project_dialog(ProjectDialog::Rename(RenameTarget::File(template_card.path.clone())));
                    }
                });
                if should_edit {
                    editor.select_tool(crate::editor::tools::SELECT_OBJECTS.id);
                    editor.open_from_project(&template_card.path);
                } else if response.clicked() {
                    editor.select_template(&template_card.path, Arc::clone(&template_card.template));
                }
            }
        });
    });
}
