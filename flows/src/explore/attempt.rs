//! Playing one input on one case.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use framelab_input::{Command, Line, Script, When};
use framelab_model::{Case, Target};
use framelab_worker::{Trial, TrialSlot, Trials, Tried, lasting};

use super::lock;
use super::sights::Sketches;
use super::spots::Sweep;
use crate::{Result, Shortfall};

/// A hang is suspected after this, and then given the usual time once.
const QUICK_STALL: Duration = Duration::from_secs(3);

/// Lines in order of time, and how long they are played for.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Input {
    pub lines: Arc<[Line]>,
    pub millis: u32,
}

impl Input {
    pub(super) fn new(mut lines: Vec<Line>, millis: u32) -> Self {
        lines.retain(|line| line.command != Command::Wait && line.when.millis() <= Some(millis));
        lines.sort_by_key(|line| line.when);
        Self {
            lines: lines.into(),
            millis,
        }
    }

    /// Cut short, or played for longer.
    pub(super) fn until(&self, millis: u32) -> Self {
        Self::new(self.lines.to_vec(), millis)
    }

    /// When it gives the commands of a kind.
    pub(super) fn times_of(&self, is_wanted: fn(&Command) -> bool) -> impl Iterator<Item = u32> {
        self.lines
            .iter()
            .filter(move |it| is_wanted(&it.command))
            .filter_map(|it| it.when.millis())
    }

    /// With a last line that keeps its length.
    pub(super) fn script(&self) -> Script {
        let mut script = Script::default();
        script.lines = self.lines.to_vec();
        if script.lines.last().map(|line| line.when) != Some(When::Millis(self.millis)) {
            script.lines.push(Line::at(self.millis, Command::Wait));
        }
        script
    }
}

/// A case on a build, for one thread.
pub(super) struct Player<'a> {
    pub trials: &'a Trials,
    pub slot: &'a mut TrialSlot,
    pub target: &'a Target,
    pub case: &'a Case,
    /// Whether the outputs list every picture.
    pub is_compared: bool,
    /// Whether a hang gets all the time that it would in a run.
    pub is_patient: bool,
    /// What the input does, if it is a sweep.
    pub sweep: Option<Sweep>,
}

impl Player<'_> {
    pub(super) fn play(&mut self, input: &Input) -> Result<(Tried, Sketches)> {
        let (script, sketches) = (
            input.script(),
            Mutex::new(Sketches::new(self.sweep.clone())),
        );
        let see = |millis, picture: &_| lock(&sketches).add(millis, picture);
        let mut trial = Trial::new(&script);
        (trial.see, trial.is_compared) = (&see, self.is_compared);
        if !self.is_patient {
            trial.stall = QUICK_STALL;
        }
        let case = lasting(self.target, self.case, input.millis);
        let tried = self.trials.play(self.slot, (self.target, &case), trial)?;
        let sketches = sketches
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        Ok((tried.ok_or(Shortfall::Stopped)?, sketches))
    }
}

/// How far a play's clock got.
pub(super) fn end_of(tried: &Tried) -> u32 {
    tried.output.play_report().map_or(0, |play| play.millis)
}
