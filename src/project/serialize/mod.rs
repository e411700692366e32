//! The single serialization path from a document to its files, used by every save, export and command.

mod dependencies;
mod member_types;
mod overwrite_guard;

use std::{
    borrow::Cow,
    cell::LazyCell,
    path::{Path, PathBuf},
};

use dependencies::Dependencies;
pub use member_types::resolve_member_types;
pub use overwrite_guard::Conflict;

use super::Config;
use crate::{
    formats::{self, Cause, Companions, Compatibility, FileError, Format, WriteJob, WriteOutput},
    model::CompatibilityVersion,
};

/// Serialized content that is not on disk yet.
pub struct PendingWrite<'a> {
    pub output: WriteOutput,
    /// What the source file holds, or states more precisely, and the new file does not. Unlike
    /// `Output::losses`, none of it is content that the editor shows.
    pub omissions: Vec<String>,
    format: &'a dyn Format,
    job: WriteJob<'a>,
    extra_inputs: Vec<PathBuf>,
}

/// A `PendingWrite` that replaces none of its inputs.
pub struct CheckedWrite {
    path: PathBuf,
    output: WriteOutput,
    /// The files that need the user's consent to be replaced.
    pub conflicts: Vec<Conflict>,
    /// Every existing file whose content would change.
    pub replaced_files: Vec<PathBuf>,
    /// Those of `replaced_files` that are neither the source file nor known to be an earlier output.
    pub unverified_files: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default)]
pub struct SerializeOptions<'a> {
    /// Declares class members and the Tiled version. The default is the project of the source file.
    pub project: Option<&'a Config>,
    /// Overrides the project's compatibility version.
    pub version: Option<CompatibilityVersion>,
    /// An export also converts the text that it copies from the source to that version.
    pub is_export: bool,
    /// The caller has already rewritten class members for the new path, so they are written as they are.
    pub has_relocated_members: bool,
}

/// Converts class members, extracts images and calls `format`, without modifying any file.
pub fn serialize_content<'a>(
    format: &'a dyn Format,
    job: WriteJob<'a>,
    options: SerializeOptions,
) -> Result<PendingWrite<'a>, FileError> {
    let find_project =
        || Cow::Owned(Config::find(job.source_document.map_or(job.path, |source_document| &source_document.path)));
    let project = options.project.map_or_else(find_project, Cow::Borrowed);
    let project_version = project.project_file.compatibility_version();
    let version = options.version.or(project_version.map(CompatibilityVersion::from_project_number));
    let compatibility =
        Compatibility { version: version.unwrap_or_default(), rewrites_source: options.is_export && version.is_some() };
    let (mut content, mut omissions) = if options.has_relocated_members {
        (job.content.clone(), Vec::new())
    } else {
        member_types::convert_member_types(format, &job, &project.types)
    };
    let is_imported = job.source_document.is_none_or(|source_document| !source_document.format.capabilities().is_tiled);
    let mut companions = Companions::new(job.path);
    if is_imported && format.capabilities().extracts_imported_images {
        content = companions.extract_images(&content);
    }
    let mut output = format.write_compatible(&WriteJob { content: &content, ..job }, compatibility)?;
    output.companions.extend(companions.files);
    omissions.extend(list_omissions(format, &job));
    Ok(PendingWrite { omissions, ..PendingWrite::new(format, job, output) })
}

/// Lists the data in the source file that is not part of its content and that the output of `job` will lack.
fn list_omissions(format: &dyn Format, job: &WriteJob) -> Vec<String> {
    let Some(source_document) = job.source_document else { return Vec::new() };
    let keeps_source_text = source_document.path == job.path
        || format.capabilities().is_tiled && source_document.format.id() == format.id();
    if keeps_source_text { Vec::new() } else { source_document.list_unsupported_content() }
}

impl<'a> PendingWrite<'a> {
    /// For an `output` that was made from `job.content` with options that `Format::write` lacks.
    pub fn new(format: &'a dyn Format, job: WriteJob<'a>, output: WriteOutput) -> Self {
        Self { output, omissions: Vec::new(), format, job, extra_inputs: Vec::new() }
    }

    /// Protects files that were read to make the content, but that it does not refer to.
    pub fn protect(&mut self, inputs: impl IntoIterator<Item = PathBuf>) {
        self.extra_inputs.extend(inputs);
    }

    /// Fails if an output would replace an input or a file that an input needs. `is_own_output` tells whether a file
    /// still holds what Tilewright last wrote there.
    pub fn check(self, is_own_output: impl Fn(&Path) -> bool) -> Result<CheckedWrite, FileError> {
        let (mut conflicts, mut replaced_files, mut unverified_files) = (Vec::new(), Vec::new(), Vec::new());
        let dependencies = LazyCell::new(|| Dependencies::from_job(&self.job, &self.extra_inputs));
        for (path, bytes) in self.output.files(self.job.path).filter(|(path, _)| path.is_file()) {
            if overwrite_guard::has_content(path, bytes) {
                continue;
            }
            replaced_files.push(path.to_owned());
            if overwrite_guard::is_saved_in_place(self.format, &self.job, path) {
                continue;
            }
            let dependency_conflict = overwrite_guard::check_dependencies(&dependencies, path)?;
            if !is_own_output(path) {
                unverified_files.push(path.to_owned());
                let find_conflict = || overwrite_guard::find_content_conflict(self.format, &self.job, path, bytes);
                let reason = dependency_conflict.or_else(find_conflict);
                conflicts.extend(reason.map(|reason| Conflict { path: path.to_owned(), reason }));
            }
        }
        let path = self.job.path.to_owned();
        Ok(CheckedWrite { path, output: self.output, conflicts, replaced_files, unverified_files })
    }
}

impl CheckedWrite {
    /// The path and content of every file to write.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.output.files(&self.path)
    }

    /// Fails if there are `conflicts`. Clear them once the user has consented.
    pub fn commit(&self) -> Result<(), FileError> {
        match self.conflicts.first() {
            Some(Conflict { path, reason }) => Err(FileError::new(path, Cause::Rejected(vec![reason.clone()]))),
            None => formats::write_output(&self.path, &self.output),
        }
    }
}
