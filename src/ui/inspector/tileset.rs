//! The fields of the current tileset and of its selected tiles.

use std::sync::Arc;

use egui::Ui;

use super::{
    animation,
    fields::FieldEditor,
    layer::{choose_image, format_image_name},
};
use crate::{
    editor::Editor,
    model::{Image, OverlayGrid, PixelRect, Tile, Tileset, limits},
    ui::{App, theme, widgets},
};

const MAX_TILE_SIZE: i32 = limits::MAX_TILE_SIDE;

fn get_overlay_grid(tileset: &Tileset) -> OverlayGrid {
    tileset.overlay_grid.unwrap_or(OverlayGrid { orientation: Default::default(), size: tileset.tile_size })
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let Some(map_tileset) = editor.current_tileset().cloned() else { return };
    let (mut fields, key) = (FieldEditor::<Tileset>::new(ui, [&*map_tileset.tileset]), map_tileset.key);
    if let Some(file) = &map_tileset.file
        && fields.show_file_button("File", &file.file_name())
    {
        editor.open_path(file.path());
    }
    fields.show_text("Name", |tileset| &tileset.name, |tileset, name| tileset.name = name);
    fields.show_text("Class", |tileset| &tileset.class, |tileset, class| tileset.class = class);
    if let Some(image) = &map_tileset.tileset.image {
        if fields.show_file_button("Image", &format_image_name(Some(image))) {
            let color_key = image.color_key;
            choose_image(editor, move |editor, image| {
                editor.edit_tileset(key, "Change Image", |tileset| tileset.image = Some(Image { color_key, ..image }))
            });
        }
        fields.show_number_pair(
            "Tile size",
            ["Tile width", "Tile height"],
            1..=MAX_TILE_SIZE,
            |tileset| tileset.tile_size.to_array(),
            |tileset, size| tileset.tile_size = size.into(),
        );
        fields.show_number(
            "Margin",
            0..=MAX_TILE_SIZE,
            |tileset| tileset.margin,
            |tileset, margin| tileset.margin = margin,
        );
        fields.show_number(
            "Spacing",
            0..=MAX_TILE_SIZE,
            |tileset| tileset.spacing,
            |tileset, spacing| tileset.spacing = spacing,
        );
        let set_color_key = |tileset: &mut Tileset, key: Option<crate::model::Color>| {
            tileset.image.iter_mut().for_each(|image| image.color_key = key.map(|key| key.with_alpha(255)))
        };
        fields.show_color("Transparent", |tileset| tileset.image.as_ref()?.color_key, set_color_key);
    }
    fields.show_read_only(
        "Tiles",
        &format!("{}, from gid {}", map_tileset.tileset.tile_count(), map_tileset.first_gid.0),
    );
    fields.show_number_pair(
        "Draw offset",
        ["Offset x", "Offset y"],
        -MAX_TILE_SIZE..=MAX_TILE_SIZE,
        |tileset| tileset.offset.to_array(),
        |tileset, offset| tileset.offset = offset.into(),
    );
    fields.show_enum("Object anchor", |tileset| tileset.alignment, |tileset, value| tileset.alignment = value);
    fields.show_enum("Render size", |tileset| tileset.render_size, |tileset, value| tileset.render_size = value);
    fields.show_enum("Fill mode", |tileset| tileset.fill_mode, |tileset, value| tileset.fill_mode = value);
    fields.show_color("Background", |tileset| tileset.background, |tileset, color| tileset.background = color);
    fields.show_enum(
        "Grid",
        |tileset| get_overlay_grid(tileset).orientation,
        |tileset, orientation| tileset.overlay_grid = Some(OverlayGrid { orientation, ..get_overlay_grid(tileset) }),
    );
    let set_size = |tileset: &mut Tileset, size: [i32; 2]| {
        tileset.overlay_grid = Some(OverlayGrid { size: size.into(), ..get_overlay_grid(tileset) })
    };
    fields.show_number_pair(
        "Grid size",
        ["Grid width", "Grid height"],
        1..=MAX_TILE_SIZE,
        |tileset| get_overlay_grid(tileset).size.to_array(),
        set_size,
    );
    if !map_tileset.tileset.is_spriteset() {
        show_transformation_fields(&mut fields);
    }
    if let Some(change) = fields.change {
        editor.edit_tileset(key, change.undo_mode(), &change.apply);
    }
}

fn show_transformation_fields(fields: &mut FieldEditor<Tileset>) {
    widgets::show_heading(fields.ui, "Terrain brushes may");
    fields.show_checkbox(
        "Horizontal flip",
        |tileset| tileset.transformations.flip_horizontally,
        |tileset, is_enabled| tileset.transformations.flip_horizontally = is_enabled,
    );
    fields.show_checkbox(
        "Vertical flip",
        |tileset| tileset.transformations.flip_vertically,
        |tileset, is_enabled| tileset.transformations.flip_vertically = is_enabled,
    );
    fields.show_checkbox(
        "Rotate",
        |tileset| tileset.transformations.rotate,
        |tileset, is_enabled| tileset.transformations.rotate = is_enabled,
    );
    fields.show_checkbox(
        "Prefer plain",
        |tileset| tileset.transformations.prefer_untransformed,
        |tileset, is_enabled| tileset.transformations.prefer_untransformed = is_enabled,
    );
}

