//! `framelab doctor`: what is missing on this machine, found by trying each thing.

use std::path::Path;
use std::process::{Command, Stdio};

use framelab_history::{Error, FORMAT_VERSION, Lab};
use framelab_model::{BuildKind, Case, CommandDriver, Driver, Outcome, Target};
use framelab_report::{columns, count, printable};
use framelab_worker::{Isolation, LocalBuild, check_fixed_addresses};
use indicatif::HumanBytes;
use serde::Serialize;

use super::engine_data;
use super::trial::Trial;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::engine::EngineArgs;
use crate::lab::location::LabDir;
use crate::output;
use crate::targets::{Prepared, Selection};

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
            Check::new("fixed addresses", false, fixed_addresses()),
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
            let build = self.engine.resolve(&cache);
            let scummvm = build.as_ref().ok().filter(|it| self.is_scummvm(it, &cache));
            let data = scummvm.map(engine_data::check);
            let engine =
                build.map(|it| format!("{}, build {}", it.build.exe, it.build.digest.short()));
            checks.push(Check::new("engine", true, engine));
            checks.extend(data.map(|data| Check::new("engine data", false, data)));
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

    /// By its name, or by the driver that the targets start it with.
    fn is_scummvm(&self, build: &LocalBuild, cache: &Path) -> bool {
        let is_driven = |prepared: Prepared| {
            let mut drivers = prepared.targets.iter().map(|it| &it.target.driver);
            drivers.any(|driver| matches!(driver, Driver::Scummvm(_)))
        };
        build.build.kind != BuildKind::Builtin
            && (build.build.exe.to_lowercase().contains("scummvm")
                || (self.targets.is_some() && self.prepare(cache).is_ok_and(is_driven)))
    }

    fn prepare(&self, cache: &Path) -> Result<Prepared, Failure> {
        let mut selection = Selection::default();
        selection.file.targets.clone_from(&self.targets);
        selection.prepare(None, cache)
    }

    fn check_targets(&self, cache: &Path) -> Result<String, Failure> {
        let prepared = self.prepare(cache)?;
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

fn fixed_addresses() -> Result<String, Failure> {
    match check_fixed_addresses() {
        Ok(()) => Ok("engines run without address randomisation".to_owned()),
        Err(error) => Err(Failure::usage(format!(
            "address randomisation cannot be turned off ({error}), so cases that compare pointers may flake; \
             in a container, allow the personality system call"
        ))),
    }
}

/// Runs one case, whose engine is this program.
fn trial(isolation: Isolation) -> Result<String, Failure> {
    let cache = tempfile::tempdir().map_err(Failure::lab)?;
    let build = LocalBuild::builtin(cache.path())?;
    let command = ["{engine}", "--version"].map(String::from).into();
    let target = Target {
        cases: vec![Case::named("trial")],
        driver: Driver::Command(CommandDriver {
            command,
            ..CommandDriver::default()
        }),
        ..Target::default()
    };
    let case = Trial::run(&build, target, &[], isolation)?.case;
    match case.outcome {
        Outcome::Ok => Ok("a trial case was started, supervised and stored".to_owned()),
        _ => Err(Failure::incomplete(format!(
            "a trial case did not run: {}",
            case.detail.unwrap_or_default()
        ))),
    }
}
