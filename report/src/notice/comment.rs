//! A pull request's comment, in GitHub's Markdown.

use framelab_model::{CaseReport, CommitNote, Plan, RunReport, RunSummary};

use super::{headline, shorten};
use crate::describe;
use crate::markdown::code;
use crate::outline::{Group, Outline, Tone};
use crate::words::{count, printable};

// With these, a comment stays far within GitHub's 65,536 characters.
const MAX_GROUPS: usize = 10;
const MAX_CASES: usize = 3;
const MAX_TEXT: usize = 200;
const MAX_LINK: usize = 1000;

/// The comment on a run that has ended. `page` is the address of its review, and `link` gives a case's.
pub fn run_comment(report: &RunReport, page: &str, link: impl Fn(&CaseReport) -> String) -> String {
    let summary = &report.summary;
    let mut lines = vec![
        heading(&summary.series, &headline(summary)),
        format!(
            "[Review run {}]({page}){}.",
            summary.run,
            of_commit(summary)
        ),
    ];
    let outline = Outline::of(report);
    let (mut room, mut left_out) = (MAX_GROUPS, 0);
    for section in outline.sections.iter().filter(|it| it.tone != Tone::Known) {
        let (shown, rest) = section.groups.split_at(room.min(section.groups.len()));
        room -= shown.len();
        left_out += rest.iter().map(|it| it.cases.len()).sum::<usize>();
        if !shown.is_empty() {
            lines.push(format!("**{}**", section.title));
            let items = shown.iter().map(|group| item(group, &link));
            lines.push(items.collect::<Vec<_>>().join("\n"));
        }
    }
    if left_out > 0 {
        lines.push(format!("[And {}]({page}).", count(left_out, "more case")));
    }
    lines.join("\n\n") + "\n"
}

/// The comment while a run is under way.
pub fn pending_comment(summary: &RunSummary, page: &str) -> String {
    let heading = heading(&summary.series, "running");
    format!(
        "{heading}\n\n[Run {}]({page}){} is under way.\n",
        summary.run,
        of_commit(summary)
    )
}

/// The comment on a commit that has no run.
pub fn note_comment(note: &CommitNote) -> String {
    let job = note.url.as_deref().filter(|it| is_plain_address(it));
    format!(
        "{}\n\nCommit {}: {}{}\n",
        heading(&note.series, "no run of the newest commit"),
        literal(note.commit.get(..12).unwrap_or(&note.commit)),
        literal(&note.reason),
        job.map(|url| format!(" ([job](<{url}>))"))
            .unwrap_or_default()
    )
}

fn is_plain_address(url: &str) -> bool {
    let is_plain = |it: u8| it.is_ascii_graphic() && !b"<>\\".contains(&it);
    (url.starts_with("https://") || url.starts_with("http://")) && url.bytes().all(is_plain)
}

fn heading(series: &str, state: &str) -> String {
    match series {
        Plan::DEFAULT_SERIES => format!("### framelab: {state}"),
        series => format!("### framelab, {}: {state}", literal(series)),
    }
}

fn of_commit(summary: &RunSummary) -> String {
    let commit = summary
        .commit
        .as_deref()
        .map(|it| it.get(..12).unwrap_or(it));
    commit
        .map(|it| format!(" of commit {}", literal(it)))
        .unwrap_or_default()
}

fn item(group: &Group<'_>, link: &impl Fn(&CaseReport) -> String) -> String {
    let case = |case: &&CaseReport| match (literal(&describe::name(case)), link(case)) {
        (name, link) if link.len() > MAX_LINK => name,
        (name, link) => format!("[{name}]({link})"),
    };
    let mut cases: Vec<_> = group.cases.iter().take(MAX_CASES).map(case).collect();
    if let more @ 1.. = group.cases.len() - cases.len() {
        cases.push(format!("and {more} more"));
    }
    format!("- {}: {}", literal(&group.title), cases.join(", "))
}

/// A code span, in which GitHub makes no mention, link or markup of anything.
fn literal(text: &str) -> String {
    match shorten(&printable(text), MAX_TEXT) {
        text if text.trim().is_empty() => "` `".to_owned(),
        text => code(&text),
    }
}
