//! A lab whose blobs are in a real S3 server, which everyone reaches through a proxy.

use std::fs;
use std::time::Duration;

use framelab_model::{Blob, Digest, LabLink};
use framelab_testkit::{S3, write};
use framelab_worker::remote::{Client, RemoteLab};
use serde_json::{Value, json};

use crate::proxy::{Action, Proxy};
use crate::rig::{Ran, Rig, framelab, verdicts};
use crate::stores::{age_blobs, packed_play};

const DATA: &str = "the demo's data\n";
const SIGNED: &str = "X-Amz-Signature";

struct Bucket {
    proxy: Proxy,
    s3: S3,
}

impl Bucket {
    fn start() -> Option<Self> {
        let s3 = S3::start()?;
        let proxy = Proxy::to(&s3.address());
        Some(Self { proxy, s3 })
    }

    fn move_in(&self) -> String {
        format!("store move s3://lab/main --endpoint {}", self.proxy.url())
    }

    fn rig(&self) -> Rig {
        let mut rig = Rig::start();
        rig.without_server(|rig| rig.in_lab(&self.move_in()).code(0));
        rig
    }
}

fn key(folder: &str, digest: Digest) -> String {
    format!("main/{folder}/{}/{digest}", &digest.to_string()[..2])
}

fn through_server(rig: &Rig) -> Vec<String> {
    [
        rig.proxy.requests("/blobs/file/"),
        rig.proxy.requests("/blobs/picture/"),
    ]
    .concat()
}

fn count(rig: &Rig) -> u64 {
    rig.in_lab("store show --json").code(0).json()["blobs"]
        .as_u64()
        .unwrap()
}

/// Bytes that do not compress.
fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

/// Uploads a play as a worker does.
fn upload_play(rig: &Rig, length: u8) -> (RemoteLab, Vec<Blob>) {
    let client = Client::new(&rig.proxy.url(), Some(&rig.ci), Duration::from_secs(60));
    let (lab, play) = (RemoteLab::new(client.unwrap()), packed_play(1, length));
    for (blob, file) in &play {
        write(rig.path("upload"), file);
        block_on(lab.upload(*blob, &rig.path("upload"))).unwrap();
    }
    (lab, play.into_iter().map(|(blob, _)| blob).collect())
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: std::sync::LazyLock<tokio::runtime::Runtime> =
        std::sync::LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
    RUNTIME.block_on(work)
}

#[test]
fn builds_games_logs_and_pictures_go_straight_to_the_bucket_and_come_straight_from_it() {
    let Some(bucket) = Bucket::start() else {
        return;
    };
    let rig = bucket.rig();
    let large = noise(3 << 20);
    write(rig.path("build/large"), &large);
    write(rig.path("build/empty"), "");
    rig.run("");
    rig.draw("b", 200);
    let run = rig.plan("");
    fs::remove_dir_all(rig.path("worker-cache")).unwrap();
    rig.work(&run).code(0);
    assert_eq!(
        verdicts(&rig.report(&run)),
        ["a same", "b changed", "c same", "d same"]
    );

    assert_eq!(through_server(&rig), [""; 0]);
    // The server has asked whether the file is there, and has neither read nor written it.
    let mut requests = bucket.proxy.requests(&key("files", Digest::of(&large)));
    requests.retain(|it| !it.starts_with("HEAD"));
    assert!(
        requests.len() == 3 && requests.iter().all(|it| it.contains(SIGNED)),
        "{requests:?}"
    );
    assert!(!bucket.proxy.requests("GET /lab/main/pictures/").is_empty());
    assert!(!rig.path("lab/files").exists() && !rig.path("lab/pictures").exists());
    rig.in_lab("fsck").code(0).says("all is sound");
    let picture = rig.report(&run)["cases"][1]["picture"].clone();
    rig.server
        .get(&format!("/api/v1/pictures/{}", picture.as_str().unwrap()))
        .expect(200);
}

