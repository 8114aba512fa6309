//! The terminal summary.

use framelab_model::RunReport;

use crate::describe;
use crate::next::{self, RunLocation};
use crate::outline::{Outline, Tone};
use crate::summary::{self, Item, OTHER_NAMES};
use crate::words::{count, some_of};

/// How a summary is printed.
#[derive(Debug, Clone, Copy, Default)]
pub struct Terminal<'a> {
    pub colour: bool,
    /// Gives the details of every case that has anything to report.
    pub all: bool,
    pub lab: RunLocation<'a>,
}

impl Terminal<'_> {
    /// A summary that leads with what is new, and stays short however large the run.
    pub fn summary(self, report: &RunReport) -> String {
        lay_out(report, self)
    }
}

/// The short summary of a run whose lab is not on this machine.
pub fn text(report: &RunReport, colour: bool) -> String {
    let (all, lab) = (false, RunLocation::Elsewhere);
    Terminal { colour, all, lab }.summary(report)
}

fn lay_out(report: &RunReport, Terminal { colour, all, lab }: Terminal) -> String {
    let paint = Colours(colour);
    let outline = Outline::of(report);
    let mut lines = vec![
        paint.tone(outline.tone, &outline.headline),
        paint.faint(&outline.about),
    ];
    let parts = summary::parts(&outline, report.cases.len(), all);
    for part in &parts {
        lines.extend([String::new(), paint.tone(part.tone, &part.heading)]);
        lines.extend(part.items.iter().flat_map(|it| item(it, paint)));
        lines.extend(part.rest.iter().map(|rest| format!("  {rest}")));
    }
    lines.push(String::new());
    lines.extend_from_slice(&outline.totals);
    let next = next::commands(report, lab);
    if !next.is_empty() {
        lines.push("\nNext:".to_owned());
    }
    let width = next
        .iter()
        .map(|(command, _)| command.chars().count())
        .max()
        .unwrap_or(0);
    for (command, purpose) in &next {
        lines.push(format!(
            "  {command:width$}  {}",
            paint.faint(&format!("# {purpose}"))
        ));
    }
    lines.join("\n") + "\n"
}

fn item(item: &Item, paint: Colours) -> Vec<String> {
    let size = (item.size > 1).then(|| format!(" ({})", count(item.size, "case")));
    let mut lines = vec![format!(
        "  * {}{}",
        paint.bold(item.title),
        size.unwrap_or_default()
    )];
    for (case, details) in &item.described {
        lines.push(format!(
            "    {}: {}",
            describe::name(case),
            describe::gist(case)
        ));
        lines.extend(details.iter().map(|line| format!("      {line}")));
    }
    if !item.others.is_empty() {
        let also = if item.described.is_empty() {
            ""
        } else {
            "also "
        };
        lines.push(format!(
            "    {also}{}",
            some_of(item.others.iter().cloned(), OTHER_NAMES)
        ));
    }
    lines
}

#[derive(Clone, Copy)]
struct Colours(bool);

impl Colours {
    fn with(self, code: &str, text: &str) -> String {
        match self.0 {
            true => format!("\x1b[{code}m{text}\x1b[0m"),
            false => text.to_owned(),
        }
    }

    fn bold(self, text: &str) -> String {
        self.with("1", text)
    }

    fn faint(self, text: &str) -> String {
        self.with("2", text)
    }

    fn tone(self, tone: Tone, text: &str) -> String {
        match tone {
            Tone::News => self.with("1;31", text),
            Tone::Doubt => self.with("1;33", text),
            Tone::Good => self.with("1;32", text),
            Tone::Known => self.bold(text),
        }
    }
}
