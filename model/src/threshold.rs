//! How much a frame may differ and still be the same.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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
}

impl Default for Threshold {
    fn default() -> Self {
        Self {
            tolerance: 2,
            allowance: Allowance::Pixels(0),
            masks: Vec::new(),
        }
    }
}
