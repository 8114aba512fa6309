//! Plays a history on a lab, as its CI, its worker and its reviewers would.

use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_history::upkeep::Retention;
use framelab_model::{
    Build, BuildKind, Case, CaseKey, CaseResult, Decision, Digest, Ending, Frame, Outcome, Output,
    Plan, PlannedTarget, Rect, Revision, RunId, Target, Verdict,
};
use tempfile::TempDir;

use crate::history::{Branch, End, History, Play};

/// What the lab says of the case in one commit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Seen {
    pub verdict: Option<Verdict>,
    pub news: bool,
    pub in_doubt: bool,
    pub change: Option<Digest>,
    pub decision: Option<Decision>,
    /// The commits that it was compared with.
    pub baselines: [Option<usize>; 2],
}

impl Seen {
    /// Less the baselines, for which equal results may stand in.
    pub fn meaning(&self) -> Self {
        Self {
            baselines: [None; 2],
            ..self.clone()
        }
    }
}

pub struct Player<'a> {
    history: &'a History,
    lab: Lab,
    /// Each commit's run, and how many attempts it has had.
    runs: Vec<Option<(RunId, usize)>>,
    mask: Option<u32>,
    pub drops_pixels: bool,
    _folder: TempDir,
}

fn key() -> CaseKey {
    CaseKey::new("game", "intro")
}

fn plan(series: &str, cases: &[&str], revision: Revision) -> Plan {
    let build = Build {
        digest: Digest::of_json(&revision),
        exe: "engine".into(),
        kind: BuildKind::Folder,
    };
    let target = Target {
        id: "game".into(),
        cases: cases.iter().copied().map(Case::named).collect(),
        ..Target::default()
    };
    let filtered = false;
    Plan {
        series: series.into(),
        revision,
        ..Plan::new(build, vec![PlannedTarget { target, filtered }])
    }
}

impl<'a> Player<'a> {
    pub fn new(history: &'a History) -> Self {
        let folder = TempDir::new().unwrap();
        let lab = Lab::create(folder.path()).unwrap();
        // A mask needs its target.
        lab.plan(&plan("aside", &["intro"], Revision::default()))
            .unwrap();
        Self {
            history,
            lab,
            runs: vec![None; history.commits.len()],
            mask: None,
            drops_pixels: false,
            _folder: folder,
        }
    }

    pub fn run(&mut self, commit: usize) {
        for _ in 0..=self.history.commits[commit].attempts.len() {
            self.step(commit);
        }
    }

    /// Plans a commit's run, or hands in its next attempt.
    pub fn step(&mut self, at: usize) {
        let commit = &self.history.commits[at];
        let Some((run, made)) = self.runs[at] else {
            let revision = Revision {
                commit: Some(at.to_string()),
                branch: Some(match commit.branch {
                    Branch::PullRequest => format!("pull/{at}"),
                    other => format!("{other:?}"),
                }),
                off_main: commit.branch != Branch::Main,
                release: commit.branch == Branch::Release,
                ancestors: Some(commit.ancestors.iter().map(usize::to_string).collect()),
                ..Revision::default()
            };
            let case = if commit.attempts.is_empty() {
                "other"
            } else {
                "intro"
            };
            let run = self.lab.plan(&plan("main", &[case], revision)).unwrap();
            if commit.attempts.is_empty() {
                self.hand_in(run, case, 1, Output::bare(Outcome::Ok));
            }
            self.runs[at] = Some((run, 0));
            return;
        };
        let output = self.output(run, &commit.attempts[made]);
        self.hand_in(run, "intro", made as u32 + 1, output);
        self.runs[at] = Some((run, made + 1));
    }

    fn hand_in(&self, run: RunId, case: &str, attempt: u32, output: Output) {
        let result = CaseResult {
            run,
            key: CaseKey::new("game", case),
            attempt,
            output,
            millis: 1,
            worker: "one".into(),
            under_load: false,
            raw_log: None,
        };
        self.lab.hand_in(&result).unwrap();
    }

