//! Serializes a Map3 document, either from scratch or by patching the edited values of the source text.

use std::{collections::BTreeMap, ops::Range};

use serde::Serialize;

use super::{Columns, Document, VERSION};
use crate::formats::{RawJson, SourceText, export::apply_text_edits};

type Edits = Vec<(Range<usize>, String)>;

fn to_json(value: &impl Serialize) -> String {
    // Serialization fails only for maps with non-string keys, and there are none.
    serde_json::to_string(value).unwrap_or_default()
}

/// The top-level fields of a valid document, in the file's order. Of fields with the same name, the last one is used.
pub fn parse_fields(text: &str) -> Vec<(String, &str)> {
    let members = RawJson(text.trim()).members().into_iter();
    let fields: BTreeMap<_, _> = members.map(|(name, value)| (name.text().into_owned(), value.0)).collect();
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_key(|(_, value)| value.as_ptr());
    fields
}

fn format_array(items: impl Iterator<Item = String>, indent: &str) -> String {
    let items: Vec<_> = items.map(|item| format!("\n{indent}  {item}")).collect();
    if items.is_empty() { "[]".into() } else { format!("[{}\n{indent}]", items.join(",")) }
}

/// Each field and its text, with a line for each column of a grid.
fn serialize_fields(document: &Document) -> Vec<(&str, String)> {
    let layers = document.layers.iter().map(|columns| format_array(columns.iter().map(to_json), "    "));
    let standard_fields = [
        ("format", VERSION.to_string()),
        ("isCompressed", false.to_string()),
        ("width", document.width.to_string()),
        ("height", document.height.to_string()),
        ("tileSize", document.tile_size.to_string()),
        ("chipsets", to_json(&document.chipsets)),
        ("layers", format_array(layers, "  ")),
        ("collision", format_array(document.collision.iter().flatten().map(to_json), "  ")),
    ];
    standard_fields.into_iter().chain(document.extra.iter().map(|(name, text)| (name.as_str(), text.clone()))).collect()
}

fn format_object(fields: &[(&str, String)]) -> String {
    let fields: Vec<_> = fields.iter().map(|(name, text)| format!("  {}: {text}", to_json(name))).collect();
    format!("{{\n{}\n}}\n", fields.join(",\n"))
}

pub fn serialize_document(document: &Document) -> String {
    format_object(&serialize_fields(document))
}

fn diff_cells<T: PartialEq + Serialize>(
    text: &str,
    raw: &Columns<RawJson>,
    before: &Columns<T>,
    after: &Columns<T>,
) -> Edits {
    let cells = raw.iter().flatten().zip(before.iter().flatten().zip(after.iter().flatten()));
    cells.filter(|(_, (old, new))| old != new).map(|(raw, (_, new))| (raw.range_in(text), to_json(new))).collect()
}

/// The source text of a grid field with its edited cells replaced. `None` if its dimensions have changed.
fn patch_grid_field(name: &str, text: &str, before: &Document, after: &Document) -> Option<String> {
    if (before.width, before.height) != (after.width, after.height) {
        return None;
    }
    let edits = match name {
        "layers" if before.layers.len() == after.layers.len() => {
            let raw: Vec<Columns<RawJson>> = serde_json::from_str(text).ok()?;
            let layers = raw.iter().zip(before.layers.iter().zip(&after.layers));
            layers.flat_map(|(raw, (old, new))| diff_cells(text, raw, old, new)).collect()
        }
        "collision" => {
            diff_cells(text, &serde_json::from_str(text).ok()?, before.collision.as_ref()?, after.collision.as_ref()?)
        }
        _ => return None,
    };
    Some(apply_text_edits(text, edits))
}

pub fn patch_document(source: &SourceText, before: &Document, after: &Document) -> String {
    let (source_fields, old) = (parse_fields(&source.text), BTreeMap::from_iter(serialize_fields(before)));
    let find_source_text = |name: &str| source_fields.iter().find(|(field, _)| field == name).map(|(_, text)| *text);
    let convert_line_endings = |text: &str| text.replace("\r\n", "\n").replace('\n', source.line_ending());
    let mut new: Vec<(&str, String)> = Vec::new();
    for (name, text) in serialize_fields(after) {
        match (find_source_text(name), old.get(name) == Some(&text)) {
            (None, true) => {}
            (Some(source_text), true) => new.push((name, source_text.to_owned())),
            (source_text, false) => {
                new.push((
                    name,
                    source_text
                        .and_then(|source_text| patch_grid_field(name, source_text, before, after))
                        .unwrap_or_else(|| convert_line_endings(&text)),
                ));
            }
        }
    }
    let edits: Option<Edits> = new
        .iter()
        .map(|(name, text)| Some((RawJson(find_source_text(name)?).range_in(&source.text), text.clone())))
        .collect();
    match edits {
        Some(edits) if edits.len() == source_fields.len() => apply_text_edits(&source.text, edits),
        _ => convert_line_endings(&format_object(&new)),
    }
}
