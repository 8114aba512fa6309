//! An entry from ScummVM's unknown-variant report, when the game itself is not at hand.

use super::probe::extension;
use super::{Details, Proposal, ProposeError, Remarks, described, finish};
use crate::formats::report::Report;
use crate::name::printable;
use crate::{DIRECTOR, Entry, EntryFile, InvalidEntry, Prefix, platform};

/// Proposes a Director entry with the report's hashes. `listed` is as for
/// [`from_folder`](super::from_folder).
pub fn from_report(
    report: &str,
    details: &Details,
    listed: &[Entry],
) -> Result<Proposal, ProposeError> {
    let report = Report::parse(report)?;
    if report.engine != DIRECTOR {
        let message = format!(
            "the report is of the engine {:.40?}; entries are proposed only for Director",
            report.engine
        );
        return Err(InvalidEntry(message).into());
    }
    if let Some(file) = report.files.iter().find(|file| file.md5.is_none()) {
        return Err(ProposeError::LostForks(format!(
            "ScummVM could not hash {}",
            printable(&file.name)
        )));
    }

    // An id in a report is the game's, then words such as `demo` and `win`. The fallback
    // detector's stands for any game.
    let matched = report
        .matched_id
        .as_deref()
        .filter(|id| !id.starts_with("director-"));
    let is_matched = |it: &&Entry| {
        let rest = matched.and_then(|id| id.strip_prefix(&it.game_id));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    let like = listed
        .iter()
        .filter(is_matched)
        .max_by_key(|it| it.game_id.len());

    // The report is in no useful order, and the first file of an entry is launched.
    let mut files = report.files;
    let is_launched = |file: &EntryFile| {
        listed.iter().filter(is_matched).any(|it| {
            it.files
                .first()
                .is_some_and(|it| it.name.eq_ignore_ascii_case(&file.name))
        })
    };
    files.sort_by_cached_key(|file| {
        let is_program = extension(&file.name) == "exe" || is_of_resources(file);
        (!is_launched(file), !is_program)
    });
    let mut remarks = Remarks::default();
    remarks.notes.push(
        "The hashes are those of the report; from the folder, better ones can be chosen."
            .to_owned(),
    );
    for file in files.split_off(files.len().min(2)) {
        remarks.notes.push(format!(
            "{} is left out, since a macro takes two files.",
            printable(&file.name)
        ));
    }

    let first_name = printable(crate::name::split_last(&files[0].name).1);
    let stem = first_name
        .rsplit_once('.')
        .map_or(first_name.as_str(), |(stem, _)| stem);
    let fallback_title = matched.and_then(|id| id.split('-').next()).unwrap_or(stem);
    let mut entry = described(details, like, fallback_title, listed)?;
    let by_hashes = if files.iter().any(is_of_resources) {
        platform::MACINTOSH
    } else {
        platform::WINDOWS
    };
    entry.platform = match &details.platform {
        Some(given) => platform::find(given)?.code,
        None => report.platform.unwrap_or(by_hashes),
    }
    .to_owned();
    entry.version = entry.version.or(report.version);
    entry.files = files;
    finish(entry, listed, remarks)
}

fn is_of_resources(file: &EntryFile) -> bool {
    matches!(file.prefix, Prefix::Resource | Prefix::ResourceTail)
}
