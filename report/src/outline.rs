//! What a report says about a run, and in which order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use framelab_model::{CaseReport, Counts, Note, Outcome, RunReport, Status, TestTotals, Verdict};

use crate::describe::{self, WIDTH};
use crate::words::{clip, count, number, some_of};

/// What a part of a report means for the commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    /// Unapproved news.
    News,
    /// It keeps the run from being complete.
    Doubt,
    Good,
    Known,
}

/// A run, arranged for reading. Its own text is printable.
#[derive(Debug, Clone)]
pub struct Outline<'a> {
    /// The answer, in a line.
    pub headline: String,
    pub tone: Tone,
    /// The build and the commit.
    pub about: String,
    /// News first. Cases that ran well and as before are in none.
    pub sections: Vec<Section<'a>>,
    /// Counts, test totals and notes.
    pub totals: Vec<String>,
}

/// Cases that mean the same for the commit.
#[derive(Debug, Clone)]
pub struct Section<'a> {
    pub title: &'static str,
    pub tone: Tone,
    /// The worst first.
    pub groups: Vec<Group<'a>>,
}

/// Like cases, the worst first. It is never empty.
#[derive(Debug, Clone)]
pub struct Group<'a> {
    pub title: String,
    pub cases: Vec<&'a CaseReport>,
}

impl Section<'_> {
    /// How many cases it holds.
    pub fn size(&self) -> usize {
        self.groups.iter().map(|group| group.cases.len()).sum()
    }
}

/// The sections, in their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heading {
    Broken,
    Changed,
    Flaky,
    Removed,
    NewFailure,
    Missing,
    InDoubt,
    Fixed,
    Approved,
    Quarantined,
    KnownFlake,
    KnownFailure,
    Costlier,
    OtherFrames,
}

impl Heading {
    fn of(case: &CaseReport) -> Option<Self> {
        Some(match case.verdict {
            _ if is_missing(case) => Self::Missing,
            _ if case.news && !case.is_unapproved_news() => Self::Approved,
            Verdict::Broken if case.news => Self::Broken,
            Verdict::Flaky if case.news => Self::Flaky,
            Verdict::Removed if case.news => Self::Removed,
            Verdict::New if case.news => Self::NewFailure,
            _ if case.news => Self::Changed,
            _ if case.comparison.quarantine.is_some() => Self::Quarantined,
            _ if !case.exact => Self::InDoubt,
            Verdict::Fixed => Self::Fixed,
            Verdict::Flaky => Self::KnownFlake,
            _ if case.outcome.is_worse_than(Outcome::Ok) => Self::KnownFailure,
            _ if !case.comparison.cost_notes.is_empty() => Self::Costlier,
            _ if !case.comparison.frame_changes.is_empty() => Self::OtherFrames,
            _ => return None,
        })
    }

    fn title(self) -> (&'static str, Tone) {
        match self {
            Self::Broken => ("Broken", Tone::News),
            Self::Changed => ("Changed", Tone::News),
            Self::Flaky => ("Newly flaky", Tone::News),
            Self::Removed => ("Removed", Tone::News),
            Self::NewFailure => ("New, and not ok", Tone::News),
            Self::Missing => ("Missing", Tone::Doubt),
            Self::InDoubt => ("In doubt", Tone::Doubt),
            Self::Fixed => ("Fixed", Tone::Good),
            Self::Approved => ("Approved", Tone::Good),
            Self::Quarantined => ("In quarantine", Tone::Known),
            Self::Costlier => ("Smaller rises in cost", Tone::Known),
            Self::KnownFlake => ("Flaky as before", Tone::Known),
            Self::KnownFailure => ("Failing as before", Tone::Known),
            Self::OtherFrames => ("Other frame changes", Tone::Known),
        }
    }

    fn group_of(self, case: &CaseReport) -> String {
        match self {
            Self::Missing if case.outcome == Outcome::DataMissing => {
                "the game's data is missing".to_owned()
            }
            Self::Missing => "no result".to_owned(),
            Self::Quarantined => case
                .comparison
                .quarantine
                .iter()
                .map(describe::quarantine)
                .collect(),
            Self::Costlier => case
                .comparison
                .cost_notes
                .iter()
                .take(1)
                .map(describe::cost_change)
                .collect(),
            Self::InDoubt => Note::NotExact.text().to_owned(),
            _ => describe::title(case),
        }
    }
}

