//! The tileset palette, which selects the tiles for the brush.

use egui::{
    Align, Color32, ComboBox, Frame, Layout, Painter, PointerButton, Rect, Response, Sense, StrokeKind, Ui, vec2,
};
use lucide_icons::Icon;

use crate::{
    edit::Stamp,
    editor::{Editor, Zoom, commands::Menu},
    formats::ContentKind,
    model::{CellPos, MapTileset, TileId, TilesetKey, cells_spanning, positions},
    ui::{
        App,
        inspector::FrameInsertState,
        menus, theme,
        thumbnails::ThumbnailCache,
        tileset_view::{self, TilesetView},
        widgets,
    },
};

#[rustfmt::skip]
const TILE_COMMANDS: &[&str] = &[
    "tile.collision", "tile.collision-box", "tile.collision-trace", "tile.collision-spread", "",
    "terrain.set-up", "tile.find", "tile.replace", "",
    "tileset.add-tiles", "tileset.remove-tiles", "tileset.properties",
];
const MAX_RECENT_TILES: usize = 16;
const RECENT_TILE_SIZE: f32 = 24.0;

#[derive(Default)]
pub struct State {
    sheet: TilesetView,
    query: String,
    /// The cell at which a drag selection started.
    anchor: Option<CellPos>,
    /// The anchor and cursor of the arrow key selection.
    keyboard_range: Option<(CellPos, CellPos)>,
    /// Each with the tileset's column count at the time: if that changes, the id refers to another tile.
    recently_used: Vec<(TilesetKey, TileId, u32)>,
    last_scrolled_to: Option<TileId>,
}

impl State {
    pub fn tile_rect(&self, tile: TileId) -> Option<Rect> {
        self.sheet.tile_rect(tile)
    }
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let (editor, state) = (&mut app.editor, &mut app.panels.palette);
    let Some(document) = editor.document() else {
        return widgets::show_empty_hint(ui, "Open a map to see its tilesets.");
    };
    if document.shows_sheet() {
        return widgets::show_empty_hint(ui, "Pick tiles in the middle, and edit them in the Properties panel.");
    }
    let tilesets = document.file_map().tilesets.clone();
    let Some(map_tileset) = editor.current_tileset().cloned() else {
        widgets::show_empty_hint(ui, "This map has no tileset yet. Drop a picture on the window, or:");
        ui.vertical_centered_justified(|ui| {
            ["tileset.new", "tileset.new-collection", "tileset.add-external"]
                .map(|id| widgets::show_command_button(ui, editor, id))
        });
        return;
    };
    show_toolbar_row(ui, |ui| {
        egui::Popup::menu(&widgets::show_icon_button(ui, Icon::Ellipsis, "Tileset Commands"))
            .show(|ui| menus::show_menu_contents(ui, editor, Menu::Tileset));
        egui::Popup::menu(&widgets::show_icon_button(ui, Icon::Plus, "Add Tileset")).show(|ui| {
            menus::show_commands(ui, editor, &["tileset.new", "tileset.new-collection", "tileset.add-external"]);
        });
        let combo = ComboBox::from_id_salt("tileset")
            .width(ui.available_width())
            .truncate()
            .selected_text(&map_tileset.tileset.name);
        let list = combo.show_ui(ui, |ui| {
            for other in &tilesets {
                if ui.selectable_label(other.key == map_tileset.key, &other.tileset.name).clicked() {
                    editor.update_selection(|_, selection| selection.select_tiles(other.key, Vec::new()));
                }
            }
        });
        list.response.accessible_name("Tileset in the palette");
    });
    if map_tileset.is_missing {
        return widgets::show_empty_hint(
            ui,
            "This tileset's file cannot be read. Locate it from the banner above the map.",
        );
    }
    show_recent_tiles(ui, editor, state, &mut app.thumbnails, &tilesets);
    show_tiles(ui, editor, state, &map_tileset, &mut app.inspector.frame_insert);
}

/// Lays out right to left, so that the last widget can fill the remaining width.
fn show_toolbar_row(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), theme::ROW_HEIGHT),
        Layout::right_to_left(Align::Center),
        |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            add_contents(ui);
        },
    );
}

