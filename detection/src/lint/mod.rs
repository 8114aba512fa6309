//! Defects of detection entries, each with its mend.

mod context;
mod rules;

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use self::context::Context;
pub(crate) use self::rules::{has_only_common_names, is_common_name, is_zero_tail};
use crate::{Entry, InvalidEntry};

/// A kind of defect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    /// The hash is not 32 lower-case hex digits.
    BadMd5,
    /// The name is not in punycode as the detector spells it.
    UnencodedName,
    /// The name is encoded more than once.
    OverEncodedName,
    /// One hash stands for the head of one large file and the tail of another.
    HeadAndTail,
    /// Another entry has the same files, hashes and sizes.
    Duplicate,
    /// The tail is all zeros.
    ZeroTail,
    /// Every name is one that many games use.
    CommonNames,
    /// A bare `t:` in a Mac entry hashes the container.
    MacContainer,
    /// A file has no size.
    NoSize,
    /// An `.exe` is hashed by its head.
    ExeHead,
    /// Every hash is shared by five games or more.
    SharedHashes,
    /// An encoded name is not in Unicode's composed form.
    NotNfc,
    /// The game has no title.
    NoTitle,
}

impl Rule {
    /// Every rule.
    pub const ALL: [Self; 13] = [
        Self::BadMd5,
        Self::UnencodedName,
        Self::OverEncodedName,
        Self::HeadAndTail,
        Self::Duplicate,
        Self::ZeroTail,
        Self::CommonNames,
        Self::MacContainer,
        Self::NoSize,
        Self::ExeHead,
        Self::SharedHashes,
        Self::NotNfc,
        Self::NoTitle,
    ];

    /// Its name in output and on the command line.
    pub fn code(self) -> &'static str {
        match self {
            Self::BadMd5 => "bad-md5",
            Self::UnencodedName => "unencoded-name",
            Self::OverEncodedName => "over-encoded-name",
            Self::HeadAndTail => "head-and-tail",
            Self::Duplicate => "duplicate",
            Self::ZeroTail => "zero-tail",
            Self::CommonNames => "common-names",
            Self::MacContainer => "mac-container",
            Self::NoSize => "no-size",
            Self::ExeHead => "exe-head",
            Self::SharedHashes => "shared-hashes",
            Self::NotNfc => "not-nfc",
            Self::NoTitle => "no-title",
        }
    }

    /// How much it matters.
    pub fn severity(self) -> Severity {
        match self {
            Self::BadMd5 | Self::UnencodedName | Self::OverEncodedName => Severity::Error,
            _ => Severity::Warning,
        }
    }
}

/// How much a defect matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = LintSeverity)]
pub enum Severity {
    /// The entry may match the wrong game, or miss the right one.
    Warning,
    /// The entry can never match.
    Error,
}

/// One defect of one entry.
#[derive(Debug, Clone)]
pub struct Finding {
    /// The kind of defect.
    pub rule: Rule,
    /// The entry's place in the slice that was given.
    pub entry: usize,
    /// The place of the file at fault in the entry, if it is one file's fault.
    pub file: Option<usize>,
    /// The hash or name at fault; else the game's id.
    pub subject: String,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub mend: String,
    /// Another entry that has a part in it.
    pub other: Option<usize>,
}

/// Every defect, in the order of the entries.
pub fn lint(entries: &[Entry]) -> Vec<Finding> {
    let context = Context::new(entries.iter().collect());
    let of_entry = |index| rules::apply(&context, index);
    (0..entries.len()).flat_map(of_entry).collect()
}

/// The defects of `entries` that `base` did not have. Moving or retitling an entry adds none.
pub fn added(base: &[Entry], entries: &[Entry]) -> Vec<Finding> {
    let fingerprint = |entries: &[Entry], finding: &Finding| {
        let entry = &entries[finding.entry];
        let files = match finding.file {
            Some(file) => vec![entry.files[file].identity()],
            None => entry.identity(),
        };
        // Which of two duplicates is blamed depends on their order.
        let game = (finding.rule != Rule::Duplicate).then_some(&entry.game_id);
        (finding.rule, format!("{game:?} {files:?}"))
    };
    let mut old: HashMap<_, usize> = HashMap::new();
    for finding in lint(base) {
        *old.entry(fingerprint(base, &finding)).or_default() += 1;
    }
    let mut findings = lint(entries);
    findings.retain(
        |finding| match old.get_mut(&fingerprint(entries, finding)) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        },
    );
    findings
}

/// The defects that `entry` would have if it came after `others`.
pub fn among<'a>(entry: &'a Entry, others: impl IntoIterator<Item = &'a Entry>) -> Vec<Finding> {
    let entries: Vec<_> = others.into_iter().chain([entry]).collect();
    let last = entries.len() - 1;
    rules::apply(&Context::new(entries), last)
}

/// Refuses an entry that is out of shape or could never match.
pub fn check(entry: &Entry) -> Result<(), InvalidEntry> {
    entry.check_shape()?;
    let mut findings = among(entry, []).into_iter();
    match findings.find(|finding| finding.rule.severity() == Severity::Error) {
        Some(Finding { message, mend, .. }) => Err(InvalidEntry(format!("{message}; {mend}"))),
        None => Ok(()),
    }
}
