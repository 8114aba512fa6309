//! From what is asked to the case, the commits and the lab of a bisection.

use std::path::PathBuf;
use std::sync::Arc;

use framelab_history::Lab;
use framelab_model::{Blob, CaseReport, Origin, Plan, RunSummary};

use super::BuildCommand;
use super::range::Range;
use super::server::Server;
use crate::git::Git;
use crate::locator::BuildLocator;
use crate::probe::Subject;
use crate::repro::{Address, copy_blobs};
use crate::results::choose_one;
use crate::run::store_attachments;
use crate::targets::Selection;
use crate::{Context, Refusal, Result};

/// A case whose change is to be traced: that of a stored run, or the one between two commits.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct BisectRequest {
    /// The lab's folder.
    pub lab: PathBuf,
    /// The case, by stored or decoded name; or the address of its page on a server, whose results
    /// then go to the lab here.
    pub case: String,
    /// Its target, where several have such a case.
    pub target: Option<String>,
    /// The run that gives the case's settings and both commits. Without it, the latest, unless
    /// `good` and `bad` are given.
    pub run: Option<String>,
    /// A commit that does not have the change.
    pub good: Option<String>,
    /// A later commit that has it.
    pub bad: Option<String>,
    /// The engine's git repository, if not the run's or the current folder.
    pub repo: Option<PathBuf>,
    /// The target file, if not the run's or the one in the current folder.
    pub targets: Option<PathBuf>,
    /// Without a run: whether to take pictures of a ScummVM target that does not ask for them.
    pub screenshots: bool,
    /// Without a run: the series whose results and builds are reused.
    pub series: Option<String>,
    /// A reviewer's, for a server.
    pub token: Option<String>,
    /// Without it, only stored results and builds are used.
    pub build: Option<BuildCommand>,
}

/// A request, with its defaults filled in.
pub(super) struct Question {
    pub lab: Lab,
    pub subject: Subject,
    pub series: String,
    pub git: Git,
    pub range: Range,
    pub locator: BuildLocator,
    pub server: Option<Server>,
}

impl BisectRequest {
    fn range(&self, git: &Git, run: &RunSummary, case: &CaseReport) -> Result<Range> {
        let good = self
            .good
            .as_ref()
            .or(case.suspects.as_ref().map(|suspects| &suspects.good));
        match good.zip(self.bad.as_ref().or(run.commit.as_ref())) {
            Some((good, bad)) => Range::read(git, good, bad),
            None => Err(Refusal::NoSuspects {
                key: case.key(),
                run: run.run,
            }
            .into()),
        }
    }

    async fn on_server(&self, address: Address, git: Git, context: &Context) -> Result<Question> {
        let (remote, recipe) = address.open(self.token.as_deref()).await?;
        let summary = remote.client().summary(address.run).await?;
        let case = remote
            .client()
            .case_report(address.run, &address.key)
            .await?;
        let range = self.range(&git, &summary, &case)?;
        let mut target = recipe.target;
        // It holds the masks that reviewers drew there.
        target.cases[0].threshold = Some(recipe.threshold);
        let mut locator = BuildLocator::new(remote.clone(), context)?;
        let folder = locator.game(&target, self.targets.clone()).await?;
        let lab = Lab::create(&self.lab)?;
        let files: Vec<_> = target.cases[0]
            .attachments()
            .map(|it| Blob::file(it.digest))
            .collect();
        copy_blobs(&*remote, &files, &lab).await?;
        Ok(Question {
            locator: BuildLocator::new(Arc::new(lab.clone()), context)?,
            lab,
            subject: Subject { target, folder },
            series: summary.series,
            git,
            range,
            server: Some(Server {
                lab: remote,
                run: address.run,
                suspects: case.suspects,
                locator,
            }),
        })
    }

    pub(super) async fn question(&self, context: &Context) -> Result<Question> {
        let git = |origin: &Origin| {
            Git::open(
                &self
                    .repo
                    .clone()
                    .or(origin.repo.as_ref().map(PathBuf::from))
                    .unwrap_or(".".into()),
            )
        };
        if let Some(address) = Address::parse(&self.case) {
            return self
                .on_server(address?, git(&Origin::default())?, context)
                .await;
        }
        if let (None, Some(good), Some(bad)) = (&self.run, &self.good, &self.bad) {
            let git = git(&Origin::default())?;
            let range = Range::read(&git, good, bad)?;
            let selection = Selection {
                is_for_fleet: false,
                file: self.targets.clone(),
                targets: Vec::from_iter(self.target.clone()),
                cases: vec![self.case.clone()],
                screenshots: self.screenshots,
            };
            let prepared = selection.prepare(None, context)?;
            let target = match &prepared.targets[..] {
                [planned] if planned.target.cases.len() == 1 => planned.target.clone(),
                _ => {
                    return Err(Refusal::AmbiguousTargetCase {
                        case: self.case.clone(),
                    }
                    .into());
                }
            };
            let folder = prepared.folders.get(&target.id).cloned();
            let folder = folder.ok_or_else(|| Refusal::NoTargetFolder {
                target: target.id.clone(),
            })?;
            let lab = Lab::create(&self.lab)?;
            store_attachments(&lab, &prepared)?;
            let series = self
                .series
                .as_deref()
                .unwrap_or(Plan::DEFAULT_SERIES)
                .to_owned();
            let locator = BuildLocator::new(Arc::new(lab.clone()), context)?;
            return Ok(Question {
                lab,
                subject: Subject {
                    target,
                    folder: Some(folder),
                },
                series,
                git,
                range,
                locator,
                server: None,
            });
        }
        let lab = Lab::open(&self.lab)?;
        let report = lab.report(lab.find_run(self.run.as_deref().unwrap_or("latest"))?)?;
        let (run, case) = (
            report.summary.run,
            choose_one(&report, self.target.as_ref(), &self.case)?,
        );
        let origin = lab.origin(run)?;
        let git = git(&origin)?;
        let range = self.range(&git, &report.summary, case)?;
        let target = lab.diagnose().recipe(run, &case.key())?.target;
        let mut locator = BuildLocator::new(Arc::new(lab.clone()), context)?;
        let folder = locator
            .game(
                &target,
                self.targets.clone().or(origin.targets.map(PathBuf::from)),
            )
            .await?;
        Ok(Question {
            lab,
            subject: Subject { target, folder },
            series: report.summary.series.clone(),
            git,
            range,
            locator,
            server: None,
        })
    }
}
