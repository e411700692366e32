//! Lists and updates a map's file references.

use std::{path::Path, sync::Arc};

use crate::model::{FileRef, Image, ImageLayer, LayerKind, Map, Template, TemplateRef};

/// Edits the images that match `predicate` in image layers and tilesets, including external tilesets.
pub fn edit_images(map: &mut Map, predicate: impl Fn(&Image) -> bool, edit: impl Fn(&mut Image)) {
    for map_tileset in map.tilesets.iter_mut().filter(|map_tileset| map_tileset.tileset.images().any(&predicate)) {
        Arc::make_mut(&mut map_tileset.tileset).images_mut().filter(|image| predicate(image)).for_each(&edit);
    }
    if map.all_layers().filter_map(|layer| layer.image()).any(&predicate) {
        map.edit_layers(|layer| match &mut layer.kind {
            LayerKind::Image(ImageLayer { image: Some(image), .. }) if predicate(image) => edit(image),
            _ => {}
        });
    }
}

/// Returns the distinct templates that the map's objects use.
pub fn collect_templates(map: &Map) -> Vec<Arc<TemplateRef>> {
    let mut templates: Vec<Arc<TemplateRef>> = Vec::new();
    for template in map.objects().filter_map(|(_, object)| object.template.as_ref()) {
        templates.extend(templates.iter().all(|seen| !Arc::ptr_eq(seen, template)).then(|| Arc::clone(template)));
    }
    templates
}

/// Replaces the template at `path` with `template` in all its instances. If `file` is given, it becomes their file
/// reference.
pub fn replace_template(map: &mut Map, path: &Path, file: Option<&FileRef>, template: &Arc<Template>) {
    for old in collect_templates(map).into_iter().filter(|old| old.file.path() == path) {
        let new =
            Arc::new(TemplateRef { file: file.unwrap_or(&old.file).clone(), template: Some(Arc::clone(template)) });
        map.edit_objects(
            |object| object.template.as_ref().is_some_and(|current| Arc::ptr_eq(current, &old)),
            |object| object.template = Some(Arc::clone(&new)),
        );
    }
}
