//! Rewrites finished JSON for another Tiled version.

use std::ops::Range;

use crate::{
    formats::{export::apply_text_edits, syntax::raw_json::RawJson},
    model::CompatibilityVersion,
};

/// Sets the root's `version` and the class key of every object and tile. `text` must be valid JSON.
pub fn apply_version(text: &str, version: CompatibilityVersion) -> String {
    let mut rewriter = Rewriter { text, class_key: version.class_key().into(), edits: Vec::new() };
    let root = RawJson(text.trim_ascii());
    if let Some(version_value) = root.member("version") {
        rewriter.replace(version_value, version.format_version());
    }
    rewriter.visit(root, false);
    apply_text_edits(text, rewriter.edits)
}

struct Rewriter<'a> {
    text: &'a str,
    class_key: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

impl Rewriter<'_> {
    fn replace(&mut self, old: RawJson, string: &str) {
        let start = old.offset_in(self.text);
        self.edits.push((start..start + old.0.len(), format!("\"{string}\"")));
    }

    fn visit(&mut self, node: RawJson, has_class_key: bool) {
        let members = node.members();
        if has_class_key {
            self.rename_class_key(&members);
        }
        for (key, value) in members {
            let (children, has_class_key) = match &*key.text() {
                "layers" | "tilesets" => (value.items(), false),
                "tileset" | "objectgroup" => (vec![value], false),
                "objects" => (value.items(), true),
                "object" => (vec![value], true),
                "tiles" if value.is_array() => (value.items(), true),
                "tiles" => (value.members().into_iter().map(|(_, tile)| tile).collect(), true),
                _ => continue,
            };
            for child in children {
                self.visit(child, has_class_key);
            }
        }
    }

    fn rename_class_key(&mut self, members: &[(RawJson, RawJson)]) {
        let index_of = |name| members.iter().rposition(|(key, _)| key.text() == name);
        let (effective, ignored) = match (index_of("class"), index_of("type")) {
            (Some(class), Some(kind)) if members[class].1.text().is_empty() => (kind, Some(class)),
            (Some(class), kind) => (class, kind),
            (None, Some(kind)) => (kind, None),
            (None, None) => return,
        };
        self.replace(members[effective].0, self.class_key);
        if let Some(index) = ignored {
            let end_of = |index: usize| members[index].1.offset_in(self.text) + members[index].1.0.len();
            let start_of = |index: usize| members[index].0.offset_in(self.text);
            let with_comma = if index == 0 { start_of(0)..start_of(1) } else { end_of(index - 1)..end_of(index) };
            self.edits.push((with_comma, String::new()));
        }
    }
}
