//! Looking inside an engine, in a replay of its own: the built-in engine writes its states, and
//! ScummVM's console is asked.

mod attach;
mod console;

use std::sync::Mutex;

use framelab_frames::Picture;
use framelab_input::Script;
use framelab_model::{Case, EngineState, Moment, Playthrough, Target, Threshold};

use crate::attempt::{Attempt, Task};
use crate::collect::read_plain;
use crate::context::ShardContext;
use crate::driver::{Engine, Layout, Player};
use crate::isolation::Slot;
use crate::{Trial, WorkError, lasting, lock};

/// A case that is no playthrough is played for so long, to find when it shows a frame.
const SEARCH_MILLIS: u32 = 10_000;
/// A window may hold fewer bits of each colour than a dumped frame.
const TOLERANCE: u8 = 8;
/// So many pixels may differ, for the pointer.
const POINTER_PIXELS: u64 = 32 * 32;

/// When to look inside.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Question<'a> {
    /// A moment, such as `0:12.500`, or the name of a frame.
    pub at: &'a str,
    /// What the case showed then. A replay that shows something else is not believed.
    pub picture: Option<&'a Picture>,
    /// A playthrough's input, with its monkey's.
    pub script: &'a Script,
}

impl<'a> Question<'a> {
    pub const fn new(at: &'a str, picture: Option<&'a Picture>, script: &'a Script) -> Self {
        Self {
            at,
            picture,
            script,
        }
    }
}

impl ShardContext {
    /// All the built-in engine's states, or ScummVM's one. Empty for any other engine, and if it was stopped.
    pub fn states(
        &self,
        task: &Task<'_>,
        slot: &mut Slot,
        question: Question<'_>,
    ) -> Result<Vec<EngineState>, WorkError> {
        match task.player.engine {
            Engine::Builtin(_) => self.own_states(task, slot, question.script),
            Engine::Scummvm(_) if task.player.target.sdl.is_none() => {
                Ok(Vec::from_iter(self.ask_console(task, slot, question)?))
            }
            _ => Ok(Vec::new()),
        }
    }

    fn replay(
        &self,
        task: &Task<'_>,
        slot: &mut Slot,
        (target, case): (&Target, &Case),
        trial: Trial<'_>,
    ) -> Result<Option<Attempt>, WorkError> {
        let mut assignment = task.assignment.clone();
        (assignment.frames, assignment.traces) = Default::default();
        let player = Player::new(target, case, task.turn.unwrap_or(&self.program).kind);
        let task = Task {
            player,
            assignment: &assignment,
            trial: Some(trial),
            ..*task
        };
        self.attempt(&task, slot, false)
    }

    fn own_states(
        &self,
        task: &Task<'_>,
        slot: &mut Slot,
        script: &Script,
    ) -> Result<Vec<EngineState>, WorkError> {
        let Player { target, case, .. } = task.player;
        let mut target = Target {
            cases: Vec::new(),
            ..target.clone()
        };
        target.builtin.args.retain(|arg| arg != "--inspect");
        target.builtin.args.push("--inspect".to_owned());
        let case = match &case.play {
            Some(play) => lasting(&target, case, play.millis),
            None => Case {
                expected: None,
                references: Vec::new(),
                ..case.clone()
            },
        };
        if self
            .replay(task, slot, (&target, &case), Trial::new(script))?
            .is_none()
        {
            return Ok(Vec::new());
        }
        let file = slot.folder.join(Layout::OUT).join("inspect.jsonl");
        let lines = read_plain(&file, EngineState::MAX_BYTES as u64).unwrap_or_default();
        Ok(serde_json::Deserializer::from_slice(&lines)
            .into_iter()
            .map_while(Result::ok)
            .collect())
    }

    fn ask_console(
        &self,
        task: &Task<'_>,
        slot: &mut Slot,
        question: Question<'_>,
    ) -> Result<Option<EngineState>, WorkError> {
        let Player { target, case, .. } = task.player;
        let missing = |why: &str| Ok(Some(EngineState::missing(question.at, why)));
        let mut threshold: Threshold = task.assignment.threshold.clone();
        threshold.tolerance = threshold.tolerance.max(TOLERANCE);
        let distance = |shown: &Picture| {
            let count = question
                .picture
                .map(|it| framelab_frames::count(it, shown, &threshold));
            count.unwrap_or(0)
        };
        let millis = match Moment::of_name(question.at) {
            Some(moment) => moment.millis,
            None if question.picture.is_none() => return missing("the case has no picture there"),
            None => {
                let nearest = Mutex::new((u64::MAX, 0));
                let see = |millis, shown: &Picture| {
                    let mut nearest = lock(&nearest);
                    *nearest = (distance(shown), millis).min(*nearest);
                };
                let case = Case {
                    play: Some(Playthrough::lasting(SEARCH_MILLIS)),
                    ..lasting(target, case, SEARCH_MILLIS)
                };
                let trial = Trial {
                    see: &see,
                    ..Trial::new(question.script)
                };
                if self.replay(task, slot, (target, &case), trial)?.is_none() {
                    return Ok(None);
                }
                match *lock(&nearest) {
                    (..=POINTER_PIXELS, millis) => millis,
                    _ => {
                        return missing(
                            "a replay at the movie's own pace did not show that picture within 10 s",
                        );
                    }
                }
            }
        };

        let mut script = question.script.clone();
        script
            .lines
            .retain(|line| line.when.millis().is_some_and(|at| at <= millis));
        script.lines.extend(console::questions(millis + 1));
        let last = Mutex::new(None);
        let see = |at, shown: &Picture| {
            if at <= millis {
                *lock(&last) = Some(shown.clone());
            }
        };
        let case = lasting(target, case, millis + console::ASKING_MILLIS);
        let trial = Trial {
            see: &see,
            ..Trial::new(&script)
        };
        let Some(Attempt { collected, .. }) = self.replay(task, slot, (target, &case), trial)?
        else {
            return Ok(None);
        };
        if !collected.output.outcome.ran() {
            return missing(
                collected
                    .output
                    .detail
                    .as_deref()
                    .unwrap_or("it could not be replayed"),
            );
        }
        let Some(mut state) = collected
            .output
            .log
            .and_then(|log| console::answers(collected.text(log)))
        else {
            return missing(
                "no Director console answered: it is another engine, or the play had ended",
            );
        };
        if lock(&last)
            .as_ref()
            .is_some_and(|shown| distance(shown) > POINTER_PIXELS)
        {
            return missing("the replay showed another picture");
        }
        (state.at, state.millis) = (Some(question.at.to_owned()), millis);
        Ok(Some(state))
    }
}
