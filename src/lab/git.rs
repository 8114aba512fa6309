//! Questions to a git repository.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::exit::Failure;

/// A repository that git has been found to read.
#[derive(Debug, Clone)]
pub struct Git(PathBuf);

impl Git {
    pub fn open(dir: &Path) -> Result<Self, Failure> {
        let git = Self(std::path::absolute(dir).unwrap_or_else(|_| dir.to_owned()));
        match git.ask(&["rev-parse", "--git-dir"]) {
            Ok(_) => Ok(git),
            Err(failure) => Err(failure.context(format!(
                "--repo {} is not a git repository that can be read",
                dir.display()
            ))),
        }
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    /// What git prints, without the last line feed.
    pub fn ask(&self, args: &[&str]) -> Result<String, Failure> {
        let output = Command::new("git")
            .arg("-C")
            .arg(&self.0)
            .args(args)
            // Set when a hook calls us, and stronger than -C.
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .stdin(Stdio::null())
            .output()
            .map_err(|error| Failure::input(error).context("cannot start git: is it installed?"))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
        if !output.status.success() {
            return Err(Failure::usage(format!(
                "git {} failed: {}",
                args[0],
                text(&output.stderr)
            )));
        }
        Ok(text(&output.stdout))
    }

    /// The full id of the commit that a name stands for, if it stands for one.
    pub fn commit(&self, name: &str) -> Option<String> {
        self.ask(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
        .ok()
    }

    /// What `git log` prints of one commit in a format.
    pub fn describe(&self, commit: &str, format: &str) -> Result<String, Failure> {
        let format = format!("--format={format}");
        self.ask(&["log", "-1", "--no-show-signature", &format, commit, "--"])
    }

    /// The plain name of the branch that is checked out.
    pub fn current_branch(&self) -> Option<String> {
        // `--short` would give `heads/NAME` where a tag has the same name.
        let name = self.ask(&["symbolic-ref", "--quiet", "HEAD"]).ok()?;
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// Whether a commit is one of `tips`, or an ancestor of one.
    pub fn holds(&self, tips: &[&str], commit: &str) -> bool {
        tips.iter().any(|tip| {
            self.ask(&["merge-base", "--is-ancestor", commit, tip])
                .is_ok()
        })
    }

    pub fn is_bare(&self) -> bool {
        self.affirms("--is-bare-repository")
    }

    pub fn is_shallow(&self) -> bool {
        self.affirms("--is-shallow-repository")
    }

    /// Whether it leaves out branches of its remotes, as `git clone --single-branch` does.
    pub fn fetches_chosen_branches(&self) -> bool {
        self.ask(&["config", "--get-regexp", r"^remote\..*\.fetch$"])
            .is_ok_and(|refspecs| !refspecs.contains('*'))
    }

    fn affirms(&self, question: &str) -> bool {
        self.ask(&["rev-parse", question])
            .is_ok_and(|answer| answer == "true")
    }
}
