//! What a worker's token may touch: runs that are under way, and the blobs that they need.

use std::collections::{BTreeMap, HashSet};

use framelab_history::Lab;
use framelab_history::tokens::Role;
use framelab_model::{Blob, RunId, Time};
use tokio::sync::Mutex;

use crate::web::{Problem, Site};

/// For so many seconds after its last result, a run that is complete or closed still takes late
/// results, the attempts that it asked for, and what is sent again.
const LATE_RESULT_SECONDS: i64 = 24 * 3600;
/// A run that nobody closes is given up after so many seconds without one.
const MAX_IDLE_SECONDS: i64 = 7 * 24 * 3600;
const MAX_RUNS: usize = 16;

/// Refuses work on a run that is over.
pub(super) fn check_run(lab: &Lab, role: Role, run: RunId) -> Result<(), Problem> {
    let silence = Time::now().0 - lab.fleet().last_heard_of(run)?.0;
    if silence <= LATE_RESULT_SECONDS {
        return Ok(());
    }
    let message = if lab.summary(run)?.complete {
        (role == Role::Worker).then_some("")
    } else {
        (silence > MAX_IDLE_SECONDS || lab.fleet().is_closed(run)?)
            .then_some("; planning it again, with its key, opens it for the cases that it lacks")
    };
    message.map_or(Ok(()), |advice| {
        Err(Problem::forbidden(format!(
            "run {run} is over, and closed to workers{advice}"
        )))
    })
}

/// The blobs that the newest runs are known to need.
#[derive(Default)]
pub(super) struct Grants(Mutex<BTreeMap<RunId, HashSet<Blob>>>);

impl Grants {
    /// Grants the baselines that a worker was just given, which a nearer run may yet replace.
    pub async fn add(&self, run: RunId, blobs: Vec<Blob>) {
        entry(&mut *self.0.lock().await, run).extend(blobs);
    }

    /// Refuses a blob that a run does not need.
    pub async fn check(&self, site: &Site, run: RunId, blob: Blob) -> Result<(), Problem> {
        site.lab(move |lab| check_run(lab, Role::Worker, run))
            .await?;
        // Held while the lab is asked, so that a fleet that starts at once asks it once.
        let mut runs = self.0.lock().await;
        let granted = entry(&mut runs, run);
        if !granted.contains(&blob) {
            granted.extend(site.lab(move |lab| Ok(lab.fleet().needs(run)?)).await?);
        }
        if granted.contains(&blob) {
            return Ok(());
        }
        Err(Problem::forbidden(format!(
            "run {run} does not need the {blob}"
        )))
    }
}

fn entry(runs: &mut BTreeMap<RunId, HashSet<Blob>>, run: RunId) -> &mut HashSet<Blob> {
    if runs.len() >= MAX_RUNS && !runs.contains_key(&run) {
        runs.pop_first();
    }
    runs.entry(run).or_default()
}
