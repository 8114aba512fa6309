//! The jobs of a search: each takes a case, plays it, and follows up what went wrong.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use framelab_input::{FIRST_MILLIS, monkey};
use framelab_judge::log::without_numbers;
use framelab_model::{Exploration, Extent, Finding, FindingKind, Outcome, Target};
use framelab_report::count;
use framelab_worker::{LocalBuild, TrialSlot, Trials, Tried};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::attempt::{Input, Player, end_of};
use super::faults::Fault;
use super::search::Origin;
use super::shrink::shrink;
use super::subject::Explored;
use super::versus::{Versus, are_equal, difference_key};
use super::{ExploreRequest, files, lock};
use crate::{Context, Error, Result, Shortfall};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);
const SHRINK_TIMEOUT: Duration = Duration::from_secs(120);
const MONKEY_MILLIS: u32 = 10 * 60_000;

/// A build that is ready to be played.
pub(super) struct Side {
    pub build: LocalBuild,
    pub trials: Trials,
}

pub(super) struct Explorer {
    pub request: ExploreRequest,
    pub main: Side,
    pub against: Option<Side>,
    pub seed: u64,
    pub targets: Vec<Target>,
    pub folders: HashMap<String, PathBuf>,
    pub context: Context,
    pub runtime: Handle,
    pub stop: CancellationToken,
}

struct State {
    cases: Vec<Explored>,
    /// The keys of the faults that a job has taken up.
    known: HashSet<String>,
    findings: Vec<Finding>,
    last_progress: Instant,
}

struct Job<'a> {
    explorer: &'a Explorer,
    state: &'a Mutex<State>,
    began: Instant,
    random: Rng,
    slot: TrialSlot,
    other_slot: Option<TrialSlot>,
}

impl Explorer {
    pub(super) fn run(&self, cases: Vec<Explored>) -> Result<Exploration> {
        let began = Instant::now();
        let state = Mutex::new(State {
            cases,
            known: HashSet::new(),
            findings: Vec::new(),
            last_progress: began,
        });
        let work = |number: usize| {
            let job = Job {
                explorer: self,
                state: &state,
                began,
                random: Rng::with_seed(self.seed.wrapping_mul(1000).wrapping_add(number as u64)),
                slot: self.main.trials.slot(number),
                other_slot: self.against.as_ref().map(|it| it.trials.slot(number)),
            };
            match job.work() {
                Err(Error::Incomplete(Shortfall::Stopped)) => Ok(()),
                done => done.inspect_err(|_| self.stop.cancel()),
            }
        };
        thread::scope(|scope| {
            let jobs = 0..self.context.options.jobs.max(1);
            let jobs: Vec<_> = jobs
                .map(|number| scope.spawn(move || work(number)))
                .collect();
            let join = |job: thread::ScopedJoinHandle<_>| {
                job.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            jobs.into_iter().try_for_each(join)
        })?;

        let state = &mut *lock(&state);
        let mut done = Exploration::default();
        (done.seed, done.stopped) = (self.seed, self.stop.is_cancelled());
        done.findings = std::mem::take(&mut state.findings);
        done.findings.sort_by_key(|finding| finding.kind);
        for mut case in state.cases.drain(..) {
            for input in case.search.cover() {
                let comment = "It reaches pictures or log lines that no other script does.";
                case.report
                    .scripts
                    .push(files::write(&case.folder, "reach", comment, &input)?);
            }
            done.cases.push(case.report);
        }
        Ok(done)
    }
}

impl Job<'_> {
    fn work(mut self) -> Result<()> {
        while self.began.elapsed() < self.explorer.request.time
            && !self.explorer.stop.is_cancelled()
        {
            let mut state = lock(self.state);
            if state.cases.iter().all(|it| it.report.problem.is_some()) {
                break;
            }
            self.tell_progress(&mut state);
            // Where there is no time for all, each search begins with others.
            let lot = |number: usize| Rng::with_seed(self.explorer.seed ^ number as u64).u64(..);
            let ready = state
                .cases
                .iter_mut()
                .enumerate()
                .filter(|(_, it)| it.is_ready());
            let Some((number, case)) = ready.min_by_key(|(number, it)| (it.turn(), lot(*number)))
            else {
                drop(state);
                thread::sleep(Duration::from_millis(20));
                continue;
            };
            case.jobs += 1;
            let (input, origin) = self.next_input(case);
            drop(state);
            let began = Instant::now();
            self.play(number, &input, origin)?;
            let case = &mut lock(self.state).cases[number];
            (case.jobs, case.spent) = (case.jobs - 1, case.spent + began.elapsed());
        }
        Ok(())
    }

