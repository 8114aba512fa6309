//! Cached statements, and the way between the model's types and SQLite's.

use std::cell::RefCell;
use std::io::{self, Read};

use framelab_model::{Digest, Outcome, RunId, Verdict};
use rusqlite::types::{Type, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::zstd_safe::{self, DCtx, ResetDirective};

use crate::Result;

/// The numbers under which verdicts and outcomes are stored. Statements spell them out with
/// `format!`, since SQLite uses a partial index only for a literal value.
pub(crate) mod codes {
    use framelab_model::{Outcome, Verdict};

    pub const SAME: u8 = Verdict::Same.code();
    pub const NOT_RUN: u8 = Verdict::NotRun.code();
    pub const BROKEN: u8 = Verdict::Broken.code();
    pub const CHANGED: u8 = Verdict::Changed.code();
    pub const FLAKY: u8 = Verdict::Flaky.code();
    pub const REMOVED: u8 = Verdict::Removed.code();
    pub const TIMED_OUT: u8 = Outcome::TimedOut.code();
    pub const NO_OUTCOME: u8 = Outcome::NotRun.code();
}

/// Room for an output of 19 frames, which is then unpacked in one pass.
const USUAL_JSON_BYTES: usize = 8192;

/// Short forms for statements, each prepared once per connection.
pub(crate) trait Db {
    /// Runs a statement, and gives the number of rows that it changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize>;
    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>>;
    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>>;
    /// The one value of a query that always has one.
    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<T>;
}

impl Db for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self
            .prepare_cached(sql)?
            .query_map(params, read)?
            .collect::<rusqlite::Result<_>>()?)
    }

    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self
            .prepare_cached(sql)?
            .query_row(params, read)
            .optional()?)
    }

    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        Ok(self
            .prepare_cached(sql)?
            .query_row(params, |row| row.get(0))?)
    }
}

/// Columns as the model's types.
pub(crate) trait Columns {
    fn digest(&self, index: usize) -> rusqlite::Result<Digest>;
    fn maybe_digest(&self, index: usize) -> rusqlite::Result<Option<Digest>>;
    fn maybe_run(&self, index: usize) -> rusqlite::Result<Option<RunId>>;
    fn verdict(&self, index: usize) -> rusqlite::Result<Verdict>;
    fn outcome(&self, index: usize) -> rusqlite::Result<Outcome>;
    /// An enum that was stored with [`word`].
    fn word<T: DeserializeOwned>(&self, index: usize) -> rusqlite::Result<T>;
    /// A value that was stored with [`json`].
    fn json<T: DeserializeOwned>(&self, index: usize) -> rusqlite::Result<T>;
    fn maybe_json<T: DeserializeOwned>(&self, index: usize) -> rusqlite::Result<Option<T>>;
    /// A value that was stored with [`pack`].
    fn unpack<T: DeserializeOwned>(&self, index: usize) -> rusqlite::Result<T>;
}

impl Columns for Row<'_> {
    fn digest(&self, index: usize) -> rusqlite::Result<Digest> {
        self.get(index).map(Digest::from_bytes)
    }

    fn maybe_digest(&self, index: usize) -> rusqlite::Result<Option<Digest>> {
        Ok(self
            .get::<_, Option<[u8; 32]>>(index)?
            .map(Digest::from_bytes))
    }

    fn maybe_run(&self, index: usize) -> rusqlite::Result<Option<RunId>> {
        Ok(self.get::<_, Option<u32>>(index)?.map(RunId))
    }

    fn verdict(&self, index: usize) -> rusqlite::Result<Verdict> {
        Verdict::from_code(self.get(index)?).ok_or_else(|| unreadable(index, "not a verdict"))
    }

    fn outcome(&self, index: usize) -> rusqlite::Result<Outcome> {
        Outcome::from_code(self.get(index)?).ok_or_else(|| unreadable(index, "not an outcome"))
    }

    fn word<T: DeserializeOwned>(&self, index: usize) -> rusqlite::Result<T> {
        serde_json::from_value(self.get::<_, String>(index)?.into())
            .map_err(|error| unreadable(index, error))
    }

    fn json<T: DeserializeOwned>(&self, index: usize) -> rusqlite::Result<T> {
        serde_json::from_str(&self.get::<_, String>(index)?)
            .map_err(|error| unreadable(index, error))
    }

    fn maybe_json<T: DeserializeOwned>(&self, index: usize) -> rusqlite::Result<Option<T>> {
        let is_null = self.get_ref(index)? == ValueRef::Null;
        (!is_null).then(|| self.json(index)).transpose()
    }

    fn unpack<T: DeserializeOwned>(&self, index: usize) -> rusqlite::Result<T> {
        let packed = self.get_ref(index)?.as_blob();
        let packed = packed.map_err(|error| unreadable(index, error))?;
        let json = decompress(packed).map_err(|error| unreadable(index, error))?;
        serde_json::from_slice(&json).map_err(|error| unreadable(index, error))
    }
}

fn decompress(packed: &[u8]) -> io::Result<Vec<u8>> {
    thread_local! {
        // Making one takes longer than unpacking an output.
        static CONTEXT: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
    }
    CONTEXT.with_borrow_mut(|context| {
        let reset = context.reset(ResetDirective::SessionOnly);
        reset.map_err(|code| io::Error::other(zstd_safe::get_error_name(code)))?;
        let mut json = Vec::with_capacity(USUAL_JSON_BYTES);
        zstd::Decoder::with_context(packed, context).read_to_end(&mut json)?;
        Ok(json)
    })
}

fn unreadable(
    index: usize,
    error: impl Into<Box<dyn std::error::Error + Send + Sync>>,
) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(index, Type::Blob, error.into())
}

/// The word that JSON has for a plain enum's value.
pub(crate) fn word(value: impl Serialize) -> String {
    json(&value).trim_matches('"').to_owned()
}

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the lab's maps have string keys")
}

/// JSON as a `packed` column holds it.
pub(crate) fn pack(json: &str) -> Vec<u8> {
    zstd::bulk::compress(json.as_bytes(), 1).expect("compressing in memory cannot fail")
}

/// A value that is ready for a table of `id`, `digest` and `packed`.
pub(crate) struct Json {
    text: String,
    pub digest: Digest,
}

impl Json {
    pub fn of(value: &impl Serialize) -> Self {
        let text = json(value);
        let digest = Digest::of(&text);
        Self { text, digest }
    }

    /// Stores it once, and gives its id.
    pub fn store(&self, db: &Connection, table: &'static str) -> Result<i64> {
        let sql = format!("SELECT id FROM {table} WHERE digest = ?");
        if let Some(id) = db.first(&sql, [self.digest.as_bytes()], |row| row.get(0))? {
            return Ok(id);
        }
        let sql = format!("INSERT INTO {table} (digest, packed) VALUES (?, ?) RETURNING id");
        db.value(&sql, (self.digest.as_bytes(), pack(&self.text)))
    }
}

/// The id of a name in a table of `id` and one unique text column, which is added if it is new.
pub(crate) fn intern(
    db: &Connection,
    table: &'static str,
    column: &'static str,
    name: &str,
) -> Result<i64> {
    if let Some(id) = db.first(
        &format!("SELECT id FROM {table} WHERE {column} = ?"),
        [name],
        |row| row.get(0),
    )? {
        return Ok(id);
    }
    db.run(
        &format!("INSERT INTO {table} ({column}) VALUES (?)"),
        [name],
    )?;
    Ok(db.last_insert_rowid())
}
