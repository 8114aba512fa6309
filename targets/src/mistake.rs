//! Something wrong with a target file: what, where, and how to fix it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};
use serde::Serialize;

/// The kinds of [`Mistake`], as `targets check --json` names them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MistakeKind {
    /// The file cannot be read, or holds something that has no meaning.
    Invalid,
    DuplicateTarget,
    DuplicateCase,
    EmptyPattern,
    /// A target of upstream's list that names no movie.
    NoCases,
    MissingFolder,
    MissingMovie,
    /// An expected file or a reference picture.
    MissingFile,
    /// ScummVM would not find the game in its folder.
    MissingGame,
}

impl MistakeKind {
    /// Whether a run refuses to start. It goes on where its results will tell the truth anyway:
    /// a missing folder gives `data_missing`, and a missing movie is never `ok`.
    pub const fn stops_a_run(self) -> bool {
        matches!(
            self,
            Self::Invalid | Self::DuplicateTarget | Self::EmptyPattern | Self::MissingFile
        )
    }
}

/// A line and a column, both from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

/// Something wrong with a target file, or with the files that it names.
#[derive(Debug, Clone, Serialize)]
pub struct Mistake(Box<Details>);

#[derive(Debug, Clone, Serialize)]
struct Details {
    kind: MistakeKind,
    file: String,
    #[serde(flatten)]
    place: Option<Place>,
    target: Option<String>,
    message: String,
    mend: Option<String>,
    #[serde(skip)]
    excerpt: Option<Excerpt>,
}

pub(crate) type Excerpt = (Arc<NamedSource<String>>, Range<usize>);

impl Mistake {
    /// A mistake in a file as a whole.
    pub fn new(kind: MistakeKind, file: &str, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            file: file.to_owned(),
            place: None,
            target: None,
            message: message.into(),
            mend: None,
            excerpt: None,
        }))
    }

    /// Says what to do about it.
    pub fn mend(mut self, mend: impl Into<String>) -> Self {
        self.0.mend = Some(mend.into());
        self
    }

    pub(crate) fn at(mut self, place: Place, excerpt: Option<Excerpt>) -> Self {
        self.0.place = Some(place);
        self.0.excerpt = excerpt;
        self
    }

    /// Says which target it is about.
    pub fn in_target(mut self, target: &str) -> Self {
        self.0.target = Some(target.to_owned());
        self
    }

    pub(crate) fn of(mut self, kind: MistakeKind, target: &str) -> Self {
        self.0.kind = kind;
        self.in_target(target)
    }

    pub fn kind(&self) -> MistakeKind {
        self.0.kind
    }

    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// The id of the target that it is about.
    pub fn target(&self) -> Option<&str> {
        self.0.target.as_deref()
    }
}

/// Keeps a message from controlling the terminal.
fn write_text(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    text.chars().try_for_each(|c| match c.is_control() {
        true => write!(f, "{}", c.escape_debug()),
        false => write!(f, "{c}"),
    })
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_text(f, &self.0.file)?;
        if let Some(Place { line, column }) = self.0.place {
            write!(f, ":{line}:{column}")?;
        }
        if let Some(target) = &self.0.target {
            write!(f, ": target {target:?}")?;
        }
        f.write_str(": ")?;
        write_text(f, &self.0.message)
    }
}

impl std::error::Error for Mistake {}

impl Diagnostic for Mistake {
    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        let mend = self.0.mend.as_deref()?;
        Some(Box::new(fmt::from_fn(move |f| write_text(f, mend))))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&*self.0.excerpt.as_ref()?.0)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let (_, span) = self.0.excerpt.as_ref()?;
        let label = LabeledSpan::underline(span.clone());
        Some(Box::new(std::iter::once(label)))
    }
}

/// The known word that was most likely meant, if any is close.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness =
        |other: &str| strsim::normalized_damerau_levenshtein(&word, &other.to_lowercase());
    let scored = known.into_iter().map(|other| (likeness(other), other));
    scored
        .filter(|(score, _)| *score >= 0.6)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, other)| other)
}

/// Asks about the nearest known word, or else gives the usual advice.
pub(crate) fn did_you_mean<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    nearest(word, known).map_or_else(
        || otherwise.to_owned(),
        |it| format!("did you mean {it:?}?"),
    )
}
