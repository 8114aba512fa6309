//! Two releases of Ruffle from npm, playing a Flash movie that is written here.

use framelab_testkit::write;

use crate::browser::Browser;
use crate::fixture::{Fixture, engines, has};
use crate::pages::from_guide;
use crate::server::Server;

/// Numbers of so many bits each, padded to whole bytes.
fn bits(fields: &[(i32, usize)]) -> Vec<u8> {
    let all: Vec<_> = fields
        .iter()
        .flat_map(|&(number, width)| (0..width).rev().map(move |bit| (number >> bit & 1) as u8))
        .collect();
    all.chunks(8)
        .map(|byte| {
            byte.iter()
                .zip((0..8).rev())
                .map(|(bit, place)| bit << place)
                .sum()
        })
        .collect()
}

fn tag(code: u16, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [
        &(code << 6 | 63).to_le_bytes()[..],
        &(body.len() as u32).to_le_bytes(),
        &body,
    ]
    .concat()
}

/// Twenty frames a second: a square crosses the stage, a tone sounds once a second, and a press is traced.
fn movie() -> Vec<u8> {
    let rect = |width, height| bits(&[(15, 5), (0, 15), (width, 15), (0, 15), (height, 15)]);
    let edge = |is_vertical, length| [(0b11, 2), (10, 4), (0, 1), (is_vertical, 1), (length, 12)];
    let outline = [
        &[(0b000_100, 6), (1, 1)][..],
        &edge(0, 600),
        &edge(1, 600),
        &edge(0, -600),
        &edge(1, -600),
        &[(0, 6)],
    ]
    .concat();
    let text = |word: &str| [&[0x96, word.len() as u8 + 2, 0, 0], word.as_bytes(), &[0]].concat();
    let traced = [text("pressed"), vec![0x26]].concat();
    let samples: Vec<u8> = (0..2000)
        .map(|it| if it / 10 % 2 == 0 { 96 } else { 160 })
        .collect();
    let mut tags = vec![
        tag(9, &[&[200, 220, 255]]),
        tag(
            2,
            &[
                &[1, 0],
                &rect(600, 600),
                &[1, 0, 200, 40, 40, 0, 0x10],
                &bits(&outline),
            ],
        ),
        tag(14, &[&[2, 0, 0x34], &2000u32.to_le_bytes(), &samples]),
        tag(15, &[&[2, 0, 0]]),
        tag(
            12,
            &[
                &text("onMouseDown"),
                &[0x9B, 5, 0, 0, 0, 0, traced.len() as u8, 0],
                &traced,
                &[0x1D, 0],
            ],
        ),
    ];
    for frame in 0..20 {
        let place = bits(&[(0, 2), (14, 5), (frame * 170, 14), (900, 14)]);
        tags.extend([
            tag(
                26,
                &[
                    if frame == 0 {
                        &[6, 1, 0, 1, 0]
                    } else {
                        &[5, 1, 0]
                    },
                    &place,
                ],
            ),
            tag(1, &[]),
        ]);
    }
    let body = [
        rect(4000, 2400),
        vec![0, 20, 20, 0],
        tags.concat(),
        vec![0, 0],
    ]
    .concat();
    [
        &b"FWS\x08"[..],
        &(body.len() as u32 + 8).to_le_bytes(),
        &body,
    ]
    .concat()
}

#[test]
fn two_releases_are_compared_and_the_dashboard_plays_the_result() {
    let [old, new] =
        ["0.3.0", "0.6.0"].map(|it| engines().join(format!("ruffle/ruffle-rs-ruffle-{it}.tgz")));
    let Some(browser) = has(&new).then(Browser::start).flatten() else {
        return;
    };
    let lab = Fixture::empty();
    write(lab.path("movies/square.swf"), movie());
    write(lab.path("movies/play.html"), from_guide("html", "Ruffle"));
    write(
        lab.path("framelab.toml"),
        from_guide("toml", "*.swf").replace("30s", "3s"),
    );
    let case = lab.run_on(&old).is(0, "new");
    assert!(
        case["outcome"] == "ok" && case["play"]["pictures"].as_u64() > Some(50),
        "{case:#}\n{}",
        lab.log()
    );
    assert!(lab.log().contains("pressed"), "{}", lab.log());
    assert_eq!(lab.run_on(&old).is(0, "same")["exact"], true);
    assert_eq!(lab.run_on(&new).is(0, "same")["exact"], true);
    assert!(lab.log().contains("Version: 0.6.0"), "{}", lab.log());

    let server = Server::start(&lab.path(".framelab"));
    browser.goto(&server.url("/runs/3/case?target=flash&case=square.swf&frame=1s"));
    browser.wait_for_text("#step-title", "the same");
    browser.find(".pane.new[data-state=shown]");
    browser.screenshot("ruffle");
    browser.press('s');
    browser.wait_until("sound.duration > 2");
    browser.press(' ');
    browser.wait_for_text("#recent-log", "trace: pressed");
    browser.assert_no_console_errors();
}
