//! Opens files in tabs, and reloads them.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::Fingerprint;
use crate::{
    editor::{
        CancellationToken, Document, DocumentId, Editor, FormKind,
        document::{LoadState, wrap_in_map},
        history::HistoryEntry,
        projects,
    },
    formats::{self, Content, FileError, FormatRegistry, LoadedFile, Loader},
    images::{self, ImageStore},
    model::MapTileset,
};

pub(super) struct FingerprintedFile {
    pub opened: LoadedFile,
    pub fingerprint: Fingerprint,
}

/// Also decodes the images, so that the first frame can draw them.
pub(super) fn load_bytes(
    bytes: Vec<u8>,
    path: &Path,
    formats: &FormatRegistry,
    images: &ImageStore,
) -> Result<FingerprintedFile, FileError> {
    let fingerprint = Fingerprint::from_bytes(&bytes);
    let opened = Loader::with_formats(formats).open_bytes(bytes, path)?;
    images.preload(wrap_in_map(&opened.source_document.content).images());
    Ok(FingerprintedFile { opened, fingerprint })
}

pub(super) fn load_file(
    path: &Path,
    formats: &FormatRegistry,
    images: &ImageStore,
) -> Result<FingerprintedFile, FileError> {
    formats::remove_stale_temporary_files(formats::parent_directory(&canonicalize_path(path)));
    load_bytes(formats::read_file(path)?, path, formats, images)
}

