//! The Find panel: find and replace across the project.

use std::sync::{Arc, Weak};

use egui::{Button, ComboBox, TextEdit, Ui, vec2};
use strum::VariantArray;

use crate::{
    editor::Editor,
    project::{ProjectSnapshot, SearchField, SearchResult, TextQuery, TileQuery, format_count},
    ui::{App, thumbnails::ThumbnailCache, widgets},
};

const TILE_FIELD_LABEL: &str = "Tile";

#[derive(Default)]
pub struct State {
    query: TextQuery,
    replacement: String,
    /// The search is for a tile instead of text.
    is_tile_search: bool,
    tiles: [Option<TileQuery>; 2],
    hits: Vec<SearchResult>,
    /// The snapshot, text query and tile for which `hits` was computed.
    cache_key: (Weak<ProjectSnapshot>, Option<TextQuery>, Option<TileQuery>),
}

fn show_tile_slot(
    ui: &mut Ui,
    editor: &Editor,
    thumbnails: &mut ThumbnailCache,
    label: &str,
    slot: &mut Option<TileQuery>,
) {
    if let Some(tile) = slot {
        let (_, rect) = ui.allocate_space(vec2(22.0, 22.0));
        thumbnails.paint_tile(ui, rect, &editor.images, &tile.tileset.tileset, tile.id);
        ui.label(format!("{} {}", tile.tileset.tileset.name, tile.id.0));
    }
    let selected_tile = editor.selected_tile_name();
    if ui
        .add_enabled(selected_tile.is_some(), Button::new(label))
        .on_disabled_hover_text("Pick a tile in the Tilesets panel first")
        .clicked()
    {
        *slot = selected_tile;
    }
}

impl State {
    fn show_field_combo(&mut self, ui: &mut Ui) {
        let selected_text =
            if self.is_tile_search { TILE_FIELD_LABEL.to_owned() } else { self.query.field.to_string() };
        let list = ComboBox::from_id_salt("find by").width(120.0).selected_text(selected_text).show_ui(ui, |ui| {
            for field in SearchField::VARIANTS {
                if ui.selectable_label(!self.is_tile_search && self.query.field == *field, field.to_string()).clicked()
                {
                    (self.is_tile_search, self.query.field) = (false, *field);
                }
            }
            ui.selectable_value(&mut self.is_tile_search, true, TILE_FIELD_LABEL);
        });
        list.response.accessible_name("Find by");
    }

    fn show_text_fields(&mut self, ui: &mut Ui, should_take_focus: bool) {
        let width = ((ui.available_width() - 260.0) / 2.0 - 12.0).clamp(80.0, 240.0);
        let mut add_field = |text: &mut String, name: &str| {
            ui.add(TextEdit::singleline(text).hint_text(name).desired_width(width).margin(vec2(5.0, 3.0)))
                .accessible_name(name)
        };
        let query_field = add_field(&mut self.query.text, "Text to find");
        add_field(&mut self.replacement, "Replace with");
        self.replacement.retain(|character| !character.is_control());
        if should_take_focus {
            widgets::focus_and_select(ui, &query_field);
        }
        ui.checkbox(&mut self.query.is_exact, "Exact").on_hover_text("The whole text, in the same letter case");
    }

    fn update_hits(&mut self, snapshot: &Arc<ProjectSnapshot>) {
        let (text, tile) =
            ((!self.is_tile_search).then(|| self.query.clone()), self.tiles[0].clone().filter(|_| self.is_tile_search));
        if !self.cache_key.0.ptr_eq(&Arc::downgrade(snapshot))
            || (&text, &tile) != (&self.cache_key.1, &self.cache_key.2)
        {
            let text_hits = text.iter().flat_map(|query| snapshot.project.find_text(query));
            self.hits = text_hits.chain(tile.iter().flat_map(|tile| snapshot.project.find_tile(tile))).collect();
            self.cache_key = (Arc::downgrade(snapshot), text, tile);
        }
    }

    fn preview_replacement(&self, editor: &mut Editor) {
        let (query, replacement) = (self.query.clone(), self.replacement.clone());
        match self.tiles.clone() {
            [Some(old), Some(new)] if self.is_tile_search => {
                editor.preview_change(move |project| project.replace_tile(&old, &new))
            }
            _ => editor.preview_change(move |project| project.replace_text(&query, &replacement)),
        }
    }
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let (editor, state) = (&mut app.editor, &mut app.projects.find);
    let Some(snapshot) = editor.projects.snapshot().cloned() else {
        return widgets::show_empty_hint(ui, "Open a folder to search its maps.");
    };
    let search_request = editor.projects.search.take();
    if let Some(tile) = search_request.clone() {
        (state.is_tile_search, state.tiles) = (tile.is_some(), [tile, None]);
    }
    ui.horizontal_wrapped(|ui| {
        state.show_field_combo(ui);
        if state.is_tile_search {
            let [old, new] = &mut state.tiles;
            show_tile_slot(ui, editor, &mut app.thumbnails, "Find Picked Tile", old);
            show_tile_slot(ui, editor, &mut app.thumbnails, "Replace with Picked Tile", new);
        } else {
            state.show_text_fields(ui, search_request.is_some());
        }
        state.update_hits(&snapshot);
        let can_replace = !state.hits.is_empty() && (!state.is_tile_search || state.tiles[1].is_some());
        if ui.add_enabled(can_replace, Button::new("Replace All…")).clicked() {
            state.preview_replacement(editor);
        }
    });
    let file_count = state.hits.chunk_by(|a, b| a.location.file == b.location.file).count();
    ui.weak(format!(
        "{} in {}",
        format_count(state.hits.len() as u64, "result"),
        format_count(file_count as u64, "file")
    ));
    super::show_rows(ui, "hits", state.hits.len(), None, |ui, index| {
        let SearchResult { location, text } = &state.hits[index];
        if widgets::show_text_row(
            ui,
            ui.scope_id().with("row"),
            None,
            text,
            &snapshot.project.config.display_path(&location.file),
            false,
        )
        .clicked()
        {
            editor.reveal_location(location.clone());
        }
    });
}