fn show_recent_tiles(
    ui: &mut Ui,
    editor: &mut Editor,
    state: &mut State,
    thumbnails: &mut ThumbnailCache,
    tilesets: &[MapTileset],
) {
    // The row is shown even when empty, so that the palette never shifts under the pointer.
    egui::Panel::bottom("recent tiles")
        .frame(Frame::NONE)
        .exact_size(RECENT_TILE_SIZE + 4.0)
        .resizable(false)
        .show_separator_line(false)
        .show(ui, |ui| {
            ui.with_layout(Layout::left_to_right(Align::Max), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                let valid_tiles = state.recently_used.iter().filter_map(|(key, id, columns)| {
                    Some((
                        tilesets
                            .iter()
                            .find(|map_tileset| map_tileset.key == *key && map_tileset.tileset.columns() == *columns)?,
                        *id,
                    ))
                });
                ui.weak(if valid_tiles.clone().next().is_none() { "Click or drag to pick tiles" } else { "Recent " });
                for (map_tileset, id) in valid_tiles.take((ui.available_width() / (RECENT_TILE_SIZE + 2.0)) as usize) {
                    let (rect, response) =
                        ui.allocate_exact_size(vec2(RECENT_TILE_SIZE, RECENT_TILE_SIZE), Sense::click());
                    response.widget_info(|| {
                        egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Recent tile {}", id.0))
                    });
                    ui.painter().rect_filled(rect, 2.0, theme::colors(ui.visuals()).map_background);
                    thumbnails.paint_tile(ui, rect, &editor.images, &map_tileset.tileset, id);
                    if response.clicked() {
                        apply_tile_selection(editor, map_tileset, vec![(CellPos::zero(), id)]);
                    }
                }
            });
        });
}

fn apply_tile_selection(editor: &mut Editor, map_tileset: &MapTileset, tiles: Vec<(CellPos, TileId)>) {
    if let Some((_, tile)) =
        tiles.first().filter(|_| editor.document().is_some_and(|document| document.collision_tile().is_some()))
    {
        return editor.edit_collision(map_tileset.key, *tile);
    }
    let keeps_subject = editor.acts_on_objects();
    editor.update_selection(|_, selection| {
        let subject = selection.inspector_target;
        selection.select_tiles(map_tileset.key, tiles.iter().map(|(_, id)| *id).collect());
        selection.inspector_target = if keeps_subject && subject == crate::editor::InspectorTarget::Object {
            subject
        } else {
            selection.inspector_target
        };
    });
    if editor.document().is_some_and(|document| document.kind != ContentKind::Tileset) {
        editor.brush.set_stamp(Stamp::from_tiles(map_tileset, tiles));
        editor.select_painting_tool();
    }
}

pub(super) fn show_tiles(
    ui: &mut Ui,
    editor: &mut Editor,
    state: &mut State,
    map_tileset: &MapTileset,
    insert_state: &mut FrameInsertState,
) {
    show_toolbar_row(ui, |ui| {
        if widgets::show_icon_toggle(ui, Icon::MoveHorizontal, "Fit the Palette's Width", state.sheet.zoom.is_none())
            .clicked()
        {
            state.sheet.zoom = None;
        }
        for (icon, name, change) in [
            (Icon::ZoomIn, "Larger Tiles", Zoom::step_in as fn(Zoom) -> Zoom),
            (Icon::ZoomOut, "Smaller Tiles", Zoom::step_out),
        ] {
            if widgets::show_icon_button(ui, icon, name).clicked() {
                state.sheet.change_zoom(change);
            }
        }
        widgets::show_search_field(ui, &mut state.query, "Search tiles").on_hover_text("By id, class or property");
    });
    let selected_tiles = editor.selection().map(|selection| selection.tiles.clone()).unwrap_or_default();
    if std::mem::replace(&mut state.last_scrolled_to, selected_tiles.first().copied())
        != selected_tiles.first().copied()
    {
        selected_tiles.first().into_iter().for_each(|tile| state.sheet.scroll_to(*tile));
    }
    let area = ui.available_rect_before_wrap();
    let (response, painter) = state.sheet.show(ui, "Tile palette", &map_tileset.tileset, &state.query, &editor.images);
    if state.sheet.is_empty() {
        let message = if state.query.is_empty() { "This tileset has no tiles to show." } else { "No tile matches." };
        widgets::paint_text_line(ui, area.with_max_y(area.top() + 28.0), message, ui.visuals().weak_text_color());
    }
    let drop_index = insert_state.drop_index.take();
    if !handle_frame_insertion(editor, state, insert_state, drop_index, &response, map_tileset.key, &selected_tiles) {
        handle_pointer_selection(ui, editor, state, map_tileset, &response, &selected_tiles);
        handle_keyboard_selection(editor, state, map_tileset, &response, &selected_tiles);
    }
    paint_overlays(&painter, state, map_tileset, &selected_tiles, &response, drop_index.is_some());
    if let Some(id) =
        response.hover_pos().and_then(|position| state.sheet.tile_at(position)).filter(|_| state.anchor.is_none())
    {
        let class = map_tileset.tileset.tile(id).map_or("", |tile| &tile.class);
        response.clone().on_hover_text_at_pointer(format!("Tile {}  {class}", id.0).trim_end());
    }
    menus::show_context_menu(&response, |ui| menus::show_enabled_commands(ui, editor, TILE_COMMANDS));
}

