//! Entries as C++ for any engine. Beside Director's, no engine's form is known here: a new entry is
//! a listed one's lines with other values in them.

use std::ops::Range;

use super::source::SCUMM;
use super::table::tokens::{Kind, Token, literal, number, text, tokens};
use super::table::{self, title_line};
use crate::{DIRECTOR, Entry, EntryFile, language, platform};

/// The entry's lines for its engine's table. Without a [form](Entry::form), they are only the
/// fields that all engines share.
pub fn lines(entry: &Entry) -> String {
    match &entry.form {
        _ if entry.engine == DIRECTOR => table::entry_lines(entry),
        Some(form) => form.clone(),
        None => format!("\t{},\n", table::common_fields(entry, &[], "GUIO0()", b"")),
    }
}

/// The titles and entries of each engine in turn.
pub(super) fn write_all(entries: &[Entry]) -> String {
    let mut sorted: Vec<_> = entries.iter().collect();
    sorted.sort_by_key(|entry| &entry.engine);
    let section = |own: &[&Entry]| {
        let engine = &own[0].engine;
        let titles: String = table::games(own.iter().copied()).map(title_line).collect();
        let lines: String = own.iter().copied().map(lines).collect();
        format!("\t// The titles of {engine}\n{titles}\n\t// The entries of {engine}\n{lines}")
    };
    let sections = sorted.chunk_by(|a, b| a.engine == b.engine).map(section);
    sections.collect::<Vec<_>>().join("\n")
}

/// The form of `like`, with the values of `wanted`. `None` if one that differs is not written
/// there, as when a macro supplies it.
pub fn rewritten(like: &Entry, wanted: &Entry) -> Option<String> {
    let form = like.form.as_deref()?;
    let kind = |file: &EntryFile| (file.prefix, file.bytes, file.md5.is_some());
    if !like
        .files
        .iter()
        .map(kind)
        .eq(wanted.files.iter().map(kind))
        || (&like.engine, &like.flags) != (&wanted.engine, &wanted.flags)
    {
        return None;
    }
    let code = tokens(form.as_bytes()).ok()?;
    let mut lines = Lines {
        free: vec![true; code.len()],
        code,
        edits: Vec::new(),
        is_scumm: like.engine == SCUMM,
    };
    let id = lines.take_text(&like.game_id);
    lines.set(id, like.game_id != wanted.game_id, literal(&wanted.game_id))?;
    for (old, new) in like.files.iter().zip(&wanted.files) {
        lines.file(old, new)?;
    }
    lines.extra(id, &like.extra, &wanted.extra)?;
    let is_language = |it: &str| it.contains('_') && language::code_of(it) == like.language;
    let at = lines.take(0, |it| is_language(it.word()));
    let constant = language::constant_of(&wanted.language, b"");
    lines.set(at, like.language != wanted.language, constant.to_owned())?;
    let is_platform =
        |it: &str| it.starts_with("kPlatform") && platform::code_of(it) == like.platform;
    let at = lines.take(0, |it| is_platform(it.word()));
    let constant = platform::constant_of(&wanted.platform);
    lines.set(at, like.platform != wanted.platform, constant.to_owned())?;
    if like.demo != wanted.demo && !lines.is_scumm {
        lines.demo(wanted.demo)?;
    }

    let mut form = form.to_owned();
    lines
        .edits
        .sort_by_key(|(range, _)| (range.start, range.end));
    for (range, new) in lines.edits.into_iter().rev() {
        form.replace_range(range, &new);
    }
    Some(form)
}

struct Lines<'a> {
    code: Vec<Token<'a>>,
    /// Whether a token has not yet been taken for a field.
    free: Vec<bool>,
    edits: Vec<(Range<usize>, String)>,
    is_scumm: bool,
}

impl<'a> Lines<'a> {
    fn take(&mut self, from: usize, fits: impl Fn(&Token<'a>) -> bool) -> Option<usize> {
        let at = (from..self.code.len()).find(|&at| self.free[at] && fits(&self.code[at]))?;
        self.free[at] = false;
        Some(at)
    }

    fn take_text(&mut self, value: &str) -> Option<usize> {
        self.take(0, |it| {
            it.kind == Kind::Text && text(&[*it]).as_deref() == Some(value)
        })
    }

    fn set(&mut self, at: Option<usize>, differs: bool, new: String) -> Option<()> {
        if differs {
            let token = self.code[at?];
            self.edits.push((token.start as usize..token.end(), new));
        }
        Some(())
    }

    fn file(&mut self, old: &EntryFile, new: &EntryFile) -> Option<()> {
        if !self.is_scumm {
            let name = self.take_text(&old.name);
            self.set(name, old.name != new.name, literal(&new.name))?;
        }
        let (Some(old_md5), Some(new_md5)) = (&old.md5, &new.md5) else {
            return (old.size == new.size).then_some(());
        };
        let prefix = |it: &Token<'_>| Some(text(&[*it])?.strip_suffix(old_md5)?.to_owned());
        let hash = self.take(0, |it| prefix(it).is_some())?;
        let written = literal(&(prefix(&self.code[hash])? + new_md5));
        self.set(Some(hash), old_md5 != new_md5, written)?;
        self.size(hash, old.size, new.size)
    }

    fn size(&mut self, hash: usize, old: Option<u64>, new: Option<u64>) -> Option<()> {
        let any = if self.is_scumm { "-1" } else { "AD_NO_SIZE" };
        let written = new.map_or(any.to_owned(), |size| size.to_string());
        if old.is_some() {
            let at = self.take(hash, |it| number(&[*it]) == old);
            return self.set(at, old != new, written);
        }
        let at = self.take(hash, |it| it.is(b'-') || it.word() == "AD_NO_SIZE");
        match at {
            _ if old == new => Some(()),
            Some(at) if self.code[at].is(b'-') => {
                let one = self.take(at, |it| it.word() == "1");
                self.set(one, true, written)?;
                self.set(Some(at), true, String::new())
            }
            Some(_) => self.set(at, true, written),
            None => {
                let call = self.take(0, |it| it.word() == "AD_ENTRY1");
                let end = self.code[hash].end();
                self.edits.push((end..end, format!(", {written}")));
                self.set(call, true, "AD_ENTRY1s".to_owned())
            }
        }
    }

    /// It follows the id, or in SCUMM's list the id and the variant.
    fn extra(&mut self, id: Option<usize>, old: &str, new: &str) -> Option<()> {
        let beside = id.map(|id| id + if self.is_scumm { 4 } else { 2 });
        let holds_it = |&at: &usize| {
            self.free.get(at) == Some(&true) && text(&self.code[at..=at]).as_deref() == Some(old)
        };
        let at = beside.filter(holds_it).or_else(|| self.take_text(old));
        self.set(at, old != new, literal(new))
    }

    fn demo(&mut self, is_demo: bool) -> Option<()> {
        if !is_demo {
            let at = self.take(0, |it| it.word() == "ADGF_DEMO");
            return self.set(at, true, "ADGF_NO_FLAGS".to_owned());
        }
        let at = self.take(0, |it| it.word().starts_with("ADGF_"))?;
        let flags = match self.code[at].word() {
            "ADGF_NO_FLAGS" => "ADGF_DEMO".to_owned(),
            other => format!("ADGF_DEMO | {other}"),
        };
        self.set(Some(at), true, flags)
    }
}
