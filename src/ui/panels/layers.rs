//! The Layers panel: the layer tree, topmost first.

use std::sync::Arc;

use egui::{Panel, Rect, Response, ScrollArea, Sense, Slider, TextEdit, Ui, pos2, vec2};
use lucide_icons::Icon;
use rustc_hash::FxHashSet;

use crate::{
    edit::layers::{self, InsertionPoint},
    editor::{Editor, UndoMode},
    model::{EffectiveLayerState, Layer, LayerKey, LayerKind, Map},
    ui::{App, keyboard_focus::FollowFocus, menus, theme, widgets},
};

#[rustfmt::skip]
const LAYER_COMMANDS: &[&str] = &[
    "edit.rename", "layer.duplicate", "layer.merge-down", "layer.group", "layer.ungroup", "layer.remove", "",
    "layer.raise", "layer.lower", "",
    "layer.toggle-visible", "layer.toggle-lock", "layer.others-visible", "layer.others-lock", "",
    "live.edit", "live.release",
];
const INDENT: f32 = 14.0;
const MIN_WIDTH_FOR_OPACITY_LABEL: f32 = 95.0;

#[derive(Default)]
pub struct State {
    collapsed: FxHashSet<LayerKey>,
    /// The layer, its edited name, and whether the field still needs to take focus.
    renaming: Option<(LayerKey, String, bool)>,
    last_scrolled_to: Option<LayerKey>,
}

impl State {
    pub fn start_renaming_current(&mut self, editor: &Editor) {
        let layer = editor.document().and_then(|document| document.map().layer(document.selection.layer()?));
        self.renaming = layer.map(|layer| (layer.key, layer.name.clone(), true));
    }

    fn collect_rows<'a>(&self, layers: &'a [Arc<Layer>], rows: &mut Vec<&'a Layer>) {
        for layer in layers.iter().rev() {
            rows.push(layer);
            if !self.collapsed.contains(&layer.key) {
                self.collect_rows(layer.children(), rows);
            }
        }
    }
}

fn edit_layer<'a>(editor: &mut Editor, undo: impl Into<UndoMode<'a>>, key: LayerKey, change: impl FnOnce(&mut Layer)) {
    editor.edit_or_warn(undo, |map, _| map.layer_mut(key).map(change).unwrap_or_default());
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let (editor, state) = (&mut app.editor, &mut app.panels.layers);
    let Some(map) =
        editor.document().filter(|document| document.is_editing_map()).map(|document| Arc::clone(document.map()))
    else {
        return widgets::show_empty_hint(ui, "Layers belong to maps. Open one to see them.");
    };
    Panel::bottom("layer buttons")
        .frame(egui::Frame::NONE)
        .show_separator_line(false)
        .show(ui, |ui| show_buttons(ui, editor, &map));
    let mut rows = Vec::new();
    state.collect_rows(&map.layers, &mut rows);
    if rows.is_empty() {
        widgets::show_empty_hint(ui, "No layers yet. Add one with + below.");
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    let effective_states: rustc_hash::FxHashMap<_, _> =
        map.layers_with_state().map(|(layer, effective_state)| (layer.key, effective_state)).collect();
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(24.0).show_following_focus(ui, |ui| {
        for (layer, effective_state) in
            rows.iter().filter_map(|layer| Some((layer, *effective_states.get(&layer.key)?)))
        {
            let response = show_row(ui, editor, state, layer, effective_state);
            handle_selection(ui, editor, &response, layer.key, &rows);
            handle_drag_and_drop(ui, editor, &response, &map, layer);
            menus::show_context_menu(&response, |ui| menus::show_enabled_commands(ui, editor, LAYER_COMMANDS));
        }
    });
}

fn show_buttons(ui: &mut Ui, editor: &mut Editor, map: &Map) {
    ui.add_space(2.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        egui::Popup::menu(&widgets::show_icon_button(ui, Icon::Plus, "Add Layer")).show(|ui| {
            menus::show_commands(
                ui,
                editor,
                &["layer.new-tiles", "layer.new-objects", "layer.new-image", "layer.new-group"],
            );
        });
        ["layer.raise", "layer.lower", "layer.duplicate", "layer.remove", "view.highlight"]
            .into_iter()
            .for_each(|id| widgets::show_command_icon(ui, editor, id, theme::ROW_HEIGHT));
        let Some(mut opacity) =
            editor.selection().and_then(|selection| map.layer(selection.layer()?)).map(|layer| layer.opacity)
        else {
            return;
        };
        ui.add_space(6.0);
        if ui.available_width() >= MIN_WIDTH_FOR_OPACITY_LABEL {
            ui.weak("Opacity");
            ui.add_space(6.0);
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 4.0).max(20.0);
        let slider = ui.add(
            Slider::new(&mut opacity, 0.0..=1.0)
                .clamping(egui::SliderClamping::Edits)
                .max_decimals(2)
                .show_value(false),
        );
        if slider.accessible_name("Layer opacity").on_hover_text(format!("Opacity {:.0}%", opacity * 100.0)).changed() {
            editor.edit_or_warn(UndoMode::gesture("change-opacity", "Change Opacity"), |map, selection| {
                selection
                    .layers
                    .iter()
                    .for_each(|key| map.layer_mut(*key).into_iter().for_each(|layer| layer.opacity = opacity))
            });
        }
    });
}