/// Adds tiles that are dropped on the frame list, or clicked while recording, to the animation of the first selected
/// tile. Returns true if that consumed the pointer input, which then must not change the selection.
fn handle_frame_insertion(
    editor: &mut Editor,
    state: &mut State,
    insert_state: &mut FrameInsertState,
    drop_index: Option<usize>,
    response: &Response,
    tileset: TilesetKey,
    selected_tiles: &[TileId],
) -> bool {
    let animated_tile = selected_tiles.first().map(|tile| (tileset, *tile));
    insert_state.recording = insert_state.recording.filter(|recording| Some(*recording) == animated_tile);
    if response.drag_started_by(PointerButton::Primary) {
        let pressed_tile =
            response.ctx.input(|input| input.pointer.press_origin()).and_then(|position| state.sheet.tile_at(position));
        insert_state.dragged_tiles = match pressed_tile {
            Some(tile) if selected_tiles.contains(&tile) => selected_tiles.to_vec(),
            pressed_tile => pressed_tile.into_iter().collect(),
        };
    }
    let dropped_tiles = if response.dragged() { Vec::new() } else { std::mem::take(&mut insert_state.dragged_tiles) };
    let clicked = response
        .interact_pointer_pos()
        .filter(|_| response.clicked())
        .and_then(|position| state.sheet.tile_at(position));
    if let Some(animated_tile) = animated_tile.filter(|_| drop_index.is_some() && response.drag_stopped()) {
        FrameInsertState::insert_frames(editor, animated_tile, drop_index, &dropped_tiles);
        state.anchor = None;
        response.ctx.request_repaint();
        return true;
    }
    if let Some((animated_tile, tile)) = insert_state.recording.zip(clicked) {
        FrameInsertState::insert_frames(editor, animated_tile, None, &[tile]);
    }
    insert_state.recording.is_some()
}

fn handle_pointer_selection(
    ui: &Ui,
    editor: &mut Editor,
    state: &mut State,
    map_tileset: &MapTileset,
    response: &Response,
    selected_tiles: &[TileId],
) {
    let (origin, modifiers) = ui.input(|input| (input.pointer.press_origin(), input.modifiers));
    if response.drag_started_by(PointerButton::Primary) {
        state.anchor = origin.and_then(|position| state.sheet.cell_at(position));
    }
    let Some(cell) = response.interact_pointer_pos().and_then(|position| state.sheet.cell_at(position)) else { return };
    let is_unselected = state.sheet.tile_in_cell(cell).is_some_and(|tile| !selected_tiles.contains(&tile));
    if !(response.clicked()
        || response.drag_stopped_by(PointerButton::Primary)
        || (response.secondary_clicked() && is_unselected))
    {
        return;
    }
    let shift_anchor = selected_tiles.first().filter(|_| modifiers.shift).and_then(|tile| state.sheet.tile_cell(*tile));
    let block = cells_spanning(state.anchor.take().or(shift_anchor).unwrap_or(cell), cell);
    let retained = selected_tiles
        .iter()
        .filter(|_| modifiers.command)
        .filter_map(|tile| state.sheet.tile_cell(*tile))
        .filter(|position| !block.contains(*position));
    let added = positions(block).filter(|_| !modifiers.command || is_unselected || block.area() > 1);
    let tiles: Vec<_> =
        retained.chain(added).filter_map(|position| Some((position, state.sheet.tile_in_cell(position)?))).collect();
    if let [(_, tile)] = tiles[..] {
        let latest = (map_tileset.key, tile, map_tileset.tileset.columns());
        state.recently_used.retain(|recent| *recent != latest);
        state.recently_used.insert(0, latest);
        state.recently_used.truncate(MAX_RECENT_TILES);
    }
    (state.last_scrolled_to, state.keyboard_range) = (tiles.first().map(|(_, tile)| *tile), None);
    apply_tile_selection(editor, map_tileset, tiles);
    ui.ctx().request_repaint();
}

