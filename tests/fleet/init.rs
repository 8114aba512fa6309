//! `framelab buildbot init`

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use framelab_buildbot::EXAMPLE;
use framelab_testkit::write;
use serde_json::{Value, json};

use crate::rig::{Ran, framelab};

fn init(dir: &Path, more: &[&str]) -> Ran {
    Ran::of(framelab(dir).args(["buildbot", "init", "fleet"]).args(more))
}

fn read(dir: &Path, path: &str) -> String {
    fs::read_to_string(dir.join("fleet").join(path)).unwrap()
}

#[test]
fn a_second_init_keeps_secrets_and_the_masters_own_configuration() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    init(dir, &[])
        .code(0)
        .says("an example")
        .says("token create buildbot-worker --role worker");
    init(dir, &["--lab", "lab"]).code(0);
    let secrets = [
        "webhook",
        "admin-password",
        "ci-token",
        "worker-worker-1-password",
    ];
    let secrets = secrets.map(|name| format!("master/secrets/{name}"));
    let before = secrets.each_ref().map(|path| read(dir, path));
    for path in secrets
        .iter()
        .map(String::as_str)
        .chain(["workers/worker-1/worker.json"])
    {
        let mode = fs::metadata(dir.join("fleet").join(path))
            .unwrap()
            .permissions()
            .mode();
        assert_eq!(mode & 0o077, 0, "{path}");
    }

    write(dir.join("fleet/master/master.cfg"), "# mine");
    let remote = "workers_address = \"[::1]:9990\"\nworkers_tls = true\n[[worker]]\nname = \"third\"\n[[worker]]";
    let saved = format!(
        "\u{feff}{}",
        EXAMPLE
            .replacen("[[worker]]", remote, 1)
            .replace('\n', "\r\n")
    );
    write(dir.join("fleet/fleet.toml"), saved);
    init(dir, &["--lab", "lab"]).code(0);
    assert_eq!(secrets.each_ref().map(|path| read(dir, path)), before);
    assert_eq!(read(dir, "master/master.cfg"), "# mine");
    let master: Value = serde_json::from_str(&read(dir, "master/framelab.json")).unwrap();
    assert_eq!(
        json!([master["shards"], master["deadline"]]),
        json!([3, 4 * 3600])
    );
    assert!(!master["build_command"].as_str().unwrap().contains('\r'));
    let worker: Value = serde_json::from_str(&read(dir, "workers/third/worker.json")).unwrap();
    assert_eq!(worker["master"], r"tls:host=\:\:1:port=9990");
}

#[test]
fn a_mistake_in_the_settings_is_named_and_nothing_is_written() {
    for (from, to, reason) in [
        ("paths =", "path =", "unknown field `path`"),
        (
            "\"engines/director\"",
            "'engines\\director'",
            "from the repository's top",
        ),
        (
            "http://127.0.0.1:8420",
            "127.0.0.1:8420",
            "write an address such as",
        ),
        ("worker-2", "worker-1", "two workers are named worker-1"),
        ("worker-2", "../worker", "a name is a letter"),
        (
            "name = \"worker",
            "builds = false\nname = \"worker",
            "no worker builds",
        ),
        ("127.0.0.1:9989", "0.0.0.0:9989", "add `workers_address"),
        (
            "[buildbot]",
            "[run]\ndeadline = \"soon\"\n[buildbot]",
            "write a duration",
        ),
        ("[buildbot]", "[run]\nshards = 0\n[buildbot]", "nonzero"),
        (
            "\"worker-2\"",
            "\"w\"\ncache_size = \"lots\"",
            "write a size",
        ),
    ] {
        let dir = tempfile::tempdir().unwrap();
        write(dir.path().join("mine.toml"), EXAMPLE.replace(from, to));
        init(dir.path(), &["--settings", "mine.toml"])
            .code(2)
            .says("mine.toml")
            .says(reason);
        assert!(!dir.path().join("fleet").exists());
    }
}
