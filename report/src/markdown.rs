//! The summary as Markdown, for a pull request or a CI job's page.

use framelab_model::RunReport;

use crate::describe;
use crate::outline::Outline;
use crate::summary::{self, Item, OTHER_NAMES};
use crate::words::{count, some_of};

/// What the terminal summary says. Names and log lines stand in code spans and blocks, where no
/// renderer makes markup, a link or a mention of them.
pub fn markdown(report: &RunReport) -> String {
    let outline = Outline::of(report);
    let mut blocks = vec![format!("## {}", outline.headline), prose(&outline.about)];
    for part in summary::parts(&outline, report.cases.len(), false) {
        blocks.push(format!("### {}", part.heading));
        blocks.extend(part.items.iter().flat_map(item));
        blocks.extend(part.rest);
    }
    if !outline.totals.is_empty() {
        blocks.push("### Totals".to_owned());
        let totals: Vec<_> = outline
            .totals
            .iter()
            .map(|line| format!("- {line}"))
            .collect();
        blocks.push(totals.join("\n"));
    }
    blocks.join("\n\n") + "\n"
}

fn item(item: &Item) -> Vec<String> {
    let size = (item.size > 1).then(|| format!(" ({})", count(item.size, "case")));
    let mut blocks = vec![format!(
        "#### {}{}",
        prose(item.title),
        size.unwrap_or_default()
    )];
    for (case, details) in &item.described {
        blocks.push(format!(
            "{}: {}",
            code(&describe::name(case)),
            describe::gist(case)
        ));
        if !details.is_empty() {
            blocks.push(fenced(&details.join("\n")));
        }
    }
    if !item.others.is_empty() {
        let also = if item.described.is_empty() {
            ""
        } else {
            "Also "
        };
        let names = item.others.iter().map(|name| code(name));
        blocks.push(format!("{also}{}", some_of(names, OTHER_NAMES)));
    }
    blocks
}

/// More backticks than the text has in a row.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub(crate) fn fenced(text: &str) -> String {
    let fence = ticks(text, 3);
    format!("{fence}text\n{text}\n{fence}")
}

pub(crate) fn code(text: &str) -> String {
    let ticks = ticks(text, 1);
    let pad = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A sentence that may quote anything: all from its first word that could mean something to a
/// renderer up to its last such word is a code span.
pub(crate) fn prose(text: &str) -> String {
    let is_plain = |(at, word): &(usize, &&str)| {
        let core = word
            .trim_start_matches('(')
            .trim_end_matches([',', ';', ':', ')', '%']);
        let is_number = core
            .chars()
            .all(|c| c.is_ascii_digit() || matches!(c, '.' | ','));
        let is_word = core.chars().all(|c| c.is_alphanumeric() || c == '\'');
        let starts_list = *at == 0 && is_number && word.ends_with(['.', ')']);
        !core.is_empty() && (is_word || is_number) && !starts_list
    };
    let words: Vec<_> = text.split(' ').collect();
    let mut marked = words
        .iter()
        .enumerate()
        .filter(|it| !is_plain(it))
        .map(|(at, _)| at);
    let Some(first) = marked.next() else {
        return text.to_owned();
    };
    let last = marked.next_back().unwrap_or(first);
    let quoted = words[first..=last].join(" ");
    let span = if quoted.trim().is_empty() {
        String::new()
    } else {
        code(&quoted)
    };
    [&words[..first], &[span.as_str()], &words[last + 1..]]
        .concat()
        .join(" ")
}
