//! Puts a new entry and its title where a maintainer would, and moves no other byte.

use super::write::{lines_for, title_line};
use super::{Place, Table};
use crate::formats::decode;
use crate::{Entry, language, platform};

/// The group of titles for languages that have none of their own.
const GENERAL_GROUP: &str = "Commercially released";

/// A header with an entry added.
#[derive(Debug)]
pub struct Insertion {
    /// The whole new header.
    pub source: Vec<u8>,
    /// The entry as it was written, in that header's macros.
    pub cpp: String,
    /// The line of the new entry.
    pub line: u32,
    /// Whether a title was added; it is not when the game has one.
    pub added_title: bool,
    /// Whether the entry stands where `SUPPORT_STATUS` marks games as tested.
    pub among_supported: bool,
}

/// Why an entry was not inserted.
#[derive(Debug, thiserror::Error)]
pub enum InsertError {
    /// The header lacks one of the two lists.
    #[error("it has no {0}; is it Director's detection_tables.h?")]
    NoList(&'static str),
    /// The section depends on the version.
    #[error("the Director version is unknown; give it with --director-version")]
    NoVersion,
    /// The detector could not tell the entry from one that is there.
    #[error("line {0} already has an entry with these files, hashes and sizes")]
    Listed(u32),
    /// Reading the result did not give the old entries and the new one.
    #[error("the layout around the right place is unusual; paste the lines in by hand")]
    Layout,
}

/// A neighbour, and on which side of it the new lines go.
#[derive(Clone, Copy)]
enum Side<'t> {
    /// Above the neighbour and its comments.
    Before(&'t Place),
    /// Between the neighbour's comments and the neighbour.
    UnderComments(&'t Place),
    After(&'t Place),
}

impl Table<'_> {
    /// Adds the entry to the section of its Director version, and the title to the group of its
    /// language. The result is read again before it is given out.
    pub fn insert(&self, entry: &Entry) -> Result<Insertion, InsertError> {
        let identity = entry.identity();
        if let Some(same) = self
            .entries()
            .iter()
            .position(|it| it.identity() == identity)
        {
            return Err(InsertError::Listed(self.listing.lines[same].entry));
        }
        let (side, is_new_here) = self.entry_side(entry)?;
        let cpp = lines_for(entry, &self.macros, self.source);
        // A blank line parts one game from the next.
        let lines = match (is_new_here, side) {
            (false, _) => cpp.clone(),
            (true, Side::After(_)) => format!("\n{cpp}"),
            (true, _) => format!("{cpp}\n"),
        };
        let mut edits = vec![(self.offset(side), lines)];
        let added_title = self.titles.iter().all(|title| title.id != entry.game_id);
        if added_title {
            edits.push((self.offset(self.title_side(entry)?), title_line(entry)));
        }
        edits.sort();

        let mut source = self.source.to_vec();
        let first_line = self.source.split_inclusive(|&byte| byte == b'\n').next();
        let is_crlf = first_line.is_some_and(|line| line.ends_with(b"\r\n"));
        for (offset, lines) in edits.into_iter().rev() {
            let lines = if is_crlf {
                lines.replace('\n', "\r\n")
            } else {
                lines
            };
            source.splice(offset..offset, lines.into_bytes());
        }
        let (line, among_supported) = self.verify(&source, entry).ok_or(InsertError::Layout)?;
        Ok(Insertion {
            source,
            cpp,
            line,
            added_title,
            among_supported,
        })
    }

    /// Also says whether the game is new to the section.
    fn entry_side(&self, entry: &Entry) -> Result<(Side<'_>, bool), InsertError> {
        let major = entry.version.ok_or(InsertError::NoVersion)? / 100;
        let sections = self.places.iter().filter_map(|place| place.around.section);
        let section = sections.filter(|&section| section <= major).max();
        let mut near: Vec<_> = self.entries().iter().zip(&self.places).collect();
        if near
            .iter()
            .any(|(_, place)| place.around.section == section)
        {
            near.retain(|(_, place)| place.around.section == section);
        }

        let own: Vec<_> = near
            .iter()
            .filter(|(it, _)| it.game_id == entry.game_id)
            .collect();
        let is_mac = |it: &Entry| platform::has_forks(&it.platform);
        let last_before = own.iter().rfind(|(it, _)| is_mac(it) || !is_mac(entry));
        match (last_before, own.first()) {
            (Some((_, place)), _) => return Ok((Side::After(place), false)),
            (None, Some((_, place))) => return Ok((Side::Before(place), false)),
            (None, None) => {}
        }

        // A new game is untested, so it stays out of the stretches that are marked as supported.
        if near.iter().any(|(_, place)| !place.around.supported) {
            near.retain(|(_, place)| !place.around.supported);
        }
        let ids: Vec<_> = near
            .iter()
            .map(|(it, place)| (it.game_id.as_str(), *place))
            .collect();
        let side = alphabetical(&ids, &entry.game_id).ok_or(InsertError::NoList("entries"))?;
        Ok((side, true))
    }

    fn title_side(&self, entry: &Entry) -> Result<Side<'_>, InsertError> {
        let group_of = |words: &str| {
            let mut headings = self.titles.iter().map(|title| &title.place.around.heading);
            headings.find(|&heading| {
                let heading = decode(&self.source[heading.clone()]);
                heading
                    .trim_start_matches(['/', ' ', '\t'])
                    .starts_with(words)
            })
        };
        let language = language::find(&entry.language).ok();
        let own = language
            .filter(|it| !it.code.is_empty())
            .and_then(|it| it.name.split(' ').next());
        let group = own.and_then(group_of).or_else(|| group_of(GENERAL_GROUP));
        let titles = self.titles.iter();
        let ids: Vec<_> = titles
            .filter(|title| group.is_none_or(|group| *group == title.place.around.heading))
            .map(|title| (title.id.as_str(), &title.place))
            .collect();
        match alphabetical(&ids, &entry.game_id).ok_or(InsertError::NoList("list of titles"))? {
            // The comment above a group's first title is its heading, which must stay on top.
            Side::Before(first) => Ok(Side::UnderComments(first)),
            side => Ok(side),
        }
    }

    fn offset(&self, side: Side<'_>) -> usize {
        let is_break = |&byte: &u8| byte == b'\n';
        let line_start = |at: usize| {
            self.source[..at]
                .iter()
                .rposition(is_break)
                .map_or(0, |at| at + 1)
        };
        match side {
            Side::Before(place) => line_start(place.span.start),
            Side::UnderComments(place) => line_start(place.code),
            Side::After(place) => {
                let rest = self.source[place.span.end..].iter().position(is_break);
                rest.map_or(self.source.len(), |at| place.span.end + at + 1)
            }
        }
    }

    /// The new entry's line and support status, if `source` is this table and that entry.
    fn verify(&self, source: &[u8], entry: &Entry) -> Option<(u32, bool)> {
        let new = Table::parse(source).ok()?;
        let index = new
            .entries()
            .iter()
            .position(|it| it.identity() == entry.identity())?;
        // A neighbour without its comma was the last of its list, and no longer is.
        let lacks_comma = |place: &&Place| !source[..place.span.end].ends_with(b",");
        let titles = new.titles.iter().rev().skip(1).map(|title| &title.place);
        let mut before_last = new.places.iter().rev().skip(1).chain(titles);
        let mut others = new
            .entries()
            .iter()
            .map(Entry::identity)
            .collect::<Vec<_>>();
        others.remove(index);
        let is_sound = others
            .into_iter()
            .eq(self.entries().iter().map(Entry::identity))
            && new.titles.iter().any(|title| title.id == entry.game_id)
            && before_last.find(lacks_comma).is_none();
        is_sound.then(|| {
            (
                new.listing.lines[index].entry,
                new.places[index].around.supported,
            )
        })
    }
}

/// The gap between two games that puts fewest ids out of order: the table is only roughly sorted.
fn alphabetical<'t>(ids: &[(&str, &'t Place)], new: &str) -> Option<Side<'t>> {
    let (mut best, mut side, mut disorder) = (0, Side::Before(ids.first()?.1), 0isize);
    for (index, &(id, place)) in ids.iter().enumerate() {
        if ids.get(index + 1).is_some_and(|(next, _)| *next == id) {
            continue;
        }
        disorder += if id < new { -1 } else { 1 };
        if disorder < best {
            (best, side) = (disorder, Side::After(place));
        }
    }
    Some(side)
}
