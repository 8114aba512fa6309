//! State traces, which are kept as frames are: the baseline's stands for one within the tolerance.

use std::path::Path;

use framelab_judge::replay::SILENT_AT_STOP;
use framelab_judge::trace::{self, TraceError};
use framelab_model::{Blob, Ending, Trace, TraceRules};

use super::{CollectedOutput, Played, read_plain};
use crate::error::WorkError;
use crate::store::Store;

const MAX_BYTES: u64 = 32 << 20;
const MAX_FILES: usize = 1000;

impl CollectedOutput {
    pub(super) fn add_traces(
        &mut self,
        played: &Played<'_>,
        store: &Store,
    ) -> Result<(), WorkError> {
        let Some(pattern) = &played.rules.traces else {
            return Ok(());
        };
        let rules = &played.player.target.traces;
        let files = pattern.files(played.out);
        if files.is_empty() {
            self.fault(format_args!("no trace matches {}", pattern.as_str()));
        } else if files.len() > MAX_FILES {
            self.fault(format_args!(
                "more than {MAX_FILES} traces match {}",
                pattern.as_str()
            ));
        }
        for (name, path) in files.into_iter().take(MAX_FILES) {
            let mut text = match read(&path, rules, played.ended.is_cut()) {
                Ok(text) => text,
                Err(reason) => {
                    self.fault(format_args!("cannot read the trace {name}: {reason}"));
                    continue;
                }
            };
            if played.ended == Ending::FrameLimit && played.left_alone(&path) {
                text += &format!("{SILENT_AT_STOP}\n");
            }
            let seen = self.add_text(text);
            let mut kept = seen;
            let mut baseline = played.assignment.traces.iter();
            if let Some(old) = baseline.find(|old| old.name == name && old.kept != seen)
                && let Some(stored) = store.read_if_held(Blob::file(old.kept))?
                && trace::compare(
                    &name,
                    &String::from_utf8_lossy(&stored),
                    &self.texts[&seen],
                    rules,
                    true,
                )
                .is_empty()
            {
                kept = old.kept;
            }
            self.output.traces.push(Trace { name, seen, kept });
        }
        Ok(())
    }
}

fn read(path: &Path, rules: &TraceRules, is_cut: bool) -> Result<String, String> {
    let file = read_plain(path, MAX_BYTES).map_err(|error| error.to_string())?;
    let whole_lines = &file[..memchr::memrchr(b'\n', &file).unwrap_or(0)];
    match trace::normalise(&file, rules) {
        Err(_) if is_cut => trace::normalise(whole_lines, rules),
        other => other,
    }
    .map_err(|error| match error {
        TraceError::Syntax(error) => format!("line {} is not JSON", error.line()),
        other => other.to_string(),
    })
}
