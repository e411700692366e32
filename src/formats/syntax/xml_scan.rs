//! Scans XML text for the spans of its elements and attributes, or the offset of its first well-formedness error.

use std::{borrow::Cow, ops::Range, sync::Arc};

use quick_xml::{
    Reader,
    escape::resolve_xml_entity,
    events::{
        Event,
        attributes::{Attribute, Attributes},
    },
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    formats::{Cause, line_at},
    model::limits,
};

/// The longest replacement text that a DOCTYPE may declare.
const MAX_ENTITY_BYTES: usize = 256;
/// The attributes of this many tags are parsed on one thread, while another scans for the next tags.
const BATCH_SIZE: usize = 4096;

#[derive(Clone, Copy)]
pub struct Span(pub u32, pub u32);

impl Span {
    fn from_substring(substring: &str, text: &str) -> Self {
        let start = substring.as_ptr().addr() - text.as_ptr().addr();
        Self(start as u32, (start + substring.len()) as u32)
    }

    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

/// Elements are stored in document order, so an element's descendants follow it.
pub struct ElementSpans {
    pub name: Span,
    /// The content between the tags. Empty and at `end` for a self-closing element.
    pub inner: Span,
    pub end: u32,
    pub descendants_end: u32,
}

/// The byte offset in the text, and the cause.
type ScanError = (usize, Cause);

fn syntax_error(offset: usize, detail: impl ToString) -> ScanError {
    (offset, Cause::Syntax { language: "XML", detail: detail.to_string() })
}

/// The entities that the file's DOCTYPE declares.
#[derive(Clone, Default)]
pub struct Entities(Arc<FxHashMap<String, String>>);

impl Entities {
    /// Internal entities only: nothing is ever fetched, and no entity may reference another.
    fn from_doctype(doctype: &str) -> Self {
        let declared = doctype.split("<!ENTITY").skip(1).filter_map(|declaration| {
            let (name, rest) = declaration.trim_start().split_once(char::is_whitespace)?;
            let quote = rest.trim_start().chars().next().filter(|quote| ['"', '\''].contains(quote))?;
            let value = rest.split(quote).nth(1).filter(|value| value.len() <= MAX_ENTITY_BYTES)?;
            Some((name.to_owned(), quick_xml::escape::unescape(value).ok()?.into_owned()))
        });
        Self(Arc::new(declared.collect()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn unescape<'t>(&self, raw: &'t str) -> Result<Cow<'t, str>, quick_xml::Error> {
        Ok(quick_xml::escape::unescape_with(raw, |name| resolve_xml_entity(name).or_else(|| self.get(name)))?)
    }
}

/// A start tag without its brackets, and the length of its name.
type Tag = (Span, usize);

/// The attributes of `BATCH_SIZE` elements.
struct AttributeBatch {
    /// The index in `attributes` of each element's first attribute, followed by the total count.
    start_indices: Vec<u32>,
    /// Names and values.
    attributes: Vec<(Span, Span)>,
}

impl AttributeBatch {
    fn parse(tags: &[Tag], text: &str, entities: &Entities) -> Result<Self, ScanError> {
        let (mut start_indices, mut attributes) = (Vec::with_capacity(tags.len() + 1), Vec::new());
        for (tag, name_length) in tags {
            start_indices.push(attributes.len() as u32);
            let mut add_attribute = |attribute: Result<Attribute, _>| -> Result<(), quick_xml::Error> {
                let Attribute { key, value } = attribute?;
                if value.bytes().any(|byte| byte == b'&') {
                    entities.unescape(&value)?;
                }
                attributes.push((Span::from_substring(key.0, text), Span::from_substring(&value, text)));
                Ok(())
            };
            let result =
                Attributes::new(&text[tag.range()], *name_length).with_checks(false).try_for_each(&mut add_attribute);
            result.map_err(|error| syntax_error(tag.range().start - 1, error))?;
        }
        start_indices.push(attributes.len() as u32);
        attributes.shrink_to_fit();
        Ok(Self { start_indices, attributes })
    }
}

struct Scanner<'t> {
    text: &'t str,
    reader: Reader<&'t [u8]>,
    entries: Vec<ElementSpans>,
    /// Indices into `entries`.
    open_elements: Vec<usize>,
    entities: Entities,
}

impl Scanner<'_> {
    /// As in Tiled, text after the root element is not parsed. A save preserves it.
    fn is_done(&self) -> bool {
        !self.entries.is_empty() && self.open_elements.is_empty()
    }

