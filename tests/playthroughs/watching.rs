//! The player in Chromium, and the sound and the clip that go with it.

use fantoccini::key::Key;
use framelab_history::Lab;
use framelab_model::{Blob, Digest, Moment};
use serde_json::json;

use crate::browser::Browser;
use crate::fixture::{Build, Fixture};
use crate::server::Server;

const CASE: &str = "?target=game&case=walk";

/// A clean play, and one with these words.
fn changed(words: &str) -> Option<(Fixture, Server)> {
    let lab = Fixture::of(Build::Sdl2)?;
    lab.input("400ms press Space\n2s click 20 30")
        .play("")
        .is(0, "new");
    lab.play(words).is(1, "changed");
    let server = Server::start(&lab.path(".framelab"));
    Some((lab, server))
}

fn wait_for_moment(browser: &Browser, moment: &str) {
    browser.wait_for_text("#moment", moment);
    browser.wait_until(&format!(
        "new URL(location).searchParams.get('frame') == '{moment}'"
    ));
}

/// The loudest sample in each second.
fn peaks(wav: &[u8]) -> Vec<i16> {
    let samples: Vec<_> = wav[44..]
        .as_chunks()
        .0
        .iter()
        .map(|&it| i16::from_le_bytes(it))
        .collect();
    samples
        .chunks_exact(11_025)
        .map(|it| it[500..].iter().copied().max().unwrap_or(0) / 1000)
        .collect()
}

#[test]
fn the_player() {
    let Some(browser) = Browser::start() else {
        return;
    };
    it_opens_after_the_click_and_keeps_both_plays_in_step(&browser);
    a_silence_is_seen_and_heard(&browser);
}

fn it_opens_after_the_click_and_keeps_both_plays_in_step(browser: &Browser) {
    let Some((_lab, server)) = changed("glitch askew") else {
        return;
    };
    let page = server.url(&format!("/runs/2/case{CASE}"));
    browser.goto(&page);
    // The glitch comes first, and is only a flash.
    wait_for_moment(browser, "0:02.000");
    browser.wait_for_text("#recent-input .line:last-child", "click 20 30");
    browser.wait_for_text("#step-title", "4 pixels differ");
    browser.wait_for_text("#difference-place", "2 of 2 differences");
    assert_eq!(
        browser
            .texts(".pane.new .marks > :is(.click, .region)")
            .len(),
        2
    );
    browser.screenshot("player");

    browser.press('[');
    browser.wait_for_text("#difference-place", "1 of 2 differences");
    browser.press(Key::Left);
    browser.wait_for_text("#step-title", "the same");
    let before = browser.texts("#moment").remove(0);
    browser.goto(&browser.url());
    wait_for_moment(browser, &before);
    for (key, mode) in [('2', "slider"), ('3', "blink"), ('4', "diff")] {
        browser.press(key);
        browser.find(&format!("#stage[data-mode={mode}]"));
    }
    browser.find(".pane.diff[data-state=shown]");

    browser.goto(&format!("{page}&frame=0.1s"));
    wait_for_moment(browser, "0:00.100");
    browser.eval(
        "(window.shown = [], new MutationObserver(() => shown.push([moment.innerText,
            ...['old', 'new'].map(side => document.querySelector(`.pane.${side} img`).src.match(/[0-9a-f]{64}/)[0])]))
            .observe(document.getElementById('step-title'), { childList: true }))",
    );
    browser.press('>');
    browser.wait_for_text("#speed", "2×");
    browser.press(' ');
    wait_for_moment(browser, "0:03.000");
    browser.find("#play[aria-label=Play]");
    let playback = server
        .get(&format!("/api/v1/runs/2/case/playback{CASE}"))
        .json();
    let shown: Vec<[String; 3]> = serde_json::from_value(browser.eval("shown")).unwrap();
    assert!(shown.len() >= 2, "{shown:?}");
    for [moment, old, new] in shown {
        let millis = Moment::of_name(&moment).unwrap().millis;
        let due = ["old", "new"].map(|side| {
            let times = playback[side]["times"].as_array().unwrap();
            let place = times
                .iter()
                .rposition(|it| it.as_u64() <= Some(millis.into()))
                .unwrap();
            playback["pictures"][playback[side]["shown"][place].as_u64().unwrap() as usize].clone()
        });
        assert_eq!(json!([old, new]), json!(due), "at {moment}");
    }

    let middle =
        browser.eval("(b => [b.left + b.width / 2, b.top + 5])(seek.getBoundingClientRect())");
    let middle = serde_json::from_value(middle).unwrap();
    browser.drag(middle, middle);
    browser.wait_until("/^0:01\\.(49|50)/.test(moment.innerText)");
    browser.assert_no_console_errors();
    browser.goto("about:blank");
}