#[test]
fn a_packed_picture_is_fetched_with_its_bases_and_a_long_chain_is_cut_by_the_server() {
    let Some(bucket) = Bucket::start() else {
        return;
    };
    let rig = bucket.rig();
    let (lab, play) = upload_play(&rig, 67);
    assert_eq!(
        through_server(&rig),
        [format!("PUT /api/v1/blobs/picture/{}", play[65].digest)]
    );
    rig.proxy.pass_all();
    for (step, downloads) in [(9, 10), (10, 1), (66, 2), (0, 1)] {
        bucket.proxy.pass_all();
        block_on(lab.fetch(play[step], &rig.path("fetched"))).unwrap();
        let png = fs::read(rig.path("fetched")).unwrap();
        assert_eq!(framelab_frames::identify(&png), Ok(play[step].digest));
        assert_eq!(bucket.proxy.requests(SIGNED).len(), downloads, "{step}");
    }
    assert_eq!(through_server(&rig), [""; 0]);

    // What rests on a lost picture is asked for again, even by a lab that has lost its index.
    bucket
        .s3
        .file("DELETE", &key("pictures", play[63].digest), b"")
        .unwrap();
    let mut rig = rig;
    rig.without_server(|rig| fs::remove_dir_all(rig.path("lab/bucket")).unwrap());
    assert_eq!(block_on(lab.missing(&play)).unwrap(), play[63..65]);
}

#[test]
fn a_download_that_breaks_off_goes_on_where_it_was_from_either_store() {
    let Some(bucket) = Bucket::start() else {
        return;
    };
    for (rig, is_direct) in [(Rig::start(), false), (bucket.rig(), true)] {
        let large = noise(1 << 20);
        write(rig.path("build/large"), &large);
        let run = rig.plan("");
        let (proxy, request) = match is_direct {
            true => (
                &bucket.proxy,
                format!("GET /lab/{}", key("files", Digest::of(&large))),
            ),
            false => (
                &rig.proxy,
                format!("GET /api/v1/blobs/file/{}", Digest::of(&large)),
            ),
        };
        // No try can bring a quarter of it.
        proxy.intercept(&request, 0..usize::MAX, Action::Cut(250_000));
        rig.work(&run).code(0);
        assert!(proxy.requests(&request).len() >= 5);
        assert_eq!(through_server(&rig).is_empty(), is_direct);
    }
}

#[test]
fn a_worker_that_the_bucket_refuses_says_so_and_goes_through_the_server() {
    let Some(bucket) = Bucket::start() else {
        return;
    };
    let rig = bucket.rig();
    bucket
        .proxy
        .intercept(SIGNED, 0..usize::MAX, Action::Answer(403, String::new()));
    // It is large enough to be stored in parts.
    write(rig.path("build/large"), noise(9 << 20));
    let run = rig.plan("");
    rig.work(&run)
        .code(0)
        .says("403 Forbidden; files go through the lab's server instead");
    rig.in_lab("fsck").code(0);
}

#[test]
fn a_bucket_that_fails_gives_no_verdict_and_gc_removes_nothing() {
    let Some(bucket) = Bucket::start() else {
        return;
    };
    let rig = bucket.rig();
    rig.run("");
    rig.draw("b", 200);
    let run = rig.plan("");
    let old = rig.report("1")["cases"][1]["picture"]
        .as_str()
        .unwrap()
        .to_owned();
    let fail = |part: String| {
        bucket.proxy.set_rule(move |request| {
            match request.starts_with("GET") && request.contains(&part) && !request.contains(SIGNED)
            {
                true => Action::Answer(500, String::new()),
                false => Action::Pass,
            }
        });
    };
    fail(old);
    rig.work(&format!("{run} --patience 1"))
        .code(3)
        .says("the lab cannot use its bucket");
    assert_eq!(verdicts(&rig.report(&run))[1], "b not_run");

    let before = count(&rig);
    age_blobs(&rig.path("lab"));
    fail("/main/files/".into());
    for command in ["gc", "fsck", "backup copy"] {
        rig.in_lab(command).code(3).says("cannot use s3://lab/main");
    }
    assert!(!rig.path("copy/framelab.db").exists());
    bucket.proxy.pass_all();
    assert_eq!(count(&rig), before);
    rig.work(&run).code(0);
    let case = &rig.report(&run)["cases"][1];
    assert_eq!(
        (&case["verdict"], &case["frame_changes"][0]["pixels"]),
        (&json!("changed"), &json!(64))
    );
}

