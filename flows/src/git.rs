//! Questions to a git repository.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Error, Refusal, Result};

/// A repository that git has been found to read.
#[derive(Debug, Clone)]
pub(crate) struct Git(PathBuf);

impl Git {
    pub(crate) fn open(dir: &Path) -> Result<Self> {
        let git = Self(std::path::absolute(dir).unwrap_or_else(|_| dir.to_owned()));
        match git.ask(&["rev-parse", "--git-dir"]) {
            Ok(_) => Ok(git),
            Err(error) => Err(error.context(format!(
                "--repo {} is not a git repository that can be read",
                dir.display()
            ))),
        }
    }

    /// In the current folder, which need not be a checkout.
    pub(crate) fn anywhere() -> Self {
        Self(PathBuf::from("."))
    }

    pub(crate) fn dir(&self) -> &Path {
        &self.0
    }

    /// What git prints, without the last line feed.
    pub(crate) fn ask(&self, args: &[&str]) -> Result<String> {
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
            .map_err(|error| Error::input(error).context("cannot start git: is it installed?"))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
        if !output.status.success() {
            return Err(Refusal::Git {
                command: args[0].to_owned(),
                said: text(&output.stderr),
            }
            .into());
        }
        Ok(text(&output.stdout))
    }

    /// The full id of the commit that a name stands for, if it stands for one.
    pub(crate) fn commit(&self, name: &str) -> Option<String> {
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
    pub(crate) fn describe(&self, commit: &str, format: &str) -> Result<String> {
        let format = format!("--format={format}");
        self.ask(&["log", "-1", "--no-show-signature", &format, commit, "--"])
    }

    /// The plain name of the branch that is checked out.
    pub(crate) fn current_branch(&self) -> Option<String> {
        // `--short` would give `heads/NAME` where a tag has the same name.
        let name = self.ask(&["symbolic-ref", "--quiet", "HEAD"]).ok()?;
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// Whether a commit is one of `tips`, or an ancestor of one.
    pub(crate) fn holds(&self, tips: &[&str], commit: &str) -> bool {
        tips.iter().any(|tip| {
            self.ask(&[
                "merge-base",
                "--is-ancestor",
                "--end-of-options",
                commit,
                tip,
            ])
            .is_ok()
        })
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.affirms("--is-bare-repository")
    }

    pub(crate) fn is_shallow(&self) -> bool {
        self.affirms("--is-shallow-repository")
    }

    /// Whether it leaves out branches of its remotes, as `git clone --single-branch` does.
    pub(crate) fn fetches_chosen_branches(&self) -> bool {
        self.ask(&["config", "--get-regexp", r"^remote\..*\.fetch$"])
            .is_ok_and(|refspecs| !refspecs.contains('*'))
    }

    fn affirms(&self, question: &str) -> bool {
        self.ask(&["rev-parse", question])
            .is_ok_and(|answer| answer == "true")
    }
}
