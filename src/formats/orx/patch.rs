//! Saves over a config, changing only what was edited.
//!
//! The edits are applied to the file's resolved sections, which gives the expected sections. Keys set in the main file
//! are edited in place. Any remaining difference, caused by includes or inheritance, is overridden at the end of the
//! file.

use std::{ops::Range, path::Path};

use super::error::SerializeError;
use super::{
    METADATA_SECTION,
    config::{Config, Statement},
    parse, read, rows,
    sections::{Keys, Section, Sections, has_default_parent, serialize_assignment, serialize_section},
    value::Setting,
    write::EMPTY_TOKEN,
};
use crate::formats::{
    Cause, FileError, SourceText,
    export::{apply_text_edits, expand_to_whole_lines},
};

/// Overriding a section can change those that inherit from it, transitively.
const MAX_OVERRIDE_PASSES: usize = 20;

type Edits = Vec<(Range<usize>, String)>;

fn resolve_sections(config: &Config) -> Result<Sections, FileError> {
    let layers = read::read_object_layers(config)?;
    let objects: rustc_hash::FxHashSet<&String> = layers.iter().flat_map(|(_, children)| children).collect();
    let mut sections = Sections::default();
    for name in config.sections.keys() {
        sections.insert(name.to_owned(), config.resolve_section(name, objects.contains(&name.to_owned()))?);
    }
    Ok(sections)
}

/// `current` with the differences between `before` and `after` applied.
fn apply_diff(
    mut current: Sections,
    layers: &[rows::LayerText],
    before: &Sections,
    after: &Sections,
    line_ending_length: usize,
) -> Result<Sections, SerializeError> {
    let is_changed = |name: &str| before.get(name) != after.get(name);
    let stale_parts = layers.iter().filter(|layer| is_changed(&layer.section)).flat_map(|layer| &layer.parts);
    let deleted = before.keys().filter(|name| !after.contains_key(*name));
    let removed: rustc_hash::FxHashSet<&String> = deleted.chain(stale_parts).collect();
    current.retain(|name, _| !removed.contains(name));
    let (empty_section, mut changed_layers) = (Section::default(), Vec::new());
    for (name, new) in after.iter().filter(|(name, _)| is_changed(name)) {
        let old = before.get(name).filter(|_| current.contains_key(name)).unwrap_or(&empty_section);
        let section = current.entry(name.to_owned()).or_default();
        section.parent.clone_from(&new.parent);
        section.keys.retain(|key, _| !old.keys.contains_key(key) || new.keys.contains_key(key));
        for (key, setting) in new.keys.iter().filter(|(key, setting)| old.keys.get(*key) != Some(setting)) {
            section.keys.insert(key.to_owned(), setting.clone());
        }
        if let Some(new_text) = new.keys.get("Map").and_then(Setting::as_text) {
            let source_layer =
                layers.iter().find(|layer| layer.section == *name).zip(old.keys.get("Map").and_then(Setting::as_text));
            let text = source_layer
                .and_then(|(layer, old_text)| rows::patch_rows(&layer.rows, old_text, new_text, EMPTY_TOKEN));
            section.keys.insert("Map".to_owned(), Setting::Text(text.unwrap_or_else(|| new_text.to_owned())));
            changed_layers.push(name);
        }
    }
    changed_layers.into_iter().try_for_each(|name| rows::split_layer(&mut current, name, line_ending_length))?;
    Ok(current)
}

/// Whether `a` and `b` parse to the same items, regardless of their serialized form.
fn are_equivalent(a: Option<&Setting>, b: Option<&Setting>) -> bool {
    a.map(Setting::items) == b.map(Setting::items)
}

fn build_section_edits(
    source: &SourceText,
    statements: &[Statement],
    old: &Section,
    new: Option<&Section>,
) -> Result<Edits, SerializeError> {
    let (text, line_ending) = (&source.text, source.line_ending());
    let delete = |statement: &Statement| (expand_to_whole_lines(text, statement.span.clone()), String::new());
    let Some(new) = new else { return Ok(statements.iter().map(delete).collect()) };
    let is_removed = |key: &String| old.keys.contains_key(key) && !new.keys.contains_key(key);
    let mut edits: Edits =
        statements.iter().filter(|statement| statement.key.as_ref().is_some_and(is_removed)).map(delete).collect();
    let last = statements
        .iter()
        .rfind(|statement| !statement.key.as_ref().is_some_and(is_removed))
        .map_or(text.len(), |statement| statement.span.end);
    let end = text[last..].find(['\r', '\n']).map_or(text.len(), |length| last + length);
    for (key, setting) in new.keys.iter().filter(|(key, setting)| old.keys.get(*key) != Some(setting)) {
        edits.push(match statements.iter().rfind(|statement| statement.key.as_ref() == Some(key)) {
            Some(Statement { span, value_start: Some(start), .. }) => {
                (*start..span.end, setting.serialize(key, line_ending)?)
            }
            Some(Statement { span, .. }) => (span.clone(), serialize_assignment(key, setting, line_ending)?),
            None => (end..end, format!("{line_ending}{}", serialize_assignment(key, setting, line_ending)?)),
        });
    }
    Ok(edits)
}

