//! The world view: a preview of every map at its position, with exits as arrows.

use std::{
    path::Path,
    sync::{Arc, Weak},
};

use egui::{
    Align2, Color32, ComboBox, Event, Frame, Key, Modifiers, Painter, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2,
};
use lucide_icons::Icon;
use rustc_hash::FxHashMap;

use super::{arrows, format_file_name, map_previews::MapPreviewCache, world_gestures::Drag};
use crate::{
    editor::{Editor, View, projects::WorldArrangement},
    model::{WorldPos, WorldRect},
    project::{Project, ProjectSnapshot, ResolvedArrival, WorldMap, compute_world_layout, filter_fuzzy},
    ui::{App, Viewport, theme, widgets},
};

/// With more maps than this in view, only the hovered map's links are drawn.
const MAX_MAPS_WITH_ARROWS: usize = 150;
/// A map narrower than this many points gets no name label.
const MIN_LABELLED_WIDTH: f32 = 70.0;

const LINK_HINT: &str = "Drag an exit to another map: link it  ·  Shift+drag between maps: new exit";

/// A link between two displayed maps. Each end is a map index and a position in that map's pixels.
struct Arrow {
    from: (usize, WorldPos),
    to: Option<(usize, WorldPos)>,
    is_broken: bool,
}

#[derive(Default)]
pub struct State {
    pub maps: Vec<WorldMap>,
    pub view: View,
    pub drag: Option<Drag>,
    /// The map whose menu is open.
    pub context_menu_map: Option<std::path::PathBuf>,
    arrows: Vec<Arrow>,
    source_snapshot: Weak<ProjectSnapshot>,
    arrangement: Option<WorldArrangement>,
    query: String,
}

impl State {
    fn update_layout(&mut self, editor: &Editor, project: &Project, arrangement: &WorldArrangement) {
        let has_every_map = |maps: &[WorldMap]| {
            let has_same_size = |map: &WorldMap| {
                project.summary(&map.path).is_some_and(|summary| summary.bounds.size() == map.bounds.size())
            };
            maps.len() == project.playable_maps().count() && maps.iter().all(has_same_size)
        };
        match arrangement {
            WorldArrangement::World(path) => match project.worlds().find(|world| world.path() == path) {
                Some(world) => {
                    self.maps = world.maps(project);
                    editor.apply_unsaved_shifts(&mut self.maps);
                }
                // The world file was just written and is not indexed yet.
                None if path.is_file() && project.failures().all(|(failed_path, _)| failed_path != path) => {}
                None => self.maps.clear(),
            },
            // A new link must not rearrange the maps under the pointer.
            WorldArrangement::ByLinks
                if self.arrangement.as_ref() == Some(arrangement) && has_every_map(&self.maps) => {}
            WorldArrangement::ByLinks => self.maps = compute_world_layout(project),
        }
        let indexes: FxHashMap<&Path, usize> = self.maps.iter().map(|map| map.path.as_path()).zip(0..).collect();
        let arrows = project.links.all().iter().filter(|link| !link.exit.is_unlinked()).filter_map(|link| {
            let find_endpoint = |path: &Path| {
                Some((
                    *indexes.get(path)?,
                    link.resolved_arrival.position().unwrap_or(project.summary(path)?.bounds.center()),
                ))
            };
            let from = (*indexes.get(link.source.as_path())?, link.exit.bounds.center());
            Some(Arrow {
                from,
                to: link.map.as_deref().and_then(find_endpoint),
                is_broken: link.resolved_arrival == ResolvedArrival::Missing,
            })
        });
        self.arrows = arrows.collect();
        self.drag = self.drag.take().filter(|drag| drag.source_index() < self.maps.len());
    }

    fn fit_all_maps(&mut self) {
        let bounds = WorldRect::from_points(self.maps.iter().flat_map(|map| [map.bounds.min, map.bounds.max]));
        self.view.fit(bounds.inflate(bounds.width() * 0.03, bounds.height() * 0.08));
        self.view.is_initialized = !self.maps.is_empty();
    }

