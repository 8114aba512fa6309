//! The lab's own replay, and expected files.

use framelab_model::{LineDifference, Outcome, Verdict};

use crate::fixture::Fixture;

#[test]
fn the_masked_log_is_the_same_wherever_and_whenever_a_case_runs() {
    let [one, other] = ["auto", "copy"].map(|isolation| {
        let mut fixture = Fixture::new();
        fixture.isolation = isolation;
        fixture.script(r#"echo "$0" "$2" "$HOME"; pwd; echo to stderr >/dev/stderr; date; date +'%T %s %F'; date -Ins"#);
        fixture.cases(&["a"], "").run().log("a")
    });
    assert_eq!(
        one,
        "<engine> <out> <scratch>/home\n<game>\nto stderr\n<time>\n<time> <time> <date>\n<time>\n"
    );
    assert_eq!(one, other);
}

#[test]
fn a_changed_line_is_news_is_confirmed_and_keeps_its_raw_log() {
    let fixture = Fixture::new();
    fixture.cases(&["a"], "log = { masks = ['\\d+ ms'], ignore = ['^cache'] }");
    fixture.script("echo took 5 ms; echo score 10").run();
    let quiet = fixture
        .script("echo cache cold; echo took 7 ms; echo score 10")
        .run_with(&[]);
    assert_eq!(
        (quiet.case("a").verdict, quiet.outputs("a").len()),
        (Verdict::Same, 1)
    );
    assert_eq!(quiet.raw_log("a"), None);

    let news = fixture
        .script("echo took 9 ms; echo score 11")
        .run_with(&["--confirm=1"]);
    assert_eq!(
        (news.case("a").verdict, news.outputs("a").len()),
        (Verdict::Changed, 2)
    );
    assert_eq!(news.raw_log("a").unwrap(), "took 9 ms\nscore 11\n");
}

#[test]
fn an_expected_file_fails_a_case_at_the_first_line_that_differs() {
    let fixture = Fixture::new();
    fixture.write("right.log", "\u{feff}one\r\ntwo\r\n");
    fixture.write("wrong.log", "one\nthree\n");
    let ran = fixture
        .script("echo one; echo two")
        .cases(&["right", "wrong"], "expected = '{stem}.log'")
        .run();
    assert_eq!(ran.case("right").outcome, Outcome::Ok);
    assert_eq!(ran.case("wrong").outcome, Outcome::Failed);
    let difference = LineDifference {
        line: 2,
        old: Some("three".into()),
        new: Some("two".into()),
    };
    assert_eq!(ran.output("wrong").unexpected, Some(difference));
}

#[test]
fn an_error_line_in_terminal_colours_is_news() {
    let fixture = Fixture::new();
    fixture.cases(&["a"], "log = { errors = ['^ERROR: '], replay = [] }");
    fixture.script("echo fine").run();
    let ran = fixture
        .script(r"printf '\033[1;31mERROR:\033[0m no shader\n'")
        .run();
    assert_eq!((ran.code, ran.case("a").verdict), (1, Verdict::Broken));
}
