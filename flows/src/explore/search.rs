//! One case's search: where to go on from, and what each play has added.
//!
//! An engine cannot be saved and resumed, so going on from a moment means playing its input again.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use framelab_input::{FIRST_MILLIS, Line};

use super::attempt::Input;
use super::moves::Moves;
use super::sights::{Sight, Sights, Sketches};

/// No play goes on from later than this.
const MAX_START_MILLIS: u32 = 20 * 60_000;
const MIN_STRETCH_MILLIS: u32 = 10_000;
const MAX_STRETCH_MILLIS: u32 = 5 * 60_000;
/// An event is taken for the cause of what comes so soon after it.
const EFFECT_MILLIS: u32 = 6000;
/// How much likelier a play goes on from a new screen than from a new view or line.
const SCREEN_WORTH: f64 = 6.0;

/// A moment of an earlier play.
struct Start {
    input: Input,
    screen: Option<usize>,
    worth: f64,
    tries: u32,
}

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
}

#[derive(Default)]
pub(super) struct Search {
    pub sights: Sights,
    pub moves: Moves,
    starts: Vec<Start>,
    kept: Vec<Kept>,
    earliest: HashMap<Sight, u32>,
    /// For how long each screen has been played with.
    stays: HashMap<Option<usize>, u64>,
    /// Plays since the last that showed something new.
    pub fruitless: u32,
}

impl Search {
    /// Lets plays go on from the end of this input.
    pub(super) fn start_from(&mut self, lines: Vec<Line>, millis: u32) {
        let input = Input::new(lines, millis.max(FIRST_MILLIS));
        self.add_start(input, None, SCREEN_WORTH);
    }

    fn add_start(&mut self, input: Input, screen: Option<usize>, worth: f64) {
        if input.millis <= MAX_START_MILLIS || self.starts.is_empty() {
            self.starts.push(Start {
                input,
                screen,
                worth,
                tries: 0,
            });
        }
    }

    /// The next play. It favours starts that are fresh, quick to reach, and on little-known screens.
    pub(super) fn propose(&mut self, random: &mut Rng) -> (Input, Origin) {
        let weight = |start: &Start| {
            let minutes = |millis: u64| 1.0 + millis as f64 / 60_000.0;
            let stay = self.stays.get(&start.screen).copied().unwrap_or(0);
            start.worth
                / f64::from(1 + start.tries)
                / minutes(start.input.millis.into()).powi(2)
                / minutes(stay).sqrt()
        };
        let mut left = random.f64() * self.starts.iter().map(weight).sum::<f64>();
        let is_drawn = |start| {
            left -= weight(start);
            left <= 0.0
        };
        let place = self.starts.iter().position(is_drawn).unwrap_or(0);
        let start = &mut self.starts[place];
        start.tries += 1;
        // At least half of a play is new, and a start that is tried again and again is left further behind.
        let from = start.input.millis;
        let least = from.max(MIN_STRETCH_MILLIS * start.tries.min(30));
        let end = from + random.u32(least..=3 * least).min(MAX_STRETCH_MILLIS);
        let mut lines = start.input.lines.to_vec();
        lines.extend(self.moves.make(random, from..end));
        (Input::new(lines, end), Origin::Made(from, Some(place)))
    }

    /// Takes in a play. `input` ends where the play did.
    pub(super) fn learn(
        &mut self,
        (input, origin): (&Input, Origin),
        (pictures, lines): (&Sketches, &[(u32, String)]),
        ended_early: bool,
    ) {
        let seen = self.sights.of(pictures, lines, input.millis);
        let (from, parent) = match origin {
            Origin::Held => (0, None),
            Origin::Made(from, parent) => (from, parent),
        };
        let cause = |millis: u32| {
            let last = input
                .lines
                .iter()
                .rfind(|line| line.when.millis() <= Some(millis))?;
            let at = last
                .when
                .millis()
                .filter(|&at| at >= from && millis - at <= EFFECT_MILLIS);
            at.map(|_| &last.command)
        };
        let (mut firsts, mut screen, mut since) = (HashMap::new(), None, from);
        let (mut last_screen, mut last_news) = (None, None);
        for &(millis, sight) in &seen {
            firsts.entry(sight).or_insert(millis);
            let earliest = self.earliest.get(&sight).copied();
            self.earliest
                .insert(sight, millis.min(earliest.unwrap_or(millis)));
            if let Sight::Screen(number) = sight {
                *self.stays.entry(screen).or_default() += u64::from(millis.saturating_sub(since));
                (screen, since) = (Some(number), since.max(millis));
                // A short cut, such as skipping an introduction, makes all that follows cheaper.
                if earliest.is_none_or(|earliest| millis + MIN_STRETCH_MILLIS < earliest / 3 * 2) {
                    last_screen = Some((millis, screen));
                }
            }
            if earliest.is_none() {
                last_news = Some((millis, screen));
                cause(millis).inspect(|command| self.moves.note_fruit(command));
            }
        }
        *self.stays.entry(screen).or_default() += u64::from(input.millis.saturating_sub(since));
        if ended_early {
            cause(input.millis).inspect(|command| self.moves.note_ending(command));
        }
        let is_held = matches!(origin, Origin::Held);
        let has_gained = last_screen.or(last_news).is_some();
        self.fruitless = if has_gained { 0 } else { self.fruitless + 1 };
        if let Some(parent) = parent.filter(|_| last_screen.is_some()) {
            self.starts[parent].tries /= 2;
        }
        for (found, worth) in [(last_screen, SCREEN_WORTH), (last_news, 1.0)] {
            // Just before an end, it may be too late to turn away.
            let is_alive = |&(millis, _): &(u32, _)| !ended_early || millis + 2000 < input.millis;
            if let Some((millis, screen)) = found.filter(is_alive).filter(|it| it.0 > FIRST_MILLIS)
            {
                self.add_start(input.until(millis), screen, worth);
            }
        }
        if has_gained || is_held {
            self.kept.push(Kept {
                input: input.clone(),
                sights: firsts,
                is_held,
            });
        }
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
