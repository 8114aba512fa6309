//! From what was asked for to a plan, and its run in a lab on this machine.

use std::path::{Path, PathBuf};

use framelab_history::Lab;
use framelab_model::{Digest, Origin, Plan, RunId};
use framelab_worker::LocalBuild;

use super::{PlanSettings, list_name, record_plan};
use crate::engine::absolute;
use crate::stale::{self, Claim};
use crate::targets::{Prepared, Selection};
use crate::{Context, Engine, Refusal, Result, RevisionQuery, shard};

/// A run, as it is asked for.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RunRequest {
    /// The build.
    pub engine: Engine,
    /// The targets and cases.
    pub selection: Selection,
    /// A name for the target file, if its place varies.
    pub list: Option<String>,
    /// The lab's folder, if it is on this machine. A target file beside it is named from there.
    pub lab: Option<PathBuf>,
    /// How the run is named and judged.
    pub settings: PlanSettings,
    /// The build's commit.
    pub revision: RevisionQuery,
}

/// A plan whose input is sound, and where its files are.
#[derive(Debug)]
#[non_exhaustive]
pub struct PreparedRun {
    pub(super) plan: Plan,
    pub(super) build: LocalBuild,
    pub(super) prepared: Prepared,
    pub(super) repo: Option<PathBuf>,
}

impl RunRequest {
    /// Finds all that can be wrong with the input, and writes nothing but to the cache.
    pub fn prepare(self, context: &Context) -> Result<PreparedRun> {
        let engine = self.selection.engine_or_own(self.engine)?;
        let build = engine.resolve(&context.cache)?;
        let prepared = self.selection.prepare(Some(&build), context)?;
        if prepared
            .targets
            .iter()
            .all(|planned| planned.target.cases.is_empty())
        {
            return Err(Refusal::NoCases {
                file: prepared.file,
            }
            .into());
        }

        let list = || list_name::of(&prepared.file, self.lab.as_deref());
        let mut plan = Plan {
            revision: self.revision.resolve(context)?,
            origin: Origin {
                engine: engine.origin(),
                targets: absolute(&prepared.file),
                repo: self.revision.repo.as_deref().and_then(absolute),
                environment: environment(&build, &prepared, &context.cache),
                list: Some(self.list.unwrap_or_else(list)),
                filtered: prepared.is_filtered,
            },
            ..self
                .settings
                .plan(build.build.clone(), prepared.targets.clone())
        };
        if plan.reuse && !plan.build.is_reusable() {
            context.warn(
                "nothing is reused: a lone script says nothing of the engine behind it; give --engine its folder"
            );
        } else if plan.reuse && plan.origin.environment.is_none() {
            context.warn("nothing is reused: `ldd` is needed to list the engine's libraries");
            plan.reuse = false;
        }

        let run = PreparedRun {
            plan,
            build,
            prepared,
            repo: self.revision.repo,
        };
        stale::warn(
            run.claim().and_then(|claim| claim.doubt_by_age(&run.build)),
            context,
        );
        Ok(run)
    }
}

impl PreparedRun {
    /// Records the run in a lab on this machine, and runs it. One that is stopped is no error:
    /// its report says that it is incomplete.
    pub async fn run_in(self, lab: &Lab, context: &Context) -> Result<RunId> {
        if let Some(claim) = self.claim() {
            stale::warn(claim.doubt_in(lab)?, context);
        }
        let run = record_plan(lab, &self.plan, &self.prepared)?;
        let ended = shard::run_locally(lab, run, self.prepared.places(&self.build), context).await;
        let summary = ended.map_err(|error| {
            error.context(format!(
                "run {run} stopped; what finished is kept, and `framelab run --resume {run}` does the rest"
            ))
        })?;
        tracing::info!(
            engine_cpu = summary.engine_cpu.as_secs_f64(),
            "run {run} ended"
        );
        Ok(run)
    }

    pub(super) fn claim(&self) -> Option<Claim<'_>> {
        Claim::new(
            &self.plan.build,
            self.plan.revision.commit.as_deref(),
            self.repo.as_deref(),
        )
    }
}

/// Keeps results apart that came from one build on different system libraries.
/// None where the machine cannot say which libraries the engine gets.
fn environment(build: &LocalBuild, prepared: &Prepared, cache: &Path) -> Option<Digest> {
    let targets = prepared.targets.iter().map(|planned| &planned.target);
    let found = build.environment(targets, cache);
    found
        .inspect_err(|error| tracing::info!("ldd did not list the engine's libraries: {error}"))
        .ok()
}