/// The text to append to a file that resolves to `actual`, so that it converges on `expected`.
fn serialize_overrides(actual: &Sections, expected: &Sections, line_ending: &str) -> Result<String, SerializeError> {
    let (mut text, no_default_parent) = (String::new(), has_default_parent(expected));
    for (name, _) in actual.iter().filter(|(name, section)| !expected.contains_key(*name) && !section.keys.is_empty()) {
        text += &format!("{line_ending}![{name}{}]{line_ending}", if no_default_parent { "@@" } else { "" });
    }
    for (name, new) in expected.iter() {
        let (is_clearing, section, no_default_parent) = match actual.get(name) {
            None => (false, new.clone(), no_default_parent),
            // An inherited key cannot be unset, so the section is cleared and rewritten.
            Some(old)
                if old.parent != new.parent
                    || old.keys.keys().map(String::as_str).any(|key| !new.keys.contains_key(key)) =>
            {
                (true, new.clone(), no_default_parent)
            }
            Some(old) => {
                let differing =
                    new.keys.iter().filter(|(key, setting)| !are_equivalent(old.keys.get(*key), Some(setting)));
                let keys: Keys = differing.map(|(key, setting)| (key.clone(), setting.clone())).collect();
                if keys.is_empty() {
                    continue;
                }
                (false, keys.into(), false)
            }
        };
        let clear_statement = if is_clearing { format!("![{name}]{line_ending}") } else { String::new() };
        text += &format!(
            "{line_ending}{clear_statement}{}",
            serialize_section(name, &section, no_default_parent, line_ending)?
        );
    }
    Ok(text)
}

pub fn patch_document(
    source: &SourceText,
    config: &Config,
    before: &Sections,
    after: &Sections,
    path: &Path,
) -> Result<String, FileError> {
    let rejection = |error: SerializeError| FileError::new(path, Cause::Rejected(vec![error.to_string()]));
    let (current, line_ending) = (resolve_sections(config)?, source.line_ending());
    let mut expected = apply_diff(current.clone(), &rows::read_layer_texts(config)?, before, after, line_ending.len())
        .map_err(rejection)?;
    let mut edits = Edits::new();
    for (name, old) in current.iter().filter(|(name, old)| expected.get(*name) != Some(old)) {
        if let Some(statements) = config.statements.get(name) {
            edits.extend(build_section_edits(source, statements, old, expected.get(name)).map_err(rejection)?);
        }
    }
    let layers = after.iter().filter(|(_, section)| {
        section.keys.contains_key("Map")
            || section.keys.contains_key("ChildList") && section.keys.contains_key("ObjectLayer")
    });
    let order: Vec<String> = layers.map(|(name, _)| name.to_owned()).collect();

    let mut text = apply_text_edits(&source.text, edits);
    for _ in 0..MAX_OVERRIDE_PASSES {
        let config = parse::parse_config(&text, path)?;
        let mut addition =
            serialize_overrides(&resolve_sections(&config)?, &expected, line_ending).map_err(rejection)?;
        if addition.is_empty() && read::read_layer_order(&config)? != order {
            expected
                .entry(METADATA_SECTION.to_owned())
                .or_default()
                .keys
                .insert("Layers".to_owned(), Setting::from_list(order.clone()));
            addition = serialize_overrides(&resolve_sections(&config)?, &expected, line_ending).map_err(rejection)?;
        }
        if addition.is_empty() {
            return Ok(text);
        }
        text.extend([if text.ends_with('\n') { "" } else { line_ending }, &addition]);
    }
    Err(FileError::new(
        path,
        Cause::VerificationFailed("its sections do not resolve to the edited map; save it under another name".into()),
    ))
}
