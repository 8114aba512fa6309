//! The engine's memory over a play.

use std::time::{Duration, Instant};

use framelab_model::Cost;

use super::processes;

const FIRST_STEP: Duration = Duration::from_millis(500);

/// Samples at even steps, which double whenever there are too many.
pub(super) struct MemorySamples {
    step: Duration,
    began: Instant,
    pub mib: Vec<u16>,
}

impl MemorySamples {
    pub fn start() -> Self {
        Self {
            step: FIRST_STEP,
            began: Instant::now(),
            mib: Vec::new(),
        }
    }

    /// Never zero.
    pub fn until_next(&self) -> Duration {
        let due = self.step * (self.mib.len() as u32 + 1);
        due.saturating_sub(self.began.elapsed())
            .max(Duration::from_millis(1))
    }

    pub fn take(&mut self) {
        self.mib.extend(
            processes::largest_resident_bytes()
                .map(|bytes| u16::try_from(bytes >> 20).unwrap_or(u16::MAX)),
        );
        if self.mib.len() == Cost::MAX_SAMPLES {
            self.mib = self.mib.iter().skip(1).step_by(2).copied().collect();
            self.step *= 2;
        }
    }
}
