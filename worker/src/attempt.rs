//! One attempt at a case, from an empty slot to an output.

use std::fs;
use std::time::{Duration, Instant};

use framelab_judge::log::{RawLog, Surroundings, sanitizer_backtrace};
use framelab_judge::outcome::{self, Exit};
use framelab_model::{Assignment, Backtrace, Cost, Ending, Outcome, Time};
use rustix::process::Signal;

use crate::Trial;
use crate::collect::{CollectedOutput, Played};
use crate::context::{Program, ShardContext};
use crate::cost::pace_micros;
use crate::driver::sdl::Capture;
use crate::driver::seeds::Seeding;
use crate::driver::{Engine, Invocation, Layout, Player, Screen, scummvm};
use crate::error::{Context, WorkError};
use crate::isolation::{Game, Isolation, Needs, PreparedSlot, Slot};
use crate::playthrough::{self, Progress, Recorder};
use crate::rules::Rules;
use crate::supervisor::{LaunchSpec, Report, Watched};

/// How often a case is played again because another had filled the scratch disk.
const MAX_STARVED: u32 = 8;

/// A case that can be run here.
pub(crate) struct Task<'a> {
    pub player: Player<'a>,
    pub rules: &'a Rules,
    pub game: &'a Game,
    pub assignment: &'a Assignment,
    /// Whether it is played for a crash's backtrace, and not to be judged.
    pub traces_crash: bool,
    pub trial: Option<Trial<'a>>,
    /// An earlier build, where that is played for its cost.
    pub turn: Option<&'a Program>,
}

impl<'a> Task<'a> {
    /// One that is to be judged.
    pub fn new(
        player: Player<'a>,
        rules: &'a Rules,
        game: &'a Game,
        assignment: &'a Assignment,
    ) -> Self {
        Self {
            player,
            rules,
            game,
            assignment,
            traces_crash: false,
            trial: None,
            turn: None,
        }
    }
}

pub(crate) struct Attempt {
    pub collected: CollectedOutput,
    pub raw_log: Vec<u8>,
    pub took: Duration,
    /// With that of any play that had to be made again.
    pub cpu: Duration,
    pub cost: Option<Cost>,
    pub backtrace: Option<Backtrace>,
}

impl Attempt {
    pub fn not_made(outcome: Outcome, detail: String) -> Self {
        Self {
            collected: CollectedOutput::nothing(outcome, detail),
            raw_log: Vec::new(),
            took: Duration::ZERO,
            cpu: Duration::ZERO,
            cost: None,
            backtrace: None,
        }
    }
}

/// How one start of the engine turned out.
enum PlayResult {
    Done(Box<Attempt>),
    Stopped,
    NotIsolated(String),
    /// The seeds left doubt about the frames. It used this much CPU.
    Unaccounted(Duration),
}

impl ShardContext {
    /// Plays a case; none if the run was stopped meanwhile.
    pub fn attempt(
        &self,
        task: &Task<'_>,
        slot: &mut Slot,
        may_seed: bool,
    ) -> Result<Option<Attempt>, WorkError> {
        // A case that hung last time would be waited for twice.
        let hung = task.assignment.millis >= Some(task.player.timeout_ms());
        let mut seeding = self.seeding.as_ref().filter(|_| may_seed && !hung);
        let (mut wasted, mut starved) = (Duration::ZERO, 0);
        loop {
            let is_copied = task.game.is_copied();
            let began = Instant::now();
            let tried = self.stage_and_start(task, slot, seeding, is_copied);
            if let Some(mut attempt) = self.blame_for_full_disk(slot, began)? {
                attempt.took = began.elapsed();
                return Ok(Some(attempt));
            }
            if starved < MAX_STARVED
                && self.scratch.was_full_since(began)
                && self.scratch.gets_room()
            {
                starved += 1;
                continue;
            }
            let tried = tried?;
            match tried {
                PlayResult::Done(mut attempt) => {
                    attempt.cpu += wasted;
                    if let Some(player) = task.player.unlimited()
                        && scummvm::reached_limit(&attempt.raw_log)
                    {
                        let mut whole = self.attempt(&Task { player, ..*task }, slot, may_seed)?;
                        whole.iter_mut().for_each(|whole| whole.cpu += attempt.cpu);
                        return Ok(whole);
                    }
                    return Ok(Some(*attempt));
                }
                PlayResult::Stopped => return Ok(None),
                PlayResult::NotIsolated(reason)
                    if self.isolation == Isolation::Auto && !is_copied =>
                {
                    task.game.fall_back(&reason);
                }
                PlayResult::NotIsolated(reason) => {
                    return Err(WorkError::Isolation {
                        folder: task.game.folder.clone(),
                        reason,
                    });
                }
                PlayResult::Unaccounted(cpu) => {
                    tracing::debug!("running {} again without seeds", task.assignment.key);
                    wasted += cpu;
                    seeding = None;
                }
            }
        }
    }

