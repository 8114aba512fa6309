//! The Python environment that Buildbot runs in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use framelab_buildbot::REQUIREMENTS;

use crate::{Context, Error, Result, Shortfall};

/// One of Buildbot's two programs.
#[derive(Debug, Clone, Copy)]
pub(super) enum Tool {
    Master,
    Worker,
}

/// The program in `$FRAMELAB_VENV`, or else in `dir/venv`, where it is installed or brought up to date.
pub(super) fn install(tool: Tool, dir: &Path, context: &Context) -> Result<PathBuf> {
    let (name, packages) = match tool {
        Tool::Master => ("buildbot", &["--requirement"][..]),
        Tool::Worker => (
            "buildbot-worker",
            &[
                "buildbot-worker",
                "pyOpenSSL",
                "service-identity",
                "--constraint",
            ][..],
        ),
    };
    if let Some(venv) = std::env::var_os("FRAMELAB_VENV").filter(|it| !it.is_empty()) {
        return Ok(Path::new(&venv).join("bin").join(name));
    }
    let venv = dir.join("venv");
    let (wanted, installed) = (venv.join("wanted.txt"), venv.join(format!("{name}.txt")));
    if fs::read_to_string(&installed).ok().as_deref() != Some(REQUIREMENTS) {
        context.note(format!(
            "Installing Buildbot in {}, which takes about a minute.",
            venv.display()
        ));
        let advice = "it needs Python 3.11 or later with its venv module (Debian: python3-venv)";
        let check = "import sys; sys.exit(sys.version_info < (3, 11))";
        run(Command::new("python3").args(["-c", check]))
            .and_then(|()| run(Command::new("python3").args(["-m", "venv"]).arg(&venv)))
            .map_err(|error| error.context(format!("cannot install Buildbot: {advice}")))?;
        fs::write(&wanted, REQUIREMENTS).map_err(Error::system)?;
        let mut pip = Command::new(venv.join("bin/pip"));
        run(pip
            .args(["install", "--quiet", "--disable-pip-version-check"])
            .args(packages)
            .arg(&wanted))?;
        fs::rename(&wanted, &installed).map_err(Error::system)?;
    }
    Ok(venv.join("bin").join(name))
}

/// Runs a program to its end. What it says is shown only if it fails.
pub(super) fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output();
    let output =
        output.map_err(|error| Error::system(error).context(format!("cannot start {program}")))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Err(Shortfall::Ended {
        program,
        how: format!("{}\n{}", output.status, said.trim()),
    }
    .into())
}
