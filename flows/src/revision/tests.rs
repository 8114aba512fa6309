//! The revisions that real repositories give.

use framelab_model::Revision;
use framelab_testkit::{Repo, write};

use super::{Resolver, RevisionQuery};

/// A query, written as the command line's flags.
fn query(flags: &[&str]) -> RevisionQuery {
    let mut query = RevisionQuery::default();
    let mut words = flags.iter().flat_map(|flag| flag.splitn(2, '='));
    while let Some(flag) = words.next() {
        let value = words.next().map(str::to_owned);
        match flag {
            "--commit" => query.commit = value,
            "--branch" => query.branch = value,
            "--main-branch" => query.main_branch = value,
            "--release-branch" => query.release_branches.push(value.unwrap().parse().unwrap()),
            "--repo-url" => query.repo_url = value,
            other => panic!("no field for {other}"),
        }
    }
    query
}

/// The revision and its warnings, or the error.
fn try_resolve(
    repo: Option<&Repo>,
    flags: &[&str],
    source_branch: Option<&str>,
) -> Result<(Revision, String), String> {
    let mut query = query(flags);
    query.repo = repo.map(|repo| repo.path().to_owned());
    let mut resolver = Resolver {
        query: &query,
        source_branch: source_branch.map(str::to_owned),
        warnings: Vec::new(),
    };
    let revision = resolver.resolve().map_err(|error| error.with_causes())?;
    Ok((revision, resolver.warnings.join("\n")))
}

fn resolve(repo: &Repo, flags: &[&str]) -> Revision {
    try_resolve(Some(repo), flags, None).unwrap().0
}

fn warnings(repo: &Repo, flags: &[&str]) -> String {
    try_resolve(Some(repo), flags, None).unwrap().1
}

/// Its line, and the name that it is stored under.
fn place(revision: &Revision) -> String {
    let line = match (revision.off_main, revision.release) {
        (false, false) => "main",
        (true, true) => "release",
        (true, false) => "topic",
        (false, true) => "impossible",
    };
    format!("{line}: {}", revision.branch.as_deref().unwrap_or("-"))
}

fn place_of(repo: Option<&Repo>, flags: &[&str]) -> String {
    place(&try_resolve(repo, flags, None).unwrap().0)
}

fn ancestors(revision: &Revision) -> Vec<&String> {
    revision.ancestors.iter().flatten().collect()
}

fn url(repo: &Repo) -> String {
    format!("file://{}", repo.path().display())
}

fn clone(source: &Repo, flags: &[&str]) -> Repo {
    let repo = Repo::init();
    std::fs::remove_dir_all(repo.path().join(".git")).unwrap();
    repo.git(&[&["clone", "--quiet"], flags, &[&url(source), "."]].concat());
    repo
}

/// A detached checkout of depth 1, made as CI services make it.
fn ci_checkout(source: &Repo, refspec: &str) -> Repo {
    let repo = Repo::init();
    repo.git(&["remote", "add", "origin", &url(source)]);
    repo.git(&["fetch", "-q", "--no-tags", "--depth=1", "origin", refspec]);
    repo.git(&["checkout", "-q", "--detach", "FETCH_HEAD"]);
    repo
}

/// A repository with one commit on main, and one more on `branch`, which is checked out.
fn branched(branch: &str) -> (Repo, String, String) {
    let repo = Repo::init();
    let base = repo.commit("base");
    repo.git(&["checkout", "-qb", branch]);
    let tip = repo.commit("tip");
    (repo, base, tip)
}

fn merge(repo: &Repo, other: &str) -> String {
    repo.git(&["merge", "-q", "--no-ff", "--no-edit", other]);
    repo.git(&["rev-parse", "HEAD"])
}

#[test]
fn a_shallow_clone_lists_the_parents_of_its_last_commits() {
    let source = Repo::init();
    let [a, b] = ["a", "b"].map(|message| source.commit(message));
    source.commit("c\n\nparent of nothing");
    for (depth, listed, shallow) in [
        ("--depth=1", vec![&b], true),
        ("--depth=2", vec![&b, &a], true),
        ("--depth=3", vec![&b, &a], false),
    ] {
        let revision = resolve(&clone(&source, &[depth]), &[]);
        assert_eq!(place(&revision), "main: main");
        assert_eq!((ancestors(&revision), revision.shallow), (listed, shallow));
    }
    assert!(!resolve(&source, &[]).shallow);
}

