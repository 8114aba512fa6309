//! `[defaults]`: keys that a target gets unless it has them itself.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::declare::{BROWSER_KEYS, COMMAND_KEYS, NOT_FROM_BUILD, SCUMMVM_KEYS};
use crate::mistake::Mistake;
use crate::source::Sources;

/// What makes a target the one that it is.
const OWN_KEYS: [&str; 8] = [
    "name",
    "path",
    "cases",
    "case",
    "edition",
    "digest",
    "was",
    "path_in_build",
];
/// Tables whose parts make sense only together.
const WHOLE: [&str; 3] = ["play", "sdl", "reference"];
/// A target with the first key has no use for the others.
const RIVALS: [(&str, &[&str]); 7] = [
    ("sdl", &["play", "scripts", "screenshots", "frames"]),
    ("play", &["sdl"]),
    ("screenshots", &["sdl"]),
    ("frames", &["sdl"]),
    ("path_in_build", &NOT_FROM_BUILD),
    ("pixels", &["percent"]),
    ("percent", &["pixels"]),
];

/// Those of a file, over those of the files that include it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Defaults<'i>(DeTable<'i>);

impl<'i> Defaults<'i> {
    /// Lays a file's own `[defaults]` over these.
    pub(super) fn under(&self, mut own: DeTable<'i>, sources: &Sources) -> Result<Self, Mistake> {
        if let Some(key) = own.keys().find(|key| OWN_KEYS.contains(&name(key))) {
            let message = format!("`{}` cannot be a default", name(key));
            let mistake = sources.mistake(Some(key.span()), message);
            return Err(mistake.mend("write it in each target that it is for"));
        }
        if let Some(data) = own
            .get("data")
            .filter(|it| it.get_ref().as_str() == Some("build"))
        {
            let mistake = sources.mistake(Some(data.span()), "\"build\" cannot be a default");
            return Err(mistake.mend("write it in each target that it is for"));
        }
        super::parse_target(sources, unplaced(with_required_keys(own.clone())))?;
        merge(&mut own, &self.0, &[]);
        Ok(Self(own))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// Adds the keys that a target lacks, and that have a meaning for it.
    pub(super) fn fill(&self, target: &mut DeTable<'i>) {
        let text = |key| target.get(key).or(self.0.get(key))?.get_ref().as_str();
        let mut foreign = match text("driver") {
            Some("command") => [&SCUMMVM_KEYS[..], &BROWSER_KEYS].concat(),
            Some("browser") => [&SCUMMVM_KEYS[..], &COMMAND_KEYS, &["sdl"]].concat(),
            _ => [&COMMAND_KEYS[..], &BROWSER_KEYS].concat(),
        };
        if text("data") == Some("build") {
            foreign.extend(NOT_FROM_BUILD);
        }
        merge(target, &self.0, &foreign);
    }
}

fn name<'a>(key: &'a Spanned<std::borrow::Cow<'_, str>>) -> &'a str {
    key.get_ref()
}

fn merge<'i>(own: &mut DeTable<'i>, defaults: &DeTable<'i>, foreign: &[&str]) {
    let rivals = RIVALS.iter().filter(|(key, _)| own.contains_key(*key));
    let rivals: Vec<&str> = rivals.flat_map(|(_, keys)| *keys).copied().collect();
    for (key, default) in defaults {
        let key_name = name(key);
        match (
            own.get_mut(key_name).map(Spanned::get_mut),
            default.get_ref(),
        ) {
            (Some(DeValue::Table(own)), DeValue::Table(parts)) if !WHOLE.contains(&key_name) => {
                merge(own, parts, &[]);
            }
            (None, _) if !foreign.contains(&key_name) && !rivals.contains(&key_name) => {
                own.insert(key.clone(), default.clone());
            }
            _ => {}
        }
    }
}

/// Makes a table a whole target, with values that stand nowhere in a file.
pub(super) fn with_required_keys(mut table: DeTable<'_>) -> DeTable<'_> {
    let word = || DeValue::String("-".into());
    let cases = DeValue::Array([unplaced(word())].into_iter().collect());
    for (key, value) in [("name", word()), ("path", word()), ("cases", cases)] {
        table.insert(unplaced(key.into()), unplaced(value));
    }
    table
}

pub(super) fn unplaced<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

/// Gives a file's values their places among those of all the list's files.
pub(super) fn moved(table: DeTable<'_>, by: usize) -> DeTable<'_> {
    let entries = table.into_iter().map(|(key, value)| {
        let key = Spanned::new(shift(key.span(), by), key.into_inner());
        (key, moved_value(value, by))
    });
    entries.collect()
}

fn moved_value(value: Spanned<DeValue<'_>>, by: usize) -> Spanned<DeValue<'_>> {
    let span = shift(value.span(), by);
    let value = match value.into_inner() {
        DeValue::Table(table) => DeValue::Table(moved(table, by)),
        DeValue::Array(items) => {
            DeValue::Array(items.into_iter().map(|it| moved_value(it, by)).collect())
        }
        other => other,
    };
    Spanned::new(span, value)
}

fn shift(span: Range<usize>, by: usize) -> Range<usize> {
    span.start + by..span.end + by
}
