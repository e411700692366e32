//! The intermediate element tree that the model is serialized to. It has the structure of TMX.

use std::{borrow::Cow, path::Path};

use crate::model::{AnyKey, CellGrid, CellRect, CellSize, ClassKey, Encoding, LayerKey, Object, ObjectDelta};

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar<'a> {
    Text(Cow<'a, str>),
    Int(i64),
    Float(f64),
    /// `0` or `1` in XML.
    Flag(bool),
    Points(&'a [ObjectDelta]),
    Numbers(&'a [u8]),
}

macro_rules! scalar_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl<'a> From<$from> for Scalar<'a> {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
scalar_from!(&'a str => Text, String => Text, Cow<'a, str> => Text, i64 => Int, i32 => Int, u32 => Int, f64 => Float, bool => Flag);

/// Appends the shortest text that parses back to `number`.
pub fn push_float(out: &mut String, number: f64) {
    use std::fmt::Write;
    if number.fract() == 0.0 && number.abs() < 1e15 {
        out.push_str(itoa::Buffer::new().format(number as i64));
    } else {
        let _ = write!(out, "{number}");
    }
}

/// A tile layer's cells, not yet encoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerData<'a> {
    pub layer: LayerKey,
    pub grid: &'a CellGrid,
    pub encoding: Encoding,
    pub layout: DataLayout,
    pub compression_level: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DataLayout {
    Contiguous(CellRect),
    /// The size of new chunks.
    Chunks(CellSize),
}

impl LayerData<'_> {
    /// Whether cells, encoding and layout are equal, ignoring the size of new chunks and the compression level.
    pub fn has_same_content(&self, other: &Self) -> bool {
        self.can_patch_text_of(other) && self.grid == other.grid
    }

    /// Whether the text written for `other` can be patched to contain these cells.
    pub fn can_patch_text_of(&self, other: &Self) -> bool {
        let is_chunked = matches!((self.layout, other.layout), (DataLayout::Chunks(_), DataLayout::Chunks(_)));
        self.encoding == other.encoding && (is_chunked || self.layout == other.layout)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Body<'a> {
    #[default]
    Empty,
    Children(Vec<Element<'a>>),
    Text(Cow<'a, str>),
    LayerData(LayerData<'a>),
    /// The bytes of an embedded image file.
    Bytes(&'a [u8]),
    /// Not built, because the element is unchanged since loading.
    Unedited,
    /// Placeholder for the entire element, including its attributes.
    Deferred(Deferred<'a>),
}

/// An object whose element is not built yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deferred<'a> {
    pub object: &'a Object,
    pub directory: &'a Path,
    pub class_style: ClassStyle,
}

/// How the class of an object or a tile is written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClassStyle {
    pub key: ClassKey,
    /// JSON has the key on every object that is not a template instance.
    pub writes_empty: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Element<'a> {
    pub name: &'a str,
    /// Set on layers, objects and tilesets, which keep their source text when they move.
    pub key: Option<AnyKey>,
    pub attributes: Vec<(&'a str, Scalar<'a>)>,
    pub body: Body<'a>,
}

impl<'a> Element<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { name, key: None, attributes: Vec::new(), body: Body::Empty }
    }

    pub fn keyed(name: &'a str, key: impl Into<AnyKey>) -> Self {
        Self { key: Some(key.into()), ..Self::new(name) }
    }

    pub fn set(mut self, name: &'a str, value: impl Into<Scalar<'a>>) -> Self {
        self.attributes.push((name, value.into()));
        self
    }

    pub fn set_optional(self, name: &'a str, value: Option<impl Into<Scalar<'a>>>) -> Self {
        match value {
            Some(value) => self.set(name, value),
            None => self,
        }
    }

    /// Omits the attribute if `value` equals `default`.
    pub fn set_unless<T: Into<Scalar<'a>> + PartialEq>(self, name: &'a str, value: T, default: T) -> Self {
        self.set_optional(name, (value != default).then_some(value))
    }

    /// Omits the attribute if `value` is empty, zero or false.
    pub fn set_non_default<T: Into<Scalar<'a>> + PartialEq + Default>(self, name: &'a str, value: T) -> Self {
        self.set_unless(name, value, T::default())
    }

    /// Sets the keyword of an enum `value`, or omits the attribute if it is the default.
    pub fn set_keyword<T: Into<&'static str> + PartialEq + Default>(self, name: &'a str, value: T) -> Self {
        self.set_optional(name, (value != T::default()).then(|| value.into()))
    }

    pub fn add_children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        match &mut self.body {
            Body::Children(existing) => existing.extend(children),
            body => {
                let children = Vec::from_iter(children);
                if !children.is_empty() {
                    *body = Body::Children(children);
                }
            }
        }
        self
    }

    pub fn with_body(self, body: Body<'a>) -> Self {
        Self { body, ..self }
    }

    /// Returns `None` if the element has no attributes and no body.
    pub fn into_non_empty(self) -> Option<Self> {
        (!self.attributes.is_empty() || self.body != Body::Empty).then_some(self)
    }

    pub fn get(&self, name: &str) -> Option<&Scalar<'a>> {
        self.attributes.iter().find(|(attribute_name, _)| *attribute_name == name).map(|(_, value)| value)
    }

    pub fn get_text(&self, name: &str) -> Option<&str> {
        if let Scalar::Text(text) = self.get(name)? { Some(text) } else { None }
    }

    pub fn children(&self) -> &[Self] {
        if let Body::Children(children) = &self.body { children } else { &[] }
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children().iter().find(|child| child.name == name)
    }
}
