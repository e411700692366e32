//! The selected layers' fields.

use std::sync::Arc;

use egui::Ui;

use super::fields::{FieldEditor, UNBOUNDED_RANGE};
use crate::{
    editor::{
        Editor,
        files::{FileDialogMode, FileDialogRequest},
    },
    formats::Loader,
    model::{FileRef, Image, ImageLayer, ImageSource, Layer, LayerKind},
};

fn edit_image_layer(layer: &mut Layer, edit: impl FnOnce(&mut ImageLayer)) {
    if let LayerKind::Image(image_data) = &mut layer.kind {
        edit(image_data);
    }
}

pub fn format_image_name(image: Option<&Image>) -> String {
    image.map_or("Choose…".into(), |image| {
        image.file().map_or("Embedded".into(), |file| file.file_name().into_owned())
    })
}

/// Opens an image file dialog, and calls `on_success` if the chosen image is readable.
pub fn choose_image(editor: &mut Editor, on_success: impl FnOnce(&mut Editor, Image) + Send + 'static) {
    editor.pick_path(
        FileDialogRequest::new("Choose a picture", FileDialogMode::File).with_image_filter(),
        |editor, path| {
            let source = ImageSource::File(FileRef::from_path(&path));
            match Loader::default().probe_image_size(&source) {
                Ok(size) => on_success(editor, Image { source, color_key: None, size }),
                Err(error) => {
                    editor.report_error("That picture cannot be used", format!("{}: {error}", path.display()))
                }
            }
        },
    );
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let Some((map, keys)) =
        editor.document().map(|document| (Arc::clone(document.map()), document.selection.layers.clone()))
    else {
        return;
    };
    let mut fields =
        FieldEditor::<Layer>::new(ui, keys.iter().rev().filter_map(|key| map.layer(*key)).map(|layer| &**layer));
    match fields.items() {
        [layer] => fields.show_read_only("ID", &layer.id.0.to_string()),
        layers => fields.show_read_only("Selected", &format!("{} layers", layers.len())),
    }
    fields.show_text("Name", |layer| &layer.name, |layer, name| layer.name = name);
    fields.show_text("Class", |layer| &layer.class, |layer, class| layer.class = class);
    fields.show_checkbox("Visible", |layer| layer.visible, |layer, is_visible| layer.visible = is_visible);
    fields.show_checkbox("Locked", |layer| layer.locked, |layer, is_locked| layer.locked = is_locked);
    fields.show_number("Opacity", 0.0..=1.0, |layer| layer.opacity, |layer, opacity| layer.opacity = opacity);
    fields.show_enum("Blend mode", |layer| layer.blend, |layer, mode| layer.blend = mode);
    fields.show_color("Tint", |layer| layer.tint, |layer, tint| layer.tint = tint);
    fields.show_number_pair(
        "Offset",
        ["Offset x", "Offset y"],
        UNBOUNDED_RANGE,
        |layer| layer.offset.to_array(),
        |layer, offset| layer.offset = offset.into(),
    );
    fields.show_number_pair(
        "Parallax",
        ["Parallax x", "Parallax y"],
        -100.0..=100.0,
        |layer| layer.parallax.to_array(),
        |layer, factor| layer.parallax = factor.into(),
    );
    if fields.all_items(|layer| layer.tiles().is_some()) {
        let set = |layer: &mut Layer, value: Option<_>| {
            layer.tiles_mut().zip(value).into_iter().for_each(|(tiles, value)| tiles.encoding = value)
        };
        fields.show_field(
            "Encoding",
            |layer| layer.tiles().map(|tiles| tiles.encoding),
            set,
            super::map::show_encoding_combo,
        );
    }
    if fields.all_items(|layer| layer.object_layer().is_some()) {
        fields.show_color(
            "Colour",
            |layer| layer.object_layer()?.color,
            |layer, color| layer.object_layer_mut().into_iter().for_each(|object_layer| object_layer.color = color),
        );
        let get_draw_order =
            |layer: &Layer| layer.object_layer().map(|object_layer| object_layer.draw_order).unwrap_or_default();
        fields.show_enum("Draw order", get_draw_order, |layer, order| {
            layer.object_layer_mut().into_iter().for_each(|object_layer| object_layer.draw_order = order)
        });
    }
    if fields.all_items(|layer| matches!(layer.kind, LayerKind::Image(_))) {
        if fields.show_file_button("Image", &format_image_name(fields.items().first().and_then(|layer| layer.image())))
        {
            let keys = keys.clone();
            choose_image(editor, move |editor, image| {
                editor.edit_or_warn("Change Image", |map, _| {
                    keys.iter()
                        .filter_map(|key| {
                            map.layer_mut(*key).map(|layer| {
                                edit_image_layer(layer, |image_data| image_data.image = Some(image.clone()))
                            })
                        })
                        .for_each(drop)
                });
            });
        }
        fields.show_color(
            "Transparent",
            |layer| layer.image()?.color_key,
            |layer, key| {
                edit_image_layer(layer, |image_data| {
                    image_data.image.iter_mut().for_each(|image| image.color_key = key.map(|key| key.with_alpha(255)))
                })
            },
        );
        fields.show_checkbox(
            "Repeat across",
            |layer| matches!(layer.kind, LayerKind::Image(ImageLayer { repeat_x: true, .. })),
            |layer, is_enabled| edit_image_layer(layer, |image_data| image_data.repeat_x = is_enabled),
        );
        fields.show_checkbox(
            "Repeat down",
            |layer| matches!(layer.kind, LayerKind::Image(ImageLayer { repeat_y: true, .. })),
            |layer, is_enabled| edit_image_layer(layer, |image_data| image_data.repeat_y = is_enabled),
        );
    }
    if let Some(change) = fields.change {
        editor.edit_or_warn(change.undo_mode(), |map, _| {
            keys.iter().for_each(|key| map.layer_mut(*key).into_iter().for_each(&change.apply))
        });
    }
}
