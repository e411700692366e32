//! Lists and edits the references from one file to other files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashSet;

use super::property_owners::{ValueEditor, edit_shared, list_property_owners, visit_values};
use crate::{
    formats::{Content, parent_directory},
    model::{FileRef, Image, ImageSource, LayerKind, MapTileset, TemplateRef, Tileset, TypedValue, Value},
    project::{Config, FilePart, ObjectLocation, Types},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ReferenceRole {
    Tileset,
    Template,
    Image,
    /// A map of a world.
    Map,
    /// A config file that an Orx map includes.
    Include,
    /// The value of a property.
    File,
}

#[derive(Clone, Debug)]
pub struct Reference {
    /// In the letter case in which it is written.
    pub target: PathBuf,
    pub role: ReferenceRole,
    /// The first part of the file that has this reference.
    pub part: FilePart,
}

/// The target of `file`, in the letter case of its raw path. `None` for URIs and Tiled's built-in resources.
fn resolve_raw_path(file: &FileRef, directory: &Arc<Path>) -> Option<PathBuf> {
    (!file.is_empty() && !file.is_uri())
        .then(|| FileRef::from_raw_path(&file.to_raw_path(directory), directory).path().to_owned())
}

/// Lists each target once. The maps that exits name are links, and are omitted.
pub fn list_references(path: &Path, content: &Content, config: &Config) -> Vec<Reference> {
    let directory = Arc::from(parent_directory(path));
    let (mut references, mut seen_targets) = (Vec::new(), FxHashSet::default());
    let mut add = |file: Option<&FileRef>, role, part| {
        let target = file
            .and_then(|file| resolve_raw_path(file, &directory))
            .filter(|target| seen_targets.insert(target.clone()));
        references.extend(target.map(|target| Reference { target, role, part }));
    };
    let tilesets: Vec<(Option<&FileRef>, &Tileset)> = match content {
        Content::Map(map) => {
            map.tilesets.iter().map(|map_tileset| (map_tileset.file.as_ref(), &*map_tileset.tileset)).collect()
        }
        Content::Template(template) => {
            template.tileset.iter().map(|map_tileset| (map_tileset.file.as_ref(), &*map_tileset.tileset)).collect()
        }
        Content::Tileset(tileset) => vec![(None, tileset)],
    };
    for (index, (file, tileset)) in tilesets.into_iter().enumerate() {
        add(file, ReferenceRole::Tileset, FilePart::Tileset(index));
        if file.is_none() {
            add(tileset.image.as_ref().and_then(Image::file), ReferenceRole::Image, FilePart::Tileset(index));
            for (id, tile) in &tileset.tiles {
                add(tile.image.as_ref().and_then(Image::file), ReferenceRole::Image, FilePart::Tile(index, *id));
            }
        }
    }
    if let Content::Map(map) = content {
        for (index, layer) in map.all_layers().enumerate() {
            add(layer.image().and_then(Image::file), ReferenceRole::Image, FilePart::Layer(index));
        }
        for (location, object) in ObjectLocation::iter_objects(map) {
            add(
                object.template.as_ref().map(|template| &template.file),
                ReferenceRole::Template,
                FilePart::Object(location),
            );
        }
    }
    for owner in list_property_owners(content) {
        let rules = config.settings().links.iter().filter(|rule| owner.object.is_some() && rule.class == owner.class);
        visit_values(owner.properties, &mut |name, typed| match &typed.value {
            Value::File(file) if rules.clone().all(|rule| rule.map != name) => {
                add(Some(file), ReferenceRole::File, owner.part)
            }
            _ => {}
        });
    }
    references
}

/// Updates `file`, a reference from a file in `directory`, to the path that `find_new_path` returns for its target.
pub fn update_moved_reference(
    file: &mut FileRef,
    directory: &Arc<Path>,
    find_new_path: impl Fn(&Path) -> Option<PathBuf>,
) {
    let find_target = |raw_path: PathBuf| find_new_path(&raw_path).or_else(|| find_new_path(file.path()));
    if let Some(target) = resolve_raw_path(file, directory).and_then(find_target) {
        *file = FileRef::from_path(&target);
    }
}

/// A Map3 file stores no tileset names: each is the stem of its image's name.
pub fn update_chipset_names(path: &Path, content: &mut Content) {
    let (Content::Map(map), "map3") = (content, super::file_kind::get_extension(path).as_str()) else { return };
    edit_shared(map, |map| {
        for map_tileset in &mut map.tilesets {
            let image_file = map_tileset.tileset.image.as_ref().and_then(Image::file);
            if let Some(stem) =
                image_file.and_then(|file| Some(file.path().file_stem()?.to_string_lossy().into_owned()))
            {
                edit_shared(&mut map_tileset.tileset, |tileset| tileset.name = stem);
            }
        }
    });
}

/// Runs `edit` on every file reference.
pub struct ReferenceEditor<'a, F> {
    pub types: &'a Types,
    /// The directory of the file being edited.
    pub directory: Arc<Path>,
    pub edit: F,
}

impl<F: Fn(&mut FileRef)> ReferenceEditor<'_, F> {
    fn edit_file(&self, file: &mut FileRef) {
        (self.edit)(file);
    }

    fn edit_image(&self, image: &mut Image) {
        if let ImageSource::File(file) = &mut image.source {
            self.edit_file(file);
        }
    }

    fn edit_tileset(&self, tileset: &mut Tileset) {
        tileset.images_mut().for_each(|image| self.edit_image(image));
        tileset.export.iter_mut().for_each(|export| self.edit_file(&mut export.file));
    }

    fn edit_map_tileset(&self, map_tileset: &mut MapTileset) {
        match &mut map_tileset.file {
            Some(file) => self.edit_file(file),
            None => edit_shared(&mut map_tileset.tileset, |tileset| self.edit_tileset(tileset)),
        }
    }

    fn value_editor(&self) -> ValueEditor<'_, impl Fn(&mut TypedValue)> {
        let edit = |typed: &mut TypedValue| {
            if let Value::File(file) = &mut typed.value {
                self.edit_file(file);
            }
        };
        ValueEditor { types: self.types, directory: &self.directory, edit }
    }

    pub fn edit_defaults(&self, types: &mut Types) {
        self.value_editor().edit_defaults(types);
    }

    pub fn edit_content(&self, content: &mut Content) {
        self.value_editor().edit_content(content);
        match content {
            Content::Tileset(tileset) => edit_shared(tileset, |tileset| self.edit_tileset(tileset)),
            Content::Template(template) => edit_shared(template, |template| {
                template.tileset.iter_mut().for_each(|map_tileset| self.edit_map_tileset(map_tileset))
            }),
            Content::Map(map) => edit_shared(map, |map| {
                map.tilesets.iter_mut().for_each(|map_tileset| self.edit_map_tileset(map_tileset));
                map.export.iter_mut().for_each(|export| self.edit_file(&mut export.file));
                map.edit_layers(|layer| {
                    if let LayerKind::Image(image_layer) = &mut layer.kind {
                        image_layer.image.iter_mut().for_each(|image| self.edit_image(image));
                    }
                });
                for old in crate::edit::references::collect_templates(map) {
                    let mut new = Arc::clone(&old);
                    edit_shared(&mut new, |reference: &mut TemplateRef| self.edit_file(&mut reference.file));
                    map.edit_objects(
                        |object| {
                            new != old && object.template.as_ref().is_some_and(|reference| Arc::ptr_eq(reference, &old))
                        },
                        |object| object.template = Some(Arc::clone(&new)),
                    );
                }
            }),
        }
    }
}
