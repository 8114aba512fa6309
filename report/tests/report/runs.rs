//! Judged runs to report on.

use framelab_model::*;

/// A case that ran well, and as before.
pub fn case(target: &str, name: &str) -> CaseReport {
    CaseReport {
        target: target.into(),
        case: name.into(),
        name: name.into(),
        outcome: Outcome::Ok,
        verdict: Verdict::Same,
        baseline: Some(RunId(1)),
        baseline_outcome: Some(Outcome::Ok),
        frames_baseline: Some(RunId(1)),
        frames: 19,
        comparison: Comparison::default(),
        log_errors: Vec::new(),
        news: false,
        exact: true,
        notes: Vec::new(),
        change: None,
        group: None,
        severity: 0,
        suspects: None,
        review: None,
        attempts: 1,
        millis: 1500,
        ended: Ending::Engine,
        detail: None,
        log_tail: Vec::new(),
        mismatches: Vec::new(),
        tests: None,
        unexpected: None,
        references: Vec::new(),
        log: None,
        picture: None,
    }
}

pub fn news(name: &str, verdict: Verdict, outcome: Outcome) -> CaseReport {
    CaseReport {
        verdict,
        outcome,
        news: true,
        ..case("game", name)
    }
}

pub fn missing(target: &str, name: &str) -> CaseReport {
    CaseReport {
        verdict: Verdict::NotRun,
        outcome: Outcome::DataMissing,
        baseline_outcome: None,
        ..case(target, name)
    }
}

pub fn known_failure(name: &str, error: &str) -> CaseReport {
    CaseReport {
        outcome: Outcome::Failed,
        baseline_outcome: Some(Outcome::Failed),
        log_errors: vec![error.into()],
        ..case("game", name)
    }
}

pub fn recoloured(name: &str, pixels: u64) -> CaseReport {
    let mut case = news(name, Verdict::Changed, Outcome::Ok);
    let change = |frame: &str| FrameChange {
        frame: frame.into(),
        kind: ChangeKind::Pixels,
        pixels,
        old: None,
        new: None,
        visibility: 0.5,
        regions: Vec::new(),
        cause: None,
    };
    case.comparison.frame_changes = vec![change("2"), change("3")];
    case.group = Some("Background #dd0000 became #ff0000".into());
    case.severity = pixels as u32;
    case
}

pub fn approved(case: CaseReport) -> CaseReport {
    let review = Review {
        decision: Decision::Approved,
        by: "ann".into(),
        at: Time(0),
        note: "meant".into(),
    };
    CaseReport {
        review: Some(review),
        ..case
    }
}

pub fn run(cases: Vec<CaseReport>) -> RunReport {
    let mut counts = Counts::default();
    for case in &cases {
        *counts.verdicts.entry(case.verdict).or_default() += 1;
        if case.verdict != Verdict::Removed {
            counts.planned += 1;
            *counts.outcomes.entry(case.outcome).or_default() += 1;
            counts.missing += u64::from(!case.outcome.ran());
        }
        counts.in_doubt += u64::from(!case.exact && !case.news);
        counts.undecided += u64::from(case.is_unapproved_news());
        counts.approved += u64::from(case.news && !case.is_unapproved_news());
    }
    let summary = RunSummary {
        run: RunId(2),
        complete: counts.is_complete(),
        status: counts.status(),
        counts,
        series: Plan::DEFAULT_SERIES.into(),
        kind: RunKind::Regular,
        label: Some("2.9.0".into()),
        build: Build {
            digest: Digest::of("build"),
            exe: "scummvm".into(),
            kind: BuildKind::Folder,
        },
        commit: Some("0123456789abcdef".into()),
        subject: Some("Draw inks".into()),
        branch: Some("main".into()),
        off_main: false,
        repo_url: None,
        url: None,
        shards: 1,
        started: Time(1_700_000_000),
        updated: Time(1_700_000_060),
    };
    RunReport {
        summary,
        against: None,
        cases,
    }
}

/// One of each thing that a report has to tell.
pub fn mixed() -> RunReport {
    let text = |text: &str| Some(text.to_owned());
    let mut crash = news("crash", Verdict::Broken, Outcome::Crashed);
    crash.detail = text("killed by SIGABRT");
    crash.log_tail = (1..=9).map(|n| format!("line {n}")).collect();

    let mut putter = news("putter", Verdict::New, Outcome::Failed);
    (putter.baseline, putter.baseline_outcome) = (None, None);
    putter.mismatches = vec![Mismatch {
        line: Some(2),
        got: text("frame 1"),
        expected: text("script4"),
    }];
    putter.log_errors = vec![
        "BUILDBOT: incorect check for line: 2".into(),
        "BUILDBOT: 8 != 5".into(),
    ];

    let mut replay = news("replay", Verdict::Changed, Outcome::Ok);
    replay.comparison.replay = Some(LineDifference {
        line: 4,
        old: text("-- 1"),
        new: text("-- 1 "),
    });
    replay.comparison.trace_changes = vec![TraceChange {
        trace: "state".into(),
        frame: "3".into(),
        key: "globals.score".into(),
        old: text("1"),
        new: None,
    }];
    replay.notes = vec![Note::DataDiffers];

    let mut checked = news("checked", Verdict::Broken, Outcome::Failed);
    checked.unexpected = Some(LineDifference {
        line: 1,
        old: text("-- \"hello\""),
        new: None,
    });
    checked.references = vec![ReferenceCheck {
        reference: "a.BMP".into(),
        frame: text("19"),
        pixels: 7183,
        passed: false,
    }];
    checked.comparison.new_errors = vec!["framelab: the output is not the expected one".into()];

    let mut suite = known_failure("RUNTESTS.DIR", "[FAIL] enterFrame");
    suite.tests = Some(TestTotals {
        passed: 184,
        failed: 6,
    });

    run(vec![
        case("game", "quiet"),
        recoloured("INK1", 10),
        recoloured("INK2", 159_281),
        approved(recoloured("INK3", 5)),
        crash,
        putter,
        replay,
        checked,
        suite,
        news("gone", Verdict::Removed, Outcome::NotRun),
        missing("lost", "a"),
        missing("lost", "b"),
    ])
}
