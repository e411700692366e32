//! Decides whether an output may replace the file that has its path.

use std::{
    fmt,
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::dependencies::{Dependencies, Dependency};
use crate::{
    formats::{self, Cause, Content, FileError, Format, Loader, WriteJob, parent_directory, read_file},
    images,
    model::{FileRef, ImageSource},
    project::{
        Config, FileKind,
        index::{directory_walk::list_candidates, file_kind},
    },
};

/// A file that is not an earlier version of the output that would replace it.
#[derive(Clone, Debug)]
pub struct Conflict {
    pub path: PathBuf,
    pub reason: String,
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.path.display(), self.reason)
    }
}

/// Holds only a part of the file in memory at a time.
pub fn has_content(path: &Path, mut expected: &[u8]) -> bool {
    let has_length = |file: &File| file.metadata().is_ok_and(|metadata| metadata.len() == expected.len() as u64);
    let Some(file) = File::open(path).ok().filter(has_length) else { return false };
    let mut reader = BufReader::with_capacity(1 << 17, file);
    while let Ok(block @ [_, ..]) = reader.fill_buf()
        && let Some(rest) = expected.strip_prefix(block)
    {
        reader.consume(expected.len() - rest.len());
        expected = rest;
    }
    expected.is_empty()
}

/// Whether `path` is the source file, or its follower, and `job` saves it in its own format.
pub fn is_saved_in_place(format: &dyn Format, job: &WriteJob, path: &Path) -> bool {
    let Some(source_document) =
        job.source_document.filter(|source_document| source_document.format.id() == format.id())
    else {
        return false;
    };
    let is_same = |first: &Path, second: &Path| same_file::is_same_file(first, second).unwrap_or(false);
    if source_document.path == job.path {
        return path == job.path || path == formats::spriteset::linked_tileset_path(job.path);
    }
    // Only Tiled's formats keep the source text under another name, and paths resolve from the directory.
    format.capabilities().is_tiled
        && is_same(path, &source_document.path)
        && is_same(parent_directory(path), parent_directory(&source_document.path))
}

/// Fails if `path` is one of `dependencies`, except for the target of a file property, which gives a conflict's reason.
pub fn check_dependencies(dependencies: &Dependencies, path: &Path) -> Result<Option<String>, FileError> {
    match dependencies.find(path) {
        Some(role @ Dependency::FileProperty) => Ok(Some(format!("it is {role}"))),
        Some(role) => Err(FileError::new(path, Cause::Rejected(vec![format!("it is {role}")]))),
        None => Ok(None),
    }
}

/// Why the file at `path` cannot be an earlier version of `new_bytes`, written by Tiled or on another machine.
pub fn find_content_conflict(format: &dyn Format, job: &WriteJob, path: &Path, new_bytes: &[u8]) -> Option<String> {
    if !is_earlier_output(format, job, path) {
        let (kind, format_name) = (job.content.kind(), format.name());
        return Some(format!("it holds something other than, or in addition to, a {kind} written as {format_name}"));
    }
    let probe_size = |source| images::probe_size(&source).ok();
    let old_size = images::is_image_path(path).then(|| probe_size(ImageSource::File(FileRef::from_path(path))))??;
    if let Some(dependent) = find_image_dependent(path, job) {
        return Some(format!("it is an image of {}", dependent.display()));
    }
    (probe_size(ImageSource::Embedded(new_bytes.into())) != Some(old_size)).then(|| {
        format!("it is an image of {} x {} pixels that Tilewright did not write", old_size.width, old_size.height)
    })
}

fn is_earlier_output(format: &dyn Format, job: &WriteJob, path: &Path) -> bool {
    let kind = FileKind::Content(job.content.kind());
    if format.capabilities().is_tiled && file_kind::identify_tiled_name(path) == Some(kind) {
        return true;
    }
    let Ok(existing) = read_file(path) else { return false };
    if existing.is_empty() {
        return true;
    }
    if !format.capabilities().is_tiled {
        return format.can_replace(path, &existing, job);
    }
    let follows_spriteset =
        |content: &Content| matches!(content, Content::Tileset(tileset) if tileset.spriteset_file().is_some());
    let existing_follows_spriteset = |existing| {
        Loader::default()
            .open_bytes(existing, path)
            .is_ok_and(|opened| follows_spriteset(&opened.source_document.content))
    };
    file_kind::identify_tiled_content(&existing) == Some(kind)
        && (job.content.map().is_some() || follows_spriteset(job.content) || !existing_follows_spriteset(existing))
}

/// A map or tileset that uses the image at `path`: in the project, else in the directory of the image or the source.
fn find_image_dependent(path: &Path, job: &WriteJob) -> Option<PathBuf> {
    let mut candidates = Vec::new();
    for anchor in [path].into_iter().chain(job.source_document.map(|source_document| source_document.path.as_path())) {
        match Config::find_root(anchor) {
            Some(root) => {
                let roots = [root.to_owned()];
                candidates.extend(list_candidates(&roots, &roots, |_| true));
            }
            None => candidates
                .extend(parent_directory(anchor).read_dir().into_iter().flatten().flatten().map(|entry| entry.path())),
        }
    }
    candidates.retain(|path| {
        let identify = || file_kind::identify_by_name(path).or_else(|| file_kind::identify_by_content(path));
        file_kind::is_candidate(path) && path.is_file() && matches!(identify(), Some(FileKind::Content(_)))
    });
    candidates.sort();
    candidates.dedup();
    let file_name = memchr::memmem::Finder::new(path.file_name()?.as_encoded_bytes());
    candidates.into_par_iter().find_first(|candidate| {
        let bytes = read_file(candidate).ok().filter(|bytes| file_name.find(bytes).is_some());
        let opened = bytes.and_then(|bytes| Loader::default().open_bytes(bytes, candidate).ok());
        opened.is_some_and(|opened| {
            Dependencies::from_content(&opened.source_document.content).find(path) == Some(Dependency::Image)
        })
    })
}
