//! The dialog that chooses an exit's target: a map from a list, then a position in its preview.

use std::{path::PathBuf, sync::Arc};

use egui::{Align2, Color32, CursorIcon, Key, Modifiers, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;

use super::{
    arrows,
    quick_open::{FileEntry, FileList},
};
use crate::{
    editor::projects::LinkTarget,
    project::{Arrival, ArrivalRule, FileKind, FileSummary, LinkRule, ObjectLocation, Project, Spawn},
    ui::{App, Viewport, dialogs, keyboard_focus::FollowFocus, theme, widgets},
};

/// The maximum distance at which a click selects a spawn, in points.
const SPAWN_HIT_TOLERANCE: f32 = 14.0;

pub struct LinkPickerDialog {
    file: PathBuf,
    exit: ObjectLocation,
    maps: FileList,
}

pub fn filter_spawns<'a>(summary: &'a FileSummary, rule: &'a LinkRule) -> impl Iterator<Item = &'a Spawn> {
    summary.spawns.iter().filter(|spawn| !spawn.name.is_empty() && rule.accepts_spawn_class(&spawn.class))
}

/// The link target at the screen `position` in a map whose origin is at `origin`, and its description.
pub fn find_link_target(
    summary: &FileSummary,
    rule: &LinkRule,
    viewport: &Viewport,
    origin: crate::model::WorldDelta,
    position: egui::Pos2,
) -> (LinkTarget, String) {
    let distance = |spawn: &&Spawn| viewport.to_screen(spawn.position + origin).distance(position);
    let nearest = filter_spawns(summary, rule)
        .filter(|spawn| distance(spawn) <= SPAWN_HIT_TOLERANCE)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let point = viewport.to_world(position) - origin;
    match (nearest, &rule.arrival, summary.map().map(|map| map.grid.cell_at(point))) {
        (Some(spawn), ..) => (LinkTarget::Existing(Arrival::Named(spawn.name.clone())), spawn.name.clone()),
        (_, ArrivalRule::Cell { .. }, Some(cell)) => {
            (LinkTarget::Existing(Arrival::Cell(cell)), format!("Cell {}, {}", cell.x, cell.y))
        }
        (_, ArrivalRule::Object { .. }, _) => {
            (LinkTarget::Point(point), format!("A new {} here", rule.spawn_class().unwrap_or("spawn")))
        }
        _ => (LinkTarget::Existing(Arrival::Unspecified), "This map".into()),
    }
}

impl LinkPickerDialog {
    pub fn new(file: PathBuf, exit: ObjectLocation) -> Self {
        Self { file, exit, maps: FileList::default() }
    }

    /// Sorts the exit's current target first, then the maps that `file` has no return link to. `file` itself is last.
    fn list_maps(file: &std::path::Path, exit: ObjectLocation, project: &Project) -> Vec<FileEntry> {
        let current_target = project
            .links
            .find_by_exit(file, exit)
            .filter(|link| !link.exit.is_unlinked())
            .and_then(|link| link.map.as_deref());
        let outgoing: Vec<_> = project.links.outgoing(file).iter().filter_map(|link| link.map.as_deref()).collect();
        let incoming: Vec<_> = project.links.incoming(file).map(|link| link.source.as_path()).collect();
        let mut maps: Vec<_> = project.playable_maps().collect();
        maps.sort_by_key(|(path, summary)| {
            (
                Some(*path) != current_target,
                *path == file,
                outgoing.contains(path),
                !incoming.contains(path),
                summary.spawns.is_empty(),
            )
        });
        let build_entry = |(path, summary): (&std::path::Path, &Arc<FileSummary>)| {
            let names = summary.spawns.iter().filter(|spawn| spawn.is_declared).map(|spawn| spawn.name.as_str());
            let text =
                std::iter::once(project.config.display_path(path).as_str()).chain(names).collect::<Vec<_>>().join(" ");
            FileEntry { path: path.to_owned(), kind: FileKind::MAP, search_text: text }
        };
        maps.into_iter().map(build_entry).collect()
    }
}

fn show_preview(
    ui: &mut Ui,
    app: &mut App,
    path: &std::path::Path,
    summary: &Arc<FileSummary>,
    rule: &LinkRule,
) -> Option<LinkTarget> {
    let (preview_rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let (painter, viewport) = (
        ui.painter_at(preview_rect),
        Viewport::fit_to_area(preview_rect.shrink(12.0), summary.bounds, ui.pixels_per_point()),
    );
    painter.rect_filled(preview_rect, 4.0, theme::colors(ui.visuals()).backdrop);
    let rect = viewport.rect_to_screen(summary.bounds);
    app.projects.previews.paint(&painter, rect, path, summary, Color32::WHITE);
    let response =
        ui.interact(rect, ui.scope_id().with("preview"), Sense::CLICK).on_hover_cursor(CursorIcon::Crosshair);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Map preview"));
    for exit in &summary.exits {
        painter.rect_stroke(
            viewport.rect_to_screen(exit.bounds),
            0.0,
            (1.5, arrows::EXIT_COLOR),
            egui::StrokeKind::Outside,
        );
    }
    let mut label_positions: Vec<egui::Pos2> = Vec::new();
    for spawn in filter_spawns(summary, rule) {
        let position = viewport.to_screen(spawn.position);
        arrows::paint_pin(&painter, position, 6.0, arrows::SPAWN_COLOR);
        if label_positions
            .iter()
            .all(|other| (other.x - position.x).abs() > 90.0 || (other.y - position.y).abs() > 20.0)
        {
            let anchor = if position.x > preview_rect.center().x { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
            widgets::paint_badge(&painter, position - anchor.to_sign() * 10.0, anchor, &spawn.name);
            label_positions.push(position);
        }
    }
    let (target, description) = find_link_target(summary, rule, &viewport, Default::default(), response.hover_pos()?);
    widgets::paint_badge(
        &painter,
        preview_rect.left_bottom() + vec2(4.0, -4.0),
        Align2::LEFT_BOTTOM,
        &format!("Click to link to: {description}"),
    );
    response.clicked().then_some(target)
}

impl dialogs::Dialog for LinkPickerDialog {
    fn title(&self) -> String {
        "Link the Exit".into()
    }

    fn width(&self) -> f32 {
        880.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let Some(snapshot) = app.editor.projects.snapshot().cloned() else { return true };
        let (project, height, mut target) = (&snapshot.project, super::compute_body_height(ui), None);
        let map = app.editor.documents.find_by_path(&self.file).map(|document| Arc::clone(document.file_map()));
        let Some(rule) = map.and_then(|map| project.find_link_rule(&map, self.exit.find(&map)?.1)) else { return true };
        let enter_pressed = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        ui.horizontal_top(|ui| {
            super::show_fixed_pane(ui, 250.0, height, |ui| {
                super::show_fixed_pane(ui, 250.0, height * 0.6, |ui| {
                    self.maps.show(ui, "Search maps and spawns", &snapshot, || {
                        Self::list_maps(&self.file, self.exit, project)
                    })
                });
                let Some(summary) = self.maps.selected_entry().and_then(|entry| project.summary(&entry.path)) else {
                    return;
                };
                widgets::show_heading(ui, "Arrive at");
                ui.spacing_mut().item_spacing.y = 0.0;
                ScrollArea::vertical().id_salt("spawns").auto_shrink(false).show_following_focus(ui, |ui| {
                    let is_only_spawn = filter_spawns(summary, rule).count() == 1;
                    for spawn in filter_spawns(summary, rule) {
                        let row = widgets::show_text_row(
                            ui,
                            ui.scope_id().with(spawn.location),
                            Some(Icon::MapPin),
                            &spawn.name,
                            "",
                            false,
                        );
                        if row.clicked() || (enter_pressed && (is_only_spawn || row.has_focus())) {
                            target = Some(LinkTarget::Existing(Arrival::Named(spawn.name.clone())));
                        }
                    }
                    ui.add_space(4.0);
                    ui.weak(match rule.arrival {
                        ArrivalRule::Object { .. } => "Click in the picture to arrive somewhere new.",
                        ArrivalRule::Cell { .. } => "Click a cell in the picture.",
                        ArrivalRule::Anywhere => "Click the picture.",
                    });
                });
            });
            if let Some((entry, summary)) =
                self.maps.selected_entry().and_then(|entry| Some((entry, project.summary(&entry.path)?)))
            {
                target = super::show_fixed_pane(ui, ui.available_width(), height, |ui| {
                    show_preview(ui, app, &entry.path, summary, rule)
                })
                .or(target.take());
            }
        });
        let is_cancelled = dialogs::show_button_row(ui, |ui| dialogs::show_secondary_button(ui, "Cancel").clicked());
        let chosen = self.maps.selected_entry().zip(target);
        chosen.map(|(entry, target)| app.editor.link_exit(&self.file, self.exit, (&entry.path, target))).is_some()
            || is_cancelled
    }
}