pub(super) fn canonicalize_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Editor {
    /// Opens a file or directory of any supported type.
    pub fn open_path(&mut self, path: &Path) {
        let path = formats::to_absolute_path(path);
        if images::is_image_path(&path) {
            return self.show_form(FormKind::ImportSheet(path));
        }
        if !projects::open_project(self, &path) {
            let id = self.find_or_add_tab(&path);
            self.activate_document(id);
            self.load_current_document();
        }
    }

    /// Like `DocumentStore::find_by_path`, but compares canonical paths, which resolves symbolic links.
    pub(in crate::editor) fn find_same_file(&self, path: &Path) -> Option<&Document> {
        let canonical = Some(canonicalize_path(path));
        self.documents.iter().find(|document| document.path.as_deref().map(canonicalize_path) == canonical)
    }

    fn find_or_add_tab(&mut self, path: &Path) -> DocumentId {
        self.find_same_file(path).map(|document| document.id).unwrap_or_else(|| {
            self.documents.push(Document::new_pending(Some(path.to_owned())));
            self.documents[self.documents.len() - 1].id
        })
    }

    /// Loads the `paths` that are not open yet on another thread, into tabs that do not become current. `on_complete`
    /// receives whether all of them are open: loading may fail or be cancelled.
    pub fn open_in_background(&mut self, paths: &[&Path], on_complete: impl FnOnce(&mut Self, bool) + Send + 'static) {
        let is_open = |editor: &Self, path: &Path| editor.find_same_file(path).is_some_and(Document::is_loaded);
        let unopened_paths = paths.iter().filter(|path| !is_open(self, path)).map(|path| path.to_path_buf());
        let (unopened_paths, images) = (unopened_paths.collect::<BTreeSet<_>>(), Arc::clone(&self.images));
        let Some(name) = unopened_paths.first().map(|path| path.file_name().unwrap_or_default().display().to_string())
        else {
            return on_complete(self, true);
        };
        let formats = self.formats.clone();
        let read = move |cancellation_token: &CancellationToken| {
            let results: Vec<_> =
                unopened_paths.into_iter().map(|path| (load_file(&path, &formats, &images), path)).collect();
            (!cancellation_token.is_cancelled()).then_some(results)
        };
        self.jobs.spawn_cancellable(format!("Opening {name}"), read, |editor, results| {
            let all_opened = results.is_some_and(|results| {
                results.into_iter().all(|(loaded, path)| editor.open_with(&path, |_| loaded).is_some())
            });
            on_complete(editor, all_opened)
        });
    }

    /// Opens a file and makes it current, unless the user has switched tabs in the meantime.
    pub fn open_and_activate(
        &mut self,
        path: &Path,
        on_complete: impl FnOnce(&mut Self, Option<DocumentId>) + Send + 'static,
    ) {
        let (previous_document, owned_path) = (self.documents.active_id(), path.to_owned());
        self.open_in_background(&[path], move |editor, is_open| {
            let id = editor
                .find_same_file(&owned_path)
                .map(|document| document.id)
                .filter(|_| is_open && editor.documents.active_id() == previous_document);
            id.into_iter().for_each(|id| editor.activate_document(id));
            on_complete(editor, id)
        });
    }

    /// Opens a small file synchronously, in a tab that does not become current.
    pub fn open_blocking(&mut self, path: &Path) -> Option<DocumentId> {
        let formats = self.formats.clone();
        self.open_with(path, |images| load_file(path, &formats, images))
    }

    fn open_with(
        &mut self,
        path: &Path,
        load: impl FnOnce(&ImageStore) -> Result<FingerprintedFile, FileError>,
    ) -> Option<DocumentId> {
        let id = self.find_or_add_tab(path);
        match self.documents.find(id)?.load_state {
            LoadState::Loaded => {}
            LoadState::Loading if self.documents.find(id)?.is_recovered => return None,
            _ => self.finish_loading(id, load(&self.images)),
        }
        self.documents.find(id).map(|document| document.id)
    }

    /// Adds a tab for `content`, which has no file yet.
    pub fn add_untitled(&mut self, content: &Content) -> DocumentId {
        let mut document = Document::new_pending(None);
        document.set_content("New", content, None);
        // A map that uses only the current map's tilesets defaults to that map's directory.
        let has_same_tilesets = |current: &&Document| {
            let is_shared = |new: &MapTileset| {
                current.file_map().tilesets.iter().any(|old| Arc::ptr_eq(&old.tileset, &new.tileset))
            };
            document.file_map().tilesets.iter().all(is_shared)
        };
        document.created_from =
            self.document().filter(has_same_tilesets).and_then(|current| current.location().map(Path::to_owned));
        let id = document.id;
        self.documents.push(document);
        self.activate_document(id);
        self.propagate_open(id);
        id
    }

    pub(in crate::editor) fn load_current_document(&mut self) {
        let (formats, images) = (self.formats.clone(), Arc::clone(&self.images));
        let Some(document) = self
            .documents
            .active_id()
            .and_then(|id| self.documents.find_mut(id))
            .filter(|document| document.load_state == LoadState::Pending)
        else {
            return;
        };
        let (id, label, Some(path)) = (document.id, format!("Opening {}", document.title()), document.path.clone())
        else {
            return;
        };
        document.load_state = LoadState::Loading;
        self.recovery.set_crash_marker(id);
        let work = move |cancellation_token: &CancellationToken| {
            let loaded = load_file(&path, &formats, &images);
            (!cancellation_token.is_cancelled()).then_some(loaded)
        };
        self.jobs.spawn_cancellable(label, work, move |editor, loaded| match loaded {
            Some(loaded) => editor.finish_loading(id, loaded),
            None if editor.documents.find(id).is_some_and(|document| !document.is_loaded()) => editor.remove_tab(id),
            None => {}
        });
    }

    fn finish_loading(&mut self, id: DocumentId, loaded: Result<FingerprintedFile, FileError>) {
        let Some(document) = self.documents.find_mut(id).filter(|document| !document.is_loaded()) else { return };
        let FingerprintedFile { opened: LoadedFile { source_document, warnings }, fingerprint } = match loaded {
            Ok(loaded) => loaded,
            Err(error) => {
                self.remove_tab(id);
                return self.report_error("The file was not opened", error);
            }
        };
        document.set_content("Open", &source_document.content, Some(Arc::clone(&source_document)));
        document.mark_saved(document.history.current().revision, fingerprint);
        if !self.is_sample(&source_document.path) {
            self.settings.add_recent_file(&source_document.path);
        }
        self.propagate_open(id);
        // Missing files are reported by a separate banner.
        let missing: Vec<_> = self.list_missing_files(id).into_iter().map(|missing| missing.path).collect();
        let other_warnings =
            warnings.iter().filter(|warning| !missing.contains(&warning.file) || warning.file.exists());
        let lines: Vec<_> = other_warnings.map(ToString::to_string).collect();
        if !lines.is_empty() {
            self.show_prompt(crate::editor::Prompt::new("The file opened, with warnings", lines));
        }
    }

    /// Replaces a document's contents with a new history entry, so that it can be undone.
    pub(super) fn replace_contents(
        &mut self,
        id: DocumentId,
        label: &str,
        opened: LoadedFile,
        fingerprint: Option<Fingerprint>,
    ) {
        if self.documents.active_id() == Some(id) {
            self.cancel_gesture();
        }
        let Some(document) = self.documents.find_mut(id) else { return };
        document.close_collision_session();
        let (map, selection_before) = (wrap_in_map(&opened.source_document.content), document.selection.clone());
        let old_map = Arc::clone(document.file_map());
        let remap_layer_key =
            |key| map.all_layers().zip(old_map.all_layers()).find(|(_, old)| old.key == key).map(|(new, _)| new.key);
        let remap_tileset_key =
            |key| map.tilesets.iter().zip(&old_map.tilesets).find(|(_, old)| old.key == key).map(|(new, _)| new.key);
        document.selection.layers = selection_before.layers.iter().copied().filter_map(remap_layer_key).collect();
        document.selection.tileset = selection_before.tileset.and_then(remap_tileset_key);
        document.kind = opened.source_document.content.kind();
        let mut entry = HistoryEntry::new(label, map, Some(opened.source_document));
        (entry.selection_before, entry.selection_after) = (selection_before, document.selection.clone());
        let revision = entry.revision;
        document.history.push(entry, None);
        fingerprint.into_iter().for_each(|fingerprint| document.mark_saved(revision, fingerprint));
        self.propagate_change(id);
    }

    /// Reloads the file as an undoable edit.
    pub fn reload_document(&mut self, id: DocumentId) {
        let Some((title, path)) =
            self.documents.find(id).and_then(|document| Some((document.title(), document.path.clone()?)))
        else {
            return;
        };
        let (formats, images) = (self.formats.clone(), Arc::clone(&self.images));
        self.jobs.spawn_cancellable(
            format!("Reloading {title}"),
            move |cancellation_token| {
                let loaded = load_file(&path, &formats, &images);
                (!cancellation_token.is_cancelled()).then_some(loaded)
            },
            move |editor, loaded| match loaded {
                Some(Ok(FingerprintedFile { opened, fingerprint })) => {
                    editor.replace_contents(id, "Reload", opened, Some(fingerprint))
                }
                Some(Err(error)) => editor.report_error("The file was not reloaded", error),
                None => {}
            },
        );
    }
}
