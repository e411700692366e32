//! The command-line interface: it parses the arguments, calls the other modules and prints the results.

mod automap;
mod check;
mod convert;
mod export;
mod output;
mod render;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use clap::{CommandFactory, Parser, Subcommand};

use crate::formats::{FileError, LoadedFile, Loader, SourceDocument};

/// A tile-map editor for TMX files. With no command, it opens the editor.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// Maps, tilesets, images or project directories to open
    files: Vec<PathBuf>,
    #[command(flatten)]
    export: export::Arguments,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Write a map, tileset or template in another format or encoding
    Convert(convert::Arguments),
    /// Render a map to an image
    Render(render::Arguments),
    /// Find broken exits, missing files and other problems in maps
    Check(check::Arguments),
    /// Apply automapping rules to a map
    Automap(automap::Arguments),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, thiserror::Error)]
enum CliError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0}")]
    Other(String),
}

/// Exits with 0 for success, 1 for rejected input and 2 for a usage error.
pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let result = match arguments.command {
        Some(Command::Convert(arguments)) => convert::run(&arguments),
        Some(Command::Render(arguments)) => render::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Automap(arguments)) => automap::run(&arguments),
        Some(Command::Completions { shell }) => print_completions(shell),
        None if arguments.export.is_requested() => export::run(&arguments.export, &arguments.files),
        None => run_editor(&arguments.files),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(feature = "gui")]
fn run_editor(files: &[PathBuf]) -> Result<(), CliError> {
    crate::ui::run(files).map_err(|error| CliError::Other(error.to_string()))
}

#[cfg(not(feature = "gui"))]
fn run_editor(_files: &[PathBuf]) -> Result<(), CliError> {
    Err(CliError::Other(
        "this build has no editor window (the feature \"gui\" is off); --help lists its commands".into(),
    ))
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), CliError> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
    std::io::stdout()
        .write_all(&script)
        .map_err(|error| CliError::Other(format!("cannot write to standard output: {error}")))
}

/// Opens a file and prints its warnings.
fn open_document(path: &Path) -> Result<Arc<SourceDocument>, CliError> {
    Ok(report_warnings(Loader::default().open(path)?))
}

fn report_warnings(opened: LoadedFile) -> Arc<SourceDocument> {
    opened.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    opened.source_document
}
