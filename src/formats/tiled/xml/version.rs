//! Rewrites finished XML for another Tiled version.

use std::ops::Range;

use super::{XmlNode, XmlTree};
use crate::{
    formats::{
        FileError,
        export::apply_text_edits,
        tiled::{LAYER_NAMES, read::Node},
    },
    model::CompatibilityVersion,
};

/// Sets the root's `version` and the class key of every object and tile. `bytes` keep their text encoding.
pub fn apply_version(
    bytes: Vec<u8>,
    version: CompatibilityVersion,
    path: &std::path::Path,
) -> Result<Vec<u8>, FileError> {
    let tree = XmlTree::parse(bytes, path)?;
    let root = tree.root();
    let version_attributes = root.attribute_spans().filter(|(name, _)| *name == "version");
    let mut edits: Vec<_> = version_attributes.map(|(_, value)| (value, version.format_version().to_owned())).collect();
    collect_class_edits(root, version.class_key().into(), &mut edits);
    Ok(tree.source().encode(apply_text_edits(root.file_text(), edits)))
}

fn collect_class_edits(parent: XmlNode, class_key: &str, edits: &mut Vec<(Range<usize>, String)>) {
    let text = parent.file_text();
    for node in parent.children() {
        if ["object", "tile"].contains(&node.name()) {
            // Of both keys, a non-empty `class` wins and the other attribute is removed.
            let has_class = node.attribute("class").is_some_and(|class| !class.is_empty());
            let effective_key = if has_class || node.attribute("type").is_none() { "class" } else { "type" };
            for (name, value) in node.attribute_spans().filter(|(name, _)| ["type", "class"].contains(name)) {
                let start = name.as_ptr().addr() - text.as_ptr().addr();
                edits.push(match name == effective_key {
                    true => (start..start + name.len(), class_key.to_owned()),
                    false => (text[..start].trim_ascii_end().len()..value.end + 1, String::new()),
                });
            }
        }
        if ["tileset", "tile"].contains(&node.name()) || LAYER_NAMES.contains(&node.name()) {
            collect_class_edits(node, class_key, edits);
        }
    }
}
