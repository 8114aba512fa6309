//! Looking inside real ScummVM and the built-in engine: in reports, with `inspect`, and in Chromium.

use std::path::Path;

use framelab_testkit::{Scummvm, corpus, scummvm, write, write_script};
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::fixture::Fixture;
use crate::server::{Server, token};

const PLAY: &str = "play = { duration = '4s', input = 'clicks.input' }";
const MOVED: &str = "sprite 7, member 12, ink 36: moved by 4, 0";

/// A box that a click moves by so many pixels, on a wall.
fn movie(folder: &Path, step: u32) {
    let toml = "frames = 3\ntempo = 10\nstage = [160, 120]\nscript = 'main.lingo'\n\
                [[member]]\nname = 'wall'\nshape = 'rect'\nsize = [150, 100]\n\
                [[member]]\nname = '<b>box'\nnumber = 12\nshape = 'rect'\nsize = [40, 40]\n\
                [[sprite]]\nmember = 'wall'\ncolor = '#99ccff'\n\
                [[sprite]]\nmember = '<b>box'\nchannel = 7\nink = 'background-transparent'\nat = [10, 10]\n\
                [[frame]]\nframes = 1\nlabel = 'start'";
    write(folder.join("movie.toml"), toml);
    let lingo = format!(
        "global walked\non exitFrame\n go the frame\nend\n-- A step to the right\non mouseUp\n puppetSprite 7, true\n \
         set walked = {step}\n set the locH of sprite 7 to 10 + walked\n updateStage\nend\n"
    );
    write(folder.join("main.lingo"), lingo);
}

fn inspect(lab: &Fixture, words: &[&str]) -> Value {
    // A server's build is in the strict sandbox, and these start a ScummVM that lies elsewhere.
    let grant = format!("--grant=read={}", crate::fixture::engines().display());
    let grant = Vec::from_iter(words[0].starts_with("http").then_some(&*grant));
    let ended = lab.framelab(&[&["inspect", "--json"], words, &grant].concat());
    assert_eq!(ended.code, 0, "{ended:?}");
    serde_json::from_str(&ended.stdout).unwrap()
}

fn box_of(state: &Value, channel: u32) -> Value {
    let mut sprites = state["sprites"].as_array().unwrap().iter();
    let sprite = sprites
        .find(|it| it["channel"] == channel)
        .unwrap_or_else(|| panic!("{state}"));
    json!(["member", "ink", "x", "y", "width", "height"].map(|key| &sprite[key]))
}

#[test]
fn a_confirmed_change_on_a_server_names_the_sprite_from_both_builds_consoles() {
    let Some(real) = scummvm(Scummvm::V2_9) else {
        return;
    };
    let lab = Fixture::empty();
    write(lab.path("clicks.input"), "2s click 30 30");
    lab.targets(&format!(
        "path = 'old/game'\ncases = ['walk.dir']\ndebugflags = ['nobytecode']\n{PLAY}"
    ));
    write(lab.path("ci"), token(&lab.path("served"), "ci", "ci"));
    let server = Server::start(&lab.path("served"));
    let address = server.url("");
    // Each build plays its own copy of the game, as if it ran the same one in another way.
    let runs = [("old", 20), ("new", 24)].map(|(build, step)| {
        movie(&lab.path("walk"), step);
        lab.framelab(&["movie", "build", "walk", "--out", &format!("{build}/game")]);
        let start = format!(
            "cd \"${{0%/*}}/game\" && exec '{}/scummvm' \"$@\"",
            real.display()
        );
        write_script(lab.path(build).join("scummvm"), &start);
        lab.framelab(&[
            "build",
            "push",
            "--engine",
            build,
            "--server",
            &address,
            "--token-file=ci",
        ]);
        lab.framelab(&[
            "run",
            "--json",
            "--engine",
            build,
            "--server",
            &address,
            "--token-file=ci",
        ])
    });
    runs[0].is(0, "new");
    let case = runs[1].is(1, "changed");
    assert_eq!(
        case["engine_changes"],
        json!([MOVED, "the global walked is 24, and was 20"]),
        "{:?}",
        runs[1]
    );

    lab.framelab(&["targets", "push", "--server", &address, "--token-file=ci"]);
    write(lab.path("ann"), server.token("ann", "reviewer"));
    let page = server.url("/runs/2/case?target=game&case=walk.dir");
    let state = inspect(&lab, &[&page, "--at=1.5s", "--token-file=ann"]);
    assert_eq!(box_of(&state, 7), json!([12, 36, 10, 10, 40, 40]));

    let content = "/api/v1/runs/2/case/movie?target=game&case=walk.dir";
    server.get(content).expect(401);
    let ask = |role| {
        server.call(
            "GET",
            content,
            &server.token(&format!("a-{role}"), role),
            &Value::Null,
        )
    };
    ask("contributor").expect(403);
    assert_eq!(ask("reviewer").expect(200).json()["frames"], 3);
}

