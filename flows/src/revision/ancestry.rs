//! The commits before a commit, nearest first.

use std::collections::HashSet;

use crate::Result;
use crate::git::Git;

/// Baselines are looked for this many commits back.
const MAX_ANCESTORS: usize = 20_000;

pub(super) struct Ancestry {
    /// The commit itself comes first.
    pub commits: Vec<String>,
    /// Whether the clone ends before the history does.
    pub is_cut: bool,
}

impl Ancestry {
    /// A merge has two lines of history, and the nearest baseline may be on either. The commits
    /// that the revision range `preferred` selects come before the others.
    pub(super) fn of(git: &Git, commit: &str, preferred: &[String]) -> Result<Self> {
        let mut commits = vec![commit.to_owned()];
        if !preferred.is_empty() {
            commits.extend(list(git, preferred.iter().map(String::as_str))?);
        }
        commits.extend(list(git, [commit])?);
        let mut beyond = Vec::new();
        if git.is_shallow() {
            // Those of the first-parent line lead, as that is the branch that was merged into.
            beyond.extend(parents_of_roots(git, &["--first-parent", commit])?);
            beyond.extend(parents_of_roots(git, &[commit])?);
        }
        let is_cut = !beyond.is_empty();
        commits.extend(beyond);
        let mut seen = HashSet::new();
        commits.retain(|commit| seen.insert(commit.clone()));
        commits.truncate(MAX_ANCESTORS);
        Ok(Self { commits, is_cut })
    }
}

fn list<'a>(git: &Git, range: impl IntoIterator<Item = &'a str>) -> Result<Vec<String>> {
    let limit = format!("--max-count={MAX_ANCESTORS}");
    let mut args = vec!["rev-list", "--date-order", &limit];
    for word in range {
        args.push(word);
    }
    args.push("--");
    Ok(git.ask(&args)?.lines().map(str::to_owned).collect())
}

/// Git walks the last commits of a shallow clone as roots, but their objects name their parents.
fn parents_of_roots(git: &Git, range: &[&str]) -> Result<Vec<String>> {
    let options = ["rev-list", "--max-parents=0", "--format=raw"];
    let objects = git.ask(&[&options, range, &["--"]].concat())?;
    // The lines of a message or a signature are indented.
    let parents = objects.lines().filter_map(|it| it.strip_prefix("parent "));
    Ok(parents.map(str::to_owned).collect())
}
