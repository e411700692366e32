//! Traverses the source in parallel with the loaded and the current tree, and rewrites only what differs.

use rustc_hash::FxHashMap;

use super::{
    XmlNode, XmlTree, legacy_forms,
    print::{Printer, Style},
    source_index::{SourceIndex, pair_loaded_children},
};
use crate::formats::EncodingCache;
use crate::formats::{
    Cause,
    tiled::{
        LAYER_NAMES,
        align::{ChildLists, Identity, PatchOperation},
        element::{Body, Element, Scalar},
        read::Node,
    },
};

/// Children with these names are identified by their index.
const POSITIONAL_ELEMENTS: [&str; 4] = ["wangset", "wangcolor", "frame", "item"];
/// These elements are only containers, so they are preserved while they have unknown content.
const CONTAINER_ELEMENTS: [&str; 3] = ["properties", "tile", "editorsettings"];

pub fn patch_document(
    tree: &XmlTree,
    before: &Element,
    after: &Element,
    cache: &EncodingCache,
) -> Result<String, Cause> {
    let (root, text) = (tree.root(), &tree.source().text);
    let source_index = SourceIndex::new(root, before);
    let mut printer = Printer::new(Style::detect(tree), cache, Some(&source_index));
    printer.out.reserve(text.len() + text.len() / 16);
    printer.out.push_str(&text[..root.span().start]);
    printer.patch_element(root, before, after)?;
    printer.finish(&text[root.span().end..])
}

fn next_positional_identity<'a>(name: &'a str, name_counts: &mut FxHashMap<&'a str, usize>) -> Identity<'a> {
    let count = name_counts.entry(name).or_default();
    *count += 1;
    Identity::Nth(name, if POSITIONAL_ELEMENTS.contains(&name) { *count } else { 0 })
}

fn list_identities<'e>(children: &'e [Element<'e>]) -> Vec<Identity<'e>> {
    let mut name_counts = FxHashMap::default();
    let identify = |child: &'e Element<'e>| match (child.key, child.name, child.attributes.first()) {
        (Some(key), ..) => Identity::Key(key),
        (_, "property", Some((_, Scalar::Text(name)))) => Identity::Named(name.as_ref().into()),
        (_, "tile" | "wangtile", Some((_, Scalar::Int(id)))) => Identity::Numbered(*id),
        _ => next_positional_identity(child.name, &mut name_counts),
    };
    children.iter().map(identify).collect()
}

fn list_source_identities<'a>(source: XmlNode<'a>, before: &'a Element<'a>) -> Vec<Option<Identity<'a>>> {
    let mut name_counts = FxHashMap::default();
    let identify =
        |(child, loaded): (XmlNode<'a>, Option<&Element>)| match (loaded.and_then(|element| element.key), child.name())
        {
            (Some(key), _) => Some(Identity::Key(key)),
            (_, "property") => Some(Identity::Named(child.attribute("name").unwrap_or_default())),
            (_, "tile") => Some(Identity::Numbered(child.get_integer("id").unwrap_or(0))),
            (_, "wangtile") => child.get_integer("tileid").map(Identity::Numbered),
            (_, name) => Some(next_positional_identity(name, &mut name_counts)),
        };
    pair_loaded_children(source, before).map(identify).collect()
}

/// Returns `element` with only its identifying attribute.
fn strip_to_identity<'e>(element: &Element<'e>) -> Element<'e> {
    Element::new(element.name).set_optional("id", element.get("id").filter(|_| element.name == "tile").cloned())
}

/// Whether removing `source` would also remove a comment or unknown content.
fn has_unknown_content(source: XmlNode, before: &Element) -> bool {
    source
        .attribute_spans()
        .any(|(name, _)| before.get(name).is_none() && !["type", "class", "probability"].contains(&name))
        || source.children().any(|child| before.child(child.name()).is_none())
        || source.gaps().any(|gap| !gap.trim_ascii().is_empty())
}