/// Whether it was planned, and no engine ran it.
pub(crate) fn is_missing(case: &CaseReport) -> bool {
    case.verdict != Verdict::Removed && !case.outcome.ran()
}

impl<'a> Outline<'a> {
    pub fn of(report: &'a RunReport) -> Self {
        let mut parts: BTreeMap<Heading, HashMap<String, Vec<&CaseReport>>> = BTreeMap::new();
        for case in &report.cases {
            if let Some(heading) = Heading::of(case) {
                let groups = parts.entry(heading).or_default();
                groups.entry(heading.group_of(case)).or_default().push(case);
            }
        }
        let sections = parts.into_iter().map(|(heading, groups)| {
            let (title, tone) = heading.title();
            Section {
                title,
                tone,
                groups: worst_first(groups),
            }
        });
        Self {
            headline: headline(report),
            tone: match report.summary.status {
                Status::Quiet => Tone::Good,
                Status::News => Tone::News,
                Status::Incomplete => Tone::Doubt,
            },
            about: about(report),
            sections: sections.collect(),
            totals: totals(report),
        }
    }
}

fn worst_first(groups: HashMap<String, Vec<&CaseReport>>) -> Vec<Group<'_>> {
    // What a movie's own checks found says more than a warning does.
    let rank = |case: &CaseReport| {
        let own_checks = !case.mismatches.is_empty() || case.tests.is_some_and(|it| it.failed > 0);
        let outcome = (case.verdict != Verdict::Changed).then_some((case.outcome, own_checks));
        Reverse((outcome, case.severity))
    };
    let mut groups: Vec<_> = groups
        .into_iter()
        .map(|(title, cases)| Group { title, cases })
        .collect();
    for group in &mut groups {
        group.cases.sort_by_key(|case| rank(case));
    }
    groups.sort_by_cached_key(|it| (rank(it.cases[0]), Reverse(it.cases.len()), it.title.clone()));
    groups
}

fn headline(report: &RunReport) -> String {
    let summary = &report.summary;
    let counts = &summary.counts;
    let news = counts.undecided + counts.rejected;
    let planned = count(counts.planned, "case");
    let answer = match summary.status {
        Status::Incomplete => {
            let mut parts = vec!["incomplete".to_owned()];
            parts.extend((counts.planned == 0).then(|| "it has no cases".to_owned()));
            parts.extend(
                (counts.missing > 0)
                    .then(|| format!("{} of {planned} missing", number(counts.missing))),
            );
            parts.extend(
                (counts.in_doubt > 0).then(|| format!("{} in doubt", number(counts.in_doubt))),
            );
            parts.extend((news > 0).then(|| format!("news in {}", number(news))));
            let reason = counts
                .unplaced
                .iter()
                .map(|it| format!(": {}", crate::words::printable(it)));
            parts.join(", ") + &reason.collect::<String>()
        }
        Status::News => format!(
            "news in {} of {}",
            number(news),
            count(counts.planned + counts.of(Verdict::Removed), "case")
        ),
        Status::Quiet if counts.approved > 0 => format!("all news in {planned} is approved"),
        Status::Quiet if counts.of(Verdict::New) == counts.planned => {
            format!("{planned} recorded, with nothing to compare yet")
        }
        Status::Quiet => format!("nothing new in {planned}"),
    };
    match report.against {
        Some(old) => format!("Run {} against run {old}: {answer}", summary.run),
        None => format!("Run {}: {answer}", summary.run),
    }
}

fn about(report: &RunReport) -> String {
    let summary = &report.summary;
    let mut parts: Vec<_> = summary
        .label
        .iter()
        .map(|label| clip(label, WIDTH))
        .collect();
    parts.push(format!("build {}", summary.build.digest.short()));
    parts.extend(summary.counts.filtered.then(|| "filtered".to_owned()));
    if let Some(commit) = &summary.commit {
        let commit: String = commit.chars().take(10).collect();
        let subject = summary
            .subject
            .as_deref()
            .map(|it| format!(" ({})", clip(it, 72)));
        parts.push(format!(
            "commit {}{}",
            clip(&commit, 10),
            subject.unwrap_or_default()
        ));
    }
    parts.extend(
        summary
            .branch
            .iter()
            .map(|it| format!("branch {}", clip(it, WIDTH))),
    );
    if summary.series != framelab_model::Plan::DEFAULT_SERIES {
        parts.push(format!("series {}", clip(&summary.series, WIDTH)));
    }
    let mut baselines: Vec<_> = report
        .cases
        .iter()
        .filter_map(|case| case.baseline)
        .collect();
    baselines.sort_unstable_by_key(|&run| Reverse(run));
    baselines.dedup();
    if report.against.is_none() && !baselines.is_empty() {
        let noun = if baselines.len() == 1 { "run" } else { "runs" };
        parts.push(format!(
            "compared with {noun} {}",
            some_of(baselines.iter().map(ToString::to_string), 3)
        ));
    }
    parts.join(", ")
}