fn a_silence_is_seen_and_heard(browser: &Browser) {
    let Some((_lab, server)) = changed("mute") else {
        return;
    };
    let sound = |old| {
        peaks(
            &server
                .get(&format!("/api/v1/runs/2/case/sound{CASE}&old={old}"))
                .expect(200)
                .body,
        )
    };
    assert_eq!((sound(true), sound(false)), (vec![8; 3], vec![8]));

    browser.goto(&server.url(&format!("/runs/2/case{CASE}")));
    browser.wait_for_text("#step-title", "the sound differs");
    browser.find("[data-sound=new][aria-pressed=true]");
    // At 0.5 s and 2.5 s, whether the foot of a lane is fully painted in another colour than its top.
    let is_drawn = |lane: &str| {
        browser.eval(&format!(
            "(canvas => [0.17, 0.83].map(share => {{
                const [box, lane] = [canvas, document.querySelector('[data-lane={lane}]')].map(it => it.getBoundingClientRect());
                const at = y => canvas.getContext('2d').getImageData(share * box.width, y - box.top, 1, 1).data.join();
                return at(lane.top + 1) != at(lane.bottom - 2);
            }}))(document.querySelector('canvas'))"
        ))
    };
    assert_eq!(
        (is_drawn("old"), is_drawn("new")),
        (json!([true, true]), json!([true, false]))
    );
    browser.screenshot("silence");
    browser.press('s');
    browser.wait_until("sound.duration > 2.9");
    browser.eval("sound.addEventListener('playing', () => window.heardFrom ??= sound.currentTime)");
    browser.press('<');
    browser.press('<');
    browser.press(' ');
    browser.wait_until("window.heardFrom >= 1");
    browser.assert_no_console_errors();
}

#[test]
fn a_clip_goes_into_both_reports_and_a_lost_sound_comes_back_with_the_next_play() {
    let Some((lab, server)) = changed("askew") else {
        return;
    };
    let bug = server
        .get(&format!("/api/v1/runs/2/case/bug-report{CASE}"))
        .json();
    let path = format!("/api/v1/runs/2/case/clip{CASE}");
    assert!(
        bug["markdown"]
            .as_str()
            .unwrap()
            .contains(&format!("](<{}>)", server.url(&path))),
        "{bug}"
    );
    let clip = server.get(&path).expect(200).body;
    assert!(framelab_frames::is_animated_png(&clip));
    assert_eq!(
        framelab_frames::png_size(&clip).map(|it| it.width),
        Some(2 * 64 + 8)
    );
    server
        .get(&format!("/api/v1/runs/1/case/clip{CASE}"))
        .expect(404);
    lab.framelab(&["report", "2", "--html", "report"]);
    let mut files = walkdir::WalkDir::new(lab.path("report"))
        .into_iter()
        .flatten();
    assert!(files.any(|it| std::fs::read(it.path()).is_ok_and(|file| file == clip)));

    let sound = |run| server.get(&format!("/api/v1/runs/{run}/case/sound{CASE}"));
    let wav = sound(2).expect(200).body;
    let stored = Lab::create(lab.path(".framelab")).unwrap();
    std::fs::remove_file(stored.blobs().path(Blob::file(Digest::of(&wav)))).unwrap();
    assert_ne!(lab.framelab(&["fsck"]).code, 0);
    lab.play("askew tint").is(0, "same");
    assert_eq!(sound(1).expect(200).body, wav);
    assert_eq!(lab.framelab(&["fsck"]).code, 0);
}
