//! Backups of a file's contents from before each of its recent saves.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use sha2::{Digest, Sha256};

use super::{Fingerprint, opening};
use crate::{
    editor::{AppDirectories, DocumentId, Editor},
    formats,
    project::CheckedWrite,
};

/// The file, among the versions of an output, that holds its `Fingerprint`.
const OUTPUT_RECORD: &str = "last-output.json";
const MAX_VERSIONS: usize = 30;
/// The limit per file. The newest version is kept regardless of its size.
const MAX_TOTAL_BYTES: u64 = 256 << 20;

#[derive(Clone)]
pub struct FileVersion {
    /// When a save replaced it.
    pub replaced_at: SystemTime,
    pub byte_count: u64,
    path: PathBuf,
}

fn get_versions_directory(directories: &AppDirectories, file: &Path) -> PathBuf {
    let digest = Sha256::digest(file.as_os_str().as_encoded_bytes());
    let digest: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    directories.data.join("versions").join(format!(
        "{}-{digest}",
        file.file_stem().unwrap_or_default().to_string_lossy().chars().take(40).collect::<String>()
    ))
}

/// Newest first.
fn list_versions(directory: &Path) -> Vec<FileVersion> {
    let read = |entry: std::fs::DirEntry| {
        let replaced_at = UNIX_EPOCH.checked_add(Duration::from_micros(entry.file_name().to_str()?.parse().ok()?))?;
        Some(FileVersion { replaced_at, byte_count: entry.metadata().ok()?.len(), path: entry.path() })
    };
    let mut versions: Vec<_> = directory.read_dir().into_iter().flatten().flatten().filter_map(read).collect();
    versions.sort_by_key(|version| std::cmp::Reverse(version.replaced_at));
    versions
}

/// Returns the path of the copy. Errors are ignored, since a failed backup must not abort the save.
fn store_version(directory: &Path, original: &Path) -> Option<PathBuf> {
    let file = directory.join(UNIX_EPOCH.elapsed().unwrap_or_default().as_micros().to_string());
    if std::fs::create_dir_all(directory).and_then(|()| std::fs::copy(original, &file)).is_err() {
        let _ = std::fs::remove_file(file);
        return None;
    }
    let mut total_bytes = 0;
    for (index, version) in list_versions(directory).into_iter().enumerate() {
        total_bytes += version.byte_count;
        if index >= MAX_VERSIONS || (index > 0 && total_bytes > MAX_TOTAL_BYTES) {
            let _ = std::fs::remove_file(version.path);
        }
    }
    Some(file)
}

impl AppDirectories {
    /// Copies the file at `path` to its earlier versions, and returns the path of the copy.
    pub(crate) fn back_up(&self, path: &Path) -> Option<PathBuf> {
        store_version(&get_versions_directory(self, path), path)
    }

    /// Records the fingerprint of each file that `write` has written. Errors are ignored: a file without a record
    /// counts as someone else's.
    pub(crate) fn record_outputs(&self, write: &CheckedWrite) {
        for (path, bytes) in write.files() {
            let directory = get_versions_directory(self, path);
            let record = serde_json::to_vec(&Fingerprint::from_bytes(bytes)).unwrap_or_default();
            let _ = std::fs::create_dir_all(&directory)
                .and_then(|()| std::fs::write(directory.join(OUTPUT_RECORD), record));
        }
    }

    /// Whether the file at `path` still holds what an export or a command last wrote there.
    pub(crate) fn is_own_output(&self, path: &Path) -> bool {
        let record = std::fs::read(get_versions_directory(self, path).join(OUTPUT_RECORD)).unwrap_or_default();
        serde_json::from_slice(&record).is_ok_and(|recorded| Fingerprint::from_file(path) == Some(recorded))
    }
}

impl Editor {
    /// Moves the versions of a file that was renamed from `old_path` to `new_path`.
    pub(in crate::editor) fn move_versions(&self, old_path: &Path, new_path: &Path) {
        let target_directory = get_versions_directory(&self.directories, new_path);
        for version in list_versions(&get_versions_directory(&self.directories, old_path)) {
            let target_path = target_directory.join(version.path.file_name().unwrap_or_default());
            let _ =
                std::fs::create_dir_all(&target_directory).and_then(|()| std::fs::rename(&version.path, target_path));
        }
    }

    pub fn list_earlier_versions(&self, id: DocumentId) -> Vec<FileVersion> {
        self.documents
            .find(id)
            .and_then(|document| document.path.as_ref())
            .map(|path| list_versions(&get_versions_directory(&self.directories, path)))
            .unwrap_or_default()
    }

    /// Restores `version` as an unsaved, undoable edit.
    pub fn restore_version(&mut self, id: DocumentId, version: FileVersion) {
        let Some(path) = self.documents.find(id).and_then(|document| document.path.clone()) else { return };
        let formats = self.formats.clone();
        let images = Arc::clone(&self.images);
        let load = move || opening::load_bytes(formats::read_file(&version.path)?, &path, &formats, &images);
        self.jobs.spawn("Restoring", load, move |editor, loaded| match loaded {
            Ok(loaded) => editor.replace_contents(id, "Restore Earlier Version", loaded.opened, None),
            Err(error) => editor.report_error("That version was not restored", error),
        });
    }
}
