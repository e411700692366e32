//! A parsed config, which resolves keys as the Orx engine does.

use std::{
    cell::Cell,
    collections::BTreeSet,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    NameMap,
    sections::{Keys, Section},
    value::Setting,
};
use crate::{
    formats::{Cause, FileError},
    model::limits,
};

/// These keys make a section a layer only if it sets them directly.
const NEVER_INHERITED: [&str; 3] = ["Map", "PartOf", "ObjectLayer"];

/// Inheritance and references copy values. The fixed part of the limit on their total size.
const MAX_RESOLVED_BYTES: usize = 64 << 20;
/// The part of that limit that is proportional to the size of the source text.
const MAX_RESOLVED_BYTES_PER_SOURCE_BYTE: usize = 64;

#[derive(Clone)]
pub struct SourceLocation {
    pub file: Arc<Path>,
    pub line: u32,
}

impl SourceLocation {
    pub fn invalid_error(&self, reason: impl Into<String>) -> FileError {
        FileError::at_line(&self.file, self.line, Cause::Invalid(reason.into()))
    }
}

#[derive(Clone)]
pub enum RawValue {
    Literal(Setting),
    /// The text after the `@`.
    Reference(String),
}

#[derive(Clone, Default, PartialEq)]
pub enum Parent {
    /// The section named by `[Config] DefaultParent`.
    #[default]
    Default,
    None,
    Named(String),
}

#[derive(Default)]
pub struct RawSection {
    pub parent: Parent,
    /// The location of its first header, or of the last header that set its parent.
    pub location: Option<SourceLocation>,
    pub entries: NameMap<(RawValue, SourceLocation)>,
}

/// A header or an assignment of the main file.
pub struct Statement {
    /// `None` for a header.
    pub key: Option<String>,
    pub span: Range<usize>,
    /// `None` for a header or a `+=`.
    pub value_start: Option<usize>,
}

#[derive(Default)]
pub struct Config {
    pub sections: NameMap<RawSection>,
    pub statements: NameMap<Vec<Statement>>,
    pub warnings: Vec<FileError>,
    /// Which of comments, includes and inheritance the text uses.
    pub used_features: BTreeSet<&'static str>,
    pub includes: Vec<PathBuf>,
    /// The size of the main file and its includes, each counted once.
    pub source_byte_count: usize,
    resolved_byte_count: Cell<usize>,
}

impl Config {
    /// Counts a copy of `setting` against the limit.
    pub fn copy_setting(&self, setting: &Setting, location: &SourceLocation) -> Result<Setting, FileError> {
        let byte_count: usize = setting.items().iter().map(|item| size_of::<String>() + item.len()).sum();
        self.resolved_byte_count.update(|total| total + size_of::<Setting>() + byte_count);
        let limit = MAX_RESOLVED_BYTES + MAX_RESOLVED_BYTES_PER_SOURCE_BYTE * self.source_byte_count;
        if self.resolved_byte_count.get() > limit {
            let what = "the number of bytes that its inheritance and references expand to".into();
            return Err(FileError::at_line(&location.file, location.line, Cause::Limit { what, limit: limit as u64 }));
        }
        Ok(setting.clone())
    }

    pub fn get_local_entry(&self, section: &str, key: &str) -> Option<&(RawValue, SourceLocation)> {
        self.sections.get(section)?.entries.get(key)
    }

    pub fn named_parent(&self, section: &str) -> Option<&str> {
        if let Parent::Named(parent) = &self.sections.get(section)?.parent { Some(parent) } else { None }
    }

    fn parent(&self, section: &str) -> Option<&str> {
        match (&self.sections.get(section)?.parent, self.get_local_entry("Config", "DefaultParent")) {
            (Parent::Named(parent), _) => Some(parent),
            (Parent::Default, Some((RawValue::Literal(parent), _))) => {
                parent.as_text().filter(|parent| *parent != section)
            }
            _ => None,
        }
    }

