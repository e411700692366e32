//! Patches the text of a JSON file to match a new value, copying the unchanged parts.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value as Json, ser::PrettyFormatter};

use crate::formats::{Cause, FileError, RawJson};

const TILED_INDENT: &str = "    ";

pub fn strip_bom(text: &str) -> &str {
    text.trim_start_matches('\u{FEFF}')
}

/// Reads a file whose root is an object.
pub fn parse(text: &str, path: &Path) -> Result<Json, FileError> {
    let root: Json = serde_json::from_str(strip_bom(text)).map_err(|error| {
        FileError::at_line(
            path,
            error.line().max(1) as u32,
            Cause::Syntax { language: "JSON", detail: error.to_string() },
        )
    })?;
    let not_an_object = || FileError::at_line(path, 1, Cause::Invalid("the root value must be a JSON object".into()));
    Some(root).filter(Json::is_object).ok_or_else(not_an_object)
}

/// Empty unless the value is an array.
pub fn get_items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Empty unless the value is a string.
pub fn get_string(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

/// The byte offset in `text` of `part`, which is a slice of it.
pub fn get_offset(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The source text of an array item or an object member.
struct Entry<'a> {
    key: Option<String>,
    /// From the key, if there is one, to the end of the value.
    text: &'a str,
    value: &'a str,
}

/// The direct children of the array or object `text`.
fn list_entries(text: &str) -> Vec<Entry<'_>> {
    let members = RawJson(text).members().into_iter().map(|(key, value)| Entry {
        key: Some(key.text().into_owned()),
        text: &text[key.offset_in(text)..value.range_in(text).end],
        value: value.0,
    });
    let items = RawJson(text).items().into_iter().map(|item| Entry { key: None, text: item.0, value: item.0 });
    members.chain(items).collect()
}

/// `text` with the fewest changes that make it parse to `new`. Empty `text` is a new file.
pub fn patch_text(text: &str, new: &Json) -> String {
    let old = strip_bom(text).trim();
    let indent_unit = old.lines().map(get_indent).find(|indent| !indent.is_empty()).unwrap_or(TILED_INDENT);
    let patcher = Patcher { text, indent_unit, line_end: if text.contains("\r\n") { "\r\n" } else { "\n" } };
    if old.is_empty() {
        return patcher.format_value(new, "") + "\n";
    }
    let start = get_offset(old, text);
    [&text[..start], &patcher.patch(old, new), &text[start + old.len()..]].concat()
}

fn get_indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn parses_to(text: &str, value: &Json) -> bool {
    serde_json::from_str::<Json>(text).is_ok_and(|parsed| parsed == *value)
}

struct Patcher<'a> {
    text: &'a str,
    indent_unit: &'a str,
    line_end: &'a str,
}

impl Patcher<'_> {
    fn format_value(&self, value: &Json, indent: &str) -> String {
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent_unit.as_bytes());
        // Writing a JSON value to memory cannot fail.
        let _ = value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter));
        String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", self.line_end))
    }

    fn get_indent_at(&self, part: &str) -> &str {
        get_indent(self.text[..get_offset(part, self.text)].rsplit('\n').next().unwrap_or_default())
    }

    fn patch(&self, old: &str, new: &Json) -> String {
        if parses_to(old, new) {
            return old.to_owned();
        }
        let old_entries = list_entries(old);
        let (Some(first), Some(last)) = (old_entries.first(), old_entries.last()) else {
            return self.format_value(new, self.get_indent_at(old));
        };
        let indent = self.get_indent_at(first.text);
        let patch_entry = |entry: &Entry, value: &Json| {
            entry.text[..get_offset(entry.value, entry.text)].to_owned() + &self.patch(entry.value, value)
        };
        let parts: Vec<(Option<usize>, String)> = match new {
            Json::Object(members) if old.starts_with('{') => {
                let part = |(key, value): (&String, &Json)| {
                    let old_index = old_entries.iter().rposition(|entry| entry.key.as_ref() == Some(key));
                    let added = || format!("{}: {}", Json::from(key.as_str()), self.format_value(value, indent));
                    (old_index, old_index.map_or_else(added, |index| patch_entry(&old_entries[index], value)))
                };
                members.iter().map(part).collect()
            }
            Json::Array(items) if old.starts_with('[') => {
                let part = |(old_index, item): (Option<usize>, &Json)| {
                    (
                        old_index,
                        old_index.map_or_else(
                            || self.format_value(item, indent),
                            |index| patch_entry(&old_entries[index], item),
                        ),
                    )
                };
                match_items(&old_entries, items).into_iter().zip(items).map(part).collect()
            }
            _ => Vec::new(),
        };
        if parts.is_empty() {
            return self.format_value(new, self.get_indent_at(old));
        }
        let end_of = |entry: &Entry| get_offset(entry.text, old) + entry.text.len();
        let separator_before =
            |index: usize| &old[end_of(&old_entries[index - 1])..get_offset(old_entries[index].text, old)];
        let opening = &old[..get_offset(first.text, old)];
        let default_separator =
            if old_entries.len() > 1 { separator_before(1).to_owned() } else { format!(",{}", &opening[1..]) };
        let mut text = opening.to_owned();
        for (index, (old_index, part)) in parts.iter().enumerate() {
            if index > 0 {
                text += old_index.filter(|index| *index > 0).map_or(default_separator.as_str(), separator_before);
            }
            text += part;
        }
        text + &old[end_of(last)..]
    }
}

/// For each new item, the index of its old entry: an equal one, else an unmatched one after the last match.
fn match_items(old_entries: &[Entry], items: &[Json]) -> Vec<Option<usize>> {
    let mut unmatched: Vec<Option<Json>> =
        old_entries.iter().map(|entry| serde_json::from_str(entry.value).ok()).collect();
    let take_equal = |item| {
        let index = unmatched.iter().position(|old| old.as_ref() == Some(item))?;
        unmatched[index].take().map(|_| index)
    };
    let mut old_indexes: Vec<Option<usize>> = items.iter().map(take_equal).collect();
    let mut next = 0;
    for old_index in &mut old_indexes {
        *old_index = old_index.or_else(|| unmatched.get_mut(next)?.take().map(|_| next));
        next = old_index.map_or(next, |index| index + 1);
    }
    old_indexes
}
