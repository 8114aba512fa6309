//! `framelab bisect`: the first commit that changed a case.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use framelab_history::Lab;
use framelab_judge::bisect::Search;
use framelab_model::{Commit, Origin, Plan, RunId};
use framelab_report::{count, printable};
use serde::Serialize;

use super::builder::{BuildArgs, Builder};
use super::history::{Range, holds};
use super::locator::BuildLocator;
use super::probe::Subject;
use super::tester::{Finding, Tester, brief};
use crate::exit::{Exit, Failure, Finish};
use crate::lab::choice::choose_one;
use crate::lab::execute::{MachineArgs, runtime, stop_on_signal};
use crate::lab::git::Git;
use crate::lab::location::LabDir;
use crate::output;
use crate::targets::Selection;

/// More suspects than this are only counted.
const MAX_LISTED: usize = 30;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exits with 0 when one commit is found, with 3 when several suspects are left, and with 2 when \
                        the case is the same at both ends."
)]
pub struct Args {
    /// The case, by stored or decoded name
    case: String,
    /// Its target, where several have such a case
    #[arg(long)]
    target: Option<String>,
    /// The run whose change is looked into, which gives the case's settings and both commits
    /// [default: the latest, unless --good and --bad are given]
    #[arg(long)]
    run: Option<String>,
    /// A commit that does not have the change
    #[arg(long, value_name = "COMMIT")]
    good: Option<String>,
    /// A later commit that has it
    #[arg(long, value_name = "COMMIT")]
    bad: Option<String>,
    /// The engine's git repository [default: the run's, or the current folder]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// The target file [default: the run's, or the one in the current folder]
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// Take pictures of a ScummVM target that does not ask for them
    #[arg(long, conflicts_with = "run")]
    screenshots: bool,
    /// The series whose results and builds are reused [default: the run's, or default]
    #[arg(long, value_name = "NAME", conflicts_with = "run")]
    series: Option<String>,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

/// What is asked.
struct Question {
    lab: Lab,
    subject: Subject,
    series: String,
    git: Git,
    range: Range,
    locator: BuildLocator,
}

#[derive(Debug, Serialize)]
struct Answer {
    target: String,
    case: String,
    good: String,
    bad: String,
    /// The first commit that changed it, where one is left.
    commit: Option<String>,
    /// Oldest first.
    suspects: Vec<Commit>,
    /// How often the build command was run.
    builds: u32,
    steps: Vec<super::tester::Step>,
    /// The runs on whose change the answer was recorded.
    recorded_on: Vec<RunId>,
}

impl Args {
    pub fn run(self) -> Finish {
        let answer = runtime()?.block_on(async { self.answer(self.question().await?).await })?;
        if self.json {
            output::json(&answer)?;
        } else {
            print(&answer)?;
        }
        Ok(if answer.commit.is_some() {
            Exit::Quiet
        } else {
            Exit::Incomplete
        })
    }

