//! What a play costs in CPU time and memory, and how that changes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What one attempt's engine used, with all its children.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Cost {
    pub cpu_millis: u32,
    /// The resident size of the largest process, at its largest.
    pub peak_bytes: u64,
    /// That size at even steps of wall time; empty for a short play.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memory_mib: Vec<u16>,
    /// How long a fixed piece of work takes on the worker; 0 if that is not known.
    pub pace_micros: u32,
    /// Whether ScummVM was spared writing the frames that the baseline has.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub seeded: bool,
}

impl Cost {
    pub const MAX_SAMPLES: usize = 32;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CostKind {
    Cpu,
    Memory,
}

/// A rise in cost, in milliseconds or bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct CostChange {
    pub kind: CostKind,
    pub old: u64,
    pub new: u64,
    /// Whether `old` is from the baseline's build, run in turns with this one.
    pub in_turns: bool,
}

impl CostChange {
    pub const fn new(kind: CostKind, old: u64, new: u64, in_turns: bool) -> Self {
        Self {
            kind,
            old,
            new,
            in_turns,
        }
    }

    pub fn factor(&self) -> f64 {
        self.new as f64 / self.old.max(1) as f64
    }
}

/// The rise that is news: both so many times as much, and so much more.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct CostLimits {
    /// Whether cost is judged at all.
    pub judged: bool,
    pub cpu_factor: f64,
    pub cpu_millis: u64,
    pub memory_factor: f64,
    pub memory_bytes: u64,
}

impl Default for CostLimits {
    fn default() -> Self {
        Self {
            judged: true,
            cpu_factor: 2.0,
            cpu_millis: 500,
            memory_factor: 2.0,
            memory_bytes: 64 << 20,
        }
    }
}

impl CostLimits {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// A run in which nearly every case takes a little more CPU than in its baseline.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Slowdown {
    /// The median rise.
    pub percent: u32,
    pub slower: u64,
    pub cases: u64,
}

/// The cost of a case, or of a whole target, in one run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct CostPoint {
    pub run: u32,
    /// Its label, or the start of its commit.
    pub name: Option<String>,
    /// The sum over the cases.
    pub cpu_millis: u64,
    /// That of the largest.
    pub peak_bytes: u64,
    pub cases: u64,
}
