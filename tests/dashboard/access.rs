//! Tokens, roles, private labs and forms from other sites.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::server::{Server, token};
use crate::synthetic::{SyntheticLab, TARGET, of};

fn framelab(lab: &TempDir, args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
    command
        .args(args)
        .arg("--lab")
        .arg(lab.path())
        .output()
        .unwrap()
}

fn approval() -> Value {
    json!({ "decision": "approved", "run": 2 })
}

/// The cookie that the sign-in link sets.
fn sign_in(server: &Server, secret: &str) -> String {
    let answer = server.get(&format!("/sign-in?token={secret}")).expect(303);
    let cookie = answer.header("set-cookie").unwrap();
    assert!(
        cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"),
        "{cookie}"
    );
    cookie.split(';').next().unwrap().to_owned()
}

#[test]
fn only_the_first_start_prints_a_sign_in_link() {
    let lab = TempDir::new().unwrap();
    token(lab.path(), "admin", "worker");
    let server = Server::start(lab.path());
    let secret = server
        .greeting
        .split_once("/sign-in?token=")
        .unwrap()
        .1
        .trim();
    let cookie = sign_in(&server, secret);
    // Another site on the host may set a cookie that is not ASCII.
    let cookie = format!("theirs=é; {cookie}");
    let page = server.send("GET", "/", &[("Cookie", &cookie)], b"").text();
    assert!(page.contains("Role: admin") && page.contains("admin-2"));
    assert!(!Server::start(lab.path()).greeting.contains("token="));
}

#[test]
fn tokens_are_stored_hashed_and_revoked_at_once() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    let secret = server.token("ann", "reviewer");
    for file in fs::read_dir(fixture.dir.path()).unwrap().flatten() {
        let bytes = fs::read(file.path()).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&bytes).contains(&secret),
            "{file:?}"
        );
    }
    let cookie = sign_in(&server, &secret);
    assert!(
        framelab(&fixture.dir, &["token", "revoke", "ann"])
            .status
            .success()
    );

    let refused = server.call("POST", "/api/v1/reviews", &secret, &approval());
    assert!(refused.expect(401).text().contains("revoked"));
    let page = server
        .send("GET", "/", &[("Cookie", &cookie)], b"")
        .expect(200);
    assert!(!page.text().contains("Sign out"));
    let listed = framelab(&fixture.dir, &["token", "list", "--json"]).stdout;
    let listed: Value = serde_json::from_slice(&listed).unwrap();
    assert_eq!(listed["tokens"][1]["name"], "ann");
    assert!(listed["tokens"][1]["revoked"].is_string());
    assert_ne!(server.token("ann", "reviewer"), secret);
}

#[test]
fn bad_usage_is_refused_with_its_cause() {
    let lab = TempDir::new().unwrap();
    let server = Server::start(lab.path());
    let mistakes: [(&[&str], &str); 7] = [
        (&["token", "create", "admin", "--role", "ci"], "is in use"),
        (
            &["token", "create", "", "--role", "ci"],
            "cannot name a token",
        ),
        (
            &["token", "create", "x", "--role", "boss"],
            "reviewer, contributor",
        ),
        (&["token", "revoke", "nobody"], "no token named"),
        (&["serve", "--listen", &server.address], "cannot listen"),
        (&["serve", "--prefix", "/a b"], "a prefix is a path"),
        (
            &[
                "serve",
                "--prefix",
                "/a",
                "--public-url",
                "http://localhost/b",
            ],
            "just one of them",
        ),
    ];
    for (args, cause) in mistakes {
        let output = framelab(&lab, args);
        assert_eq!(output.status.code(), Some(2), "{args:?}");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
fn only_reviewers_and_admins_may_review() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    let mask = json!({ "target": TARGET, "rect": { "x": 0, "y": 0, "width": 1, "height": 1 } });
    let writes = [
        ("POST", "/api/v1/reviews", approval()),
        ("POST", "/api/v1/masks", mask),
        ("DELETE", "/api/v1/masks/1", Value::Null),
    ];
    for role in ["contributor", "ci", "builder", "worker"] {
        let secret = server.token(role, role);
        for (method, path, body) in &writes {
            let refused = server.call(method, path, &secret, body).expect(403);
            assert!(refused.text().contains("reviewer, admin"));
        }
    }
    assert_eq!(server.get("/api/v1/inbox").json()["counts"]["undecided"], 4);
    let admin = server.token("root", "admin");
    for ((method, path, body), status) in writes.iter().zip([200, 201, 204]) {
        server.call(method, path, &admin, body).expect(status);
    }
}

#[test]
fn every_documented_write_needs_a_token() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    let document = server.get("/api/v1/openapi.json").json();
    let mut writes = 0;
    for (path, item) in document["paths"].as_object().unwrap() {
        let path = path.replace(['{', '}'], "");
        for method in ["post", "put", "delete"]
            .into_iter()
            .filter(|&it| item.get(it).is_some())
        {
            let answer = server.send(&method.to_uppercase(), &path, &[], b"{}");
            assert_eq!(answer.status, 401, "{method} {path}");
            writes += 1;
        }
    }
    assert!(writes >= 3);
}

