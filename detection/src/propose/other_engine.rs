//! An entry for an engine other than Director: a listed edition's files, hashed again.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::{Details, Proposal, ProposeError, Remarks, described, files, finish, invalid};
use crate::folder::{FileError, Folder, all};
use crate::formats::form;
use crate::formats::source::SCUMM;
use crate::lint::has_only_common_names;
use crate::name::{self, printable};
use crate::scan::{self, FileState, Present};
use crate::{DIRECTOR, Entry, EntryFile, platform};

/// The engine other than Director whose file names the folder has, and whether a hash fits too.
pub(super) fn guess<'a>(
    folder: &Folder,
    listed: &'a [Entry],
) -> Result<Option<(Vec<&'a str>, bool)>, FileError> {
    let mut present = scan::present(folder, listed, |it| {
        it.engine != DIRECTOR && !has_only_common_names(it)
    })?;
    let Some(best) = present.iter().map(fit).max() else {
        return Ok(None);
    };
    present.retain(|it| fit(it) == best);
    let engines: BTreeSet<_> = present.iter().map(|it| it.entry.engine.as_str()).collect();
    Ok(Some((engines.into_iter().collect(), best.0 > 0)))
}

/// How many hashes fit, and how many files there are.
fn fit(present: &Present<'_>) -> (usize, usize) {
    let files = present.entry.files.iter().zip(&present.checks);
    let same = files.filter(|(file, check)| file.md5.is_some() && check.state == FileState::Same);
    (same.count(), present.checks.len())
}

/// `listed` are the entries of one engine, and there are some.
pub(super) fn from_folder(
    folder: &Folder,
    details: &Details,
    listed: &[Entry],
    mut remarks: Remarks,
) -> Result<Proposal, ProposeError> {
    let engine = &listed[0].engine;
    let game = details.listed_game(listed);
    let of_game = |it: &Entry| game.is_none_or(|game| it.game_id == game);
    let mut present = scan::present(folder, listed, of_game)?;
    let likeness = Likeness::of(details)?;
    // As in ScummVM, an entry with more files would win over one with fewer.
    present.sort_by_cached_key(|it| {
        let sizes = it.entry.files.iter().zip(&it.checks);
        let gaps = sizes.map(|(file, check)| match (file.size, &check.found) {
            (Some(size), Some(found)) => size.abs_diff(found.size),
            _ => u64::from(u32::MAX),
        });
        let is_hashed = it
            .checks
            .iter()
            .all(|check| check.state <= FileState::Differs);
        let gap = gaps.fold(0, u64::saturating_add);
        (!is_hashed, Reverse(fit(it)), likeness.rank(it.entry), gap)
    });

    let mut named = files::named(folder, &details.files)?;
    let (like, mut files) = match present.first() {
        Some(best) if details.files.first().is_none_or(String::is_empty) => {
            let hashed = best.entry.files.iter().zip(&best.paths);
            let files = all(hashed.map(|(file, path)| hashed_like(folder, file, path)))?;
            (best.entry, files)
        }
        _ if named.is_empty() => {
            return Err(no_edition(engine, listed.iter().filter(|it| of_game(it))));
        }
        best => {
            let own = listed.iter().filter(|it| of_game(it));
            let usual = own.min_by_key(|it| (it.files.len() != named.len(), likeness.rank(it)));
            (
                best.map(|it| it.entry).or(usual).unwrap_or(&listed[0]),
                Vec::new(),
            )
        }
    };
    for (prefix, path) in named.drain(..) {
        let kin = like.files.get(files.len()).unwrap_or(&like.files[0]);
        let wanted = EntryFile {
            name: name::as_matched(&path),
            prefix: prefix.unwrap_or(kin.prefix),
            md5: Some(String::new()),
            ..kin.clone()
        };
        files.push(hashed_like(folder, &wanted, &path)?);
    }

    let best = present.first().filter(|it| std::ptr::eq(it.entry, like));
    if best.is_some_and(|it| it.checks.iter().all(|check| check.state == FileState::Same)) {
        let message = format!("these files are already detected as {}", like.describe());
        remarks.warn("already-listed", message);
    }
    let rivals = present
        .iter()
        .filter(|it| best.is_some_and(|best| fit(it) == fit(best)));
    let games: BTreeSet<_> = rivals.map(|it| it.entry.game_id.as_str()).collect();
    if games.len() > 1 {
        let games: Vec<_> = games.into_iter().take(12).collect();
        let message = format!(
            "these games all have such files: {}; if it is not {}, give the game's id",
            games.join(", "),
            like.game_id
        );
        remarks.warn("several-games", message);
    }
    let is_variant = best.is_some() || game.is_some();
    let title = name::display(folder.name());
    let mut entry = described(details, Some(like).filter(|_| is_variant), &title, listed)?;
    entry.files = files;
    like_edition(entry, like, details, listed, remarks)
}

