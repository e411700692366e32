//! Replaces files so that a crash or a failure leaves either the old content or the new content.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use tempfile::NamedTempFile;

use super::{Cause, FileError, WriteOutput, parent_directory};

/// Virus scanners on Windows hold a new file open for a moment.
const RENAME_ATTEMPTS: u32 = 10;
const RENAME_RETRY_DELAY: Duration = Duration::from_millis(30);
const MAX_SYMLINK_DEPTH: usize = 40;
const TEMPORARY_PREFIX: &str = ".tilewright-";
const TEMPORARY_SUFFIX_LENGTH: usize = 6;
/// A writer locks its temporary file before the first byte, so a younger empty file may be in use.
const MIN_STALE_EMPTY_FILE_AGE: Duration = Duration::from_secs(10);

/// Writes the files of `output`, whose main file is at `path`.
pub fn write_output(path: &Path, output: &WriteOutput) -> Result<(), FileError> {
    output.files(path).try_for_each(|(path, bytes)| write_atomically(path, bytes))
}

/// Writes through symbolic links, and keeps the file's permissions and hard links.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace_file(&resolve_symlinks(path), bytes).map_err(|error| FileError::new(path, Cause::Write(error)))
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
pub(super) fn resolve_symlinks(path: &Path) -> PathBuf {
    let read_target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), read_target).take(MAX_SYMLINK_DEPTH).last().unwrap_or_default()
}

/// Deletes the temporary files that a killed process left in `directory`. Each directory is listed
/// once per process.
pub fn remove_stale_temporary_files(directory: &Path) {
    static VISITED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !VISITED.lock().unwrap_or_else(PoisonError::into_inner).insert(directory.to_owned()) {
        return;
    }
    // A suffix of only lowercase letters was chosen by a user, as in `.tilewright-backup`.
    let is_random = |suffix: &str| {
        suffix.len() == TEMPORARY_SUFFIX_LENGTH
            && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !suffix.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let is_stale = |entry: &fs::DirEntry| {
        let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        let is_old = || metadata.modified().ok()?.elapsed().ok().filter(|age| *age > MIN_STALE_EMPTY_FILE_AGE);
        (metadata.len() > 0 || is_old().is_some()).then(|| File::open(entry.path()).ok()?.try_lock().ok())?
    };
    for entry in directory.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let suffix = name.to_str().and_then(|name| name.strip_prefix(TEMPORARY_PREFIX));
        if suffix.is_some_and(is_random) && is_stale(&entry).is_some() {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let directory =
        Some(parent_directory(path)).filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let existing = fs::metadata(path).ok();
    match &existing {
        // A rename would replace these without an error.
        Some(metadata) if metadata.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        Some(metadata) if !metadata.is_file() => return Err(io::Error::other("it is not a regular file")),
        _ => {}
    }
    remove_stale_temporary_files(directory);
    if existing.as_ref().is_some_and(has_other_hard_links) {
        // Outlives a crash during the overwrite, so its name is not that of a temporary file.
        let prefix = format!("{}.saved-", path.file_name().unwrap_or_default().display());
        let _complete_copy = write_temporary_file(directory, &prefix, existing.as_ref(), bytes)?;
        return overwrite_in_place(path, bytes);
    }
    let mut temporary = write_temporary_file(directory, TEMPORARY_PREFIX, existing.as_ref(), bytes)?;
    for attempts_left in (0..RENAME_ATTEMPTS).rev() {
        match temporary.persist(path) {
            Ok(_) => break,
            Err(failure) if attempts_left > 0 && failure.error.kind() == io::ErrorKind::PermissionDenied => {
                temporary = failure.file
            }
            Err(failure) => return Err(failure.error),
        }
        std::thread::sleep(RENAME_RETRY_DELAY);
    }
    // Makes the rename itself durable. Not every platform can open a directory.
    let _ = File::open(directory).and_then(|directory| directory.sync_all());
    Ok(())
}

/// The result is synced, locked, and has the owner and permissions of `existing`.
fn write_temporary_file(
    directory: &Path,
    prefix: &str,
    existing: Option<&fs::Metadata>,
    bytes: &[u8],
) -> io::Result<NamedTempFile> {
    // The digit keeps the suffix from being all lowercase letters.
    let mut temporary = tempfile::Builder::new()
        .prefix(&format!("{prefix}0"))
        .rand_bytes(TEMPORARY_SUFFIX_LENGTH - 1)
        .make_in(directory, |path| File::create_new(path))?;
    // Where locks are unsupported, `remove_stale_temporary_files` cannot take one either.
    let _ = temporary.as_file().try_lock();
    if let Some(metadata) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may change the owner; others can still keep the group.
            let _ = fchown(temporary.as_file(), Some(metadata.uid()), Some(metadata.gid()))
                .or_else(|_| fchown(temporary.as_file(), None, Some(metadata.gid())));
        }
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    Ok(temporary)
}

#[cfg(unix)]
fn has_other_hard_links(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_hard_links(_metadata: &fs::Metadata) -> bool {
    false
}

/// Appends the part of `bytes` past the old end first, so that a full disk leaves the old content intact.
fn overwrite_in_place(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let old_length = file.seek(SeekFrom::End(0))?;
    let (head, tail) = bytes.split_at(bytes.len().min(usize::try_from(old_length).unwrap_or(usize::MAX)));
    file.write_all(tail).inspect_err(|_| drop(file.set_len(old_length)))?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}
