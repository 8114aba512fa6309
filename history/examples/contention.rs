//! How long other writers wait behind heavy judging, and how a mask's cost grows.
//!
//!     cargo run --release -p framelab-history --example contention -- FOLDER
//!
//! It prints a line for each figure, and exits 1 if one falls short.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_model::{
    Build, BuildKind, Case, CaseKey, CaseResult, Digest, Frame, Outcome, Output, Plan,
    PlannedTarget, Rect, RunId, Target, Verdict,
};
use rayon::prelude::*;

const MAX_WAIT: Duration = Duration::from_millis(100);
const CHANGED_FRAMES: u32 = 2000;
/// A change may cost so many times as much in ten times the history.
const MAX_GROWTH: f64 = 1.5;
/// Where the pictures differ from each other, and where they do not.
const COUNTER: Rect = rect(0, 16);
const ELSEWHERE: Rect = rect(32, 16);

const fn rect(x: u32, width: u32) -> Rect {
    Rect {
        x,
        y: 0,
        width,
        height: 1,
    }
}

/// Stores a picture that shows a number in its first pixels.
fn picture(lab: &Lab, (width, height): (u32, u32), number: u32) -> Digest {
    let png = framelab_testkit::png(width, height, |x, y| match (x, y) {
        (0..16, 0) => [(number >> x & 1) as u8 * 255, 0, 0, 255],
        _ => [(x / 8) as u8, (y / 8) as u8, (x ^ y) as u8 & 32, 255],
    });
    let picture = Picture::decode(&png).unwrap();
    lab.blobs().add_picture(&picture).unwrap()
}

fn plan(lab: &Lab, target: &str, cases: u32, commit: u32) -> RunId {
    let build = Build {
        digest: Digest::of_json(&commit),
        exe: "engine".into(),
        kind: BuildKind::Folder,
    };
    let target = Target {
        id: target.into(),
        cases: (0..cases).map(|it| Case::named(it.to_string())).collect(),
        ..Target::default()
    };
    let (series, filtered) = (target.id.clone(), false);
    let mut plan = Plan::new(build, vec![PlannedTarget { target, filtered }]);
    plan.revision.commit = Some(format!("{series} {commit}"));
    plan.revision.ancestors = Some(
        (0..commit)
            .rev()
            .map(|it| format!("{series} {it}"))
            .collect(),
    );
    lab.plan(&Plan { series, ..plan }).unwrap()
}

fn hand_in(lab: &Lab, run: RunId, key: CaseKey, pictures: &[Digest]) -> Verdict {
    let frames = pictures
        .iter()
        .zip(1..)
        .map(|(&it, at): (_, u32)| Frame::exact(at.to_string(), it));
    let result = CaseResult {
        run,
        key,
        attempt: 1,
        output: Output {
            frames: frames.collect(),
            ..Output::bare(Outcome::Ok)
        },
        millis: 1,
        worker: "bench".into(),
        under_load: false,
        raw_log: None,
    };
    lab.hand_in(&result).unwrap().verdict
}

fn play(lab: &Lab, commit: u32, pictures: &[Digest]) -> Verdict {
    let run = plan(lab, "game", 1, commit);
    hand_in(lab, run, CaseKey::new("game", "0"), pictures)
}

