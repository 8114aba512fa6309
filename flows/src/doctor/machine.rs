//! Checks of this machine, whatever the engine and the targets are.

use std::path::Path;
use std::process::{Command, Stdio};

use bytesize::ByteSize;
use framelab_model::{Case, CommandDriver, Driver, Outcome, Target};
use framelab_worker::{Isolation, LocalBuild, check_fixed_addresses};

use super::problem::Problem;
use super::trial::Trial;
use crate::{Error, Result};

/// With less free space than this, a run is likely to fill the disk.
const ROOM: u64 = 1 << 30;

const PYTHON_PROBE: &str = "import sys, venv, ensurepip; assert sys.version_info >= (3, 11); print('Python', sys.version.split()[0])";

pub(super) fn git() -> Result<String> {
    version("git", &["--version"], "--repo and bisect need git")
}

pub(super) fn python() -> Result<String> {
    version(
        "python3",
        &["-c", PYTHON_PROBE],
        "Buildbot needs Python 3.11 or later, with venv",
    )
}

fn version(program: &str, args: &[&str], otherwise: &'static str) -> Result<String> {
    let output = Command::new(program)
        .args(args)
        .stdin(Stdio::null())
        .output()
        .ok()
        .filter(|output| output.status.success());
    output
        .map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned())
        .ok_or_else(|| Problem::Tool { advice: otherwise }.into())
}

/// Whether a folder, or the one that it would be made in, can be written to and has room.
pub(super) fn room(folder: &Path) -> Result<String> {
    let cannot =
        |error| Error::system(error).context(format!("cannot write to {}", folder.display()));
    let absolute = std::path::absolute(folder).map_err(cannot)?;
    let existing = absolute
        .ancestors()
        .find(|place| place.exists())
        .unwrap_or(&absolute);
    tempfile::tempfile_in(existing).map_err(cannot)?;
    let disk = rustix::fs::statvfs(existing).map_err(|error| cannot(error.into()))?;
    let free = disk.f_bavail.saturating_mul(disk.f_frsize);
    let finding = format!(
        "{:.2} free for {}",
        ByteSize(free).display().iec(),
        folder.display()
    );
    if free < ROOM {
        Err(Problem::LittleRoom { finding }.into())
    } else {
        Ok(finding)
    }
}

pub(super) fn fixed_addresses() -> Result<String> {
    match check_fixed_addresses() {
        Ok(()) => Ok("engines run without address randomisation".to_owned()),
        Err(error) => Err(Problem::RandomAddresses {
            error: error.to_string(),
        }
        .into()),
    }
}

/// Runs one case, whose engine is this program.
pub(super) async fn trial(isolation: Isolation, is_strict: bool) -> Result<String> {
    let cache = tempfile::tempdir().map_err(Error::system)?;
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
    let case = Trial::run(&build, target, &[], (isolation, is_strict))
        .await?
        .case;
    match case.outcome {
        Outcome::Ok => Ok("a trial case was started, supervised and stored".to_owned()),
        _ => Err(Problem::TrialFailed {
            detail: case.detail.unwrap_or_default(),
        }
        .into()),
    }
}
