//! One case's search: where to go on from, and what each play has added.
//!
//! An engine cannot be saved and resumed, so going on from a moment means playing its input again.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use framelab_input::{Command, FIRST_MILLIS, Line};

use super::attempt::Input;
use super::changes::Changes;
use super::moves::{Moves, is_function_key};
use super::sights::{Sight, Sights, Sketches};
use super::spots::{SWEEP_MILLIS, Sweep};
use super::starts::{News, Starts, Survey};

const MIN_STRETCH_MILLIS: u32 = 10_000;
const MAX_STRETCH_MILLIS: u32 = 5 * 60_000;
/// An event is taken for the cause of what comes so soon after it.
const EFFECT_MILLIS: u32 = 6000;

/// A play that showed something first, or much sooner.
struct Kept {
    input: Input,
    /// When it first showed each.
    sights: HashMap<Sight, u32>,
    /// Whether a run plays it already.
    is_held: bool,
}

/// Where a play's own input began.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// It is the case's own play, or a script of an earlier search.
    Held,
    /// From this time, going on from this start.
    Made(u32, Option<usize>),
    /// The same, where the input is a sweep.
    Sweep(u32, usize),
}

impl Origin {
    pub(super) const fn sweep(self) -> Option<Sweep> {
        match self {
            Self::Sweep(from, _) => Some(Sweep::from(from)),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Search {
    pub sights: Sights,
    pub moves: Moves,
    starts: Starts,
    changes: Changes,
    kept: Vec<Kept>,
    earliest: HashMap<Sight, u32>,
    /// From one screen to another.
    ways_back: BTreeSet<(usize, usize)>,
    /// How much longer all other plays have been than the sweeps.
    sweep_credit: i64,
    /// Plays since the last that showed something new.
    pub fruitless: u32,
}

impl Search {
    /// Lets plays go on from the end of this input.
    pub(super) fn start_from(&mut self, lines: Vec<Line>, millis: u32) {
        let input = Input::new(lines, millis.max(FIRST_MILLIS));
        self.starts.add(input, None, None, News::Screen);
    }

    /// The next play.
    pub(super) fn propose(&mut self, random: &mut Rng) -> (Input, Origin) {
        let half = self
            .starts
            .all
            .iter()
            .position(|it| matches!(it.survey, Survey::Half(_)));
        let place = half.unwrap_or_else(|| self.starts.draw(random));
        let spots = self.starts.spots(place).unwrap_or_default();
        let start = &mut self.starts.all[place];
        let (from, mut lines) = (start.input.millis, start.input.lines.to_vec());
        // A change is first given the chance to pass, and a movie's sprites are known already.
        let is_due = matches!(start.survey, Survey::Wanted)
            && start.is_step()
            && (!matches!(start.news, News::Change(_)) || start.tries > 0)
            && self.moves.aims.is_empty()
            && self.sweep_credit >= SWEEP_MILLIS.into();
        if is_due || half.is_some() {
            if let Survey::Half(still) = std::mem::replace(&mut start.survey, Survey::Closed) {
                start.survey = Survey::Ending(still);
            }
            self.sweep_credit -= i64::from(from + SWEEP_MILLIS);
            lines.extend(Sweep::from(from).lines(half.is_some()));
            return (
                Input::new(lines, from + SWEEP_MILLIS),
                Origin::Sweep(from, place),
            );
        }
        start.tries += 1;
        // At least half of a play is new, and a start that is tried again and again is left further behind.
        let least = from.max(MIN_STRETCH_MILLIS * start.tries.min(10));
        let end = from + random.u32(least..=3 * least).min(MAX_STRETCH_MILLIS);
        lines.extend(self.moves.make(random, from..end, &spots));
        self.sweep_credit += i64::from(end);
        (Input::new(lines, end), Origin::Made(from, Some(place)))
    }

    /// Takes in a play. `input` ends where the play did.
    pub(super) fn learn(
        &mut self,
        (input, origin): (&Input, Origin),
        (pictures, lines): (Sketches, &[(u32, String)]),
        ended_early: bool,
    ) {
        let (from, parent) = match origin {
            Origin::Held => (0, None),
            Origin::Made(from, parent) => (from, parent),
            Origin::Sweep(from, parent) => (from, Some(parent)),
        };
        let seen = self.sights.of(&pictures, lines, input.millis);
        let screen_at = |millis: u32| {
            seen.iter().rev().find_map(|&(at, sight)| match sight {
                Sight::Screen(number) if at <= millis => Some(number),
                _ => None,
            })
        };
        let (screens, last_news) = self.note_sights(input, from, &seen);
        if ended_early {
            cause(input, from, input.millis).inspect(|command| self.moves.note_ending(command));
        }
        let is_held = matches!(origin, Origin::Held);
        let has_gained = !screens.is_empty() || last_news.is_some();
        self.fruitless = if has_gained { 0 } else { self.fruitless + 1 };
        if has_gained || is_held {
            self.kept.push(Kept {
                input: input.clone(),
                sights: seen
                    .iter()
                    .rev()
                    .map(|&(millis, sight)| (sight, millis))
                    .collect(),
                is_held,
            });
        }

        let clicks: Vec<_> = input
            .times_of(|it| matches!(it, Command::Click(..)))
            .collect();
        let (times, holds) = (pictures.screen_times(), pictures.holds.until(input.millis));
        let change = self.changes.learn(&holds, from, &times, &clicks).pop();
        self.starts.check(&self.changes);
        let mut found = Vec::from_iter(change.map(|(millis, looks)| (millis, News::Change(looks))));
        found.extend(
            likely_to_stay(input, from, screens)
                .into_iter()
                .map(|it| (it, News::Screen)),
        );
        found.extend(
            self.first_return(&seen, from)
                .map(|millis| (millis, News::Return)),
        );
        match pictures.sweep.zip(parent) {
            Some((mut sweep, parent)) => {
                sweep.reach(input.millis);
                self.starts.survey(parent, sweep, screen_at(input.millis));
            }
            None => found.extend(last_news.map(|millis| (millis, News::Minor))),
        }
        for (millis, news) in found {
            // Just before an end, it may be too late to turn away.
            if millis > FIRST_MILLIS && (!ended_early || millis + 2000 < input.millis) {
                self.starts
                    .add(input.until(millis), screen_at(millis), parent, news);
            }
        }
    }

    /// Gives the times of the screens that are new or came much sooner, and of the last new sight.
    fn note_sights(
        &mut self,
        input: &Input,
        from: u32,
        seen: &[(u32, Sight)],
    ) -> (Vec<u32>, Option<u32>) {
        let (mut screens, mut last_news, mut screen) = (Vec::new(), None, None);
        for &(millis, sight) in seen {
            let earliest = self.earliest.get(&sight).copied();
            self.earliest
                .insert(sight, millis.min(earliest.unwrap_or(millis)));
            if let Sight::Screen(number) = sight {
                let is_recent = |at: u32| at <= millis && millis - at <= EFFECT_MILLIS / 2;
                let menus = &mut self.starts.menus;
                if earliest.is_none()
                    && (menus.contains(&screen) || input.times_of(is_function_key).any(is_recent))
                {
                    menus.insert(Some(number));
                }
                screen = Some(number);
                // A short cut, such as skipping an introduction, makes all that follows cheaper.
                if earliest.is_none_or(|earliest| millis + MIN_STRETCH_MILLIS < earliest / 3 * 2) {
                    screens.push(millis);
                }
            }
            if earliest.is_none() {
                last_news = Some(millis);
                cause(input, from, millis).inspect(|command| self.moves.note_fruit(command));
            }
        }
        (screens, last_news)
    }

    /// When a play went from a screen back to an older one, by a way that none had taken.
    fn first_return(&mut self, seen: &[(u32, Sight)], from: u32) -> Option<u32> {
        let (mut last, mut found) = (None, None);
        for &(millis, sight) in seen {
            let Sight::Screen(number) = sight else {
                continue;
            };
            let is_outside_menus = [last, Some(number)]
                .iter()
                .all(|it| !self.starts.menus.contains(it));
            let way = last
                .replace(number)
                .filter(|&last| last > number)
                .map(|last| (last, number));
            if millis > from
                && is_outside_menus
                && found.is_none()
                && way.is_some_and(|way| self.ways_back.insert(way))
            {
                found = Some(millis);
            }
        }
        found
    }

    /// Few plays that together show all that the held ones do not, each cut after the last that it adds.
    pub(super) fn cover(&self) -> Vec<Input> {
        let mut wanted: BTreeSet<Sight> = self.earliest.keys().copied().collect();
        for held in self.kept.iter().filter(|it| it.is_held) {
            wanted.retain(|sight| !held.sights.contains_key(sight));
        }
        let mut cover = Vec::new();
        loop {
            let adds = |kept: &Kept| {
                let times = kept
                    .sights
                    .iter()
                    .filter(|(sight, _)| wanted.contains(sight));
                let times = times.map(|(_, &millis)| millis);
                (times.clone().count(), Reverse(times.max()))
            };
            let best = self.kept.iter().map(|kept| (adds(kept), kept));
            let Some(((_, Reverse(Some(end))), best)) = best.max_by_key(|(adds, _)| *adds) else {
                return cover;
            };
            wanted.retain(|sight| !best.sights.contains_key(sight));
            cover.push(best.input.until(end));
        }
    }
}

/// The event after `from` that is taken for the cause of what came at `millis`.
fn cause(input: &Input, from: u32, millis: u32) -> Option<&Command> {
    let last = input
        .lines
        .iter()
        .rfind(|line| line.when.millis() <= Some(millis))?;
    let at = last.when.millis()?;
    (at >= from && millis - at <= EFFECT_MILLIS).then_some(&last.command)
}

/// Of the times of some screens: the last, and the first two that followed input. One that came by
/// itself is likely to pass by itself.
fn likely_to_stay(input: &Input, mut since: u32, mut screens: Vec<u32>) -> Vec<u32> {
    let last = screens.pop();
    screens.retain(|&millis| {
        let before = std::mem::replace(&mut since, millis)..millis;
        input.times_of(|_| true).any(|at| before.contains(&at))
    });
    screens.into_iter().take(2).chain(last).collect()
}