    fn stage_and_start(
        &self,
        task: &Task<'_>,
        slot: &mut Slot,
        seeding: Option<&Seeding>,
        is_copied: bool,
    ) -> Result<PlayResult, WorkError> {
        slot.written.set(0);
        let program = task.turn.unwrap_or(&self.program);
        let needs = Needs {
            program,
            engine: &task.player.program(&program.engine),
            game: &task.game.folder,
            is_page: task.player.target.browser.is_some(),
        };
        let stage = match is_copied {
            true => Ok(slot.with_copy(task.game, |name| task.player.draws_in(name))?),
            false => slot.with_overlay(task.game, &self.sandbox, &needs)?,
        };
        match stage {
            Ok(stage) => self.start(task, slot, stage, seeding),
            Err(reason) => Ok(PlayResult::NotIsolated(reason)),
        }
    }

    /// Where an attempt hung or crashed. For a crash, the case may have to be played again.
    pub fn backtrace(
        &self,
        task: &Task<'_>,
        slot: &mut Slot,
        made: &Attempt,
    ) -> Result<Option<Backtrace>, WorkError> {
        // The process that the lab sees is its own, and not the page's.
        if task.player.target.browser.is_some() {
            return Ok(None);
        }
        let output = &made.collected.output;
        if output.outcome != Outcome::Crashed {
            return Ok(made
                .backtrace
                .clone()
                .filter(|_| output.ended == Ending::Time));
        }
        if let Some(printed) = sanitizer_backtrace(&made.raw_log) {
            return Ok(Some(printed));
        }
        let traced = Task {
            traces_crash: true,
            ..*task
        };
        let again = self.attempt(&traced, slot, false)?;
        let again = again.filter(|it| it.collected.output.detail == output.detail);
        Ok(again.and_then(|it| it.backtrace))
    }

