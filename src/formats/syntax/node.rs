//! An element of the source, and typed access to its attributes.

use std::{borrow::Cow, str::FromStr};

use crate::model::{Cell, CellPos, CellRect, CellSize};

/// Returns the rectangle of a `chunk` that the reader has already validated.
pub fn read_chunk_rect<'a>(chunk: impl Node<'a>) -> CellRect {
    let number = |name| chunk.get_integer(name).unwrap_or(0);
    CellRect::from_origin_and_size(
        CellPos::new(number("x"), number("y")),
        CellSize::new(number("width"), number("height")),
    )
}

/// Where Tiled's XML and JSON readers differ, this reader matches the one for the syntax.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Xml,
    Json,
}

pub fn parse_real(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

impl Syntax {
    /// Also accepts `16.0`. In JSON, a fraction is rounded.
    pub fn parse_integer(self, text: &str) -> Option<i64> {
        let from_real = || parse_real(text).filter(|number| self == Self::Json || number.fract() == 0.0);
        text.trim().parse().ok().or_else(|| from_real().map(|number| number.round() as i64))
    }

    pub fn parse_flag(self, text: &str) -> Option<bool> {
        let from_keyword = || text.parse().ok().filter(|_| self == Self::Json);
        self.parse_integer(text).map(|number| number != 0).or_else(from_keyword)
    }
}

/// A value that does not parse is treated as absent, as in Tiled.
pub trait Node<'a>: Copy + Send + Sync {
    const SYNTAX: Syntax;

    fn name(self) -> &'a str;
    fn attribute(self, name: &str) -> Option<Cow<'a, str>>;
    fn children(self) -> impl Iterator<Item = Self>;
    /// The text content, excluding that of child elements.
    fn text(self) -> Cow<'a, str>;
    /// Like `text`, but line endings may not be normalized, which avoids copying megabytes of tile data.
    fn raw_text(self) -> Cow<'a, str>;
    /// The line number. Slow: use it only for messages.
    fn line(self) -> u32;

    fn children_named(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    fn child(self, name: &str) -> Option<Self> {
        self.children_named(name).last()
    }

    fn get_string(self, name: &str) -> String {
        self.attribute(name).unwrap_or_default().into_owned()
    }

    fn get_parsed<T: FromStr>(self, name: &str) -> Option<T> {
        self.attribute(name)?.trim().parse().ok()
    }

    fn get_keyword<T: FromStr + Default>(self, name: &str) -> T {
        self.get_parsed(name).unwrap_or_default()
    }

    fn get_real(self, name: &str) -> Option<f64> {
        parse_real(&self.attribute(name)?)
    }

    fn get_integer<T: TryFrom<i64>>(self, name: &str) -> Option<T> {
        Self::SYNTAX.parse_integer(&self.attribute(name)?)?.try_into().ok()
    }

    fn get_flag(self, name: &str) -> Option<bool> {
        Self::SYNTAX.parse_flag(&self.attribute(name)?)
    }

    /// The `gid` of an object or of a tile element.
    fn cell(self) -> Option<Cell> {
        Cell::from_signed(self.get_integer("gid")?)
    }

    /// The class of an object or tile, from either `class` or `type`.
    fn class(self) -> Option<String> {
        self.attribute("class")
            .filter(|class| !class.is_empty())
            .or_else(|| self.attribute("type"))
            .map(Cow::into_owned)
    }

    /// For messages: `layer "Ground"`.
    fn label(self) -> String {
        match self.attribute("name") {
            Some(name) => format!("{} {name:?}", self.name()),
            None => format!("the {}", self.name()),
        }
    }
}
