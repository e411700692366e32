//! Writes a command's output, and reports what it omits and which files it replaces.

use super::CliError;
use crate::{
    editor::AppDirectories,
    formats::{Format, WriteJob},
    project::{CheckedWrite, PendingWrite, SerializeOptions, serialize_content},
};

#[derive(clap::Args)]
pub struct OverwriteOptions {
    /// Replace an existing file even if it is not an earlier output of this kind
    #[arg(long)]
    force: bool,
}

/// Serializes `job`, and prints the omissions and losses to standard error.
pub fn serialize<'a>(
    format: &'a dyn Format,
    job: WriteJob<'a>,
    options: SerializeOptions,
) -> Result<PendingWrite<'a>, CliError> {
    let pending = serialize_content(format, job, options)?;
    let source = job.source_document.map_or(job.path, |source_document| &source_document.path);
    for omission in &pending.omissions {
        eprintln!("warning: {}: not kept in the new file: {omission}", source.display());
    }
    for loss in &pending.output.losses {
        eprintln!("not kept: {loss}");
    }
    Ok(pending)
}

impl OverwriteOptions {
    pub fn check(&self, pending: PendingWrite) -> Result<CheckedWrite, CliError> {
        let mut write = pending.check(|path| AppDirectories::for_current_user().is_own_output(path))?;
        if !self.force && !write.conflicts.is_empty() {
            let conflicts: Vec<_> = write.conflicts.iter().map(ToString::to_string).collect();
            return Err(CliError::Other(format!(
                "{}; nothing was written; add --force to replace it",
                conflicts.join("\n")
            )));
        }
        write.conflicts.clear();
        Ok(write)
    }

    pub fn commit(&self, pending: PendingWrite) -> Result<(), CliError> {
        commit_checked(&self.check(pending)?)
    }
}

/// Keeps a copy of each replaced file that Tilewright is not known to have written, and prints where it is.
pub fn commit_checked(write: &CheckedWrite) -> Result<(), CliError> {
    let directories = AppDirectories::for_current_user();
    let backups: Vec<_> = write.unverified_files.iter().map(|path| (path, directories.back_up(path))).collect();
    write.commit()?;
    directories.record_outputs(write);
    for (path, backup) in backups {
        let location = backup.map(|backup| format!("; its old content is in {}", backup.display()));
        eprintln!(
            "note: replaced {}, which was not an output of this machine{}",
            path.display(),
            location.unwrap_or_default()
        );
    }
    Ok(())
}
