//! A run as one message for a Discord webhook.

use framelab_model::{CaseReport, Plan, RunReport, RunSummary, Status, Verdict};
use serde::Serialize;

use super::{NOTIFIED, headline, length, shorten, verdicts};

// Discord allows 256 characters in a title, 1,024 in a field and 6,000 in all. Six fields of this
// size, the title and the description stay within that.
const MAX_TITLE: usize = 200;
const MAX_FIELD: usize = 820;
const MAX_SUBJECT: usize = 200;
const MAX_NAME: usize = 80;
/// Kept free in a field for "and 10000 more".
const LAST_LINE: usize = 32;

const RED: u32 = 0xc0_39_2b;
const GREEN: u32 = 0x27_ae_60;
const GREY: u32 = 0x7f_8c_8d;

/// What there is to tell of a run that has ended, if anything. It stays the same through reviews,
/// so a run is told of again only when its verdicts change.
pub fn discord_news(summary: &RunSummary) -> Option<String> {
    let counts = &summary.counts;
    let is_news = summary.status != Status::Quiet || counts.of(Verdict::Fixed) > 0;
    is_news.then(|| {
        let verdicts = verdicts(counts, &NOTIFIED).join(", ");
        format!("{verdicts}; {} unknown", counts.missing + counts.in_doubt)
    })
}

/// The body of a call on a webhook.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct DiscordMessage {
    embeds: [Embed; 1],
    allowed_mentions: AllowedMentions,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
struct AllowedMentions {
    parse: [&'static str; 0],
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
struct Embed {
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    description: String,
    color: u32,
    fields: Vec<Field>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
struct Field {
    name: String,
    value: String,
}

impl DiscordMessage {
    /// `page` is the address of the run's review. Cases that do not fit are counted.
    pub fn new(report: &RunReport, page: &str) -> Self {
        let summary = &report.summary;
        let field = |verdict: Verdict| {
            let is_told = |case: &&CaseReport| {
                case.verdict == verdict && (verdict == Verdict::Fixed || case.is_unapproved_news())
            };
            let cases: Vec<_> = report.cases.iter().filter(is_told).collect();
            let name = match verdict {
                Verdict::New => "new and failing",
                other => other.as_str(),
            };
            (!cases.is_empty()).then(|| Field {
                name: format!("{name} ({})", cases.len()),
                value: list(&cases),
            })
        };
        let title = format!("Run {}: {}", summary.run, headline(summary));
        let (url, mut description) = (
            is_linkable(page).then(|| page.to_owned()),
            describe(summary),
        );
        if url.is_none() {
            description += &format!("\n{}", literal(page, MAX_SUBJECT));
        }
        Self {
            embeds: [Embed {
                title: shorten(&title, MAX_TITLE),
                url,
                description,
                color: match summary.status {
                    Status::Quiet => GREEN,
                    Status::News => RED,
                    Status::Incomplete => GREY,
                },
                fields: NOTIFIED
                    .into_iter()
                    .chain([Verdict::New])
                    .filter_map(field)
                    .collect(),
            }],
            allowed_mentions: AllowedMentions::default(),
        }
    }
}

/// Discord refuses the whole message if its link's host has no dot, as `localhost` has none.
fn is_linkable(page: &str) -> bool {
    let host = page.split('/').nth(2).unwrap_or_default();
    host.trim_end_matches('.').contains('.')
}

fn describe(summary: &RunSummary) -> String {
    let mut text = match &summary.commit {
        Some(commit) => literal(commit.get(..12).unwrap_or(commit), MAX_NAME),
        None => format!("build `{}`", summary.build.digest.short()),
    };
    if let Some(branch) = &summary.branch {
        text += &format!(" on {}", literal(branch, MAX_NAME));
    }
    if summary.series != Plan::DEFAULT_SERIES {
        text += &format!(" in {}", literal(&summary.series, MAX_NAME));
    }
    if let Some(subject) = summary.subject.as_ref().or(summary.label.as_ref()) {
        text += &format!("\n{}", literal(subject, MAX_SUBJECT));
    }
    text
}

fn list(cases: &[&CaseReport]) -> String {
    let mut text = String::new();
    for (index, case) in cases.iter().enumerate() {
        let (name, target) = (
            literal(&case.name, MAX_NAME),
            literal(&case.target, MAX_NAME),
        );
        let line = format!("{name} of {target}\n");
        if length(&text) + length(&line) > MAX_FIELD - LAST_LINE {
            return format!("{text}and {} more", cases.len() - index);
        }
        text += &line;
    }
    text.trim_end().to_owned()
}

/// A code span, in which Discord makes no mention, link or emphasis of anything. It has no escape
/// for a backtick, so that is replaced by its look-alike.
fn literal(text: &str, limit: usize) -> String {
    match crate::printable(text).replace('`', "\u{2cb}") {
        text if text.is_empty() => "` `".to_owned(),
        text => format!("`{}`", shorten(&text, limit)),
    }
}
