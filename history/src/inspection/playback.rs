//! Two playthroughs on one time line, as a player needs them.

use std::collections::HashMap;
use std::ops::Range;

use framelab_input::{Command, Place, Script};
use framelab_judge::moments;
use framelab_model::{
    Comparison, Digest, FrameChange, Moment, Output, Threshold, Timeline, TrackKind,
};
use framelab_sound::Track;
use serde::Serialize;
use utoipa::ToSchema;

use super::Inspection;
use crate::{Error, Result};

/// Of each side's log, and of the input.
const MAX_EVENTS: usize = 20_000;
const MAX_EVENT_CHARS: usize = 300;

/// An old and a new play. All times are milliseconds on the lab's clock.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Playback {
    /// Each once. The sides name them by their places here.
    pub pictures: Vec<Digest>,
    pub old: Option<Side>,
    pub new: Side,
    /// In order of their starts.
    pub differences: Vec<Difference>,
    /// The pairs that were measured.
    pub changes: Vec<FrameChange>,
    /// The first lasting difference.
    pub opens_at: Option<u32>,
    /// That of the new play.
    pub input: Vec<Event>,
    /// What is missing from the rest, and why.
    pub problems: Vec<String>,
}

/// One play.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
#[schema(as = PlaybackSide)]
#[non_exhaustive]
pub struct Side {
    pub millis: u32,
    /// When each picture came, and which it was.
    pub times: Vec<u32>,
    pub shown: Vec<usize>,
    /// For every 100 ms, in decibels above silence. Full scale is 90.
    pub loudness: Vec<u8>,
    /// Whether the lab has sound to listen to.
    pub has_sound: bool,
    pub log: Vec<Event>,
}

/// A time in which a track differs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = PlaybackDifference)]
#[non_exhaustive]
pub struct Difference {
    pub track: TrackKind,
    pub from: u32,
    pub to: u32,
}

/// A line of a log or of input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = PlaybackEvent)]
#[non_exhaustive]
pub struct Event {
    pub millis: u32,
    pub text: String,
    /// The pixel of a click.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<[i32; 2]>,
}

impl Event {
    fn new(millis: u32, text: &str) -> Self {
        Self {
            millis,
            text: text.chars().take(MAX_EVENT_CHARS).collect(),
            place: None,
        }
    }
}

impl Inspection<'_> {
    /// Without a comparison, as between two attempts, all that is not equal differs.
    pub fn playback(
        &self,
        old: Option<&Output>,
        new: &Output,
        comparison: Option<&Comparison>,
        threshold: &Threshold,
    ) -> Result<Playback> {
        let old = old.filter(|it| it.recording().timeline.is_some());
        let timeline = new
            .recording()
            .timeline
            .ok_or_else(|| Error::NotFound("the case is no playthrough".into()))?;
        let mut reader = Reader {
            inspection: self,
            playback: Playback::default(),
            places: HashMap::new(),
        };
        let (old_side, old_track) = old.map(|it| reader.side(it)).transpose()?.unzip();
        let (new_side, new_track) = reader.side(new)?;
        let script = Script::parse(reader.text(timeline.input).as_bytes()).unwrap_or_default();
        let mut playback = reader.playback;
        playback.input = input(&script);

        if let Some((old, side)) = old.zip(old_side.as_ref()) {
            let mut add = |track, time: Range<u32>| {
                playback.differences.push(Difference {
                    track,
                    from: time.start,
                    to: time.end,
                })
            };
            let pictures = comparison.map_or_else(
                || moments::unequal_times(old, new),
                |it| moments::changed_times(old, new, it),
            );
            pictures
                .into_iter()
                .for_each(|time| add(TrackKind::Picture, time));
            let sound =
                framelab_sound::compare(&old_track.unwrap_or_default(), &new_track, |time| {
                    threshold.hides_sound(time)
                });
            sound
                .into_iter()
                .for_each(|span| add(TrackKind::Sound, span.millis));
            if side.millis != new_side.millis {
                add(
                    TrackKind::Timing,
                    side.millis.min(new_side.millis)..side.millis.max(new_side.millis),
                );
            }
            let first = comparison.and_then(|it| it.play.as_ref()?.first_difference.as_ref());
            if let Some(first) =
                first.filter(|it| matches!(it.track, TrackKind::Log | TrackKind::State))
            {
                add(first.track, first.millis..first.millis);
            }
            playback.differences.sort_by_key(|it| it.from);
            playback.opens_at = match comparison {
                Some(comparison) => moments::first_lasting(old, new, comparison),
                None => playback.differences.first().map(|it| it.from),
            };
        }
        playback.changes = comparison
            .map(|it| it.frame_changes.clone())
            .unwrap_or_default();
        (playback.old, playback.new) = (old_side, new_side);
        Ok(playback)
    }
}

struct Reader<'a> {
    inspection: &'a Inspection<'a>,
    playback: Playback,
    places: HashMap<Digest, usize>,
}

impl Reader<'_> {
    fn text(&mut self, digest: Option<Digest>) -> String {
        let read = digest
            .map(|it| self.inspection.lab.blobs().text(it))
            .transpose();
        read.map_err(|error| self.playback.problems.push(error.to_string()))
            .unwrap_or_default()
            .unwrap_or_default()
    }

    fn side(&mut self, output: &Output) -> Result<(Side, Track)> {
        let Some(timeline) = output.recording().timeline else {
            return Ok(Default::default());
        };
        let track = Track::parse(&self.text(timeline.sound.map(|it| it.kept))).unwrap_or_default();
        let mut side = Side {
            millis: timeline.millis,
            loudness: track.loudness(),
            has_sound: self.inspection.sound(output)?.is_some(),
            ..Side::default()
        };
        for frame in &output.frames {
            let pictures = &mut self.playback.pictures;
            side.times
                .push(Moment::of_name(&frame.name).map_or(0, |it| it.millis));
            side.shown
                .push(*self.places.entry(frame.kept).or_insert_with(|| {
                    pictures.push(frame.kept);
                    pictures.len() - 1
                }));
        }
        let (log, times) = (self.text(output.log), self.text(Some(timeline.log_times)));
        let (mut times, mut millis) = (Timeline::read_log_times(&times).peekable(), 0);
        for (line, number) in log.lines().zip(1..) {
            if side.log.len() == MAX_EVENTS {
                self.playback.problems.push(format!(
                    "only the first {MAX_EVENTS} lines of a log are shown"
                ));
                break;
            }
            while let Some((_, at)) = times.next_if(|&(from, _)| from <= number) {
                millis = at;
            }
            side.log.push(Event::new(millis, line));
        }
        Ok((side, track))
    }
}

fn input(script: &Script) -> Vec<Event> {
    let event = |line: &framelab_input::Line| {
        let place = match line.command {
            Command::Click(_, Place::Pixels(x, y)) | Command::Drag(Place::Pixels(x, y), _) => {
                Some([x, y])
            }
            _ => None,
        };
        Some(Event {
            place,
            ..Event::new(line.when.millis()?, &line.command.to_string())
        })
    };
    let lines = script
        .lines
        .iter()
        .filter(|line| line.command != Command::Wait);
    let mut events: Vec<_> = lines.filter_map(event).take(MAX_EVENTS).collect();
    events.sort_by_key(|it| it.millis);
    events
}
