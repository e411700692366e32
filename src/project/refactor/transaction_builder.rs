//! Collects edits to many files into a `Transaction`, without writing any.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;

use super::{orx_paths::is_orx_file, transaction::read_if_exists};
use crate::{
    formats::{
        Cause, Content, EncodingCache, FileError, Loader, SourceDocument, WriteJob, WriteOutput, parent_directory,
    },
    model::FileRef,
    project::{
        ChangeError, Config, DocumentChange, FileMove, FileRewrite, Project, SerializeOptions, Transaction,
        TransactionSide, World,
        index::references::{ReferenceEditor, update_chipset_names},
        serialize_content,
    },
};

/// A file's bytes on disk, and its edited content.
struct PendingFile {
    bytes: Vec<u8>,
    source_document: Arc<SourceDocument>,
    content: Content,
}

pub struct TransactionBuilder<'a> {
    project: &'a Project,
    loader: Loader,
    pending_files: BTreeMap<PathBuf, PendingFile>,
    open_documents: BTreeMap<PathBuf, Content>,
    transaction: Transaction,
}

impl<'a> TransactionBuilder<'a> {
    /// `label` names the change in the Edit menu.
    pub fn new(project: &'a Project, label: impl Into<String>) -> Self {
        let transaction = Transaction { label: label.into(), ..Transaction::default() };
        Self {
            project,
            loader: Loader::default(),
            pending_files: BTreeMap::new(),
            open_documents: BTreeMap::new(),
            transaction,
        }
    }

    fn read_pending_file(&self, path: &Path) -> Result<Option<PendingFile>, FileError> {
        let Some(bytes) = read_if_exists(path)? else { return Ok(None) };
        let source_document = self.loader.open_bytes(bytes.clone(), path)?.source_document;
        Ok(Some(PendingFile { bytes, content: source_document.content.clone(), source_document }))
    }

    /// Runs `edit` on each of these files, and again on its document if it is open.
    pub fn edit_files(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        edit: impl Fn(&Path, &mut Content) + Sync,
    ) -> Result<(), FileError> {
        let paths: std::collections::BTreeSet<PathBuf> = paths.into_iter().collect();
        self.edit_open_documents(|path| paths.contains(path), &edit);
        let jobs: Vec<_> = paths.into_iter().map(|path| (self.pending_files.remove(&path), path)).collect();
        let edited = jobs.into_par_iter().map(|(pending_file, path)| {
            let pending_file =
                pending_file.map_or_else(|| self.read_pending_file(&path), |pending_file| Ok(Some(pending_file)))?;
            Ok(pending_file.map(|mut pending_file| {
                edit(&path, &mut pending_file.content);
                (path, pending_file)
            }))
        });
        let edited = edited.collect::<Result<Vec<_>, FileError>>()?;
        self.pending_files.extend(edited.into_iter().flatten());
        Ok(())
    }

    /// Runs `edit` on the open documents whose paths match `predicate`, and not on their files.
    pub(in crate::project) fn edit_open_documents(
        &mut self,
        predicate: impl Fn(&Path) -> bool,
        edit: impl Fn(&Path, &mut Content),
    ) {
        for (path, content) in self.project.open_documents().iter().filter(|(path, _)| predicate(path)) {
            edit(path, self.open_documents.entry(path.clone()).or_insert_with(|| content.clone()));
        }
    }

    /// Like `edit_files`, for every file that `edit` changes. `edit` is first tried on the index, where tile layers are
    /// empty, so to edit cells use `edit_files` with `Project::list_dependents`.
    pub fn edit_all_files(&mut self, edit: impl Fn(&Path, &mut Content) + Sync) -> Result<(), FileError> {
        let project = self.project;
        let is_changed = |(path, summary): &(&Path, &Arc<crate::project::FileSummary>)| {
            let mut edited = summary.content.clone();
            edit(path, &mut edited);
            // The file of an open document may contain data that the document no longer has.
            edited != summary.content || project.open_documents().contains_key(*path)
        };
        let summaries: Vec<_> = project.summaries().collect();
        let paths: Vec<PathBuf> =
            summaries.into_par_iter().filter(is_changed).map(|(path, _)| path.to_owned()).collect();
        self.transaction.skipped = project.failures().map(|(path, _)| path.to_owned()).collect();
        self.edit_files(paths, edit)
    }

    /// Edits the source content that the pending files are compared with. Whatever differs from it is written.
    pub(in crate::project) fn edit_baselines(&mut self, edit: impl Fn(&mut Content)) {
        self.pending_files
            .values_mut()
            .filter_map(|pending_file| Arc::get_mut(&mut pending_file.source_document))
            .for_each(|source_document| edit(&mut source_document.content));
    }

    /// Creates or replaces a file of any kind.
    pub fn write_file(&mut self, path: &Path, bytes: impl Into<Vec<u8>>) -> Result<(), FileError> {
        let rewrite = FileRewrite { path: path.to_owned(), before: read_if_exists(path)?, after: Some(bytes.into()) };
        self.transaction.rewrites.retain(|existing| existing.path != path);
        self.transaction.rewrites.extend((rewrite.before != rewrite.after).then_some(rewrite));
        Ok(())
    }

