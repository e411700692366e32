//! An atomic, reversible change to many files.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use crate::{
    formats::{Cause, Content, FileError, parent_directory, read_file, write_atomically},
    project::Journal,
};

#[derive(Debug, thiserror::Error)]
pub enum ChangeError {
    #[error("{0}; nothing was changed")]
    File(#[from] FileError),
    #[error("{} has changed in the meantime; nothing was changed", .0.display())]
    Stale(PathBuf),
    #[error("{} already exists; nothing was changed", .0.display())]
    AlreadyExists(PathBuf),
    #[error("{0}")]
    Rejected(String),
    #[error(
        "{cause}, and the files could not all be restored ({rollback_error}); the rollback is retried when the project is next opened"
    )]
    RollbackFailed { cause: FileError, rollback_error: Box<FileError> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransactionSide {
    Before,
    After,
}

impl TransactionSide {
    #[must_use]
    pub fn opposite(self) -> Self {
        self.select(Self::After, Self::Before)
    }

    pub fn select<T>(self, before: T, after: T) -> T {
        if self == Self::Before { before } else { after }
    }
}

/// The bytes of one file on each side; `None` where it does not exist.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRewrite {
    /// The path of the file before any move.
    pub path: PathBuf,
    #[serde(with = "super::journal::as_base64")]
    pub before: Option<Vec<u8>>,
    #[serde(with = "super::journal::as_base64")]
    pub after: Option<Vec<u8>>,
}

/// The move of a file or a directory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileMove {
    pub from: PathBuf,
    pub to: PathBuf,
    /// The directories that must be created for it, the deepest first.
    #[serde(rename = "new_folders")]
    pub new_directories: Vec<PathBuf>,
}

/// The content of an open document on each side. The editor adds these to its histories.
#[derive(Clone, Debug)]
pub struct DocumentChange {
    pub path: PathBuf,
    pub before: Content,
    pub after: Content,
}

/// Created by a `TransactionBuilder`. The files of open documents are rewritten too, without their unsaved edits, so
/// that the files on disk stay consistent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transaction {
    pub label: String,
    pub rewrites: Vec<FileRewrite>,
    #[serde(rename = "moved")]
    pub file_move: Option<FileMove>,
    #[serde(skip)]
    pub document_changes: Vec<DocumentChange>,
    /// Files that cannot be read, and so may contain references that were not updated.
    #[serde(skip)]
    pub skipped: Vec<PathBuf>,
    /// The files that should change but cannot be rewritten, each with the reason. The rest of the change is made.
    #[serde(skip)]
    pub unwritable: Vec<Arc<FileError>>,
    /// Shown at the top of the preview.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// Lines that a rewrite replaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedLines {
    /// 1-based.
    pub line: usize,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

impl FileRewrite {
    /// For a preview. A binary file has no lines.
    pub fn changed_lines(&self) -> Vec<ChangedLines> {
        let [before, after] = [&self.before, &self.after].map(|bytes| {
            let text = encoding_rs::UTF_8.decode(bytes.as_deref().unwrap_or_default()).0;
            let is_binary = text.contains('\0');
            text.lines().filter(|_| !is_binary).map(str::to_owned).collect::<Vec<_>>()
        });
        // Past the deadline the hunks are coarser, but still correct.
        let deadline = Some(Instant::now() + Duration::from_millis(50));
        let hunks = similar::capture_diff_slices_deadline(similar::Algorithm::Myers, &before, &after, deadline);
        let changes = hunks.iter().map(|hunk| hunk.as_tag_tuple()).filter(|(tag, ..)| *tag != similar::DiffTag::Equal);
        changes
            .map(|(_, old, new)| ChangedLines {
                line: old.start + 1,
                before: before[old].to_vec(),
                after: after[new].to_vec(),
            })
            .collect()
    }

    fn bytes(&self, side: TransactionSide) -> Option<&[u8]> {
        side.select(&self.before, &self.after).as_deref()
    }

    /// Does nothing if the file does not contain the bytes of the opposite side.
    fn transition_to(&self, side: TransactionSide) -> Result<(), FileError> {
        if read_if_exists(&self.path)?.as_deref() != self.bytes(side.opposite()) {
            return Ok(());
        }
        match self.bytes(side) {
            Some(bytes) => write_atomically(&self.path, bytes),
            None => fs::remove_file(&self.path).map_err(|error| FileError::new(&self.path, Cause::Write(error))),
        }
    }
}

