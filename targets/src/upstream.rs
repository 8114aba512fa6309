//! ScummVM's `targets.json`, read as it is.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use framelab_model::Driver;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::cases::Selector;
use crate::declared::{Declared, Written};
use crate::mistake::{Mistake, MistakeKind, nearest};
use crate::native::{self, Defaults, Word};
use crate::source::{Source, Sources, Span};

#[derive(Deserialize)]
#[serde(expecting = "a target in { }")]
struct Entry {
    name: Word,
    directory: Word,
    game_id: Word,
    platform: Word,
    version: Word,
    movienames: Vec<Word>,
    #[serde(default)]
    autodetect: bool,
    debugflags: Option<String>,
}

const KEYS: [&str; 8] = [
    "name",
    "directory",
    "game_id",
    "platform",
    "version",
    "movienames",
    "autodetect",
    "debugflags",
];
const DEFAULT_FLAGS: &str = "fewframesonly,fast";
const MAX_KEYS_NAMED: usize = 10;

/// What a list holds.
pub(crate) struct Read {
    pub targets: Vec<Declared>,
    pub warning: Option<Mistake>,
}

pub(crate) fn read(
    sources: &Sources,
    source: &Source,
    basedir: &Path,
    defaults: &Defaults<'_>,
) -> Result<Read, Mistake> {
    let entries: Vec<Entry> = serde_json::from_str(&source.text).map_err(|error| {
        let message = error.to_string();
        let place = format!(" at line {} column {}", error.line(), error.column());
        let message = message.strip_suffix(&place).unwrap_or(&message);
        source.refusal(source.place(span_of(&source.text, &error)), message)
    })?;
    let mut targets = Vec::new();
    for entry in entries {
        let mut keys = vec![("path", entry.directory.0.clone())];
        let flags = (entry.debugflags.clone())
            .or_else(|| (!defaults.has("debugflags")).then(|| DEFAULT_FLAGS.to_owned()));
        let has_own_flags = flags.is_some();
        keys.extend(flags.map(|it| ("debugflags", it)));
        let mut usual = native::with_defaults(sources, source, defaults, keys)?;
        // The list's flags were written for upstream's lab, which plays no game through.
        usual.plays_with_flags = !has_own_flags;
        targets.push(declare(entry, usual, basedir));
    }
    let mut numbers = HashMap::new();
    for (number, declared) in (1..).zip(&targets) {
        let id = &declared.target.id;
        if let Some(first) = numbers.insert(id, number) {
            let message =
                format!("entries {first} and {number} have the same name, platform and version");
            let mistake = source
                .mistake(None, message)
                .of(MistakeKind::DuplicateTarget, id);
            return Err(mistake.mend("give one of them another name"));
        }
    }
    Ok(Read {
        targets,
        warning: unknown_keys(source),
    })
}

/// The list is upstream's, which may give it keys of its own at any time.
fn unknown_keys(source: &Source) -> Option<Mistake> {
    let entries: Vec<BTreeMap<String, IgnoredAny>> = serde_json::from_str(&source.text).ok()?;
    let keys: BTreeSet<&str> = entries
        .iter()
        .flat_map(|it| it.keys())
        .map(|it| &**it)
        .collect();
    let unknown = keys.into_iter().filter(|key| !KEYS.contains(key));
    let named = unknown
        .take(MAX_KEYS_NAMED)
        .map(|key| match nearest(key, KEYS) {
            Some(meant) => format!("`{key}` (did you mean `{meant}`?)"),
            None => format!("`{key}`"),
        });
    let named = named.collect::<Vec<_>>().join(", ");
    (!named.is_empty()).then(|| source.mistake(None, format!("unknown keys are ignored: {named}")))
}

fn declare(entry: Entry, mut usual: Declared, basedir: &Path) -> Declared {
    if let Driver::Scummvm(driver) = &mut usual.target.driver {
        driver.game_id = (!entry.autodetect).then_some(entry.game_id.0);
    }
    let (name, directory) = (entry.name.0, entry.directory.0);
    usual.target.id = format!("{name}:{} ({})", entry.platform.0, entry.version.0);
    let case = |movie: Word| Written::unplaced(Selector::Verbatim(movie.0));
    Declared {
        name,
        name_span: None,
        beside: basedir.to_owned(),
        folder: Some(basedir.join(&directory)),
        path: Written::unplaced(directory),
        cases: entry.movienames.into_iter().map(case).collect(),
        ..usual
    }
}

/// The reader counts columns in bytes, and stops on the last one of what it refuses.
fn span_of(text: &str, error: &serde_json::Error) -> Span {
    let lines_before = text
        .split_inclusive('\n')
        .take(error.line().checked_sub(1)?);
    let at = lines_before.map(str::len).sum::<usize>() + error.column();
    Some(at.saturating_sub(1)..at)
}
