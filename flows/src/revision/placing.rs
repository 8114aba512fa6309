//! Whether a commit is of the main branch, of a release branch, or of neither.

use std::collections::BTreeSet;

use globset::Glob;

use super::main_branch::USUAL_MAIN_BRANCHES;
use super::refs::{RefName, Refs};
use super::release;
use crate::git::Git;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Line {
    Main,
    Release,
    /// Its runs are nobody's baselines.
    Topic,
}

/// The branches whose runs are baselines.
pub(super) struct Branches<'a> {
    /// None if nothing says which it is, so that either usual name is taken for it.
    pub main: Option<String>,
    pub is_main_guessed: bool,
    /// Without any, the usual names.
    pub release_patterns: &'a [Glob],
}

impl Branches<'_> {
    pub(super) fn line_of(&self, name: &RefName) -> Line {
        let RefName::Branch(branch) = name else {
            return Line::Topic;
        };
        let is_usual_main = USUAL_MAIN_BRANCHES.contains(&branch.as_str());
        if self.main.as_ref().map_or(is_usual_main, |it| it == branch) {
            return Line::Main;
        }
        let is_release = match self.release_patterns {
            // So a wrong guess at the main branch does not leave the right one without baselines.
            [] => release::is_usual_name(branch) || (is_usual_main && self.is_main_guessed),
            patterns => patterns
                .iter()
                .any(|it| it.compile_matcher().is_match(branch)),
        };
        if is_release {
            Line::Release
        } else {
            Line::Topic
        }
    }

    pub(super) fn main_tips<'r>(&self, refs: &'r Refs) -> Vec<&'r str> {
        self.main.iter().flat_map(|main| refs.tips(main)).collect()
    }

    /// A commit's line, and the name to store it under. Without a branch, it is of the main
    /// branch if that holds it, or else of a release branch that does.
    pub(super) fn place(
        &self,
        git: &Git,
        refs: &Refs,
        commit: &str,
        name: Option<RefName>,
    ) -> (Line, Option<String>) {
        match name {
            None | Some(RefName::Tag(_)) => {
                if git.holds(&self.main_tips(refs), commit) {
                    return (Line::Main, name.map(RefName::into_text));
                }
                let branches = BTreeSet::from_iter(refs.branches());
                let holder = branches.into_iter().find(|&branch| {
                    self.line_of(&RefName::Branch(branch.to_owned())) == Line::Release
                        && git.holds(&refs.tips(branch), commit)
                });
                match holder {
                    Some(branch) => (Line::Release, Some(branch.to_owned())),
                    None => (Line::Topic, name.map(RefName::into_text)),
                }
            }
            Some(name) => {
                let (line, text) = (self.line_of(&name), name.into_text());
                // A pull request's source branch may have any name, in a fork even `main`.
                let request = refs
                    .request_at(commit)
                    .filter(|_| line != Line::Topic && !git.holds(&refs.tips(&text), commit));
                request.map_or((line, Some(text)), |it| (Line::Topic, Some(it)))
            }
        }
    }
}
