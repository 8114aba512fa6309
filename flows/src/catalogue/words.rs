//! The catalogue's editions and changes, as text.

use framelab_detection::formats::form;
use framelab_detection::propose::Proposal;
use framelab_detection::{DIRECTOR, Entry, EntryFile, name};
use framelab_history::catalogue::{Edition, EditionAction, EditionChange};
use framelab_report::{columns, count};

use super::count_entries;

/// The title's line and the entry's, each under the name of its list.
pub fn proposal_text(proposal: &Proposal) -> String {
    let listed = if proposal.title_listed {
        ", which has this game already"
    } else {
        ""
    };
    let (titles, entries) = match &*proposal.entry.engine {
        DIRECTOR => (
            "directorGames[]".to_owned(),
            "gameDescriptions[]".to_owned(),
        ),
        engine => (
            format!("the list of {engine}'s titles"),
            format!("the table of {engine}"),
        ),
    };
    let Proposal { title_cpp, cpp, .. } = proposal;
    format!("\t// For {titles}{listed}\n{title_cpp}\t// For {entries}\n{cpp}")
}

/// What the C++ of these entries lacks.
pub fn cpp_warnings(entries: &[Entry]) -> Vec<String> {
    let (director, others): (Vec<_>, Vec<_>) = entries.iter().partition(|it| it.engine == DIRECTOR);
    let (left_out, written) = if director.is_empty() {
        (0, &others[..])
    } else {
        (others.len(), &[][..])
    };
    let lacks = [
        (
            left_out,
            "left out {} of other engines than Director; choose one with --engine-id",
        ),
        (
            director.iter().filter(|it| it.version.is_none()).count(),
            "the compiler will pass over {} without a Director version; import ScummVM's source, which has them",
        ),
        (
            written.iter().filter(|it| it.form.is_none()).count(),
            "wrote only the common fields of {}, whose lines in ScummVM's source are not known",
        ),
    ];
    let lacks = lacks.into_iter().filter(|(amount, _)| *amount > 0);
    lacks
        .map(|(amount, words)| words.replace("{}", &count_entries(amount)))
        .collect()
}

/// Its files, and its lines in the table if those are known.
pub fn edition_text(edition: &Edition) -> String {
    let entry = &edition.entry;
    let row = |file: &EntryFile| {
        let hash = format!(
            "{}:{}",
            file.prefix,
            file.md5.as_deref().unwrap_or_default()
        );
        [
            file.name.clone(),
            hash,
            file.size_text(),
            file.sha256.clone().unwrap_or_default(),
        ]
    };
    let files = columns(
        ["FILE", "MD5", "SIZE", "SHA-256"],
        entry.files.iter().map(row),
    );
    let mut text = format!("{}: {}\n\n{files}", edition.edition, entry.describe());
    if entry.engine == DIRECTOR || entry.form.is_some() {
        text += &format!("\n{}", form::lines(entry));
    }
    text
}

/// The first editions of `total` that a search found.
pub fn search_text(editions: &[Edition], total: u32) -> String {
    let row = |Edition { edition, entry, .. }: &Edition| {
        let files: Vec<_> = entry
            .files
            .iter()
            .map(|file| name::display(&file.name))
            .collect();
        [edition.clone(), entry.describe(), files.join(", ")]
    };
    let mut text = match editions {
        [] => String::new(),
        _ => columns(["EDITION", "GAME", "FILES"], editions.iter().map(row)),
    };
    text += &count(total, "edition");
    if total as usize > editions.len() {
        text += &format!("; the first {} are shown (see --limit)", editions.len());
    }
    text + "\n"
}

/// A row for each change.
pub fn changes_text(changes: &[EditionChange]) -> String {
    columns(["WHEN", "WHO", "EDITION", "WHAT"], changes.iter().map(row))
}

fn row(change: &EditionChange) -> [String; 4] {
    let fields = change
        .fields
        .iter()
        .map(|it| format!("{} {:?} to {:?}", it.field, it.old, it.new));
    let what = match change.action {
        EditionAction::Added => "added".to_owned(),
        EditionAction::Imported => "imported".to_owned(),
        EditionAction::Edited => format!("changed {}", fields.collect::<Vec<_>>().join(", ")),
        EditionAction::Removed => "removed".to_owned(),
        EditionAction::Restored => "restored".to_owned(),
    };
    let source = change
        .source
        .as_ref()
        .map(|file| format!(" from {file}"))
        .unwrap_or_default();
    [
        change.at.to_string(),
        change.by.clone(),
        change.edition.clone(),
        what + &source,
    ]
}
