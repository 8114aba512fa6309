//! Builds commits with the user's command, in a checkout of the lab's own. The user's working tree
//! is never touched, and the checkout is kept, so that builds are incremental.

use std::cell::Cell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;

use framelab_model::{BuildKind, Digest};
use framelab_worker::LocalBuild;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::Command;
use tokio_util::sync::CancellationToken;
use walkdir::WalkDir;

use crate::git::Git;
use crate::leftovers;
use crate::{Engine, Error, Result, Shortfall};

/// How to make the engine from its source.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BuildCommand {
    /// A shell command, which is run at the top of a checkout.
    pub shell: String,
    /// What it makes, from there: an executable, a folder or an archive.
    pub engine: PathBuf,
    /// The executable within a folder or archive, if it is not `scummvm`.
    pub exe: Option<String>,
}

impl BuildCommand {
    /// From its three fields.
    pub fn new(shell: String, engine: PathBuf, exe: Option<String>) -> Self {
        Self { shell, engine, exe }
    }
}

pub(crate) struct Builder<'a> {
    command: &'a BuildCommand,
    checkout: Git,
    logs: PathBuf,
    cache: &'a Path,
    /// Whether the command has been seen to write the engine.
    writes_engine: Cell<bool>,
    /// Two bisections of one repository take turns.
    _lock: File,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(command: &'a BuildCommand, repo: &Git, cache: &'a Path) -> Result<Self> {
        let objects = repo.ask(&["rev-parse", "--path-format=absolute", "--git-common-dir"])?;
        let home = cache
            .join("bisect")
            .join(Digest::of_json(&(&objects, &command.shell)).short());
        let cannot = |error| Error::system(error).context(format!("cannot use {}", home.display()));
        let lock = fs::create_dir_all(&home)
            .and_then(|()| File::create(home.join("lock")))
            .map_err(cannot)?;
        lock.lock().map_err(cannot)?;
        let source = home.join("source");
        if !source.join(".git").exists() {
            // It borrows the repository's objects, so it has every commit, later ones too.
            repo.ask(&[
                "clone",
                "--quiet",
                "--shared",
                "--no-checkout",
                "--",
                &objects,
                &source.to_string_lossy(),
            ])?;
        }
        Ok(Self {
            command,
            checkout: Git::open(&source)?,
            logs: home,
            cache,
            writes_engine: Cell::new(false),
            _lock: lock,
        })
    }

    /// What the last build made.
    pub(crate) fn engine(&self) -> Engine {
        Engine::new(
            Some(self.checkout.dir().join(&self.command.engine)),
            self.command.exe.clone(),
        )
    }

    /// The build of a commit, or why there is none.
    pub(crate) async fn build(
        &self,
        commit: &str,
        stop: &CancellationToken,
    ) -> Result<Result<LocalBuild, String>> {
        let engine = self.checkout.dir().join(&self.command.engine);
        let exe = self.command.exe.as_deref();
        self.checkout
            .ask(&["checkout", "--quiet", "--force", "--detach", commit])?;
        leftovers::remove(&self.checkout, &self.command.engine, exe)?;
        // What lies outside the checkout is not ours to remove, so it must be seen to be written.
        let outside = || {
            let is_outside = leftovers::inside(self.checkout.dir(), &engine).is_none();
            is_outside.then(|| last_written(&engine)).flatten()
        };
        let before = outside();

        let log_path = self.logs.join(format!("{commit}.log"));
        let cannot = |error| {
            Error::system(error).context(format!(
                "cannot run the build command with its log in {}",
                log_path.display()
            ))
        };
        let log = File::create(&log_path).map_err(cannot)?;
        let mut child = Command::new("sh")
            .args(["-c", &self.command.shell])
            .current_dir(self.checkout.dir())
            .env("FRAMELAB_COMMIT", commit)
            .stdin(Stdio::null())
            .stdout(log.try_clone().map_err(cannot)?)
            .stderr(log)
            .process_group(0)
            .spawn()
            .map_err(cannot)?;
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let Some(status) = stop.run_until_cancelled(child.wait()).await else {
            let _ = group.map(|group| kill_process_group(group, Signal::KILL));
            return Err(Shortfall::Stopped.into());
        };
        if !status.map_err(cannot)?.success() {
            return Ok(Err(format!(
                "it does not build; see {}",
                log_path.display()
            )));
        }
        let is_untouched = before.is_some() && outside() == before;
        self.writes_engine
            .set(self.writes_engine.get() || !is_untouched);
        if is_untouched && !self.is_launcher(&engine) {
            return Ok(Err(format!(
                "the build command left {} as it was; see {}",
                engine.display(),
                log_path.display()
            )));
        }
        Ok(
            match LocalBuild::resolve(&engine, exe, self.cache)
                .and_then(|build| build.with_dependencies(self.cache))
            {
                Err(error) if error.is_bad_input() => Err(Error::from(error).with_causes()),
                build => Ok(build?),
            },
        )
    }

    /// A lone script that no build writes is the same for every commit, and starts what was built.
    fn is_launcher(&self, engine: &Path) -> bool {
        !self.writes_engine.get()
            && LocalBuild::resolve(engine, None, self.cache)
                .is_ok_and(|found| found.build.kind == BuildKind::Script)
    }
}

/// When a file, or any in a folder, was last written.
fn last_written(path: &Path) -> Option<SystemTime> {
    let entries = WalkDir::new(path).follow_links(true).into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| entry.metadata().ok()?.modified().ok())
        .max()
}
