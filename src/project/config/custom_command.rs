//! A project's custom commands, such as running the game on the current map.

use std::{
    ffi::OsString,
    fmt, io,
    path::{Path, PathBuf},
    process,
};

use crate::formats::parent_directory;

/// An entry of `commands` in a `.tiled-project`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CustomCommand {
    pub arguments: String,
    #[serde(rename = "command")]
    pub program: String,
    pub enabled: bool,
    pub name: String,
    pub save_before_execute: bool,
    pub shortcut: Option<String>,
    pub show_output: bool,
    pub working_directory: String,
}

impl Default for CustomCommand {
    fn default() -> Self {
        Self {
            arguments: String::new(),
            program: String::new(),
            enabled: true,
            name: String::new(),
            save_before_execute: true,
            shortcut: Some(String::new()),
            show_output: true,
            working_directory: String::new(),
        }
    }
}

/// The values of `%mapfile` and the other variables.
#[derive(Clone, Debug, Default)]
pub struct CommandVariables {
    pub project_directory: PathBuf,
    pub map_file: Option<PathBuf>,
    pub export_file: Option<PathBuf>,
    pub world_file: Option<PathBuf>,
    pub layer_name: Option<String>,
    pub object_id: Option<u32>,
    pub object_class: Option<String>,
    pub tile_ids: Vec<u32>,
}

impl CommandVariables {
    /// Expands in one pass, so that a `%` in a file's name is never expanded. A variable that has no value stays as it
    /// is written, except that a file's variables are empty when there is no file.
    fn expand(&self, word: &str, program: Option<&Path>) -> OsString {
        let file = |path: &Option<PathBuf>| Some(path.clone().unwrap_or_default().into());
        let directory =
            |path: &Option<PathBuf>| Some(path.as_deref().map(parent_directory).unwrap_or(Path::new("")).into());
        let tile_ids: Vec<String> = self.tile_ids.iter().map(u32::to_string).collect();
        let values: [(&str, Option<OsString>); 12] = [
            ("mapfile", file(&self.map_file)),
            ("mappath", directory(&self.map_file)),
            ("exportfile", file(&self.export_file)),
            ("exportpath", directory(&self.export_file)),
            ("projectpath", Some(self.project_directory.clone().into())),
            ("worldfile", self.world_file.clone().map(Into::into)),
            ("layername", self.layer_name.clone().map(Into::into)),
            ("objectid", self.object_id.map(|id| id.to_string().into())),
            ("objectclass", self.object_class.clone().map(Into::into)),
            ("objecttype", self.object_class.clone().map(Into::into)),
            ("tileid", (!tile_ids.is_empty()).then(|| tile_ids.join(",").into())),
            ("executablepath", program.map(|program| parent_directory(program).into())),
        ];
        let mut segments = word.split('%');
        let mut expanded = OsString::from(segments.next().unwrap_or_default());
        for segment in segments {
            let variable = values
                .iter()
                .find_map(|(name, value)| segment.strip_prefix(name).and_then(|rest| Some((value.clone()?, rest))));
            let (value, rest) = variable.unwrap_or(("%".into(), segment));
            expanded.push(value);
            expanded.push(rest);
        }
        expanded
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error("the command {0:?} names no program")]
    NoProgram(String),
    #[error("{} cannot be started in {}: {cause}", .program.display(), .working_directory.display())]
    Start { program: PathBuf, working_directory: PathBuf, cause: io::Error },
}

/// The exact program and arguments to run. No shell is involved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub working_directory: PathBuf,
}

/// Splits `line` at whitespace outside double quotes, as Tiled does. Three consecutive quotes are a literal quote. No
/// other character is special, and an unclosed quote extends to the end.
fn split_arguments(line: &str) -> Vec<String> {
    let (mut arguments, mut argument, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' if let Some(rest) = characters.as_str().strip_prefix("\"\"") => {
                argument.push('"');
                characters = rest.chars();
            }
            '"' => is_quoted = !is_quoted,
            _ if character.is_whitespace() && !is_quoted => arguments.push(std::mem::take(&mut argument)),
            _ => argument.push(character),
        }
    }
    arguments.push(argument);
    arguments
}

impl CustomCommand {
    /// Splits the arguments before expanding the variables, so that a value stays one argument.
    pub fn create_invocation(&self, variables: &CommandVariables) -> Result<Invocation, CommandError> {
        let program_path = PathBuf::from(variables.expand(self.program.trim().trim_matches('"'), None));
        let program = match program_path.components().count() {
            0 => return Err(CommandError::NoProgram(self.name.clone())),
            1 => program_path,
            _ => variables.project_directory.join(program_path),
        };
        let arguments =
            split_arguments(&self.arguments).into_iter().map(|word| variables.expand(&word, Some(&program)));
        Ok(Invocation {
            arguments: arguments.filter(|argument| !argument.is_empty()).collect(),
            working_directory: variables
                .project_directory
                .join(variables.expand(&self.working_directory, Some(&program))),
            program,
        })
    }
}

impl Invocation {
    /// Starts the program, and returns it with a pipe of its combined stdout and stderr.
    pub fn spawn(&self) -> Result<(process::Child, io::PipeReader), CommandError> {
        let start = || {
            let (output, writer) = io::pipe()?;
            let mut command = process::Command::new(&self.program);
            command.args(&self.arguments).current_dir(&self.working_directory).stdin(process::Stdio::null());
            Ok((command.stdout(writer.try_clone()?).stderr(writer).spawn()?, output))
        };
        start().map_err(|cause| CommandError::Start {
            program: self.program.clone(),
            working_directory: self.working_directory.clone(),
            cause,
        })
    }
}

/// For display: a word is quoted if its boundaries would otherwise be unclear.
impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = std::iter::once(self.program.as_os_str()).chain(self.arguments.iter().map(OsString::as_os_str));
        let is_unquoted = |word: &str| {
            !word.is_empty() && word.chars().all(|character| character.is_ascii_graphic() && character != '"')
        };
        let formatted = words.map(|word| word.to_string_lossy());
        let formatted: Vec<String> =
            formatted.map(|word| if is_unquoted(&word) { word.into() } else { format!("{word:?}") }).collect();
        f.write_str(&formatted.join(" "))
    }
}