    async fn question(&self) -> Result<Question, Failure> {
        let cache = self.lab.cache();
        let git = |origin: &Origin| {
            Git::open(
                &self
                    .repo
                    .clone()
                    .or(origin.repo.as_ref().map(PathBuf::from))
                    .unwrap_or(".".into()),
            )
        };
        if let (None, Some(good), Some(bad)) = (&self.run, &self.good, &self.bad) {
            let git = git(&Origin::default())?;
            let range = Range::read(&git, good, bad)?;
            let mut selection = Selection {
                case: vec![self.case.clone()],
                screenshots: self.screenshots,
                ..Selection::default()
            };
            (selection.file.targets, selection.file.target) =
                (self.targets.clone(), Vec::from_iter(self.target.clone()));
            let prepared = selection.prepare(None, &cache)?;
            let target = match &prepared.targets[..] {
                [planned] if planned.target.cases.len() == 1 => planned.target.clone(),
                _ => {
                    return Err(Failure::usage(format!(
                        "{:?} names several cases: give the whole name, and its --target",
                        self.case
                    )));
                }
            };
            let folder = prepared.folders.get(&target.id).cloned();
            let folder = folder.ok_or_else(|| {
                Failure::usage(format!(
                    "the folder of the target {:?} is not on this machine",
                    target.id
                ))
            })?;
            let lab = self.lab.create()?;
            MachineArgs::store_attachments(&lab, &prepared)?;
            let series = self
                .series
                .as_deref()
                .unwrap_or(Plan::DEFAULT_SERIES)
                .to_owned();
            let locator = BuildLocator::new(Arc::new(lab.clone()), &cache)?;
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
            });
        }
        let lab = self.lab.open()?;
        let report = lab.report(lab.find_run(self.run.as_deref().unwrap_or("latest"))?)?;
        let (run, case) = (
            report.summary.run,
            choose_one(&report, self.target.as_ref(), &self.case)?,
        );
        let good = self
            .good
            .as_ref()
            .or(case.suspects.as_ref().map(|suspects| &suspects.good));
        let (Some(good), Some(bad)) = (good, self.bad.as_ref().or(report.summary.commit.as_ref()))
        else {
            return Err(Failure::usage(format!(
                "in run {run}, {} has no change between two commits: give --good and --bad",
                case.key()
            )));
        };
        let origin = lab.origin(run)?;
        let git = git(&origin)?;
        let range = Range::read(&git, good, bad)?;
        let target = lab.recipe(run, &case.key())?.target;
        let mut locator = BuildLocator::new(Arc::new(lab.clone()), &cache)?;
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
        })
    }

    async fn answer(
        &self,
        Question {
            lab,
            subject,
            series,
            git,
            range,
            locator,
        }: Question,
    ) -> Result<Answer, Failure> {
        let cache = self.lab.cache();
        let builder = Builder::new(&self.build, &git, &cache)?;
        let mut tester = Tester::new(
            &lab,
            &subject,
            (&series, git.dir()),
            locator,
            builder,
            self.machine.options(),
            stop_on_signal()?,
        );
        tester.start(&range.good, range.commits.len()).await?;

        let stored = tester.with_results(&range.commits)?;
        let mut search = Search::new(&range.parents);
        let last = range.commits.len() - 1;
        let mut bad_seen = false;
        let mut seen = HashSet::new();
        // What the lab already knows costs nothing, so it is asked first. The bad end is built
        // only if no commit before it turns out bad.
        while let Some(place) = (stored[last] && seen.is_empty())
            .then_some(last)
            .or_else(|| search.next(|place| stored[place]))
            .or_else(|| search.next(|_| true))
            .or((!bad_seen && !seen.contains(&last)).then_some(last))
        {
            seen.insert(place);
            match tester.test(&range.commits[place]).await? {
                Finding::Good if place == last => {
                    return Err(Failure::usage(format!(
                        "{} is the same at the good and the bad commit",
                        subject.key()
                    )));
                }
                Finding::Good => search.mark_good(place),
                Finding::Bad => {
                    search.mark_bad(place);
                    bad_seen = true;
                }
                Finding::Skipped => search.skip(place),
            }
        }
        if !bad_seen {
            return Err(Failure::incomplete(format!(
                "no commit that could be tested has a change, and {} could not be",
                brief(range.bad())
            )));
        }

        let suspects: Vec<Commit> = search
            .suspects()
            .into_iter()
            .map(|place| range.commits[place].clone())
            .collect();
        let key = subject.key();
        let mut recorded_on = Vec::new();
        for (run, change) in lab.suspected_changes(&series, &key)? {
            let (oldest, newest) = (&suspects[0].id, &suspects[suspects.len() - 1].id);
            let is_wider = !change.bisected.is_empty() && change.bisected.len() < suspects.len();
            if !is_wider
                && holds(&git, &change.bad, newest)
                && git.commit(&change.good).is_some()
                && !holds(&git, &change.good, oldest)
            {
                lab.record_bisection(run, &key, &suspects)?;
                recorded_on.push(run);
            }
        }
        Ok(Answer {
            target: key.target,
            case: key.case,
            good: range.good.id.clone(),
            bad: range.bad().id.clone(),
            commit: (suspects.len() == 1).then(|| suspects[0].id.clone()),
            suspects,
            builds: tester.builds,
            steps: tester.steps,
            recorded_on,
        })
    }
}

fn print(answer: &Answer) -> Result<(), Failure> {
    let name = printable(&framelab_detection::name::display(&answer.case));
    output::line(match answer.suspects.len() {
        1 => format!("The first commit that changed {name}:"),
        many => format!(
            "One of these {many} commits changed {name}; those before the last could not be tested:"
        ),
    })?;
    let unlisted = answer.suspects.len().saturating_sub(MAX_LISTED);
    if unlisted > 0 {
        output::line(format!("  {}, and then", count(unlisted, "older commit")))?;
    }
    for commit in &answer.suspects[unlisted..] {
        output::line(format!("  {} {}", commit.id, printable(&commit.subject)))?;
    }
    output::line(format!(
        "Searched {}..{} with {}.",
        &answer.good[..10],
        &answer.bad[..10],
        count(answer.builds, "build")
    ))?;
    answer
        .recorded_on
        .iter()
        .try_for_each(|run| output::line(format!("Recorded on the change in run {run}.")))
}
