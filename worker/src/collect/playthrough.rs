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
            kept: stand_in.unwrap_or(seen),
        });
        self.output.dropped_under = recorded
            .least_similar
            .and_then(|it: Similarity| it.needs(&assignment.threshold));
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

fn stand_in(
    sound: &Track,
    seen: Digest,
    assignment: &Assignment,
    store: &Store,
) -> Result<Option<Digest>, WorkError> {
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
    Ok(track.filter(is_alike).map(|_| old.kept))
}
