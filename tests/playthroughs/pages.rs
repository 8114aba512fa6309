//! The browser driver, on real Chromium: three small games, and single pages for one rule each.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use framelab_testkit::{flat_png, png, skip, write};
use serde_json::Value;

use crate::fixture::{Ended, Fixture, first};

pub fn has_browser() -> bool {
    let found = framelab_worker::Browser::find().is_ok();
    if !found {
        skip("Chromium");
    }
    found
}

/// A quarter of a second of 500 Hz.
fn tone() -> Vec<u8> {
    let samples: Vec<u8> = (0..2000)
        .map(|it| if it / 8 % 2 == 0 { 96 } else { 160 })
        .collect();
    let words = |numbers: &[u32]| {
        numbers
            .iter()
            .flat_map(|it| it.to_le_bytes())
            .collect::<Vec<_>>()
    };
    [
        &b"RIFF"[..],
        &words(&[2036]),
        b"WAVEfmt ",
        &words(&[16, 0x1_0001, 8000, 8000, 0x8_0001]),
        b"data",
        &words(&[2000]),
        &samples,
    ]
    .concat()
}

fn lab(settings: &str, input: &str) -> Option<Fixture> {
    let lab = has_browser().then(Fixture::empty)?;
    write(
        lab.path("game/land.png"),
        png(640, 480, |x, y| {
            [(x / 3) as u8, (y / 2) as u8, (x ^ y) as u8, 255]
        }),
    );
    write(lab.path("game/star.png"), flat_png(12, 12, [255, 255, 0]));
    write(lab.path("game/spark.png"), flat_png(20, 20, [255, 0, 0]));
    write(lab.path("game/tone.wav"), tone());
    let play = if settings.contains("play =") {
        ""
    } else {
        "play = { duration = '3s', input = 'walk.input' }"
    };
    lab.input(input).targets(&format!(
        "driver = 'browser'\npath = 'game'\ncases = ['walk']\n{play}\n{settings}"
    ));
    Some(lab)
}

pub fn game(name: &str, settings: &str, input: &str) -> Option<Fixture> {
    let lab = lab(settings, input)?;
    for file in fs::read_dir(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/playthroughs/pages")
            .join(name),
    )
    .unwrap()
    .flatten()
    {
        write(
            lab.path("site").join(file.file_name()),
            fs::read(file.path()).unwrap(),
        );
    }
    Some(lab)
}

fn page(html: &str, settings: &str, input: &str) -> Option<Fixture> {
    let lab = lab(settings, input)?;
    write(lab.path("site/index.html"), html);
    Some(lab)
}

/// The guide's first block of a language that has these words.
pub fn from_guide(language: &str, words: &str) -> String {
    let opening = format!("```{language}\n");
    let blocks = include_str!("../../docs/browser.md")
        .split(&opening)
        .skip(1);
    let mut blocks = blocks.filter_map(|it| it.split("```").next());
    blocks.find(|it| it.contains(words)).unwrap().into()
}

fn run(lab: &Fixture) -> Ended {
    lab.run_on("site".as_ref())
}

/// `FRAMELAB_PLAYS=20` plays more often. Gives the last case.
fn always_agrees(lab: &Fixture) -> Value {
    let mut case = run(lab).is(0, "new");
    assert_eq!(case["outcome"], "ok", "{case:#}\n{}", lab.log());
    for _ in 1..std::env::var("FRAMELAB_PLAYS").map_or(3, |it| it.parse().unwrap()) {
        case = run(lab).is(0, "same");
        assert!(case["exact"] == true && case["attempts"] == 1, "{case:#}");
    }
    case
}

#[test]
fn plays_agree_for_a_canvas_with_images_and_sound() {
    let settings = "play = { duration = '4s', monkey = 1 }\nbrowser.state = 'game.stars.length'";
    let Some(lab) = game("canvas", settings, "") else {
        return;
    };
    assert!(always_agrees(&lab)["play"]["pictures"].as_u64().unwrap() > 200);
    assert_eq!(lab.log(), "loaded [\"land\",\"star\"] at 0\n");
}

#[test]
fn plays_agree_for_webgl_with_a_worker() {
    let Some(lab) = game("webgl", "", "1s click 40 30") else {
        return;
    };
    assert!(always_agrees(&lab)["play"]["pictures"].as_u64().unwrap() > 150);
    assert_eq!(lab.log(), "");
}