    fn paint(
        &self,
        painter: &Painter,
        viewport: &Viewport,
        editor: &Editor,
        project: &Project,
        previews: &mut MapPreviewCache,
        hovered: Option<usize>,
    ) {
        let (visible, colors) = (viewport.visible_rect(), theme::colors(&painter.ctx().global_style().visuals));
        let in_view: Vec<_> = self.maps.iter().enumerate().filter(|(_, map)| map.bounds.intersects(&visible)).collect();
        let is_crowded = in_view.len() > MAX_MAPS_WITH_ARROWS;
        for (index, map) in &in_view {
            let (rect, Some(summary)) = (viewport.rect_to_screen(map.bounds), project.summary(&map.path)) else {
                continue;
            };
            previews.paint(painter, rect, &map.path, summary, Color32::WHITE);
            let is_current = editor.current_path() == Some(&map.path);
            if is_current || hovered == Some(*index) {
                painter.rect_stroke(
                    rect,
                    0.0,
                    (2.0, if is_current { colors.accent } else { colors.strong }),
                    StrokeKind::Outside,
                );
            }
            if rect.width() >= MIN_LABELLED_WIDTH {
                let to_screen = |bounds: WorldRect| viewport.rect_to_screen(bounds.translate(map.origin.to_vector()));
                summary.exits.iter().for_each(|exit| {
                    _ = painter.rect_filled(to_screen(exit.bounds).expand(2.0), 2.0, arrows::EXIT_COLOR)
                });
                let spawns = summary.spawns.iter().filter(|spawn| spawn.is_declared);
                spawns.for_each(|spawn| {
                    arrows::paint_pin(
                        painter,
                        viewport.to_screen(spawn.position + map.origin.to_vector()),
                        4.5,
                        arrows::SPAWN_COLOR,
                    )
                });
                // Put the label above the map if that space is free, so that it hides no exit.
                let above = viewport.to_world(rect.left_top() + vec2(8.0, -12.0));
                let anchor = if in_view.iter().any(|(_, other)| other.bounds.contains(above)) {
                    Align2::LEFT_TOP
                } else {
                    Align2::LEFT_BOTTOM
                };
                widgets::paint_badge(
                    &painter.with_clip_rect(rect.expand2(vec2(0.0, 30.0))),
                    rect.left_top() - anchor.to_sign() * 3.0,
                    anchor,
                    &format_file_name(&map.path),
                );
            }
        }
        let to_screen =
            |(index, position): (usize, WorldPos)| viewport.to_screen(position + self.maps[index].origin.to_vector());
        for arrow in &self.arrows {
            let is_hovered =
                hovered.is_some_and(|index| arrow.from.0 == index || arrow.to.is_some_and(|to| to.0 == index));
            match arrow.to {
                _ if arrow.is_broken => {
                    arrows::paint_pin(painter, to_screen(arrow.from), 5.0, arrows::BROKEN_LINK_COLOR)
                }
                Some(to) if is_hovered || !is_crowded => {
                    arrows::paint_arrow(painter, to_screen(arrow.from), to_screen(to), arrows::EXIT_COLOR)
                }
                _ => {}
            }
        }
    }

    fn show_add_map_menu(&mut self, ui: &mut Ui, editor: &mut Editor, project: &Project, world: &Path) {
        let menu =
            egui::Popup::menu(&ui.button("Add Map…")).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        menu.show(|ui| {
            ui.set_width(260.0);
            widgets::show_search_field(ui, &mut self.query, "Search for a map");
            let present: rustc_hash::FxHashSet<&Path> = self.maps.iter().map(|map| map.path.as_path()).collect();
            let absent = project
                .playable_maps()
                .filter(|(path, _)| !present.contains(path))
                .map(|(path, summary)| (project.config.display_path(path), path, summary.bounds));
            for (name, path, bounds) in filter_fuzzy(&self.query, absent, |(name, ..)| name).into_iter().take(12) {
                if ui.button(name).clicked() {
                    let rightmost = self
                        .maps
                        .iter()
                        .map(|map| map.bounds)
                        .max_by(|a, b| a.max.x.total_cmp(&b.max.x))
                        .unwrap_or_default();
                    let origin = WorldPos::new(rightmost.max.x, rightmost.min.y) - bounds.min.to_vector();
                    let positioned_map = WorldMap {
                        path: path.to_owned(),
                        origin,
                        bounds: bounds.translate(origin.to_vector()),
                        is_from_pattern: false,
                    };
                    editor.position_maps("Add Map to World", world, std::slice::from_ref(&positioned_map));
                    self.view.center = positioned_map.bounds.center();
                    ui.close();
                }
            }
        });
    }

