//! Decisions belong to a transition, not to a commit.

use serde_json::json;

use crate::branches::started;
use crate::fixture::{Fixture, greys};

#[test]
fn an_approval_turns_the_run_green_and_can_be_taken_back() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    fixture.play(greys(&[99]));
    assert_eq!(
        fixture
            .framelab(&[
                "approve",
                "2",
                "--by",
                "reviewer",
                "--note",
                "new <b>palette</b>"
            ])
            .code,
        0
    );
    let review = fixture.report("2").is(0, "changed")["review"].clone();
    assert_eq!(
        (&review["decision"], &review["by"], &review["note"]),
        (
            &json!("approved"),
            &json!("reviewer"),
            &json!("new <b>palette</b>")
        )
    );
    fixture
        .framelab(&["compare", "1", "2", "--json"])
        .is(0, "changed");
    fixture.framelab(&["undo", "2"]);
    assert_eq!(fixture.report("2").is(1, "changed")["review"], json!(null));
}

#[test]
fn approving_a_run_does_not_overturn_a_rejection() {
    let fixture = Fixture::new();
    fixture.target(&["intro", "outro"], "");
    for level in [0, 99] {
        fixture.stage("outro", &[greys(&[level])]);
        fixture.play(greys(&[level]));
    }
    fixture.framelab(&["reject", "2", "--case", "in*"]);
    assert!(
        fixture
            .framelab(&["approve", "2"])
            .stdout
            .contains("Left rejected: 1 change")
    );
    let report = fixture.report("2");
    assert_eq!(report.is(1, "changed")["review"]["decision"], "rejected");
    assert_eq!(report.case("outro")["review"]["decision"], "approved");
    fixture.framelab(&["approve", "2", "--case", "intro"]);
    fixture.report("2").is(0, "changed");
}

#[test]
fn an_approval_on_a_branch_survives_a_rebase_and_a_squash() {
    let (fixture, repo) = started();
    repo.git(&["checkout", "-qb", "topic"]);
    framelab_testkit::write(repo.path().join("feature"), "new");
    repo.commit("change");
    fixture.play_in(&repo, greys(&[99])).is(1, "changed");
    fixture.framelab(&["approve", "2"]);

    repo.git(&["checkout", "-q", "main"]);
    repo.commit("unrelated");
    fixture.play_in(&repo, greys(&[0])).is(0, "same");
    repo.git(&["rebase", "-q", "main", "topic"]);
    assert_eq!(
        fixture.play_in(&repo, greys(&[99])).is(0, "changed")["baseline"],
        3
    );

    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--squash", "topic"]);
    repo.commit("squashed");
    assert_eq!(
        fixture.play_in(&repo, greys(&[99])).is(0, "changed")["review"]["decision"],
        "approved"
    );
}

#[test]
fn an_approval_covers_no_other_picture() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    fixture.play_with(greys(&[99]), &["--branch", "topic"]);
    fixture.framelab(&["approve", "2"]);
    fixture
        .play_with(greys(&[150]), &["--branch", "topic"])
        .is(1, "changed");
    fixture
        .play_with(greys(&[99]).printing("-- more"), &["--branch", "topic"])
        .is(1, "changed");
}

#[test]
fn an_approval_is_spent_once_main_leaves_that_output() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    fixture.play(greys(&[0]).crashing());
    fixture.framelab(&["approve", "2"]);
    fixture.play(greys(&[0])).is(0, "fixed");
    assert_eq!(
        fixture.play(greys(&[0]).crashing()).is(1, "broken")["review"],
        json!(null)
    );
    fixture.report("2").is(0, "broken");
}

#[test]
fn a_review_of_nothing_is_refused() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    for (args, message) in [
        (&["approve", "7"][..], "no run"),
        (&["approve", "1", "--case", "intor"], "no case \"intor\""),
        (
            &["reject", "1", "--case", "intro"],
            "none of those cases has a change",
        ),
    ] {
        let ended = fixture.framelab(args);
        assert!(
            ended.code == 2 && ended.stderr.contains(message),
            "{ended:#?}"
        );
    }
}
