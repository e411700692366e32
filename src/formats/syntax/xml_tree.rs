//! An XML file as its text and the spans of its elements.

use std::{borrow::Cow, ops::Range, path::Path};

use quick_xml::{
    Reader, XmlVersion,
    events::{Event, attributes::Attribute},
    name::QName,
};

use super::{
    node::{Node, Syntax},
    xml_scan::{ElementSpans, Spans},
};
use crate::formats::{FileError, SourceText, line_at};

pub struct XmlTree {
    source: SourceText,
    spans: Spans,
}

fn find_declared_encoding(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
    let Ok(Event::Decl(declaration)) = Reader::from_str(head.trim_start()).read_event() else { return None };
    // A declaration that decodes as ASCII cannot be in UTF-16, regardless of its `encoding`.
    encoding_rs::Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
        .map(|declared| declared.output_encoding())
}

impl XmlTree {
    pub fn parse(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        let declared = find_declared_encoding(&bytes);
        let source = SourceText::decode(bytes, declared, path)?;
        let spans = Spans::scan(&source.text)
            .map_err(|(offset, cause)| FileError::at_line(path, line_at(&source.text, offset), cause))?;
        Ok(Self { source, spans })
    }

    pub fn source(&self) -> &SourceText {
        &self.source
    }

    pub fn root(&self) -> XmlNode<'_> {
        XmlNode { tree: self, index: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct XmlNode<'a> {
    tree: &'a XmlTree,
    index: u32,
}

impl<'a> XmlNode<'a> {
    fn entry(self) -> &'a ElementSpans {
        &self.tree.spans.entries[self.index as usize]
    }

    /// The text of the entire file, which all spans index into.
    pub fn file_text(self) -> &'a str {
        &self.tree.source.text
    }

    /// From `<` to the end of the closing tag.
    pub fn span(self) -> Range<usize> {
        self.entry().name.0 as usize - 1..self.entry().end as usize
    }

    pub fn name_end(self) -> usize {
        self.entry().name.1 as usize
    }

    pub fn inner_span(self) -> Range<usize> {
        self.entry().inner.range()
    }

    pub fn is_self_closing(self) -> bool {
        self.entry().inner.0 == self.entry().end
    }

    /// Each attribute's name, and the span of its value inside the quotes.
    pub fn attribute_spans(self) -> impl Iterator<Item = (&'a str, Range<usize>)> {
        let attributes = self.tree.spans.attributes(self.index as usize).iter();
        attributes.map(move |(name, value)| (&self.file_text()[name.range()], value.range()))
    }

    /// The slices of the content before, between and after the child elements.
    pub fn gaps(self) -> impl Iterator<Item = &'a str> {
        let inner = self.inner_span();
        let mut offset = inner.start;
        let children = self.children().map(Self::span).chain(std::iter::once(inner.end..inner.end));
        children.map(move |child| &self.file_text()[std::mem::replace(&mut offset, child.end)..child.start])
    }

    /// The whitespace before the element, if it starts its line.
    pub fn indent(self) -> Option<&'a str> {
        let before = &self.file_text()[..self.span().start];
        let trimmed = before.trim_end_matches([' ', '\t']);
        (trimmed.is_empty() || trimmed.ends_with('\n')).then(|| &before[trimmed.len()..])
    }

    fn unescape_attribute(self, raw: &'a str) -> Cow<'a, str> {
        let attribute = Attribute { key: QName(""), value: raw.into() };
        let normalized =
            attribute.normalized_value_with(XmlVersion::Implicit1_0, 1, |name| self.tree.spans.entities.get(name));
        normalized.or_else(|_| self.tree.spans.entities.unescape(raw)).unwrap_or(raw.into())
    }
}

impl<'a> Node<'a> for XmlNode<'a> {
    const SYNTAX: Syntax = Syntax::Xml;

    fn name(self) -> &'a str {
        &self.file_text()[self.entry().name.range()]
    }

    fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        let (text, attributes) = (self.file_text(), self.tree.spans.attributes(self.index as usize));
        // Names are so short that an inline comparison is faster than a call to `memcmp`.
        let matches_name =
            |range: Range<usize>| range.len() == name.len() && text.as_bytes()[range].iter().eq(name.as_bytes());
        let (_, value) = attributes.iter().find(|(name_span, _)| matches_name(name_span.range()))?;
        let raw = &text[value.range()];
        Some(if raw.bytes().any(|byte| byte == b'&' || byte < b' ') {
            self.unescape_attribute(raw)
        } else {
            raw.into()
        })
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let descendant_at = move |index: u32| (index < self.entry().descendants_end).then_some(Self { index, ..self });
        std::iter::successors(descendant_at(self.index + 1), move |child| descendant_at(child.entry().descendants_end))
    }

    fn text(self) -> Cow<'a, str> {
        let mut text = String::new();
        for gap in self.gaps() {
            let mut reader = Reader::from_str(gap);
            loop {
                match reader.read_event() {
                    Ok(Event::Text(part)) => text.push_str(&part.xml10_content()),
                    Ok(Event::CData(part)) => text.push_str(&part.xml10_content()),
                    Ok(Event::GeneralRef(name)) => {
                        text.push_str(&self.tree.spans.entities.unescape(&format!("&{};", &*name)).unwrap_or_default())
                    }
                    Ok(Event::Eof) | Err(_) => break,
                    Ok(_) => {}
                }
            }
        }
        text.into()
    }

    fn raw_text(self) -> Cow<'a, str> {
        let inner = &self.file_text()[self.inner_span()];
        match memchr::memchr2(b'<', b'&', inner.as_bytes()) {
            None => inner.into(),
            Some(_) if self.gaps().all(|gap| gap.trim_ascii().is_empty()) => "".into(),
            Some(_) => self.text(),
        }
    }

    fn line(self) -> u32 {
        line_at(self.file_text(), self.span().start)
    }
}
