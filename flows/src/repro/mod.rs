//! A stored result's case, on this machine.
//!
//! A [`StoredCase`] is found in a lab or on a server. With its build and its game it is a
//! [`Repro`], which can be run, or set up for a person to run.

mod address;
mod inspect;
mod script;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use framelab_history::Lab;
use framelab_model::{Blob, LabLink, Moment, Origin, Recipe, RunId, RunKind, RunReport, Verdict};
use framelab_worker::playthrough::{PlaySetup, own_script};
use framelab_worker::remote::RemoteLab;
use framelab_worker::{LocalBuild, Screen};

pub use self::address::Address;
pub(crate) use self::address::copy_blobs;
use crate::bisect::{BuildCommand, Builder};
use crate::git::Git;
use crate::locator::BuildLocator;
use crate::probe::Subject;
use crate::results::choose_one;
use crate::staging::stage;
use crate::{Context, Engine, Error, Refusal, Result, Shortfall, live};

/// The series of results that came from a server.
const SERIES: &str = "repro";

/// One case of a run.
#[non_exhaustive]
pub struct StoredCase {
    source: Source,
    recipe: Recipe,
    origin: Origin,
}

/// Where the result is.
enum Source {
    Here(Lab, RunId),
    Server(Address, Arc<RemoteLab>),
}

/// A stored case whose build and game are on this machine.
#[non_exhaustive]
pub struct Repro {
    stored: StoredCase,
    subject: Subject,
    build: LocalBuild,
    /// For a playthrough.
    setup: Option<PlaySetup>,
    /// Keeps in the cache what was fetched.
    _locator: BuildLocator,
}

/// A new result beside the stored one.
#[non_exhaustive]
pub struct Reproduction {
    /// The lab that holds both.
    pub lab: Lab,
    /// The run of the new result.
    pub run: RunId,
    /// The new result, with the stored one as its baseline.
    pub report: RunReport,
    /// Whether it was reproduced. A fix, or a change that someone approved, is no reproduction.
    pub is_same: bool,
}

impl StoredCase {
    /// From a lab on this machine. `target` is needed where several have such a case.
    pub fn in_lab(lab: Lab, run: RunId, target: Option<&String>, case: &str) -> Result<Self> {
        let key = choose_one(&lab.report(run)?, target, case)?.key();
        Ok(Self {
            recipe: lab.diagnose().recipe(run, &key)?,
            origin: lab.origin(run)?,
            source: Source::Here(lab, run),
        })
    }

    /// From a server, with a reviewer's token if it needs one.
    pub async fn on_server(address: Address, token: Option<&str>) -> Result<Self> {
        let (server, recipe) = address.open(token).await?;
        Ok(Self {
            source: Source::Server(address, server),
            recipe,
            origin: Origin::default(),
        })
    }

    /// Builds the run's commit as `bisect` would, from `repo` or else the run's repository or the current folder.
    pub async fn make_build(
        &self,
        command: &BuildCommand,
        repo: Option<PathBuf>,
        context: &Context,
    ) -> Result<Engine> {
        let summary = match &self.source {
            Source::Here(lab, run) => lab.summary(*run)?,
            Source::Server(address, server) => server.client().summary(address.run).await?,
        };
        let name = summary
            .commit
            .ok_or(Refusal::NoCommit { run: summary.run })?;
        let git = Git::open(
            &repo
                .or(self.origin.repo.as_ref().map(PathBuf::from))
                .unwrap_or(".".into()),
        )?;
        let Some(commit) = git.commit(&name) else {
            return Err(Refusal::UnknownRangeEnd {
                repo: git.dir().to_owned(),
                name,
            }
            .into());
        };
        let builder = Builder::new(command, &git, &context.cache)?;
        match builder.build(&commit, &context.stop_token()?).await? {
            Ok(_) => Ok(builder.engine()),
            Err(why) => Err(Shortfall::NotBuilt { commit, why }.into()),
        }
    }

    /// Finds the game, and the result's own build unless `engine` names another. `targets` is a
    /// target file that says where the game is, for data that the lab does not hold.
    pub async fn locate(
        self,
        engine: Option<Engine>,
        targets: Option<PathBuf>,
        context: &Context,
    ) -> Result<Repro> {
        let Self { recipe, origin, .. } = &self;
        let link: Arc<dyn LabLink> = match &self.source {
            Source::Here(lab, _) => Arc::new(lab.clone()),
            Source::Server(_, server) => server.clone(),
        };
        let mut locator = BuildLocator::new(Arc::clone(&link), context)?;
        let build = match engine {
            Some(engine) => Some(engine.resolve(&context.cache)?),
            None => locator.build(&recipe.build, origin).await?,
        };
        let Some(build) = build else {
            return Err(Refusal::BuildNotFound {
                build: recipe.build.digest.short(),
            }
            .into());
        };
        let targets = targets.or(origin.targets.as_ref().map(PathBuf::from));
        let subject = Subject {
            target: recipe.target.clone(),
            folder: locator.game(&recipe.target, targets).await?,
        };
        Ok(Repro {
            setup: play_setup(&subject, &build, &*link).await?,
            stored: self,
            subject,
            build,
            _locator: locator,
        })
    }
}