/// The arrow keys move the selection, or extend it with Shift.
fn handle_keyboard_selection(
    editor: &mut Editor,
    state: &mut State,
    map_tileset: &MapTileset,
    response: &Response,
    selected_tiles: &[TileId],
) {
    if !response.has_focus() {
        state.keyboard_range = None;
        return;
    }
    let Some((step, extends)) = tileset_view::read_arrow_step(response) else { return };
    let current =
        state.keyboard_range.or_else(|| state.sheet.tile_cell(*selected_tiles.first()?).map(|cell| (cell, cell)));
    let (anchor, to) = current.map_or(Default::default(), |(anchor, cursor)| (anchor, cursor + step));
    let Some(tile) = state.sheet.tile_in_cell_checked(to) else { return };
    let (from, _) = *state.keyboard_range.insert((if extends { anchor } else { to }, to));
    let tiles: Vec<_> = positions(cells_spanning(from, to))
        .filter_map(|position| Some((position, state.sheet.tile_in_cell(position)?)))
        .collect();
    state.last_scrolled_to = tiles.first().map(|(_, tile)| *tile);
    state.sheet.scroll_to(tile);
    apply_tile_selection(editor, map_tileset, tiles);
}

fn paint_overlays(
    painter: &Painter,
    state: &State,
    map_tileset: &MapTileset,
    selected_tiles: &[TileId],
    response: &Response,
    is_dragging_to_frames: bool,
) {
    let accent = theme::SELECTION;
    let visible_rect =
        |tile: &TileId| state.sheet.tile_rect(*tile).filter(|rect| painter.clip_rect().intersects(*rect));
    for rect in map_tileset
        .tileset
        .tiles
        .iter()
        .filter(|(_, tile)| !tile.animation.is_empty())
        .filter_map(|(id, _)| visible_rect(id))
    {
        let corner = rect.right_bottom() - vec2(2.0, 2.0);
        let play_icon = vec![corner - vec2(6.0, 7.0), corner - vec2(0.0, 3.5), corner - vec2(6.0, 0.0)];
        painter.add(egui::Shape::convex_polygon(play_icon, Color32::WHITE, (1.0, Color32::BLACK)));
    }
    let pointer = response.interact_pointer_pos().or(response.hover_pos());
    let dragged = state
        .anchor
        .filter(|_| !is_dragging_to_frames)
        .zip(pointer.and_then(|position| state.sheet.cell_at(position)))
        .and_then(|(from, to)| state.sheet.cells_rect(cells_spanning(from, to)));
    let mut rects: Vec<Rect> =
        dragged.map_or_else(|| selected_tiles.iter().filter_map(visible_rect).collect(), |rect| vec![rect]);
    // Draw one outline if the selection is a full rectangle.
    let bounds = rects.iter().fold(Rect::NOTHING, |bounds, rect| bounds.union(*rect));
    if !rects.is_empty() && rects.iter().map(Rect::area).sum::<f32>() > bounds.area() * 0.999 {
        rects = vec![bounds];
    }
    for rect in rects {
        painter.rect(rect, 0.0, accent.gamma_multiply(0.25), (2.0, Color32::WHITE), StrokeKind::Inside);
        painter.rect_stroke(rect, 0.0, (1.0, accent), StrokeKind::Outside);
    }
    if let Some(rect) = response.hover_pos().and_then(|position| state.sheet.tile_rect(state.sheet.tile_at(position)?))
    {
        painter.rect_stroke(rect, 0.0, (1.0, Color32::WHITE), StrokeKind::Inside);
    }
}