#[test]
fn a_clone_of_one_branch_needs_no_main_branch() {
    let (source, base, _) = branched("topic");
    for checked_out in ["topic", "main"] {
        source.git(&["checkout", "-q", checked_out]);
        for how in ["--depth=1", "--single-branch"] {
            let repo = clone(&source, &[how, "--branch=topic"]);
            for flags in [&[][..], &["--main-branch=main"]] {
                let revision = resolve(&repo, flags);
                assert_eq!(place(&revision), "topic: topic");
                assert_eq!(ancestors(&revision), [&base]);
            }
            assert!(warnings(&repo, &[]).contains("--main-branch"));
            assert_eq!(warnings(&repo, &["--main-branch=main"]), "");
        }
    }
}

#[test]
fn a_detached_shallow_checkout_is_a_baseline_only_if_its_branch_is_known() {
    let source = Repo::init();
    let parent = source.commit("a");
    source.commit("b");
    let repo = ci_checkout(&source, "HEAD");
    let revision = resolve(&repo, &[]);
    assert_eq!(place(&revision), "topic: -");
    assert_eq!(ancestors(&revision), [&parent]);
    assert!(warnings(&repo, &[]).contains("--branch"));
    assert_eq!(place_of(Some(&repo), &["--branch=main"]), "main: main");
    let repo = ci_checkout(&source, "main");
    assert_eq!(place_of(Some(&repo), &["--branch=HEAD"]), "main: -");
}

#[test]
fn a_pull_requests_merge_commit_lists_its_target_first() {
    let (source, base, tip) = branched("release/1.0");
    source.git(&["checkout", "-q", "--detach", "main"]);
    let trial = merge(&source, "release/1.0");
    source.git(&["update-ref", "refs/pull/7/merge", &trial]);
    let shallow = ci_checkout(&source, "refs/pull/7/merge:refs/remotes/pull/7/merge");
    for repo in [&source, &shallow] {
        for flag in [
            "--branch=refs/pull/7/merge",
            "--branch=refs/remotes/pull/7/merge",
            "--branch=release/1.0",
            "--branch=main",
        ] {
            let revision = resolve(repo, &[flag, "--commit=refs/pull/7/merge"]);
            assert_eq!(place(&revision), "topic: refs/pull/7/merge");
            assert_eq!(ancestors(&revision), [&base, &tip]);
        }
    }
}

#[test]
fn a_pull_requests_source_branch_is_never_a_baseline() {
    let (repo, ..) = branched("stable");
    for repo in [Some(&repo), None] {
        for (branch, source, expected) in [
            ("stable", "stable", "topic: stable (pull request)"),
            ("main", "main", "topic: main (pull request)"),
            ("fix", "fix", "topic: fix"),
            ("stable", "fix", "release: stable"),
        ] {
            let (revision, _) = try_resolve(repo, &["--branch", branch], Some(source)).unwrap();
            assert_eq!(place(&revision), expected);
        }
    }
}

#[test]
fn the_default_branch_is_the_main_one_and_an_old_master_keeps_baselines() {
    let (source, ..) = branched("develop");
    source.git(&["branch", "-m", "main", "master"]);
    let (other, ..) = branched("ongoing");
    let host = clone(&other, &["--bare"]);
    for (repo, default) in [
        (clone(&source, &[]), "develop"),
        (clone(&source, &["--origin=hub"]), "develop"),
        (clone(&source, &["--depth=1"]), "develop"),
        (clone(&source, &["--mirror"]), "develop"),
        (clone(&host, &[]), "ongoing"),
    ] {
        assert_eq!(place_of(Some(&repo), &[]), format!("main: {default}"));
        assert!(warnings(&repo, &[]).starts_with(&format!("{default} is taken")));
        assert_eq!(warnings(&repo, &["--main-branch", default]), "");
        let master = place_of(Some(&repo), &["--branch=master"]);
        assert_eq!(master, "release: master");
    }
}

