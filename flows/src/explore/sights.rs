//! What a play showed, and what of that is new to a case.

use std::collections::HashMap;

use framelab_frames::{Cells, Holds, Picture, Sketch};
use framelab_judge::log::without_numbers;

use super::changes::HOLD_MILLIS;
use super::spots::Sweep;

/// How much a picture must differ from the others, and how long it must stay, to count.
#[derive(Clone, Copy)]
struct Scale {
    tiles: usize,
    millis: u32,
}

/// Another room or menu. A fade passes too quickly.
const SCREEN: Scale = Scale {
    tiles: Sketch::TILES / 4,
    millis: 1000,
};
/// Another state of one. A cursor that moves leaves four tiles and enters four.
const VIEW: Scale = Scale {
    tiles: 8,
    millis: 400,
};
/// Of each kind, in one case. An engine that never repeats itself would use up the memory.
const MAX_SIGHTS: usize = 20_000;

/// Something that was seen, by its number among those of its kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sight {
    Screen(usize),
    View(usize),
    Line(usize),
}

/// The pictures of one play, each until the next that is unlike it.
pub(super) struct Sketches {
    screens: Vec<(u32, Sketch)>,
    views: Vec<(u32, Sketch)>,
    pub holds: Holds,
    pub sweep: Option<Sweep>,
}

impl Sketches {
    pub(super) fn new(sweep: Option<Sweep>) -> Self {
        Self {
            screens: Vec::new(),
            views: Vec::new(),
            holds: Holds::of_at_least(HOLD_MILLIS),
            sweep,
        }
    }

    /// When each screen came.
    pub(super) fn screen_times(&self) -> Vec<u32> {
        self.screens.iter().map(|it| it.0).collect()
    }

    pub(super) fn add(&mut self, millis: u32, picture: &Picture) {
        let cells = Cells::of(picture);
        self.holds.add(millis, &cells);
        if let Some(sweep) = &mut self.sweep {
            sweep.add(millis, cells);
        }
        let sketch = Sketch::of(picture);
        for (list, scale) in [(&mut self.screens, SCREEN), (&mut self.views, VIEW)] {
            if list
                .last()
                .is_some_and(|(_, last)| last.is_near(&sketch, scale.tiles))
            {
                continue;
            }
            list.pop_if(|(since, _)| millis.saturating_sub(*since) < scale.millis);
            list.push((millis, sketch.clone()));
        }
    }
}

/// All that a case has shown.
#[derive(Default)]
pub(super) struct Sights {
    screens: Vec<Sketch>,
    views: Vec<Sketch>,
    lines: HashMap<String, usize>,
}

impl Sights {
    /// What a play that ended at `end` showed, in order, each with the time by which it counted.
    pub(super) fn of(
        &mut self,
        pictures: &Sketches,
        lines: &[(u32, String)],
        end: u32,
    ) -> Vec<(u32, Sight)> {
        let mut seen = Vec::new();
        let kinds = [
            (
                &pictures.screens,
                &mut self.screens,
                SCREEN,
                Sight::Screen as fn(usize) -> Sight,
            ),
            (&pictures.views, &mut self.views, VIEW, Sight::View),
        ];
        for (shown, known, scale, sight) in kinds {
            for (since, sketch) in shown
                .iter()
                .filter(|(since, _)| since + scale.millis <= end)
            {
                let number = sketch.find_among(known, scale.tiles).or_else(|| {
                    (known.len() < MAX_SIGHTS).then(|| {
                        known.push(sketch.clone());
                        known.len() - 1
                    })
                });
                seen.extend(number.map(|number| (since + scale.millis, sight(number))));
            }
        }
        for (millis, line) in lines {
            let (line, next) = (without_numbers(line), self.lines.len());
            if next < MAX_SIGHTS || self.lines.contains_key(&line) {
                seen.push((
                    end.min(*millis),
                    Sight::Line(*self.lines.entry(line).or_insert(next)),
                ));
            }
        }
        seen.sort_unstable();
        seen
    }

    pub(super) fn screens(&self) -> usize {
        self.screens.len()
    }

    pub(super) fn views(&self) -> usize {
        self.views.len()
    }

    pub(super) fn lines(&self) -> usize {
        self.lines.len()
    }
}
