//! Pointer input in the world view: panning, moving maps, and dragging links between them.

use egui::{Align2, Color32, Painter, PointerButton, Pos2, Response, Ui, vec2};
use lucide_icons::Icon;

use super::{arrows, link_picker::find_link_target, world_view::State};
use crate::{
    editor::{
        Editor, Zoom,
        projects::{ProjectDialog, WorldArrangement},
    },
    model::WorldPos,
    project::{Exit, Project, RenameTarget},
    ui::{Viewport, menus, widgets},
};

/// The maximum distance at which a press hits an exit, in points.
const EXIT_HIT_TOLERANCE: f32 = 6.0;
const POINTS_PER_DOUBLING: f32 = 200.0;

/// Maps are identified by index, and points are in world coordinates.
pub enum Drag {
    Map {
        index: usize,
        grab_point: WorldPos,
        origin: WorldPos,
    },
    /// If `exit` is `None`, a new exit is created at `from`.
    Link {
        index: usize,
        exit: Option<Box<Exit>>,
        from: WorldPos,
    },
}

impl Drag {
    pub fn source_index(&self) -> usize {
        let (Self::Map { index, .. } | Self::Link { index, .. }) = self;
        *index
    }
}

impl State {
    pub(super) fn map_at(&self, viewport: &Viewport, position: Pos2) -> Option<usize> {
        self.maps.iter().rposition(|map| map.bounds.contains(viewport.to_world(position)))
    }