#[test]
fn what_a_clones_source_had_checked_out_is_not_the_main_branch() {
    let (source, ..) = branched("topic");
    let repo = clone(&source, &[]);
    assert_eq!(place_of(Some(&repo), &[]), "topic: topic");
    assert!(warnings(&repo, &[]).starts_with("main is taken as the main branch, and not topic"));
}

#[test]
fn a_master_that_was_renamed_is_not_the_main_branch() {
    let source = Repo::init();
    source.git(&["checkout", "-qb", "master"]);
    source.commit("a");
    let repo = clone(&source, &[]);
    source.git(&["branch", "-m", "master", "main"]);
    source.commit("b");
    repo.git(&["fetch", "-q"]);
    repo.git(&["checkout", "-q", "main"]);
    assert_eq!(place_of(Some(&repo), &[]), "main: main");
}

#[test]
fn a_branch_is_known_by_any_of_its_names() {
    let (source, _, tip) = branched("équipe/主線");
    source.git(&["checkout", "-q", "main"]);
    let (repo, hub) = (clone(&source, &[]), clone(&source, &["--origin=my/hub"]));
    for (repo, remote) in [
        (Some(&repo), "origin"),
        (Some(&hub), "my/hub"),
        (None, "origin"),
    ] {
        let names = [
            String::new(),
            "heads/".to_owned(),
            "refs/heads/".to_owned(),
            format!("{remote}/"),
            format!("remotes/{remote}/"),
            format!("refs/remotes/{remote}/"),
        ]
        .map(|start| format!("{start}équipe/主線"));
        for name in &names {
            assert_eq!(place_of(repo, &["--branch", name]), "topic: équipe/主線");
            for main in &names {
                let flags = ["--branch", name, "--main-branch", main];
                assert_eq!(place_of(repo, &flags), "main: équipe/主線");
            }
            if let Some(repo) = repo {
                assert_eq!(resolve(repo, &["--commit", name]).commit, Some(tip.clone()));
            }
        }
    }
    let flags = ["--branch=refs/remotes/hub/main"];
    assert_eq!(place_of(None, &flags), "main: main");
    let flags = ["--main-branch=origin/HEAD"];
    assert_eq!(place_of(Some(&repo), &flags), "main: main");
}

#[test]
fn a_name_that_only_ends_in_main_is_not_the_main_branch() {
    let (repo, ..) = branched("origin/main");
    repo.git(&["remote", "add", "upstream", "../elsewhere"]);
    repo.git(&["remote", "add", "alice", "../fork"]);
    assert_eq!(place_of(Some(&repo), &[]), "topic: origin/main");
    for name in ["origin/main", "alice/main", "alice/stable", "fix/main"] {
        let expected = format!("topic: {name}");
        assert_eq!(place_of(Some(&repo), &["--branch", name]), expected);
    }
    let flags = ["--branch=upstream/main"];
    assert_eq!(place_of(Some(&repo), &flags), "main: main");
}

#[test]
fn a_tag_is_placed_by_the_branch_that_holds_it() {
    let (repo, base, tip) = branched("topic");
    repo.git(&["tag", "-am", "one", "v1.0", &base]);
    repo.git(&["tag", "v1.1", &tip]);
    let place_of_tag = |tag| place_of(Some(&repo), &["--branch", tag, "--commit", tag]);
    assert_eq!(place_of_tag("v1.0"), "main: refs/tags/v1.0");
    assert_eq!(place_of_tag("refs/tags/v1.0"), "main: refs/tags/v1.0");
    assert_eq!(place_of_tag("v1.1"), "topic: refs/tags/v1.1");
    repo.git(&["branch", "1.x"]);
    assert_eq!(place_of_tag("v1.1"), "release: 1.x");
    let flags = ["--branch=refs/tags/v1.1"];
    assert_eq!(place_of(None, &flags), "topic: refs/tags/v1.1");
    let error = try_resolve(Some(&repo), &["--main-branch=v1.0"], None).unwrap_err();
    assert!(error.contains("takes a branch"), "{error}");
}

