//! `framelab explore`. Each search is stopped once it has said what the test waits for.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use framelab_testkit::write;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::fixture::{Build, Fixture};

const EXPLORE: [&str; 7] = [
    "explore",
    "--engine=engine",
    "--exe=play",
    "--out=found",
    "--json",
    "--seed=1",
    "--jobs=1",
];

/// Gives the exit code and the report.
fn explore_until(lab: &Fixture, more: &[&str], awaited: &[&str]) -> (i32, Value) {
    let mut command = lab.command(&[&EXPLORE, more, &["--for=5m"]].concat());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut awaited, mut notes) = (
        awaited.to_vec(),
        BufReader::new(child.stderr.take().unwrap()).lines(),
    );
    while !awaited.is_empty() {
        let note = notes
            .next()
            .unwrap_or_else(|| panic!("{awaited:?} never came"))
            .unwrap();
        awaited.retain(|text| !note.contains(text));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        serde_json::from_slice(&output.stdout).unwrap(),
    )
}

fn rooms(words: &str) -> Option<Fixture> {
    let lab = Fixture::of(Build::Sdl2)?;
    lab.settings("play = false")
        .build(&format!("rooms {words}"));
    Some(lab)
}

/// Each finding's kind, and how many events it takes.
fn found(report: &Value) -> Vec<(&str, usize)> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|it| {
            (
                it["kind"].as_str().unwrap(),
                it["events"].as_array().unwrap().len(),
            )
        })
        .collect()
}

#[test]
fn a_crash_three_rooms_in_is_found_once_shrunk_and_kept_as_a_playthrough() {
    let Some(lab) = rooms("chest grumble") else {
        return;
    };
    let (code, report) = explore_until(&lab, &[], &["crash in walk", "error in walk"]);
    assert_eq!(
        (code, found(&report)),
        (1, vec![("crash", 4), ("error", 2)]),
        "{report:#}"
    );
    let crash = &report["findings"][0];
    assert_eq!(
        crash["title"],
        "the engine died of signal 11 (SIGSEGV), in open_chest"
    );
    assert!(crash["millis"].as_u64() < Some(5000), "{crash:#}");

    let script = std::path::Path::new(crash["script"].as_str().unwrap());
    let name = format!("walk+{}", script.file_stem().unwrap().display());
    lab.settings("play = { duration = '1s' }\nscripts = 'found/game'");
    assert_eq!(lab.play("rooms").code, 0);
    let cases = lab.play("rooms chest").cases();
    let case = cases.iter().find(|it| it["case"] == *name).unwrap();
    assert_eq!(
        (&case["verdict"], &case["play"]["millis"]),
        (&"broken".into(), &crash["millis"])
    );
    assert_eq!(cases[0]["verdict"], "same");
}

#[test]
fn the_scripts_cover_every_room_and_a_second_search_goes_on_from_them() {
    let Some(lab) = rooms("") else {
        return;
    };
    let (code, report) = explore_until(&lab, &[], &["4 screens"]);
    assert_eq!(
        (code, found(&report), &report["stopped"]),
        (3, vec![], &true.into())
    );
    let scripts = report["cases"][0]["scripts"].as_array().unwrap();
    assert_eq!(scripts.len(), 1, "{report:#}");

    let (_, again) = explore_until(&lab, &["--monkey"], &["4 screens"]);
    assert_eq!(again["cases"][0]["scripts"], serde_json::json!([]));
    assert_eq!(lab.path("found/game/walk").read_dir().unwrap().count(), 1);
}

#[test]
fn a_hang_is_found_and_named() {
    let Some(lab) = rooms("stuck") else {
        return;
    };
    // The script leaves little to shrink, since each play that hangs is waited for.
    lab.settings("timeout = '2s'\nplay = { duration = '3s', input = 'walk.input' }");
    lab.input("1s click 1 1\n1.5s press a\n2s click 1 1");
    let (code, report) = explore_until(&lab, &[], &["hang in walk"]);
    assert_eq!((code, found(&report)), (1, vec![("hang", 2)]), "{report:#}");
    assert!(
        report["findings"][0]["title"]
            .as_str()
            .unwrap()
            .ends_with(", in pace")
    );
}

#[test]
fn two_builds_give_the_shortest_input_on_which_they_differ() {
    let Some(lab) = rooms("repainted") else {
        return;
    };
    std::fs::create_dir(lab.path("old")).unwrap();
    std::fs::copy(lab.path("engine/play"), lab.path("old/play")).unwrap();
    // A tint within the threshold is no difference.
    write(lab.path("old/words"), "rooms tint");
    lab.settings("")
        .input("0.5s press a\n1s click 1 1\n1.5s click 1 40\n2s click 60 1\n2.5s click 1 40");
    let (code, report) = explore_until(&lab, &["--against=old"], &["difference in walk"]);
    assert_eq!(
        (code, found(&report)),
        (1, vec![("difference", 2)]),
        "{report:#}"
    );
}

#[test]
fn what_cannot_be_searched_is_said() {
    let Some(lab) = rooms("") else {
        return;
    };
    write(lab.path("found/game/walk/old.input"), "1s clack 1 1");
    let refused = lab.framelab(&[&EXPLORE[..], &["--for=1m"]].concat());
    assert!(
        refused.code == 2 && refused.stderr.contains("old.input"),
        "{refused:#?}"
    );
    let refused = lab.settings("scripts = 'found/game'").play("");
    assert!(
        refused.code == 2 && refused.stderr.contains("clack"),
        "{refused:#?}"
    );
    let refused = lab.settings("scripts = 'fund'").play("");
    assert!(
        refused.code == 2 && refused.stderr.contains("fund"),
        "{refused:#?}"
    );

    std::fs::remove_dir_all(lab.path("found")).unwrap();
    framelab_testkit::write_script(lab.settings("").path("engine/play"), "echo no window");
    let done = lab.framelab(&[
        "explore",
        "--engine=engine",
        "--exe=play",
        "--out=found",
        "--for=1h",
    ]);
    assert!(
        done.code == 3
            && done
                .stdout
                .contains("Not explored: 1 case\n  game / walk: the lab's library"),
        "{done:#?}"
    );
}
