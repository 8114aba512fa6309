//! Puts a new entry into its engine's table, and has the compiler read it back.

use std::path::PathBuf;

use super::{SCUMM, SourceError, SourceTree, read, read_engine};
use crate::Entry;
use crate::formats::form;
use crate::formats::table::{Insertion, title_line};

impl SourceTree {
    /// The file that would hold the entry, and its new text. The entry goes after its game's last
    /// edition, or for SCUMM in the order of hashes. Director's goes in by
    /// [`Table::insert`](crate::formats::table::Table::insert).
    pub fn insert(&self, entry: &Entry) -> Result<(PathBuf, Insertion), SourceError> {
        let table = self
            .tables
            .iter()
            .find(|it| it.entries[0].engine == entry.engine);
        let table = table.ok_or_else(|| SourceError::NotCovered(entry.engine.clone()))?;
        let rows = || table.entries.iter().zip(&table.spans);
        if let Some((_, span)) = rows().find(|(it, _)| it.identity() == entry.identity()) {
            let place = span.as_ref().map(|it| format!("{}:{}", it.file, it.line));
            return Err(SourceError::Listed(place.unwrap_or(entry.engine.clone())));
        }
        let placed = || rows().filter_map(|(it, span)| Some((it, span.as_ref()?)));
        let side = if entry.engine == SCUMM {
            let md5 = |it: &Entry| it.files.first().and_then(|file| file.md5.clone());
            let next = placed().find(|(it, _)| md5(it) > md5(entry));
            next.map(|(_, span)| (span, span.lines.start))
        } else {
            let last = placed().rfind(|(it, _)| it.game_id == entry.game_id);
            last.map(|(_, span)| (span, span.lines.end))
        };
        let at_end = || placed().next_back().map(|(_, span)| (span, span.lines.end));
        let (span, offset) = side.or_else(at_end).ok_or(SourceError::Layout)?;

        let cpp = form::lines(entry);
        let parted = if cpp.lines().count() > 1 { "\n" } else { "" };
        let mut edits = vec![(offset, format!("{parted}{cpp}"))];
        let is_new = table.entries.iter().all(|it| it.game_id != entry.game_id);
        let title = table
            .last_title
            .as_ref()
            .filter(|it| is_new && it.file == span.file);
        edits.extend(title.map(|it| (it.lines.end, title_line(entry))));
        edits.sort();

        let mut source = read(&self.root, &span.file)?;
        let before = source.get(..offset).ok_or(SourceError::Layout)?;
        let line = before.iter().filter(|&&byte| byte == b'\n').count()
            + parted.len()
            + usize::from(title.is_some_and(|it| it.lines.end <= offset));
        let ending = if before.ends_with(b"\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        for (offset, lines) in edits.into_iter().rev() {
            source.get(..offset).ok_or(SourceError::Layout)?;
            source.splice(offset..offset, lines.replace('\n', ending).into_bytes());
        }

        let mut copies = Vec::new();
        for file in &table.files {
            let changed = (*file == span.file).then(|| Ok(source.clone()));
            copies.push((
                file.as_str(),
                changed.unwrap_or_else(|| read(&self.root, file))?,
            ));
        }
        let after = read_engine(&self.root, &table.folder, &copies);
        let mut after = after.map_err(|_| SourceError::Layout)?.entries;
        let new = after.iter().position(|it| is_read_as(entry, it));
        after.remove(new.ok_or(SourceError::Layout)?);
        let others = table.entries.iter().map(Entry::edition);
        if !after.iter().map(Entry::edition).eq(others) {
            return Err(SourceError::Layout);
        }
        let insertion = Insertion {
            source,
            cpp,
            line: line as u32 + 1,
            added_title: title.is_some(),
            among_supported: false,
        };
        Ok((self.root.join(&span.file), insertion))
    }
}

fn is_read_as(wanted: &Entry, read: &Entry) -> bool {
    let mut read = read.clone();
    if let (SCUMM, [file], [own]) = (&*wanted.engine, &mut read.files[..], &wanted.files[..]) {
        file.name.clone_from(&own.name);
    }
    read.edition() == wanted.edition() && read.demo == wanted.demo
}
