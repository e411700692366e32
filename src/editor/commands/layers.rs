//! Commands on the selected layers.

use std::sync::Arc;

use crate::{
    edit::{
        Stamp, layers, objects,
        paint::{self, Target},
    },
    editor::{Document, Editor},
    model::{Layer, LayerKind, Map, ObjectLayer},
};

pub fn is_editing_map(editor: &Editor) -> bool {
    editor.document().is_some_and(Document::is_editing_map)
}

pub fn has_layer(editor: &Editor) -> bool {
    is_editing_map(editor) && editor.selection().is_some_and(|selection| selection.layer().is_some())
}

pub fn can_merge(editor: &Editor) -> bool {
    is_editing_map(editor)
        && editor
            .document()
            .and_then(|document| layers::find_merge_target(document.map(), document.selection.layer()?))
            .is_some()
}

pub fn add_layer(editor: &mut Editor, name_prefix: &str, kind: fn(&Map) -> LayerKind) {
    editor.edit_or_warn("New Layer", |map, selection| {
        selection.select_layers([layers::add(
            map,
            &layers::generate_unique_name(map, name_prefix),
            kind(map),
            selection.layer(),
        )])
    });
    editor.messages.push_request(crate::editor::UiRequest::RenameCurrent);
}

pub fn create_from_selection(editor: &mut Editor, cut: bool) {
    let resolver = editor.create_member_resolver();
    editor.edit_or_warn(if cut { "Layer via Cut" } else { "Layer via Copy" }, |map, selection| {
        if !selection.objects.is_empty() {
            let layer = layers::add(
                map,
                &layers::generate_unique_name(map, "Object Layer"),
                LayerKind::Objects(ObjectLayer::default()),
                selection.layer(),
            );
            let moved = if cut {
                (*selection.objects).clone()
            } else {
                resolver.copy_resolved(map, |map| objects::duplicate(map, &selection.objects))
            };
            objects::move_to_layer(map, &moved, layer);
            return selection.select_objects(map, moved);
        }
        let Some(source) = selection.layer() else { return };
        let stamp = Stamp::capture(map, &[source], &selection.cells);
        let layer =
            layers::add(map, &layers::generate_unique_name(map, "Tile Layer"), map.create_empty_tiles(), Some(source));
        paint::stamp(map, Target::unmasked(layer), &stamp, &[selection.cells.bounds().min]);
        if cut {
            paint::erase(map, Target::unmasked(source), &selection.cells);
        }
        selection.select_layers([layer]);
    });
}

pub fn duplicate_layers(editor: &mut Editor) {
    let resolver = editor.create_member_resolver();
    editor.edit_or_warn("Duplicate Layers", |map, selection| {
        let copies = resolver.copy_resolved(map, |map| layers::duplicate_layers(map, &selection.layers));
        selection.select_layers(copies);
    });
}

pub fn merge_down(editor: &mut Editor) {
    editor.edit_or_warn("Merge Layer Down", |map, selection| {
        selection.select_layers(selection.layer().and_then(|key| layers::merge_down(map, key)))
    });
}

pub fn group_layers(editor: &mut Editor) {
    editor
        .edit_or_warn("Group Layers", |map, selection| selection.select_layers(layers::group(map, &selection.layers)));
}

pub fn ungroup_layers(editor: &mut Editor) {
    editor.edit_or_warn("Ungroup Layers", |map, selection| {
        selection.select_layers(
            layers::filter_outermost(map, &selection.layers)
                .into_iter()
                .flat_map(|key| layers::ungroup(map, key).unwrap_or(vec![key])),
        );
    });
}

pub fn remove_layers(editor: &mut Editor) {
    editor.edit_or_warn("Remove Layers", |map, selection| {
        let index = map.all_layers().position(|layer| selection.layers.contains(&layer.key)).unwrap_or(0);
        selection.layers.iter().for_each(|key| drop(layers::remove(map, *key)));
        selection.select_layers(map.all_layers().nth(index.saturating_sub(1)).map(|layer| layer.key));
    });
}

pub fn select_adjacent_layer(editor: &mut Editor, step: isize) {
    editor.update_selection(|map, selection| {
        let keys: Vec<_> = map.all_layers().map(|layer| layer.key).collect();
        selection.select_layers(
            super::views::get_wrapping(&keys, keys.iter().position(|key| Some(*key) == selection.layer()), step)
                .copied(),
        );
    });
}

pub fn reorder_layers(editor: &mut Editor, up: bool) {
    editor.edit_or_warn(if up { "Raise Layers" } else { "Lower Layers" }, |map, selection| {
        let mut keys = layers::filter_outermost(map, &selection.layers);
        if up {
            keys.reverse();
        }
        // If the leading layer cannot move, the rest do not move either.
        keys.into_iter().try_for_each(|key| layers::shift(map, key, up));
    });
}

#[derive(Clone, Copy, PartialEq)]
pub enum LayerFlag {
    Hidden,
    Locked,
}

/// Sets the flag on the selected layers or on the `others`, or clears it if they all have it.
pub fn toggle_flag(editor: &mut Editor, flag: LayerFlag, others: bool) {
    fn contains_any(layer: &Layer, keys: &[crate::model::LayerKey]) -> bool {
        keys.contains(&layer.key) || layer.children().iter().any(|child| contains_any(child, keys))
    }
    editor.edit_or_warn(
        if flag == LayerFlag::Hidden { "Show or Hide Layers" } else { "Lock or Unlock Layers" },
        |map, selection| {
            let inside_selection = |layer: &Layer| {
                selection
                    .layers
                    .iter()
                    .filter_map(|key| map.layer(*key))
                    .any(|selected| contains_any(selected, &[layer.key]))
            };
            let is_affected = |layer: &&Arc<Layer>| {
                if others {
                    !contains_any(layer, &selection.layers) && !inside_selection(layer)
                } else {
                    selection.layers.contains(&layer.key)
                }
            };
            let keys: Vec<_> = map.all_layers().filter(is_affected).map(|layer| layer.key).collect();
            let should_set = !map
                .all_layers()
                .filter(is_affected)
                .all(|layer| if flag == LayerFlag::Hidden { !layer.visible } else { layer.locked });
            map.edit_layers(|layer| match flag {
                _ if !keys.contains(&layer.key) => {}
                LayerFlag::Hidden => layer.visible = !should_set,
                LayerFlag::Locked => layer.locked = should_set,
            });
        },
    );
}
