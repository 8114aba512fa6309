//! Real games.

use std::path::Path;

use framelab_testkit::{Scummvm, scummvm, write};

use crate::fixture::{Fixture, engines, explanations, first, has};

fn game(id: &str, play: &str) -> Option<Fixture> {
    let (folder, lab) = (engines().join("games").join(id), Fixture::empty());
    lab.targets(&format!(
        "path = {folder:?}\ngame_id = '{id}'\ncases = ['{id}']\n{play}"
    ));
    has(folder).then_some(lab)
}

#[test]
fn steel_sky_is_added_and_plays_the_same_on_two_releases() {
    let (Some(old), Some(new)) = (scummvm(Scummvm::V2_7), scummvm(Scummvm::V2_9)) else {
        return;
    };
    let (lab, folder) = (Fixture::empty(), engines().join("games/sky"));
    if !has(&folder) {
        return;
    }
    let added = lab.framelab(&[
        "targets",
        "add",
        folder.to_str().unwrap(),
        "--engine",
        new.to_str().unwrap(),
    ]);
    assert_eq!(added.code, 0, "{added:#?}");
    let written = std::fs::read_to_string(lab.path("framelab.toml")).unwrap();
    // After a minute, the two notice the end of a line of speech at different moments.
    let written = written.replace("\"2m\"", "\"55s\"");
    write(lab.path("framelab.toml"), &written);
    let case = lab.run_on(&old).is(0, "new");
    assert!(case["play"]["pictures"].as_u64() > Some(100), "{case:#}");
    lab.run_on(&new).is(0, "same");

    write(
        lab.path("framelab.toml"),
        written
            + "config = { mute = true }
",
    );
    let case = lab.run_on(&new).is(1, "changed");
    assert!(explanations(&case)[0].starts_with("silent"), "{case:#}");
}

#[test]
fn queens_uninitialised_palette_is_a_flake_of_one_picture() {
    let (Some(engine), Some(lab)) = (
        scummvm(Scummvm::V2_9),
        game("queen", "play = { duration = '100s' }"),
    ) else {
        return;
    };
    lab.run_on(&engine).is(0, "new");
    let case = lab.run_on(&engine).is(1, "flaky");
    assert_eq!(first(&case), ("picture", 96_736));
    assert!(
        explanations(&case)[0].starts_with("one picture differs at 1:36.7"),
        "{case:#}"
    );
}

#[test]
fn chocolate_doom_waits_for_its_music_and_plays_the_same_twice() {
    let (engine, data) = (
        Path::new("/usr/games/chocolate-doom"),
        "/usr/share/games/doom/freedoom1.wad",
    );
    if !has(engine) || !has(data) {
        return;
    }
    let lab = Fixture::empty();
    write(lab.path("game/default.cfg"), "snd_musicdevice 3\n");
    let target = format!(
        "driver = 'command'\npath = 'game'\ncases = ['demo']\nplay = {{ duration = '8s' }}\n\
         command = ['{{engine}}', '-iwad', '{data}', '-config', 'default.cfg', '-window', '-geometry', '320x240']"
    );
    let case = lab.targets(&target).run_on(engine).is(0, "new");
    assert!(case["play"]["pictures"].as_u64() > Some(50), "{case:#}");
    lab.run_on(engine).is(0, "same");
    let case = lab
        .targets(&format!("{target}\nargs = ['-nomusic']"))
        .run_on(engine)
        .is(1, "changed");
    assert!(
        case["group"].as_str().unwrap().contains("sound"),
        "{case:#}"
    );
}
