//! The map's built-in fields.

use std::sync::Arc;

use egui::Ui;

use super::fields::{FieldEditor, UNBOUNDED_RANGE};
use crate::{
    edit::resize,
    editor::{Editor, FormKind},
    model::{Encoding, Map, Orientation, limits},
    ui::widgets,
};

/// Uses Tiled's names for the encodings.
pub fn show_encoding_combo(ui: &mut Ui, value: &mut Option<Encoding>) -> egui::Response {
    const NAMES: [(Encoding, &str); 6] = [
        (Encoding::Csv, "CSV"),
        (Encoding::Base64, "Base64"),
        (Encoding::Gzip, "Base64, gzip"),
        (Encoding::Zlib, "Base64, zlib"),
        (Encoding::Zstd, "Base64, zstd"),
        (Encoding::Xml, "XML tiles"),
    ];
    let selected_text =
        NAMES.iter().find(|(option, _)| Some(*option) == *value).map_or("Differs by layer", |(_, name)| name);
    let combo =
        egui::ComboBox::from_id_salt("encoding").width(ui.available_width()).truncate().selected_text(selected_text);
    combo.show_ui(ui, |ui| NAMES.map(|(option, name)| ui.selectable_value(value, Some(option), name))).response
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let Some(map) = editor.map().map(Arc::clone) else { return };
    let (mut fields, grid) = (FieldEditor::<Map>::new(ui, [&*map]), map.grid);
    fields.show_text("Class", |map| &map.class, |map, class| map.class = class);
    fields.show_enum("Orientation", |map| map.grid.orientation, |map, value| map.grid.orientation = value);
    let size = format!("{} × {} tiles…", grid.size.width, grid.size.height);
    if !grid.infinite
        && widgets::show_form_row(fields.ui, "Size", |ui| widgets::add_full_width(ui, egui::Button::new(size)))
            .clicked()
    {
        editor.show_form(FormKind::Resize);
    }
    fields.show_number_pair(
        "Tile size",
        ["Tile width", "Tile height"],
        1..=limits::MAX_TILE_SIDE,
        |map| map.grid.tile_size.to_array(),
        |map, size| map.grid.tile_size = size.into(),
    );
    let finite_area = grid.infinite.then(|| resize::compute_finite_bounds(&map)).flatten();
    let (can_be_finite, mut is_made_finite) = (!grid.infinite || finite_area.is_some(), false);
    fields.show_field(
        "Infinite",
        |map| map.grid.infinite,
        resize::set_infinite,
        |ui, value| {
            let checkbox = ui.add_enabled(can_be_finite, egui::Checkbox::without_text(value));
            is_made_finite = grid.infinite && !*value;
            checkbox.on_disabled_hover_text("Its tiles lie too far apart for a map of fixed size")
        },
    );
    if grid.orientation == Orientation::Hexagonal {
        fields.show_number(
            "Hex side",
            0..=limits::MAX_TILE_SIDE,
            |map| map.grid.hex_side,
            |map, side| map.grid.hex_side = side,
        );
    }
    if grid.is_staggered() {
        fields.show_enum("Stagger axis", |map| map.grid.stagger_axis, |map, axis| map.grid.stagger_axis = axis);
        fields.show_enum("Stagger index", |map| map.grid.stagger_index, |map, index| map.grid.stagger_index = index);
    }
    if grid.orientation == Orientation::Oblique {
        fields.show_number_pair(
            "Skew",
            ["Skew x", "Skew y"],
            -limits::MAX_TILE_SIDE..=limits::MAX_TILE_SIDE,
            |map| map.grid.skew.to_array(),
            |map, skew| map.grid.skew = skew.into(),
        );
    }
    fields.show_enum("Render order", |map| map.render_order, |map, order| map.render_order = order);
    fields.show_color("Background", |map| map.background, |map, color| map.background = color);
    fields.show_number_pair(
        "Parallax origin",
        ["Parallax origin x", "Parallax origin y"],
        UNBOUNDED_RANGE,
        |map| map.parallax_origin.to_array(),
        |map, origin| map.parallax_origin = origin.into(),
    );
    let get_shared_encoding = |map: &Map| {
        Some(map.encoding())
            .filter(|first| map.all_layers().filter_map(|layer| layer.tiles()).all(|tiles| tiles.encoding == *first))
    };
    fields.show_field(
        "Encoding",
        get_shared_encoding,
        |map, value| value.into_iter().for_each(|value| map.set_encoding(value)),
        show_encoding_combo,
    );
    if !matches!(get_shared_encoding(&map), Some(Encoding::Csv | Encoding::Base64 | Encoding::Xml)) {
        fields.show_number(
            "Compression",
            -1..=22,
            |map| map.compression_level.unwrap_or(-1),
            |map, level| map.compression_level = Some(level).filter(|level| *level >= 0),
        );
    }
    if grid.infinite {
        fields.show_number_pair(
            "Chunk size",
            ["Chunk width", "Chunk height"],
            4..=1024,
            |map| map.chunk_size.to_array(),
            |map, size| map.chunk_size = size.into(),
        );
    }
    let Some(change) = fields.change else { return };
    match finite_area.filter(|_| is_made_finite) {
        // The map grows to hold the tiles above and left of its origin.
        Some(area) => editor.edit_map_bounds("Change Infinite", -area.min.to_vector(), |map, _| (change.apply)(map)),
        None => editor.edit_or_warn(change.undo_mode(), |map, _| (change.apply)(map)),
    }
}
