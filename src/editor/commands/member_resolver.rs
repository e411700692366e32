//! Resolves class members so that copying remaps their references. JSON stores an object member as an integer and a
//! file member as a string, so only the project's types identify them.

use std::{path::Path, sync::Arc};

use rustc_hash::FxHashMap;

use crate::{
    editor::Editor,
    formats::{Content, parent_directory},
    model::{Map, Object, Properties, Value},
    project::{Types, resolve_member_types},
};

pub struct MemberResolver {
    types: Arc<Types>,
    /// The base directory of file members.
    directory: Arc<Path>,
}

impl Editor {
    /// The resolver for the current document.
    pub fn create_member_resolver(&self) -> MemberResolver {
        let path = self.document().and_then(|document| document.path.as_deref());
        MemberResolver { types: self.projects.types(), directory: path.map_or(Path::new(""), parent_directory).into() }
    }
}

fn has_members(properties: &Properties) -> bool {
    properties.iter().any(|(_, typed)| matches!(typed.value, Value::Class(_) | Value::List(_)))
}

impl MemberResolver {
    /// Gives the class members of layers and objects their declared types. Returns whether there are any.
    pub fn resolve_members(&self, map: &mut Map) -> bool {
        let is_needed = !self.types.is_empty()
            && (map.all_layers().any(|layer| has_members(&layer.properties))
                || map.objects().any(|(_, object)| has_members(&object.properties)));
        if is_needed {
            let mut content = Content::Map(Arc::new(map.clone()));
            resolve_member_types(&mut content, &self.types, &self.directory);
            if let Some(resolved) = content.map() {
                map.layers.clone_from(&resolved.layers);
            }
        }
        is_needed
    }

    /// Runs `copy`, which adds copies to `map`, with the members resolved. The originals keep their properties.
    pub fn copy_resolved<T>(&self, map: &mut Map, copy: impl FnOnce(&mut Map) -> T) -> T {
        let original = map.clone();
        let is_resolved = self.resolve_members(map);
        let result = copy(map);
        if is_resolved {
            restore_properties(map, &original);
        }
        result
    }
}

/// Gives the layers and objects of `map` that are also in `original` the properties that they have there.
fn restore_properties(map: &mut Map, original: &Map) {
    let objects = original.objects().map(|(_, object)| object).filter(|object| has_members(&object.properties));
    let objects: FxHashMap<_, _> = objects.map(|object| (object.key, object)).collect();
    let is_original = |object: &Object| objects.contains_key(&object.key);
    map.edit_objects(is_original, |object| object.properties = objects[&object.key].properties.clone());
    let layers: FxHashMap<_, _> = original.all_layers().map(|layer| (layer.key, layer)).collect();
    map.edit_layers(|layer| {
        if let Some(original_layer) = layers.get(&layer.key) {
            layer.properties = original_layer.properties.clone();
        }
    });
}
