//! The frames of a tile's animation.

use std::{sync::Arc, time::Duration};

use egui::{Align, Align2, Layout, Rect, Sense, StrokeKind, TextStyle, Ui, vec2};
use lucide_icons::Icon;

use crate::{
    editor::{Editor, UndoMode},
    model::{Frame, Millis, Tile, TileId, Tileset, TilesetKey},
    ui::{App, theme, widgets},
};

const DURATION_RANGE: std::ops::RangeInclusive<u64> = 0..=u32::MAX as u64;
const DEFAULT_FRAME_DURATION: Millis = Millis(100);
const THUMBNAIL_SIZE: f32 = 24.0;

/// State for adding tiles from the palette to the frame list.
#[derive(Default)]
pub struct FrameInsertState {
    /// Clicks in the palette add frames to this tile's animation.
    pub recording: Option<(TilesetKey, TileId)>,
    /// The tiles being dragged from the palette.
    pub dragged_tiles: Vec<TileId>,
    /// The index at which `dragged_tiles` would be inserted. Set by the list and taken by the palette, every frame.
    pub drop_index: Option<usize>,
}

impl FrameInsertState {
    /// Inserts `tiles` before the frame at `index` of `animated_tile`, or appends them if there is no such frame.
    pub fn insert_frames(
        editor: &mut Editor,
        (key, animated_tile): (TilesetKey, TileId),
        index: Option<usize>,
        tiles: &[TileId],
    ) {
        editor.edit_tileset(key, "Add Frames", |tileset| {
            tileset.edit_tile(animated_tile, |tile| {
                let index = index.filter(|index| *index < tile.animation.len()).unwrap_or(tile.animation.len());
                tile.animation
                    .splice(index..index, tiles.iter().map(|id| Frame { tile: *id, duration: DEFAULT_FRAME_DURATION }));
            })
        });
    }
}

/// The index of the frame being dragged within the list.
struct DraggedFrame(usize);

/// The frame to show now, for a preview.
pub fn find_preview_frame(ui: &Ui, editor: &Editor, tile: &Tile) -> Option<TileId> {
    let now = Millis((ui.input(|input| input.time) * 1000.0) as u64);
    let (frame, next_frame_time) = tile.frame_at(now).filter(|_| editor.settings.preferences.animate)?;
    next_frame_time
        .into_iter()
        .for_each(|next_frame_time| ui.ctx().request_repaint_after(Duration::from_millis(next_frame_time.0 - now.0)));
    Some(frame)
}

/// Shows the drop zone below `rows`. Tiles from the palette can be dropped on it or between the rows.
fn show_drop_zone(ui: &mut Ui, app: &mut App, tileset: &Arc<Tileset>, rows: &[Rect]) {
    const LABEL: &str = "Drag tiles here to add frames";
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 30.0), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, LABEL));
    let (colors, insert_state) = (theme::colors(ui.visuals()), &mut app.inspector.frame_insert);
    let list_rect =
        rows.iter().fold(rect, |list_rect, row| list_rect.union(*row)).expand(4.0).intersect(ui.clip_rect());
    let hovering_drag = ui
        .ctx()
        .pointer_latest_pos()
        .filter(|position| list_rect.contains(*position))
        .zip(insert_state.dragged_tiles.first().copied());
    insert_state.drop_index =
        hovering_drag.map(|(position, _)| rows.partition_point(|row| row.center().y < position.y));
    let outline = if insert_state.drop_index == Some(rows.len()) { colors.accent } else { colors.line };
    ui.painter().rect(rect, 4.0, colors.field, (1.0, outline), StrokeKind::Inside);
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, LABEL, TextStyle::Body.resolve(ui.style()), colors.weak);
    if let Some(row) = insert_state.drop_index.and_then(|index| rows.get(index)) {
        ui.painter().hline(rect.x_range(), row.top() - 2.0, (2.0, colors.accent));
    }
    if let Some((position, tile)) = hovering_drag {
        let preview_rect = Rect::from_center_size(position, vec2(THUMBNAIL_SIZE, THUMBNAIL_SIZE));
        app.thumbnails.paint_tile(ui, preview_rect, &app.editor.images, tileset, tile);
    }
}

