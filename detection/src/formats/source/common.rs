//! The entries of an engine on ScummVM's common detector, once its macros are expanded.

use std::collections::HashMap;

use super::Rows;
use crate::formats::table::tokens::{Kind, Token, items, number, size, text};
use crate::formats::{FormatError, at};
use crate::{DIRECTOR_BYTES, Entry, EntryFile, Prefix, language, platform};

pub(super) type Item<'t, 'a> = &'t [Token<'a>];

/// No rows if the engine has a detector of its own. `shared` is code with texts for all engines.
pub(super) fn rows(
    code: &[Token<'_>],
    shared: &[Token<'_>],
    folder: &str,
) -> Result<Rows, FormatError> {
    let Some(arguments) = constructor_arguments(code) else {
        return Ok(Rows::default());
    };
    let mut arrays = arguments
        .into_iter()
        .filter(|argument| argument.len() == 1)
        .filter_map(|argument| array(code, argument[0].word()));
    let Some(descriptions) = arrays.next() else {
        return Ok(Rows::default());
    };
    let (titles, last_title) = titles(&arrays.next().unwrap_or_default());
    let like = Entry {
        engine: engine_id(code).unwrap_or_else(|| folder.to_owned()),
        ..Entry::default()
    };
    let bytes = hashed_bytes(code)?;
    let mut texts = named_texts(shared);
    texts.extend(named_texts(code));
    let mut entries = Vec::new();
    for row in descriptions {
        let line = row.first().map_or(1, |token| token.line);
        let fields = description(row);
        if fields.first().and_then(|id| text(id)).as_deref() == Some("") {
            break;
        }
        let expected = "expected { id, extra, files, language, platform, flags, … }";
        let mut entry = entry(&fields, &like, bytes, &texts).ok_or_else(|| at(line, expected))?;
        let title = titles.get(&entry.game_id.to_ascii_lowercase());
        entry.title = title.cloned().unwrap_or_default();
        entries.push((entry, line));
    }
    Ok(Rows {
        entries,
        last_title,
    })
}

/// Of `: AdvancedMetaEngineDetection(descriptions, games)`, which older releases give a size too.
fn constructor_arguments<'t, 'a>(code: Item<'t, 'a>) -> Option<Vec<Item<'t, 'a>>> {
    let is_call =
        |pair: Item<'_, '_>| pair[0].is(b':') && pair[1].word() == "AdvancedMetaEngineDetection";
    let rest = &code[code.windows(2).position(is_call)?..];
    Some(items(&rest[rest.iter().position(|token| token.is(b'('))?..])?.0)
}

/// The rows of `NAME[…] = { … }`.
pub(super) fn array<'t, 'a>(code: Item<'t, 'a>, name: &str) -> Option<Vec<Item<'t, 'a>>> {
    let named = code.windows(2).enumerate();
    let mut named = named.filter(|(_, pair)| pair[0].word() == name && pair[1].is(b'['));
    named.find_map(|(at, _)| {
        let rest = &code[at..];
        match &rest[rest.iter().position(|token| token.is(b']'))? + 1..] {
            [equals, rows @ ..] if equals.is(b'=') => Some(items(rows)?.0),
            _ => None,
        }
    })
}

pub(super) fn fields<'t, 'a>(row: Item<'t, 'a>) -> Vec<Item<'t, 'a>> {
    items(row).map_or_else(Vec::new, |(fields, _)| fields)
}

/// By id in lower case; and the line of the last.
pub(super) fn titles(rows: &[Item<'_, '_>]) -> (HashMap<String, String>, Option<u32>) {
    let (mut titles, mut last) = (HashMap::new(), None);
    for row in rows {
        if let [id, title] = fields(row)[..]
            && let (Some(id), Some(title)) = (text(id), text(title))
            && !id.is_empty()
        {
            titles.entry(id.to_ascii_lowercase()).or_insert(title);
            last = Some(row[0].line);
        }
    }
    (titles, last)
}

/// From `NAME = "…";` and `NAME[] = _s("…");`.
fn named_texts<'a>(code: &[Token<'a>]) -> HashMap<&'a str, String> {
    let named = |statement: Item<'_, 'a>| {
        let (name, value) = statement.split_at(statement.iter().rposition(|it| it.is(b'='))?);
        let value = match &value[1..] {
            [call, inside @ ..] if call.word() == "_s" => inside,
            value => value,
        };
        Some((constant(name)?, text(value)?))
    };
    code.split(|token| token.is(b';'))
        .filter_map(named)
        .collect()
}

fn engine_id(code: &[Token<'_>]) -> Option<String> {
    let class = code
        .iter()
        .position(|it| it.word() == "AdvancedMetaEngineDetection")?;
    let getter = code[class..].iter().position(|it| it.word() == "getName")?;
    let mut body = code[class + getter..].iter().take_while(|it| !it.is(b';'));
    text(&[*body.find(|it| it.kind == Kind::Text)?])
}

/// From `_md5Bytes = 1024 * 1024;`.
fn hashed_bytes(code: &[Token<'_>]) -> Result<u64, FormatError> {
    let is_set = |pair: Item<'_, '_>| pair[0].word() == "_md5Bytes" && pair[1].is(b'=');
    let Some(start) = code.windows(2).position(is_set) else {
        return Ok(DIRECTOR_BYTES);
    };
    let mut statements = code[start + 2..].split(|token| token.is(b';'));
    let mut factors = statements
        .next()
        .unwrap_or_default()
        .split(|it| it.is(b'*'));
    let product = factors.try_fold(1u64, |product, it| product.checked_mul(number(it)?));
    product.ok_or_else(|| at(code[start].line, "expected a number of bytes to hash"))
}

/// The common fields, which come first in whatever an engine wraps round them.
fn description<'t, 'a>(row: Item<'t, 'a>) -> Vec<Item<'t, 'a>> {
    let depth = row.iter().take_while(|token| token.is(b'{')).count();
    fields(&row[depth.saturating_sub(1)..])
}

fn entry(
    written: &[Item<'_, '_>],
    like: &Entry,
    bytes: u64,
    texts: &HashMap<&str, String>,
) -> Option<Entry> {
    let &[id, extra, listed, language, platform, flags, ..] = written else {
        return None;
    };
    let has = |flag| flags.iter().any(|token| token.word() == flag);
    let unprefixed = Prefix::of_flags(has("ADGF_MACRESFORK"), has("ADGF_TAILMD5"));
    let mut files = Vec::new();
    for file in fields(listed) {
        let file = fields(file);
        let name = text(file.first()?)?;
        if name.is_empty() {
            break;
        }
        // Fields that are left out are zero.
        let hash = file.get(2).map_or(Some(String::new()), |it| text(it))?;
        let size = file.get(3).map_or(Some(Some(0)), |it| size(it))?;
        files.push(EntryFile {
            bytes,
            ..EntryFile::written(name, &hash, unprefixed, size)
        });
    }
    Some(Entry {
        game_id: text(id)?,
        extra: text(extra).or_else(|| texts.get(constant(extra)?).cloned())?,
        language: language::code_of(constant(language)?),
        platform: platform::code_of(constant(platform)?),
        demo: has("ADGF_DEMO"),
        files,
        ..like.clone()
    })
}

pub(super) fn constant<'a>(item: Item<'_, 'a>) -> Option<&'a str> {
    item.iter().map(Token::word).rfind(|word| !word.is_empty())
}