    fn start(
        &self,
        task: &Task<'_>,
        slot: &Slot,
        stage: PreparedSlot,
        seeding: Option<&Seeding>,
    ) -> Result<PlayResult, WorkError> {
        let Task {
            player,
            rules,
            assignment,
            ..
        } = *task;
        let not_run = |detail| {
            Ok(PlayResult::Done(Box::new(Attempt::not_made(
                Outcome::NotRun,
                detail,
            ))))
        };
        let program = task.turn.unwrap_or(&self.program);
        let layout = Layout {
            engine: program.engine.clone(),
            data: task.game.folder.clone(),
            game: slot.game(),
            scratch: slot.folder.clone(),
        };
        let (out, written) = (layout.out(), stage.written.clone());
        let setup = match playthrough::setup_of(task, program.kind, &self.store)? {
            Ok(setup) => setup,
            Err(reason) => return not_run(reason),
        };
        let mut invocation = match player.invocation(&program.root, &layout, Screen::Headless) {
            Ok(invocation) => invocation,
            Err(error) => return not_run(format!("cannot read scummvm.conf: {error}")),
        };
        setup
            .iter()
            .for_each(|setup| setup.apply(&mut invocation, &layout));
        let launch = lay_out(invocation, stage, task)?;
        let seeds = match seeding {
            Some(seeding) => seeding.write_seeds(&player, &assignment.frames, &out, &self.store)?,
            None => None,
        };

        let mut capture = player
            .target
            .sdl
            .map(|settings| Capture::new(settings, &written));
        let recorder = setup
            .as_ref()
            .map(|it| Recorder::new(task, it, &layout, &self.store));
        let (mut recorder, mut progress) = (recorder.transpose()?, Progress::new(task, &layout));
        let (started, clock) = (Instant::now(), Time::now());
        let mut supervise = |progress| {
            self.supervise(
                task,
                &launch,
                (slot, &layout),
                &written,
                &mut capture,
                progress,
            )
        };
        let Watched {
            report,
            mut ended,
            log: mut raw_log,
            stop,
        } = match setup.as_ref().zip(recorder.as_mut()) {
            Some((setup, recorder)) => {
                playthrough::follow(setup, recorder, &layout, || supervise(Some(&mut progress)))?
            }
            None => supervise(None)?,
        };
        let took = started.elapsed();
        if self.stop.is_cancelled() {
            return Ok(PlayResult::Stopped);
        }
        if ended != Ending::OutputCap {
            self.scratch.check_room()?;
        }
        let (exit, set_up_failed, mut cost, backtrace) = match report {
            Some(Report::Ended {
                exit,
                set_up_failed,
                cost,
                backtrace,
            }) => (exit, set_up_failed, Some(cost), backtrace),
            Some(Report::OverCap(words)) => {
                let mut attempt = Attempt::not_made(Outcome::Crashed, words);
                (attempt.raw_log, attempt.took) = (playthrough::strip_marks(&raw_log).0, took);
                return Ok(PlayResult::Done(Box::new(attempt)));
            }
            Some(Report::NotStarted(reason)) => return not_run(reason),
            Some(Report::NotIsolated(reason)) => return Ok(PlayResult::NotIsolated(reason)),
            None if ended.is_cut() => (Exit::Signal(Signal::KILL.as_raw()), false, None, None),
            None => return not_run("the process that supervised it was killed".into()),
        };

        let cpu = Duration::from_millis(cost.as_ref().map_or(0, |it| it.cpu_millis.into()));
        if let Some(cost) = &mut cost {
            (cost.seeded, cost.pace_micros) = (seeds.is_some(), pace_micros());
        }

        let mut recorded = None;
        if let Some((setup, recorder)) = setup.as_ref().zip(recorder) {
            // A crash before SDL is started is the engine's, and so is a set-up that fails.
            let may_lack_hold = set_up_failed
                || setup.is_builtin()
                || ended == Ending::Engine && outcome::is_crash(exit);
            let no_hold = progress.no_hold().filter(|_| !may_lack_hold);
            let log_times;
            (raw_log, log_times) = playthrough::strip_marks(&raw_log);
            if let Some(reason) = recorder.refusal.as_deref().or(no_hold) {
                return not_run(playthrough::with_last_line(reason, &raw_log));
            }
            match recorder.ended {
                Some(Ending::OutputCap) => ended = Ending::OutputCap,
                Some(planned) if ended == Ending::Engine => ended = planned,
                _ => {}
            }
            let is_clean =
                ended == Ending::FrameLimit || ended == Ending::Engine && !outcome::is_crash(exit);
            recorded = Some(recorder.finish(&progress, ended, is_clean, log_times)?);
        }

        // Seeds may be what made a play fail, and its log may lack the last lines.
        let is_clean = ended == Ending::Engine && exit == Exit::Code(0);
        let unseeded = match seeds.map(|seeds| {
            seeds
                .restore_skipped(&raw_log, &written)
                .filter(|_| is_clean)
        }) {
            Some(None) => return Ok(PlayResult::Unaccounted(cpu)),
            restored => restored.flatten(),
        };
        let played = Played {
            player,
            rules,
            assignment,
            ended,
            exit,
            set_up_failed,
            stop,
            log: RawLog {
                bytes: unseeded.as_deref().unwrap_or(&raw_log),
                is_cut: ended.is_cut() && !(ended == Ending::FrameLimit && recorded.is_some()),
                has_set_up: !launch.setup.is_empty(),
            },
            surroundings: Surroundings::new(paths(program, &layout), clock, Time::now()),
            out: &out,
        };
        let collected = CollectedOutput::gather(&played, recorded, &self.store, |log| {
            let frames = capture.map_or_else(
                || player.frames(&layout, &written, rules.frames.as_ref(), log),
                Capture::into_frames,
            );
            if let (Engine::Scummvm(_), Some(seeding), Some(first)) =
                (player.engine, &self.seeding, frames.first())
            {
                seeding.learn(&player.target.id, &out, &written, &first.path);
            }
            frames
        })?;
        Ok(PlayResult::Done(Box::new(Attempt {
            collected,
            raw_log,
            took,
            cpu,
            cost,
            backtrace,
        })))
    }
}

/// The paths that differ from one machine, run or slot to the next, each with its mask.
fn paths(program: &Program, layout: &Layout) -> Vec<(Vec<u8>, &'static str)> {
    let out = layout.out();
    // A launcher that is a link finds its files beside the link's target.
    let mut real_root = program.engine.canonicalize().unwrap_or_default();
    if real_root.starts_with(&program.root) || !real_root.pop() {
        real_root.clear();
    }
    let paths = [
        (&layout.game, "<game>"),
        (&out, "<out>"),
        (&layout.scratch, "<scratch>"),
        (&program.engine, "<engine>"),
        (&program.root, "<build>"),
        (&real_root, "<build>"),
        (&layout.data, "<game>"),
    ];
    paths
        .map(|(path, mask)| (path.as_os_str().as_encoded_bytes().to_vec(), mask))
        .into()
}

/// Makes an invocation's folders and files, and gives the launch spec that runs it.
fn lay_out(
    invocation: Invocation,
    stage: PreparedSlot,
    task: &Task<'_>,
) -> Result<LaunchSpec, WorkError> {
    for folder in &invocation.folders {
        let inside = folder.strip_prefix(&invocation.cwd);
        let folder = inside.map_or_else(|_| folder.clone(), |inside| stage.written.join(inside));
        fs::create_dir_all(&folder).writing(&folder)?;
    }
    for (path, content) in &invocation.files {
        fs::write(path, content).writing(path)?;
    }
    Ok(LaunchSpec {
        setup: invocation.setup,
        command: invocation.command,
        env: invocation.env.into_iter().collect(),
        cwd: invocation.cwd.into(),
        largest_file: task.player.target.limits.output_bytes.saturating_add(1),
        traces_crash: task.traces_crash,
        overlay: stage.overlay,
    })
}
