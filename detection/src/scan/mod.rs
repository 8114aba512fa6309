//! Which editions a folder, or a whole collection, holds.

mod check;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
use utoipa::ToSchema;

use self::check::Checker;
pub use self::check::{FileCheck, FileState, compare};
use crate::Entry;
use crate::folder::{FileError, Folder, all, each};
use crate::lint::has_only_common_names;
use crate::name::{match_key, split_last};

/// The most near misses that are listed for a folder.
const MAX_NEAREST: usize = 5;

/// What one folder is.
#[derive(Debug, Clone)]
pub struct Sighting {
    /// Its path below the scanned folder; empty for that folder itself.
    pub folder: String,
    /// How well it is known.
    pub status: Status,
    /// The editions that it is, or the nearest, best first.
    pub matches: Vec<Match>,
}

/// How well a folder is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ScanStatus)]
pub enum Status {
    /// Every file of an entry matches.
    Known,
    /// It has an entry's files, but one differs or is missing.
    Nearest,
    /// No entry comes close.
    Unknown,
}

/// An entry held against a folder.
#[derive(Debug, Clone)]
pub struct Match {
    /// The entry's place in the slice that was given.
    pub entry: usize,
    /// How each of its files fares.
    pub files: Vec<FileCheck>,
}

impl Match {
    fn count(&self, state: FileState) -> usize {
        self.files.iter().filter(|file| file.state == state).count()
    }

    fn matching(&self) -> usize {
        self.count(FileState::Same) + self.count(FileState::Altered)
    }

    fn is_exact(&self) -> bool {
        self.matching() == self.files.len()
    }
}

/// Tries every folder in the tree as a game's folder. `progress` is told how many of the folders
/// that hold a listed name are done, and how many there are.
pub fn scan(
    folder: &Folder,
    entries: &[Entry],
    mut progress: impl FnMut(usize, usize),
) -> Result<Vec<Sighting>, FileError> {
    let candidates = candidates(folder, entries);
    let mut sightings: BTreeMap<String, Sighting> = BTreeMap::new();
    for (done, (root, indexes)) in candidates.iter().enumerate() {
        progress(done, candidates.len());
        let Some(sighting) = sight(Checker::new(folder, root, true), entries, indexes)? else {
            continue;
        };
        // Names in a known game's subfolders resemble those of other games all the time.
        let is_known = |above| {
            sightings
                .get(above)
                .is_some_and(|it| it.status == Status::Known)
        };
        if sighting.status == Status::Known || !ancestors(root).any(is_known) {
            sightings.insert(root.clone(), sighting);
        }
    }
    for root in unknown_folders(folder, &sightings) {
        sightings.insert(root.clone(), sighting(&root, Status::Unknown, Vec::new()));
    }
    Ok(sightings.into_values().collect())
}

/// What the top folder alone is, by the hashed bytes alone.
pub(crate) fn identify(folder: &Folder, entries: &[Entry]) -> Result<Option<Sighting>, FileError> {
    match candidates(folder, entries).get("") {
        Some(indexes) => sight(Checker::new(folder, "", false), entries, indexes),
        None => Ok(None),
    }
}

/// An entry whose files are all in a folder.
pub(crate) struct Present<'a> {
    pub entry: &'a Entry,
    pub checks: Vec<FileCheck>,
    pub paths: Vec<String>,
}

/// The wanted entries whose names are all in the top folder or in reach of it.
pub(crate) fn present<'a>(
    folder: &Folder,
    entries: &'a [Entry],
    is_wanted: impl Fn(&Entry) -> bool,
) -> Result<Vec<Present<'a>>, FileError> {
    let mut checker = Checker::new(folder, "", false);
    let is_there = |it: &&Entry| it.files.iter().all(|file| !checker.paths(file).is_empty());
    let there: Vec<_> = entries
        .iter()
        .filter(|it| is_wanted(it))
        .filter(is_there)
        .collect();
    all(there.into_iter().map(|entry| {
        let files = all(entry.files.iter().map(|file| checker.best(file)))?;
        let (checks, paths) = files.into_iter().unzip();
        Ok(Present {
            entry,
            checks,
            paths,
        })
    }))
}

