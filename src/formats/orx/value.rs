//! The value of a key, its serialization, and its conversion to and from a property.

use super::error::SerializeError;
use crate::model::{ObjectDelta, TypedValue, Value};

/// Orx stops parsing a file in which a key and its value exceed 16,384 bytes.
pub const MAX_STATEMENT_BYTES: usize = 16_000;
/// Orx ends a string at a NUL, and a block's CR reads back as LF.
pub const UNSTORABLE_CHARACTERS: [char; 2] = ['\0', '\r'];
const MAX_LIST_ITEMS: usize = 0xFFFF;
/// The custom type of a property whose text is Orx's own syntax.
pub const EXPRESSION_TYPE: &str = "OrxExpression";

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// Literal text.
    Text(String),
    /// Text that must remain a string although it parses as a number or a boolean.
    Quoted(String),
    /// A list, or one item that Orx evaluates: a random range or a command.
    Items(Vec<String>),
}

fn parse_scalar(text: &str) -> Option<Value> {
    let integer = text.parse().ok().filter(|number: &i64| number.to_string() == text).map(Value::Int);
    let parse_float = || {
        text.parse().ok().filter(|number: &f64| number.is_finite() && format!("{number:?}") == text).map(Value::Float)
    };
    integer.or_else(parse_float).or_else(|| text.parse().ok().map(Value::Bool))
}

/// Orx reads a leading `%%` as `%`, even in a block.
fn unescape_percent(text: &str) -> String {
    text.strip_prefix('%').filter(|rest| rest.starts_with('%')).unwrap_or(text).to_owned()
}

/// Orx evaluates a command when the key is read, even in a block.
fn is_command(text: &str) -> bool {
    text.starts_with('%') && !text.starts_with("%%")
}

fn quote_block(text: &str, line_ending: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\"").replace('\n', line_ending))
}

fn can_be_unquoted(text: &str) -> bool {
    text.trim() == text
        && !text.starts_with(['"', '@'])
        && !text.contains(|character: char| character == ';' || character.is_control())
}

impl Setting {
    pub fn from_text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn from_block(text: &str) -> Self {
        match parse_scalar(text) {
            Some(_) => Self::Quoted(text.into()),
            None if is_command(text) => Self::Items(vec![text.into()]),
            None => Self::Text(unescape_percent(text)),
        }
    }

    /// From a value without quotes.
    pub fn from_unquoted(text: &str) -> Self {
        if is_command(text) || text.contains(['#', '~']) {
            Self::Items(text.split('#').map(|item| item.trim_matches([' ', '\t']).to_owned()).collect())
        } else {
            Self::Text(unescape_percent(text))
        }
    }

    pub fn from_list(mut names: Vec<String>) -> Self {
        if names.len() > 1 { Self::Items(names) } else { Self::Text(names.pop().unwrap_or_default()) }
    }

