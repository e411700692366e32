//! The source of the files that a `Loader` reads.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::{Cause, FileError};
use crate::{
    images::{self, ImageError},
    model::{FileRef, ImageSource, PixelSize, limits},
};

const AUTOMAP_TILES: (&str, &[u8]) = (":/automap-tiles.tsx", include_bytes!("../../assets/automap-tiles.tsx"));

/// Read access to files by absolute path: on disk, in memory or in a Git revision.
pub trait FileSystem: Send + Sync {
    /// The contents of the file at `path`.
    fn read(&self, path: &Path) -> Result<Vec<u8>, FileError>;

    /// Whether `path` is a file or a directory.
    fn exists(&self, path: &Path) -> bool;

    /// Whether `path` is a regular file.
    fn is_file(&self, path: &Path) -> bool;

    /// The paths of the entries of `directory`. Without them, references must match in letter case.
    fn list_directory(&self, _directory: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// `path` with symbolic links resolved, or `None` if it does not exist.
    fn canonicalize(&self, path: &Path) -> Option<PathBuf> {
        self.exists(path).then(|| path.to_owned())
    }

    /// The size of the image in `file`.
    fn probe_image_size(&self, file: &FileRef) -> Result<PixelSize, ImageError> {
        let bytes = self.read(file.path()).map_err(|_| ImageError::Missing)?;
        images::probe_size(&ImageSource::Embedded(bytes.into()))
    }
}

impl dyn FileSystem + '_ {
    /// `read`, except that Tiled's automapping tileset is built in.
    pub(super) fn read_file(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        if path.ends_with(AUTOMAP_TILES.0) || path == Path::new("qrc:/automap-tiles.tsx") {
            return Ok(AUTOMAP_TILES.1.to_vec());
        }
        self.read(path)
    }

    /// Finds `path` case-insensitively, for references written on a case-insensitive file system.
    pub(super) fn find_ignoring_case(&self, path: &Path) -> Option<PathBuf> {
        if self.exists(path) {
            return Some(path.to_owned());
        }
        let to_lowercase_name = |path: &Path| Some(path.file_name()?.to_string_lossy().to_lowercase());
        let name = to_lowercase_name(path)?;
        let entries = self.list_directory(&self.find_ignoring_case(path.parent()?)?);
        entries.into_iter().filter(|entry| to_lowercase_name(entry).as_ref() == Some(&name)).min()
    }
}

/// The operating system's file system.
pub struct DiskFileSystem;

impl FileSystem for DiskFileSystem {
    fn read(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        let read_error = |error| FileError::new(path, Cause::Read(error));
        let metadata = std::fs::metadata(path).map_err(read_error)?;
        if !metadata.is_file() {
            return Err(read_error(io::Error::other("it is not a regular file")));
        }
        if metadata.len() > limits::MAX_FILE_BYTES {
            let what = format!("its size, {} bytes,", metadata.len());
            return Err(FileError::new(path, Cause::Limit { what, limit: limits::MAX_FILE_BYTES }));
        }
        std::fs::read(path).map_err(read_error)
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn list_directory(&self, directory: &Path) -> Vec<PathBuf> {
        directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    fn canonicalize(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    /// Reads only the image's header.
    fn probe_image_size(&self, file: &FileRef) -> Result<PixelSize, ImageError> {
        images::probe_size(&ImageSource::File(file.clone()))
    }
}

/// Reads a regular file from disk, up to the file size limit.
pub fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    <dyn FileSystem>::read_file(&DiskFileSystem, path)
}
