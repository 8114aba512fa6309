//! Holding a running case to its limits on time, log and disk.

use std::path::Path;
use std::time::{Duration, Instant};

use framelab_judge::outcome::Exit;
use framelab_model::{Ending, Outcome};
use rustix::process::Signal;

use crate::attempt::{Attempt, Task};
use crate::context::ShardContext;
use crate::driver::Layout;
use crate::driver::sdl::Capture;
use crate::error::WorkError;
use crate::isolation::{DiskUsage, Slot};
use crate::playthrough::{self, Progress};
use crate::supervisor::{self, LaunchSpec, Report, Watched};

impl ShardContext {
    /// Runs the launch spec within the case's limits. What ended the play does not depend on whether
    /// the lab happened to check in time: the last check comes after the engine's end.
    pub fn supervise(
        &self,
        task: &Task<'_>,
        launch: &LaunchSpec,
        (slot, layout): (&Slot, &Layout),
        written: &Path,
        capture: &mut Option<Capture<'_>>,
        mut progress: Option<&mut Progress>,
    ) -> Result<Watched, WorkError> {
        let limits = task.player.target.limits;
        let mut meter = DiskUsage::start(&layout.scratch);
        let mut inspect = |is_running| {
            if capture
                .as_mut()
                .is_some_and(|capture| capture.advance(is_running))
            {
                return Some(Ending::FrameLimit);
            }
            let is_full = self.scratch.is_full();
            if is_running && !is_full && !meter.is_due(limits.output_bytes / 4) {
                return None;
            }
            let used = meter.measure();
            if is_full {
                slot.written.set(used);
                if self.scratch.is_to_blame(used) {
                    return Some(Ending::OutputCap);
                }
            }
            let frames = || {
                task.player
                    .frames(layout, written, task.rules.frames.as_ref(), "")
                    .len()
            };
            let may_be_many = used / DiskUsage::MIN_BYTES > u64::from(limits.frames);
            (used > limits.output_bytes || (may_be_many && frames() > limits.frames as usize))
                .then_some(Ending::OutputCap)
        };
        let timeout = Duration::from_millis(task.player.timeout_ms());
        let marks = task
            .player
            .case
            .play
            .as_ref()
            .map_or(0, |it| playthrough::room_for_marks(it.millis));
        let mut watched = supervisor::watch(
            launch,
            timeout,
            limits.log_bytes.saturating_add(marks),
            &self.stop,
            || {
                let has_stalled = progress.as_mut().is_some_and(|it| it.look());
                inspect(true).or(has_stalled.then_some(Ending::Time))
            },
        )
        .map_err(WorkError::Supervision)?;
        if let Some(progress) = progress.filter(|_| watched.ended == Ending::Engine) {
            progress.look();
        }
        let exit = match watched.report {
            Some(Report::Ended { exit, .. }) => Some(exit),
            _ => None,
        };
        match (watched.ended, inspect(false)) {
            (Ending::Engine, _) if exit == Some(Exit::Signal(Signal::XFSZ.as_raw())) => {
                watched.ended = Ending::OutputCap
            }
            // A bad end that the lab saw is news, even just after the last frame.
            (Ending::Engine, Some(Ending::FrameLimit)) if exit != Some(Exit::Code(0)) => {}
            (Ending::Engine, Some(limit)) => watched.ended = limit,
            _ => {}
        }
        Ok(watched)
    }

    /// The result of a case that has filled the scratch disk, whose room is given back at once.
    pub fn blame_for_full_disk(
        &self,
        slot: &mut Slot,
        began: Instant,
    ) -> Result<Option<Attempt>, WorkError> {
        if !self.scratch.was_full_since(began) || !self.scratch.is_to_blame(slot.written.get()) {
            return Ok(None);
        }
        slot.empty()?;
        let mut attempt = Attempt::not_made(Outcome::TimedOut, "it filled the scratch disk".into());
        attempt.collected.output.ended = Ending::OutputCap;
        Ok(Some(attempt))
    }
}
