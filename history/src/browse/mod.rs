//! The queries behind the dashboard. Each reads one page. Only putting runs in the order of their
//! commits costs more as they pile up, by a row for each.

mod cases;
mod costs;
mod grid;
mod groups;
mod inventory;
mod logs;
mod order;
mod pictures;
mod runs;
mod standing;
mod versus;

use rusqlite::types::Value;

pub use cases::{CaseFilter, Neighbours};
pub use grid::{Cell, Column, Grid, GridQuery, GridRow};
pub use groups::{ChangeSelection, Group, InboxCounts};
pub use inventory::{BuildEntry, TargetEntry};
pub use logs::CaseLog;
pub(crate) use pictures::index_pictures;
pub use pictures::{Appearance, Event};
pub use runs::RunFilter;
pub use versus::{Compared, Stamp};

#[deprecated(note = "use `framelab_model::Paged`")]
pub use framelab_model::Paged;

/// The queries behind the dashboard. [`Lab::browse`](crate::Lab::browse) gives it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Browser<'a> {
    pub(crate) lab: &'a crate::Lab,
}

/// Which part of a list is wanted.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    /// The `next` of the part before. In lists that grow at the front it is an id, and in the
    /// others it is an offset.
    pub cursor: Option<u32>,
    pub limit: u32,
}

impl Window {
    pub const fn first(limit: u32) -> Self {
        Self {
            cursor: None,
            limit,
        }
    }

    fn offset(self) -> u32 {
        self.cursor.unwrap_or(0)
    }

    /// The largest id that the part may hold.
    fn newest(self) -> u32 {
        self.cursor.unwrap_or(u32::MAX)
    }

    /// One more than is wanted, which tells whether there is another part.
    fn probe(self) -> u32 {
        self.limit.saturating_add(1)
    }

    /// Makes a part from up to [`Window::probe`] items that were read from the offset.
    fn by_offset<T>(self, mut items: Vec<T>) -> Paged<T> {
        let has_more = items.len() > self.limit as usize;
        items.truncate(self.limit as usize);
        let next = has_more.then(|| self.offset().saturating_add(self.limit));
        Paged { items, next }
    }

    /// Makes a part from up to [`Window::probe`] ids, newest first.
    fn by_id(self, mut items: Vec<u32>) -> Paged<u32> {
        let next = items.get(self.limit as usize).copied();
        items.truncate(self.limit as usize);
        Paged { items, next }
    }

    /// The part of a list that is in memory.
    pub fn of<T>(self, all: impl Iterator<Item = T>) -> Paged<T> {
        let part = all.skip(self.offset() as usize).take(self.probe() as usize);
        self.by_offset(part.collect())
    }
}

/// A `WHERE` clause that has only the conditions in use, so that SQLite picks the index for them.
#[derive(Default)]
struct Conditions {
    clauses: Vec<String>,
    values: Vec<Value>,
}

impl Conditions {
    /// Adds a clause with one `?`, if there is a value for it.
    fn and(mut self, clause: &str, value: Option<impl Into<Value>>) -> Self {
        if let Some(value) = value {
            self.clauses.push(clause.to_owned());
            self.values.push(value.into());
        }
        self
    }

    fn sql(&self) -> String {
        self.clauses.join(" AND ")
    }

    /// Its values, and then those of the rest of the statement.
    fn params<const N: usize>(&self, rest: [u32; N]) -> impl rusqlite::Params {
        let rest = rest.into_iter().map(Value::from);
        rusqlite::params_from_iter(self.values.iter().cloned().chain(rest))
    }
}

/// Whether a name holds some text, in either case.
fn holds(name: &str, text: &str) -> bool {
    name.to_lowercase().contains(&text.to_lowercase())
}

/// A `GLOB` pattern for names that hold some text, in either case. `LIKE` knows only ASCII's cases.
fn glob_holding(text: &str) -> String {
    let class = |c: char| {
        let cases: String = c.to_lowercase().chain(c.to_uppercase()).collect();
        match c {
            '*' | '?' | '[' => format!("[{c}]"),
            _ if cases.chars().all(|other| other == c) || cases.chars().count() > 2 => c.into(),
            _ => format!("[{cases}]"),
        }
    };
    format!("*{}*", text.chars().map(class).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_takes_every_character_as_it_is() {
        let db = rusqlite::Connection::open_in_memory().unwrap();
        let names = [
            "File I/O",
            "ÉTÉ 100%",
            "a*b?[c]^",
            "a_b",
            "あいう",
            "Straße",
        ];
        for text in [
            "i/o", "été", "%", "*", "?[", "]^", "_", "い", "aße", "a", "none",
        ] {
            for name in names {
                let found = db.query_row("SELECT ? GLOB ?", (name, glob_holding(text)), |row| {
                    row.get(0)
                });
                assert_eq!(found, Ok(holds(name, text)), "{text} in {name}");
            }
        }
    }
}