    fn output(&self, run: RunId, play: &Play) -> Output {
        let (outcome, errors): (_, &[&str]) = match play.end {
            End::Ok => (Outcome::Ok, &[]),
            End::Failed => (Outcome::Failed, &["an error"]),
            End::GaveUp => (
                Outcome::Failed,
                &["framelab: the engine exited with code 1"],
            ),
            End::Crash => (Outcome::Crashed, &[]),
            End::Hang => (Outcome::TimedOut, &[]),
        };
        let text: String = play.lines.iter().map(|line| format!("{line}\n")).collect();
        let blobs = self.lab.blobs();
        let mut output = Output {
            complete: play.is_complete(),
            ended: if play.end == End::Hang {
                Ending::Time
            } else {
                Ending::Engine
            },
            errors: errors.iter().copied().map(String::from).collect(),
            replay: (!text.is_empty()).then(|| blobs.add(text.as_bytes()).unwrap()),
            ..Output::bare(outcome)
        };
        let shard = self
            .drops_pixels
            .then(|| self.lab.shard(run, None).unwrap());
        let assignment = shard.and_then(|mut shard| shard.cases.pop());
        for (at, &levels) in play.pictures.iter().enumerate() {
            let drawn = picture(levels);
            let mut frame = Frame::exact(at.to_string(), drawn.digest());
            let old = assignment
                .as_ref()
                .and_then(|it| Some((it.frames.get(at)?.kept, &it.threshold)));
            match old.filter(|&(old, _)| old != frame.seen) {
                Some((old, under))
                    if framelab_frames::count(&blobs.picture(old).unwrap(), &drawn, under) == 0 =>
                {
                    (frame.kept, output.dropped_under) = (old, Some(under.clone()));
                }
                _ => drop(blobs.add_picture(&drawn).unwrap()),
            }
            output.frames.push(frame);
        }
        output
    }

    pub fn set_mask(&mut self, is_on: bool) {
        let rect = Rect {
            x: 0,
            y: 0,
            width: 1,
            height: 1,
        };
        self.mask = match (self.mask, is_on) {
            (None, true) => Some(self.lab.add_mask("game", None, rect, "ann", "").unwrap()),
            (Some(id), false) => self.lab.remove_mask(id, "ann").map(|()| None).unwrap(),
            (mask, _) => mask,
        };
    }

    pub fn review_as_written(&self, commit: usize) {
        let seen = self.seen(commit);
        if let (Some(change), None, Some(decision)) = (
            seen.change,
            seen.decision,
            self.history.commits[commit].review,
        ) {
            self.lab.review(&[change], decision, "ann", "").unwrap();
        }
    }

    /// Makes the decisions of another lab on those of its changes that this one has so far.
    pub fn review_like(&self, truth: &[Seen]) {
        for seen in truth {
            if let (Some(change), Some(decision)) = (seen.change, seen.decision)
                && self.lab.reviews(change).unwrap().is_empty()
                && self.lab.browse().first_run_of(change).unwrap().is_some()
            {
                self.lab.review(&[change], decision, "ann", "").unwrap();
            }
        }
    }

    pub fn gc(&self) {
        let all_it_can = Retention {
            runs: Some(1),
            ..Retention::default()
        };
        self.lab.upkeep().gc(all_it_can, false).unwrap();
    }

    pub fn seen(&self, commit: usize) -> Seen {
        let Ok(case) = self.lab.case_report(self.runs[commit].unwrap().0, &key()) else {
            return Seen::default();
        };
        let commit_of = |run| {
            self.runs
                .iter()
                .position(|it| it.map(|it| it.0) == Some(run))
        };
        Seen {
            verdict: Some(case.verdict),
            news: case.news,
            in_doubt: !case.exact && !case.news,
            change: case.change,
            decision: case.review.map(|review| review.decision),
            baselines: [case.baseline, case.frames_baseline].map(|run| run.and_then(commit_of)),
        }
    }

    pub fn seen_all(&self) -> Vec<Seen> {
        (0..self.runs.len())
            .map(|commit| self.seen(commit))
            .collect()
    }

    pub fn expect_sound(&self) -> Result<(), String> {
        let problems = self.lab.upkeep().fsck().unwrap().problems;
        problems.into_iter().next().map_or(Ok(()), Err)
    }
}

fn picture(levels: [u8; 2]) -> Picture {
    let png = framelab_testkit::png(2, 1, |x, _| [levels[x as usize] * 99, 0, 0, 255]);
    Picture::decode(&png).unwrap()
}