/// A run's verdicts, such as `2 changed, 47 same`.
pub(crate) fn verdicts(counts: &Counts) -> String {
    tally(
        counts
            .verdicts
            .iter()
            .map(|(verdict, n)| (verdict.as_str(), *n)),
    )
}

fn tally<'a>(counts: impl Iterator<Item = (&'a str, u64)>) -> String {
    let each = counts.map(|(word, n)| format!("{} {}", number(n), word.replace('_', " ")));
    each.collect::<Vec<_>>().join(", ")
}

fn totals(report: &RunReport) -> Vec<String> {
    let counts = &report.summary.counts;
    let mut lines = Vec::new();
    if counts.planned > 0 {
        lines.push(format!("Verdicts: {}", verdicts(counts)));
        lines.push(format!(
            "Outcomes: {}",
            tally(counts.outcomes.iter().map(|(it, n)| (it.as_str(), *n)))
        ));
    }
    lines.extend(describe::trimmed(counts).map(|note| {
        format!("Trimmed: {note}. They count among the verdicts and outcomes, and nowhere else")
    }));
    lines.extend(
        (counts.quarantined > 0)
            .then(|| format!("In quarantine: {}", count(counts.quarantined, "case"))),
    );
    lines.extend(
        counts
            .slowdown
            .iter()
            .map(|it| format!("Slower: {}", describe::slowdown(it))),
    );
    lines.extend((!counts.sandboxes.is_empty()).then(|| {
        format!(
            "Sandbox: {}",
            crate::printable(&counts.sandboxes.join("; "))
        )
    }));
    let present = || {
        report
            .cases
            .iter()
            .filter(|case| case.verdict != Verdict::Removed)
    };
    let tests = present()
        .filter_map(|case| case.tests)
        .reduce(|sum, more| TestTotals {
            passed: sum.passed.saturating_add(more.passed),
            failed: sum.failed.saturating_add(more.failed),
        });
    lines.extend(tests.map(|tests| format!("Unit tests: {}", describe::totals(tests))));
    if counts.approved + counts.rejected > 0 {
        let reviews = [
            ("approved", counts.approved),
            ("rejected", counts.rejected),
            ("undecided", counts.undecided),
        ];
        lines.push(format!(
            "Reviews: {}",
            tally(reviews.into_iter().filter(|(_, n)| *n > 0))
        ));
    }
    lines.extend(new_warnings(report));
    for note in Note::ALL {
        let noted = present().filter(|case| case.notes.contains(note)).count();
        lines.extend(
            (noted > 0).then(|| format!("Note on {}: {}", count(noted, "case"), note.text())),
        );
    }
    lines
}

/// Those of most cases first, each in the words of its first case.
fn new_warnings(report: &RunReport) -> Vec<String> {
    const MAX_LISTED: usize = 8;
    let mut alike: BTreeMap<String, (usize, &str)> = BTreeMap::new();
    for line in report
        .cases
        .iter()
        .flat_map(|case| &case.comparison.new_warnings)
    {
        alike
            .entry(line.replace(|it: char| it.is_ascii_digit(), ""))
            .or_insert((0, line))
            .0 += 1;
    }
    let mut alike: Vec<_> = alike.into_values().collect();
    alike.sort_by_key(|&(cases, _)| Reverse(cases));
    let line = |&(cases, line): &(usize, &str)| {
        format!(
            "New warning in {}: {}",
            count(cases, "case"),
            clip(line, WIDTH)
        )
    };
    let mut lines: Vec<_> = alike.iter().take(MAX_LISTED).map(line).collect();
    let more = alike.len() - lines.len();
    lines.extend((more > 0).then(|| format!("New warnings not listed: {}", number(more))));
    lines
}
