//! Adding, importing, editing and removing editions. Each leaves a change on record.

use std::collections::HashMap;

use framelab_detection::{Entry, InvalidEntry, lint};
use framelab_model::Time;
use rusqlite::Connection;
use serde::Serialize;

use super::Catalogue;
use super::{Edition, EditionAction, find, get, read_entry, search};
use crate::error::check_length;
use crate::reviews::MAX_REVIEWER_LENGTH;
use crate::sql::{Db, json, word};
use crate::{Error, Result};

/// What an import did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct ImportedEntries {
    /// In the file.
    pub entries: usize,
    /// New to the catalogue.
    pub added: usize,
    /// Known from a dump, and now given their Director version and flags.
    pub completed: usize,
    /// Known, and left as they were, with any edits.
    pub unchanged: usize,
}

/// One person's changes in one transaction.
struct Writer<'a> {
    db: &'a Connection,
    by: &'a str,
    source: Option<&'a str>,
    now: Time,
}

impl Writer<'_> {
    fn record(
        &self,
        edition: &str,
        action: EditionAction,
        replaced: Option<&Entry>,
    ) -> Result<i64> {
        let sql = "INSERT INTO edition_changes (edition, action, made_by, made, source, replaced) VALUES (?, ?, ?, ?, ?, ?)";
        let values = (
            edition,
            word(action),
            self.by,
            self.now.0,
            self.source,
            replaced.map(json),
        );
        self.db.run(sql, values)?;
        Ok(self.db.last_insert_rowid())
    }

    fn insert(&self, edition: &str, action: EditionAction, entry: &Entry) -> Result<()> {
        let revision = self.record(edition, action, None)?;
        let sql = "INSERT INTO editions (edition, revision, engine, game_id, words, entry) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        self.store(sql, edition, revision, entry)
    }

    fn update(&self, old: &Edition, entry: &Entry) -> Result<()> {
        if old.entry == *entry {
            return Ok(());
        }
        let revision = self.record(&old.edition, EditionAction::Edited, Some(&old.entry))?;
        let sql = "UPDATE editions SET revision = ?2, engine = ?3, game_id = ?4, words = ?5, entry = ?6 WHERE edition = ?1";
        self.store(sql, &old.edition, revision, entry)
    }

    fn store(&self, sql: &str, edition: &str, revision: i64, entry: &Entry) -> Result<()> {
        let words = search::words(edition, entry);
        let values = (
            edition,
            revision,
            &entry.engine,
            &entry.game_id,
            words,
            json(entry),
        );
        self.db.run(sql, values).map(drop)
    }
}

/// The name of the `nth` entry that would be called `name`.
fn numbered(name: &str, nth: u32) -> String {
    match nth {
        1 => name.to_owned(),
        _ => format!("{name}-{nth}"),
    }
}

fn invalid(error: InvalidEntry) -> Error {
    Error::Invalid(error.to_string())
}

