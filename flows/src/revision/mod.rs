//! Where a build stands in the engine's history.

mod ancestry;
mod main_branch;
mod placing;
mod refs;
mod release;
#[cfg(test)]
mod tests;
mod web_address;

use std::path::PathBuf;

use framelab_model::Revision;
use globset::Glob;

use self::ancestry::Ancestry;
use self::main_branch::USUAL_MAIN_BRANCHES;
use self::placing::{Branches, Line};
use self::refs::{RefName, Refs};
pub(crate) use self::web_address::web_address;
use crate::git::Git;
use crate::{Context, Refusal, Result};

/// In a pull request's job, GitHub, GitLab and Jenkins name its source branch in these.
const SOURCE_BRANCH_VARIABLES: [&str; 3] = [
    "GITHUB_HEAD_REF",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CHANGE_BRANCH",
];
/// And the branch that it is to be merged into, in these.
const BASE_BRANCH_VARIABLES: [&str; 3] = [
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CHANGE_TARGET",
];
const MAX_SUBJECT_CHARS: usize = 200;

/// What is known of a build's commit. Git supplies the rest.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RevisionQuery {
    /// The engine's git repository, in which baselines are found by ancestry.
    pub repo: Option<PathBuf>,
    /// The commit that the engine was built from, if not the repository's `HEAD`.
    pub commit: Option<String>,
    /// The commit's branch, tag or pull request, by any of git's names for it.
    pub branch: Option<String>,
    /// The branch that a pull request is to be merged into, if not the one that CI names.
    pub base: Option<String>,
    /// The branch whose runs are baselines, if it is not to be guessed.
    pub main_branch: Option<String>,
    /// Long-lived branches with baselines of their own. Without any, the usual names.
    pub release_branches: Vec<Glob>,
    /// The repository's web address, if not that of `origin`.
    pub repo_url: Option<String>,
}

impl RevisionQuery {
    pub(crate) fn resolve(&self, context: &Context) -> Result<Revision> {
        let from_ci = |names: [&str; 3]| {
            let mut values = names
                .into_iter()
                .filter_map(|name| std::env::var(name).ok());
            values.find(|value| !value.is_empty())
        };
        let source_branch = from_ci(SOURCE_BRANCH_VARIABLES);
        let mut resolver = Resolver {
            query: self,
            source_branch,
            warnings: Vec::new(),
        };
        let mut revision = resolver.resolve()?;
        let base = self.base.clone().filter(|it| !it.is_empty());
        if let Some(base) = base.or_else(|| from_ci(BASE_BRANCH_VARIABLES)) {
            let refs = match &self.repo {
                Some(repo) => Refs::read(&Git::open(repo)?, self.main_branch.as_deref())?,
                None => Refs::default(),
            };
            let is_request = revision.off_main && !revision.release;
            revision.base = is_request.then(|| refs.parse(&base).into_text());
        }
        for warning in resolver.warnings {
            context.warn(warning);
        }
        Ok(revision)
    }
}

struct Resolver<'a> {
    query: &'a RevisionQuery,
    /// The source branch of the pull request that this CI job is for.
    source_branch: Option<String>,
    warnings: Vec<String>,
}

impl<'a> Resolver<'a> {
    fn resolve(&mut self) -> Result<Revision> {
        match &self.query.repo {
            Some(repo) => self.in_repository(&Git::open(repo)?),
            None => self.by_names(),
        }
    }

