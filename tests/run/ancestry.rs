//! Baselines in repositories as CI and maintainers really have them.

use framelab_testkit::Repo;

use crate::fixture::{Ended, Fixture, Scene, greys};

/// A run in a fresh clone of what a repository has checked out.
fn play_in_clone(fixture: &Fixture, repo: &Repo, depth: &[&str], scene: Scene) -> Ended {
    let clone = tempfile::tempdir().unwrap();
    let (from, to) = (
        format!("file://{}", repo.path().display()),
        clone.path().to_str().unwrap(),
    );
    repo.git(&[&["clone", "--quiet", &from, to], depth].concat());
    fixture.play_with(scene, &["--repo", to])
}

const SHALLOW: &[&str] = &["--depth=1"];

#[test]
fn shallow_clones_find_their_parents_and_through_them_the_rest() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    let next = |scene| {
        repo.commit("next");
        play_in_clone(&fixture, &repo, SHALLOW, scene)
    };
    next(greys(&[0, 0])).is(0, "new");
    next(greys(&[0, 50])).is(1, "changed");
    next(greys(&[0]).crashing()).is(1, "broken");
    next(greys(&[0]).crashing()).is(0, "same");
    assert_eq!(next(greys(&[0, 99])).is(1, "changed")["frames_baseline"], 2);
}

#[test]
fn a_run_that_cannot_be_placed_is_in_doubt_until_its_parent_is_run() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    repo.commit("run");
    play_in_clone(&fixture, &repo, SHALLOW, greys(&[0]));
    let parent = repo.commit("not run");
    repo.commit("run again");
    for _ in 0..2 {
        let ended = play_in_clone(&fixture, &repo, SHALLOW, greys(&[99]));
        ended.is(3, "new");
        let reason = ended.json()["counts"]["unplaced"].to_string();
        assert!(reason.contains("fetch more"), "{reason}");
    }
    assert!(
        fixture
            .framelab(&["report", "2"])
            .stdout
            .contains("shallow clone")
    );

    repo.git(&["reset", "--quiet", "--hard", &parent]);
    play_in_clone(&fixture, &repo, SHALLOW, greys(&[0])).is(0, "same");
    assert_eq!(fixture.report("2").is(1, "changed")["baseline"], 4);
}

#[test]
fn runs_without_a_commit_or_without_the_main_branch_leave_the_next_in_doubt() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    repo.commit("first");
    fixture.build("old").play(greys(&[0]));
    fixture
        .build("new")
        .play_in(&repo, greys(&[99]))
        .is(3, "new");

    let fixture = Fixture::new();
    let on_trunk = ["--branch", "trunk"];
    fixture
        .build("old")
        .play_with(greys(&[0]), &on_trunk)
        .is(0, "new");
    let ended = fixture.build("new").play_with(greys(&[99]), &on_trunk);
    assert!(
        ended.code == 3 && ended.stdout.contains("--main-branch"),
        "{ended:#?}"
    );
}

#[test]
fn the_default_branch_need_not_be_main_or_master() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    repo.commit("release");
    repo.git(&["branch", "--move", "master"]);
    repo.git(&["checkout", "--quiet", "-b", "develop"]);
    repo.commit("one");
    play_in_clone(&fixture, &repo, &[], greys(&[0])).is(0, "new");
    repo.commit("two");
    play_in_clone(&fixture, &repo, &[], greys(&[99])).is(1, "changed");
}

#[test]
fn a_release_branch_has_baselines_of_its_own() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    let commit_on = |branch: &[&str], level| {
        repo.git(&[&["checkout", "--quiet"], branch].concat());
        repo.commit(&format!("{branch:?} draws {level}"));
        fixture.play_in(&repo, greys(&[level]))
    };
    repo.commit("first");
    fixture.play_in(&repo, greys(&[0]));
    commit_on(&["-b", "branch-2-9"], 50).is(1, "changed");
    fixture.framelab(&["approve", "2"]);
    commit_on(&["branch-2-9"], 50).is(0, "same");
    assert_eq!(
        commit_on(&["-b", "backport"], 50).is(0, "same")["baseline"],
        3
    );
    assert_eq!(commit_on(&["main"], 0).is(0, "same")["baseline"], 1);
    // Undoing the fix is news there, although it is what the main branch draws.
    assert_eq!(
        commit_on(&["branch-2-9"], 0).is(1, "changed")["baseline"],
        3
    );
    commit_on(&["branch-2-9"], 99);

    repo.git(&["checkout", "--quiet", "main"]);
    repo.git(&["merge", "--quiet", "--no-edit", "branch-2-9"]);
    assert_eq!(
        fixture.play_in(&repo, greys(&[99])).is(1, "changed")["baseline"],
        5
    );
}

#[test]
fn a_release_branch_is_followed_by_order_where_there_is_no_repository() {
    let fixture = Fixture::new();
    let play = |branch, level| fixture.play_with(greys(&[level]), &["--branch", branch]);
    play("main", 0);
    play("release/1.0", 50).is(1, "changed");
    play("main", 0).is(0, "same");
    let request = ["--branch", "topic", "--base", "refs/heads/release/1.0"];
    fixture.play_with(greys(&[0]), &request).is(1, "changed");
    assert_eq!(play("release/1.0", 0).is(1, "changed")["baseline"], 2);
}

#[test]
fn a_shallow_merge_after_a_commit_that_was_not_run_is_held_to_the_branchs_last_run() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    let play = |level| play_in_clone(&fixture, &repo, SHALLOW, greys(&[level]));
    let first = repo.commit("first");
    play(0);
    repo.commit("second");
    play(99);
    repo.commit("not run");
    repo.git(&["checkout", "--quiet", "-b", "topic", &first]);
    repo.commit("topic");
    play(0).is(0, "same");
    repo.git(&["checkout", "--quiet", "main"]);
    repo.git(&["merge", "--quiet", "--no-edit", "topic"]);
    assert_eq!(play(0).is(1, "changed")["baseline"], 2);
}

#[test]
fn a_shallow_branch_finds_its_baseline_after_gc() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    let play = |level| play_in_clone(&fixture, &repo, SHALLOW, greys(&[level]));
    let commits = [0, 0, 0, 99].map(|level| (repo.commit("next"), play(level)).0);
    fixture.framelab(&["gc", "--keep", "1"]);
    repo.git(&["checkout", "--quiet", "-b", "topic", &commits[1]]);
    repo.commit("topic");
    play(0).is(0, "same");
}

#[test]
fn a_filtered_run_does_not_place_the_cases_that_it_left_out() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    fixture.target(&["intro", "outro"], "");
    fixture.stage("outro", &[greys(&[0])]);
    fixture.play(greys(&[0]));
    repo.commit("first");
    fixture.run(&["--repo", repo.path().to_str().unwrap(), "--case", "outro"]);
    repo.commit("second");
    fixture.play_in(&repo, greys(&[99])).is(3, "new");
}

#[test]
fn an_older_commit_that_is_run_late_does_not_turn_the_badge_green() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    let commits = ["first", "late", "head"].map(|subject| repo.commit(subject));
    for (commit, level) in [(0, 0), (2, 99), (1, 0), (0, 0)] {
        let flags = [
            "--repo",
            repo.path().to_str().unwrap(),
            "--commit",
            &commits[commit],
        ];
        fixture.play_with(greys(&[level]), &flags);
    }
    let server = crate::server::Server::start(&fixture.path(".framelab"));
    assert!(server.get("/badge.svg").text().contains(">1 to review<"));
}
