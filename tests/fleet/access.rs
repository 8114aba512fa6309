//! What each machine's token may do.

use framelab_model::{Digest, Tree, TreeEntry};
use serde_json::{Value, json};

use crate::rig::{Ran, Rig};

fn put(rig: &Rig, token: &str, digest: Digest, bytes: &[u8]) -> u16 {
    let bearer = format!("Bearer {token}");
    let path = format!("/api/v1/blobs/file/{digest}");
    rig.server
        .send("PUT", &path, &[("Authorization", &bearer)], bytes)
        .status
}

#[test]
fn a_workers_token_works_shards_and_does_nothing_else() {
    let rig = Rig::serving(|_| vec!["--private".into()]);
    let run = rig.run("");
    let build = rig.push_build();
    for (token, refused) in [
        (&rig.worker, "build push --engine build"),
        (&rig.builder, &format!("work --run {run}")),
    ] {
        Ran::of(&mut rig.command(token, refused))
            .code(2)
            .says("has the role");
    }
    for token in [&rig.worker, &rig.builder] {
        for line in [
            "targets push",
            &format!("plan --build {build}"),
            "status 1",
            "status --key k",
        ] {
            Ran::of(&mut rig.command(token, line))
                .code(2)
                .says("has the role");
        }
        for (method, path) in [
            ("POST", "runs/1/close"),
            ("GET", "runs/1/report"),
            ("GET", "workers"),
        ] {
            rig.server
                .call(method, &format!("/api/v1/{path}"), token, &Value::Null)
                .expect(403);
        }
    }
    Ran::of(&mut rig.command("wrong", "work --run 1"))
        .code(2)
        .says("unknown to this lab");
    Ran::of(&mut rig.command("", "work --run 1"))
        .code(2)
        .says("set FRAMELAB_TOKEN");
}

#[test]
fn a_worker_reads_only_what_its_run_needs() {
    let rig = Rig::start();
    let run = rig.plan("");
    let (needed, other) = (Digest::of("the demo's data\n"), Digest::of("another game"));
    assert_eq!(put(&rig, &rig.ci, other, b"another game"), 204);
    let get = |token: &str, path: String| {
        rig.server.call(
            "GET",
            &format!("/api/v1/blobs/file/{path}"),
            token,
            &Value::Null,
        )
    };
    let data = get(&rig.worker, format!("{needed}?run={run}")).expect(200);
    assert_eq!(data.text(), "the demo's data\n");
    get(&rig.worker, format!("{needed}")).expect(403);
    get(&rig.worker, format!("{other}?run={run}")).expect(403);
    get(&rig.builder, format!("{needed}?run={run}")).expect(403);
    get(&rig.ci, format!("{other}")).expect(200);
    get(&rig.server.token("ann", "reviewer"), format!("{other}")).expect(200);
    get(&rig.server.token("bob", "contributor"), format!("{other}")).expect(403);
    rig.server
        .get(&format!("/api/v1/blobs/file/{needed}?run={run}"))
        .expect(401);

    rig.work(&run).code(0);
    let db = rusqlite::Connection::open(rig.path("lab/framelab.db")).unwrap();
    db.execute("UPDATE runs SET updated = updated - 2 * 24 * 3600", [])
        .unwrap();
    get(&rig.worker, format!("{needed}?run={run}")).expect(403);
    rig.work(&run).code(2).says("closed to workers");
}

#[test]
fn the_token_does_not_reach_the_engine() {
    let rig = Rig::start();
    let report = rig.report(&rig.run(""));
    let path = format!(
        "/api/v1/blobs/file/{}",
        report["cases"][0]["log"].as_str().unwrap()
    );
    let log = rig
        .server
        .call("GET", &path, &rig.ci, &Value::Null)
        .expect(200);
    assert_eq!(log.text(), "the demo's data\n");
}

#[test]
fn what_does_not_match_its_digest_is_not_stored() {
    let rig = Rig::start();
    let digest = Digest::of("right");
    assert_eq!(put(&rig, &rig.worker, digest, b"wrong"), 400);
    let asked = json!([{ "kind": "file", "digest": digest }]);
    let missing = rig
        .server
        .call("POST", "/api/v1/blobs/missing", &rig.worker, &asked);
    assert_eq!(missing.expect(200).json(), asked);
}

#[test]
fn a_build_is_refused_if_a_file_is_absent_or_would_land_outside_it() {
    let rig = Rig::start();
    assert_eq!(put(&rig, &rig.builder, Digest::of("x"), b"x"), 204);
    for (path, content, reason) in [
        ("../scummvm", "x", "is not a plain relative path"),
        ("scummvm", "never sent", "was not uploaded"),
    ] {
        let (digest, size) = (Digest::of(content), 1);
        let files = vec![TreeEntry {
            path: path.into(),
            digest,
            size,
            executable: true,
        }];
        let tree = Tree {
            files,
            ..Tree::default()
        };
        assert_eq!(put(&rig, &rig.builder, tree.digest(), &tree.to_blob()), 204);
        let build = json!({ "digest": tree.digest(), "exe": path, "kind": "folder" });
        let answer = rig
            .server
            .call("POST", "/api/v1/pushed-builds", &rig.builder, &build);
        assert!(answer.expect(400).text().contains(reason));
    }
}

#[test]
fn an_archive_cannot_write_outside_its_folder() {
    let rig = Rig::start();
    let mut header = tar::Header::new_gnu();
    let name = b"../../../escaped";
    header.as_old_mut().name[..name.len()].copy_from_slice(name);
    header.set_size(1);
    header.set_mode(0o644);
    header.set_cksum();
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all(".", rig.path("build")).unwrap();
    archive.append(&header, &b"x"[..]).unwrap();
    std::fs::write(rig.path("build.tar"), archive.into_inner().unwrap()).unwrap();

    rig.as_ci("build push --engine build.tar")
        .code(2)
        .says("escaped");
    let mut files = walkdir::WalkDir::new(rig.path("")).into_iter();
    assert!(files.all(|file| file.unwrap().file_name() != "escaped"));
    assert_eq!(rig.proxy.requests("PUT"), [""; 0]);
}
