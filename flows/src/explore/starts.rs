//! The moments of earlier plays from which a search can go on, and the choice among them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;

use super::attempt::Input;
use super::changes::{Changes, Look};
use super::spots::{Spots, Sweep};

/// No play goes on from later than this.
const MAX_START_MILLIS: u32 = 20 * 60_000;
/// Of a start that is no step, against one that is; and of one in a menu.
const MINOR_WEIGHT: f64 = 0.15;

/// What was new at a start.
pub(super) enum News {
    Screen,
    /// These cells changed for good.
    Change(Vec<Look>),
    /// A known screen, reached from another for the first time. Things may have changed there.
    Return,
    /// One of those two, after which other things answer to the pointer.
    Progress,
    /// A view or a log line; or one of the others that has proved to lead nowhere.
    Minor,
}

/// How far the search for a start's spots has got.
pub(super) enum Survey {
    Wanted,
    /// The play with a still pointer has ended.
    Half(Sweep),
    /// The other is under way.
    Ending(Sweep),
    Done(Arc<Spots>),
    /// It is in its first play, or was given up.
    Closed,
}

pub(super) struct Start {
    pub input: Input,
    pub screen: Option<usize>,
    pub news: News,
    pub parent: Option<usize>,
    pub tries: u32,
    pub survey: Survey,
}

impl Start {
    pub(super) const fn is_step(&self) -> bool {
        !matches!(self.news, News::Minor)
    }
}

#[derive(Default)]
pub(super) struct Starts {
    pub all: Vec<Start>,
    /// The screens that a function key opened, and those behind them.
    pub menus: BTreeSet<Option<usize>>,
}

impl Starts {
    pub(super) fn add(
        &mut self,
        input: Input,
        screen: Option<usize>,
        parent: Option<usize>,
        news: News,
    ) {
        if input.millis <= MAX_START_MILLIS || self.all.is_empty() {
            self.all.push(Start {
                input,
                screen,
                news,
                parent,
                tries: 0,
                survey: Survey::Wanted,
            });
        }
    }

    /// A start, and those that it came from.
    fn line_of(&self, place: usize) -> impl Iterator<Item = &Start> {
        std::iter::successors(self.all.get(place), |it| self.all.get(it.parent?))
    }

    /// Its own, or those of the nearest start before it on the same screen.
    pub(super) fn spots(&self, place: usize) -> Option<Arc<Spots>> {
        let mut line = self
            .line_of(place)
            .filter(|it| it.screen == self.all[place].screen);
        line.find_map(|start| match &start.survey {
            Survey::Done(spots) => Some(spots.clone()),
            _ => None,
        })
    }

    /// Takes in one of the two plays of a start's sweep, which ended on a screen.
    pub(super) fn survey(&mut self, place: usize, sweep: Sweep, screen: Option<usize>) {
        let start = &mut self.all[place];
        match std::mem::replace(&mut start.survey, Survey::Closed) {
            Survey::Ending(still) => self.set_spots(place, sweep.spots(&still)),
            _ if screen == start.screen => start.survey = Survey::Half(sweep),
            // It passes by itself.
            _ => start.news = News::Minor,
        }
    }

    /// A change is no step if the screen has had the same spots before.
    fn set_spots(&mut self, place: usize, mut spots: Spots) {
        let screen = self.all[place].screen;
        let is_known = self.all.iter().any(|it| {
            it.screen == screen
                && matches!(&it.survey, Survey::Done(known) if known.are_like(&spots))
        });
        let before = self.spots(place).filter(|it| !it.is_empty());
        before.iter().for_each(|before| spots.note_fresh(before));
        let start = &mut self.all[place];
        if before.is_some() && matches!(start.news, News::Change(_) | News::Return) {
            start.news = if is_known {
                News::Minor
            } else {
                News::Progress
            };
        }
        start.survey = Survey::Done(spots.into());
    }

    /// Takes back the changes that did not last.
    pub(super) fn check(&mut self, changes: &Changes) {
        for start in &mut self.all {
            if matches!(&start.news, News::Change(looks) if changes.is_undone(looks)) {
                start.news = News::Minor;
            }
        }
    }

    /// It is greater for a start that is little tried, quick to reach, and many changes on.
    fn weight(&self, place: usize) -> f64 {
        let start = &self.all[place];
        let is_proven = |it: &&Start| matches!(it.news, News::Progress);
        let changes = self.line_of(place).filter(is_proven).count() as f64;
        let minutes = f64::from(start.input.millis) / 60_000.0;
        let worth = if start.is_step() { 1.0 } else { MINOR_WEIGHT };
        let (worth, changes) = match self.menus.contains(&start.screen) {
            true => (worth * MINOR_WEIGHT, 0.0),
            false => (worth, changes),
        };
        worth * (1.0 + changes).powi(4) / f64::from(2 + start.tries) / (1.0 + minutes).powi(2)
    }

    /// A screen counts as its best start does, so that a menu full of things to change cannot take all the plays.
    pub(super) fn draw(&self, random: &mut Rng) -> usize {
        let mut groups = BTreeMap::<_, Vec<(usize, f64)>>::new();
        for (place, start) in self.all.iter().enumerate() {
            groups
                .entry((start.screen, start.is_step()))
                .or_default()
                .push((place, self.weight(place)));
        }
        let groups = groups.into_values().map(|starts| {
            let best = starts.iter().map(|it| it.1).fold(0.0, f64::max);
            let tries: u32 = starts.iter().map(|it| self.all[it.0].tries).sum();
            (starts, best / f64::from(10 + tries).sqrt())
        });
        let starts = weighted(groups.collect(), random).unwrap_or_default();
        weighted(starts, random).unwrap_or(0)
    }
}

fn weighted<T>(choices: Vec<(T, f64)>, random: &mut Rng) -> Option<T> {
    let mut left = random.f64() * choices.iter().map(|it| it.1).sum::<f64>();
    let drawn = choices.into_iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    drawn.map(|it| it.0)
}
