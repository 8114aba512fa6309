//! `gc`, `fsck` and `backup`.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use framelab_history::upkeep::Retention;
use framelab_model::{Blob, Decision, Plan, RunId, Status, Verdict};

use crate::fixture::{Fixture, dot, key, plan, result};

const ALL_IT_CAN: Retention = Retention {
    age: None,
    runs: Some(1),
    bytes: None,
};

fn on_branch(name: &str) -> Plan {
    let mut plan = plan(&["intro"]);
    (plan.revision.off_main, plan.revision.branch) = (true, Some(name.into()));
    plan
}

fn runs(lab: &Fixture) -> Vec<u32> {
    lab.lab
        .latest_runs(None, 99)
        .unwrap()
        .iter()
        .rev()
        .map(|run| run.run.0)
        .collect()
}

fn age(lab: &Fixture, blob: Blob) {
    let long_ago = SystemTime::now() - Duration::from_secs(7 * 24 * 3600);
    File::open(lab.lab.blobs().path(blob))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
}

#[test]
fn baselines_and_undecided_or_reviewed_changes_stay() {
    let lab = Fixture::new();
    for level in [0, 0, 0, 50, 50, 50] {
        lab.draw(level);
    }
    let reviewed = lab.run(&on_branch("one"), &[lab.drawing(100)]);
    lab.decide(reviewed, Decision::Rejected);
    lab.run(&on_branch("one"), &[lab.drawing(150)]);
    lab.run(&on_branch("one"), &[lab.drawing(200)]);
    for _ in 0..3 {
        lab.draw(50);
    }
    let (inbox, reports) = (
        lab.inbox(),
        [4, 7, 9, 12].map(|run| lab.lab.report(RunId(run)).unwrap()),
    );

    let dry = lab.lab.upkeep().gc(ALL_IT_CAN, true).unwrap();
    assert_eq!(
        (
            runs(&lab).len(),
            lab.lab.blobs().contains(Blob::picture(dot(150).digest()))
        ),
        (12, true)
    );
    let done = lab.lab.upkeep().gc(ALL_IT_CAN, false).unwrap();
    assert_eq!(dry, done);
    // 3, 6 and 11 are baselines; 8 was superseded unreviewed, and its picture goes with it.
    assert_eq!(
        (runs(&lab), done.removed_blobs),
        (vec![1, 3, 4, 6, 7, 9, 11, 12], 1)
    );
    assert_eq!(
        (
            lab.inbox(),
            [4, 7, 9, 12].map(|run| lab.lab.report(RunId(run)).unwrap())
        ),
        (inbox, reports)
    );
    assert_eq!(lab.lab.upkeep().fsck().unwrap().problems, [""; 0]);
    assert_eq!(lab.verdict(lab.draw(50)), Verdict::Same);
}

#[test]
fn the_baseline_of_a_case_that_has_not_run_for_long_stays() {
    let lab = Fixture::new();
    lab.draw(0);
    let last = lab.draw(0);
    let mut other = plan(&["outro"]);
    other.targets[0].filtered = true;
    for _ in 0..3 {
        let run = lab.lab.plan(&other).unwrap();
        lab.lab
            .hand_in(&result(run, "outro", lab.drawing(0)))
            .unwrap();
    }
    lab.lab
        .upkeep()
        .gc(
            Retention {
                age: Some(Duration::ZERO),
                ..Retention::default()
            },
            false,
        )
        .unwrap();
    assert_eq!(lab.case(lab.draw(99)).baseline, Some(last));
}

#[test]
fn a_trimmed_run_keeps_its_counts_and_is_not_compared_as_if_whole() {
    let lab = Fixture::new();
    for level in [0, 99, 99, 99] {
        let run = lab.run(&plan(&["intro", "outro"]), &[lab.drawing(level)]);
        lab.lab
            .hand_in(&result(run, "outro", lab.drawing(0)))
            .unwrap();
    }
    let collected = lab
        .lab
        .upkeep()
        .gc(
            Retention {
                bytes: Some(1),
                ..Retention::default()
            },
            false,
        )
        .unwrap();
    assert_eq!(collected.trimmed_runs, [RunId(2)]);
    let summary = lab.lab.summary(RunId(2)).unwrap();
    assert_eq!(
        (
            summary.counts.planned,
            summary.counts.trimmed,
            summary.status
        ),
        (2, 1, Status::News)
    );
    assert!(
        lab.lab
            .compare(RunId(2), RunId(4))
            .unwrap_err()
            .to_string()
            .contains("gc")
    );
    assert!(
        lab.lab
            .compare_case(RunId(2), RunId(4), &key("outro"))
            .is_err()
    );
    assert_eq!(lab.lab.upkeep().fsck().unwrap().problems, [""; 0]);
}

