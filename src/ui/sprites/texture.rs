//! The texture with its sprites' rectangles, which are drawn, moved and resized here.

use std::sync::Arc;

use egui::{
    Align2, Color32, CursorIcon, FontId, Painter, PointerButton, Rect, Response, Role, Sense, StrokeKind, Ui,
    WidgetInfo, vec2,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BACKGROUND_COLOR_OPTION, BOXES_COLOR_OPTION, OpenSpriteset, SELECTION_COLOR_OPTION};
use crate::{
    editor::{Editor, View, Zoom, sprites::DragTarget},
    model::{Grid, Image, ImageLayer, Layer, LayerKind, Map, PixelRect, PixelSize, TileId, WorldRect},
    render::Options,
    ui::{App, Viewport, pages::PageCache, theme},
};

/// The maximum distance at which the pointer grabs an edge, in points.
const EDGE_HIT_TOLERANCE: f64 = 5.0;
const POINTS_PER_DOUBLING: f32 = 200.0;

#[derive(Default)]
pub struct State {
    pages: PageCache,
    /// The texture as a map with one image layer, so that the cost depends only on the visible area.
    map: Option<Arc<Map>>,
}

fn build_texture_map(texture: &Image) -> Map {
    let layer = LayerKind::Image(ImageLayer { image: Some(texture.clone()), ..ImageLayer::default() });
    let grid = Grid::orthogonal((1, 1).into(), texture.size.max(PixelSize::splat(1)));
    Map { layers: vec![Arc::new(Layer::new("Texture", layer))], ..Map::new(grid) }
}

fn to_world_rect(rect: PixelRect) -> WorldRect {
    rect.to_f64().cast_unit()
}

fn compute_bounds(spriteset: &OpenSpriteset) -> WorldRect {
    let texture = PixelRect::from_size(spriteset.set.texture.as_ref().map(|texture| texture.size).unwrap_or_default());
    to_world_rect(spriteset.set.sprites.values().fold(texture, |bounds, sprite| bounds.union(&sprite.rect)))
}

pub fn fit_view(editor: &mut Editor, spriteset: &OpenSpriteset) {
    if let Some(view) = editor.documents.active_view_mut() {
        view.initialize(compute_bounds(spriteset), Zoom(16.0));
    }
}

fn handle_pan_and_zoom(ui: &Ui, response: &Response, view: &mut View, wheel_zooms: bool) {
    let (scroll, zoom_delta) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
    let mut pan = if response.dragged_by(PointerButton::Middle) { response.drag_delta() } else { vec2(0.0, 0.0) };
    if let Some(position) = response.hover_pos() {
        let factor = zoom_delta * if wheel_zooms { (scroll.y / POINTS_PER_DOUBLING).exp2() } else { 1.0 };
        if factor != 1.0 {
            view.zoom_at(
                Viewport::from_view(response.rect, view).to_world(position),
                Zoom(view.zoom.0 * f64::from(factor)),
            );
        }
        pan += if wheel_zooms { vec2(scroll.x, 0.0) } else { scroll };
    }
    view.center -= euclid::vec2(view.world_length(pan.x.into()), view.world_length(pan.y.into()));
}

pub fn show(ui: &mut Ui, app: &mut App, spriteset: &OpenSpriteset) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Texture"));
    let (editor, state) = (&mut app.editor, &mut app.sprites.texture);
    let wheel_zooms = editor.settings.preferences.wheel_zooms;
    let Some(view) = editor.documents.active_view_mut().filter(|_| rect.is_positive()) else {
        return;
    };
    view.pixel_ratio = ui.pixels_per_point().into();
    view.size = euclid::size2(rect.width(), rect.height()).to_f64() * view.pixel_ratio;
    if !view.is_initialized {
        view.initialize(compute_bounds(spriteset), Zoom(16.0));
        view.zoom = spriteset.zoom().map_or(view.zoom, Zoom);
    }
    handle_pan_and_zoom(ui, &response, view, wheel_zooms);
    let (viewport, tolerance, painter) =
        (Viewport::from_view(rect, view), view.world_length(EDGE_HIT_TOLERANCE), ui.painter_at(rect));
    app.canvas.viewport = Some(viewport);

    if let Some(texture) = &spriteset.set.texture {
        let cached = state.map.take().filter(|map| map.images().eq([texture]));
        let map = state.map.insert(cached.unwrap_or_else(|| Arc::new(build_texture_map(texture))));
        let options = Options {
            backdrop_color: Some(theme::from_egui(spriteset.color(BACKGROUND_COLOR_OPTION))),
            ..Options::default()
        };
        state.pages.paint(&painter, &viewport, map, options, &editor.images);
    }
    handle_pointer(ui, &response, editor, spriteset, &viewport, tolerance);
    paint_sprites(&painter, editor, spriteset, &viewport);
}

