//! Commits on several branches, and what one case does in each.

use std::fmt;

use fastrand::Rng;
use framelab_model::Decision;

/// A picture of two pixels. The mask covers the first.
pub type Picture = [u8; 2];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Ok,
    /// To its end, with an error line.
    Failed,
    /// With an exit code that nobody explained.
    GaveUp,
    Crash,
    Hang,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Play {
    pub end: End,
    pub pictures: Vec<Picture>,
    pub lines: Vec<u8>,
}

impl Play {
    pub fn is_complete(&self) -> bool {
        matches!(self.end, End::Ok | End::Failed)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    Main,
    Release,
    PullRequest,
}

pub struct Commit {
    pub branch: Branch,
    /// Nearest first.
    pub ancestors: Vec<usize>,
    /// None where the case is not in the list.
    pub attempts: Vec<Play>,
    /// What a reviewer decides, if it has news that nobody has decided.
    pub review: Option<Decision>,
}

impl Commit {
    pub fn is_baseline(&self) -> bool {
        self.branch != Branch::PullRequest
    }
}

pub struct History {
    pub commits: Vec<Commit>,
    /// Whether the mask is in force in the end.
    pub is_masked: bool,
}

const LENGTH: usize = 6;

/// What an engine would draw and print, and where it stops.
#[derive(Clone)]
struct Engine {
    pictures: [Picture; LENGTH],
    lines: [u8; LENGTH],
    end: End,
    reach: [usize; 2],
}

impl Engine {
    fn change(&mut self, random: &mut Rng) {
        let at = random.usize(..LENGTH);
        match random.u8(..8) {
            0 => self.pictures[at][0] ^= 1,
            1 => self.pictures[at][1] ^= 1,
            2 => self.lines[at] ^= 1,
            3 => self.reach[random.usize(..2)] = at,
            4 => (self.end, self.reach) = (End::Ok, [LENGTH; 2]),
            5 => (self.end, self.reach) = (End::Hang, [at + 1; 2]),
            _ => {
                let ends = [End::Ok, End::Failed, End::GaveUp, End::Crash, End::Hang];
                self.end = ends[random.usize(..ends.len())];
                if random.bool() {
                    self.reach = [at; 2];
                }
            }
        }
    }

    /// How far a hang gets depends on the machine.
    fn play(&self, random: &mut Rng) -> Play {
        let lag = if self.end == End::Hang {
            random.usize(..3)
        } else {
            0
        };
        let [pictures, lines] = self.reach.map(|reach| reach.saturating_sub(lag));
        Play {
            end: self.end,
            pictures: self.pictures[..pictures].to_vec(),
            lines: self.lines[..lines].to_vec(),
        }
    }
}

impl History {
    pub fn random(random: &mut Rng) -> Self {
        let mut history = Self {
            commits: Vec::new(),
            is_masked: random.u8(..3) == 0,
        };
        let first = Engine {
            pictures: [[0; 2]; LENGTH],
            lines: [0; LENGTH],
            end: [End::Ok, End::Ok, End::Hang, End::Crash][random.usize(..4)],
            reach: [LENGTH; 2],
        };
        let flakiness = [0, 0, 2, 4][random.usize(..4)];
        // Each commit's engine, and the one that it turns into at times.
        let mut engines: Vec<(Engine, Engine)> = Vec::new();
        for _ in 0..random.usize(4..14) {
            let (branch, ancestors) = history.next_place(random);
            let parent = ancestors.first().map(|&it| engines[it].clone());
            let (mut engine, mut odd) = parent.unwrap_or((first.clone(), first.clone()));
            match random.u8(..10) {
                0..=3 => (0..random.u8(1..3)).for_each(|_| engine.change(random)),
                // A revert, or another commit's change once more.
                4 if !engines.is_empty() => {
                    engine = engines[random.usize(..engines.len())].0.clone()
                }
                5 if flakiness > 0 => engine = odd.clone(),
                _ => {}
            }
            let mut attempts = vec![engine.play(random)];
            if random.u8(..12) < flakiness {
                if random.bool() {
                    odd = engine.clone();
                    odd.change(random);
                }
                attempts.insert(random.usize(..2), odd.play(random));
            } else if random.u8(..16) == 0 {
                attempts.clear();
            }
            engines.push((engine, odd));
            let reviews = [None, Some(Decision::Approved), Some(Decision::Rejected)];
            history.commits.push(Commit {
                branch,
                ancestors,
                attempts,
                review: reviews[random.usize(..3)],
            });
        }
        history
    }

    fn next_place(&self, random: &mut Rng) -> (Branch, Vec<usize>) {
        let on = |branch| {
            let commits = self.commits.iter().enumerate().rev();
            Vec::from_iter(
                commits
                    .filter(|(_, it)| it.branch == branch)
                    .map(|(at, _)| at),
            )
        };
        let after = |parent: usize| [&[parent], &*self.commits[parent].ancestors].concat();
        let (main, release) = (on(Branch::Main), on(Branch::Release));
        if main.is_empty() {
            return (Branch::Main, Vec::new());
        }
        let any_of_main = main[random.usize(..main.len())];
        match random.u8(..10) {
            0 | 1 => (Branch::PullRequest, after(any_of_main)),
            2 => (
                Branch::Release,
                after(*release.first().unwrap_or(&any_of_main)),
            ),
            3 if !release.is_empty() => (Branch::PullRequest, after(release[0])),
            // A commit beside the last one, which the next one merges.
            4 if main.len() > 1 => (Branch::Main, after(main[1])),
            _ => (Branch::Main, main),
        }
    }
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "masked: {}", self.is_masked)?;
        for (at, it) in self.commits.iter().enumerate() {
            writeln!(
                f,
                "{at}: {:?} after {:?}, {:?}",
                it.branch, it.ancestors, it.review
            )?;
            for play in &it.attempts {
                writeln!(
                    f,
                    "     {:?} {:?} {:?}",
                    play.end, play.pictures, play.lines
                )?;
            }
        }
        Ok(())
    }
}