impl Printer<'_> {
    fn patch_element(&mut self, source: XmlNode, before: &Element, after: &Element) -> Result<(), Cause> {
        let (text, inner) = (source.file_text(), source.inner_span());
        if before == after {
            self.copy_source(source);
            return Ok(());
        }
        let before = &*legacy_forms::apply_legacy_forms(source, before, after);
        let attributes_end = self.patch_attributes(source, before, after)?;
        let tag_end = &text[attributes_end..inner.start];
        if before.body == after.body || (source.is_self_closing() && after.body == Body::Empty) {
            self.out.push_str(&text[attributes_end..source.span().end]);
            return Ok(());
        }
        self.out.push_str(if source.is_self_closing() { ">" } else { tag_end });
        let (content_start, indent) = (self.out.len(), source.indent().unwrap_or_default());
        match (&before.body, &after.body) {
            (Body::LayerData(before), Body::LayerData(after)) => self.patch_cells(source, before, after, indent)?,
            (Body::Empty | Body::Children(_), Body::Empty | Body::Children(_)) => {
                self.patch_children(source, before, after, indent)?
            }
            _ => self.write_body(&after.body, indent)?,
        }
        if after.body == Body::Empty && self.out[content_start..].trim_ascii().is_empty() {
            self.out.truncate(content_start - 1);
            self.out.push_str("/>");
        } else if source.is_self_closing() {
            self.out.extend(["</", source.name(), ">"]);
        } else {
            self.out.push_str(&text[inner.end..source.span().end]);
        }
        Ok(())
    }

    /// Writes the start tag up to the end of its last attribute, and returns that byte offset in the source.
    fn patch_attributes(&mut self, source: XmlNode, before: &Element, after: &Element) -> Result<usize, Cause> {
        let text = source.file_text();
        // The class of an object or tile is either `type` or `class`, and an edit preserves the attribute name in use.
        let has_class_alias = ["object", "tile"].contains(&source.name());
        let is_same_attribute = |a: &str, b: &str| {
            a == b || (has_class_alias && [a, b].iter().all(|name| ["type", "class"].contains(name)))
        };
        let is_in_source =
            |name: &str| source.attribute_spans().any(|(attribute_name, _)| is_same_attribute(attribute_name, name));
        let find_index = |element: &Element, name: &str| {
            element.attributes.iter().position(|(attribute_name, _)| is_same_attribute(attribute_name, name))
        };
        // New attributes follow the one that precedes them in Tiled's order.
        let insert_attributes_from = |printer: &mut Self, first: usize| {
            let absent = after.attributes[first..].iter().take_while(|(name, _)| !is_in_source(name));
            absent
                .filter(|(name, value)| before.get(name) != Some(value))
                .try_for_each(|(name, value)| printer.write_attribute(name, value))
        };

        let mut copied_end = source.name_end();
        self.out.push_str(&text[source.span().start..copied_end]);
        insert_attributes_from(self, 0)?;
        let mut extended_indices = Vec::new();
        for (name, value) in source.attribute_spans() {
            let (old, new) = (find_index(before, name), find_index(after, name));
            let end = value.end + 1;
            match new.map(|index| &after.attributes[index].1) {
                new_value if new_value == old.map(|index| &before.attributes[index].1) => {
                    self.out.push_str(&text[copied_end..end])
                }
                None => {}
                Some(new) => {
                    self.out.push_str(&text[copied_end..value.start]);
                    self.write_value(new, char::from(text.as_bytes()[value.end]))?;
                    self.out.push_str(&text[value.end..end]);
                }
            }
            copied_end = end;
            if let Some(index) = new.filter(|index| !extended_indices.contains(index)) {
                extended_indices.push(index);
                insert_attributes_from(self, index + 1)?;
            }
        }
        Ok(copied_end)
    }

    fn patch_children(
        &mut self,
        source: XmlNode,
        before: &Element,
        after: &Element,
        indent: &str,
    ) -> Result<(), Cause> {
        let (text, inner) = (source.file_text(), source.inner_span());
        let (nodes, old, new) = (source.children().collect::<Vec<_>>(), before.children(), after.children());
        let children = ChildLists {
            source: &list_source_identities(source, before),
            before: &list_identities(old),
            after: &list_identities(new),
        };
        let group_of = |index: usize| if LAYER_NAMES.contains(&new[index].name) { "layer" } else { new[index].name };
        let child_indent =
            nodes.iter().find_map(|node| node.indent()).map_or_else(|| self.increase_indent(indent), str::to_owned);
        let mut copied_end = inner.start;
        for operation in children.align(|before, after| old[before] != new[after], group_of) {
            let node = match operation {
                PatchOperation::Copy { source }
                | PatchOperation::Patch { source, .. }
                | PatchOperation::Remove { source, .. } => nodes[source],
                PatchOperation::Insert { after } => {
                    // A comment at the end of the line belongs to the element before it.
                    let line = text[copied_end..inner.end].lines().next().unwrap_or_default();
                    if line.trim_start().starts_with("<!--") && line.find("-->") == line.len().checked_sub(3) {
                        self.out.push_str(line);
                        copied_end += line.len();
                    }
                    self.write_line_break(&child_indent);
                    self.write_element(&new[after], &child_indent)?;
                    continue;
                }
            };
            let gap = &text[copied_end..node.span().start];
            copied_end = node.span().end;
            self.out.push_str(gap);
            match operation {
                PatchOperation::Patch { before: Some(before), after, .. } => {
                    self.patch_element(node, &old[before], &new[after])?
                }
                PatchOperation::Patch { after, .. } => {
                    self.patch_element(node, &strip_to_identity(&new[after]), &new[after])?
                }
                PatchOperation::Remove { before: Some(before), is_deleted: true, .. }
                    if CONTAINER_ELEMENTS.contains(&node.name()) && has_unknown_content(node, &old[before]) =>
                {
                    self.patch_element(node, &old[before], &strip_to_identity(&old[before]))?;
                }
                PatchOperation::Remove { .. } => {
                    self.out.truncate(self.out.len() - (gap.len() - gap.trim_ascii_end().len()))
                }
                _ => self.out.push_str(&text[node.span()]),
            }
        }
        let tail = &text[copied_end..inner.end];
        self.out.push_str(tail);
        if nodes.is_empty() && !tail.contains('\n') {
            self.write_line_break(indent);
        }
        Ok(())
    }

    /// Writes a moved element from its source text, reindented to `indent`.
    pub(super) fn write_moved(
        &mut self,
        source: XmlNode,
        before: &Element,
        after: &Element,
        indent: &str,
    ) -> Result<(), Cause> {
        let start = self.out.len();
        self.patch_element(source, before, after)?;
        let Some(old_indent) = source.indent().filter(|old| *old != indent) else { return Ok(()) };
        let patched = self.out.split_off(start);
        self.validated.truncate_at(start);
        let tree = XmlTree::parse(patched.into_bytes(), "".as_ref())
            .map_err(|error| Cause::VerificationFailed(error.cause.to_string()))?;
        self.write_reindented(tree.root(), &format!("\n{old_indent}"), &format!("\n{indent}"));
        Ok(())
    }

    /// Element text that is a value, and CSV rows, are not reindented.
    fn write_reindented(&mut self, node: XmlNode, old_prefix: &str, new_prefix: &str) {
        let (text, inner) = (node.file_text(), node.inner_span());
        let is_base64 = ["data", "chunk"].contains(&node.name()) && !text[inner.clone()].contains(',');
        let is_layout = is_base64 || node.children().next().is_some();
        self.out.push_str(&text[node.span().start..inner.start]);
        let mut children = node.children();
        for gap in node.gaps() {
            self.out.push_str(&if is_layout { gap.replace(old_prefix, new_prefix) } else { gap.to_owned() });
            if let Some(child) = children.next() {
                self.write_reindented(child, old_prefix, new_prefix);
            }
        }
        self.out.push_str(&text[inner.end..node.span().end]);
    }
}
