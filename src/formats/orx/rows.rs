//! The text of a layer's `Map` key: rows of tokens, split over sections when it is too long.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::error::SerializeError;
use super::{
    config::Config,
    name_allocator::NameAllocator,
    sections::{Keys, Sections},
    value::{MAX_STATEMENT_BYTES, Setting},
};
use crate::formats::{FileError, export::apply_text_edits};

pub fn tokens(row: &str) -> impl Iterator<Item = &str> {
    row.split([' ', '\t']).filter(|token| !token.is_empty())
}

pub fn is_empty_token(token: &str) -> bool {
    token.bytes().all(|byte| byte == b'.')
}

fn get_local_text(config: &Config, section: &str, key: &str) -> Result<Option<String>, FileError> {
    let setting = config.get_local_entry(section, key).map(|_| config.resolve_key(section, key)).transpose()?.flatten();
    Ok(setting.map(|setting| setting.items().join(" # ")))
}

/// A section that sets `Map`, and the later ones that continue it.
pub struct LayerText {
    pub section: String,
    pub parts: Vec<String>,
    pub rows: Vec<String>,
}

pub fn read_layer_texts(config: &Config) -> Result<Vec<LayerText>, FileError> {
    let (mut layers, mut indices) = (Vec::<LayerText>::new(), FxHashMap::<&str, usize>::default());
    for section in config.sections.keys() {
        let Some(text) = get_local_text(config, section, "Map")? else { continue };
        let (first_section, rows) = (get_local_text(config, section, "PartOf")?, text.split('\n').map(str::to_owned));
        let Some(layer) = first_section.and_then(|first_section| layers.get_mut(*indices.get(first_section.as_str())?))
        else {
            indices.insert(section, layers.len());
            layers.push(LayerText { section: section.into(), parts: Vec::new(), rows: rows.collect() });
            continue;
        };
        layer.parts.push(section.into());
        for (y, row) in rows.enumerate().filter(|(_, row)| tokens(row).next().is_some()) {
            layer.rows.resize(layer.rows.len().max(y + 1), String::new());
            layer.rows[y] = row;
        }
    }
    Ok(layers)
}

/// The distinct tokens of the file's layers. A new identifier must not collide with an unknown token.
pub fn collect_tokens(config: &Config) -> Result<Vec<String>, FileError> {
    let layers = read_layer_texts(config)?;
    let unique_tokens: rustc_hash::FxHashSet<&str> =
        layers.iter().flat_map(|layer| &layer.rows).flat_map(|row| tokens(row)).collect();
    Ok(unique_tokens.into_iter().map(str::to_owned).collect())
}

/// `source_rows` with only the tokens that differ between `before` and `after` replaced. `None` if the size has
/// changed.
pub fn patch_rows(source_rows: &[String], before: &str, after: &str, empty_token: &str) -> Option<String> {
    let size = |text: &str| (text.split('\n').count(), text.split('\n').next().map(|row| tokens(row).count()));
    if size(before) != size(after) {
        return None;
    }
    let mut rows = source_rows.to_vec();
    for (y, (old, new)) in before.split('\n').zip(after.split('\n')).enumerate().filter(|(_, (old, new))| old != new) {
        rows.resize(rows.len().max(y + 1), String::new());
        let row = &rows[y];
        let token_offset = |token: &str| token.as_ptr().addr() - row.as_ptr().addr();
        let spans: Vec<Range<usize>> =
            tokens(row).map(|token| token_offset(token)..token_offset(token) + token.len()).collect();
        let (mut edits, mut added) = (Vec::new(), Vec::new());
        for (x, (_, token)) in tokens(old).zip(tokens(new)).enumerate().filter(|(_, (old, new))| old != new) {
            if let Some(span) = spans.get(x) {
                edits.push((span.clone(), token.to_owned()));
            } else {
                added.resize(x - spans.len(), empty_token);
                added.push(token);
            }
        }
        let end = spans.last().map_or(row.len(), |span| span.end);
        let separator = if spans.is_empty() || added.is_empty() { "" } else { " " };
        edits.push((end..end, format!("{separator}{}", added.join(" "))));
        rows[y] = apply_text_edits(row, edits);
    }
    Some(rows.join("\n"))
}

/// Later parts start with a line break for each row before them.
fn split_map_text(text: &str, line_ending_length: usize) -> Result<Vec<String>, SerializeError> {
    let (mut pieces, mut byte_count): (Vec<String>, _) = (Vec::new(), 0);
    for (y, row) in text.split('\n').enumerate() {
        byte_count += line_ending_length + row.len();
        match pieces.last_mut() {
            Some(piece) if byte_count <= MAX_STATEMENT_BYTES => piece.extend(["\n", row]),
            _ => {
                byte_count = y * line_ending_length + row.len();
                if byte_count > MAX_STATEMENT_BYTES {
                    return Err(SerializeError::RowTooLong { y, byte_count, limit: MAX_STATEMENT_BYTES });
                }
                pieces.push("\n".repeat(y) + row);
            }
        }
    }
    Ok(pieces)
}

/// Splits the layer in `section` if it is too long for one key.
pub fn split_layer(sections: &mut Sections, section: &str, line_ending_length: usize) -> Result<(), SerializeError> {
    let Some(keys) = sections.get_mut(section).map(|section| &mut section.keys) else { return Ok(()) };
    let Some(text) = keys.get("Map").and_then(Setting::as_text) else { return Ok(()) };
    let mut pieces = split_map_text(text, line_ending_length)
        .map_err(|reason| SerializeError::InLayer(section.to_owned(), Box::new(reason)))?
        .into_iter();
    keys.insert("Map".to_owned(), Setting::Text(pieces.next().unwrap_or_default()));
    let mut part = Keys::default();
    part.insert("PartOf".to_owned(), Setting::from_text(section));
    part.extend(keys.clone());
    let mut names = NameAllocator::default();
    for piece in pieces {
        let name = std::iter::repeat_with(|| names.allocate_unique(section, "Layer"))
            .find(|name| !sections.contains_key(name));
        part.insert("Map".to_owned(), Setting::Text(piece));
        sections.insert(name.unwrap_or_default(), part.clone().into());
    }
    Ok(())
}

pub fn split_layers(mut sections: Sections, line_ending_length: usize) -> Result<Sections, SerializeError> {
    let layers = sections.iter().filter(|(_, section)| section.keys.contains_key("Map"));
    for layer in layers.map(|(name, _)| name.to_owned()).collect::<Vec<_>>() {
        split_layer(&mut sections, &layer, line_ending_length)?;
    }
    Ok(sections)
}
