//! What each format says about a run.

mod runs;

use framelab_model::{CaseReport, LineDifference, Outcome, RunReport, Verdict};
use framelab_report::{RunLocation, Terminal, junit, markdown, runs_table, text};

use runs::{approved, case, known_failure, missing, mixed, news, recoloured, run};

#[test]
fn a_run_with_everything_in_it() {
    insta::assert_snapshot!("text", Terminal::default().summary(&mixed()));
    insta::assert_snapshot!("markdown", markdown(&mixed()));
    insta::assert_snapshot!("junit", junit(&mixed()).unwrap());
    insta::assert_snapshot!(
        "runs",
        runs_table(&[mixed().summary, run(vec![case("game", "a")]).summary])
    );
}

#[test]
fn the_summary_of_upstreams_size_is_short_and_counts_what_it_leaves_out() {
    let cases = (0..10_588).map(|n| {
        let name = format!("movie {n}");
        let verdict = [
            Verdict::Broken,
            Verdict::Changed,
            Verdict::Flaky,
            Verdict::New,
        ][n / 4 % 4];
        match n % 4 {
            0 => CaseReport {
                group: Some(format!("{n} {}", "long ".repeat(999))),
                log_tail: vec!["x".repeat(9999); 40],
                ..news(&name, verdict, Outcome::Crashed)
            },
            1 => known_failure(&name, &name),
            2 => missing(&format!("target {}", n / 150), &name),
            _ => case("game", &name),
        }
    });
    let report = run(cases.collect());
    let summary = text(&report, false);
    assert!(summary.lines().count() < 180, "{summary}");
    assert!(
        summary.starts_with("Run 2: incomplete, 2,647 of 10,588 cases missing, news in 2,647\n")
    );
    assert!(
        summary.contains("… and 2,643 more cases in 2,643 groups"),
        "{summary}"
    );
    assert!(
        markdown(&report).len() < 65_536,
        "GitHub's limit for a comment"
    );
    let all = Terminal {
        all: true,
        ..Terminal::default()
    };
    assert!(all.summary(&report).contains("game / movie 10585:"));
}

#[test]
fn junit_is_red_exactly_when_the_run_is() {
    let is_red = |report: &RunReport| {
        let xml = junit(report).unwrap();
        xml.contains("<failure") || xml.contains("<error")
    };
    let in_doubt = CaseReport {
        exact: false,
        ..case("game", "a")
    };
    let removed = news("a", Verdict::Removed, Outcome::NotRun);
    for (case, red) in [
        (known_failure("a", "error"), false),
        (approved(recoloured("a", 1)), false),
        (approved(removed.clone()), false),
        (recoloured("a", 1), true),
        (removed, true),
        (missing("game", "a"), true),
        (in_doubt, true),
    ] {
        assert_eq!(
            is_red(&run(vec![runs::case("game", "quiet"), case.clone()])),
            red,
            "{case:?}"
        );
    }
    assert!(is_red(&run(Vec::new())));
    let mut listed_in_part = run(vec![recoloured("a", 1)]);
    listed_in_part.cases.clear();
    assert!(is_red(&listed_in_part));
}

#[test]
fn names_and_log_lines_stay_text() {
    let odd = "@ann <img src=x> ``` ]]> \u{1b}[2J\n# \u{202e}\u{ffff}";
    let mut crash = news(odd, Verdict::Broken, Outcome::Crashed);
    (crash.target, crash.detail, crash.log_tail) = (odd.into(), Some(odd.into()), vec![odd.into()]);
    let mut report = run(vec![crash]);
    (report.summary.label, report.summary.subject) = (Some(odd.into()), Some(odd.into()));

    let (markdown, xml) = (markdown(&report), junit(&report).unwrap());
    for shown in [
        &text(&report, false),
        &markdown,
        &xml,
        &runs_table(&[report.summary.clone()]),
    ] {
        assert!(
            !shown.contains(['\u{1b}', '\u{202e}', '\u{ffff}']) && !shown.contains("\n# "),
            "{shown}"
        );
    }
    assert!(!xml.contains("<img") && xml.contains("&lt;img"), "{xml}");
    let outside_code: String = markdown.split("````").step_by(2).collect();
    assert!(!outside_code.contains(['@', '<', '`']), "{markdown}");
}

#[test]
fn long_lines_are_shown_where_they_part() {
    let mut case = news("a", Verdict::Changed, Outcome::Ok);
    let line = |end| Some(format!("{}{end}", "é".repeat(500)));
    case.comparison.replay = Some(LineDifference {
        line: 1,
        old: line("left"),
        new: line("right"),
    });
    let summary = text(&run(vec![case]), false);
    assert!(
        summary.contains("éleft\n") && summary.contains("éright\n"),
        "{summary}"
    );
}

#[test]
fn colour_is_used_only_when_asked_for() {
    assert!(text(&mixed(), true).starts_with("\u{1b}[1;33mRun 2"));
    assert!(!text(&mixed(), false).contains('\u{1b}'));
}

#[test]
fn a_suggested_command_names_its_lab() {
    let summary = |lab| {
        Terminal {
            lab,
            ..Terminal::default()
        }
        .summary(&mixed())
    };
    assert!(
        summary(RunLocation::Folder("ann's lab".as_ref()))
            .contains(r"framelab approve 2 --lab 'ann'\''s lab' ")
    );
    assert!(!summary(RunLocation::Elsewhere).contains("framelab approve"));
}

#[test]
fn a_change_in_many_cases_is_not_crowded_out_by_worse_ones() {
    let lone = (0..50).map(|n| CaseReport {
        group: Some(format!("change {n}")),
        ..recoloured("lone", 1000)
    });
    let many = (0..18).map(|n| recoloured(&format!("INK{n}"), 1));
    let summary = text(&run(lone.chain(many).collect()), false);
    assert!(
        summary.contains("(18 cases)\n    game / INK0: ok") && summary.contains("also INK1, INK2"),
        "{summary}"
    );
}

#[test]
fn no_two_tests_of_a_suite_share_a_name() {
    let shown = |stored| CaseReport {
        name: "Café".to_owned(),
        ..case("game", stored)
    };
    let xml = junit(&run(["Café", "xn--Caf-dma", "xn--xn--Caf-dma-"]
        .map(shown)
        .into()))
    .unwrap();
    for name in ["Café", "Café (xn--Caf-dma)", "Café (xn--xn--Caf-dma-)"] {
        assert_eq!(
            xml.matches(&format!("<testcase name=\"{name}\"")).count(),
            1,
            "{xml}"
        );
    }
}
