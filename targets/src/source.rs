//! The texts of a list's files, and places in them.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use miette::NamedSource;

use crate::mistake::{Mistake, MistakeKind, Place, nearest};

/// The largest target file, expected file or reference picture.
pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;

/// A longer excerpt, as from minified JSON, would hide the message.
const MAX_EXCERPT_BYTES: usize = 1000;

/// Bytes of the texts, as if they stood one after the other; none where the format's reader does not say.
pub(crate) type Span = Option<Range<usize>>;

/// Reads a whole file of at most [`MAX_FILE_BYTES`].
pub(crate) fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?.take(MAX_FILE_BYTES + 1);
    if file.read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(io::Error::other(format!("it is larger than {limit} MiB")));
    }
    Ok(bytes)
}

/// A target file and those that it includes. One target's keys may stand in several.
#[derive(Debug, Default)]
pub(crate) struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<Arc<Source>, Mistake> {
        // No file starts at 0, which is the place of values that were not written.
        let start = self.0.last().map_or(0, |it| it.start + it.text.len()) + 1;
        let source = Arc::new(Source::decode(path, bytes, start)?);
        self.0.push(source.clone());
        Ok(source)
    }

    /// The file that holds a place, or else the first.
    pub fn at(&self, place: usize) -> &Source {
        let after = self.0.partition_point(|it| it.start <= place);
        &self.0[after.saturating_sub(1)]
    }

    /// The file in which something was written, or else the one that starts at `otherwise`.
    pub fn of(&self, span: &Span, otherwise: usize) -> &Source {
        let start = span.as_ref().map(|span| span.start);
        self.at(start.filter(|&start| start > 0).unwrap_or(otherwise))
    }

    pub fn mistake(&self, span: Span, message: impl Into<String>) -> Mistake {
        self.of(&span, 0).mistake(span, message)
    }
}

#[derive(Debug)]
pub(crate) struct Source {
    /// The place of its first byte.
    pub start: usize,
    /// Where its paths start from.
    pub folder: PathBuf,
    /// Without a byte order mark.
    pub text: String,
    /// The same offsets, with nothing that could control a terminal.
    shown: Arc<NamedSource<String>>,
}

impl Source {
    /// Takes UTF-8, or UTF-16 with a byte order mark, which PowerShell writes.
    fn decode(path: &Path, bytes: &[u8], start: usize) -> Result<Self, Mistake> {
        let (encoding, mark) =
            encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
        let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
        let mut shown = String::with_capacity(text.len());
        for c in text.chars() {
            match c.is_control() && !matches!(c, '\n' | '\r' | '\t') {
                true => shown.push_str(&"?".repeat(c.len_utf8())),
                false => shown.push(c),
            }
        }
        let file = path::absolute(path).map_err(|error| {
            Mistake::new(
                MistakeKind::Invalid,
                &path.to_string_lossy(),
                error.to_string(),
            )
        })?;
        let source = Self {
            start,
            folder: file.parent().unwrap_or(&file).to_owned(),
            text: text.into_owned(),
            shown: Arc::new(NamedSource::new(path.to_string_lossy(), shown)),
        };
        if damaged {
            let span = source
                .text
                .find(char::REPLACEMENT_CHARACTER)
                .map(|at| at..at);
            let mistake = source.mistake(source.place(span), "this is not UTF-8 text");
            return Err(mistake.mend("save the file as UTF-8"));
        }
        Ok(source)
    }

    pub fn name(&self) -> &str {
        self.shown.name()
    }

    /// From bytes of its own text.
    pub fn place(&self, bytes: Option<Range<usize>>) -> Span {
        bytes.map(|it| it.start + self.start..it.end + self.start)
    }

    pub fn mistake(&self, span: Span, message: impl Into<String>) -> Mistake {
        let mistake = Mistake::new(MistakeKind::Invalid, self.name(), message);
        let Some(span) = span.filter(|it| it.start >= self.start) else {
            return mistake;
        };
        let span = span.start - self.start..span.end - self.start;
        let start = self.text.floor_char_boundary(span.start);
        let (before, after) = self.text.split_at(start);
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let line_end = start + after.find(['\r', '\n']).unwrap_or(after.len());
        let place = Place {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
        };
        let end = self
            .text
            .floor_char_boundary(span.end.clamp(start, line_end));
        let excerpt =
            (line_end - line_start <= MAX_EXCERPT_BYTES).then(|| (self.shown.clone(), start..end));
        mistake.at(place, excerpt)
    }

    /// Puts a message of serde's in the words of a settings file, with advice.
    pub fn refusal(&self, span: Span, message: &str) -> Mistake {
        for (theirs, ours) in [("unknown field `", "key"), ("unknown variant `", "value")] {
            let parts = message
                .strip_prefix(theirs)
                .and_then(|rest| rest.rsplit_once("`, expected "));
            let Some((word, known)) = parts else { continue };
            let known: Vec<_> = known.split('`').skip(1).step_by(2).collect();
            let mend = match nearest(word, known.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("the {ours}s here are: {}", known.join(", ")),
            };
            return self
                .mistake(span, format!("unknown {ours} `{word}`"))
                .mend(mend);
        }
        if let Some(key) = message.strip_prefix("missing field ") {
            let mistake = self.mistake(span, format!("the key {key} is missing"));
            return mistake.mend(format!("add {key}"));
        }
        let plain = message
            .replace("a sequence", "a list in [ ]")
            .replace(": sequence,", ": a list,")
            .replace(": map,", ": a table,")
            .replace("expected a map", "expected a table in { }")
            .replace("expected u8", "expected a whole number from 0 to 255")
            .replace("expected u32", "expected a whole number from 0")
            .replace("expected u64", "expected a whole number from 0")
            .replace("expected a nonzero u32", "expected a whole number from 1")
            .replace("expected f64", "expected a number");
        self.mistake(span, plain)
    }
}
