//! Shares a shard's cases among jobs, and does what each receipt asks.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;

use framelab_model::{
    Again, Assignment, Attachments, CaseKey, CaseResult, CompactShard, Cost, Digest, LabLink,
    Outcome, Shard, Submission,
};
use tokio::runtime::Handle;
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use crate::attempt::{Attempt, Task};
use crate::context::{Program, ShardContext};
use crate::driver::Player;
use crate::isolation::{Game, Slot};
use crate::rules::Rules;
use crate::{EarlierBuilds, Event, Options, Places, Summary, WorkError, lock};

/// The lab has the budget for attempts; this only ends the loop with a faulty one.
const MAX_ATTEMPTS: u32 = 100;

/// A case that waits for an attempt.
struct Job<'a> {
    assignment: &'a Assignment,
    /// What stands for its baseline's frames.
    track: Option<Digest>,
    /// Or why it cannot run here.
    task: Result<Task<'a>, (Outcome, String)>,
    attempt: u32,
    /// Whether an attempt's backtrace has been handed in, which serves for them all.
    has_backtrace: bool,
}

impl Job<'_> {
    fn game(&self) -> Option<&Game> {
        self.task.as_ref().ok().map(|task| task.game)
    }
}

#[derive(Default)]
struct State<'a> {
    waiting: VecDeque<Job<'a>>,
    /// Cases that timed out under load, which run one by one at the end.
    alone: Vec<Job<'a>>,
    /// How many jobs, waiting or running, need each game.
    uses: HashMap<PathBuf, usize>,
    running: usize,
    starts: u64,
    summary: Summary,
}

struct ShardRunner<'a> {
    shard: &'a Shard,
    worker: &'a str,
    context: &'a ShardContext,
    earlier: Option<&'a dyn EarlierBuilds>,
    events: UnboundedSender<Event>,
    state: Mutex<State<'a>>,
}

/// Works through a shard, and blocks until no engine is left.
pub(crate) fn run(
    link: (Arc<dyn LabLink>, Handle),
    compact: &CompactShard,
    places: &Places,
    options: &Options,
    earlier: Option<&dyn EarlierBuilds>,
    events: UnboundedSender<Event>,
    stop: CancellationToken,
) -> Result<Summary, WorkError> {
    let shard = &compact.shard;
    let (context, games) = ShardContext::new(link, &shard.build, places, options, stop)?;
    let kind = shard.build.kind;
    let rules: Vec<_> = shard
        .targets
        .iter()
        .map(|target| Rules::of(target, kind))
        .collect();
    let mut cases = HashMap::new();
    for (target, rules) in shard.targets.iter().zip(&rules) {
        cases.extend(
            target
                .cases
                .iter()
                .map(|case| ((&target.id, &case.name), (target, case, rules))),
        );
    }
    let mut state = State::default();
    for (assignment, track) in compact.cases() {
        let key = &assignment.key;
        let unknown = || WorkError::BadShard(format!("no target has the case {key}"));
        let (target, case, rules) = *cases.get(&(&key.target, &key.case)).ok_or_else(unknown)?;
        let task = match (games.of(&key.target), rules) {
            (None, _) => Err((
                Outcome::DataMissing,
                "the target's folder is not on the worker".into(),
            )),
            (_, Err(error)) => Err((Outcome::NotRun, error.to_string())),
            (Some(game), Ok(rules)) => {
                *state.uses.entry(game.folder.clone()).or_default() += 1;
                Ok(Task::new(
                    Player::new(target, case, kind),
                    rules,
                    game,
                    assignment,
                ))
            }
        };
        state.waiting.push_back(Job {
            assignment,
            track,
            task,
            attempt: 1,
            has_backtrace: false,
        });
    }
    let runner = ShardRunner {
        shard,
        worker: &options.name,
        context: &context,
        earlier,
        events,
        state: Mutex::new(state),
    };
    let count = options.jobs.min(shard.cases.len()).max(1);
    let slots = (0..count).map(|index| context.slot(index));
    runner.finish(&mut slots.collect::<Vec<_>>())
}

impl<'a> ShardRunner<'a> {
    fn finish(&self, slots: &mut [Slot]) -> Result<Summary, WorkError> {
        let failure = Mutex::new(None);
        let fail = |error| {
            // Once the run is stopped, further failures only follow from that.
            let mut first = lock(&failure);
            if !self.context.stop.is_cancelled() {
                *first = Some(error);
                self.context.stop.cancel();
            }
        };
        thread::scope(|scope| {
            for slot in slots.iter_mut() {
                let job = thread::Builder::new()
                    .spawn_scoped(scope, || self.serve(slot).unwrap_or_else(fail));
                job.map(drop)
                    .map_err(WorkError::Supervision)
                    .unwrap_or_else(fail);
            }
        });
        let alone = std::mem::take(&mut lock(&self.state).alone);
        for job in alone {
            self.settle(job, &mut slots[0], true).unwrap_or_else(fail);
        }
        let failure = lock(&failure).take();
        failure.map_or_else(|| Ok(lock(&self.state).summary), Err)
    }

    fn serve(&self, slot: &mut Slot) -> Result<(), WorkError> {
        while let Some(job) = self
            .next(slot)
            .filter(|_| !self.context.stop.is_cancelled())
        {
            self.settle(job, slot, false)?;
        }
        Ok(())
    }

