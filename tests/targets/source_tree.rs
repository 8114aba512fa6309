//! `framelab init`, and what `targets add` and a run make of real ScummVM's ways.

use std::fs;
use std::os::unix::fs::symlink;

use framelab_testkit::{Scummvm, corpus, lingo_tests, scummvm, write};
use serde_json::json;
use tempfile::TempDir;

use crate::{framelab, samples};

/// 2.7.0 comes without the Mac fonts, so it can only have them from the tree.
#[test]
fn init_and_run_test_the_lingo_suite_and_a_list_together_with_the_trees_fonts() {
    let (Some(old), Some(new), Some(lingo), Some(corpus)) = (
        scummvm(Scummvm::V2_7),
        scummvm(Scummvm::V2_9),
        lingo_tests(),
        corpus(),
    ) else {
        return;
    };
    let tree = TempDir::new().unwrap();
    let at = |path: &str| tree.path().join(path);
    let run = |args: &[&str]| framelab(tree.path(), args);
    assert!(
        run(&["init"])
            .exits(2)
            .stderr
            .contains("not the top of ScummVM's source")
    );
    for file in ["lingotests", "math.lingo", "put.lingo"] {
        write(
            at("engines/director/lingo/tests").join(file),
            fs::read(lingo.join(file)).unwrap(),
        );
    }
    for file in ["classicmacfonts.dat", "macgui.dat"] {
        write(
            at("dists/engine-data").join(file),
            fs::read(new.join("data").join(file)).unwrap(),
        );
    }
    symlink(corpus.join("director-tests/D4-win"), at("D4-win")).unwrap();
    let entry = json!({ "name": "D4", "directory": "D4-win", "game_id": "director", "platform": "win",
        "version": "D4", "autodetect": true, "movienames": ["TEXTWRAP.DIR"] });
    write(at("targets.json"), json!([entry]).to_string());

    assert!(
        run(&["init"])
            .exits(0)
            .stdout
            .contains("./configure && make")
    );
    assert!(
        run(&["init"])
            .exits(2)
            .stderr
            .contains("a target file already")
    );
    framelab_testkit::write_script(
        at("scummvm"),
        &format!("exec {:?} \"$@\"", new.join("scummvm")),
    );
    let ran = run(&["run", "--json"]).exits(0);
    assert_eq!(
        ran.each("cases", "case"),
        json!(["TEXTWRAP.DIR", "math.lingo", "put.lingo"])
    );
    assert_eq!(ran.each("cases", "outcome"), json!(["ok", "ok", "ok"]));
    assert_eq!(ran.json()["cases"][0]["play"]["millis"], 20_000);

    let lacks_fonts = |lab: &str| {
        let engine = old.to_str().unwrap();
        run(&[
            "run",
            "--lab",
            lab,
            "--engine",
            engine,
            "--case",
            "put.lingo",
        ])
        .exits(0);
        run(&["log", "--lab", lab, "1", "put.lingo"])
            .exits(0)
            .stdout
            .contains("classicmacfonts.dat")
    };
    assert!(!lacks_fonts("with"));
    let text = fs::read_to_string(at("framelab.toml")).unwrap();
    write(
        at("framelab.toml"),
        text.replace("engine_data", "# engine_data"),
    );
    assert!(lacks_fonts("without"));
}

#[test]
fn a_name_that_scummvm_would_split_is_flagged_and_still_plays_its_own_movie() {
    let dir = TempDir::new().unwrap();
    let at = |path: &str| dir.path().join(path);
    write(at("game/D4-win"), "");
    write(at("game/INTRO.DIR"), samples::movie("09-actor-list"));
    let names = [
        "A=INTRO.DIR",
        "INTRO.DIR@HOME.DIR",
        "PART 1,INTRO.DIR",
        "PLAIN.DIR",
    ];
    for name in names {
        write(at("game").join(name), samples::movie("16-item-delimiter"));
    }
    let target = format!(
        "[[target]]\nname = 't'\npath = 'game'\ncases = {names:?}\ndebugflags = 'fewframesonly,fast,nobytecode'"
    );
    write(at("framelab.toml"), target);
    let checked = framelab(dir.path(), &["targets", "check", "--json"]).exits(2);
    assert_eq!(
        checked.each("problems", "kind"),
        json!(["missing_movie"; 3].to_vec())
    );
    assert!(checked.stdout.contains("ScummVM splits the name"));

    let real = [Scummvm::V2_7, Scummvm::V2_9]
        .into_iter()
        .filter_map(scummvm);
    for (lab, engine) in ["a", "b", "c"]
        .into_iter()
        .zip(real.chain(["builtin".into()]))
    {
        framelab(
            dir.path(),
            &["run", "--lab", lab, "--engine", engine.to_str().unwrap()],
        )
        .exits(0);
        let printed = names.map(|case| {
            let log = framelab(dir.path(), &["log", "--lab", lab, "1", case])
                .exits(0)
                .stdout;
            log.lines()
                .filter(|it| it.starts_with("-- "))
                .collect::<String>()
        });
        assert!(
            !printed[3].is_empty() && printed.iter().all(|it| *it == printed[3]),
            "{engine:?}: {printed:?}"
        );
    }
}

#[test]
fn add_takes_lingo_tests_a_movie_of_any_finder_type_and_what_the_engine_detects() {
    let (Some(engine), Some(lingo), Some(corpus)) =
        (scummvm(Scummvm::V2_9), lingo_tests(), corpus())
    else {
        return;
    };
    let dir = TempDir::new().unwrap();
    let at = |path: &str| dir.path().join(path);
    let add = |args: &[&str]| framelab(dir.path(), &[&["targets", "add", "--json"], args].concat());
    write(at("targets.json"), "[]");
    write(
        at("tests/put.lingo"),
        fs::read(lingo.join("put.lingo")).unwrap(),
    );
    assert!(add(&["tests"]).exits(2).stderr.contains("lingotests"));
    write(at("tests/lingotests"), "");
    assert_eq!(
        add(&["tests"]).exits(0).json()["scripts"],
        json!(["put.lingo"])
    );
    assert!(
        fs::read_to_string(at("framelab.toml"))
            .unwrap()
            .starts_with("include = [\"targets.json\"]")
    );
    let engine = engine.to_str().unwrap();
    let ran = framelab(dir.path(), &["run", "--engine", engine, "--json"]).exits(0);
    assert_eq!(ran.each("cases", "outcome"), json!(["ok"]));

    let mut movie = fs::read(corpus.join("director-tests/D3-mac/eventsd3.bin")).unwrap();
    movie[65..69].copy_from_slice(b"VWZP");
    write(at("old/movie"), &movie);
    write(at("old/cut short"), &movie[..200]);
    assert_eq!(add(&["old"]).exits(0).json()["movies"], json!(["movie"]));

    // Another engine's game that ships a Director movie too.
    let sky = at("sky");
    write(sky.join("DEMO.DIR"), samples::movie("09-actor-list"));
    let games = std::path::Path::new(engine).with_file_name("games");
    for file in ["sky.dsk", "sky.dnr"] {
        symlink(games.join("sky").join(file), sky.join(file)).unwrap();
    }
    let added = add(&["sky", "--engine", engine]).exits(0).json();
    assert_eq!(
        json!([added["game_id"], added["movies"]]),
        json!(["sky", []])
    );
}