pub(in crate::project) fn read_if_exists(path: &Path) -> Result<Option<Vec<u8>>, FileError> {
    match read_file(path) {
        Err(FileError { cause: Cause::Read(error), .. }) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Whether `path` exists in exactly this letter case, even on a case-insensitive file system.
fn exists_case_sensitive(path: &Path) -> bool {
    let mut entries = parent_directory(path).read_dir().into_iter().flatten().flatten();
    entries.any(|entry| Some(entry.file_name().as_os_str()) == path.file_name())
}

impl FileMove {
    pub fn new(from: &Path, to: &Path) -> Self {
        let new_directories =
            to.ancestors().skip(1).take_while(|directory| !directory.exists()).map(Path::to_owned).collect();
        Self { from: from.to_owned(), to: to.to_owned(), new_directories }
    }

    /// Maps `path` from the opposite side to `side`. `None` if the move does not affect it.
    pub fn map_path(&self, side: TransactionSide, path: &Path) -> Option<PathBuf> {
        let (from, to) = self.endpoints(side);
        let relative_path = path.strip_prefix(from).ok()?;
        Some(if relative_path.as_os_str().is_empty() { to.to_owned() } else { to.join(relative_path) })
    }

    /// The source and the destination of the move that reaches `side`.
    fn endpoints(&self, side: TransactionSide) -> (&Path, &Path) {
        side.select((&self.to, &self.from), (&self.from, &self.to))
    }

    pub(in crate::project) fn verify(&self, side: TransactionSide) -> Result<(), ChangeError> {
        let (from, to) = self.endpoints(side);
        let only_case_differs = from.to_string_lossy().to_lowercase() == to.to_string_lossy().to_lowercase();
        if !from.exists() {
            Err(ChangeError::Stale(from.to_owned()))
        } else if exists_case_sensitive(to) || (to.exists() && !only_case_differs) {
            Err(ChangeError::AlreadyExists(to.to_owned()))
        } else {
            Ok(())
        }
    }

    fn transition_to(&self, side: TransactionSide) -> Result<(), FileError> {
        let (from, to) = self.endpoints(side);
        if self.verify(side).is_ok() {
            let result = fs::create_dir_all(parent_directory(to)).and_then(|()| fs::rename(from, to));
            result.map_err(|error| FileError::new(to, Cause::Write(error)))?;
        }
        if side == TransactionSide::Before {
            // A directory that has gained other files is not removed.
            self.new_directories.iter().for_each(|directory| drop(fs::remove_dir(directory)));
        }
        Ok(())
    }
}

impl Transaction {
    pub fn is_empty(&self) -> bool {
        self.rewrites.is_empty() && self.file_move.is_none() && self.document_changes.is_empty()
    }

    /// The path on `side` of the file that is at `path` before the change.
    pub fn map_path(&self, side: TransactionSide, path: &Path) -> PathBuf {
        let moved_path = self
            .file_move
            .as_ref()
            .filter(|_| side == TransactionSide::After)
            .and_then(|file_move| file_move.map_path(side, path));
        moved_path.unwrap_or_else(|| path.to_owned())
    }

    /// Every path at which something changes.
    pub fn list_affected_paths(&self) -> Vec<PathBuf> {
        let endpoints = self.file_move.iter().flat_map(|file_move| [file_move.from.clone(), file_move.to.clone()]);
        self.rewrites.iter().map(|rewrite| rewrite.path.clone()).chain(endpoints).collect()
    }

    pub fn apply(&self, journal: &Journal) -> Result<(), ChangeError> {
        self.transition_to(TransactionSide::After, journal)
    }

    pub fn undo(&self, journal: &Journal) -> Result<(), ChangeError> {
        self.transition_to(TransactionSide::Before, journal)
    }

    /// Fails unless every file matches the opposite side.
    pub fn transition_to(&self, side: TransactionSide, journal: &Journal) -> Result<(), ChangeError> {
        self.file_move.iter().try_for_each(|file_move| file_move.verify(side))?;
        for rewrite in &self.rewrites {
            let path = self.map_path(side.opposite(), &rewrite.path);
            if read_if_exists(&path)?.as_deref() != rewrite.bytes(side.opposite()) {
                return Err(ChangeError::Stale(path));
            }
        }
        if self.rewrites.is_empty() && self.file_move.is_none() {
            return Ok(());
        }
        journal.begin(self)?;
        let Err(cause) = self.run_steps(side).collect::<Result<(), _>>() else {
            journal.end();
            return Ok(());
        };
        if let Err(rollback_error) = self.force_transition(side.opposite()) {
            return Err(ChangeError::RollbackFailed { cause, rollback_error: Box::new(rollback_error) });
        }
        journal.end();
        Err(cause.into())
    }

    /// Each step runs when the iterator yields it, and is idempotent. Files are always rewritten at their paths from
    /// before the move.
    fn run_steps(&self, side: TransactionSide) -> impl Iterator<Item = Result<(), FileError>> {
        let move_if = move |expected_side| {
            self.file_move
                .iter()
                .filter(move |_| side == expected_side)
                .map(move |file_move| file_move.transition_to(side))
        };
        let rewrites = self.rewrites.iter().map(move |rewrite| rewrite.transition_to(side));
        move_if(TransactionSide::Before).chain(rewrites).chain(move_if(TransactionSide::After))
    }

    /// Runs every step despite errors, and returns the first error.
    pub(in crate::project) fn force_transition(&self, side: TransactionSide) -> Result<(), FileError> {
        self.run_steps(side).collect::<Vec<_>>().into_iter().collect()
    }
}
