//! `framelab doctor`: what is missing on this machine, found by trying each thing.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use framelab_history::{Error, FORMAT_VERSION, Lab};
use framelab_model::{Case, CommandDriver, Driver, Outcome, Plan, PlannedTarget, Target};
use framelab_report::{columns, count, printable};
use framelab_worker::{Isolation, LocalBuild, Options, Places};
use indicatif::HumanBytes;
use serde::Serialize;

use crate::exit::{Exit, Failure, Finish};
use crate::lab::engine::EngineArgs;
use crate::lab::execute::runtime;
use crate::lab::location::LabDir;
use crate::output;
use crate::targets::Selection;

/// With less free space than this, a run is likely to fill the disk.
const ROOM: u64 = 1 << 30;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// A target file to check too
    #[arg(long, value_name = "FILE")]
    targets: Option<std::path::PathBuf>,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    /// Whether running cases needs it. The others are needed only for what `finding` says.
    required: bool,
    finding: String,
}

impl Check {
    fn new(name: &'static str, required: bool, tried: Result<String, Failure>) -> Self {
        Self {
            name,
            required,
            ok: tried.is_ok(),
            finding: tried.unwrap_or_else(|failure| failure.to_string()),
        }
    }
}

impl Args {
    pub fn run(self) -> Finish {
        let cache = self.lab.cache();
        let overlay = trial(Isolation::Overlay)
            .map(|_| "cases get the game through an overlay, at no cost per byte".to_owned());
        let overlay = overlay.map_err(|failure| {
            failure.context("each job will copy the game; allow user namespaces to avoid that")
        });
        let mut checks = vec![
            Check::new("running a case", true, trial(Isolation::Copy)),
            Check::new("overlay", false, overlay),
            Check::new("scratch space", true, room(&std::env::temp_dir())),
            Check::new("cache", true, room(&cache)),
            Check::new("lab", true, self.check_lab()),
            Check::new(
                "git",
                false,
                version("git", &["--version"], "--repo and bisect need git"),
            ),
            Check::new(
                "python",
                false,
                version(
                    "python3",
                    &["-c", PYTHON_PROBE],
                    "Buildbot needs Python 3.11 or later, with venv",
                ),
            ),
        ];
        if self.engine.engine.is_some() {
            let engine = self
                .engine
                .resolve(&cache)
                .map(|it| format!("{}, build {}", it.build.exe, it.build.digest.short()));
            checks.push(Check::new("engine", true, engine));
        }
        if self.targets.is_some() {
            checks.push(Check::new("targets", true, self.check_targets(&cache)));
        }
        if self.json {
            output::json(&serde_json::json!({ "checks": checks }))?;
        } else {
            let state = |check: &Check| {
                if check.ok {
                    "ok"
                } else if check.required {
                    "MISSING"
                } else {
                    "optional"
                }
            };
            let row = |check: &Check| {
                [state(check), check.name, &printable(&check.finding)].map(String::from)
            };
            output::text(&columns(
                ["state", "check", "finding"],
                checks.iter().map(row),
            ))?;
        }
        Ok(if checks.iter().all(|check| check.ok || !check.required) {
            Exit::Quiet
        } else {
            Exit::Incomplete
        })
    }

    fn check_lab(&self) -> Result<String, Failure> {
        let state = match Lab::open(&self.lab.dir) {
            Ok(_) => format!("format {FORMAT_VERSION}"),
            Err(Error::NoLab(_)) => "none yet".to_owned(),
            Err(error) => return Err(error.into()),
        };
        Ok(format!("{state}; {}", room(&self.lab.dir)?))
    }

    fn check_targets(&self, cache: &Path) -> Result<String, Failure> {
        let mut selection = Selection::default();
        selection.file.targets.clone_from(&self.targets);
        let prepared = selection.prepare(None, cache)?;
        let absent = prepared
            .targets
            .iter()
            .map(|planned| &planned.target)
            .filter(|target| {
                !target.cases.is_empty() && !prepared.folders.contains_key(&target.id)
            });
        match absent.count() {
            0 => Ok(count(prepared.targets.len(), "target")),
            absent => Err(Failure::usage(format!(
                "no folder for {}; `framelab targets check` says more",
                count(absent, "target")
            ))),
        }
    }
}

const PYTHON_PROBE: &str = "import sys, venv, ensurepip; assert sys.version_info >= (3, 11); print('Python', sys.version.split()[0])";

fn version(program: &str, args: &[&str], otherwise: &'static str) -> Result<String, Failure> {
    let output = Command::new(program)
        .args(args)
        .stdin(Stdio::null())
        .output()
        .ok()
        .filter(|output| output.status.success());
    output
        .map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned())
        .ok_or_else(|| Failure::usage(otherwise))
}

/// Whether a folder, or the one that it would be made in, can be written to and has room.
fn room(folder: &Path) -> Result<String, Failure> {
    let cannot =
        |error| Failure::lab(error).context(format!("cannot write to {}", folder.display()));
    let absolute = std::path::absolute(folder).map_err(cannot)?;
    let existing = absolute
        .ancestors()
        .find(|place| place.exists())
        .unwrap_or(&absolute);
    tempfile::tempfile_in(existing).map_err(cannot)?;
    let disk = rustix::fs::statvfs(existing).map_err(|error| cannot(error.into()))?;
    let free = disk.f_bavail.saturating_mul(disk.f_frsize);
    let finding = format!("{} free for {}", HumanBytes(free), folder.display());
    if free < ROOM {
        Err(Failure::incomplete(format!("only {finding}")))
    } else {
        Ok(finding)
    }
}

/// Runs one case, whose engine is this program, in a lab of its own.
fn trial(isolation: Isolation) -> Result<String, Failure> {
    let dir = tempfile::tempdir().map_err(Failure::lab)?;
    let game = dir.path().join("game");
    fs::create_dir(&game).map_err(Failure::lab)?;
    let build = LocalBuild::builtin(&dir.path().join("cache"))?;
    let command = ["{engine}", "--version"].map(String::from).into();
    let target = Target {
        id: "trial".into(),
        cases: vec![Case::named("trial")],
        driver: Driver::Command(CommandDriver {
            command,
            ..CommandDriver::default()
        }),
        ..Target::default()
    };
    let lab = Lab::create(dir.path().join("lab"))?;
    let run = lab.plan(&Plan::new(
        build.build,
        vec![PlannedTarget {
            target,
            filtered: false,
        }],
    ))?;
    let places = Places {
        build_root: build.root,
        folders: [("trial".to_owned(), game)].into(),
    };
    let options = Options {
        isolation,
        ..Options::default()
    };
    let work = framelab_worker::work(
        Arc::new(lab.clone()),
        lab.shard(run, None)?,
        places,
        options,
        drop,
        Default::default(),
    );
    runtime()?.block_on(work).map_err(Failure::lab)?;
    match &lab.report(run)?.cases[..] {
        [case] if case.outcome == Outcome::Ok => {
            Ok("a trial case was started, supervised and stored".to_owned())
        }
        cases => Err(Failure::incomplete(format!(
            "a trial case did not run: {}",
            cases
                .iter()
                .filter_map(|case| case.detail.as_deref())
                .collect::<String>()
        ))),
    }
}
