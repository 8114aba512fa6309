//! Whether a case is still at a commit what it was at the good one: from a stored result, else a
//! stored build, else a new build.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;

use framelab_history::Lab;
use framelab_model::{Build, BuildKind, CaseReport, Commit, DataHome, RunId, RunKind, Verdict};
use framelab_report::{count, describe, printable};
use framelab_worker::LocalBuild;
use framelab_worker::remote::push;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::builder::Builder;
use super::server::Server;
use crate::locator::BuildLocator;
use crate::probe::Subject;
use crate::stale::{self, Claim};
use crate::{Context, Refusal, Result, Shortfall};

/// A larger build is likely a whole source tree, and is not put in the lab.
const MAX_STORED_BUILD: u64 = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Finding {
    Good,
    Bad,
    Skipped,
}

/// One commit that was looked at.
#[derive(Debug, Serialize)]
pub(super) struct Step {
    commit: String,
    finding: Finding,
    run: Option<RunId>,
    /// How it differs from the good commit, or why it was skipped.
    detail: String,
}

pub(super) struct Tester<'a> {
    lab: &'a Lab,
    subject: &'a Subject,
    series: &'a str,
    repo: &'a Path,
    /// The doubts about stored builds that have been told.
    doubts: RefCell<HashSet<String>>,
    locator: BuildLocator,
    builder: Option<Builder<'a>>,
    context: &'a Context,
    stop: CancellationToken,
    /// The good commit, and its run.
    reference: Option<(String, RunId)>,
    pub server: Option<Server>,
    pub builds: u32,
    pub steps: Vec<Step>,
}

pub(super) fn brief(commit: &Commit) -> String {
    printable(&format!("{:.10} {:.60}", commit.id, commit.subject))
}

impl<'a> Tester<'a> {
    pub(super) fn new(
        lab: &'a Lab,
        subject: &'a Subject,
        (series, repo): (&'a str, &'a Path),
        locator: BuildLocator,
        builder: Option<Builder<'a>>,
        context: &'a Context,
        stop: CancellationToken,
    ) -> Self {
        Self {
            lab,
            subject,
            series,
            repo,
            doubts: RefCell::default(),
            locator,
            builder,
            context,
            stop,
            reference: None,
            server: None,
            builds: 0,
            steps: Vec::new(),
        }
    }

    /// Gets the result that every other is compared with.
    pub(super) async fn start(&mut self, good: &Commit, suspects: usize) -> Result<()> {
        self.context.note(format!(
            "{} after {}",
            count(suspects, "suspect"),
            brief(good)
        ));
        let run = match self.stored_results(good)?.first() {
            Some(&run) => run,
            None => self
                .run_on(good)
                .await?
                .map_err(|why| Refusal::GoodUntestable {
                    commit: brief(good),
                    why,
                })?,
        };
        if !self
            .lab
            .case_report(run, &self.subject.key())?
            .outcome
            .ran()
        {
            return Err(Refusal::GoodLacksCase {
                commit: brief(good),
            }
            .into());
        }
        self.reference = Some((good.id.clone(), run));
        Ok(())
    }

    /// For each commit, whether the lab has a result for it.
    pub(super) fn with_results(&self, commits: &[Commit]) -> Result<Vec<bool>> {
        commits
            .iter()
            .map(|commit| Ok(!self.stored_results(commit)?.is_empty()))
            .collect()
    }

    pub(super) async fn test(&mut self, commit: &Commit) -> Result<Finding> {
        let mut stored = None;
        for run in self.stored_results(commit)? {
            stored = stored.or(Some((run, self.compare(run)?)).filter(|(_, report)| report.exact));
        }
        let tested = match stored {
            Some(tested) => Ok(tested),
            None => match self.run_on(commit).await? {
                Ok(run) => Ok((run, self.compare(run)?)),
                Err(why) => Err(why),
            },
        };
        let (finding, detail) = match &tested {
            Err(why) => (Finding::Skipped, printable(why)),
            Ok((_, report)) => match report.verdict {
                Verdict::Same => (Finding::Good, "as before".to_owned()),
                Verdict::Flaky if !report.news => (Finding::Good, "a known variant".to_owned()),
                Verdict::Broken | Verdict::Changed | Verdict::Fixed => (
                    Finding::Bad,
                    format!("{}: {}", report.verdict, describe::title(report)),
                ),
                Verdict::Flaky | Verdict::New | Verdict::Removed | Verdict::NotRun => {
                    (Finding::Skipped, describe::title(report))
                }
            },
        };
        self.context.note(format!(
            "{:7} {} ({detail})",
            format!("{finding:?}").to_lowercase(),
            brief(commit)
        ));
        self.steps.push(Step {
            commit: commit.id.clone(),
            finding,
            run: tested.ok().map(|(run, _)| run),
            detail,
        });
        Ok(finding)
    }

