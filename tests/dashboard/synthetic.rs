//! Labs whose results are made up, for shapes and faults that no real engine shows on demand.

use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_model::{
    Build, BuildKind, Case, CaseKey, CaseResult, Digest, Frame, Outcome, Output, Plan,
    PlannedTarget, RunId, Size, Target,
};
use tempfile::TempDir;

use crate::server::Server;

pub const TARGET: &str = "game";
pub const RED: [u8; 4] = [200, 0, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 200, 255];
pub const GREEN: [u8; 4] = [0, 160, 0, 255];

pub struct SyntheticLab {
    pub dir: TempDir,
    pub lab: Lab,
}

/// A query with its values encoded.
pub fn query(pairs: &[(&str, &str)]) -> String {
    let url = reqwest::Url::parse_with_params("http://localhost", pairs).unwrap();
    url.query().unwrap().to_owned()
}

/// The query that names a case of [`TARGET`].
pub fn of(case: &str) -> String {
    query(&[("target", TARGET), ("case", case)])
}

impl SyntheticLab {
    pub fn new() -> Self {
        let dir = TempDir::new().unwrap();
        let lab = Lab::create(dir.path()).unwrap();
        Self { dir, lab }
    }

    /// Two runs: `a`, `b` and `c` turn from red to blue, `d` crashes, and `e` stays as it was.
    pub fn with_news() -> Self {
        let fixture = Self::new();
        fixture.run(&["a", "b", "c", "d", "e"].map(|case| (case, fixture.shows(RED))));
        let (red, blue) = (fixture.shows(RED), fixture.shows(BLUE));
        let crash = Output {
            detail: Some("SIGSEGV".to_owned()),
            log_tail: vec!["about to fall".to_owned()],
            ..Output::bare(Outcome::Crashed)
        };
        fixture.run(&[
            ("a", blue.clone()),
            ("b", blue.clone()),
            ("c", blue),
            ("d", crash),
            ("e", red),
        ]);
        fixture
    }

    pub fn serve(&self) -> Server {
        Server::start(self.dir.path())
    }

    pub fn picture(&self, width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Digest {
        let picture = Picture::from_fn(Size { width, height }, pixel);
        self.lab.blobs().add_picture(&picture).unwrap()
    }

    /// A 64 × 48 picture of a square on white.
    pub fn square(&self, colour: [u8; 4]) -> Digest {
        let is_inside = |x, y| (10..30).contains(&x) && (10..30).contains(&y);
        self.picture(
            64,
            48,
            |x, y| if is_inside(x, y) { colour } else { [255; 4] },
        )
    }

    /// A whole play of these pictures, as frames 1, 2 and so on.
    pub fn plays(&self, pictures: &[Digest]) -> Output {
        let frames = pictures.iter().zip(1..);
        Output {
            frames: frames
                .map(|(&it, n): (_, u32)| Frame::exact(n.to_string(), it))
                .collect(),
            ..Output::bare(Outcome::Ok)
        }
    }

    pub fn shows(&self, colour: [u8; 4]) -> Output {
        self.plays(&[self.square(colour)])
    }

    pub fn logs(&self, log: &str, output: Output) -> Output {
        let log = Some(self.lab.blobs().add(log.as_bytes()).unwrap());
        Output { log, ..output }
    }

    pub fn plan(&self, cases: &[&str], adjust: impl FnOnce(&mut Plan)) -> RunId {
        let target = Target {
            id: TARGET.to_owned(),
            cases: cases.iter().copied().map(Case::named).collect(),
            ..Target::default()
        };
        let build = Build {
            digest: Digest::of("engine"),
            exe: "engine".to_owned(),
            kind: BuildKind::Program,
        };
        let mut plan = Plan::new(
            build,
            vec![PlannedTarget {
                target,
                filtered: false,
            }],
        );
        adjust(&mut plan);
        self.lab.plan(&plan).unwrap()
    }

    pub fn hand_in(&self, run: RunId, key: CaseKey, attempt: u32, output: &Output) {
        let result = CaseResult {
            run,
            key,
            attempt,
            output: output.clone(),
            millis: 100,
            worker: "here".to_owned(),
            under_load: false,
            raw_log: None,
        };
        self.lab.hand_in(&result).unwrap();
    }

    pub fn run(&self, results: &[(&str, Output)]) -> RunId {
        self.run_with(results, |_| {})
    }

    pub fn run_with(&self, results: &[(&str, Output)], adjust: impl FnOnce(&mut Plan)) -> RunId {
        let cases: Vec<_> = results.iter().map(|(case, _)| *case).collect();
        let mut target = String::new();
        let run = self.plan(&cases, |plan| {
            adjust(plan);
            target.clone_from(&plan.targets[0].target.id);
        });
        for (case, output) in results {
            self.hand_in(run, CaseKey::new(&target, *case), 1, output);
        }
        run
    }
}

/// One field of each item of a paged answer, as text.
pub fn column(page: &serde_json::Value, field: &str) -> Vec<String> {
    let text = |value: &serde_json::Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let items = page["items"]
        .as_array()
        .unwrap_or_else(|| panic!("no items in {page}"));
    items.iter().map(|item| text(&item[field])).collect()
}
