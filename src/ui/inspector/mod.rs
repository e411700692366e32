//! The inspector: the built-in fields and custom properties of the selection.

mod animation;
mod fields;
mod layer;
mod map;
mod object;
mod properties;
mod property_rows;
mod tileset;
pub mod value;

pub use animation::FrameInsertState;
pub use map::show_encoding_combo;

use std::hash::{BuildHasher, Hash};

use egui::{Button, ScrollArea, Ui};
use strum::VariantArray;

use super::{App, feature::FEATURES, widgets};
use crate::{
    editor::{Document, InspectorTarget},
    ui::keyboard_focus::FollowFocus,
};

pub const PANEL_ID: &str = "Properties";

#[derive(Default)]
pub struct State {
    pub object: object::State,
    pub frame_insert: FrameInsertState,
    properties: properties::State,
}

fn is_available(document: &Document, subject: InspectorTarget) -> bool {
    match subject {
        InspectorTarget::Map => document.is_editing_map(),
        InspectorTarget::Layer => document.is_editing_map() && document.selection.layer().is_some(),
        InspectorTarget::Object => !document.selection.objects.is_empty(),
        InspectorTarget::Tileset => document
            .selection
            .tileset
            .and_then(|key| document.file_map().tileset(key))
            .is_some_and(|map_tileset| !map_tileset.is_missing),
        InspectorTarget::Tile => !document.selection.tiles.is_empty(),
    }
}

/// Identifies the selection, so that uncommitted input for one selection is never applied to the next.
fn hash_selection(document: &Document) -> u64 {
    fn hash(value: impl Hash) -> u64 {
        rustc_hash::FxBuildHasher.hash_one(value)
    }
    let selection = &document.selection;
    let items_hash = match selection.inspector_target {
        InspectorTarget::Map => 0,
        InspectorTarget::Layer => hash(&selection.layers),
        InspectorTarget::Object => selection.objects.iter().fold(0, |combined, key| combined ^ hash(key)),
        InspectorTarget::Tileset => hash(selection.tileset),
        InspectorTarget::Tile => hash((selection.tileset, &selection.tiles)),
    };
    hash((document.id, selection.inspector_target, items_hash))
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let Some(document) = app.editor.document() else {
        return widgets::show_empty_hint(ui, "Open a map to see its properties.");
    };
    let mut target = document.selection.inspector_target;
    if !is_available(document, target) {
        target = InspectorTarget::VARIANTS
            .iter()
            .copied()
            .find(|subject| is_available(document, *subject))
            .unwrap_or_default();
    }
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (1.0, 6.0);
        for subject in InspectorTarget::VARIANTS {
            let button = ui.add_enabled(
                is_available(document, *subject),
                Button::selectable(target == *subject, subject.to_string()),
            );
            if button.accessible_name(format!("Inspect {subject}")).clicked() {
                target = *subject;
            }
        }
    });
    ui.separator();
    app.editor.update_selection(|_, selection| selection.inspector_target = target);
    let Some(document) = app.editor.document() else { return };
    let (subject, selection_hash) = (target, hash_selection(document));
    if !is_available(document, subject) {
        return widgets::show_empty_hint(ui, "Select an object to edit it.");
    }
    ScrollArea::vertical().id_salt(subject).auto_shrink(false).show_following_focus(ui, |ui| {
        ui.push_id(selection_hash, |ui| {
            match subject {
                InspectorTarget::Map => map::show(ui, &mut app.editor),
                InspectorTarget::Layer => layer::show(ui, &mut app.editor),
                InspectorTarget::Object => object::show(ui, &mut app.editor, &mut app.inspector.object),
                InspectorTarget::Tileset => tileset::show(ui, &mut app.editor),
                InspectorTarget::Tile => tileset::show_tiles(ui, app),
            }
            FEATURES.iter().for_each(|feature| (feature.show_inspector)(ui, app));
            ui.push_id("properties", |ui| properties::show(ui, app, selection_hash));
        });
    });
}