/// For each folder (with a closing `/`), the entries that name a file by its path from there.
fn candidates(folder: &Folder, entries: &[Entry]) -> BTreeMap<String, BTreeSet<usize>> {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        for file in &entry.files {
            by_name
                .entry(file.name.to_ascii_lowercase())
                .or_default()
                .push(index);
        }
    }
    let mut candidates: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    for path in folder.paths() {
        let key = match_key(path);
        for (root, root_key) in ancestors(path).zip(ancestors(&key)) {
            if let Some(indexes) = by_name.get(&key[root_key.len()..]) {
                candidates
                    .entry(root.to_owned())
                    .or_default()
                    .extend(indexes);
            }
        }
    }
    candidates
}

fn sight(
    mut checker: Checker<'_>,
    entries: &[Entry],
    indexes: &BTreeSet<usize>,
) -> Result<Option<Sighting>, FileError> {
    let check = |&entry: &usize| {
        checker
            .entry(&entries[entry])
            .map(|files| Match { entry, files })
    };
    let checked = each(indexes.iter().map(check))?.into_iter().flatten();
    let (exact, mut near): (Vec<_>, Vec<_>) = checked.partition(Match::is_exact);
    if !exact.is_empty() {
        // As in ScummVM, an engine's entries with most files win. Whole-file sums break ties.
        let rank = |it: &Match| (it.files.len(), it.count(FileState::Altered) == 0);
        let mut best: HashMap<&str, _> = HashMap::new();
        for it in &exact {
            let best = best.entry(&entries[it.entry].engine).or_insert(rank(it));
            *best = rank(it).max(*best);
        }
        let wins = |it: &Match| rank(it) == best[entries[it.entry].engine.as_str()];
        let winners = exact.into_iter().filter(wins).collect();
        return Ok(Some(sighting(checker.root(), Status::Known, winners)));
    }
    near.retain(|it| {
        let names_tell =
            it.count(FileState::Missing) == 0 && !has_only_common_names(&entries[it.entry]);
        names_tell || it.matching() > 0
    });
    near.sort_by_key(|it| {
        let files = || entries[it.entry].files.iter().zip(&it.files);
        let size_gap = files()
            .filter_map(|(file, check)| Some(file.size?.abs_diff(check.found.as_ref()?.size)));
        (
            std::cmp::Reverse(it.matching()),
            it.count(FileState::Missing),
            size_gap.fold(0, u64::saturating_add),
        )
    });
    near.truncate(MAX_NEAREST);
    Ok((!near.is_empty()).then(|| sighting(checker.root(), Status::Nearest, near)))
}

fn sighting(root: &str, status: Status, matches: Vec<Match>) -> Sighting {
    Sighting {
        folder: root.trim_end_matches('/').to_owned(),
        status,
        matches,
    }
}

/// The topmost folders that hold files and neither contain a sighted folder nor lie in one.
fn unknown_folders(folder: &Folder, sightings: &BTreeMap<String, Sighting>) -> Vec<String> {
    let above_sighted: BTreeSet<_> = sightings.keys().flat_map(|root| ancestors(root)).collect();
    let holders: BTreeSet<_> = folder.paths().map(|path| split_last(path).0).collect();
    let mut unknown = BTreeSet::new();
    for holder in holders {
        let is_taken = |above| sightings.contains_key(above) || unknown.contains(above);
        if !above_sighted.contains(holder) && !ancestors(holder).any(is_taken) {
            unknown.insert(holder);
        }
    }
    if unknown.is_empty() && sightings.is_empty() {
        unknown.insert("");
    }
    unknown.into_iter().map(str::to_owned).collect()
}

/// `""`, `a/` and `a/b/`, for both `a/b/c` and `a/b/`.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    let below_top = path.match_indices('/').map(|(at, _)| &path[..=at]);
    [""].into_iter().chain(below_top)
}
