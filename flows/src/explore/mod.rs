//! Searching for input that reaches new pictures and log lines, and for the faults behind it.

mod attempt;
mod changes;
mod faults;
mod files;
mod job;
mod moves;
mod search;
mod shrink;
mod sights;
mod source;
mod spots;
mod starts;
mod subject;
mod versus;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use framelab_model::Exploration;
use framelab_targets::is_from_scripts;
use framelab_worker::{Places, Trials};
use tokio::runtime::Handle;

use self::job::{Explorer, Side};
pub use self::source::ServedRun;
use self::source::Source;
use self::subject::Explored;
use crate::targets::Selection;
use crate::{Context, Engine, Error, Result};

/// What to explore, and for how long.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ExploreRequest {
    /// The build to search.
    pub engine: Engine,
    /// An earlier build, which gets the same input.
    pub against: Option<Engine>,
    /// The cases. They need not be playthroughs.
    pub selection: Selection,
    /// Where the scripts go. The search goes on from those that are there.
    pub out: PathBuf,
    /// On the wall clock. The plays and the shrinking that are under way then are finished.
    pub time: Duration,
    /// Of the input. Without one, each search is another.
    pub seed: Option<u64>,
    /// Plays the plain monkey in place of the search, to compare them.
    pub is_monkey: bool,
}

impl ExploreRequest {
    /// Of one build.
    pub fn new(engine: Engine, selection: Selection, out: PathBuf, time: Duration) -> Self {
        Self {
            engine,
            against: None,
            selection,
            out,
            time,
            seed: None,
            is_monkey: false,
        }
    }

    /// A search that is stopped still gives what it has found.
    pub async fn explore(self, context: &Context) -> Result<Exploration> {
        let source = Source::here(&self.engine, &self.selection, context)?;
        self.search(source, context).await
    }

    /// The same, with a run's build and cases in place of `engine` and `selection`.
    pub async fn explore_run(self, run: &ServedRun, context: &Context) -> Result<Exploration> {
        let (source, _fetched) = Source::served(run, context).await?;
        self.search(source, context).await
    }

    async fn search(self, mut source: Source, context: &Context) -> Result<Exploration> {
        let against = self
            .against
            .as_ref()
            .map(|it| it.resolve(&context.cache))
            .transpose()?;
        for target in &mut source.targets {
            target.cases.retain(|case| !is_from_scripts(case));
            (target.sdl, target.limits.frames) = (None, u32::MAX);
        }
        let cases = Explored::all(&source, &self.out)?;
        let Source {
            build,
            targets,
            folders,
            ..
        } = source;
        std::fs::create_dir_all(&self.out).map_err(|error| {
            Error::input(error).context(format!("cannot make {}", self.out.display()))
        })?;
        let stop = context.stop_token()?.child_token();
        let side = |build: framelab_worker::LocalBuild| {
            let places = Places {
                build_root: build.root.clone(),
                folders: folders.clone(),
            };
            let trials = Trials::new(
                &build.build,
                &targets,
                &places,
                &context.options,
                stop.clone(),
            )?;
            Ok::<_, Error>(Side { build, trials })
        };
        let explorer = Explorer {
            main: side(build)?,
            against: against.map(side).transpose()?,
            seed: self.seed.unwrap_or_else(|| fastrand::u32(..).into()),
            request: self,
            targets,
            folders,
            context: context.clone(),
            runtime: Handle::current(),
            stop,
        };
        let search = tokio::task::spawn_blocking(move || explorer.run(cases));
        search.await.map_err(Error::system)?
    }
}

/// A job's panic is passed on when the jobs end; until then the others must be able to stop.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
