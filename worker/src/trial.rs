//! Playthroughs that are only looked at: no baseline comes in, and no result goes out.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use framelab_frames::Picture;
use framelab_input::Script;
use framelab_model::{
    Assignment, Backtrace, Blob, Build, Case, CaseKey, CaseResult, EngineState, LabLink, LinkError,
    Output, Playthrough, Receipt, Reply, RunId, Shard, Target,
};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::attempt::Task;
use crate::context::ShardContext;
use crate::driver::Player;
use crate::isolation::{Games, Slot};
use crate::playthrough::{STALL_TIMEOUT, dated_lines};
use crate::rules::Rules;
use crate::{Options, Places, Question, WorkError};

/// How to play a case once.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Trial<'a> {
    /// In place of the case's own, and of its monkey.
    pub script: &'a Script,
    /// Whether the output lists every picture and the sound, to be compared with another.
    pub is_compared: bool,
    /// A clock that stands for so long is a hang.
    pub stall: Duration,
    /// Gets each picture with its time, on another thread.
    pub see: &'a (dyn Fn(u32, &Picture) + Sync),
}

impl<'a> Trial<'a> {
    /// With the usual time for a hang, and nobody looking.
    pub fn new(script: &'a Script) -> Self {
        Self {
            script,
            is_compared: false,
            stall: STALL_TIMEOUT,
            see: &|_, _| {},
        }
    }
}

/// What a trial gave. The lab holds none of the output's blobs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Tried {
    pub output: Output,
    /// The masked log, each line with the time by which it was printed.
    pub lines: Vec<(u32, String)>,
    pub backtrace: Option<Backtrace>,
    /// The engine's.
    pub cpu: Duration,
}

/// Plays trials on one build, from any number of threads.
pub struct Trials {
    games: Games,
    context: ShardContext,
    rules: Vec<(String, Rules)>,
}

/// The scratch folder of one thread's trials.
pub struct TrialSlot(Slot);

impl Trials {
    /// It must be called within a runtime, and the trials played outside one. The program must have
    /// called [`become_supervisor_if_asked`](crate::become_supervisor_if_asked).
    pub fn new(
        build: &Build,
        targets: &[Target],
        places: &Places,
        options: &Options,
        stop: CancellationToken,
    ) -> Result<Self, WorkError> {
        let link = (Arc::new(NoLab) as _, Handle::current());
        let (context, games) = ShardContext::new(link, build, places, options, stop)?;
        let rules = targets.iter().map(|target| {
            let rules = Rules::of(target, build.kind);
            let rules = rules.map_err(|error| WorkError::BadShard(error.to_string()))?;
            Ok((target.id.clone(), rules))
        });
        Ok(Self {
            games,
            context,
            rules: rules.collect::<Result<_, WorkError>>()?,
        })
    }

    /// Each thread needs one with a number of its own.
    pub fn slot(&self, number: usize) -> TrialSlot {
        TrialSlot(self.context.slot(number))
    }

    fn with_task<T>(
        &self,
        (target, case): (&Target, &Case),
        work: impl FnOnce(Task<'_>) -> Result<T, WorkError>,
    ) -> Result<T, WorkError> {
        let key = CaseKey::new(&target.id, &case.name);
        let rules = self.rules.iter().find(|(id, _)| *id == target.id);
        let Some(((_, rules), game)) = rules.zip(self.games.of(&target.id)) else {
            return Err(WorkError::BadShard(format!("{key} has no folder here")));
        };
        let assignment = Assignment {
            key,
            threshold: target.threshold_of(case).clone(),
            frames: Vec::new(),
            traces: Vec::new(),
            millis: None,
        };
        let player = Player::new(target, case, self.context.program.kind);
        work(Task::new(player, rules, game, &assignment))
    }

    /// Replays a case to look inside its engine. The built-in engine gives all its states, ScummVM
    /// the one that is asked for, and any other none.
    pub fn inspect(
        &self,
        TrialSlot(slot): &mut TrialSlot,
        which: (&Target, &Case),
        question: Question<'_>,
    ) -> Result<Vec<EngineState>, WorkError> {
        self.with_task(which, |task| self.context.states(&task, slot, question))
    }

    /// The case must be a playthrough, with no expected file or reference. None if it was stopped.
    pub fn play(
        &self,
        TrialSlot(slot): &mut TrialSlot,
        which: (&Target, &Case),
        trial: Trial<'_>,
    ) -> Result<Option<Tried>, WorkError> {
        self.with_task(which, |task| {
            self.play_task(
                Task {
                    trial: Some(trial),
                    ..task
                },
                slot,
                trial,
            )
        })
    }

    fn play_task<'a>(
        &self,
        mut task: Task<'a>,
        slot: &mut Slot,
        trial: Trial<'a>,
    ) -> Result<Option<Tried>, WorkError> {
        let Some(made) = self.context.attempt(&task, slot, false)? else {
            return Ok(None);
        };
        task.trial = Some(Trial::new(trial.script));
        let collected = &made.collected;
        let text = |digest: Option<_>| digest.map_or("", |it| collected.text(it));
        let times = collected.output.recording().timeline.map(|it| it.log_times);
        Ok(Some(Tried {
            lines: dated_lines(text(collected.output.log), text(times)),
            backtrace: self.context.backtrace(&task, slot, &made)?,
            cpu: made.cpu,
            output: made.collected.output,
        }))
    }
}

/// A case as a playthrough of this length, with no input and nothing to be held to.
pub fn lasting(target: &Target, case: &Case, millis: u32) -> Case {
    let mut play = Playthrough::lasting(millis.max(1));
    play.keeps_flags = case.play.as_ref().is_some_and(|it| it.keeps_flags);
    let timeout = case.timeout_ms.unwrap_or(target.limits.timeout_ms);
    Case {
        play: Some(play),
        timeout_ms: Some(timeout.max(target.limits.timeout_ms + u64::from(millis))),
        expected: None,
        references: Vec::new(),
        ..case.clone()
    }
}

struct NoLab;

fn nothing<'a, T>() -> Reply<'a, T> {
    Box::pin(async { Err(LinkError::NotFound("a trial has no lab".into())) })
}

impl LabLink for NoLab {
    fn shard(&self, _: RunId, _: Option<u32>) -> Reply<'_, Shard> {
        nothing()
    }

    fn fetch<'a>(&'a self, _: Blob, _: &'a Path) -> Reply<'a, ()> {
        nothing()
    }

    fn missing<'a>(&'a self, _: &'a [Blob]) -> Reply<'a, Vec<Blob>> {
        nothing()
    }

    fn upload<'a>(&'a self, _: Blob, _: &'a Path) -> Reply<'a, ()> {
        nothing()
    }

    fn hand_in<'a>(&'a self, _: &'a CaseResult) -> Reply<'a, Receipt> {
        nothing()
    }
}