#[test]
fn an_object_that_is_wrong_or_lost_is_never_used_and_the_next_push_mends_it() {
    let Some(bucket) = Bucket::start() else {
        return;
    };
    let rig = bucket.rig();
    let data = key("files", Digest::of(DATA));
    for (method, finding) in [("PUT", "is damaged"), ("DELETE", "is lost")] {
        let run = rig.plan("");
        bucket.s3.file(method, &data, b"").unwrap();
        let _ = fs::remove_dir_all(rig.path("worker-cache"));
        rig.work(&run).code(3);
        assert_eq!(rig.report(&run)["counts"]["outcomes"]["data_missing"], 4);
        rig.in_lab("fsck").code(3).says(finding);
        rig.as_ci("targets push").code(0);
        assert_eq!(bucket.s3.file("GET", &data, b"").unwrap(), DATA.as_bytes());
        rig.work(&run).code(0);
        rig.in_lab("fsck").code(0);
    }
}

#[test]
fn a_link_is_good_only_for_what_its_holder_may_do() {
    let Some(bucket) = Bucket::start() else {
        return;
    };
    let rig = bucket.rig();
    let run = rig.plan("");
    let call = |method, token: &str, digest: Digest, body: &Value| {
        rig.server.call(
            method,
            &format!("/api/v1/bucket/file/{digest}?run={run}"),
            token,
            body,
        )
    };
    // The MD5 of "good".
    let offer = json!({"bytes": 4, "md5": "dV+FwnI7s5OBxzeaYEFg2A=="});
    let good = Digest::of("good");
    let link = call("POST", &rig.worker, good, &offer).expect(200).json();
    let put = |body: &'static str, kept: usize| {
        let _ = Client::new(&rig.proxy.url(), None, Duration::ZERO).expect("it sets up TLS");
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let mut request = http.put(link["url"].as_str().unwrap()).body(body);
        for (name, value) in link["headers"].as_object().unwrap().iter().take(kept) {
            request = request.header(name, value.as_str().unwrap());
        }
        block_on(async { request.send().await })
            .unwrap()
            .status()
            .as_u16()
    };
    assert_eq!(
        [
            put("evil", 2),
            put("evil", 0),
            put("good", 2),
            put("good", 2)
        ],
        [400, 403, 200, 412]
    );
    assert_eq!(call("POST", &rig.worker, good, &offer).json(), Value::Null);
    let huge = json!({"bytes": 17u64 << 30, "md5": offer["md5"]});
    call("POST", &rig.worker, Digest::of("huge"), &huge).expect(413);
    call(
        "POST",
        &rig.worker,
        good,
        &json!({"bytes": 4, "md5": "a\nb"}),
    )
    .expect(400);
    call("POST", &rig.server.token("ada", "reviewer"), good, &offer).expect(403);

    call("GET", &rig.worker, Digest::of(DATA), &Value::Null).expect(200);
    call("GET", &rig.worker, good, &Value::Null).expect(403);
    call("GET", &rig.builder, Digest::of(DATA), &Value::Null).expect(403);
    rig.server.get("/api/v1/bucket").expect(401);
}

#[test]
fn a_lab_is_moved_to_a_bucket_trimmed_and_backed_up_there_and_moved_back() {
    let Some(bucket) = Bucket::start() else {
        return;
    };
    let mut rig = Rig::start();
    let run = rig.run("");
    let (report, needed) = (rig.report(&run), count(&rig));
    upload_play(&rig, 5);
    rig.in_lab(&bucket.move_in())
        .code(3)
        .says("The lab is in use");
    rig.in_lab("store show").code(0).says("in its own folder");
    let (_, play) = upload_play(&rig, 7);
    bucket.proxy.pass_all();
    rig.without_server(|rig| {
        rig.in_lab(&bucket.move_in())
            .code(0)
            .says("in s3://lab/main")
    });
    // Only what had come since.
    assert_eq!(bucket.proxy.requests("PUT /lab/main/pictures").len(), 2);
    let files = ["lab/files", "lab/pictures"].map(|it| walkdir::WalkDir::new(rig.path(it)));
    assert!(
        !files
            .into_iter()
            .flatten()
            .flatten()
            .any(|it| it.path().is_file())
    );

    rig.in_lab("backup copy")
        .code(0)
        .says(&format!("{} files: all is sound", needed + 7));
    assert_eq!(rig.in_lab("gc --json").code(0).json()["removed_blobs"], 0);
    age_blobs(&rig.path("lab"));
    // A worker that was told that the lab has a picture may count on it, and so on its bases.
    let asked = rig.server.call(
        "POST",
        "/api/v1/blobs/missing",
        &rig.worker,
        &json!([play[2]]),
    );
    assert_eq!(asked.json(), json!([]));
    bucket
        .s3
        .file("PUT", "main/files/notes.txt", b"not ours")
        .unwrap();
    // A backup keeps nothing from `gc`.
    rig.in_lab("backup second-copy").code(0);
    assert_eq!(
        rig.in_lab("gc --dry-run --json").code(0).json()["removed_blobs"],
        4
    );
    assert_eq!(rig.in_lab("gc --json").code(0).json()["removed_blobs"], 4);
    assert_eq!(count(&rig), needed + 3);

    rig.without_server(|rig| rig.in_lab("store move s3://lab/other").code(0));
    assert_eq!(
        bucket.s3.file("GET", &key("files", Digest::of(DATA)), b""),
        None
    );
    assert!(bucket.s3.file("GET", "main/files/notes.txt", b"").is_some());
    rig.without_server(|rig| rig.in_lab("store move disk").code(0));
    assert_eq!(bucket.s3.file("GET", "other/framelab.json", b""), None);
    drop(bucket);
    assert!(!rig.path("lab/store.json").exists() && !rig.path("lab/bucket").exists());
    rig.in_lab("fsck")
        .code(0)
        .says(&format!("{} files", needed + 3));
    assert_eq!(rig.report(&run), report);
    Ran::of(framelab(&rig.path("")).args(["fsck", "--lab", "copy"])).code(0);
}

