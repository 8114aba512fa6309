//! The detection catalogue: editions, and who changed what. The rules for entries are those of
//! `framelab_detection`; this only keeps them.

mod changes;
mod folders;
mod search;
mod write;

use framelab_detection::Entry;
use rusqlite::types::Type;
use rusqlite::{Connection, Row};
use serde::Serialize;
use utoipa::ToSchema;

pub use self::changes::{EditionAction, EditionChange, FieldChange};
pub use self::folders::EditionCheck;
pub(crate) use self::search::prepare_for_search;
pub use self::search::{EditionSearch, FoundEditions};
pub use self::write::ImportedEntries;
use crate::sql::Db;
use crate::{Error, Result};

/// The detection catalogue. [`Lab::editions`](crate::Lab::editions) gives it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Catalogue<'a> {
    pub(crate) lab: &'a crate::Lab,
}

/// An entry in the catalogue.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Edition {
    /// Its name, which stays when it is edited.
    pub edition: String,
    /// Grows with each change.
    pub revision: i64,
    /// What ScummVM's table would hold.
    pub entry: Entry,
}

const SELECT: &str = "SELECT edition, revision, entry FROM editions";

fn read_edition(row: &Row<'_>) -> rusqlite::Result<Edition> {
    Ok(Edition {
        edition: row.get(0)?,
        revision: row.get(1)?,
        entry: read_entry(row.get_ref(2)?.as_str()?)?,
    })
}

fn read_entry(json: &str) -> rusqlite::Result<Entry> {
    serde_json::from_str(json)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

fn find(db: &Connection, edition: &str) -> Result<Option<Edition>> {
    let sql = format!("{SELECT} WHERE edition = ?");
    db.first(&sql, [edition], read_edition)
}

fn get(db: &Connection, edition: &str) -> Result<Edition> {
    let missing = || Error::NotFound(format!("the catalogue has no edition {edition:?}"));
    find(db, edition)?.ok_or_else(missing)
}

impl Catalogue<'_> {
    /// One edition of the catalogue.
    pub fn edition(&self, edition: &str) -> Result<Edition> {
        self.lab.read(|db| get(db, edition))
    }

    /// The names and entries of the editions that a search finds, in the order of their arrival.
    pub fn catalogue(&self, search: &EditionSearch) -> Result<(Vec<String>, Vec<Entry>)> {
        let (condition, values) = search.condition()?;
        let sql = format!("{SELECT} WHERE {condition} ORDER BY id");
        let editions = self
            .lab
            .read(|db| db.all(&sql, rusqlite::params_from_iter(values), read_edition))?;
        Ok(editions
            .into_iter()
            .map(|it| (it.edition, it.entry))
            .unzip())
    }

    /// The entries that a new one is held against.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        Ok(self.catalogue(&EditionSearch::default())?.1)
    }

    /// The entries that a new Director entry is held against.
    pub fn director_entries(&self) -> Result<Vec<Entry>> {
        let search = EditionSearch {
            engine: Some(framelab_detection::DIRECTOR.to_owned()),
            ..EditionSearch::default()
        };
        Ok(self.catalogue(&search)?.1)
    }
}
