//! A fleet's master machine from one command: the dashboard, the targets and Buildbot's master.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use framelab_buildbot::{FirstSettings, SETTINGS_FILE, Settings, Setup, Token};
use framelab_report::count;
use framelab_worker::remote::{Client, RemoteLab};
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use super::buildbot::{make_private_folder, write_setup};
use super::python::{self, Tool};
use super::{push_targets, trigger};
use crate::git::Git;
use crate::targets::Selection;
use crate::{Context, Error, Result, Shortfall};

const START_TIMEOUT: Duration = Duration::from_secs(300);
const STOP_TIMEOUT: Duration = Duration::from_secs(30);

/// A fleet to start.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct MasterRequest {
    /// Its folder.
    pub dir: PathBuf,
    /// For a folder without settings: what git is to fetch, if not the `origin` of the current folder.
    pub repository: Option<String>,
    /// Likewise: the target file, if not that of the current folder.
    pub targets: Option<PathBuf>,
    /// Likewise: the addresses, and how many workers.
    pub first: FirstSettings,
}

impl MasterRequest {
    /// Whether the folder has settings already, which are then all that counts.
    pub fn has_settings(&self) -> bool {
        self.dir.join(SETTINGS_FILE).exists()
    }

    /// Runs the fleet until it is stopped, or a part of it fails. `on_ready` gets its addresses and
    /// the workers' commands.
    pub async fn run(&self, context: &Context, on_ready: impl FnOnce(&str)) -> Result<()> {
        let dir = path::absolute(&self.dir).map_err(Error::input)?;
        let file = dir.join(SETTINGS_FILE);
        if !self.has_settings() {
            let text = self.first_settings()?.text();
            make_private_folder(&dir)?;
            fs::write(&file, text)
                .map_err(|error| Error::input(error).context(format!("cannot write {file:?}")))?;
            context.note(format!(
                "Wrote {}; to change it, edit it and start the fleet again.",
                file.display()
            ));
        }
        let (settings, setup, _) =
            write_setup(&dir, &file, |settings| Some(settings.lab_dir(&dir)))?;
        let buildbot = python::install(Tool::Master, &dir, context)?;
        let stop = context.stop_token()?;
        let mut parts = Parts::default();
        let serve = async {
            parts
                .start(&dir, &settings, &setup, &buildbot, context)
                .await?;
            on_ready(&greeting(&settings, &setup)?);
            parts.until(async || false).await
        };
        let ended = stop.run_until_cancelled(serve).await;
        parts.stop().await;
        ended.unwrap_or(Ok(()))
    }

    fn first_settings(&self) -> Result<FirstSettings> {
        let mut first = self.first.clone();
        first.targets = Selection::of_file(self.targets.clone())
            .read()?
            .path
            .to_string_lossy()
            .into_owned();
        let git = Git::anywhere();
        let repository = self.repository.clone().map_or_else(
            || {
                git.ask(&["remote", "get-url", "origin"])
                    .or_else(|_| git.ask(&["rev-parse", "--show-toplevel"]))
            },
            Ok,
        );
        let repository = repository.map_err(|error| {
            error.context("run this in the engine's checkout, or give --repository")
        })?;
        first.repository = fs::canonicalize(&repository)
            .map_or(repository, |it| it.to_string_lossy().into_owned());
        let mut ask = vec!["ls-remote", "--symref"];
        if first.repository.starts_with('/') || first.repository.starts_with("file://") {
            ask.push("--upload-pack=git -c 'safe.directory=*' upload-pack");
        }
        let head = git.ask(&[&ask[..], &["--", &first.repository, "HEAD"]].concat())?;
        if let Some((branch, _)) = head
            .strip_prefix("ref: refs/heads/")
            .and_then(|it| it.split_once('\t'))
        {
            branch.clone_into(&mut first.main_branch);
        }
        Ok(first)
    }
}

