//! A judged run, as `--json`, the API and every report show it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Build, CaseKey, Comparison, Decision, Digest, Ending, LineDifference, Mismatch, Outcome,
    ReferenceCheck, Review, RunId, RunKind, Slowdown, Suspects, TestTotals, Time, Verdict,
};

/// What a run means for the commit that it tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Nothing new, or all of it approved: exit code 0.
    Quiet,
    /// Unapproved news: exit code 1.
    News,
    /// Cases are missing or in doubt: exit code 3.
    Incomplete,
}

/// A run's cases, counted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Counts {
    /// Removed cases are not among them.
    pub planned: u64,
    /// Planned cases that no engine has run.
    pub missing: u64,
    /// Cases that look quiet, but whose judgement would need pixels that were dropped, or a
    /// baseline that was not found.
    pub in_doubt: u64,
    /// Why the run has no baseline, although the lab has earlier runs of its series.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unplaced: Option<String>,
    /// Whether a filter left out some of the list, so that the run does not speak for its commit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub filtered: bool,
    /// Cases without news whose results `gc` has dropped. They are counted, and not listed.
    pub trimmed: u64,
    /// Cases that were in quarantine.
    pub quarantined: u64,
    /// Only in the report of a whole run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowdown: Option<Slowdown>,
    /// The sandboxes in which its cases were played, in words. Only in the report of a whole run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sandboxes: Vec<String>,
    /// Only verdicts that occur.
    pub verdicts: BTreeMap<Verdict, u64>,
    /// Of the planned cases; only outcomes that occur.
    pub outcomes: BTreeMap<Outcome, u64>,
    /// News, by its review.
    pub undecided: u64,
    pub approved: u64,
    pub rejected: u64,
}

impl Counts {
    /// Counts the cases of a report.
    pub fn of_cases(cases: &[CaseReport]) -> Self {
        let mut counts = Self::default();
        for case in cases {
            counts.add_cases(case.verdict, case.outcome, !case.exact && !case.news, 1);
            counts.quarantined += u64::from(case.comparison.quarantine.is_some());
            if case.news {
                counts.add_news(case.decision(), 1);
            }
        }
        counts
    }

    pub fn add_cases(&mut self, verdict: Verdict, outcome: Outcome, in_doubt: bool, cases: u64) {
        *self.verdicts.entry(verdict).or_default() += cases;
        if verdict != Verdict::Removed {
            self.planned += cases;
            *self.outcomes.entry(outcome).or_default() += cases;
        }
        if verdict == Verdict::NotRun {
            self.missing += cases;
        }
        if in_doubt {
            self.in_doubt += cases;
        }
    }

    /// Puts the new cases in doubt, in a run that has no baseline for this reason.
    pub fn set_unplaced(&mut self, reason: String) {
        self.in_doubt += self.of(Verdict::New);
        self.unplaced = Some(reason);
    }

    pub fn add_news(&mut self, decision: Decision, cases: u64) {
        *match decision {
            Decision::Undecided => &mut self.undecided,
            Decision::Approved => &mut self.approved,
            Decision::Rejected => &mut self.rejected,
        } += cases;
    }

    pub fn of(&self, verdict: Verdict) -> u64 {
        self.verdicts.get(&verdict).copied().unwrap_or(0)
    }

    /// Whether every planned case has been run. A run of no cases proves nothing.
    pub fn is_complete(&self) -> bool {
        self.missing == 0 && self.planned > 0
    }

    pub fn status(&self) -> Status {
        if !self.is_complete() || self.in_doubt > 0 {
            Status::Incomplete
        } else if self.undecided + self.rejected > 0 {
            Status::News
        } else {
            Status::Quiet
        }
    }
}

/// A run without its cases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunSummary {
    pub run: RunId,
    /// Whether every planned case has a result.
    pub complete: bool,
    pub status: Status,
    pub counts: Counts,
    pub series: String,
    pub kind: RunKind,
    pub label: Option<String>,
    pub build: Build,
    pub commit: Option<String>,
    pub subject: Option<String>,
    pub branch: Option<String>,
    pub off_main: bool,
    pub repo_url: Option<String>,
    /// The page of the CI job that asked for it.
    pub url: Option<String>,
    pub shards: u32,
    pub started: Time,
    /// When its latest result came.
    pub updated: Time,
}

/// A run with its cases, in order of target and case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunReport {
    #[serde(flatten)]
    pub summary: RunSummary,
    /// The run that it was compared with, where that was chosen and not found by ancestry.
    pub against: Option<RunId>,
    pub cases: Vec<CaseReport>,
}