    /// The longest case; but a slot that has a working copy stays with its game.
    fn next(&self, slot: &Slot) -> Option<Job<'a>> {
        let waiting = &mut lock(&self.state).waiting;
        let same_game = slot.copied_game().and_then(|copied| {
            waiting
                .iter()
                .position(|job| job.game().is_some_and(|game| game.folder == copied))
        });
        waiting.remove(same_game.unwrap_or(0))
    }

    /// Makes attempts until the lab asks for no more, or for one that must run alone.
    fn settle(&self, mut job: Job<'a>, slot: &mut Slot, is_alone: bool) -> Result<(), WorkError> {
        while !self.context.stop.is_cancelled()
            && let Some(again) = self.attempt(&mut job, slot)?
        {
            job.attempt += 1;
            if again == Again::Alone && !is_alone {
                lock(&self.state).alone.push(job);
                return Ok(());
            }
        }
        if let Some(game) = job.game() {
            let uses = *lock(&self.state)
                .uses
                .entry(game.folder.clone())
                .and_modify(|uses| *uses -= 1)
                .or_default();
            if uses == 0 {
                game.release();
            }
        }
        Ok(())
    }

    fn attempt(&self, job: &mut Job<'_>, slot: &mut Slot) -> Result<Option<Again>, WorkError> {
        let (key, attempt) = (job.assignment.key.clone(), job.attempt);
        let _ = self.events.send(Event::Started {
            key: key.clone(),
            attempt,
        });
        let mut assignment = job.assignment.clone();
        if let (Some(track), Ok(_)) = (job.track, &job.task) {
            assignment.frames = self.context.store.pictures(self.shard.run, track)?;
        }
        let assignment = &assignment;
        let task = job.task.as_ref().map(|task| Task {
            assignment,
            ..*task
        });
        let turn = match &task {
            Ok(task) if attempt > 1 => self.take_turn(task, slot)?,
            _ => None,
        };
        let (made, under_load) = self.noting_concurrency(|| match &task {
            Ok(task) => self.context.attempt(task, slot, attempt == 1),
            Err((outcome, detail)) => Ok(Some(Attempt::not_made(*outcome, detail.clone()))),
        });
        let Some(made) = made? else {
            return Ok(None);
        };
        let (store, collected, cpu) = (&self.context.store, &made.collected, made.cpu);
        store.supply(collected.blobs(), |blob| collected.content(blob))?;
        let outcome = collected.output.outcome;
        let mut submission = Submission::from(CaseResult {
            run: self.shard.run,
            key,
            attempt,
            output: collected.output.clone(),
            millis: made.took.as_millis() as u64,
            worker: self.worker.to_owned(),
            under_load,
            raw_log: None,
        });
        (submission.cost, submission.turn) = (made.cost.clone(), turn);
        let described = |task: &Task<'_>| self.context.sandbox.describe(!task.game.is_copied());
        submission.sandbox = task.as_ref().ok().map(described);
        let receipt = store.submit(&submission)?;
        if receipt.wants_raw_log && outcome.ran() {
            submission.result.raw_log = Some(store.add_file(made.raw_log.clone())?);
            if let Some(task) = task.as_ref().ok().filter(|_| !job.has_backtrace) {
                submission.backtrace = self.context.backtrace(task, slot, &made)?;
                job.has_backtrace = submission.backtrace.is_some();
            }
            store.submit(&submission)?;
        }
        if let Some(task) = task.ok().filter(|_| outcome.ran()) {
            let key = &assignment.key;
            let attachments = Attachments::of(self.shard.run, key.clone(), attempt);
            let sent = self
                .context
                .attach((&task, &made, &receipt), attachments, slot, || {
                    self.earlier_program(key)
                });
            // They are only looked at, so the result stands without them.
            if let Some(error) = sent.err().filter(|_| !self.context.stop.is_cancelled()) {
                tracing::warn!("the sound and the engine's state of {key} were not kept: {error}");
            }
        }
        let again = receipt.again.filter(|_| attempt < MAX_ATTEMPTS);
        let summary = &mut lock(&self.state).summary;
        summary.finished += usize::from(attempt == 1);
        summary.engine_cpu += cpu;
        let CaseResult { key, millis, .. } = submission.result;
        let (verdict, last) = (receipt.verdict, again.is_none());
        let _ = self.events.send(Event::Finished {
            key,
            attempt,
            outcome,
            verdict,
            millis,
            last,
        });
        Ok(again)
    }

    /// The build of a case's baseline, if the lab has a question for it and it can be found.
    fn earlier_program(&self, key: &CaseKey) -> Result<Option<Program>, WorkError> {
        let found = self
            .earlier
            .map_or(Ok(None), |earlier| self.context.store.call(earlier.of(key)));
        let found =
            found.inspect_err(|error| tracing::warn!("no earlier build for {key}: {error}"));
        let read_only = &self.context.program.read_only;
        found
            .unwrap_or_default()
            .map(|(build, root)| Program::new(&build, &root, read_only.clone()))
            .transpose()
    }

    /// What the case costs on its baseline's build, if that is in question and can be found out.
    fn take_turn(&self, task: &Task<'_>, slot: &mut Slot) -> Result<Option<Cost>, WorkError> {
        let context = self.context;
        let Some(program) = self.earlier_program(&task.assignment.key)? else {
            return Ok(None);
        };
        let task = Task {
            turn: Some(&program),
            ..*task
        };
        let made = self
            .noting_concurrency(|| context.attempt(&task, slot, false))
            .0?;
        Ok(made
            .filter(|it| it.collected.output.complete)
            .and_then(|it| it.cost))
    }

    /// Also says whether any other case ran during `play`.
    fn noting_concurrency<T>(&self, play: impl FnOnce() -> T) -> (T, bool) {
        let mut state = lock(&self.state);
        state.running += 1;
        state.starts += 1;
        let (had_company, starts) = (state.running > 1, state.starts);
        drop(state);
        let played = play();
        let mut state = lock(&self.state);
        state.running -= 1;
        (played, had_company || state.starts != starts)
    }
}
