//! A target as its file gives it, before any folder has been looked at.

use std::path::PathBuf;

use framelab_model::{Allowance, DataHome, Rect, Target, Threshold, TimeMask};

use crate::cases::Selector;
use crate::mistake::Mistake;
use crate::source::{Sources, Span};

/// A target as it was written.
#[derive(Debug, Clone)]
pub struct Declared {
    /// All but its cases.
    pub target: Target,
    /// The id, or in upstream's list the first part of it.
    pub name: String,
    /// Where its data should be on this machine; none if that comes with the build.
    pub folder: Option<PathBuf>,
    pub(crate) name_span: Span,
    /// Where the file that declares it starts.
    pub(crate) file: usize,
    /// Where `path` starts from.
    pub(crate) beside: PathBuf,
    /// Where a fleet finds its data, if that comes with the fleet's builds.
    pub(crate) in_build: Option<DataHome>,
    /// The folder as written.
    pub(crate) path: Written<String>,
    pub(crate) cases: Vec<Written<Selector>>,
    pub(crate) exclude: Vec<Written<Selector>>,
    /// Whether its debug flags were left to the lab.
    pub(crate) default_flags: bool,
    /// Whether a playthrough gets `fewframesonly`, `fast` and `screenshot` where they are among them.
    pub(crate) plays_with_flags: bool,
    /// Whether its time-out and its limit on frames were left to the lab.
    pub(crate) default_timeout: bool,
    pub(crate) default_frames: bool,
    /// The folder of scripts that make further playthroughs.
    pub(crate) scripts: Option<Written<String>>,
    /// The checks of every case.
    pub(crate) checks: Checks,
    /// In the order of the file; a later one wins.
    pub(crate) rules: Vec<(Written<Selector>, CaseRule)>,
}

impl Declared {
    /// At a place, or else in its file as a whole.
    pub(crate) fn mistake(&self, sources: &Sources, span: &Span, message: String) -> Mistake {
        sources.of(span, self.file).mistake(span.clone(), message)
    }
}

/// A value, with its place in the file.
#[derive(Debug, Clone)]
pub(crate) struct Written<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Written<T> {
    pub fn unplaced(value: T) -> Self {
        Self { value, span: None }
    }
}

impl<T> From<toml::Spanned<T>> for Written<T> {
    fn from(spanned: toml::Spanned<T>) -> Self {
        Self {
            span: Some(spanned.span()),
            value: spanned.into_inner(),
        }
    }
}

/// Settings for some of a target's cases.
#[derive(Debug, Clone)]
pub(crate) struct CaseRule {
    pub was: Vec<String>,
    pub args: Vec<String>,
    pub threshold: Adjustment,
    pub timeout_ms: Option<u64>,
    pub checks: Checks,
}

/// How a case is played, and files to compare it with. None leaves a setting as it was, and an empty one turns it off.
#[derive(Debug, Clone, Default)]
pub(crate) struct Checks {
    pub expected: Option<Written<Option<String>>>,
    pub references: Option<Written<Vec<ReferenceRule>>>,
    pub play: Option<Written<Option<PlayRule>>>,
}

#[derive(Debug, Clone)]
pub(crate) struct PlayRule {
    pub millis: u32,
    pub monkey: Option<u64>,
    pub input: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ReferenceRule {
    pub picture: String,
    pub frame: Option<String>,
    pub threshold: Adjustment,
}

/// What one level of settings changes in the threshold of the level above. Masks add up.
#[derive(Debug, Clone, Default)]
pub(crate) struct Adjustment {
    pub tolerance: Option<u8>,
    pub allowance: Option<Allowance>,
    pub masks: Vec<Rect>,
    pub time_masks: Vec<TimeMask>,
}

impl Adjustment {
    pub fn applied_to(&self, above: &Threshold) -> Threshold {
        Threshold {
            tolerance: self.tolerance.unwrap_or(above.tolerance),
            allowance: self.allowance.unwrap_or(above.allowance),
            masks: [&above.masks[..], &self.masks].concat(),
            time_masks: [&above.time_masks[..], &self.time_masks].concat(),
        }
    }
}