/// Times some work while two writers each hand in a result every 10 ms: one in the same process,
/// and one on a connection of its own. Gives the longest that any of those took, too.
fn beside_writers(lab: &Lab, name: &str, work: impl FnOnce()) -> (Duration, Duration) {
    const CASES: u32 = 10_000;
    let is_done = AtomicBool::new(false);
    let writers = [lab.clone(), Lab::open(lab.dir()).unwrap()];
    let targets = [0, 1].map(|number| format!("{name} {number}"));
    let runs = targets.each_ref().map(|target| plan(lab, target, CASES, 0));
    thread::scope(|scope| {
        let write = |at: usize| {
            let cases = (0..CASES).take_while(|_| !is_done.load(Ordering::Relaxed));
            let timed = cases.map(|case| {
                thread::sleep(Duration::from_millis(10));
                let key = CaseKey::new(&targets[at], case.to_string());
                time(|| hand_in(&writers[at], runs[at], key, &[]))
            });
            timed.max().unwrap_or_default()
        };
        let threads = [0, 1].map(|at| scope.spawn(move || write(at)));
        let took = time(work);
        is_done.store(true, Ordering::Relaxed);
        let waits = threads.map(|thread| thread.join().unwrap());
        (took, waits[0].max(waits[1]))
    })
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn fresh_lab(work: &Path) -> (tempfile::TempDir, Lab) {
    let folder = tempfile::tempdir_in(work).unwrap();
    let lab = Lab::create(folder.path()).unwrap();
    (folder, lab)
}

fn report_wait(what: &str, (took, wait): (Duration, Duration)) -> bool {
    println!("{what}: {took:.2?}; the longest other write: {wait:.1?}");
    wait <= MAX_WAIT
}

fn changed_frames(work: &Path) -> bool {
    let (_folder, lab) = fresh_lab(work);
    let numbers = (0..2 * CHANGED_FRAMES).into_par_iter();
    let pictures: Vec<_> = numbers.map(|it| picture(&lab, (640, 480), it)).collect();
    let (old, new) = pictures.split_at(CHANGED_FRAMES as usize);
    play(&lab, 0, old);
    let judge = || assert_eq!(play(&lab, 1, new), Verdict::Changed);
    let mask = || assert!(lab.add_mask("game", None, COUNTER, "bench", "").is_ok());
    report_wait("2,000 changed frames", beside_writers(&lab, "judge", judge))
        & report_wait("a mask on them", beside_writers(&lab, "mask", mask))
}

/// In a history of runs that each make a change, among so many pictures: the seconds for a mask
/// that covers every change, for lifting it, and for one that touches none.
fn masks(work: &Path, runs: u32, pictures: u32) -> ([f64; 3], bool) {
    let (_folder, lab) = fresh_lab(work);
    for commit in 0..runs {
        play(&lab, commit, &[picture(&lab, (64, 48), commit % pictures)]);
    }
    let add = |rect| lab.add_mask("game", None, rect, "bench", "").unwrap();
    let undecided = || lab.browse().inbox_counts().unwrap().undecided;
    let mut id = 0;
    let covering = beside_writers(&lab, "add", || id = add(COUNTER));
    assert_eq!(undecided(), 0);
    let lifting = beside_writers(&lab, "lift", || lab.remove_mask(id, "bench").unwrap());
    assert_eq!(undecided(), runs - 1);
    let missing = beside_writers(&lab, "miss", || id = add(ELSEWHERE));
    let figures = [
        ("a mask", covering),
        ("lifting it", lifting),
        ("a mask elsewhere", missing),
    ];
    let held = figures.map(|(what, times)| {
        report_wait(
            &format!("{runs} runs of {pictures} pictures, {what}"),
            times,
        )
    });
    (
        figures.map(|(_, (took, _))| took.as_secs_f64()),
        !held.contains(&false),
    )
}

fn main() -> ExitCode {
    let work = std::env::args_os().nth(1).map(PathBuf::from);
    let work = work.expect("name a folder for scratch files");
    std::fs::create_dir_all(&work).unwrap();
    let mut holds = changed_frames(&work);
    for pictures in [2, 4000] {
        let [(short, one), (long, other)] = [400, 4000].map(|runs| masks(&work, runs, pictures));
        let growth = [0, 1].map(|at| long[at] / short[at] / 10.0);
        println!(
            "in ten times the history, a change costs {growth:.2?} times as much to mask and to unmask"
        );
        holds &= one && other && growth.iter().all(|&it| it <= MAX_GROWTH);
    }
    ExitCode::from(u8::from(!holds))
}
