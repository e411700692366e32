//! Orx's config syntax. Commands and conditions are never evaluated.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{
    config::{Config, Parent, RawValue, SourceLocation, Statement},
    value::Setting,
};
use crate::{
    formats::{Cause, DiskFileSystem, FileError, FileSystem, SourceText, parent_directory},
    model::{FileRef, limits},
};

/// Bounds the exponential time of files that each include the next one twice.
const MAX_INCLUDES: usize = 1000;
const INLINE_WHITESPACE: [char; 2] = [' ', '\t'];

pub fn decode(bytes: Vec<u8>, path: &Path) -> Result<SourceText, FileError> {
    if bytes.starts_with(b"OECF") {
        return Err(FileError::at_line(
            path,
            1,
            Cause::Invalid("it is encrypted; decrypt it with orxCrypt first".into()),
        ));
    }
    SourceText::decode(bytes, None, path)
}

/// Reads includes from disk.
pub fn parse_config(text: &str, path: &Path) -> Result<Config, FileError> {
    parse_config_from(&DiskFileSystem, text, path)
}

/// Reads includes from `file_system`.
pub fn parse_config_from(file_system: &dyn FileSystem, text: &str, path: &Path) -> Result<Config, FileError> {
    let mut parser = Parser {
        file_system,
        config: Config::default(),
        directory: parent_directory(path).into(),
        file_stack: Vec::new(),
        include_count: 0,
        clear_positions: FxHashMap::default(),
        clear_count: 0,
    };
    parser.parse_file(text, path, None)?;
    parser.move_cleared_sections();
    parser.config.check_parents()?;
    Ok(parser.config)
}

struct Parser<'a> {
    file_system: &'a dyn FileSystem,
    config: Config,
    directory: Arc<Path>,
    /// The files being read, the main one first.
    file_stack: Vec<PathBuf>,
    include_count: usize,
    /// For each cleared section, the number of sections and of clearing headers up to its last clearing header.
    clear_positions: FxHashMap<String, (usize, usize)>,
    clear_count: usize,
}

fn find_line_end(text: &str, start: usize) -> usize {
    text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length)
}

fn skip_characters(text: &str, start: usize, characters: &[char]) -> usize {
    text.len() - text[start..].trim_start_matches(characters).len()
}

/// Returns the block's content and the offset after its closing quote. `start` is the offset after the opening quote.
fn parse_block(text: &str, start: usize) -> Option<(Setting, usize)> {
    let mut end = start + text[start..].find('"')?;
    while text[end + 1..].starts_with('"') {
        end += 2 + text[end + 2..].find('"')?;
    }
    Some((
        Setting::from_block(&text[start..end].replace("\"\"", "\"").replace("\r\n", "\n").replace('\r', "\n")),
        end + 1,
    ))
}

/// Returns an unquoted value, joined across lines that end in `#`, and its end offset.
fn parse_unquoted(text: &str, mut start: usize) -> (String, usize) {
    let mut value = String::new();
    loop {
        let line_end = find_line_end(text, start);
        let part = text[start..line_end].split(';').next().unwrap_or_default().trim_end_matches(INLINE_WHITESPACE);
        value.push_str(part);
        if part.ends_with("##") {
            value.pop();
        } else if part.ends_with('#') && line_end < text.len() {
            start = skip_characters(
                text,
                line_end + if text[line_end..].starts_with("\r\n") { 2 } else { 1 },
                &INLINE_WHITESPACE,
            );
            continue;
        }
        return (value, start + part.len());
    }
}