/// Edits the animation of the first of `selected_tiles`.
pub fn show(ui: &mut Ui, app: &mut App, key: TilesetKey, tileset: &Arc<Tileset>, selected_tiles: &[TileId]) {
    let Some(&id) = selected_tiles.first() else { return };
    let old_frames = tileset.tile(id).map_or(&[][..], |tile| &tile.animation);
    let mut frames = old_frames.to_vec();
    widgets::show_heading(ui, "Animation");
    let mut rows = Vec::new();
    for (index, frame) in old_frames.iter().enumerate() {
        let row = ui.horizontal(|ui| {
            let (rect, drag_handle) =
                ui.allocate_exact_size(vec2(THUMBNAIL_SIZE + 20.0, THUMBNAIL_SIZE), Sense::drag());
            drag_handle.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Move frame {}", index + 1))
            });
            drag_handle.on_hover_cursor(egui::CursorIcon::Grab).dnd_set_drag_payload(DraggedFrame(index));
            widgets::paint_icon(
                ui,
                rect.left_center() + vec2(8.0, 0.0),
                Icon::GripVertical,
                14.0,
                ui.visuals().weak_text_color(),
            );
            app.thumbnails.paint_tile(
                ui,
                rect.with_min_x(rect.right() - THUMBNAIL_SIZE),
                &app.editor.images,
                tileset,
                frame.tile,
            );
            ui.weak(frame.tile.0.to_string());
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let is_removed =
                    widgets::show_icon_button(ui, Icon::X, &format!("Remove frame {}", index + 1)).clicked();
                if let Some(frame) = frames.get_mut(index) {
                    ui.add(widgets::build_number_field(&mut frame.duration.0, DURATION_RANGE).suffix(" ms"))
                        .accessible_name(format!("Duration of frame {}", index + 1));
                }
                if is_removed {
                    frames.remove(index);
                }
            });
        });
        rows.push(row.response.rect);
        if row.response.dnd_hover_payload::<DraggedFrame>().is_some() {
            ui.painter().rect_stroke(
                row.response.rect,
                3.0,
                (1.0, theme::colors(ui.visuals()).accent),
                StrokeKind::Outside,
            );
        }
        if let Some(source_index) = row
            .response
            .dnd_release_payload::<DraggedFrame>()
            .map(|dragged| dragged.0)
            .filter(|source_index| *source_index < frames.len())
        {
            let frame = frames.remove(source_index);
            frames.insert(index, frame);
        }
    }
    show_drop_zone(ui, app, tileset, &rows);
    if let [first, _, ..] = old_frames {
        let mut duration = first.duration.0;
        if widgets::show_form_row(ui, "All frames", |ui| {
            widgets::add_full_width(ui, widgets::build_number_field(&mut duration, DURATION_RANGE).suffix(" ms"))
        })
        .changed()
        {
            frames.iter_mut().for_each(|frame| frame.duration = Millis(duration));
        }
    }
    if selected_tiles.len() > 1
        && ui
            .button(format!("Play These {} Tiles", selected_tiles.len()))
            .on_hover_text("They become the frames of the first one")
            .clicked()
    {
        frames = selected_tiles.iter().map(|tile| Frame { tile: *tile, duration: DEFAULT_FRAME_DURATION }).collect();
    }
    let recording = &mut app.inspector.frame_insert.recording;
    let label = if recording.is_some() { "Stop Adding Frames" } else { "Add Frames by Clicking Tiles" };
    if ui.add(egui::Button::new(label).selected(recording.is_some())).clicked() {
        *recording = recording.xor(Some((key, id)));
    }
    if frames != old_frames {
        app.editor.edit_tileset(key, UndoMode::gesture("change-animation", "Change Animation"), |tileset| {
            tileset.edit_tile(id, |tile| tile.animation = frames)
        });
    }
}