async fn play_setup(
    subject: &Subject,
    build: &LocalBuild,
    lab: &dyn LabLink,
) -> Result<Option<PlaySetup>> {
    let case = &subject.target.cases[0];
    let Some(play) = &case.play else {
        return Ok(None);
    };
    let fetched = tempfile::NamedTempFile::new().map_err(Error::system)?;
    let file = match &play.input {
        Some(input) => {
            lab.fetch(Blob::file(input.digest), fetched.path()).await?;
            Some((input.name.clone(), fetched.path().to_owned()))
        }
        None => subject
            .folder_on(build)
            .and_then(|data| own_script(&subject.target, case, &data)),
    };
    let bytes = file
        .as_ref()
        .map(|(_, path)| fs::read(path))
        .transpose()
        .map_err(Error::input)?;
    let script = file.as_ref().map(|(name, _)| &**name).zip(bytes.as_deref());
    PlaySetup::new(play, script, &subject.target, build.build.kind)
        .map(Some)
        .map_err(Error::input)
}

impl Repro {
    /// Runs the case and compares the two results. One from a server is first copied into the lab
    /// in `local_lab`, which is made if there is none.
    pub async fn run(mut self, local_lab: &Path, context: &Context) -> Result<Reproduction> {
        let (subject, recipe) = (&mut self.subject, &self.stored.recipe);
        let (lab, stored, series) = match &self.stored.source {
            Source::Here(lab, run) => (lab.clone(), *run, lab.summary(*run)?.series),
            Source::Server(address, server) => {
                let lab = Lab::create(local_lab)?;
                subject.target.cases[0].threshold = Some(recipe.threshold.clone());
                let run = address.copy(&**server, recipe, subject, &lab).await?;
                (lab, run, SERIES.to_owned())
            }
        };
        let mut plan = subject.plan(&self.build.build, RunKind::Repro, &series);
        plan.label = Some(format!("repro of run {stored}"));
        let run = subject.run(&lab, &plan, &self.build, context).await?;
        let report = lab.compare_only(stored, run, &subject.key())?;
        let is_same = report
            .cases
            .iter()
            .all(|case| case.verdict == Verdict::Same);
        Ok(Reproduction {
            lab,
            run,
            report,
            is_same,
        })
    }

    /// Sets the case up in a new or empty folder, or else a temporary one that is kept, and gives
    /// its exact command for a shell. A `debugger` is shell text to go in front of the engine.
    pub fn script(
        &self,
        folder: Option<&Path>,
        screen: Screen,
        debugger: Option<&str>,
        context: &Context,
    ) -> Result<String> {
        let dir = match folder {
            Some(dir)
                if dir.exists()
                    && !fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none()) =>
            {
                return Err(Refusal::FolderNotEmpty {
                    folder: dir.to_owned(),
                }
                .into());
            }
            Some(dir) => std::path::absolute(dir),
            None => tempfile::Builder::new()
                .prefix("framelab-repro-")
                .tempdir()
                .map(tempfile::TempDir::keep),
        };
        let dir = dir.map_err(Error::system)?;
        let setup = self
            .setup
            .as_ref()
            .filter(|it| screen == Screen::Headless || it.is_builtin());
        let (run, _) = stage(&self.subject, &self.build, &dir, screen, setup)?;
        Ok(script::text(&run, screen, debugger, context))
    }

    /// Shows a playthrough in a window. It gets to the moment `from` as fast as it can, and goes on
    /// from there in real time.
    pub async fn watch(self, from: u32, context: &Context) -> Result<()> {
        let setup = self.setup.clone().ok_or(Refusal::NoPlaythrough)?;
        if from >= setup.millis {
            return Err(Refusal::PastTheEnd {
                end: Moment::roughly(setup.millis),
            }
            .into());
        }
        let stop = context.stop_token()?;
        let watch = move || live::watch((&self.subject, &self.build), &setup, from, &stop);
        tokio::task::spawn_blocking(watch)
            .await
            .map_err(Error::system)?
    }
}