/// Something that a reader of a verdict should know.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    NotExact,
    DataDiffers,
    SettingsDiffer,
    KnownFlake,
    SlowUnderLoad,
    Reused,
}

impl Note {
    /// Every note. A note is stored as the bit of its place here, so new ones go last.
    pub const ALL: &[Self] = &[
        Self::NotExact,
        Self::DataDiffers,
        Self::SettingsDiffer,
        Self::KnownFlake,
        Self::SlowUnderLoad,
        Self::Reused,
    ];

    /// Some notes as they are stored.
    pub fn to_bits(notes: &[Self]) -> u32 {
        let places = Self::ALL
            .iter()
            .zip(0..)
            .filter(|(note, _)| notes.contains(note));
        places.map(|(_, place)| 1 << place).sum()
    }

    pub fn from_bits(bits: u32) -> Vec<Self> {
        let places = Self::ALL
            .iter()
            .zip(0..)
            .filter(|(_, place)| bits & 1 << place != 0);
        places.map(|(&note, _)| note).collect()
    }

    pub const fn text(self) -> &'static str {
        match self {
            Self::NotExact => {
                "not exact: it needs pixels that the lab does not hold; run the case again"
            }
            Self::DataDiffers => "the game's data differs from the baseline's",
            Self::SettingsDiffer => "the settings differ from the baseline's",
            Self::KnownFlake => "every variant is known from earlier flaky results",
            Self::SlowUnderLoad => "timed out beside other cases, and finished when run alone",
            Self::Reused => "not run: taken from a run with the same build, data and settings",
        }
    }
}

/// One case of a run, judged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CaseReport {
    pub target: String,
    /// As stored.
    pub case: String,
    /// Decoded for display. It may hold any character, control characters too.
    pub name: String,
    pub outcome: Outcome,
    pub verdict: Verdict,
    /// The nearest ancestor run that really ran it.
    pub baseline: Option<RunId>,
    pub baseline_outcome: Option<Outcome>,
    /// The run whose frames and replayed output it was compared with.
    pub frames_baseline: Option<RunId>,
    /// How many frames it drew.
    pub frames: u64,
    #[serde(flatten)]
    pub comparison: Comparison,
    pub log_errors: Vec<String>,
    /// Whether it needs a review.
    pub news: bool,
    /// False when the judgement would need pixels that were dropped.
    pub exact: bool,
    pub notes: Vec<Note>,
    /// What a review of it belongs to.
    pub change: Option<Digest>,
    /// A title that like changes share.
    pub group: Option<String>,
    /// Larger is worse. It orders changes and has no unit.
    pub severity: u32,
    /// For news, where both runs have a commit.
    pub suspects: Option<Suspects>,
    /// The decision in force.
    pub review: Option<Review>,
    pub attempts: u32,
    pub millis: u64,
    pub ended: Ending,
    pub detail: Option<String>,
    pub log_tail: Vec<String>,
    pub mismatches: Vec<Mismatch>,
    pub tests: Option<TestTotals>,
    /// Where the replayed lines first leave the expected file, which is `old`.
    pub unexpected: Option<LineDifference>,
    pub references: Vec<ReferenceCheck>,
    /// The masked log.
    pub log: Option<Digest>,
    /// The last picture that it drew.
    pub picture: Option<Digest>,
}

impl CaseReport {
    pub fn key(&self) -> CaseKey {
        CaseKey::new(&self.target, &self.case)
    }

    /// Sets the notes, and with them whether it is exact.
    pub fn set_notes(&mut self, notes: Vec<Note>) {
        self.exact = !notes.contains(&Note::NotExact);
        self.notes = notes;
    }

    /// Sets the comparison. What it does not say of the play itself is left as it was.
    pub fn set_comparison(&mut self, mut comparison: Comparison) {
        comparison.play = comparison.play.or(self.comparison.play.take());
        comparison.backtrace = comparison.backtrace.or(self.comparison.backtrace.take());
        comparison.cost = comparison.cost.or(self.comparison.cost.take());
        self.comparison = comparison;
    }

    pub fn decision(&self) -> Decision {
        self.review
            .as_ref()
            .map_or(Decision::Undecided, |review| review.decision)
    }

    /// Whether it makes its run fail.
    pub fn is_unapproved_news(&self) -> bool {
        self.news && self.decision() != Decision::Approved
    }
}
