//! `framelab bisect` in a generated history, whose engine is "built" by copying a script.

use framelab_testkit::{Repo, flat_png, write, write_script};
use serde_json::{Value, json};

use crate::fixture::{Ended, Fixture};
use crate::server::{Server, token};

struct History {
    fixture: Fixture,
    repo: Repo,
    commits: Vec<String>,
}

impl History {
    /// Commits from 0, of which `guilty` changes the picture and `broken` does not build.
    fn new(length: usize, guilty: usize, broken: usize) -> Self {
        let (fixture, repo) = (Fixture::new(), Repo::init());
        write_script(
            repo.path().join("play"),
            r#"cp "$(dirname "$0")/1.png" "$2""#,
        );
        let commit = |number: usize| {
            write(
                repo.path().join("1.png"),
                flat_png(8, 8, [if number < guilty { 0 } else { 99 }; 3]),
            );
            let make = if number == broken {
                "exit 1"
            } else {
                "mkdir -p out && cp play 1.png version out"
            };
            write(
                repo.path().join("make"),
                format!("echo >>'{}'; {make}", fixture.path("builds").display()),
            );
            write(repo.path().join("version"), number.to_string());
            repo.commit(&format!("Commit {number}"))
        };
        let commits = (0..length).map(commit).collect();
        Self {
            fixture,
            repo,
            commits,
        }
    }

    fn builds(&self) -> usize {
        std::fs::read(self.fixture.path("builds")).map_or(0, |builds| builds.len())
    }

    fn bisect(&self, args: &[&str]) -> Ended {
        self.fixture.framelab(
            &[
                &[
                    "bisect",
                    "intro",
                    "--json",
                    "--repo",
                    self.repo.path().to_str().unwrap(),
                ],
                args,
            ]
            .concat(),
        )
    }

    fn bisect_building(&self, args: &[&str]) -> Ended {
        self.bisect(
            &[
                &["--build", "sh make", "--engine", "out", "--exe", "play"],
                args,
            ]
            .concat(),
        )
    }

    /// A run of a commit, as CI would make it.
    fn test(&self, number: usize) -> Ended {
        let repo = self.repo.path().to_str().unwrap();
        self.repo.git(&["checkout", "-q", &self.commits[number]]);
        self.fixture.framelab(&[
            "run", "--json", "--engine", repo, "--exe", "play", "--repo", repo,
        ])
    }
}

fn subjects(commits: &Value) -> Vec<&str> {
    commits
        .as_array()
        .unwrap()
        .iter()
        .map(|commit| commit["subject"].as_str().unwrap())
        .collect()
}

#[test]
fn one_of_64_commits_is_found_in_at_most_8_builds_past_one_that_does_not_build() {
    let history = History::new(64, 41, 32);
    let ends = ["--good", &history.commits[0], "--bad", "main"];
    let ended = history.bisect_building(&ends);
    let answer = ended.json();
    assert_eq!(
        (ended.code, &answer["commit"]),
        (0, &json!(history.commits[41])),
        "{ended:#?}"
    );
    assert!(
        ended.stderr.contains("Commit 32 (it does not build"),
        "{}",
        ended.stderr
    );
    assert!(
        answer["builds"] == history.builds() && history.builds() <= 8,
        "{answer:#}"
    );
    assert_eq!(
        history.repo.git(&["status", "--porcelain", "--branch"]),
        "## main"
    );

    // Asked again, it has every result; under other settings, still every build.
    let builds = history.builds();
    assert_eq!(
        history.bisect_building(&ends).json()["commit"],
        answer["commit"]
    );
    assert_eq!(history.builds(), builds);
    history.fixture.target(&["intro"], "timeout = '1m'");
    assert_eq!(
        history.bisect_building(&ends).json()["commit"],
        answer["commit"]
    );
    assert_eq!(history.builds(), builds + 1);
}

