//! What people look at beside a verdict: a play as it went, its sound, and the engine's state.

mod attachments;
mod clip;
mod playback;

pub(crate) use attachments::words;
pub use playback::{Difference, Event, Playback, Side};

use crate::Lab;

/// The part of a lab that is only looked at.
#[derive(Clone, Copy)]
pub struct Inspection<'a> {
    lab: &'a Lab,
}

impl Lab {
    pub const fn inspection(&self) -> Inspection<'_> {
        Inspection { lab: self }
    }
}
