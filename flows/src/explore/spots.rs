//! Finding what answers to the pointer, by moving it over the whole picture in one play and
//! leaving it in a corner in another.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use framelab_frames::Cells;
use framelab_input::{Command, Line, Place};

/// A scene often opens with a part that takes no input.
const REST_MILLIS: u32 = 20_000;
/// At each cell. An old game draws twelve pictures a second.
const STEP_MILLIS: u32 = 170;
/// The pointer itself may touch so many cells more in one place than in another.
const SLACK: usize = 2;
pub(super) const SWEEP_MILLIS: u32 = REST_MILLIS + Cells::COUNT as u32 * STEP_MILLIS;

/// The places at which the pointer changes the picture, as by a label or a highlight.
#[derive(Debug, Default)]
pub(super) struct Spots {
    /// For each cell, by how many cells.
    answers: Vec<usize>,
    /// Neighbouring cells with about the same answer.
    groups: Vec<Vec<usize>>,
    /// Those of the groups that answer more than they did before a change, such as a new thing in a bag.
    fresh: Vec<usize>,
}

impl Spots {
    pub(super) fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub(super) fn are_like(&self, other: &Self) -> bool {
        self.answers
            .iter()
            .zip(&other.answers)
            .all(|(one, other)| one.abs_diff(*other) <= SLACK)
    }

    /// Notes what is new since an earlier sweep of the screen.
    pub(super) fn note_fresh(&mut self, before: &Self) {
        let has_risen = |&cell: &usize| {
            before
                .answers
                .get(cell)
                .is_some_and(|was| self.answers[cell] > was + SLACK)
        };
        // Whole groups, as a new thing may push others along.
        let groups = self
            .groups
            .iter()
            .filter(|cells| cells.iter().any(has_risen));
        self.fresh = groups.flatten().copied().collect();
    }

    /// A place in one, after the place from which the sweep came to it through answering cells. A
    /// menu may open only from there.
    pub(super) fn draw(&self, random: &mut Rng, wants_fresh: bool) -> Option<(Place, Place)> {
        let fresh = Some(&self.fresh).filter(|it| wants_fresh && !it.is_empty());
        let cells = fresh.or_else(|| random.choice(&self.groups))?;
        let cell = *random.choice(cells)?;
        let entry = (0..=cell)
            .rev()
            .take_while(|&it| self.answers[it] > SLACK)
            .last()?;
        Some((place_in(entry), place_in(cell)))
    }
}

/// Which quarter of a cell the pointer visits. They alternate, so that it misses no thin thing.
const fn quarter_of(cell: usize) -> [usize; 2] {
    [cell / Cells::COLUMNS % 2, cell % 2]
}

fn place_in(cell: usize) -> Place {
    // Menus often open only from the very edge.
    let share = |at: usize, half: usize, of: usize| match at {
        0 => 0,
        _ if at + 1 == of => Place::WHOLE - 1,
        _ => ((4 * at + 2 * half + 1) * Place::WHOLE as usize / (4 * of)) as i32,
    };
    let [right, low] = quarter_of(cell);
    Place::Shares(
        share(cell % Cells::COLUMNS, right, Cells::COLUMNS),
        share(cell / Cells::COLUMNS, low, Cells::ROWS),
    )
}

/// One of the two plays, and its picture at the end of each step so far.
#[derive(Debug, Clone)]
pub(super) struct Sweep {
    from: u32,
    last: Option<Cells>,
    steps: Vec<Cells>,
}

impl Sweep {
    pub(super) const fn from(from: u32) -> Self {
        Self {
            from,
            last: None,
            steps: Vec::new(),
        }
    }

    const fn time_of(&self, cell: usize) -> u32 {
        self.from + REST_MILLIS + cell as u32 * STEP_MILLIS
    }

    pub(super) fn lines(&self, is_moving: bool) -> impl Iterator<Item = Line> {
        let moves = (0..Cells::COUNT)
            .filter(move |_| is_moving)
            .map(|cell| (self.time_of(cell), cell));
        std::iter::once((self.from, Cells::COUNT - 1))
            .chain(moves)
            .map(|(millis, cell)| Line::at(millis, Command::Move(place_in(cell))))
    }

    pub(super) fn add(&mut self, millis: u32, cells: Cells) {
        self.reach(millis);
        self.last = Some(cells);
    }

    /// Says that the last picture stayed until then.
    pub(super) fn reach(&mut self, millis: u32) {
        while let Some(last) = &self.last
            && self.steps.len() < Cells::COUNT
            && self.time_of(self.steps.len() + 1) <= millis
        {
            self.steps.push(last.clone());
        }
    }

