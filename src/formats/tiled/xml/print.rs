//! Writes new XML in the formatting style of the source file.

use rayon::prelude::*;

use super::{XmlNode, XmlTree, source_index::SourceIndex};
use crate::formats::EncodingCache;
use crate::formats::{
    Cause,
    syntax::xml_scan,
    tiled::{
        cell_codec,
        element::{Body, Element, Scalar, push_float},
        read::Node,
        validated_ranges::{BATCH_SIZE, ValidatedRanges},
    },
};

/// Tags that enclose a batch of elements during validation.
const BATCH_TAGS: [&str; 2] = ["<batch>", "</batch>"];

#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub line_end: &'a str,
    /// One indentation level. `None` when the file has no line breaks between its elements.
    pub indent: Option<&'a str>,
    pub quote: char,
    pub is_unicode: bool,
}

impl<'a> Style<'a> {
    pub const TILED: Self = Self { line_end: "\n", indent: Some(" "), quote: '"', is_unicode: true };

    pub fn detect(tree: &'a XmlTree) -> Self {
        let (root, source) = (tree.root(), tree.source());
        let quote = root.attribute_spans().next().and_then(|(_, value)| source.text[value.end..].chars().next());
        Self {
            line_end: source.line_ending(),
            indent: root
                .children()
                .next()
                .map_or(Self::TILED.indent, |_| root.children().find_map(|child| child.indent())),
            quote: quote.unwrap_or(Self::TILED.quote),
            is_unicode: source.is_unicode(),
        }
    }
}

pub struct Printer<'a> {
    pub out: String,
    /// Elements copied from the source, and cell data that has been verified.
    pub validated: ValidatedRanges,
    pub style: Style<'a>,
    pub cache: &'a EncodingCache,
    pub source_index: Option<&'a SourceIndex<'a>>,
}

impl<'a> Printer<'a> {
    pub fn new(style: Style<'a>, cache: &'a EncodingCache, source_index: Option<&'a SourceIndex<'a>>) -> Self {
        Self { out: String::new(), validated: ValidatedRanges::default(), style, cache, source_index }
    }

    pub fn copy_source(&mut self, source: XmlNode) {
        let start = self.out.len();
        self.out.push_str(&source.file_text()[source.span()]);
        self.validated.add(&self.out, start);
    }

    /// Validates that the output is well-formed, then appends `tail`, which readers ignore.
    pub fn finish(mut self, tail: &str) -> Result<String, Cause> {
        // Only the complete text yields the correct line number.
        let to_cause = |error| {
            Cause::VerificationFailed(xml_scan::validate_document(&self.out).err().unwrap_or(error).to_string())
        };
        xml_scan::validate_document(&self.validated.replace_with_placeholder(&self.out, "<validated/>"))
            .map_err(to_cause)?;
        self.out.push_str(tail);
        Ok(self.out)
    }

    pub fn write_line_break(&mut self, indent: &str) {
        if self.style.indent.is_some() {
            self.out.push_str(self.style.line_end);
            self.out.push_str(indent);
        }
    }

    pub fn increase_indent(&self, indent: &str) -> String {
        [indent, self.style.indent.unwrap_or_default()].concat()
    }

    /// `quote` is the delimiter of an attribute value, or `None` in element text.
    pub fn write_escaped(&mut self, text: &str, quote: Option<char>) -> Result<(), Cause> {
        for character in text.chars() {
            match character {
                '&' => self.out.push_str("&amp;"),
                '<' => self.out.push_str("&lt;"),
                '>' => self.out.push_str("&gt;"),
                '"' if quote == Some('"') => self.out.push_str("&quot;"),
                '\'' if quote == Some('\'') => self.out.push_str("&apos;"),
                '\n' if quote.is_none() => self.out.push_str(self.style.line_end),
                '\0'..='\u{8}' | '\u{B}' | '\u{C}' | '\u{E}'..='\u{1F}' | '\u{FFFE}' | '\u{FFFF}' => {
                    let reason = format!(
                        "{text:?} contains the control character U+{:04X}, which XML cannot store",
                        u32::from(character)
                    );
                    return Err(Cause::Rejected(vec![reason]));
                }
                _ if character < ' ' || !(character.is_ascii() || self.style.is_unicode) => {
                    self.out.push_str(&format!("&#{};", u32::from(character)));
                }
                _ => self.out.push(character),
            }
        }
        Ok(())
    }

