//! Colors and their text representation in map files.

use std::{fmt, str::FromStr};

/// Straight (not premultiplied) sRGB with alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Color {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    pub a: u8,
}

impl Color {
    pub const BLACK: Self = Self::rgb(0, 0, 0);
    pub const WHITE: Self = Self::rgb(255, 255, 255);

    pub const fn rgb(r: u8, g: u8, b: u8) -> Self {
        Self { r, g, b, a: 255 }
    }

    #[must_use]
    pub const fn with_alpha(self, a: u8) -> Self {
        Self { a, ..self }
    }

    #[must_use]
    pub fn multiply(self, other: Self) -> Self {
        let multiply = |a: u8, b: u8| ((u32::from(a) * u32::from(b) + 127) / 255) as u8;
        Self {
            r: multiply(self.r, other.r),
            g: multiply(self.g, other.g),
            b: multiply(self.b, other.b),
            a: multiply(self.a, other.a),
        }
    }

    /// `#aarrggbb`, even when opaque.
    pub fn to_argb_hex(self) -> String {
        format!("#{:02x}{:02x}{:02x}{:02x}", self.a, self.r, self.g, self.b)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected a colour: #RRGGBB, #AARRGGBB or a name such as navy")]
pub struct ParseColorError;

/// Accepts what Qt does: `#RGB`, `#RRGGBB`, `#AARRGGBB`, `#RRRGGGBBB`, `#RRRRGGGGBBBB`, SVG's color names and
/// `transparent`. Case and spaces in a name are ignored.
impl FromStr for Color {
    type Err = ParseColorError;

    fn from_str(text: &str) -> Result<Self, ParseColorError> {
        text.trim().strip_prefix('#').map_or_else(|| Self::parse_name(text), Self::parse_hex).ok_or(ParseColorError)
    }
}

impl Color {
    fn parse_hex(digits: &str) -> Option<Self> {
        let number = u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
        let bit_count = match digits.len() {
            8 => {
                let [a, r, g, b] = (number as u32).to_be_bytes();
                return Some(Self { r, g, b, a });
            }
            length @ (3 | 6 | 9 | 12) => length / 3 * 4,
            _ => return None,
        };
        let maximum = (1 << bit_count) - 1;
        let channel = |index: usize| (((number >> (index * bit_count) & maximum) * 255 + maximum / 2) / maximum) as u8;
        Some(Self::rgb(channel(2), channel(1), channel(0)))
    }

    fn parse_name(text: &str) -> Option<Self> {
        let name: String = text.split_ascii_whitespace().collect();
        // `svgtypes` also parses CSS functions such as `rgb()`, which Qt rejects.
        let color: svgtypes::Color =
            name.parse().ok().filter(|_| name.bytes().all(|byte| byte.is_ascii_alphabetic()))?;
        Some(Self { r: color.red, g: color.green, b: color.blue, a: color.alpha })
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.a {
            255 => write!(f, "#{:02x}{:02x}{:02x}", self.r, self.g, self.b),
            _ => f.write_str(&self.to_argb_hex()),
        }
    }
}