#[test]
fn plays_agree_for_page_elements() {
    let Some(lab) = game(
        "elements",
        "browser.size = [320, 240]",
        "0.5s key hi\n1s click 200 200",
    ) else {
        return;
    };
    assert_eq!(always_agrees(&lab)["play"]["pictures"], 30);
    assert_eq!(lab.log(), "arrived at 1583\nsilent at 1850\n");
}

#[test]
fn a_wrong_picture_a_lost_sound_and_an_uncaught_error_are_news_at_their_moment() {
    let Some(lab) = game("canvas", "", "2s click 300 200") else {
        return;
    };
    run(&lab).is(0, "new");
    let with = |fault: &str| {
        write(
            lab.path("site/fault.js"),
            format!("export const FAULT = '{fault}';"),
        );
        run(&lab)
    };
    assert_eq!(first(&with("picture").is(1, "changed")), ("picture", 2083));
    write(lab.path("site/fault.js"), "export const FAULT = '';");
    run(&lab).is(1, "changed");
    let (case, error) = (
        with("sound").is(1, "changed"),
        with("error").is(1, "broken"),
    );
    assert!(matches!(first(&case), ("sound", 2000..=2100)), "{case:#}");
    assert!(matches!(first(&error), (_, 2050..=2083)), "{error:#}");
    assert!(
        error["new_errors"][0]
            .to_string()
            .contains("Uncaught (in promise) TypeError"),
        "{error:#}"
    );
}

#[test]
fn the_page_has_the_labs_clock_and_real_input() {
    let html = "<canvas width=50 height=50 style='width: 200px; margin: 40px'></canvas><script>
        const log = (...words) => console.log(Math.round(performance.now()), ...words);
        log(+new Date(), location.href, Date().includes('2000'));
        setTimeout(log, 1500, 'timer');
        for (const end = performance.now() + 3; performance.now() < end;);
        document.querySelector('canvas').onmousedown = (it) => log(it.isTrusted, it.button, it.offsetX, it.offsetY, it.timeStamp);
        onkeydown = (it) => log(it.key, it.code, it.keyCode, it.ctrlKey);
        onkeypress = (it) => log('typed', it.key);
        onwheel = (it) => log(it.deltaY);
        </script>";
    let input = "1s rightclick 10 25\n1.2s key A\n2s press ctrl+Left\n2.5s wheel 1";
    let Some(lab) = page(html, "page = 'index.html?m={case}'", input) else {
        return;
    };
    run(&lab).is(0, "new");
    let expected = "0 946684800000 http://localhost/index.html?m=walk true\n1000 true 2 42 102 1000\n\
                    1200 Shift ShiftLeft 16 false\n1200 A KeyA 65 false\n1200 typed A\n1500 timer\n\
                    2000 Control ControlLeft 17 true\n2000 ArrowLeft ArrowLeft 37 true\n2500 -100\n";
    assert_eq!(lab.log(), expected);
}

#[test]
fn time_stands_while_anything_loads_and_goes_on_in_the_next_document() {
    let html = "<body><script>
        const log = (word) => console.log(Math.round(performance.timeOrigin + performance.now()) % 1e4, word);
        const add = (name, fields) => new Promise((onload) => document.body.append(Object.assign(document.createElement(name), fields, { onload })));
        const ended = (target, name = 'onload') => new Promise((resolve) => (target[name] = resolve));
        setTimeout(async () => {
          await add('script', { src: 'more.js' });
          await add('link', { rel: 'stylesheet', href: 'more.css' });
          await add('iframe', { src: 'frame.html' });
          await import('./more.js');
          const request = new XMLHttpRequest();
          request.open('GET', 'game/land.png');
          request.responseType = 'blob';
          request.send();
          await ended(request);
          await createImageBitmap(request.response);
          await ended(indexedDB.open('saves'), 'onsuccess');
          await WebAssembly.instantiateStreaming(new Response(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])));
          await ended(new Audio('game/tone.wav'), 'oncanplaythrough');
          const worker = new Worker('worker.js', { type: 'module' });
          worker.postMessage('game/tone.wav');
          log((await ended(worker, 'onmessage')).data);
          location.href = 'frame.html';
        }, 100);
        </script>";
    let Some(lab) = page(html, "play = { duration = '1s' }", "") else {
        return;
    };
    write(
        lab.path("site/more.js"),
        "log('more'); ({ import(a) { return a } }).import(1);",
    );
    write(lab.path("site/part.js"), "console.log('part')");
    write(
        lab.path("site/more.css"),
        "body { background: url(game/absent.png) }",
    );
    write(
        lab.path("site/frame.html"),
        "<script>setTimeout(() => console.log('frame', Date.now() % 1e4), 50)</script>",
    );
    write(
        lab.path("site/worker.js"),
        "import './part.js'; onmessage = async ({ data }) => { console.log('worker'); postMessage((await (await fetch(data)).blob()).size) }",
    );
    run(&lab).is(0, "new");
    assert_eq!(
        lab.log(),
        "100 more\n100 more\npart\nworker\n100 2044\nnot found: /game/absent.png\nframe 151\n"
    );
}

