//! Parses the cell numbers in CSV layer data.

use std::ops::Range;

use crate::model::Cell;

/// Iterator over the values in comma-separated text. A trailing comma is allowed.
pub struct CsvCells<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> CsvCells<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parser = Self { text, offset: 0 };
        parser.skip_whitespace();
        parser
    }

    #[inline]
    fn skip_whitespace(&mut self) {
        while self.text.as_bytes().get(self.offset).is_some_and(u8::is_ascii_whitespace) {
            self.offset += 1;
        }
    }

    #[cold]
    fn parse_nonstandard_value(&mut self, start: usize) -> Option<Cell> {
        let rest = &self.text[start..];
        self.offset = start + rest.find(|next: char| next == ',' || next.is_ascii_whitespace()).unwrap_or(rest.len());
        let number: f64 = self.text[start..self.offset].trim_matches('"').parse().ok()?;
        Cell::from_signed(number as i64).filter(|_| number.fract() == 0.0)
    }
}

impl Iterator for CsvCells<'_> {
    /// The value's byte range, and its cell or `None` if it is not a valid cell.
    type Item = (Range<usize>, Option<Cell>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (bytes, start) = (self.text.as_bytes(), self.offset);
        if start >= bytes.len() {
            return None;
        }
        let mut number = 0u64;
        while let Some(digit) = bytes.get(self.offset).map(|byte| byte.wrapping_sub(b'0')).filter(|digit| *digit < 10) {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            self.offset += 1;
        }
        let is_terminated = bytes.get(self.offset).is_none_or(|next| *next == b',' || next.is_ascii_whitespace());
        let cell = if is_terminated && self.offset - start <= 10 {
            u32::try_from(number).ok().map(Cell)
        } else {
            self.parse_nonstandard_value(start)
        };
        let end = self.offset;
        self.skip_whitespace();
        if bytes.get(self.offset) == Some(&b',') {
            self.offset += 1;
            self.skip_whitespace();
        }
        Some((start..end, cell))
    }
}
