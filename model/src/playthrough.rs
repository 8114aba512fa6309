//! Playthroughs: plays on the lab's clock, with input and sound.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Attachment, Digest, Rect, Trace};

/// How a case is played on the lab's clock.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Playthrough {
    /// On the lab's clock.
    pub millis: u32,
    /// The seed of the input that is made up, after any script's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub monkey: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Attachment>,
    /// Whether the target chose its own debug flags, so that ScummVM gets them all.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_flags: bool,
    /// The [version](Self::VERSION) that a worker must have.
    pub version: u32,
}

impl Playthrough {
    /// It goes up whenever the preload library, the monkey or the measuring of sound may give
    /// another recording for the same engine.
    pub const VERSION: u32 = 1;

    /// With no input.
    pub const fn lasting(millis: u32) -> Self {
        Self {
            millis,
            monkey: None,
            input: None,
            keeps_flags: false,
            version: Self::VERSION,
        }
    }
}

/// A time in which a playthrough's pictures, or a part of them, and its sound are not compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct TimeMask {
    /// In milliseconds.
    pub from: u32,
    pub to: u32,
    /// A part of the pictures. It then hides no sound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rect: Option<Rect>,
    /// The picture track or the sound track alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only: Option<TrackKind>,
}

impl TimeMask {
    pub const fn new(millis: Range<u32>) -> Self {
        Self {
            from: millis.start,
            to: millis.end,
            rect: None,
            only: None,
        }
    }
}

/// When a picture was presented. Its text, such as `1:36.736` or `1:36.736 (2)`, names the frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Moment {
    pub millis: u32,
    /// How many pictures came before it in the same millisecond.
    pub turn: u32,
}

impl Moment {
    pub const fn at(millis: u32) -> Self {
        Self { millis, turn: 0 }
    }

    pub fn of_name(name: &str) -> Option<Self> {
        let (time, place) = name
            .strip_suffix(')')
            .map_or(Some((name, "1")), |it| it.split_once(" ("))?;
        let (minutes, rest) = time.split_once(':')?;
        let (seconds, millis) = rest.split_once('.')?;
        let number = |text: &str| text.parse::<u32>().ok().map(u64::from);
        Some(Self {
            millis: (number(minutes)? * 60_000 + number(seconds)? * 1000 + number(millis)?)
                .try_into()
                .ok()?,
            turn: place.parse::<u32>().ok()?.checked_sub(1)?,
        })
    }

    /// For a sentence: `0:05`, or `1:36.7`.
    pub fn roughly(millis: u32) -> String {
        let text = Self::at(millis).to_string();
        let tenths = &text[..text.len() - 2];
        tenths.strip_suffix(".0").unwrap_or(tenths).to_owned()
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let millis = self.millis;
        write!(
            f,
            "{}:{:02}.{:03}",
            millis / 60_000,
            millis / 1000 % 60,
            millis % 1000
        )?;
        match self.turn {
            0 => Ok(()),
            turn => write!(f, " ({})", u64::from(turn) + 1),
        }
    }
}

/// What a playthrough records beside its pictures, lines and state.
///
/// An [`Output`](crate::Output) carries these as its last traces. Their names start with `/`, as
/// no name of an engine's file does.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Timeline<'a> {
    /// How far the clock got.
    pub millis: u32,
    /// Lines of `LINE MILLIS`: from that line on, the log was printed at that time.
    pub log_times: Digest,
    /// The input that was given, as a script.
    pub input: Option<Digest>,
    pub sound: Option<&'a Trace>,
}

impl<'a> Timeline<'a> {
    /// The name of the trace of `log_times` goes on with `millis`.
    pub const CLOCK: &'static str = "/clock/";
    pub const INPUT: &'static str = "/input";
    pub const SOUND: &'static str = "/sound";

    /// The pairs of line and time in the text of `log_times`.
    pub fn read_log_times(text: &str) -> impl Iterator<Item = (u32, u32)> {
        text.lines().filter_map(|pair| {
            let (line, millis) = pair.split_once(' ')?;
            line.parse().ok().zip(millis.parse().ok())
        })
    }

    /// Parts an output's traces into the engine's and the lab's.
    pub(crate) fn split(traces: &'a [Trace]) -> (&'a [Trace], Option<Self>) {
        let own = traces
            .iter()
            .rev()
            .take_while(|it| it.name.starts_with('/'));
        let (state, own) = traces.split_at(traces.len() - own.count());
        let named = |name| own.iter().find(|trace| trace.name == name);
        let timeline = own.iter().find_map(|clock| {
            Some(Self {
                millis: clock.name.strip_prefix(Self::CLOCK)?.parse().ok()?,
                log_times: clock.kept,
                input: named(Self::INPUT).map(|trace| trace.kept),
                sound: named(Self::SOUND),
            })
        });
        (if timeline.is_some() { state } else { traces }, timeline)
    }
}

/// Where a playthrough can differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TrackKind {
    Picture,
    /// The same pictures at other moments, or an end at another.
    Timing,
    Sound,
    Log,
    State,
}

/// A playthrough, as a report shows it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct PlayReport {
    /// How far the lab's clock got.
    pub millis: u32,
    /// After folding repeats.
    pub pictures: u64,
    /// Whether the engine ended by itself before its time was up.
    pub quit: bool,
    pub first_difference: Option<FirstDifference>,
}

/// Where a playthrough first leaves its baseline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct FirstDifference {
    pub track: TrackKind,
    pub millis: u32,
    /// The last lines of input before it, the latest last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub input: Vec<String>,
}

impl FirstDifference {
    pub const fn new(track: TrackKind, millis: u32, input: Vec<String>) -> Self {
        Self {
            track,
            millis,
            input,
        }
    }
}
