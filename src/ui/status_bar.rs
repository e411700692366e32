//! The status bar, and the notifications that appear above it.

use std::time::Duration;

use egui::{Align, Align2, Context, Frame, Label, Layout, RichText, Ui};
use lucide_icons::Icon;

use super::{App, menus, theme, widgets};
use crate::{
    editor::{Editor, MessageQueue, commands::localize_modifier_names},
    model::Flips,
};

const POSITION_LABEL_WIDTH: f32 = 250.0;
const NOTIFICATION_DURATION: Duration = Duration::from_secs(3);
const WARNING_DURATION: Duration = Duration::from_secs(6);

fn describe_hovered_cell(editor: &Editor) -> Option<String> {
    let ((position, cell), map) = (editor.hovered_cell()?, editor.map()?);
    let flags =
        [(Flips::HORIZONTAL, " H"), (Flips::VERTICAL, " V"), (Flips::DIAGONAL, " D"), (Flips::HEX_ROTATION, " R")];
    let flags: String =
        flags.into_iter().filter(|(flag, _)| cell.flips().contains(*flag)).map(|(_, suffix)| suffix).collect();
    let tile =
        map.tile(cell).map(|tile| format!("  ·  tile {}{flags} of {}", tile.id.0, tile.map_tileset.tileset.name));
    Some(format!("{}, {}{}", position.x, position.y, tile.unwrap_or_default()))
}

/// Shows the elapsed seconds of a long job. A spinner's continuous repaints would compete with the job for CPU.
fn show_running_job(ui: &mut Ui, editor: &Editor) {
    let Some(job) = editor.jobs.displayed_job() else { return };
    let seconds = job.started_at.elapsed().as_secs();
    if job.is_cancellable && ui.small_button("Cancel").accessible_name("Cancel the job").clicked() {
        job.cancellation_token.cancel();
    }
    let progress = if job.is_cancellable && seconds > 0 { format!(" {seconds} s") } else { String::new() };
    ui.label(RichText::new(format!("{}…{progress}", job.label)).color(theme::colors(ui.visuals()).accent));
    ui.ctx().request_repaint_after(Duration::from_secs(1));
}

/// Describes the hovered cell, or else the document's size.
fn format_position_label(editor: &Editor) -> Option<String> {
    let document = editor.document().filter(|_| editor.projects.world_view.is_none())?;
    if document.shows_sheet() {
        // The sprite editor counts its sprites itself.
        let map_tileset = editor.current_tileset().filter(|_| editor.spriteset_tileset().is_none())?;
        return Some(format!("Tiles: {}", map_tileset.tileset.tile_count()));
    }
    let grid = &document.map().grid;
    let size = if grid.infinite {
        "Infinite map".into()
    } else {
        format!("{} × {} tiles", grid.size.width, grid.size.height)
    };
    describe_hovered_cell(editor).or(Some(size))
}

/// The name and gesture hint of the active tool or editor.
fn find_gesture_hint(app: &App) -> Option<(&str, &str)> {
    let editor = &app.editor;
    if editor.projects.world_view.is_some() {
        return Some(("World", "Double-click: open a map · Right-click a map: its commands"));
    }
    let shows_sheet = editor.document()?.shows_sheet();
    Some(if editor.is_editing_terrains() {
        ("Terrains", "Drag: mark corners and edges · Ctrl: whole tile · Right-click: clear a tile · Esc: done")
    } else if editor.projects.walk.is_some() {
        ("Walk", "Arrows: walk · Click: jump · Esc: stop")
    } else if editor.spriteset_tileset().is_some() {
        ("Sprites", "Drag: draw, move or resize a sprite · Ctrl+click: add · Arrows: nudge · Del: remove")
    } else if app.inspector.frame_insert.recording.is_some() {
        ("Animation", "Click tiles to add them as frames · Drag frames to reorder them · Esc: done")
    } else if shows_sheet {
        ("Tileset", "Click or drag: pick tiles · Ctrl: add · Ctrl+wheel: zoom · Right-click: commands")
    } else {
        (editor.toolbox.active_tool().label.as_str(), editor.toolbox.active_tool().hint.as_str())
    })
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let hint =
        find_gesture_hint(app).map(|(name, gestures)| format!("{name}  —  {}", localize_modifier_names(gestures)));
    let editor = &mut app.editor;
    // A tileset tab has its own zoom control and no grid.
    let has_view =
        editor.spriteset_tileset().is_some() || editor.document().is_some_and(|document| !document.shows_sheet());
    ui.horizontal(|ui| {
        ui.allocate_ui_with_layout([POSITION_LABEL_WIDTH, 22.0].into(), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(POSITION_LABEL_WIDTH);
            ui.add(Label::new(format_position_label(editor).unwrap_or_default()).truncate());
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(zoom) = editor.document().map(|document| document.view.zoom).filter(|_| has_view) {
                let menu = ui.menu_button(zoom.to_string(), |ui| {
                    menus::show_commands(ui, editor, &["view.zoom-in", "view.zoom-out", "view.zoom-actual", "view.fit"])
                });
                menu.response.accessible_name("Zoom");
                ["view.fit", "view.grid"].into_iter().for_each(|id| widgets::show_command_icon(ui, editor, id, 22.0));
            }
            show_running_job(ui, editor);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                if let Some(hint) = hint {
                    ui.add(Label::new(RichText::new(hint).weak()).truncate());
                }
            });
        });
    });
}

pub fn show_notifications(ctx: &Context, messages: &mut MessageQueue) {
    let time_left = |notification: &crate::editor::Notification| {
        (if notification.is_warning { WARNING_DURATION } else { NOTIFICATION_DURATION })
            .checked_sub(notification.created_at.elapsed())
    };
    messages.retain_notifications(|notification| time_left(notification).is_some());
    let Some(next_expiry) = messages.notifications().iter().filter_map(time_left).min() else { return };
    ctx.request_repaint_after(next_expiry);
    let area = egui::Area::new(egui::Id::unique("notices"))
        .anchor(Align2::CENTER_BOTTOM, [0.0, -44.0])
        .order(egui::Order::Tooltip)
        .interactable(false);
    area.show(ctx, |ui| {
        ui.set_max_width(620.0);
        for notification in messages.notifications().iter().rev().take(3).rev() {
            let colors = theme::colors(ui.visuals());
            let (icon, color) = if notification.is_warning {
                (Icon::TriangleAlert, colors.warning)
            } else {
                (Icon::Check, colors.accent)
            };
            Frame::popup(ui.style()).inner_margin(egui::Margin::symmetric(12, 6)).stroke((1.0, color)).show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label(widgets::build_icon_text(icon).color(color));
                    ui.add(Label::new(&notification.text).wrap());
                });
            });
        }
    });
}