/// The processes, each with where to look if it fails.
#[derive(Default)]
struct Parts(Vec<(&'static str, Child, String)>);

impl Parts {
    async fn start(
        &mut self,
        dir: &Path,
        settings: &Settings,
        setup: &Setup,
        buildbot: &Path,
        context: &Context,
    ) -> Result<()> {
        let mut serve = std::process::Command::new(std::env::current_exe().map_err(Error::system)?);
        serve
            .current_dir(dir)
            .arg("serve")
            .arg("--lab")
            .arg(settings.lab_dir(dir));
        serve.args(settings.serve_args());
        self.spawn("the dashboard", serve, "see above".to_owned())?;
        let address = settings.local_lab();
        let token = setup.token(Token::Ci);
        let lab = RemoteLab::new(Client::new(&address, token.as_deref(), START_TIMEOUT)?);
        let http = trigger::client()?;
        let answers = async |url: &str| {
            http.get(url)
                .send()
                .await
                .is_ok_and(|it| it.status().is_success())
        };
        self.until(async || answers(&format!("{address}healthz")).await)
            .await?;
        if let Some(file) = settings.targets(dir) {
            let done = push_targets(
                &lab,
                &Selection::of_file(Some(file)),
                settings.list(),
                context,
            )
            .await?;
            context.note(format!("The lab has {}.", count(done.targets, "target")));
        }

        let master = setup.master();
        python::run(
            std::process::Command::new(buildbot)
                .arg("upgrade-master")
                .arg(&master),
        )?;
        let mut start = std::process::Command::new(buildbot);
        start
            .args(["start", "--nodaemon"])
            .arg(&master)
            .stdout(Stdio::null());
        super::withhold_bucket_keys(&mut start);
        self.spawn(
            "Buildbot's master",
            start,
            format!("see {}", master.join("twistd.log").display()),
        )?;
        let masters = format!("{}api/v2/masters", settings.local_buildbot());
        self.until(async || answers(&masters).await).await
    }

    /// In a group of its own, so that Ctrl-C stops the parts in order.
    fn spawn(
        &mut self,
        name: &'static str,
        mut command: std::process::Command,
        log: String,
    ) -> Result<()> {
        command.stdin(Stdio::null()).process_group(0);
        let child = Command::from(command).kill_on_drop(true).spawn();
        let child =
            child.map_err(|error| Error::system(error).context(format!("cannot start {name}")))?;
        self.0.push((name, child, log));
        Ok(())
    }

    /// Waits for a condition, unless a part ends first.
    async fn until(&mut self, holds: impl AsyncFn() -> bool) -> Result<()> {
        loop {
            sleep(Duration::from_millis(250)).await;
            let is_ready = holds().await;
            for (name, child, log) in &mut self.0 {
                if let Some(status) = child.try_wait().map_err(Error::system)? {
                    let (program, how) = ((*name).to_owned(), format!("{status}; {log}"));
                    return Err(Shortfall::Ended { program, how }.into());
                }
            }
            if is_ready {
                return Ok(());
            }
        }
    }

    /// The master goes first, since it closes its runs in the lab.
    async fn stop(self) {
        for (_, mut child, _) in self.0.into_iter().rev() {
            if let Some(pid) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
                let _ = kill_process(pid, Signal::TERM);
                let _ = timeout(STOP_TIMEOUT, child.wait()).await;
            }
        }
    }
}

fn greeting(settings: &Settings, setup: &Setup) -> Result<String> {
    let url = settings.url();
    let mut text = format!(
        "Buildbot: {url} (user admin, password in {})\nWebhook: {url}change_hook/github (secret in {})\n\n\
         The fleet is up. On each worker, run one of:\n",
        setup.secret_path("admin-password").display(),
        setup.secret_path("webhook").display(),
    );
    for invitation in setup.invitations(settings).map_err(Error::input)? {
        text += &format!("  framelab fleet join '{invitation}'\n");
    }
    Ok(text)
}
