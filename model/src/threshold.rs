//! How much a frame may differ and still be the same.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{TimeMask, TrackKind};

/// A rectangle of pixels, from the top left. It may reach outside a picture.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    /// The first column past it.
    pub const fn right(&self) -> u32 {
        self.x.saturating_add(self.width)
    }

    /// The first row below it.
    pub const fn bottom(&self) -> u32 {
        self.y.saturating_add(self.height)
    }

    pub const fn contains(&self, other: &Self) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && self.right() >= other.right()
            && self.bottom() >= other.bottom()
    }
}

/// How many pixels may differ.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Allowance {
    Pixels(u64),
    /// Of the whole picture, masks included.
    Percent(f64),
}

/// A frame is changed when its size differs, or when more pixels than the allowance, outside
/// the masks, differ in a channel by more than the tolerance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Threshold {
    pub tolerance: u8,
    pub allowance: Allowance,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub masks: Vec<Rect>,
    /// For a playthrough.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub time_masks: Vec<TimeMask>,
}

impl Threshold {
    /// The threshold for a picture that is shown throughout a time; none if it is wholly masked.
    pub fn during(&self, millis: Range<u32>) -> Option<Cow<'_, Self>> {
        let mut threshold = Cow::Borrowed(self);
        for mask in &self.time_masks {
            let covers = (mask.from..mask.to).contains(&millis.start) && millis.end <= mask.to;
            if covers && mask.only != Some(TrackKind::Sound) {
                threshold.to_mut().masks.push(mask.rect?);
            }
        }
        Some(threshold)
    }

    /// Whether any of the sound of a time is masked.
    pub fn hides_sound(&self, millis: Range<u32>) -> bool {
        self.time_masks.iter().any(|mask| {
            let is_of_sound = mask.rect.is_none() && mask.only != Some(TrackKind::Picture);
            is_of_sound && mask.from < millis.end && millis.start < mask.to
        })
    }
}

impl Default for Threshold {
    fn default() -> Self {
        Self {
            tolerance: 2,
            allowance: Allowance::Pixels(0),
            masks: Vec::new(),
            time_masks: Vec::new(),
        }
    }
}