    /// Of the play in which the pointer moved, given the other.
    pub(super) fn spots(&self, still: &Self) -> Spots {
        // Not step by step: a menu that opens may hold the game up, and put the two out of time.
        let counts = Cells::count_unseen(&self.steps, &still.steps);
        let mut often = BTreeMap::<_, BTreeMap<usize, usize>>::new();
        for (cell, &count) in counts.iter().enumerate() {
            *often
                .entry(quarter_of(cell))
                .or_default()
                .entry(count)
                .or_default() += 1;
        }
        // That is the pointer alone, which covers more cells from some quarters.
        let usual = |cell| {
            often[&quarter_of(cell)]
                .iter()
                .max_by_key(|it| it.1)
                .map_or(0, |it| *it.0)
        };
        let counts: Vec<_> = (counts.iter().enumerate())
            .map(|(cell, count)| count.saturating_sub(usual(cell)))
            .collect();
        let mut left: BTreeSet<_> = (0..counts.len())
            .filter(|&cell| counts[cell] > SLACK)
            .collect();
        let mut spots = Vec::new();
        while let Some(first) = left.pop_first() {
            let (mut cells, mut next) = (vec![first], 0);
            while let Some(&cell) = cells.get(next) {
                let column = cell % Cells::COLUMNS;
                let around = [
                    cell.checked_sub(Cells::COLUMNS),
                    Some(cell + Cells::COLUMNS),
                    (column > 0).then(|| cell - 1),
                    (column + 1 < Cells::COLUMNS).then_some(cell + 1),
                ];
                let is_alike = |other: &usize| {
                    counts
                        .get(*other)
                        .is_some_and(|it| it.abs_diff(counts[first]) <= 2 * SLACK)
                        && left.remove(other)
                };
                cells.extend(around.into_iter().flatten().filter(is_alike));
                next += 1;
            }
            spots.push(cells);
        }
        Spots {
            answers: counts,
            groups: spots,
            fresh: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use framelab_frames::Picture;
    use framelab_model::Size;

    use super::*;

    /// A room with a pointer, a fan that turns, and things that show a label under the pointer.
    fn swept(things: &[[std::ops::Range<u32>; 2]]) -> Spots {
        let size = Size {
            width: 320,
            height: 200,
        };
        let play = |is_moving| {
            let mut sweep = Sweep::from(0);
            let still = (0..Cells::COUNT).map(|cell| (sweep.time_of(cell), Cells::COUNT - 1));
            let steps: Vec<_> = still
                .enumerate()
                .map(|(cell, it)| if is_moving { (it.0, cell) } else { it })
                .collect();
            for (millis, cell) in steps {
                let (x, y) = place_in(cell).pixels((320, 200));
                let (x, y) = (x as u32, y as u32);
                let mut picture = Picture::from_fn(size, |_, _| [0, 0, 0, 255]);
                let mut fill = |left: u32, top: u32, width: u32, shade: u8| {
                    let places = (top..(top + 8).min(200))
                        .flat_map(|y| (left..(left + width).min(320)).map(move |x| (x, y)));
                    places.for_each(|(x, y)| picture.set(x, y, [shade, 0, 0, 255]));
                };
                fill(200, 8, 60, 1 + (millis / STEP_MILLIS % 3) as u8);
                fill(x, y, 8, 255);
                if things
                    .iter()
                    .any(|[columns, rows]| columns.contains(&x) && rows.contains(&y))
                {
                    fill(100, 184, 80, 99);
                }
                sweep.add(millis, Cells::of(&picture));
            }
            sweep.reach(SWEEP_MILLIS);
            sweep
        };
        play(true).spots(&play(false))
    }

    #[test]
    fn a_sweep_finds_thin_things_and_new_ones_but_not_what_moves_by_itself() {
        let (rung, door) = ([24..28, 50..80], [260..290, 40..90]);
        let (before, mut after) = (
            swept(std::slice::from_ref(&rung)),
            swept(&[rung.clone(), door.clone()]),
        );
        assert!(!after.are_like(&before));
        after.note_fresh(&before);
        let mut random = Rng::with_seed(1);
        for (spots, [columns, rows]) in [(&before, rung), (&after, door)] {
            for _ in 0..50 {
                let (x, y) = spots.draw(&mut random, true).unwrap().1.pixels((320, 200));
                assert!(
                    columns.contains(&(x as u32)) && rows.contains(&(y as u32)),
                    "{x}, {y}"
                );
            }
        }
    }
}