#[test]
fn a_tag_and_a_branch_may_share_a_name() {
    let (repo, base, tip) = branched("v2.9");
    repo.git(&["tag", "v2.9", &base]);
    repo.git(&["tag", "main", &tip]);
    assert_eq!(place_of(Some(&repo), &[]), "release: v2.9");
    assert_eq!(place_of(Some(&repo), &["--branch=v2.9"]), "release: v2.9");
    let commit = |name| resolve(&repo, &["--commit", name]).commit.unwrap();
    assert_eq!(commit("v2.9"), tip);
    assert_eq!(commit("refs/tags/v2.9"), base);
    repo.git(&["switch", "-q", "main"]);
    repo.commit("later");
    assert_eq!(place_of(Some(&repo), &[]), "main: main");
    let error = try_resolve(Some(&repo), &["--commit=v2.9"], None).unwrap_err();
    assert!(error.contains("both a tag and a branch"), "{error}");
}

#[test]
fn without_a_repository_a_name_that_moves_is_no_commit() {
    for (name, expected) in [
        ("HEAD", "main: -"),
        ("main", "main: main"),
        ("origin/main", "main: main"),
        ("refs/heads/topic", "topic: topic"),
        ("refs/pull/7/merge", "topic: refs/pull/7/merge"),
    ] {
        let (revision, warnings) = try_resolve(None, &["--commit", name], None).unwrap();
        assert_eq!((place(&revision), revision.commit), (expected.into(), None));
        assert!(warnings.contains("no fixed commit"));
    }
    for name in ["r1234", "2.9.0", "refs/tags/v2.9"] {
        let (revision, _) = try_resolve(None, &["--commit", name], None).unwrap();
        assert_eq!(place(&revision), "main: -");
        assert_eq!(revision.commit.unwrap(), name);
    }
}

#[test]
fn release_branches_are_known_by_their_usual_names() {
    let releases = "release/1.0 release-2.9 releases/v3 Release_2024.1 branch-2-9 branch-2-9-1 stable \
        stable-3 stable/2.x maint maint-2.45 1.x 2.9 v2.9 3.1.x 7-1-stable REL_16_STABLE support/1.2";
    let topics = "release-notes-fix release/1.0-typo prerelease-1 stable-sort maintain branch-1 \
        1234 123-release fix/1.x v2 v2.9-crash support/4711 7/merge refs/pull/7/head";
    for (names, line) in [(releases, "release"), (topics, "topic")] {
        for name in names.split_whitespace() {
            let expected = format!("{line}: {name}");
            assert_eq!(place_of(None, &["--branch", name]), expected);
        }
    }
}

#[test]
fn patterns_replace_the_usual_names() {
    let patterns = ["--release-branch=ship/*", "--release-branch=*gold*"];
    for (name, expected) in [
        ("origin/ship/ü", "release: ship/ü"),
        ("gold", "release: gold"),
        ("stable", "topic: stable"),
        ("refs/tags/gold", "topic: refs/tags/gold"),
    ] {
        let flags = [&patterns[..], &["--branch", name]].concat();
        assert_eq!(place_of(None, &flags), expected);
    }
    let flags = ["--release-branch=", "--branch=stable"];
    assert_eq!(place_of(None, &flags), "topic: stable");
    let flags = ["--release-branch=*", "--branch=7/merge"];
    assert_eq!(place_of(None, &flags), "topic: 7/merge");
}

#[test]
fn a_release_branch_and_its_pull_requests_list_its_own_commits() {
    let (repo, base, fix) = branched("branch-2-9");
    repo.git(&["checkout", "-q", "main"]);
    let later = repo.commit("main moves on");
    repo.git(&["checkout", "-qb", "backport", "branch-2-9"]);
    repo.commit("backport");
    let revision = resolve(&repo, &[]);
    assert_eq!(place(&revision), "topic: backport");
    assert_eq!(ancestors(&revision), [&fix, &base]);

    repo.git(&["checkout", "-q", "branch-2-9"]);
    let merged = merge(&repo, "main");
    for flags in [&[][..], &["--commit", &merged]] {
        let revision = resolve(&repo, flags);
        assert_eq!(place(&revision), "release: branch-2-9");
        assert_eq!(ancestors(&revision), [&fix, &later, &base]);
    }

    write(repo.path().join("source"), "");
    repo.git(&["add", "source"]);
    let uncommitted = resolve(&repo, &[]);
    assert_eq!(place(&uncommitted), "topic: branch-2-9");
    assert_eq!(ancestors(&uncommitted), [&merged, &fix, &later, &base]);
}
