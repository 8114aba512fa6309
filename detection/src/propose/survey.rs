//! A look at the files of a folder that might be launched, with as few reads as will do.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::launcher::Launcher;
use super::probe::{Probe, Role, extension, is_movie_name, probe};
use crate::Entry;
use crate::folder::{FileError, Folder, REACH, each};
use crate::name::{match_key, split_last};
use crate::platform::Platform;

/// How many files are looked into in one round.
const MAX_PROBES: usize = 64;

/// Files whose names begin so come with games, and are seldom the game.
const HELPERS: &[&str] = &[
    "install",
    "setup",
    "unins",
    "unwise",
    "qt",
    "quicktime",
    "readme",
    "read me",
    "simpletext",
    "teachtext",
    "shared",
];

/// What was seen.
#[derive(Default)]
pub(super) struct Survey {
    /// The best first: the shallowest projector; failing that a program; failing that a movie.
    pub launchers: Vec<Launcher>,
    /// How a Mac program lacks its resources.
    pub stripped: Option<String>,
    /// The same, of a file that may have been a Mac program: nothing is left to tell by.
    pub husk: Option<String>,
    pub unreadable: Vec<FileError>,
}

/// Why a file is worth a look, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    LaunchedByListedGame,
    Exe,
    MacName,
    Movie,
    /// A Mac name can end in anything.
    OtherName,
}

impl Survey {
    pub fn of(
        folder: &Folder,
        platform: Option<&Platform>,
        listed: &[Entry],
    ) -> Result<Self, FileError> {
        let mut survey = Self::default();
        for round in rounds(folder, listed) {
            let probes = each(round.iter().map(|(_, path)| probe(folder, path)))?;
            for ((reason, path), probe) in round.into_iter().zip(probes) {
                match probe {
                    Ok(probe) => survey.take(path, reason, probe, platform),
                    Err(error) => survey.unreadable.push(error),
                }
            }
            let is_sure = |it: &Launcher| it.probe.role == Role::Projector && !is_helper(&it.path);
            if survey.launchers.iter().any(is_sure) {
                break;
            }
        }
        survey
            .launchers
            .sort_by_key(|it| match (it.probe.role, is_helper(&it.path)) {
                (Role::Program, true) => (Role::Other, true),
                rank => rank,
            });
        Ok(survey)
    }

    /// Whether the best is a program that could be the game.
    pub fn has_program(&self) -> bool {
        let best = self.launchers.first();
        best.is_some_and(|it| it.probe.role <= Role::Program && !is_helper(&it.path))
    }

    fn take(&mut self, path: &str, reason: Reason, mut probe: Probe, platform: Option<&Platform>) {
        let is_listed = reason == Reason::LaunchedByListedGame;
        if let Some(platform) = platform.filter(|_| probe.role == Role::Movie && probe.has_data) {
            // A movie plays on either platform.
            probe.is_mac = platform.forks;
        }
        let may_be_mac = probe.is_mac || (probe.role == Role::Other && extension(path).is_empty());
        if platform.is_some_and(|it| it.forks != may_be_mac) {
            return;
        }
        match (probe.role, probe.no_resources.clone()) {
            (Role::Projector | Role::Program, Some(why)) if probe.is_mac => {
                self.stripped.get_or_insert(why);
            }
            (Role::Other, Some(why)) => {
                let is_telling = !probe.has_data || probe.has_bad_container || is_listed;
                if may_be_mac && is_telling && !is_marker(path) {
                    self.husk.get_or_insert(why);
                }
            }
            (role, _) => {
                if role == Role::Other && is_listed {
                    probe.role = Role::Program;
                }
                let path = path.to_owned();
                self.launchers.push(Launcher { path, probe });
            }
        }
    }
}

fn is_helper(path: &str) -> bool {
    let name = split_last(path).1.to_ascii_lowercase();
    HELPERS.iter().any(|helper| name.starts_with(helper))
}

/// An empty file such as `D4-win`, by which ScummVM plays movies that it does not know.
fn is_marker(path: &str) -> bool {
    matches!(
        split_last(path).1.as_bytes(),
        [b'D', b'0'..=b'9', .., b'-', _, _, _]
    )
}

/// The files to look into: a round for each depth, then rounds for unlikely names near the top.
fn rounds<'a>(folder: &'a Folder, listed: &[Entry]) -> Vec<Vec<(Reason, &'a str)>> {
    let firsts = listed.iter().filter_map(|entry| entry.files.first());
    let launched: HashSet<_> = firsts.map(|file| file.name.to_ascii_lowercase()).collect();
    let mut rounds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in folder.paths().filter(|path| !folder.is_sidecar(path)) {
        let depth = path.matches('/').count();
        let reason = match extension(path).as_str() {
            _ if depth > REACH || split_last(path).1.starts_with('.') => continue,
            _ if launched.contains(&match_key(path)) => Reason::LaunchedByListedGame,
            "exe" => Reason::Exe,
            "" | "bin" | "ppc" | "fat" => Reason::MacName,
            _ if is_movie_name(path) => Reason::Movie,
            _ if depth <= 1 => Reason::OtherName,
            _ => continue,
        };
        let round = rounds.entry((reason == Reason::OtherName, depth));
        round.or_default().push((reason, path));
    }
    let likeliest = |mut round: Vec<(Reason, &'a str)>| {
        round.sort_by_cached_key(|&(reason, path)| {
            (
                reason,
                is_helper(path),
                Reverse(folder.stored_size(path)),
                path,
            )
        });
        // Movies are a last resort, and one will do.
        round.dedup_by(|a, b| a.0 == Reason::Movie && b.0 == Reason::Movie);
        round.truncate(MAX_PROBES);
        round
    };
    rounds.into_values().map(likeliest).collect()
}
