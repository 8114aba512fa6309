//! The lab's own format, `framelab.toml`.

mod declare;
mod masks;
mod syntax;
mod values;

use std::collections::HashSet;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use crate::declared::Declared;
use crate::mistake::{Mistake, MistakeKind};
use crate::source::Source;
use declare::Table;
pub(crate) use values::Word;
pub use values::parse_bytes;

/// The debug flag that makes ScummVM save its frames.
pub(crate) const SCREENSHOT_FLAG: &str = "screenshot";

pub(crate) fn read(source: &Source, beside: &Path) -> Result<Vec<Declared>, Mistake> {
    let root = DeTable::parse(&source.text).map_err(|error| not_toml(source, &error))?;
    let tables = match root
        .get_ref()
        .iter()
        .find(|(key, _)| key.get_ref() == "target")
    {
        Some((key, value)) => value
            .get_ref()
            .as_array()
            .map(|it| &it[..])
            .ok_or_else(|| {
                let mistake = source.mistake(Some(key.span()), "targets are a list");
                mistake.mend("start each one with [[target]], in double brackets")
            })?,
        None => &[],
    };
    let file: syntax::File = toml::from_str(&source.text)
        .map_err(|error| source.refusal(error.span(), error.message()))?;
    let mut names = HashSet::new();
    let mut targets = Vec::new();
    for (written, table) in file.target.into_iter().zip(tables) {
        let name = &written.name.get_ref().0;
        if !names.insert(name.clone()) {
            let mistake =
                source.mistake(Some(written.name.span()), "an earlier target has this name");
            return Err(mistake
                .of(MistakeKind::DuplicateTarget, name)
                .mend("give one of them another name"));
        }
        let keys = match table.get_ref() {
            DeValue::Table(table) => table
                .keys()
                .map(|key| (key.get_ref().to_string(), key.span()))
                .collect(),
            _ => Vec::new(),
        };
        targets.push(Table { source, keys }.declare(written, beside)?);
    }
    Ok(targets)
}

/// Flags as ScummVM takes them, with commas between.
pub(crate) fn split_flags(text: &str) -> Vec<String> {
    let flags = text.split(',').map(str::trim);
    flags
        .filter(|flag| !flag.is_empty())
        .map(str::to_owned)
        .collect()
}

fn not_toml(source: &Source, error: &toml::de::Error) -> Mistake {
    let mistake = source.mistake(error.span(), error.message());
    let line = mistake
        .place()
        .and_then(|place| source.text.lines().nth(place.line - 1));
    match line.unwrap_or_default() {
        line if line.contains(['“', '”', '‘', '’']) => mistake.mend("use straight quotes"),
        line if line.contains('\u{a0}') => {
            mistake.mend("this line holds a no-break space; use a plain one")
        }
        line if line.contains('\\') => {
            mistake.mend("write paths with /, and put text that holds \\ in 'single quotes'")
        }
        _ => mistake,
    }
}
