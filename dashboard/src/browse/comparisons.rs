//! Comparisons of two runs. Their verdicts are not stored, and judging thousands of cases takes
//! longer than a request may, so each is worked out in the background and kept for a while.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use framelab_history::Lab;
use framelab_history::browse::{Compared, Stamp};
use framelab_model::RunId;
use serde::Serialize;
use tokio::sync::watch;
use utoipa::ToSchema;

use super::trimmed;
use crate::web::{Problem, Site};

/// How many are kept, or under way. The one that was asked for longest ago is dropped.
const MAX_COMPARISONS: usize = 4;
/// How long a request waits before it says how far the work has come.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(20);

/// How far a comparison has come, in cases whose output differs.
#[derive(Debug, Clone, Copy, Default, Serialize, ToSchema)]
#[schema(as = ComparisonProgress)]
pub(crate) struct Progress {
    done: usize,
    of: usize,
}

#[derive(Clone)]
pub(crate) enum Stage {
    Working(Progress),
    Done(Arc<Compared>),
}

type Report = Result<Stage, Problem>;

struct Job {
    runs: (RunId, RunId),
    stamp: Stamp,
    report: watch::Receiver<Report>,
    /// One that is out of date is still shown once, or a run under way could never be compared.
    was_shown: bool,
}

/// The latest comparisons. Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Comparisons(Arc<Mutex<VecDeque<Job>>>);

fn is_over(report: &Report) -> bool {
    !matches!(report, Ok(Stage::Working(_)))
}

impl Comparisons {
    /// The comparison, which is started if need be.
    pub async fn get(&self, site: &Site, old: RunId, new: RunId) -> Report {
        let this = self.clone();
        let mut updates = site.lab(move |lab| this.follow(lab, old, new)).await?;
        let _ = tokio::time::timeout(ANSWER_TIMEOUT, updates.wait_for(is_over)).await;
        let has_ended = updates.has_changed().is_err();
        let report = updates.borrow().clone();
        let is_ours = |job: &Job| job.report.same_channel(&updates);
        match &report {
            Ok(Stage::Working(_)) if !has_ended => {}
            Ok(Stage::Done(_)) => {
                let mut jobs = self.jobs();
                jobs.iter_mut()
                    .filter(|job| is_ours(job))
                    .for_each(|job| job.was_shown = true);
            }
            // It failed: the next request tries again.
            _ => self.jobs().retain(|job| !is_ours(job)),
        }
        report
    }

    /// The comparison as it was last worked out, if it has been.
    pub fn peek(&self, old: RunId, new: RunId) -> Option<Arc<Compared>> {
        let jobs = self.jobs();
        let job = jobs.iter().find(|job| job.runs == (old, new))?;
        match &*job.report.borrow() {
            Ok(Stage::Done(compared)) => Some(compared.clone()),
            _ => None,
        }
    }

    fn follow(
        &self,
        lab: &Lab,
        old: RunId,
        new: RunId,
    ) -> Result<watch::Receiver<Report>, Problem> {
        trimmed::refuse(lab, old)?;
        trimmed::refuse(lab, new)?;
        let stamp = lab.browse().comparison_stamp(old, new)?;
        let mut jobs = self.jobs();
        let known = jobs.iter().position(|job| job.runs == (old, new));
        let known = known.and_then(|at| jobs.remove(at));
        let job = match known.filter(|job| job.stamp == stamp || !job.was_shown) {
            Some(job) => job,
            None => start(lab.clone(), old, new, stamp)?,
        };
        let updates = job.report.clone();
        jobs.push_front(job);
        jobs.truncate(MAX_COMPARISONS);
        Ok(updates)
    }

    fn jobs(&self) -> MutexGuard<'_, VecDeque<Job>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The work stops by itself once nobody holds its receiver.
fn start(lab: Lab, old: RunId, new: RunId, stamp: Stamp) -> Result<Job, Problem> {
    let (sender, report) = watch::channel(Ok(Stage::Working(Progress::default())));
    let work = move || {
        let tell = |done, of| match sender.send(Ok(Stage::Working(Progress { done, of }))) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        };
        if let Some(compared) = lab.browse().compare_lightly(old, new, tell).transpose() {
            let done = compared.map(|compared| Stage::Done(Arc::new(compared)));
            let _ = sender.send(done.map_err(Problem::from));
        }
    };
    let thread = thread::Builder::new().name("compare".to_owned());
    thread.spawn(work).map_err(Problem::internal)?;
    Ok(Job {
        runs: (old, new),
        stamp,
        report,
        was_shown: false,
    })
}