fn show_row(
    ui: &mut Ui,
    editor: &mut Editor,
    state: &mut State,
    layer: &Layer,
    effective_state: EffectiveLayerState,
) -> Response {
    let (key, colors) = (layer.key, theme::colors(ui.visuals()));
    let is_selected = editor.selection().is_some_and(|selection| selection.layers.contains(&key));
    let response = widgets::show_list_row(
        ui,
        ui.scope_id().with(key),
        &format!("Layer {}", layer.name),
        is_selected,
        Sense::click_and_drag(),
    );
    if editor.selection().and_then(|selection| selection.layer()) == Some(key)
        && state.last_scrolled_to.replace(key) != Some(key)
    {
        response.scroll_to_me(None);
    }
    let icon_rect_at = |left: f32| Rect::from_min_size(pos2(left, response.rect.top() + 1.0), vec2(22.0, 22.0));
    let (icon_rect, lock_rect, visibility_rect) = (
        icon_rect_at(response.rect.left() + 2.0 + INDENT * effective_state.depth as f32),
        icon_rect_at(response.rect.right() - 48.0),
        icon_rect_at(response.rect.right() - 24.0),
    );
    match layer.kind {
        LayerKind::Group(_) => {
            let icon = if state.collapsed.contains(&key) { Icon::ChevronRight } else { Icon::ChevronDown };
            if widgets::show_icon_button_at(
                ui,
                icon_rect,
                response.id.with("fold"),
                icon,
                &format!("Fold {}", layer.name),
                colors.text,
                false,
            )
            .clicked()
                && !state.collapsed.remove(&key)
            {
                state.collapsed.insert(key);
            }
        }
        LayerKind::Tiles(_) => widgets::paint_icon(ui, icon_rect.center(), Icon::Grid2x2, 14.0, colors.weak),
        LayerKind::Objects(_) => widgets::paint_icon(ui, icon_rect.center(), Icon::Shapes, 14.0, colors.weak),
        LayerKind::Image(_) => widgets::paint_icon(ui, icon_rect.center(), Icon::Image, 14.0, colors.weak),
    }
    let name_rect = response.rect.with_min_x(icon_rect.right() + 2.0).with_max_x(lock_rect.left() - 2.0);
    if let Some((_, name, should_take_focus)) = state.renaming.as_mut().filter(|(other_key, ..)| *other_key == key) {
        let field =
            ui.place(name_rect, TextEdit::singleline(name).id(response.id.with("name"))).accessible_name("Layer name");
        if std::mem::take(should_take_focus) {
            widgets::focus_and_select(ui, &field);
        } else if !field.has_focus()
            && let Some((_, name, _)) =
                state.renaming.take().filter(|_| !ui.input(|input| input.key_pressed(egui::Key::Escape)))
        {
            edit_layer(editor, "Rename Layer", key, |layer| layer.name = name.replace(char::is_control, ""));
        }
    } else {
        widgets::paint_text_line(
            ui,
            name_rect,
            &layer.name,
            if effective_state.visible { colors.text } else { colors.weak },
        );
    }
    let (icon, color, verb) = if layer.locked {
        (Icon::Lock, colors.warning, "Unlock")
    } else {
        (Icon::LockOpen, colors.weak.gamma_multiply(0.5), "Lock")
    };
    if widgets::show_icon_button_at(
        ui,
        lock_rect,
        response.id.with("lock"),
        icon,
        &format!("{verb} {}", layer.name),
        color,
        false,
    )
    .on_hover_text(verb)
    .clicked()
    {
        edit_layer(editor, "Lock or Unlock Layer", key, |layer| layer.locked ^= true);
    }
    let (icon, color, verb) =
        if layer.visible { (Icon::Eye, colors.text, "Hide") } else { (Icon::EyeOff, colors.weak, "Show") };
    if widgets::show_icon_button_at(
        ui,
        visibility_rect,
        response.id.with("eye"),
        icon,
        &format!("{verb} {}", layer.name),
        color,
        false,
    )
    .on_hover_text(verb)
    .clicked()
    {
        edit_layer(editor, "Show or Hide Layer", key, |layer| layer.visible ^= true);
    }
    if response.double_clicked() {
        state.renaming = Some((key, layer.name.clone(), true));
    }
    response
}