fn handle_pointer(
    ui: &Ui,
    response: &Response,
    editor: &mut Editor,
    spriteset: &OpenSpriteset,
    viewport: &Viewport,
    tolerance: f64,
) {
    let selected = editor.selected_sprites();
    let hit_test = |position| DragTarget::hit_test(&spriteset.set, &selected, viewport.to_world(position), tolerance);
    let (origin, modifiers) = ui.input(|input| (input.pointer.press_origin(), input.modifiers));
    if let Some(position) = origin.filter(|_| response.drag_started_by(PointerButton::Primary)) {
        editor.begin_sprite_drag(hit_test(position), viewport.to_world(position));
    }
    if let Some(position) = response.interact_pointer_pos() {
        editor.sprites.sprite_editor.drag.iter_mut().for_each(|drag| drag.to = viewport.to_world(position));
        if response.clicked() {
            editor.click_texture(hit_test(position), modifiers.command || modifiers.shift);
        }
    }
    if ui.input(|input| input.pointer.secondary_pressed()) {
        editor.sprites.sprite_editor.drag = None;
    }
    if response.drag_stopped() {
        editor.end_sprite_drag();
    }
    if response.clicked() || response.drag_stopped() {
        ui.ctx().request_repaint();
    }
    if let Some(hit) = editor.sprites.sprite_editor.drag.map(|drag| drag.target).or(response.hover_pos().map(hit_test))
    {
        ui.ctx().set_cursor_icon(match hit {
            DragTarget::Texture => CursorIcon::Crosshair,
            DragTarget::Body(_) => CursorIcon::Move,
            DragTarget::Edges(_, edges) if edges.x == 0 => CursorIcon::ResizeVertical,
            DragTarget::Edges(_, edges) if edges.y == 0 => CursorIcon::ResizeHorizontal,
            DragTarget::Edges(_, edges) if edges.x == edges.y => CursorIcon::ResizeNwSe,
            DragTarget::Edges(..) => CursorIcon::ResizeNeSw,
        });
    }
}

/// Paints `text` on a dark background at the top left of `rect`, clipped to `rect`.
fn paint_caption(painter: &Painter, rect: Rect, text: String, color: Color32) {
    if rect.width() >= 20.0 && rect.height() >= 24.0 {
        let galley = painter.layout_no_wrap(text, FontId::proportional(11.0), color);
        let label_rect = Align2::LEFT_TOP.anchor_size(rect.min + vec2(1.0, 1.0), galley.size() + vec2(6.0, 1.0));
        // Each change of the clip rectangle costs a draw call.
        let painter = if rect.contains_rect(label_rect) { painter } else { &painter.with_clip_rect(rect) };
        painter.rect_filled(label_rect, 0.0, Color32::from_black_alpha(170));
        painter.galley(label_rect.min + vec2(3.0, 0.0), galley, color);
    }
}

fn paint_sprites(painter: &Painter, editor: &mut Editor, spriteset: &OpenSpriteset, viewport: &Viewport) {
    let (selected, selected_color) = (editor.selected_sprites(), spriteset.color(SELECTION_COLOR_OPTION));
    let dragged =
        editor.sprites.sprite_editor.drag.map(|drag| drag.compute_rects(&spriteset.set, &selected)).unwrap_or_default();
    let to_visible_rect =
        |rect| Some(viewport.rect_to_screen(to_world_rect(rect))).filter(|rect| rect.intersects(viewport.rect));
    let moved: FxHashMap<_, _> = dragged.iter().copied().collect();
    let current_rect = |id: TileId, rect| moved.get(&Some(id)).copied().unwrap_or(rect);
    let (selected_ids, default_color) = (FxHashSet::from_iter(&selected), spriteset.color(BOXES_COLOR_OPTION));
    for (index, (id, sprite)) in spriteset.set.sprites.iter().enumerate() {
        let Some(rect) = to_visible_rect(current_rect(*id, sprite.rect)) else { continue };
        let color = if selected_ids.contains(id) { selected_color } else { default_color };
        painter.rect_stroke(rect, 0.0, (1.0, color), StrokeKind::Inside);
        paint_caption(
            painter,
            rect,
            if sprite.label.is_empty() { index.to_string() } else { sprite.label.clone() },
            color,
        );
    }
    let selected_rects = selected.iter().filter_map(|id| Some(current_rect(*id, spriteset.set.sprites.get(id)?.rect)));
    for rect in selected_rects
        .chain(dragged.iter().filter(|(id, _)| id.is_none()).map(|(_, rect)| *rect))
        .filter_map(to_visible_rect)
    {
        painter.rect_stroke(rect, 0.0, (2.0, selected_color), StrokeKind::Middle);
        for corner in [rect.left_top(), rect.right_top(), rect.left_bottom(), rect.right_bottom()]
            .into_iter()
            .filter(|_| selected.len() == 1)
        {
            painter.rect(
                Rect::from_center_size(corner, vec2(7.0, 7.0)),
                1.0,
                selected_color,
                (1.0, Color32::BLACK),
                StrokeKind::Inside,
            );
        }
    }
    let slice_color = theme::SELECTION;
    for rect in editor
        .sprites
        .sprite_editor
        .compute_slices(&spriteset.set, &editor.images)
        .into_iter()
        .flatten()
        .filter_map(to_visible_rect)
    {
        painter.rect(rect, 0.0, slice_color.gamma_multiply(0.2), (1.0, slice_color), StrokeKind::Inside);
    }
}