    /// The wheel zooms, and any drag that does nothing else pans.
    pub(super) fn handle_pan_and_zoom(&mut self, ui: &Ui, response: &Response) {
        if response.dragged() && self.drag.is_none() && !response.drag_started() {
            let delta = response.drag_delta();
            self.view.center -= euclid::vec2(delta.x, delta.y).to_f64() * self.view.world_length(1.0);
        }
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / POINTS_PER_DOUBLING).exp2());
        if let Some(position) = response.hover_pos().filter(|_| factor != 1.0) {
            self.view.zoom_at(
                Viewport::from_view(response.rect, &self.view).to_world(position),
                Zoom(self.view.zoom.0 * f64::from(factor)),
            );
        }
    }

    fn begin_drag(&self, viewport: &Viewport, project: &Project, position: Pos2, creates_exit: bool) -> Option<Drag> {
        let index = self.map_at(viewport, position)?;
        let (map, point) = (&self.maps[index], viewport.to_world(position));
        let is_large_enough = viewport.rect_to_screen(map.bounds).width() >= 10.0 * EXIT_HIT_TOLERANCE;
        let is_pressed = |exit: &&Exit| {
            viewport
                .rect_to_screen(exit.bounds.translate(map.origin.to_vector()))
                .expand(EXIT_HIT_TOLERANCE)
                .contains(position)
        };
        Some(match project.summary(&map.path)?.exits.iter().find(is_pressed).filter(|_| is_large_enough) {
            Some(exit) => Drag::Link {
                index,
                from: exit.bounds.center() + map.origin.to_vector(),
                exit: Some(Box::new(exit.clone())),
            },
            None if creates_exit => Drag::Link { index, exit: None, from: point },
            None => Drag::Map { index, grab_point: point, origin: map.origin },
        })
    }

    fn finish_move(&mut self, editor: &mut Editor, index: usize) {
        match editor.projects.world_view.clone() {
            Some(WorldArrangement::World(path)) => editor.position_maps("Move Map", &path, &self.maps[index..=index]),
            _ => editor.save_new_world(&self.maps),
        }
    }

    /// Moves the drag to `position`, and commits it if `is_released`.
    fn update_drag(
        &mut self,
        painter: &Painter,
        viewport: &Viewport,
        editor: &mut Editor,
        project: &Project,
        (position, is_released): (Pos2, bool),
    ) -> Option<()> {
        match *self.drag.as_ref()? {
            Drag::Map { index, .. } if self.maps[index].is_from_pattern => {
                is_released.then(|| editor.warn("This map's place follows from its name. Rename it to move it."));
            }
            Drag::Map { index, grab_point, origin } => {
                let (map, delta) = (&mut self.maps[index], viewport.to_world(position) - grab_point);
                let tile_size = project.summary(&map.path)?.map()?.grid.world_tile_size().to_vector();
                let new_origin =
                    (origin + delta).to_vector().component_div(tile_size).round().component_mul(tile_size).to_point();
                (map.bounds, map.origin) = (map.bounds.translate(new_origin - map.origin), new_origin);
                painter.ctx().request_repaint();
                (is_released && new_origin != origin).then(|| self.finish_move(editor, index));
            }
            Drag::Link { index, ref exit, from } => {
                arrows::paint_arrow(painter, viewport.to_screen(from), position, Color32::WHITE);
                let (source, target) = (&self.maps[index], &self.maps[self.map_at(viewport, position)?]);
                let rule = exit.as_ref().map(|exit| &exit.rule).or(project.config.settings().links.first())?;
                let (link_target, description) = find_link_target(
                    project.summary(&target.path)?,
                    rule,
                    viewport,
                    target.origin.to_vector(),
                    position,
                );
                // An accidental drag on an exit must not link it to its own map.
                if source.path == target.path
                    && !matches!(
                        link_target,
                        crate::editor::projects::LinkTarget::Existing(crate::project::Arrival::Named(_))
                    )
                {
                    return None;
                }
                widgets::paint_badge(painter, position + vec2(14.0, 14.0), Align2::LEFT_TOP, &description);
                let cell = project.summary(&source.path)?.map()?.grid.cell_at(from - source.origin.to_vector());
                match exit {
                    _ if !is_released => {}
                    Some(exit) => editor.link_exit(&source.path, exit.location, (&target.path, link_target)),
                    None => editor.add_linked_exit(&source.path, cell, (&target.path, link_target)),
                }
            }
        }
        Some(())
    }

    pub(super) fn handle_pointer(
        &mut self,
        painter: &Painter,
        response: &Response,
        viewport: &Viewport,
        editor: &mut Editor,
        project: &Project,
    ) {
        let (press_position, pointer_position, shift) = response
            .ctx
            .input(|input| (input.pointer.press_origin(), input.pointer.latest_pos(), input.modifiers.shift));
        if response.drag_started_by(PointerButton::Primary) {
            self.drag = press_position.and_then(|position| self.begin_drag(viewport, project, position, shift));
        }
        let is_escaped = response.ctx.input(|input| input.key_pressed(egui::Key::Escape));
        if let Some(Drag::Map { index, origin, .. }) = self.drag.take_if(|_| is_escaped) {
            let map = &mut self.maps[index];
            (map.bounds, map.origin) = (map.bounds.translate(origin - map.origin), origin);
        }
        pointer_position.and_then(|position| {
            self.update_drag(painter, viewport, editor, project, (position, response.drag_stopped()))
        });
        self.drag.take_if(|_| !response.dragged());
        let hovered_path = pointer_position
            .and_then(|position| self.map_at(viewport, position))
            .map(|index| self.maps[index].path.clone());
        if menus::is_context_menu_requested(response) {
            self.context_menu_map = hovered_path;
        } else if let Some(path) = hovered_path.filter(|_| response.double_clicked()) {
            editor.open_from_project(&path);
        }
        let Some(path) = &self.context_menu_map else { return };
        menus::show_context_menu(response, |ui| {
            if menus::show_entry(ui, Some(Icon::FolderOpen), "Open Map").clicked() {
                editor.open_from_project(path);
            }
            if menus::show_entry(ui, Some(Icon::Pencil), "Rename or Move…").clicked() {
                editor.show_project_dialog(ProjectDialog::Rename(RenameTarget::File(path.clone())));
            }
            if let Some(WorldArrangement::World(world)) = editor.projects.world_view.clone()
                && self.maps.iter().any(|map| map.path == *path && !map.is_from_pattern)
                && menus::show_entry(ui, Some(Icon::Trash), "Remove from This World").clicked()
            {
                editor.edit_world("Remove Map from World", &world, |world| world.remove(path));
            }
        });
    }
}
