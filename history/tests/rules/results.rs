//! Plans, shards, and results that come twice or wrong.

use framelab_model::{Again, CaseResult, Digest, Frame, Outcome, Output, Status, Verdict};

use crate::fixture::{Fixture, key, plan, result};

#[test]
fn a_run_is_never_green_while_a_case_is_missing() {
    let lab = Fixture::new();
    let run = lab.run(&plan(&["intro", "outro"]), &[lab.drawing(0)]);
    let open = || {
        lab.lab
            .shard(run, None)
            .unwrap()
            .cases
            .into_iter()
            .map(|case| case.key)
            .collect::<Vec<_>>()
    };
    lab.lab
        .hand_in(&result(run, "outro", Output::bare(Outcome::DataMissing)))
        .unwrap();
    assert_eq!(
        (lab.lab.summary(run).unwrap().status, open()),
        (Status::Incomplete, vec![key("outro")])
    );
    lab.lab
        .hand_in(&result(run, "outro", lab.drawing(0)))
        .unwrap();
    lab.lab
        .hand_in(&result(run, "outro", Output::bare(Outcome::DataMissing)))
        .unwrap();
    assert_eq!(
        (lab.lab.summary(run).unwrap().status, open()),
        (Status::Quiet, vec![])
    );
}

#[test]
fn the_first_result_stands_and_a_second_sending_gets_the_same_receipt() {
    let lab = Fixture::new();
    lab.draw(0);
    let run = lab.lab.plan(&plan(&["intro"])).unwrap();
    let receipt = lab
        .lab
        .hand_in(&result(run, "intro", lab.drawing(99)))
        .unwrap();
    assert_eq!(
        (receipt.verdict, receipt.wants_raw_log, receipt.again),
        (Verdict::Changed, true, Some(Again::Confirm))
    );
    let report = lab.lab.report(run).unwrap();
    for level in [99, 0] {
        assert_eq!(
            lab.lab
                .hand_in(&result(run, "intro", lab.drawing(level)))
                .unwrap(),
            receipt
        );
    }
    assert_eq!(lab.lab.report(run).unwrap(), report);
}

#[test]
fn a_result_that_cannot_be_right_is_refused_and_leaves_nothing() {
    let lab = Fixture::new();
    let run = lab.lab.plan(&plan(&["intro"])).unwrap();
    let good = result(run, "intro", lab.drawing(0));
    let with = |output| CaseResult {
        output,
        ..good.clone()
    };
    let frames = |frames| {
        with(Output {
            frames,
            ..good.output.clone()
        })
    };
    for (bad, message) in [
        (
            frames(vec![Frame::exact("1", Digest::of("never sent"))]),
            "was not uploaded",
        ),
        (
            frames([&good.output.frames[..], &good.output.frames].concat()),
            "two frames are named",
        ),
        (
            with(Output {
                complete: true,
                ..Output::bare(Outcome::Crashed)
            }),
            "is not complete",
        ),
        (
            CaseResult {
                attempt: 0,
                ..good.clone()
            },
            "attempts count from 1",
        ),
        (
            CaseResult {
                key: key("outro"),
                ..good.clone()
            },
            "no case",
        ),
    ] {
        let error = lab.lab.hand_in(&bad).unwrap_err();
        assert!(
            error.is_bad_input() && error.to_string().contains(message),
            "{error}"
        );
    }
    assert_eq!(lab.verdict(run), Verdict::NotRun);
}

#[test]
fn a_plan_of_nothing_or_of_one_case_twice_is_refused() {
    let lab = Fixture::new();
    assert!(
        lab.lab
            .plan(&plan(&[]))
            .unwrap_err()
            .to_string()
            .contains("this one has 0")
    );
    assert!(
        lab.lab
            .plan(&plan(&["a", "a"]))
            .unwrap_err()
            .to_string()
            .contains("planned twice")
    );
    assert!(lab.lab.latest_runs(None, 9).unwrap().is_empty());
}

#[test]
fn plans_with_one_key_are_one_run_if_they_are_alike() {
    let lab = Fixture::new();
    let keyed = |cases| framelab_model::Plan {
        key: Some("job".into()),
        ..plan(cases)
    };
    assert_eq!(
        lab.lab.plan(&keyed(&["a"])).unwrap(),
        lab.lab.plan(&keyed(&["a"])).unwrap()
    );
    assert!(lab.lab.plan(&keyed(&["b"])).unwrap_err().is_bad_input());
}

#[test]
fn shards_are_balanced_by_recorded_durations() {
    let lab = Fixture::new();
    let mut plan = plan(&["a", "b", "c", "d"]);
    let first = lab.lab.plan(&plan).unwrap();
    for (case, millis) in [("a", 10), ("b", 20), ("c", 90), ("d", 30)] {
        lab.lab
            .hand_in(&CaseResult {
                millis,
                ..result(first, case, lab.drawing(0))
            })
            .unwrap();
    }
    plan.shards = 2;
    let run = lab.lab.plan(&plan).unwrap();
    let names = |number| {
        lab.lab
            .shard(run, Some(number))
            .unwrap()
            .cases
            .into_iter()
            .map(|case| case.key.case)
            .collect::<String>()
    };
    assert_eq!([names(1), names(2)], ["c", "dba"]);
    assert!(lab.lab.shard(run, Some(3)).is_err());
}
