//! What went wrong in a play, in terms that like plays share.

use framelab_judge::log::without_numbers;
use framelab_judge::outcome::CLOCK_STOPPED;
use framelab_model::{Backtrace, FindingKind, Outcome};
use framelab_worker::Tried;

use super::attempt::end_of;

/// A loop can print thousands that differ.
const MAX_ERRORS: usize = 5;
const LABS_OWN: &str = "framelab: ";

#[derive(Debug, Clone)]
pub(super) struct Fault {
    pub kind: FindingKind,
    /// The same for the same fault, in any case.
    pub key: String,
    pub title: String,
    pub millis: u32,
    pub backtrace: Option<Backtrace>,
}

impl Fault {
    /// A crash or a hang.
    pub(super) fn ending(tried: &Tried) -> Option<Self> {
        let detail = tried.output.detail.as_deref()?;
        let (kind, what) = match (tried.output.outcome, detail.strip_prefix(CLOCK_STOPPED)) {
            (Outcome::Crashed, _) => (FindingKind::Crash, detail),
            (Outcome::TimedOut, Some(when)) => (FindingKind::Hang, when.split_once(": ")?.1),
            _ => return None,
        };
        let place = tried.backtrace.as_ref().and_then(Backtrace::place);
        // In a stripped loop, the address is only where the look fell.
        let is_named = tried
            .backtrace
            .iter()
            .flat_map(Backtrace::own_calls)
            .take(1)
            .any(|it| it.function.is_some());
        let key = place
            .clone()
            .filter(|_| is_named || kind == FindingKind::Crash);
        Some(Self {
            kind,
            key: format!(
                "{} {}",
                kind.as_str(),
                key.unwrap_or_else(|| without_numbers(what))
            ),
            title: place.map_or(what.to_owned(), |place| format!("{what}, in {place}")),
            millis: end_of(tried),
            backtrace: tried.backtrace.clone(),
        })
    }

    /// The first few of its errors whose keys `is_wanted` takes.
    pub(super) fn errors(tried: &Tried, is_wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        // Beside the engine's own words, its exit code tells nothing more.
        let has_words = tried
            .output
            .errors
            .iter()
            .any(|it| !it.starts_with(LABS_OWN));
        for error in tried
            .output
            .errors
            .iter()
            .filter(|it| !has_words || !it.starts_with(LABS_OWN))
        {
            let key = without_numbers(error);
            if found.len() < MAX_ERRORS && is_wanted(&key) && found.iter().all(|it| it.key != key) {
                let printed = tried.lines.iter().find(|(_, line)| line == error);
                found.push(Self {
                    kind: FindingKind::Error,
                    key,
                    title: error.clone(),
                    millis: printed.map_or(end_of(tried), |(millis, _)| *millis),
                    backtrace: None,
                });
            }
        }
        found
    }

    /// This very fault, if another play has it.
    pub(super) fn again_in(&self, tried: &Tried) -> Option<Self> {
        match self.kind {
            FindingKind::Error => Self::errors(tried, |key| key == self.key).pop(),
            // A look at a loop may fall on a function that it calls.
            FindingKind::Hang => Self::ending(tried).filter(|it| it.kind == self.kind),
            _ => Self::ending(tried).filter(|it| it.key == self.key),
        }
    }
}
