//! How far a play got.

use framelab_model::Output;

use crate::Evidence;

/// The lengths of a recording's tracks: pictures, lines, records of state, and time on the lab's clock.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reach([usize; 4]);

impl Reach {
    /// A text that is lost counts as long, so that it is compared and found to be lost.
    pub fn of(output: &Output, evidence: &dyn Evidence) -> Self {
        let recording = output.recording();
        let lines = |digest| evidence.lines(digest).unwrap_or(u32::MAX as usize);
        Self([
            recording.pictures.len(),
            recording.lines.map_or(0, lines),
            recording.state.iter().map(|trace| lines(trace.kept)).sum(),
            recording.timeline.map_or(0, |it| it.millis as usize),
        ])
    }

    /// The longest of each track among some plays.
    pub fn furthest(outputs: &[&Output], evidence: &dyn Evidence) -> Self {
        let each = outputs.iter().map(|output| Self::of(output, evidence));
        each.fold(Self::default(), Self::join)
    }

    pub fn join(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].max(other.0[at])))
    }

    /// Whether any track is longer than the other's.
    pub fn exceeds(self, other: Self) -> bool {
        self.join(other) != other
    }

    /// How often the other's track must be halved before this is half as long, for the track that
    /// falls furthest short. It is 0 for a play that got at least half as far.
    pub fn shortfall(self, other: Self) -> u32 {
        let halvings = |(ours, theirs): (usize, usize)| match (ours, theirs) {
            _ if ours * 2 >= theirs => 0,
            (0, _) => u32::MAX,
            _ => ((theirs - 1) / ours).ilog2(),
        };
        let each = self.0.into_iter().zip(other.0).map(halvings);
        each.max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::Reach;

    #[test]
    fn less_than_half_of_any_track_falls_short() {
        let of_hundred = |frames| Reach([frames, 9, 0, 0]).shortfall(Reach([100, 9, 0, 0]));
        let found = [200, 50, 49, 25, 24, 1, 0].map(of_hundred);
        assert_eq!(found, [0, 0, 1, 1, 2, 6, u32::MAX]);
        assert_eq!(Reach([100, 4, 0, 0]).shortfall(Reach([100, 9, 0, 0])), 1);
    }
}
