//! The files that serialized content depends on.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    formats::{self, Content, Loader, WriteJob},
    images,
    model::{Image, MapTileset, Object, Tileset, Value},
    project::{FileKind, index::file_kind::identify_by_name, list_property_owners, visit_values},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Dependency {
    #[strum(to_string = "an input")]
    Input,
    #[strum(to_string = "a tileset of the input")]
    Tileset,
    #[strum(to_string = "a template of the input")]
    Template,
    #[strum(to_string = "an image of the input")]
    Image,
    #[strum(to_string = "the spriteset that a tileset of the input follows")]
    Spriteset,
    #[strum(to_string = "the tileset that follows the input, whose tile ids maps rely on")]
    Follower,
    /// Unlike the others, it may be replaced with consent.
    #[strum(to_string = "named by a file property of the input")]
    FileProperty,
}

/// Each file with its most important role.
#[derive(Default)]
pub struct Dependencies(BTreeMap<PathBuf, Dependency>);

impl Dependencies {
    pub fn from_job(job: &WriteJob, extra_inputs: &[PathBuf]) -> Self {
        let mut dependencies = Self::default();
        dependencies.add_content(job.content);
        if let Some(source_document) = job.source_document {
            // Embedding a tileset or detaching a template removes its reference from `job.content`.
            dependencies.add_content(&source_document.content);
            dependencies.add(&source_document.path, Dependency::Input);
            for path in &source_document.included_files {
                dependencies.add(path, Dependency::Input);
            }
            if source_document.content.kind() == formats::ContentKind::Tileset
                && formats::spriteset::has_linked_tileset(&source_document.path)
            {
                dependencies.add(&formats::spriteset::linked_tileset_path(&source_document.path), Dependency::Follower);
            }
        }
        for path in extra_inputs {
            dependencies.add(path, Dependency::Input);
        }
        dependencies
    }

    pub fn from_content(content: &Content) -> Self {
        let mut dependencies = Self::default();
        dependencies.add_content(content);
        dependencies
    }

    /// The role of the file at `path`, under any of its names: links and letter case do not matter.
    pub fn find(&self, path: &Path) -> Option<Dependency> {
        let target = same_file::Handle::from_path(path).ok()?;
        // Opening a pipe would block.
        let is_target =
            |path: &Path| path.is_file() && same_file::Handle::from_path(path).is_ok_and(|file| file == target);
        self.0.iter().filter(|(path, _)| is_target(path)).map(|(_, role)| *role).min()
    }

    /// Returns whether the file did not have this role or a more important one yet.
    fn add(&mut self, path: &Path, role: Dependency) -> bool {
        let is_new = self.0.get(path).is_none_or(|existing_role| role < *existing_role);
        if is_new {
            self.0.insert(path.to_owned(), role);
        }
        is_new
    }

    fn add_content(&mut self, content: &Content) {
        match content {
            Content::Tileset(tileset) => self.add_tileset(tileset),
            Content::Template(template) => template.tileset.iter().for_each(|tileset| self.add_map_tileset(tileset)),
            Content::Map(map) => {
                map.tilesets.iter().for_each(|tileset| self.add_map_tileset(tileset));
                map.all_layers().filter_map(|layer| layer.image()).for_each(|image| self.add_image(image));
                map.objects().for_each(|(_, object)| self.add_object_template(object));
            }
        }
        for owner in list_property_owners(content) {
            visit_values(owner.properties, &mut |_, typed| {
                if let Value::File(file) = &typed.value {
                    self.add(file.path(), Dependency::FileProperty);
                }
            });
        }
    }

    fn add_map_tileset(&mut self, map_tileset: &MapTileset) {
        if map_tileset.file.as_ref().is_none_or(|file| self.add(file.path(), Dependency::Tileset)) {
            self.add_content(&Content::Tileset(Arc::clone(&map_tileset.tileset)));
        }
    }

    fn add_tileset(&mut self, tileset: &Tileset) {
        tileset.images().for_each(|image| self.add_image(image));
        if let Some(spriteset) = tileset.spriteset_file() {
            self.add(spriteset.path(), Dependency::Spriteset);
        }
        let collision_layers = tileset.tiles.values().filter_map(|tile| tile.collision.as_ref());
        collision_layers.flat_map(|layer| layer.objects()).for_each(|shape| self.add_object_template(shape));
    }

    fn add_object_template(&mut self, object: &Object) {
        if let Some(reference) = &object.template
            && self.add(reference.file.path(), Dependency::Template)
            && let Some(template) = &reference.template
        {
            self.add_content(&Content::Template(Arc::clone(template)));
        }
    }

    /// An SVG or a map that is used as an image has dependencies of its own.
    fn add_image(&mut self, image: &Image) {
        let is_registered = image.file().is_some_and(|file| self.0.contains_key(file.path()));
        for path in (!is_registered).then(|| images::list_linked_images(&image.source)).into_iter().flatten() {
            self.add(&path, Dependency::Image);
        }
        if let Some(path) = image.file().map(|file| file.path())
            && self.add(path, Dependency::Image)
            && identify_by_name(path) == Some(FileKind::MAP)
            && let Ok(opened) = Loader::default().open(path)
        {
            self.add_content(&opened.source_document.content);
        }
    }
}
