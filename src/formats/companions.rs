//! Extracts embedded images into files, for formats that can only reference image files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{Content, parent_directory, read_file};
use crate::model::{FileRef, Image, ImageSource, LayerKind, Tileset};

/// Files to write in the directory of the main output file.
pub struct Companions<'a> {
    main_path: &'a Path,
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The allocated paths, keyed by label and content.
    paths: FxHashMap<(String, Vec<u8>), PathBuf>,
    /// For each label and extension, the last number tried.
    last_numbers: FxHashMap<String, u32>,
    /// Keyed by address, which the `Arc` keeps from being reused: many tiles may share one image.
    embedded_files: FxHashMap<*const u8, (Arc<[u8]>, FileRef)>,
}

impl<'a> Companions<'a> {
    pub fn new(main_path: &'a Path) -> Self {
        let (files, paths, last_numbers, embedded_files) = Default::default();
        Self { main_path, files, paths, last_numbers, embedded_files }
    }

    /// Allocates a path that does not exist yet or already contains exactly `bytes`.
    pub fn add(&mut self, label: &str, extension: &str, bytes: &[u8]) -> FileRef {
        let stem = self.main_path.file_stem().unwrap_or_default().to_string_lossy();
        let label: String =
            label.chars().map(|character| if character.is_alphanumeric() { character } else { '-' }).take(60).collect();
        let key = format!("{label}.{extension}");
        let number = self.last_numbers.entry(key.clone()).or_default();
        let path = self.paths.entry((key, bytes.to_vec())).or_insert_with(|| {
            loop {
                *number += 1;
                let suffix = if *number == 1 { String::new() } else { format!("-{number}") };
                let path = parent_directory(self.main_path).join(format!("{stem}-{label}{suffix}.{extension}"));
                // Labels such as `a-2` and `A` collide with those of `a`, the latter on case-insensitive file systems.
                let is_planned = self.files.iter().any(|(planned, _)| planned.as_os_str().eq_ignore_ascii_case(&path));
                if !is_planned && (!path.exists() || read_file(&path).is_ok_and(|existing| existing == bytes)) {
                    self.files.push((path.clone(), bytes.to_vec()));
                    return path;
                }
            }
        });
        FileRef::from_path(path)
    }

    /// Returns the file of `image`, adding a companion file if the image is embedded.
    pub fn get_or_add_image_file(&mut self, label: &str, image: &Image) -> FileRef {
        match &image.source {
            ImageSource::File(file) => file.clone(),
            ImageSource::Embedded(bytes) if let Some((_, file)) = self.embedded_files.get(&bytes.as_ptr()) => {
                file.clone()
            }
            ImageSource::Embedded(bytes) => {
                let format = image::guess_format(bytes).ok();
                let file =
                    self.add(label, format.and_then(|format| format.extensions_str().first()).unwrap_or(&"png"), bytes);
                self.embedded_files.insert(bytes.as_ptr(), (Arc::clone(bytes), file.clone()));
                file
            }
        }
    }

    fn extract_tileset_images(&mut self, tileset: &mut Arc<Tileset>) {
        if tileset.images().any(|image| image.file().is_none()) {
            let name = tileset.name.clone();
            Arc::make_mut(tileset)
                .images_mut()
                .for_each(|image| image.source = ImageSource::File(self.get_or_add_image_file(&name, image)));
        }
    }

    /// Returns a copy of `content` in which every embedded image is replaced by a companion file.
    pub fn extract_images(&mut self, content: &Content) -> Content {
        let mut content = content.clone();
        match &mut content {
            Content::Tileset(tileset) => self.extract_tileset_images(tileset),
            Content::Map(map) if map.images().any(|image| image.file().is_none()) => {
                let map = Arc::make_mut(map);
                map.tilesets
                    .iter_mut()
                    .filter(|map_tileset| map_tileset.file.is_none())
                    .for_each(|map_tileset| self.extract_tileset_images(&mut map_tileset.tileset));
                map.edit_layers(|layer| {
                    if let LayerKind::Image(crate::model::ImageLayer { image: Some(image), .. }) = &mut layer.kind {
                        image.source = ImageSource::File(self.get_or_add_image_file(&layer.name, image));
                    }
                });
            }
            _ => {}
        }
        content
    }
}
