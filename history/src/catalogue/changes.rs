//! Who changed what.

use framelab_detection::Entry;
use framelab_model::Time;
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Catalogue;
use super::read_entry;
use crate::Result;
use crate::sql::{Columns, Db};

/// What was done to an edition.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EditionAction {
    /// Saved by itself.
    Added,
    /// Read from a table, dump or export.
    Imported,
    /// Changed.
    Edited,
    /// Taken out.
    Removed,
    /// Put back.
    Restored,
}

/// One change to the catalogue.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct EditionChange {
    /// The edition's name.
    pub edition: String,
    /// What was done.
    pub action: EditionAction,
    /// Who did it.
    pub by: String,
    /// When.
    pub at: Time,
    /// The file that was imported.
    pub source: Option<String>,
    /// The entry before; null if it was new.
    pub before: Option<Entry>,
    /// What an edit changed.
    pub fields: Vec<FieldChange>,
}

/// One field of an edit, as text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = EditionFieldChange)]
pub struct FieldChange {
    /// Its key in an entry's JSON.
    pub field: &'static str,
    /// What it was.
    pub old: String,
    /// What it became.
    pub new: String,
}

fn fields(entry: &Entry) -> [(&'static str, String); 12] {
    let files = entry.files.iter().map(|file| {
        let md5 = file.md5.as_deref().unwrap_or_default();
        format!("{} {}:{md5} {}", file.name, file.prefix, file.size_text())
    });
    let sums = entry.files.iter().filter_map(|file| file.sha256.as_deref());
    [
        ("engine", entry.engine.clone()),
        ("game_id", entry.game_id.clone()),
        ("title", entry.title.clone()),
        ("extra", entry.extra.clone()),
        ("language", entry.language.clone()),
        ("platform", entry.platform.clone()),
        ("demo", entry.demo.to_string()),
        (
            "version",
            entry.version.map(|it| it.to_string()).unwrap_or_default(),
        ),
        ("flags", entry.flags.join("|")),
        ("files", files.collect::<Vec<_>>().join(", ")),
        ("sha256", sums.collect::<Vec<_>>().join(", ")),
        ("form", entry.form.clone().unwrap_or_default()),
    ]
}

fn read_change(row: &Row<'_>) -> rusqlite::Result<EditionChange> {
    let entry = |index| {
        row.get_ref(index)?
            .as_str_or_null()?
            .map(read_entry)
            .transpose()
    };
    let (action, before) = (row.word(1)?, entry(5)?);
    let fields = match (action, &before, entry(6)?) {
        (EditionAction::Edited, Some(before), Some(after)) => {
            let pairs = fields(before).into_iter().zip(fields(&after));
            let changes = pairs.map(|((field, old), (_, new))| FieldChange { field, old, new });
            changes.filter(|it| it.old != it.new).collect()
        }
        _ => Vec::new(),
    };
    Ok(EditionChange {
        edition: row.get(0)?,
        action,
        by: row.get(2)?,
        at: Time(row.get(3)?),
        source: row.get(4)?,
        before,
        fields,
    })
}

impl Catalogue<'_> {
    /// The latest changes, newest first: all those of one edition, which may have been removed, or
    /// those of the whole catalogue that were not part of an import.
    pub fn catalogue_changes(
        &self,
        edition: Option<&str>,
        limit: u32,
    ) -> Result<Vec<EditionChange>> {
        let which = match edition {
            Some(_) => "edition = ?1",
            None => "source IS ?1",
        };
        let sql = format!(
            "SELECT edition, action, made_by, made, source, replaced, coalesce(
                 (SELECT replaced FROM edition_changes WHERE edition = c.edition AND id > c.id ORDER BY id LIMIT 1),
                 (SELECT entry FROM editions WHERE edition = c.edition))
             FROM edition_changes c WHERE {which} ORDER BY id DESC LIMIT ?2"
        );
        self.lab
            .read(|db| db.all(&sql, (edition, limit), read_change))
    }
}
