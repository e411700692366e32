//! Path operations that do not access the file system.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

/// Removes `.` and `..` without resolving symbolic links: references are relative to the path that the user opened.
pub fn to_absolute_path(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).clean()
}

pub fn parent_directory(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