fn get_source_rect(tile: &Tile) -> PixelRect {
    tile.sub_rect.or(tile.image.as_ref().map(|image| PixelRect::from_size(image.size))).unwrap_or_default()
}

fn set_source_rect(tile: &mut Tile, rect: PixelRect) {
    tile.sub_rect =
        Some(rect).filter(|rect| tile.image.as_ref().is_none_or(|image| *rect != PixelRect::from_size(image.size)));
}

pub fn show_tiles(ui: &mut Ui, app: &mut App) {
    let editor = &mut app.editor;
    let Some((map_tileset, ids)) =
        editor.current_tileset().cloned().zip(editor.selection().map(|selection| selection.tiles.clone()))
    else {
        return;
    };
    let (Some(&first), key, default_tile) = (ids.first(), map_tileset.key, Tile::default()) else { return };
    let is_sprite = editor.spriteset_tileset().is_some();
    let get_tile = |id| map_tileset.tileset.tile(id).unwrap_or(&default_tile);
    ui.horizontal(|ui| {
        let (_, rect) = ui.allocate_space([48.0, 48.0].into());
        ui.painter().rect_filled(rect, 3.0, theme::colors(ui.visuals()).map_background);
        app.thumbnails.paint_tile(
            ui,
            rect,
            &editor.images,
            &map_tileset.tileset,
            animation::find_preview_frame(ui, editor, get_tile(first)).unwrap_or(first),
        );
        ui.vertical(|ui| {
            ui.strong(match ids.len() {
                1 if !is_sprite => format!("Tile {}", first.0),
                count => crate::project::format_count(count as u64, if is_sprite { "sprite" } else { "tile" }),
            });
            ui.add(egui::Label::new(egui::RichText::new(&map_tileset.tileset.name).weak()).truncate());
        });
    });
    let mut fields = FieldEditor::<Tile>::new(ui, ids.iter().map(|id| get_tile(*id)));
    fields.show_text("Class", |tile| &tile.class, |tile, class| tile.class = class);
    fields.show_field(
        "Probability",
        |tile| tile.probability,
        |tile, weight| tile.probability = weight,
        |ui, weight| widgets::add_full_width(ui, widgets::build_number_field(weight, 0.0..=1e6).speed(0.01)),
    );
    if map_tileset.tileset.is_collection() {
        if ids.len() == 1 && fields.show_file_button("Image", &format_image_name(get_tile(first).image.as_ref())) {
            choose_image(editor, move |editor, image| {
                editor.edit_tileset(key, "Change Image", |tileset| {
                    tileset.edit_tile(first, |tile| (tile.image, tile.sub_rect) = (Some(image), None))
                })
            });
        }
        let set_origin = |tile: &mut Tile, origin: [i32; 2]| {
            set_source_rect(tile, PixelRect::from_origin_and_size(origin.into(), get_source_rect(tile).size()))
        };
        fields.show_number_pair(
            "Cut from",
            ["Cut from x", "Cut from y"],
            0..=MAX_TILE_SIZE,
            |tile| get_source_rect(tile).min.to_array(),
            set_origin,
        );
        let set_size = |tile: &mut Tile, size: [i32; 2]| {
            set_source_rect(tile, PixelRect::from_origin_and_size(get_source_rect(tile).min, size.into()))
        };
        fields.show_number_pair(
            "Cut size",
            ["Cut width", "Cut height"],
            1..=MAX_TILE_SIZE,
            |tile| get_source_rect(tile).size().to_array(),
            set_size,
        );
    }
    let collision_label = match get_tile(first).collision.as_ref().map_or(0, |layer| layer.objects().len()) {
        0 => "Add Shapes…".to_owned(),
        1 => "Edit 1 Shape…".to_owned(),
        count => format!("Edit {count} Shapes…"),
    };
    if widgets::show_form_row(fields.ui, "Collision", |ui| {
        widgets::add_full_width(ui, egui::Button::new(collision_label))
    })
    .clicked()
    {
        editor.edit_collision(key, first);
    }
    if let Some(change) = fields.change {
        editor.edit_tileset(key, change.undo_mode(), |tileset| {
            ids.iter().for_each(|id| tileset.edit_tile(*id, &change.apply))
        });
    }
    // The sprite editor has its own timeline.
    if !is_sprite {
        animation::show(ui, app, key, &Arc::clone(&map_tileset.tileset), &ids);
    }
}
