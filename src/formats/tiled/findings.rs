//! Groups the parts of a source text that the model does not represent.

use indexmap::IndexMap;

/// A description names at most this many lines.
const MAX_LINE_COUNT: usize = 5;
const MAX_EXCERPT_LENGTH: usize = 40;

/// Byte offsets by description.
#[derive(Default)]
pub struct Findings(IndexMap<String, Vec<usize>>);

/// The start of `text`, quoted.
pub fn quote_excerpt(text: &str) -> String {
    let excerpt: String = text.trim().chars().take(MAX_EXCERPT_LENGTH).collect();
    format!("{:?}", if excerpt.len() < text.trim().len() { excerpt + "..." } else { excerpt })
}

impl Findings {
    pub fn add(&mut self, offset: usize, description: impl Into<String>) {
        self.0.entry(description.into()).or_default().push(offset);
    }

    /// One message for each description, in file order: `element <lighting> in <map> (lines 4, 9)`.
    pub fn into_messages(mut self, text: &str) -> Vec<String> {
        if self.0.is_empty() {
            return Vec::new();
        }
        self.0.values_mut().for_each(|offsets| offsets.sort_unstable());
        self.0.sort_by_cached_key(|_, offsets| offsets.first().copied());
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let format_message = |(description, offsets): (String, Vec<usize>)| {
            let mut lines: Vec<_> =
                offsets.iter().map(|offset| line_ends.partition_point(|end| end < offset) + 1).collect();
            lines.dedup();
            let listed_lines: Vec<_> = lines.iter().take(MAX_LINE_COUNT).map(usize::to_string).collect();
            let noun = if lines.len() == 1 { "line" } else { "lines" };
            match lines.len() - listed_lines.len() {
                0 => format!("{description} ({noun} {})", listed_lines.join(", ")),
                omitted_count => format!("{description} ({noun} {} and {omitted_count} more)", listed_lines.join(", ")),
            }
        };
        self.0.into_iter().map(format_message).collect()
    }
}