    pub fn from_vector(x: f64, y: f64, z: f64) -> Self {
        let [x, y, z] = [x, y, z].map(|part| (part * 1e6).round() / 1e6 + 0.0);
        Self::Text(format!("({x}, {y}, {z})"))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) | Self::Quoted(text) = self { Some(text) } else { None }
    }

    pub fn items(&self) -> &[String] {
        match self {
            Self::Items(items) => items,
            Self::Text(text) if text.is_empty() => &[],
            Self::Text(text) | Self::Quoted(text) => std::slice::from_ref(text),
        }
    }

    pub fn into_items(self) -> Vec<String> {
        if let Self::Items(items) = self { items } else { self.items().to_vec() }
    }

    pub fn as_number(&self) -> Option<f64> {
        self.as_text()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Returns `((x, y), z)`.
    pub fn as_vector(&self) -> Option<(ObjectDelta, f64)> {
        let components_text = self.as_text()?.trim().strip_prefix(['(', '{'])?.strip_suffix([')', '}'])?;
        let parts: Option<Vec<f64>> =
            components_text.split(',').map(|part| Self::from_text(part).as_number()).collect();
        match parts?[..] {
            [x, y] => Some((ObjectDelta::new(x, y), 0.0)),
            [x, y, z] => Some((ObjectDelta::new(x, y), z)),
            _ => None,
        }
    }

    /// Converts to a string property.
    pub fn to_string_property(&self) -> TypedValue {
        let custom_type = if self.as_text().is_some() { "" } else { EXPRESSION_TYPE };
        TypedValue { value: Value::String(self.items().join(" # ")), custom_type: custom_type.into() }
    }

    /// Converts to a number or boolean property if the text parses as one, else to a string property.
    pub fn to_typed_property(&self) -> TypedValue {
        let scalar = if let Self::Text(text) = self { parse_scalar(text) } else { None };
        scalar.map_or_else(|| self.to_string_property(), TypedValue::from)
    }

    /// `None` for a type that Orx does not have.
    pub fn from_typed_property(typed_value: &TypedValue) -> Option<Self> {
        match &typed_value.value {
            Value::String(text) if typed_value.custom_type == EXPRESSION_TYPE && can_be_unquoted(text.trim()) => {
                Some(Self::from_unquoted(text.trim()))
            }
            Value::String(text) if typed_value.custom_type == EXPRESSION_TYPE && is_command(text) => {
                Some(Self::from_block(text))
            }
            Value::String(text) if parse_scalar(text).is_some() => Some(Self::Quoted(text.clone())),
            Value::String(text) => (!text.contains(UNSTORABLE_CHARACTERS)).then(|| Self::from_text(text)),
            Value::Int(number) => Some(Self::from_text(number)),
            Value::Float(number) => Some(Self::Text(format!("{number:?}"))),
            Value::Bool(flag) => Some(Self::from_text(flag)),
            _ => None,
        }
    }

    pub fn from_property(typed_value: &TypedValue) -> Option<Self> {
        Self::from_typed_property(typed_value)
            .map(|setting| if let Self::Quoted(text) = setting { Self::Text(text) } else { setting })
    }

    /// The text after `key =`. A long list continues in `key +=` lines.
    pub fn serialize(&self, key: &str, line_ending: &str) -> Result<String, SerializeError> {
        let statements = match self {
            Self::Text(text) if can_be_unquoted(text) && !text.contains(['#', '~']) && !text.starts_with('%') => {
                vec![text.clone()]
            }
            Self::Text(text) if text.starts_with('%') => vec![quote_block(&format!("%{text}"), line_ending)],
            Self::Text(text) | Self::Quoted(text) => vec![quote_block(text, line_ending)],
            Self::Items(items)
                if let [command] = &items[..]
                    && (!can_be_unquoted(command) || command.contains('#')) =>
            {
                vec![quote_block(command, line_ending)]
            }
            Self::Items(items) if items.len() > MAX_LIST_ITEMS => {
                return Err(SerializeError::TooManyItems {
                    key: key.to_owned(),
                    count: items.len(),
                    limit: MAX_LIST_ITEMS,
                });
            }
            Self::Items(items) => {
                let max_item_length = items.iter().map(String::len).max().unwrap_or(0);
                let lines = items
                    .chunks((MAX_STATEMENT_BYTES / 2 / (max_item_length + 3)).max(2))
                    .map(|items| items.join(" # "));
                // A single trailing `#` would continue the value on the next line.
                lines
                    .map(|line| line.trim().to_owned())
                    .map(|line| if line.ends_with('#') { line + "#" } else { line })
                    .collect()
            }
        };
        if statements.iter().any(|statement| key.len() + statement.len() > MAX_STATEMENT_BYTES + 300) {
            return Err(SerializeError::ValueTooLong { key: key.to_owned(), limit: MAX_STATEMENT_BYTES });
        }
        Ok(statements.join(&format!("{line_ending}{key} += ")))
    }
}
