//! `was`: a case or a target keeps its history under a new name.

use framelab_testkit::{Repo, write};
use serde_json::json;

use crate::fixture::{Ended, Fixture, greys};
use crate::server::Server;

/// One target with one case, which draws a level of grey.
fn list(fixture: &Fixture, (target, case): (&str, &str), was: (&[&str], &[&str]), level: u8) {
    fixture.stage(case, &[greys(&[level])]);
    let toml = format!(
        "[[target]]\nname = {target:?}\nwas = {:?}\ndriver = 'command'\npath = {:?}\ncases = [{case:?}]\n\
         command = ['{{engine}}', '{{case}}', '{{out}}']\nframes = '*.png'\n[target.case.{case:?}]\nwas = {:?}\n",
        was.0,
        fixture.path("game"),
        was.1
    );
    write(fixture.path("framelab.toml"), toml);
}

fn verdicts(ended: &Ended) -> String {
    let report = ended.json();
    let word = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let cases = report["cases"].as_array().unwrap().iter();
    let lines = cases.map(|it| {
        format!(
            "{}/{} {}",
            word(&it["target"]),
            word(&it["case"]),
            word(&it["verdict"])
        )
    });
    format!("{}: {}", ended.code, lines.collect::<Vec<_>>().join(", "))
}

#[test]
fn a_change_that_comes_with_a_new_name_is_still_seen() {
    let fixture = Fixture::new();
    list(&fixture, ("old", "a"), (&[], &[]), 0);
    fixture.run(&[]);
    list(&fixture, ("new", "b"), (&["old"], &["a"]), 200);
    assert_eq!(verdicts(&fixture.run(&[])), "1: new/b changed");
    assert_eq!(verdicts(&fixture.run(&[])), "0: new/b same");
    list(&fixture, ("new", "c"), (&[], &["a", "b"]), 200);
    assert_eq!(verdicts(&fixture.run(&[])), "0: new/c same");
    assert_eq!(verdicts(&fixture.report("1")), "0: new/c new");
    let server = Server::start(&fixture.path(".framelab"));
    for page in [
        "/runs/2/case?target=old&case=a",
        "/runs/1/case?target=new&case=c",
        "/history?target=new",
    ] {
        server.get(page).expect(200);
    }
    let recipe = server.call(
        "GET",
        "/api/v1/runs/1/case/recipe?target=new&case=c",
        &server.token("me", "reviewer"),
        &json!(null),
    );
    assert_eq!(recipe.expect(200).json()["target"]["cases"][0]["name"], "a");
}

#[test]
fn a_branch_with_the_old_name_shares_the_history_and_its_approval_holds() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    let run = || fixture.run(&["--repo", repo.path().to_str().unwrap()]);
    list(&fixture, ("old", "a"), (&[], &[]), 0);
    repo.commit("Begin");
    run();
    repo.git(&["checkout", "--quiet", "-b", "topic"]);
    repo.commit("Change it");
    list(&fixture, ("old", "a"), (&[], &[]), 200);
    assert_eq!(run().code, 1);
    fixture.framelab(&["approve", "2", "--by", "me"]);

    repo.git(&["checkout", "--quiet", "main"]);
    repo.commit("Rename it");
    list(&fixture, ("new", "b"), (&["old"], &["a"]), 0);
    assert_eq!(verdicts(&run()), "0: new/b same");
    repo.git(&["checkout", "--quiet", "topic"]);
    repo.commit("Go on");
    list(&fixture, ("old", "a"), (&[], &[]), 200);
    assert_eq!(verdicts(&run()), "0: new/b changed");
    repo.git(&["checkout", "--quiet", "main"]);
    repo.commit("Squash");
    list(&fixture, ("new", "b"), (&["old"], &["a"]), 200);
    assert_eq!(verdicts(&run()), "0: new/b changed");
}

#[test]
fn was_may_be_added_after_a_run_has_shown_the_loss() {
    for (renamed, was) in [
        (("t", "b"), (&[][..], &["a"][..])),
        (("u", "a"), (&["t"], &[])),
    ] {
        let fixture = Fixture::new();
        list(&fixture, ("t", "a"), (&[], &[]), 0);
        fixture.run(&[]);
        list(&fixture, renamed, (&[], &[]), 200);
        assert!(verdicts(&fixture.run(&[])).starts_with("1: t/a removed"));
        list(&fixture, renamed, was, 200);
        let (target, case) = renamed;
        assert_eq!(
            verdicts(&fixture.run(&[])),
            format!("1: {target}/{case} changed")
        );
        assert_eq!(
            verdicts(&fixture.run(&[])),
            format!("0: {target}/{case} same")
        );
    }
}
