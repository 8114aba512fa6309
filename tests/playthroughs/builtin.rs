//! The built-in engine, and ScummVM on the same movie.

use framelab_testkit::{Scummvm, scummvm, write};

use crate::fixture::{Fixture, first};

/// Ten frames a second, with a button that moves when it is clicked.
fn movie(lab: &Fixture, step: u32) {
    let toml = "frames = 3\ntempo = 10\nstage = [160, 120]\nscript = 'main.lingo'\n\
                [[member]]\nname = 'box'\nshape = 'rect'\nsize = [40, 40]\n[[sprite]]\nmember = 'box'\nat = [10, 10]";
    write(lab.path("game/button/movie.toml"), toml);
    let lingo = format!(
        "on startMovie\n put \"from\" && the frame\nend\non exitFrame\n go the frame\nend\n\
         on mouseUp\n puppetSprite 1, true\n set the locH of sprite 1 to the locH of sprite 1 + {step}\n put \"click at\" && the mouseH\nend\n"
    );
    write(lab.path("game/button/main.lingo"), lingo);
}

#[test]
fn one_script_plays_both_engines_and_a_change_behind_its_click_is_found() {
    let Some(scummvm) = scummvm(Scummvm::V2_9) else {
        return;
    };
    for engine in ["builtin".into(), scummvm] {
        let lab = Fixture::empty();
        write(lab.path("clicks.input"), "2s click 30 30");
        lab.targets(
            "path = 'game'\ncases = ['button']\nplay = { duration = '4s', input = 'clicks.input' }",
        );
        movie(&lab, 20);
        let case = lab.run_on(&engine).is(0, "new");
        assert_eq!(
            (&case["outcome"], &case["play"]["millis"]),
            (&"ok".into(), &4000.into())
        );
        assert!(lab.log().contains("-- \"click at 30\""), "{}", lab.log());
        lab.run_on(&engine).is(0, "same");
        movie(&lab, 25);
        let case = lab.run_on(&engine).is(1, "changed");
        let (track, millis) = first(&case);
        assert!(
            track == "picture" && (2000..2400).contains(&millis),
            "{case:#}"
        );
    }
}

#[test]
fn a_case_may_name_the_frame_to_start_at() {
    let Some(scummvm) = scummvm(Scummvm::V2_9) else {
        return;
    };
    for engine in ["builtin".into(), scummvm] {
        let lab = Fixture::empty();
        movie(&lab, 1);
        write(
            lab.path("game/button/main.lingo"),
            "on exitFrame\n put \"in\" && the frame\nend\n",
        );
        lab.targets("path = 'game'\ncases = ['button@2']\nplay = { duration = '1s' }")
            .run_on(&engine)
            .is(0, "new");
        assert_eq!(
            lab.log().lines().find(|line| line.starts_with("-- ")),
            Some("-- \"in 2\"")
        );
    }
}

#[test]
fn scummvm_does_not_pass_over_a_script_that_lies_beside_a_movie() {
    let Some(scummvm) = scummvm(Scummvm::V2_9) else {
        return;
    };
    let lab = Fixture::empty();
    movie(&lab, 20);
    assert_eq!(
        lab.framelab(&["movie", "build", "game/button", "--out", "built"])
            .code,
        0
    );
    let is_movie = |name: &String| name.to_lowercase().ends_with(".dir");
    let mut names = lab
        .path("built")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let name = names.find(is_movie).unwrap();
    write(lab.path(&format!("built/{name}.input")), "2s click 30 30");
    let case = lab
        .targets(&format!("path = 'built'\ncases = ['{name}']"))
        .run_on(&scummvm)
        .is(3, "not_run");
    assert!(
        case["detail"]
            .as_str()
            .unwrap()
            .ends_with("give the case `play`"),
        "{case:#}"
    );

    std::fs::remove_file(lab.path("framelab.toml")).unwrap();
    assert_eq!(lab.framelab(&["targets", "add", "built"]).code, 0);
    assert_eq!(lab.run_on(&scummvm).is(0, "new")["play"]["millis"], 20_000);
}

#[test]
#[ignore = "needs the newest ScummVM"]
fn typing_reaches_an_engine_whose_sdl_2_is_built_on_sdl_3() {
    let (engine, lab) = (scummvm(Scummvm::Newest).unwrap(), Fixture::empty());
    movie(&lab, 1);
    write(lab.path("game/button/input.txt"), "2s key Q");
    write(
        lab.path("game/button/main.lingo"),
        "on exitFrame\n go the frame\nend\non keyDown\n put the key\nend\n",
    );
    lab.targets("path = 'game'\ncases = ['button']\nplay = { duration = '3s' }")
        .run_on(&engine)
        .is(0, "new");
    assert!(lab.log().contains("-- \"Q\""), "{}", lab.log());
}

#[test]
fn a_sound_that_is_lost_is_news_at_its_moment() {
    let lab = Fixture::empty();
    write(lab.path("clicks.input"), "2s click 30 30");
    lab.targets(
        "path = 'game'\ncases = ['button']\nplay = { duration = '4s', input = 'clicks.input' }",
    );
    movie(&lab, 0);
    let run = |statement: &str, code, verdict| {
        let lingo = format!("on exitFrame\ngo the frame\nend\non mouseUp\n{statement}\nend");
        write(lab.path("game/button/main.lingo"), lingo);
        lab.run_on("builtin".as_ref()).is(code, verdict)
    };
    run("beep", 0, "new");
    run("beep", 0, "same");
    let case = run("nothing", 1, "changed");
    let (track, millis) = first(&case);
    assert!(
        track == "sound" && (2000..2300).contains(&millis),
        "{case:#}"
    );
}
