//! Adding, importing, editing and removing editions. Each leaves a change on record.

use std::collections::HashMap;

use framelab_detection::formats::form;
use framelab_detection::{Entry, InvalidEntry, lint};
use framelab_model::Time;
use rusqlite::Connection;
use serde::Serialize;

use super::Catalogue;
use super::{Edition, EditionAction, SELECT, find, get, read_edition, read_entry, search};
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
    /// Known from a dump, and now given their Director version and flags, or their engine's form.
    pub completed: usize,
    /// Known, and left as they were, with any edits, or still removed.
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

    fn has_been(&self, edition: &str, action: EditionAction) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM edition_changes WHERE edition = ? AND action = ?)";
        self.db.value(sql, (edition, word(action)))
    }

    /// The entry under the title that its game has, if it has one.
    fn titled(&self, entry: &Entry) -> Result<Entry> {
        let sql = "SELECT entry ->> 'title' AS title FROM editions
                   WHERE game_id = ? AND engine = ? AND title != '' ORDER BY id LIMIT 1";
        let title = self
            .db
            .first(sql, (&entry.game_id, &entry.engine), |row| row.get(0))?;
        Ok(Entry {
            title: title.unwrap_or_else(|| entry.title.clone()),
            ..entry.clone()
        })
    }

    /// A table has one title for all of a game's editions.
    fn retitle(&self, like: &Entry) -> Result<()> {
        let sql = format!("{SELECT} WHERE game_id = ? AND engine = ?");
        for old in self
            .db
            .all(&sql, (&like.game_id, &like.engine), read_edition)?
        {
            let title = like.title.clone();
            self.update(
                &old,
                &Entry {
                    title,
                    ..old.entry.clone()
                },
            )?;
        }
        Ok(())
    }

    /// Saving an edition again erases nothing, and overrules nothing that was imported.
    fn save_again(&self, old: &Edition, new: &Entry) -> Result<()> {
        let is_imported = self.has_been(&old.edition, EditionAction::Imported)?;
        let (first, second) = if is_imported {
            (&old.entry, new)
        } else {
            (new, &old.entry)
        };
        let mut entry = first.clone();
        entry.version = first.version.or(second.version);
        entry.demo |= second.demo && !is_imported;
        entry.form = first
            .form
            .clone()
            .or_else(|| form::rewritten(second, first));
        if entry.flags.is_empty() {
            entry.flags.clone_from(&second.flags);
        }
        if entry.title.is_empty() {
            entry.title.clone_from(&second.title);
        }
        for (file, other) in entry.files.iter_mut().zip(&second.files) {
            file.sha256 = file.sha256.take().or(other.sha256.clone());
        }
        self.update(old, &self.titled(&entry)?)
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

    /// Saves an entry. Saving the same edition again completes it, and makes no second one.
    pub fn add_edition(&self, entry: &Entry, by: &str) -> Result<Edition> {
        lint::check(entry).map_err(invalid)?;
        let name = entry.edition();
        self.change_catalogue(by, None, |writer| {
            let mut nth = 1;
            loop {
                let edition = numbered(&name, nth);
                match find(writer.db, &edition)? {
                    None => {
                        writer.insert(&edition, EditionAction::Added, &writer.titled(entry)?)?
                    }
                    Some(old) if old.entry.edition() == name => writer.save_again(&old, entry)?,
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
                    None if writer.has_been(&edition, EditionAction::Removed)? => {
                        done.unchanged += 1
                    }
                    None => {
                        writer.insert(&edition, EditionAction::Imported, &writer.titled(entry)?)?;
                        done.added += 1;
                    }
                    Some(old) if old.entry.version.is_none() && entry.version.is_some() => {
                        let completed = Entry {
                            version: entry.version,
                            demo: entry.demo || old.entry.demo,
                            flags: if old.entry.flags.is_empty() {
                                entry.flags.clone()
                            } else {
                                old.entry.flags.clone()
                            },
                            ..old.entry.clone()
                        };
                        writer.update(&old, &completed)?;
                        done.completed += 1;
                    }
                    Some(old) if old.entry.form.is_none() && entry.form.is_some() => {
                        let mut completed = old.entry.clone();
                        completed.demo |= entry.demo;
                        completed.form = form::rewritten(entry, &completed);
                        if completed.form.is_some() {
                            writer.update(&old, &completed)?;
                            done.completed += 1;
                        } else {
                            done.unchanged += 1;
                        }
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
            if entry.form.is_none() || entry.form == old.entry.form {
                entry.form = form::rewritten(&old.entry, &entry);
            }
            if entry.title == old.entry.title && entry.game_id != old.entry.game_id {
                entry = writer.titled(&entry)?;
            }
            writer.update(&old, &entry)?;
            if entry.title != old.entry.title {
                writer.retitle(&entry)?;
            }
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