#[test]
fn every_release_of_scummvm_gives_the_boxes_that_the_built_in_engine_does() {
    let (Some(corpus), Some(old), Some(new)) =
        (corpus(), scummvm(Scummvm::V2_7), scummvm(Scummvm::V2_9))
    else {
        return;
    };
    let newest = crate::fixture::engines().join("sid");
    for engine in ["builtin".into(), old, new]
        .into_iter()
        .chain(newest.exists().then_some(newest))
    {
        let lab = Fixture::empty();
        lab.targets(&format!(
            "path = {:?}\ncases = ['INK8B-5.DIR']",
            corpus.join("director-tests/D4-win")
        ));
        lab.run_on(&engine);
        let state = inspect(&lab, &["latest", "INK8B-5.DIR", "--at=2"]);
        assert_eq!(state["movie"], "INK8B-5.DIR");
        assert_eq!(
            box_of(&state, 5),
            json!([1, 3, 213, 134, 49, 57]),
            "{engine:?}"
        );
        assert_eq!(box_of(&state, 16)[1], 36, "{engine:?}");
        assert!(state["globals"]["utLib"].is_string(), "{state}");
        let refused = lab.framelab(&["inspect", "latest", "INK8B-5.DIR", "--at=2s"]);
        assert!(
            refused.code == 2 && refused.stderr.contains("no frame"),
            "{refused:?}"
        );
    }
}

#[test]
fn an_engine_without_a_console_says_so() {
    let Some(lab) = Fixture::of(crate::fixture::Build::Sdl2) else {
        return;
    };
    lab.play("").is(0, "new");
    for (at, code, words) in [
        ("1s", 3, "their traces"),
        ("9s", 2, "ends at 0:03"),
        ("7", 2, "takes a time"),
    ] {
        let ended = lab.framelab(&["inspect", "1", "walk", "--at", at]);
        assert!(
            ended.code == code && ended.stderr.contains(words),
            "{ended:?}"
        );
    }
}

#[test]
fn the_inspector() {
    let Some(browser) = Browser::start() else {
        return;
    };
    let lab = Fixture::empty();
    write(lab.path("clicks.input"), "2s click 30 30");
    lab.targets(&format!("path = 'game'\ncases = ['walk']\n{PLAY}"));
    for (step, code, verdict) in [(20, 0, "new"), (24, 1, "changed")] {
        movie(&lab.path("game/walk"), step);
        lab.run_on("builtin".as_ref()).is(code, verdict);
    }
    let server = Server::start(&lab.path(".framelab"));
    let page = server.url("/runs/2/case?target=game&case=walk");
    browser.goto(&page);
    browser.wait_for_text("#engine-changes", MOVED);
    browser.wait_for_text("#part-state", "walked");
    assert_eq!(
        browser.texts("#part-state ins"),
        ["40×40 at 34, 10, puppet", "24"]
    );
    browser.hover(browser.point("new", (72.0, 20.0)));
    browser.wait_for_text(
        "#under",
        "sprite 7, member 12, ink 36; over sprite 1, member 1, ink 0",
    );
    browser.screenshot("inspector-state");
    browser.click("[data-part=scripts]");
    browser.wait_for_text("#inspector", "only to those who may fetch the game");
    assert!(
        !browser
            .eval("document.body.innerHTML")
            .to_string()
            .contains("puppetSprite")
    );

    browser.goto(&server.sign_in_link("ann", "reviewer"));
    browser.goto(&format!("{page}&frame=1s"));
    browser.wait_for_text("#part-state", "40×40 at 10, 10");
    assert_eq!(browser.texts("#part-state ins"), [""; 0]);
    browser.click("[data-part=score]");
    browser.wait_for_text(".score .label", "start");
    assert_eq!(browser.texts(".score .span"), ["1 wall", "12 <b>box"]);
    browser.find(".playhead-of.new");
    browser.screenshot("inspector-score");
    browser.click(".score .span:last-child");
    browser.wait_until("document.activeElement.dataset.member == '1-12' && document.activeElement.querySelector('img').naturalWidth == 40");
    browser.screenshot("inspector-cast");
    browser.press('/');
    browser.wait_for_text(".script .comment", "-- A step to the right");
    browser.screenshot("inspector-scripts");
    browser.type_into("#script-search", "OF sprite 7");
    browser.wait_until("document.querySelectorAll('#scripts .line').length == 1");
    assert_eq!(browser.texts("#scripts mark").concat(), "ofsprite7");
    browser.assert_no_console_errors();
}
