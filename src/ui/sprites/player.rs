//! Plays an animation according to the file's player, color and view options.

use std::time::Duration;

use egui::{Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};

use super::{BACKGROUND_COLOR_OPTION, BOXES_COLOR_OPTION, MARKER_COLOR_OPTION, OpenSpriteset};
use crate::{
    model::{Animation, PixelDelta, PixelPos, PixelRect, Pose, Sequence, Timeline, WorldPos, WorldRect},
    ui::App,
};

const MARGIN: f32 = 12.0;
pub const DEFAULT_ZOOM: f64 = 8.0;

/// How many ticks the animation takes until its longest sequence ends or repeats.
pub fn compute_length_in_ticks(runs: &[Timeline]) -> u64 {
    runs.iter().map(Timeline::total_ticks).max().unwrap_or(0)
}

/// Advances the playback time. A non-looping animation pauses on its last frame, and restarts when played again.
pub fn advance_playback(ui: &Ui, app: &mut App, spriteset: &OpenSpriteset, runs: &[Timeline]) {
    let (sprite_editor, id) = (&mut app.editor.sprites.sprite_editor, ui.scope_id().with("clock"));
    let now = ui.input(|input| input.time);
    let last_frame_time =
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, None), sprite_editor.is_playing.then_some(now)));
    let is_finite = runs.iter().all(|run| run.loop_start.is_none());
    match last_frame_time {
        _ if !sprite_editor.is_playing => return,
        Some(last_frame_time) => sprite_editor.time += Duration::from_secs_f64((now - last_frame_time).max(0.0)),
        None if is_finite && sprite_editor.current_tick(&spriteset.set) + 1 >= compute_length_in_ticks(runs) => {
            sprite_editor.time = Duration::ZERO
        }
        None => {}
    }
    if is_finite && sprite_editor.current_tick(&spriteset.set) >= compute_length_in_ticks(runs) {
        sprite_editor.pause_at(&spriteset.set, compute_length_in_ticks(runs).saturating_sub(1));
    }
    ui.ctx().request_repaint_after(Duration::from_secs(1) / spriteset.set.fps().0.get().min(120));
}

pub fn show(ui: &mut Ui, app: &mut App, spriteset: &OpenSpriteset, animation: &Animation, runs: &[Timeline]) {
    let (player_rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Player"));
    let read_coordinate = |axis| spriteset.set.option::<i16>(axis).map_or(0, i32::from);
    let origin = PixelPos::new(read_coordinate("player.x"), read_coordinate("player.y"));
    let pose_rect = |sequence: &Sequence, pose: Pose| {
        let corner = origin.to_f64() + sequence.offset.to_f64() + pose.offset.to_f64();
        Some(WorldRect::from_origin_and_size(
            corner.cast_unit(),
            spriteset.set.sprites.get(&pose.sprite)?.rect.size().to_f64().cast_unit(),
        ))
    };
    // Fit all frames and the player's origin, so that the view does not move during playback.
    let frames =
        animation.sequences.values().flat_map(|sequence| sequence.poses().filter_map(|pose| pose_rect(sequence, pose)));
    let corners = PixelRect::from_points([PixelPos::zero(), origin, origin + PixelDelta::one()]).to_f64().cast_unit();
    let bounds = frames.fold(corners, |bounds: WorldRect, rect| bounds.union(&rect));
    let available_size = player_rect.shrink(MARGIN).size();
    let fit_zoom =
        (f64::from(available_size.x) / bounds.width()).min(f64::from(available_size.y) / bounds.height()).max(1e-6);
    let zoom = spriteset.zoom().unwrap_or(DEFAULT_ZOOM).min(if fit_zoom >= 1.0 { fit_zoom.floor() } else { fit_zoom });
    let to_screen = |position: WorldPos| {
        (player_rect.center() + egui::Vec2::from(((position - bounds.center()) * zoom).to_f32().to_array())).round()
    };

    let painter = ui.painter_at(player_rect);
    painter.rect_filled(player_rect, 4.0, spriteset.color(BACKGROUND_COLOR_OPTION));
    let tick = app.editor.sprites.sprite_editor.current_tick(&spriteset.set);
    for (sequence, run) in animation.sequences.values().zip(runs) {
        let Some((pose, area)) = run.pose_at(tick).and_then(|(_, pose)| Some((pose, pose_rect(sequence, pose)?)))
        else {
            continue;
        };
        let rect = Rect::from_min_max(to_screen(area.min), to_screen(area.max));
        app.thumbnails.paint_tile(ui, rect, &app.editor.images, &spriteset.tileset, pose.sprite);
        if spriteset.set.option("view.boxes") == Some(true) {
            painter.rect_stroke(rect, 0.0, (1.0, spriteset.color(BOXES_COLOR_OPTION)), StrokeKind::Outside);
        }
    }
    let marker = to_screen(origin.to_f64().cast_unit());
    for arm in [vec2(6.0, 0.0), vec2(0.0, 6.0)] {
        painter.line_segment([marker - arm, marker + arm], (1.0, spriteset.color(MARKER_COLOR_OPTION)));
    }
}