    /// Scans until `tags` is a full batch or the root element ends.
    fn scan_tags(&mut self, tags: &mut Vec<Tag>) -> Result<(), ScanError> {
        let text = self.text;
        while !self.is_done() && tags.len() < BATCH_SIZE {
            let start = self.reader.buffer_position() as usize;
            let event =
                self.reader.read_event().map_err(|error| syntax_error(self.reader.error_position() as usize, error))?;
            let (end, count) = (self.reader.buffer_position() as u32, self.entries.len());
            match event {
                Event::Start(_) | Event::Empty(_) if self.open_elements.len() >= limits::MAX_NESTING_DEPTH => {
                    let what = "the nesting of elements".into();
                    return Err((start, Cause::Limit { what, limit: limits::MAX_NESTING_DEPTH as u64 }));
                }
                Event::Start(ref tag) | Event::Empty(ref tag) => {
                    let name = Span::from_substring(tag.name().0, text);
                    tags.push((Span::from_substring(tag, text), name.range().len()));
                    self.open_elements.extend(matches!(event, Event::Start(_)).then_some(count));
                    self.entries.push(ElementSpans {
                        name,
                        inner: Span(end, end),
                        end,
                        descendants_end: count as u32 + 1,
                    });
                }
                Event::End(_) => {
                    if let Some(entry) = self.open_elements.pop().map(|index| &mut self.entries[index]) {
                        (entry.inner.1, entry.end, entry.descendants_end) = (start as u32, end, count as u32);
                    }
                }
                Event::Text(leading_text)
                    if self.open_elements.is_empty()
                        && !leading_text.trim_matches(|c: char| c.is_whitespace() || c == '\0').is_empty() =>
                {
                    let offset = start + leading_text.len() - leading_text.trim_start().len();
                    return Err(syntax_error(offset, "unexpected text before the root element"));
                }
                Event::GeneralRef(name) => {
                    drop(self.entities.unescape(&format!("&{};", &*name)).map_err(|error| syntax_error(start, error))?)
                }
                Event::DocType(declarations) => self.entities = Entities::from_doctype(&declarations),
                Event::Eof => {
                    let unclosed = self.open_elements.last().map(|index| &text[self.entries[*index].name.range()]);
                    let message = unclosed.map(|name| format!("the file ends before </{name}>"));
                    return Err(syntax_error(text.len(), message.unwrap_or("the file is empty".into())));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub struct Spans {
    /// Never empty.
    pub entries: Vec<ElementSpans>,
    pub entities: Entities,
    batches: Vec<AttributeBatch>,
}

impl Spans {
    /// If there are several errors, returns the first.
    pub fn scan(text: &str) -> Result<Self, ScanError> {
        let (entries, open_elements, entities) = Default::default();
        let (mut scanner, mut scan_result) =
            (Scanner { text, reader: Reader::from_str(text), entries, open_elements, entities }, Ok(()));
        let mut next_tags = || {
            let mut tags = Vec::new();
            if scan_result.is_ok() {
                scan_result = scanner.scan_tags(&mut tags);
            }
            (!tags.is_empty()).then(|| (tags, scanner.entities.clone()))
        };
        let parse_batch = |(batch_index, (tags, entities)): (usize, (Vec<Tag>, _))| {
            (batch_index, AttributeBatch::parse(&tags, text, &entities))
        };
        let first = next_tags();
        let has_full_batch = first.as_ref().is_some_and(|(tags, _)| tags.len() == BATCH_SIZE);
        let tag_batches = first.into_iter().chain(std::iter::from_fn(next_tags)).enumerate();
        let mut batches: Vec<_> = if has_full_batch {
            tag_batches.par_bridge().map(parse_batch).collect()
        } else {
            tag_batches.map(parse_batch).collect()
        };
        batches.sort_by_key(|(batch_index, _)| *batch_index);
        let batches = batches.into_iter().map(|(_, batch)| batch).collect::<Result<_, _>>()?;
        scan_result.map(|()| Self { entries: scanner.entries, entities: scanner.entities, batches })
    }

    /// The attribute names and values of the element at `index`.
    pub fn attributes(&self, index: usize) -> &[(Span, Span)] {
        let (AttributeBatch { start_indices, attributes }, index_in_batch) =
            (&self.batches[index / BATCH_SIZE], index % BATCH_SIZE);
        &attributes[start_indices[index_in_batch] as usize..start_indices[index_in_batch + 1] as usize]
    }
}

/// The first error in a document.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ValidationError {
    line: u32,
    cause: Cause,
}

/// Validates that `text` is well-formed and ends with its root element.
pub fn validate_document(text: &str) -> Result<(), ValidationError> {
    let check_root_end = |spans: Spans| match spans.entries[0].end as usize {
        end if end == text.len() => Ok(()),
        end => Err(syntax_error(end, "unexpected text after the root element")),
    };
    Spans::scan(text)
        .and_then(check_root_end)
        .map_err(|(offset, cause)| ValidationError { line: line_at(text, offset), cause })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn validation_reports_line_and_rejects_content_after_root() {
        assert!(validate_document("<?xml version='1.0'?>\n<map>\n <a/>\n</map>").is_ok());
        for (text, line) in [("<map>\n</map><a/>", 2), ("<map/>\nwords", 1), ("<map>\n<a>\n</map>", 3)] {
            assert!(
                validate_document(text).is_err_and(|error| error.to_string().starts_with(&format!("line {line}: "))),
                "{text}"
            );
        }
    }

    #[test]
    fn batched_scan_preserves_attributes_and_reports_first_error() {
        let count = 3 * BATCH_SIZE + 5;
        let mut lines: Vec<_> = (1..count).map(|number| format!("<a n='{number}'/>")).collect();
        let join_lines = |lines: &[String]| format!("<map n='0'>{}</map>", lines.join("\n"));
        let valid_text = join_lines(&lines);
        let Ok(spans) = Spans::scan(&valid_text) else { panic!("failed to scan well-formed XML") };
        let values = (0..count).flat_map(|index| spans.attributes(index)).map(|(_, value)| &valid_text[value.range()]);
        assert!(values.eq((0..count).map(|number| number.to_string())));
        for (line, malformed_line) in
            [(3 * BATCH_SIZE + 2, "</b>"), (3 * BATCH_SIZE + 1, "<a n/>"), (BATCH_SIZE + 7, "<a n='&x;'/>")]
        {
            lines[line - 1] = malformed_line.into();
            assert!(
                validate_document(&join_lines(&lines))
                    .is_err_and(|error| error.to_string().starts_with(&format!("line {line}: "))),
                "{malformed_line}"
            );
        }
    }
}