    pub fn write_value(&mut self, value: &Scalar, quote: char) -> Result<(), Cause> {
        match value {
            Scalar::Text(text) => return self.write_escaped(text, Some(quote)),
            Scalar::Int(number) => self.out.push_str(itoa::Buffer::new().format(*number)),
            Scalar::Float(number) => push_float(&mut self.out, *number),
            Scalar::Flag(flag) => self.out.push(if *flag { '1' } else { '0' }),
            Scalar::Points(points) => {
                for (index, point) in points.iter().enumerate() {
                    self.out.extend((index > 0).then_some(' '));
                    push_float(&mut self.out, point.x);
                    self.out.push(',');
                    push_float(&mut self.out, point.y);
                }
            }
            Scalar::Numbers(numbers) => {
                self.out.push_str(&numbers.iter().map(u8::to_string).collect::<Vec<_>>().join(","))
            }
        }
        Ok(())
    }

    pub fn write_attribute(&mut self, name: &str, value: &Scalar) -> Result<(), Cause> {
        self.out.push(' ');
        self.out.push_str(name);
        self.out.extend(['=', self.style.quote]);
        self.write_value(value, self.style.quote)?;
        self.out.push(self.style.quote);
        Ok(())
    }

    /// Writes `element` starting at its `<`. `indent` is the indentation of its first line.
    pub fn write_element(&mut self, element: &Element, indent: &str) -> Result<(), Cause> {
        if let Some((source, before)) =
            self.source_index.zip(element.key).and_then(|(source_index, key)| source_index.find(key))
        {
            return self.write_moved(source, before, element, indent);
        }
        if let Body::Deferred(deferred) = element.body {
            return self.write_element(&deferred.build(), indent);
        }
        self.out.push('<');
        self.out.push_str(element.name);
        for (name, value) in &element.attributes {
            self.write_attribute(name, value)?;
        }
        if element.body == Body::Empty {
            self.out.push_str("/>");
            return Ok(());
        }
        self.out.push('>');
        self.write_body(&element.body, indent)?;
        self.out.extend(["</", element.name, ">"]);
        Ok(())
    }

    /// Writes the content between the start and end tags.
    pub fn write_body(&mut self, body: &Body, indent: &str) -> Result<(), Cause> {
        match body {
            Body::Empty | Body::Unedited | Body::Deferred(_) => {}
            Body::Text(text) => self.write_escaped(text, None)?,
            Body::Bytes(bytes) => self.write_indented_line(&cell_codec::encode_base64(bytes), indent),
            Body::LayerData(cells) => self.write_cells(cells, indent)?,
            Body::Children(children) if children.len() > BATCH_SIZE && self.source_index.is_none() => {
                let print_batch = |batch: &[Element]| {
                    let mut printer = Printer::new(self.style, self.cache, None);
                    printer.out.push_str(BATCH_TAGS[0]);
                    printer.write_children(batch, indent)?;
                    printer.out.push_str(BATCH_TAGS[1]);
                    printer.finish("")
                };
                for batch in children.par_chunks(BATCH_SIZE).map(print_batch).collect::<Result<Vec<_>, _>>()? {
                    let start = self.out.len();
                    self.out.push_str(&batch[BATCH_TAGS[0].len()..batch.len() - BATCH_TAGS[1].len()]);
                    self.validated.add(&self.out, start);
                }
                self.write_line_break(indent);
            }
            Body::Children(children) => {
                self.write_children(children, indent)?;
                self.write_line_break(indent);
            }
        }
        Ok(())
    }

    fn write_children(&mut self, children: &[Element], indent: &str) -> Result<(), Cause> {
        let child_indent = self.increase_indent(indent);
        children.iter().try_for_each(|child| {
            self.write_line_break(&child_indent);
            self.write_element(child, &child_indent)
        })
    }

    /// Writes `text` on a separate line between the tags.
    pub fn write_indented_line(&mut self, text: &str, indent: &str) {
        self.write_line_break(&self.increase_indent(indent));
        self.out.push_str(text);
        self.write_line_break(indent);
    }
}
