//! Tracks output that is already validated, so that the check before a save does not parse it again.

use std::{borrow::Cow, ops::Range};

/// A longer list is written and validated in parallel, in batches of this many items.
pub const BATCH_SIZE: usize = 1024;

/// Sorted byte ranges of the output text. Each has been parsed separately.
#[derive(Default)]
pub struct ValidatedRanges(Vec<Range<usize>>);

impl ValidatedRanges {
    /// Adds the range from `start` to the end of `text`. It merges with the last range if only whitespace separates
    /// them.
    pub fn add(&mut self, text: &str, start: usize) {
        let adjacent = self.0.pop_if(|last| text[last.end..start].trim_ascii().is_empty());
        self.0.push(adjacent.map_or(start, |last| last.start)..text.len());
    }

    pub fn truncate_at(&mut self, start: usize) {
        self.0.truncate(self.0.partition_point(|range| range.end <= start));
    }

    /// Returns `text` with each range replaced by `placeholder`, which must be valid in exactly the same contexts.
    pub fn replace_with_placeholder<'t>(&self, text: &'t str, placeholder: &str) -> Cow<'t, str> {
        let (mut output, mut copied_end) = (String::new(), 0);
        for range in &self.0 {
            output.extend([&text[copied_end..range.start], placeholder]);
            copied_end = range.end;
        }
        if copied_end == 0 { text.into() } else { (output + &text[copied_end..]).into() }
    }
}

#[cfg(test)]
mod tests {
    use super::ValidatedRanges;

    #[test]
    fn placeholder_replaces_only_validated_ranges() {
        let (mut text, mut validated) = (String::new(), ValidatedRanges::default());
        for (gap, element) in [("<map>", "<a/>"), ("\n ", "<b/>"), (" & ", "<c/>"), ("<!--", "<d/>")] {
            text.extend([gap, element]);
            validated.add(&text, text.len() - element.len());
        }
        assert_eq!(validated.replace_with_placeholder(&text, "#"), "<map># & #<!--#");
        validated.truncate_at(text.len() - 4);
        assert_eq!(validated.replace_with_placeholder(&text, "#"), "<map># & #<!--<d/>");
    }
}