#[test]
fn the_page_reaches_nothing_but_its_own_files() {
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = other.local_addr().unwrap().port();
    let html = format!(
        "<img src='http://localhost:{port}/a'><script>
        fetch('http://127.0.0.1:{port}/b', {{ mode: 'no-cors' }}).catch(() => {{}});
        new WebSocket('ws://127.0.0.1:{port}/');
        fetch('game/..%2f..%2fframelab.toml').then((it) => console.log(it.status, typeof RTCPeerConnection));
        setTimeout(() => (location.href = 'http://127.0.0.1:{port}/c'), 500);
        </script>"
    );
    let Some(lab) = page(&html, "", "") else {
        return;
    };
    run(&lab).is(0, "new");
    let log = lab.log();
    assert!(
        log.contains("404 undefined")
            && log.matches("blocked: ").count() == 2
            && log.contains("not followed: "),
        "{log}"
    );
    other.set_nonblocking(true).unwrap();
    assert!(other.accept().is_err());
}

#[test]
fn an_expression_gives_the_state_trace() {
    let html = |step| {
        format!(
            "<script>let vm; setTimeout(() => (vm = {{ room: new Map([['door', 1]]) }}), 500); onclick = () => vm.room.set('door', {step})</script>"
        )
    };
    let Some(lab) = page(
        &html(2),
        "browser = { state = 'vm.room', size = [50, 50] }",
        "2s click 9 9",
    ) else {
        return;
    };
    run(&lab).is(0, "new");
    write(lab.path("site/index.html"), html(3));
    let case = run(&lab).is(1, "changed");
    assert!(matches!(first(&case), ("state", 2080..=2340)), "{case:#}");
    write(lab.path("site/index.html"), "no engine");
    assert_eq!(run(&lab).is(1, "broken")["outcome"], "failed");
}

