//! Small changes that last, such as a thing taken from a wall. In a puzzle, they are the steps.

use std::collections::{BTreeMap, HashSet};

use framelab_frames::Hold;

/// A cell's look counts if it stays for so long.
pub(super) const HOLD_MILLIS: u32 = 2000;
/// A change must outlast this time and so many clicks, which a figure that stands about seldom does.
const LASTING_MILLIS: u32 = 15_000;
const LASTING_CLICKS: usize = 3;
/// What comes so near to another screen is part of that.
const NEAR_MILLIS: u32 = 3000;
const MAX_LOOKS: usize = 2_000_000;

/// A cell, and its hash.
pub(super) type Look = (usize, u32);

/// What a case's plays have shown of each cell.
#[derive(Default)]
pub(super) struct Changes {
    known: HashSet<Look>,
    /// Those that gave way to what was there before.
    undone: HashSet<Look>,
}

impl Changes {
    /// The new changes of a play that began after `from`, each with its time. `screens` and `clicks`
    /// are the times of those.
    pub(super) fn learn(
        &mut self,
        cells: &[Vec<Hold>],
        from: u32,
        screens: &[u32],
        clicks: &[u32],
    ) -> Vec<(u32, Vec<Look>)> {
        let among = |times: &[u32], from: u32, to: u32| {
            times
                .partition_point(|&it| it <= to)
                .saturating_sub(times.partition_point(|&it| it < from))
        };
        let mut found = BTreeMap::<u32, Vec<Look>>::new();
        for (cell, holds) in cells.iter().enumerate() {
            for (place, hold) in holds.iter().enumerate().filter(|(_, it)| it.to > from) {
                let was = |hash| holds[..place].iter().any(|it| it.hash == hash);
                let look = (cell, hold.hash);
                if was(hold.hash) || self.known.len() + self.undone.len() >= MAX_LOOKS {
                    continue;
                }
                let mut later = holds[place + 1..]
                    .iter()
                    .take_while(|it| among(screens, hold.from, it.from + NEAR_MILLIS) == 0);
                if among(
                    screens,
                    hold.from.saturating_sub(NEAR_MILLIS),
                    hold.from + NEAR_MILLIS,
                ) > 0
                {
                    self.known.insert(look);
                } else if later.any(|it| was(it.hash)) {
                    self.undone.insert(look);
                } else if hold.to - hold.from >= LASTING_MILLIS
                    && hold.from > from
                    && among(clicks, hold.from, hold.to) >= LASTING_CLICKS
                    && !self.undone.contains(&look)
                    && self.known.insert(look)
                {
                    found.entry(hold.from).or_default().push(look);
                }
            }
        }
        let mut changes: Vec<(u32, Vec<Look>)> = Vec::new();
        for (millis, looks) in found {
            match changes.last_mut() {
                Some((last, all)) if millis - *last <= NEAR_MILLIS => all.extend(looks),
                _ => changes.push((millis, looks)),
            }
        }
        changes
    }

    /// Whether a later play has shown all of a change to pass.
    pub(super) fn is_undone(&self, looks: &[Look]) -> bool {
        looks.iter().all(|look| self.undone.contains(look))
    }
}

#[cfg(test)]
mod tests {
    use framelab_frames::{Cells, Holds, Picture};
    use framelab_model::Size;

    use super::*;

    /// The times of the changes of a minute in which the first cell takes these shades.
    fn found(changes: &mut Changes, shades: &[(u32, u8)]) -> Vec<(u32, Vec<Look>)> {
        let mut holds = Holds::of_at_least(HOLD_MILLIS);
        for &(seconds, shade) in shades {
            let size = Size {
                width: 40,
                height: 25,
            };
            let picture =
                Picture::from_fn(size, |x, y| [if x + y == 0 { shade } else { 0 }, 0, 0, 255]);
            holds.add(1000 * seconds, &Cells::of(&picture));
        }
        let clicks: Vec<_> = (0..30).map(|it| 2000 * it).collect();
        changes.learn(&holds.until(60_000), 0, &[0], &clicks)
    }

    #[test]
    fn a_change_counts_once_and_only_until_it_is_seen_to_pass() {
        let changes = &mut Changes::default();
        assert!(
            found(changes, &[(0, 1), (10, 2), (40, 1)]).is_empty(),
            "it passes"
        );
        let lasting = found(changes, &[(0, 1), (10, 3)]);
        assert_eq!(lasting.iter().map(|it| it.0).collect::<Vec<_>>(), [10_000]);
        assert!(found(changes, &[(0, 1), (20, 3)]).is_empty(), "it is known");
        assert!(!changes.is_undone(&lasting[0].1));
        found(changes, &[(0, 1), (10, 3), (50, 1)]);
        assert!(changes.is_undone(&lasting[0].1));
    }
}
