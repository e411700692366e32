//! JSON values as slices of the source text, parsed lazily one level at a time.

use std::{borrow::Cow, ops::Range, path::Path};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::formats::{Cause, FileError};

/// Always one complete, valid value with no surrounding whitespace.
#[derive(Clone, Copy, Debug)]
pub struct RawJson<'a>(pub &'a str);

impl<'a> Deserialize<'a> for RawJson<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|value| Self(value.get()))
    }
}

/// An object parsed one level deep. `IS_ROOT` also parses its `layers`, which then are not among `members`.
#[derive(Default)]
pub struct ShallowObject<'a, const IS_ROOT: bool = false> {
    pub members: Vec<(RawJson<'a>, RawJson<'a>)>,
    pub layers: Option<Vec<ShallowObject<'a>>>,
}

impl<'a, const IS_ROOT: bool> Deserialize<'a> for ShallowObject<'a, IS_ROOT> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a, const IS_ROOT: bool> Visitor<'a> for ShallowObject<'a, IS_ROOT> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<&RawValue>()? {
            if IS_ROOT && key.get() == "\"layers\"" {
                self.layers = Some(map.next_value()?);
            } else {
                self.members.push((RawJson(key.get()), RawJson(map.next_value::<&RawValue>()?.get())));
            }
        }
        Ok(self)
    }
}

impl<'a> ShallowObject<'a> {
    /// Returns the entire object as a slice of `text`, which it was parsed from. `None` if it is empty.
    pub fn find_source(&self, text: &'a str) -> Option<RawJson<'a>> {
        let ((first, _), (_, last)) = (self.members.first()?, self.members.last()?);
        let (start, end) = (text[..first.offset_in(text)].rfind('{')?, last.offset_in(text) + last.0.len());
        Some(RawJson(&text[start..=end + text[end..].find('}')?]))
    }
}

impl<'a> RawJson<'a> {
    pub fn parse(text: &'a str, path: &Path) -> Result<Self, FileError> {
        let value: &RawValue = serde_json::from_str(text).map_err(|error| {
            FileError::at_line(
                path,
                error.line().max(1) as u32,
                Cause::Syntax { language: "JSON", detail: error.to_string() },
            )
        })?;
        Ok(Self(value.get()))
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// Keys and values. Empty unless this is an object.
    pub fn members(self) -> Vec<(Self, Self)> {
        if !self.is_object() {
            return Vec::new();
        }
        serde_json::from_str::<ShallowObject>(self.0).unwrap_or_default().members
    }

    pub fn member(self, name: &str) -> Option<Self> {
        self.members().into_iter().rfind(|(key, _)| key.text() == name).map(|(_, value)| value)
    }

    /// Empty unless this is an array.
    pub fn items(self) -> Vec<Self> {
        if !self.is_array() {
            return Vec::new();
        }
        serde_json::from_str(self.0).unwrap_or_default()
    }

    /// The text between the brackets or quotes.
    pub fn inner_text(self) -> &'a str {
        self.0.get(1..self.0.len() - 1).unwrap_or_default()
    }

    /// A string's unescaped contents, or the source text of any other value.
    pub fn text(self) -> Cow<'a, str> {
        match self.is_string() {
            true if self.0.contains('\\') => {
                serde_json::from_str::<String>(self.0).map_or(self.inner_text().into(), Cow::Owned)
            }
            true => self.inner_text().into(),
            false => self.0.into(),
        }
    }

    /// The byte range of this value in `text`, of which it must be a slice.
    pub fn range_in(self, text: &str) -> Range<usize> {
        self.offset_in(text)..self.offset_in(text) + self.0.len()
    }

    /// The byte offset of this value in `text`, of which it must be a slice.
    pub fn offset_in(self, text: &str) -> usize {
        self.0.as_ptr().addr() - text.as_ptr().addr()
    }
}