#[test]
fn a_bucket_that_cannot_be_used_or_is_another_labs_is_refused_with_the_cause() {
    let Some(bucket) = Bucket::start() else {
        return;
    };
    let mut rig = Rig::start();
    rig.run("");
    rig.server.kill();
    let command = |lab: &str, line: &str, keys: &[(&str, &str)]| {
        let mut command = framelab(&rig.path(""));
        Ran::of(
            command
                .args(line.split(' '))
                .args(["--lab", lab])
                .envs(keys.iter().copied()),
        )
    };
    let move_in = bucket.move_in();
    command("lab", &move_in, &[])
        .code(2)
        .says("set AWS_ACCESS_KEY_ID");
    let wrong = [S3::KEYS[0], ("AWS_SECRET_ACCESS_KEY", "wrong")];
    command("lab", &move_in, &wrong)
        .code(3)
        .says("it refuses the keys");
    rig.in_lab(&move_in.replace("//lab", "//absent"))
        .code(3)
        .says("no such bucket");
    rig.in_lab("store move lab/main")
        .code(2)
        .says("write s3://BUCKET");
    assert!(!rig.path("lab/store.json").exists());

    rig.in_lab(&move_in).code(0);
    command("lab", "runs", &[]).code(0);
    for line in ["fsck", "gc", "serve --listen 127.0.0.1:0"] {
        command("lab", line, &[])
            .code(2)
            .says("set AWS_ACCESS_KEY_ID");
    }
    command("second", &move_in, &S3::KEYS)
        .code(2)
        .says("belongs to another lab");
    Ran::of(
        std::process::Command::new("cp")
            .arg("-r")
            .args(["lab", "twin"].map(|it| rig.path(it))),
    )
    .code(0);
    command("twin", "gc", &S3::KEYS)
        .code(2)
        .says("or to the one that this is a copy of");
    fs::rename(rig.path("lab"), rig.path("renamed")).unwrap();
    command("renamed", "fsck", &S3::KEYS).code(0);
    command("twin", "store move s3://lab/main --take-over", &S3::KEYS).code(0);
    command("renamed", "gc", &S3::KEYS).code(2);
    let elsewhere = S3::start().unwrap();
    let line = format!(
        "store move s3://lab/main --take-over --endpoint http://{}",
        elsewhere.address()
    );
    command("twin", &line, &S3::KEYS)
        .code(2)
        .says("at another endpoint");
    // The same bucket by another address.
    let line = format!(
        "store move s3://lab/main --endpoint http://{}",
        bucket.s3.address()
    );
    command("twin", &line, &S3::KEYS).code(0);
    bucket.proxy.retarget("");
    command("twin", "fsck", &S3::KEYS).code(0);
    fs::remove_file(rig.path("twin/framelab.db")).unwrap();
    command("twin", "token create ada --role admin", &[])
        .code(2)
        .says("is missing or empty");
}
