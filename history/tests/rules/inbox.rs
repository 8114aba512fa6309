//! Which changes wait for someone.

use framelab_model::{Decision, Ending, Outcome, Output, RunKind, Verdict};

use crate::fixture::{Fixture, plan};

const NOTHING: [u32; 0] = [];

#[test]
fn an_undecided_change_stays_however_many_quiet_runs_follow() {
    let lab = Fixture::new();
    lab.draw(0);
    let change = lab.draw(99);
    for _ in 0..5 {
        lab.draw(99);
    }
    assert_eq!(lab.inbox(), [2]);
    lab.decide(change, Decision::Approved);
    assert_eq!(lab.inbox(), NOTHING);
    lab.decide(change, Decision::Undecided);
    assert_eq!(lab.inbox(), [2]);
    assert_eq!(
        lab.lab
            .reviews(lab.case(change).change.unwrap())
            .unwrap()
            .len(),
        2
    );
    assert!(lab.database().execute("DELETE FROM reviews", []).is_err());
}

#[test]
fn a_rejected_change_stays_until_the_case_recovers() {
    let lab = Fixture::new();
    lab.draw(0);
    lab.decide(lab.draw(99), Decision::Rejected);
    lab.draw(99);
    lab.draw(150);
    assert_eq!(lab.inbox(), [2, 4]);
    lab.draw(0);
    assert_eq!(lab.inbox(), [4, 5]);
}

#[test]
fn so_does_a_rejected_change_in_a_case_that_always_hangs() {
    let lab = Fixture::new();
    let hang = |level| {
        let output = Output {
            ended: Ending::Time,
            frames: lab.drawing(level).frames,
            ..Output::bare(Outcome::TimedOut)
        };
        lab.run(&plan(&["intro"]), &[output])
    };
    lab.decide(hang(0), Decision::Approved);
    lab.decide(hang(99), Decision::Rejected);
    hang(99);
    assert_eq!(lab.inbox(), [2]);
    hang(0);
    assert_eq!(lab.inbox(), [4]);
}

#[test]
fn approving_what_a_case_became_closes_its_regression_and_undoing_that_opens_it() {
    let lab = Fixture::new();
    lab.draw(0);
    lab.decide(lab.draw(99), Decision::Rejected);
    let mended = lab.draw(10);
    lab.draw(10);
    lab.decide(mended, Decision::Approved);
    assert_eq!(lab.inbox(), NOTHING);
    lab.decide(mended, Decision::Undecided);
    assert_eq!(lab.inbox(), [2, 3]);
}

#[test]
fn a_fix_on_a_branch_closes_nothing() {
    let lab = Fixture::new();
    lab.draw(0);
    lab.decide(
        lab.run(&plan(&["intro"]), &[Output::bare(Outcome::Crashed)]),
        Decision::Rejected,
    );
    let mut branch = plan(&["intro"]);
    branch.revision.off_main = true;
    assert_eq!(
        lab.verdict(lab.run(&branch, &[lab.drawing(0)])),
        Verdict::Fixed
    );
    assert_eq!(lab.inbox(), [2]);
    lab.draw(0);
    assert_eq!(lab.inbox(), NOTHING);
}

#[test]
fn a_rejected_flake_stays_until_twenty_runs_are_steady() {
    let lab = Fixture::new();
    lab.draw(0);
    lab.decide(
        lab.run(&plan(&["intro"]), &[lab.drawing(99), lab.drawing(0)]),
        Decision::Rejected,
    );
    for _ in 0..19 {
        lab.draw(0);
    }
    assert_eq!(lab.inbox(), [2]);
    lab.draw(0);
    assert_eq!(lab.inbox(), NOTHING);
}

#[test]
fn only_the_newest_run_of_a_branch_is_listed() {
    let lab = Fixture::new();
    lab.draw(0);
    let mut branch = plan(&["intro"]);
    (branch.revision.off_main, branch.revision.branch) = (true, Some("topic".into()));
    lab.run(&branch, &[lab.drawing(50)]);
    lab.run(&branch, &[lab.drawing(99)]);
    assert_eq!(lab.inbox(), [3]);
    lab.run(&branch, &[lab.drawing(0)]);
    assert_eq!(lab.inbox(), NOTHING);
}

#[test]
fn bisect_and_repro_runs_are_neither_listed_nor_baselines() {
    let lab = Fixture::new();
    let first = lab.draw(0);
    for kind in [RunKind::Bisect, RunKind::Repro] {
        let mut aside = plan(&["intro"]);
        aside.kind = kind;
        assert_eq!(
            lab.verdict(lab.run(&aside, &[lab.drawing(99)])),
            Verdict::Changed
        );
    }
    assert_eq!(lab.inbox(), NOTHING);
    assert_eq!(lab.case(lab.draw(99)).baseline, Some(first));
}
