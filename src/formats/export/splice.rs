//! Edits a file's text in place.

use std::ops::Range;

/// Replaces ranges of `text`, which must not overlap.
pub fn apply_text_edits(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut copied_end) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in edits {
        result.extend([&text[copied_end..range.start.max(copied_end)], &replacement]);
        copied_end = range.end.max(copied_end);
    }
    result + &text[copied_end..]
}

/// Expands `span` to whole lines if the rest of those lines is whitespace.
pub fn expand_to_whole_lines(text: &str, span: Range<usize>) -> Range<usize> {
    let before = text[..span.start].trim_end_matches([' ', '\t']);
    let after = text[span.end..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n');
    match after {
        Some(after) if before.is_empty() || before.ends_with('\n') => before.len()..text.len() - after.len(),
        _ => span,
    }
}
