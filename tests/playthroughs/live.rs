//! `record` and `repro --watch`, in a window on a display of their own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::fixture::{Build, Fixture, has};

struct Display {
    server: Child,
    name: String,
}

impl Display {
    fn start() -> Option<Self> {
        (has("/usr/bin/Xvfb") && has("/usr/bin/xdotool")).then_some(())?;
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "800x600x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ]);
        let mut server = xvfb
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let number = BufReader::new(server.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Some(Self {
            server,
            name: format!(":{number}"),
        })
    }

    fn xdotool(&self, words: &str) -> String {
        let output = Command::new("xdotool")
            .args(words.split(' '))
            .env("DISPLAY", &self.name)
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        let _ = kill_process(Pid::from_child(&self.server), Signal::TERM);
        let _ = self.server.wait();
    }
}

fn until(what: &str, holds: impl Fn() -> bool) {
    let found = (0..1200).any(|_| {
        holds() || {
            thread::sleep(Duration::from_millis(50));
            false
        }
    });
    assert!(found, "waited in vain for {what}");
}

/// Presses Ctrl-C, asserts that the script replays, and gives what was printed.
#[track_caller]
fn end_recording(record: Child) -> String {
    kill_process(Pid::from_child(&record), Signal::INT).unwrap();
    let output = record.wait_with_output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && said.contains("It replays to the same"),
        "{said}"
    );
    said
}

#[test]
fn what_is_recorded_in_a_window_replays_to_the_same_pictures() {
    let (Some(lab), Some(display)) = (Fixture::of(Build::Sdl2), Display::start()) else {
        return;
    };
    let args = [
        "record",
        "--engine",
        "engine",
        "--exe",
        "play",
        "--target",
        "game",
        "--case",
        "walk",
        "--out",
        "plays/mine.input",
    ];
    let mut record = lab.build("renderer").command(&args);
    let record = record
        .env("DISPLAY", &display.name)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // The picture is shown at four times its size.
    until("the first picture", || {
        display
            .xdotool("search --name framelab getwindowgeometry")
            .contains("256x192")
    });
    display.xdotool("mousemove 81 122 click 1 sleep 0.2 key shift+h sleep 0.2 key Escape");
    let script = || fs::read_to_string(lab.path("plays/mine.input")).unwrap();
    until("the last key", || script().contains("keyup Escape"));
    let said = end_recording(record);

    let script = script();
    let duration = script.lines().last().unwrap().strip_prefix("# ").unwrap();
    let case = lab
        .settings(&format!(
            "play = {{ {duration}, input = 'plays/mine.input' }}"
        ))
        .play("renderer")
        .is(0, "new");
    assert!(
        said.contains(&format!("the same {} picture", case["play"]["pictures"])),
        "{said}{case:#}"
    );
    let log = lab.log();
    assert!(
        log.contains("button 1 at 20 30") && log.contains("text H\n"),
        "{log}"
    );

    let again = lab
        .command(&args)
        .env("DISPLAY", &display.name)
        .output()
        .unwrap();
    assert!(
        String::from_utf8(again.stderr)
            .unwrap()
            .contains("mine.input exists")
    );
    assert_eq!(
        fs::read_to_string(lab.path("plays/mine.input")).unwrap(),
        script
    );
}

#[test]
fn a_stored_playthrough_is_shown_from_a_given_moment() {
    let (Some(lab), Some(display)) = (Fixture::of(Build::Sdl2), Display::start()) else {
        return;
    };
    lab.settings("play = { duration = '2m' }")
        .play("")
        .is(0, "new");
    let mut watch = lab.command(&["repro", "1", "walk", "--watch", "1:00"]);
    let mut watch = watch.env("DISPLAY", &display.name).spawn().unwrap();
    let title = || display.xdotool("search --name framelab getwindowname");
    until("a time in the title", || title().contains(" at "));
    assert!(title().starts_with("framelab: walk at 1:"), "{}", title());
    display.xdotool("search --name framelab windowclose");
    assert!(watch.wait().unwrap().success());

    let refused = lab
        .command(&["repro", "1", "walk", "--watch"])
        .env_remove("DISPLAY")
        .output()
        .unwrap();
    assert!(
        String::from_utf8(refused.stderr)
            .unwrap()
            .contains("cannot open a window")
    );
}

#[test]
fn a_page_is_recorded_as_an_engine_is() {
    let (Some(lab), Some(display)) = (crate::pages::game("canvas", "", ""), Display::start())
    else {
        return;
    };
    let args = [
        "record",
        "--engine",
        "site",
        "--target",
        "game",
        "--case",
        "walk",
        "--out",
        "mine.input",
    ];
    let mut record = lab.command(&args);
    let record = record
        .env("DISPLAY", &display.name)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let script = || fs::read_to_string(lab.path("mine.input")).unwrap_or_default();
    until("a click", || {
        display.xdotool("mousemove 300 200 click 1 sleep 0.5");
        script().contains("300 200")
    });
    display.xdotool("sleep 2 click 1 sleep 0.5");
    end_recording(record);
}
