//! Removes insignificant whitespace from serialized output.

use std::path::Path;

use super::{
    node::Node,
    xml_tree::{XmlNode, XmlTree},
};
use crate::formats::{FileError, SourceText};

/// Minimizes a TMX, TSX or TX file.
pub fn minimize_xml(bytes: Vec<u8>, path: &Path) -> Result<Vec<u8>, FileError> {
    let tree = XmlTree::parse(bytes, path)?;
    let mut text = tree.source().text[..tree.root().span().start].trim().to_owned();
    push_element(&mut text, tree.root());
    Ok(tree.source().encode(text))
}

/// Minimizes JSON or a Lua table, in which whitespace is significant only inside double quotes.
pub fn minimize_outside_strings(bytes: Vec<u8>, path: &Path) -> Result<Vec<u8>, FileError> {
    let source = SourceText::decode(bytes, None, path)?;
    Ok(source.encode(strip_whitespace_outside_strings(&source.text)))
}

fn push_element(out: &mut String, node: XmlNode) {
    let (text, outer, inner) = (node.file_text(), node.span(), node.inner_span());
    out.push_str(&text[outer.start..inner.start]);
    if node.children().next().is_some() {
        let mut children = node.children();
        for gap in node.gaps() {
            out.push_str(gap.trim_ascii());
            if let Some(child) = children.next() {
                push_element(out, child);
            }
        }
    } else if ["data", "chunk"].contains(&node.name()) {
        out.extend(text[inner.clone()].split_ascii_whitespace());
    } else {
        out.push_str(&text[inner.clone()]);
    }
    out.push_str(&text[inner.end..outer.end]);
}

fn strip_whitespace_outside_strings(text: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let is_significant = |character: &char| {
        in_string ^= *character == '"' && !escaped;
        escaped = *character == '\\' && !escaped;
        in_string || !character.is_ascii_whitespace()
    };
    text.chars().filter(is_significant).collect()
}
