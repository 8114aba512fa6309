//! A mistake in a movie's source, with its place.

use std::fmt::{self, Display};
use std::ops::Range;

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};

/// A longer excerpt, as from a generated script, would bury the message.
const MAX_EXCERPT_BYTES: usize = 4000;

/// Why a folder does not compile. It displays as `FILE:LINE: what is wrong`; as a
/// [`Diagnostic`] it also shows that line.
#[derive(Debug, thiserror::Error)]
#[error("{}{message}", place.as_ref().map(ToString::to_string).unwrap_or_default())]
pub struct Mistake {
    message: String,
    help: Option<String>,
    place: Option<Box<Place>>,
}

#[derive(Debug)]
struct Place {
    file: NamedSource<String>,
    span: Range<usize>,
    line: usize,
}

impl Place {
    /// Whether the lines that it spans, and the one on each side, are short enough to read.
    fn is_worth_showing(&self) -> bool {
        let text = self.file.inner();
        let spanned = text[self.span.clone()].matches('\n').count();
        let lines = text.split('\n').skip(self.line.saturating_sub(2));
        lines.take(spanned + 3).map(str::len).sum::<usize>() <= MAX_EXCERPT_BYTES
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: ", self.file.name(), self.line)
    }
}

impl Mistake {
    pub(super) fn plain(message: impl Display) -> Self {
        Self {
            message: printable(&message.to_string()),
            help: None,
            place: None,
        }
    }

    pub(super) fn at(file: &str, text: &str, span: Range<usize>, message: impl Display) -> Self {
        let start = text.floor_char_boundary(span.start);
        let end = text.floor_char_boundary(span.end).max(start);
        let place = Place {
            file: NamedSource::new(printable(file), printable(text)),
            span: start..end,
            line: text[..start].matches('\n').count() + 1,
        };
        Self {
            place: Some(Box::new(place)),
            ..Self::plain(message)
        }
    }

    pub(super) fn help(self, help: impl Display) -> Self {
        Self {
            help: Some(printable(&help.to_string())),
            ..self
        }
    }
}

/// Keeps a source file's escape codes from the terminal, without moving any byte offset.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(std::iter::repeat_n('?', c.len_utf8()));
        } else {
            shown.push(c);
        }
    }
    shown
}

impl Diagnostic for Mistake {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        let place = self.place.as_ref()?;
        place.is_worth_showing().then_some(&place.file)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let span = self.place.as_ref()?.span.clone();
        Some(Box::new(std::iter::once(LabeledSpan::underline(span))))
    }
}
