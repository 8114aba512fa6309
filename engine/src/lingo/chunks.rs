//! Finding the chars, words, items and lines of a string.

use std::ops::Range;

use super::ast::ChunkKind;

/// A way of cutting text into chunks.
#[derive(Debug, Clone, Copy)]
pub struct Cutter {
    kind: ChunkKind,
    /// What stands between items or lines.
    delimiter: Option<char>,
}

impl Cutter {
    pub fn new(kind: ChunkKind, item_delimiter: char) -> Self {
        let delimiter = match kind {
            ChunkKind::Item => Some(item_delimiter),
            ChunkKind::Line => Some('\r'),
            ChunkKind::Char | ChunkKind::Word => None,
        };
        Self { kind, delimiter }
    }

    /// Words are parted by runs of blanks. Items and lines are parted by one character, and may be empty.
    fn spans(self, text: &str) -> Box<dyn Iterator<Item = Range<usize>> + '_> {
        if self.kind == ChunkKind::Char {
            return Box::new(
                text.char_indices()
                    .map(|(start, c)| start..start + c.len_utf8()),
            );
        }
        let parts = move |c: char| {
            self.delimiter
                .map_or(c.is_ascii_whitespace(), |delimiter| c == delimiter)
        };
        let gap = self.delimiter.map_or(1, char::len_utf8);
        let spans = text.split(parts).scan(0, move |start, piece| {
            let span = *start..*start + piece.len();
            *start = span.end + gap;
            Some(span)
        });
        Box::new(spans.filter(move |span| self.delimiter.is_some() || !span.is_empty()))
    }

    pub fn count(self, text: &str) -> usize {
        self.spans(text).count()
    }

    /// The bytes of chunks `first` to `last`, counted from 1; `None` if the first is not there.
    pub fn find(self, text: &str, first: i32, last: i32) -> Option<Range<usize>> {
        let mut spans = self.spans(text);
        let start = spans.nth(usize::try_from(first).ok()?.checked_sub(1)?)?;
        let more = usize::try_from(last.checked_sub(first)?).ok()?;
        Some(start.start..spans.take(more).last().map_or(start.end, |end| end.end))
    }

    /// What must be added to `text` so that chunk `first` would start at its end.
    pub fn padding(self, text: &str, first: i32) -> impl Iterator<Item = char> + use<> {
        let missing = (first.max(0) as usize).saturating_sub(self.count(text));
        self.delimiter.into_iter().cycle().take(missing)
    }

    /// A span with the delimiter or the blanks that go when it is deleted.
    pub fn with_separator(self, text: &str, span: Range<usize>) -> Range<usize> {
        let after = &text[span.end..];
        match self.delimiter {
            Some(delimiter) if !after.is_empty() => span.start..span.end + delimiter.len_utf8(),
            Some(delimiter) => span.start.saturating_sub(delimiter.len_utf8())..span.end,
            None if self.kind == ChunkKind::Word => {
                span.start..text.len() - after.trim_ascii_start().len()
            }
            None => span,
        }
    }
}
