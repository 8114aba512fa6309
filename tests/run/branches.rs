//! Baselines by ancestry in a real git repository.

use framelab_testkit::{Repo, write};
use serde_json::json;

use crate::fixture::{Fixture, greys};

/// A fixture whose first run is of the first commit of a repository, and drew black.
pub fn started() -> (Fixture, Repo) {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    write(repo.path().join("source"), "first");
    repo.commit("first");
    fixture.play_in(&repo, greys(&[0])).is(0, "new");
    (fixture, repo)
}

#[test]
fn a_commit_is_not_its_own_ancestor() {
    let (fixture, repo) = started();
    repo.commit("untested");
    let commit = repo.commit("Break it");
    for _ in 0..2 {
        let ended = fixture.play_in(&repo, greys(&[99]));
        assert_eq!(ended.is(1, "changed")["baseline"], 1);
        assert_eq!(
            (&ended.json()["commit"], &ended.json()["subject"]),
            (&json!(commit), &json!("Break it"))
        );
    }
}

#[test]
fn a_second_push_to_a_branch_stays_red_and_main_is_not_moved() {
    let (fixture, repo) = started();
    repo.git(&["checkout", "-qb", "topic"]);
    for push in ["one", "two"] {
        repo.commit(push);
        assert_eq!(
            fixture.play_in(&repo, greys(&[99])).is(1, "changed")["baseline"],
            1
        );
    }
    repo.git(&["checkout", "-q", "main"]);
    repo.commit("unrelated");
    assert_eq!(
        fixture.play_in(&repo, greys(&[0])).is(0, "same")["baseline"],
        1
    );
}

#[test]
fn a_branch_is_compared_with_its_merge_base_and_not_with_mains_tip() {
    let (fixture, repo) = started();
    repo.git(&["branch", "topic"]);
    repo.commit("main moves on");
    fixture.play_in(&repo, greys(&[50]));
    repo.git(&["checkout", "-q", "topic"]);
    let commit = repo.commit("harmless");
    assert_eq!(
        fixture.play_in(&repo, greys(&[0])).is(0, "same")["baseline"],
        1
    );
    // CI names a commit and no branch; one that main does not hold is off it.
    repo.git(&["checkout", "-q", "main"]);
    let ended = fixture.play_with(
        greys(&[0]),
        &["--repo", repo.path().to_str().unwrap(), "--commit", &commit],
    );
    assert_eq!(
        (&ended.is(0, "same")["baseline"], &ended.json()["off_main"]),
        (&json!(1), &json!(true))
    );
}

#[test]
fn a_merged_branchs_change_is_news_on_main() {
    for how in ["--ff-only", "--no-ff"] {
        let (fixture, repo) = started();
        repo.git(&["checkout", "-qb", "topic"]);
        repo.commit("change");
        fixture.play_in(&repo, greys(&[99]));
        repo.git(&["checkout", "-q", "main"]);
        repo.git(&["merge", "-q", "--no-edit", how, "topic"]);
        repo.commit("next");
        assert_eq!(
            fixture.play_in(&repo, greys(&[99])).is(1, "changed")["baseline"],
            1
        );
    }
}

#[test]
fn a_nearer_baseline_that_arrives_late_is_used() {
    let (fixture, repo) = started();
    let guilty = repo.commit("guilty");
    repo.commit("innocent");
    fixture.play_in(&repo, greys(&[99])).is(1, "changed");
    let late = fixture.play_with(
        greys(&[99]),
        &["--repo", repo.path().to_str().unwrap(), "--commit", &guilty],
    );
    assert_eq!(late.is(1, "changed")["baseline"], 1);
    assert_eq!(fixture.report("2").is(0, "same")["baseline"], 3);
}

#[test]
fn a_late_baseline_can_turn_a_quiet_run_into_news() {
    let (fixture, repo) = started();
    let between = repo.commit("change");
    repo.commit("revert");
    fixture.play_in(&repo, greys(&[0])).is(0, "same");
    fixture.play_with(
        greys(&[99]),
        &[
            "--repo",
            repo.path().to_str().unwrap(),
            "--commit",
            &between,
        ],
    );
    assert_eq!(fixture.report("2").is(1, "changed")["baseline"], 3);
}

#[test]
fn uncommitted_work_is_compared_with_head_and_is_no_baseline() {
    let (fixture, repo) = started();
    write(repo.path().join("source"), "edited");
    for _ in 0..2 {
        assert_eq!(
            fixture.play_in(&repo, greys(&[99])).is(1, "changed")["baseline"],
            1
        );
    }
    repo.commit("edit");
    assert_eq!(
        fixture.play_in(&repo, greys(&[99])).is(1, "changed")["baseline"],
        1
    );
}

#[test]
fn a_branch_is_no_baseline_even_without_a_repository() {
    let fixture = Fixture::new();
    fixture.play_with(greys(&[0]), &["--branch", "master"]);
    fixture
        .play_with(greys(&[99]), &["--branch", "topic"])
        .is(1, "changed");
    fixture
        .play_with(greys(&[99]), &["--branch", "topic"])
        .is(1, "changed");
    fixture
        .play_with(greys(&[0]), &["--branch", "refs/heads/master"])
        .is(0, "same");
}