    /// The section and its ancestors, truncated at `limits::MAX_NESTING_DEPTH` in case of a cycle.
    fn inheritance_chain<'a>(&'a self, section: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(section), |section| self.parent(section)).take(limits::MAX_NESTING_DEPTH)
    }

    pub fn check_parents(&self) -> Result<(), FileError> {
        for (name, location) in
            self.sections.iter().filter_map(|(name, section)| Some((name, section.location.as_ref()?)))
        {
            let chain: Vec<_> = self.inheritance_chain(name).collect();
            let named_parent_count = chain.iter().take_while(|section| self.named_parent(section).is_some()).count();
            if named_parent_count < limits::MAX_NESTING_DEPTH {
                continue;
            }
            return Err(location.invalid_error(
                match (1..named_parent_count).find(|index| chain[..*index].contains(&chain[*index])) {
                    Some(repeat_index) => {
                        format!("sections have a cycle of parents: {}", chain[..=repeat_index].join(" inherits from "))
                    }
                    None => {
                        format!("section {name} has more ancestors than the limit of {}", limits::MAX_NESTING_DEPTH)
                    }
                },
            ));
        }
        Ok(())
    }

    pub fn get_inherited_entry(&self, section: &str, key: &str) -> Option<&(RawValue, SourceLocation)> {
        self.inheritance_chain(section).find_map(|ancestor| self.get_local_entry(ancestor, key))
    }

    /// The resolved value and its source location.
    pub fn resolve_with_location(
        &self,
        requested_section: &str,
        key: &str,
    ) -> Result<Option<(Setting, &SourceLocation)>, FileError> {
        let (mut section, mut key, mut reference_count) = (requested_section, key, 0);
        while let Some((raw_value, location)) = self.get_inherited_entry(section, key) {
            match raw_value {
                RawValue::Literal(setting) => return Ok(Some((self.copy_setting(setting, location)?, location))),
                RawValue::Reference(target) if target.is_empty() => {
                    return Ok(Some((Setting::from_text(requested_section), location)));
                }
                RawValue::Reference(_) if reference_count == limits::MAX_NESTING_DEPTH => {
                    return Err(location.invalid_error(format!("{section}.{key} is in a cycle of references")));
                }
                RawValue::Reference(target) => {
                    (section, key) = match target.split_once('.') {
                        Some(("", key)) => (requested_section, key),
                        Some(section_and_key) => section_and_key,
                        None => (target.as_str(), key),
                    }
                }
            }
            reference_count += 1;
        }
        Ok(None)
    }

    pub fn resolve_key(&self, section: &str, key: &str) -> Result<Option<Setting>, FileError> {
        Ok(self.resolve_with_location(section, key)?.map(|(setting, _)| setting))
    }

    fn collect_keys<'a>(
        &'a self,
        section: &str,
        section_names: impl Iterator<Item = &'a str>,
    ) -> Result<Keys, FileError> {
        let mut keys = Keys::default();
        for key in section_names
            .filter_map(|name| self.sections.get(name))
            .flat_map(|raw_section| raw_section.entries.keys().map(String::as_str))
        {
            if !keys.contains_key(key)
                && (!NEVER_INHERITED.contains(&key) || self.get_local_entry(section, key).is_some())
                && let Some(setting) = self.resolve_key(section, key)?
            {
                keys.insert(key.to_owned(), setting);
            }
        }
        Ok(keys)
    }

    /// The section's local keys come first, then inherited ones.
    pub fn resolve_keys(&self, section: &str) -> Result<Keys, FileError> {
        self.collect_keys(section, self.inheritance_chain(section))
    }

    /// A placed object keeps its parent and only its local keys; any other section includes inherited keys.
    pub fn resolve_section(&self, name: &str, is_object: bool) -> Result<Section, FileError> {
        Ok(match self.named_parent(name).filter(|_| is_object) {
            Some(parent) => Section { parent: Some(parent.into()), keys: self.collect_keys(name, [name].into_iter())? },
            None => self.resolve_keys(name)?.into(),
        })
    }
}
