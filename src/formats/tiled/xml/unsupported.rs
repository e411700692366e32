//! Finds the comments, elements, attributes and text of an XML source that the model does not represent.

use quick_xml::{Reader, events::Event};
use rustc_hash::FxHashMap;

use super::{XmlNode, XmlTree};
use crate::{
    formats::tiled::{
        findings::{Findings, quote_excerpt},
        read::{Node, Syntax, read_value_kind},
        schema::{CELL, Multiplicity, TILESET_REFERENCE, attribute_type, child_multiplicity},
    },
    model::ValueKind,
};

pub fn list_unsupported(tree: &XmlTree) -> Vec<String> {
    let (root, text) = (tree.root(), tree.source().text.as_str());
    let mut walker = Walker { text, findings: Findings::default() };
    walker.check_gap(&text[..root.span().start], None);
    walker.visit(root, root.name());
    walker.check_gap(&text[root.span().end..], Some("after the root element"));
    walker.findings.into_messages(text)
}

struct Walker<'a> {
    text: &'a str,
    findings: Findings,
}

fn has_value(node: XmlNode, attribute: &str) -> bool {
    node.attribute(attribute).is_some_and(|value| !value.is_empty())
}

impl Walker<'_> {
    /// `gap` is a slice of the text between elements. Text in it is reported at `stray_text_location`, if given.
    fn check_gap(&mut self, gap: &str, stray_text_location: Option<&str>) {
        let is_whitespace =
            |text: &str| text.trim_matches(|next: char| next.is_whitespace() || next == '\0').is_empty();
        if is_whitespace(gap) || (stray_text_location.is_none() && !gap.contains('<')) {
            return;
        }
        let (start, mut reader) = (gap.as_ptr().addr() - self.text.as_ptr().addr(), Reader::from_str(gap));
        loop {
            let rest = gap.get(reader.buffer_position() as usize..).unwrap_or_default();
            let offset = start + gap.len() - rest.trim_start().len();
            match reader.read_event() {
                Ok(Event::Eof) => return,
                Ok(Event::Comment(_)) => self.findings.add(offset, "comment"),
                Ok(Event::PI(_)) => self.findings.add(offset, "processing instruction"),
                Ok(Event::Text(text)) if is_whitespace(&text) => {}
                other => {
                    if let Some(location) = stray_text_location {
                        self.findings.add(offset, format!("text {location}"));
                    }
                    if other.is_err() {
                        return;
                    }
                }
            }
        }
    }

    /// `element` is the node's name in the schema.
    fn visit(&mut self, node: XmlNode, element: &str) {
        let is_property = ["property", "item"].contains(&element);
        let container_kind = is_property
            .then(|| read_value_kind(node))
            .flatten()
            .filter(|kind| matches!(kind, ValueKind::Class | ValueKind::List));
        self.check_attributes(node, element, container_kind.is_some());
        let reads_text = match is_property {
            true => container_kind.is_none() && !has_value(node, "value"),
            false => ["data", "chunk", "text"].contains(&element),
        };
        let mut location = None;
        for gap in node.gaps().filter(|gap| !gap.trim_ascii().is_empty()) {
            let location = location.get_or_insert_with(|| format!("in <{}>", node.name()));
            self.check_gap(gap, (!reads_text).then_some(location));
        }
        let mut last_in_group = FxHashMap::default();
        let mut property_offsets = FxHashMap::default();
        for child in node.children() {
            let (name, offset) = (child.name(), child.span().start);
            let multiplicity = match (container_kind, name) {
                (Some(ValueKind::Class), "properties") | (Some(ValueKind::List), "item") => Some(Multiplicity::Many),
                _ if element == "image" && has_value(node, "source") => None,
                _ => child_multiplicity(element, name),
            };
            match multiplicity {
                None => {
                    self.findings.add(offset, format!("element <{name}> in <{}>", node.name()));
                    continue;
                }
                Some(Multiplicity::Last(group)) => {
                    if let Some((earlier, offset)) = last_in_group.insert(group, (name, offset)) {
                        self.findings.add(
                            offset,
                            format!("element <{earlier}> in <{element}>, which a later <{name}> overrides"),
                        );
                    }
                }
                Some(Multiplicity::Many) => {}
            }
            if name == "property"
                && let Some(offset) = property_offsets.insert(child.get_string("name"), offset)
            {
                self.findings
                    .add(offset, format!("property {:?}, which a later one overrides", child.get_string("name")));
            }
            match name {
                "tileset" if has_value(child, "source") => self.visit(child, TILESET_REFERENCE),
                "tile" if element != "tileset" => self.visit(child, CELL),
                _ => self.visit(child, name),
            }
        }
        if element == "tileset" && node.child("terraintypes").is_none() {
            for tile in node.children_named("tile").filter(|tile| has_value(*tile, "terrain")) {
                self.findings.add(tile.span().start, "attribute \"terrain\" of <tile>, without <terraintypes>");
            }
        }
    }

    fn check_attributes(&mut self, node: XmlNode, element: &str, is_container_property: bool) {
        let mut seen_names = Vec::new();
        for (name, span) in node.attribute_spans() {
            let description = || format!("attribute {name:?} of <{}>", node.name());
            let is_unread = is_container_property && name == "value" && !span.is_empty();
            let Some(expected) = attribute_type(element, name).filter(|_| !is_unread) else {
                self.findings.add(span.start, description());
                continue;
            };
            if seen_names.contains(&name) {
                self.findings.add(span.start, format!("repeated {}", description()));
                continue;
            }
            seen_names.push(name);
            let value = node.attribute(name).unwrap_or_default();
            if !expected.accepts(&value, Syntax::Xml) {
                self.findings.add(span.start, format!("value {} of {}", quote_excerpt(&value), description()));
            }
        }
    }
}
