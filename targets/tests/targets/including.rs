//! `include`, `[defaults]` and `was`.

use framelab_model::{DataHome, Driver, Target};
use framelab_targets::{MistakeKind, Options, TargetFile};
use framelab_testkit::write;

use crate::{HEAD, Project, told};

const UPSTREAM: &str = r#"[{"name": "Old", "directory": "old", "game_id": "old", "platform": "mac",
    "version": "D3", "movienames": ["start"], "debugflags": "fewframesonly,fast,lingoexec"}]"#;

fn targets(project: &Project, text: &str) -> Vec<Target> {
    let resolved = project.read(text).unwrap().resolve();
    assert!(
        resolved.mistakes.is_empty(),
        "{}",
        told(&resolved.mistakes[0])
    );
    resolved.targets.into_iter().map(|it| it.target).collect()
}

#[test]
fn defaults_reach_included_files_of_both_kinds_and_paths_start_where_they_are_written() {
    let project = Project::with(&[
        "game/a",
        "lists/old/start",
        "lists/more/b",
        "lists/more/b.log",
    ]);
    write(project.path("lists/targets.json"), UPSTREAM);
    write(
        project.path("lists/more.toml"),
        "[defaults]\nconfig = { b = 2 }\n[[target]]\nname = 'more'\npath = 'more'\ncases = ['b']\n\
         threshold = { percent = 1 }\nexpected = 'more/b.log'",
    );
    for case in ["a", "b", "start"] {
        write(project.path(&format!("plays/{case}.input")), "1s click 1 1");
    }
    let [old, more, own] = &targets(
        &project,
        &format!(
            "include = ['lists/targets.json', 'lists/more.toml']\n[defaults]\nconfig = {{ a = 1, b = 1 }}\n\
             play = {{ duration = '20s', input = 'plays/{{case}}.input', monkey = 1 }}\n\
             threshold = {{ tolerance = 9, pixels = 5 }}\n{HEAD}cases = ['a']\nplay = {{ duration = '3s' }}"
        ),
    )[..] else {
        panic!("three targets")
    };
    assert_eq!([&*old.id, &more.id, &own.id], ["Old:mac (D3)", "more", "t"]);
    let play = |target: &Target| {
        let play = target.cases[0].play.clone().unwrap();
        (
            play.millis,
            play.monkey,
            play.input.is_some(),
            play.keeps_flags,
        )
    };
    assert_eq!(play(old), (20_000, Some(1), true, false));
    assert_eq!(play(more), play(old));
    assert_eq!(play(own), (3000, None, false, false));
    let (Driver::Scummvm(old_driver), Driver::Scummvm(driver)) = (&old.driver, &more.driver) else {
        panic!("ScummVM targets")
    };
    assert_eq!(
        old_driver.debugflags,
        ["fewframesonly", "fast", "lingoexec"]
    );
    assert_eq!([&driver.config["a"], &driver.config["b"]], ["1", "2"]);
    assert_eq!(old.threshold, own.threshold);
    assert_eq!(more.threshold.tolerance, 9);
    assert_ne!(more.threshold.allowance, own.threshold.allowance);
}

#[test]
fn a_default_passes_over_a_target_that_could_not_have_it() {
    let project = Project::with(&["game/a"]);
    let target =
        |name, rest| format!("[[target]]\nname = '{name}'\npath = 'game'\ncases = ['a']\n{rest}\n");
    let text = [
        "[defaults]\nplay = { duration = '1s' }\nconfig = { a = 1 }\nframes = '*.png'\n".to_owned(),
        target("command", "driver = 'command'\ncommand = ['x']"),
        target("sdl", "sdl = { frames = 2 }"),
        target("off", "play = false"),
        target("here or there", "path_in_build = 'lingo'"),
        target("built", "data = 'build'"),
    ]
    .concat();
    let played = targets(&project, &text)
        .into_iter()
        .filter(|it| it.cases.iter().any(|it| it.play.is_some()));
    assert_eq!(played.map(|it| it.id).collect::<Vec<_>>(), ["command"]);
    let mut file = project.read(&text).unwrap();
    file.take_from_builds();
    assert!(
        matches!(&file.targets[3].target.data.home, DataHome::Build { folder, .. } if folder == "lingo")
    );
}

#[test]
fn a_mistake_is_shown_in_the_file_that_has_it() {
    let project = Project::with(&["game/a"]);
    let own = format!("{HEAD}cases = ['a']\n");
    write(project.path("same.toml"), &own);
    write(project.path("loop.toml"), "include = 'framelab.toml'");
    write(project.path("typo.toml"), format!("{own}timeuot = 3"));
    for (text, said) in [
        (
            "include = ['gone.json']",
            "framelab.toml:1:11: cannot read \"gone.json\"",
        ),
        (
            "include = ['loop.toml']",
            "loop.toml:1:11: \"framelab.toml\" is in the list already",
        ),
        (
            "include = ['typo.toml']",
            "typo.toml:5:1: unknown key `timeuot`",
        ),
        ("include = ['same.toml']", "same.toml has this name"),
        ("includes = []", "did you mean `include`?"),
        (
            "[defaults]\nname = 'x'",
            "framelab.toml:2:1: `name` cannot be a default",
        ),
        (
            "[defaults]\nplya = 1",
            "framelab.toml:2:1: unknown key `plya`",
        ),
        ("[[defaults]]", "in single brackets"),
        (
            "[[target]]\nname = 'u'\nwas = 't'\npath = 'game'\ncases = ['a']",
            "`was` names \"t\"",
        ),
    ] {
        let told = told(&project.read(format!("{text}\n{own}")).unwrap_err());
        assert!(told.contains(said), "{told}");
    }
    let file = project
        .read("include = 'same.toml'\n[defaults]\nexpected = 'gone'")
        .unwrap();
    assert!(told(&file.resolve().mistakes[0]).contains("framelab.toml:3:12"));
}

#[test]
fn a_former_name_belongs_to_one_case() {
    let project = Project::with(&["game/a", "game/b"]);
    let target = project.target("cases = ['*']\n[target.case.a]\nwas = ['x', 'y']");
    assert_eq!(target.cases[0].was, ["x", "y"]);
    for table in ["a]\nwas = 'b'", "'*']\nwas = 'x'"] {
        let resolved = project.resolve(&format!("cases = ['*']\n[target.case.{table}"));
        assert_eq!(
            resolved.runnable().unwrap_err().kind(),
            MistakeKind::Invalid
        );
    }
}

#[test]
fn a_key_that_upstream_adds_and_a_hidden_list_are_warnings() {
    let project = Project::with(&["game/a", "old/start"]);
    let added = UPSTREAM.replace("\"name\"", r#""enabled": true, "autodetct": [], "name""#);
    write(project.path("targets.json"), added);
    let warnings = |head: &str| {
        write(
            project.path("framelab.toml"),
            format!("{head}{HEAD}cases = ['a']"),
        );
        let file = TargetFile::open(Some(&project.path("")), &Options::default()).unwrap();
        file.warnings.iter().map(told).collect::<String>()
    };
    assert!(warnings("").contains("targets.json\" is not run: write include = "));
    let said = warnings("include = 'targets.json'\n");
    assert!(
        said.ends_with("ignored: `autodetct` (did you mean `autodetect`?), `enabled`; "),
        "{said}"
    );
    assert!(!said.contains("not run"));
}
