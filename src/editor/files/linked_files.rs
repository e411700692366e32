//! Keeps every open map up to date with the tilesets, templates and images that it references.
//!
//! These change outside the map's history, so they are applied to its current history entry, and reapplied after every
//! undo.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::opening::canonicalize_path;
use crate::{
    edit::references,
    editor::{DocumentId, Editor, EditorEvent},
    formats::{Cause, Content, ContentKind, FileError, Loader},
    images::ImageError,
    model::{FileRef, Image, ImageSource, Map, PixelSize},
};

/// The latest content of each file that is open in a tab or has changed since it was first read.
#[derive(Default)]
pub struct LinkedFiles {
    /// By canonical path, since maps may reference one file through different symbolic links.
    contents: FxHashMap<PathBuf, Content>,
    image_sizes: FxHashMap<PathBuf, PixelSize>,
    canonical_paths: FxHashMap<PathBuf, PathBuf>,
}

impl LinkedFiles {
    pub(in crate::editor) fn is_empty(&self) -> bool {
        self.contents.is_empty() && self.image_sizes.is_empty()
    }

    /// These paths stay watched while no map uses them, since undo or a reopened map may use them again.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.contents.keys().chain(self.image_sizes.keys()).map(PathBuf::as_path)
    }

    pub(super) fn is_image(&self, path: &Path) -> bool {
        self.image_sizes.contains_key(path)
    }

    fn latest_content(&mut self, path: &Path) -> Option<&Content> {
        self.contents.get(self.canonical_paths.entry(path.to_owned()).or_insert_with(|| canonicalize_path(path)))
    }

    fn insert(&mut self, path: &Path, content: Content) {
        let canonical = canonicalize_path(path);
        self.canonical_paths.insert(path.to_owned(), canonical.clone());
        self.contents.insert(canonical, content);
    }

    pub(in crate::editor) fn apply_to_map(&mut self, map: &mut Map) {
        for map_tileset in &mut map.tilesets {
            if let Some(Content::Tileset(latest)) =
                map_tileset.file.as_ref().and_then(|file| self.latest_content(file.path()))
            {
                (map_tileset.tileset, map_tileset.is_missing) = (Arc::clone(latest), false);
            }
        }
        if self.contents.values().any(|content| content.kind() == ContentKind::Template) {
            for template_ref in references::collect_templates(map) {
                if let Some(Content::Template(latest)) = self.latest_content(template_ref.file.path())
                    && template_ref.template.as_ref() != Some(latest)
                {
                    references::replace_template(map, template_ref.file.path(), None, latest);
                }
            }
        }
        let new_size =
            |image: &Image| self.image_sizes.get(image.file()?.path()).copied().filter(|size| *size != image.size);
        references::edit_images(
            map,
            |image| new_size(image).is_some(),
            |image| image.size = new_size(image).unwrap_or(image.size),
        );
    }
}

impl Editor {
    /// Propagates a document's new content to the documents that reference it.
    pub(in crate::editor) fn publish_document(&mut self, id: DocumentId) {
        if let Some(document) = self.documents.find(id).filter(|document| document.kind != ContentKind::Map)
            && let (Some(path), Ok(content)) = (document.path.clone(), document.content())
        {
            self.documents.linked_files_mut().insert(&path, content);
        }
        self.refresh_links();
    }

    /// Reverts references to the content on disk, after the tab of `path` has closed.
    pub(super) fn unpublish_document(&mut self, path: &Path) {
        if self.documents.linked_files_mut().latest_content(path).is_some() {
            self.reload_linked_file(path);
        }
    }

    pub(super) fn reload_linked_file(&mut self, path: &Path) {
        let (path, loader) = (path.to_owned(), Loader::with_formats(&self.formats));
        self.jobs.spawn(
            "",
            move || (loader.open(&path), path),
            |editor, (opened, path)| match opened {
                Ok(opened) if editor.find_same_file(&path).is_none_or(|document| !document.is_loaded()) => {
                    editor.documents.linked_files_mut().insert(&path, opened.source_document.content.clone());
                    editor.refresh_links();
                    editor.update_watched_files();
                }
                Ok(_) => {}
                Err(error) if path.exists() => editor.warn(error.to_string()),
                Err(_) => drop(editor.documents.linked_files_mut().contents.remove(&canonicalize_path(&path))),
            },
        );
    }

    pub(super) fn reload_image(&mut self, path: &Path) {
        let sheets = self.collect_sheets_using(path);
        self.images.invalidate(path);
        sheets.into_iter().for_each(|(sheet, old_bitmap)| self.detect_moved_tiles(sheet, old_bitmap));
        if let Ok(size) = Loader::default().probe_image_size(&ImageSource::File(FileRef::from_path(path))) {
            self.documents.linked_files_mut().image_sizes.insert(path.to_owned(), size);
            self.refresh_links();
        }
        self.decode_changed_image(path);
    }

    /// Decodes the image at `path` again, to report its error and to watch the files that it is now drawn from.
    fn decode_changed_image(&mut self, path: &Path) {
        let mut images = self.documents.iter().flat_map(|document| document.file_map().images());
        let Some(image) = images.find(|image| image.file().is_some_and(|file| file.path() == path)).cloned() else {
            return;
        };
        let (store, path) = (Arc::clone(&self.images), path.to_owned());
        self.jobs.spawn(
            "",
            move || store.get(&image).err(),
            move |editor, error| {
                if let Some(error) = error.filter(|error| !matches!(error, ImageError::Missing)) {
                    editor.warn(FileError::new(&path, Cause::Image(error)).to_string());
                }
                editor.update_watched_files();
            },
        );
    }

    fn refresh_links(&mut self) {
        for id in self.documents.apply_linked_files() {
            self.events.push(EditorEvent::Changed(id));
            if self.documents.active_id() == Some(id) {
                self.cancel_gesture();
            }
        }
    }
}
