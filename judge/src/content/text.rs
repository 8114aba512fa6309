//! The tracks that are text: replayed lines, and records of state. Both pair by position.

use std::collections::BTreeSet;

use framelab_model::{Digest, Extent, Output, Trace};

use super::{Comparer, Exactness};
use crate::replay::{self, SILENT_AT_STOP};
use crate::table::Gap;
use crate::trace;

/// One side's lines.
#[derive(Default)]
struct Text {
    lines: String,
    /// Whether the engine is known to have had no more to say.
    is_whole: bool,
}

/// Two tracks, each cut to the part in which a difference is news.
struct Paired<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    /// Where the lines of each old output end in `old`.
    ends: Vec<usize>,
    /// What the old track has next, where a cut play fell short of it.
    unreached: Option<&'a str>,
}

impl Comparer<'_, '_> {
    pub(super) fn compare_lines(&mut self) {
        let digests = self.old.iter().map(|output| output.recording().lines);
        let is_known = digests.clone().next() == Some(self.new.replay);
        if is_known
            && !self.found.fell_short
            && digests.take(self.binding).all(|it| it == self.new.replay)
        {
            return;
        }
        let old = self
            .old
            .iter()
            .map(|output| self.read(output, output.replay, false));
        let (old, new): (Vec<_>, _) = (old.collect(), self.read(self.new, self.new.replay, false));
        let paired = self.pair(&old, &new);
        let (was, is) = paired.texts();
        self.found.replay = replay::first_difference(&was, &is, true, true);
        self.count_lines("", &paired);
    }

    pub(super) fn compare_state(&mut self) {
        let outputs = self.old.iter().copied().chain([self.new]);
        let traces = outputs.flat_map(|output| output.recording().state);
        let names: BTreeSet<&str> = traces.map(|trace| trace.name.as_str()).collect();
        for name in names {
            let is = named(self.new, name);
            let mut binding = self.old[..self.binding].iter().map(|it| named(it, name));
            if !self.found.fell_short && binding.all(|was| self.is_same_trace(was, is)) {
                continue;
            }
            if is.is_some_and(|is| is.seen != is.kept && !self.holds(is)) {
                self.doubt(Exactness::InDoubt);
            }
            let kept = |output| named(output, name).map(|trace| trace.kept);
            let old = self
                .old
                .iter()
                .map(|output| self.read(output, kept(output), true));
            let (old, new): (Vec<_>, _) =
                (old.collect(), self.read(self.new, kept(self.new), true));
            let paired = self.pair(&old, &new);
            let (was, is) = paired.texts();
            let changes = trace::compare(name, &was, &is, self.rules.traces, true);
            if !changes.is_empty() {
                self.count_lines(name, &paired);
                self.found.traces.extend(changes);
            }
        }
    }

    /// Whether one of the old outputs has the stored trace that stands for a new one.
    fn holds(&self, is: &Trace) -> bool {
        let mut old = self.old.iter().filter_map(|it| named(it, &is.name));
        old.any(|was| was.kept == is.kept)
    }

    fn is_same_trace(&mut self, was: Option<&Trace>, is: Option<&Trace>) -> bool {
        let (Some(was), Some(is)) = (was, is) else {
            return was == is;
        };
        if was.seen == is.seen {
            // Unless a laxer tolerance hid a change, which is shown when it is first stored.
            return was.kept == is.kept || is.seen != is.kept || self.as_drawn;
        }
        if self.as_drawn && was.seen != was.kept && is.seen != was.kept {
            self.doubt(Exactness::InDoubt);
        }
        was.kept == is.kept
    }

    fn read(&mut self, output: &Output, digest: Option<Digest>, is_trace: bool) -> Text {
        let stored = |digest| {
            self.rules.evidence.text(digest).unwrap_or_else(|| {
                self.found.exactness = Exactness::InDoubt;
                format!("framelab: the stored text {digest} is lost or damaged\n")
            })
        };
        let mut lines = digest.map(stored).unwrap_or_default();
        // A planned stop reaches the engine at a moment that depends on the machine.
        let is_whole = match output.extent() {
            // But it does not take a whole track away.
            Extent::Stopped if digest.is_none() && is_trace => true,
            Extent::Stopped => match lines.strip_suffix(&format!("{SILENT_AT_STOP}\n")) {
                Some(printed) => {
                    lines.truncate(printed.len());
                    true
                }
                None => false,
            },
            extent => extent != Extent::Cut,
        };
        Text { lines, is_whole }
    }

    /// Takes each old line from the nearest output that has it, and drops from the longer side
    /// what the shorter is excused for.
    fn pair<'t>(&self, old: &'t [Text], new: &'t Text) -> Paired<'t> {
        let (mut was, mut ends) = (Vec::new(), Vec::new());
        for text in old {
            was.extend(text.lines.lines().skip(was.len()));
            ends.push(was.len());
        }
        let mut is: Vec<&str> = new.lines.lines().collect();
        let unreached = was.get(is.len()).copied().filter(|_| self.found.fell_short);
        if self.row.gained == Gap::News && old[0].is_whole && is.len() > ends[0] {
            was.truncate(ends[0]);
        } else {
            let is_loss = self.row.lost == Gap::News && new.is_whole;
            let owed = if is_loss { ends[self.binding - 1] } else { 0 };
            was.truncate(is.len().max(owed));
            is.truncate(was.len());
        }
        Paired {
            old: was,
            new: is,
            ends,
            unreached,
        }
    }

    fn count_lines(&mut self, track: &str, paired: &Paired<'_>) {
        let places = 0..paired.old.len().max(paired.new.len());
        let pairs = places.map(|at| (at, paired.old.get(at), paired.new.get(at)));
        let differing: Vec<_> = pairs.filter(|(_, was, is)| was != is).collect();
        if let Some(&(first, ..)) = differing.first() {
            let layer = paired.ends.iter().position(|&end| first < end);
            let layer = layer.filter(|_| first < paired.old.len()).unwrap_or(0);
            self.count(layer, Digest::of_json(&(track, differing)));
        }
    }
}

impl Paired<'_> {
    /// The two sides as they are shown.
    fn texts(&self) -> (String, String) {
        let join =
            |lines: &mut dyn Iterator<Item = &&str>| lines.flat_map(|it| [*it, "\n"]).collect();
        (
            join(&mut self.old.iter().chain(&self.unreached)),
            join(&mut self.new.iter()),
        )
    }
}

fn named<'a>(output: &'a Output, name: &str) -> Option<&'a Trace> {
    let state = output.recording().state;
    state.iter().find(|trace| trace.name == name)
}
