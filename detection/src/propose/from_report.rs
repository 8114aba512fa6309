//! An entry from ScummVM's unknown-variant report, when the game itself is not at hand.
//!
//! A report lists every engine's matches and then all their files together, so the listed entries
//! must say which file is whose.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::other_engine::{Likeness, like_edition};
use super::probe::extension;
use super::{Details, Proposal, ProposeError, Remarks, described, finish, invalid, of_engine};
use crate::formats::report::{Matched, WholeReport};
use crate::name::printable;
use crate::{DIRECTOR, Entry, EntryFile, Prefix, platform};

/// One of a report's matches, with its share of the files.
struct Game<'a> {
    matched: &'a Matched,
    /// The listed edition whose file names it has.
    like: Option<&'a Entry>,
    files: Vec<EntryFile>,
}

/// Proposes an entry with the report's hashes. `listed` is as for
/// [`from_folder`](super::from_folder).
pub fn from_report(
    report: &str,
    details: &Details,
    listed: &[Entry],
) -> Result<Proposal, ProposeError> {
    let report = WholeReport::parse(report)?;
    let mut remarks = Remarks::default();
    if let Some(name) = &report.doubtful {
        return Err(invalid(format!(
            "the report does not show whether it has the head or the tail of {}; make the entry from the folder",
            printable(name)
        )));
    }
    let Game {
        matched,
        like,
        mut files,
    } = choose(&report, details, listed, &mut remarks)?;
    if let Some(file) = files
        .iter()
        .find(|file| file.md5.is_none() && file.size.is_some())
    {
        let evidence = format!("ScummVM could not hash {}", printable(&file.name));
        return Err(ProposeError::LostForks(evidence));
    }

    let said = matched.words(like.map(|it| it.game_id.as_str()));
    let language = said.language.map(str::to_owned);
    let details = &Details {
        demo: details.demo || said.demo,
        language: details.language.clone().or(language),
        platform: details
            .platform
            .clone()
            .or(said.platform.map(str::to_owned)),
        ..details.clone()
    };
    if said.demo || said.language.is_some() {
        let id = printable(&matched.id);
        remarks.notes.push(format!(
            "The id {id} says what the listed edition is; correct the language or demo if this one differs."
        ));
    }
    let listed = &of_engine(listed, &matched.engine)?;
    if matched.engine != DIRECTOR {
        let like = listed.iter().find(|it| Some(*it) == like);
        let like = like.ok_or_else(|| unlisted(&[matched]))?;
        let mut entry = described(details, Some(like), &like.title, listed)?;
        entry.files = files;
        return like_edition(entry, like, details, listed, remarks);
    }

    remarks.notes.push(
        "The hashes are those of the report; from the folder, better ones can be chosen."
            .to_owned(),
    );
    if like.is_none() {
        // The report is in no useful order, and the first file of an entry is launched.
        files.sort_by_key(|file| extension(&file.name) != "exe" && !is_of_resources(file));
        for file in files.split_off(files.len().min(2)) {
            let name = printable(&file.name);
            remarks.notes.push(format!(
                "{name} is left out, since a macro takes two files."
            ));
        }
    }
    let first_name = printable(crate::name::split_last(&files[0].name).1);
    let stem = first_name.rsplit_once('.').map_or(&*first_name, |it| it.0);
    let fallback_title = match matched.id.split('-').next() {
        None | Some("" | DIRECTOR) => stem,
        Some(id) => id,
    };
    let mut entry = described(details, like, fallback_title, listed)?;
    entry.platform = match &details.platform {
        Some(given) => platform::find(given)?.code,
        None if files.iter().any(is_of_resources) => platform::MACINTOSH,
        None => platform::WINDOWS,
    }
    .to_owned();
    entry.version = entry.version.or(report.version);
    entry.files = files;
    finish(entry, listed, remarks)
}

