//! The other maps of the current map's world, drawn around it on the canvas.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
};

use egui::{Align2, Color32, CursorIcon, Painter, Role, Sense, Ui, WidgetInfo};

use crate::{
    editor::Editor,
    model::WorldDelta,
    project::{ProjectSnapshot, WorldMap},
    ui::{App, Viewport, widgets},
};

const DIM_TINT: Color32 = Color32::from_gray(140);
/// A map whose visible width is below this many points gets no name label.
const MIN_LABELLED_WIDTH: f32 = 70.0;

#[derive(Default)]
pub struct State {
    /// Positioned relative to the current map's origin.
    maps: Vec<WorldMap>,
    cache_key: (Weak<ProjectSnapshot>, PathBuf),
}

fn find_neighbours(editor: &Editor, snapshot: &ProjectSnapshot, path: &std::path::Path) -> Option<Vec<WorldMap>> {
    let (world, mut maps) = snapshot.project.find_world(path)?;
    editor.apply_unsaved_shifts(&mut maps);
    let current_map = maps.swap_remove(maps.iter().position(|map| map.path == path)?);
    maps.retain(|map| !world.shows_only_adjacent() || map.bounds.inflate(1.0, 1.0).intersects(&current_map.bounds));
    let offset: WorldDelta = -current_map.origin.to_vector();
    Some(
        maps.into_iter()
            .map(|map| WorldMap { origin: map.origin + offset, bounds: map.bounds.translate(offset), ..map })
            .collect(),
    )
}

pub fn paint(painter: &Painter, viewport: &Viewport, app: &mut App) {
    let (editor, state) = (&app.editor, &mut app.projects.neighbours);
    let is_enabled = editor.shows_neighbours() && editor.document().is_some_and(|document| document.is_editing_map());
    let Some((snapshot, path)) = editor.projects.snapshot().zip(editor.current_path()).filter(|_| is_enabled) else {
        return *state = State::default();
    };
    if !state.cache_key.0.ptr_eq(&Arc::downgrade(snapshot)) || state.cache_key.1 != path {
        *state = State {
            maps: find_neighbours(editor, snapshot, path).unwrap_or_default(),
            cache_key: (Arc::downgrade(snapshot), path.to_owned()),
        };
    }
    for map in state.maps.iter().filter(|map| map.bounds.intersects(&viewport.visible_rect())) {
        if let Some(summary) = snapshot.project.summary(&map.path) {
            app.projects.previews.paint(painter, viewport.rect_to_screen(map.bounds), &map.path, summary, DIM_TINT);
        }
    }
}

/// Shows a name button on each neighbour, which opens it without moving the view. Returns true while one is hovered.
pub fn show_name_buttons(ui: &mut Ui, viewport: &Viewport, app: &mut App) -> bool {
    let mut is_hovered = false;
    let current_map = app.editor.map().filter(|_| !app.projects.neighbours.maps.is_empty());
    let current_rect = current_map.map(|map| viewport.rect_to_screen(map.grid.rect_bounds(map.cell_bounds())));
    for map in &app.projects.neighbours.maps {
        let visible_rect = viewport.rect_to_screen(map.bounds).intersect(viewport.rect);
        if visible_rect.width() < MIN_LABELLED_WIDTH
            || visible_rect.height() < MIN_LABELLED_WIDTH / 3.0
            || current_rect.is_some_and(|current_rect| current_rect.contains(visible_rect.center()))
        {
            continue;
        }
        let name = super::format_file_name(&map.path);
        let rect = widgets::paint_badge(ui.painter(), visible_rect.center(), Align2::CENTER_CENTER, &name);
        let button =
            ui.interact(rect, ui.scope_id().with(&map.path), Sense::click()).on_hover_cursor(CursorIcon::PointingHand);
        button.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Edit {name}")));
        is_hovered |= button.contains_pointer();
        if button.on_hover_text("Click to edit this map").clicked() {
            app.editor.switch_to_neighbour(&map.path, map.origin.to_vector());
        }
    }
    is_hovered
}
