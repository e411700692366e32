//! Allocates unique section names and identifiers that contain no Orx syntax.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{METADATA_SECTION, sections::is_key};

/// Section names with a special meaning to the engine or to Tilewright.
const RESERVED_SECTIONS: [&str; 5] = ["Config", "Resource", "System", "Color", METADATA_SECTION];

fn is_syntax_character(character: char) -> bool {
    character.is_control() || r#"[]@#;="~"#.contains(character)
}

/// Whether `name` is valid as a header, a key and a list item.
pub fn is_section_name(name: &str) -> bool {
    is_key(name) && !name.contains(is_syntax_character) && name.len() < 200
}

pub fn is_identifier(name: &str) -> bool {
    is_key(name) && !name.contains([' ', '"']) && name.len() < 200
}

#[derive(Default)]
pub struct NameAllocator {
    used_names: FxHashSet<String>,
    /// The last numeric suffix used for each stem.
    last_suffixes: FxHashMap<String, u32>,
}

impl NameAllocator {
    pub fn for_sections() -> Self {
        Self { used_names: RESERVED_SECTIONS.into_iter().map(str::to_owned).collect(), ..Self::default() }
    }

    /// Returns whether `name` was unused.
    pub fn reserve(&mut self, name: &str) -> bool {
        self.used_names.insert(name.to_owned())
    }

    /// Returns `preferred_name` if it is a valid, unused section name; otherwise a name derived from it or from
    /// `fallback`.
    pub fn allocate_unique(&mut self, preferred_name: &str, fallback: &str) -> String {
        let sanitized: String = preferred_name
            .chars()
            .take(40)
            .map(|character| if character.is_alphanumeric() { character } else { '_' })
            .collect();
        let stem = [preferred_name, sanitized.trim_matches('_')]
            .into_iter()
            .find(|name| is_section_name(name))
            .unwrap_or(fallback);
        let mut name = stem.to_owned();
        while !self.reserve(&name) {
            let suffix = self.last_suffixes.entry(stem.to_owned()).or_insert(1);
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        name
    }
}
