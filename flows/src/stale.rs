//! Signs that a build is not of the commit that it is given for, as when a build failed and left
//! the last program in place. None is proof, so they are said and fail nothing.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use framelab_history::Lab;
use framelab_history::browse::{RunFilter, Window};
use framelab_model::{Build, BuildKind, RunSummary, Tree};
use framelab_report::printable;
use framelab_worker::LocalBuild;
use framelab_worker::remote::RemoteLab;

use crate::git::Git;
use crate::{Context, Result};

/// How many of a build's newest runs are searched for the commit that it was first run under.
const MAX_RUNS: u32 = 100;
/// Reproducible builds date their files to 1970 or 1980. This is the year 2000.
const EARLIEST_REAL_TIME: Duration = Duration::from_secs(946_684_800);
/// Pathspecs that leave out what no engine is built from.
const WITHOUT_DOCS: [&str; 9] = [
    ":(top)",
    ":(top,exclude)doc/",
    ":(top,exclude)docs/",
    ":(top,exclude).github/",
    ":(top,exclude)*.md",
    ":(top,exclude)*.rst",
    ":(top,exclude,glob)**/README*",
    ":(top,exclude)NEWS*",
    ":(top,exclude)AUTHORS",
];

/// A build, and the commit that it is said to be of.
pub(crate) struct Claim<'a> {
    build: &'a Build,
    commit: &'a str,
    git: Option<Git>,
}

impl<'a> Claim<'a> {
    /// None without a commit, and where the build's files say nothing of the engine's source.
    pub(crate) fn new(
        build: &'a Build,
        commit: Option<&'a str>,
        repo: Option<&Path>,
    ) -> Option<Self> {
        matches!(build.kind, BuildKind::Folder | BuildKind::Program).then_some(())?;
        Some(Self {
            build,
            commit: commit?,
            git: repo.and_then(|repo| Git::open(repo).ok()),
        })
    }

    /// Whether a lab first ran this very build under another commit.
    pub(crate) fn doubt_in(&self, lab: &Lab) -> Result<Option<String>> {
        let filter = RunFilter {
            build: Some(self.build.digest),
            ..RunFilter::default()
        };
        Ok(self.doubt_among(
            &lab.browse()
                .list_runs(&filter, Window::first(MAX_RUNS))?
                .items,
        ))
    }

    /// As [`Self::doubt_in`]. A token that may not read a private lab learns nothing.
    pub(crate) async fn doubt_on(&self, lab: &RemoteLab) -> Option<String> {
        let client = lab.client().impatient();
        let runs = client
            .runs_of_build(self.build.digest, MAX_RUNS)
            .await
            .ok()?;
        self.doubt_among(&runs.items)
    }

    fn doubt_among(&self, newest_first: &[RunSummary]) -> Option<String> {
        let (run, commit) = newest_first
            .iter()
            .filter(|run| run.build == *self.build)
            .filter_map(|run| Some((run.run, run.commit.as_deref()?)))
            .next_back()?;
        self.doubt_if_of(commit, &format!("that run {run} had"))
    }

    /// Whether it can be the build of `other` too. `whose` says what gave it that commit.
    pub(crate) fn doubt_if_of(&self, other: &str, whose: &str) -> Option<String> {
        let commit = self.commit;
        let is_abbreviation = other.len().min(commit.len()) >= 7
            && (other.starts_with(commit) || commit.starts_with(other));
        let changed = self.changed_sources(other);
        if other == commit || is_abbreviation || changed.is_some_and(|files| files.is_empty()) {
            return None;
        }
        Some(printable(&format!(
            "the build for commit {commit:.10} is the very build {whose} for commit {other:.10}"
        )))
    }

    /// Whether its programs were all written before the commit was made.
    pub(crate) fn doubt_by_age(&self, local: &LocalBuild) -> Option<String> {
        let modified = |path: &Path| fs::metadata(path).and_then(|it| it.modified()).ok();
        let git = self.git.as_ref()?;
        let commit = git.commit(self.commit)?;
        let seconds = git.describe(&commit, "%ct").ok()?.parse().ok()?;
        let committed = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds))?;
        let programs = local.tree.files.iter().filter(|file| file.executable);
        let built = programs
            .filter_map(|file| modified(&local.root.join(Tree::decode_path(&file.path).ok()?)))
            .max()?;
        if built >= committed || built < SystemTime::UNIX_EPOCH + EARLIEST_REAL_TIME {
            return None;
        }
        // People build, and commit afterwards. Then the program is newer than what they edited.
        let top = git
            .ask(&["rev-parse", "--show-toplevel"])
            .ok()
            .filter(|_| git.commit("HEAD").as_ref() == Some(&commit));
        let is_newer = |file: &&String| match &top {
            Some(top) => modified(&Path::new(top).join(file)).is_some_and(|time| time > built),
            None => true,
        };
        let changed = self.changed_sources(&format!("{commit}^"));
        let cause = match &changed {
            Some(files) => format!(", which changes {}", files.iter().find(is_newer)?),
            None => String::new(),
        };
        Some(printable(&format!(
            "the engine's program is older than commit {commit:.10}{cause}"
        )))
    }

    /// The files but documentation in which the commit differs from another, if git can tell.
    fn changed_sources(&self, other: &str) -> Option<Vec<String>> {
        let git = self.git.as_ref()?;
        let (old, new) = (git.commit(other)?, git.commit(self.commit)?);
        let diff = ["diff-tree", "-r", "-z", "--name-only", &old, &new, "--"];
        let names = git.ask(&[&diff[..], &WITHOUT_DOCS].concat()).ok()?;
        Some(names.split_terminator('\0').map(str::to_owned).collect())
    }
}

pub(crate) fn warn(doubt: Option<String>, context: &Context) {
    if let Some(doubt) = doubt {
        context.warn(format!(
            "{doubt}: if its build failed and left the last program in place, the results are not this commit's"
        ));
    }
}
