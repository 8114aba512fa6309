//! Frames whose alpha was never written.

use std::fs;

use framelab_frames::Picture;
use framelab_testkit::png;

use crate::browser::Browser;
use crate::fixture::{Fixture, pictures};
use crate::server::Server;

#[test]
fn a_frame_without_alpha_is_compared_and_shown_by_its_colours() {
    let fixture = Fixture::new();
    let unwritten = |[r, g, b]: [u8; 3]| png(8, 8, |_, _| [r, g, b, 0]);
    fixture.play(pictures(vec![unwritten([200, 0, 0])]));
    fixture
        .play(pictures(vec![unwritten([201, 0, 0])]))
        .is(0, "same");
    let case = fixture
        .play(pictures(vec![unwritten([0, 0, 200])]))
        .is(1, "changed");
    assert_eq!(case["frame_changes"][0]["pixels"], 64);

    let server = Server::start(&fixture.path(".framelab"));
    let picture = format!("/api/v1/pictures/{}", case["picture"].as_str().unwrap());
    let colour = |query: &str| {
        let file = server.get(&format!("{picture}{query}")).body;
        Picture::decode(&file).unwrap().pixels()[0]
    };
    assert_eq!(colour(""), [0, 0, 200, 0]);
    for query in ["?visible=true", "?width=4", "?crop=0,0,2,2"] {
        assert_eq!(colour(query), [0, 0, 200, 255]);
    }
    fixture.framelab(&["report", "--html", "r"]);
    for file in fs::read_dir(fixture.path("r/files")).unwrap() {
        if let Ok(picture) = Picture::decode(&fs::read(file.unwrap().path()).unwrap()) {
            assert_eq!(picture.pixels()[0][3], 255);
        }
    }
    if let Some(browser) = Browser::start() {
        browser.goto(&server.url("/runs/3/case?target=game&case=intro&mode=side"));
        browser.wait_until("document.querySelector('.pane.new[data-state=shown] img')?.src.endsWith('visible=true')");
        browser.screenshot("unwritten-alpha");
        browser.assert_no_console_errors();
    }
}