#[test]
fn a_private_lab_shows_nothing_to_strangers_or_workers() {
    let fixture = SyntheticLab::with_news();
    let server = Server::start_with(fixture.dir.path(), &["--private"]);
    let picture = format!("/api/v1/pictures/{}", fixture.square(crate::synthetic::RED));
    let case = format!("/runs/2/case?{}", of("a"));
    let [reviewer, worker, builder] =
        ["reviewer", "worker", "builder"].map(|it| server.token(it, it));
    for path in [
        "/",
        "/runs",
        &case,
        &picture,
        "/api/v1/runs/2/cases",
        "/metrics",
        "/badge.svg",
    ] {
        server.get(path).expect(401);
        server.call("GET", path, &worker, &Value::Null).expect(403);
        server.call("GET", path, &builder, &Value::Null).expect(403);
        server
            .call("GET", path, &reviewer, &Value::Null)
            .expect(200);
    }
    server.get("/healthz").expect(200);
    assert!(
        server
            .get("/runs")
            .text()
            .contains(r#"name="next" value="/runs""#)
    );
}

#[test]
fn a_cookie_writes_only_from_the_labs_own_pages() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    let cookie = sign_in(&server, &server.token("ann", "reviewer"));
    let send = |from: &[(&str, &str)]| {
        let mut headers = vec![("Cookie", &*cookie), ("Content-Type", "application/json")];
        headers.extend(from);
        server.send(
            "POST",
            "/api/v1/reviews",
            &headers,
            approval().to_string().as_bytes(),
        )
    };
    send(&[]).expect(403);
    send(&[("Origin", "http://other.invalid")]).expect(403);
    send(&[("Origin", "null")]).expect(403);
    send(&[("Sec-Fetch-Site", "same-site")]).expect(403);
    assert_eq!(server.get("/api/v1/inbox").json()["counts"]["undecided"], 4);
    send(&[("Origin", &server.url(""))]).expect(200);
}

#[test]
fn signing_in_leads_only_to_the_labs_own_pages() {
    let lab = TempDir::new().unwrap();
    let server = Server::start_with(lab.path(), &["--public-url", "https://ci.invalid/lab/"]);
    assert!(
        server
            .greeting
            .contains("https://ci.invalid/lab/sign-in?token=")
    );
    let secret = server.token("ann", "reviewer");
    for (next, location) in [
        ("/runs", "/lab/runs"),
        ("//other.invalid", "/lab/"),
        ("https://other.invalid", "/lab/"),
    ] {
        let answer = server.get(&format!("/sign-in?token={secret}&next={next}"));
        assert_eq!(answer.header("location"), Some(location));
        let cookie = answer.header("set-cookie").unwrap();
        assert!(
            cookie.contains("Path=/lab;") && cookie.contains("; Secure"),
            "{cookie}"
        );
    }
    assert_eq!(
        server
            .get("/sign-in?token=wrong")
            .expect(401)
            .header("set-cookie"),
        None
    );
}