impl Parser<'_> {
    fn parse_file(&mut self, text: &str, path: &Path, mut section: Option<String>) -> Result<(), FileError> {
        if self.file_stack.is_empty() || !self.config.includes.iter().any(|include| include == path) {
            self.config.source_byte_count += text.len();
            self.config.includes.extend((!self.file_stack.is_empty()).then(|| path.to_owned()));
        }
        self.file_stack.push(path.to_owned());
        let (mut location, mut counted_offset, mut offset) = (SourceLocation { file: path.into(), line: 1 }, 0, 0);
        loop {
            let start = skip_characters(text, offset, &[' ', '\t', '\r', '\n']);
            location.line += text[counted_offset..start].matches('\n').count() as u32;
            counted_offset = start;
            let line = &text[start..find_line_end(text, start)];
            let after_clear_marker = line.strip_prefix('!').map(|rest| rest.trim_start_matches(INLINE_WHITESPACE));
            let mut end = start;
            if let Some(header) = after_clear_marker.unwrap_or(line).strip_prefix('[') {
                let (header_text, after) = header
                    .split_once(']')
                    .ok_or_else(|| location.invalid_error(format!("the header {line} is not closed by ]")))?;
                end = start + line.len() - after.len();
                let name = self.parse_header(header_text, after_clear_marker.is_some(), &location);
                self.record_statement(&name, Statement { key: None, span: start..end, value_start: None });
                section = Some(name);
            } else if let Some(include) = line.strip_prefix('@') {
                self.parse_include(include, section.clone(), &location)?;
            } else if line.starts_with('%') {
                self.config.warnings.push(location.invalid_error(format!("the command {line} is not run")));
            } else if line.is_empty() {
                self.file_stack.pop();
                return Ok(());
            } else if !line.starts_with(';') {
                end = self.parse_assignment(text, start, section.as_deref(), &location)?;
            }
            offset = find_line_end(text, end);
            self.config.used_features.extend(text[end..offset].trim_start().starts_with(';').then_some("comments"));
        }
    }

    fn record_statement(&mut self, section: &str, statement: Statement) {
        if self.file_stack.len() == 1 {
            self.config.statements.entry(section.to_owned()).or_default().push(statement);
        }
    }

    /// The section also moves to the end, but only in `move_cleared_sections`, since each removal takes linear time.
    fn clear_section(&mut self, name: &str) {
        self.clear_count += 1;
        self.clear_positions.insert(name.to_owned(), (self.config.sections.len(), self.clear_count));
        self.config.sections.insert(name.to_owned(), Default::default());
    }

    /// Orders each cleared section as if its last clearing header had created it.
    fn move_cleared_sections(&mut self) {
        if self.clear_positions.is_empty() {
            return;
        }
        let mut sections: Vec<_> = self.config.sections.drain(..).zip(1..).collect();
        sections
            .sort_by_cached_key(|((name, _), number)| self.clear_positions.get(name).copied().unwrap_or((*number, 0)));
        self.config.sections.extend(sections.into_iter().map(|(section, _)| section));
    }

    fn parse_header(&mut self, header_text: &str, is_clearing: bool, location: &SourceLocation) -> String {
        let (name, parent) =
            header_text.split_once('@').map_or((header_text, None), |(name, parent)| (name, Some(parent.trim())));
        if is_clearing {
            self.clear_section(name.trim());
        }
        let section = self.config.sections.entry(name.trim().to_owned()).or_default();
        if parent.is_some() || section.location.is_none() {
            section.location = Some(location.clone());
        }
        match parent {
            None => {}
            Some("") => section.parent = Parent::Default,
            Some("@") => section.parent = Parent::None,
            Some(parent) => {
                section.parent = Parent::Named(parent.into());
                self.config.used_features.insert("inheritance");
            }
        }
        name.trim().to_owned()
    }

    fn parse_include(
        &mut self,
        line: &str,
        section: Option<String>,
        location: &SourceLocation,
    ) -> Result<(), FileError> {
        self.config.used_features.insert("includes");
        let (name, _) = line
            .split_once('@')
            .ok_or_else(|| location.invalid_error(format!("the include @{line} is not closed by @")))?;
        let path = FileRef::from_raw_path(name.trim(), &self.directory).path().to_owned();
        if self.file_stack.contains(&path) {
            return Err(location.invalid_error(format!("{name} is in a cycle of includes")));
        }
        self.include_count += 1;
        if self.include_count > MAX_INCLUDES || self.file_stack.len() >= limits::MAX_NESTING_DEPTH {
            return Err(location.invalid_error(format!(
                "includes are past the limit of {MAX_INCLUDES} in all and {} deep",
                limits::MAX_NESTING_DEPTH
            )));
        }
        let reason = match self.file_system.read_file(&path) {
            _ if name.contains('?') => "has a condition".into(),
            Ok(bytes) => return self.parse_file(&decode(bytes, &path)?.text, &path, section),
            Err(error) => error.cause.to_string(),
        };
        self.config.warnings.push(location.invalid_error(format!("the include {name} is skipped; it {reason}")));
        Ok(())
    }

    /// `key += addition`. If either side is a reference, the previous value is unchanged.
    fn append_value(
        &mut self,
        section: &str,
        key: &str,
        addition: RawValue,
        location: &SourceLocation,
    ) -> Result<(), FileError> {
        let local_value = self.config.sections.get_mut(section).and_then(|section| section.entries.get_mut(key));
        // Moved and not copied, so that a run of appends takes linear time.
        let local_value =
            local_value.map(|(raw_value, _)| std::mem::replace(raw_value, RawValue::Reference(String::new())));
        let previous = match (local_value, self.config.get_inherited_entry(section, key)) {
            (Some(local_value), _) => Some(local_value),
            (None, Some((RawValue::Literal(inherited), _))) => {
                Some(RawValue::Literal(self.config.copy_setting(inherited, location)?))
            }
            (None, inherited) => inherited.map(|(reference, _)| reference.clone()),
        };
        let raw_value = match (previous, addition) {
            (Some(RawValue::Literal(previous)), RawValue::Literal(addition)) => {
                let mut items = previous.into_items();
                items.extend(addition.into_items());
                RawValue::Literal(Setting::from_list(items))
            }
            (previous, addition) => previous.unwrap_or(addition),
        };
        self.config
            .sections
            .entry(section.to_owned())
            .or_default()
            .entries
            .insert(key.to_owned(), (raw_value, location.clone()));
        Ok(())
    }

    /// Returns the end offset of the value.
    fn parse_assignment(
        &mut self,
        text: &str,
        start: usize,
        section: Option<&str>,
        location: &SourceLocation,
    ) -> Result<usize, FileError> {
        let line = &text[start..find_line_end(text, start)];
        let Some((left, _)) = line.split_once('=') else {
            self.config.warnings.push(location.invalid_error(format!("{line:?} is skipped; it has no =")));
            return Ok(start);
        };
        let (key, is_append) =
            (left.strip_suffix('+').unwrap_or(left).trim_end_matches(INLINE_WHITESPACE), left.ends_with('+'));
        let value_start = skip_characters(text, start + left.len() + 1, &INLINE_WHITESPACE);
        let quote_count = text[value_start..].bytes().take(3).take_while(|byte| *byte == b'"').count();
        let (raw_value, end) = if quote_count % 2 == 1 {
            let unclosed_error = || {
                location.invalid_error(format!("the block that {key} opens on line {} is not closed", location.line))
            };
            let (setting, end) = parse_block(text, value_start + 1).ok_or_else(unclosed_error)?;
            (RawValue::Literal(setting), end)
        } else {
            // Two quotes start an unquoted value with one literal quote.
            let (value, end) = parse_unquoted(text, value_start + quote_count / 2);
            match value.strip_prefix('@').filter(|target| !target.starts_with('@')) {
                Some(target) => (RawValue::Reference(target.into()), end),
                None => (RawValue::Literal(Setting::from_unquoted(&value)), end),
            }
        };
        let Some(section) = section.filter(|_| !key.is_empty()) else {
            self.config
                .warnings
                .push(location.invalid_error(format!("{line:?} is skipped; it needs a section and a key")));
            return Ok(end);
        };
        match (is_append, raw_value) {
            (true, raw_value) => self.append_value(section, key, raw_value, location)?,
            (false, raw_value) => {
                self.config
                    .sections
                    .entry(section.to_owned())
                    .or_default()
                    .entries
                    .insert(key.to_owned(), (raw_value, location.clone()));
            }
        }
        self.record_statement(
            section,
            Statement { key: Some(key.into()), span: start..end, value_start: (!is_append).then_some(value_start) },
        );
        Ok(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleared_section_moves_to_its_clearing_header() {
        let config = parse_config("[A]\nKey = 1\n[B]\n![A]\n[C]\n![D]\n![B]\n[E]\n", Path::new("/a.ini")).unwrap();
        assert_eq!(Vec::from_iter(config.sections.keys()), ["A", "C", "D", "B", "E"]);
        assert!(config.sections["A"].entries.is_empty());
    }
}
