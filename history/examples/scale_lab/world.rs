//! An invented engine's history: what each case does in each run. It is a function of the run's
//! number alone, so a lab can be grown in several goes.

use framelab_model::{
    Build, BuildKind, Case, CaseKey, Digest, Plan, PlannedTarget, Revision, Target,
};

/// How many movies each of the targets on ScummVM's Director buildbot has.
const TARGET_SIZES: [usize; 70] = [
    463, 369, 369, 368, 368, 253, 250, 249, 249, 248, 248, 241, 232, 228, 228, 228, 228, 228, 228,
    228, 228, 228, 228, 226, 220, 219, 219, 217, 209, 199, 195, 164, 163, 162, 162, 162, 161, 160,
    159, 154, 151, 148, 122, 121, 99, 89, 79, 50, 46, 41, 39, 38, 34, 34, 33, 31, 31, 26, 14, 14,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
];
/// As many as `run --repo` lists.
pub const ANCESTORS: u32 = 20_000;
const COMMITS_A_RUN: u32 = 3;
const SHARDS: u32 = 32;
/// A longer history starts over after so many runs.
pub const PERIOD: u32 = 200;
/// With the crashes, their fixes and the flakes, these come to 1% of the cases.
const REDRAWN_A_RUN: usize = 96;
const CRASHES_A_RUN: usize = 4;
const FLAKES_A_RUN: usize = 2;
const RUNS_TO_FIX: u32 = 5;

/// What a case is like from the first run on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Sound,
    /// Plays to its end, with errors.
    Failing,
    /// Has never played to its end.
    Hopeless,
    Flaky,
}

impl Nature {
    pub fn of(case: usize) -> Self {
        match case {
            _ if case % 500 == 7 => Self::Flaky,
            _ if case % 20 == 3 => Self::Failing,
            _ if case % 40 == 9 => Self::Hopeless,
            _ => Self::Sound,
        }
    }
}

/// What a case does under one build.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Play {
    /// How often its picture has changed.
    pub version: u32,
    /// The run that fixes its crash, while it has one.
    pub crashes_until: Option<u32>,
    /// Whether its first attempt draws something else.
    pub flakes: bool,
}

/// The main branch as it stands after some run, and what that run's cases did.
pub struct World {
    pub keys: Vec<CaseKey>,
    pub run: u32,
    /// How many runs came before the history last started over.
    shift: u32,
    /// The newest run of the main branch before this one.
    pub baseline: u32,
    pub before: Vec<Play>,
    pub now: Vec<Play>,
}

impl World {
    pub fn after(runs: u32) -> Self {
        let keys: Vec<_> = TARGET_SIZES
            .iter()
            .enumerate()
            .flat_map(|(target, &size)| (0..size).map(move |movie| key(target, movie)))
            .collect();
        let plays = vec![Play::default(); keys.len()];
        let shift = (runs / PERIOD).saturating_sub(1) * PERIOD;
        let mut world = Self {
            keys,
            run: shift,
            shift,
            baseline: 0,
            before: plays.clone(),
            now: plays,
        };
        (shift..runs).for_each(|_| world.advance());
        world
    }

    /// One run in ten is of a pull request, which is never merged.
    pub fn is_branch(&self) -> bool {
        self.run % 10 == 5
    }

    /// Goes on to a run in which every case does what it did.
    pub fn idle(&mut self) {
        if !self.is_branch() {
            self.baseline = self.run;
            self.before.clone_from(&self.now);
        }
        self.run += 1;
        self.now.clone_from(&self.before);
        self.now.iter_mut().for_each(|play| play.flakes = false);
    }

    /// Goes on to a run in which 1% of the cases change.
    pub fn advance(&mut self) {
        self.idle();
        let run = self.run - self.shift;
        if run == 1 {
            return;
        }
        let mut random = fastrand::Rng::with_seed(run.into());
        let mut pick = |nature| loop {
            let case = random.usize(..self.keys.len());
            if Nature::of(case) == nature && self.before[case].crashes_until.is_none() {
                return case;
            }
        };
        for play in &mut self.now {
            play.crashes_until.take_if(|&mut fixed| fixed <= run);
        }
        for _ in 0..REDRAWN_A_RUN {
            self.now[pick(Nature::Sound)].version += 1;
        }
        for crash in 0..CRASHES_A_RUN {
            let is_for_good = crash == 0 && run.is_multiple_of(10);
            let fixed = if is_for_good {
                u32::MAX
            } else {
                run + RUNS_TO_FIX
            };
            self.now[pick(Nature::Sound)].crashes_until = Some(fixed);
        }
        for _ in 0..FLAKES_A_RUN {
            self.now[pick(Nature::Flaky)].flakes = true;
        }
    }

    /// Whether a case's rows in this run follow from those in the baseline run.
    pub fn is_quiet(&self, case: usize) -> bool {
        let play = self.now[case];
        self.run > 1
            && play == self.before[case]
            && play.crashes_until.is_none()
            && !matches!(Nature::of(case), Nature::Flaky | Nature::Hopeless)
    }

    /// The run's plan. Unless it is `deep`, its ancestors end at the lab's first run.
    pub fn plan(&self, deep: bool) -> Plan {
        let targets = self.keys.chunk_by(|one, other| one.target == other.target);
        let targets = targets.map(|keys| PlannedTarget {
            target: Target {
                id: keys[0].target.clone(),
                cases: keys.iter().map(|key| Case::named(&key.case)).collect(),
                ..Target::default()
            },
            filtered: false,
        });
        let build = Build {
            digest: Digest::of(format!("build {}", self.run)),
            exe: "scummvm".into(),
            kind: BuildKind::Folder,
        };
        let head = head(self.run);
        let oldest = if deep { head - ANCESTORS } else { ANCESTORS };
        let branch = self.is_branch().then(|| format!("pull/{}", self.run / 30));
        Plan {
            shards: SHARDS,
            revision: Revision {
                commit: Some(match &branch {
                    Some(branch) => commit(format!("{branch} {head}")),
                    None => commit(head.to_string()),
                }),
                subject: Some(format!("DIRECTOR: Rework part {} of the score", self.run)),
                off_main: branch.is_some(),
                branch: branch.or(Some("master".into())),
                ancestors: Some(
                    (oldest..head)
                        .rev()
                        .map(|n| commit(n.to_string()))
                        .collect(),
                ),
                repo_url: None,
                ..Revision::default()
            },
            ..Plan::new(build, targets.collect())
        }
    }
}

fn key(target: usize, movie: usize) -> CaseKey {
    let case = format!("FOLDER{:02}/MOVIE{movie:03}.MMM", movie / 25);
    CaseKey::new(format!("game-{target:02}"), case)
}

/// The number of a run's commit, or of the one that its pull request starts from.
pub fn head(run: u32) -> u32 {
    ANCESTORS + run * COMMITS_A_RUN
}

pub fn commit(name: String) -> String {
    Digest::of(name).to_string()[..40].to_owned()
}
