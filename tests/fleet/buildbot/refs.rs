//! The names of refs, through the master's hook and mirror.

use std::process::Command;

use framelab_testkit::{Repo, write};
use serde_json::{Value, json};

use super::host::venv;
use crate::rig::{Ran, framelab};

#[test]
fn the_master_takes_any_name_and_runs_an_undone_fix() {
    let Some(venv) = venv() else {
        return;
    };
    let (dir, repo) = (tempfile::tempdir().unwrap(), Repo::init());
    let dir = dir.path();
    let init = |patterns: &str| {
        let settings = format!(
            "lab = 'http://127.0.0.1:1'\nrepository = {:?}\nmain_branch = 'refs/heads/main'\n\
             release_branches = {patterns}\npull_requests = true\npaths = ['engine']\n\
             build = {{ command = 'make', engine = 'dist' }}\nworker = [{{ name = 'one' }}]",
            repo.path()
        );
        write(dir.join("fleet.toml"), settings);
        Ran::of(framelab(dir).args(["buildbot", "init", "."]))
    };
    init("['ship/{a,b}']").code(2).says("plain name");
    init("['ship/*']").code(0);
    let output = Command::new(venv.join("bin/python"))
        .args(["-c", include_str!("files/refs.py"), "."])
        .arg(repo.path())
        .current_dir(dir.join("master"))
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    let expected = json!({
        "fetched": {
            "ship": true, "origin/ship": true, "refs/heads/ship": true, "refs/remotes/up/ship": true,
            "refs/pull/7/merge": true, "refs/tags/ship": true, "ship/é": true,
            "a:b": "'a:b' is not the name of a branch, a tag or a pull request",
        },
        "runs": { "undone fix": true, "follows main": true, "notes": false },
        "watched": {
            "main": true, "ship/é": true, "topic": false,
            "refs/heads/origin/main": false, "refs/heads/refs/pull/7/head": false,
        },
    });
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(found, expected);
}

#[test]
fn the_hook_follows_a_reconfig_and_shares_pushes_with_the_poller_and_shards_follow_their_games() {
    let Some(venv) = venv() else {
        return;
    };
    let dir = tempfile::tempdir().unwrap();
    Ran::of(framelab(dir.path()).args(["buildbot", "init", "."])).code(0);
    let mut python = Command::new(venv.join("bin/python"));
    python.args(["-c", include_str!("files/sources.py"), "."]);
    Ran::of(python.current_dir(dir.path().join("master")))
        .code(0)
        .says("all hold");
}