    /// Edits the project file and `tilewright.toml` as they now are on disk. Call it at most once per builder.
    pub fn edit_config(&mut self, edit: impl FnOnce(&mut Config)) -> Result<(), ChangeError> {
        let old = self.project.config.reload();
        let mut new = old.clone();
        edit(&mut new);
        let project_file =
            (new.project_file != old.project_file).then(|| (new.project_file.path(), new.project_file.to_text()));
        let settings = new.settings_file.is_modified().then(|| (new.settings_file.path(), new.settings_file.to_text()));
        for (path, text) in project_file.into_iter().chain(settings) {
            if let Some(failure) = old.failures.iter().find(|failure| failure.file == path) {
                return Err(ChangeError::Rejected(format!("{failure}; fix that error first")));
            }
            self.write_file(path, text)?;
        }
        Ok(())
    }

    /// Edits a world as it now is on disk, or a new one.
    pub fn edit_world(&mut self, path: &Path, edit: impl FnOnce(&mut World)) -> Result<(), FileError> {
        let mut world = if path.exists() { World::open(path)? } else { World::new(path) };
        edit(&mut world);
        self.write_file(path, world.to_text())
    }

    /// Moves a file or directory. The caller must update the references to it.
    pub(in crate::project) fn set_move(&mut self, file_move: FileMove) {
        self.transaction.file_move = Some(file_move);
    }

    /// `content` of the file at `path`, for a format that patches its source only at that path and reads its images.
    /// Each reference has the text that it needs after the move, and the path that its target has before it.
    fn relocate_references(&self, path: &Path, content: &Content, file_move: &FileMove) -> Content {
        let (new_path, directory) =
            (self.transaction.map_path(TransactionSide::After, path), Arc::from(parent_directory(path)));
        let edit = |file: &mut FileRef| {
            if !file.is_empty() && !file.is_uri() {
                let old_target =
                    file_move.map_path(TransactionSide::Before, file.path()).unwrap_or_else(|| file.path().to_owned());
                *file = FileRef::from_raw_path(&file.to_raw_path(parent_directory(&new_path)), &directory)
                    .with_resolved_path(old_target);
            }
        };
        let mut content = content.clone();
        ReferenceEditor { types: &self.project.config.types, directory: Arc::clone(&directory), edit }
            .edit_content(&mut content);
        update_chipset_names(path, &mut content);
        content
    }

    /// `None` if the file is unchanged.
    fn serialize_pending_file(
        &self,
        path: &Path,
        pending_file: &PendingFile,
    ) -> Result<Option<WriteOutput>, FileError> {
        let (format, new_path) =
            (&*pending_file.source_document.format, self.transaction.map_path(TransactionSide::After, path));
        // `orx_paths` patches the paths of an Orx map afterwards.
        let is_relocated = parent_directory(&new_path) != parent_directory(path) && !is_orx_file(path);
        if !is_relocated && pending_file.content == pending_file.source_document.content {
            return Ok(None);
        }
        let (target, content) = match &self.transaction.file_move {
            _ if format.capabilities().is_tiled => (new_path.as_path(), pending_file.content.clone()),
            Some(file_move) if !is_orx_file(path) => {
                (path, self.relocate_references(path, &pending_file.content, file_move))
            }
            _ => (path, pending_file.content.clone()),
        };
        let job = WriteJob {
            path: target,
            content: &content,
            source_document: Some(&pending_file.source_document),
            cache: &EncodingCache::default(),
        };
        let options = SerializeOptions {
            project: Some(&self.project.config),
            has_relocated_members: true,
            ..SerializeOptions::default()
        };
        let output = serialize_content(format, job, options)?.output;
        if output.losses.is_empty() {
            Ok(Some(output))
        } else {
            Err(FileError::new(path, Cause::from_losses(&output.losses)))
        }
    }

    pub fn build(mut self) -> Result<Transaction, ChangeError> {
        let pending_files = std::mem::take(&mut self.pending_files);
        let outputs = pending_files
            .into_par_iter()
            .map(|(path, pending_file)| (self.serialize_pending_file(&path, &pending_file), path, pending_file));
        let mut companions = Vec::new();
        for (output, path, pending_file) in outputs.collect::<Vec<_>>() {
            match output {
                Ok(None) => {}
                Ok(Some(output)) => {
                    companions.extend(output.companions);
                    let rewrite = FileRewrite { path, before: Some(pending_file.bytes), after: Some(output.bytes) };
                    self.transaction.rewrites.extend((rewrite.before != rewrite.after).then_some(rewrite));
                }
                Err(error) if pending_file.source_document.format.capabilities().is_tiled => return Err(error.into()),
                Err(error) => self.transaction.unwritable.push(Arc::new(FileError { file: path, ..error })),
            }
        }
        for (path, bytes) in companions {
            // A spriteset's TSX is also a file of the project. Its own rewrite has the right references.
            let is_rewritten = self.transaction.rewrites.iter().any(|rewrite| rewrite.path == path);
            if !(is_rewritten || (self.transaction.file_move.is_some() && path.exists())) {
                self.write_file(&path, bytes)?;
            }
        }
        self.transaction.rewrites.sort_by(|a, b| a.path.cmp(&b.path));
        for (path, after) in self.open_documents {
            let before = self.project.open_documents().get(&path).filter(|before| **before != after).cloned();
            self.transaction.document_changes.extend(before.map(|before| DocumentChange { path, before, after }));
        }
        Ok(self.transaction)
    }
}
