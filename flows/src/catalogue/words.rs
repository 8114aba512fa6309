//! The catalogue's editions and changes, as text.

use framelab_detection::formats::table;
use framelab_detection::{DIRECTOR, EntryFile, name};
use framelab_history::catalogue::{Edition, EditionAction, EditionChange};
use framelab_report::{columns, count};

/// Its files, and for Director its lines in the table.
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
    if entry.engine == DIRECTOR {
        text += &format!("\n{}", table::entry_lines(entry));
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
