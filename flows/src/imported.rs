//! An import from ImageDiff, in words.

use framelab_history::import::{Finding, FindingKind, ImportReport, ImportedRun};
use framelab_report::count;

/// A build that has become a run.
pub fn run(run: &ImportedRun) -> String {
    let cases = count(run.cases, "movie");
    format!(
        "build {} is run {}: {cases}, {} changed",
        run.build, run.run, run.changed
    )
}

/// A file or a folder that was left out.
pub fn finding(found: &Finding) -> String {
    format!("{}: {}: {}", word(found.kind), found.path, found.reason)
}

const fn word(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Stray => "stray",
        FindingKind::Corrupt => "corrupt",
        FindingKind::Skipped => "skipped",
    }
}

/// What was imported, and what was left out.
pub fn summary(report: &ImportReport) -> String {
    let total = |of: fn(&ImportedRun) -> u64| report.runs.iter().map(of).sum::<u64>();
    let mut text = match report.runs.len() {
        0 => "Nothing new to import.\n".to_owned(),
        runs => format!(
            "Imported {}: {} read, {} carried forward.\n\
             Every outcome is unknown: the tree cannot tell an unchanged frame from one that was never drawn.\n",
            count(runs as u64, "build"),
            count(total(|run| run.written), "frame"),
            total(|run| run.carried),
        ),
    };
    if report.known > 0 {
        text += &format!(
            "The lab had {} already.\n",
            count(report.known, "build folder")
        );
    }
    let left_out: Vec<String> = [
        FindingKind::Stray,
        FindingKind::Corrupt,
        FindingKind::Skipped,
    ]
    .into_iter()
    .map(|kind| {
        (
            report
                .findings
                .iter()
                .filter(|finding| finding.kind == kind)
                .count(),
            word(kind),
        )
    })
    .filter(|(found, _)| *found > 0)
    .map(|(found, word)| format!("{found} {word}"))
    .collect();
    if !left_out.is_empty() {
        text += &format!("Left out: {}.\n", left_out.join(", "));
    }
    text
}
