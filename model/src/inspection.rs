//! What is stored beside an output to look at, and is never judged: its sound, and the engine's state.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{CaseKey, Digest, Moment, RunId};

/// A Director engine, seen from inside.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct EngineState {
    /// The frame or moment that it was taken for. Without one it holds until the next state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// On the lab's clock.
    pub millis: u32,
    /// The number of the picture that the engine was making, from 1; 0 if that is not known.
    pub picture: u32,
    /// Why the rest is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// The name of the stage's movie.
    pub movie: String,
    /// The playhead, from 1.
    pub frame: u32,
    /// By channel.
    pub sprites: Vec<SpriteState>,
    /// Each as the engine prints it.
    pub globals: BTreeMap<String, String>,
    /// The handlers that are running, the innermost first.
    pub stack: Vec<String>,
}

/// A channel that holds a member.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct SpriteState {
    pub channel: u16,
    /// The member's cast, from 1.
    pub library: u16,
    pub member: u16,
    pub ink: u8,
    /// Its box on the stage.
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
    pub visible: bool,
    pub puppet: bool,
    /// Its colours, as the engine numbers them.
    pub fore: u32,
    pub back: u32,
}

impl EngineState {
    /// The most that one output's states may take, as JSON.
    pub const MAX_BYTES: usize = 16 << 20;

    /// One that could not be taken.
    pub fn missing(at: &str, problem: impl Into<String>) -> Self {
        Self {
            at: Some(at.to_owned()),
            problem: Some(problem.into()),
            ..Self::default()
        }
    }

    /// The one that holds for a frame's number, or for a moment.
    pub fn find<'a>(states: &'a [Self], at: &str) -> Option<&'a Self> {
        let (moment, number) = (Moment::of_name(at), at.parse::<u32>().ok());
        let has_begun = |state: &&Self| match moment {
            Some(moment) => state.millis <= moment.millis,
            None => Some(state.picture) <= number,
        };
        let taken = states.iter().rfind(|state| state.at.as_deref() == Some(at));
        taken.or_else(|| {
            states
                .iter()
                .filter(|state| state.at.is_none())
                .rfind(has_begun)
        })
    }
}

/// What the lab would like to have of an attempt that it has just judged.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct WantedAttachments {
    /// A copy of its sound, to listen to.
    pub sound: bool,
    /// Every state of the built-in engine.
    pub all_states: bool,
    /// The frame or moment of a change at which to look inside both builds.
    pub at: Option<String>,
    /// What the old and the new play showed then.
    pub pictures: Vec<Option<Digest>>,
}

/// Files that have been uploaded for an attempt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Attachments {
    pub run: RunId,
    pub key: CaseKey,
    pub attempt: u32,
    /// A WAV file.
    #[serde(default)]
    pub sound: Option<Digest>,
    /// A JSON list of [`EngineState`].
    #[serde(default)]
    pub states: Option<Digest>,
    /// The same, of its baseline's build.
    #[serde(default)]
    pub old_states: Option<Digest>,
}

impl Attachments {
    /// With none yet.
    pub const fn of(run: RunId, key: CaseKey, attempt: u32) -> Self {
        Self {
            run,
            key,
            attempt,
            sound: None,
            states: None,
            old_states: None,
        }
    }
}
