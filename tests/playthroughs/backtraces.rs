//! Where a crash or a hang lies.

use framelab_testkit::{write, write_script};
use serde_json::Value;

use crate::fixture::{Build, Fixture};
use crate::server::{Server, token};

const TO_THE_CHEST: &str = "0.2s click 1 1\n0.4s click 60 1\n0.6s click 1 40\n0.8s click 30 30";

fn functions(case: &Value) -> Vec<&str> {
    let calls = case["backtrace"]["calls"].as_array();
    let calls = calls.unwrap_or_else(|| panic!("{case:#}")).iter();
    calls.filter_map(|call| call["function"].as_str()).collect()
}

/// `game.c:LINE` for the line that holds some text.
fn line_of(text: &str) -> String {
    let place = include_str!("game.c")
        .lines()
        .position(|line| line.contains(text));
    format!("game.c:{}", place.unwrap() + 1)
}

#[test]
fn a_crash_names_its_function_and_line_however_it_comes() {
    for (build, words, line, callers) in [
        (
            Build::Sdl2,
            "chest",
            "*gold = 1",
            "click_in_room handle main",
        ),
        (
            Build::Sdl2,
            "chest pointer",
            "NULL)();",
            "click_in_room handle main",
        ),
        (Build::Sdl2, "aside", "*gold = 1", "open_aside"),
        (
            Build::Sanitized,
            "chest freed",
            "*gold = 1",
            "click_in_room handle main",
        ),
    ] {
        let Some(lab) = Fixture::of(build) else {
            return;
        };
        lab.input(TO_THE_CHEST).play("rooms").is(0, "new");
        let case = lab.play(&format!("rooms {words}")).is(1, "broken");
        let stack = functions(&case).join(" ");
        assert!(
            stack.starts_with(&format!("open_chest {callers}")),
            "{words}: {stack}"
        );
        assert!(
            case["group"].as_str().unwrap().ends_with(", in open_chest"),
            "{case:#}"
        );
        let text = lab.framelab(&["report", "2"]).stdout;
        let top = text
            .lines()
            .find(|it| it.trim().starts_with("open_chest at "));
        assert!(top.is_some_and(|it| it.ends_with(&line_of(line))), "{text}");
    }
}

#[test]
fn a_stack_that_overflows_gives_its_top() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    let case = lab
        .input(TO_THE_CHEST)
        .play("rooms chest overflow")
        .is(1, "new");
    let stack = functions(&case);
    assert!(
        stack.len() <= 64 && stack[5..60] == ["open_chest"; 55],
        "{stack:?}"
    );
}

#[test]
fn crashes_are_grouped_by_where_they_lie_and_a_known_one_stays_quiet() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    // This launcher outlives its engine.
    let launcher = std::fs::read_to_string(lab.path("engine/play")).unwrap();
    let program = launcher.split('\'').nth(1).unwrap();
    write_script(
        lab.path("engine/play"),
        &format!("'{program}' \"$1\" || exit"),
    );
    let cases = "cases = ['rooms chest', 'rooms aside', 'crash']\ncommand = ['{engine}', '{case}']";
    let play = "play = { duration = '2s', input = 'walk.input' }";
    lab.targets(&format!(
        "driver = 'command'\npath = 'game'\n{cases}\n{play}"
    ))
    .input(TO_THE_CHEST);
    let cases = lab.play("").cases();
    let groups: Vec<_> = cases
        .iter()
        .map(|it| it["group"].as_str().unwrap())
        .collect();
    assert!(groups[0].ends_with("(SIGABRT), in handle"), "{groups:?}");
    assert!(
        groups[1].ends_with("(SIGSEGV), in open_chest") && groups[1] == groups[2],
        "{groups:?}"
    );
    assert_eq!(lab.play("").is(0, "same")["backtrace"], Value::Null);
}

#[test]
fn a_hang_names_the_function_that_does_not_return() {
    for (words, top) in [
        ("rooms stuck", "pace"),
        ("loader endless", "load"),
        ("deadlock", "main"),
    ] {
        let Some(lab) = Fixture::of(Build::Sdl2) else {
            return;
        };
        lab.settings("timeout = '3s'")
            .input("0.2s click 1 1\n0.4s click 1 1")
            .build(words);
        let run = [
            "run",
            "--engine=engine",
            "--exe=play",
            "--json",
            "--confirm=0",
        ];
        let case = lab.framelab(&run).is(1, "new");
        assert!(
            case["group"]
                .as_str()
                .unwrap()
                .ends_with(&format!(", in {top}")),
            "{case:#}"
        );
    }
}

#[test]
fn a_case_that_is_no_playthrough_gets_one_on_a_server() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    write(
        lab.path("crash.c"),
        "void fall(void) { *(volatile int *)0 = 1; }\nint main(void) { fall(); }",
    );
    let mut cc = std::process::Command::new("cc");
    assert!(
        cc.arg(lab.path("crash.c"))
            .arg("-o")
            .arg(lab.path("engine/play"))
            .status()
            .unwrap()
            .success()
    );
    write(lab.path("token"), token(&lab.path("served"), "ci", "admin"));
    let server = Server::start(&lab.path("served"));
    let address = server.url("");
    let run = [
        "run",
        "--engine=engine",
        "--exe=play",
        "--json",
        "--token-file=token",
        "--server",
        &address,
    ];
    let case = lab.settings("play = false").framelab(&run).is(1, "new");
    assert_eq!(functions(&case)[..2], ["fall", "main"]);
    let page = server
        .get("/runs/1/case?target=game&case=walk")
        .expect(200)
        .text();
    assert!(
        page.contains(r#"<p class="quoted">fall <span class="muted">play</span>"#),
        "{page}"
    );
}
