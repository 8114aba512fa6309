//! A lab with one target, and results for it.

use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_model::{
    Build, BuildKind, Case, CaseKey, CaseReport, CaseResult, Decision, Digest, Frame, Outcome,
    Output, Plan, PlannedTarget, RunId, Target, Verdict,
};
use tempfile::TempDir;

pub struct Fixture {
    pub lab: Lab,
    pub dir: TempDir,
}

pub fn key(case: &str) -> CaseKey {
    CaseKey::new("game", case)
}

pub fn plan(cases: &[&str]) -> Plan {
    let build = Build {
        digest: Digest::of("build"),
        exe: "engine".into(),
        kind: BuildKind::Folder,
    };
    let target = Target {
        id: "game".into(),
        cases: cases.iter().copied().map(Case::named).collect(),
        ..Target::default()
    };
    Plan::new(
        build,
        vec![PlannedTarget {
            target,
            filtered: false,
        }],
    )
}

pub fn result(run: RunId, case: &str, output: Output) -> CaseResult {
    CaseResult {
        run,
        key: key(case),
        attempt: 1,
        output,
        millis: 10,
        worker: "one".into(),
        under_load: false,
        raw_log: None,
    }
}

/// A black picture of 4 by 4 whose top left pixel is grey.
pub fn dot(level: u8) -> Picture {
    Picture::decode(&framelab_testkit::png(4, 4, |x, y| {
        if x + y == 0 {
            [level, level, level, 255]
        } else {
            [0, 0, 0, 255]
        }
    }))
    .unwrap()
}

impl Fixture {
    pub fn new() -> Self {
        let dir = TempDir::new().unwrap();
        Self {
            lab: Lab::create(dir.path()).unwrap(),
            dir,
        }
    }

    /// A complete play of one [`dot`].
    pub fn drawing(&self, level: u8) -> Output {
        let picture = self.lab.blobs().add_picture(&dot(level)).unwrap();
        Output {
            frames: vec![Frame::exact("1", picture)],
            ..Output::bare(Outcome::Ok)
        }
    }

    /// A run of the case `intro`, with an attempt for each output.
    pub fn run(&self, plan: &Plan, outputs: &[Output]) -> RunId {
        let run = self.lab.plan(plan).unwrap();
        for (output, attempt) in outputs.iter().zip(1..) {
            self.lab
                .hand_in(&CaseResult {
                    attempt,
                    ..result(run, "intro", output.clone())
                })
                .unwrap();
        }
        run
    }

    pub fn draw(&self, level: u8) -> RunId {
        self.run(&plan(&["intro"]), &[self.drawing(level)])
    }

    pub fn case(&self, run: RunId) -> CaseReport {
        self.lab.case_report(run, &key("intro")).unwrap()
    }

    pub fn verdict(&self, run: RunId) -> Verdict {
        self.case(run).verdict
    }

    pub fn decide(&self, run: RunId, decision: Decision) {
        self.lab
            .review(&[self.case(run).change.unwrap()], decision, "reviewer", "")
            .unwrap();
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.dir.path().join("framelab.db")).unwrap()
    }

    /// The runs under which the inbox lists a change.
    pub fn inbox(&self) -> Vec<u32> {
        let db = self.database();
        let mut query = db
            .prepare("SELECT listed_run FROM changes WHERE listed_run IS NOT NULL ORDER BY 1")
            .unwrap();
        query
            .query_map([], |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect()
    }
}
