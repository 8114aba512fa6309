//! A run as a notice: one line, a Discord message, a GitHub commit status or a comment. Sending them is the
//! server's work.

mod comment;
mod discord;
mod github;

use framelab_model::{Counts, RunSummary, Status, Verdict};

pub use comment::{note_comment, pending_comment, run_comment};
pub use discord::{DiscordMessage, discord_news};
pub use github::CommitStatus;

/// The verdicts that people are told of, the worst first.
const NOTIFIED: [Verdict; 5] = [
    Verdict::Broken,
    Verdict::Changed,
    Verdict::Flaky,
    Verdict::Removed,
    Verdict::Fixed,
];

/// A run's result, in one line that holds no text of any user's.
pub fn headline(summary: &RunSummary) -> String {
    let counts = &summary.counts;
    let cases = crate::count(counts.planned, "case");
    let mut parts = Vec::new();
    if !counts.is_complete() {
        parts.push(format!("incomplete: {} of {cases} missing", counts.missing));
    } else if counts.unplaced.is_some() {
        parts.push(format!("incomplete: no baseline was found for {cases}"));
    } else if counts.in_doubt > 0 {
        parts.push(format!(
            "incomplete: {} of {cases} in doubt",
            counts.in_doubt
        ));
    } else if summary.status == Status::Quiet && counts.approved == 0 {
        parts.push(format!("no news in {cases}"));
    }
    parts.extend(verdicts(counts, &NOTIFIED));
    parts.extend(verdicts(counts, &[Verdict::New]));
    let reviews = [
        (counts.undecided, "to review"),
        (counts.rejected, "rejected"),
        (counts.approved, "approved"),
        (counts.quarantined, "in quarantine"),
    ];
    let reviews = reviews.iter().filter(|(count, _)| *count > 0);
    parts.extend(reviews.map(|(count, word)| format!("{count} {word}")));
    parts.join(", ")
}

/// How much a worker moved, for people.
///
/// ```
/// use framelab_report::notice::byte_size;
/// assert_eq!([byte_size(999), byte_size(1_250_000)], ["999 B", "1.2 MB"]);
/// ```
pub fn byte_size(bytes: u64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|&(size, _)| bytes as f64 >= size) {
        Some((size, unit)) => format!("{:.1} {unit}", bytes as f64 / size),
        None => format!("{bytes} B"),
    }
}

fn verdicts(counts: &Counts, which: &[Verdict]) -> Vec<String> {
    let occurring = which.iter().filter(|&&verdict| counts.of(verdict) > 0);
    let said = occurring.map(|&verdict| format!("{} {verdict}", counts.of(verdict)));
    said.collect()
}

/// At most `limit` UTF-16 units, the strictest way in which a service may count characters.
fn shorten(text: &str, limit: usize) -> String {
    if length(text) <= limit {
        return text.to_owned();
    }
    let mut used = 1;
    let fitting = text.chars().take_while(|character| {
        used += character.len_utf16();
        used <= limit
    });
    fitting.chain(['…']).collect()
}

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}
