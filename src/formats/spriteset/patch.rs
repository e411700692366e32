//! Saves over a spriteset, changing only the elements and attributes that were edited.

use std::{ops::Range, path::Path};

use super::element::SerializeError;
use super::{
    NAMESPACE, Source,
    element::{self, Element, ElementKind, PREFIX, escape_attribute},
    read::{is_option, is_step},
};
use crate::{
    formats::{
        export::{apply_text_edits, expand_to_whole_lines},
        tiled::{Node, XmlNode},
    },
    model::Spriteset,
};

struct Patch<'a> {
    root: XmlNode<'a>,
    line_ending: &'a str,
    indent_unit: &'a str,
    edits: Vec<(Range<usize>, String)>,
    adds_option: bool,
}

pub fn patch_document(source: &Source, spriteset: &Spriteset, directory: &Path) -> Result<String, SerializeError> {
    let (root, text) = (source.tree.root(), source.tree.source());
    let indent_unit = root.children().find_map(XmlNode::indent).unwrap_or("  ");
    let mut patch = Patch { root, line_ending: text.line_ending(), indent_unit, edits: Vec::new(), adds_option: false };
    let mut spriteset = spriteset.clone();
    // The model has each option once; options repeated in the file are preserved if their value is unchanged.
    if source
        .spriteset
        .options
        .iter()
        .all(|(name, _)| source.spriteset.option::<String>(name) == spriteset.option(name))
        && spriteset.options.iter().all(|(name, _)| source.spriteset.option::<String>(name).is_some())
    {
        spriteset.options.clone_from(&source.spriteset.options);
    }
    patch.patch_element(
        root,
        &element::build_root_element(&source.spriteset, directory),
        &element::build_root_element(&spriteset, directory),
    )?;
    match root.attribute(&format!("xmlns:{PREFIX}")) {
        None if patch.adds_option => patch.insert(root.name_end(), format!(" xmlns:{PREFIX}=\"{NAMESPACE}\"")),
        Some(other) if patch.adds_option && other != NAMESPACE => {
            return Err(SerializeError::PrefixInUse { prefix: PREFIX, namespace: other.to_string() });
        }
        _ => {}
    }
    Ok(apply_text_edits(&text.text, patch.edits))
}

fn is_same_element(before: &Element, after: &Element) -> bool {
    match before.kind {
        ElementKind::Option => before.get("name") == after.get("name"),
        _ => before == after || before.tile_ids.iter().any(|id| after.tile_ids.contains(id)),
    }
}

/// For each element of `after`, the index of its match in `before`. The indices are strictly increasing.
fn align_elements(before: &[&Element], after: &[&Element]) -> Vec<Option<usize>> {
    let mut next = 0;
    let mut pairs: Vec<Option<usize>> = Vec::new();
    for element in after {
        pairs.push((next..before.len()).find(|index| is_same_element(before[*index], element)));
        next = pairs.last().copied().flatten().map_or(next, |index| index + 1);
    }
    // Unmatched elements between two matches were edited in place.
    let mut next = 0;
    for index in 0..after.len() {
        let limit = || pairs[index..].iter().flatten().next().copied().unwrap_or(before.len());
        let match_by_position = || (next < limit() && before[next].name == after[index].name).then_some(next);
        pairs[index] = pairs[index].or_else(match_by_position);
        next = pairs[index].map_or(next, |index| index + 1);
    }
    pairs
}

impl<'a> Patch<'a> {
    fn insert(&mut self, offset: usize, text: String) {
        self.edits.push((offset..offset, text));
    }

    fn new_line(&self, node: XmlNode) -> String {
        [self.line_ending, node.indent().unwrap_or_default()].concat()
    }

