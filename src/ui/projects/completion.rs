//! Autocompletion for text fields, from the names and values that the project already uses.

use std::sync::Arc;

use egui::{Area, Context, Frame, Id, Key, Modifiers, Order, Rect, Response, Ui};

use crate::{
    project::{CompletionIndex, ProjectSnapshot, filter_fuzzy},
    ui::widgets,
};

const MAX_SUGGESTIONS: usize = 8;

#[derive(Clone, Copy, Default)]
struct PopupState {
    rect: Option<Rect>,
    selected_index: Option<usize>,
}

fn snapshot_id() -> Id {
    Id::unique("project snapshot")
}

/// Stores `snapshot` in egui's memory, where any text field can read it.
pub(super) fn store_snapshot(ctx: &Context, snapshot: Option<&Arc<ProjectSnapshot>>) {
    ctx.data_mut(|data| data.insert_temp(snapshot_id(), snapshot.cloned()));
}

pub fn load_snapshot(ui: &Ui) -> Option<Arc<ProjectSnapshot>> {
    ui.data(|data| data.get_temp(snapshot_id())).flatten()
}

/// Call immediately after adding `field`. Returns true if a suggestion was accepted and written to `text`.
pub fn show_suggestions(
    ui: &Ui,
    field: &Response,
    text: &mut String,
    list_candidates: impl FnOnce(&CompletionIndex) -> Vec<&str>,
) -> bool {
    let id = field.id.with("completion");
    let mut popup: PopupState = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    // The press on a suggestion has already removed focus from the field.
    let is_hovered =
        popup.rect.zip(ui.ctx().pointer_latest_pos()).is_some_and(|(rect, position)| rect.contains(position));
    let Some(snapshot) = load_snapshot(ui).filter(|_| field.has_focus() || field.lost_focus() || is_hovered) else {
        return false;
    };
    let mut suggestions = filter_fuzzy(
        text,
        list_candidates(&snapshot.completions).into_iter().filter(|suggestion| suggestion != text),
        |suggestion| suggestion,
    );
    suggestions.truncate(MAX_SUGGESTIONS);
    if suggestions.is_empty() {
        return false;
    }
    let consume_key = |key| field.has_focus() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    popup.selected_index = match popup.selected_index {
        _ if field.changed() => None,
        selected if consume_key(Key::ArrowDown) => {
            Some(selected.map_or(0, |index| (index + 1).min(suggestions.len() - 1)))
        }
        selected if consume_key(Key::ArrowUp) => selected.and_then(|index| index.checked_sub(1)),
        selected => selected,
    };
    let mut accepted_index = popup.selected_index.filter(|_| ui.input(|input| input.key_pressed(Key::Enter)));
    if field.has_focus() || is_hovered {
        let area = Area::new(id).order(Order::Tooltip).fixed_pos(field.rect.left_bottom()).show(ui.ctx(), |ui| {
            Frame::menu(ui.style()).show(ui, |ui| {
                ui.set_width(field.rect.width().max(140.0));
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, suggestion) in suggestions.iter().enumerate() {
                    let row = widgets::show_text_row(
                        ui,
                        id.with(index),
                        None,
                        suggestion,
                        "",
                        popup.selected_index == Some(index),
                    );
                    accepted_index = accepted_index.or(row.clicked().then_some(index));
                }
            });
        });
        popup.rect = Some(area.response.rect);
    }
    let Some(suggestion) = accepted_index.and_then(|index| suggestions.get(index)) else {
        if !ui.input(|input| input.key_pressed(Key::Enter) || input.key_pressed(Key::Escape)) {
            ui.data_mut(|data| data.insert_temp(id, popup));
        }
        return false;
    };
    (*suggestion).clone_into(text);
    field.surrender_focus();
    true
}
