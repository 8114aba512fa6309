//! Finding editions by words.

use framelab_detection::{Entry, Prefix, name, platform};
use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, params_from_iter};
use serde::Serialize;
use utoipa::ToSchema;

use super::Catalogue;
use super::{Edition, SELECT, read_edition};
use crate::Result;
use crate::error::check_length;
use crate::sql::Db;

const MAX_SEARCH_LENGTH: usize = 256;

/// Which editions are wanted. The default is all.
#[derive(Debug, Clone, Default)]
pub struct EditionSearch {
    /// Each must occur, in any case and with any accents, in the edition's name, `engine:id`, title,
    /// extra text, language, file names (encoded or not), hashes or SHA-256.
    pub words: String,
    /// Only this engine's.
    pub engine: Option<String>,
    /// Only this platform's.
    pub platform: Option<String>,
}

/// One page of a search.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct FoundEditions {
    /// On all pages.
    pub total: u32,
    /// By game id.
    pub editions: Vec<Edition>,
}

/// What [`EditionSearch::words`] looks through.
pub(super) fn words(edition: &str, entry: &Entry) -> String {
    let mut words = [
        edition,
        &entry.game_id,
        &entry.title,
        &entry.extra,
        &entry.language,
    ]
    .join(" ");
    for file in &entry.files {
        let md5 = file.md5.as_deref().unwrap_or_default();
        words += &format!(" {} {}:{md5}", file.name, file.prefix);
        if file.name.contains("xn--") {
            words += &format!(" {}", name::display(&file.name));
        }
    }
    words.to_lowercase()
}

/// Gives a connection the SQL function that searches use.
pub(crate) fn prepare_for_search(db: &Connection) -> rusqlite::Result<()> {
    db.create_scalar_function("folded", 1, FunctionFlags::SQLITE_DETERMINISTIC, |call| {
        Ok(name::folded(&call.get::<String>(0)?))
    })
}

/// The test for one word of a search, and its value.
fn word_test(word: &str) -> (&'static str, String) {
    let word = name::folded(word);
    // Tables, dumps and reports spell one hash with different prefixes.
    let hash = word
        .split_once(':')
        .filter(|(letters, _)| letters.parse::<Prefix>().is_ok());
    let hash = hash.map_or(&*word, |(_, hash)| hash);
    if hash.len() >= 8 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return (" AND instr(words || entry, ?)", hash.to_owned());
    }
    (
        " AND instr(engine || ':' || folded(game_id || ' ' || words), ?)",
        word,
    )
}

impl EditionSearch {
    /// A `WHERE` clause and its values.
    pub(super) fn condition(&self) -> Result<(String, Vec<String>)> {
        check_length("the search", &self.words, MAX_SEARCH_LENGTH)?;
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        let code = |given: String| platform::find(&given).map_or(given, |it| it.code.to_owned());
        let (tests, values): (Vec<_>, Vec<_>) = self
            .words
            .split_whitespace()
            .map(word_test)
            .chain(given(&self.engine).map(|engine| (" AND engine = ?", engine)))
            .chain(given(&self.platform).map(|it| (" AND entry ->> 'platform' = ?", code(it))))
            .unzip();
        Ok((format!("true{}", tests.concat()), values))
    }
}

impl Catalogue<'_> {
    /// At most `limit` of the editions that a search finds, after the first `offset`.
    pub fn search_catalogue(
        &self,
        search: &EditionSearch,
        offset: u32,
        limit: u32,
    ) -> Result<FoundEditions> {
        let (condition, values) = search.condition()?;
        let count = format!("SELECT count(*) FROM editions WHERE {condition}");
        let page = format!(
            "{SELECT} WHERE {condition} ORDER BY game_id, id LIMIT {limit} OFFSET {offset}"
        );
        self.lab.read(|db| {
            Ok(FoundEditions {
                total: db.value(&count, params_from_iter(&values))?,
                editions: db.all(&page, params_from_iter(&values), read_edition)?,
            })
        })
    }
}
