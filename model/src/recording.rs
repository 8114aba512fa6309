//! What an attempt recorded: its tracks, and how far it got.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Digest, Ending, Frame, Outcome, Output, PlayReport, Timeline, Trace};

/// How a recording ends, which decides what its missing evidence means.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Extent {
    /// The engine ended by itself, with any exit code.
    Finished,
    /// The lab stopped it where that was planned.
    Stopped,
    /// It crashed.
    Died,
    /// It hit the wall clock or a cap, so its length says how fast the machine was.
    Cut,
}

/// The tracks of an [`Output`], which are what a verdict compares.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Recording<'a> {
    pub extent: Extent,
    pub pictures: &'a [Frame],
    /// The replayed lines of the log.
    pub lines: Option<Digest>,
    pub state: &'a [Trace],
    /// Only a playthrough has one, and its pictures are named by their [moments](crate::Moment).
    pub timeline: Option<Timeline<'a>>,
}

impl Output {
    pub fn extent(&self) -> Extent {
        match self.ended {
            Ending::Engine if self.outcome == Outcome::Crashed => Extent::Died,
            Ending::Engine | Ending::NotStarted => Extent::Finished,
            Ending::FrameLimit => Extent::Stopped,
            Ending::Time | Ending::LogCap | Ending::OutputCap => Extent::Cut,
        }
    }

    pub fn recording(&self) -> Recording<'_> {
        let (state, timeline) = Timeline::split(&self.traces);
        Recording {
            extent: self.extent(),
            pictures: &self.frames,
            lines: self.replay,
            state,
            timeline,
        }
    }

    /// For a playthrough, what a report says of it before it is compared.
    pub fn play_report(&self) -> Option<PlayReport> {
        self.recording().timeline.map(|timeline| PlayReport {
            millis: timeline.millis,
            pictures: self.frames.len() as u64,
            quit: self.extent() == Extent::Finished,
            first_difference: None,
        })
    }
}
