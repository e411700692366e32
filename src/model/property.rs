//! Custom properties.

use super::{Color, FileRef, ObjectId, word_enum};

word_enum!(ValueKind {
    #[default]
    String,
    Int,
    Float,
    Bool,
    Color,
    File,
    Object,
    Class,
    List
});

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    String(String),
    Int(i64),
    Float(f64),
    Bool(bool),
    Color(Option<Color>),
    File(Box<FileRef>),
    Object(ObjectId),
    /// Only the members that are set.
    Class(Properties),
    List(Vec<TypedValue>),
    /// An unknown type, or text that is invalid for its declared type. Preserved verbatim.
    Unknown {
        kind: Box<str>,
        text: String,
    },
}

impl Value {
    pub fn kind(&self) -> ValueKind {
        match self {
            Self::String(_) | Self::Unknown { .. } => ValueKind::String,
            Self::Int(_) => ValueKind::Int,
            Self::Float(_) => ValueKind::Float,
            Self::Bool(_) => ValueKind::Bool,
            Self::Color(_) => ValueKind::Color,
            Self::File(_) => ValueKind::File,
            Self::Object(_) => ValueKind::Object,
            Self::Class(_) => ValueKind::Class,
            Self::List(_) => ValueKind::List,
        }
    }

    pub fn empty(kind: ValueKind) -> Self {
        match kind {
            ValueKind::String => Self::String(String::new()),
            ValueKind::Int => Self::Int(0),
            ValueKind::Float => Self::Float(0.0),
            ValueKind::Bool => Self::Bool(false),
            ValueKind::Color => Self::Color(None),
            ValueKind::File => Self::File(Box::new(FileRef::empty())),
            ValueKind::Object => Self::Object(ObjectId::NONE),
            ValueKind::Class => Self::Class(Properties::default()),
            ValueKind::List => Self::List(Vec::new()),
        }
    }

    /// Parses `text` as a value of `kind`. File paths are relative to `directory`.
    pub fn parse(kind: ValueKind, text: &str, directory: &std::sync::Arc<std::path::Path>) -> Option<Self> {
        let trimmed = text.trim();
        match kind {
            ValueKind::String => Some(Self::String(text.to_owned())),
            _ if trimmed.is_empty() => Some(Self::empty(kind)),
            ValueKind::Int => parse_integer(trimmed).map(Self::Int),
            ValueKind::Float => trimmed.parse().ok().filter(|number: &f64| number.is_finite()).map(Self::Float),
            ValueKind::Bool if trimmed == "1" || trimmed.eq_ignore_ascii_case("true") => Some(Self::Bool(true)),
            ValueKind::Bool if trimmed == "0" || trimmed.eq_ignore_ascii_case("false") => Some(Self::Bool(false)),
            ValueKind::Color => trimmed.parse().ok().map(|color| Self::Color(Some(color))),
            ValueKind::File => Some(Self::File(Box::new(FileRef::from_uri_or_path(text, directory)))),
            ValueKind::Object => trimmed.parse().ok().map(|id| Self::Object(ObjectId(id))),
            ValueKind::Bool | ValueKind::Class | ValueKind::List => None,
        }
    }

    /// The serialized value for a file in `directory`. Empty for classes and lists.
    pub fn text(&self, directory: &std::path::Path) -> String {
        match self {
            Self::String(text) | Self::Unknown { text, .. } => text.clone(),
            Self::Int(number) => number.to_string(),
            Self::Float(number) => number.to_string(),
            Self::Bool(flag) => flag.to_string(),
            Self::Color(color) => color.map(Color::to_argb_hex).unwrap_or_default(),
            Self::File(file) => file.to_raw_path(directory).into_owned(),
            Self::Object(id) => id.0.to_string(),
            Self::Class(_) | Self::List(_) => String::new(),
        }
    }

    /// Visits this value and every value nested in it.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        match self {
            Self::Class(members) => members.visit_mut(visit),
            Self::List(items) => items.iter_mut().for_each(|item| item.value.visit_mut(visit)),
            _ => {}
        }
    }
}

/// Also accepts `3.0`, which other tools write for integers.
fn parse_integer(text: &str) -> Option<i64> {
    let as_float = || text.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && number.abs() < 9e15);
    text.parse().ok().or_else(|| as_float().map(|number| number as i64))
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypedValue {
    pub value: Value,
    /// The project's enum or class that the value belongs to; empty for none.
    pub custom_type: String,
}

impl From<Value> for TypedValue {
    fn from(value: Value) -> Self {
        Self { value, custom_type: String::new() }
    }
}

/// Named values, in the file's order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(Vec<(String, TypedValue)>);

impl Properties {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &TypedValue)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(entry_name, _)| entry_name == name)
    }

    pub fn get(&self, name: &str) -> Option<&TypedValue> {
        self.position(name).map(|index| &self.0[index].1)
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        self.get(name).map(|typed| &typed.value)
    }

    /// Replaces an existing value in place. A new name is inserted at its sorted position, as in Tiled's files.
    pub fn set(&mut self, name: &str, value: impl Into<TypedValue>) {
        match self.position(name) {
            Some(index) => self.0[index].1 = value.into(),
            None => {
                let previous_index = self.0.iter().rposition(|(entry_name, _)| entry_name.as_str() < name);
                self.0.insert(previous_index.map_or(0, |index| index + 1), (name.to_owned(), value.into()));
            }
        }
    }

    pub fn remove(&mut self, name: &str) -> Option<TypedValue> {
        self.position(name).map(|index| self.0.remove(index).1)
    }

    /// Does nothing if `new_name` already exists.
    pub fn rename(&mut self, old_name: &str, new_name: &str) {
        if let (Some(index), None) = (self.position(old_name), self.position(new_name)) {
            new_name.clone_into(&mut self.0[index].0);
        }
    }

    /// Adds every entry of `overrides`, replacing values of the same name.
    pub fn overlay(&mut self, overrides: &Self) {
        /// Up to this many entries, a linear search for each is faster than an index.
        const MAX_SEARCH_COUNT: usize = 32;
        if overrides.0.len() <= MAX_SEARCH_COUNT {
            return overrides.iter().for_each(|(name, value)| self.set(name, value.clone()));
        }
        let mut added: std::collections::BTreeMap<&str, &TypedValue> = overrides.iter().collect();
        for (name, value) in &mut self.0 {
            if let Some(replacement) = added.remove(name.as_str()) {
                value.clone_from(replacement);
            }
        }
        // As in `set`, a new name follows the last name that sorts before it. The merge runs from the end.
        let mut added = added.into_iter().rev().map(|(name, value)| (name.to_owned(), value.clone())).peekable();
        let mut merged = Vec::new();
        for entry in std::mem::take(&mut self.0).into_iter().rev() {
            merged.extend(std::iter::from_fn(|| added.next_if(|(name, _)| *name > entry.0)));
            merged.push(entry);
        }
        merged.extend(added);
        merged.reverse();
        self.0 = merged;
    }

    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Value)) {
        self.0.iter_mut().for_each(|(_, typed)| typed.value.visit_mut(visit));
    }
}

/// Preserves the order. Of entries with the same name, the last is kept.
impl FromIterator<(String, TypedValue)> for Properties {
    fn from_iter<I: IntoIterator<Item = (String, TypedValue)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            let mut seen = rustc_hash::FxHashSet::default();
            entries.reverse();
            entries.retain(|(name, _)| seen.insert(name.clone()));
            entries.reverse();
        }
        entries.shrink_to_fit();
        Self(entries)
    }
}
