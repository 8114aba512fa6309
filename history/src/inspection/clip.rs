//! The moment of a playthrough's change, as a short film.

use framelab_judge::moments::{first_lasting, shown_at};
use framelab_model::{Comparison, Digest, Output};

use super::Inspection;

const BEFORE_MILLIS: u32 = 1000;
const AFTER_MILLIS: u32 = 3000;
const STEP_MILLIS: u16 = 100;

impl Inspection<'_> {
    /// From a second before the first lasting difference to three after, as an animated PNG with the
    /// old play on the left. It starts at the difference, and loops. None if nothing differs.
    pub fn clip(&self, old: &Output, new: &Output, comparison: &Comparison) -> Option<Vec<u8>> {
        let at = first_lasting(old, new, comparison)?;
        let end = [old, new]
            .iter()
            .filter_map(|it| it.play_report())
            .map(|it| it.millis)
            .max()?;
        let step = usize::from(STEP_MILLIS);
        let times = (at..=end.min(at.saturating_add(AFTER_MILLIS)))
            .step_by(step)
            .chain((at.saturating_sub(BEFORE_MILLIS)..at).step_by(step));
        let pairs: Vec<_> = times
            .map(|millis| [old, new].map(|side| shown_at(side, millis)))
            .collect();
        let load = |digest: Option<Digest>| self.lab.blobs().picture(digest?).ok();
        let steps = pairs
            .chunk_by(PartialEq::eq)
            .map(|held| (held[0].map(load), STEP_MILLIS * held.len() as u16));
        framelab_frames::clip(steps)
    }
}
