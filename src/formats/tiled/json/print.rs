//! Writes new JSON.

use std::io;

use rayon::prelude::*;
use serde::de::IgnoredAny;

use super::{
    from_elements::{Value, convert_element},
    source_index::SourceIndex,
};
use crate::formats::EncodingCache;
use crate::formats::tiled::{
    align::Identity,
    element::{Scalar, push_float},
    validated_ranges::{BATCH_SIZE, ValidatedRanges},
};

pub struct Printer<'a> {
    pub out: String,
    /// The batches of items of long arrays, in a new file.
    pub validated: ValidatedRanges,
    /// One indentation level.
    pub indent: &'a str,
    /// The separator between a key and its value.
    pub colon: &'a str,
    pub cache: &'a EncodingCache,
    pub source_index: Option<&'a SourceIndex<'a>>,
}

/// The line ending and indentation of the line that a value starts on; `None` in a file without line breaks.
pub type LinePrefix<'m> = Option<&'m str>;

impl<'a> Printer<'a> {
    pub fn new(cache: &'a EncodingCache) -> Self {
        Self {
            out: String::new(),
            validated: ValidatedRanges::default(),
            indent: " ",
            colon: ": ",
            cache,
            source_index: None,
        }
    }

    /// Validates that the output parses, and returns it.
    pub fn finish(self) -> io::Result<String> {
        serde_json::from_str::<IgnoredAny>(&self.validated.replace_with_placeholder(&self.out, "0"))?;
        Ok(self.out)
    }

    pub fn write_string(&mut self, text: &str) {
        if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
            self.out.push_str(&serde_json::Value::from(text).to_string());
        } else {
            self.out.extend(["\"", text, "\""]);
        }
    }

    pub fn write_key(&mut self, name: &str) {
        self.write_string(name);
        self.out.push_str(self.colon);
    }

    /// Writes `entries` between `open` and `close`, one per line.
    pub fn write_container<T>(
        &mut self,
        [open, close]: [char; 2],
        entries: impl IntoIterator<Item = T>,
        line_prefix: LinePrefix,
        mut write_entry: impl FnMut(&mut Self, T, LinePrefix) -> io::Result<()>,
    ) -> io::Result<()> {
        let child_prefix = line_prefix.map(|line_prefix| [line_prefix, self.indent].concat());
        self.out.push(open);
        let start = self.out.len();
        for entry in entries {
            self.out.extend((self.out.len() > start).then_some(','));
            self.out.extend(child_prefix.as_deref());
            write_entry(self, entry, child_prefix.as_deref())?;
        }
        self.out.extend(line_prefix.filter(|_| self.out.len() > start));
        self.out.push(close);
        Ok(())
    }

    pub fn write_item(&mut self, identity: &Identity, value: &Value, line_prefix: LinePrefix) -> io::Result<()> {
        match (identity, self.source_index) {
            (Identity::Key(key), Some(source_index)) if let Some((source, before)) = source_index.find(*key) => {
                self.write_moved(source, before, value, line_prefix)
            }
            _ => self.write_value(value, line_prefix),
        }
    }

    pub fn write_value(&mut self, value: &Value, line_prefix: LinePrefix) -> io::Result<()> {
        match value {
            Value::Scalar(Scalar::Text(text)) => self.write_string(text),
            Value::Scalar(Scalar::Int(number)) => self.out.push_str(itoa::Buffer::new().format(*number)),
            Value::Scalar(Scalar::Float(number)) => push_float(&mut self.out, *number),
            Value::MemberFloat(number) => {
                push_float(&mut self.out, *number);
                self.out.extend((number.fract() == 0.0).then_some(".0"));
            }
            Value::Scalar(Scalar::Flag(flag)) => self.out.push_str(if *flag { "true" } else { "false" }),
            Value::Scalar(Scalar::Numbers(numbers)) => self.out.push_str(&format!("{numbers:?}")),
            Value::Scalar(Scalar::Points(_)) | Value::Unedited(_) => {
                return Err(io::Error::other(format!("cannot serialize {value:?} as JSON")));
            }
            Value::Deferred(deferred) => {
                let element = deferred.build();
                let mut value = convert_element(&element);
                value.sort_properties();
                self.write_value(&value, line_prefix)?;
            }
            Value::Cells(cells) => self.write_cells(cells, line_prefix)?,
            Value::Array(items) if items.len() > BATCH_SIZE && self.source_index.is_none() => {
                let child_prefix = line_prefix.map(|line_prefix| [line_prefix, self.indent].concat());
                let batches = items.par_chunks(BATCH_SIZE).map(|batch| {
                    let mut printer = Printer { out: "[".into(), validated: ValidatedRanges::default(), ..*self };
                    for (index, (_, item)) in batch.iter().enumerate() {
                        printer.out.extend(
                            [",", child_prefix.as_deref().unwrap_or_default()].into_iter().filter(|_| index > 0),
                        );
                        printer.write_value(item, child_prefix.as_deref())?;
                    }
                    printer.out.push(']');
                    serde_json::from_str::<IgnoredAny>(&printer.out)?;
                    Ok(printer.out)
                });
                let batches = batches.collect::<io::Result<Vec<_>>>()?;
                self.write_container(['[', ']'], batches, line_prefix, |printer, batch, _| {
                    let start = printer.out.len();
                    printer.out.push_str(&batch[1..batch.len() - 1]);
                    printer.validated.add(&printer.out, start);
                    Ok(())
                })?;
            }
            Value::Array(items) => {
                self.write_container(['[', ']'], items, line_prefix, |printer, (identity, item), line_prefix| {
                    printer.write_item(identity, item, line_prefix)
                })?
            }
            Value::Object(_, members) => {
                self.write_container(['{', '}'], members, line_prefix, |printer, (name, member), line_prefix| {
                    printer.write_key(name);
                    printer.write_value(member, line_prefix)
                })?
            }
        }
        Ok(())
    }
}
