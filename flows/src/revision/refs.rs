//! What the name of a ref stands for, however a person or a CI service spells it.

use std::collections::BTreeMap;

use crate::git::Git;
use crate::{Refusal, Result};

/// Remotes of these names hold the project itself. Beside them, any other is somebody's fork.
const USUAL_REMOTES: [&str; 2] = ["origin", "upstream"];
/// Where hosts keep proposed changes, below `refs/`, and where CI checkouts copy them to.
const REQUEST_FOLDERS: [&str; 4] = ["pull/", "pull-requests/", "merge-requests/", "changes/"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum RefName {
    /// One of the project's branches, by its plain name.
    Branch(String),
    /// By its full name.
    Tag(String),
    /// A pull request, a fork's branch, or any other ref.
    Other(String),
}

impl RefName {
    /// The name under which a run is stored.
    pub(super) fn into_text(self) -> String {
        let (Self::Branch(text) | Self::Tag(text) | Self::Other(text)) = self;
        text
    }
}

/// A repository's refs and remotes. The default has none, and reads names by their form alone.
#[derive(Debug, Default)]
pub(super) struct Refs {
    /// Objects' ids, by the full names of refs.
    ids: BTreeMap<String, String>,
    /// Where symbolic refs lead.
    links: BTreeMap<String, String>,
    /// The remotes that hold the project itself.
    own_remotes: Vec<String>,
    forks: Vec<String>,
}

impl Refs {
    /// A remote that `main_branch` names is the only one that holds the project.
    pub(super) fn read(git: &Git, main_branch: Option<&str>) -> Result<Self> {
        let mut refs = Self::default();
        let format = "--format=%(refname) %(objectname) %(symref)";
        for line in git.ask(&["for-each-ref", format])?.lines() {
            let mut words = line.split(' ').filter(|word| !word.is_empty());
            match (words.next(), words.next(), words.next()) {
                (Some(name), _, Some(target)) => refs.links.insert(name.into(), target.into()),
                (Some(name), Some(id), None) => refs.ids.insert(name.into(), id.into()),
                _ => None,
            };
        }
        let remotes = Vec::from_iter(git.ask(&["remote"])?.lines().map(str::to_owned));
        let named = main_branch
            .filter(|name| !refs.ids.contains_key(&format!("refs/heads/{name}")))
            .and_then(|name| split_remote(&remotes, remote_part(name).unwrap_or(name)))
            .map(|(remote, _)| remote.to_owned());
        let is_usual = |remote: &String| USUAL_REMOTES.contains(&remote.as_str());
        let has_usual = remotes.iter().any(is_usual);
        (refs.own_remotes, refs.forks) = remotes.into_iter().partition(|remote| match &named {
            Some(named) => remote == named,
            None => is_usual(remote) || !has_usual,
        });
        Ok(refs)
    }

    /// The remotes that hold the project itself, `origin` first.
    pub(super) fn own_remotes(&self) -> &[String] {
        &self.own_remotes
    }

    /// A name that is both a branch's and a tag's is the branch's.
    pub(super) fn parse(&self, name: &str) -> RefName {
        if let Some(branch) = name.strip_prefix("refs/heads/") {
            return RefName::Branch(branch.to_owned());
        }
        if !name.starts_with("refs/") && !self.tips(name).is_empty() {
            return RefName::Branch(name.to_owned());
        }
        let short = name.strip_prefix("refs/").unwrap_or(name);
        if let Some(branch) = short.strip_prefix("heads/") {
            RefName::Branch(branch.to_owned())
        } else if short.starts_with("tags/") {
            RefName::Tag(format!("refs/{short}"))
        } else if self.ids.contains_key(&format!("refs/tags/{name}")) {
            RefName::Tag(format!("refs/tags/{name}"))
        } else if let Some(rest) = remote_part(name) {
            self.parse_remote(rest).unwrap_or_else(|| {
                match rest.split_once('/').filter(|_| !is_request(rest)) {
                    Some((_, branch)) => RefName::Branch(branch.to_owned()),
                    None => RefName::Other(format!("refs/{rest}")),
                }
            })
        } else if name.starts_with("refs/") || is_request(name) {
            RefName::Other(name.to_owned())
        } else {
            self.parse_remote(name)
                .unwrap_or_else(|| RefName::Branch(name.to_owned()))
        }
    }

    /// `REMOTE/BRANCH`, if it starts with a remote.
    fn parse_remote(&self, name: &str) -> Option<RefName> {
        let target = self.links.get(&format!("refs/remotes/{name}"));
        let name = target.and_then(|it| remote_part(it)).unwrap_or(name);
        if split_remote(&self.forks, name).is_some() {
            return Some(RefName::Other(name.to_owned()));
        }
        let (_, branch) =
            split_remote(&self.own_remotes, name).or_else(|| split_remote(&USUAL_REMOTES, name))?;
        Some(RefName::Branch(branch.to_owned()))
    }

    /// Where a branch stands here and on the project's remotes. Any may be behind the others.
    pub(super) fn tips(&self, branch: &str) -> Vec<&str> {
        self.branch_folders()
            .filter_map(|folder| self.id(&format!("{folder}{branch}")))
            .collect()
    }

    /// The plain name of each of the project's branches, once for each place that has it.
    pub(super) fn branches(&self) -> impl Iterator<Item = &str> {
        self.branch_folders().flat_map(|folder| {
            let names = self.ids.keys();
            names.filter_map(move |name| name.strip_prefix(&folder))
        })
    }

    fn branch_folders(&self) -> impl Iterator<Item = String> {
        let remotes = self.own_remotes.iter();
        std::iter::once("refs/heads/".to_owned())
            .chain(remotes.map(|remote| format!("refs/remotes/{remote}/")))
    }

    fn id(&self, name: &str) -> Option<&str> {
        self.ids.get(name).map(String::as_str)
    }

    /// The branch that a remote's `HEAD` names.
    pub(super) fn head_of(&self, remote: &str) -> Option<&str> {
        let folder = format!("refs/remotes/{remote}/");
        let target = self.links.get(&format!("{folder}HEAD"))?;
        target.strip_prefix(&folder)
    }

    /// The full name, on its host, of a pull request's ref that stands at a commit.
    pub(super) fn request_at(&self, commit: &str) -> Option<String> {
        let at_commit = self.ids.iter().filter(|(_, id)| *id == commit);
        at_commit
            .filter_map(|(name, _)| remote_part(name).or(name.strip_prefix("refs/")))
            .find(|name| REQUEST_FOLDERS.iter().any(|it| name.starts_with(it)))
            .map(|name| format!("refs/{name}"))
    }

    /// The commit that `--commit` names, under the name that this clone has for it.
    pub(super) fn find_commit(&self, git: &Git, name: &str) -> Result<String> {
        let as_tag = git.commit(&format!("refs/tags/{name}"));
        if let (Some(tag), Some(&tip)) = (&as_tag, self.tips(name).first())
            && tag != tip
        {
            // What is checked out is what was built.
            let head = git.commit("HEAD").filter(|head| head == tag || head == tip);
            return head.ok_or_else(|| {
                Refusal::AmbiguousCommit {
                    name: name.to_owned(),
                }
                .into()
            });
        }
        let elsewhere = || match self.parse(name) {
            RefName::Branch(branch) => self.tips(&branch).first().map(|&tip| tip.to_owned()),
            RefName::Other(other) => git.commit(&other).or_else(|| {
                let short = other.strip_prefix("refs/").unwrap_or(&other);
                git.commit(&format!("refs/remotes/{short}"))
            }),
            RefName::Tag(_) => None,
        };
        git.commit(name).or_else(elsewhere).ok_or_else(|| {
            Refusal::UnknownCommit {
                repo: git.dir().to_owned(),
                name: name.to_owned(),
            }
            .into()
        })
    }
}

/// What follows `refs/remotes/` or `remotes/`.
fn remote_part(name: &str) -> Option<&str> {
    let short = name.strip_prefix("refs/").unwrap_or(name);
    short.strip_prefix("remotes/")
}

/// The remote that a name starts with, and the rest. A remote's name may hold slashes.
fn split_remote<'a>(remotes: &[impl AsRef<str>], name: &'a str) -> Option<(&'a str, &'a str)> {
    name.rmatch_indices('/')
        .map(|(at, _)| (&name[..at], &name[at + 1..]))
        .find(|(start, _)| remotes.iter().any(|remote| remote.as_ref() == *start))
}

/// `pull/7/head` and the like, or GitHub's short form `7/merge`.
fn is_request(name: &str) -> bool {
    let rest = REQUEST_FOLDERS.iter().find_map(|it| name.strip_prefix(it));
    let Some((number, end)) = rest.unwrap_or(name).split_once('/') else {
        return false;
    };
    number.parse::<u64>().is_ok() && (rest.is_some() || end == "merge")
}
