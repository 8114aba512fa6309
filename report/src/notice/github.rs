//! A run as a GitHub commit status.

use framelab_model::{CommitNote, CommitState, Plan, RunSummary, Status};
use serde::Serialize;

use super::{headline, shorten};

const MAX_DESCRIPTION: usize = 140;

/// The body of `POST /repos/OWNER/REPO/statuses/COMMIT`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CommitStatus {
    state: &'static str,
    description: String,
    target_url: String,
    /// GitHub shows the latest status of each.
    context: String,
}

impl CommitStatus {
    /// `page` is the address of the run's review. While a run goes on, its status stays the same.
    pub fn new(summary: &RunSummary, has_ended: bool, page: &str) -> Self {
        let (state, description) = match summary.status {
            _ if !has_ended => ("pending", format!("run {} is under way", summary.run)),
            Status::Quiet => ("success", headline(summary)),
            Status::News => ("failure", headline(summary)),
            Status::Incomplete => ("error", headline(summary)),
        };
        Self::of(state, &description, page, &summary.series)
    }

    /// For a commit without a run. It links to the note's job, or else to `site`.
    pub fn of_note(note: &CommitNote, site: &str) -> Self {
        let state = match note.state {
            CommitState::Filtered => "success",
            CommitState::Failed => "failure",
            _ => "pending",
        };
        let page = note.url.as_deref().unwrap_or(site);
        Self::of(state, &note.reason, page, &note.series)
    }

    fn of(state: &'static str, description: &str, page: &str, series: &str) -> Self {
        // GitHub refuses a description with a character of four bytes.
        let description = description.replace(|c: char| c.len_utf8() > 3, "?");
        Self {
            state,
            description: shorten(&description, MAX_DESCRIPTION),
            target_url: page.to_owned(),
            context: match series {
                Plan::DEFAULT_SERIES => "framelab".to_owned(),
                series => format!("framelab/{series}"),
            },
        }
    }
}
