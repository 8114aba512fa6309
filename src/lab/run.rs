//! `framelab run`: one build over the targets.

use clap::builder::NonEmptyStringValueParser;
use framelab_model::{BuildKind, Confirm, Origin, Plan};

use super::engine::{BUILTIN, EngineArgs, absolute};
use super::execute::MachineArgs;
use super::list_name;
use super::location::LabDir;
use super::revision::RevisionArgs;
use super::show::ShowArgs;
use super::stale::{self, Claim};
use super::{environment, resume};
use crate::exit::{Failure, Finish};
use crate::fleet::{RemoteArgs, run_remote};
use crate::targets::Selection;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    selection: Selection,
    /// A name for the target file, if its place varies; a target that leaves its list is news
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), conflicts_with = "resume")]
    list: Option<String>,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    plan: PlanArgs,
    /// Finish a run that was interrupted: by number, label or commit [default: the latest]
    #[arg(long, value_name = "RUN", num_args = 0..=1, default_missing_value = "latest", conflicts_with_all = [
        "label", "series", "reuse", "confirm", "confirm_budget", "repo", "commit", "branch", "target", "case", "screenshots",
    ])]
    resume: Option<String>,
    #[command(flatten)]
    revision: RevisionArgs,
    #[command(flatten)]
    machine: MachineArgs,
    #[command(flatten)]
    show: ShowArgs,
    #[command(flatten)]
    remote: RemoteArgs,
}

/// How a run is named and judged.
#[derive(Debug, Clone, clap::Args)]
pub struct PlanArgs {
    /// A name for the build, such as its version
    #[arg(long, value_name = "TEXT")]
    pub label: Option<String>,
    /// The line of comparable builds that it belongs to [default: builtin for that engine, else default]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub series: Option<String>,
    /// Skip cases whose build, data and settings are those of an earlier run, and take its results
    #[arg(long)]
    pub reuse: bool,
    /// Run a changed or broken case up to N more times, to see whether it is flaky
    #[arg(long, value_name = "N", default_value_t = Confirm::default().attempts, value_parser = clap::value_parser!(u32).range(..=20))]
    pub confirm: u32,
    /// The most such further attempts in the whole run [default: 20, or one per 50 cases]
    #[arg(long, value_name = "N")]
    pub confirm_budget: Option<u32>,
}

impl PlanArgs {
    pub fn apply(&self, plan: Plan) -> Plan {
        let usual_series = if plan.build.kind == BuildKind::Builtin {
            BUILTIN
        } else {
            Plan::DEFAULT_SERIES
        };
        Plan {
            label: self.label.clone(),
            series: self.series.as_deref().unwrap_or(usual_series).to_owned(),
            reuse: self.reuse,
            confirm: Confirm {
                attempts: self.confirm,
                budget: self.confirm_budget,
            },
            ..plan
        }
    }
}

impl Args {
    pub fn run(self) -> Finish {
        self.show.check()?;
        if let Some(run) = &self.resume {
            let lab = self.lab.open()?;
            let run = lab.find_run(run)?;
            resume::finish(
                &lab,
                run,
                self.engine,
                self.selection.file.targets,
                &self.lab.cache(),
                &self.machine,
            )?;
            return self.show.show(&lab, &lab.report(run)?);
        }
        // All that can be wrong with the input is found before the lab is touched.
        let cache = self.lab.cache();
        let build = self.engine.resolve(&cache)?;
        let prepared = self
            .selection
            .prepare(Some((&build.tree, &build.root)), &cache)?;
        if prepared
            .targets
            .iter()
            .all(|planned| planned.target.cases.is_empty())
        {
            return Err(Failure::usage(format!(
                "{} gives no case to run: `framelab targets check` says why",
                prepared.file.display()
            )));
        }
        let mut plan = Plan {
            revision: self.revision.resolve()?,
            origin: Origin {
                engine: self.engine.origin(),
                targets: absolute(&prepared.file),
                repo: self.revision.repo.as_deref().and_then(absolute),
                environment: environment::of(&build, &prepared, &cache),
                list: Some(self.list.clone().unwrap_or_else(|| {
                    let is_local = self.remote.server.is_none();
                    list_name::of(&prepared.file, is_local.then_some(&*self.lab.dir))
                })),
                filtered: prepared.is_filtered,
            },
            ..self
                .plan
                .apply(Plan::new(build.build.clone(), prepared.targets.clone()))
        };
        if plan.reuse && !plan.build.is_reusable() {
            tracing::warn!(
                "nothing is reused: a lone script says nothing of the engine behind it; give --engine its folder"
            );
        } else if plan.reuse && plan.origin.environment.is_none() {
            tracing::warn!("nothing is reused: `ldd` is needed to list the engine's libraries");
            plan.reuse = false;
        }
        let commit = plan.revision.commit.clone();
        let claim = Claim::new(
            &build.build,
            commit.as_deref(),
            self.revision.repo.as_deref(),
        );
        stale::warn(claim.as_ref().and_then(|claim| claim.doubt_by_age(&build)));
        if self.remote.server.is_some() {
            let report = run_remote(&self.remote, plan, &build, &prepared, &self.machine)?;
            return self.show.show_without_pictures(&report);
        }
        let lab = self.lab.create()?;
        if let Some(claim) = claim {
            stale::warn(claim.doubt_in(&lab)?);
        }
        let run = MachineArgs::plan(&lab, &plan, &prepared)?;
        let summary = self
            .machine
            .run_here(&lab, run, None, &build, &prepared)
            .map_err(|failure| failure.context(format!("run {run} stopped; what finished is kept, and `framelab run --resume {run}` does the rest")))?;
        tracing::info!(
            engine_cpu = summary.engine_cpu.as_secs_f64(),
            "run {run} ended"
        );
        self.show.show(&lab, &lab.report(run)?)
    }
}
