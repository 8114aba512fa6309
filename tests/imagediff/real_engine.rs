//! A tree as ScummVM itself writes it.

use std::fs;
use std::path::Path;
use std::process::Command;

use framelab_model::ChangeKind::Pixels;
use framelab_testkit::{Scummvm, scummvm, write};

use crate::samples;
use crate::{Site, changes};

const MOVIE: &str = "09-actor-list";

fn play(site: &Site, engine: &Path, build: &str) {
    let output = Command::new(engine.join("scummvm"))
        .args([
            "--debugflags=fewframesonly,fast,screenshot",
            "-p",
            ".",
            "--auto-detect",
        ])
        .arg(format!("--start-movie={MOVIE}"))
        .arg(format!("--screenshotpath={}", site.path("shots").display()))
        .current_dir(site.path("game"))
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .env("HOME", site.path("home"))
        .envs([
            ("SDL_VIDEODRIVER", "dummy"),
            ("SDL_AUDIODRIVER", "dummy"),
            ("BUILD_NUMBER", build),
        ])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn the_one_frame_that_the_engine_wrote_again_is_the_one_change() {
    let Some(engine) = scummvm(Scummvm::V2_9) else {
        return;
    };
    let site = Site::with(&[]);
    write(site.path("game").join(MOVIE), samples::movie(MOVIE));
    write(site.path("game/D4-win"), "");
    for folder in ["shots", "home"] {
        fs::create_dir(site.path(folder)).unwrap();
    }
    play(&site, &engine, "1");
    // As if an earlier engine had drawn frame 12 otherwise.
    let frame = |number| site.path(&format!("shots/director/1/{MOVIE}-{number}.png"));
    fs::copy(frame(13), frame(12)).unwrap();
    play(&site, &engine, "2");
    assert_eq!(
        fs::read_dir(site.path("shots/director/2")).unwrap().count(),
        1
    );

    site.import();
    let case = site.case(2, "director", MOVIE);
    assert_eq!((case.frames, changes(&case)), (19, vec![("12", Pixels)]));
    let said = site.framelab(
        &["screenshot-diff", "--target", "director", "--build", "2"],
        &[("SCREENSHOTS_DIR", "shots")],
    );
    assert!(
        said.code == 1 && said.out.contains("1 of 19 frames changed, first frame 12"),
        "{}",
        said.out
    );
}
