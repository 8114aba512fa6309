//! The commits between a good one and a bad one.

use std::collections::HashMap;

use framelab_model::Commit;

use crate::git::Git;
use crate::{Refusal, Result};

const MAX_COMMITS: usize = 20_000;

pub(super) struct Range {
    pub good: Commit,
    /// After the good one, each after its parents; the last is the bad one.
    pub commits: Vec<Commit>,
    /// By place in `commits`.
    pub parents: Vec<Vec<usize>>,
}

impl Range {
    pub(super) fn read(git: &Git, good: &str, bad: &str) -> Result<Self> {
        let [good, bad] = [good, bad].map(|name| {
            git.commit(name).ok_or_else(|| Refusal::UnknownRangeEnd {
                repo: git.dir().to_owned(),
                name: name.to_owned(),
            })
        });
        let (good, bad) = (good?, bad?);
        if good == bad || !git.holds(&[&bad], &good) {
            return Err(Refusal::NotAnAncestor { good, bad }.into());
        }
        let limit = format!("--max-count={}", MAX_COMMITS + 1);
        let log = |revisions: &[&str]| {
            git.ask(
                &[
                    &["log", "--no-show-signature", "--format=%H %P%x09%s"],
                    revisions,
                    &["--"],
                ]
                .concat(),
            )
        };
        let listed = log(&[
            "--topo-order",
            "--reverse",
            &limit,
            &format!("{good}..{bad}"),
        ])?;
        let (commits, parents): (Vec<_>, Vec<_>) = listed.split('\n').map(parse).unzip();
        if commits.len() > MAX_COMMITS {
            return Err(Refusal::RangeTooLong { limit: MAX_COMMITS }.into());
        }
        let places: HashMap<&str, usize> = commits
            .iter()
            .map(|commit: &Commit| commit.id.as_str())
            .zip(0..)
            .collect();
        let parents = parents
            .iter()
            .map(|ids: &Vec<&str>| {
                ids.iter()
                    .filter_map(|id| places.get(id).copied())
                    .collect()
            })
            .collect();
        Ok(Self {
            good: parse(&log(&["-1", &good])?).0,
            commits,
            parents,
        })
    }

    pub(super) fn bad(&self) -> &Commit {
        &self.commits[self.commits.len() - 1]
    }
}

fn parse(line: &str) -> (Commit, Vec<&str>) {
    let (ids, subject) = line.split_once('\t').unwrap_or((line, ""));
    let mut ids = ids.split_whitespace();
    let commit = Commit {
        id: ids.next().unwrap_or_default().to_owned(),
        subject: subject.chars().take(200).collect(),
    };
    (commit, ids.collect())
}
