//! ScummVM's `targets.json`, read as it is.

use std::collections::HashMap;
use std::path::Path;

use framelab_model::{Driver, ScummvmDriver, Target};
use serde::Deserialize;

use crate::cases::Selector;
use crate::declared::{Checks, Declared, Written};
use crate::mistake::{Mistake, MistakeKind};
use crate::native::{Word, split_flags};
use crate::source::{Source, Span};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a target in { }")]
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

const DEFAULT_FLAGS: &str = "fewframesonly,fast";

pub(crate) fn read(source: &Source, basedir: &Path) -> Result<Vec<Declared>, Mistake> {
    let entries: Vec<Entry> = serde_json::from_str(&source.text).map_err(|error| {
        let message = error.to_string();
        let place = format!(" at line {} column {}", error.line(), error.column());
        let message = message.strip_suffix(&place).unwrap_or(&message);
        source.refusal(span_of(&source.text, &error), message)
    })?;
    let targets: Vec<_> = entries.into_iter().map(|it| declare(it, basedir)).collect();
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
    Ok(targets)
}

fn declare(entry: Entry, basedir: &Path) -> Declared {
    let driver = ScummvmDriver {
        game_id: (!entry.autodetect).then_some(entry.game_id.0),
        debugflags: split_flags(entry.debugflags.as_deref().unwrap_or(DEFAULT_FLAGS)),
        ..ScummvmDriver::default()
    };
    let case = |movie: Word| Written::unplaced(Selector::Verbatim(movie.0));
    Declared {
        target: Target {
            id: format!(
                "{}:{} ({})",
                entry.name.0, entry.platform.0, entry.version.0
            ),
            driver: Driver::Scummvm(driver),
            ..Target::default()
        },
        name: entry.name.0,
        folder: Some(basedir.join(&entry.directory.0)),
        path: Written::unplaced(entry.directory.0),
        cases: entry.movienames.into_iter().map(case).collect(),
        exclude: Vec::new(),
        default_flags: false,
        scripts: None,
        default_timeout: true,
        default_frames: true,
        checks: Checks::default(),
        rules: Vec::new(),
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