fn handle_selection(ui: &Ui, editor: &mut Editor, response: &Response, key: LayerKey, rows: &[&Layer]) {
    let (modifiers, mut keys) = (
        ui.input(|input| input.modifiers),
        editor.selection().map(|selection| selection.layers.clone()).unwrap_or_default(),
    );
    if !response.clicked()
        && !((menus::is_context_menu_requested(response) || response.drag_started()) && !keys.contains(&key))
    {
        return;
    }
    let index_of = |key: LayerKey| rows.iter().position(|layer| layer.key == key);
    let was_selected = keys.contains(&key);
    match keys.last().copied().and_then(index_of).zip(index_of(key)) {
        Some((from, to)) if modifiers.shift => keys.extend(
            rows[from.min(to)..=from.max(to)]
                .iter()
                .map(|layer| layer.key)
                .filter(|other_key| !keys.contains(other_key))
                .collect::<Vec<_>>(),
        ),
        _ if modifiers.command => {}
        _ => keys.clear(),
    }
    keys.retain(|other_key| *other_key != key);
    keys.extend((!modifiers.command || !was_selected || keys.is_empty()).then_some(key));
    editor.cancel_gesture();
    editor.update_selection(|_, selection| selection.select_layers(keys));
    ui.ctx().request_repaint();
}

/// A drop on the upper part of a row moves the selected layers above it, on the lower part below it, and on the middle
/// of a group into the group.
fn handle_drag_and_drop(ui: &Ui, editor: &mut Editor, response: &Response, map: &Map, layer: &Layer) {
    response.dnd_set_drag_payload(layer.key);
    let Some(((group, index), pointer)) =
        response.dnd_hover_payload::<LayerKey>().and(map.locate_layer(layer.key)).zip(ui.ctx().pointer_latest_pos())
    else {
        return;
    };
    let (rect, stroke) = (response.rect, (2.0, theme::colors(ui.visuals()).accent));
    let slot = match (pointer.y - rect.top()) / rect.height() {
        0.3..0.8 if matches!(layer.kind, LayerKind::Group(_)) => {
            ui.painter().rect_stroke(rect, 4.0, stroke, egui::StrokeKind::Inside);
            InsertionPoint { group: Some(layer.key), index: layer.children().len() }
        }
        y_fraction => {
            ui.painter().hline(rect.x_range(), if y_fraction < 0.5 { rect.top() } else { rect.bottom() }, stroke);
            InsertionPoint { group, index: index + usize::from(y_fraction < 0.5) }
        }
    };
    if response.dnd_release_payload::<LayerKey>().is_some() {
        editor.edit_or_warn("Move Layers", |map, selection| {
            layers::filter_outermost(map, &selection.layers).into_iter().fold(slot, |slot, key| {
                layers::move_to(map, key, slot).map_or(slot, |()| InsertionPoint::above(map, Some(key)))
            });
        });
    }
}
