//! Planning a run of a pushed build over a pushed list of targets.

use std::num::NonZeroU32;

use framelab_model::{DataHome, Digest, Origin, Plan, PlannedTarget, RunState};
use framelab_targets::fill_from_build;
use framelab_worker::remote::{Cache, RemoteLab};

use super::unique_key;
use crate::run::PlanSettings;
use crate::stale::{self, Claim};
use crate::{Context, Error, Result, RevisionQuery};

/// A run for a fleet's workers.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PlanRequest {
    /// The digest of the pushed build.
    pub build: Digest,
    /// The program, where one folder was pushed with several.
    pub exe: Option<String>,
    /// The name of the pushed targets.
    pub list: String,
    /// Into how many parts of about equal duration the cases are split.
    pub shards: NonZeroU32,
    /// Plans with one key are one run.
    pub key: Option<String>,
    /// The page of the CI job, for the run's page to link to.
    pub job_url: Option<String>,
    /// How the run is named and judged.
    pub settings: PlanSettings,
    /// The build's commit, if not the one that it was pushed with.
    pub revision: RevisionQuery,
}

impl PlanRequest {
    /// A run in one shard.
    pub fn new(build: Digest, list: String) -> Self {
        Self {
            build,
            exe: None,
            list,
            shards: NonZeroU32::MIN,
            key: None,
            job_url: None,
            settings: PlanSettings::default(),
            revision: RevisionQuery::default(),
        }
    }

    /// Has the server plan the run.
    pub async fn send(&self, lab: &RemoteLab, context: &Context) -> Result<RunState> {
        let client = lab.client();
        let exe = self.exe.as_deref().map(|exe| exe.trim_start_matches("./"));
        let pushed = client.pushed_build(self.build, exe).await?;
        let mut list = client.target_list(&self.list).await?;
        take_cases_from_build(lab, self.build, &mut list.targets).await?;

        let revision = RevisionQuery {
            commit: self.revision.commit.clone().or(pushed.commit.clone()),
            ..self.revision.clone()
        };
        let plan = self.settings.plan(pushed.build, list.targets);
        let plan = Plan {
            label: plan.label.clone().or(pushed.label),
            revision: revision.resolve(context)?,
            shards: self.shards.get(),
            // Without a key, a plan whose answer was lost would be made twice.
            key: Some(self.key.clone().unwrap_or_else(unique_key)),
            url: self.job_url.clone(),
            origin: Origin {
                list: Some(self.list.clone()),
                ..Origin::default()
            },
            ..plan
        };
        let state = client.plan(&plan).await?;
        let (commit, repo) = (plan.revision.commit.as_deref(), revision.repo.as_deref());
        if let Some(claim) = Claim::new(&plan.build, commit, repo) {
            let as_pushed = || claim.doubt_if_of(pushed.commit.as_ref()?, "that was pushed");
            stale::warn(claim.doubt_on(lab).await.or_else(as_pushed), context);
        }
        Ok(state)
    }
}

async fn take_cases_from_build(
    lab: &RemoteLab,
    build: Digest,
    targets: &mut [PlannedTarget],
) -> Result<()> {
    let is_in_build =
        |it: &&mut PlannedTarget| matches!(it.target.data.home, DataHome::Build { .. });
    let in_build: Vec<_> = targets.iter_mut().filter(is_in_build).collect();
    if in_build.is_empty() {
        return Ok(());
    }
    let scratch = tempfile::tempdir().map_err(Error::system)?;
    let tree = Cache::open(scratch.path(), 0)?.tree(lab, build).await?;
    for planned in in_build {
        let found = fill_from_build(&mut planned.target, &tree).map_err(Error::input)?;
        // Without the folder nobody knows its cases, so none of them counts as removed.
        planned.filtered |= found.is_none();
    }
    Ok(())
}