impl Catalogue<'_> {
    fn change_catalogue<T>(
        &self,
        by: &str,
        source: Option<&str>,
        change: impl FnOnce(&Writer<'_>) -> Result<T>,
    ) -> Result<T> {
        check_length("the contributor's name", by, MAX_REVIEWER_LENGTH)?;
        let now = Time::now();
        self.lab.write_durably(|db| {
            change(&Writer {
                db,
                by,
                source,
                now,
            })
        })
    }

    /// Saves an entry. Saving the same edition again updates it, and makes no second one.
    pub fn add_edition(&self, entry: &Entry, by: &str) -> Result<Edition> {
        lint::check(entry).map_err(invalid)?;
        let name = entry.edition();
        self.change_catalogue(by, None, |writer| {
            let mut nth = 1;
            loop {
                let edition = numbered(&name, nth);
                match find(writer.db, &edition)? {
                    None => writer.insert(&edition, EditionAction::Added, entry)?,
                    Some(old) if old.entry.edition() == name => writer.update(&old, entry)?,
                    // It has been edited into something else.
                    Some(_) => {
                        nth += 1;
                        continue;
                    }
                }
                return get(writer.db, &edition);
            }
        })
    }

    /// Adds the entries of a file called `source`, defects and duplicates included, all or none.
    pub fn import_entries(
        &self,
        entries: &[Entry],
        source: &str,
        by: &str,
    ) -> Result<ImportedEntries> {
        entries
            .iter()
            .try_for_each(Entry::check_shape)
            .map_err(invalid)?;
        self.change_catalogue(by, Some(source), |writer| {
            let mut done = ImportedEntries {
                entries: entries.len(),
                ..ImportedEntries::default()
            };
            let mut seen: HashMap<String, u32> = HashMap::new();
            for entry in entries {
                let name = entry.edition();
                let nth = seen.entry(name.clone()).or_default();
                *nth += 1;
                let edition = numbered(&name, *nth);
                match find(writer.db, &edition)? {
                    None => {
                        writer.insert(&edition, EditionAction::Imported, entry)?;
                        done.added += 1;
                    }
                    Some(old) if old.entry.version.is_none() && entry.version.is_some() => {
                        let completed = Entry {
                            version: entry.version,
                            demo: entry.demo,
                            flags: entry.flags.clone(),
                            ..old.entry.clone()
                        };
                        writer.update(&old, &completed)?;
                        done.completed += 1;
                    }
                    Some(_) => done.unchanged += 1,
                }
            }
            Ok(done)
        })
    }

    /// Replaces an edition's entry. Gives `None`, and changes nothing, if `revision` is not the
    /// latest: someone else has changed it since it was read.
    pub fn edit_edition(
        &self,
        edition: &str,
        revision: i64,
        mut entry: Entry,
        by: &str,
    ) -> Result<Option<Edition>> {
        self.change_catalogue(by, None, |writer| {
            let old = get(writer.db, edition)?;
            if old.revision != revision {
                return Ok(None);
            }
            // An imported entry may keep the defects of files that are not touched.
            if entry.files == old.entry.files {
                entry.check_shape().map_err(invalid)?;
            } else {
                lint::check(&entry).map_err(invalid)?;
            }
            for file in &mut entry.files {
                let mut olds = old
                    .entry
                    .files
                    .iter()
                    .filter(|old| old.sha256 == file.sha256)
                    .peekable();
                let is_carried_over = olds.peek().is_some();
                if is_carried_over
                    && !olds.any(|old| (&old.md5, old.size) == (&file.md5, file.size))
                {
                    // The sum is that of the file which the old hash described.
                    file.sha256 = None;
                }
            }
            writer.update(&old, &entry)?;
            get(writer.db, edition).map(Some)
        })
    }

    /// Takes an edition out of the catalogue. Its changes, and what it last was, stay on record.
    pub fn remove_edition(&self, edition: &str, by: &str) -> Result<Edition> {
        self.change_catalogue(by, None, |writer| {
            let old = get(writer.db, edition)?;
            writer.record(edition, EditionAction::Removed, Some(&old.entry))?;
            writer
                .db
                .run("DELETE FROM editions WHERE edition = ?", [edition])?;
            Ok(old)
        })
    }

    /// Puts a removed edition back, as it last was and under the same name.
    pub fn restore_edition(&self, edition: &str, by: &str) -> Result<Edition> {
        self.change_catalogue(by, None, |writer| {
            let sql = "SELECT replaced FROM edition_changes WHERE edition = ? AND replaced NOT NULL ORDER BY id DESC";
            if find(writer.db, edition)?.is_none()
                && let Some(entry) = writer.db.first(sql, [edition], |row| read_entry(row.get_ref(0)?.as_str()?))?
            {
                writer.insert(edition, EditionAction::Restored, &entry)?;
            }
            get(writer.db, edition)
        })
    }
}