/// The game that was asked for, or else Director's first.
fn choose<'a>(
    report: &'a WholeReport,
    details: &Details,
    listed: &'a [Entry],
    remarks: &mut Remarks,
) -> Result<Game<'a>, ProposeError> {
    let likeness = Likeness::of(details)?;
    let names: BTreeSet<_> = report
        .files
        .iter()
        .map(|it| it.name.to_ascii_lowercase())
        .collect();
    let ids: BTreeSet<_> = report
        .matches
        .iter()
        .map(|it| (&it.engine, it.id.split('-').next()))
        .collect();
    let (mut games, mut unknown) = (Vec::new(), Vec::new());
    for matched in &report.matches {
        let said = |it: &Entry| matched.words(Some(&it.game_id));
        let own = listed.iter().filter(|it| matched.is_of(it));
        let like = own.filter_map(|it| Some((it, share(it, &report.files)?)));
        let like = like.min_by_key(|(it, _)| {
            let said = said(it);
            let unlike = (
                said.platform.is_some_and(|code| code != it.platform),
                said.demo != it.demo,
                said.language.is_some_and(|code| code != it.language),
            );
            (
                Reverse((it.game_id.len(), it.files.len())),
                unlike,
                likeness.rank(it),
            )
        });
        let (like, files) = match (like, &report.projector) {
            (Some((like, files)), _) => (Some(like), files),
            (None, Some(file)) if matched.is_fallback() => (None, vec![file.clone()]),
            _ if names.len() == 1 || ids.len() == 1 => (None, report.files.clone()),
            _ => {
                unknown.push(matched);
                continue;
            }
        };
        games.push(Game {
            matched,
            like,
            files,
        });
    }

    let is_wanted = |matched: &Matched| details.engine().is_none_or(|it| it == matched.engine);
    let is_named = |it: &Game<'_>| {
        it.like
            .is_some_and(|it| Some(&it.game_id) == details.game_id.as_ref())
    };
    games.sort_by_key(|it| {
        let matched = it.matched;
        (
            !is_wanted(matched),
            !is_named(it),
            matched.engine != DIRECTOR,
            matched.is_fallback(),
        )
    });
    if !games.first().is_some_and(|it| is_wanted(it.matched)) {
        return Err(match details.engine() {
            Some(engine) if !report.matches.iter().any(is_wanted) => invalid(format!(
                "the report has no match for the engine {engine:.40?}"
            )),
            _ => unlisted(&unknown),
        });
    }
    let game = games.remove(0);
    // A report has one line for a name and a kind of hash, however many bytes each engine takes.
    let clashes = |other: &&EntryFile| {
        game.files.iter().any(|own| {
            own.md5 == other.md5
                && own.name.eq_ignore_ascii_case(&other.name)
                && own.bytes != other.bytes
        })
    };
    if let Some(file) = games.iter().flat_map(|it| &it.files).find(clashes) {
        return Err(invalid(format!(
            "two engines hash {} at different lengths, and the report has only one of the hashes; make the entry from the folder",
            printable(&file.name)
        )));
    }
    let is_other = |it: &&Game<'_>| match (it.like, game.like) {
        (Some(a), Some(b)) => (&a.engine, &a.game_id) != (&b.engine, &b.game_id),
        _ => {
            it.matched.engine != game.matched.engine || it.files != game.files && it.like.is_some()
        }
    };
    unknown.extend(games.iter().filter(is_other).map(|it| it.matched));
    if !unknown.is_empty() {
        let message = format!(
            "the report also matches {}; for an entry of that, give its engine and its game's id",
            named(&unknown)
        );
        remarks.warn("several-games", message);
    }
    Ok(game)
}

/// The report's lines for each file of a listed entry, if it has them all.
fn share(like: &Entry, reported: &[EntryFile]) -> Option<Vec<EntryFile>> {
    let own = |file: &EntryFile| {
        let named = reported
            .iter()
            .filter(|it| it.name.eq_ignore_ascii_case(&file.name));
        let line = named.min_by_key(|it| {
            (
                it.prefix.is_tail() != file.prefix.is_tail(),
                it.prefix != file.prefix,
            )
        })?;
        if like.engine == DIRECTOR {
            return Some(line.clone());
        }
        let is_wanted = file.md5.is_some() || file.size.is_some();
        (line.prefix.is_tail() == file.prefix.is_tail()).then(|| EntryFile {
            md5: file.md5.as_ref().and(line.md5.clone()),
            size: line.size.filter(|_| is_wanted),
            sha256: None,
            ..file.clone()
        })
    };
    like.files.iter().map(own).collect()
}

fn named(matches: &[&Matched]) -> String {
    let named = matches
        .iter()
        .map(|it| printable(&format!("{}:{}", it.engine, it.id)));
    named.take(12).collect::<Vec<_>>().join(", ")
}

fn unlisted(matches: &[&Matched]) -> ProposeError {
    invalid(format!(
        "no listed entry says which of the report's files belong to {}; import the entries of the ScummVM that wrote it",
        named(matches)
    ))
}

fn is_of_resources(file: &EntryFile) -> bool {
    matches!(file.prefix, Prefix::Resource | Prefix::ResourceTail)
}