#[test]
fn the_answer_is_recorded_on_the_change_and_moves_no_baseline() {
    let history = History::new(9, 5, 99);
    for number in [0, 2] {
        history.test(number);
    }
    let suspects = history.test(7).is(1, "changed")["suspects"].clone();
    assert_eq!(
        suspects,
        json!({"good": history.commits[2], "bad": history.commits[7], "bisected": []})
    );

    let unbuilt = history.bisect(&[]);
    assert_eq!(
        (unbuilt.code, subjects(&unbuilt.json()["suspects"]).len()),
        (3, 5),
        "{unbuilt:#?}"
    );
    assert_eq!(
        history.bisect_building(&["--run", "3"]).json()["recorded_on"],
        json!([3])
    );
    let case = history.fixture.report("3").is(1, "changed");
    assert_eq!(
        (subjects(&case["suspects"]["bisected"]), &case["baseline"]),
        (vec!["Commit 5"], &json!(2))
    );
    assert!(
        history
            .fixture
            .framelab(&["report", "3"])
            .stdout
            .contains("Commit 5")
    );
}

#[test]
fn a_neighbour_that_does_not_build_stays_a_suspect() {
    let history = History::new(6, 3, 2);
    let ended = history.bisect_building(&["--good", &history.commits[0], "--bad", "main"]);
    assert_eq!((ended.code, &ended.json()["commit"]), (3, &Value::Null));
    assert_eq!(
        subjects(&ended.json()["suspects"]),
        ["Commit 2", "Commit 3"]
    );
}

#[test]
fn a_search_that_cannot_succeed_says_why() {
    let history = History::new(5, 4, 0);
    let commit = |number: usize| history.commits[number].as_str();
    for (good, bad, message) in [
        (
            commit(1),
            commit(3),
            "is the same at the good and the bad commit",
        ),
        (commit(3), commit(1), "must be an ancestor"),
        (commit(0), commit(4), "does not build"),
        ("nothing", commit(4), "has no commit"),
    ] {
        let ended = history.bisect_building(&["--good", good, "--bad", bad]);
        assert!(
            ended.code == 2 && ended.stderr.contains(message),
            "{ended:#?}"
        );
    }
}

#[test]
fn a_change_on_a_server_is_bisected_here_and_the_answer_replaces_the_suspect() {
    let history = History::new(8, 3, 99);
    let (fixture, repo) = (&history.fixture, history.repo.path().to_str().unwrap());
    let served = fixture.path("served");
    write(fixture.path("ci"), token(&served, "ci", "ci"));
    write(fixture.path("ann"), token(&served, "ann", "reviewer"));
    let server = Server::start(&served);
    let address = server.url("");
    let to_server = ["--server", &address, "--token-file=ci"];
    let call = |words: &[&str]| fixture.framelab(&[words, &to_server].concat());
    call(&["targets", "push"]);
    for number in [0, 7] {
        let mut make = std::process::Command::new("sh");
        let commit = &history.commits[number];
        make.args([
            "-c",
            &format!("git checkout -q {commit} && sh make && git checkout -q -"),
        ]);
        assert!(make.current_dir(repo).status().unwrap().success());
        let digest = call(&[
            "build",
            "push",
            "--engine",
            &format!("{repo}/out"),
            "--exe=play",
        ])
        .stdout;
        let plan = [
            "plan",
            "--build",
            digest.trim(),
            "--repo",
            repo,
            "--commit",
            commit,
        ];
        let worked = call(&["work", "--run", call(&plan).stdout.trim()]);
        assert_eq!(worked.code, 0, "{}", worked.stderr);
    }

    let (before, page) = (
        history.builds(),
        server.url("/runs/2/case?target=game&case=intro"),
    );
    let building = [
        "--repo",
        repo,
        "--build=sh make",
        "--engine=out",
        "--exe=play",
        "--token-file=ann",
    ];
    let found = fixture.framelab(&[&["bisect", &page, "--json"], &building[..]].concat());
    assert_eq!(found.code, 0, "{}", found.stderr);
    assert_eq!(
        (&found.json()["commit"], &found.json()["recorded_on"]),
        (&json!(history.commits[3]), &json!([2]))
    );
    assert!(
        history.builds() - before <= 3,
        "the good commit's build is the server's"
    );
    for page in ["/", "/history/case?target=game&case=intro"] {
        let page = server.get(page).expect(200).text();
        assert!(page.contains("bisected to <strong>Commit 3<"), "{page}");
    }

    let again = fixture.framelab(&[&["repro", &page], &building[..]].concat());
    assert_eq!(again.code, 0, "{}", again.stderr);
    let failed = fixture.framelab(&[
        "repro",
        &page,
        "--repo",
        repo,
        "--build=false",
        "--token-file=ann",
    ]);
    assert!(
        failed.code == 3 && failed.stderr.contains("could not be built"),
        "{}",
        failed.stderr
    );
}
