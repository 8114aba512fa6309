//! A playthrough's sound.

use framelab_model::{Digest, Output, Trace, TrackKind};
use framelab_sound::{Track, compare};

use super::super::{Comparer, Exactness};
use super::words;

fn sound_of(output: &Output) -> Option<&Trace> {
    output.recording().timeline?.sound
}

impl Comparer<'_, '_> {
    /// `layers` of the old outputs are playthroughs.
    pub(super) fn compare_sound(&mut self, layers: usize) {
        let old: Vec<_> = self.old[..layers]
            .iter()
            .filter_map(|it| sound_of(it))
            .collect();
        let (Some(&was), Some(is)) = (old.first(), sound_of(self.new)) else {
            return;
        };
        let was_masked = self.old[0]
            .dropped_under
            .as_ref()
            .is_some_and(|it| !it.time_masks.is_empty());
        if was.seen != was.kept
            && was.seen != is.seen
            && was_masked
            && !self.still_stands_in(self.old[0])
        {
            self.doubt(if self.as_drawn {
                Exactness::InDoubt
            } else {
                Exactness::BaselineDropped
            });
        }
        // A change that a mask hid is shown when its track is first stored.
        let was_hidden = was.seen != was.kept && is.seen == is.kept && !self.as_drawn;
        if was.seen == is.seen && !was_hidden || old.iter().all(|it| it.kept == is.kept) {
            return;
        }
        let read = |trace: &Trace| Track::parse(&self.rules.evidence.text(trace.kept)?);
        let tracks: Option<Vec<Track>> = old.iter().copied().chain([is]).map(read).collect();
        let Some([nearest, further @ .., new]) = tracks.as_deref() else {
            self.doubt(Exactness::InDoubt);
            self.count(0, Digest::of_json(&(was.kept, is.kept)));
            return self.tell(0, TrackKind::Sound, words::lost_sound());
        };
        // It is known only to be close to the one track that it was held to.
        if is.seen != is.kept && old.iter().all(|it| it.kept != is.kept) {
            self.doubt(Exactness::InDoubt);
        }
        let mut whole = nearest.clone();
        further.iter().for_each(|track| whole.continue_with(track));
        let spans = compare(&whole, new, |millis| {
            self.rules.threshold.hides_sound(millis)
        });
        let Some(first) = spans.first() else {
            return;
        };
        let places: Vec<_> = spans.iter().map(|span| &span.millis).collect();
        self.count(0, Digest::of_json(&(was.kept, is.kept, places)));
        let explanation = words::sound(&spans, whole.millis().min(new.millis()));
        self.tell(first.millis.start, TrackKind::Sound, explanation);
    }
}
