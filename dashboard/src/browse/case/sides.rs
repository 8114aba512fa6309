//! The two plays that a case's page shows.

use std::sync::Arc;

use framelab_history::{Lab, StoredAttempt};
use framelab_model::{CaseKey, CaseReport, Comparison, Output, RunId};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::strip::{self, Step};
use crate::browse::trimmed;
use crate::web::Problem;

/// What a case is held against, if not its baseline.
#[derive(Clone, Copy, Default, Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Versus {
    /// A run to take as the case's baseline.
    #[param(value_type = Option<u32>)]
    pub against: Option<RunId>,
    /// Gives this attempt, against the first that disagrees with it.
    pub attempt: Option<u32>,
}

/// A judged case with the two outputs that were compared.
pub(crate) struct Sides {
    pub run: RunId,
    pub report: CaseReport,
    pub attempts: Vec<StoredAttempt>,
    pub old: Option<Arc<Output>>,
    pub new: Option<Arc<Output>>,
    /// The run and the attempt of each.
    pub sources: [Option<(RunId, u32)>; 2],
    /// Whether they are two attempts of the run, which the report does not compare.
    pub are_attempts: bool,
}

impl Sides {
    pub fn load(
        lab: &Lab,
        run: RunId,
        Versus { against, attempt }: Versus,
        key: &CaseKey,
    ) -> Result<Self, Problem> {
        lab.summary(run)?;
        let report = match against {
            Some(old) => lab.compare_case(old, run, key)?,
            None => lab
                .case_report(run, key)
                .map_err(|error| trimmed::explain(lab, run, error))?,
        };
        let attempts = lab.attempts(run, key)?;
        // Against another run, another attempt may stand for the case than the stored verdict's.
        let is_reported = |output: &Output| {
            (
                output.outcome,
                output.log,
                output.frames.last().map(|frame| frame.kept),
            ) == (report.outcome, report.log, report.picture)
        };
        let new = match attempt {
            Some(number) => {
                let found = attempts.iter().find(|it| it.attempt == number);
                Some(found.ok_or_else(|| {
                    Problem::not_found(format!("the case has no attempt {number} in this run"))
                })?)
            }
            None => attempts
                .iter()
                .filter(|it| is_reported(&it.output))
                .max_by_key(|it| it.shown),
        };
        let other = new
            .filter(|_| attempt.is_some())
            .and_then(|new| attempts.iter().find(|it| it.output != new.output));
        let old = match (other, report.frames_baseline) {
            (Some(other), _) => Some((run, other.clone())),
            (None, Some(baseline)) => {
                // Of a flaky baseline's variants, the one compared leaves least unexplained.
                let unexplained = |old: &Output| {
                    let steps = strip::of(
                        Some(old),
                        new.map(|it| &*it.output),
                        &report.comparison.frame_changes,
                    );
                    steps
                        .iter()
                        .filter(|step| step.kind.is_none() && step.old != step.new)
                        .count()
                };
                let mut variants = lab.attempts(baseline, key)?;
                variants.sort_by_key(|it| !it.shown);
                variants.dedup_by(|one, other| one.output == other.output);
                if variants.len() > 1 {
                    variants.sort_by_cached_key(|it| unexplained(&it.output));
                }
                variants.into_iter().next().map(|it| (baseline, it))
            }
            (None, None) => None,
        };
        Ok(Self {
            run,
            sources: [
                old.as_ref().map(|(run, it)| (*run, it.attempt)),
                new.map(|it| (run, it.attempt)),
            ],
            are_attempts: other.is_some(),
            old: old.map(|(_, it)| it.output),
            new: new.map(|it| it.output.clone()),
            attempts,
            report,
        })
    }

    /// How the lab found them to differ, if it has compared these two.
    pub fn comparison(&self) -> Option<&Comparison> {
        (!self.are_attempts).then_some(&self.report.comparison)
    }

    pub fn steps(&self) -> Vec<Step> {
        let changes = self.comparison().map_or(&[][..], |it| &it.frame_changes);
        strip::of(self.old.as_deref(), self.new.as_deref(), changes)
    }

    /// Whether the page shows a player, and not a film strip.
    pub fn are_playthroughs(&self) -> bool {
        let is_one = |output: &Arc<Output>| output.recording().timeline.is_some();
        self.new.as_ref().is_some_and(is_one) && self.old.as_ref().is_none_or(is_one)
    }

    /// An animated PNG of a playthrough's change.
    pub fn clip(&self, lab: &Lab) -> Option<Vec<u8>> {
        lab.inspection()
            .clip(self.old.as_ref()?, self.new.as_ref()?, self.comparison()?)
    }
}
