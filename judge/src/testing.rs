//! Outputs written as a few letters, for the tests of the verdict rules.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use framelab_model::{
    Difference, Digest, Ending, Frame, Outcome, Output, RunId, Size, Threshold, Trace, TraceRules,
};

use crate::attempts::Attempt;
use crate::baseline::{Past, Standing};
use crate::replay::SILENT_AT_STOP;
use crate::{Evidence, Rules};

/// The pictures and texts of the outputs that it has made.
#[derive(Default)]
pub struct Shelf {
    stored: RefCell<HashMap<Digest, String>>,
    threshold: Threshold,
    traces: TraceRules,
}

impl Shelf {
    /// `END FRAMES LINES STATE`, then `!` before each error line. A letter is a frame, a line or
    /// a record, and `-` is an empty track. A dot is a frame that was skipped, or the silence
    /// that ends a stopped play's track.
    pub fn output(&self, text: &str) -> Output {
        let mut parts = text.split('!');
        let mut words = parts.next().unwrap().split_whitespace();
        let (outcome, ended, complete) = match words.next().unwrap() {
            "ok" => (Outcome::Ok, Ending::Engine, true),
            "stopped" => (Outcome::Ok, Ending::FrameLimit, true),
            "failed" => (Outcome::Failed, Ending::Engine, true),
            "gave-up" => (Outcome::Failed, Ending::Engine, false),
            "nothing" => (Outcome::NoOutput, Ending::Engine, false),
            "hang" => (Outcome::TimedOut, Ending::Time, false),
            "flood" => (Outcome::TimedOut, Ending::LogCap, false),
            "crash" => (Outcome::Crashed, Ending::Engine, false),
            other => panic!("no end is called {other}"),
        };
        let mut track = || words.next().filter(|word| *word != "-");
        let frames = track().unwrap_or_default().chars().zip(1..);
        let frames = frames.filter(|&(letter, _)| letter != '.');
        let frames = frames.map(|(letter, number): (_, u32)| {
            Frame::exact(number.to_string(), self.store(letter.into()))
        });
        let line = |letter| match letter {
            '.' => format!("{SILENT_AT_STOP}\n"),
            _ => format!("{letter}\n"),
        };
        let replay = track().map(|word| self.store(word.chars().map(line).collect()));
        let record = |digit| match digit {
            '.' => line(digit),
            _ => format!("{{\"score\":{digit}}}\n"),
        };
        let state = track().map(|word| self.store(word.chars().map(record).collect()));
        let trace = |digest| Trace {
            name: "state".into(),
            seen: digest,
            kept: digest,
        };
        Output {
            ended,
            complete,
            frames: frames.collect(),
            replay,
            traces: state.map(trace).into_iter().collect(),
            errors: parts.map(|line| line.trim().to_owned()).collect(),
            ..Output::bare(outcome)
        }
    }

    /// Variants with `|` between them.
    pub fn past(&self, run: u32, variants: &str) -> Past {
        let variants = variants.split('|').map(|it| Arc::new(self.output(it)));
        Past {
            run: RunId(run),
            variants: variants.collect(),
        }
    }

    /// Results, nearest first, in runs that count from 1.
    pub fn history(&self, results: &[(&str, Standing)]) -> Vec<(Past, Standing)> {
        let numbered = results.iter().zip(1..);
        numbered
            .map(|(&(variants, standing), run)| (self.past(run, variants), standing))
            .collect()
    }

    /// Attempts beside other cases, but for those that start with `alone`.
    pub fn attempts(&self, outputs: &[&str]) -> Vec<Attempt> {
        let attempt = |text: &&str| Attempt {
            output: Arc::new(self.output(text.trim_start_matches("alone"))),
            under_load: !text.starts_with("alone"),
        };
        outputs.iter().map(attempt).collect()
    }

    pub fn rules(&self) -> Rules<'_> {
        Rules {
            threshold: &self.threshold,
            traces: &self.traces,
            evidence: self,
        }
    }

    fn store(&self, text: String) -> Digest {
        let digest = Digest::of(&text);
        self.stored.borrow_mut().insert(digest, text);
        digest
    }
}

impl Evidence for Shelf {
    fn difference(&self, old: Digest, new: Digest, _: &Threshold) -> Option<Difference> {
        let size = Size {
            width: 1,
            height: 1,
        };
        Some(Difference {
            old_size: size,
            new_size: size,
            pixels: u64::from(self.text(old)? != self.text(new)?),
            visibility: 1.0,
            regions: Vec::new(),
            cause: None,
        })
    }

    fn text(&self, digest: Digest) -> Option<String> {
        self.stored.borrow().get(&digest).cloned()
    }
}