    fn patch_element(&mut self, node: XmlNode<'a>, before: &Element, after: &Element) -> Result<(), SerializeError> {
        if before == after {
            return Ok(());
        }
        self.patch_attributes(node, before, after)?;
        if node.is_self_closing() && !after.children.is_empty() {
            let (new_line, end) = (self.new_line(node), node.span().end);
            let child_new_line = format!("{new_line}{}", self.indent_unit);
            let children: Result<String, SerializeError> = after
                .children
                .iter()
                .map(|child| Ok(format!("{child_new_line}{}", child.serialize(&child_new_line, self.indent_unit)?)))
                .collect();
            self.edits.push((end - "/>".len()..end, format!(">{}{new_line}</{}>", children?, node.name())));
            return Ok(());
        }
        let mut insert_offset = node.inner_span().start;
        for kind in [
            ElementKind::Option,
            ElementKind::Texture,
            ElementKind::Sprite,
            ElementKind::Animation,
            ElementKind::Sequence,
            ElementKind::Step,
        ] {
            let [old, new] = [before, after]
                .map(|element| Vec::from_iter(element.children.iter().filter(|child| child.kind == kind)));
            let nodes: Vec<_> = node.children().filter(|child| self.has_kind(kind, *child)).take(old.len()).collect();
            insert_offset = self.patch_children(node, &nodes, &old, &new, insert_offset)?;
        }
        Ok(())
    }

    fn has_kind(&self, kind: ElementKind, node: XmlNode) -> bool {
        match kind {
            ElementKind::Root => false,
            ElementKind::Option => is_option(self.root, node),
            ElementKind::Texture => node.name() == "texture",
            ElementKind::Sprite => node.name() == "sprite",
            ElementKind::Animation => node.name() == "animation",
            ElementKind::Sequence => node.name() == "sequence",
            ElementKind::Step => is_step(node),
        }
    }

    /// Patches the children of one kind. New ones are inserted after the last retained one, or else at `end`. Returns
    /// the end offset of the last one.
    fn patch_children(
        &mut self,
        parent: XmlNode,
        nodes: &[XmlNode<'a>],
        old: &[&Element],
        new: &[&Element],
        mut end: usize,
    ) -> Result<usize, SerializeError> {
        let new_line = format!("{}{}", self.new_line(parent), self.indent_unit);
        let mut is_matched = vec![false; nodes.len()];
        for (element, pair) in new.iter().zip(align_elements(old, new)) {
            if let Some(index) = pair {
                self.patch_element(nodes[index], old[index], element)?;
                (is_matched[index], end) = (true, nodes[index].span().end);
            } else {
                self.adds_option |= element.kind == ElementKind::Option;
                self.insert(end, format!("{new_line}{}", element.serialize(&new_line, self.indent_unit)?));
            }
        }
        for (node, _) in nodes.iter().zip(is_matched).filter(|(_, is_matched)| !is_matched) {
            self.edits.push((expand_to_whole_lines(node.file_text(), node.span()), String::new()));
        }
        Ok(end)
    }

    fn patch_attributes(&mut self, node: XmlNode, before: &Element, after: &Element) -> Result<(), SerializeError> {
        let find_span = |name: &str| {
            node.attribute_spans().find(|(attribute_name, _)| *attribute_name == name).map(|(_, span)| span)
        };
        let end = node.attribute_spans().last().map_or(node.name_end(), |(_, span)| span.end + 1);
        for (name, value) in after.attributes.iter().filter(|(name, value)| before.get(name) != Some(value)) {
            match find_span(name) {
                Some(span) => self.edits.push((span, escape_attribute(value)?)),
                None => self.insert(end, format!(" {name}=\"{}\"", escape_attribute(value)?)),
            }
        }
        for (name, _) in before.attributes.iter().filter(|(name, _)| after.get(name).is_none()) {
            if let Some(value) = find_span(name) {
                let before_value = &node.file_text()[..value.start];
                let start =
                    before_value.rfind(name).map_or(value.start, |start| before_value[..start].trim_end().len());
                self.edits.push((start..value.end + 1, String::new()));
            }
        }
        Ok(())
    }
}
