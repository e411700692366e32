//! Commands on a whole map.

use std::sync::Arc;

use crate::{
    edit::resize,
    editor::{
        Editor, FormKind, UiRequest,
        files::{FileDialogMode, FileDialogRequest},
    },
    formats::{Content, ContentKind},
    images::IMAGE_EXTENSIONS,
    model::{CellRect, LayerKind, Map, ObjectId},
};

pub fn prompt_and_open(editor: &mut Editor) {
    let import_extensions: Vec<_> = editor.formats.iter().flat_map(|format| format.import_extensions()).collect();
    let other_extensions = [IMAGE_EXTENSIONS, &["tiled-project", "world"], &import_extensions].concat();
    let request = FileDialogRequest::new("Open", FileDialogMode::Files).with_content_filter(
        &editor.formats,
        "Maps, tilesets and pictures",
        &[ContentKind::Map, ContentKind::Tileset, ContentKind::Template],
        &other_extensions,
    );
    editor.pick_paths(request, |editor, paths| paths.iter().for_each(|path| editor.open_path(path)));
}

pub fn create_from_image(editor: &mut Editor) {
    editor.pick_path(
        FileDialogRequest::new("Choose a mock-up or screenshot", FileDialogMode::File).with_image_filter(),
        |editor, path| editor.show_form(FormKind::ImageToMap(path)),
    );
}

/// Creates an empty map with the current map's grid, tilesets and layers.
pub fn create_like_current(editor: &mut Editor) {
    let Some(mut map) = editor.map().map(|map| Map::clone(map)) else { return };
    map.edit_layers(|layer| match &mut layer.kind {
        LayerKind::Tiles(tiles) => tiles.cells = Default::default(),
        LayerKind::Objects(objects) => objects.objects = Default::default(),
        _ => {}
    });
    (map.next_object_id, map.export) = (ObjectId(1), None);
    // The new map starts on its lowest layer, where a live layer's value would be painted as an ordinary tile.
    if editor.brush.stamp.tiles().any(|tile| crate::edit::rules::values::is_value_tileset(&tile.map_tileset.tileset)) {
        editor.brush.set_stamp(Default::default());
    }
    editor.add_untitled(&Content::Map(Arc::new(map)));
}

fn crop_map(editor: &mut Editor, label: &str, area: Option<CellRect>) {
    if let Some(area) = area {
        editor.edit_map_bounds(label, -area.min.to_vector(), |map, selection| {
            resize::crop(map, area);
            selection.cells = Arc::default();
        });
    }
    super::views::fit_to_view(editor);
}

pub fn crop_to_selection(editor: &mut Editor) {
    crop_map(editor, "Crop to Selection", editor.selection().map(|selection| selection.cells.bounds()));
}

pub fn autocrop(editor: &mut Editor) {
    crop_map(editor, "Autocrop", editor.map().and_then(|map| resize::compute_tile_bounds(map)));
}

pub fn copy_position(editor: &mut Editor) {
    if let Some((cell, _)) = editor.hovered_cell() {
        editor.messages.push_request(UiRequest::Copy(format!("{}, {}", cell.x, cell.y)));
    }
}

impl Editor {
    /// The position of the cell under the pointer, and its value on the current layer.
    pub fn hovered_cell(&self) -> Option<(crate::model::CellPos, crate::model::Cell)> {
        let (document, pointer) = (self.document()?, self.toolbox.pointer?);
        let cell = document.map().grid.cell_at(pointer - self.current_layer_offset());
        let tiles = document.selection.layer().and_then(|key| document.map().layer(key)?.tiles());
        Some((cell, tiles.map(|tiles| tiles.cells.get(cell - tiles.shift)).unwrap_or_default()))
    }

    /// The offset at which the current layer is drawn, including parallax.
    pub fn current_layer_offset(&self) -> crate::model::WorldDelta {
        let compute_offset = |document: &crate::editor::Document| {
            let effective_state = document.displayed_map().effective_layer_state(document.selection.layer()?)?;
            Some(crate::render::compute_parallax_offset(
                document.displayed_map(),
                &effective_state,
                self.settings.preferences.parallax.then_some(document.view.center),
            ))
        };
        self.document().and_then(compute_offset).unwrap_or_default()
    }
}
