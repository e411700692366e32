//! Parses `rules.txt` files and expands their includes.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use regex_lite::Regex;
use rustc_hash::FxHashMap;

use crate::{
    edit::rules::limits::Limit,
    formats::{self, Cause, FileError, SourceText},
    model::FileRef,
};

/// Returns the `rules.txt` in the directory of `map_path`, if there is one.
pub fn find_adjacent_rules(map_path: &Path) -> Option<PathBuf> {
    Some(formats::parent_directory(map_path).join("rules.txt")).filter(|path| path.is_file())
}

enum Entry {
    Filter(Regex),
    File(FileRef),
}

/// Entries with their line numbers.
type List = Arc<[(u32, Entry)]>;

fn is_list(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"))
}

/// `*` is any run of characters, `?` any one, `[a-c]` one of a class and `[!a-c]` one outside it.
fn compile_filter(filter: &str) -> Option<Regex> {
    let escape = |character: char| regex_lite::escape(character.encode_utf8(&mut [0; 4]));
    let (mut pattern, mut characters) = (String::from("(?i)^"), filter.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '*' => pattern.push_str(".*"),
            '?' => pattern.push('.'),
            '[' => {
                pattern.push_str(if characters.next_if(|next| "!^".contains(*next)).is_some() { "[^" } else { "[" });
                // The first member may be `]`.
                pattern.push_str(&escape(characters.next()?));
                loop {
                    match characters.next()? {
                        ']' => break pattern.push(']'),
                        '-' => pattern.push('-'),
                        member => pattern.push_str(&escape(member)),
                    }
                }
            }
            literal => pattern.push_str(&escape(literal)),
        }
    }
    Regex::new(&(pattern + "$")).ok()
}

fn read_list(path: &Path) -> Result<List, FileError> {
    let text = SourceText::decode(formats::read_file(path)?, None, path)?.text;
    let directory = formats::parent_directory(path).into();
    let is_entry = |line: &str| !(line.is_empty() || line.starts_with('#') || line.starts_with("//"));
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| is_entry(line));
    let parse = |line: &str, entry_count| {
        Limit::LIST_ENTRIES.check(entry_count)?;
        let Some(filter) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
            return Ok(Entry::File(FileRef::from_raw_path(line, &directory)));
        };
        Limit::FILTER_BYTES.check(filter.len() as u64)?;
        let invalid = || Cause::Invalid(format!("the filter {line} has an unclosed or invalid character class"));
        compile_filter(filter).map(Entry::Filter).ok_or_else(invalid)
    };
    let entries = lines.zip(1..).map(|((line, line_number), entry_count)| {
        Ok((line_number, parse(line, entry_count).map_err(|cause| FileError::at_line(path, line_number, cause))?))
    });
    entries.collect()
}

/// A cache of parsed lists.
#[derive(Default)]
pub struct RuleLists(FxHashMap<PathBuf, List>);

/// The state of one call of `RuleLists::visit_rule_maps`.
struct Expansion<'a> {
    map_name: &'a str,
    open_lists: Vec<PathBuf>,
    entry_count: u64,
    visit: &'a mut dyn FnMut(&Path) -> Result<(), FileError>,
}

impl RuleLists {
    /// Calls `visit`, in order, with each rule map that the list or rule map at `path` has for `map_path`.
    pub fn visit_rule_maps(
        &mut self,
        path: &Path,
        map_path: &Path,
        mut visit: impl FnMut(&Path) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let map_name = &map_path.file_name().unwrap_or_default().to_string_lossy();
        self.expand(path, true, &mut Expansion { map_name, open_lists: Vec::new(), entry_count: 0, visit: &mut visit })
    }

    pub(in crate::edit::rules) fn remove(&mut self, path: &Path) {
        self.0.remove(path);
    }

    pub(in crate::edit::rules) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    /// `applies` is the result of the filter in effect. An included list inherits it until its first filter.
    fn expand(&mut self, path: &Path, mut applies: bool, expansion: &mut Expansion) -> Result<(), FileError> {
        if !is_list(path) {
            return if applies { (expansion.visit)(path) } else { Ok(()) };
        }
        let list = match self.0.get(path) {
            Some(list) => Arc::clone(list),
            None if !applies && !path.exists() => return Ok(()),
            None => Arc::clone(self.0.entry(path.to_owned()).or_insert(read_list(path)?)),
        };
        expansion.open_lists.push(path.to_owned());
        for (line_number, entry) in list.iter() {
            let error_at_line = |cause| FileError::at_line(path, *line_number, cause);
            expansion.entry_count += 1;
            Limit::LIST_ENTRIES.check(expansion.entry_count).map_err(error_at_line)?;
            Limit::LIST_DEPTH.check(expansion.open_lists.len() as u64).map_err(error_at_line)?;
            match entry {
                Entry::Filter(filter) => applies = filter.is_match(expansion.map_name),
                Entry::File(file) => {
                    let name = || file.to_raw_path(formats::parent_directory(path));
                    if expansion.open_lists.iter().any(|open_list| open_list == file.path()) {
                        return Err(error_at_line(Cause::Invalid(format!("{} includes itself", name()))));
                    }
                    self.expand(file.path(), applies, expansion).map_err(|error| match error.cause {
                        Cause::Read(_) => error_at_line(Cause::Invalid(format!("{} {}", name(), error.cause))),
                        _ => error,
                    })?;
                }
            }
        }
        expansion.open_lists.pop();
        Ok(())
    }
}
