//! The native file and directory dialogs.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use crate::editor::files::{FileDialogMode, FileDialogRequest, FilePicker};

/// An empty result within this duration means that no dialog opened, since no user cancels that fast.
const MIN_DIALOG_DURATION: Duration = Duration::from_millis(400);

/// The platform's native dialogs.
pub struct NativePicker;

impl FilePicker for NativePicker {
    fn pick_paths(&self, request: &FileDialogRequest) -> Option<Vec<PathBuf>> {
        let mut dialog = rfd::FileDialog::new().set_title(&request.title);
        for (name, extensions) in &request.filters {
            dialog = dialog.add_filter(name, extensions);
        }
        if let Some(directory) = &request.directory {
            dialog = dialog.set_directory(directory);
        }
        let started_at = Instant::now();
        let paths = match &request.mode {
            FileDialogMode::File => dialog.pick_file().into_iter().collect(),
            FileDialogMode::Files => dialog.pick_files().unwrap_or_default(),
            FileDialogMode::NewFile(name) => dialog.set_file_name(name).save_file().into_iter().collect(),
            FileDialogMode::Directory => dialog.pick_folder().into_iter().collect(),
        };
        Some(paths).filter(|paths: &Vec<_>| !paths.is_empty() || started_at.elapsed() > MIN_DIALOG_DURATION)
    }
}
