//! The lab's own format, `framelab.toml`.

mod declare;
mod defaults;
mod masks;
mod syntax;
mod values;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::declared::{Declared, Written};
use crate::mistake::Mistake;
use crate::source::{Source, Sources};
use declare::Table;
pub(crate) use defaults::Defaults;
use defaults::{moved, unplaced, with_required_keys};
pub(crate) use values::Word;
pub use values::parse_bytes;

/// The debug flag that makes ScummVM save its frames.
pub(crate) const SCREENSHOT_FLAG: &str = "screenshot";

/// A file, before those that it includes are read.
pub(crate) struct Head<'i> {
    pub include: Vec<Written<String>>,
    pub engine: Option<String>,
    pub engine_data: Option<String>,
    /// For its own targets, and the included ones.
    pub defaults: Defaults<'i>,
    pub targets: Vec<Declared>,
}

/// Parsing takes up to a hundred times as much memory.
const MAX_TOML_BYTES: usize = 2 << 20;

pub(crate) fn read<'i>(
    sources: &Sources,
    source: &'i Source,
    inherited: &Defaults<'i>,
) -> Result<Head<'i>, Mistake> {
    if source.text.len() > MAX_TOML_BYTES {
        let mistake = source.mistake(
            None,
            format!("it is larger than {} MiB", MAX_TOML_BYTES >> 20),
        );
        return Err(mistake.mend("split it into files that it includes"));
    }
    let root = DeTable::parse(&source.text).map_err(|error| not_toml(source, &error))?;
    let mut root = moved(root.into_inner(), source.start);
    let keys: syntax::File = parse(sources, unplaced(DeValue::Table(root.clone())))?;
    let defaults = match root.remove_entry("defaults") {
        Some((key, value)) => match value.into_inner() {
            DeValue::Table(table) => inherited.under(table, sources)?,
            _ => {
                let mistake = source.mistake(Some(key.span()), "defaults are one table");
                return Err(mistake.mend("start it with [defaults], in single brackets"));
            }
        },
        None => inherited.clone(),
    };
    let tables = match root.remove_entry("target") {
        Some((key, value)) => match value.into_inner() {
            DeValue::Array(tables) => tables.into_iter().collect(),
            _ => {
                let mistake = source.mistake(Some(key.span()), "targets are a list");
                return Err(mistake.mend("start each one with [[target]], in double brackets"));
            }
        },
        None => Vec::new(),
    };
    let mut targets = Vec::new();
    for value in tables {
        let span = value.span();
        let DeValue::Table(mut table) = value.into_inner() else {
            return Err(source.mistake(Some(span), "expected a table under [[target]]"));
        };
        defaults.fill(&mut table);
        targets.push(declare(sources, source, Spanned::new(span, table))?);
    }
    let include = keys.include.map(Written::from).into_iter();
    let include = include.flat_map(|Written { value, span }| {
        value.0.into_iter().map(move |file| Written {
            value: file.0,
            span: span.clone(),
        })
    });
    Ok(Head {
        include: include.collect(),
        engine: keys.engine.map(|word| word.0),
        engine_data: keys.engine_data.map(|word| word.0),
        defaults,
        targets,
    })
}

/// A ScummVM target that has the defaults for all but these keys. Its name, path and cases are
/// for the caller to set.
pub(crate) fn with_defaults(
    sources: &Sources,
    source: &Source,
    defaults: &Defaults<'_>,
    keys: impl IntoIterator<Item = (&'static str, String)>,
) -> Result<Declared, Mistake> {
    let mut table = with_required_keys(DeTable::new());
    for (key, text) in keys.into_iter().chain([("driver", "scummvm".to_owned())]) {
        table.insert(unplaced(key.into()), unplaced(DeValue::String(text.into())));
    }
    defaults.fill(&mut table);
    declare(sources, source, unplaced(table))
}

fn declare(
    sources: &Sources,
    source: &Source,
    table: Spanned<DeTable<'_>>,
) -> Result<Declared, Mistake> {
    let keys = table.get_ref().keys();
    let keys = keys.map(|key| (key.get_ref().to_string(), key.span()));
    let places = Table {
        sources,
        file: source.start,
        keys: keys.collect(),
    };
    places.declare(parse_target(sources, table)?, &source.folder)
}

fn parse_target(sources: &Sources, table: Spanned<DeTable<'_>>) -> Result<syntax::Target, Mistake> {
    let span = table.span();
    parse(
        sources,
        Spanned::new(span, DeValue::Table(table.into_inner())),
    )
}

fn parse<'i, T: Deserialize<'i>>(
    sources: &Sources,
    value: Spanned<DeValue<'i>>,
) -> Result<T, Mistake> {
    T::deserialize(ValueDeserializer::from(value)).map_err(|error| {
        let span = error.span();
        sources.of(&span, 0).refusal(span, error.message())
    })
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
    let mistake = source.mistake(source.place(error.span()), error.message());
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
