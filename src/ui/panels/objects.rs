//! The Objects panel: a searchable list of the map's objects.

use std::sync::{Arc, Weak};

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;

use crate::{
    edit::objects::{self, Selection},
    editor::DocumentStore,
    model::{EXIT_CLASS, LayerKey, Map, Object, SPAWN_CLASS, Shape},
    ui::{App, canvas, keyboard_focus::FollowFocus, menus, theme, widgets},
};

#[derive(Default)]
pub struct State {
    query: String,
    /// The map and query for which `rows` was computed.
    cache_key: (Weak<Map>, String),
    rows: Vec<(LayerKey, Arc<Object>)>,
    /// The keys of `rows`; `None` without a query.
    filter: Option<Arc<Selection>>,
    was_shown: bool,
    /// The row index at which a Shift+click range starts.
    anchor: usize,
}

impl State {
    /// The objects that match the query, if the panel was shown since the last call.
    pub fn take_filter(&mut self) -> Option<Arc<Selection>> {
        std::mem::take(&mut self.was_shown).then(|| self.filter.clone()).flatten()
    }
}

fn choose_icon(object: &Object) -> Icon {
    match (object.class(), object.shape()) {
        _ if object.is_locked() => Icon::Lock,
        _ if !object.visible() => Icon::EyeOff,
        (SPAWN_CLASS, _) => Icon::MapPin,
        (EXIT_CLASS, _) => Icon::DoorOpen,
        _ if object.is_tile() => Icon::Image,
        (_, Shape::Rectangle) => Icon::Square,
        (_, Shape::Ellipse) => Icon::Circle,
        (_, Shape::Capsule) => Icon::Pill,
        (_, Shape::Point) => Icon::Crosshair,
        (_, Shape::Polygon(_)) => Icon::Pentagon,
        (_, Shape::Polyline(_)) => Icon::Spline,
        (_, Shape::Text(_)) => Icon::Type,
    }
}

fn search_objects(map: &Map, query: &str) -> Vec<(LayerKey, Arc<Object>)> {
    let query = query.trim().to_lowercase();
    let contains_query = |text: &str| !text.is_empty() && text.to_lowercase().contains(&query);
    let matches = |object: &Object| {
        query.is_empty()
            || query.parse() == Ok(object.id.0)
            || contains_query(object.name())
            || contains_query(map.object_class(object))
            || object
                .properties
                .iter()
                .any(|(name, typed)| contains_query(name) || contains_query(&typed.value.text("".as_ref())))
    };
    let mut rows: Vec<_> = map
        .objects()
        .filter(|(_, object)| matches(object))
        .map(|(layer, object)| (layer.key, Arc::clone(object)))
        .collect();
    rows.reverse();
    rows
}

/// Centers the view on the selected objects if their center is not visible.
fn scroll_to_selection(documents: &mut DocumentStore) {
    if let Some(document) = documents.active()
        && let Some(bounds) = objects::compute_bounds(document.map(), &document.selection.objects)
            .filter(|bounds| !document.view.visible_rect().contains(bounds.center()))
        && let Some(view) = documents.active_view_mut()
    {
        view.center = bounds.center();
    }
}

pub fn show(ui: &mut Ui, app: &mut App) {
    if app.editor.document().is_some_and(|document| document.shows_sheet()) {
        return widgets::show_empty_hint(ui, "A tile's collision shapes are listed here while you edit them.");
    }
    let (editor, state) = (&mut app.editor, &mut app.panels.objects);
    let Some((map, selection)) =
        editor.document().map(|document| (Arc::clone(document.map()), Arc::clone(&document.selection.objects)))
    else {
        return widgets::show_empty_hint(ui, "Open a map to list its objects.");
    };
    widgets::show_search_field(ui, &mut state.query, "Search objects");
    if !state.cache_key.0.ptr_eq(&Arc::downgrade(&map)) || state.cache_key.1 != state.query {
        (state.rows, state.cache_key) =
            (search_objects(&map, &state.query), (Arc::downgrade(&map), state.query.clone()));
        let keys = state.rows.iter().map(|(_, object)| object.key);
        state.filter = (!state.query.trim().is_empty()).then(|| Arc::new(keys.collect()));
    }
    state.was_shown = true;
    if state.rows.is_empty() {
        return widgets::show_empty_hint(
            ui,
            if state.query.is_empty() {
                "No objects yet. Place a spawn with Shift+S, or an exit with Shift+E."
            } else {
                "No object matches."
            },
        );
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().auto_shrink(false).show_rows_following_focus(
        ui,
        theme::ROW_HEIGHT,
        state.rows.len(),
        |ui, range| {
            for index in range {
                let (layer, object) = &state.rows[index];
                let name = match (object.name(), object.shape()) {
                    ("", Shape::Text(text)) if !text.text.is_empty() => text.text.chars().take(80).collect(),
                    ("", _) => format!("Object {}", object.id.0),
                    (name, _) => name.to_owned(),
                };
                let detail = [map.object_class(object), map.layer(*layer).map_or("", |layer| &layer.name)]
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join(" · ");
                let is_selected = selection.contains(&object.key);
                let row = widgets::show_text_row(
                    ui,
                    ui.scope_id().with(object.key),
                    Some(choose_icon(object)),
                    &name,
                    &detail,
                    is_selected,
                );
                if row.clicked() || (menus::is_context_menu_requested(&row) && !is_selected) {
                    let modifiers = ui.input(|input| input.modifiers);
                    let mut keys = if modifiers.command { (*selection).clone() } else { Default::default() };
                    state.anchor = if modifiers.shift { state.anchor.min(state.rows.len() - 1) } else { index };
                    keys.extend(
                        state.rows[index.min(state.anchor)..=index.max(state.anchor)]
                            .iter()
                            .map(|(_, object)| object.key),
                    );
                    keys.retain(|key| !(modifiers.command && is_selected && *key == object.key));
                    editor.update_selection(|map, selection_state| selection_state.select_objects(map, keys));
                    scroll_to_selection(&mut editor.documents);
                    ui.ctx().request_repaint();
                }
                if row.double_clicked() {
                    editor.messages.push_request(crate::editor::UiRequest::RenameCurrent);
                }
                menus::show_context_menu(&row, |ui| canvas::show_context_menu(ui, editor));
            }
        },
    );
}