    fn show_toolbar(&mut self, ui: &mut Ui, editor: &mut Editor, project: &Project, arrangement: &WorldArrangement) {
        let format_name = |option: &WorldArrangement| {
            if let WorldArrangement::World(path) = option {
                project.config.display_path(path)
            } else {
                "Laid out from links".into()
            }
        };
        let list = ComboBox::from_id_salt("world")
            .width(170.0)
            .truncate()
            .selected_text(format_name(arrangement))
            .show_ui(ui, |ui| {
                for option in project
                    .worlds()
                    .map(|world| WorldArrangement::World(world.path().to_owned()))
                    .chain([WorldArrangement::ByLinks])
                {
                    if ui.selectable_label(option == *arrangement, format_name(&option)).clicked() {
                        (editor.projects.world_view, self.view.is_initialized) = (Some(option), false);
                    }
                }
            });
        list.response.accessible_name("Arrangement");
        match arrangement {
            WorldArrangement::World(path) => self.show_add_map_menu(ui, editor, project, path),
            WorldArrangement::ByLinks if ui.button("Save as World").clicked() => editor.save_new_world(&self.maps),
            WorldArrangement::ByLinks => {}
        }
        if widgets::show_icon_button(ui, Icon::Maximize, "Fit All Maps in View").clicked() {
            self.fit_all_maps();
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if ui.button("Back to the Map").clicked() {
                editor.projects.world_view = None;
            }
        });
    }
}

/// Discards the keys that would edit the hidden map. Esc closes the world view.
pub fn handle_keys(ui: &Ui, app: &mut App) {
    if app.editor.projects.world_view.is_none() {
        return;
    }
    if app.projects.world.drag.is_none() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
        app.editor.projects.world_view = None;
    }
    let is_edit_event = |event: &Event| match event {
        Event::Key { key: Key::X | Key::Y | Key::Z | Key::Delete | Key::Backspace, modifiers, .. } => {
            !modifiers.command
        }
        Event::Key { key: Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown, modifiers, .. } => {
            !modifiers.alt
        }
        other => matches!(other, Event::Cut | Event::Paste(_)),
    };
    ui.input_mut(|input| input.events.retain(|event| !is_edit_event(event)));
}

/// Returns true if it replaced the canvas in this frame.
pub fn show(ui: &mut Ui, app: &mut App) -> bool {
    let (editor, state) = (&mut app.editor, &mut app.projects.world);
    let Some((arrangement, snapshot)) = editor.projects.world_view.clone().zip(editor.projects.snapshot().cloned())
    else {
        state.drag = None;
        return false;
    };
    if !state.source_snapshot.ptr_eq(&Arc::downgrade(&snapshot)) || state.arrangement.as_ref() != Some(&arrangement) {
        let is_different_project = state.maps.first().is_some_and(|map| snapshot.project.summary(&map.path).is_none());
        state.update_layout(editor, &snapshot.project, &arrangement);
        state.view.is_initialized &= !is_different_project;
        (state.source_snapshot, state.arrangement) = (Arc::downgrade(&snapshot), Some(arrangement.clone()));
    }
    let bar = Frame::new().fill(theme::colors(ui.visuals()).panel).inner_margin(6.0);
    bar.show(ui, |ui| ui.horizontal(|ui| state.show_toolbar(ui, editor, &snapshot.project, &arrangement)));
    let (_, rect) = ui.allocate_space(ui.available_size());
    let response = ui.interact(rect, crate::ui::canvas::id(), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "World view"));
    state.view.pixel_ratio = ui.pixels_per_point().into();
    state.view.size = euclid::size2(rect.width(), rect.height()).to_f64() * state.view.pixel_ratio;
    if !state.view.is_initialized && editor.projects.world_view.as_ref() == Some(&arrangement) {
        state.fit_all_maps();
    }
    state.handle_pan_and_zoom(ui, &response);
    let (viewport, painter) = (Viewport::from_view(rect, &state.view), ui.painter_at(rect));
    app.canvas.viewport = Some(viewport);
    let hovered = response.hover_pos().and_then(|position| state.map_at(&viewport, position));
    state.paint(&painter, &viewport, editor, &snapshot.project, &mut app.projects.previews, hovered);
    let hint = match hovered.map(|index| snapshot.project.config.display_path(&state.maps[index].path)) {
        _ if state.maps.is_empty() => {
            if snapshot.is_complete { "There are no maps here yet" } else { "Reading the project…" }.to_owned()
        }
        Some(name) => format!("{name}  ·  Drag: move  ·  Double-click: open\n{LINK_HINT}"),
        None => LINK_HINT.to_owned(),
    };
    widgets::paint_badge(&painter, rect.left_bottom() + vec2(6.0, -6.0), Align2::LEFT_BOTTOM, &hint);
    state.handle_pointer(&painter, &response, &viewport, editor, &snapshot.project);
    true
}