#[test]
fn what_cannot_be_played_says_why() {
    let Some(lab) = page(
        "<script>setTimeout(() => { for (;;); }, 1100)</script>",
        "timeout = '20s'",
        "",
    ) else {
        return;
    };
    let detail = |ended: Ended| {
        ended.cases()[0]["detail"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    let hang = detail(run(&lab));
    assert!(
        hang.contains("stopped moving the clock at 0:01")
            && hang.contains("the page does not return"),
        "{hang}"
    );
    write(lab.path("site/index.html"), "still");
    for (settings, input, words) in [
        (
            "page = 'absent.html'",
            "",
            "neither the build nor the game has the page /absent.html",
        ),
        (
            "browser.version = '1.2'",
            "",
            "the run is for version 1.2 of the browser, and this machine has 1",
        ),
        ("browser.picture = '#absent'", "", "drew no frames"),
        ("browser.picture = '('", "", "not a valid selector"),
        ("", "1s pad a", "a page gets no game pad"),
    ] {
        lab.input(input).targets(&format!("driver = 'browser'\npath = 'game'\ncases = ['walk']\nplay = {{ duration = '2s', input = 'walk.input' }}\n{settings}"));
        let detail = detail(run(&lab));
        assert!(detail.contains(words), "{settings}: {detail}");
    }
    assert!(detail(lab.run_on("builtin".as_ref())).contains("a page needs a folder"));
    let absent = lab
        .command(&["run", "--engine", "site"])
        .env("FRAMELAB_BROWSER", "absent")
        .output()
        .unwrap();
    assert!(
        absent.status.code() == Some(2)
            && String::from_utf8_lossy(&absent.stderr).contains("FRAMELAB_BROWSER"),
        "{absent:?}"
    );
    for (settings, words) in [
        ("", "must be a playthrough"),
        (
            "page = 'https://example.org/'",
            "only be a file of the build",
        ),
        ("command = ['a']", "no meaning for a page"),
    ] {
        lab.targets(&format!(
            "driver = 'browser'\npath = 'game'\ncases = ['walk']\n{settings}"
        ));
        let ended = run(&lab);
        assert!(
            ended.code == 2 && ended.stderr.replace(['\n', '│'], "").contains(words),
            "{ended:?}"
        );
    }
}

#[test]
fn explore_finds_the_click_behind_an_error_and_doctor_tries_the_browser() {
    let html = "<canvas width=60 height=60></canvas><script>document.querySelector('canvas').onclick = () => { throw new Error('broken') }</script>";
    let Some(lab) = page(html, "play = { duration = '2s' }", "") else {
        return;
    };
    let ended = lab.framelab(&[
        "explore", "--engine", "site", "--for", "15s", "--out", "found",
    ]);
    assert!(ended.stdout.contains("Uncaught Error: broken"), "{ended:?}");
    let doctor = lab.framelab(&["doctor", "--json"]).stdout;
    assert!(doctor.contains("played a page, with WebGL"), "{doctor}");
}

#[test]
fn the_guides_examples_play_an_engine_of_each_kind() {
    let html = "<canvas id=screen></canvas><script>const game = { state: location.search };
        const dbg = { session: { snapshotState: () => location.search } };</script>";
    let Some(lab) = page(html, "", "") else {
        return;
    };
    let names = ["web", "voyage", "island", "manor"];
    let targets = names
        .map(|it| from_guide("toml", &format!("name = \"{it}\"")))
        .concat();
    write(
        lab.path("framelab.toml"),
        ["30s", "2m", "20s"]
            .iter()
            .fold(targets, |text, it| text.replace(it, "1s")),
    );
    for folder in ["demo", "voyage", "island", "manor"] {
        write(
            lab.path("games").join(folder).join("harness.html"),
            from_guide("html", "createSession"),
        );
    }
    write(lab.path("plays/disc1.input"), "0.5s click 9 9");
    write(lab.path("site/engine.js"), "export const createSession = async ({ screen, now }) =>
        ({ step: () => screen.fillRect(now() / 10, 0, 1, 1), snapshot: () => ({ ticks: now() }) });");
    let cases = run(&lab).cases();
    assert!(
        cases.len() == 5 && cases.iter().all(|it| it["outcome"] == "ok"),
        "{cases:#?}"
    );
    let island = cases.iter().find(|it| it["target"] == "island").unwrap();
    assert_eq!(island["play"]["pictures"], 60);
}

#[test]
fn a_canvas_has_the_pixels_that_a_screenshot_shows() {
    for options in ["{}", "{ alpha: false }"] {
        let html = format!(
            "<body style='margin: 0; background: #00f'><canvas width=64 height=32></canvas><script>
            const screen = document.querySelector('canvas').getContext('2d', {options});
            const fill = (colour, x) => ((screen.fillStyle = colour), screen.fillRect(x, 0, 9, 32));
            fill('#fa0', 0);
            setTimeout(() => (fill('#f008', 20), fill('#0f0', 55)), 200);
            </script>"
        );
        let settings = |picture| {
            format!(
                "browser = {{ picture = '{picture}', size = [64, 32] }}\nplay = {{ duration = '0.5s' }}"
            )
        };
        let last = ["canvas", "page"].map(|picture| {
            let lab = page(&html, &settings(picture), "")?;
            let digest = run(&lab).is(0, "new")["picture"].as_str()?.parse().unwrap();
            framelab_history::Lab::open(lab.path(".framelab"))
                .unwrap()
                .blobs()
                .picture(digest)
                .ok()
        });
        let [Some(canvas), Some(page)] = last else {
            return assert!(!has_browser());
        };
        assert_eq!(canvas.get(60, 31), Some([0, 255, 0, 255]));
        assert_eq!(
            canvas.digest(),
            page.digest(),
            "{options}: {:?}, {:?}",
            canvas.get(22, 0),
            page.get(22, 0)
        );
    }
}

#[test]
fn a_page_plays_alike_in_the_strict_sandbox() {
    let Some(page) = game("canvas", "", "1s click 9 9") else {
        return;
    };
    run(&page).is(0, "new");
    let strict = page.framelab(&["run", "--json", "--engine=site", "--sandbox=strict"]);
    assert_eq!(strict.is(0, "same")["exact"], true);
}
