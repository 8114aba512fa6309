//! The commands to type after reading a summary.

use std::path::Path;

use framelab_model::{Outcome, RunReport};

use crate::words::printable;

/// The lab that commands use when none is named.
const USUAL_LAB: &str = ".framelab";

/// Where a run is kept. A command that left this out would act on another lab's run of the same
/// number.
#[derive(Debug, Clone, Copy)]
pub enum RunLocation<'a> {
    /// Best relative to the current folder.
    Folder(&'a Path),
    /// On a server, which the commands for a lab do not reach.
    Elsewhere,
}

impl Default for RunLocation<'_> {
    fn default() -> Self {
        Self::Folder(Path::new(USUAL_LAB))
    }
}

/// Each with what it does.
pub(crate) fn commands(report: &RunReport, lab: RunLocation) -> Vec<(String, &'static str)> {
    let (run, counts) = (report.summary.run, &report.summary.counts);
    let has_news = counts.undecided + counts.rejected > 0;
    let mut next = Vec::new();
    if counts.outcomes.contains_key(&Outcome::DataMissing) {
        next.push((
            "framelab targets check".to_owned(),
            "say which folders are missing",
        ));
    }
    let flag = match lab {
        RunLocation::Folder(dir) if dir.ends_with(USUAL_LAB) && is_here(dir) => String::new(),
        RunLocation::Folder(dir) => format!(" --lab {}", shell_word(&dir.to_string_lossy())),
        RunLocation::Elsewhere => return next,
    };
    let mut suggest =
        |command: String, purpose| next.push((format!("framelab {command}{flag}"), purpose));
    if counts.missing > 0 && report.against.is_none() {
        suggest(format!("run --resume {run}"), "run the missing cases");
    }
    match report.against {
        _ if !has_news => {}
        Some(old) => suggest(
            format!("compare {old} {run} --html report"),
            "see the pictures",
        ),
        None => {
            suggest("serve".to_owned(), "review the news in a browser");
            suggest(
                format!("report {run} --html report"),
                "or write it as a static page",
            );
            suggest(format!("approve {run}"), "accept all of it");
        }
    }
    next
}

fn is_here(dir: &Path) -> bool {
    dir.parent()
        .is_some_and(|above| above == Path::new("") || above == Path::new("."))
}

fn shell_word(text: &str) -> String {
    match text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    {
        true => text.to_owned(),
        false => format!("'{}'", printable(text).replace('\'', r"'\''")),
    }
}
