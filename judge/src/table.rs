//! The one table that says what a step from one way of ending to another means.

use framelab_model::{Extent, Outcome, Output, Verdict};

/// How a play ended: its outcome, as far as that matters to the next play.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Ok,
    /// It played to its end, with errors.
    Failed,
    /// It exited with a code that fails the case, before its end for all that anyone knows.
    GaveUp,
    NoOutput,
    TimedOut,
    Crashed,
    /// Imported history, which has pictures and vouches for nothing else.
    Imported,
}

impl End {
    pub fn of(output: &Output) -> Self {
        match output.outcome {
            Outcome::Ok => Self::Ok,
            Outcome::Failed if output.complete => Self::Failed,
            Outcome::Failed => Self::GaveUp,
            Outcome::NoOutput | Outcome::DataMissing | Outcome::NotRun => Self::NoOutput,
            Outcome::TimedOut => Self::TimedOut,
            Outcome::Crashed => Self::Crashed,
            Outcome::Unknown => Self::Imported,
        }
    }

    /// Whether the case was played to its end, so that no earlier play can have got further.
    pub const fn is_complete(self) -> bool {
        matches!(self, Self::Ok | Self::Failed | Self::Imported)
    }
}

/// What it means that one side has evidence which the other lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gap {
    News,
    /// It is no news past the end of the shorter side.
    ExcusedAtTail,
}

/// A row of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Row {
    /// The verdict if the tracks and the error lines have nothing to add.
    pub verdict: Verdict,
    /// Evidence that only the old play has.
    pub lost: Gap,
    /// Evidence that only the new play has.
    pub gained: Gap,
}

pub(crate) fn row(old: &Output, new: &Output) -> Row {
    lookup((End::of(old), old.extent()), (End::of(new), new.extent()))
}

fn lookup((old, old_extent): (End, Extent), (new, new_extent): (End, Extent)) -> Row {
    use End::{Crashed, Failed, GaveUp, Imported, NoOutput, Ok, TimedOut};
    use Verdict::{Broken, Fixed, Same};

    let (verdict, gained) = match (old, new) {
        (Ok | Imported, Ok | Imported) | (Failed, Failed | Imported) => (Same, gap(old_extent)),
        (Ok | Imported, Failed) => (Broken, gap(old_extent)),
        (Failed, Ok) => (Fixed, gap(old_extent)),

        (Ok | Imported | Failed, GaveUp | NoOutput | TimedOut | Crashed) => {
            (Broken, gap(old_extent))
        }
        // The case now gets past what stopped it.
        (GaveUp | NoOutput | TimedOut | Crashed, Ok | Failed) => (Fixed, Gap::ExcusedAtTail),
        (GaveUp | NoOutput | TimedOut | Crashed, Imported) => (Same, Gap::ExcusedAtTail),

        (GaveUp, GaveUp) | (NoOutput, NoOutput) | (TimedOut, TimedOut) | (Crashed, Crashed) => {
            (Same, gap(old_extent))
        }
        // One way of not playing is no better than another.
        (GaveUp, NoOutput | TimedOut | Crashed)
        | (NoOutput, GaveUp | TimedOut | Crashed)
        | (TimedOut, GaveUp | NoOutput | Crashed)
        | (Crashed, GaveUp | NoOutput | TimedOut) => (Broken, gap(old_extent)),
    };
    Row {
        verdict,
        lost: gap(new_extent),
        gained,
    }
}

/// What it means that a play of this extent lacks something.
fn gap(extent: Extent) -> Gap {
    match extent {
        Extent::Cut => Gap::ExcusedAtTail,
        // Finished, stopped and died. The machine's speed had no part in them.
        _ => Gap::News,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENDS: [End; 7] = [
        End::Ok,
        End::Failed,
        End::GaveUp,
        End::NoOutput,
        End::TimedOut,
        End::Crashed,
        End::Imported,
    ];
    const EXTENTS: [Extent; 4] = [Extent::Finished, Extent::Stopped, Extent::Died, Extent::Cut];

    fn rows() -> impl Iterator<Item = ((End, Extent), (End, Extent), Row)> {
        let sides = || ENDS.into_iter().flat_map(|end| EXTENTS.map(|it| (end, it)));
        sides().flat_map(move |old| sides().map(move |new| (old, new, lookup(old, new))))
    }

    #[test]
    fn only_a_cut_excuses_lost_evidence() {
        for (old, new, row) in rows() {
            let is_cut = new.1 == Extent::Cut;
            assert_eq!(row.lost != Gap::News, is_cut, "{old:?} to {new:?}");
        }
    }

    #[test]
    fn only_a_complete_play_is_a_fix() {
        for (old, new, row) in rows().filter(|(.., row)| row.verdict == Verdict::Fixed) {
            assert!(new.0.is_complete(), "{old:?} to {new:?}: {row:?}");
        }
    }

    #[test]
    fn the_same_end_is_the_same_and_any_other_real_one_is_not() {
        let is_real = |end| end != End::Imported;
        for (old, new, row) in rows().filter(|(old, new, _)| is_real(old.0) && is_real(new.0)) {
            let is_same = row.verdict == Verdict::Same;
            assert_eq!(is_same, old.0 == new.0, "{old:?} to {new:?}");
        }
    }

    #[test]
    fn every_failure_after_imported_history_is_news() {
        for (old, new, row) in rows().filter(|(old, ..)| old.0 == End::Imported) {
            let fails = ![End::Ok, End::Imported].contains(&new.0);
            assert_eq!(row.verdict == Verdict::Broken, fails, "{old:?} to {new:?}");
        }
    }
}
