//! Lists the referenced files that cannot be read, and replaces references to them.

use std::{path::PathBuf, sync::Arc};

use super::{FileDialogMode, FileDialogRequest};
use crate::{
    edit::references,
    editor::{DocumentId, Editor},
    formats::{Content, ContentKind, Loader, parent_directory},
    model::{FileRef, Image, ImageSource, Map},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum MissingFileKind {
    Tileset,
    Template,
    Image,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingFile {
    pub kind: MissingFileKind,
    pub path: PathBuf,
}

/// The reason why a file cannot replace a missing one.
#[derive(Debug, thiserror::Error)]
pub enum ReplaceReferenceError {
    #[error(transparent)]
    File(#[from] crate::formats::FileError),
    #[error("{}: {error}", path.display())]
    Image { path: PathBuf, error: crate::images::ImageError },
    #[error("{} is a {actual}, where a {expected} is needed.", path.display())]
    WrongKind { path: PathBuf, actual: ContentKind, expected: MissingFileKind },
}

impl Editor {
    pub fn list_missing_files(&self, id: DocumentId) -> Vec<MissingFile> {
        let Some(map) = self.documents.find(id).map(|document| document.file_map()) else { return Vec::new() };
        let missing = |kind, file: &FileRef| MissingFile { kind, path: file.path().to_owned() };
        let tilesets = map
            .tilesets
            .iter()
            .filter(|map_tileset| map_tileset.is_missing)
            .filter_map(|map_tileset| Some(missing(MissingFileKind::Tileset, map_tileset.file.as_ref()?)));
        let templates = references::collect_templates(map)
            .into_iter()
            .filter(|template_ref| template_ref.template.is_none())
            .map(|template_ref| missing(MissingFileKind::Template, &template_ref.file));
        let images = map
            .images()
            .filter(|image| self.images.find_error(image).is_some())
            .filter_map(|image| Some(missing(MissingFileKind::Image, image.file()?)));
        let mut missing_files: Vec<_> = tilesets.chain(templates).chain(images).collect();
        missing_files.dedup();
        missing_files
    }

    /// Prompts for the file's location. Other missing files from the same directory are resolved with it.
    pub fn locate_missing_file(&mut self, missing: MissingFile) {
        let request = FileDialogRequest::new(
            format!("Locate {}", missing.path.file_name().unwrap_or_default().display()),
            FileDialogMode::File,
        );
        let request = match missing.kind {
            MissingFileKind::Tileset => {
                request.with_content_filter(&self.formats, "Tilesets", &[ContentKind::Tileset], &[])
            }
            MissingFileKind::Template => {
                request.with_content_filter(&self.formats, "Templates", &[ContentKind::Template], &[])
            }
            MissingFileKind::Image => request.with_image_filter(),
        };
        let Some(id) = self.documents.active_id() else { return };
        self.pick_path(request, move |editor, selected_path| {
            editor.activate_document(id);
            let siblings = editor
                .list_missing_files(id)
                .into_iter()
                .filter(|other| *other != missing && parent_directory(&other.path) == parent_directory(&missing.path));
            let siblings: Vec<_> = siblings
                .filter_map(|other| Some((selected_path.with_file_name(other.path.file_name()?), other)))
                .filter(|(path, _)| path.is_file())
                .collect();
            for (path, missing) in [(selected_path, missing)].into_iter().chain(siblings) {
                if let Err(error) = editor.replace_file_reference(id, &missing, &FileRef::from_path(&path)) {
                    editor.report_error("That file cannot be used", error);
                }
            }
        });
    }

    /// Replaces every reference to `old` with a reference to `file`.
    pub fn replace_file_reference(
        &mut self,
        id: DocumentId,
        old: &MissingFile,
        file: &FileRef,
    ) -> Result<(), ReplaceReferenceError> {
        let label = "Change File";
        if old.kind == MissingFileKind::Image {
            let source = ImageSource::File(file.clone());
            let size = Loader::with_formats(&self.formats)
                .probe_image_size(&source)
                .map_err(|error| ReplaceReferenceError::Image { path: file.path().into(), error })?;
            let is_old = |image: &Image| image.file().is_some_and(|file_ref| file_ref.path() == old.path);
            let replace_source = |image: &mut Image| (image.source, image.size) = (source.clone(), size);
            let external_tileset_keys = |map: &Arc<Map>| {
                map.tilesets
                    .iter()
                    .filter(|map_tileset| map_tileset.file.is_some() && map_tileset.tileset.images().any(is_old))
                    .map(|map_tileset| map_tileset.key)
                    .collect()
            };
            for key in self.map().map_or(Vec::new(), external_tileset_keys) {
                self.edit_tileset(key, label, |tileset| {
                    tileset.images_mut().filter(|image| is_old(image)).for_each(replace_source)
                });
            }
            self.edit_document(id, label, |map, _| references::edit_images(map, is_old, replace_source));
            return Ok(());
        }
        match (old.kind, &Loader::with_formats(&self.formats).open(file.path())?.source_document.content) {
            (MissingFileKind::Tileset, Content::Tileset(tileset)) => {
                self.edit_document(id, label, |map, _| {
                    for map_tileset in map.tilesets.iter_mut().filter(|map_tileset| {
                        map_tileset.file.as_ref().is_some_and(|file_ref| file_ref.path() == old.path)
                    }) {
                        (map_tileset.file, map_tileset.tileset, map_tileset.is_missing) =
                            (Some(file.clone()), Arc::clone(tileset), false);
                    }
                })
            }
            (MissingFileKind::Template, Content::Template(template)) => {
                self.edit_document(id, label, |map, _| {
                    references::replace_template(map, &old.path, Some(file), template)
                });
            }
            (expected, actual) => {
                return Err(ReplaceReferenceError::WrongKind {
                    path: file.path().into(),
                    actual: actual.kind(),
                    expected,
                });
            }
        }
        Ok(())
    }
}