    fn next_input(&mut self, case: &mut Explored) -> (Input, Origin) {
        if let Some(input) = case.held.pop_front() {
            return (input, Origin::Held);
        }
        if self.explorer.request.is_monkey {
            let lines = monkey(self.random.u64(..), None, MONKEY_MILLIS);
            return (Input::new(lines, MONKEY_MILLIS), Origin::Made(0, None));
        }
        case.take_aim();
        case.search.propose(&mut self.random)
    }

    fn tell_progress(&self, state: &mut State) {
        if state.last_progress.elapsed() >= PROGRESS_INTERVAL {
            state.last_progress = Instant::now();
            let sum = |part: fn(&Explored) -> u64| state.cases.iter().map(part).sum::<u64>();
            self.explorer.context.note(format!(
                "{} of {} s: {}, {}, {}, {}",
                self.began.elapsed().as_secs(),
                self.explorer.request.time.as_secs(),
                count(sum(|it| it.report.plays), "play"),
                count(sum(|it| it.report.screens), "screen"),
                count(sum(|it| it.report.lines), "log line"),
                count(state.findings.len(), "finding"),
            ));
        }
    }

    fn player(&mut self, number: usize, is_other: bool) -> Player<'_> {
        let (explorer, state) = (self.explorer, lock(self.state));
        let explored = &state.cases[number];
        let target = &explorer.targets[explored.place.0];
        let other = explorer.against.as_ref().zip(self.other_slot.as_mut());
        let (side, slot) = other
            .filter(|_| is_other)
            .unwrap_or((&explorer.main, &mut self.slot));
        Player {
            trials: &side.trials,
            slot,
            target,
            case: &target.cases[explored.place.1],
            is_compared: false,
            sweep: None,
            is_patient: explored.is_slow || !explored.has_begun,
        }
    }

    fn play(&mut self, number: usize, input: &Input, origin: Origin) -> Result<()> {
        let Player { target, case, .. } = self.player(number, false);
        let difference = difference_key(target, case);
        let is_compared = self.explorer.against.is_some() && !self.is_known(&difference);
        let mut player = self.player(number, false);
        (player.is_compared, player.sweep) = (is_compared, origin.sweep());
        let (mut tried, mut sketches) = player.play(input)?;
        let hang = Fault::ending(&tried).filter(|it| it.kind == FindingKind::Hang);
        if let Some(hang) = hang.filter(|_| !player.is_patient)
            && !self.is_known(&hang.key)
        {
            let mut player = self.player(number, false);
            (player.is_compared, player.is_patient) = (is_compared, true);
            player.sweep = origin.sweep();
            (tried, sketches) = player.play(input)?;
            lock(self.state).cases[number].is_slow |= Fault::ending(&tried).is_none();
        }
        let input = input.until(end_of(&tried));

        let mut state = lock(self.state);
        let State { cases, known, .. } = &mut *state;
        let case = &mut cases[number];
        case.report.plays += 1;
        case.report.cpu_millis += tried.cpu.as_millis() as u64;
        if !std::mem::replace(&mut case.has_begun, true) {
            case.usual_errors = tried
                .output
                .errors
                .iter()
                .map(|it| without_numbers(it))
                .collect();
            case.report.problem = why_not(&tried, &input);
        }
        let ended_early = tried.output.extent() != Extent::Stopped;
        case.search
            .learn((&input, origin), (sketches, &tried.lines), ended_early);
        case.report.screens = case.search.sights.screens() as u64;
        case.report.views = case.search.sights.views() as u64;
        case.report.lines = case.search.sights.lines() as u64;
        let is_new = |key: &str| !known.contains(key) && !case.usual_errors.contains(key);
        let mut faults = Fault::errors(&tried, is_new);
        faults.splice(..0, Fault::ending(&tried));
        faults.retain(|fault| known.insert(fault.key.clone()));
        let is_compared = is_compared && case.report.problem.is_none();
        drop(state);

        for fault in faults {
            let sought = fault.clone();
            self.follow_up(number, &input, fault, |job, input| {
                Ok(sought.again_in(&job.player(number, false).play(input)?.0))
            })?;
        }
        if is_compared {
            self.compare(number, &input, &tried)?;
        }
        Ok(())
    }

    fn is_known(&self, key: &str) -> bool {
        lock(self.state).known.contains(key)
    }

    /// Plays the other build, and reports the case's first difference.
    fn compare(&mut self, number: usize, input: &Input, tried: &Tried) -> Result<()> {
        let explorer = self.explorer;
        let Some(against) = &explorer.against else {
            return Ok(());
        };
        // Where one build ended early, the other must get the chance not to.
        let input = &match tried.output.extent() {
            Extent::Stopped => input.clone(),
            _ => input.until(input.millis + framelab_targets::SCRIPT_TAIL_MILLIS),
        };
        let mut player = self.player(number, true);
        player.is_compared = true;
        if are_equal(&player.play(input)?.0.output, &tried.output) {
            return Ok(());
        }
        let place = lock(self.state).cases[number].place;
        let target = &explorer.targets[place.0];
        let versus = Versus {
            target,
            case: &target.cases[place.1],
            folder: explorer.folders.get(&target.id),
            context: &explorer.context,
            runtime: &explorer.runtime,
        };
        let (old, new) = (&against.build, &explorer.main.build);
        let Some(fault) = versus.difference([old, new], input)? else {
            return Ok(());
        };
        // A build that differs from itself by then tells nothing about the other.
        let until_then = input.until(fault.millis + 1);
        for build in [old, new] {
            if versus.difference([build, build], &until_then)?.is_some() {
                return Ok(());
            }
        }
        if lock(self.state).known.insert(fault.key.clone()) {
            self.follow_up(number, input, fault, |_, input| {
                versus.difference([old, new], input)
            })?;
        }
        Ok(())
    }

    /// Shrinks the input of a fault, and writes it. If the search is stopped, that is as far as it has got.
    fn follow_up(
        &mut self,
        number: usize,
        input: &Input,
        mut fault: Fault,
        mut find: impl FnMut(&mut Self, &Input) -> Result<Option<Fault>>,
    ) -> Result<()> {
        let mut finding = Finding::default();
        let mut input = input.until(fault.millis);
        let mut shows = |input: &Input| match find(self, input) {
            Ok(Some(again)) => {
                fault = again;
                Ok(Some(fault.millis))
            }
            Ok(None) | Err(Error::Incomplete(Shortfall::Stopped)) => Ok(None),
            Err(error) => Err(error),
        };
        finding.repeats =
            shows(&input.until(input.millis + framelab_targets::SCRIPT_TAIL_MILLIS))?.is_some();
        if finding.repeats {
            input = shrink(input, Instant::now() + SHRINK_TIMEOUT, shows)?;
        }
        let state = &mut *lock(self.state);
        let case = &state.cases[number];
        let word = fault.kind.as_str();
        finding.script = files::write(
            &case.folder,
            word,
            &format!("{word}: {}", fault.title),
            &input,
        )?;
        let report = &case.report;
        (finding.target, finding.case, finding.name) = (
            report.target.clone(),
            report.case.clone(),
            report.name.clone(),
        );
        (finding.kind, finding.title, finding.backtrace) =
            (fault.kind, fault.title, fault.backtrace);
        finding.events = input.lines.iter().map(ToString::to_string).collect();
        finding.millis = input.millis;
        finding.found_after_millis = self.began.elapsed().as_millis() as u64;
        self.explorer
            .context
            .note(format!("{word} in {}: {}", finding.name, finding.title));
        state.findings.push(finding);
        Ok(())
    }
}

/// Why a case whose own play went so cannot be searched.
fn why_not(tried: &Tried, input: &Input) -> Option<String> {
    let output = &tried.output;
    let is_lost = !output.outcome.ran() || output.outcome == Outcome::NoOutput;
    let is_too_soon =
        output.extent() != Extent::Stopped && input.lines.is_empty() && input.millis < FIRST_MILLIS;
    let reason = output.detail.clone();
    (is_lost || is_too_soon)
        .then(|| reason.unwrap_or_else(|| "it quits before it can be given input".to_owned()))
}