    fn compare(&self, run: RunId) -> Result<CaseReport> {
        let reference = self.reference.as_ref().map_or(run, |(_, run)| *run);
        Ok(self.lab.compare_case(reference, run, &self.subject.key())?)
    }

    /// The runs of a commit that ran the case on the same data, with the same settings.
    fn stored_results(&self, commit: &Commit) -> Result<Vec<RunId>> {
        let (ours, key) = (&self.subject.target, self.subject.key());
        let comes_with_build = matches!(ours.data.home, DataHome::Build { .. });
        let mut alike = Vec::new();
        for run in self
            .lab
            .diagnose()
            .runs_of_commit(self.series, &commit.id)?
        {
            match self.lab.diagnose().recipe(run, &key) {
                Ok(recipe) => {
                    let theirs = &recipe.target;
                    let same_data = comes_with_build || theirs.data.digest == ours.data.digest;
                    let same_settings = theirs.settings_digest() == ours.settings_digest()
                        && theirs.cases == ours.cases;
                    if recipe.output.is_some()
                        && same_data
                        && same_settings
                        && self.accepts(&recipe.build, commit)?
                    {
                        alike.push(run);
                    }
                }
                Err(framelab_history::Error::NotFound(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(alike)
    }

    /// A stored build that may be an earlier commit's is used only if no new one can be made.
    fn accepts(&self, build: &Build, commit: &Commit) -> Result<bool> {
        let claim = Claim::new(build, Some(&commit.id), Some(self.repo));
        let Some(doubt) = claim.map_or(Ok(None), |claim| claim.doubt_in(self.lab))? else {
            return Ok(true);
        };
        if self.doubts.borrow_mut().insert(doubt.clone()) {
            match self.builder {
                Some(_) => self.context.note(format!("{doubt}, so it is not used")),
                None => stale::warn(Some(doubt), self.context),
            }
        }
        Ok(self.builder.is_none())
    }

    /// A new run of the case at a commit, or why there can be none.
    async fn run_on(&mut self, commit: &Commit) -> Result<Result<RunId, String>> {
        if self.stop.is_cancelled() {
            return Err(Shortfall::Stopped.into());
        }
        let build = match self.build_of(commit).await? {
            Ok(build) => build,
            Err(why) => return Ok(Err(why)),
        };
        let mut plan = self
            .subject
            .plan(&build.build, RunKind::Bisect, self.series);
        (plan.revision.commit, plan.revision.subject) =
            (Some(commit.id.clone()), Some(commit.subject.clone()));
        // With the good commit's run as its baseline, a difference is confirmed like any other.
        if let Some((good, run)) = &self.reference {
            let is_its_baseline = self
                .lab
                .diagnose()
                .runs_of_commit(self.series, good)?
                .first()
                == Some(run);
            plan.revision.ancestors = Some(Vec::from_iter(is_its_baseline.then(|| good.clone())));
        }
        self.subject
            .run(self.lab, &plan, &build, self.context)
            .await
            .map(Ok)
    }

    async fn build_of(&mut self, commit: &Commit) -> Result<Result<LocalBuild, String>> {
        let known = self
            .lab
            .diagnose()
            .builds_of_commit(self.series, &commit.id)?;
        for (build, origin) in known.iter().filter(|(build, _)| build.is_reusable()) {
            if self.accepts(build, commit)?
                && let Some(build) = self.locator.build(build, origin).await?
            {
                return Ok(Ok(build));
            }
        }
        if let Some(server) = &mut self.server
            && let Some(build) = server.build_of(commit).await?
        {
            return Ok(Ok(build));
        }
        let Some(builder) = &self.builder else {
            return Ok(Err(
                "the lab has no build of it; --build makes one".to_owned()
            ));
        };
        self.builds += 1;
        let built = builder.build(&commit.id, &self.stop).await?;
        // A lone program may need the tree that it was built in, so only a folder is kept.
        if let Ok(build) = &built
            && build.build.kind == BuildKind::Folder
            && build.tree.size() <= MAX_STORED_BUILD
        {
            push::tree(self.lab, &build.tree, &build.root).await?;
        }
        Ok(built)
    }
}
