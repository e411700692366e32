//! Writes content that has no tab, such as an extracted tileset, to a file that the user chose.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::saving::{back_up_replaced_files, build_replace_prompt};
use crate::{
    editor::Editor,
    formats::{Cause, Content, FileError, Format, WriteJob},
    project::{self, CheckedWrite},
};

impl Editor {
    /// `format` defaults to the one for the extension of `path`. `on_success` runs once the file is written.
    pub(in crate::editor) fn write_new_file(
        &mut self,
        path: PathBuf,
        format: Option<Arc<dyn Format>>,
        content: &Content,
        on_success: impl FnOnce(&mut Self, &Path) + Send + 'static,
    ) {
        let mut write = match self.prepare_new_file(&path, format, content) {
            Ok(write) => write,
            Err(error) => return self.report_error("The file was not written", error),
        };
        let conflicts = std::mem::take(&mut write.conflicts);
        let commit = move |editor: &mut Self| {
            back_up_replaced_files(&editor.directories, &write);
            match write.commit() {
                Ok(()) => on_success(editor, &path),
                Err(error) => editor.report_error("The file was not written", error),
            }
        };
        if conflicts.is_empty() { commit(self) } else { self.show_prompt(build_replace_prompt(&conflicts, commit)) }
    }

    fn prepare_new_file(
        &self,
        path: &Path,
        format: Option<Arc<dyn Format>>,
        content: &Content,
    ) -> Result<CheckedWrite, FileError> {
        let format = format.map_or_else(|| self.formats.find_for_writing(path, content.kind()), Ok)?;
        let job = WriteJob { path, content, source_document: None, cache: &Default::default() };
        let mut pending = project::serialize_content(&*format, job, Default::default())?;
        if !pending.output.losses.is_empty() {
            let losses = pending.output.losses.iter().map(|loss| format!("it would lose {loss}"));
            return Err(FileError::new(path, Cause::Rejected(losses.collect())));
        }
        // The content was taken from the current document.
        if let Some(document) = self.document() {
            let tilesets = document.file_map().tilesets.iter().filter_map(|map_tileset| map_tileset.file.as_ref());
            pending.protect(tilesets.map(|file| file.path().to_owned()).chain(document.path.clone()));
        }
        pending.check(|path| self.directories.is_own_output(path))
    }
}
