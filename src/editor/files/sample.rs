//! The sample game. It is unpacked into the data directory, and moved elsewhere on its first save.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{FileDialogMode, FileDialogRequest, opening, saving::Continuation};
use crate::{
    editor::Editor,
    formats::{self, Cause, FileError, WriteJob, parent_directory, write_atomically},
    model::FileRef,
    project::{ReferenceEditor, SerializeOptions, Types, serialize_content},
};

/// Every file under `assets/sample`, by relative path.
static SAMPLE_FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sample_files.rs"));
const SAMPLE_MAPS: [&str; 2] = ["village.tmx", "cellar.tmx"];

fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    std::fs::create_dir_all(parent_directory(path)).map_err(|error| FileError::new(path, Cause::Write(error)))?;
    if std::fs::read(path).is_ok_and(|existing| existing == bytes) { Ok(()) } else { write_atomically(path, bytes) }
}

/// Lists the files under `directory` recursively, as relative paths. Includes files added after unpacking.
fn list_files(directory: &Path) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(directory).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| Some(entry.path().strip_prefix(directory).ok()?.to_owned())).collect()
}

impl Editor {
    fn sample_directory(&self) -> PathBuf {
        self.directories.data.join("sample")
    }

    pub fn is_sample(&self, path: &Path) -> bool {
        path.starts_with(self.sample_directory())
    }

    pub fn open_sample(&mut self) {
        let directory = self.sample_directory();
        let is_new = list_files(&directory).is_empty();
        // Never overwrite an unpacked sample: renames and class edits are written there immediately.
        let mut files = SAMPLE_FILES.iter().filter(|_| is_new);
        if let Err(error) = files.try_for_each(|(name, bytes)| write_if_changed(&directory.join(name), bytes)) {
            let _ = std::fs::remove_dir_all(&directory);
            return self.report_error("The sample could not be unpacked", error);
        }
        crate::editor::projects::open_project(self, &directory);
        SAMPLE_MAPS
            .iter()
            .chain(&SAMPLE_MAPS[..1])
            .map(|name| directory.join(name))
            .filter(|map| map.is_file())
            .for_each(|map| self.open_path(&map));
    }

    pub(super) fn save_sample(&mut self, on_success: Continuation) {
        self.pick_path(
            FileDialogRequest::new("Choose a folder for the sample game", FileDialogMode::Directory),
            |editor, selected_directory| {
                let subdirectories =
                    std::iter::once("sample-game".into()).chain((2..).map(|number| format!("sample-game-{number}")));
                let mut candidates = std::iter::once(selected_directory.clone())
                    .chain(subdirectories.map(|name| selected_directory.join(name)));
                let Some(directory) = candidates.find(|directory| {
                    list_files(&editor.sample_directory()).iter().all(|name| !directory.join(name).exists())
                }) else {
                    return;
                };
                match editor.move_sample_to(&formats::to_absolute_path(&directory)) {
                    Ok(()) => {
                        editor.notify(format!("The sample game is now in {}", directory.display()));
                        on_success(editor);
                    }
                    Err(error) => editor.report_error("The sample was not saved", error),
                }
            },
        );
    }

    /// The sample's references are all relative and inside its directory, so its files are copied unchanged.
    fn move_sample_to(&mut self, directory: &Path) -> Result<(), FileError> {
        let old_directory = self.sample_directory();
        for name in list_files(&old_directory) {
            write_if_changed(&directory.join(&name), &formats::read_file(&old_directory.join(&name))?)?;
        }
        let mut moved = Vec::new();
        for document in self.documents.iter() {
            let Some((old_path, relative_path)) =
                document.path.as_ref().and_then(|path| Some((path, path.strip_prefix(&old_directory).ok()?)))
            else {
                continue;
            };
            if let (true, Ok(mut content)) = (document.is_loaded(), document.content()) {
                let edit = |file: &mut FileRef| {
                    if let Ok(relative_path) = file.path().strip_prefix(&old_directory) {
                        *file = FileRef::from_path(&directory.join(relative_path));
                    }
                };
                ReferenceEditor { types: &Types::default(), directory: parent_directory(old_path).into(), edit }
                    .edit_content(&mut content);
                let source_document = document.history.current().source_document.as_deref();
                let job = WriteJob {
                    path: &directory.join(relative_path),
                    content: &content,
                    source_document,
                    cache: &document.pack_cache,
                };
                let format = self.formats.find_for_writing(old_path, content.kind())?;
                let options = SerializeOptions { has_relocated_members: true, ..SerializeOptions::default() };
                for (path, bytes) in serialize_content(&*format, job, options)?.output.files(job.path) {
                    write_if_changed(path, bytes)?;
                }
            }
            moved.push((document.id, directory.join(relative_path)));
        }
        self.cancel_gesture();
        for (id, path) in moved {
            let loaded = opening::load_file(&path, &self.formats, &self.images)?;
            self.settings.add_recent_file(&path);
            let Some(document) = self.documents.find_mut(id) else { continue };
            let (old_path, layer) = (document.path.replace(path), document.selection.layer());
            let index = document.file_map().all_layers().position(|candidate| Some(candidate.key) == layer);
            document.initial_layer_index = index;
            document.set_content(
                "Open",
                &loaded.opened.source_document.content,
                Some(Arc::clone(&loaded.opened.source_document)),
            );
            document.mark_saved(document.history.current().revision, loaded.fingerprint);
            old_path.into_iter().for_each(|old_path| self.unpublish_document(&old_path));
            self.propagate_open(id);
        }
        crate::editor::projects::open_project(self, directory);
        // The next `open_sample` then unpacks an unmodified copy.
        if !opening::canonicalize_path(directory).starts_with(opening::canonicalize_path(&old_directory)) {
            let _ = std::fs::remove_dir_all(old_directory);
        }
        // The stamp still references the tileset in the old directory.
        self.brush.set_stamp(Default::default());
        Ok(())
    }
}