/// What the contributor has said that a listed edition can be like.
pub(super) struct Likeness {
    platform: Option<&'static str>,
    language: String,
    demo: bool,
}

impl Likeness {
    pub fn of(details: &Details) -> Result<Self, ProposeError> {
        let platform = details.platform.as_deref().map(platform::find);
        Ok(Self {
            platform: platform.transpose()?.map(|it| it.code),
            language: details.language_code()?.to_owned(),
            demo: details.demo,
        })
    }

    /// The lower, the more alike.
    pub fn rank(&self, listed: &Entry) -> (bool, bool, bool, bool) {
        (
            listed.is_turned_away(),
            self.platform.is_some_and(|it| it != listed.platform),
            self.demo != listed.demo,
            self.language != listed.language,
        )
    }
}

fn hashed_like(folder: &Folder, like: &EntryFile, path: &str) -> Result<EntryFile, FileError> {
    if like.md5.is_none() && like.size.is_none() {
        return Ok(like.clone());
    }
    let hash = folder.hash(path, like.prefix.as_detected(), like.bytes)?;
    Ok(EntryFile {
        md5: like.md5.as_ref().map(|_| hash.md5),
        size: Some(hash.size),
        sha256: folder.sha256(path)?,
        ..like.clone()
    })
}

fn no_edition<'a>(engine: &str, listed: impl Iterator<Item = &'a Entry>) -> ProposeError {
    let smallest = listed.min_by_key(|it| it.files.len());
    let files = smallest.into_iter().flat_map(|it| &it.files);
    let names: Vec<_> = files.map(|it| printable(&it.name)).collect();
    invalid(format!(
        "the folder lacks a file of each listed edition for {engine}, of which the simplest has {}; name the files to hash",
        names.join(", ")
    ))
}

/// Gives an entry that has its files all else from a listed edition, and its lines.
pub(super) fn like_edition(
    mut entry: Entry,
    like: &Entry,
    details: &Details,
    listed: &[Entry],
    mut remarks: Remarks,
) -> Result<Proposal, ProposeError> {
    let is_variant = entry.game_id == like.game_id;
    (entry.engine, entry.version) = (like.engine.clone(), None);
    entry.platform = Likeness::of(details)?
        .platform
        .unwrap_or(&like.platform)
        .to_owned();
    if is_variant && details.extra.as_deref().is_none_or(str::is_empty) && entry.demo == like.demo {
        entry.extra.clone_from(&like.extra);
    }
    if entry.engine == SCUMM {
        entry.demo = entry.extra.contains("Demo");
        let message =
            "scumm-md5.h is made from devtools/scumm-md5.txt, so add the edition there too";
        remarks.warn("generated-table", message.to_owned());
    }

    // After that edition come the game's others, and then the rows of the engine's commonest macro.
    let opening = |it: &'_ Entry| {
        Some(
            it.form
                .as_deref()?
                .split(['(', '{'])
                .next()?
                .trim()
                .to_owned(),
        )
    };
    let mut uses: HashMap<_, usize> = HashMap::new();
    listed
        .iter()
        .for_each(|it| *uses.entry(opening(it)).or_default() += 1);
    let mut models: Vec<_> = listed.iter().collect();
    models.sort_by_cached_key(|it| {
        let is_own = it.game_id == entry.game_id;
        let is_first = is_own && std::ptr::eq(*it, like);
        let differs = (it.platform != entry.platform, it.demo != entry.demo);
        (
            !is_own,
            it.is_turned_away(),
            !is_first,
            differs,
            Reverse(uses[&opening(it)]),
        )
    });
    let written = |model: &'_ Entry| {
        Some((
            form::rewritten(model, &entry)?,
            model.describe(),
            model.game_id == entry.game_id,
        ))
    };
    match models.into_iter().find_map(written) {
        Some((form, model, is_own)) => {
            entry.form = Some(form);
            if entry.is_turned_away() {
                let message =
                    "the editions like it are all marked as unsupported or pirated, and so is this";
                remarks.warn("support-status", message.to_owned());
            }
            let message =
                format!("its flags and the engine's own fields are those of {model}; check them");
            match is_own {
                true => remarks
                    .notes
                    .push(format!("This is an entry for {}: {message}.", entry.engine)),
                false => remarks.warn("other-form", message),
            }
        }
        None if listed.iter().all(|it| it.form.is_none()) => {
            let message = format!(
                "a dump does not show the fields that {} adds to an entry, so these are only the common ones; import ScummVM's source tree",
                entry.engine
            );
            remarks.warn("no-form", message);
        }
        None => {
            let message = "no listed entry's lines can hold these values, so these are only the common fields";
            remarks.warn("no-form", message.to_owned());
        }
    }
    finish(entry, listed, remarks)
}
