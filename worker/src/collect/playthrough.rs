//! A playthrough's tracks. As with frames, the baseline's sound stands for one that is like it, so
//! that slow drift is caught.

use framelab_model::{Assignment, Blob, Digest, Timeline, Trace};
use framelab_sound::{Track, compare};

use super::{CollectedOutput, Similarity};
use crate::error::WorkError;
use crate::playthrough::Recorded;
use crate::store::Store;

impl CollectedOutput {
    /// It comes after the engine's own traces.
    pub(super) fn add_playthrough(
        &mut self,
        recorded: Recorded,
        assignment: &Assignment,
        store: &Store,
    ) -> Result<(), WorkError> {
        self.output.frames = recorded.frames;
        self.listening = Some(recorded.listening);
        self.spool = Some(recorded.spool);
        for fault in recorded.faults {
            self.fault(format_args!("{fault}"));
        }
        self.add_track(
            format!("{}{}", Timeline::CLOCK, recorded.millis),
            recorded.log_times,
        );
        if !recorded.input.lines.is_empty() {
            self.add_track(Timeline::INPUT.to_owned(), recorded.input.to_string());
        }
        let seen = self.add_text(recorded.sound.to_string());
        let stand_in = stand_in(&recorded.sound, seen, assignment, store)?;
        self.output.traces.push(Trace {
            name: Timeline::SOUND.to_owned(),
            seen,
            kept: stand_in.map_or(seen, |it| it.0),
        });
        let passed = [recorded.least_similar, stand_in.and_then(|it| it.1)]
            .into_iter()
            .flatten();
        self.output.dropped_under = passed.min().and_then(|it| it.needs(&assignment.threshold));
        Ok(())
    }

    fn add_track(&mut self, name: String, text: String) {
        let digest = self.add_text(text);
        self.output.traces.push(Trace {
            name,
            seen: digest,
            kept: digest,
        });
    }
}

/// The baseline's track, and whether it took masks for this one to be like it.
fn stand_in(
    sound: &Track,
    seen: Digest,
    assignment: &Assignment,
    store: &Store,
) -> Result<Option<(Digest, Option<Similarity>)>, WorkError> {
    let mut baseline = assignment.traces.iter();
    let Some(old) = baseline.find(|old| old.name == Timeline::SOUND && old.kept != seen) else {
        return Ok(None);
    };
    let stored = store.read_if_held(Blob::file(old.kept))?;
    let track = stored.and_then(|bytes| Track::parse(str::from_utf8(&bytes).ok()?));
    let is_alike = |track: &Track| {
        track.millis() == sound.millis()
            && compare(track, sound, |millis| {
                assignment.threshold.hides_sound(millis)
            })
            .is_empty()
    };
    let masks = |track: &Track| {
        (!compare(track, sound, |_| false).is_empty()).then_some(Similarity::EqualOutsideMasks)
    };
    Ok(track
        .filter(is_alike)
        .map(|track| (old.kept, masks(&track))))
}
