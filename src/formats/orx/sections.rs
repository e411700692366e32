//! Sections with resolved values, and their serialization.

use super::error::SerializeError;
use super::{NameMap, value::Setting};

pub type Keys = NameMap<Setting>;
pub type Sections = NameMap<Section>;

#[derive(Clone, Default, PartialEq)]
pub struct Section {
    /// Only placed objects have one.
    pub parent: Option<String>,
    pub keys: Keys,
}

impl From<Keys> for Section {
    fn from(keys: Keys) -> Self {
        Self { parent: None, keys }
    }
}

/// Whether the engine reads `name = ...` as a key of that name.
pub fn is_key(name: &str) -> bool {
    !name.is_empty()
        && name.trim() == name
        && !name.starts_with(['[', '@', '%', '!', ';', '\u{FEFF}'])
        && !name.ends_with('+')
        && !name.contains(|character: char| character == '=' || character.is_control())
}

pub fn serialize_assignment(key: &str, setting: &Setting, line_ending: &str) -> Result<String, SerializeError> {
    Ok(format!("{key} = {}", setting.serialize(key, line_ending)?).trim_end_matches(' ').to_owned())
}

/// With `no_default_parent`, a section that has no parent also opts out of the default parent.
pub fn serialize_section(
    name: &str,
    section: &Section,
    no_default_parent: bool,
    line_ending: &str,
) -> Result<String, SerializeError> {
    let parent = section.parent.as_deref().or(no_default_parent.then_some("@")).map(|parent| format!("@{parent}"));
    let mut text = format!("[{name}{}]{line_ending}", parent.unwrap_or_default());
    for (key, setting) in section.keys.iter() {
        text += &serialize_assignment(key, setting, line_ending)
            .map_err(|reason| SerializeError::InSection(name.to_owned(), Box::new(reason)))?;
        text += line_ending;
    }
    Ok(text)
}

pub fn has_default_parent(sections: &Sections) -> bool {
    sections.get("Config").is_some_and(|config| config.keys.contains_key("DefaultParent"))
}

pub fn serialize_sections(sections: &Sections, line_ending: &str) -> Result<String, SerializeError> {
    let no_default_parent = has_default_parent(sections);
    let texts = sections.iter().map(|(name, section)| serialize_section(name, section, no_default_parent, line_ending));
    Ok(texts.collect::<Result<Vec<_>, _>>()?.join(line_ending))
}
