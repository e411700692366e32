//! Third-party programs read the exported files. Requires `../shared`, `tiled`, `lua5.4`, `cc` and `python3`; run it
//! with `cargo test --test engines`.

#[path = "../common/mod.rs"]
mod common;
mod ldtk;
mod readers;
mod tiled_exports;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

fn list_corpus_files(extensions: &[&str]) -> Vec<PathBuf> {
    let files = common::list_files(&common::project_path("../shared/corpus")).into_iter();
    files
        .filter(|path| {
            path.extension().is_some_and(|extension| extensions.iter().any(|expected| extension == *expected))
        })
        .map(|path| tilewright::formats::to_absolute_path(&path))
        .collect()
}

/// Returns the standard output of `program`, or its standard error if it fails.
fn run_program(directory: &Path, program: &str, arguments: &[&str]) -> Result<String, String> {
    let output =
        Command::new(program).current_dir(directory).env("QT_QPA_PLATFORM", "offscreen").args(arguments).output();
    let output = output.unwrap_or_else(|error| panic!("failed to start {program}: {error}"));
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(common::stderr_text(&output))
    }
}
