//! Decodes and encodes text in a file's original encoding.

use std::{borrow::Cow, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{Cause, FileError};

pub struct SourceText {
    pub text: String,
    encoding: &'static Encoding,
    has_bom: bool,
}

/// The 1-based number of the line that contains byte `offset`.
pub fn line_at(text: &str, offset: usize) -> u32 {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() as u32
}

/// The offset of the first marker of a version control conflict.
fn find_merge_conflict(text: &str) -> Option<usize> {
    let find_line = |start: usize, marker: &str| {
        let offsets = memchr::memmem::find_iter(&text.as_bytes()[start..], marker).map(|offset| start + offset);
        { offsets }.find(|offset| *offset == 0 || text.as_bytes()[offset - 1] == b'\n')
    };
    find_line(0, "<<<<<<<")
        .filter(|start| find_line(*start, "=======").and_then(|offset| find_line(offset, ">>>>>>>")).is_some())
}

impl SourceText {
    /// Decodes with the encoding of the byte order mark, else `declared`, else UTF-8.
    pub fn decode(bytes: Vec<u8>, declared: Option<&'static Encoding>, path: &Path) -> Result<Self, FileError> {
        let (encoding, bom_length) = Encoding::for_bom(&bytes).unwrap_or((declared.unwrap_or(UTF_8), 0));
        let (text, malformed) = encoding.decode_without_bom_handling(&bytes[bom_length..]);
        if malformed {
            let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
            let detail = "it contains bytes from another encoding, or is not a text file".into();
            return Err(FileError::at_line(path, line, Cause::Syntax { language: encoding.name(), detail }));
        }
        if let Some(offset) = find_merge_conflict(&text) {
            let reason = "it has the conflict markers of an unfinished merge (<<<<<<<, =======, >>>>>>>)";
            return Err(FileError::at_line(path, line_at(&text, offset), Cause::Invalid(reason.into())));
        }
        let text = match text {
            // The bytes are already valid UTF-8 and may be many megabytes, so avoid a copy.
            Cow::Borrowed(_) if bom_length == 0 => String::from_utf8(bytes).unwrap_or_default(),
            text => text.into_owned(),
        };
        Ok(Self { text, encoding, has_bom: bom_length > 0 })
    }

    /// Whether the encoding can represent every character without escapes.
    pub fn is_unicode(&self) -> bool {
        self.encoding.output_encoding() == UTF_8
    }

    pub fn line_ending(&self) -> &'static str {
        match self.text.find('\n') {
            Some(end) if self.text[..end].ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }

    /// `text` in this file's encoding.
    pub fn encode(&self, mut text: String) -> Vec<u8> {
        if self.has_bom {
            text.insert(0, '\u{FEFF}');
        }
        match self.encoding {
            encoding if encoding == UTF_8 => text.into_bytes(),
            encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding => encoding.encode(&text).0.into_owned(),
        }
    }
}