#[test]
fn a_lab_within_its_limits_loses_nothing() {
    let lab = Fixture::new();
    for _ in 0..4 {
        lab.draw(0);
    }
    let roomy = Retention {
        age: Some(Duration::from_secs(3600)),
        runs: Some(4),
        bytes: Some(1 << 30),
    };
    lab.lab.upkeep().gc(roomy, false).unwrap();
    assert_eq!(runs(&lab), [1, 2, 3, 4]);
}

#[test]
fn runs_and_uploads_under_way_stay() {
    let lab = Fixture::new();
    let waiting = lab.lab.plan(&plan(&["intro"])).unwrap();
    lab.draw(0);
    let [uploaded, promised, forgotten] =
        [10, 20, 30].map(|level| Blob::picture(lab.drawing(level).frames[0].kept));
    age(&lab, promised);
    age(&lab, forgotten);
    assert!(lab.lab.blobs().missing(&[promised]).is_empty());
    lab.lab.upkeep().gc(ALL_IT_CAN, false).unwrap();
    assert_eq!(
        [uploaded, promised, forgotten].map(|blob| lab.lab.blobs().contains(blob)),
        [true, true, false]
    );
    lab.lab
        .hand_in(&result(waiting, "intro", lab.drawing(10)))
        .unwrap();
}

#[test]
fn fsck_names_lost_and_damaged_blobs_and_broken_rows() {
    let lab = Fixture::new();
    lab.draw(0);
    lab.draw(99);
    let [lost, damaged] = [0, 99].map(|level| Blob::picture(dot(level).digest()));
    fs::remove_file(lab.lab.blobs().path(lost)).unwrap();
    fs::write(lab.lab.blobs().path(damaged), dot(1).to_png()).unwrap();
    lab.database()
        .execute("DELETE FROM results WHERE run_id = 1", [])
        .unwrap();
    let problems = lab.lab.upkeep().fsck().unwrap().problems;
    let expected = [
        "verdicts without their result: 1".to_owned(),
        format!("{lost} is lost"),
        format!("{damaged} is damaged"),
    ];
    assert_eq!(problems.len(), expected.len(), "{problems:?}");
    assert!(
        problems
            .iter()
            .zip(&expected)
            .all(|(problem, words)| problem.contains(words)),
        "{problems:?}"
    );
}

#[test]
fn a_backup_made_while_results_arrive_opens_whole() {
    let (lab, copies) = (Fixture::new(), tempfile::tempdir().unwrap());
    lab.draw(0);
    lab.decide(lab.draw(99), Decision::Approved);
    std::thread::scope(|scope| {
        scope.spawn(|| (100..140).for_each(|level| assert!(lab.draw(level).0 > 2)));
        for name in ["a", "b", "c"] {
            let copy = lab.lab.upkeep().backup(&copies.path().join(name)).unwrap();
            assert_eq!(copy.upkeep().fsck().unwrap().problems, [""; 0]);
            assert_eq!(
                copy.report(RunId(2)).unwrap(),
                lab.lab.report(RunId(2)).unwrap()
            );
        }
    });
    assert!(
        lab.lab
            .upkeep()
            .backup(copies.path())
            .unwrap_err()
            .is_bad_input()
    );
}

fn put_packed(lab: &Fixture, level: u8, base: Option<u8>) -> framelab_history::Result<Blob> {
    let (picture, base) = (dot(level), base.map(dot));
    let file = framelab_frames::pack(
        &picture,
        picture.digest(),
        base.as_ref().map(|it| (it, it.digest())),
    );
    let blob = Blob::picture(picture.digest());
    lab.lab.blobs().put(blob, &mut &*file).map(|()| blob)
}

#[test]
fn a_picture_stays_while_a_needed_one_is_stored_as_its_difference() {
    let lab = Fixture::new();
    let chain = [(1, None), (2, Some(1)), (3, Some(2)), (4, Some(3))];
    let blobs = chain.map(|(level, base)| put_packed(&lab, level, base).unwrap());
    lab.draw(3);
    blobs.iter().for_each(|&blob| age(&lab, blob));
    assert_eq!(
        lab.lab
            .upkeep()
            .gc(ALL_IT_CAN, false)
            .unwrap()
            .removed_blobs,
        1
    );
    assert_eq!(lab.lab.blobs().missing(&blobs), blobs[3..]);
}

#[test]
fn no_picture_comes_to_rest_on_itself_or_on_too_many_or_on_none() {
    let lab = Fixture::new();
    assert!(
        put_packed(&lab, 1, Some(0))
            .unwrap_err()
            .to_string()
            .contains("lost or damaged")
    );
    put_packed(&lab, 0, None).unwrap();
    let blobs: Vec<_> = (1..200)
        .map(|level| put_packed(&lab, level, Some(level - 1)).unwrap())
        .collect();
    put_packed(&lab, 0, Some(1)).unwrap();
    let reopened = framelab_history::Lab::open(lab.dir.path()).unwrap();
    assert_eq!(
        reopened.blobs().picture(blobs[198].digest).unwrap(),
        dot(199)
    );
    assert_eq!(reopened.upkeep().fsck().unwrap().problems, [""; 0]);
}
