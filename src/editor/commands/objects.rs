//! Commands on the selected objects.

use rustc_hash::FxHashMap;

use crate::{
    edit::{
        objects::{self, ZOrderChange},
        points, tilesets,
    },
    editor::Editor,
    model::{DrawOrder, Map, Object, Placement, WorldDelta, WorldRect},
};

fn selected_objects(editor: &Editor) -> impl Iterator<Item = &Object> {
    editor.document().into_iter().flat_map(|document| {
        objects::iter_selected(document.map(), &document.selection.objects).map(|(_, object)| &**object)
    })
}

pub fn has_multiple_selected(editor: &Editor) -> bool {
    editor.selection().is_some_and(|selection| selection.objects.len() > 1)
}

pub fn has_instance(editor: &Editor) -> bool {
    selected_objects(editor).any(|object| object.loaded_template().is_some())
}

pub fn has_tile(editor: &Editor) -> bool {
    editor.acts_on_objects() && selected_objects(editor).any(Object::is_tile)
}

pub fn duplicate_objects(editor: &mut Editor) {
    let resolver = editor.create_member_resolver();
    editor.edit_or_warn("Duplicate Objects", |map, selection| {
        let copies = resolver.copy_resolved(map, |map| objects::duplicate(map, &selection.objects));
        selection.select_objects(map, copies);
    });
}

pub fn toggle_lock(editor: &mut Editor) {
    let lock = !selected_objects(editor).all(Object::is_locked);
    editor.edit_or_warn("Lock or Unlock Objects", |map, selection| {
        map.edit_objects(|object| selection.objects.contains(&object.key), |object| object.set_locked(lock))
    });
}

pub fn restack_objects(editor: &mut Editor, direction: ZOrderChange) {
    let layers = editor
        .document()
        .into_iter()
        .flat_map(|document| objects::iter_selected(document.map(), &document.selection.objects));
    if layers.filter_map(|(layer, _)| layer.object_layer()).any(|layer| layer.draw_order == DrawOrder::TopDown) {
        return editor.warn(
            "This layer draws its objects from the top down. Set its Draw order to Index to order them by hand.",
        );
    }
    editor
        .edit_or_warn("Reorder Objects", |map, selection| objects::change_z_order(map, &selection.objects, direction));
}

fn move_on_screen(map: &Map, object: &mut Object, placement: Placement, delta: WorldDelta) {
    objects::translate_by(
        object,
        map.grid.to_object(placement.origin() + delta) - map.grid.to_object(placement.origin()),
    );
}

/// Aligns the points at `fraction` of each object's bounds, along `axis`.
pub fn align_objects(editor: &mut Editor, axis: (f64, f64), fraction: f64) {
    editor.edit_or_warn("Align Objects", |map, selection| {
        let anchor = |bounds: WorldRect| bounds.min.lerp(bounds.max, fraction);
        let target = anchor(objects::compute_bounds(map, &selection.objects).unwrap_or_default());
        objects::transform(map, &selection.objects, |map, object, placement, offset| {
            move_on_screen(
                map,
                object,
                placement,
                (target - anchor(placement.bounds()) - offset).component_mul(axis.into()),
            );
        });
    });
}

/// Spaces the objects' centers evenly between the outermost two.
pub fn distribute_objects(editor: &mut Editor, axis: (f64, f64)) {
    let axis = WorldDelta::from(axis);
    editor.edit_or_warn("Distribute Objects", |map, selection| {
        let center_on_axis = |layer, object| {
            (Placement::new(map, object).bounds().center().to_vector()
                + map.effective_layer_state(layer).map(|layer| layer.offset).unwrap_or_default())
            .dot(axis)
        };
        let mut centers: Vec<_> = objects::iter_selected(map, &selection.objects)
            .map(|(layer, object)| (object.key, center_on_axis(layer.key, object)))
            .collect();
        centers.sort_by(|(_, a), (_, b)| a.total_cmp(b));
        let [(_, first), .., (_, last)] = centers[..] else { return };
        let step = (last - first) / (centers.len() - 1) as f64;
        let offsets: FxHashMap<_, _> = centers
            .iter()
            .enumerate()
            .map(|(index, (key, center))| (*key, first + step * index as f64 - center))
            .collect();
        objects::transform(map, &selection.objects, |map, object, placement, _| {
            move_on_screen(map, object, placement, axis * offsets.get(&object.key).copied().unwrap_or(0.0))
        });
    });
}

pub fn replace_tile(editor: &mut Editor) {
    let stamp = editor.brush.stamp.clone();
    let Some(tile) = stamp.tiles().next() else { return editor.warn("Pick a tile in the Tilesets panel first.") };
    editor.edit_or_warn("Replace Tile", |map, selection| {
        let cell = tilesets::import_cell(map, tile);
        objects::transform(map, &selection.objects, |map, object, _, _| {
            let Some(old) = map.object_tile(object) else { return };
            let (flips, had_tile_size) =
                (old.flips, object.size() == old.map_tileset.tileset.tile_image_size(old.id).to_f64().cast_unit());
            object.size = had_tile_size
                .then(|| tile.map_tileset.tileset.tile_image_size(tile.id).to_f64().cast_unit())
                .or(object.size);
            object.cell = Some(cell.with_flips(flips));
        });
    });
}

pub fn reset_tile_size(editor: &mut Editor) {
    editor.edit_or_warn("Reset Tile Size", |map, selection| {
        objects::transform(map, &selection.objects, |map, object, _, _| {
            object.size = map
                .object_tile(object)
                .map(|tile| tile.map_tileset.tileset.tile_image_size(tile.id).to_f64().cast_unit())
                .or(object.size);
        });
    });
}

pub fn convert_to_polygon(editor: &mut Editor) {
    editor.edit_or_warn("Convert to Polygon", |map, selection| {
        objects::transform(map, &selection.objects, |_, object, placement, _| {
            points::convert_to_polygon(object, placement)
        });
    });
}

pub fn open_template(editor: &mut Editor) {
    let path = selected_objects(editor).find_map(|object| Some(object.template.as_ref()?.file.path().to_owned()));
    path.into_iter().for_each(|path| editor.open_path(&path));
}

pub fn reset_to_template(editor: &mut Editor) {
    editor.edit_or_warn("Reset to Template", |map, selection| {
        map.edit_objects(
            |object| selection.objects.contains(&object.key) && object.loaded_template().is_some(),
            |object| {
                *object = Object {
                    key: object.key,
                    id: object.id,
                    position: object.position,
                    template: object.template.take(),
                    ..Object::default()
                };
            },
        );
    });
}

pub fn detach_from_template(editor: &mut Editor) {
    editor.edit_or_warn("Detach from Template", |map, selection| {
        objects::detach(map, |object| selection.objects.contains(&object.key))
    });
}