    fn named_main(&self) -> Option<&'a str> {
        self.query
            .main_branch
            .as_deref()
            .filter(|it| !it.is_empty())
    }

    fn branches(&mut self, git: Option<&Git>, refs: &Refs) -> Result<Branches<'a>> {
        let main = match self.named_main().map(|name| refs.parse(name)) {
            Some(RefName::Branch(branch)) => Some(branch),
            Some(other) => {
                return Err(Refusal::MainIsNoBranch {
                    name: other.into_text(),
                }
                .into());
            }
            None => git.and_then(|git| main_branch::guess(git, refs, &mut self.warnings)),
        };
        Ok(Branches {
            main,
            is_main_guessed: self.named_main().is_none(),
            release_patterns: &self.query.release_branches,
        })
    }

    /// Keeps a pull request apart from the main or release branch that its source is named after.
    fn apart_from_request(&self, branches: &Branches, name: RefName) -> RefName {
        match &name {
            RefName::Branch(branch)
                if self.source_branch.as_ref() == Some(branch)
                    && branches.line_of(&name) != Line::Topic =>
            {
                RefName::Other(format!("{branch} (pull request)"))
            }
            _ => name,
        }
    }

    fn by_names(&mut self) -> Result<Revision> {
        let (query, refs) = (self.query, Refs::default());
        let branches = self.branches(None, &refs)?;
        let mut name = query.branch.as_deref().map(|name| refs.parse(name));
        let mut commit = query.commit.clone();
        // Runs under one commit are retries, and never each other's baselines.
        if let Some(text) = &query.commit {
            let parsed = refs.parse(text);
            let moves = match &parsed {
                RefName::Branch(branch) => {
                    branch != text || text == "HEAD" || branches.line_of(&parsed) == Line::Main
                }
                RefName::Tag(_) => false,
                RefName::Other(_) => true,
            };
            if moves {
                self.warnings.push(format!(
                    "--commit {text} names no fixed commit, so the run has none: give the commit's id, or --repo"
                ));
                commit = None;
                name = name.or((text != "HEAD").then_some(parsed));
            }
        }
        let name = name.map(|name| self.apart_from_request(&branches, name));
        let line = name.as_ref().map_or(Line::Main, |it| branches.line_of(it));
        Ok(Revision {
            commit,
            branch: name.map(RefName::into_text),
            off_main: line != Line::Main,
            release: line == Line::Release,
            repo_url: query.repo_url.clone(),
            ..Revision::default()
        })
    }

    fn in_repository(&mut self, git: &Git) -> Result<Revision> {
        let query = self.query;
        let refs = Refs::read(git, self.named_main())?;
        let commit = refs.find_commit(git, query.commit.as_deref().unwrap_or("HEAD"))?;
        let is_checkout = query.commit.is_none();
        let branches = self.branches(Some(git), &refs)?;
        // `git rev-parse --abbrev-ref HEAD` prints HEAD where there is no branch.
        let name = match query.branch.as_deref().filter(|&name| name != "HEAD") {
            Some(name) => Some(refs.parse(name)),
            None if is_checkout => git.current_branch().map(RefName::Branch),
            None => None,
        };
        let name = name.map(|name| self.apart_from_request(&branches, name));
        let (line, branch) = branches.place(git, &refs, &commit, name);
        let main_tips = branches.main_tips(&refs);
        if line == Line::Topic {
            self.check_main(git, &branches, &main_tips, &commit, branch.is_some())?;
        }

        let is_trial_merge = || {
            refs.request_at(&commit)
                .is_some_and(|it| it.ends_with("/merge"))
        };
        let preferred = match line {
            // Its own commits, so that a merge from the main branch cannot drop a fix unseen.
            Line::Release if !main_tips.is_empty() => std::iter::once(commit.clone())
                .chain(main_tips.iter().map(|tip| format!("^{tip}")))
                .collect(),
            // The branch that the pull request is to be merged into.
            Line::Topic if is_trial_merge() => Vec::from_iter(git.commit(&format!("{commit}^"))),
            _ => Vec::new(),
        };
        let Ancestry { commits, is_cut } = Ancestry::of(git, &commit, &preferred)?;
        let repo_url = query.repo_url.clone().or_else(|| {
            let remote = refs.own_remotes().first()?;
            web_address(&git.ask(&["remote", "get-url", "--", remote]).ok()?)
        });
        let common = Revision {
            branch,
            shallow: is_cut,
            repo_url,
            ..Revision::default()
        };

        // Uncommitted work is a commit to come: it has no id, and HEAD is its parent.
        let status = ["status", "--porcelain", "--untracked-files=no"];
        if is_checkout && git.ask(&status).is_ok_and(|changes| !changes.is_empty()) {
            return Ok(Revision {
                subject: Some(format!("Uncommitted work on {commit:.10}")),
                off_main: true,
                ancestors: Some(commits),
                ..common
            });
        }
        let subject = git.describe(&commit, "%s")?;
        Ok(Revision {
            subject: Some(subject.chars().take(MAX_SUBJECT_CHARS).collect()),
            ancestors: Some(commits.into_iter().skip(1).collect()),
            commit: Some(commit),
            off_main: line != Line::Main,
            release: line == Line::Release,
            ..common
        })
    }

    /// If every run were off the main branch by mistake, none would ever have a baseline.
    fn check_main(
        &mut self,
        git: &Git,
        branches: &Branches,
        main_tips: &[&str],
        commit: &str,
        has_name: bool,
    ) -> Result<()> {
        let dir = git.dir().display();
        let usual = USUAL_MAIN_BRANCHES.join(" or ");
        let main = branches.main.as_ref().unwrap_or(&usual);
        if git.is_shallow() || (main_tips.is_empty() && git.fetches_chosen_branches()) {
            if !has_name {
                self.warnings.push(format!(
                    "{dir} has too little history to say whether {commit:.10} is on {main}, so the run is no baseline: name its branch with --branch"
                ));
            } else if branches.main.is_none() {
                self.warnings.push(format!(
                    "{dir} does not say which branch is the main one, so {usual} is assumed, and the run is no baseline: settle it with --main-branch"
                ));
            }
            return Ok(());
        }
        if main_tips.is_empty() {
            return Err(Refusal::NoMainBranch {
                dir: dir.to_string(),
                main: main.clone(),
            }
            .into());
        }
        match git.ask(&[&["merge-base", commit], main_tips].concat()) {
            Ok(_) => Ok(()),
            Err(_) => Err(Refusal::UnrelatedCommit {
                commit: commit.to_owned(),
                main: main.clone(),
            }
            .into()),
        }
    }
}
