//! Time as a movie sees it. Nothing sleeps, and nothing reads the machine's clock.

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

/// A clock that frames, stage updates and loops move forward.
#[derive(Debug, Clone)]
pub struct Clock {
    start: DateTime,
    micros: u64,
}

impl Default for Clock {
    fn default() -> Self {
        Self::starting_at(date(2000, 1, 1).at(0, 0, 0, 0))
    }
}

impl Clock {
    /// Loops take time too, so that one that waits for the timer ends. Other work takes none, so that
    /// no change to the step budget changes what a movie logs.
    const ROUNDS_PER_TICK: u64 = 100;

    pub fn starting_at(start: DateTime) -> Self {
        Self { start, micros: 0 }
    }

    pub(super) fn pass_frame(&mut self, frames_per_second: u8) {
        self.micros += 1_000_000u64.div_ceil(frames_per_second.max(1).into());
    }

    pub(super) fn pass_ticks(&mut self, ticks: u32) {
        self.pass_micros((u64::from(ticks) * 1_000_000).div_ceil(60));
    }

    pub(super) fn pass_micros(&mut self, micros: u64) {
        self.micros = self.micros.saturating_add(micros).min(u64::MAX / 128);
    }

    /// Sixtieths of a second since the start.
    pub(super) fn ticks(&self, rounds: u64) -> i32 {
        (self.micros * 60 / 1_000_000 + rounds / Self::ROUNDS_PER_TICK)
            .try_into()
            .unwrap_or(i32::MAX)
    }

    pub(super) fn millis(&self, rounds: u64) -> u32 {
        let millis = self.micros / 1000 + rounds / Self::ROUNDS_PER_TICK * 1000 / 60;
        millis.try_into().unwrap_or(u32::MAX)
    }

    /// `the long date` and its like, in the forms of a United States system.
    pub(super) fn formatted(&self, property: &str, rounds: u64) -> Option<String> {
        let format = match property {
            "date" | "short date" => "%-m/%-d/%y",
            "abbr date" => "%a, %b %-d, %Y",
            "long date" => "%A, %B %-d, %Y",
            "time" | "short time" | "abbr time" => "%-I:%M %p",
            "long time" => "%-I:%M:%S %p",
            _ => return None,
        };
        let now = self
            .start
            .saturating_add(SignedDuration::from_secs((self.ticks(rounds) / 60).into()));
        Some(now.strftime(format).to_string())
    }
}
