//! Records that a project is being indexed, so that a file that crashes the index cannot crash every start.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use super::session::get_state_file;
use crate::formats::parent_directory;

/// A file that exists, and is locked, until this is dropped.
pub struct IndexMarker {
    path: PathBuf,
    _file: File,
}

fn get_marker_path(data_directory: &Path, root: &Path) -> PathBuf {
    get_state_file(&data_directory.join("indexing"), root)
}

impl IndexMarker {
    /// `None` if the file cannot be written, or another editor is indexing the project at `root`.
    pub fn create(data_directory: &Path, root: &Path) -> Option<Self> {
        let path = get_marker_path(data_directory, root);
        let file = fs::create_dir_all(parent_directory(&path)).and_then(|()| File::create(&path)).ok()?;
        file.try_lock().ok().map(|()| Self { path, _file: file })
    }

    /// Whether an editor exited while it was indexing the project at `root`.
    pub fn is_orphaned(data_directory: &Path, root: &Path) -> bool {
        File::open(get_marker_path(data_directory, root)).is_ok_and(|file| file.try_lock().is_ok())
    }
}

impl Drop for IndexMarker {
    fn drop(&mut self) {
        // A leftover marker only causes a prompt.
        let _ = fs::remove_file(&self.path);
    }
}
