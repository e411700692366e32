//! Lua values and their serialization.

use std::{borrow::Cow, fmt::Write};

use crate::model::{Cell, CellGrid, CellPos, CellRect};

pub enum Lua {
    /// A number or a boolean.
    Literal(String),
    String(String),
    Table(Table),
    List(Vec<Lua>),
    /// The cells of a rectangle, one row per line.
    Rows(CellGrid, CellRect),
}

#[derive(Default)]
pub struct Table(Vec<(Cow<'static, str>, Lua)>);

macro_rules! from {
    ($variant:ident: $($from:ty),*) => {$(
        impl From<$from> for Lua {
            fn from(value: $from) -> Self {
                Self::$variant(value.to_string())
            }
        }
    )*};
}
from!(Literal: bool, u8, i32, u32, i64, u64, f64);
from!(String: &str, &String, String, Cow<'_, str>);

impl From<Table> for Lua {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

impl<T: Into<Self>> FromIterator<T> for Lua {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl Table {
    pub fn set(mut self, key: &'static str, value: impl Into<Lua>) -> Self {
        self.0.push((key.into(), value.into()));
        self
    }

    pub fn set_optional(self, key: &'static str, value: Option<impl Into<Lua>>) -> Self {
        value.into_iter().fold(self, |table, value| table.set(key, value))
    }

    pub fn apply_if(self, condition: bool, add: impl FnOnce(Self) -> Self) -> Self {
        if condition { add(self) } else { self }
    }

    /// For a user-defined key, which may not be a Lua identifier.
    pub fn set_quoted(mut self, key: &str, value: Lua) -> Self {
        self.0.push((format!("[{}]", quote_string(key)).into(), value));
        self
    }
}

fn quote_string(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            // Always three digits, so that a following digit is not parsed as part of the escape.
            _ if character.is_ascii_control() => _ = write!(out, "\\{:03}", u32::from(character)),
            _ => out.push(character),
        }
    }
    out + "\""
}

impl Lua {
    /// `new_line` is a line break and the indent of the line that the value starts on.
    pub fn print(&self, out: &mut String, new_line: &str) {
        match self {
            Self::Literal(literal) => out.push_str(literal),
            Self::String(text) => out.push_str(&quote_string(text)),
            Self::List(items) if !items.is_empty() && items.iter().all(|item| matches!(item, Self::Literal(_))) => {
                print_braced(out, " ", items, |out, item, _| item.print(out, new_line), " ");
            }
            Self::List(items) => print_block(out, new_line, items, |out, item, line| item.print(out, line)),
            Self::Table(table) => print_block(out, new_line, &table.0, |out, (key, value), line| {
                out.extend([key, " = "]);
                value.print(out, line);
            }),
            Self::Rows(grid, rect) => {
                print_block(out, new_line, rect.y_range().filter(|_| !rect.is_empty()), |out, y, _| {
                    let mut row = vec![Cell::EMPTY; rect.width() as usize];
                    grid.read_row(CellPos::new(rect.min.x, y), &mut row);
                    for (index, cell) in row.iter().enumerate() {
                        out.extend([if index == 0 { "" } else { ", " }, itoa::Buffer::new().format(cell.0)]);
                    }
                })
            }
        }
    }
}

fn print_block<T>(
    out: &mut String,
    line: &str,
    items: impl IntoIterator<Item = T>,
    print: impl Fn(&mut String, T, &str),
) {
    print_braced(out, &format!("{line}  "), items, print, line);
}

fn print_braced<T>(
    out: &mut String,
    item_prefix: &str,
    items: impl IntoIterator<Item = T>,
    print: impl Fn(&mut String, T, &str),
    closing_prefix: &str,
) {
    out.push('{');
    for item in items {
        out.push_str(item_prefix);
        print(out, item, item_prefix);
        out.push(',');
    }
    if out.ends_with(',') {
        out.pop();
        out.push_str(closing_prefix);
    }
    out.push('}');
}
