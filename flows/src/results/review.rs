//! Decisions on a run's changes.

use framelab_history::Lab;
use framelab_model::{CaseReport, Decision, RunId};

use super::choice::choose;
use crate::{Refusal, Result};

/// Which of a run's changes someone decides on, and why.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReviewRequest {
    /// Targets by name or pattern. Without any, all.
    pub targets: Vec<String>,
    /// Cases by name or pattern. Only one that is named here can go from rejected to approved.
    pub cases: Vec<String>,
    /// Who decides.
    pub by: String,
    /// Why.
    pub note: String,
}

/// What a review did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reviewed {
    /// The cases whose decision it altered, as they were before.
    pub decided: Vec<CaseReport>,
    /// How many rejections an approval left standing.
    pub left_rejected: usize,
}

impl ReviewRequest {
    /// Records the decision.
    pub fn decide(&self, lab: &Lab, run: RunId, decision: Decision) -> Result<Reviewed> {
        let report = lab.report(run)?;
        let mut news = choose(&report, &self.targets, &self.cases)?;
        news.retain(|case| case.news);
        if news.is_empty() && !self.cases.is_empty() {
            return Err(Refusal::NothingToReview { run }.into());
        }
        // Approving a whole run must not overturn, unseen, someone's rejection of a case in it.
        let may_overturn = !self.cases.is_empty() || decision != Decision::Approved;
        let (chosen, kept): (Vec<_>, Vec<_>) = news
            .into_iter()
            .filter(|case| case.decision() != decision)
            .partition(|case| may_overturn || case.decision() == Decision::Undecided);
        let changes: Vec<_> = chosen.iter().filter_map(|case| case.change).collect();
        lab.review(&changes, decision, &self.by, &self.note)?;
        Ok(Reviewed {
            decided: chosen.into_iter().cloned().collect(),
            left_rejected: kept.len(),
        })
    }
}
